//! `convert`.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::diff::diff;
use super::new_file::separate_file;
use super::request::warnings;
use super::target::refuse_unsaved;
use super::{Checked, Placed};
use crate::checkpoint::Schema;
use crate::handoff::{Project, SetAside, note_move, refuse_forks, saving, topic_of};
use crate::syntax::Parser;
use crate::workspace::slug::slug;
use crate::workspace::{Error, Result, refuse_invalid, serialize};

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
    pub set_aside: Option<SetAside>,
    pub diff: Option<String>,
    /// The source has private notes, which were left out.
    pub notes_skipped: bool,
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
    refuse_invalid("convert", &request.path, source.encoding)?;
    refuse_forks(project, "convert", &source)?;
    let (writing, left_out) = saving::copy_of(project, &source, &format, request.notes);
    if writing.content.is_empty() {
        return Err(Error::file("convert", &request.path, "it has no text but for its private notes"));
    }
    let is_named_by_topic = source.name.time.is_some() && source.name.slug.contains(char::is_alphanumeric);
    let topic = topic_of(project, &source)
        .or_else(|| is_named_by_topic.then(|| source.name.slug.replace(['/', '\\', '.'], "-")));
    let stamp = writing.inherited.as_ref().map(|inherited| inherited.stamp.clone()).unwrap_or_default();
    let slug = slug(topic.as_deref(), writing.content.goal.as_deref(), stamp.branch.as_deref())?;
    let resolve =
        || refuse_unsaved(separate_file(project, &format, &slug, stamp.time, request.force)?, &request.unsaved);
    let written = if request.diff {
        saving::preview(project, &writing, &resolve()?)?
    } else {
        let mut written = saving::write(project, &writing, resolve)?;
        written.warnings.extend(note_move(project, &source, &written.file).err().map(|error| error.to_string()));
        written
    };

    let (file, environment) = (&written.file, &workspace.environment);
    let old = || workspace.read(&file.location).map(|(text, _)| text).unwrap_or_default();
    let findings =
        if request.diff { Vec::new() } else { Checked::new(file, &project.findings(file), environment).findings };
    Ok(Converted {
        path: file.path().to_owned(),
        format: format.id.clone(),
        diff: request.diff.then(|| diff(&environment.display(file.path()), &old(), &file.checkpoint.text)),
        findings,
        notes_skipped: left_out.is_some(),
        backup: written.backup,
        set_aside: written.set_aside,
        warnings: [Vec::from_iter(left_out), written.warnings, warnings(project, &[])].concat(),
    })
}
