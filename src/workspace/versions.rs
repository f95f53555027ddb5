//! Every version of a file that we write or replace, kept in the state folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::staging::staged;
use super::state::create_private;
use super::{Error, Result, Workspace, disk, modified, real_path};
use crate::syntax::date::DateTime;

/// The last that was written, and twenty before it.
const KEPT_VERSIONS: usize = 21;

const KEPT_FILES: usize = 2000;

pub struct Version {
    /// Counted up, because a clock that is set back must not make the newest look the oldest.
    pub number: u64,
    pub time: Option<DateTime>,
    pub copy: PathBuf,
}

/// A file of which there are versions, so that they can be found when it is gone.
#[derive(Serialize, Deserialize)]
pub struct Kept {
    pub path: PathBuf,
    /// The `project_identity` of the command that wrote it.
    pub project: PathBuf,
}

fn versions_in(folder: &Path) -> Vec<Version> {
    let version = |(name, _): (String, _)| {
        let copy = folder.join(&name);
        Some(Version { number: name.split('-').next()?.parse().ok()?, time: modified(&copy), copy })
    };
    let mut versions: Vec<Version> = disk::list(folder).into_iter().filter_map(version).collect();
    versions.sort_by_key(|version| std::cmp::Reverse(version.number));
    versions
}

impl Workspace {
    /// The newest first.
    pub fn versions(&self, file: &Path) -> Vec<Version> {
        self.state_name("backups", file).map(|folder| versions_in(&folder)).unwrap_or_default()
    }

    /// Adds a version, unless it is the newest already. Gives the path of the copy.
    pub fn keep_version(&self, file: &Path, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.state_path("backups", file)?;
        let earlier = versions_in(&folder);
        if let Some(newest) = earlier.first()
            && fs::read(&newest.copy).is_ok_and(|kept| kept == bytes)
        {
            return Ok(newest.copy.clone());
        }
        let number = earlier.first().map_or(1, |newest| newest.number + 1);
        let path = folder.join(format!("{number:06}-{}.bak", chrono::Local::now().format("%Y%m%d-%H%M%S")));
        let copied = create_private(&folder).and_then(|()| staged(&folder, bytes, super::staging::Mode::Private));
        copied
            .and_then(|copy| copy.persist(&path).map_err(|error| error.error))
            .map_err(|error| Error::io("write the backup", &path, &error))?;

        earlier.iter().skip(KEPT_VERSIONS - 1).for_each(|version| _ = fs::remove_file(&version.copy));
        if earlier.is_empty() {
            self.forget_oldest_files(&folder);
        }
        Ok(path)
    }

    fn forget_oldest_files(&self, newest: &Path) {
        let Some(all) = newest.parent() else { return };
        let mut names: Vec<String> = disk::list(all).into_iter().map(|(name, _)| name).collect();
        if names.len() > KEPT_FILES {
            names.sort_by_cached_key(|name| std::cmp::Reverse(modified(&all.join(name))));
            for name in names.iter().skip(KEPT_FILES).filter(|name| !newest.ends_with(name)) {
                _ = fs::remove_dir_all(all.join(name));
                _ = fs::remove_file(all.with_file_name("written").join(name));
                _ = fs::remove_file(all.with_file_name("stamps").join(name));
            }
        }
    }

    /// Without this note a file's versions are still found by its path, so a failure is no matter.
    pub fn note_written(&self, file: &Path, project: PathBuf) {
        let kept = real_path(file).ok().and_then(|path| serde_json::to_vec(&Kept { path, project }).ok());
        if let (Ok(note), Some(kept)) = (self.state_path("written", file), kept) {
            _ = fs::write(note, kept);
        }
    }

    /// The files that we have written for a project, the last first.
    pub fn written_files(&self, project: &Path) -> Vec<PathBuf> {
        let Some(folder) = self.environment.state_home.as_ref().map(|home| home.join("checkpoint-lsp/written")) else {
            return Vec::new();
        };
        let mut notes: Vec<PathBuf> = disk::list(&folder).into_iter().map(|(name, _)| folder.join(name)).collect();
        notes.sort_by_cached_key(|note| std::cmp::Reverse(modified(note)));
        let kept = notes.iter().filter_map(|note| serde_json::from_slice::<Kept>(&fs::read(note).ok()?).ok());
        kept.filter(|kept| kept.project == project).map(|kept| kept.path).collect()
    }
}
