//! What a session did after its last save, gathered from its events in bounded memory. Nothing here is masked yet.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::event::{Event, Todo, Tool};
use crate::workspace::absolute;

/// Far more than a digest shows, so that no secret is cut before it is masked.
const MAX_TEXT_BYTES: usize = 32 * 1024;
const MAX_REQUESTS: usize = 12;
const MAX_COMMANDS: usize = 20;
const MAX_CALLS: usize = 64;
const MAX_LISTED: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Command {
    pub command: String,
    /// `None` if it did not end, or the log does not tell.
    pub exit: Option<i64>,
}

/// What a file is to the worktree whose logs are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Checkpoint,
    OtherProjectsCheckpoint,
    Other,
}

struct Call {
    id: String,
    tool: Tool,
    has_ended: bool,
}

#[derive(Default)]
pub struct Session {
    pub version: Option<String>,
    pub started: Option<DateTime<Utc>>,
    pub last_active: Option<DateTime<Utc>>,
    /// Of the whole session.
    pub first_request: Option<String>,
    /// The first since the save, and the latest ones.
    pub requests: Vec<String>,
    pub skipped_requests: usize,
    pub last_message: Option<String>,
    pub todos: Vec<(String, Todo)>,
    /// With the ids of their calls.
    pub commands: VecDeque<(String, Command)>,
    pub skipped_commands: usize,
    /// The last command that failed, and the end of its output.
    pub failure: Option<(String, String)>,
    pub files: BTreeSet<PathBuf>,
    /// The arguments of its `rm` and `mv` commands, as paths.
    pub removed_or_moved: BTreeSet<PathBuf>,
    pub error: Option<String>,
    /// It has saved, and this is what that save answered or wrote.
    pub last_save: Option<String>,
    /// Nothing in the log was understood if this is zero.
    pub events: usize,
    /// From the start of each command or subagent to the agent's next word, if it has said one.
    pub busy_times: VecDeque<(DateTime<Utc>, Option<DateTime<Utc>>)>,
    /// Its to-do list has changed since the save.
    pub are_todos_new: bool,
    /// The `error` is only that the user has stopped it.
    was_stopped: bool,
    awaits_answer: bool,
    /// The only request is from before the save, and stands until another is made.
    is_request_earlier: bool,
    calls: VecDeque<Call>,
    folder: PathBuf,
    /// A save that the log does not tell of, and that its events have not reached yet.
    coming_save: Option<DateTime<Utc>>,
}

fn beginning(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text.shrink_to_fit();
    text
}

fn end(text: &str) -> String {
    text.get(text.ceil_char_boundary(text.len().saturating_sub(MAX_TEXT_BYTES))..).unwrap_or_default().to_owned()
}

impl Session {
    pub(super) fn new(folder: &Path, saved: Option<SystemTime>) -> Self {
        Self { folder: folder.to_owned(), coming_save: saved.map(Into::into), ..Self::default() }
    }

    /// Its log ends in an error, or where the agent was still at work.
    pub fn is_cut_off(&self) -> bool {
        (self.error.is_some() && !self.was_stopped) || self.awaits_answer
    }

    /// Such as one that was opened and closed again.
    pub fn is_blank(&self) -> bool {
        self.first_request.is_none() && self.last_message.is_none() && self.last_save.is_none() && self.calls.is_empty()
    }

    pub fn has_new_request(&self) -> bool {
        !self.requests.is_empty() && !self.is_request_earlier
    }

    /// It is waiting for us, so it is the very session that asks.
    pub fn is_asking(&self) -> bool {
        self.error.is_none()
            && self
                .calls
                .back()
                .is_some_and(|call| !call.has_ended && (call.tool.is_ours("recover") || call.tool.is_ours("resume")))
    }

    pub(super) fn add(&mut self, event: Event, time: Option<DateTime<Utc>>, kind_of: &dyn Fn(&Path) -> FileKind) {
        if self.coming_save.take_if(|saved| time > Some(*saved)).is_some() {
            self.note_save(None);
        }
        self.events += 1;
        (self.started, self.last_active) = (self.started.or(time), time.or(self.last_active));
        self.note_time(&event, time);
        self.are_todos_new |= matches!(event, Event::Todos(_) | Event::Todo { .. });
        match event {
            Event::Request(text) => self.add_request(beginning(text)),
            Event::Message(text) => {
                (self.last_message, self.error, self.awaits_answer) = (Some(beginning(text)), None, false)
            }
            Event::Call { id, tool } => self.add_call(id, tool),
            Event::Result { id, is_ok, exit, output } => self.add_result(&id, is_ok, exit, &output, kind_of),
            Event::Todos(todos) => {
                self.todos = todos.into_iter().take(MAX_LISTED).map(|todo| (String::new(), todo)).collect();
                self.awaits_answer = true;
            }
            Event::Todo { id, text, done } => {
                if let Some((_, todo)) = self.todos.iter_mut().find(|(other, _)| *other == id) {
                    todo.done = done;
                } else if let Some(text) = text.filter(|_| self.todos.len() < MAX_LISTED) {
                    self.todos.push((id, Todo { text: beginning(text), done }));
                }
            }
            Event::TodoDeleted(id) => self.todos.retain(|(other, _)| *other != id),
            Event::Error(text) => (self.error, self.was_stopped) = (Some(beginning(text)), false),
            Event::Stopped(text) => {
                (self.error, self.was_stopped, self.awaits_answer) = (Some(beginning(text)), true, false)
            }
            Event::Aside => {}
        }
    }

