//! Which task each agent's session has used last, and what it has saved.
//!
//! A command knows its session from the environment where the agent tells it there. Otherwise its use is left
//! unclaimed, and the hook that follows the command claims it.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Project, task_name, topic_of};
use crate::evidence::WorkState;
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::fingerprint;
use crate::workspace::{File, Record, Result, SessionFolder, modified, repository_of, slug};

const USED: &str = "used-";
const SAVED: &str = "saved-";
const RECOVERED: &str = "recovered-";
/// The session's last use was to read a task of another worktree.
const VISITED: &str = "visited-";
const PROCESS: &str = "process-";
/// The one save that releases up to format version 2 recorded, for all sessions.
const RELEASED_SAVE: &str = "last-save";

/// A task, wherever its text has gone since.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskId {
    pub path: PathBuf,
    pub format: String,
    /// `None` where the path is all that names it.
    pub name: Option<String>,
}

impl TaskId {
    pub fn of(project: &Project, file: &File) -> Self {
        Self { path: file.path().to_owned(), format: file.format().id.clone(), name: task_name(project, file) }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.format == other.format && self.name == other.name && (self.name.is_some() || self.path == other.path)
    }

    fn key(&self) -> String {
        format!("{} {}", self.format, self.name.clone().unwrap_or_else(|| self.path.display().to_string()))
    }
}

pub enum Away {
    Closed,
    /// As after a switch to a branch that lacks its file.
    Gone,
    InAnotherWorktree,
}

/// A resume or a save.
#[derive(Serialize, Deserialize)]
pub(super) struct Use {
    /// The fingerprint of a session's id or of an agent's process; `None` for a person, as far as we know.
    pub by: Option<String>,
    pub is_claimed: bool,
    pub task: Option<TaskId>,
    pub time: SystemTime,
    /// The worktree at a save.
    pub saved: Option<WorkState>,
}

impl Use {
    /// A session has one last use, and one last save for each task.
    fn record_name(&self) -> String {
        let task = self.task.as_ref().map(TaskId::key).unwrap_or_default();
        match (&self.by, &self.saved) {
            (Some(by), None) => format!("{USED}{by}"),
            (None, None) => format!("{USED}{}", fingerprint(task.as_bytes())),
            (by, Some(_)) => format!("{SAVED}{}", fingerprint(format!("{by:?} {task}").as_bytes())),
        }
    }

    fn write(&self, folder: &SessionFolder) {
        folder.write(&self.record_name(), self);
    }
}

pub fn session_key(id: &str) -> String {
    fingerprint(id.as_bytes())
}

fn all(folder: &SessionFolder, prefix: &str) -> Vec<Use> {
    folder.names().filter(|name| name.starts_with(prefix)).filter_map(|name| folder.read(&name)).collect()
}

pub(super) fn saves(folder: &SessionFolder) -> Vec<Use> {
    let released = folder.read::<WorkState>(RELEASED_SAVE);
    let released =
        released.map(|state| Use { by: None, is_claimed: true, task: None, time: state.time, saved: Some(state) });
    all(folder, SAVED).into_iter().chain(released).collect()
}

/// From now on, what the process `process` does is done for `session`.
pub fn tie_process(folder: &SessionFolder, process: &str, session: &str) {
    let name = format!("{PROCESS}{process}");
    if folder.read::<String>(&name).as_deref() != Some(session) {
        folder.write(&name, &session);
    }
}

/// Gives `session` the unclaimed use since `since` that `told` names by its topic or file, or else the only one.
pub fn claim_use(folder: &SessionFolder, session: &str, since: Option<SystemTime>, told: &str) {
    let is_free = |found: &Use| !found.is_claimed && Some(found.time) >= since;
    let mut free: Vec<Use> = all(folder, USED).into_iter().filter(is_free).collect();
    let words = format!("-{}-", slug::words(told).join("-"));
    let is_told = |found: &Use| {
        found.task.as_ref().and_then(|task| task.name.as_ref()).is_some_and(|name| words.contains(&format!("-{name}-")))
    };
    if free.iter().any(is_told) {
        free.retain(is_told);
    }
    // The command has only just ended, so of several the latest is likeliest its own.
    let Some(used) = free.into_iter().max_by_key(|found| found.time) else { return };
    let is_its_save = |save: &Use| is_free(save) && save.by == used.by && save.task == used.task;
    let saves: Vec<Use> = all(folder, SAVED).into_iter().filter(is_its_save).collect();
    if let Some(process) = &used.by {
        tie_process(folder, process, session);
    }
    for found in saves.into_iter().chain([used]) {
        folder.remove(&found.record_name());
        Use { by: Some(session.to_owned()), is_claimed: true, ..found }.write(folder);
    }
}

/// The session that a command runs for, and whether that is known by its id and not just by its process.
fn caller(project: &Project, folder: &SessionFolder) -> (Option<String>, bool) {
    let caller = &project.workspace.environment.caller;
    let process = caller.process.as_deref().map(session_key);
    let tied = process.as_ref().and_then(|process| folder.read(&format!("{PROCESS}{process}")));
    match tied.or_else(|| caller.session.as_deref().map(session_key)) {
        Some(session) => (Some(session), true),
        None => (process, false),
    }
}

pub fn last_task_of(folder: &SessionFolder, session: &str) -> Option<TaskId> {
    folder.read::<Use>(&format!("{USED}{session}"))?.task
}

/// The task that the calling session has resumed or saved last in this worktree.
pub(super) fn own_task(project: &Project) -> Option<TaskId> {
    if !project.workspace.environment.caller.is_agent() {
        return None;
    }
    let folder = project.workspace.session_folder(&project.root)?;
    last_task_of(&folder, &caller(project, &folder).0?)
}

