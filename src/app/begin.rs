//! A new checkpoint, which takes over what the current one leaves open; and the formats to choose from.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::new_file::separate_file;
use super::save_typed::refuse_old_session;
use super::target::{default_format, refuse_unsaved};
use super::{CurrentRequest, CurrentStatus, Saved, current};
use crate::checkpoint::{Entry, debt};
use crate::formats::{Base, DOCS, Format, Role};
use crate::handoff::saving::{self, Writing};
use crate::handoff::{Body, Content, ContentSection, Project, extract};
use crate::syntax::Parser;
use crate::workspace::slug::slug;
use crate::workspace::{Error, File, Result, refuse_invalid};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BeginRequest {
    /// It is the first wording of the goal too.
    pub topic: String,
    pub format: Option<String>,
    /// Replace the file of a format that has only one.
    pub force: bool,
    /// Files that an editor holds with unsaved changes.
    #[serde(skip)]
    pub unsaved: HashSet<PathBuf>,
}

#[derive(Serialize)]
pub struct WritableFormat {
    pub id: String,
    /// Where its files go, for people.
    pub place: String,
}

#[derive(Serialize)]
pub struct Formats {
    pub formats: Vec<WritableFormat>,
    /// The one that the project uses or has configured, if any.
    pub used: Option<String>,
}

pub fn formats(project: &Project) -> Result<Formats> {
    let config = project.workspace.config(&project.root)?;
    let docs = config.docs().join("/");
    let describe = |format: &Arc<Format>| {
        let storage = format.storage.as_ref()?;
        let base = (storage.base == Base::Handoffs).then_some("$HANDOFFS");
        let folders = storage.folder.iter().map(|part| if part == DOCS { &docs } else { part }).map(String::as_str);
        let name = if storage.name.contains('{') { "" } else { &storage.name };
        let parts: Vec<&str> = base.into_iter().chain(folders).chain([name]).collect();
        Some(WritableFormat { id: format.id.clone(), place: parts.join("/") })
    };
    let used = format_in_use(project, predecessor(project)?.as_ref())?.map(|format| format.id.clone());
    Ok(Formats { formats: config.formats().filter_map(describe).collect(), used })
}

fn predecessor(project: &Project) -> Result<Option<File>> {
    let found = current(project, &CurrentRequest::default())?;
    Ok(found.file.filter(|file| found.status == CurrentStatus::Found && file.knows_project))
}

fn format_in_use(project: &Project, predecessor: Option<&File>) -> Result<Option<Arc<Format>>> {
    let configured = project.workspace.config(&project.root)?.default_format();
    let used = configured.or(predecessor.map(|file| Arc::clone(file.format()))).or_else(|| project.newest_format());
    Ok(used.filter(|format| format.storage.is_some()))
}

pub fn begin(project: &Project, request: &BeginRequest) -> Result<Saved> {
    let topic = request.topic.trim();
    if topic.is_empty() {
        return Err(Error::Refused("a new checkpoint needs a topic".into()));
    }
    let predecessor = predecessor(project)?;
    if let Some(file) = predecessor.as_ref().filter(|file| request.unsaved.contains(file.path())) {
        return Err(Error::UnsavedEdits(file.path().to_owned()));
    }
    let format = match (&request.format, format_in_use(project, predecessor.as_ref())?) {
        (Some(id), _) => project.workspace.config(&project.root)?.format(id)?,
        (None, Some(used)) => used,
        (None, None) => default_format(project)?,
    };
    let mut content = Content::default();
    content.add_values(Role::Goal, vec![topic.to_owned()]);
    if let Some(file) = &predecessor {
        refuse_invalid("carry work over from", file.path(), file.encoding)?;
        content.sections.extend(open_work(file));
    }
    if format.has_old_schema {
        refuse_old_session(project)?;
        content.sections.extend(private_notes(project));
    }
    let writing = Writing { content, is_draft: true, ..Writing::default() };
    // In a topic, a slash is a word's; in a file's name it would be a folder's.
    let slug = slug(Some(&topic.replace(['/', '\\', '.'], " ")), None, None)?;
    let resolve =
        || refuse_unsaved(separate_file(project, &format, &slug, project.now, request.force)?, &request.unsaved);
    Ok(Saved::of(project, saving::write(project, &writing, resolve)?))
}

/// Each item with those below it.
fn open_work(file: &File) -> Vec<ContentSection> {
    // A secret that was written down once is not spread to a second file.
    let checkpoint = &file.with_text(file.checkpoint.masked().to_owned()).checkpoint;
    let section = |role, entries: Vec<Entry>| {
        let items: Vec<String> = debt::outermost(entries).iter().map(|entry| checkpoint.as_item(entry)).collect();
        (!items.is_empty()).then(|| ContentSection::of_role(role, Body::Markdown(items.join("\n"))))
    };
    [
        section(Role::Next, checkpoint.next_steps()),
        section(Role::Blocked, checkpoint.open_entries(Role::Blocked)),
        section(Role::Debt, checkpoint.open_debt()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A scratchpad outlasts the work that it was begun for.
fn private_notes(project: &Project) -> Vec<ContentSection> {
    let location = project.workspace.locate(&project.root.join(".checkpoint"));
    let Ok(Some(file)) = project.workspace.open(&location, &mut Parser::default()) else { return Vec::new() };
    extract(&file.checkpoint).sections.into_iter().filter(|section| section.role == Some(Role::Notes)).collect()
}
