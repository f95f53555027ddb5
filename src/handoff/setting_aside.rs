//! What keeps a task when its `.checkpoint` is given to another, or goes with its worktree.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::moves::has_copy;
use super::{Project, task_name};
use crate::checkpoint::Schema;
use crate::syntax::Parser;
use crate::workspace::slug::numbered;
use crate::workspace::{
    Cause, Error, File, Location, Record, Result, SPARE_COPY, SPARE_ENDING, is_linked_worktree, make_task_folder,
    serialize, task_folder,
};

/// An open task that another has followed.
#[derive(Clone, Serialize)]
pub struct SetAside {
    /// What `resume` and `save` know it by, if it has a name.
    pub topic: Option<String>,
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
}

/// Copies the task that `held` holds to a file of its own, unless it is closed or discarded.
pub(super) fn set_aside(project: &Project, held: &Location, bytes: &[u8]) -> Result<Option<SetAside>> {
    let Ok(Some(file)) = project.open(held, &mut Parser::default()) else { return Ok(None) };
    let is_open = file.checkpoint.closing_comment().is_none() && !project.workspace.is_discarded(&file);
    if file.checkpoint.schema != Schema::Current || !is_open {
        return Ok(None);
    }
    let topic = task_name(project, &file);
    let path = free_place(&file, topic.as_deref(), bytes)?;
    copy(project, &file, bytes, &path)?;
    // An original whose task has moved is kept for its Notes, and is no task.
    Ok(Some(SetAside { topic, path }).filter(|_| !has_copy(&file)))
}

/// Among the tasks that are set aside. One that has these bytes already will do.
pub(super) fn free_place(file: &File, topic: Option<&str>, bytes: &[u8]) -> Result<PathBuf> {
    let folder = make_task_folder(&file.root)?;
    let paths = numbered(topic.unwrap_or("task")).map(|name| folder.join(name + ".md"));
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|copy| copy == bytes);
    Ok(paths.into_iter().find(is_free).unwrap_or_else(|| folder.clone()))
}

/// With all that is recorded about it, so that its drift is measured as before.
pub(super) fn copy(project: &Project, file: &File, bytes: &[u8], path: &Path) -> Result<()> {
    let (workspace, location) = (project.workspace, project.workspace.locate(path));
    let stored = workspace.stored(location.bound(), path)?;
    if stored.bytes() != Some(bytes) {
        workspace.write(location.bound(), path, &stored, bytes, Cause::Saved)?;
    }
    if let Ok(original) = fs::metadata(file.path()) {
        let written = fs::File::options().write(true).open(path);
        _ = written.and_then(|written| written.set_modified(original.modified()?));
        _ = fs::set_permissions(path, original.permissions());
    }
    // The task is safe without these.
    let (Ok(store), Some(stamp)) = (workspace.store(&file.root), file.stamp()) else { return Ok(()) };
    let uncommitted = |checkpoint| Record::Uncommitted { checkpoint, stamp: &stamp };
    for (from, to) in [
        (Record::Stamp(file.path()), Record::Stamp(path)),
        (Record::Moved(file.path()), Record::Moved(path)),
        (uncommitted(file.path()), uncommitted(path)),
    ] {
        _ = store.read(from).map(|record| store.write(to, &record));
    }
    Ok(())
}

/// The tasks set aside at `root` that have these very bytes.
pub fn copies(project: &Project, root: &Path, bytes: &[u8]) -> Vec<PathBuf> {
    let tasks = task_folder(root).into_iter().flat_map(|folder| project.workspace.checkpoints_in(&folder));
    let paths = tasks.filter(|task| !task.file_name().ends_with(SPARE_ENDING)).map(|task| task.path);
    paths.filter(|path| fs::read(path).is_ok_and(|copy| copy == bytes)).collect()
}

/// `git worktree remove` deletes an ignored file without a word.
pub(super) fn keep_spare_copy(project: &Project, held: &Location) -> Result<()> {
    let Some(root) = held.path.parent().filter(|root| held.is_session_file() && is_linked_worktree(root)) else {
        return Ok(());
    };
    let file = project.open(held, &mut Parser::default()).ok().flatten();
    match file.filter(|file| file.checkpoint.schema == Schema::Current && file.checkpoint.closing_comment().is_none()) {
        Some(file) => {
            let bytes = fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?;
            copy(project, &file, &bytes, &make_task_folder(root)?.join(SPARE_COPY))
        }
        None => {
            _ = task_folder(root).map(|folder| fs::remove_file(folder.join(SPARE_COPY)));
            Ok(())
        }
    }
}
