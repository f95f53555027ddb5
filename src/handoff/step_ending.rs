//! Ends one step as a save would, but writes no stamp: the rest of the checkpoint is as old as it was.

use serde::{Deserialize, Serialize};

use super::Amendment;
use super::amending::amend;
use super::content::{Body, Parts};
use crate::checkpoint::{Checkpoint, Schema};
use crate::formats::Role;
use crate::workspace::{File, Result, Workspace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepEnding {
    #[default]
    Done,
    Dropped,
}

/// Not in history, nor in a file that we only read.
pub fn can_end_steps(workspace: &Workspace, file: &File) -> bool {
    let checkpoint = &file.checkpoint;
    checkpoint.schema == Schema::Current
        && !checkpoint.format.is_data
        && checkpoint.closing_comment().is_none()
        && checkpoint.conflicts().is_empty()
        && !workspace.has_successor(file)
}

/// The text without the step that has `number` among the steps `numbered`.
pub fn without_step(checkpoint: &Checkpoint, numbered: &[String], number: usize, ending: StepEnding) -> Result<String> {
    let (mut parts, mut amendment, name) = (Parts::default(), Amendment::default(), number.to_string());
    match ending {
        StepEnding::Done => parts.add_role(&checkpoint.format, Role::Done, Body::Values(vec![name]), false),
        StepEnding::Dropped => amendment.drop.push(name),
    }
    Ok(amend(checkpoint.edited(&[]), parts, &amendment, numbered, "")?.checkpoint.text)
}
