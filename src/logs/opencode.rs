//! OpenCode's sessions, as its export command gives them. A row is one message with its parts.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::event::{Event, Tool, message, request, todos};
use super::finding::{Agent, Log};
use super::row::Row;
use crate::external::{Runner, opencode};
use crate::workspace::Environment;

/// `None` if it has never run. Asking it takes a second or two, so callers look here first.
pub fn last_written(environment: &Environment) -> Option<SystemTime> {
    let data = (environment.variable)("XDG_DATA_HOME").map(PathBuf::from);
    let folder = data.or_else(|| Some(environment.home.as_ref()?.join(".local/share")))?.join("opencode");
    ["opencode.db", "opencode.db-wal"]
        .iter()
        .filter_map(|name| folder.join(name).metadata().ok()?.modified().ok())
        .max()
}

/// The runner keeps a failure.
pub fn list(runner: &Runner, root: &Path, is_here: &dyn Fn(&Path) -> bool) -> Vec<Log> {
    let listed = opencode::sessions(runner, root).unwrap_or_default();
    let sessions: Vec<Row> = serde_json::from_str(&listed).unwrap_or_default();
    let log = |session: &Row| Log {
        agent: Agent::OpenCode,
        id: session.text("id"),
        path: PathBuf::new(),
        folder: session.text("directory").into(),
        last_active: UNIX_EPOCH
            + Duration::from_millis(session.value::<u64>("updated").unwrap_or_default().min(1 << 45)),
    };
    sessions.iter().map(log).filter(|log| is_here(&log.folder) && log.id.starts_with(char::is_alphanumeric)).collect()
}

pub fn read(row: &Row, events: &mut Vec<Event>) {
    let (info, parts) = (row.object("info"), row.objects("parts"));
    let is_users = info.word("role") == "user";
    // An agent's message of this kind is what a compaction has left.
    if !is_users && info.has("summary") {
        return;
    }
    for part in parts.iter().filter(|part| !part.has("synthetic") && !part.has("ignored")) {
        match part.word("type") {
            "text" if is_users => events.extend(request(&part.text("text"))),
            "text" => events.extend(message(part.text("text"))),
            "tool" => read_call(part, events),
            _ => {}
        }
    }
    if info.has("error") {
        let error = info.object("error");
        let text = error.object("data").value("message").unwrap_or_else(|| error.text("name"));
        events.push(if error.word("name") == "MessageAbortedError" {
            Event::Stopped(text)
        } else {
            Event::Error(text)
        });
    }
}

fn read_call(call: &Row, events: &mut Vec<Event>) {
    let (id, state) = (call.text("callID") + call.word("id"), call.object("state"));
    let (input, status) = (state.object("input"), state.word("status"));
    let tool = match call.word("tool") {
        "bash" => Tool::Shell(input.text("command")),
        "write" | "edit" | "multiedit" => Tool::Write(vec![input.text("filePath")]),
        "apply_patch" | "patch" => Tool::of_patch(&input.text("patchText")),
        "todowrite" => return events.push(todos(&input.objects("todos"), "content")),
        name => Tool::named(name),
    };
    events.push(Event::Call { id: id.clone(), tool });
    if ["completed", "error"].contains(&status) {
        let (exit, output) = (state.object("metadata").value("exit"), state.text("output") + &state.text("error"));
        events.push(Event::Result { id, is_ok: status == "completed", exit, output });
    }
}
