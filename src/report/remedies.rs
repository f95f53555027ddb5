//! What a front end tells its own user to do. A terminal names flags; an editor names its commands.

use crate::app::{Resumption, Status};
use crate::checkpoint::Schema;
use crate::formats::is_text_name;
use crate::workspace::{Error, file_name};

/// Each continues a sentence, after a semicolon or a comma.
pub struct Remedies {
    pub migrate: &'static str,
    pub migrate_unknown: &'static str,
    pub replace_unknown: &'static str,
    pub replace_existing: &'static str,
    pub impose_format: &'static str,
    pub read_as_handoff: &'static str,
    pub save_as_briefing: &'static str,
    pub exclude: &'static str,
    pub accept_stale: &'static str,
    pub name_one: &'static str,
    pub start_servers: &'static str,
    pub search_notes: &'static str,
    /// A whole sentence, with ` ID` where a session's id goes.
    pub recover: &'static str,
    /// How to see what a summary has cut.
    pub see_whole_file: &'static str,
    pub see_all_changes: &'static str,
    pub see_all_findings: &'static str,
    pub see_all_checkpoints: &'static str,
}

/// For whoever has a shell: a person at a terminal, or an agent.
pub const COMMAND_LINE: Remedies = Remedies {
    migrate: "run `checkpoint-lsp migrate`",
    migrate_unknown: "run `checkpoint-lsp migrate --force` to move its text into Notes",
    replace_unknown: "pass --force to replace it, or run `checkpoint-lsp migrate --force` to keep its text",
    replace_existing: "pass --force to replace it, with a backup",
    impose_format: "pass --format ID to read it as one",
    read_as_handoff: "pass --format handoff to read it as one",
    save_as_briefing: "save with --format briefing",
    search_notes: "pass --notes to search them too",
    exclude: "or pass --exclude PATTERN to leave that behind",
    accept_stale: "pass --yes",
    name_one: "Name one with `checkpoint-lsp resume NAME`",
    recover: "If the user agrees, `checkpoint-lsp recover ID` tells what it was doing.",
    see_whole_file: "--full shows all",
    see_all_changes: "--json lists all",
    see_all_findings: "`checkpoint-lsp check --current` lists all",
    see_all_checkpoints: "`checkpoint-lsp list` shows all",
    start_servers: "--start-servers starts those that are down",
};

impl Remedies {
    /// The cause, and what can be done about it.
    pub fn explain(&self, error: &Error) -> String {
        let remedy = match error {
            Error::OldSchema(_) => self.migrate,
            Error::UnknownSchema(_) => self.migrate_unknown,
            Error::WouldReplaceUnknown(_) => self.replace_unknown,
            Error::NotACheckpoint(_) => self.impose_format,
            Error::NotRecognised(path) if is_text_name(file_name(path)) => self.read_as_handoff,
            Error::ServersNotRecorded => self.save_as_briefing,
            Error::WouldReplace(_) => self.replace_existing,
            Error::WouldNotSend(_) => self.exclude,
            Error::Changed(_) => "try again",
            Error::UnsavedEdits(_) => "save or revert them first",
            Error::Locked(..) => "try again when it has finished",
            _ => return error.to_string(),
        };
        format!("{error}; {remedy}")
    }

    pub fn no_matches(&self, were_notes_skipped: bool) -> String {
        if !were_notes_skipped {
            return "No matches".to_owned();
        }
        format!("No matches. The private Notes of .checkpoint were skipped; {}", self.search_notes)
    }

    /// Completes the reason why a file in another schema was not resumed.
    pub fn add_to(&self, resumption: &mut Resumption) {
        if resumption.status == Status::DeprecatedSchema
            && let Some(reason) = &mut resumption.reason
        {
            let remedy = if resumption.schema == Some(Schema::Old) { self.migrate } else { self.migrate_unknown };
            *reason += &format!("; {remedy}");
        }
    }
}
