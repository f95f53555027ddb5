//! Branches, commits and worktrees.

use std::path::PathBuf;

use super::Git;
use crate::external::Answer;
use crate::syntax::date::{DateTime, rfc3339};

#[derive(Clone, Debug, Default)]
pub struct Head {
    /// `None` if it is detached.
    pub branch: Option<String>,
    /// The short hash; `None` before the first commit.
    pub commit: Option<String>,
}

/// Only this may travel from a checkpoint to git's command line.
pub fn is_hash(text: &str) -> bool {
    (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Git {
    pub fn head(&self) -> Answer<Head> {
        let reference = self.text_or_no(&["symbolic-ref", "--quiet", "HEAD"], String::new())?;
        Ok(Head {
            branch: reference.and_then(|reference| reference.strip_prefix("refs/heads/").map(str::to_owned)),
            commit: self.text_or_no(&["rev-parse", "--verify", "--quiet", "--short", "HEAD"], String::new())?,
        })
    }

    /// For each hash, the whole one of the commit that it names here.
    pub fn find_commits(&self, hashes: &[&str]) -> Answer<Vec<Option<String>>> {
        let line = |hash: &&str| if is_hash(hash) { format!("{hash}^{{commit}}\n") } else { "\n".to_owned() };
        let found = self.text_for(&["cat-file", "--batch-check=%(objectname)"], hashes.iter().map(line).collect())?;
        Ok(found.lines().map(|line| is_hash(line).then(|| line.to_owned())).collect())
    }

    /// The commit that `HEAD` had reached at `time`.
    pub fn commit_at(&self, time: DateTime) -> Answer<Option<String>> {
        let found =
            self.text(&["rev-list", "-1", "--first-parent", &format!("--before={}", rfc3339(time)), "HEAD", "--"])?;
        Ok(found.lines().next().map(str::to_owned))
    }

    /// How many commits `HEAD` has that `base` lacks.
    pub fn count_since(&self, base: Option<&str>) -> Answer<usize> {
        let range = base.map_or_else(|| "HEAD".to_owned(), |base| format!("{base}..HEAD"));
        self.text(&["rev-list", "--count", &range, "--"])?.trim().parse().map_err(|_| self.fail("it gave no count"))
    }

    pub fn worktrees(&self) -> Answer<Vec<PathBuf>> {
        let listed = self.text(&["worktree", "list", "--porcelain"])?;
        let others = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from);
        Ok(others.filter(|other| *other != self.root).chain([self.root.clone()]).collect())
    }
}
