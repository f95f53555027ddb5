//! Watches the few folders that open checkpoints depend on, since most editors report no changes on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

pub struct Watcher {
    on_change: Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>,
    /// Started on first need. Where the system refuses one, findings still refresh on each edit and save.
    system: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
}

/// Of other files only the existence matters.
fn is_read_by_rules(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["md", "toml", "json"].iter().any(|known| extension == *known))
        || path.ends_with(".gitignore")
        || path.components().any(|part| part.as_os_str() == ".git" || part.as_os_str() == ".bare")
}

fn matters(event: &Event) -> bool {
    match event.kind {
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => {
            event.paths.iter().any(|path| is_read_by_rules(path))
        }
        _ => true,
    }
}

impl Watcher {
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Self {
        Self { on_change: Arc::new(on_change), system: None, watched: BTreeSet::new() }
    }

    /// Watches `folders` and no others. Tells whether any of them is new.
    pub fn watch(&mut self, folders: BTreeSet<PathBuf>) -> bool {
        if self.system.is_none() && !folders.is_empty() {
            let on_change = Arc::clone(&self.on_change);
            self.system = notify::recommended_watcher(move |event: notify::Result<Event>| {
                event.into_iter().filter(matters).for_each(|event| on_change(event.paths))
            })
            .ok();
        }
        let Some(system) = &mut self.system else { return false };
        self.watched.difference(&folders).for_each(|folder| _ = system.unwatch(folder));
        // All of them, since a folder that was removed and made again has lost its watch.
        folders.iter().for_each(|folder| _ = system.watch(folder, RecursiveMode::NonRecursive));
        let has_new = !folders.is_subset(&self.watched);
        self.watched = folders;
        has_new
    }
}
