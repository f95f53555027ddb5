//! A task that has moved to another format. Its original stays as it was, and is no longer offered.

use serde::{Deserialize, Serialize};

use super::Project;
use super::uses::TaskId;
use crate::text::fingerprint;
use crate::workspace::{File, Record, Result};

#[derive(Serialize, Deserialize)]
struct Move {
    /// Of the original. Once someone writes in that again, it is a task of its own.
    text: String,
    to: TaskId,
}

pub fn note_move(project: &Project, original: &File, copy: &File) -> Result<()> {
    let moved = Move { text: fingerprint(original.checkpoint.text.as_bytes()), to: TaskId::of(project, copy) };
    let record = serde_json::to_string(&moved).unwrap_or_default();
    project.workspace.store(original.folder())?.write(Record::Moved(original.path()), &record)
}

pub(super) fn moved_to(file: &File) -> Option<TaskId> {
    let moved: Move = serde_json::from_str(&file.location.store()?.read(Record::Moved(file.path()))?).ok()?;
    (moved.text == fingerprint(file.checkpoint.text.as_bytes())).then_some(moved.to)
}

pub(super) fn has_copy(file: &File) -> bool {
    moved_to(file).is_some_and(|copy| copy.path.exists())
}

/// The open files from which the task in `file` has moved there, directly or not.
pub fn originals_of(project: &Project, file: &File) -> Vec<File> {
    let open_move = |file: File| Some((moved_to(&file).filter(|_| file.checkpoint.closing_comment().is_none())?, file));
    let mut moved = project.read_all(&project.checkpoints(), open_move).0;
    let (mut tasks, mut originals) = (vec![TaskId::of(project, file)], Vec::new());
    while let Some(task) = tasks.pop() {
        for (_, original) in moved.extract_if(.., |(to, _)| to.is(&task)) {
            tasks.push(TaskId::of(project, &original));
            originals.push(original);
        }
    }
    originals.retain(|original| original.path() != file.path());
    originals
}
