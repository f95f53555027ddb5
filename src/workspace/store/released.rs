//! The migration of state folders in the formats 1 and 2, which had one set of shelves for all projects.
//!
//! Their entries do not say whose they are. So each moves to its project's store when it is first asked for.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use super::identity::{Store, create_private};
use super::shelves::{COMMENTS, DISCARDED, SESSIONS, STAMPS, Shelf, UNCOMMITTED, VERSIONS};
use crate::workspace::{absolute, disk, modified};

const SHELVES: [Shelf; 6] = [VERSIONS, STAMPS, DISCARDED, UNCOMMITTED, COMMENTS, SESSIONS];

/// Moves all that is about one file or worktree. What cannot be moved stays, and is tried again.
pub(super) fn take_over(store: &Store, key: &str) {
    if !store.has_released_state.get_or_init(|| SHELVES.iter().any(|shelf| store.home.join(shelf.name).exists())) {
        return;
    }
    for shelf in SHELVES {
        let (old, new) = (store.home.join(shelf.name), store.folder.join(shelf.name));
        if old.join(key).exists() && !new.join(key).exists() && store.prepare().is_ok() {
            _ = create_private(&new).and_then(|()| fs::rename(old.join(key), new.join(key)));
            // Only an empty folder can be removed so.
            _ = fs::remove_dir(old);
        }
    }
}

/// The note that format 2 kept of each file that it wrote.
#[derive(Deserialize)]
struct Written {
    path: PathBuf,
    project: PathBuf,
}

/// The files that were written for the project, the last first.
pub(super) fn written_files(store: &Store) -> Vec<PathBuf> {
    let (folder, first) = (store.home.join("written"), store.first_path(&store.worktree));
    let project = store.first_path(store.git_folder().unwrap_or(&store.worktree));
    let mut notes: Vec<PathBuf> = disk::list(&folder).into_iter().map(|(name, _)| folder.join(name)).collect();
    notes.sort_by_cached_key(|note| std::cmp::Reverse(modified(note)));
    let written = notes.iter().filter_map(|note| serde_json::from_slice::<Written>(&fs::read(note).ok()?).ok());
    let own = written.filter(|written| written.project == project);
    own.map(|written| absolute(&store.worktree, written.path.strip_prefix(&first).unwrap_or(&written.path))).collect()
}
