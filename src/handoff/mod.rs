//! Save and resume, and the views over a project's checkpoints.

mod choice;
mod compose;
mod content;
mod drafting;
mod drift;
mod ledger;
mod listing;
mod memory;
mod migrate;
mod parts;
mod picks;
mod relay;
mod resume;
mod save;
mod servers;
mod summary;
mod target;
mod update;

use std::path::{Path, PathBuf};

pub use content::Content;
pub use drift::{Drift, commits_since};
pub use ledger::{DebtItem, open_since};
pub use listing::{Listed, Match};
pub use migrate::Migrated;
pub use resume::{Decision, ResumeRequest, Resumption, Status};
pub use save::{SaveRequest, Saved};
pub use servers::{Ports, ServerReport};
pub use summary::{NamedPlan, Summary};

use crate::syntax::date::DateTime;
use crate::workspace::Workspace;

/// The project that a command works on, at the moment that it runs.
pub struct Project<'a> {
    pub workspace: &'a Workspace,
    /// Where the command was given; relative paths begin here.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub now: DateTime,
}

impl<'a> Project<'a> {
    pub fn at(workspace: &'a Workspace, folder: &Path, now: DateTime) -> Self {
        Self { workspace, folder: folder.to_owned(), root: workspace.root_for(folder), now }
    }
}

/// How a front end puts questions to its user.
pub trait Dialogue {
    fn can_ask(&self) -> bool;

    /// `None` if the user backs out.
    fn choose(&self, question: &str, options: &[String]) -> Option<usize>;

    /// Shows what would be resumed, before the user decides.
    fn present(&self, _resumption: &Resumption) {}

    /// Anything but an explicit yes is a no.
    fn confirm(&self, question: &str, yes: &str) -> bool {
        self.can_ask() && self.choose(question, &["No".to_owned(), yes.to_owned()]) == Some(1)
    }
}
