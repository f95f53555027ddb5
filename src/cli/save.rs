//! `save`.

use std::io;
use std::path::Path;

use super::arguments::refuse_loose_ports;
use super::outcome::Outcome;
use super::save_flags::Save;
use super::terminal::{Terminal, inform, inform_of_backup, print, print_json, warn};
use crate::app::{self, SaveOutcome, SaveRequest};
use crate::formats::Level;
use crate::handoff::Project;
use crate::report;
use crate::text::printable;
use crate::workspace::{Error, Result, decoded, read_limited, refuse_invalid};

fn read_markdown(project: &Project, path: &Path) -> Result<String> {
    let (bytes, path) = if path == Path::new("-") {
        (read_limited(io::stdin().lock(), 0, Path::new("stdin"))?, "stdin".into())
    } else {
        // A pipe is welcome here: the shell's `<(command)` is one.
        let path = project.workspace.environment.resolve(path);
        let file = std::fs::File::open(&path).map_err(|error| Error::io("read", &path, &error))?;
        (read_limited(file, 0, &path)?, path)
    };
    let (text, encoding) = decoded(&bytes, &path)?;
    refuse_invalid("save", &path, encoding).map(|()| text)
}

fn request(project: &Project, arguments: &Save) -> Result<SaveRequest> {
    let content = &arguments.content;
    Ok(SaveRequest {
        may_reword_own_task: false,
        topic: arguments.topic.clone(),
        format: arguments.format.clone(),
        agent: arguments.agent.clone(),
        status: arguments.status.clone(),
        project: arguments.project.clone(),
        duration: arguments.duration.clone(),
        add: arguments.add,
        replace: arguments.replace,
        draft: arguments.draft,
        force: arguments.force,
        tracker: arguments.tracker,
        yes: arguments.yes,
        stop_servers: arguments.stop_servers.clone(),
        goal: content.goal.iter().cloned().collect(),
        state: content.state.clone(),
        done: content.done.clone(),
        next: content.next.clone(),
        first: content.first.clone(),
        blocked: content.blocked.clone(),
        decision: content.decision.clone(),
        constraint: content.constraint.clone(),
        drop: content.drop.clone(),
        debt: content.debt.clone(),
        resolve: content.resolve.clone(),
        file: content.file.clone(),
        plan: content.plan.clone(),
        test: content.test.clone(),
        note: content.note.clone(),
        markdown: content.from.as_deref().map(|path| read_markdown(project, path)).transpose()?,
        current: None,
        unsaved: Default::default(),
    })
}

pub fn run(project: &Project, arguments: &Save) -> Result<Outcome> {
    refuse_loose_ports("--stop-servers")?;
    let saved = app::save(project, &request(project, arguments)?, &Terminal::new(arguments.json))?;
    if arguments.json {
        print_json(&report::json::of(&saved))?;
    }
    if let SaveOutcome::NothingToSave = saved.outcome {
        inform("nothing to save; give --goal, --next or other content, --from FILE, or --draft");
        return Ok(Outcome::Attention);
    }
    if !arguments.json {
        if let Some(path) = &saved.path {
            let findings = report::finding_lines(&project.workspace.environment.display(path), &saved.findings);
            print(&format!("{}\n{findings}{}", printable(&path.display().to_string()), report::save_lines(&saved)))?;
        }
        print(&saved.servers.lines.iter().map(|line| printable(line) + "\n").collect::<String>())?;
        if let Some(comment) = &saved.comment {
            let shown = if comment.was_shown { String::new() } else { format!("\n{}\n\n", comment.text) };
            let outcome = match comment.outcome {
                "posted" => "Posted on",
                "edited" => "Edited the earlier comment on",
                _ => "Not posted on",
            };
            print(&format!("{shown}{outcome} {}\n", comment.url))?;
        }
        inform_of_backup(saved.backup.as_deref());
        warn(&saved.warnings);
    }
    if let Some(failure) = saved.failure {
        return Err(failure);
    }
    let has_errors = saved.findings.iter().any(|finding| finding.level == Level::Error);
    Ok(Outcome::attention_if(has_errors || saved.servers.needs_choice))
}
