//! Copilot CLI's rows. It keeps its to-do list in a table, by SQL.

use std::sync::LazyLock;

use regex::Regex;

use super::event::{Event, Tool, message, request};
use super::row::Row;

pub fn read(row: &Row, events: &mut Vec<Event>) {
    let data = row.object("data");
    let is_a_subagents = data.has("parentToolCallId") || row.has("agentId");
    match row.word("type") {
        "user.message" if !is_a_subagents && ["", "user"].contains(&data.word("source")) => {
            events.extend(request(&data.text("content")))
        }
        "assistant.message" if !is_a_subagents => events.extend(message(data.text("content"))),
        "session.error" if !is_a_subagents => events.push(Event::Error(data.text("message"))),
        "abort" => events.push(Event::Stopped(data.text("reason"))),
        "tool.execution_start" => {
            let arguments = data.object("arguments");
            let tool = match data.word("toolName") {
                "bash" | "powershell" if !is_a_subagents => Tool::Shell(arguments.text("command")),
                "create" | "edit" => Tool::Write(vec![arguments.text("path")]),
                "apply_patch" => Tool::of_patch(&(data.text("arguments") + &arguments.text("input"))),
                "sql" => return events.extend(todo_changes(&arguments.text("query"))),
                name => Tool::named(name),
            };
            events.push(Event::Call { id: data.text("toolCallId"), tool });
        }
        "tool.execution_complete" => {
            let (is_ok, exit) = (data.has("success"), data.object("shellExecution").value("exitCode"));
            let result = data.object("result");
            let told = if is_ok && exit.is_none_or(|exit| exit == 0) {
                result.short_content("content")
            } else {
                result.text("content")
            };
            let output = told.rsplit_once("<shellId: ").map_or(told.as_str(), |(output, _)| output).to_owned();
            events.push(Event::Result { id: data.text("toolCallId"), is_ok, exit, output });
        }
        _ => {}
    }
}

/// A quoted text, or any other word or sign.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"'(?:[^']|'')*'|[A-Za-z0-9_]+|[(),;!<>]").ok());

/// Understands `INSERT INTO todos (…) VALUES (…), …` and `UPDATE` or `DELETE` where the ids are plainly named.
fn todo_changes(sql: &str) -> Vec<Event> {
    let tokens: Vec<&str> = TOKEN.iter().flat_map(|token| token.find_iter(sql)).map(|found| found.as_str()).collect();
    let is = |token: &str, word: &str| token.eq_ignore_ascii_case(word);
    let unquoted = |token: &str| {
        token.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(token).replace("''", "'")
    };
    let mut events = Vec::new();
    for statement in tokens.split(|token| *token == ";") {
        let Some(table) = statement.iter().take(5).position(|token| is(token, "todos")) else { continue };
        let (verb, rest) =
            (statement.first().copied().unwrap_or_default(), statement.get(table + 1..).unwrap_or_default());
        if is(verb, "insert") {
            let mut lists = rest.split(|token| *token == "(").skip(1).map(|list| {
                list.iter()
                    .take_while(|token| **token != ")")
                    .filter(|token| **token != ",")
                    .copied()
                    .collect::<Vec<_>>()
            });
            let columns = lists.next().unwrap_or_default();
            for values in lists {
                let value = |name| {
                    columns.iter().zip(&values).find(|(column, _)| is(column, name)).map(|(_, value)| unquoted(value))
                };
                let done = value("status").is_some_and(|status| status == "done");
                events.extend(value("id").map(|id| Event::Todo { id, text: value("title"), done }));
            }
            continue;
        }
        let behind = |name| rest.iter().skip_while(move |token| !is(token, name)).skip(1);
        let is_plain = |token: &&str| {
            token.starts_with('\'') || ["id", "in", "or", "(", ")", ","].iter().any(|word| is(token, word))
        };
        let ids = behind("where").filter(|token| token.starts_with('\'')).map(|id| unquoted(id));
        match behind("status").next() {
            _ if !behind("where").all(is_plain) => {}
            _ if is(verb, "delete") => events.extend(ids.map(Event::TodoDeleted)),
            Some(status) if is(verb, "update") => {
                events.extend(ids.map(|id| Event::Todo { id, text: None, done: unquoted(status) == "done" }))
            }
            _ => {}
        }
    }
    events
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_condition_names_todos() {
        assert!(todo_changes("UPDATE todos SET status='done' WHERE id != 'd'").is_empty());
        let changes = todo_changes("UPDATE todos SET status='done' WHERE id IN ('a'); DELETE FROM todos WHERE id='c'");
        assert!(matches!(&*changes, [Event::Todo { done: true, .. }, Event::TodoDeleted(id)] if id == "c"));
    }
}
