//! Temporary files, which become the real ones by a rename.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::{Builder, NamedTempFile};

use super::disk;

const TEMPORARY_PREFIX: &str = ".checkpoint-lsp-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// Its maker locks a temporary file well within this time, and before writing to it.
const TIME_TO_LOCK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    /// As any new file.
    New,
    Private,
    /// With the mode and owner of the file that it is to replace.
    Like(&'a Metadata),
}

pub(super) fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    builder
}

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// A complete file beside its destination.
pub(super) fn staged(folder: &Path, bytes: &[u8], mode: Mode) -> io::Result<NamedTempFile> {
    remove_abandoned(folder, false);
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = temporary();
    #[cfg(unix)]
    if let Mode::New = mode {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut file = builder.tempfile_in(folder)?;
    // Shows that its maker is alive. Not every file system can.
    _ = file.as_file().lock();
    file.as_file_mut().write_all(bytes)?;
    if let Mode::Like(metadata) = mode {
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

/// Removes what a killed process has left. Whoever `has_lock` of the folder knows that none is just being made.
pub(super) fn remove_abandoned(folder: &Path, has_lock: bool) {
    for (name, kind) in disk::list(folder).into_iter().filter(|(name, _)| is_temporary(name)) {
        let path = folder.join(name);
        let Ok(metadata) = path.symlink_metadata() else { continue };
        let is_old = metadata.modified().is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > TIME_TO_LOCK));
        let is_settled = has_lock || is_old || (kind.is_file() && metadata.len() > 0);
        if is_settled && (!kind.is_file() || fs::File::open(&path).is_ok_and(|file| file.try_lock().is_ok())) {
            _ = fs::remove_file(path);
        }
    }
}
