//! Where the hooks keep their small records about one worktree. They are bounded, and expire.
//!
//! A hook must never fail its agent, so a record that cannot be written is only logged.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::state::create_private;
use super::{Workspace, disk, repository_of, staging};

const KEPT_RECORDS: usize = 60;
const KEPT_WORKTREES: usize = 300;
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct SessionFolder(PathBuf);

impl Workspace {
    /// That of the worktree around `folder`. It exists once a hook has run there.
    pub fn session_folder(&self, folder: &Path) -> Option<SessionFolder> {
        let worktree = repository_of(folder).unwrap_or_else(|| self.root_for(folder));
        self.state_name("sessions", &worktree).map(SessionFolder)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// The entries of `folder` that are too old, or behind the newest `kept`.
fn expired(folder: &Path, kept: usize, now: SystemTime) -> Vec<PathBuf> {
    let dated = |(name, _): (String, _)| Some((modified(&folder.join(&name))?, folder.join(name)));
    let mut entries: Vec<(SystemTime, PathBuf)> = disk::list(folder).into_iter().filter_map(dated).collect();
    entries.sort_by(|a, b| b.cmp(a));
    let fresh = entries.iter().take(kept).take_while(|(time, _)| *time + LIFETIME > now).count();
    entries.into_iter().skip(fresh).map(|(_, path)| path).collect()
}

impl SessionFolder {
    pub fn exists(&self) -> bool {
        self.0.is_dir()
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        disk::list(&self.0).into_iter().map(|(name, _)| name)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.0.join(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, record: &impl Serialize) {
        let write = || -> std::io::Result<()> {
            create_private(&self.0)?;
            let mut file = staging::temporary().tempfile_in(&self.0)?;
            file.write_all(&serde_json::to_vec(record)?)?;
            file.persist(self.0.join(name)).map(drop).map_err(|error| error.error)
        };
        if let Err(error) = write() {
            tracing::warn!("cannot write {name} in {}: {error}", self.0.display());
        }
    }

    pub fn remove(&self, name: &str) {
        _ = fs::remove_file(self.0.join(name));
    }

    pub fn modified(&self, name: &str) -> Option<SystemTime> {
        modified(&self.0.join(name))
    }

    /// Sets a record's time, and makes an empty one if there is none.
    pub fn touch(&self, name: &str, time: SystemTime) {
        let touched = fs::File::options().write(true).open(self.0.join(name)).and_then(|file| file.set_modified(time));
        if touched.is_err() {
            self.write(name, &());
        }
    }

    /// Also drops the records of worktrees in which no agent has worked for long.
    pub fn drop_expired(&self, now: SystemTime) {
        expired(&self.0, KEPT_RECORDS, now).iter().for_each(|record| _ = fs::remove_file(record));
        for folder in self.0.parent().map(|all| expired(all, KEPT_WORKTREES, now)).unwrap_or_default() {
            _ = fs::remove_dir_all(folder);
        }
    }
}
