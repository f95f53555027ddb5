//! Gemini CLI's rows. It writes a message again each time that one of its calls gets further.

use super::event::{Event, Tool, message, request, todos};
use super::row::Row;

pub fn read(row: &Row, events: &mut Vec<Event>) {
    match row.word("type") {
        "user" => {
            let text = row.content(if row.has("displayContent") { "displayContent" } else { "content" });
            events.extend(text.split("--- Content from referenced files ---").next().and_then(request));
        }
        "error" => events.push(Event::Error(row.content("content"))),
        "gemini" => {
            events.extend(message(row.content("content")));
            row.objects("toolCalls").iter().for_each(|call| read_call(call, events));
        }
        _ => {}
    }
}

fn read_call(call: &Row, events: &mut Vec<Event>) {
    let (id, arguments, status) = (call.text("id"), call.object("args"), call.word("status"));
    let tool = match call.word("name") {
        "run_shell_command" if arguments.has("is_background") => Tool::Background(arguments.text("command")),
        "run_shell_command" => Tool::Shell(arguments.text("command")),
        "write_file" | "replace" => Tool::Write(vec![arguments.text("file_path")]),
        "write_todos" => return events.push(todos(&arguments.objects("todos"), "description")),
        name => Tool::named(name),
    };
    let has_output = matches!(tool, Tool::Shell(_) | Tool::Ours(_));
    events.push(Event::Call { id: id.clone(), tool });
    if !["success", "error", "cancelled"].contains(&status) {
        return;
    }
    let response = has_output.then(|| call.objects("result").pop()).flatten().unwrap_or_default();
    let response = response.object("functionResponse").object("response");
    let told = response.text("output") + &response.text("error");
    // Below the output it names the exit code, unless that is zero.
    let told = told.trim_start_matches("<untrusted_context>\n").trim_start_matches("Output: ");
    let told = told.rsplit_once("\nProcess Group PGID: ").map_or(told, |(before, _)| before);
    let failure =
        told.rsplit_once("\nExit Code: ").and_then(|(output, rest)| Some((output, rest.lines().next()?.parse().ok()?)));
    let is_ok = status == "success";
    let was_ended = told.contains("\nSignal: ") || told.starts_with("Command was automatically cancelled");
    let exit = failure.map(|(_, code)| code).or((is_ok && !was_ended).then_some(0));
    events.push(Event::Result { id, is_ok, exit, output: failure.map_or(told, |(output, _)| output).to_owned() });
}
