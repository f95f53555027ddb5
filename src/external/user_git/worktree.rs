//! Reads a worktree into trees, and leaves it and its index as they are.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;

use bstr::{BString, ByteSlice};

use super::command::{nul_ended, nul_separated};
use super::{Trees, UserGit};
use crate::external::Answer;

/// A path that `git status` lists.
pub struct Dirty {
    pub path: BString,
    /// Gone from the disk or from the index. What is on the disk all the same is listed again, unless git ignores it.
    pub is_deleted: bool,
    /// After `git add --intent-to-add`.
    pub is_intended: bool,
    /// A submodule, or another repository within this one.
    pub is_repository: bool,
}

/// A copy of the index, which has read some paths from the disk.
pub struct Snapshot {
    pub trees: Trees,
    pub(super) git: UserGit,
    _scratch: tempfile::TempDir,
}

fn dirty(record: &[u8]) -> Option<Dirty> {
    let fields_before_path = match record.first()? {
        b'1' => 8,
        b'?' => 1,
        _ => return None,
    };
    let mut fields: Vec<&[u8]> = record.splitn_str(fields_before_path + 1, " ").collect();
    let path = fields.pop()?;
    let state = fields.get(1).copied().unwrap_or_default();
    Some(Dirty {
        path: path.strip_suffix(b"/").unwrap_or(path).into(),
        is_deleted: state.contains(&b'D'),
        is_intended: state.ends_with(b"A"),
        is_repository: path.ends_with(b"/") || fields.get(2).is_some_and(|submodule| submodule.starts_with(b"S")),
    })
}

impl UserGit {
    pub fn dirty(&self) -> Answer<Vec<Dirty>> {
        let arguments =
            ["status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
        Ok(nul_separated(&self.run(&arguments, Vec::new())?).filter_map(dirty).collect())
    }

    /// Those of `paths` whose attributes name a filter that `is_meant`.
    pub fn filtered<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a BString>,
        is_meant: impl Fn(&str) -> bool,
    ) -> Answer<BTreeSet<BString>> {
        let output = self.run(&["check-attr", "--stdin", "-z", "filter"], nul_ended(paths))?;
        let words: Vec<&[u8]> = output.split_str("\0").collect();
        let meant = words.as_chunks().0.iter().filter(|[_, _, filter]| is_meant(&filter.to_str_lossy()));
        Ok(meant.map(|[path, ..]| (*path).into()).collect())
    }

    pub fn kept_by_lfs<'a>(&self, paths: impl IntoIterator<Item = &'a BString>) -> Answer<BTreeSet<BString>> {
        self.filtered(paths, |filter| filter == "lfs")
    }

    /// Its `work` is the index without `deleted`, and with `present` as they are on the disk.
    pub fn snapshot(&self, head: Option<&str>, deleted: &[BString], present: &[BString]) -> Answer<Snapshot> {
        let scratch = self.scratch()?;
        let (own, copy) = (self.own_path("index")?, scratch.path().join("index"));
        // By the index's own time, git knows which files may have changed within the same tick of the clock.
        let copied = fs::metadata(&own).and_then(|metadata| {
            fs::write(&copy, fs::read(&own)?)?;
            fs::File::options().write(true).open(&copy)?.set_modified(metadata.modified()?)
        });
        if let Some(error) = copied.err().filter(|error| error.kind() != ErrorKind::NotFound) {
            return Err(self.fail(format!("its index cannot be copied: {error}")));
        }
        let git = self.with_index(&copy);
        let index = git.text(&["write-tree"])?;
        git.run(&["update-index", "--force-remove", "-z", "--stdin"], nul_ended(deleted))?;
        git.run(&["update-index", "--add", "--replace", "-z", "--stdin"], nul_ended(present))?;
        let trees = Trees { head: self.tree_of(head)?, index, work: git.text(&["write-tree"])? };
        Ok(Snapshot { trees, git, _scratch: scratch })
    }
}
