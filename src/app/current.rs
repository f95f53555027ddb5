//! `current`: the checkpoint to go on from. `resume`, `check --current` and the hooks all ask here.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::request::warnings;
use crate::checkpoint::Schema;
use crate::handoff::{Listed, Project};
use crate::workspace::{File, Result, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CurrentRequest {
    /// A path, a slug or a part of a name.
    pub name: Option<String>,
    pub format: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CurrentStatus {
    Found,
    /// The user chose to start anew, and has not touched the file since.
    Discarded,
    DeprecatedSchema,
    Ambiguous,
    Absent,
}

#[derive(Serialize)]
pub struct Current {
    pub status: CurrentStatus,
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    pub reason: Option<String>,
    /// What there is to choose from, or else what there was besides.
    pub candidates: Vec<Listed>,
    pub warnings: Vec<String>,
    /// Where the choice is ambiguous, the likeliest, if one is.
    #[serde(skip)]
    pub file: Option<File>,
}

pub fn current(project: &Project, request: &CurrentRequest) -> Result<Current> {
    let config = project.workspace.config(&project.root)?;
    let only = request.format.as_deref().map(|id| config.format(id)).transpose()?;
    let choice = match request.name.as_deref() {
        Some(name) if !name.trim().is_empty() => project.choose_by_name(name, only.as_deref())?,
        _ => project.choose(only.as_deref())?,
    };
    let status = match &choice.file {
        _ if choice.is_ambiguous => CurrentStatus::Ambiguous,
        None => CurrentStatus::Absent,
        Some(file) if matches!(file.checkpoint.schema, Schema::Old | Schema::Unknown) => {
            CurrentStatus::DeprecatedSchema
        }
        Some(file) if project.workspace.is_discarded(file.path(), &file.checkpoint.text) => CurrentStatus::Discarded,
        Some(_) => CurrentStatus::Found,
    };
    let path = choice.file.as_ref().map(|file| file.path().to_owned());
    tracing::info!(?status, ?path, "chose the current checkpoint");
    let (reason, candidates, file) = (choice.reason, choice.candidates, choice.file);
    Ok(Current { status, path, reason, candidates, warnings: warnings(project, &[]), file })
}
