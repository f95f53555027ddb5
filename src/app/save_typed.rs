//! Save in an editor, which may bring no content: the text is then what the user has typed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::save::{finish, only_stop_servers, write};
use super::target::resolve;
use super::{CurrentRequest, CurrentStatus, SaveOutcome, SaveRequest, Saved, current};
use crate::checkpoint::Schema;
use crate::formats::{Filler, LATEST, Update};
use crate::handoff::saving::{self, Start, Written};
use crate::handoff::{Dialogue, Listed, Project};
use crate::syntax::Parser;
use crate::workspace::{Error, File, Result};

/// What an editor has before the user.
pub struct Typed<'a> {
    /// The checkpoint that the user is looking at, as it is typed.
    pub active: Option<&'a File>,
    /// The files with unsaved changes that have changed on disk too.
    pub conflicting: &'a HashSet<PathBuf>,
}

/// With content, it is a save like any other, to the active checkpoint. Without any, it stamps that or makes a draft.
pub fn save_typed(
    project: &Project,
    request: &mut SaveRequest,
    typed: &Typed,
    dialogue: &dyn Dialogue,
) -> Result<Saved> {
    let (has_content, is_plain) = (request.has_content(), !request.add && !request.draft);
    project.evidence.trackers.request(request.tracker);
    // An editor saves too often to ask each time.
    let comments = request.tracker && project.evidence.trackers.are_on(project.workspace);
    if !has_content && is_plain && request.topic.is_none() && (request.stop_servers.is_none() || typed.active.is_some())
    {
        let is_unsaved = |path: &Path| request.unsaved.contains(path);
        match meant(project, typed.active, request.format.as_deref(), is_unsaved)? {
            Meant::Active(file) if typed.conflicting.contains(file.path()) => {
                return Err(Error::Changed(file.path().to_owned()));
            }
            Meant::Active(file) => {
                let stamped = stamp(project, &file)?;
                let outcome = SaveOutcome::Restamped {
                    before: file.checkpoint.text,
                    after: stamped.file.checkpoint.text.clone(),
                };
                return Ok(Saved { outcome, ..finish(project, request, stamped, comments, dialogue)? });
            }
            Meant::Current(file) => return Ok(to_update(&file)),
            Meant::Several(candidates) => return Ok(Saved { candidates, ..Saved::default() }),
            Meant::Nothing => return Ok(Saved::default()),
            Meant::Draft => {}
        }
    }
    let active =
        typed.active.filter(|file| file.format().storage.is_some() && file.checkpoint.schema == Schema::Current);
    request.current = active.map(|file| file.path().to_owned());
    if !has_content && !request.add && request.stop_servers.is_none() {
        // A stamp on text that is there already would hide its drift.
        if let Some(file) = stored_for_topic(project, request)?.filter(|_| is_plain) {
            return Ok(to_update(&file));
        }
        request.draft = true;
    }
    request.add |= has_content && active.is_some() && request.topic.is_none();
    match write(project, request)? {
        Some(written) => finish(project, request, written, comments, dialogue),
        None => only_stop_servers(project, request, dialogue),
    }
}

fn to_update(file: &File) -> Saved {
    Saved { format: Some(file.format().id.clone()), ..Saved::to_update(file.path().to_owned()) }
}

/// The file that a draft would be written into, if it has text already. Fails if a draft would replace an old schema.
fn stored_for_topic(project: &Project, request: &SaveRequest) -> Result<Option<File>> {
    let target = resolve(project, &request.wish(), &request.writing())?;
    if target.format.has_old_schema {
        refuse_old_session(project)?;
    }
    let is_series = target.format.storage.as_ref().is_some_and(|storage| storage.update == Update::Successor);
    Ok(match target.start {
        Start::Itself(file) => Some(file),
        Start::After(file) if !is_series => Some(file),
        _ => None,
    })
}

/// What a save without content is about.
enum Meant {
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
fn meant(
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
fn stamp(project: &Project, file: &File) -> Result<Written> {
    let mut written = if file.checkpoint.schema == Schema::Blank {
        let filler = Filler::new(project.now, file.name.time, &file.name.slug);
        saving::restamp(project, &file.with_text(file.format().template_text(&filler)))?
    } else {
        saving::restamp(project, file)?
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
