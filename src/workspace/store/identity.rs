//! Which store a folder has, and what a file is called in it. Neither changes when the project is renamed or moved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::shelves::{PROJECTS, prune};
use crate::text::fingerprint;
use crate::workspace::finding::repository::{common_git_folder, own_git_folder};
use crate::workspace::{Error, Result, Workspace, absolute, disk, file_name, real_path, repository_of, staging};

/// In git's folder, with the store's name. It survives what a folder's own identity does not: a move to another disk.
const NAME_FILE: &str = "checkpoint-lsp-store";
const PLACES_FILE: &str = "places.json";

/// Where a worktree lay when we first saw it, and where it lies now.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Place {
    first: PathBuf,
    now: PathBuf,
    /// Each place that it has left.
    #[serde(default)]
    former: BTreeSet<PathBuf>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Places {
    git_folder: Option<PathBuf>,
    /// By git's name for each; the main one has none.
    worktrees: BTreeMap<String, Place>,
}

/// A project's store, as seen from one of its worktrees. Its folder is made by the first write.
pub struct Store {
    /// The folder that holds all stores.
    pub(super) home: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) worktree: PathBuf,
    places: Places,
    pub(super) has_released_state: OnceLock<bool>,
}

fn real(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

/// A folder keeps its inode and its time of birth through a rename, and no copy or later namesake has both.
fn name_of_folder(folder: &Path) -> String {
    #[cfg(unix)]
    if let Ok(metadata) = folder.metadata()
        && let Ok(Ok(born)) = metadata.created().map(|born| born.duration_since(std::time::UNIX_EPOCH))
        && !born.is_zero()
    {
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        return fingerprint(format!("{inode} {}", born.as_nanos()).as_bytes());
    }
    fingerprint(folder.as_os_str().as_encoded_bytes())
}

fn name_in(git_folder: &Path) -> Option<String> {
    let (name, _) = disk::read_text(&git_folder.join(NAME_FILE)).ok()?;
    (name.len() == 16 && name.chars().all(|c| c.is_ascii_hexdigit())).then_some(name)
}

fn places_in(store: &Path) -> Places {
    let bytes = fs::read(store.join(PLACES_FILE)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

pub(super) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A reader sees the old bytes or the new. It does not wait for the disk, since hooks must be quick.
pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private(folder)?;
    let mut file = staging::temporary().tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

impl Workspace {
    /// The store of the project around `folder`. The briefings of all projects share one.
    pub fn store(&self, folder: &Path) -> Result<Store> {
        let Some(state_home) = &self.environment.state_home else {
            return Err(Error::Refused("there is no folder for backups; set HOME or XDG_STATE_HOME".into()));
        };
        let root = match &self.environment.handoffs {
            Some(handoffs) if self.environment.is_in_handoffs(folder) => handoffs.clone(),
            _ => repository_of(folder).unwrap_or_else(|| self.root_for(folder)),
        };
        Ok(Store::open(state_home.join("checkpoint-lsp"), real(&root)))
    }

    /// The same, for the many files of one project.
    pub(in crate::workspace) fn remembered_store(&self, folder: &Path) -> Arc<Option<Store>> {
        let handoffs = self.environment.handoffs.as_deref().filter(|handoffs| folder.starts_with(handoffs));
        let root = handoffs.map(Path::to_owned).or_else(|| self.folder_info(folder).repository.clone());
        let root = root.unwrap_or_else(|| folder.to_owned());
        self.stores.get(root.clone(), self.is_frozen, |sources| {
            sources.note(&root);
            self.store(&root).ok()
        })
    }

    pub fn store_of_file(&self, file: &Path) -> Result<Store> {
        self.store(file.parent().unwrap_or(file))
    }
}

impl Store {
    fn open(home: PathBuf, worktree: PathBuf) -> Self {
        let git_folder = worktree.join(".git").exists().then(|| real(&common_git_folder(&worktree)));
        let projects = home.join(PROJECTS.name);
        let is_copy = |name: &String| {
            let original = places_in(&projects.join(name)).git_folder;
            original != git_folder && original.and_then(|original| name_in(&original)).as_ref() == Some(name)
        };
        let name = git_folder.as_deref().and_then(name_in).filter(|name| !is_copy(name)).unwrap_or_else(|| {
            // The main worktree, so that `git init` changes nothing.
            let shared = git_folder.as_deref().map(|git| git.parent().filter(|_| git.ends_with(".git")).unwrap_or(git));
            name_of_folder(shared.unwrap_or(&worktree))
        });
        let folder = projects.join(name);

        let mut places = places_in(&folder);
        let own = real(&own_git_folder(&worktree));
        let is_linked = git_folder.as_ref().is_some_and(|common| *common != own);
        let key = if is_linked { file_name(&own) } else { "" };
        let new = Place { first: worktree.clone(), now: worktree.clone(), former: BTreeSet::new() };
        let place = places.worktrees.entry(key.to_owned()).or_insert(new);
        place.former.insert(std::mem::replace(&mut place.now, worktree.clone()));
        place.former.remove(&worktree);
        places.git_folder = git_folder;
        Self { home, folder, worktree, places, has_released_state: OnceLock::new() }
    }

    /// The stores of all projects, also of those that are gone.
    pub fn all(&self) -> Vec<Self> {
        let projects = self.home.join(PROJECTS.name);
        let open = |(name, _): (String, _)| {
            let folder = projects.join(name);
            let places = places_in(&folder);
            let worktree = places.worktrees.values().next()?.now.clone();
            Some(Self { home: self.home.clone(), folder, worktree, places, has_released_state: OnceLock::from(false) })
        };
        disk::list(&projects).into_iter().filter_map(open).collect()
    }

    /// Where each worktree lay when it was last used.
    pub fn worktrees(&self) -> impl Iterator<Item = &Path> {
        self.places.worktrees.values().map(|place| place.now.as_path())
    }

    /// Where the main worktree has lain before.
    pub fn former_places(&self) -> impl Iterator<Item = &Path> {
        self.places.worktrees.get("").into_iter().flat_map(|place| &place.former).map(PathBuf::as_path)
    }

    /// Every folder in which one of the project's worktrees has lain.
    pub fn all_places(&self) -> impl Iterator<Item = &Path> {
        self.places.worktrees.values().flat_map(|place| place.former.iter().chain([&place.now])).map(PathBuf::as_path)
    }

    /// The path that a file would have if its worktree had never moved.
    pub(super) fn first_path(&self, path: &Path) -> PathBuf {
        let path = real(path);
        let around = self.places.worktrees.values().filter(|place| path.starts_with(&place.now));
        match around.max_by_key(|place| &place.now) {
            Some(place) => absolute(&place.first, path.strip_prefix(&place.now).unwrap_or(&path)),
            None => path,
        }
    }

    /// What a file or a worktree is called in the store.
    pub(super) fn key(&self, path: &Path) -> String {
        let first = self.first_path(path);
        let name: String = file_name(&first).trim_start_matches('.').chars().take(40).collect();
        format!("{name}-{}", fingerprint(first.as_os_str().as_encoded_bytes()))
    }

    pub(super) fn git_folder(&self) -> Option<&Path> {
        self.places.git_folder.as_deref()
    }

    /// Call before each write, so that the store is found again wherever the project goes.
    pub(super) fn prepare(&self) -> Result<()> {
        let name = file_name(&self.folder);
        if let Some(git_folder) = self.git_folder().filter(|folder| folder.join("HEAD").is_file())
            && name_in(git_folder).as_deref() != Some(name)
        {
            // Git's folder may be read-only, and then the folder's own identity has to do.
            let named = staging::staged(git_folder, name.as_bytes(), staging::Mode::New);
            _ = named.map(|file| file.persist(git_folder.join(NAME_FILE)));
        }
        let stored = places_in(&self.folder);
        if stored.worktrees.is_empty() {
            let is_gone = |store: &Path| places_in(store).worktrees.values().all(|place| !place.now.exists());
            prune(&self.home.join(PROJECTS.name), PROJECTS, is_gone);
        }
        let mut places = Places { git_folder: self.places.git_folder.clone(), ..stored.clone() };
        let own = self.places.worktrees.iter().filter(|(_, place)| place.now == self.worktree);
        places.worktrees.extend(own.map(|(key, place)| (key.clone(), place.clone())));
        // A path that is no UTF-8 cannot be noted. Such a project keeps its records for as long as it stays.
        match serde_json::to_vec(&places) {
            Ok(bytes) if places != stored => write_atomically(&self.folder.join(PLACES_FILE), &bytes),
            _ => Ok(()),
        }
        .map_err(|error| Error::io("create the backup folder", &self.folder, &error))
    }
}
