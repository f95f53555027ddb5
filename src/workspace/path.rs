//! Paths, taken apart and put together.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const MAX_LINKS: usize = 40;

/// `path` from `base`, without `.` and `..`. Symbolic links stay as they are.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    normalised(joined(base, path))
}

/// `base.join(path)`, which allocates twice, with one allocation.
pub(super) fn joined(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(base.as_os_str().len() + 1 + path.as_os_str().len());
    result.push(base);
    result.push(path);
    result
}

/// Without `.`, `..` and spare separators.
pub(super) fn normalised(path: PathBuf) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_before_a_name = |slash: usize| !matches!(bytes.get(slash + 1), None | Some(b'/' | b'.'));
    if cfg!(unix) && bytes.starts_with(b"/") && memchr::memchr_iter(b'/', bytes).all(is_before_a_name) {
        return path;
    }
    let mut result = PathBuf::with_capacity(bytes.len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// As a checkpoint writes it: with `/` on any system, since Markdown takes a backslash for an escape.
pub fn path_in_text(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// `path` below `base`, with `/` as its separator.
pub fn relative(base: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(base).ok().map(path_in_text)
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

/// An absolute path as a `file:` URI, and a relative one as a reference. Windows' own forms are known anywhere.
pub fn uri_of(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let encoded = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
    let with_slashes = |text: &str| encoded(&text.replace('\\', "/"));
    if let Some(on_a_server) = path.strip_prefix(r"\\") {
        return format!("file://{}", with_slashes(on_a_server));
    }
    match path.split_once(":\\") {
        Some((drive, rest)) if drive.len() == 1 => format!("file:///{drive}:/{}", with_slashes(rest)),
        _ if path.starts_with('/') => format!("file://{}", encoded(path)),
        _ if cfg!(windows) => with_slashes(path),
        _ => encoded(path),
    }
}

/// `None` unless it names a file on this machine.
pub fn path_of_uri(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path =
        percent_encoding::percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8().ok()?;
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { &path };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_uri_of_each_kind_of_path() {
        for (path, uri) in [
            (r"C:\my shop\a.md", "file:///C:/my%20shop/a.md"),
            (r"\\wsl.localhost\Debian\a.md", "file://wsl.localhost/Debian/a.md"),
            ("/srv/a#1.md", "file:///srv/a%231.md"),
            ("docs/a:b.md", "docs/a%3Ab.md"),
        ] {
            assert_eq!(uri_of(path), uri);
        }
    }
}
