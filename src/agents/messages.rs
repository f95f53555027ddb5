//! `checkpoint-lsp hook`: findings for a coding agent, at the moment that it writes or starts.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::{self, CheckRequest, CheckTarget, Checked, CurrentRequest, CurrentStatus};
use crate::checkpoint::Schema;
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::formats::Level;
use crate::handoff::{Project, filed_under};
use crate::syntax::date::{DateTime, age};
use crate::text::{count, printable};
use crate::workspace::{Environment, Workspace};
use crate::{report, rules};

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
    let Ok(event) = serde_json::from_str::<Event>(&encoding_rs::UTF_8.decode(input).0) else {
        tracing::warn!("the hook's input is no event");
        return None;
    };
    tracing::info!("answering the hook event {:?}", event.hook_event_name);
    if let Some(folder) = event.cwd.as_str() {
        environment.current_folder = environment.resolve(Path::new(folder));
    }
    let workspace = &Workspace::new(environment, rules::rule_ids()).frozen().forgiving_config();
    let (folder, evidence) = (&workspace.environment.current_folder, &Evidence::new(Runner::new(true)));
    workspace.set_folders(vec![workspace.root_for(folder)]);
    let project = || Project::at(workspace, evidence, folder, now());
    let context = match event.hook_event_name.as_str() {
        "PostToolUse" => {
            let path = workspace.environment.resolve(Path::new(event.tool_input.get("file_path")?.as_str()?));
            // Most files that an agent writes are none of ours, and must cost it nothing.
            if !workspace.locate(&path).may_be_checkpoint() || !path.is_file() {
                return None;
            }
            written_file(&project(), &path)?
        }
        "SessionStart" => session_start(&project())?,
        "Stop" if event.stop_hook_active != true => {
            return Some(json!({ "decision": "block", "reason": limited(&stop(&project())?) }));
        }
        _ => return None,
    };
    Some(
        json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": limited(&context) } }),
    )
}

fn limited(text: &str) -> String {
    let mut used = 0;
    let fits = |line: &&str| {
        used += line.encode_utf16().count() + 1;
        used <= MAX_ANSWER_CHARS
    };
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

/// The findings of at least `level` in one file, and what kept the check from being whole.
fn check(project: &Project, path: &Path, level: Level) -> (Option<Checked>, Vec<String>) {
    let request = CheckRequest { skip_unknown: true, ..CheckRequest::of(CheckTarget::Paths(vec![path.to_owned()])) };
    let mut result = match app::check(project, &request, &|_| {}) {
        Ok(result) => result,
        Err(error) => return (None, vec![error.to_string()]),
    };
    result.files.iter_mut().for_each(|file| file.findings.retain(|finding| finding.level >= level));
    result.files.retain(|file| !file.findings.is_empty());
    (result.files.pop(), result.problems.iter().map(ToString::to_string).chain(result.warnings).collect())
}

fn written_file(project: &Project, path: &Path) -> Option<String> {
    let (checked, problems) = check(project, path, Level::Warning);
    let mut lines: Vec<String> =
        problems.iter().map(|problem| printable(&format!("checkpoint-lsp: {problem}"))).collect();
    if let Some(error) = project.workspace.locate(path).config_error() {
        lines.push(printable(&format!(
            "checkpoint-lsp used its defaults, since its configuration has a mistake: {error}"
        )));
    }
    if let Some(checked) = checked {
        let findings = count(checked.findings.len(), "finding");
        lines.push(format!("checkpoint-lsp has {findings} for the checkpoint {}:", printable(&checked.path)));
        lines.push(report::concise(&checked));
    }
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}

/// Facts about the checkpoint, and none of its text: the user has not asked to resume it.
fn session_start(project: &Project) -> Option<String> {
    let current = app::current(project, &CurrentRequest::default()).ok()?;
    let file = current.file.as_ref()?;
    match current.status {
        CurrentStatus::Found | CurrentStatus::Ambiguous => {}
        CurrentStatus::DeprecatedSchema if file.checkpoint.schema == Schema::Old => {
            return Some("This project's .checkpoint is in the old schema. `checkpoint-lsp migrate` converts it, after which it can be resumed.".to_owned());
        }
        _ => return None,
    }
    let resumption = app::describe(project, file);
    let path = printable(&project.workspace.environment.display(file.path()));
    let written =
        resumption.updated.map(|updated| format!(", written {}", age(updated, project.now))).unwrap_or_default();
    let whose = if file.knows_project {
        "This project has a checkpoint from an earlier session".to_owned()
    } else {
        format!("This terminal last wrote a briefing for another project, {}", printable(filed_under(file.path())))
    };
    let mut sentences = vec![format!("{whose}: {path} ({}{written}).", file.format().id)];
    sentences.push(format!("Changed since: {}.", report::drift_line(&resumption.drift)));
    sentences.extend(
        current.warnings.iter().chain(&resumption.warnings).map(|warning| printable(&format!("Warning: {warning}."))),
    );
    let errors = resumption.findings.iter().filter(|finding| finding.level == Level::Error).count();
    sentences.push(format!("It has {}.", count(errors, "error")));
    if current.status == CurrentStatus::Ambiguous {
        sentences.push(format!(
            "`checkpoint-lsp list` shows {}.",
            count(current.candidates.len().saturating_sub(1), "other topic")
        ));
    } else if !current.candidates.is_empty() {
        sentences.push(format!("`checkpoint-lsp list` shows {}.", count(current.candidates.len(), "other checkpoint")));
    }
    let flags = if resumption.is_personal {
        // The whole of it would include its private notes.
        ""
    } else if resumption.is_stale {
        " --full --yes"
    } else {
        " --full"
    };
    let argument = if path.contains('/') { path } else { format!("./{path}") };
    sentences
        .push(format!("`checkpoint-lsp resume {}{flags}` loads it.", shlex::try_quote(&argument).unwrap_or_default()));
    Some(sentences.join(" "))
}

fn stop(project: &Project) -> Option<String> {
    let current = app::current(project, &CurrentRequest::default()).ok()?;
    if !matches!(current.status, CurrentStatus::Found | CurrentStatus::Ambiguous) || !current.file?.knows_project {
        return None;
    }
    let errors = check(project, &current.path?, Level::Error).0?;
    let (number, lines) = (count(errors.findings.len(), "error"), report::concise(&errors));
    Some(format!("The current checkpoint has {number}, which would mislead the next session:\n{lines}"))
}
