//! `save`.

use schemars::JsonSchema;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::request::{ports, texts, warnings};
use super::save_active::{self, Meant};
use super::{Checked, CurrentRequest, Placed, current};
use crate::formats::{Format, Role, Update};
use crate::handoff::{Content, Dialogue, Listed, Ports, Project, ServerReport, TicketComment, Writing, Written};

use crate::text::is_blank;
use crate::workspace::{Error, File, Result, serialize};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SaveRequest {
    /// Names the piece of work, where a project has several.
    pub topic: Option<String>,
    /// A format's id, such as session, handoff or timestamped.
    pub format: Option<String>,
    /// Who is saving, for formats that record it.
    pub agent: Option<String>,
    /// Such as IN_PROGRESS, BLOCKED or COMPLETED, for formats that record it.
    pub status: Option<String>,
    pub project: Option<String>,
    pub duration: Option<String>,
    /// Continue the current checkpoint, and replace none of it.
    pub add: bool,
    pub draft: bool,
    pub force: bool,
    /// Bring the plan's issue up to date with a comment.
    pub tracker: bool,
    /// Post that comment without asking.
    pub yes: bool,
    #[serde(alias = "stopservers", deserialize_with = "ports")]
    #[schemars(skip)]
    pub stop_servers: Option<Ports>,
    /// What the work is meant to achieve.
    #[serde(deserialize_with = "texts")]
    pub goal: Vec<String>,
    /// Where the work stands, above all what is broken or untested.
    #[serde(deserialize_with = "texts")]
    pub state: Vec<String>,
    /// What was finished. An item that names an open step closes it.
    #[serde(deserialize_with = "texts")]
    pub done: Vec<String>,
    /// The next steps, each concrete enough for a stranger.
    #[serde(deserialize_with = "texts")]
    pub next: Vec<String>,
    /// Steps that go before all others, such as those that the user has asked for.
    #[serde(deserialize_with = "texts")]
    pub first: Vec<String>,
    /// What cannot proceed, and why.
    #[serde(deserialize_with = "texts")]
    pub blocked: Vec<String>,
    /// Decisions, constraints and dead ends, each with its reason.
    #[serde(alias = "decisions", deserialize_with = "texts")]
    pub decision: Vec<String>,
    /// Shortcuts that still need repair.
    #[serde(deserialize_with = "texts")]
    pub debt: Vec<String>,
    /// Debt items that are resolved, each by a unique part of its text.
    #[serde(deserialize_with = "texts")]
    pub resolve: Vec<String>,
    /// Paths that matter, each optionally followed by why.
    #[serde(alias = "files", deserialize_with = "texts")]
    pub file: Vec<String>,
    /// The id, path or URL of a plan.
    #[serde(alias = "plans", deserialize_with = "texts")]
    pub plan: Vec<String>,
    /// What was tested, and the result.
    #[serde(alias = "tests", deserialize_with = "texts")]
    pub test: Vec<String>,
    /// Anything else.
    #[serde(alias = "notes", deserialize_with = "texts")]
    pub note: Vec<String>,
    /// The checkpoint to go on from, in place of the current one.
    #[serde(skip)]
    pub continues: Option<PathBuf>,
    /// Content as Markdown, which the front end has read.
    #[serde(skip)]
    pub markdown: Option<String>,
    /// The checkpoint that the user is looking at in an editor, as it is typed.
    #[serde(skip)]
    pub active: Option<File>,
    /// Files that an editor holds with unsaved changes.
    #[serde(skip)]
    pub unsaved: HashSet<PathBuf>,
    /// Those of them that have changed on disk too.
    #[serde(skip)]
    pub conflicting: HashSet<PathBuf>,
    /// There, a save needs no content.
    #[serde(skip)]
    pub is_from_an_editor: bool,
}

impl SaveRequest {
    fn values(&self) -> [(Role, &Vec<String>); 10] {
        [
            (Role::Goal, &self.goal),
            (Role::State, &self.state),
            (Role::Done, &self.done),
            (Role::Blocked, &self.blocked),
            (Role::Decisions, &self.decision),
            (Role::Debt, &self.debt),
            (Role::Files, &self.file),
            (Role::Plans, &self.plan),
            (Role::Tests, &self.test),
            (Role::Notes, &self.note),
        ]
    }

    pub fn has_content(&self) -> bool {
        let values = self.values().into_iter().flat_map(|(_, values)| values);
        values
            .chain(&self.first)
            .chain(&self.next)
            .chain(&self.resolve)
            .chain(&self.markdown)
            .any(|text| has_text(text))
    }

    fn is_about_the_typed_text(&self) -> bool {
        let asks_for_a_file = self.has_content() || self.topic.is_some() || self.draft || self.add;
        self.is_from_an_editor && !asks_for_a_file && (self.stop_servers.is_none() || self.active.is_some())
    }

