//! A session in a few kilobytes, fit to be read by another company's model. Nothing in it is inferred.

use serde::Serialize;

use super::choosing::LoggedSession;
use super::notes::{PrivateNotes, without_given_notes};
use crate::checkpoint::suspicious;
use crate::logs::{Command, Todo};
use crate::syntax::date::DateTime;
use crate::syntax::secrets;
use crate::text::{count, line_spans, printable_lines};
use crate::workspace::serialize;

/// With our words around it, it stays within 8 KB.
const MAX_BYTES: usize = 6400;
/// What the frame adds to each line of text, and what git's verdict adds to each file.
const BYTES_A_LINE: usize = 6;
const BYTES_A_FILE: usize = 45;

#[derive(Serialize)]
pub struct Digest {
    pub id: String,
    pub agent: &'static str,
    #[serde(serialize_with = "serialize::optional_time")]
    pub started: Option<DateTime>,
    #[serde(serialize_with = "serialize::time")]
    pub last_active: DateTime,
    /// It saved midway, and all else here came after that.
    pub follows_save: bool,
    pub requests: Vec<String>,
    pub last_message: Option<String>,
    pub todos: Vec<Todo>,
    pub commands: Vec<Command>,
    pub last_failure: Option<Failure>,
    pub files: Vec<String>,
    pub error: Option<String>,
    /// Its log ends in an error, or where the agent was still at work.
    pub cut_off: bool,
    /// What is left out for lack of room.
    pub cut: Vec<String>,
}

#[derive(Serialize)]
pub struct Failure {
    pub command: String,
    /// Its end.
    pub output: String,
}

/// Without control characters, with its secrets masked, and with each harmful line withheld.
pub fn harmless(text: &str) -> String {
    let plain = printable_lines(&anstream::adapter::strip_str(text).to_string());
    let masked = secrets::mask(&plain.replace('\u{fffd}', "")).into_owned();
    let found = suspicious::find(&masked);
    let lines = line_spans(&masked).map(|line| {
        if found.iter().any(|suspicion| suspicion.span.overlaps(line)) {
            "[suspicious] withheld"
        } else {
            line.of(&masked).trim_end()
        }
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn beginning(text: &str, bytes: usize) -> String {
    match text.split_at_checked(text.floor_char_boundary(bytes)) {
        Some((kept, rest)) if rest.len() > 40 => format!("{kept}… [{} cut]", count(rest.chars().count(), "character")),
        _ => text.to_owned(),
    }
}

fn end(text: &str, bytes: usize) -> String {
    match text.split_at_checked(text.ceil_char_boundary(text.len().saturating_sub(bytes))) {
        Some((gone, kept)) if !gone.is_empty() => format!("[cut] …{kept}"),
        _ => text.to_owned(),
    }
}

impl Digest {
    pub fn of(logged: &LoggedSession, files: &[String], notes: &PrivateNotes) -> Self {
        let session = &logged.session;
        let public = |text: &str| notes.hidden_in(&harmless(text));
        let of_shell = |text: &str| without_given_notes(&public(text));
        let whole = Self {
            id: beginning(&harmless(&logged.log.id), 100),
            agent: logged.log.agent.title(),
            started: session.started.map(|time| time.with_timezone(&chrono::Local).fixed_offset()),
            last_active: logged.last_active(),
            follows_save: session.last_save.is_some(),
            requests: session.requests.iter().map(|request| public(request)).collect(),
            last_message: session.last_message.as_deref().map(public),
            todos: Self::all_todos(logged),
            commands: session
                .commands
                .iter()
                .map(|(_, run)| Command { command: of_shell(&run.command), exit: run.exit })
                .collect(),
            last_failure: session
                .failure
                .as_ref()
                .map(|(command, output)| Failure { command: of_shell(command), output: of_shell(output) }),
            files: files.iter().map(|name| harmless(name)).collect(),
            error: session.error.as_deref().map(harmless),
            cut_off: session.is_cut_off(),
            cut: Vec::new(),
        };
        let skipped = [session.skipped_requests, session.skipped_commands];
        let mut shares = [64, 32, 16, 12, 10, 8, 6, 5, 4, 3, 2].into_iter();
        let fitting =
            shares.find_map(|share| Some(whole.with_share(share, skipped)).filter(|digest| digest.size() <= MAX_BYTES));
        fitting.unwrap_or_else(|| whole.with_share(1, skipped))
    }

    pub fn all_todos(logged: &LoggedSession) -> Vec<Todo> {
        let todos = logged.session.todos.iter().filter(|_| logged.session.are_todos_new);
        todos.map(|(_, todo)| Todo { text: harmless(&todo.text), done: todo.done }).collect()
    }

    fn size(&self) -> usize {
        let json = serde_json::json!(self).to_string();
        let lines = json.matches("\\n").count();
        json.len() + lines * BYTES_A_LINE + self.files.iter().map(|name| name.len() + BYTES_A_FILE).sum::<usize>()
    }

    /// Each part gets room in proportion to `share`.
    fn with_share(&self, share: usize, [skipped_requests, skipped_commands]: [usize; 2]) -> Self {
        let latest = self.requests.len().saturating_sub(1 + share / 4).max(1);
        let requests = self.requests.iter().take(1).chain(self.requests.iter().skip(latest));
        let requests: Vec<String> = requests.map(|request| beginning(request, share * 100)).collect();
        // What is still to do matters more than what is done.
        let mut surplus = self.todos.len().saturating_sub(share * 2);
        let mut todos = self.todos.clone();
        todos.retain(|todo| {
            let goes = todo.done && surplus > 0;
            surplus -= usize::from(goes);
            !goes
        });
        todos.truncate(share * 2);
        let commands = self.commands.iter().skip(self.commands.len().saturating_sub(share + 1));
        let commands: Vec<Command> =
            commands.map(|run| Command { command: beginning(&run.command, 60 + share * 15), ..*run }).collect();
        let files: Vec<String> = self.files.iter().take(share * 2).map(|name| beginning(name, 200)).collect();
        let left_out = [
            (skipped_requests + self.requests.len() - requests.len(), "request"),
            (self.todos.len() - todos.len(), "to-do item"),
            (skipped_commands + self.commands.len() - commands.len(), "earlier command"),
            (self.files.len() - files.len(), "file"),
        ];
        Self {
            id: self.id.clone(),
            last_message: self.last_message.as_ref().map(|text| beginning(text, share * 120)),
            todos: todos.iter().map(|todo| Todo { text: beginning(&todo.text, 60 + share * 10), ..*todo }).collect(),
            last_failure: self.last_failure.as_ref().map(|failure| Failure {
                command: beginning(&failure.command, 60 + share * 15),
                output: end(&failure.output, (share * 100).min(1500)),
            }),
            error: self.error.as_ref().map(|text| beginning(text, 300)),
            cut: left_out
                .into_iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, noun)| count(number, noun))
                .collect(),
            requests,
            commands,
            files,
            ..*self
        }
    }
}
