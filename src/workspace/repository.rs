//! Where a repository and its git folders are, found without running git.

use std::path::{Path, PathBuf};

use super::memo::Sources;
use super::{absolute, disk};

/// The root of the git worktree that holds `folder`.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).map(Path::to_owned)
}

/// The one line of a file such as `.git` or `commondir`.
fn pointer(path: &Path) -> Option<String> {
    disk::read_text(path).ok().map(|(text, _)| text.trim().to_owned())
}

/// The folder with this worktree's `HEAD` and index.
pub(super) fn own_git_folder(repository: &Path) -> PathBuf {
    let dot_git = repository.join(".git");
    match pointer(&dot_git).as_deref().and_then(|text| text.strip_prefix("gitdir:")) {
        Some(folder) => absolute(repository, Path::new(folder.trim())),
        None => dot_git,
    }
}

/// The folder that the worktrees of a repository share.
pub fn common_git_folder(repository: &Path) -> PathBuf {
    let own = own_git_folder(repository);
    pointer(&own.join("commondir")).map_or_else(|| own.clone(), |common| absolute(&own, Path::new(&common)))
}

/// The files of which one changes when `HEAD` moves, or what git tracks or ignores changes.
pub(super) fn git_state_files(repository: &Path) -> Vec<PathBuf> {
    let (own, common) = (own_git_folder(repository), common_git_folder(repository));
    let head = pointer(&own.join("HEAD")).unwrap_or_default();
    let branch = head.strip_prefix("ref: ").filter(|reference| !reference.contains(".."));
    let shared = ["packed-refs", "reftable/tables.list", "config", "info/exclude"].into_iter().chain(branch);
    shared.map(|name| common.join(name)).chain(["HEAD", "logs/HEAD", "index"].map(|name| own.join(name))).collect()
}

/// The present state of what git's answers about the checkpoint at `path` depend on.
pub fn git_sources(root: &Path, path: &Path) -> Sources {
    let mut sources = Sources::default();
    sources.note(path);
    let Some(repository) = repository_of(root) else {
        sources.note_presence(&root.join(".git"));
        return sources;
    };
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&repository));
    for source in git_state_files(&repository).into_iter().chain(folders.map(|folder| folder.join(".gitignore"))) {
        sources.note(&source);
    }
    sources
}

pub(super) fn main_worktree(repository: &Path) -> PathBuf {
    let common = common_git_folder(repository);
    match common.parent() {
        Some(main) if common.ends_with(".git") => main.to_owned(),
        _ => repository.to_owned(),
    }
}

/// The name under which a project's briefings are kept.
pub fn project_name(root: &Path) -> String {
    let main = repository_of(root).map_or_else(|| root.to_owned(), |repository| main_worktree(&repository));
    main.file_name().map_or_else(|| "root".to_owned(), |name| name.to_string_lossy().into_owned())
}
