//! Where a file that is gone has been moved to, one commit after another.

use std::collections::{HashMap, HashSet};

use super::Repository;
use crate::external::Answer;
use crate::external::git::ChangeKind;
use crate::text::locked;

/// How far back renames are looked for.
const MAX_COMMITS: usize = 1000;
/// Git matches every path against every change, so for more, all deletions are listed.
pub(super) const MAX_PATHSPECS: usize = 100;
const MAX_MOVES: usize = 5;
const RENAME_LIMIT: usize = 1000;

impl Repository {
    /// For those of `paths` that git has seen moved to a file that exists, its path.
    pub fn follow_renames(&self, paths: &[String]) -> Answer<HashMap<String, String>> {
        // Held while git runs, since drift and the rules ask this at the same time.
        let mut known = locked(&self.new_paths);
        let mut trails: Vec<(&String, String)> =
            paths.iter().filter(|path| !known.contains_key(*path)).map(|path| (path, path.clone())).collect();
        if !trails.is_empty() && self.head()?.id.is_some() {
            let commits = self.git.newest_commits(MAX_COMMITS)?;
            known.extend(trails.iter().map(|(path, _)| ((*path).clone(), None)));
            for _ in 0..MAX_MOVES {
                if trails.is_empty() {
                    break;
                }
                let moves =
                    self.last_moves(&commits, &trails.iter().map(|(_, now)| now.as_str()).collect::<Vec<_>>())?;
                let mut further = Vec::new();
                for (path, now) in trails {
                    match moves.get(&now) {
                        Some(to) if self.root().join(to).exists() => _ = known.insert(path.clone(), Some(to.clone())),
                        Some(to) => further.push((path, to.clone())),
                        None => {}
                    }
                }
                trails = further;
            }
        }
        Ok(paths.iter().filter_map(|path| Some((path.clone(), known.get(path)?.clone()?))).collect())
    }

    /// Where each path went when it last disappeared, be that staged or in one of `commits`.
    fn last_moves(&self, commits: &[String], paths: &[&str]) -> Answer<HashMap<String, String>> {
        let mut open: HashSet<&str> = paths.iter().copied().collect();
        let mut moves = HashMap::new();
        for change in self.status()? {
            moves.extend(change.from.clone().map(|from| (from, change.path.clone())));
            if change.kind == ChangeKind::Deleted {
                open.remove(change.path.as_str());
            }
        }
        open.retain(|path| !moves.contains_key(*path));
        if open.is_empty() {
            return Ok(moves);
        }
        let pathspecs = Vec::from_iter(open.iter().copied().filter(|_| open.len() <= MAX_PATHSPECS));
        for commit in self.git.deletions(commits, &pathspecs)? {
            let deleted: HashSet<&str> =
                commit.changes.iter().filter_map(|change| open.take(change.path.as_str())).collect();
            let (Some(parent), false) = (commit.parents.first(), deleted.is_empty()) else { continue };
            let renames = self.git.renames(parent, &commit.id, RENAME_LIMIT, &[])?.into_iter();
            moves.extend(
                renames
                    .filter_map(|change| Some((change.from?, change.path)))
                    .filter(|(from, _)| deleted.contains(from.as_str())),
            );
        }
        Ok(moves)
    }
}
