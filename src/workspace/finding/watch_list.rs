//! The folders in which a change can alter a file's findings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::repository::{git_state_files, repository_of};
use crate::workspace::{File, Resolution, Resolver, Workspace, absolute, file_name};

/// The system allows only so many watches, and other programs need them too.
const MAX_MENTIONS: usize = 500;
const MAX_PROJECT_FOLDERS: usize = 500;

impl Workspace {
    /// Existing folders only: for one that does not exist yet, the one in which it would appear.
    pub fn folders_to_watch(&self, file: &File) -> BTreeSet<PathBuf> {
        let resolver = Resolver::new(self, file);
        let mentioned = file.checkpoint.mentions().paths.iter().take(MAX_MENTIONS).flat_map(|mention| {
            match resolver.resolve(mention) {
                Resolution::Found(path) => vec![path],
                Resolution::Missing => vec![resolver.expected(&mention.path), file.folder().join(&mention.path)],
                Resolution::Unknown => Vec::new(),
            }
        });
        let top = file
            .repository()
            .filter(|repository| !self.environment.is_too_wide(repository))
            .unwrap_or(file.location.bound());
        let configured = self
            .environment
            .config_home
            .iter()
            .map(|home| home.join("checkpoint-lsp"))
            .filter(|folder| folder.is_dir());
        let git_files = repository_of(&file.root).map(|repository| git_state_files(&repository)).unwrap_or_default();
        let wanted = (file.folder().ancestors().take_while(|folder| folder.starts_with(top)).map(Path::to_owned))
            .chain([file.root.clone()])
            .chain(git_files.iter().filter_map(|path| path.parent().map(Path::to_owned)))
            .chain(
                Self::default_plan_folders(&file.root)
                    .chain(file.location.config().plan_dirs())
                    .chain(self.plans(file).folders.clone()),
            )
            .chain(Self::adr_sources(&file.root))
            .chain(mentioned.filter_map(|path| path.parent().map(Path::to_owned)))
            .chain(self.all_folders_if_needed(file))
            .chain(self.folders_of_records(file))
            .chain(configured);
        let existing =
            wanted.filter_map(|folder| folder.ancestors().find(|ancestor| ancestor.is_dir()).map(Path::to_owned));
        existing.filter(|folder| folder == file.folder() || !self.environment.is_too_wide(folder)).collect()
    }

    /// A name in the code, a bare file name and uncommitted work may be anywhere. Nothing, for a large project.
    fn all_folders_if_needed(&self, file: &File) -> BTreeSet<PathBuf> {
        let checkpoint = &file.checkpoint;
        let is_needed = file.repository().is_some()
            && !self.has_successor(file)
            && (file.stamp().is_some_and(|stamp| stamp.fingerprints.work.is_some())
                || !checkpoint.code_names().is_empty()
                || !checkpoint.possible_paths().is_empty());
        let Some(index) = is_needed.then(|| self.index(&file.root)).flatten() else { return BTreeSet::new() };
        let mut folders = BTreeSet::new();
        for path in index.paths() {
            folders.extend(Path::new(path).ancestors().skip(1));
            if folders.len() > MAX_PROJECT_FOLDERS {
                return BTreeSet::new();
            }
        }
        folders.into_iter().map(|folder| absolute(&file.root, folder)).collect()
    }

    /// False for a file that git ignores and the checkpoint does not name, such as a log that grows all day.
    pub fn bears_on(&self, path: &Path, file: &File) -> bool {
        let is_named = || file.checkpoint.mentions().paths.iter().any(|mention| mention.path.contains(file_name(path)));
        file.path().starts_with(path) || self.ignored_part(&file.root, path).is_none() || is_named()
    }
}
