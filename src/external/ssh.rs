//! The host behind an alias in the user's SSH configuration. Nothing is contacted for it.

use std::path::Path;
use std::process::Command;

use super::{Answer, Runner};

pub fn host_name(runner: &Runner, config: &Path, alias: &str) -> Answer<Option<String>> {
    let mut command = Command::new("ssh");
    let output =
        runner.run(command.arg("-G").arg("-F").arg(config).args(["--", alias]), "-G", Vec::new(), &mut |_| false)?;
    Ok(String::from_utf8_lossy(&output.stdout)
        .lines()
        .find_map(|line| line.strip_prefix("hostname "))
        .map(str::to_owned))
}
