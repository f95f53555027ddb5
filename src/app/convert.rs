//! `convert`.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::diff::diff;
use super::request::warnings;
use super::{Checked, Placed};
use crate::checkpoint::Schema;
use crate::handoff::{Project, Writing};
use crate::syntax::Parser;
use crate::workspace::{Error, Result, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConvertRequest {
    /// Absolute.
    pub path: PathBuf,
    pub to: String,
    /// Show the new file, and write nothing.
    pub diff: bool,
    /// Copy private notes too.
    pub notes: bool,
    /// Replace the file of a format that has only one.
    pub force: bool,
    /// Files that an editor holds with unsaved changes.
    #[serde(skip)]
    pub unsaved: HashSet<PathBuf>,
}

#[derive(Serialize)]
pub struct Converted {
    /// The new file.
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    pub format: String,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub diff: Option<String>,
    pub findings: Vec<Placed>,
    pub warnings: Vec<String>,
}

pub fn convert(project: &Project, request: &ConvertRequest) -> Result<Converted> {
    let workspace = project.workspace;
    let format = workspace.config(&project.root)?.format(&request.to)?;
    let location = workspace.locate_target(&request.path);
    let source = project.open(&location, &mut Parser::default())?;
    let source =
        source.ok_or_else(|| Error::file("convert", &request.path, "it is not a checkpoint by its name and place"))?;
    source.refuse_data("convert")?;
    match source.checkpoint.schema {
        Schema::Current => {}
        Schema::Old => return Err(Error::OldSchema(request.path.clone())),
        Schema::Unknown | Schema::Blank => {
            return Err(Error::file("convert", &request.path, "it is empty, or in no known schema"));
        }
    }
    if source.format().id == format.id {
        return Err(Error::file("convert", &request.path, format!("it is in the format {} already", format.id)));
    }
    let (writing, left_out) = project.copy_of(&source, &format, request.notes);
    let written = project.write(
        &format,
        &Writing {
            is_preview: request.diff,
            replaces_unknown: request.force,
            unsaved: request.unsaved.clone(),
            ..writing
        },
    )?;
    let written =
        written.ok_or_else(|| Error::file("convert", &request.path, "it has no text but for its private notes"))?;

    let (file, environment) = (&written.file, &workspace.environment);
    let old = || workspace.read(&file.location).map(|(text, _)| text).unwrap_or_default();
    let findings =
        if request.diff { Vec::new() } else { Checked::new(file, &project.findings(file), environment).findings };
    Ok(Converted {
        path: file.path().to_owned(),
        format: format.id.clone(),
        diff: request.diff.then(|| diff(&environment.display(file.path()), &old(), &file.checkpoint.text)),
        findings,
        backup: written.backup,
        warnings: [Vec::from_iter(left_out), written.warnings, warnings(project, &[])].concat(),
    })
}
