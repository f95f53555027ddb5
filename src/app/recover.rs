//! `recover`, and the sessions of which `resume` and the start hook tell.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Saved;
use super::recovered_save::{save_digest, was_undone};
use super::request::warnings;
use crate::handoff::{Digest, LoggedSession, Logs, PrivateNotes, Project, UnsavedSession, harmless, uses};
use crate::logs::{Extent, Log};
use crate::syntax::date::DateTime;
use crate::text::{printable, shorten};
use crate::workspace::{Error, File, Result, repository_of, serialize};

const MAX_SESSIONS: usize = 50;
/// Each takes a second or two.
const MAX_OF_OPENCODE: usize = 8;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RecoverRequest {
    /// A session's id, or its beginning. By default, the newest session that left work unsaved or was cut off.
    pub id: Option<String>,
    /// Only list the sessions of this worktree.
    pub list: bool,
    /// Turn the digest into a checkpoint.
    pub save: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RecoveryStatus {
    Recovered,
    #[default]
    Absent,
}

#[derive(Serialize)]
pub struct ListedSession {
    pub id: String,
    pub agent: &'static str,
    #[serde(serialize_with = "serialize::time")]
    pub last_active: DateTime,
    /// It left nothing that a checkpoint lacks.
    pub saved: bool,
    /// The start of its first request.
    pub request: Option<String>,
}

#[derive(Serialize)]
pub struct FileState {
    pub path: String,
    pub state: &'static str,
}

#[derive(Default, Serialize)]
pub struct Recovery {
    pub status: RecoveryStatus,
    pub session: Option<Digest>,
    /// What git says now about the session's files.
    pub git: Vec<FileState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sessions: Option<Vec<ListedSession>>,
    /// The checkpoint that `save` wrote.
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    pub saved: Option<Saved>,
    pub warnings: Vec<String>,
}

/// Those that the hooks have seen leave files, and those that their logs show to have left something.
pub fn unsaved_sessions(project: &Project, checkpoint: Option<&File>, own: Option<&str>) -> Vec<UnsavedSession> {
    let mut sessions = project.unsaved_sessions(checkpoint, own);
    // A save of one session's digest covers no other session.
    let saved =
        checkpoint.and_then(|file| project.written_time(file)).filter(|time| !uses::was_recovery(project, *time));
    for logged in Logs::of(project).worth_telling(saved) {
        match sessions.iter_mut().find(|seen| seen.key == logged.key) {
            Some(seen) => (seen.id, seen.ended) = (logged.id, seen.ended || logged.ended),
            None => sessions.push(logged),
        }
    }
    sessions.sort_by_key(|session| Reverse(session.last_active));
    sessions
}

pub fn recover(project: &Project, request: &RecoverRequest) -> Result<Recovery> {
    let (logs, mut result) = (Logs::of(project), Recovery::default());
    let found = match request.id.as_deref().map(str::trim).filter(|id| !id.is_empty()) {
        _ if request.list => {
            result.sessions = Some(list(&logs, &mut result.warnings));
            None
        }
        Some(id) => named(&logs, id)?,
        None => newest_unsaved(&logs, &mut result.warnings),
    };
    if let Some(logged) = found {
        let notes = PrivateNotes::of(project);
        let digest = Digest::of(&logged, &logs.files_of(&logged), &notes);
        result.git = file_states(project, &digest.files);
        if request.save && logged.is_recovered && !was_undone(project, &logged) {
            result.warnings.push("this session is in a checkpoint already, so nothing was written".to_owned());
        } else if request.save {
            let mut saved = save_digest(project, &logged, &digest, &notes)?;
            result.warnings.append(&mut saved.warnings);
            (result.path, result.saved) = (saved.path.clone(), Some(saved));
        }
        (result.status, result.session) = (RecoveryStatus::Recovered, Some(digest));
    }
    result.warnings.extend(warnings(project, &[]));
    result.warnings.dedup();
    Ok(result)
}

fn understood(logs: &Logs, log: Log) -> Result<LoggedSession> {
    let logged = logs.read(log, Extent::Whole)?;
    if logged.session.events > 0 {
        return Ok(logged);
    }
    let version = logged
        .session
        .version
        .as_deref()
        .map_or_else(|| "(version unknown)".to_owned(), |version| shorten(version, 30));
    let (agent, id) = (logged.log.agent.title(), shorten(&logged.log.id, 60));
    Err(Error::Refused(printable(&format!(
        "nothing was understood in the log of the session {id} of {agent} {version}; it is empty, or in a format that this release does not know"
    ))))
}

/// `None` if it is the caller's own, is blank, or cannot be read.
fn other_session(logs: &Logs, log: Log, warnings: &mut Vec<String>) -> Option<LoggedSession> {
    if logs.is_known_as_callers(&log) {
        return None;
    }
    let logged = understood(logs, log).inspect_err(|error| warnings.push(error.to_string())).ok()?;
    (!logs.is_callers(&logged) && !logged.session.is_blank()).then_some(logged)
}

fn newest_unsaved(logs: &Logs, warnings: &mut Vec<String>) -> Option<LoggedSession> {
    let mut first_unsaved = |found: Vec<Log>, most| {
        found
            .into_iter()
            .take(most)
            .filter_map(|log| other_session(logs, log, warnings))
            .find(|logged| logs.is_unsaved(logged))
    };
    let in_a_file = first_unsaved(logs.in_files(UNIX_EPOCH), MAX_SESSIONS);
    let since = in_a_file.as_ref().map_or(UNIX_EPOCH, |logged| logged.log.last_active);
    first_unsaved(logs.of_opencode(since), MAX_OF_OPENCODE).or(in_a_file)
}

fn named(logs: &Logs, id: &str) -> Result<Option<LoggedSession>> {
    let fitting = |mut found: Vec<Log>| {
        let is_whole = found.iter().any(|log| log.id == id);
        found.retain(|log| if is_whole { log.id == id } else { log.id.to_lowercase().starts_with(&id.to_lowercase()) });
        found
    };
    let mut found = fitting(logs.in_files(UNIX_EPOCH));
    if found.is_empty() {
        found = fitting(logs.of_opencode(UNIX_EPOCH));
    }
    if found.iter().any(|log| Some(&log.id) != found.first().map(|first| &first.id)) {
        return Err(Error::Refused(format!(
            "the ids of several sessions begin with `{}`; give more of one",
            printable(id)
        )));
    }
    let logged = found.into_iter().next().map(|log| understood(logs, log)).transpose()?;
    Ok(logged.filter(|logged| !logged.session.is_blank()))
}

fn list(logs: &Logs, warnings: &mut Vec<String>) -> Vec<ListedSession> {
    let mut found = logs.in_files(UNIX_EPOCH);
    found.extend(logs.of_opencode(UNIX_EPOCH).into_iter().take(MAX_OF_OPENCODE));
    found.sort_by_key(|log| Reverse(log.last_active));
    let read = found.into_iter().take(MAX_SESSIONS).filter_map(|log| other_session(logs, log, warnings));
    let listed = |logged: LoggedSession| ListedSession {
        id: printable(&shorten(&logged.log.id, 100)),
        agent: logged.log.agent.title(),
        last_active: logged.last_active(),
        saved: !logs.is_unsaved(&logged),
        request: logged.session.first_request.as_deref().map(|request| printable(&shorten(&harmless(request), 80))),
    };
    read.map(listed).collect()
}

fn file_states(project: &Project, names: &[String]) -> Vec<FileState> {
    let Some(repository) = project.repository() else { return Vec::new() };
    let paths: Vec<&str> = names.iter().map(String::as_str).collect();
    let (Ok(status), Ok(committed)) = (repository.status(), repository.git.blob_ids("HEAD", &paths)) else {
        return Vec::new();
    };
    let state = |(name, committed): (&String, Option<String>)| {
        let is_changed = status.iter().any(|change| change.path == *name);
        let state = match (repository.root().join(name).exists(), committed.is_some(), is_changed) {
            (false, ..) => "gone",
            (true, true, true) => "modified",
            (true, true, false) => "committed",
            (true, false, true) => "new",
            (true, false, false) => "ignored",
        };
        FileState { path: name.clone(), state }
    };
    // Git knows nothing of a file in a worktree inside this one.
    let is_known =
        |name: &String| repository_of(&repository.root().join(name)).is_none_or(|top| top == repository.root());
    names.iter().zip(committed).filter(|(name, _)| is_known(name)).map(state).collect()
}
