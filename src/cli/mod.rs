//! The command line: arguments in, output and an exit code out.

mod arguments;
mod check;
mod handoff;
mod migrate;
mod terminal;

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::handoff::Project;
use crate::report;
use crate::syntax::date::DateTime;
use crate::workspace::{Environment, Error, Result, Workspace};
use crate::{hook, lsp, rules};
use arguments::{Arguments, Command};
use terminal::{complain, print};

/// Tool input can hold a whole file, and is read only to find its path.
const MAX_HOOK_INPUT_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done = 0,
    /// Errors were found, or a choice is needed.
    Attention = 1,
    Failed = 2,
}

impl Outcome {
    fn attention_if(is_needed: bool) -> Self {
        if is_needed { Self::Attention } else { Self::Done }
    }
}

fn now() -> DateTime {
    chrono::Local::now().fixed_offset()
}

/// Runs the program on the process's arguments.
pub fn run() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    // Editors and hooks start it often, and building the parser costs them time and memory.
    let (command, stdio) = match words.as_slice() {
        [word] if word == "server" => (Some(Command::Server), false),
        [word] if word == "hook" => (Some(Command::Hook), false),
        _ => {
            let Arguments { command, stdio, .. } = Arguments::parse();
            (command, stdio)
        }
    };
    let outcome = match command {
        Some(command) => execute(command, Environment::from_process()),
        None if stdio || !io::stdin().is_terminal() => execute(Command::Server, Environment::from_process()),
        None => print(&Arguments::command().render_help().ansi().to_string()).map(|()| Outcome::Failed),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        complain(&error);
        Outcome::Failed
    });
    ExitCode::from(outcome as u8)
}

fn execute(command: Command, environment: Environment) -> Result<Outcome> {
    let workspace = |is_frozen: bool| {
        let workspace = Workspace::new(environment.clone(), rules::rule_ids());
        workspace.set_folders(vec![workspace.root_for(&environment.current_folder)]);
        if is_frozen { workspace.frozen() } else { workspace }
    };
    let in_project = |is_frozen: bool, run: &dyn Fn(&Project) -> Result<Outcome>| {
        run(&Project::at(&workspace(is_frozen), &environment.current_folder, now()))
    };
    match command {
        Command::Server => Ok(Outcome::attention_if(
            !lsp::serve(environment, now)
                .map_err(|error| Error::Refused(format!("cannot start the server: {error}")))?,
        )),
        Command::Check(arguments) => in_project(!arguments.writes(), &|project| check::run(project, &arguments)),
        Command::Migrate(arguments) => in_project(false, &|project| migrate::run(project, &arguments)),
        Command::Save(arguments) => in_project(false, &|project| handoff::save(project, &arguments)),
        Command::Resume(arguments) => in_project(true, &|project| handoff::resume(project, &arguments)),
        Command::List(arguments) => in_project(true, &|project| handoff::list(project, &arguments)),
        Command::Search(arguments) => in_project(true, &|project| handoff::search(project, &arguments)),
        Command::Debt { json } => in_project(true, &|project| handoff::debt(project, json)),
        Command::Explain { rule, all } => explain(rule.as_deref(), all),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Done)
        }
        Command::Hook => {
            // Any other exit code would mean something to the agent.
            let mut input = Vec::new();
            _ = io::stdin().take(MAX_HOOK_INPUT_BYTES).read_to_end(&mut input);
            _ = std::panic::catch_unwind(|| {
                hook::answer(&input, environment, now).map(|answer| print(&format!("{answer}\n")))
            });
            Ok(Outcome::Done)
        }
    }
}

fn explain(id: Option<&str>, all: bool) -> Result<Outcome> {
    let text = match id {
        None if all => report::rules_manual(),
        None => report::rule_list(),
        Some(id) => report::rule_page(
            rules::rule(id).ok_or_else(|| Error::Refused(crate::workspace::unknown_rule(id, &rules::rule_ids())))?,
        ),
    };
    print(&text).map(|()| Outcome::Done)
}
