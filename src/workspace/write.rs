//! Writes that are atomic, keep a file's mode, stay inside the workspace and leave a backup.

use std::fs;
use std::path::{Path, PathBuf};

use super::staging::staged;
use super::{Error, File, Result, Workspace, real_path};

pub struct Replaced {
    pub backup: Option<PathBuf>,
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
        let backup = if earlier.is_some() && keeps_backup { Some(self.back_up(&real)?) } else { None };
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
        let modified = fs::metadata(file.path()).and_then(|metadata| metadata.modified());
        let replaced = self.write(file.location.bound(), file.path(), &bytes)?;
        if let (None, Ok(modified)) = (file.checkpoint.updated(&file.name), modified) {
            _ = fs::File::open(file.path()).and_then(|written| written.set_modified(modified));
        }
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
