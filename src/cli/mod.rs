//! The command line: arguments in, output and an exit code out.

mod agents;
mod arguments;
mod carrying;
mod check;
mod help;
mod logging;
mod migrate;
mod outcome;
mod queries;
mod recover;
mod resume;
mod save;
mod save_flags;
mod terminal;
mod upkeep;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::CommandFactory;

use crate::evidence::Evidence;
use crate::external::Runner;
use crate::handoff::Project;
use crate::report;
use crate::syntax::date::DateTime;
use crate::workspace::{Environment, Error, Result, Workspace, config_schema};
use crate::{lsp, mcp, rules};
use arguments::{Arguments, Command};
use outcome::Outcome;
use terminal::{complain, print};

fn now() -> DateTime {
    chrono::Local::now().fixed_offset()
}

/// Runs the program on the process's arguments.
pub fn run() -> ExitCode {
    let Arguments { command, stdio, verbose } = Arguments::of_process();
    logging::start(verbose);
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
    let in_project = |writes: bool, run: &dyn Fn(&Project) -> Result<Outcome>| {
        let workspace = Workspace::new(environment.clone(), rules::rule_ids());
        let workspace = if writes { workspace } else { workspace.frozen() };
        workspace.set_folders(vec![workspace.root_for(&environment.current_folder)]);
        run(&Project::at(&workspace, &Evidence::new(Runner::new(true)), &environment.current_folder, now()))
    };
    match command {
        Command::Server => match lsp::serve(environment, now) {
            Ok(is_orderly) => Ok(Outcome::attention_if(!is_orderly)),
            Err(error) => Err(Error::Refused(format!("cannot start the server: {error}"))),
        },
        Command::Check(arguments) => in_project(arguments.writes(), &|project| check::run(project, &arguments)),
        Command::Migrate(arguments) => in_project(true, &|project| migrate::run(project, &arguments)),
        Command::Save(arguments) => in_project(true, &|project| save::run(project, &arguments)),
        Command::Resume(arguments) => in_project(false, &|project| resume::run(project, &arguments)),
        Command::Recover(arguments) => in_project(true, &|project| recover::run(project, &arguments)),
        Command::Push(arguments) => in_project(true, &|project| carrying::push(project, &arguments)),
        Command::Pull(arguments) => in_project(true, &|project| carrying::pull(project, &arguments)),
        Command::Close(arguments) => in_project(true, &|project| upkeep::close(project, &arguments)),
        Command::Convert(arguments) => in_project(true, &|project| upkeep::convert(project, &arguments)),
        Command::Restore(arguments) => in_project(true, &|project| upkeep::restore(project, &arguments)),
        Command::List(arguments) => in_project(false, &|project| queries::list(project, &arguments)),
        Command::Search(arguments) => in_project(false, &|project| queries::search(project, &arguments)),
        Command::Debt { json } => in_project(false, &|project| queries::debt(project, json)),
        Command::Explain { rule, all } => explain(rule.as_deref(), all),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
            terminal::print_bytes(&script).map(|()| Outcome::Done)
        }
        Command::Hook(arguments) => Ok(agents::hook(arguments, environment, now)),
        Command::Man => {
            let page = manual_page().map_err(|error| Error::Refused(error.to_string()))?;
            terminal::print_bytes(&page).map(|()| Outcome::Done)
        }
        Command::Schema => terminal::print_json(&config_schema()).map(|()| Outcome::Done),
        Command::Mcp => mcp::serve(environment, now).map(|()| Outcome::Done),
        Command::Setup(arguments) => in_project(true, &|project| agents::setup(project, &arguments)),
        Command::Doctor { json } => in_project(false, &|project| {
            let evidence = &Evidence::new(Runner::new(true)).without_trackers();
            agents::doctor(&Project { evidence, ..project.clone() }, json)
        }),
    }
}

/// One page for all commands.
fn manual_page() -> io::Result<Vec<u8>> {
    let (command, mut page) = (Arguments::command().disable_help_subcommand(true), Vec::new());
    let top = clap_mangen::Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let (own, mut text) = (clap_mangen::Man::new(subcommand.clone()), Vec::new());
        own.render_description_section(&mut text)?;
        own.render_synopsis_section(&mut text)?;
        own.render_options_section(&mut text)?;
        page.extend(format!(".SH {}\n", subcommand.get_name().to_uppercase()).bytes());
        page.extend(String::from_utf8_lossy(&text).replace(".SH ", ".SS ").bytes());
    }
    top.render_extra_section(&mut page)?;
    Ok(page)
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
