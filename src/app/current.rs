//! `current`: the checkpoint to go on from. `resume`, `check --current` and the hooks all ask here.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::request::warnings;
use crate::checkpoint::{FileName, Schema};
use crate::handoff::{Listed, Project};
use crate::syntax::Parser;
use crate::workspace::{File, Result, file_name, modified, serialize};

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
        Some(file) if project.workspace.is_discarded(file) => CurrentStatus::Discarded,
        Some(_) => CurrentStatus::Found,
    };
    let path = choice.file.as_ref().map(|file| file.path().to_owned());
    tracing::info!(?status, ?path, "chose the current checkpoint");
    let (reason, candidates, file) = (choice.reason, choice.candidates, choice.file);
    let mut warnings = warnings(project, &[]);
    if request.name.is_none() {
        warnings.extend(newer_unread_file(project, file.as_ref()));
    }
    Ok(Current { status, path, reason, candidates, warnings, file })
}

/// The newest file in a folder of handoffs may be one that we cannot read.
fn newer_unread_file(project: &Project, chosen: Option<&File>) -> Option<String> {
    let workspace = project.workspace;
    // After a checkout all files are equally new, so a date in the name tells more.
    let is_newer = |path: &PathBuf| {
        let Some(chosen) = chosen else { return true };
        match (FileName::parse(file_name(path), chosen.format()).time, chosen.updated()) {
            (Some(named), Some(updated)) => {
                named.naive() > chosen.name.time.map_or(updated.naive_local(), |own| own.naive())
            }
            _ => modified(path)
                .zip(modified(chosen.path()))
                .is_some_and(|(own, other)| own - other > TimeDelta::minutes(1)),
        }
    };
    let is_unread =
        |path: &PathBuf| !matches!(workspace.open(&workspace.locate(path), &mut Parser::default()), Ok(Some(_)));
    let newest = workspace.take_documents().into_iter().rev().filter(is_newer).take(20).find(is_unread)?;
    let age = if chosen.is_some() { "is newer, but" } else { "lies among handoffs, but" };
    Some(format!("{} {age} could not be read as a checkpoint", workspace.environment.display(&newest)))
}
