//! Remembers an answer for as long as the files that it came from stay the same.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::HashMap;

use super::disk_pass::{self, Version};
use crate::text::locked;

/// File times tick this coarsely, so a file this young may change again without its time changing.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// `None` too for a file that is so young that it may change again unseen.
pub(super) fn settled_version(path: &Path) -> Option<Version> {
    version(path)
        .filter(|(modified, _)| modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age >= CLOCK_TICK))
}

fn version(path: &Path) -> Option<Version> {
    disk_pass::version(path).ok()
}

/// The files and folders that an answer came from.
#[derive(Default)]
pub struct Sources {
    versions: Vec<(PathBuf, Option<Version>)>,
    presences: Vec<(PathBuf, bool)>,
    is_unsettled: bool,
    /// The pass in which they were last found unchanged.
    checked_in: Option<u64>,
}

impl Sources {
    /// Call before reading `path`. Tells whether it exists.
    pub fn note(&mut self, path: &Path) -> bool {
        let version = version(path);
        let age = version.and_then(|(modified, _)| modified?.elapsed().ok());
        self.is_unsettled |= age.is_some_and(|age| age < CLOCK_TICK);
        self.versions.push((path.to_owned(), version));
        version.is_some()
    }

    /// Like `note`, where only the existence of `path` matters.
    pub fn note_presence(&mut self, path: &Path) -> bool {
        let exists = version(path).is_some();
        self.presences.push((path.to_owned(), exists));
        exists
    }

    fn include(&mut self, other: &Self) {
        self.versions.extend(other.versions.iter().cloned());
        self.presences.extend(other.presences.iter().cloned());
        self.is_unsettled |= other.is_unsettled;
    }

    pub fn are_unchanged(&self) -> bool {
        !self.is_unsettled
            && self.versions.iter().all(|(path, then)| version(path) == *then)
            && self.presences.iter().all(|(path, existed)| version(path).is_some() == *existed)
    }
}

type Slot<V> = Arc<Mutex<Option<(Arc<V>, Sources)>>>;

pub struct Memo<K, V>(Mutex<HashMap<K, Slot<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn get(&self, key: K, is_frozen: bool, find: impl FnOnce(&mut Sources) -> V) -> Arc<V> {
        self.get_for(&mut None, key, is_frozen, find)
    }

    /// Like `get`, for an answer that becomes part of another.
    pub fn get_for(
        &self,
        dependent: &mut Option<&mut Sources>,
        key: K,
        is_frozen: bool,
        find: impl FnOnce(&mut Sources) -> V,
    ) -> Arc<V> {
        let slot = Arc::clone(locked(&self.0).entry(key).or_default());
        let mut slot = locked(&slot);
        let pass = disk_pass::number();
        let is_checked = |sources: &Sources| is_frozen || (pass.is_some() && sources.checked_in == pass);
        slot.take_if(|(_, sources)| !is_checked(sources) && !sources.are_unchanged());
        let (value, sources) = slot.get_or_insert_with(|| {
            let mut sources = Sources::default();
            (Arc::new(find(&mut sources)), sources)
        });
        sources.checked_in = pass;
        if let Some(dependent) = dependent {
            dependent.include(sources);
        }
        Arc::clone(value)
    }

    pub fn clear(&self) {
        locked(&self.0).clear();
    }
}
