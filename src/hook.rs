//! `checkpoint-lsp hook`: findings for a coding agent, at the moment that it writes or starts.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::formats::{Convention, Level};
use crate::handoff::Project;
use crate::report::{self, Checked};
use crate::rules::{self, Finding, Trigger, lint};
use crate::syntax::Parser;
use crate::syntax::date::{DateTime, age};
use crate::text::{count, printable};
use crate::workspace::{Environment, Error, Workspace};

/// Agents cut a longer answer off.
const MAX_ANSWER_CHARS: usize = 9_500;

/// Values of the wrong type count as absent, like unknown fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    hook_event_name: String,
    cwd: Value,
    tool_input: Value,
    stop_hook_active: Value,
}

/// The answer to one event; nothing if there is nothing to say, or the input makes no sense.
pub fn answer(input: &[u8], mut environment: Environment, now: impl Fn() -> DateTime) -> Option<Value> {
    let event: Event = serde_json::from_slice(input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input)).ok()?;
    if let Some(folder) = event.cwd.as_str() {
        environment.current_folder = environment.resolve(Path::new(folder));
    }
    let folder = environment.current_folder.clone();
    let workspace = Workspace::new(environment, rules::rule_ids()).frozen();
    workspace.set_folders(vec![workspace.root_for(&folder)]);
    let context = match event.hook_event_name.as_str() {
        "PostToolUse" => written_file(
            &workspace,
            &workspace.environment.resolve(&PathBuf::from(event.tool_input.get("file_path")?.as_str()?)),
            now,
        )?,
        "SessionStart" => session_start(&Project::at(&workspace, &folder, now()))?,
        "Stop" if event.stop_hook_active != true => {
            return Some(
                json!({ "decision": "block", "reason": limited(&stop(&Project::at(&workspace, &folder, now()))?) }),
            );
        }
        _ => return None,
    };
    Some(
        json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": limited(&context) } }),
    )
}

fn limited(text: &str) -> String {
    let mut room = MAX_ANSWER_CHARS;
    let fits = |line: &&str| room.checked_sub(line.encode_utf16().count() + 1).inspect(|left| room = *left).is_some();
    let kept: Vec<&str> = text.lines().take_while(fits).collect();
    match text.lines().count() - kept.len() {
        0 => kept.join("\n"),
        more => format!(
            "{}\n{} not shown; `checkpoint-lsp check` lists them all.",
            kept.join("\n"),
            count(more, "more finding")
        ),
    }
}

fn at_least(level: Level, findings: Vec<Finding>) -> Vec<Finding> {
    findings.into_iter().filter(|finding| finding.level >= level).collect()
}

fn written_file(workspace: &Workspace, path: &Path, now: impl Fn() -> DateTime) -> Option<String> {
    let location = Some(workspace.locate_target(path))
        .filter(|location| location.may_be_checkpoint() && !location.is_excluded() && path.is_file())?;
    let shown = workspace.environment.display(&location.path);
    let checked = match workspace.open(&location, &mut Parser::default()) {
        Ok(file) => file.map(|file| {
            Checked::new(
                &file,
                &at_least(Level::Warning, lint(workspace, &file, Trigger::Named, now())),
                &workspace.environment,
            )
        })?,
        Err(Error::TooLarge(_)) => Checked::unread(shown.clone(), "", &rules::too_large(location.config())),
        Err(error) => return Some(printable(&format!("checkpoint-lsp {error}"))),
    };
    let broken = location.config_error().map(|error| {
        printable(&format!("checkpoint-lsp used its defaults, since its configuration has a mistake: {error}")) + "\n"
    });
    let findings = (!checked.findings.is_empty()).then(|| {
        format!(
            "checkpoint-lsp has {} for the checkpoint {}:\n{}",
            count(checked.findings.len(), "finding"),
            printable(&shown),
            report::concise(&checked)
        )
    });
    Some(broken.into_iter().chain(findings).collect::<String>()).filter(|text| !text.is_empty())
}

/// Facts about the checkpoint, and none of its text: the user has not asked to resume it.
fn session_start(project: &Project) -> Option<String> {
    let picks = project.picks(None).ok()?;
    let Some(pick) = picks.picks.first() else {
        let is_old = picks.deprecated?.checkpoint.schema == crate::checkpoint::Schema::Old;
        return is_old.then(|| "This project's .checkpoint is in the old schema. `checkpoint-lsp migrate` converts it, after which it can be resumed.".to_owned());
    };
    let file = Some(&pick.file).filter(|file| !project.workspace.is_discarded(file.path(), &file.checkpoint.text))?;
    let summary = project.summarise(file);
    // The whole of a `.checkpoint` includes its private notes.
    let flags = match file.format().convention {
        Some(Convention::Session) => "",
        _ if project.is_stale(file) => " --full --yes",
        _ => " --full",
    };
    let path = printable(&project.workspace.environment.display(file.path()));
    let written = file.updated().map(|updated| format!(", written {}", age(updated, project.now))).unwrap_or_default();
    let drift = Some(report::drift_phrases(&summary.drift).join(", ")).filter(|drift| !drift.is_empty());
    let others = if pick.rivals.is_empty() {
        String::new()
    } else {
        format!(" `checkpoint-lsp list` shows {}.", count(pick.rivals.len(), "other topic"))
    };
    let argument = if path.contains('/') { path.clone() } else { format!("./{path}") };
    Some(format!(
        "This project has a checkpoint from an earlier session: {path} ({}{written}). Changed since: {}. It has {}.{others} `checkpoint-lsp resume {}{flags}` loads it.",
        file.format().id,
        drift.as_deref().unwrap_or("nothing that it names"),
        count(at_least(Level::Error, summary.findings).len(), "error"),
        shlex::try_quote(&argument).unwrap_or_default(),
    ))
}

fn stop(project: &Project) -> Option<String> {
    let file = project.picks(None).ok()?.picks.into_iter().next()?.file;
    if project.workspace.is_discarded(file.path(), &file.checkpoint.text) {
        return None;
    }
    let errors = Checked::new(
        &file,
        &at_least(Level::Error, lint(project.workspace, &file, Trigger::Named, project.now)),
        &project.workspace.environment,
    );
    (!errors.findings.is_empty()).then(|| {
        format!(
            "The current checkpoint has {}, which would mislead the next session:\n{}",
            count(errors.findings.len(), "error"),
            report::concise(&errors)
        )
    })
}
