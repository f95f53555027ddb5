//! Uncommitted work that was there at the save, and is neither in the worktree nor in a commit now.

use std::collections::HashSet;

use super::contents::Content;
use super::uncommitted::Uncommitted;
use super::{CommitsSince, FilesSince, Subject};
use crate::external::Answer;

#[derive(Default)]
pub struct LostWork {
    pub paths: Vec<String>,
    /// Those of them whose saved bytes are in the newest stash.
    pub stashed: Vec<String>,
    /// Whether there is any stash in which to look for the others.
    pub has_stash: bool,
}

impl Subject<'_> {
    pub fn lost_work(&self, files: &FilesSince, commits: &CommitsSince) -> Answer<LostWork> {
        let mut lost = LostWork::default();
        let Some(saved) = &self.uncommitted else { return Ok(lost) };
        let dirty: HashSet<&String> = files.uncommitted.iter().collect();
        let reverted = saved.files.keys().filter(|path| files.differs(path) && !dirty.contains(path));
        let mut paths: Vec<&str> = reverted.map(String::as_str).collect();
        // Git does not call a file dirty that it has been told not to look at.
        let unwatched = if paths.is_empty() { Vec::new() } else { self.edited_unwatched(&paths)? };
        paths.retain(|path| !unwatched.iter().any(|name| name == path));
        lost.paths = self.lost_from_index(saved, commits)?;
        lost.paths.retain(|path| !files.differs(path));
        if paths.is_empty() {
            return Ok(lost);
        }
        let in_commit = |commit: Option<&str>| match commit {
            Some(commit) => self.repository.git.blob_ids(commit, &paths),
            None => Ok(vec![None; paths.len()]),
        };
        let at_start = in_commit(self.start.as_deref())?;
        let at_head = in_commit(self.repository.head()?.id.as_deref())?;
        // The user may have committed it and then switched to another branch.
        let on_own_branch = match self.tip_of_saved_branch()? {
            Some(tip)
                if self.start.is_none()
                    || self.repository.git.merge_base(&tip, self.start.as_deref().unwrap_or(&tip))? == self.start =>
            {
                in_commit(Some(&tip))?
            }
            _ => at_start.clone(),
        };
        let stashes = [in_commit(Some("refs/stash"))?, in_commit(Some("refs/stash^3"))?];
        let changes = || commits.new.read.iter().flat_map(|commit| &commit.changes);
        let committed: HashSet<&String> = changes().filter_map(|change| change.new.as_ref()).collect();
        let touched: HashSet<&str> = changes().map(|change| change.path.as_str()).collect();
        let is_on_another_line =
            commits.dropped > 0 && self.repository.branch_of(self.file) != self.repository.head()?.branch;

        for (index, path) in paths.iter().enumerate() {
            let blob = match saved.files.get(*path) {
                Some(Content::Blob(id)) => Some(id),
                _ => None,
            };
            let differs_from_start = |blobs: &[Option<String>]| blobs.get(index) != at_start.get(index);
            let (root, full) = (self.repository.root(), self.repository.root().join(path));
            let is_ignored_now = full.is_dir()
                || (at_head.get(index) == Some(&None)
                    && full.exists()
                    && self.workspace.ignored_part(root, &full).is_some());
            let has_gone_on_in_submodule =
                path.match_indices('/').any(|(end, _)| path.get(..end).is_some_and(|folder| files.differs(folder)));
            let was_committed = blob.is_some_and(|blob| committed.contains(blob));
            let is_stashed =
                blob.is_some() && stashes.iter().any(|stash| stash.get(index).and_then(Option::as_ref) == blob);
            // A later commit to the file may hold the work and more. That cannot be told from a hash.
            let may_have_gone_on = has_gone_on_in_submodule
                || differs_from_start(&on_own_branch)
                || (!is_on_another_line && touched.contains(path) && differs_from_start(&at_head));
            if !is_ignored_now && !was_committed && (is_stashed || !may_have_gone_on) {
                lost.paths.push((*path).to_owned());
                if is_stashed {
                    lost.stashed.push((*path).to_owned());
                }
            }
        }
        if !lost.paths.is_empty() {
            lost.has_stash = self.repository.newest_stash()?.is_some();
        }
        Ok(lost)
    }

    /// Work that was staged and then undone in the worktree is only in the index, where a reset ends it.
    fn lost_from_index(&self, saved: &Uncommitted, commits: &CommitsSince) -> Answer<Vec<String>> {
        let (Some(start), false) = (&self.start, saved.staged.is_empty()) else { return Ok(Vec::new()) };
        let paths: Vec<&str> = saved.staged.keys().map(String::as_str).collect();
        let staged_now = self.repository.status()?.iter().filter_map(|change| change.index.as_ref());
        let committed =
            commits.new.read.iter().flat_map(|commit| &commit.changes).filter_map(|change| change.new.as_ref());
        let kept: HashSet<&String> = staged_now.chain(committed).collect();
        let staged = saved.staged.iter().zip(self.repository.git.blob_ids(start, &paths)?);
        let lost = staged.filter(|((path, blob), at_start)| {
            !kept.contains(blob) && saved.files.get(*path) == Some(&Content::of_blob(at_start.clone()))
        });
        Ok(lost.map(|((path, _), _)| path.clone()).collect())
    }
}
