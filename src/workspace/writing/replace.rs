//! Writes that are atomic, keep a file's mode, stay inside the workspace, and lose no other program's change.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::late_writers::wait_for_writers;
use crate::workspace::staging::{Mode, staged};
use crate::workspace::{Cause, Error, File, Result, Workspace, disk, real_path};

/// What is replaced is held in memory, to be kept as a version.
const MAX_REPLACED_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Default)]
pub struct Replaced {
    pub backup: Option<PathBuf>,
    /// That another program changed the file at the same moment, and where its text is.
    pub warning: Option<String>,
}

/// What a file held when it was read; nothing if there was none. A write is refused once that is no longer so.
pub struct Stored(Option<Vec<u8>>);

impl Stored {
    pub fn bytes(&self) -> Option<&[u8]> {
        self.0.as_deref()
    }
}

fn read_all(mut file: &fs::File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPLACED_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

impl Workspace {
    /// Where a write to `path` would land, provided that is within `root` or the project's own briefings.
    pub fn writable(&self, root: &Path, path: &Path) -> Result<PathBuf> {
        let real = real_path(path).map_err(|error| Error::io("write", path, &error))?;
        if self.holds(root, &real) {
            Ok(real)
        } else {
            Err(Error::file("write", path, format!("it leads outside the workspace, to {}", real.display())))
        }
    }

    /// Call before reading the text that a write builds on.
    pub fn stored(&self, root: &Path, path: &Path) -> Result<Stored> {
        let real = self.writable(root, path)?;
        match real.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Stored(None)),
            Ok(metadata) if !metadata.is_file() => {
                Err(Error::file("write", path, "it is a folder, pipe or device, not a regular file"))
            }
            Ok(metadata) if metadata.len() >= MAX_REPLACED_BYTES => {
                Err(Error::file("write", path, "it is too large to be backed up; move it away"))
            }
            _ => Ok(Stored(Some(
                read_all(&disk::open_regular(&real)?).map_err(|error| Error::io("read", path, &error))?,
            ))),
        }
    }

    /// Writes through a symbolic link to the file it names. Both the old text and the new are kept as versions.
    pub fn write(&self, root: &Path, path: &Path, stored: &Stored, bytes: &[u8], cause: Cause) -> Result<Replaced> {
        let real = self.writable(root, path)?;
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder).map_err(|error| Error::io("write", path, &error))?;
        let mut replaced = match &stored.0 {
            Some(old) => self.replace(path, &real, old, bytes)?,
            None => {
                let file = staged(folder, bytes, Mode::New).map_err(|error| Error::io("write", path, &error))?;
                file.persist_noclobber(&real).map_err(|error| match error.error.kind() {
                    ErrorKind::AlreadyExists => Error::Changed(path.to_owned()),
                    _ => Error::io("write", path, &error.error),
                })?;
                Replaced::default()
            }
        };
        // Makes the rename itself durable, where the system allows it.
        _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
        let cause = if stored.0.is_none() { Cause::Created } else { cause };
        if let Err(error) = self.keep_version(&real, bytes, cause) {
            replaced.warning.get_or_insert(format!("{error}; this version cannot be restored"));
        }
        Ok(replaced)
    }

    fn replace(&self, path: &Path, real: &Path, old: &[u8], new: &[u8]) -> Result<Replaced> {
        let changed = || Error::Changed(path.to_owned());
        let failed = |error: io::Error| {
            if error.kind() == ErrorKind::NotFound { changed() } else { Error::io("write", path, &error) }
        };
        let metadata = real.metadata().map_err(failed)?;
        if metadata.permissions().readonly() {
            return Err(Error::file("write", path, "it is read-only; make it writable first"));
        }
        if has_other_names(&metadata) {
            // A rename would part it from its hard links.
            let backup = self.keep_version(real, old, Cause::Edited)?;
            let mut file = fs::File::options().read(true).write(true).open(real).map_err(failed)?;
            if read_all(&file).map_err(failed)? != old {
                return Err(changed());
            }
            let written = file.rewind().and_then(|()| file.write_all(new));
            written.and_then(|()| file.set_len(new.len() as u64)).and_then(|()| file.sync_all()).map_err(failed)?;
            return Ok(Replaced { backup: Some(backup), warning: None });
        }

        let file = staged(real.parent().unwrap_or(real), new, Mode::Like(&metadata)).map_err(failed)?;
        let backup = self.keep_version(real, old, Cause::Edited)?;
        // As late as can be, after all that takes time.
        let earlier = fs::File::open(real).map_err(failed)?;
        if read_all(&earlier).map_err(failed)? != old {
            return Err(changed());
        }
        // Windows replaces no file that is open, so there the rename itself fails for a late writer.
        let earlier = (!cfg!(windows)).then_some(earlier);
        file.persist(real).map_err(|error| failed(error.error))?;

        let is_closed = earlier.as_ref().is_none_or(wait_for_writers);
        let last = earlier.and_then(|earlier| read_all(&earlier).ok()).unwrap_or_else(|| old.to_vec());
        let (backup, warning) = if last != old {
            let kept = self.keep_version(real, &last, Cause::Edited)?;
            let warning = format!(
                "{} was changed by another program while it was being written; that text is in {}",
                path.display(),
                kept.display()
            );
            (kept, Some(warning))
        } else if !is_closed {
            (
                backup,
                Some(format!(
                    "another program has {} open for writing; what it writes from now on will not reach the file",
                    path.display()
                )),
            )
        } else {
            (backup, None)
        };
        Ok(Replaced { backup: Some(backup), warning })
    }

    /// For a file that only points to others, of which no version is kept.
    pub fn write_pointer(&self, root: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
        let real = self.writable(root, path)?;
        let folder = real.parent().unwrap_or(&real);
        let file = fs::create_dir_all(folder).and_then(|()| staged(folder, bytes, Mode::New));
        file.and_then(|file| file.persist(&real).map_err(|error| error.error))
            .map(|_| ())
            .map_err(|error| Error::io("write", path, &error))
    }

    /// Its text is kept as a version.
    pub fn remove(&self, root: &Path, path: &Path, stored: &Stored) -> Result<Replaced> {
        let real = self.writable(root, path)?;
        let backup = self.keep_version(&real, stored.bytes().unwrap_or_default(), Cause::Edited)?;
        if self.stored(root, path)?.0 != stored.0 {
            return Err(Error::Changed(path.to_owned()));
        }
        fs::remove_file(&real).map_err(|error| Error::io("remove", path, &error))?;
        // Only empty folders can be removed so.
        let is_kept = |folder: &Path| folder == root || !folder.starts_with(root);
        _ = path.ancestors().skip(1).find(|folder| is_kept(folder) || fs::remove_dir(folder).is_err());
        Ok(Replaced { backup: Some(backup), warning: None })
    }

    /// Adds `.checkpoint` to the `.gitignore` beside it.
    pub fn ignore_in_git(&self, file: &File) -> Result<Replaced> {
        let (root, path) = (file.location.bound(), file.folder().join(".gitignore"));
        let _lock = self.lock(root, file.folder())?;
        let stored = self.stored(root, &path)?;
        let (text, encoding) = if path.exists() { self.read_within(root, &path)? } else { Default::default() };
        let gap = if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" };
        let added = crate::text::Edit::insert(text.len(), format!("{gap}{}\n", file.location.file_name()));
        let bytes = encoding
            .encode(&crate::text::apply_edits(&text, &[added]))
            .map_err(|cause| Error::file("write", &path, cause))?;
        let replaced = self.write(root, &path, &stored, &bytes, Cause::Fixed)?;
        self.store(file.folder())?.note_write(&path).map(|()| replaced)
    }
}
