//! What git ignores, worked out without running it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::common_git_folder;
use crate::workspace::{Workspace, disk, repository_of};

/// The ignore files in force in a folder, each with the folder it applies from; the nearest last.
#[derive(Clone, Default)]
pub struct Ignores(Vec<(PathBuf, Arc<Option<Gitignore>>)>);

pub(in crate::workspace) fn load(path: &Path) -> Option<Gitignore> {
    let (text, _) = disk::read_text(path).ok()?;
    let mut builder = GitignoreBuilder::new("");
    for line in text.lines() {
        // Git, too, passes over a pattern that it cannot read.
        _ = builder.add_line(None, line);
    }
    builder.build().ok().filter(|matcher| !matcher.is_empty())
}

impl Ignores {
    pub(in crate::workspace) fn push(&mut self, base: &Path, matcher: Arc<Option<Gitignore>>) {
        if matcher.is_some() {
            self.0.push((base.to_owned(), matcher));
        }
    }

    /// Whether a pattern matches `path` itself, whatever is said of its folders.
    pub(in crate::workspace) fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let verdicts = self.0.iter().rev().filter_map(|(base, matcher)| {
            Some(matcher.as_ref().as_ref()?.matched(path.strip_prefix(base).ok()?, is_folder))
        });
        verdicts
            .into_iter()
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| matches!(verdict, Match::Ignore(_)))
    }
}

impl Workspace {
    fn ignore_file(&self, path: PathBuf) -> Arc<Option<Gitignore>> {
        self.ignore_files.get(
            path.clone(),
            self.is_frozen,
            |sources| if sources.note(&path) { load(&path) } else { None },
        )
    }

    /// The ignore files above `folder`, without its own.
    pub(in crate::workspace) fn ignores_above(&self, folder: &Path) -> Ignores {
        let mut ignores = Ignores::default();
        let Some(repository) = repository_of(folder) else { return ignores };
        let git_folder = common_git_folder(&repository);
        for path in self
            .global_ignore_file
            .get_or_init(self.environment.global_ignore_file)
            .iter()
            .cloned()
            .chain([git_folder.join("info/exclude")])
        {
            ignores.push(&repository, self.ignore_file(path));
        }
        let between: Vec<&Path> =
            folder.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(&repository)).collect();
        between
            .into_iter()
            .rev()
            .for_each(|ancestor| ignores.push(ancestor, self.ignore_file(ancestor.join(".gitignore"))));
        ignores
    }

    /// The names in `folder` that git would not ignore, each with whether it is a folder.
    pub fn unignored_entries(&self, folder: &Path) -> Vec<(String, bool)> {
        const MAX_ENTRIES: usize = 5000;
        let mut ignores = self.ignores_above(folder);
        // Outside a repository, the project's own ignore files still say what is not its source.
        let project = &self.folder_info(folder).project;
        let own = folder
            .ancestors()
            .take_while(|ancestor| ancestor.starts_with(project))
            .take(if repository_of(folder).is_some() { 1 } else { usize::MAX });
        own.collect::<Vec<_>>()
            .into_iter()
            .rev()
            .for_each(|base| ignores.push(base, self.ignore_file(base.join(".gitignore"))));
        if folder
            .ancestors()
            .take_while(|ancestor| ancestor.starts_with(project) && ancestor != project)
            .any(|ancestor| ignores.matches(ancestor, true))
        {
            return Vec::new();
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES).filter_map(|entry| {
            let is_folder =
                entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
            Some((entry.file_name().into_string().ok()?, is_folder))
                .filter(|(name, _)| name != ".git" && !ignores.matches(&entry.path(), is_folder))
        });
        entries.collect()
    }

    /// The outermost of `path` and its folders below `root` that git would ignore.
    pub fn ignored_part(&self, root: &Path, path: &Path) -> Option<PathBuf> {
        let mut ignores = self.ignores_above(root);
        let mut reached = root.to_owned();
        for part in path.strip_prefix(root).ok()? {
            if reached.is_dir() {
                ignores.push(&reached, self.ignore_file(reached.join(".gitignore")));
            }
            reached.push(part);
            if ignores.matches(&reached, reached != path) {
                return Some(reached);
            }
        }
        None
    }
}
