//! Where a repository stands: what git has half done, and what was fetched but not merged. Nothing is fetched for it.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::Repository;
use crate::external::Answer;
use crate::formats::LATEST;
use crate::workspace::{Workspace, own_git_folder};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Standing {
    pub operation: Option<&'static str>,
    /// From the repository's root.
    pub conflicts: Vec<String>,
    pub upstream: Option<Upstream>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Upstream {
    pub ahead: usize,
    pub behind: usize,
    pub newer_checkpoint: bool,
    /// Those that its new commits have added or changed.
    #[serde(skip)]
    pub checkpoints: Vec<String>,
}

/// What each leaves in git's folder while it lasts. A rebase may stop in a merge, and a bisect may hold any.
const OPERATIONS: &[(&str, &str)] = &[
    ("rebase-merge", "rebase"),
    ("rebase-apply/rebasing", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("BISECT_LOG", "bisect"),
];

fn operation_in(git_folder: &Path) -> Option<&'static str> {
    if let Some((_, name)) = OPERATIONS.iter().find(|(trace, _)| git_folder.join(trace).exists()) {
        return Some(name);
    }
    // Of several commits, one has been committed by hand, and the rest wait for `--continue`.
    match fs::read_to_string(git_folder.join("sequencer/todo")).ok()?.split(' ').next()? {
        "pick" => Some("cherry-pick"),
        "revert" => Some("revert"),
        _ => None,
    }
}

impl Repository {
    /// What git cannot tell is left out; the runner reports why.
    pub fn standing(&self, workspace: &Workspace) -> Standing {
        let folder = own_git_folder(self.root());
        let conflicted = self.status().into_iter().flatten().filter(|change| change.is_conflicted);
        Standing {
            operation: operation_in(&folder),
            conflicts: conflicted.map(|change| change.path.clone()).collect(),
            upstream: self.upstream(workspace).ok().flatten(),
        }
    }

    pub fn upstream(&self, workspace: &Workspace) -> Answer<Option<Upstream>> {
        let head = self.head()?;
        let (Some(branch), Some(own), false) = (&head.branch, &head.id, head.is_detached) else { return Ok(None) };
        let Some(tip) = self.git.upstream_of(branch)? else { return Ok(None) };
        let (ahead, behind) = if tip == *own { (0, 0) } else { self.git.ahead_and_behind(own, &tip)? };
        let fork = if behind > 0 { self.git.merge_base(own, &tip)? } else { None };
        let mut checkpoints = fork.map_or(Ok(Vec::new()), |fork| self.git.written_between(&fork, &tip))?;
        checkpoints.retain(|path| !path.ends_with(LATEST) && workspace.is_checkpoint_path(self.root(), path));
        // After a squash or a cherry-pick, both sides may have the same text.
        let paths: Vec<&str> = checkpoints.iter().map(String::as_str).collect();
        let texts = self.git.blob_ids(own, &paths)?.into_iter().zip(self.git.blob_ids(&tip, &paths)?);
        let checkpoints: Vec<String> = paths
            .iter()
            .zip(texts)
            .filter(|(_, (ours, theirs))| ours != theirs)
            .map(|(path, _)| (*path).to_owned())
            .collect();
        Ok(Some(Upstream { ahead, behind, newer_checkpoint: !checkpoints.is_empty(), checkpoints }))
    }
}
