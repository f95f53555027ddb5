//! Keeps a task whose file is about to go. Those that are set aside are all in the format `session`.

use std::fs;

use super::drafting::in_other_format;
use super::places::file_beside;
use crate::checkpoint::{Schema, Stamp};
use crate::handoff::{Destination, Project, SetAside, setting_aside, task_name};
use crate::text::short_fingerprint;
use crate::workspace::{
    Error, File, Result, SPARE_COPY, SPARE_ENDING, from_folder, is_linked_worktree, make_task_folder, task_folder,
};

fn as_session(project: &Project, file: &File, topic: Option<String>) -> Result<String> {
    let location = project.workspace.locate(&file.root.join(".checkpoint"));
    let destination = Destination { bound: file.root.clone(), location };
    let format = project.workspace.config(&file.root)?.format("session")?;
    let slug = topic.clone().unwrap_or_default();
    let stamp = Stamp { topic, ..project.inherited_stamping(file).stamp };
    Ok(in_other_format(project, file, (&destination, &format), &slug, &stamp)?.text)
}

/// For a file that is about to hold another task. Where its format allows, it goes beside that as it is.
pub fn make_way(project: &Project, file: &File) -> Result<SetAside> {
    let topic = task_name(project, file);
    let beside = file_beside(project, &Destination::of(file), file.format(), topic.as_deref().unwrap_or("local"));
    let (path, bytes) = match beside {
        Some(beside) => {
            (beside.location.path, fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?)
        }
        None => {
            let bytes = as_session(project, file, topic.clone())?.into_bytes();
            (setting_aside::free_place(file, topic.as_deref(), &bytes)?, bytes)
        }
    };
    setting_aside::copy(project, file, &bytes, &path)?;
    Ok(SetAside { topic, path })
}

/// `git worktree remove` deletes an ignored file without a word. The copy counts once the worktree is gone.
pub fn keep_spare(project: &Project, file: &File) -> Result<()> {
    if file.format().is_personal {
        return setting_aside::keep_spare_copy(project, &file.location);
    }
    let workspace = project.workspace;
    let goes_with_its_worktree = is_linked_worktree(&file.root)
        && file.path().starts_with(&file.root)
        && workspace.ignored_part(&file.root, file.path()).is_some();
    if !goes_with_its_worktree || file.format().is_data {
        return Ok(());
    }
    let path = make_task_folder(&file.root)?.join(spare_name(project, file));
    if file.checkpoint.closing_comment().is_some() {
        _ = fs::remove_file(path);
        return Ok(());
    }
    setting_aside::copy(project, file, as_session(project, file, task_name(project, file))?.as_bytes(), &path)
}

/// A task has one copy: in a series by its topic, and else by its file, whose goal may be reworded.
fn spare_name(project: &Project, file: &File) -> String {
    if file.format().is_personal {
        return SPARE_COPY.to_owned();
    }
    let by_topic = task_name(project, file).filter(|_| project.workspace.history_of(file).is_some());
    by_topic.unwrap_or_else(|| short_fingerprint(from_folder(&file.root, file.path()).as_bytes())) + SPARE_ENDING
}

/// For a file that was only read, and may have been edited by hand since its copy was made.
/// One without a copy gets none: it may have come from another worktree, where its task goes on.
pub fn renew_spare(project: &Project, file: &File) {
    let has_copy = || task_folder(&file.root).is_some_and(|folder| folder.join(spare_name(project, file)).exists());
    if file.checkpoint.schema == Schema::Current && has_copy() && !project.workspace.has_successor(file) {
        // The reader has asked for no write, so a failure is not theirs to hear of.
        _ = keep_spare(&Project { root: file.root.clone(), ..project.clone() }, file);
    }
}
