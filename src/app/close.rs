//! `close`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::request::warnings;
use super::{CurrentRequest, CurrentStatus, current};
use crate::handoff::{Listed, Project, originals_of, refuse_forks, saving, uses};
use crate::workspace::{Error, Result, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CloseRequest {
    /// By default, the current checkpoint.
    pub name: Option<String>,
    pub format: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Closed {
    /// `None` if no one checkpoint was meant.
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    /// False if it was closed already.
    pub changed: bool,
    /// What `resume` would pick now.
    #[serde(serialize_with = "serialize::optional_path")]
    pub current: Option<PathBuf>,
    pub reason: Option<String>,
    pub candidates: Vec<Listed>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn close(project: &Project, request: &CloseRequest) -> Result<Closed> {
    let found = current(project, &CurrentRequest { name: request.name.clone(), format: request.format.clone() })?;
    let mut closed = Closed { reason: found.reason, warnings: found.warnings, ..Closed::default() };
    let file = match (found.status, found.file) {
        (CurrentStatus::DeprecatedSchema, Some(file)) => return Err(Error::OldSchema(file.path().to_owned())),
        (CurrentStatus::Found | CurrentStatus::Discarded, Some(file)) => file,
        _ => return Ok(Closed { candidates: found.candidates, ..closed }),
    };
    if request.name.is_none() && !file.knows_project {
        return Err(Error::file("close", file.path(), "it is another project's; name it to close it"));
    }
    if file.checkpoint.closing_comment().is_none() {
        refuse_forks(project, "close", &file)?;
        let replaced = saving::close(project, &file)?;
        uses::note_save(project, replaced.file.as_ref().unwrap_or(&file));
        // In the file too, so that no clone offers it.
        for original in originals_of(project, &file) {
            closed.warnings.extend(saving::close(project, &original).err().map(|error| error.to_string()));
        }
        (closed.changed, closed.backup) = (true, replaced.backup);
        closed.warnings.extend(replaced.warnings.into_iter().chain(warnings(project, &[])));
        closed.current = current(project, &CurrentRequest::default()).ok().and_then(|next| next.path);
    }
    Ok(Closed { path: Some(file.path().to_owned()), ..closed })
}
