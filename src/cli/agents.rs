//! `setup`, `doctor` and `hook`.

use std::io::{self, Read};

use super::arguments::{Hook, Setup};
use super::outcome::Outcome;
use super::terminal::{inform, print, print_bytes, print_json, warn};
use crate::agents::{self, AGENTS, Diagnosis, HookCall, SetupRequest, SetupResult};
use crate::handoff::Project;
use crate::report;
use crate::syntax::date::DateTime;
use crate::text::printable_lines;
use crate::workspace::{Environment, Result};

/// Tool input can hold a whole file, and is read only to find its path.
const MAX_HOOK_INPUT_BYTES: u64 = 256 * 1024 * 1024;

/// Any exit code but 0 would mean something to the agent.
pub fn hook(arguments: Hook, environment: Environment, clock: fn() -> DateTime) -> Outcome {
    let mut input = Vec::new();
    _ = io::stdin().take(MAX_HOOK_INPUT_BYTES).read_to_end(&mut input);
    let call = HookCall { agent: arguments.agent, is_users_own: arguments.user };
    if let Ok(Some(answer)) = std::panic::catch_unwind(|| agents::answer(&call, &input, environment, clock())) {
        _ = print_bytes(format!("{answer}\n").as_bytes());
    }
    Outcome::Done
}

pub fn setup(project: &Project, arguments: &Setup) -> Result<Outcome> {
    let request = SetupRequest {
        agents: arguments.agents.clone(),
        is_for_user: arguments.user,
        is_preview: arguments.dry_run,
        removes: arguments.remove,
        reminds: arguments.remind,
    };
    let result = agents::setup(project, &request)?;
    if arguments.json {
        print_json(&report::json::of(&result))?;
    } else if !result.agents.is_empty() {
        print(&printable_lines(&setup_text(&result, &request, &project.workspace.environment)))?;
        warn(&result.warnings);
    }
    if result.agents.is_empty() {
        let names: Vec<&str> = AGENTS.iter().map(|agent| agent.name).collect();
        inform(&format!("No agent was found. Name the ones to set up: {}", names.join(", ")));
    }
    Ok(Outcome::attention_if(result.agents.is_empty()))
}

fn setup_text(result: &SetupResult, request: &SetupRequest, environment: &Environment) -> String {
    let mut lines = Vec::new();
    for change in &result.changes {
        let would = if request.is_preview { "would be " } else { "" };
        let (path, parts) = (environment.display(&change.path), change.parts.join("; "));
        lines.push(format!("{would}{} {path} ({parts})", change.action));
        lines.extend(change.backup.iter().map(|backup| format!("  the earlier text is kept in {}", backup.display())));
    }
    if lines.is_empty() && request.removes {
        lines.push("Nothing of ours was there to remove.".to_owned());
    } else if lines.is_empty() {
        lines.push(format!("Already set up, so nothing was changed: {}.", result.agents.join(", ")));
    }
    if !result.approvals.is_empty() {
        lines.push("\nNo trust was granted. Unless you have done so, approve this yourself:".to_owned());
        lines.extend(result.approvals.iter().map(|approval| format!("  {approval}")));
        lines.push("Then `checkpoint-lsp doctor` shows whether the hooks have run.".to_owned());
    }
    lines.join("\n") + "\n"
}

pub fn doctor(project: &Project, is_json: bool) -> Result<Outcome> {
    let diagnosis = agents::doctor(project);
    if is_json {
        print_json(&report::json::of(&diagnosis))?;
    } else {
        print(&printable_lines(&diagnosis_text(&diagnosis)))?;
    }
    Ok(Outcome::attention_if(diagnosis.checks.iter().any(|check| !check.ok)))
}

fn diagnosis_text(diagnosis: &Diagnosis) -> String {
    let mut text = String::new();
    for check in &diagnosis.checks {
        text += &format!("{:9}{:15}{}\n", if check.ok { "ok" } else { "problem" }, check.name, check.detail);
        text.extend(check.remedy.iter().map(|remedy| format!("{:24}remedy: {remedy}\n", "")));
    }
    text
}
