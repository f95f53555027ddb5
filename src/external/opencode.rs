//! OpenCode's own commands, which read its database for us.

use std::path::Path;
use std::process::Command;

use super::{Answer, Runner};

/// Without the project's plugins, and without anything that would use the network.
fn ask(runner: &Runner, folder: &Path, arguments: &[&str]) -> Answer<String> {
    let mut command = Command::new(which::which("opencode").unwrap_or_else(|_| "opencode".into()));
    command.current_dir(folder).arg("--pure").args(arguments).env("npm_config_offline", "true");
    for name in ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
        command.env(format!("OPENCODE_DISABLE_{name}"), "1");
    }
    let output = runner.run_through_file(&mut command, arguments.first().unwrap_or(&""))?;
    match output.code {
        Some(0) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        code => Err(runner.fail("opencode", &format!("it ended with the exit code {}", code.unwrap_or(-1)))),
    }
}

/// As JSON.
pub fn sessions(runner: &Runner, folder: &Path) -> Answer<String> {
    ask(runner, folder, &["session", "list", "--format", "json"])
}

/// As JSON.
pub fn export(runner: &Runner, folder: &Path, id: &str) -> Answer<String> {
    ask(runner, folder, &["export", id])
}
