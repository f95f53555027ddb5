//! Watches the few folders that open checkpoints depend on, since most editors report no changes on disk.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Config, Event, EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::text::locked;

/// macOS allows few watched paths, but each may be a whole tree at no cost. Elsewhere it is the other way round.
const WATCHES_TREES: bool = cfg!(target_os = "macos");
const POLLING_INTERVAL: Duration = Duration::from_secs(2);

pub struct Watcher {
    on_change: Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>,
    wanted: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// Started on first need.
    system: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// For the folders that the system refuses to watch.
    poller: Option<PollWatcher>,
    polled: BTreeSet<PathBuf>,
}

fn matters(event: &Event, wanted: &BTreeSet<PathBuf>) -> bool {
    let is_wanted = |path: &PathBuf| path.ancestors().take(2).any(|folder| wanted.contains(folder));
    // An event without a path says that others were lost.
    if !event.paths.is_empty() && !event.paths.iter().any(is_wanted) {
        return false;
    }
    !matches!(event.kind, EventKind::Access(_))
}

/// Those that lie in none of the others.
fn outermost(folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let is_inner = |folder: &&PathBuf| folder.ancestors().skip(1).any(|outer| folders.contains(outer));
    folders.iter().filter(|folder| !is_inner(folder)).cloned().collect()
}

impl Watcher {
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Self {
        let (watched, polled) = Default::default();
        Self { on_change: Arc::new(on_change), wanted: Arc::default(), system: None, watched, poller: None, polled }
    }

    fn handler(&self) -> impl Fn(notify::Result<Event>) + Send + 'static {
        let (on_change, wanted) = (Arc::clone(&self.on_change), Arc::clone(&self.wanted));
        move |event| match event {
            Ok(event) if matters(&event, &locked(&wanted)) => on_change(event.paths),
            Ok(_) => {}
            Err(error) => tracing::warn!("watching for changes has failed: {error}"),
        }
    }

    /// Watches `folders` and no others. Tells whether any of them is new.
    pub fn watch(&mut self, mut folders: BTreeSet<PathBuf>, has_disk_changed: bool) -> bool {
        let targets = if WATCHES_TREES { outermost(&folders) } else { folders.clone() };
        if WATCHES_TREES {
            // Its events name real paths.
            folders.extend(folders.clone().iter().filter_map(|folder| dunce::canonicalize(folder).ok()));
        }
        let earlier = std::mem::replace(&mut *locked(&self.wanted), folders.clone());
        if earlier == folders && !has_disk_changed {
            return false;
        }
        if self.system.is_none() && !targets.is_empty() {
            self.system = notify::recommended_watcher(self.handler()).ok();
        }
        let mode = if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let mut refused = targets.clone();
        if let Some(system) = &mut self.system {
            self.watched.difference(&targets).for_each(|folder| _ = system.unwatch(folder));
            // All of them, since a folder that was removed and made again has lost its watch.
            refused.retain(|folder| system.watch(folder, mode).is_err());
        }
        self.watched = targets;
        let is_refused = |folder: &&PathBuf| {
            folder.ancestors().take(if WATCHES_TREES { usize::MAX } else { 1 }).any(|outer| refused.contains(outer))
        };
        self.poll(folders.iter().filter(is_refused).cloned().collect());
        !folders.is_subset(&earlier)
    }

    fn poll(&mut self, folders: BTreeSet<PathBuf>) {
        if self.poller.is_none() && !folders.is_empty() {
            tracing::warn!("the system refuses to watch {} folders, so they are polled", folders.len());
            self.poller = PollWatcher::new(self.handler(), Config::default().with_poll_interval(POLLING_INTERVAL)).ok();
        }
        let Some(poller) = &mut self.poller else { return };
        self.polled.difference(&folders).for_each(|folder| _ = poller.unwatch(folder));
        folders.difference(&self.polled).for_each(|folder| _ = poller.watch(folder, RecursiveMode::NonRecursive));
        self.polled = folders;
    }
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, CreateKind, ModifyKind};

    use super::*;

    #[test]
    fn only_events_that_can_change_a_finding_pass() {
        let wanted = BTreeSet::from(["/shop", "/shop/src", "/handoffs"].map(PathBuf::from));
        assert_eq!(outermost(&wanted), BTreeSet::from(["/shop", "/handoffs"].map(PathBuf::from)));
        for (kind, path, passes) in [
            (EventKind::Access(AccessKind::Any), "/shop/src/a.rs", false),
            (EventKind::Modify(ModifyKind::Any), "/shop/src/a.rs", true),
            (EventKind::Create(CreateKind::File), "/shop/src/a.rs", true),
            (EventKind::Create(CreateKind::File), "/shop/target/debug/a.o", false),
        ] {
            assert_eq!(matters(&Event::new(kind).add_path(path.into()), &wanted), passes, "{path}");
        }
    }

    #[test]
    fn a_polled_folder_reports_a_new_file() {
        let (folder, (sender, changes)) = (tempfile::tempdir().unwrap(), std::sync::mpsc::channel());
        let (mut watcher, folders) =
            (Watcher::new(move |paths| _ = sender.send(paths)), BTreeSet::from([folder.path().to_owned()]));
        locked(&watcher.wanted).clone_from(&folders);
        watcher.poll(folders);
        std::fs::write(folder.path().join("a.rs"), "").unwrap();
        assert!(changes.recv_timeout(Duration::from_secs(60)).unwrap()[0].starts_with(folder.path()));
    }
}
