//! Keeps a task whose file is about to go. Those that are set aside are all in the format `session`.

use std::fs;

use super::drafting::in_other_format;
use super::places::file_beside;
use crate::checkpoint::{Schema, Stamp};
use crate::handoff::{Destination, Project, SetAside, setting_aside, task_name};
use crate::text::short_fingerprint;
use crate::workspace::{Error, File, Result, SPARE_ENDING, from_folder, is_linked_worktree, make_task_folder};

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
    let topic = task_name(project, file);
    // A task has one copy: in a series by its topic, and else by its file, whose goal may be reworded.
    let by_topic = topic.clone().filter(|_| workspace.history_of(file).is_some());
    let name = by_topic.unwrap_or_else(|| short_fingerprint(from_folder(&file.root, file.path()).as_bytes()));
    let path = make_task_folder(&file.root)?.join(format!("{name}{SPARE_ENDING}"));
    if file.checkpoint.closing_comment().is_some() {
        _ = fs::remove_file(path);
        return Ok(());
    }
    setting_aside::copy(project, file, as_session(project, file, topic)?.as_bytes(), &path)
}

/// For a file that was only read. It may have been edited by hand since its copy was made.
pub fn renew_spare(project: &Project, file: &File) {
    let is_current = file.checkpoint.schema == Schema::Current && !project.workspace.has_successor(file);
    if is_linked_worktree(&file.root) && is_current {
        // The reader has asked for no write, so a failure is not theirs to hear of.
        _ = keep_spare(&Project { root: file.root.clone(), ..project.clone() }, file);
    }
}
