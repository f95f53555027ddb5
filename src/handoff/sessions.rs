//! What the hooks have seen of agents' sessions: what each began with, what it used, and what it left unsaved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::Local;
use serde::{Deserialize, Serialize};

use super::Project;
use super::uses::{self, TaskId, Use, session_key};
use crate::evidence::{Source, WorkChanges, WorkState};
use crate::syntax::date::DateTime;
use crate::workspace::{File, SessionFolder, modified, serialize};

const RECORD_PREFIX: &str = "session-";
const MAX_CHECKPOINTS: usize = 20;
/// Each costs questions to git.
const MAX_SESSIONS_COMPARED: usize = 10;
const MAX_SESSIONS_TOLD: usize = 3;

/// Holds nothing that was said in the session. The time of its file is that of the session's last event.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionRecord {
    pub agent: String,
    /// `None` if we never saw it start.
    pub began: Option<SystemTime>,
    pub start: Option<WorkState>,
    /// Before its last compaction, or at its end.
    pub last: Option<WorkState>,
    pub is_ended: bool,
    /// The task that was current when it began.
    pub first_task: Option<TaskId>,
    /// Those that it wrote with its own tools, the latest last.
    pub checkpoints: Vec<PathBuf>,
    /// Where a shell command might write a checkpoint.
    pub folders: Vec<PathBuf>,
    pub is_reminded: bool,
    /// It was compacted, and could not be told then.
    pub awaits_summary: bool,
}

#[derive(Serialize)]
pub struct UnsavedSession {
    pub agent: String,
    /// False if it crashed, or is still running.
    pub ended: bool,
    #[serde(serialize_with = "serialize::optional_time")]
    pub last_active: Option<DateTime>,
    pub branch: Option<String>,
    pub commits: usize,
    pub files: Vec<String>,
    /// For `recover`, if its log was found.
    pub id: Option<String>,
    #[serde(skip)]
    pub key: String,
}

pub fn record_name(agent: &str, id: &str) -> String {
    format!("{RECORD_PREFIX}{agent}-{}", session_key(id))
}

/// The session's key in a record's name.
fn key_in(name: &str) -> &str {
    name.split('-').nth(2).unwrap_or_default()
}

impl SessionRecord {
    pub fn add_checkpoint(&mut self, path: &Path) {
        self.checkpoints.retain(|known| known != path);
        self.checkpoints.push(path.to_owned());
        self.checkpoints.drain(..self.checkpoints.len().saturating_sub(MAX_CHECKPOINTS));
    }
}

fn records(folder: &SessionFolder) -> Vec<(String, SessionRecord)> {
    let names = folder.names().filter(|name| name.starts_with(RECORD_PREFIX));
    names.filter_map(|name| folder.read(&name).map(|record| (name, record))).collect()
}

/// Whether a session other than `own` has begun and not ended.
pub fn has_other_session(folder: &SessionFolder, own: &str) -> bool {
    records(folder).iter().any(|(name, record)| name != own && !record.is_ended)
}

/// The state from which on a session's work is unsaved: its start, or the last of the saves that `covers` accepts.
fn unsaved_from<'a>(start: &'a WorkState, saves: &'a [Use], covers: impl Fn(&Use) -> bool) -> &'a WorkState {
    let saved = saves.iter().filter(|save| covers(save)).filter_map(|save| save.saved.as_ref());
    saved.chain([start]).max_by_key(|state| state.time).unwrap_or(start)
}

impl Project<'_> {
    /// `None` where no hook has run, so that nothing is recorded for those who use no agent.
    fn session_folder(&self) -> Option<SessionFolder> {
        self.workspace.session_folder(&self.root).filter(SessionFolder::exists)
    }

    pub fn work_state(&self) -> Option<WorkState> {
        self.repository()?.work_state(self.workspace, self.now.into())
    }

    /// What has changed since a running session began, or since the last save if that is later.
    pub fn unsaved_changes(&self, record: &SessionRecord) -> Option<WorkChanges> {
        // Its agent cannot tell whose work the files are, so it is not asked for what anyone has saved.
        let saves = uses::saves(&self.session_folder()?);
        let then = unsaved_from(record.start.as_ref()?, &saves, |_| true);
        self.repository()?.changes_between(self.workspace, then, &self.work_state()?).ok()
    }

    pub fn written_time(&self, file: &File) -> Option<SystemTime> {
        let dating = self.evidence.date(file, self.now);
        let is_exact = matches!(dating.source, Source::Stamp | Source::Commit);
        if is_exact { dating.time } else { modified(file.path()) }.map(SystemTime::from)
    }

    /// The sessions, other than `own`, that changed files after the last save; the latest first.
    pub fn unsaved_sessions(&self, checkpoint: Option<&File>, own: Option<&str>) -> Vec<UnsavedSession> {
        let (Some(folder), Some(repository)) = (self.session_folder(), self.repository()) else { return Vec::new() };
        let mut sessions = records(&folder);
        sessions.sort_by_key(|(_, record)| std::cmp::Reverse(record.began));
        let saves = uses::saves(&folder);
        // A checkpoint that is newer than any save that we know of was written behind our back, and may cover it all.
        let last_save = saves.iter().filter_map(|save| Some(save.saved.as_ref()?.time)).max();
        let written = checkpoint.and_then(|file| self.written_time(file)).filter(|written| Some(*written) > last_save);

        let unsaved = |(name, record): &(String, SessionRecord)| {
            let (key, active) = (key_in(name), folder.modified(name)?);
            let task = uses::last_task_of(&folder, key).or_else(|| record.first_task.clone());
            // A person speaks for the whole worktree. Another agent does so only for the task that it has taken over.
            let covers = |save: &Use| {
                let Some(by) = save.by.as_deref().filter(|by| *by != key) else { return true };
                let began = sessions.iter().find(|(other, _)| key_in(other) == by).and_then(|(_, other)| other.began);
                let is_same_task = task.as_ref().zip(save.task.as_ref()).map(|(task, saved)| task.is(saved));
                began.is_none_or(|began| began > active) && is_same_task.unwrap_or(record.is_ended)
            };
            let then = unsaved_from(record.start.as_ref()?, &saves, covers);
            if own == Some(name) || active < then.time || written.is_some_and(|written| written > then.time) {
                return None;
            }
            let end = if let Some(last) = record.last.as_ref().filter(|_| record.is_ended) {
                last.clone()
            } else {
                let starts = sessions.iter().rev().filter_map(|(_, other)| other.start.as_ref());
                starts.into_iter().find(|start| start.time > active).cloned().or_else(|| self.work_state())?
            };
            let WorkChanges { commits, files, .. } = repository.changes_between(self.workspace, then, &end).ok()?;
            (!files.is_empty()).then(|| UnsavedSession {
                agent: record.agent.clone(),
                ended: record.is_ended,
                last_active: Some(chrono::DateTime::<Local>::from(active).fixed_offset()),
                branch: end.branch,
                commits,
                files,
                id: None,
                key: key.to_owned(),
            })
        };
        sessions.iter().take(MAX_SESSIONS_COMPARED).filter_map(unsaved).take(MAX_SESSIONS_TOLD).collect()
    }
}
