//! Reading that cannot hang, exhaust memory or be led outside the project.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use chrono::Local;

use super::{Error, Result, Workspace};
use crate::syntax::date::DateTime;
use crate::text::{Encoding, EncodingError, decode};

pub const MAX_FILE_BYTES: usize = 4 * 1024 * 1024;

pub fn modified(path: &Path) -> Option<DateTime> {
    Some(chrono::DateTime::<Local>::from(fs::metadata(path).ok()?.modified().ok()?).fixed_offset())
}

fn metadata(path: &Path) -> Result<fs::Metadata> {
    fs::metadata(path).map_err(|error| Error::io("read", path, &error))
}

pub(super) fn open_regular(path: &Path) -> Result<fs::File> {
    open_with(path, &metadata(path)?)
}

/// Checks before opening, since opening a pipe would wait for ever.
fn open_with(path: &Path, metadata: &fs::Metadata) -> Result<fs::File> {
    if metadata.is_dir() {
        return Err(Error::file("read", path, "it is a folder, not a file"));
    } else if !metadata.is_file() {
        return Err(Error::file("read", path, "it is a pipe, socket or device, not a regular file"));
    }
    fs::File::open(path).map_err(|error| Error::io("read", path, &error))
}

/// All of `source`, which `path` names in errors.
pub fn read_limited(source: impl Read, expected: usize, path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::io("read", path, &error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

pub fn decoded(bytes: &[u8], path: &Path) -> Result<(String, Encoding)> {
    decode(bytes).map_err(|cause| Error::NotText(path.to_owned(), cause))
}

/// A text with replacement characters is never written, in its own file or in another.
pub fn refuse_invalid(action: &'static str, path: &Path, encoding: Encoding) -> Result<()> {
    if encoding.is_valid() { Ok(()) } else { Err(Error::file(action, path, EncodingError::Invalid)) }
}

pub(super) fn read_text(path: &Path) -> Result<(String, Encoding)> {
    read_text_with(path, &metadata(path)?)
}

/// For a caller that has the file's metadata already.
pub(super) fn read_text_with(path: &Path, metadata: &fs::Metadata) -> Result<(String, Encoding)> {
    let file = open_with(path, metadata)?;
    let size = usize::try_from(metadata.len())
        .ok()
        .filter(|&size| size <= MAX_FILE_BYTES)
        .ok_or_else(|| Error::TooLarge(path.to_owned()))?;
    decoded(&read_limited(file, size, path)?, path)
}

/// The names in a folder, sorted; none if it cannot be read.
pub(super) fn list(folder: &Path) -> Vec<(String, fs::FileType)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?))).collect();
    names.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    names
}

impl Workspace {
    /// Whether `real`, a path without symbolic links, lies in `root`, among its own briefings or in a trusted folder, and not in git's own files.
    pub(super) fn holds(&self, root: &Path, real: &Path) -> bool {
        let briefings = self.environment.handoffs.as_ref().map(|handoffs| {
            if self.environment.is_in_handoffs(root) {
                handoffs.clone()
            } else {
                handoffs.join(super::project_name(root))
            }
        });
        let trusted = self.trusted_folders();
        let bounds =
            [Some(root), briefings.as_deref()].into_iter().flatten().chain(trusted.iter().map(PathBuf::as_path));
        let mut rests = bounds.filter_map(|bound| real.strip_prefix(super::real_path(bound).ok()?).ok());
        rests.any(|rest| rest.components().all(|part| !part.as_os_str().eq_ignore_ascii_case(".git")))
    }

    /// Refuses a path that a symbolic link leads out of `root`: a cloned repository may hold any link.
    pub fn confine(&self, root: &Path, path: &Path) -> Result<()> {
        let mut below_root = path.ancestors().take_while(|ancestor| *ancestor != root);
        if path.starts_with(root) && !below_root.any(Path::is_symlink) {
            return Ok(());
        }
        let real = dunce::canonicalize(path).map_err(|error| Error::io("read", path, &error))?;
        if self.holds(root, &real) { Ok(()) } else { Err(Error::file("read", path, "it leads outside the workspace")) }
    }

    pub fn read_within(&self, root: &Path, path: &Path) -> Result<(String, Encoding)> {
        self.confine(root, path)?;
        read_text(path)
    }
}
