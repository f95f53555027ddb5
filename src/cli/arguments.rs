//! The flags, and their help.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::carrying::{Pull, Push};
use super::recover::Recover;
use super::save_flags::Save;
use crate::handoff::Ports;
use crate::workspace::Error;

/// Checks, completes, saves and resumes the checkpoint files that hand work to the next session.
#[derive(Parser)]
#[command(
    name = "checkpoint-lsp",
    version,
    help_template = super::help::TEMPLATE,
    after_help = "Exit codes: 0 done; 1 errors found, or a choice is needed; 2 the command could not do its job."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Accepted because editors pass it; the server always speaks on stdio
    #[arg(long, global = true, hide = true)]
    pub stdio: bool,
    /// Explain on stderr what is recognised, picked and asked of git
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

impl Arguments {
    pub fn of_process() -> Self {
        let words: Vec<OsString> = std::env::args_os().collect();
        let only = |command| Self { command: Some(command), stdio: false, verbose: false };
        match words.as_slice() {
            // Editors and hooks start it often, and building the parser costs them time and memory.
            [_, word] if word == "server" => only(Command::Server),
            [_, word, flags @ ..]
                if word == "hook"
                    && let Some(hook) = Hook::as_installed(flags) =>
            {
                only(Command::Hook(hook))
            }
            [_, word, ..] if word == "check" => {
                Self::try_parse_from(&words).unwrap_or_else(|_| Self::parse_from(words.iter().map(as_path_if_file)))
            }
            _ => Self::parse_from(words),
        }
    }
}

/// Tools that run `check` append file names as they are, and one such as `-notes.md` would be read as flags.
fn as_path_if_file(word: &OsString) -> OsString {
    let path = Path::new(word);
    if word.as_encoded_bytes().starts_with(b"-") && path.is_file() {
        Path::new(".").join(path).into()
    } else {
        word.clone()
    }
}

