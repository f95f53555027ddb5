//! The files of the worktree.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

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
    pub is_untracked: bool,
    /// It has become executable, or ceased to be.
    pub has_other_mode: bool,
    /// The blob that is staged, if that is not the one in `HEAD`.
    pub index: Option<String>,
}

/// A file under a filter, as the index last saw it in the worktree.
pub struct FilteredFile {
    pub path: String,
    pub filter: String,
    pub size: u32,
    /// Since 1970.
    pub modified: Duration,
}

/// More paths than this may not fit a command line, so then all files are listed.
const MAX_PATHSPECS: usize = 100;

pub(super) fn are_other_modes(old: &str, new: &str) -> bool {
    old != new && old.starts_with("100") && new.starts_with("100")
}

/// One record of `git status`. The old path of a renamed file follows as a record of its own.
fn file_change<'a>(record: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Option<FileChange> {
    let fields_before_path = match record.chars().next()? {
        '1' => 8,
        '2' => 9,
        'u' => 10,
        '?' => 1,
        _ => return None,
    };
    let mut fields: Vec<&str> = record.splitn(fields_before_path + 1, ' ').collect();
    let path = fields.pop()?.to_owned();
    let state = fields.get(1).copied().unwrap_or("?");
    let old = if record.starts_with('2') { rest.next() } else { None };
    let kind = match state {
        _ if state.contains('D') => ChangeKind::Deleted,
        _ if state.contains('R') => ChangeKind::Renamed,
        _ if state.contains(['A', '?']) => ChangeKind::Added,
        _ => ChangeKind::Modified,
    };
    let (has_other_mode, index) = match fields.as_slice() {
        ["1" | "2", _, _, committed_mode, _, mode, committed, staged, ..] => {
            let is_staged = staged != committed && staged.contains(|digit| digit != '0');
            (are_other_modes(committed_mode, mode), is_staged.then(|| (*staged).to_owned()))
        }
        _ => (false, None),
    };
    Some(FileChange {
        path,
        kind,
        from: old.filter(|_| state.contains('R')).map(str::to_owned),
        is_conflicted: record.starts_with('u'),
        is_untracked: state == "?",
        has_other_mode,
        index,
    })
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
            "--porcelain=v2",
            "-z",
            "--renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ])?;
        let mut records = output.split_terminator('\0');
        let mut changes = Vec::new();
        while let Some(record) = records.next() {
            changes.extend(file_change(record, &mut records));
        }
        Ok(changes)
    }

    /// The outermost folders in which git tracks nothing. Each ends in a slash.
    pub fn untracked_folders(&self) -> Answer<Vec<String>> {
        let listed = self.text(&["ls-files", "-z", "--others", "--exclude-standard", "--directory"])?;
        Ok(listed.split_terminator('\0').filter(|path| path.ends_with('/')).map(str::to_owned).collect())
    }

    /// The worktrees of a bare repository share the setting, but each has a git folder of its own.
    fn is_bare(&self) -> Answer<bool> {
        if self.setting("core.bare")?.last() != Some(&"true") {
            return Ok(false);
        }
        let folders = self.text(&["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"])?;
        Ok(folders.lines().next() == folders.lines().nth(1))
    }

    fn list_files(&self, option: &str, paths: &[&str]) -> Answer<String> {
        let pathspecs: Vec<String> =
            paths.iter().filter(|_| paths.len() <= MAX_PATHSPECS).map(|path| literal(path)).collect();
        let arguments = ["ls-files", "-z", option, "--"].into_iter().chain(pathspecs.iter().map(String::as_str));
        self.text(&arguments.collect::<Vec<_>>())
    }

    /// Those of `paths` that git has been told not to look at: `--assume-unchanged` or `--skip-worktree`.
    pub fn unwatched_files(&self, paths: &[&str]) -> Answer<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let (listed, wanted): (String, HashSet<&&str>) = (self.list_files("-v", paths)?, paths.iter().collect());
        let flagged =
            listed.split_terminator('\0').filter_map(|record| record.strip_prefix(['h', 's', 'S'])?.strip_prefix(' '));
        Ok(flagged.filter(|path| wanted.contains(path)).map(str::to_owned).collect())
    }

    pub fn files_outside_cone(&self) -> Answer<Vec<String>> {
        if !self.is_sparse()? {
            return Ok(Vec::new());
        }
        let listed = self.list_files("-t", &[])?;
        Ok(listed.split_terminator('\0').filter_map(|record| record.strip_prefix("S ")).map(str::to_owned).collect())
    }

    /// Those of `paths` that are under a filter which is set up here.
    pub fn filtered_files(&self, paths: &[&str]) -> Answer<Vec<FilteredFile>> {
        if paths.is_empty() || !self.has_filters()? {
            return Ok(Vec::new());
        }
        let input = paths.iter().map(|path| format!("{path}\0")).collect();
        let attributes = self.text_for(&["check-attr", "--stdin", "-z", "filter"], input)?;
        let words: Vec<&str> = attributes.split_terminator('\0').collect();
        let mut filters: HashMap<&str, &str> =
            words.as_chunks().0.iter().map(|[path, _, filter]| (*path, *filter)).collect();
        filters.retain(|_, filter| !["unspecified", "unset"].contains(filter));
        if filters.is_empty() {
            return Ok(Vec::new());
        }
        // Each path ends in a NUL, and five lines about it follow.
        let listed = self.list_files("--debug", &filters.keys().copied().collect::<Vec<_>>())?;
        let (mut files, mut records) = (Vec::new(), listed.split('\0'));
        let mut path = records.next().unwrap_or_default();
        for record in records {
            let lines: Vec<&str> = record.splitn(6, '\n').collect();
            let value = |name: &str| {
                lines.iter().find_map(|line| line.trim_start().strip_prefix(name)?.split_whitespace().next())
            };
            let file = || {
                let (seconds, nanoseconds) = value("mtime:")?.split_once(':')?;
                let modified =
                    Duration::from_secs(seconds.parse().ok()?) + Duration::from_nanos(nanoseconds.parse().ok()?);
                let (filter, size) = ((*filters.get(path)?).to_owned(), value("size:")?.parse().ok()?);
                Some(FilteredFile { path: path.to_owned(), filter, size, modified })
            };
            files.extend(file());
            path = lines.get(5).copied().unwrap_or_default();
        }
        Ok(files)
    }

    pub fn is_tracked(&self, path: &str) -> Answer<bool> {
        Ok(!self.text(&["ls-files", "-z", "--", &literal(path)])?.is_empty())
    }

    /// Whether an ignore pattern matches, be the file tracked or not.
    pub fn is_ignored(&self, path: &str) -> Answer<bool> {
        Ok(self.text_or_no(&["check-ignore", "--no-index", "--stdin", "-z"], format!("./{path}\0"))?.is_some())
    }
}