    fn is_empty_draft(&self) -> bool {
        self.is_from_an_editor && !self.has_content() && !self.add && self.stop_servers.is_none()
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();

        if self
            .markdown
            .as_ref()
            .is_some_and(|text| text.trim_start().starts_with("# Session checkpoint") && text.contains("## Notes"))
            && self.format.as_ref().is_some_and(|id| id != "session")
        {
            warnings.push(
                "the private Notes of a .checkpoint were copied too; converting it leaves them out, and keeps its age"
                    .to_owned(),
            );
        }
        if !self.resolve.iter().all(|part| has_text(part)) {
            warnings.push("a blank text names no debt item, so it resolved none".to_owned());
        }
        warnings
    }
}

fn has_text(text: &str) -> bool {
    !text.trim_matches(is_blank).is_empty()
}

#[derive(Default, PartialEq, Eq)]
pub enum SaveOutcome {
    #[default]
    NothingToSave,
    Written,
    /// Without content, dev servers were recorded and stopped.
    OnlyServers,
    /// The active checkpoint was only stamped.
    Restamped {
        before: String,
        after: String,
    },
    /// Nothing was written. The path is that of the current checkpoint, for the user to update.
    ToUpdate,
}

impl Serialize for SaveOutcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::NothingToSave => "nothing",
            Self::Written => "written",
            Self::OnlyServers => "servers",
            Self::Restamped { .. } => "stamped",
            Self::ToUpdate => "to_update",
        })
    }
}

/// With nothing saved, the same keys hold nothing.
#[derive(Default, Serialize)]
pub struct Saved {
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    pub format: Option<String>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub findings: Vec<Placed>,
    pub servers: ServerReport,
    pub warnings: Vec<String>,
    /// The warnings again, under the key that they had first.
    remarks: Vec<String>,
    pub outcome: SaveOutcome,
    pub comment: Option<TicketComment>,
    /// Where a save without content could mean several checkpoints.
    pub candidates: Vec<Listed>,
    /// The file was saved, but its dev servers could not be stopped.
    #[serde(skip)]
    pub failure: Option<Error>,
}

impl Saved {
    pub fn to_update(path: PathBuf) -> Self {
        Self { path: Some(path), outcome: SaveOutcome::ToUpdate, ..Self::default() }
    }

    fn to_update_file(file: &File) -> Self {
        Self { format: Some(file.format().id.clone()), ..Self::to_update(file.path().to_owned()) }
    }

    pub(super) fn of(project: &Project, written: Written) -> Self {
        let file = &written.file;
        let mut saved = Self {
            path: Some(file.path().to_owned()),
            format: Some(file.format().id.clone()),
            backup: written.backup,
            findings: Checked::new(file, &project.findings(file), &project.workspace.environment).findings,
            outcome: SaveOutcome::Written,
            ..Self::default()
        };
        saved.warn([written.warnings, warnings(project, &[])].concat());
        saved
    }

    pub fn warn(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings);
        self.remarks.clone_from(&self.warnings);
    }
}

pub fn save(project: &Project, request: &SaveRequest, dialogue: &dyn Dialogue) -> Result<Saved> {
    let (mut written, mut outcome) = (None, SaveOutcome::Written);
    if request.is_about_the_typed_text() {
        let is_unsaved = |path: &Path| request.unsaved.contains(path);
        match save_active::meant(project, request.active.as_ref(), request.format.as_deref(), is_unsaved)? {
            Meant::Active(file) if request.conflicting.contains(file.path()) => {
                return Err(Error::Changed(file.path().to_owned()));
            }
            Meant::Active(file) => {
                let stamped = written.insert(save_active::stamp(project, &file)?);
                outcome = SaveOutcome::Restamped {
                    before: file.checkpoint.text,
                    after: stamped.file.checkpoint.text.clone(),
                };
            }
            Meant::Current(file) => return Ok(Saved::to_update_file(&file)),
            Meant::Several(candidates) => return Ok(Saved { candidates, ..Saved::default() }),
            Meant::Nothing => return Ok(Saved::default()),
            Meant::Draft => {}
        }
    }
    if written.is_none()
        && request.is_empty_draft()
        && request.topic.is_some()
        && !request.draft
        && let Some(file) = stored_for_topic(project, request)?
    {
        return Ok(Saved::to_update_file(&file));
    }
    let written = match written {
        Some(written) => Some(written),
        None => write(project, request, false)?,
    };
    let Some(mut written) = written else { return only_stop_servers(project, request, dialogue) };
    let records_servers = written.file.format().section_for(Role::Servers).is_some();
    written.warnings.splice(..0, request.warnings());
    project.evidence.trackers.request(request.tracker);
    let mut comment = None;
    // An editor saves too often to ask each time.
    if (request.tracker || !request.is_from_an_editor) && project.evidence.trackers.are_on(project.workspace) {
        comment = project.comment_on_plan(&written.file, request.yes, dialogue, &mut written.warnings);
        if comment.is_none() && request.tracker {
            written.warnings.push("no comment was posted: its plan names no issue that may be contacted".to_owned());
        }
    }
    let mut saved = Saved { outcome, comment, ..Saved::of(project, written) };
    if let Some(ports) = &request.stop_servers {
        match if records_servers { project.stop_servers(true, ports, dialogue) } else { Err(Error::ServersNotRecorded) }
        {
            Ok(report) => saved.servers = report,
            Err(error) => saved.failure = Some(error),
        }
        saved.warn(warnings(project, &[]));
    }
    Ok(saved)
}

