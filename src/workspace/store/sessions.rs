//! The hooks' small records about one worktree.
//!
//! A hook must never fail its agent, so a record that cannot be written is only logged.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::identity::Store;
use super::records::Record;
use super::shelves::SESSIONS;
use crate::workspace::{Workspace, disk};

pub struct SessionFolder {
    store: Store,
    folder: PathBuf,
}

impl Workspace {
    /// That of the worktree around `folder`. It exists once a hook has run there.
    pub fn session_folder(&self, folder: &Path) -> Option<SessionFolder> {
        let store = self.store(folder).ok()?;
        Some(SessionFolder { folder: store.entry(SESSIONS, &store.worktree), store })
    }
}

impl SessionFolder {
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        disk::list(&self.folder).into_iter().map(|(name, _)| name)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, record: &impl Serialize) {
        if let Err(error) = self.store.write(Record::Session(name), &serde_json::to_string(record).unwrap_or_default())
        {
            tracing::warn!("{error}");
        }
    }

    /// Under a lock, for a record that several processes change at once.
    pub fn update<T: Default + Serialize + DeserializeOwned>(&self, name: &str, change: impl FnOnce(&mut T)) {
        let lock = self.store.prepare().ok().and_then(|()| self.store.lock_file(&self.folder).ok());
        let _lock = lock.filter(|file| file.lock().is_ok());
        let mut record = self.read(name).unwrap_or_default();
        change(&mut record);
        self.write(name, &record);
    }

    pub fn remove(&self, name: &str) {
        self.store.remove(Record::Session(name));
    }

    pub fn modified(&self, name: &str) -> Option<SystemTime> {
        self.folder.join(name).metadata().and_then(|metadata| metadata.modified()).ok()
    }

    /// Sets a record's time, and makes an empty one if there is none.
    pub fn touch(&self, name: &str, time: SystemTime) {
        let opened = fs::File::options().write(true).open(self.folder.join(name));
        if opened.and_then(|file| file.set_modified(time)).is_err() {
            self.write(name, &());
        }
    }
}
