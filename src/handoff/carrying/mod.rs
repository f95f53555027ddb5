//! Carrying a task to another clone, with git as the transport.

mod baseline;
mod branch;
mod obstacles;
mod packing;
mod parcel;
mod placing;
mod text;
mod unpacking;
mod vetting;

use std::sync::Arc;

pub use packing::{PackingOptions, pack, topic_to_send};
pub use parcel::{Parcel, TaskRef, carried_versions, shared_forerunners};
pub use placing::Placing;
pub use unpacking::plan_unpacking;

use super::Project;
use crate::evidence::Repository;
use crate::external::Unanswered;
use crate::external::user_git::UserGit;
use crate::text::some_of;
use crate::workspace::{Error, Result};

impl From<Unanswered> for Error {
    fn from(failure: Unanswered) -> Self {
        Self::Refused(if failure.cause.starts_with("`git ") { failure.cause } else { failure.to_string() })
    }
}

/// Why a task cannot be taken as things stand, and what to do.
fn conflict<T>(reason: String, files: Vec<String>) -> Result<T> {
    Err(Error::Conflict { reason, files })
}

/// The worktree that a task leaves or reaches.
pub struct Carrier<'a> {
    pub project: &'a Project<'a>,
    pub repository: Arc<Repository>,
    pub git: UserGit,
}

impl<'a> Carrier<'a> {
    pub fn of(project: &'a Project<'a>) -> Result<Self> {
        if !project.evidence.runner.is_trusted() {
            return Err(Error::Refused(
                "a task is neither pushed nor pulled in a workspace that is not trusted".into(),
            ));
        }
        let repository =
            project.repository().ok_or_else(|| Error::Refused("this folder is in no git repository".into()))?;
        let git = UserGit::new(Arc::clone(&project.evidence.runner), repository.root().to_owned());
        Ok(Self { project, repository, git })
    }

    /// What git has half done cannot be put in a commit.
    fn unfinished_operation(&self) -> Option<String> {
        let standing = self.repository.standing(self.project.workspace);
        match standing.operation {
            Some(operation) => Some(format!("a {operation} is in progress; finish or abort it first")),
            None if standing.conflicts.is_empty() => None,
            None => Some(format!("there are conflicts in {}; resolve them first", some_of(&standing.conflicts))),
        }
    }
}
