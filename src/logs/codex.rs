//! Codex's rows. Its completed items are the plainest; the model's own items add what has only begun.

use std::collections::BTreeMap;

use super::event::{Event, Tool, message, request, todos};
use super::row::Row;

pub fn read(row: &Row, events: &mut Vec<Event>) {
    let payload = row.object("payload");
    match (row.word("type"), payload.word("type")) {
        ("event_msg", "item_completed") => read_item(&payload.object("item"), events),
        ("event_msg", "user_message") => events.extend(request(&payload.text("message"))),
        ("event_msg", "agent_message") => events.extend(message(payload.text("message"))),
        ("event_msg", "turn_aborted") => events.push(Event::Stopped(payload.text("reason"))),
        ("event_msg", "task_complete") if payload.has("error") => {
            // It may be the whole answer of the model's server.
            let text = payload.object("error").text("message");
            let inner = Row::parse(&text).object("error").text("message");
            events.push(Event::Error(if inner.is_empty() { text } else { inner }));
        }
        ("response_item", "function_call") => {
            let arguments = payload.text("arguments");
            let tool = match (payload.word("name"), Row::parse(&arguments)) {
                ("update_plan", arguments) => return events.push(todos(&arguments.objects("plan"), "step")),
                ("exec_command", arguments) => Tool::Shell(arguments.text("cmd")),
                ("shell" | "shell_command", arguments) => Tool::Shell(command_of(&arguments)),
                (name, _) => Tool::named(&format!("{}_{name}", payload.word("namespace"))),
            };
            events.push(Event::Call { id: payload.text("call_id"), tool });
        }
        _ => {}
    }
}

/// Without the shell that Codex puts in front of it.
fn command_of(item: &Row) -> String {
    match item.value::<Vec<String>>("command").as_deref() {
        Some([_, flag, script]) if flag.starts_with('-') && flag.ends_with('c') => script.clone(),
        Some(words) => words.join(" "),
        None => item.text("command"),
    }
}

fn read_item(item: &Row, events: &mut Vec<Event>) {
    let (exit, mut output) = (item.value("exit_code"), String::new());
    let tool = match item.word("type") {
        "UserMessage" => return events.extend(request(&item.content("content"))),
        "AgentMessage" => return events.extend(message(item.content("content"))),
        "CommandExecution" => {
            output =
                if exit == Some(0) { item.short_content("aggregated_output") } else { item.text("aggregated_output") };
            Tool::Shell(command_of(item))
        }
        "FileChange" => {
            let changes: BTreeMap<String, Row> = item.value("changes").unwrap_or_default();
            Tool::Write(changes.into_iter().flat_map(|(path, change)| [path, change.text("move_path")]).collect())
        }
        "McpToolCall" => {
            output = item.object("result").short_content("content");
            Tool::named(&format!("{}_{}", item.word("server"), item.word("tool")))
        }
        _ => return,
    };
    let is_ok = !["failed", "declined"].contains(&item.word("status")) && !item.object("result").has("isError");
    events.extend([
        Event::Call { id: item.text("id"), tool },
        Event::Result { id: item.text("id"), is_ok, exit, output },
    ]);
}
