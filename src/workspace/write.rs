//! Writes that are atomic, keep a file's mode, stay inside the workspace and leave a backup.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::{Builder, NamedTempFile};

use super::{Error, File, Result, Workspace, absolute, disk};

const TEMPORARY_PREFIX: &str = ".checkpoint-lsp-";
const TEMPORARY_SUFFIX: &str = ".tmp";
const MAX_LINKS: usize = 40;
/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Held while a folder's checkpoints are read and written. The system releases it if the process dies.
pub struct Lock {
    _file: fs::File,
}

pub struct Replaced {
    pub backup: Option<PathBuf>,
}

pub(super) fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    builder
}

/// A complete file beside its destination, with the mode and owner of the one it is to replace.
pub(super) fn staged(folder: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let mut builder = temporary();
    #[cfg(unix)]
    if like.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(folder)?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // Only root may give a file away; for anyone else it becomes theirs, as in any editor.
            _ = std::os::unix::fs::fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}

/// Where `path` leads, even if the file, or folders on the way to it, do not exist yet.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).unwrap_or(&path);
        let rest = path.strip_prefix(existing).unwrap_or(Path::new(""));
        match dunce::canonicalize(existing) {
            Ok(real) => return Ok(absolute(&real, rest)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && existing.is_symlink() => {
                let folder = dunce::canonicalize(existing.parent().unwrap_or(existing))?;
                path = absolute(&absolute(&folder, &fs::read_link(existing)?), rest);
            }
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

impl Workspace {
    /// Where a write to `path` would land, provided that is within `root` or `$HANDOFFS`.
    pub fn writable(&self, root: &Path, path: &Path) -> Result<PathBuf> {
        let real = real_path(path).map_err(|error| Error::io("write", path, &error))?;
        if self.holds(root, &real) {
            Ok(real)
        } else {
            Err(Error::file("write", path, format!("it leads outside the workspace, to {}", real.display())))
        }
    }

    /// Waits until no other process of ours writes in `folder`, which is created if need be.
    pub fn lock(&self, root: &Path, folder: &Path) -> Result<Lock> {
        let real = self.writable(root, folder)?;
        fs::create_dir_all(&real).map_err(|error| Error::io("create", folder, &error))?;
        let hold = |file: fs::File| file.lock().map(|()| Lock { _file: file });
        // Not every system can lock a folder.
        let lock = fs::File::open(&real).and_then(hold).or_else(|_| {
            let path = self.state_path("locks", &real)?;
            fs::File::create(&path).and_then(hold).map_err(|error| Error::io("lock", &path, &error))
        })?;
        // Whoever held the lock before may have added a file.
        self.forget_histories();
        for (name, _) in disk::list(&real)
            .into_iter()
            .filter(|(name, _)| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX))
        {
            let age = real
                .join(&name)
                .symlink_metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
                .and_then(|modified| modified.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                _ = fs::remove_file(real.join(name));
            }
        }
        Ok(lock)
    }

    /// Writes through a symbolic link to the file it names. What is replaced is backed up first.
    pub fn write(&self, root: &Path, path: &Path, bytes: &[u8]) -> Result<Replaced> {
        self.replace(root, path, bytes, true)
    }

    /// For a file that only points to others.
    pub fn write_without_backup(&self, root: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
        self.replace(root, path, bytes, false).map(|_| ())
    }

    fn replace(&self, root: &Path, path: &Path, bytes: &[u8], keeps_backup: bool) -> Result<Replaced> {
        let real = self.writable(root, path)?;
        let folder = real.parent().unwrap_or(&real);
        let failed = |error| Error::io("write", path, &error);
        let earlier = fs::metadata(&real).ok();
        if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(Error::file("write", path, "it is a folder, pipe or device, not a regular file"));
        }
        let file = fs::create_dir_all(folder).and_then(|()| staged(folder, bytes, earlier.as_ref())).map_err(failed)?;
        let backup = earlier.filter(|_| keeps_backup).map(|_| self.back_up(&real)).transpose()?;
        file.persist(&real).map_err(|error| failed(error.error))?;
        // Makes the rename itself durable, where the system allows it.
        _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        Ok(Replaced { backup })
    }

    /// Replaces a file's text in its own encoding, unless someone else has changed it since it was read.
    pub fn rewrite(&self, file: &File, text: &str) -> Result<Replaced> {
        let bytes = file.encoding.encode(text).map_err(|cause| Error::file("write", file.path(), cause))?;
        let _lock = self.lock(file.location.bound(), file.folder())?;
        if self.read(&file.location)?.0 != file.checkpoint.text {
            return Err(Error::file("write", file.path(), "it changed in the meantime; try again"));
        }
        // Where the file's time is all that dates it, a repair must not make it look fresh.
        let date = fs::metadata(file.path())
            .and_then(|metadata| metadata.modified())
            .ok()
            .filter(|_| file.checkpoint.updated(&file.name).is_none());
        let replaced = self.write(file.location.bound(), file.path(), &bytes)?;
        _ = date.map(|date| fs::File::open(file.path()).and_then(|written| written.set_modified(date)));
        Ok(replaced)
    }

    /// Adds `.checkpoint` to the `.gitignore` beside it.
    pub fn ignore_in_git(&self, file: &File) -> Result<Replaced> {
        let (root, path) = (file.location.bound(), file.folder().join(".gitignore"));
        let _lock = self.lock(root, file.folder())?;
        let (text, encoding) = if path.exists() { self.read_within(root, &path)? } else { Default::default() };
        let gap = if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" };
        let added = crate::text::Edit::insert(text.len(), format!("{gap}{}\n", file.location.file_name()));
        let bytes = encoding
            .encode(&crate::text::apply_edits(&text, &[added]))
            .map_err(|cause| Error::file("write", &path, cause))?;
        self.write(root, &path, &bytes)
    }
}
