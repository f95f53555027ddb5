//! A breadth-first walk that knows what git ignores, and lets its caller enter those folders anyway.

use std::collections::VecDeque;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ignores::{self, Ignores};

/// Never a project's own files, whatever `.gitignore` says.
pub fn is_foreign_folder(name: &str) -> bool {
    [".git", ".hg", ".svn", ".jj", "node_modules"].contains(&name)
}

pub struct Entry<'a> {
    pub folder: &'a Path,
    pub name: &'a str,
    pub kind: FileType,
    ignores: &'a Ignores,
}

impl Entry<'_> {
    pub fn path(&self) -> PathBuf {
        self.folder.join(self.name)
    }

    pub fn is_ignored(&self) -> bool {
        self.ignores.matches(&self.path(), self.kind.is_dir())
    }
}

pub enum Step<S> {
    Pass,
    /// Walk this entry as a folder, with this state.
    Enter(S),
    Stop,
}

/// Returns the folders that could not be read.
pub fn walk<S>(
    start: &Path,
    ignores: Ignores,
    state: S,
    mut visit: impl FnMut(&Entry, &S) -> Step<S>,
) -> Vec<(PathBuf, io::Error)> {
    let mut failures = Vec::new();
    let mut queue = VecDeque::from([(start.to_owned(), Arc::new(ignores), state)]);
    while let Some((folder, mut ignores, state)) = queue.pop_front() {
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries
                .flatten()
                .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?))),
            Err(error) => {
                failures.push((folder, error));
                continue;
            }
        };
        let entries: Vec<(String, FileType)> = entries.filter(|(name, _)| !is_foreign_folder(name)).collect();
        if entries.iter().any(|(name, _)| name == ".gitignore") {
            Arc::make_mut(&mut ignores).push(&folder, Arc::new(ignores::load(&folder.join(".gitignore"))));
        }
        for (name, kind) in &entries {
            let entry = Entry { folder: &folder, name, kind: *kind, ignores: &ignores };
            match visit(&entry, &state) {
                Step::Pass => {}
                Step::Enter(state) => queue.push_back((entry.path(), Arc::clone(&ignores), state)),
                Step::Stop => return failures,
            }
        }
    }
    failures
}
