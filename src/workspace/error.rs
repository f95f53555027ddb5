//! Why a command could not do its job, in words for its user.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::text::EncodingError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: String },
    #[error("cannot read {}: it is over the limit of 4 MiB", .0.display())]
    TooLarge(PathBuf),
    #[error("cannot read {}: {}", .0.display(), .1)]
    NotText(PathBuf, EncodingError),
    #[error("{}:{line}: {cause}", path.display())]
    Config { path: PathBuf, line: usize, cause: String },
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub fn file(action: &'static str, path: &Path, cause: impl ToString) -> Self {
        Self::File { action, path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn io(action: &'static str, path: &Path, error: &io::Error) -> Self {
        let is_link = || path.symlink_metadata().is_ok_and(|metadata| metadata.is_symlink());
        let text = error.to_string();
        let cause = match error.kind() {
            ErrorKind::NotFound if is_link() => "it is a dangling symbolic link",
            ErrorKind::NotFound => "no such file or folder",
            ErrorKind::PermissionDenied => "permission denied; check its mode and owner, and its folder's",
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "no space left on the disk; free some and try again",
            ErrorKind::ReadOnlyFilesystem => "the file system is read-only",
            _ if text.contains("levels of symbolic links") => "its symbolic links form a loop",
            _ => text.split(" (os error").next().unwrap_or(&text),
        };
        Self::file(action, path, cause)
    }
}
