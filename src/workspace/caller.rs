//! The agent for whose session this process runs, as far as the agent tells.

use std::env;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub session: Option<String>,
    /// What the agent's hooks, shells and servers have in common. It outlasts a session that is cleared.
    pub process: Option<String>,
}

impl Caller {
    /// An agent that another has started has the variables of both, and Claude Code is most often the outer one.
    pub(super) fn from_process() -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        if let Some(session) = variable("CODEX_THREAD_ID").or_else(|| variable("COPILOT_AGENT_SESSION_ID")) {
            return Self { session: Some(session), process: None };
        }
        if variable("GEMINI_CLI").or_else(|| variable("GEMINI_SESSION_ID")).is_some() {
            return Self { session: None, process: process_behind_shells() };
        }
        match variable("OPENCODE_PID") {
            Some(process) => Self { session: None, process: Some(process) },
            None => Self { session: variable("CLAUDE_CODE_SESSION_ID"), process: variable("CLAUDE_PID") },
        }
    }

    pub fn is_agent(&self) -> bool {
        self.session.is_some() || self.process.is_some()
    }
}

/// The nearest ancestor that is no shell.
fn process_behind_shells() -> Option<String> {
    const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "fish", "cmd.exe", "powershell.exe", "pwsh.exe"];
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let mut id = own;
    loop {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, ProcessRefreshKind::nothing());
        let process = system.process(id)?;
        if id != own && !SHELLS.iter().any(|shell| process.name() == *shell) {
            return Some(id.to_string());
        }
        id = process.parent()?;
    }
}
