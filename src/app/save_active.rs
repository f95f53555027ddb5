//! Save in an editor, which brings no content: the text is what the user has typed.

use std::path::Path;

use super::{CurrentRequest, CurrentStatus, current};
use crate::checkpoint::{Checkpoint, Schema};
use crate::formats::{Filler, LATEST};
use crate::handoff::{Listed, Project, Written};
use crate::syntax::Parser;
use crate::workspace::{Error, File, Result};

/// What a save without content is about.
pub enum Meant {
    /// The checkpoint in front of the user, with the text to write.
    Active(File),
    /// Another one, which the user is to bring up to date first. Stamping its old text would hide its drift.
    Current(File),
    Several(Vec<Listed>),
    /// The project has checkpoints, but all are closed.
    Nothing,
    Draft,
}

/// `is_unsaved` tells whether the editor's text of a file is newer than the disk's.
pub fn meant(
    project: &Project,
    active: Option<&File>,
    format: Option<&str>,
    is_unsaved: impl Fn(&Path) -> bool,
) -> Result<Meant> {
    if let Some(active) = active.filter(|file| format.is_none_or(|id| id == file.format().id)) {
        // Text that is not newer is behind the disk, and the editor is about to reload it.
        let stored = if is_unsaved(active.path()) {
            None
        } else {
            project.workspace.open(&active.location, &mut Parser::default())?
        };
        let file = behind_latest(project, stored.unwrap_or_else(|| active.with_text(active.checkpoint.text.clone())));
        refuse_other_schema(&file)?;
        if !project.workspace.has_successor(&file) {
            return Ok(Meant::Active(file));
        }
    }
    let found = current(project, &CurrentRequest { name: None, format: format.map(str::to_owned) })?;
    Ok(match (found.status, found.file) {
        (CurrentStatus::Ambiguous, Some(_)) => Meant::Several(found.candidates),
        (CurrentStatus::Found | CurrentStatus::DeprecatedSchema, Some(file)) if file.knows_project => {
            refuse_other_schema(&file)?;
            Meant::Current(file)
        }
        _ if project.list(false)?.0.iter().any(|entry| entry.closed && format.is_none_or(|id| id == entry.format)) => {
            Meant::Nothing
        }
        _ => Meant::Draft,
    })
}

fn refuse_other_schema(file: &File) -> Result<()> {
    match file.checkpoint.schema {
        Schema::Old => Err(Error::OldSchema(file.path().to_owned())),
        Schema::Unknown => Err(Error::WouldReplaceUnknown(file.path().to_owned())),
        Schema::Current | Schema::Blank => Ok(()),
    }
}

/// A `LATEST.md` that was a copy and has been edited is meant as the file of the same time.
fn behind_latest(project: &Project, file: File) -> File {
    let workspace = project.workspace;
    if file.location.file_name() != LATEST || !file.format().is_chain() {
        return file;
    }
    let history = workspace.history(file.location.bound(), file.folder(), file.format());
    let newest = history.newest().map(|newest| workspace.locate(&file.folder().join(&newest.name)));
    match newest.and_then(|location| workspace.open(&location, &mut Parser::default()).ok()?) {
        Some(newest) if newest.checkpoint.written_time() == file.checkpoint.written_time() => {
            newest.with_text(file.checkpoint.text)
        }
        _ => file,
    }
}

/// An empty file gets its format's template.
pub fn stamp(project: &Project, file: &File) -> Result<Written> {
    let mut written = if file.checkpoint.schema == Schema::Blank {
        let filler = Filler::new(project.now, file.name.time, &file.name.slug);
        project.restamp(&file.with_text(file.format().template_text(&filler)))?
    } else {
        let reopened = Checkpoint::read(file.checkpoint.text.as_str(), file.format()).reopened();
        project.restamp(&file.with_text(reopened.text))?
    };
    if file.checkpoint.closing_comment().is_some() {
        written.warnings.push("it was closed, and is open again".to_owned());
    }
    Ok(written)
}

/// A draft must not take the place of a `.checkpoint` that could be migrated.
pub fn refuse_old_session(project: &Project) -> Result<()> {
    let location = project.workspace.locate(&project.root.join(".checkpoint"));
    match project.workspace.open(&location, &mut Parser::default()) {
        Ok(Some(file)) => refuse_other_schema(&file),
        // The write reports a file that cannot be read.
        Ok(None) | Err(_) => Ok(()),
    }
}
