//! Paths, taken apart and put together.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

const MAX_LINKS: usize = 40;

/// `path` from `base`, without `.` and `..`. Symbolic links stay as they are.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// `path` below `base`, with `/` as its separator.
pub fn relative(base: &Path, path: &Path) -> Option<String> {
    let rest = path.strip_prefix(base).ok()?.to_string_lossy();
    Some(if cfg!(windows) { rest.replace('\\', "/") } else { rest.into_owned() })
}

/// `path` as it is written from `folder`, with `../` where it needs that.
pub fn from_folder(folder: &Path, path: &Path) -> String {
    let mut shared =
        folder.ancestors().enumerate().filter_map(|(up, ancestor)| Some("../".repeat(up) + &relative(ancestor, path)?));
    shared.next().unwrap_or_else(|| path.display().to_string())
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Where `path` leads, even if the file, or folders on the way to it, do not exist yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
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
