//! The kinds of state, and how much of each is kept.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::workspace::disk;

pub(super) const KEPT_WORKTREES: usize = 300;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A folder of the store, with one entry for each file or worktree.
#[derive(Clone, Copy)]
pub(super) struct Shelf {
    pub name: &'static str,
    /// How many entries are kept in a folder of it, and for how long.
    pub kept: usize,
    pub lifetime: Duration,
}

const fn shelf(name: &'static str, kept: usize) -> Shelf {
    Shelf { name, kept, lifetime: Duration::MAX }
}

pub(super) const PROJECTS: Shelf = shelf("projects", 2000);
pub(super) const VERSIONS: Shelf = shelf("backups", 2000);
pub(super) const STAMPS: Shelf = shelf("stamps", 2000);
pub(super) const DISCARDED: Shelf = shelf("discarded", 2000);
pub(super) const MOVED: Shelf = shelf("moved", 2000);
pub(super) const UNCOMMITTED: Shelf = shelf("uncommitted", 200);
pub(super) const COMMENTS: Shelf = shelf("comments", 2000);
pub(super) const SESSIONS: Shelf = Shelf { lifetime: DAY.saturating_mul(30), ..shelf("sessions", 200) };
pub(super) const LAST_WRITES: Shelf = shelf("last-writes", KEPT_WORKTREES);
pub(super) const PULLED: Shelf = shelf("pulled", KEPT_WORKTREES);
pub(super) const VIEWS: Shelf = shelf("views", 20);
pub(super) const LOCKS: Shelf = shelf("locks", 2000);

/// Removes the entries of `folder` that are too old, or behind the newest.
pub(super) fn prune(folder: &Path, shelf: Shelf, may_go: impl Fn(&Path) -> bool) {
    let names = disk::list(folder);
    if names.len() <= shelf.kept && shelf.lifetime == Duration::MAX {
        return;
    }
    let dated =
        |(name, _): (String, _)| Some((folder.join(&name).metadata().ok()?.modified().ok()?, folder.join(name)));
    let mut entries: Vec<_> = names.into_iter().filter_map(dated).collect();
    entries.sort_by(|a, b| b.cmp(a));
    for (index, (time, path)) in entries.iter().enumerate() {
        let is_expired = index >= shelf.kept || time.elapsed().is_ok_and(|age| age > shelf.lifetime);
        if is_expired && may_go(path) {
            _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }
}
