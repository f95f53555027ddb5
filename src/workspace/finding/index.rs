//! The unignored files of a project, for path tails and fuzzy completion. Built on first need.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::ignores::Ignores;
use super::walk::{Step, walk};
use crate::text::locked;
use crate::workspace::{Workspace, relative};

const MAX_ENTRIES: usize = 250_000;
/// A small project is indexed within this time, and then its first findings are already whole.
const PATIENCE: Duration = Duration::from_millis(20);
/// An index in use is renewed at most this often, and with at most a twentieth of one core.
const MIN_AGE: Duration = Duration::from_millis(500);
const REST_FACTOR: u32 = 20;

struct IndexedFile {
    /// From the root, with `/`.
    path: Box<str>,
    letters: u64,
}

#[derive(Default)]
pub struct Index {
    /// Sorted by file name.
    files: Vec<IndexedFile>,
    /// False if the project has more entries than the limit.
    pub is_complete: bool,
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A set of characters that rules most files out of a fuzzy search with one comparison.
fn letters(text: &str) -> u64 {
    text.bytes()
        .fold(0, |set, byte| if byte.is_ascii() { set | 1 << (byte.to_ascii_lowercase() % 64) } else { u64::MAX })
}

impl Index {
    fn build(root: &Path, ignores: Ignores) -> Self {
        let mut files = Vec::new();
        let mut entries = 0;
        walk(root, ignores, String::new(), |entry, prefix| {
            entries += 1;
            if entries > MAX_ENTRIES {
                Step::Stop
            } else if entry.is_ignored() {
                Step::Pass
            } else if entry.kind.is_dir() {
                Step::Enter(format!("{prefix}{}/", entry.name))
            } else {
                let path = format!("{prefix}{}", entry.name);
                files.push(IndexedFile { letters: letters(&path), path: path.into() });
                Step::Pass
            }
        });
        files.sort_unstable_by(|a, b| (name_of(&a.path), &a.path).cmp(&(name_of(&b.path), &b.path)));
        // Allocated again in their order, so that a search reads memory from one end to the other.
        let files = files.iter().map(|file| IndexedFile { path: file.path.clone(), ..*file }).collect();
        Self { files, is_complete: entries <= MAX_ENTRIES }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &*file.path)
    }

    /// The files that have the same name as `path`.
    pub fn namesakes<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let name = name_of(path);
        let rest = self.files.get(self.files.partition_point(|file| name_of(&file.path) < name)..).unwrap_or_default();
        rest.iter().map(|file| &*file.path).take_while(move |other| name_of(other) == name)
    }

    /// The files that have every character of `query`.
    pub fn with_letters_of(&self, query: &str) -> impl Iterator<Item = &str> {
        let wanted = if query.is_ascii() { letters(query) } else { 0 };
        self.files.iter().filter(move |file| file.letters & wanted == wanted).map(|file| &*file.path)
    }
}

#[derive(Default)]
struct State {
    index: Option<Arc<Index>>,
    is_building: bool,
    /// Before this time the index counts as new. `None` after a change that it is known to lack.
    fresh_until: Option<Instant>,
    /// Something changed while it was being built.
    is_outdated: bool,
}

type Slot = Arc<(Mutex<State>, Condvar)>;

#[derive(Default)]
pub(in crate::workspace) struct Indexes {
    slots: Mutex<HashMap<PathBuf, Slot>>,
    on_ready: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Indexes {
    pub fn in_background(on_ready: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self { on_ready: Some(on_ready), ..Self::default() }
    }
}

impl Workspace {
    /// `None` for a home folder, which is never scanned, and in an editor while the first one is built.
    pub fn index(&self, root: &Path) -> Option<Arc<Index>> {
        if self.environment.is_too_wide(root) {
            return None;
        }
        let slot = Arc::clone(locked(&self.indexes.slots).entry(root.to_owned()).or_default());
        let mut state = locked(&slot.0);
        let Some(on_ready) = &self.indexes.on_ready else {
            return Some(Arc::clone(
                state.index.get_or_insert_with(|| Arc::new(Index::build(root, self.ignores_above(root)))),
            ));
        };
        if !state.is_building && state.fresh_until.is_none_or(|until| until < Instant::now()) {
            let is_worth_waiting = state.fresh_until.is_none();
            let (root, ignores, shared, on_ready) =
                (root.to_owned(), self.ignores_above(root), Arc::clone(&slot), Arc::clone(on_ready));
            state.is_building =
                thread::Builder::new().spawn(move || renew(&shared, &root, ignores, &*on_ready)).is_ok();
            if is_worth_waiting {
                state = slot
                    .1
                    .wait_timeout_while(state, PATIENCE, |state| state.is_building)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
            }
        }
        state.index.clone()
    }

    /// Tells the indexes that `path` was created or removed.
    pub fn note_change(&self, path: &Path) {
        for (root, slot) in locked(&self.indexes.slots).iter() {
            let Some(rest) = relative(root, path).filter(|rest| !rest.split('/').any(|part| part == ".git")) else {
                continue;
            };
            let mut state = locked(&slot.0);
            let is_listed = state.index.as_ref().is_some_and(|index| index.namesakes(&rest).any(|other| other == rest));
            if state.fresh_until.is_some() || state.is_building {
                let is_news = is_listed != path.exists() && self.ignored_part(root, path).is_none();
                state.is_outdated |= is_news && state.is_building;
                state.fresh_until.take_if(|_| is_news);
            }
        }
    }
}

fn renew(slot: &Slot, root: &Path, ignores: Ignores, on_ready: &dyn Fn()) {
    let started = Instant::now();
    let index = Index::build(root, ignores);
    let mut state = locked(&slot.0);
    let is_outdated = std::mem::take(&mut state.is_outdated);
    let has_changed = state.index.as_ref().is_none_or(|old| !old.paths().eq(index.paths()));
    state.fresh_until = (!is_outdated).then(|| Instant::now() + MIN_AGE.max(started.elapsed() * REST_FACTOR));
    (state.index, state.is_building) = (Some(Arc::new(index)), false);
    drop(state);
    slot.1.notify_all();
    if has_changed || is_outdated {
        on_ready();
    }
}
