//! Claude Code's rows. The result of a tool is a `user` row too.

use super::event::{Event, Tool, message, request, todos};
use super::row::Row;

pub fn read(row: &Row, events: &mut Vec<Event>) {
    if ["isSidechain", "isMeta", "isCompactSummary"].iter().any(|flag| row.has(flag)) {
        return;
    }
    match row.word("type") {
        "user" => read_user(&row.object("message"), events),
        "assistant" if row.has("isApiErrorMessage") => {
            events.push(Event::Error(row.object("message").content("content")))
        }
        "assistant" => {
            for part in row.object("message").objects("content") {
                match part.word("type") {
                    "text" => events.extend(message(part.text("text"))),
                    "tool_use" => read_call(&part, events),
                    _ => {}
                }
            }
        }
        // What the user typed while the agent was at work.
        "attachment" => {
            let attachment = row.object("attachment");
            if attachment.word("type") == "queued_command" {
                events.extend(request(&attachment.content("prompt")));
            }
        }
        _ => {}
    }
}

fn read_user(message: &Row, events: &mut Vec<Event>) {
    let mut results = message.objects("content");
    results.retain(|part| part.word("type") == "tool_result");
    for result in &results {
        let is_ok = !result.has("is_error");
        let output = if is_ok { result.short_content("content") } else { result.content("content") };
        let failure = output
            .strip_prefix("Exit code ")
            .filter(|_| !is_ok)
            .map(|rest| rest.split_once('\n').unwrap_or((rest, "")));
        let exit = failure.and_then(|(code, _)| code.trim().parse().ok()).or(is_ok.then_some(0));
        let output = failure.map_or(output.as_str(), |(_, rest)| rest).to_owned();
        events.push(Event::Result { id: result.text("tool_use_id"), is_ok, exit, output });
    }
    if results.is_empty() {
        match message.content("content") {
            text if text.starts_with("[Request interrupted") => events.push(Event::Stopped(text)),
            // A command for the model. One for Claude Code itself, such as `/clear`, begins with its name.
            text if text.starts_with("<command-message>") => {
                let part = |tag| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
                events.extend(request(
                    &["command-name", "command-args"].map(|tag| part(tag).unwrap_or_default()).join(" "),
                ));
            }
            text => events.extend(request(&text)),
        }
    }
}

fn read_call(call: &Row, events: &mut Vec<Event>) {
    let input = call.object("input");
    let tool = match call.word("name") {
        "Bash" if input.has("run_in_background") => Tool::Background(input.text("command")),
        "Bash" | "PowerShell" => Tool::Shell(input.text("command")),
        "Write" | "Edit" | "MultiEdit" => Tool::Write(vec![input.text("file_path")]),
        // These subagents only read.
        "Task" | "Agent" if ["Explore", "Plan"].contains(&input.word("subagent_type")) => Tool::Other,
        "NotebookEdit" => Tool::Write(vec![input.text("notebook_path")]),
        "TodoWrite" => return events.push(todos(&input.objects("todos"), "content")),
        name => Tool::named(name),
    };
    events.push(Event::Call { id: call.text("id"), tool });
}
