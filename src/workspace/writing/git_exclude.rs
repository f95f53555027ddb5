//! Keeps a private file out of git through the repository's `info/exclude`, which no commit shares.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::workspace::finding::repository::common_git_folder;
use crate::workspace::{Error, Result, Workspace, relative, repository_of};

impl Workspace {
    /// Does nothing outside a repository, or if git ignores `path` already.
    pub fn exclude_from_git(&self, path: &Path) -> Result<()> {
        let Some(repository) = repository_of(path) else { return Ok(()) };
        let Some(name) = relative(&repository, path) else { return Ok(()) };
        if self.ignored_part(&repository, path).is_some() {
            return Ok(());
        }
        let folder = common_git_folder(&repository).join("info");
        let list = folder.join("exclude");
        // An unpacked archive may bring any link, and a line break would begin a second pattern.
        if folder.is_symlink() || list.is_symlink() || name.contains(['\n', '\r']) {
            return Err(Error::file("keep out of git", path, "add it to .gitignore, since its Notes are private"));
        }
        let mut line = String::from("/");
        for c in name.chars() {
            line.extend("\\*?[".contains(c).then_some('\\'));
            line.push(c);
        }
        let listed = if list.is_file() { fs::read(&list).unwrap_or_default() } else { Vec::new() };
        if String::from_utf8_lossy(&listed).lines().any(|other| other == line) {
            return Ok(());
        }
        let gap = if listed.is_empty() || listed.ends_with(b"\n") { "" } else { "\n" };
        let opened =
            fs::create_dir_all(&folder).and_then(|()| fs::File::options().create(true).append(true).open(&list));
        let written = opened.and_then(|mut file| file.write_all(format!("{gap}{line}\n").as_bytes()));
        self.ignore_files.clear();
        written.map_err(|error| Error::io("write", &list, &error))
    }
}
