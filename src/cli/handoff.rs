//! `save`, `resume`, `list`, `search` and `debt`.

use std::io;
use std::path::Path;

use super::Outcome;
use super::arguments::{self, List, Resume, Save, Search};
use super::terminal::{Terminal, print, print_json, remark, remark_backup};
use crate::formats::{Level, Role};
use crate::handoff::{Content, Decision, Ports, Project, ResumeRequest, SaveRequest, Status};
use crate::report::{self, Checked, View};
use crate::text::printable;
use crate::workspace::{Error, Result, read_limited};

fn content(project: &Project, given: &arguments::Content) -> Result<Content> {
    let arguments::Content { goal, state, done, next, blocked, decision, debt, resolve, file, plan, test, note, from } =
        given;
    let read = |path: &Path| {
        if path == Path::new("-") {
            return read_limited(io::stdin().lock(), 0, Path::new("stdin"));
        }
        // A pipe is welcome here: the shell's `<(command)` is one.
        let path = project.workspace.environment.resolve(path);
        read_limited(std::fs::File::open(&path).map_err(|error| Error::io("read", &path, &error))?, 0, &path)
    };
    let lists = [state, done, next, blocked, decision, debt, file, plan, test, note].map(Vec::as_slice);
    let values = Role::GIVEN
        .into_iter()
        .zip([goal.as_slice()].into_iter().chain(lists))
        .flat_map(|((_, role), values)| values.iter().map(move |value| (role, value.clone())));
    Ok(Content {
        values: values.collect(),
        resolve: resolve.clone(),
        markdown: from.as_deref().map(read).transpose()?.map(|(text, _)| text),
    })
}

/// Without `=`, the port behind such a flag would be read as a name or a message.
fn refuse_loose_ports(flag: &str) -> Result<()> {
    let behind = std::env::args_os().skip_while(|word| word != flag).nth(1).and_then(|word| word.into_string().ok());
    match behind.filter(|word| word.parse::<Ports>().is_ok_and(|ports| !ports.0.is_empty())) {
        Some(ports) => Err(Error::Refused(format!("to name ports, write {flag}={ports}"))),
        None => Ok(()),
    }
}

pub fn save(project: &Project, arguments: &Save) -> Result<Outcome> {
    refuse_loose_ports("--stop-servers")?;
    let environment = &project.workspace.environment;
    let request = SaveRequest {
        topic: arguments.topic.clone(),
        format: arguments.format.clone(),
        content: content(project, &arguments.content)?,
        agent: arguments.agent.clone(),
        status: arguments.status.clone(),
        project: arguments.project.clone(),
        draft: arguments.draft,
        force: arguments.force,
        ..SaveRequest::default()
    };
    let Some(saved) = project.save(&request)? else {
        remark("nothing to save; give --goal, --next or other content, --from FILE, or --draft");
        return arguments
            .json
            .then(|| print_json(&report::json::save(None, None, environment)))
            .transpose()
            .map(|_| Outcome::Attention);
    };
    if !arguments.json {
        print(&format!(
            "{}\n{}",
            printable(&saved.file.path().display().to_string()),
            report::concise(&Checked::new(&saved.file, &saved.findings, environment))
        ))?;
        remark_backup(saved.backup.as_deref());
        saved.remarks.iter().for_each(|text| remark(&format!("warning: {text}")));
    }
    let stopped = arguments
        .stop_servers
        .as_ref()
        .map(|ports| {
            project.stop_servers(&saved.file, ports, &Terminal::new(project, View::new(false, false), arguments.json))
        })
        .transpose();
    let servers = stopped.as_ref().ok().and_then(Option::as_ref);
    if arguments.json {
        print_json(&report::json::save(Some(&saved), servers, environment))?;
    } else {
        print(&servers.iter().flat_map(|report| &report.lines).map(|line| printable(line) + "\n").collect::<String>())?;
    }
    Ok(Outcome::attention_if(
        stopped?.is_some_and(|report| report.needs_choice)
            || saved.findings.iter().any(|finding| finding.level == Level::Error),
    ))
}

pub fn resume(project: &Project, arguments: &Resume) -> Result<Outcome> {
    refuse_loose_ports("--start-servers")?;
    let environment = &project.workspace.environment;
    let view = View::new(arguments.full, arguments.recap);
    let request = ResumeRequest {
        name: arguments.name.clone(),
        message: Some(arguments.words.iter().chain(&arguments.message).cloned().collect::<Vec<_>>().join(" ")),
        format: arguments.format.clone(),
        yes: arguments.yes,
        decision: arguments.discard.then_some(Decision::Discard).or(arguments.record.then_some(Decision::Resume)),
        record: arguments.record,
        start_servers: arguments.start_servers.clone(),
    };
    let terminal = Terminal::new(project, view, arguments.json);
    let resumption = project.resume(&request, &terminal)?;
    if arguments.discard && resumption.status == Status::Absent && arguments.name.is_none() {
        remark("There is no .checkpoint to discard");
    }
    let text = if terminal.has_presented.get() {
        String::new()
    } else {
        report::resumption_text(&resumption, view, project.now, environment)
    };
    if arguments.json {
        print_json(&report::json::resume(&resumption, arguments.full, environment))?;
    } else {
        print(&(text + &report::decision_text(&resumption, environment)))?;
    }
    Ok(Outcome::attention_if(match resumption.status {
        Status::Ambiguous | Status::Stale => true,
        Status::Absent => arguments.name.is_some(),
        Status::Decided(_) | Status::DeprecatedSchema => resumption.servers.is_some_and(|report| report.needs_choice),
    }))
}

/// An unreadable file does not keep the others from being shown.
fn show(
    is_json: bool,
    json: impl FnOnce() -> serde_json::Value,
    text: impl FnOnce() -> String,
    problems: &[Error],
    when_empty: &str,
) -> Result<()> {
    problems.iter().for_each(|problem| remark(&format!("warning: {problem}")));
    if is_json {
        return print_json(&json());
    }
    let text = text();
    if text.is_empty() {
        remark(when_empty);
    }
    print(&text)
}

pub fn list(project: &Project, arguments: &List) -> Result<Outcome> {
    let (entries, problems) = project.list(&arguments.words, arguments.limit, arguments.all_projects)?;
    show(
        arguments.json,
        || report::json::list(&entries),
        || report::list_table(&entries),
        &problems,
        "No checkpoints found",
    )
    .map(|()| Outcome::Done)
}

pub fn search(project: &Project, arguments: &Search) -> Result<Outcome> {
    let (matches, problems) = project.search(&arguments.text, arguments.notes)?;
    show(
        arguments.json,
        || report::json::search(&matches),
        || report::match_lines(&matches, &project.workspace.environment),
        &problems,
        "No matches",
    )?;
    Ok(Outcome::attention_if(matches.is_empty()))
}

pub fn debt(project: &Project, is_json: bool) -> Result<Outcome> {
    let (items, problems) = project.debt()?;
    show(is_json, || report::json::debt(&items), || report::debt_table(&items), &problems, "No debt recorded")
        .map(|()| Outcome::Done)
}
