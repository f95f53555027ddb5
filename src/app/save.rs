//! `save`.

use std::path::PathBuf;

use serde::Serialize;

use super::request::warnings;
use super::target::{refuse_unsaved, resolve};
use super::{Checked, Placed, SaveRequest};
use crate::checkpoint::suspicious;
use crate::formats::Role;
use crate::handoff::saving::{self, Written};
use crate::handoff::{Dialogue, Listed, Project, ServerReport, SetAside, TicketComment, task_name};
use crate::workspace::{Error, Result, serialize};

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
    pub topic: Option<String>,
    /// The open task that this new one has followed.
    pub set_aside: Option<SetAside>,
    /// The steps that are still open, as `resume` would number them.
    pub next: Vec<String>,
    /// What the checkpoint said, and no longer says.
    pub removed: Vec<String>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub findings: Vec<Placed>,
    pub servers: ServerReport,
    pub warnings: Vec<String>,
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

    pub(super) fn of(project: &Project, written: Written) -> Self {
        let (file, summary) = (&written.file, project.summarise(&written.file));
        let unlisted = summary.unsure.iter().map(|why| format!("the open steps are not listed, since {why}")).collect();
        Self {
            path: Some(file.path().to_owned()),
            format: Some(file.format().id.clone()),
            topic: task_name(project, file),
            set_aside: written.set_aside,
            next: summary.next,
            removed: written.removed.iter().map(|text| suspicious::withheld(text)).collect(),
            backup: written.backup,
            findings: Checked::new(file, &project.findings(file), &project.workspace.environment).findings,
            outcome: SaveOutcome::Written,
            warnings: [written.warnings, unlisted, warnings(project, &[])].concat(),
            ..Self::default()
        }
    }
}

pub fn save(project: &Project, request: &SaveRequest, dialogue: &dyn Dialogue) -> Result<Saved> {
    let Some(written) = write(project, request)? else { return only_stop_servers(project, request, dialogue) };
    project.evidence.trackers.request(request.tracker);
    finish(project, request, written, project.evidence.trackers.are_on(project.workspace), dialogue)
}

/// `None` if there is nothing to save.
pub(super) fn write(project: &Project, request: &SaveRequest) -> Result<Option<Written>> {
    if !request.has_content() && !request.draft {
        return Ok(None);
    }
    let (wish, writing) = (request.wish(), request.writing());
    saving::write(project, &writing, || refuse_unsaved(resolve(project, &wish, &writing)?, &request.unsaved)).map(Some)
}

/// What follows the write: the comment in the tracker, and stopping the dev servers.
pub(super) fn finish(
    project: &Project,
    request: &SaveRequest,
    mut written: Written,
    comments: bool,
    dialogue: &dyn Dialogue,
) -> Result<Saved> {
    let records_servers = written.file.format().section_for(Role::Servers).is_some();
    written.warnings.splice(..0, request.warnings(written.file.format()));
    let mut comment = None;
    if comments {
        comment = project.comment_on_plan(&written.file, request.yes, dialogue, &mut written.warnings);
        if comment.is_none() && request.tracker {
            written.warnings.push("no comment was posted: its plan names no issue that may be contacted".to_owned());
        }
    }
    let mut saved = Saved { comment, ..Saved::of(project, written) };
    if let Some(ports) = &request.stop_servers {
        let stopped =
            if records_servers { project.stop_servers(true, ports, dialogue) } else { Err(Error::ServersNotRecorded) };
        match stopped {
            Ok(report) => saved.servers = report,
            Err(error) => saved.failure = Some(error),
        }
        saved.warnings.extend(warnings(project, &[]));
    }
    Ok(saved)
}

pub(super) fn only_stop_servers(project: &Project, request: &SaveRequest, dialogue: &dyn Dialogue) -> Result<Saved> {
    let mut saved = Saved::default();
    let Some(ports) = &request.stop_servers else { return Ok(saved) };
    let mut problems = Vec::new();
    saved.path = project.record_servers(&mut problems)?;
    saved.servers = project.stop_servers(saved.path.is_some(), ports, dialogue)?;
    saved.outcome = SaveOutcome::OnlyServers;
    saved.warnings = [problems, warnings(project, &[])].concat();
    Ok(saved)
}
