//! How `HEAD` relates to the baseline, and which commits are new.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Subject;
use super::baseline::SHALLOW;
use crate::external::Answer;
use crate::external::git::{Commit, Link, Range};

/// Of a longer range only this many are read at each end. Those between count as work, unread.
const READ_AT_EACH_END: usize = 250;
const MAX_SQUASH_CANDIDATES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Same,
    Ahead,
    Behind,
    Rebased,
    Merged,
    Diverged,
}

pub struct CommitsSince {
    pub relation: Relation,
    /// Without those that only change checkpoints, or only repeat the baseline's own.
    pub new: Commits,
    /// How many of the baseline's commits `HEAD` lacks.
    pub dropped: usize,
    /// Why these are not all.
    pub unknown: Option<&'static str>,
}

#[derive(Default)]
pub struct Commits {
    /// The newest first.
    pub read: Vec<Commit>,
    unread: usize,
}

impl Commits {
    pub fn count(&self) -> usize {
        self.read.len() + self.unread
    }
}

/// False if the baseline came in from the side, through a merge.
fn is_on_first_parent_line(start: &str, range: &Range, head: &str) -> bool {
    let parents: HashMap<&str, Option<&String>> =
        range.only_now.iter().map(|link| (link.id.as_str(), link.parents.first())).collect();
    std::iter::successors(Some(head), |id| parents.get(id).copied().flatten().map(String::as_str)).any(|id| id == start)
}

impl Subject<'_> {
    pub fn commits_since(&self) -> Answer<CommitsSince> {
        let (repository, start) = (&self.repository, self.start.as_deref());
        let mut since = CommitsSince { relation: Relation::Same, new: Commits::default(), dropped: 0, unknown: None };
        let Some(head) = repository.head()?.id.as_deref() else {
            since.unknown = start.and(Some("this branch has no commit to compare with"));
            return Ok(since);
        };
        if start == Some(head) {
            return Ok(since);
        }
        let range = repository.git.range(start, head)?;
        if range.only_now.iter().chain(&range.only_then).any(|link| repository.shallow().contains(&link.id)) {
            since.unknown = Some(SHALLOW);
        }
        since.new = self.read(&range.only_now)?;
        let mut old = self.read(&range.only_then)?;
        since.relation = match (start, old.count(), since.new.count()) {
            (_, 0, 0) => Relation::Same,
            (Some(start), 0, _) if range.only_then.is_empty() && !is_on_first_parent_line(start, &range, head) => {
                Relation::Merged
            }
            (Some(_), 1.., 0) => Relation::Behind,
            (Some(start), 1.., _) => {
                let merges = range.only_then.iter().filter(|link| link.parents.len() > 1);
                let merges: HashSet<&String> = merges.map(|link| &link.id).collect();
                old.read.retain(|commit| !merges.contains(&commit.id));
                self.match_up(start, head, &mut old, &mut since.new)?
            }
            _ => Relation::Ahead,
        };
        since.dropped = old.count();
        Ok(since)
    }

    fn read(&self, links: &[Link]) -> Answer<Commits> {
        let unread = links.len().saturating_sub(2 * READ_AT_EACH_END);
        let ends = links.iter().take(READ_AT_EACH_END).chain(links.iter().skip(READ_AT_EACH_END + unread));
        let mut read = self.repository.git.describe(&ends.collect::<Vec<_>>())?;
        read.retain(|commit| {
            commit.changes.is_empty() || !commit.changes.iter().all(|change| self.is_checkpoint(&change.path))
        });
        Ok(Commits { read, unread })
    }

    /// Takes out of `old` what lives on in `new`, and out of `new` what is a mere copy.
    fn match_up(&self, start: &str, head: &str, old: &mut Commits, new: &mut Commits) -> Answer<Relation> {
        let copies = self.repository.git.equivalent_commits(start, head)?;
        old.read.retain(|commit| !copies.contains(&commit.id));
        new.read.retain(|commit| !copies.contains(&commit.id));
        if old.count() > 0 && self.find_squash(start, head, old, new)? {
            *old = Commits::default();
        }
        // Amended, or rebased through a conflict: the same commit, with a change that makes it count as new.
        let amended: HashSet<_> = new.read.iter().map(|commit| (commit.authored, &commit.subject)).collect();
        old.read.retain(|commit| !amended.contains(&(commit.authored, &commit.subject)));

        let branches = self.repository.branch_of(self.file).zip(self.repository.head()?.branch.clone());
        Ok(match branches {
            _ if old.count() > 0 => Relation::Diverged,
            Some((then, now)) if then != now => Relation::Merged,
            _ => Relation::Rebased,
        })
    }

    /// Whether one new commit holds all the old ones. If it holds nothing else, it is taken out of `new`.
    fn find_squash(&self, start: &str, head: &str, old: &Commits, new: &mut Commits) -> Answer<bool> {
        let git = &self.repository.git;
        let Some(fork) = git.merge_base(start, head)? else { return Ok(false) };
        let old_paths: HashSet<&String> =
            old.read.iter().flat_map(|commit| &commit.changes).map(|change| &change.path).collect();
        let overlap = |commit: &Commit| commit.changes.iter().filter(|change| old_paths.contains(&change.path)).count();
        let mut candidates: Vec<(usize, &Commit)> =
            new.read.iter().enumerate().filter(|(_, commit)| overlap(commit) > 0).collect();
        candidates.sort_by_key(|(_, commit)| std::cmp::Reverse(overlap(commit)));
        if candidates.is_empty() {
            return Ok(false);
        }
        let saved_work = git.patch(&fork, start)?;
        // The branch may have gone on after the save, before it was squashed.
        let whole_branch = match self.tip_of_saved_branch()? {
            Some(tip) if tip != head && tip != start && git.merge_base(start, &tip)?.as_deref() == Some(start) => {
                Some(git.patch(&fork, &tip)?)
            }
            _ => None,
        };
        for (index, commit) in candidates.into_iter().take(MAX_SQUASH_CANDIDATES) {
            let Some(parent) = commit.parents.first() else { continue };
            let patch = git.patch(parent, &commit.id)?;
            if patch == saved_work {
                new.read.remove(index);
                return Ok(true);
            }
            if Some(&patch) == whole_branch.as_ref() || holds_all_lines(&patch, &saved_work) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn tip_of_saved_branch(&self) -> Answer<Option<String>> {
        match self.repository.branch_of(self.file) {
            Some(branch) => self.repository.git.tip_of(&branch),
            None => Ok(None),
        }
    }
}

/// Whether a patch does all that another does, in the same order, and more.
fn holds_all_lines(patch: &str, other: &str) -> bool {
    let mut lines = patch.lines();
    !other.is_empty() && other.lines().all(|wanted| lines.any(|line| line == wanted))
}
