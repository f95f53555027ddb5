//! Where the tasks lie that a `.checkpoint` held before.
//!
//! They are in git's own folder, which `git add`, `git clean` and `git worktree remove` all leave alone. Each worktree
//! has a shelf there. A project without git has a folder in its root.

use std::fs;
use std::path::{Path, PathBuf};

use super::repository::{common_git_folder, main_worktree, own_git_folder, pointer, repository_of};
use crate::workspace::{Error, Location, Result, Workspace, absolute, disk, file_name};

/// In git's shared folder it holds the shelves. In a linked worktree's own, it is a file that names that one's shelf.
const TASKS: &str = "checkpoint-lsp-tasks";
pub(super) const TASKS_WITHOUT_GIT: &str = ".checkpoint-tasks";
const MAIN_SHELF: &str = "main";
/// Of a copy of a linked worktree's checkpoint. It counts once that worktree is gone. No topic has a dot.
pub const SPARE_ENDING: &str = ".spare.md";
/// That of `.checkpoint`.
pub const SPARE_COPY: &str = "last.checkpoint.spare.md";

pub fn is_linked_worktree(root: &Path) -> bool {
    repository_of(root).is_some_and(|repository| own_git_folder(&repository) != common_git_folder(&repository))
}

/// Whether `path` lies on a shelf of the repository around `folder`.
pub fn is_task_of(path: &Path, folder: &Path) -> bool {
    repository_of(folder).is_some_and(|repository| path.starts_with(common_git_folder(&repository).join(TASKS)))
}

fn shelf_of(repository: &Path) -> Option<String> {
    if !is_linked_worktree(repository) {
        return Some(MAIN_SHELF.to_owned());
    }
    pointer(&own_git_folder(repository).join(TASKS)).filter(|name| file_name(Path::new(name)) == name)
}

fn on_shelf(repository: &Path, shelf: &str, root: &Path) -> PathBuf {
    let within = root.strip_prefix(repository).unwrap_or(Path::new(""));
    absolute(&common_git_folder(repository).join(TASKS).join(shelf), within)
}

/// The folder for the tasks that are set aside at `root`. A linked worktree has none until `make_task_folder`.
pub fn task_folder(root: &Path) -> Option<PathBuf> {
    match repository_of(root) {
        Some(repository) => Some(on_shelf(&repository, &shelf_of(&repository)?, root)),
        None => Some(root.join(TASKS_WITHOUT_GIT)),
    }
}

pub fn make_task_folder(root: &Path) -> Result<PathBuf> {
    let make = || {
        let folder = match (task_folder(root), repository_of(root)) {
            (None, Some(repository)) => {
                // A later worktree of the same name must not take this one's shelf for its own.
                let (own, shelves) = (own_git_folder(&repository), common_git_folder(&repository).join(TASKS));
                fs::create_dir_all(&shelves)?;
                let shelf =
                    tempfile::Builder::new().prefix(&format!("{}-", file_name(&own))).tempdir_in(shelves)?.keep();
                fs::write(own.join(TASKS), file_name(&shelf))?;
                on_shelf(&repository, file_name(&shelf), root)
            }
            (folder, _) => folder.unwrap_or_else(|| root.join(TASKS_WITHOUT_GIT)),
        };
        fs::create_dir_all(&folder)?;
        if folder.ends_with(TASKS_WITHOUT_GIT) && folder.join(".gitignore").symlink_metadata().is_err() {
            // They hold private notes, and the project may become a repository.
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        Ok(folder)
    };
    make().map_err(|error| Error::io("make a folder for the tasks of", root, &error))
}

fn shelves_in_use(common: &Path) -> Vec<String> {
    let worktrees =
        disk::list(&common.join("worktrees")).into_iter().map(|(name, _)| common.join("worktrees").join(name));
    let is_there =
        |own: &PathBuf| pointer(&own.join("gitdir")).is_some_and(|git| absolute(own, Path::new(&git)).exists());
    worktrees.filter(is_there).filter_map(|own| pointer(&own.join(TASKS))).collect()
}

impl Workspace {
    /// Those of the project at `root`, from all its worktrees.
    pub fn set_aside_tasks(&self, root: &Path) -> Vec<Location> {
        let mut found = self.checkpoints_in(&root.join(TASKS_WITHOUT_GIT));
        if let Some(repository) = repository_of(root) {
            let common = common_git_folder(&repository);
            let shelves = disk::list(&common.join(TASKS));
            let in_use = if shelves.is_empty() { Vec::new() } else { shelves_in_use(&common) };
            for (shelf, _) in shelves {
                let tasks = self.checkpoints_in(&on_shelf(&repository, &shelf, root)).into_iter();
                found
                    .extend(tasks.filter(|task| !task.file_name().ends_with(SPARE_ENDING) || !in_use.contains(&shelf)));
            }
        }
        // After `restore` has undone a save, `.checkpoint` holds the task again that the save set aside.
        if !found.is_empty()
            && let Ok((held, _)) = disk::read_text(&root.join(".checkpoint"))
        {
            found.retain(|task| !disk::read_text(&task.path).is_ok_and(|(text, _)| text == held));
        }
        found
    }

    /// For a folder of such tasks: the folder that they must not lead out of, and their project's root.
    pub(super) fn owner_of_tasks(&self, folder: &Path) -> Option<(PathBuf, PathBuf)> {
        if folder.ends_with(TASKS_WITHOUT_GIT) {
            return folder.parent().map(|root| (root.to_owned(), root.to_owned()));
        }
        let shelves = folder.ancestors().find(|ancestor| ancestor.ends_with(TASKS))?;
        let common = shelves.parent().filter(|common| common.join("HEAD").is_file())?;
        let within: PathBuf = folder.strip_prefix(shelves).ok()?.iter().skip(1).collect();
        // A task is about the worktree in which it is read.
        let mut open = self.folders().into_iter().filter_map(|open| repository_of(&open));
        let repository = open
            .find(|repository| common_git_folder(repository) == common)
            .or_else(|| repository_of(common).map(|repository| main_worktree(&repository)))
            .unwrap_or_else(|| common.to_owned());
        Some((shelves.to_owned(), absolute(&repository, &within)))
    }
}
