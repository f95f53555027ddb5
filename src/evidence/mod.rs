//! What git says about a project and its checkpoints, asked at most once in a command. Knows no rule.

mod repository;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use repository::Repository;

use crate::external::Runner;
use crate::external::git::Git;
use crate::text::locked;
use crate::workspace::repository_of;

/// Made for one command, since it never asks twice.
pub struct Evidence {
    pub runner: Arc<Runner>,
    repositories: Mutex<HashMap<PathBuf, Arc<Repository>>>,
}

impl Evidence {
    pub fn new(runner: Runner) -> Self {
        Self { runner: Arc::new(runner), repositories: Mutex::default() }
    }

    /// `None` outside a repository.
    pub fn repository(&self, folder: &Path) -> Option<Arc<Repository>> {
        let root = repository_of(folder)?;
        let new = || Arc::new(Repository::new(Git::new(Arc::clone(&self.runner), root.clone())));
        Some(Arc::clone(locked(&self.repositories).entry(root.clone()).or_insert_with(new)))
    }

    /// For after a question to the user, who may have done anything meanwhile.
    pub fn forget(&self) {
        locked(&self.repositories).clear();
    }
}
