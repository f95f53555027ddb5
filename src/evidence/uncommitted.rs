//! What the uncommitted files hold, as a hash of each. A save records it in the state folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Repository;
use super::contents::Content;
use crate::checkpoint::{Origin, Stamp, UncommittedCount, Work};
use crate::external::Answer;
use crate::workspace::{Record, Result, Workspace};

/// Past these, files go by their size and time, so that a forgotten build folder does not stall a save.
const MAX_HASHED_FILES: usize = 5000;
const MAX_HASHED_BYTES: u64 = 64 * 1024 * 1024;
const MAX_COMMITS_SEARCHED: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uncommitted {
    pub files: BTreeMap<String, Content>,
    /// Those that the checkpoint names and git does not list. Only this can show that they existed.
    pub ignored: Vec<String>,
    /// Repositories within this one that are no submodules.
    pub nested: Vec<String>,
    pub(super) other_modes: Vec<String>,
    /// The blobs that were only in the index.
    pub(super) staged: BTreeMap<String, String>,
    /// The newest stash, which cannot hold work that was begun later.
    pub stash: Option<String>,
}

impl Uncommitted {
    /// Checkpoints are left out.
    pub fn now(workspace: &Workspace, repository: &Repository) -> Answer<Self> {
        let paths = repository.dirty_paths(workspace)?.iter().map(String::as_str);
        let mut work = Self { files: repository.contents(workspace, paths, &Self::default())?, ..Self::default() };
        for change in repository.status()? {
            // A linked worktree has a file of that name, and keeps its commits when it is removed.
            let folder =
                change.path.strip_suffix('/').filter(|folder| repository.root().join(folder).join(".git").is_dir());
            work.nested.extend(folder.map(str::to_owned));
            let Some(content) = work.files.get(&change.path) else { continue };
            work.other_modes.extend(change.has_other_mode.then(|| change.path.clone()));
            let staged = change.index.clone().filter(|blob| *content != Content::Blob(blob.clone()));
            work.staged.extend(staged.map(|blob| (change.path.clone(), blob)));
        }
        Ok(work)
    }

    /// Those of which it has no single file.
    pub fn closed_folders(&self) -> impl Iterator<Item = &String> {
        let large = self.files.iter().filter(|(_, content)| matches!(content, Content::Folder(_)));
        large.map(|(name, _)| name).chain(&self.nested)
    }

    /// As a stamp has it.
    pub fn short_hashes(&self) -> BTreeMap<String, String> {
        self.files.iter().map(|(path, content)| (path.clone(), content.short_hash())).collect()
    }

    /// The work that a stamp names, if a commit since holds all of it. So it has reached this clone too.
    pub(super) fn committed_since(repository: &Repository, stamp: &Stamp) -> Option<Self> {
        let Some(Work::Files(named)) = &stamp.fingerprints.work else { return None };
        let (start, head) =
            (repository.find_commit(stamp.commit.as_ref()?).ok()??, repository.head().ok()?.id.as_ref()?);
        let since = repository.git.range(Some(&start), head).ok()?.only_now;
        let first = repository.git.describe(&since.iter().rev().take(MAX_COMMITS_SEARCHED).collect::<Vec<_>>()).ok()?;
        let changes = || first.iter().flat_map(|commit| &commit.changes);
        let committed = |(path, hash): (&String, &String)| {
            let mut contents =
                changes().filter(|change| change.path == *path).map(|change| Content::of_blob(change.new.clone()));
            Some((path.clone(), contents.find(|content| content.short_hash() == *hash)?))
        };
        Some(Self { files: named.iter().map(committed).collect::<Option<_>>()?, ..Self::default() })
    }

    /// The record of that moment, or else what a stamp tells of it.
    pub(super) fn at(
        workspace: &Workspace,
        repository: &Repository,
        checkpoint: &Path,
        origin: &Origin,
    ) -> Option<Self> {
        let (count, named) = match &origin.work {
            None => return Some(Self::default()),
            Some(Work::Unknown) => return None,
            Some(Work::Many(count, _)) => (*count, None),
            Some(Work::Files(files)) => (files.len(), Some(files)),
        };
        let (time, commit, uncommitted) = (origin.time, origin.commit.clone(), UncommittedCount::Files(count));
        let mut stamp = Stamp { time, commit, uncommitted, ..Stamp::default() };
        stamp.fingerprints.work.clone_from(&origin.work);
        let told = || {
            let files = named?.iter().map(|(path, hash)| (path.clone(), Content::ShortHash(hash.clone())));
            Some(Self { files: files.collect(), ..Self::default() })
        };
        Self::load(workspace, repository, checkpoint, &stamp).or_else(told)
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
        (stamp.uncommitted == UncommittedCount::Files(record.files.len())).then_some(record)
    }
}

impl Repository {
    /// What `paths` hold now, each told in the same way as in `earlier`.
    pub(super) fn contents<'a>(
        &self,
        workspace: &Workspace,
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
                Ok(_) => match (self.dirty_work(workspace)?.large_folders.get(name), earlier.files.get(name)) {
                    (Some(hash), _) => Content::Folder(hash.clone()),
                    // Git lists it no longer as one, as after it was ignored.
                    (None, Some(folder @ Content::Folder(_))) => folder.clone(),
                    (None, _) => Content::Absent,
                },
                Err(_) => Content::Absent,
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
