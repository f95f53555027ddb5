//! The uncommitted paths that are work, which are all but checkpoints.
//!
//! A large untracked folder, such as a `node_modules` that nobody has ignored, counts as one path.

use std::collections::BTreeSet;
use std::path::Path;

use super::Repository;
use super::contents::DirtyWork;
use super::repository::once;
use crate::external::Answer;
use crate::text::{both, fingerprint};
use crate::workspace::{DiskPass, Workspace};

const LARGE_FOLDER_FILES: usize = 1000;

fn sizes_and_times(root: &Path, names: &[&str]) -> String {
    let line = |name: &&str| {
        let metadata = root.join(name).symlink_metadata().ok();
        let time = metadata.as_ref().and_then(|file| file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok());
        format!("{name}\0{} {}\n", metadata.map_or(0, |file| file.len()), time.unwrap_or_default().as_nanos())
    };
    names.iter().map(line).collect()
}

impl Repository {
    pub fn dirty_paths(&self, workspace: &Workspace) -> Answer<&BTreeSet<String>> {
        Ok(&self.dirty_work(workspace)?.paths)
    }

    /// `files` are sorted.
    pub(super) fn folder_hash(&self, files: &[&str]) -> String {
        let (front, back) = files.split_at(files.len() / 2);
        let (front, back) = both(|| sizes_and_times(self.root(), front), || sizes_and_times(self.root(), back));
        fingerprint((front + &back).as_bytes())
    }

    pub(super) fn dirty_work(&self, workspace: &Workspace) -> Answer<&DirtyWork> {
        once(&self.dirty_work, || {
            let (status, mut work) = (self.status()?, DirtyWork::default());
            work.staged_renames
                .extend(status.iter().filter_map(|change| Some((change.from.clone()?, change.path.clone()))));
            let mut paths: Vec<&str> =
                status.iter().flat_map(|change| change.from.iter().chain([&change.path])).map(String::as_str).collect();
            paths.retain(|path| !path.ends_with('/'));
            let (pass, is_checkpoint) = (DiskPass::begin(), workspace.checkpoint_test(self.root()));
            paths.retain(|path| !is_checkpoint(path));
            drop(pass);
            paths.sort_unstable();
            let folders = if paths.len() > LARGE_FOLDER_FILES { self.git.untracked_folders()? } else { Vec::new() };
            for folder in folders {
                let start = paths.partition_point(|path| *path < folder.as_str());
                let files = paths.iter().skip(start).take_while(|path| path.starts_with(&folder)).count();
                if files > LARGE_FOLDER_FILES {
                    let files: Vec<&str> = paths.drain(start..start + files).collect();
                    work.large_folders.insert(folder.trim_end_matches('/').to_owned(), self.folder_hash(&files));
                }
            }
            work.paths = paths.into_iter().map(str::to_owned).chain(work.large_folders.keys().cloned()).collect();
            Ok(work)
        })
    }
}
