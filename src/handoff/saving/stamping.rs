//! What a save records of the repository.

use std::path::Path;

use crate::checkpoint::{Stamp, UncommittedCount};
use crate::evidence::Uncommitted;
use crate::handoff::Project;
use crate::workspace::project_identity;

pub struct Stamping {
    pub stamp: Stamp,
    uncommitted: Uncommitted,
}

impl Project<'_> {
    /// A file that is filed outside the project, under its name, must also say which one of that name it is about.
    pub(super) fn stamping(&self, names_project: bool) -> Stamping {
        let (mut stamp, mut uncommitted) = (Stamp { time: self.now, ..Stamp::default() }, Uncommitted::default());
        if names_project {
            stamp.repository = Some(project_identity(&self.root).display().to_string());
        }
        let Some(repository) = self.repository() else { return Stamping { stamp, uncommitted } };
        if names_project {
            (stamp.origin, stamp.worktree) = (repository.origin(), Some(repository.root().display().to_string()));
        }
        stamp.uncommitted = UncommittedCount::Unknown;
        if let Ok(head) = repository.head() {
            (stamp.branch, stamp.commit) = (head.branch.clone(), head.commit.clone());
            if let Ok(files) = Uncommitted::now(self.workspace, &repository) {
                (stamp.uncommitted, uncommitted) = (UncommittedCount::Files(files.files.len()), files);
            }
        }
        Stamping { stamp, uncommitted }
    }

    /// Gives a warning if it cannot; the checkpoint is worth saving without it.
    pub(super) fn record_uncommitted(&self, stamping: &Stamping, checkpoint: &Path) -> Option<String> {
        if stamping.uncommitted.files.is_empty() {
            return None;
        }
        let error =
            stamping.uncommitted.store(self.workspace, &*self.repository()?, checkpoint, &stamping.stamp).err()?;
        Some(format!("{error}; a resume will not be able to tell what has changed"))
    }
}
