//! The repositories that one command has asked about.

use super::tickets::Trackers;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::Repository;
use crate::external::Runner;
use crate::external::git::Git;
use crate::text::locked;
use crate::workspace::repository_of;

/// Made for one command, since it never asks twice.
pub struct Evidence {
    pub runner: Arc<Runner>,
    pub trackers: Trackers,
    /// By each folder that was asked for.
    repositories: Mutex<HashMap<PathBuf, Arc<Repository>>>,
}

impl Evidence {
    pub fn new(runner: Runner) -> Self {
        Self { trackers: Trackers::new(runner.is_trusted()), runner: Arc::new(runner), repositories: Mutex::default() }
    }

    /// For an agent's hooks and tools, whatever the user's configuration says.
    pub fn without_trackers(self) -> Self {
        Self { trackers: Trackers::new(false), ..self }
    }

    /// Each program that could not be asked since the last call.
    pub fn take_failures(&self) -> Vec<String> {
        [self.runner.take_failures(), self.trackers.take_failures()].concat()
    }

    /// `None` outside a repository.
    pub fn repository(&self, folder: &Path) -> Option<Arc<Repository>> {
        let mut known = locked(&self.repositories);
        if let Some(repository) = known.get(folder) {
            return Some(Arc::clone(repository));
        }
        let root = repository_of(folder)?;
        let new = || Arc::new(Repository::new(Git::new(Arc::clone(&self.runner), root.clone())));
        let repository = Arc::clone(known.entry(root.clone()).or_insert_with(new));
        known.insert(folder.to_owned(), Arc::clone(&repository));
        Some(repository)
    }

    /// For after a question to the user, who may have done anything meanwhile.
    pub fn forget(&self) {
        locked(&self.repositories).clear();
    }
}
