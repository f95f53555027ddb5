//! What the hooks have seen of agents' sessions: what each began with, what it used, and what it left unsaved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::Local;
use serde::{Deserialize, Serialize};

use super::Project;
use crate::evidence::{Source, WorkChanges, WorkState};
use crate::syntax::date::DateTime;
use crate::workspace::{File, SessionFolder, fingerprint, modified, serialize};

const RECORD_PREFIX: &str = "session-";
const LAST_SAVE: &str = "last-save";
const LAST_USE: &str = "last-use";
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
    /// Those that it wrote or resumed, the latest last.
    pub checkpoints: Vec<PathBuf>,
    /// Where a shell command might write a checkpoint.
    pub folders: Vec<PathBuf>,
    pub is_reminded: bool,
    /// It was compacted, and could not be told then.
    pub awaits_summary: bool,
}

/// A save or a resume through one of our commands, which cannot know whose session it serves.
#[derive(Serialize, Deserialize)]
struct Use {
    path: PathBuf,
    time: SystemTime,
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
}

pub fn record_name(agent: &str, id: &str) -> String {
    format!("{RECORD_PREFIX}{agent}-{}", fingerprint(id.as_bytes()))
}

impl SessionRecord {
    pub fn add_checkpoint(&mut self, path: &Path) {
        self.checkpoints.retain(|known| known != path);
        self.checkpoints.push(path.to_owned());
        self.checkpoints.drain(..self.checkpoints.len().saturating_sub(MAX_CHECKPOINTS));
    }

    /// Takes the last save or resume as this session's, if it fell in its time and no other has taken it.
    pub fn claim_last_use(&mut self, folder: &SessionFolder) -> bool {
        let Some(last) = folder.read::<Use>(LAST_USE) else { return false };
        let is_own = self.began.is_none_or(|began| began <= last.time);
        if is_own {
            self.add_checkpoint(&last.path);
            folder.remove(LAST_USE);
        }
        is_own
    }
}

/// The state from which on a session's work is unsaved.
fn unsaved_from<'a>(start: &'a WorkState, last_save: Option<&'a WorkState>) -> &'a WorkState {
    last_save.filter(|save| save.time > start.time).unwrap_or(start)
}

impl Project<'_> {
    /// `None` where no hook has run, so that nothing is recorded for those who use no agent.
    fn session_folder(&self) -> Option<SessionFolder> {
        self.workspace.session_folder(&self.root).filter(SessionFolder::exists)
    }

    pub fn work_state(&self) -> Option<WorkState> {
        self.repository()?.work_state(self.workspace, self.now.into())
    }

    pub fn note_use(&self, file: &File) {
        if let Some(folder) = self.session_folder() {
            folder.write(LAST_USE, &Use { path: file.path().to_owned(), time: self.now.into() });
        }
    }

    /// Also for work that is closed, of which nothing is left to save.
    pub fn note_save(&self) {
        let Some(folder) = self.session_folder() else { return };
        match self.work_state() {
            Some(state) => folder.write(LAST_SAVE, &state),
            None => folder.remove(LAST_SAVE),
        }
    }

    /// What has changed since a running session began, or since the last save if that is later.
    pub fn unsaved_changes(&self, record: &SessionRecord) -> Option<WorkChanges> {
        let last_save = self.session_folder()?.read(LAST_SAVE);
        let then = unsaved_from(record.start.as_ref()?, last_save.as_ref());
        self.repository()?.changes_between(self.workspace, then, &self.work_state()?).ok()
    }

    fn written_time(&self, file: &File) -> Option<SystemTime> {
        let dating = self.evidence.date(file, self.now);
        let is_exact = matches!(dating.source, Source::Stamp | Source::Commit);
        if is_exact { dating.time } else { modified(file.path()) }.map(SystemTime::from)
    }

    /// The sessions, other than `own`, that changed files after the last save; the latest first.
    pub fn unsaved_sessions(&self, checkpoint: Option<&File>, own: Option<&str>) -> Vec<UnsavedSession> {
        let (Some(folder), Some(repository)) = (self.session_folder(), self.repository()) else { return Vec::new() };
        let mut sessions: Vec<(String, SessionRecord)> =
            (folder.names().filter(|name| name.starts_with(RECORD_PREFIX)))
                .filter_map(|name| folder.read(&name).map(|record| (name, record)))
                .collect();
        sessions.sort_by_key(|(_, record)| std::cmp::Reverse(record.began));
        let last_save: Option<WorkState> = folder.read(LAST_SAVE);
        let written = checkpoint.and_then(|file| self.written_time(file));

        let unsaved = |(name, record): &(String, SessionRecord)| {
            let (then, active) = (unsaved_from(record.start.as_ref()?, last_save.as_ref()), folder.modified(name)?);
            // A checkpoint that is newer still was written behind our back, and may cover it all.
            if own == Some(name) || active < then.time || written.is_some_and(|written| written > then.time) {
                return None;
            }
            let end = if record.is_ended {
                record.last.clone()?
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
            })
        };
        sessions.iter().take(MAX_SESSIONS_COMPARED).filter_map(unsaved).take(MAX_SESSIONS_TOLD).collect()
    }
}
