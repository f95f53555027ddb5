//! What the uncommitted files hold, as a hash of each. A save records it in the state folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Repository;
use crate::checkpoint::{Stamp, UncommittedCount};
use crate::external::Answer;
use crate::workspace::{Record, Result, Workspace};

/// Past these, files go by their size and time, so that a forgotten build folder does not stall a save.
const MAX_HASHED_FILES: usize = 5000;
const MAX_HASHED_BYTES: u64 = 64 * 1024 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Absent,
    /// The id that git would give it.
    Blob(String),
    Link(String),
    /// Its commit.
    Submodule(Option<String>),
    SizeAndTime(u64, Option<std::time::SystemTime>),
}

impl Content {
    pub fn of_blob(id: Option<String>) -> Self {
        id.map_or(Self::Absent, Self::Blob)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Uncommitted {
    pub files: BTreeMap<String, Content>,
    /// Those that the checkpoint names and git ignores. Only this can show that they existed.
    #[serde(default)]
    pub ignored: Vec<String>,
}

impl Uncommitted {
    /// Checkpoints are left out.
    pub fn now(workspace: &Workspace, repository: &Repository) -> Answer<Self> {
        let paths =
            repository.dirty_paths()?.into_iter().filter(|path| !workspace.is_checkpoint_path(repository.root(), path));
        Ok(Self { files: repository.contents(paths, &Self::default())?, ignored: Vec::new() })
    }

    pub fn store(
        &self,
        workspace: &Workspace,
        repository: &Repository,
        checkpoint: &Path,
        stamp: &Stamp,
    ) -> Result<()> {
        let record = serde_json::json!(self).to_string();
        workspace.store(repository.root())?.write(Record::Uncommitted { checkpoint, stamp }, &record)
    }

    pub(super) fn load(
        workspace: &Workspace,
        repository: &Repository,
        checkpoint: &Path,
        stamp: &Stamp,
    ) -> Option<Self> {
        let record = workspace.store(repository.root()).ok()?.read(Record::Uncommitted { checkpoint, stamp })?;
        let record: Self = serde_json::from_str(&record).ok()?;
        // Two saves within a second have the same key, and one with nothing uncommitted writes no record of its own.
        (stamp.uncommitted == UncommittedCount::Files(record.files.len())).then_some(record)
    }
}

impl Repository {
    /// Both names of a renamed file count. A repository within this one, which git lists as a folder, does not.
    pub(super) fn dirty_paths(&self) -> Answer<Vec<&str>> {
        let paths = self.status()?.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        Ok(paths.map(String::as_str).filter(|path| !path.ends_with('/')).collect())
    }

    /// What `paths` hold now, each told in the same way as in `earlier`.
    pub(super) fn contents<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
        earlier: &Uncommitted,
    ) -> Answer<BTreeMap<String, Content>> {
        let (mut contents, mut to_hash, mut bytes) = (BTreeMap::new(), Vec::new(), 0);
        for name in paths {
            let path = self.root().join(name);
            let content = match path.symlink_metadata() {
                Ok(metadata) if metadata.is_symlink() => {
                    Content::Link(fs::read_link(&path).unwrap_or_default().display().to_string())
                }
                Ok(metadata) if metadata.is_file() => {
                    let is_affordable = to_hash.len() < MAX_HASHED_FILES && bytes + metadata.len() <= MAX_HASHED_BYTES;
                    let is_hashed = match earlier.files.get(name) {
                        Some(Content::SizeAndTime(..)) => false,
                        Some(Content::Blob(_)) => metadata.len() <= MAX_HASHED_BYTES,
                        _ => is_affordable,
                    };
                    if is_hashed && !name.contains(['\n', '\r']) {
                        bytes += metadata.len();
                        to_hash.push(name);
                    }
                    Content::SizeAndTime(metadata.len(), metadata.modified().ok())
                }
                Ok(_) if path.join(".git").exists() => Content::Submodule(self.git.within(name).head()?.id),
                _ => Content::Absent,
            };
            contents.insert(name.to_owned(), content);
        }
        let hashes = self.git.hash_files(&to_hash)?;
        contents.extend(
            to_hash.into_iter().zip(hashes).filter_map(|(name, id)| Some((name.to_owned(), Content::Blob(id?)))),
        );
        Ok(contents)
    }
}
