//! Every version of a file that we write or replace, and which file was written last.

use std::fs;
use std::path::{Path, PathBuf};

use super::identity::{Store, create_private};
use super::records::Record;
use super::released;
use super::shelves::{VERSIONS, prune};
use crate::syntax::date::DateTime;
use crate::text::{decode, fingerprint};
use crate::workspace::staging::{Mode, staged};
use crate::workspace::{Error, Result, Workspace, absolute, disk, modified, real_path, repository_of};

/// The last that was written, and twenty before it.
const KEPT_VERSIONS: usize = 21;

/// How a version came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// There was no file before it.
    Created,
    Saved,
    Stamped,
    Closed,
    Fixed,
    Restored,
    /// We only found it there.
    Edited,
}

impl Cause {
    const ALL: [Self; 7] =
        [Self::Created, Self::Saved, Self::Stamped, Self::Closed, Self::Fixed, Self::Restored, Self::Edited];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Saved => "saved",
            Self::Stamped => "stamped",
            Self::Closed => "closed",
            Self::Fixed => "fixed",
            Self::Restored => "restored",
            Self::Edited => "edited",
        }
    }
}

/// Its file is named `NUMBER-DATE-TIME-CAUSE-CHECKSUM.bak`. In the formats 1 and 2, the name ends after the time.
pub struct Version {
    /// Counted up, because a clock that is set back must not make the newest look the oldest.
    pub number: u64,
    pub time: Option<DateTime>,
    pub cause: Option<Cause>,
    checksum: Option<String>,
    pub copy: PathBuf,
}

impl Version {
    fn named(folder: &Path, name: &str) -> Option<Self> {
        let mut parts = name.strip_suffix(".bak")?.split('-');
        let (number, cause, copy) = (parts.next()?.parse().ok()?, parts.nth(2), folder.join(name));
        let cause = Cause::ALL.into_iter().find(|known| Some(known.name()) == cause);
        Some(Self { number, time: modified(&copy), cause, checksum: parts.next().map(str::to_owned), copy })
    }

    /// `None` if the copy is damaged.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        fs::read(&self.copy).ok().filter(|bytes| match &self.checksum {
            Some(checksum) => *checksum == fingerprint(bytes),
            // What a crash leaves of a file is empty, or full of NUL bytes.
            None => !bytes.is_empty() && decode(bytes).is_ok(),
        })
    }

    /// Whether these are the bytes that were kept, whatever has become of the copy.
    pub fn is(&self, bytes: &[u8]) -> bool {
        match &self.checksum {
            Some(checksum) => *checksum == fingerprint(bytes),
            None => fs::read(&self.copy).is_ok_and(|kept| kept == bytes),
        }
    }
}

impl Store {
    /// The newest first.
    pub fn versions(&self, file: &Path) -> Vec<Version> {
        let folder = self.entry(VERSIONS, file);
        let mut versions: Vec<Version> =
            disk::list(&folder).iter().filter_map(|(name, _)| Version::named(&folder, name)).collect();
        versions.sort_by_key(|version| std::cmp::Reverse(version.number));
        versions
    }

    /// Notes that `file` is the last one that was written from this worktree.
    pub fn note_write(&self, file: &Path) -> Result<()> {
        let real = real_path(file).map_err(|error| Error::io("note", file, &error))?;
        let movable = real.strip_prefix(&self.worktree).unwrap_or(&real);
        self.write(Record::LastWrite(&self.worktree), &movable.to_string_lossy())
    }

    pub fn last_write_from(&self, worktree: &Path) -> Option<PathBuf> {
        Some(absolute(worktree, Path::new(&self.read(Record::LastWrite(worktree))?)))
    }

    /// What lies in another worktree that still exists is that worktree's to restore.
    pub fn last_write(&self) -> Option<PathBuf> {
        let is_own = |worktree: &Path| worktree == self.worktree || !worktree.join(".git").exists();
        let worktrees = self.worktrees().filter(|worktree| is_own(worktree));
        let latest = worktrees.max_by_key(|worktree| modified(&self.path(Record::LastWrite(worktree))));
        if let Some(file) = latest.and_then(|worktree| self.last_write_from(worktree)) {
            return Some(file);
        }
        released::written_files(self).into_iter().find(|file| repository_of(file).is_none_or(|root| is_own(&root)))
    }
}

impl Workspace {
    /// The newest first. A file's project may be gone, or have been cloned anew, so other stores are asked too.
    pub fn versions(&self, file: &Path) -> Vec<Version> {
        let Ok(own) = self.store_of_file(file) else { return Vec::new() };
        let versions = own.versions(file);
        if !versions.is_empty() {
            return versions;
        }
        let Ok(real) = real_path(file) else { return versions };
        let around = own.all().into_iter().filter(|store| store.worktrees().any(|root| real.starts_with(root)));
        let found = around.map(|store| store.versions(file));
        found.max_by_key(|versions| versions.first().and_then(|newest| newest.time)).unwrap_or_default()
    }

    /// Adds a version, unless it is the newest already. Gives the path of the copy.
    pub fn keep_version(&self, file: &Path, bytes: &[u8], cause: Cause) -> Result<PathBuf> {
        let store = self.store_of_file(file)?;
        store.prepare()?;
        let (folder, earlier) = (store.entry(VERSIONS, file), store.versions(file));
        if let Some(newest) = earlier.first().filter(|newest| newest.bytes().as_deref() == Some(bytes)) {
            return Ok(newest.copy.clone());
        }
        let number = earlier.first().map_or(1, |newest| newest.number + 1);
        let time = chrono::Local::now().format("%Y%m%d-%H%M%S");
        let path = folder.join(format!("{number:06}-{time}-{}-{}.bak", cause.name(), fingerprint(bytes)));
        let copied = create_private(&folder).and_then(|()| staged(&folder, bytes, Mode::Private));
        copied
            .and_then(|copy| copy.persist(&path).map_err(|error| error.error))
            .map_err(|error| Error::io("write the backup", &path, &error))?;

        earlier.iter().skip(KEPT_VERSIONS - 1).for_each(|version| _ = fs::remove_file(&version.copy));
        if let (true, Some(shelf)) = (earlier.is_empty(), folder.parent()) {
            prune(shelf, VERSIONS, |_| true);
        }
        Ok(path)
    }
}