    /// Some logs give a command and its result one time, so a command's end is known only by what follows it.
    fn note_time(&mut self, event: &Event, time: Option<DateTime<Utc>>) {
        let Some(time) = time.filter(|_| !matches!(event, Event::Result { .. })) else { return };
        if let Some((start, end @ None)) = self.busy_times.back_mut()
            && *start < time
        {
            *end = Some(time);
        }
        let is_busy = self.busy_times.back().is_some_and(|(_, end)| end.is_none());
        // What `pull` writes comes with its checkpoint.
        let may_write = matches!(
            event,
            Event::Call { tool: tool @ (Tool::Shell(_) | Tool::Subagent), .. } if !tool.is_only_ours("pull")
        );
        if may_write && !is_busy {
            self.busy_times.push_back((time, None));
            self.busy_times.drain(..self.busy_times.len().saturating_sub(MAX_LISTED));
        }
    }

    pub(super) fn finish(&mut self) {
        if self.coming_save.take().is_some() {
            self.note_save(None);
        }
    }

    fn add_request(&mut self, text: String) {
        if std::mem::take(&mut self.is_request_earlier) {
            self.requests.clear();
        }
        self.first_request.get_or_insert_with(|| text.clone());
        // Codex may tell of one request in two ways.
        if !self.awaits_answer || self.requests.last() != Some(&text) {
            self.requests.push(text);
        }
        if self.requests.len() > MAX_REQUESTS {
            self.requests.remove(1);
            self.skipped_requests += 1;
        }
        (self.error, self.awaits_answer) = (None, true);
    }

    fn add_call(&mut self, id: String, tool: Tool) {
        (self.error, self.awaits_answer) = (None, true);
        if !id.is_empty() && self.calls.iter().any(|call| call.id == id) {
            return;
        }
        let tool = match tool {
            Tool::Shell(command) => Tool::Shell(beginning(command)),
            Tool::Background(command) => Tool::Background(beginning(command)),
            other => other,
        };
        if let Tool::Shell(command) | Tool::Background(command) = &tool {
            self.commands.push_back((id.clone(), Command { command: command.clone(), exit: None }));
            self.skipped_commands += self.commands.drain(..self.commands.len().saturating_sub(MAX_COMMANDS)).count();
        }
        self.calls.push_back(Call { id, tool, has_ended: false });
        self.calls.drain(..self.calls.len().saturating_sub(MAX_CALLS));
    }

    fn add_result(
        &mut self,
        id: &str,
        is_ok: bool,
        exit: Option<i64>,
        output: &str,
        kind_of: &dyn Fn(&Path) -> FileKind,
    ) {
        let Some(call) = self.calls.iter_mut().rfind(|call| call.id == id && !call.has_ended) else { return };
        call.has_ended = true;
        let tool = std::mem::replace(&mut call.tool, Tool::Other);
        // Behind a pipe, a refused save ends with 0 too.
        let is_refused = output.lines().any(|line| line.starts_with("error:"));
        let names = |kind| output.lines().take(2).any(|line| kind_of(Path::new(line)) == kind);
        let is_save = tool.is_ours("save") && !names(FileKind::OtherProjectsCheckpoint);
        if is_save && exit.map_or(is_ok, |exit| exit == 0) && !is_refused {
            return self.note_save(Some(beginning(output.to_owned())));
        }
        let room = if is_ok { MAX_LISTED.saturating_sub(self.removed_or_moved.len()) } else { 0 };
        let named = tool.removed_or_moved().into_iter().filter(|path| !path.is_empty()).take(room);
        self.removed_or_moved.extend(named.map(|path| absolute(&self.folder, Path::new(path))));
        match tool {
            Tool::Shell(command) => {
                // It has answered with its file, and what failed came behind it.
                if is_save && !is_refused && names(FileKind::Checkpoint) {
                    self.note_save(Some(beginning(output.to_owned())));
                    self.commands.push_back((id.to_owned(), Command { command: command.clone(), exit }));
                    self.awaits_answer = true;
                }
                if let Some((_, run)) = self.commands.iter_mut().rfind(|(other, _)| other == id) {
                    run.exit = exit;
                }
                if exit.is_some_and(|exit| exit != 0) {
                    self.failure = Some((command, end(output)));
                }
            }
            Tool::Write(paths) if is_ok => {
                let paths: Vec<PathBuf> = paths
                    .iter()
                    .filter(|path| !path.is_empty())
                    .map(|path| absolute(&self.folder, Path::new(path)))
                    .collect();
                let checkpoint = paths
                    .iter()
                    .find(|path| kind_of(path) == FileKind::Checkpoint)
                    .map(|path| path.display().to_string());
                self.files.extend(paths.into_iter().take(MAX_LISTED.saturating_sub(self.files.len())));
                if checkpoint.is_some() {
                    self.note_save(checkpoint);
                }
            }
            _ => {}
        }
    }

    fn note_save(&mut self, answer: Option<String>) {
        self.last_save = answer.or(self.last_save.take()).or(Some(String::new()));
        self.requests.drain(..self.requests.len().saturating_sub(1));
        self.commands.clear();
        self.files.clear();
        self.removed_or_moved.clear();
        (self.skipped_requests, self.skipped_commands, self.is_request_earlier) = (0, 0, true);
        self.busy_times.clear();
        (self.last_message, self.failure, self.error) = (None, None, None);
        (self.awaits_answer, self.are_todos_new) = (false, false);
    }
}
