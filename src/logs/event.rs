//! What happened in a session, in terms that are the same for every agent.

use serde::Serialize;

use super::row::Row;

/// What agents and hooks put into a message, around or in place of the user's words.
const INJECTED_TAGS: &[&str] = &[
    "system-reminder",
    "system_reminder",
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "task-notification",
    "ide_opened_file",
    "ide_selection",
    "session_context",
    "hook_context",
    "state_snapshot",
    "environment_context",
    "user_instructions",
    "current_datetime",
];

pub enum Event {
    Request(String),
    Message(String),
    /// The log may tell of one call several times.
    Call {
        id: String,
        tool: Tool,
    },
    /// A reader may leave out the `output` of a call that went well and was none of ours.
    Result {
        id: String,
        is_ok: bool,
        exit: Option<i64>,
        output: String,
    },
    Todos(Vec<Todo>),
    /// Adds or changes the one with this id.
    Todo {
        id: String,
        text: Option<String>,
        done: bool,
    },
    TodoDeleted(String),
    /// Why the session could not go on.
    Error(String),
    /// The user has stopped the agent.
    Stopped(String),
    /// Understood, and no part of the conversation.
    Aside,
}

#[derive(Clone)]
pub enum Tool {
    Shell(String),
    /// Its result tells only that it has begun.
    Background(String),
    Write(Vec<String>),
    /// Its writes are in a log of its own.
    Subagent,
    /// The name of a tool of our MCP server.
    Ours(String),
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Todo {
    pub text: String,
    pub done: bool,
}

impl Tool {
    /// Each agent puts the server's name in front of the tool's in its own way.
    pub fn named(name: &str) -> Self {
        if ["Task", "Agent", "task", "invoke_agent"].contains(&name) || name.ends_with("spawn_agent") {
            return Self::Subagent;
        }
        let tool = name.rsplit(['_', '-']).next().filter(|_| name.contains("checkpoint"));
        tool.map_or(Self::Other, |tool| Self::Ours(tool.to_owned()))
    }

    pub fn of_patch(patch: &str) -> Self {
        let marks = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
        let path =
            |line: &str| marks.iter().find_map(|mark| line.strip_prefix(mark)).map(|path| path.trim().to_owned());
        Self::Write(patch.lines().filter_map(path).collect())
    }

    /// Whether it is this command of ours, and no other runs before or after it.
    pub fn is_only_ours(&self, command: &str) -> bool {
        let has_others =
            matches!(self, Self::Shell(line) if ["&&", "||", ";", "\n"].iter().any(|sign| line.contains(sign)));
        self.is_ours(command) && !has_others
    }

    /// Whether it is this command of ours, as a tool or in a shell.
    pub fn is_ours(&self, command: &str) -> bool {
        match self {
            Self::Ours(name) => name == command,
            Self::Shell(line) if line.contains("checkpoint-lsp") => commands_in(line).iter().any(|words| {
                matches!(words.as_slice(), [program, name, ..] if program.ends_with("checkpoint-lsp") && *name == command)
                    && !words.contains(&"--help") && words.get(2) != Some(&"-h")
            }),
            _ => false,
        }
    }

    /// What it gives to `rm` or `mv`, which leave no file with a new time.
    pub fn removed_or_moved(&self) -> Vec<&str> {
        // Most commands are neither, and a log may have very many.
        let line = match self {
            Self::Shell(line) if line.contains("rm") || line.contains("mv") => line,
            _ => return Vec::new(),
        };
        let mut arguments = Vec::new();
        for words in commands_in(line) {
            if let ["rm" | "mv", rest @ ..] | ["git", "rm" | "mv", rest @ ..] = words.as_slice() {
                arguments.extend(rest);
            }
        }
        arguments
    }
}

/// The words of each command in a shell's script, without its variables and the text of its here-documents.
fn commands_in(script: &str) -> Vec<Vec<&str>> {
    let (mut commands, mut lines) = (Vec::new(), script.lines());
    while let Some(line) = lines.next() {
        for part in line.split(['&', ';', '|']) {
            let words = part.split_whitespace().skip_while(|word| word.contains('='));
            commands.push(words.map(|word| word.trim_matches(['"', '\''])).collect());
        }
        let after = line.split_once("<<").map(|(_, after)| after.trim_start_matches(['-', ' ', '"', '\'']));
        let end = after.and_then(|after| after.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        if let Some(end) = end.filter(|end| end.starts_with(char::is_alphabetic)) {
            lines.find(|line| line.trim() == end);
        }
    }
    commands
}

/// An aside if none of it is the user's.
pub fn request(text: &str) -> Option<Event> {
    let mut own = text.to_owned();
    for tag in INJECTED_TAGS {
        own = without(&own, &format!("<{tag}>"), &format!("</{tag}>"));
    }
    let event = if own.trim().is_empty() { Event::Aside } else { Event::Request(own.trim().to_owned()) };
    (!text.trim().is_empty()).then_some(event)
}

/// A tag that is not closed is one of the user's words.
fn without(text: &str, opening: &str, closing: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, inside)) = rest.split_once(opening)
        && let Some((_, after)) = inside.split_once(closing)
    {
        kept += before;
        rest = after;
    }
    kept + rest
}

pub fn message(text: String) -> Option<Event> {
    (!text.trim().is_empty()).then_some(Event::Message(text))
}

/// `key` names each item's text. One that was cancelled is no longer to do, and was not done.
pub fn todos(items: &[Row], key: &str) -> Event {
    let kept = items.iter().filter(|item| item.word("status") != "cancelled");
    Event::Todos(kept.map(|item| Todo { text: item.text(key), done: item.word("status") == "completed" }).collect())
}
