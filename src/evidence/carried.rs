//! The uncommitted work of a save, told so that another clone can record it as its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::contents::Content;
use super::{Repository, Subject, Uncommitted};
use crate::checkpoint::is_within_repository;
use crate::external::Answer;
use crate::workspace::Workspace;

#[derive(Serialize, Deserialize)]
pub struct CarriedWork {
    /// They are recorded as they arrive, since times and line ends differ between clones.
    unchanged: Vec<String>,
    /// What those that have changed since held at the save.
    changed: BTreeMap<String, Content>,
    other_modes: Vec<String>,
}

impl Subject<'_> {
    pub fn carried_work(&self) -> Answer<CarriedWork> {
        let (since, saved) = (self.files_since()?, self.uncommitted.clone().unwrap_or_default());
        let mut names: BTreeSet<String> = saved.files.keys().cloned().collect();
        // Without a record, all that is no drift was part of the work.
        if self.uncommitted.is_none() {
            names.extend(self.repository.dirty_paths(self.workspace)?.iter().cloned());
            names
                .extend(self.repository.changes_since(self.start.as_deref())?.iter().map(|change| change.path.clone()));
            names.retain(|name| !self.is_checkpoint(name));
        }
        Ok(CarriedWork {
            unchanged: names.into_iter().filter(|name| !since.differs(name)).collect(),
            changed: saved.files.into_iter().filter(|(name, _)| since.differs(name)).collect(),
            other_modes: saved.other_modes,
        })
    }
}

impl CarriedWork {
    /// Call once the files are in the worktree.
    pub fn arrived_in(&self, workspace: &Workspace, repository: &Repository) -> Answer<Uncommitted> {
        let unchanged = self.unchanged.iter().map(String::as_str).filter(|name| is_within_repository(name));
        let mut files = repository.contents(workspace, unchanged, &Uncommitted::default())?;
        files.extend(self.changed.clone().into_iter().filter(|(name, _)| is_within_repository(name)));
        Ok(Uncommitted { files, other_modes: self.other_modes.clone(), ..Uncommitted::default() })
    }
}
