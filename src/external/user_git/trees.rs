//! Trees, and how they differ.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};

use super::UserGit;
use super::command::nul_separated;
use crate::external::Answer;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

impl Blob {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

/// `None` where there is no file.
pub type Entry = Option<Blob>;

/// What one tree has in place of another's entries, by path.
pub type Delta = BTreeMap<BString, Entry>;

/// The state of a worktree. Each is a tree, or a commit that stands for its tree.
#[derive(Clone)]
pub struct Trees {
    pub head: String,
    pub index: String,
    pub work: String,
}

impl UserGit {
    /// The empty one before the first commit.
    pub fn tree_of(&self, commit: Option<&str>) -> Answer<String> {
        commit.map_or_else(|| self.write_tree(&[]), |commit| Ok(commit.to_owned()))
    }

    pub fn delta(&self, from: &str, to: &str) -> Answer<Delta> {
        let output =
            self.run(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to], Vec::new())?;
        let (mut delta, mut records) = (Delta::new(), nul_separated(&output));
        while let (Some(record), Some(path)) = (records.next(), records.next()) {
            let record = record.to_str_lossy();
            if let [_, mode, _, id, kind] = *record.split(' ').collect::<Vec<_>>() {
                delta.insert(path.into(), (kind != "D").then(|| Blob { mode: mode.to_owned(), id: id.to_owned() }));
            }
        }
        Ok(delta)
    }

    /// Those that commits have written which no remote has.
    pub fn files_of_unpushed_commits(&self) -> Answer<BTreeSet<BString>> {
        let arguments = [
            "log",
            "-z",
            "--format=",
            "--name-only",
            "--no-renames",
            "--diff-filter=AM",
            "--no-show-signature",
            "HEAD",
            "--not",
            "--remotes",
            "--",
        ];
        Ok(nul_separated(&self.run(&arguments, Vec::new())?).map(BString::from).collect())
    }

    pub fn tree_with(&self, base: &str, delta: &Delta) -> Answer<String> {
        let scratch = self.scratch()?;
        let git = self.with_index(&scratch.path().join("index"));
        git.text(&["read-tree", base])?;
        git.stage(delta, base.len())?;
        git.text(&["write-tree"])
    }

    /// Changes the index alone. An id has `id_length` digits.
    pub(super) fn stage(&self, delta: &Delta, id_length: usize) -> Answer<()> {
        let mut input = Vec::new();
        // Removals come first, since a file may take the place of a folder.
        let removed = delta.iter().filter(|(_, entry)| entry.is_none());
        for (path, entry) in removed.chain(delta.iter().filter(|(_, entry)| entry.is_some())) {
            input.extend(match entry {
                Some(Blob { mode, id }) => format!("{mode} {id}\t").into_bytes(),
                None => format!("0 {}\t", "0".repeat(id_length)).into_bytes(),
            });
            input.extend(path.iter().chain(&[0]));
        }
        self.run(&["update-index", "-z", "--index-info"], input).map(drop)
    }
}