/// Without `=`, the port behind such a flag would be read as a name or a message.
pub fn refuse_loose_ports(flag: &str) -> Result<(), Error> {
    let behind = std::env::args_os().skip_while(|word| word != flag).nth(1).and_then(|word| word.into_string().ok());
    match behind.filter(|word| word.parse::<Ports>().is_ok_and(|ports| !ports.0.is_empty())) {
        Some(ports) => Err(Error::Refused(format!("to name ports, write {flag}={ports}"))),
        None => Ok(()),
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Report what would mislead the next session
    Check(Check),
    /// Write a checkpoint, stamped with the time, branch and commit
    Save(Box<Save>),
    /// Summarise the checkpoint to go on from, and what has changed since
    Resume(Resume),
    /// Tell what a session was doing that never saved, from its agent's log
    Recover(Recover),
    /// Send a task, with its commits and uncommitted work, to a remote or a bundle
    Push(Push),
    /// Take a task that was pushed, and make this clone look as the sender's did
    Pull(Pull),
    /// Mark a checkpoint's work as finished, so that it is no longer picked
    Close(Close),
    /// Write a checkpoint in another format, and leave the original
    Convert(Convert),
    /// Bring back an earlier version of a checkpoint
    Restore(Restore),
    /// List this project's checkpoints, newest first
    List(List),
    /// Find text in this project's checkpoints
    Search(Search),
    /// Show each debt item of the history, and what became of it
    Debt {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Bring an old .checkpoint, or .ai/MEMORY.md, into the current schema
    Migrate(Migrate),
    /// Describe a rule, or list them all
    Explain {
        /// A rule's id, such as missing-path
        rule: Option<String>,
        /// Describe every rule
        #[arg(long, conflicts_with = "rule")]
        all: bool,
    },
    /// Install the hooks, the skill and the MCP server in coding agents
    Setup(Setup),
    /// Tell whether all is in place for the agents, and what to do if not
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Run the MCP server on stdio
    Mcp,
    /// Run the language server on stdio
    Server,
    /// Answer a coding agent's hook event, read from stdin
    Hook(Hook),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
    /// Print the JSON schema of .checkpoint-lsp.toml
    Schema,
}

#[derive(Args)]
pub struct Hook {
    /// claude, codex, gemini, copilot or opencode [default: claude]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// Installed in your own settings: stay silent where the project has the hook too
    #[arg(long)]
    pub user: bool,
}

impl Hook {
    /// The flags as `setup` writes them.
    fn as_installed(flags: &[OsString]) -> Option<Self> {
        let flags: Vec<&str> = flags.iter().map(|flag| flag.to_str()).collect::<Option<_>>()?;
        match flags.as_slice() {
            [] => Some(Self { agent: None, user: false }),
            ["--agent", name, rest @ ..] if matches!(rest, [] | ["--user"]) => {
                Some(Self { agent: Some((*name).to_owned()), user: !rest.is_empty() })
            }
            _ => None,
        }
    }
}

#[derive(Args)]
pub struct Setup {
    /// claude, codex, gemini, copilot or opencode [default: those that are found]
    #[arg(value_name = "AGENT")]
    pub agents: Vec<String>,
    /// In your own settings, for every project
    #[arg(long)]
    pub user: bool,
    /// Only say what would change
    #[arg(long)]
    pub dry_run: bool,
    /// Take out what was installed
    #[arg(long)]
    pub remove: bool,
    /// When the agent stops, ask once for a save if much has changed, and block on errors in its checkpoint
    #[arg(long, conflicts_with = "remove")]
    pub remind: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Concise,
    Json,
    Github,
    Sarif,
}

#[derive(Args)]
pub struct Check {
    /// Files and folders, or - for stdin [default: this folder, and this project's newest briefing]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How findings are printed
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    pub output_format: OutputFormat,
    /// Short for --output-format json
    #[arg(long, conflicts_with = "output_format")]
    pub json: bool,
    /// Ask the issue tracker about the tickets that are named, through gh or glab
    #[arg(long)]
    pub tracker: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Read the named files as this format
    #[arg(long, value_name = "ID")]
    pub format: Option<String>,
    /// Check only the checkpoint that `resume` would pick; fail if there is none
    #[arg(long, conflicts_with_all = ["paths", "stdin_filename"])]
    pub current: bool,
    /// Read stdin as if it were this file
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,
    /// Apply the fixes that lose nothing
    #[arg(long)]
    pub fix: bool,
    /// Apply all fixes, also those that guess or move text
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Pass over named files that are excluded or no checkpoint
    #[arg(long)]
    pub skip_unknown: bool,
    /// Check only files that have changed since this commit, branch or tag
    #[arg(long, value_name = "REF", conflicts_with_all = ["current", "stdin_filename"])]
    pub since: Option<String>,
}

impl Check {
    pub fn writes(&self) -> bool {
        (self.fix || self.unsafe_fixes) && !self.diff
    }
}

#[derive(Args)]
pub struct Migrate {
    /// A .checkpoint, or .ai/MEMORY.md [default: this workspace's .checkpoint]
    pub path: Option<PathBuf>,
    /// Print the change, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Move a file in no known schema into Notes
    #[arg(long)]
    pub force: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Resume {
    /// A path, a slug or a part of a name [default: the newest live checkpoint of this branch and folder]
    pub name: Option<String>,
    /// Printed last, as the user's own instruction
    #[arg(value_name = "MESSAGE")]
    pub words: Vec<String>,
    /// The same as MESSAGE, without a NAME
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Print the whole file, private Notes too, framed as data
    #[arg(long)]
    pub full: bool,
    /// Ask the issue tracker about the tickets that it names, through gh or glab
    #[arg(long)]
    pub tracker: bool,
    /// With --full, print the summary too
    #[arg(long)]
    pub recap: bool,
    /// Accept a briefing that is over two days old
    #[arg(long)]
    pub yes: bool,
    /// Consider only this format
    #[arg(long, value_name = "ID")]
    pub format: Option<String>,
    /// Have the next save of .checkpoint start blank
    #[arg(long, conflicts_with_all = ["record", "start_servers"])]
    pub discard: bool,
    /// In a timestamped history, save a successor with the status RESUMED
    #[arg(long)]
    pub record: bool,
    /// Start a briefing's dev servers: once confirmed, or those on PORTS
    #[arg(long, value_name = "PORTS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub start_servers: Option<Ports>,
    /// Print JSON, and ask nothing
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Close {
    /// A path, a slug or a part of a name [default: the current checkpoint]
    pub name: Option<String>,
    /// Consider only this format
    #[arg(long, value_name = "ID")]
    pub format: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Convert {
    /// A checkpoint in any format
    pub path: PathBuf,
    /// Any format that `save` writes
    #[arg(long, value_name = "FORMAT")]
    pub to: String,
    /// Print the new file, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Copy the private Notes of a .checkpoint too
    #[arg(long)]
    pub notes: bool,
    /// Replace the file of a format that has only one, such as HANDOFF.md
    #[arg(long)]
    pub force: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Restore {
    /// A topic, or a checkpoint, also one that is gone [default: the one that was last written for this project]
    pub path: Option<PathBuf>,
    /// The version's number [default: the newest that differs from the file]
    #[arg(long, value_name = "N")]
    pub to: Option<u64>,
    /// List the versions, and write nothing
    #[arg(long, conflicts_with = "to")]
    pub list: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct List {
    /// Only checkpoints with all of these in their name, goal, status or agent
    #[arg(value_name = "WORD")]
    pub words: Vec<String>,
    /// At most this many
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Include every project's briefings
    #[arg(long)]
    pub all_projects: bool,
    /// Include the checkpoints of every worktree
    #[arg(long)]
    pub worktrees: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Search {
    /// Literal, in any letter case
    pub text: String,
    /// Search the private Notes of .checkpoint too
    #[arg(long)]
    pub notes: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[cfg(test)]
mod tests {
    use clap::{ArgAction, CommandFactory};
    use serde::de::DeserializeOwned;
    use serde_json::json;

    use super::*;
    use crate::app::{
        CloseRequest, ConvertRequest, ListRequest, MigrateRequest, PullRequest, PushRequest, RestoreRequest,
        ResumeRequest, SaveRequest, SearchRequest,
    };

    /// The flags of a command that its request has no key for.
    fn unknown_to<Request: DeserializeOwned>(name: &str) -> Vec<String> {
        let command = Arguments::command();
        let mut unknown = Vec::new();
        for flag in command.find_subcommand(name).unwrap().get_arguments() {
            let value = match (flag.get_id().as_str(), flag.get_action()) {
                (_, ArgAction::SetTrue) => json!(true),
                ("limit", _) => json!(1),
                ("to", _) if name == "restore" => json!(1),
                _ => json!("1"),
            };
            let _: Request = serde_ignored::deserialize(json!({ flag.get_id().as_str(): value }), |key| {
                unknown.push(key.to_string())
            })
            .unwrap();
        }
        unknown
    }

    #[test]
    fn the_help_names_each_command() {
        let help = Arguments::command().render_help().to_string();
        for name in Arguments::command().get_subcommands().map(clap::Command::get_name) {
            assert!(
                help.contains(&format!("\n  {name} "))
                    || help.contains(&format!(" {name},"))
                    || help.contains(&format!(", {name}\n")),
                "{name}"
            );
        }
    }

    #[test]
    fn each_flag_is_a_key_of_the_request_that_editors_send() {
        assert_eq!(unknown_to::<SaveRequest>("save"), ["from", "json"]);
        assert_eq!(unknown_to::<ResumeRequest>("resume"), ["words", "json"]);
        assert_eq!(unknown_to::<CloseRequest>("close"), ["json"]);
        assert_eq!(unknown_to::<ConvertRequest>("convert"), ["json"]);
        assert_eq!(unknown_to::<RestoreRequest>("restore"), ["json"]);
        assert_eq!(unknown_to::<ListRequest>("list"), ["json"]);
        assert_eq!(unknown_to::<PushRequest>("push"), ["json"]);
        assert_eq!(unknown_to::<PullRequest>("pull"), ["json"]);
        assert_eq!(unknown_to::<SearchRequest>("search"), ["json"]);
        assert_eq!(unknown_to::<MigrateRequest>("migrate"), ["json"]);
    }
}
