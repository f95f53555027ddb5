//! Why a command could not do its job. The text names the cause; a front end adds its own remedy.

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
    #[error("cannot replace {}: it is not a session checkpoint, and may be another program's", .0.display())]
    WouldReplaceUnknown(PathBuf),
    #[error("cannot write {}: it exists already", .0.display())]
    WouldReplace(PathBuf),
    #[error("cannot write {}: another program changed it in the meantime; that change is in the file, and nothing was written", .0.display())]
    Changed(PathBuf),
    #[error("cannot migrate {}: it is in no known schema, and may be another program's", .0.display())]
    UnknownSchema(PathBuf),
    #[error("cannot use {}: it is in the old schema", .0.display())]
    OldSchema(PathBuf),
    #[error("cannot check {}: it is not a checkpoint by its name and place", .0.display())]
    NotACheckpoint(PathBuf),
    #[error("cannot use {}: it is not recognised as a checkpoint, by its name, place and content", .0.display())]
    NotRecognised(PathBuf),
    #[error("cannot save {}: it has unsaved edits in the editor", .0.display())]
    UnsavedEdits(PathBuf),
    #[error("cannot write in {}: another process has held its lock for {} seconds; nothing was written", .0.display(), .1)]
    Locked(PathBuf, u64),
    #[error("no server was stopped: only a briefing records them")]
    ServersNotRecorded,
    #[error("nothing was pushed, since {0}")]
    WouldNotSend(String),
    /// Local work is in the way of a task that is pulled.
    #[error("{reason}")]
    Conflict { reason: String, files: Vec<String> },
    /// A request that cannot be met, whoever makes it.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// A name for programs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::File { .. } => "file",
            Self::TooLarge(_) => "too-large",
            Self::NotText(..) => "not-text",
            Self::Config { .. } => "configuration",
            Self::WouldReplaceUnknown(_) | Self::UnknownSchema(_) => "unknown-schema",
            Self::WouldReplace(_) => "exists",
            Self::Changed(_) => "changed",
            Self::OldSchema(_) => "old-schema",
            Self::NotACheckpoint(_) | Self::NotRecognised(_) => "not-a-checkpoint",
            Self::UnsavedEdits(_) => "unsaved-edits",
            Self::Locked(..) => "locked",
            Self::ServersNotRecorded => "servers-not-recorded",
            Self::WouldNotSend(_) => "not-sent",
            Self::Conflict { .. } => "conflict",
            Self::Refused(_) => "refused",
        }
    }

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
