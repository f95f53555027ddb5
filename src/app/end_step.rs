//! Marks a step as done, or drops it, from an editor's page.

use serde::Deserialize;

use crate::handoff::{Project, StepEnding, can_end_steps, without_step};
use crate::workspace::{Error, File, Result, refuse_invalid};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EndStepRequest {
    /// As `resume` counts them.
    pub number: usize,
    /// Its text, so that a page which is out of date cannot end another step.
    pub step: String,
    pub ending: StepEnding,
}

/// The new text of `file`.
pub fn end_step(project: &Project, file: &File, request: &EndStepRequest) -> Result<String> {
    refuse_invalid("change", file.path(), file.encoding)?;
    if !can_end_steps(project.workspace, file) {
        return Err(Error::file("change", file.path(), "it is closed, has a successor or a conflict, or is only read"));
    }
    let steps = project.summarise(file).step_names;
    if request.number.checked_sub(1).and_then(|index| steps.get(index)) != Some(&request.step) {
        return Err(Error::file("change", file.path(), "its steps have changed since they were shown"));
    }
    without_step(&file.checkpoint, &project.numbered_steps(file), request.number, request.ending)
}
