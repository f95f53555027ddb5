//! Branches, and how commits descend from each other.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::Git;
use crate::external::Answer;
use crate::syntax::date::{DateTime, rfc3339};

#[derive(Clone, Debug, Default)]
pub struct Head {
    /// `None` if it is detached, unless a rebase or a bisect will return to a branch.
    pub branch: Option<String>,
    pub is_detached: bool,
    /// `None` before the first commit.
    pub id: Option<String>,
    /// The short hash.
    pub commit: Option<String>,
}

pub type BranchLog = Vec<(i64, Option<String>)>;

/// A commit and its parents.
#[derive(Clone, Debug)]
pub struct Link {
    pub id: String,
    pub parents: Vec<String>,
}

/// What sets two commits apart, the newest first.
#[derive(Clone, Debug, Default)]
pub struct Range {
    pub only_then: Vec<Link>,
    pub only_now: Vec<Link>,
}

/// Only this may travel from a checkpoint to git's command line.
pub(super) fn is_hash(text: &str) -> bool {
    (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Git {
    pub fn head(&self) -> Answer<Head> {
        let reference = self.text_or_no(&["symbolic-ref", "--quiet", "HEAD"], String::new())?;
        let hashes = self.text(&["rev-list", "--ignore-missing", "-1", "--format=%H %h", "HEAD", "--"])?;
        let (id, commit) = hashes.lines().nth(1).and_then(|line| line.split_once(' ')).unzip();
        Ok(Head {
            is_detached: reference.is_none(),
            branch: reference.and_then(|reference| reference.strip_prefix("refs/heads/").map(str::to_owned)),
            id: id.map(str::to_owned),
            commit: commit.map(str::to_owned),
        })
    }

    /// The commit that a hash or a part of one names here.
    pub fn find_commit(&self, hash: &str) -> Answer<Option<String>> {
        Ok(self.find_commits(&[hash.to_owned()])?.pop().flatten())
    }

    pub fn find_commits(&self, hashes: &[String]) -> Answer<Vec<Option<String>>> {
        let name = |hash: &String| if is_hash(hash) { format!("{hash}^{{commit}}") } else { String::new() };
        self.object_ids(&hashes.iter().map(name).collect::<Vec<_>>())
    }

    /// The last commit of a local branch.
    pub fn tip_of(&self, branch: &str) -> Answer<Option<String>> {
        let branches = self.text(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads/"])?;
        let mut tips = branches.lines().filter_map(|line| line.split_once(" refs/heads/"));
        Ok(tips.find(|(_, name)| *name == branch).map(|(id, _)| id.to_owned()))
    }

    /// Each second at which a local branch changed, the oldest first, with the name that it gave up then, if it did.
    pub fn branch_log(&self, branch: &str) -> Answer<BranchLog> {
        let name = format!("refs/heads/{branch}");
        let log =
            self.text(&["log", "--walk-reflogs", "--date=unix", "--no-color", "--format=%gd %gs", &name, "--"])?;
        let entry = |line: &str| {
            let (selector, message) = line.split_once("} ")?;
            let renamed = message.strip_prefix("Branch: renamed refs/heads/").and_then(|names| names.split(' ').next());
            Some((selector.rsplit('{').next()?.parse().ok()?, renamed.map(str::to_owned)))
        };
        Ok(log.lines().rev().filter_map(entry).collect())
    }

    /// The newest commit on `HEAD`'s own line that was made by `time`.
    pub fn commit_at(&self, time: DateTime) -> Answer<Option<String>> {
        let found =
            self.text(&["rev-list", "-1", "--first-parent", &format!("--before={}", rfc3339(time)), "HEAD", "--"])?;
        Ok(found.lines().next().map(str::to_owned))
    }

    /// Each commit on `HEAD`'s own line with its time, the newest first.
    pub fn timeline(&self) -> Answer<Vec<(i64, String)>> {
        let listed = self.text(&["rev-list", "--first-parent", "--timestamp", "HEAD", "--"])?;
        let lines = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(lines.filter_map(|(time, id)| Some((time.parse().ok()?, id.to_owned()))).collect())
    }

    pub fn commit_count(&self) -> Answer<usize> {
        Ok(self.text(&["rev-list", "--count", "--reflog", "HEAD", "--"])?.trim().parse().unwrap_or(usize::MAX))
    }

    /// By any commit that leads to one of `commits`, or to where a branch or `HEAD` has been.
    pub fn paths_ever_added(&self, commits: &BTreeSet<&str>) -> Answer<Vec<String>> {
        let options =
            ["--stdin", "--reflog", "--root", "-c", "-z", "--format=", "--name-only", "--no-renames", "--no-follow"];
        let arguments = [&["log"], options.as_slice(), &["--diff-filter=A", "HEAD"]].concat();
        let listed = self.text_for(&arguments, commits.iter().map(|id| format!("{id}\n")).collect())?;
        Ok(listed.split_terminator('\0').map(|path| path.trim_start_matches('\n').to_owned()).collect())
    }

    /// With no `then`, all commits up to `now`.
    pub fn range(&self, then: Option<&str>, now: &str) -> Answer<Range> {
        let commits = then.map_or_else(|| now.to_owned(), |then| format!("{then}...{now}"));
        let mut range = Range::default();
        for line in self.text(&["rev-list", "--left-right", "--parents", &commits, "--"])?.lines() {
            let mut ids = line.trim_start_matches(['<', '>']).split(' ').map(str::to_owned);
            let link = Link { id: ids.next().unwrap_or_default(), parents: ids.collect() };
            if line.starts_with('<') { range.only_then.push(link) } else { range.only_now.push(link) }
        }
        Ok(range)
    }

    /// The commits on either side that make the same change as one on the other.
    pub fn equivalent_commits(&self, then: &str, now: &str) -> Answer<HashSet<String>> {
        let marked = self.text(&["rev-list", "--cherry-mark", "--no-merges", &format!("{then}...{now}"), "--"])?;
        Ok(marked.lines().filter_map(|line| line.strip_prefix('=')).map(str::to_owned).collect())
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Answer<Option<String>> {
        self.text_or_no(&["merge-base", one, other], String::new())
    }

    pub fn newest_commits(&self, most: usize) -> Answer<Vec<String>> {
        let listed = self.text(&["rev-list", "--no-merges", &format!("--max-count={most}"), "HEAD", "--"])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    pub fn worktrees(&self) -> Answer<Vec<PathBuf>> {
        let listed = self.text(&["worktree", "list", "--porcelain"])?;
        let others = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from);
        Ok(others.filter(|other| *other != self.root).chain([self.root.clone()]).collect())
    }
}
