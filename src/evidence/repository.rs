//! One worktree, with git's answers about it remembered.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::external::Answer;
use crate::external::git::{FileChange, Git, Head};

pub struct Repository {
    pub git: Git,
    head: OnceLock<Answer<Head>>,
    status: OnceLock<Answer<Vec<FileChange>>>,
    worktrees: OnceLock<Answer<Vec<PathBuf>>>,
}

pub(super) fn remembered<T>(cell: &OnceLock<Answer<T>>, ask: impl FnOnce() -> Answer<T>) -> Answer<&T> {
    cell.get_or_init(ask).as_ref().map_err(Clone::clone)
}

impl Repository {
    pub(super) fn new(git: Git) -> Self {
        Self { git, head: OnceLock::new(), status: OnceLock::new(), worktrees: OnceLock::new() }
    }

    pub fn root(&self) -> &Path {
        &self.git.root
    }

    pub fn head(&self) -> Answer<&Head> {
        remembered(&self.head, || self.git.head())
    }

    pub fn status(&self) -> Answer<&Vec<FileChange>> {
        remembered(&self.status, || self.git.status())
    }

    pub fn worktrees(&self) -> Answer<&Vec<PathBuf>> {
        remembered(&self.worktrees, || self.git.worktrees())
    }

    pub fn find_commit(&self, hash: &str) -> Answer<Option<String>> {
        Ok(self.git.find_commits(&[hash])?.pop().flatten())
    }
}
