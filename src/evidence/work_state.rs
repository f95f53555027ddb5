//! What a worktree held at one moment, and how two such moments differ.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::contents::Content;
use super::{Repository, Uncommitted};
use crate::external::Answer;
use crate::workspace::Workspace;

/// With more, such as a build folder that git does not ignore, a record would be too large to read on each tool call.
const MAX_UNCOMMITTED_FILES: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct WorkState {
    pub time: SystemTime,
    pub branch: Option<String>,
    pub commit: Option<String>,
    uncommitted: Uncommitted,
}

/// Checkpoints are left out.
pub struct WorkChanges {
    pub commits: usize,
    pub files: Vec<String>,
    /// False if all of it came with commits that were written before, as by a checkout, a merge or a rebase.
    pub is_new_work: bool,
}

impl Repository {
    pub fn work_state(&self, workspace: &Workspace, time: SystemTime) -> Option<WorkState> {
        let (head, uncommitted) = (self.head().ok()?, Uncommitted::now(workspace, self).ok()?);
        let is_small = uncommitted.files.len() <= MAX_UNCOMMITTED_FILES;
        is_small.then(|| WorkState { time, branch: head.branch.clone(), commit: head.id.clone(), uncommitted })
    }

    /// Contents are compared, so committing what was there already changes no file.
    pub fn changes_between(&self, workspace: &Workspace, then: &WorkState, now: &WorkState) -> Answer<WorkChanges> {
        let (mut files, mut commits, mut has_new_commit) = (BTreeMap::new(), 0, false);
        if let Some(commit) = &now.commit
            && then.commit != now.commit
        {
            let added = self.git.range(then.commit.as_deref(), commit)?.only_now;
            let since = chrono::DateTime::<chrono::Utc>::from(then.time).timestamp();
            commits = added.len();
            has_new_commit =
                self.git.describe(&Vec::from_iter(added.first()))?.iter().any(|last| last.authored >= since);
            files.extend(self.git.diff(then.commit.as_deref(), commit)?.into_iter().map(|change| (change.path, true)));
        }
        let dirty: BTreeSet<&String> = then.uncommitted.files.keys().chain(now.uncommitted.files.keys()).collect();
        let dirty: Vec<&str> = dirty.into_iter().map(String::as_str).collect();
        let contents = self.contents_at(then, &dirty)?.into_iter().zip(self.contents_at(now, &dirty)?);
        files.extend(dirty.iter().zip(contents).map(|(path, (then, now))| ((*path).to_owned(), then != now)));
        files.retain(|path, differs| *differs && !workspace.is_checkpoint_path(self.root(), path));
        let is_new_work = has_new_commit || files.keys().any(|path| now.uncommitted.files.contains_key(path));
        Ok(WorkChanges { commits, files: files.into_keys().collect(), is_new_work })
    }

    fn contents_at(&self, state: &WorkState, paths: &[&str]) -> Answer<Vec<Content>> {
        let blobs = state.commit.as_ref().map(|commit| self.git.blob_ids(commit, paths)).transpose()?;
        let mut blobs = blobs.unwrap_or_default().into_iter();
        let content = |path: &&str| {
            let committed = Content::of_blob(blobs.next().flatten());
            state.uncommitted.files.get(*path).cloned().unwrap_or(committed)
        };
        Ok(paths.iter().map(content).collect())
    }
}
