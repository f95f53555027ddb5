//! Temporary files, which become the real ones by a rename.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::{Builder, NamedTempFile};

use super::disk;

const TEMPORARY_PREFIX: &str = ".checkpoint-lsp-";
const TEMPORARY_SUFFIX: &str = ".tmp";
/// A temporary file this old was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub(super) fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX);
    builder
}

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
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

pub(super) fn remove_abandoned(folder: &Path) {
    for (name, _) in disk::list(folder) {
        if !name.starts_with(TEMPORARY_PREFIX) || !name.ends_with(TEMPORARY_SUFFIX) {
            continue;
        }
        let path = folder.join(name);
        let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
            _ = fs::remove_file(path);
        }
    }
}
