//! `recover`, with its flags.

use clap::Args;

use super::outcome::Outcome;
use super::terminal::{print, print_json, warn};
use crate::app::{self, RecoverRequest, RecoveryStatus};
use crate::handoff::Project;
use crate::report;
use crate::workspace::Result;

#[derive(Args)]
pub struct Recover {
    /// A session's id, or its beginning [default: the newest that left work unsaved or was cut off]
    id: Option<String>,
    /// List this worktree's sessions
    #[arg(long, conflicts_with_all = ["id", "save"])]
    list: bool,
    /// Turn the digest into a checkpoint
    #[arg(long)]
    save: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(project: &Project, arguments: &Recover) -> Result<Outcome> {
    let request = RecoverRequest { id: arguments.id.clone(), list: arguments.list, save: arguments.save };
    let recovery = app::recover(project, &request)?;
    if arguments.json {
        print_json(&report::json::of(&recovery))?;
    } else {
        warn(&recovery.warnings);
        print(&report::recovery_text(&recovery, project.now))?;
    }
    Ok(Outcome::attention_if(recovery.status == RecoveryStatus::Absent && arguments.id.is_some()))
}