fn only_stop_servers(project: &Project, request: &SaveRequest, dialogue: &dyn Dialogue) -> Result<Saved> {
    let mut saved = Saved::default();
    let Some(ports) = &request.stop_servers else { return Ok(saved) };
    let mut problems = Vec::new();
    saved.path = project.record_servers(&mut problems)?;
    saved.servers = project.stop_servers(saved.path.is_some(), ports, dialogue)?;
    saved.outcome = SaveOutcome::OnlyServers;
    saved.warn([problems, warnings(project, &[])].concat());
    Ok(saved)
}

/// With `add`, that of the current checkpoint. Otherwise also a hint, if the project uses another than the default.
fn format_of(project: &Project, request: &SaveRequest, active: Option<&File>) -> Result<(Arc<Format>, Option<String>)> {
    if let Some(id) = request.format.as_deref().or(active.map(|file| &*file.format().id)) {
        return Ok((project.format_to_save(Some(id))?, None));
    }
    if request.add {
        let named = request
            .topic
            .as_ref()
            .and_then(|topic| current(project, &CurrentRequest { name: Some(topic.clone()), format: None }).ok()?.file);
        let file = match named {
            Some(file) => Some(file),
            None => current(project, &CurrentRequest::default())?.file,
        };
        if let Some(file) = file.filter(|file| file.knows_project) {
            return Ok((Arc::clone(file.format()), None));
        }
        if request.goal.is_empty()
            && let Some(closed) =
                project.list(false)?.0.first().filter(|newest| newest.closed && !newest.path.ends_with(".checkpoint"))
        {
            return Err(Error::file("add to", &closed.path, "it is closed; give a goal to begin new work"));
        }
    }
    let format = project.format_to_save(None)?;
    let is_first = format.is_personal
        && !project.root.join(".checkpoint").exists()
        && project.workspace.config(&project.root)?.default_format().is_none();
    let used =
        if is_first { project.newest_format().filter(|used| !used.is_native && used.storage.is_some()) } else { None };
    let hint = used.map(|used| {
        format!(
            "this project has checkpoints in the format {}; to write those, save with `add`, or set `format` or `default-format` to {0}",
            used.id
        )
    });
    Ok((format, hint))
}

/// The file that a draft for a topic would land in, if it has text already. A stamp would hide that text's drift.
fn stored_for_topic(project: &Project, request: &SaveRequest) -> Result<Option<File>> {
    let is_the_only_file = |file: &File| {
        file.knows_project && file.format().storage.as_ref().is_some_and(|storage| storage.update == Update::Current)
    };
    if request.format.is_none()
        && let Some(file) = current(project, &CurrentRequest::default())?.file.filter(is_the_only_file)
    {
        return Ok(Some(file));
    }
    let previewed = write(project, request, true)?.map(|written| written.file);
    Ok(previewed.filter(|file| file.path().metadata().is_ok_and(|stored| stored.len() > 0)))
}

fn write(project: &Project, request: &SaveRequest, is_preview: bool) -> Result<Option<Written>> {
    let active = request.active.as_ref().filter(|file| {
        file.format().storage.is_some() && request.format.as_ref().is_none_or(|id| *id == file.format().id)
    });
    let (format, hint) = format_of(project, request, active)?;
    let is_empty_draft = request.is_empty_draft();
    if is_empty_draft && format.has_old_schema {
        save_active::refuse_old_session(project)?;
    }
    let mut content = request.markdown.as_deref().map(|text| Content::from_markdown(text, &format)).unwrap_or_default();
    for (role, values) in request.values() {
        content.add_values(role, values);
    }
    let gives_steps = request.next.iter().any(|step| has_text(step))
        || content.sections.iter().any(|section| section.role == Some(Role::Next));
    content.add_values(Role::Next, &[request.first.as_slice(), &request.next].concat());
    let active_topic = active.filter(|file| file.name.time.is_some()).map(|file| file.name.slug.clone());
    let writing = Writing {
        content,
        resolve: request.resolve.iter().filter(|part| has_text(part)).cloned().collect(),
        first: request.first.iter().filter(|step| has_text(step)).cloned().collect(),
        keeps_steps: !gives_steps,
        continues: request.continues.clone(),
        topic: request.topic.clone().or(active_topic),
        agent: request.agent.clone(),
        status: request.status.clone(),
        project: request.project.clone(),
        duration: request.duration.clone(),
        adds: request.add,
        is_draft: request.draft || is_empty_draft,
        replaces_unknown: request.force,
        is_preview,
        unsaved: request.unsaved.clone(),
        ..Writing::default()
    };
    let mut written = project.write(&format, &writing)?;
    if let Some(written) = &mut written {
        written.warnings.extend(hint);
    }
    Ok(written)
}
