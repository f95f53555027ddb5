//! `resume`: choose, summarise, and carry out the user's decision.

use schemars::JsonSchema;
use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::request::{ports, warnings};
use super::{Checked, CurrentRequest, CurrentStatus, Placed, current, unsaved_sessions};
use crate::checkpoint::Schema;
use crate::evidence::Baseline;
use crate::handoff::{
    Dialogue, Drift, Listed, Outdated, Ports, Project, ServerReport, Summary, UnsavedSession, filed_under,
    fork_warnings, move_warnings, record_resumption, saving, uses,
};
use crate::syntax::Parser;
use crate::syntax::date::{DateTime, age};
use crate::text::{both, printable, some_of};
use crate::workspace::{Error, File, Result, serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Resume,
    Discard,
    Ignore,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Resume,
    Discard,
    Ignore,
    #[default]
    Absent,
    DeprecatedSchema,
    Ambiguous,
    Stale,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ResumeRequest {
    /// A checkpoint's path, its topic or a part of its name. By default, the current one.
    pub name: Option<String>,
    pub message: Option<String>,
    /// Consider only this format.
    pub format: Option<String>,
    /// Accept a briefing that is over two days old, once the user has agreed.
    pub yes: bool,
    /// Given, the user is not asked for one.
    #[schemars(skip)]
    pub decision: Option<Decision>,
    /// Short for the decision to discard.
    pub discard: bool,
    pub record: bool,
    /// Ask the issue tracker about the tickets that it names.
    pub tracker: bool,
    /// Include the file's text.
    pub full: bool,
    /// With `full`, show the summary too.
    pub recap: bool,
    #[serde(alias = "startservers", deserialize_with = "ports")]
    #[schemars(skip)]
    pub start_servers: Option<Ports>,
}

impl ResumeRequest {
    fn given_decision(&self) -> Option<Decision> {
        self.decision.or(self.discard.then_some(Decision::Discard))
    }
}

/// The summary, the drift and the findings are empty until a file is accepted.
#[derive(Default, Serialize)]
pub struct Resumption {
    pub status: Status,
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    pub format: Option<String>,
    pub reason: Option<String>,
    /// The name of the project that it is about, if that is not this one.
    pub other_project: Option<String>,
    #[serde(serialize_with = "serialize::optional_time")]
    pub updated: Option<DateTime>,
    #[serde(flatten)]
    pub summary: Summary,
    pub baseline: Option<Baseline>,
    pub drift: Drift,
    /// The state and the test results, where files have changed since they were written.
    pub outdated: Vec<Outdated>,
    /// Later sessions of agents that changed files and did not save.
    pub unsaved_sessions: Vec<UnsavedSession>,
    pub findings: Vec<Placed>,
    /// What there is to choose from, or else what there was besides.
    pub candidates: Vec<Listed>,
    pub message: Option<String>,
    /// The whole file with its secrets masked, if it was asked for.
    pub text: Option<String>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub recorded: Option<PathBuf>,
    pub servers: ServerReport,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub schema: Option<Schema>,
    /// It is resumed only once the user has agreed.
    #[serde(skip)]
    pub is_stale: bool,
    /// It holds private notes, and can be discarded.
    #[serde(skip)]
    pub is_personal: bool,
    /// What the summary was made from.
    #[serde(skip)]
    pub file: Option<File>,
}

/// `present` shows what would be resumed, before the user is asked for a decision.
pub fn resume(
    project: &Project,
    request: &ResumeRequest,
    dialogue: &dyn Dialogue,
    present: &dyn Fn(&Resumption),
) -> Result<Resumption> {
    if request.start_servers.is_some() && !project.evidence.runner.is_trusted() {
        return Err(Error::Refused("servers are not started in an untrusted workspace".into()));
    }
    project.evidence.trackers.request(request.tracker);
    let mut format = request.format.clone();
    if request.given_decision() == Some(Decision::Discard) && request.name.is_none() {
        // Only `.checkpoint` can be discarded, so that is what the decision is about.
        format.get_or_insert_with(|| "session".to_owned());
    }
    let choose = || current(project, &CurrentRequest { name: request.name.clone(), format });
    let mut found = both(|| project.ask_ahead(), choose).1?;
    if matches!(found.status, CurrentStatus::Ambiguous | CurrentStatus::Absent) {
        found.file = ask_which(project, &found.candidates, found.reason.as_deref(), dialogue)?;
        if found.file.is_some() {
            (found.reason, found.candidates) = (Some("you chose it".to_owned()), Vec::new());
        }
    }
    let mut result = match &found.file {
        Some(file) => accept(project, request, file, dialogue),
        None if found.status == CurrentStatus::Ambiguous => {
            Resumption { status: Status::Ambiguous, ..Default::default() }
        }
        None => {
            Resumption { reason: found.reason.clone().or_else(|| unmerged_checkpoint(project)), ..Default::default() }
        }
    };
    result.reason = result.reason.or(found.reason);
    if let (Some(reason), Some(file)) = (&mut result.reason, &found.file)
        && file.checkpoint.closing_comment().is_some()
    {
        *reason += "; it is closed";
    }
    result.candidates = found.candidates;
    if matches!(result.status, Status::Resume | Status::Absent | Status::Stale) {
        result.unsaved_sessions = unsaved_sessions(project, found.file.as_ref(), None);
    }
    result.message = request.message.clone().filter(|message| !message.trim().is_empty());
    if let Some(file) = &found.file
        && result.status == Status::Resume
    {
        decide(project, request, file, &mut result, dialogue, present)?;
    }
    for warning in found.warnings.into_iter().chain(warnings(project, &[])) {
        if !result.warnings.contains(&warning) {
            result.warnings.push(warning);
        }
    }
    result.file = found.file;
    Ok(result)
}

/// For a project without a checkpoint, whose upstream has one.
pub fn unmerged_checkpoint(project: &Project) -> Option<String> {
    let upstream = project.repository()?.upstream(project.workspace).ok()??;
    let names = printable(&some_of(&upstream.checkpoints));
    upstream.newer_checkpoint.then(|| format!("this branch is behind its upstream, which has the checkpoint {names}"))
}

/// What resuming `file` would tell. Asks nothing and changes nothing.
pub fn describe(project: &Project, file: &File) -> Resumption {
    let ((baseline, drift), findings) = both(|| project.drift(file), || project.findings(file));
    let mut result = Resumption {
        status: Status::Resume,
        summary: project.summarise(file),
        outdated: project.outdated_claims(file, &baseline, &drift),
        baseline: Some(baseline),
        drift,
        findings: Checked::new(file, &findings, &project.workspace.environment).findings,
        ..heading(project, file)
    };
    result.warnings = warnings(project, &[]);
    result.warnings.extend(result.summary.ticket_warnings.clone());
    result.warnings.extend(fork_warnings(project, file));
    result.warnings.extend(move_warnings(project, file));
    result
}

/// An editor names the file that it shows. Its page still tells whether that is the current one, and what else is open.
pub fn place_among_others(project: &Project, resumption: &mut Resumption) {
    let (Some(path), Ok(found)) = (&resumption.path, current(project, &CurrentRequest::default())) else { return };
    let mut others = found.candidates;
    if found.path.as_ref() == Some(path) && found.status != CurrentStatus::Ambiguous {
        resumption.reason = found.reason;
    } else {
        resumption.reason = Some("you chose it".to_owned());
        let pick = found.file.filter(|file| others.iter().all(|other| other.path != file.path()));
        others.splice(..0, pick.map(|file| project.entry_of(&file)));
    }
    others.retain(|other| other.path != *path);
    resumption.candidates = others;
}

/// What can be told of a file without showing any of its text.
fn heading(project: &Project, file: &File) -> Resumption {
    let updated = project.evidence.date(file, project.now).time;
    let limit = file.format().stale_after_days.map(TimeDelta::days);
    Resumption {
        path: Some(file.path().to_owned()),
        format: Some(file.format().id.clone()),
        other_project: (file.location.is_detached() && !file.knows_project)
            .then(|| filed_under(file.path()).to_owned()),
        updated,
        schema: Some(file.checkpoint.schema),
        is_stale: updated.zip(limit).is_some_and(|(updated, limit)| project.now - updated > limit),
        is_personal: file.format().is_personal,
        ..Resumption::default()
    }
}

fn ask_which(
    project: &Project,
    candidates: &[Listed],
    reason: Option<&str>,
    dialogue: &dyn Dialogue,
) -> Result<Option<File>> {
    if !dialogue.can_ask() || candidates.is_empty() {
        return Ok(None);
    }
    let options: Vec<String> = candidates.iter().map(|candidate| candidate.label(project.now)).collect();
    let answer = dialogue.choose(&format!("Which checkpoint? ({})", reason.unwrap_or_default()), &options);
    project.evidence.forget();
    let Some(chosen) = answer.and_then(|index| candidates.get(index)) else { return Ok(None) };
    project.open(&project.workspace.locate(&chosen.path), &mut Parser::default())
}

fn accept(project: &Project, request: &ResumeRequest, file: &File, dialogue: &dyn Dialogue) -> Resumption {
    let heading = heading(project, file);
    let cause = match file.checkpoint.schema {
        Schema::Old => Some("is in the old schema and was not resumed"),
        Schema::Unknown => Some("is not a session checkpoint and was not resumed"),
        Schema::Current | Schema::Blank => None,
    };
    if let Some(cause) = cause {
        let reason = Some(format!("{} {cause}", project.workspace.environment.display(file.path())));
        return Resumption { status: Status::DeprecatedSchema, reason, updated: None, ..heading };
    }
    if heading.is_stale && !request.yes {
        let written = heading.updated.map(|updated| age(updated, project.now)).unwrap_or_default();
        if !dialogue.confirm(&format!("This briefing was written {written}. Resume it anyway?"), "Yes, resume it") {
            return Resumption { status: Status::Stale, ..heading };
        }
    }
    Resumption { text: request.full.then(|| file.checkpoint.masked().to_owned()), ..describe(project, file) }
}

fn decide(
    project: &Project,
    request: &ResumeRequest,
    file: &File,
    result: &mut Resumption,
    dialogue: &dyn Dialogue,
    present: &dyn Fn(&Resumption),
) -> Result<()> {
    let is_asked = request.given_decision().is_none() && dialogue.can_ask();
    let mut decision = request.given_decision().unwrap_or(Decision::Resume);
    if is_asked {
        present(result);
        decision =
            match dialogue.choose("Resume this checkpoint?", &["Resume", "Start new", "Ignore"].map(str::to_owned)) {
                Some(0) => Decision::Resume,
                Some(1) => Decision::Discard,
                _ => Decision::Ignore,
            };
        project.evidence.forget();
    }
    match decision {
        Decision::Ignore => result.status = Status::Ignore,
        Decision::Discard => {
            result.status = Status::Discard;
            if file.format().is_personal {
                project.workspace.mark_discarded(file)?;
            }
        }
        Decision::Resume => {
            project.workspace.unmark_discarded(file.path());
            uses::note_resume(project, file);
            project.note_file_time(file);
            saving::renew_spare(project, file);
            if (request.record || is_asked) && file.format().is_chain() && file.root == project.root {
                result.recorded = record_resumption(project, file)?;
            }
            if let Some(ports) = &request.start_servers {
                result.servers = project.start_servers(file, ports, dialogue)?;
            }
        }
    }
    Ok(())
}
