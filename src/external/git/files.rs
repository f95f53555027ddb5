//! The files of the worktree.

use super::Git;
use super::command::literal;
use crate::external::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: String,
    pub kind: ChangeKind,
    /// The old path of a renamed file.
    pub from: Option<String>,
    pub is_conflicted: bool,
}

impl Git {
    /// What is changed and not yet committed.
    pub fn status(&self) -> Answer<Vec<FileChange>> {
        if self.is_bare()? {
            return Err(self.fail("this folder holds a bare repository, and is none of its worktrees"));
        }
        // Looking into a submodule would run git there, with that repository's own settings.
        let output = self.text(&[
            "status",
            "--porcelain",
            "-z",
            "--renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ])?;
        let mut records = output.split_terminator('\0');
        let mut changes = Vec::new();
        while let Some((state, path)) = records.next().and_then(|record| record.split_at_checked(3)) {
            // The old path follows as a record of its own.
            let old = if state.contains(['R', 'C']) { records.next() } else { None };
            let from = if state.contains('R') { old.map(str::to_owned) } else { None };
            let kind = match state {
                _ if state.contains('D') => ChangeKind::Deleted,
                _ if state.contains('R') => ChangeKind::Renamed,
                _ if state.contains(['A', '?']) => ChangeKind::Added,
                _ => ChangeKind::Modified,
            };
            let is_conflicted = state.contains('U') || ["AA ", "DD "].contains(&state);
            changes.push(FileChange { path: path.to_owned(), kind, from, is_conflicted });
        }
        Ok(changes)
    }

    /// The worktrees of a bare repository share the setting, but each has a git folder of its own.
    fn is_bare(&self) -> Answer<bool> {
        if self.setting("core.bare")?.last() != Some(&"true") {
            return Ok(false);
        }
        let folders = self.text(&["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"])?;
        Ok(folders.lines().next() == folders.lines().nth(1))
    }

    pub fn is_tracked(&self, path: &str) -> Answer<bool> {
        Ok(!self.text(&["ls-files", "-z", "--", &literal(path)])?.is_empty())
    }

    /// Whether an ignore pattern matches, be the file tracked or not.
    pub fn is_ignored(&self, path: &str) -> Answer<bool> {
        Ok(self.text_or_no(&["check-ignore", "--no-index", "--stdin", "-z"], format!("./{path}\0"))?.is_some())
    }
}
