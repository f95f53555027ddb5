//! `git worktree remove` deletes an ignored file without a word, so its task is kept beside those that are set aside.

use std::fs;

use super::drafting::carried_over;
use super::{Start, Target};
use crate::checkpoint::Stamp;
use crate::handoff::{Destination, Project, setting_aside, task_name};
use crate::workspace::{File, Result, SPARE_ENDING, is_linked_worktree, make_task_folder};

/// In the format `session`, as all tasks there are. It counts once the worktree is gone.
pub(super) fn keep_spare_of_ignored(project: &Project, file: &File) -> Result<()> {
    let workspace = project.workspace;
    let goes_with_its_worktree = is_linked_worktree(&file.root)
        && file.path().starts_with(&file.root)
        && workspace.ignored_part(&file.root, file.path()).is_some();
    if !goes_with_its_worktree || file.format().is_personal || file.format().is_data {
        return Ok(());
    }
    let slug = task_name(project, file).unwrap_or_else(|| "task".to_owned());
    let path = make_task_folder(&file.root)?.join(format!("{slug}{SPARE_ENDING}"));
    if file.checkpoint.closing_comment().is_some() {
        _ = fs::remove_file(path);
        return Ok(());
    }
    let stamp = Stamp { topic: Some(slug.clone()), ..project.inherited_stamping(file).stamp };
    let location = workspace.locate(&path);
    let target = Target {
        destination: Destination { bound: location.bound().to_owned(), location },
        format: workspace.config(&file.root)?.format("session")?,
        slug,
        topic: None,
        start: Start::Blank,
        follows: None,
        warnings: Vec::new(),
    };
    setting_aside::copy(project, file, carried_over(project, file, &target, &stamp)?.text.as_bytes(), &path)
}