/// The key of the session that this command runs for, if that is known.
pub(super) fn own_session(project: &Project) -> Option<String> {
    let folder = project.workspace.session_folder(&project.root);
    folder.map_or_else(
        || project.workspace.environment.caller.session.as_deref().map(session_key),
        |folder| caller(project, &folder).0,
    )
}

/// When a session last saved by itself.
pub(super) fn last_save_of(folder: &SessionFolder, session: &str) -> Option<SystemTime> {
    let recovered = recovery_of(folder, session);
    let own = all(folder, SAVED).into_iter().filter(|save| save.by.as_deref() == Some(session));
    own.map(|save| save.time).filter(|time| Some(*time) != recovered).max()
}

/// When it was last recovered into a checkpoint.
pub(super) fn recovery_of(folder: &SessionFolder, session: &str) -> Option<SystemTime> {
    folder.read(&format!("{RECOVERED}{session}"))
}

/// Whether a digest was saved in the second that begins at `time`.
pub fn was_recovery(project: &Project, time: SystemTime) -> bool {
    let Some(folder) = project.workspace.session_folder(&project.root) else { return false };
    let mut times = folder.names().filter(|name| name.starts_with(RECOVERED)).filter_map(|name| folder.read(&name));
    times.any(|recovered: SystemTime| recovered.duration_since(time).is_ok_and(|later| later.as_secs() == 0))
}

/// `file` is that session's task from now on, and covers all that it has done.
pub fn note_recovery(project: &Project, file: &File, session: &str) {
    let Some(folder) = project.workspace.session_folder(&project.root) else { return };
    let (time, task) = (SystemTime::from(project.now), Some(TaskId::of(project, file)));
    let mut used = Use { by: Some(session.to_owned()), is_claimed: true, task, time, saved: None };
    used.write(&folder);
    used.saved = project.work_state();
    used.write(&folder);
    folder.write(&format!("{RECOVERED}{session}"), &time);
}

pub(super) fn note_pull(project: &Project, file: &File) -> Result<()> {
    project
        .workspace
        .store(&project.root)?
        .write(Record::Pulled, &serde_json::json!(TaskId::of(project, file)).to_string())
}

/// With its time, by the clock that gives files theirs.
pub(super) fn last_pull(project: &Project) -> Option<(TaskId, DateTime)> {
    let store = project.workspace.store(&project.root).ok()?;
    Some((serde_json::from_str(&store.read(Record::Pulled)?).ok()?, modified(&store.path(Record::Pulled))?))
}

pub fn is_own_task(project: &Project, file: &File) -> bool {
    own_task(project).is_some_and(|own| own.is(&TaskId::of(project, file)))
}

/// Why the calling session cannot save to the task that it used last. `is_open` knows this worktree's tasks by name.
pub fn why_own_task_is_away(project: &Project, is_open: impl Fn(&str) -> bool) -> Option<Away> {
    let folder = project.workspace.session_folder(&project.root)?;
    let by = caller(project, &folder).0.filter(|_| project.workspace.environment.caller.is_agent())?;
    if folder.modified(&format!("{VISITED}{by}")).is_some() {
        return Some(Away::InAnotherWorktree);
    }
    let own = last_task_of(&folder, &by)?;
    let is_open = own.name.as_deref().is_some_and(is_open);
    match project.open(&project.workspace.locate(&own.path), &mut Parser::default()) {
        Ok(Some(file)) if own.is(&TaskId::of(project, &file)) => {
            file.checkpoint.closing_comment().map(|_| Away::Closed)
        }
        _ if is_open => None,
        // Another task has taken its `.checkpoint`, and would have set it aside if it had been open.
        Ok(Some(file)) if file.location.is_session_file() && own.name.is_some() => {
            topic_of(project, &file).map(|_| Away::Closed)
        }
        _ => (own.name.is_some() && !own.path.exists()).then_some(Away::Gone),
    }
}

fn note(project: &Project, file: &File, is_by_caller: bool, saved: impl FnOnce() -> Option<WorkState>) {
    // Nothing is recorded for those who use no agent.
    let is_wanted = |folder: &SessionFolder| folder.exists() || project.workspace.environment.caller.is_agent();
    let Some(folder) = project.workspace.session_folder(&project.root).filter(is_wanted) else { return };
    let (by, is_claimed) = if is_by_caller { caller(project, &folder) } else { (None, true) };
    let mut used = Use { by, is_claimed, task: Some(TaskId::of(project, file)), time: project.now.into(), saved: None };
    // Another worktree's task can be read here, but a save stays in this one.
    let is_here = file.knows_project && repository_of(&file.root) == repository_of(&project.root);
    if is_here && file.checkpoint.closing_comment().is_none() {
        used.write(&folder);
    }
    match used.by.as_ref().map(|by| format!("{VISITED}{by}")) {
        Some(name) if is_here => folder.remove(&name),
        Some(name) if file.knows_project => folder.write(&name, &()),
        _ => {}
    }
    used.saved = saved();
    if used.saved.is_some() {
        used.write(&folder);
    }
}

pub fn note_resume(project: &Project, file: &File) {
    note(project, file, true, || None);
}

/// Also for work that is closed, of which nothing is left to save.
pub fn note_save(project: &Project, file: &File) {
    note(project, file, true, || project.work_state());
}

/// For a file that has changed while the caller only read.
pub(super) fn note_save_by_another(project: &Project, file: &File) {
    note(project, file, false, || project.work_state());
}
