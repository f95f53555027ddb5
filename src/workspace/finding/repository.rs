//! Where a repository and its git folders are, found without running git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::workspace::{Store, Workspace, absolute, disk};

/// The root of the git worktree that holds `folder`.
pub fn repository_of(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists()).map(Path::to_owned)
}

/// The one line of a file such as `.git` or `commondir`.
pub(super) fn pointer(path: &Path) -> Option<String> {
    disk::read_text(path).ok().map(|(text, _)| text.trim().to_owned())
}

/// The folder with this worktree's `HEAD` and index.
pub fn own_git_folder(repository: &Path) -> PathBuf {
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
pub(in crate::workspace) fn git_state_files(repository: &Path) -> Vec<PathBuf> {
    let (own, common) = (own_git_folder(repository), common_git_folder(repository));
    let head = pointer(&own.join("HEAD")).unwrap_or_default();
    let branch = head.strip_prefix("ref: ").filter(|reference| !reference.contains(".."));
    let shared =
        ["packed-refs", "reftable/tables.list", "config", "info/exclude", "refs/stash"].into_iter().chain(branch);
    shared.map(|name| common.join(name)).chain(["HEAD", "logs/HEAD", "index"].map(|name| own.join(name))).collect()
}

pub fn main_worktree(repository: &Path) -> PathBuf {
    let common = common_git_folder(repository);
    match common.parent() {
        Some(main) if common.ends_with(".git") => main.to_owned(),
        _ => repository.to_owned(),
    }
}

/// The commits at which a shallow clone is cut off.
pub fn shallow_commits(repository: &Path) -> HashSet<String> {
    pointer(&common_git_folder(repository).join("shallow")).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The folders of the submodules that are checked out, from the root.
pub fn submodules(repository: &Path) -> Vec<String> {
    let listed = pointer(&repository.join(".gitmodules")).unwrap_or_default();
    let folders = listed.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| key.trim() == "path");
    let is_inside = |folder: &&str| {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        real(repository)
            .zip(real(&repository.join(folder)))
            .and_then(|(root, inner)| crate::workspace::relative(&root, &inner))
            .as_deref()
            == Some(folder)
    };
    let folders = folders
        .map(|(_, folder)| folder.trim())
        .filter(|folder| !folder.is_empty() && repository.join(folder).join(".git").exists());
    folders.filter(is_inside).map(str::to_owned).collect()
}

/// The repository that has this one as a submodule.
pub fn superproject(repository: &Path) -> Option<PathBuf> {
    let outer = repository_of(repository.parent()?)?;
    submodules(&outer).contains(&crate::workspace::relative(&outer, repository)?).then_some(outer)
}

/// What tells a project's briefings from those of others.
pub struct ProjectKeys {
    /// As `project_names` gives them, and then those that its folder had before.
    pub names: Vec<String>,
    /// As `project_identity` gives it.
    pub identity: PathBuf,
    /// Folders that are gone, in which the project or one of its worktrees lay.
    pub left_places: Vec<PathBuf>,
}

impl Workspace {
    /// Remembered, since each of many briefings is compared with them.
    pub fn project_keys(&self, root: &Path) -> Arc<ProjectKeys> {
        self.project_keys.get(root.to_owned(), self.is_frozen, |sources| {
            if let Some(repository) = root.ancestors().find(|ancestor| sources.note(&ancestor.join(".git"))) {
                sources.note(&common_git_folder(repository).join("worktrees"));
            }
            let (mut names, store) = (project_names(root), self.store(root).ok());
            for former in store.iter().flat_map(Store::former_places).map(folder_name) {
                if !names.contains(&former) {
                    names.push(former);
                }
            }
            let places = store.iter().flat_map(Store::all_places).filter(|place| !sources.note_presence(place));
            ProjectKeys { names, identity: project_identity(root), left_places: places.map(Path::to_owned).collect() }
        })
    }
}

/// What all worktrees of a project have in common, and no other project has.
pub fn project_identity(root: &Path) -> PathBuf {
    let folder = repository_of(root).map_or_else(|| root.to_owned(), |repository| common_git_folder(&repository));
    crate::workspace::real_path(&folder).unwrap_or(folder)
}

fn folder_name(folder: &Path) -> String {
    folder.file_name().map_or_else(|| "root".to_owned(), |name| name.to_string_lossy().into_owned())
}

/// The name of a project whose worktrees hang on a bare repository: `shop/.bare` or `shop.git`.
fn bare_name(repository: &Path) -> Option<String> {
    let common = common_git_folder(repository);
    match folder_name(&common).as_str() {
        ".git" => None,
        ".bare" => common.parent().map(folder_name),
        _ if common == own_git_folder(repository) => None,
        name => name.strip_suffix(".git").map(str::to_owned),
    }
}

/// The name under which a project's briefings are kept.
pub fn project_name(root: &Path) -> String {
    match repository_of(root) {
        Some(repository) => bare_name(&repository).unwrap_or_else(|| folder_name(&main_worktree(&repository))),
        None => folder_name(root),
    }
}

/// Its name, and then those of a bare repository's worktrees, under which briefings may be stored too.
pub fn project_names(root: &Path) -> Vec<String> {
    let mut names = vec![project_name(root)];
    if let Some(repository) = repository_of(root).filter(|repository| bare_name(repository).is_some()) {
        let worktrees = disk::list(&common_git_folder(&repository).join("worktrees")).into_iter().map(|(name, _)| name);
        for name in worktrees.chain([folder_name(&repository)]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}
