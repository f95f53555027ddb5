//! `push` and `pull`, with their flags.

use clap::Args;

use super::outcome::Outcome;
use super::terminal::{Terminal, inform, print, print_json, warn};
use crate::app::{self, Carried, CarryStatus, PullRequest, PushRequest};
use crate::handoff::{Dialogue, Project};
use crate::report;
use crate::workspace::Result;

#[derive(Args)]
pub struct Push {
    /// A remote's name or address, or a file that ends in .bundle
    destination: String,
    /// A topic, a path or a part of a name [default: the current checkpoint]
    name: Option<String>,
    /// Send without asking
    #[arg(long)]
    yes: bool,
    /// Send the private Notes of .checkpoint too
    #[arg(long)]
    notes: bool,
    /// Leave these uncommitted files behind; written as in .gitignore, and may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Remove the task from the destination
    #[arg(long, conflicts_with_all = ["notes", "exclude"])]
    delete: bool,
    /// Print JSON, and ask nothing
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Pull {
    /// A remote's name or address, or a file that ends in .bundle
    source: String,
    /// A topic, or USER/TOPIC [default: the only task there]
    name: Option<String>,
    /// Take the checkpoint, and leave the branch and the files as they are
    #[arg(long)]
    checkpoint_only: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn push(project: &Project, arguments: &Push) -> Result<Outcome> {
    let Push { destination, name, yes, notes, exclude, delete, json } = arguments;
    let request = PushRequest {
        destination: destination.clone(),
        name: name.clone(),
        yes: *yes,
        notes: *notes,
        exclude: exclude.clone(),
        delete: *delete,
    };
    let (terminal, environment) = (Terminal::new(*json), &project.workspace.environment);
    let agrees = |offer: &Carried| {
        if *json || print(&report::offer_text(offer, destination, environment)).is_err() {
            return false;
        }
        warn(&offer.warnings);
        terminal.confirm("Send it?", "Yes")
    };
    let pushed = app::push(project, &request, &agrees)?;
    match pushed.status {
        _ if *json => print_json(&report::json::of(&pushed))?,
        CarryStatus::NotAgreed if terminal.can_ask() => inform("Nothing was pushed"),
        CarryStatus::NotAgreed => inform("Nothing was pushed; to agree, pass --yes"),
        // The list has been shown.
        CarryStatus::Pushed if !yes && !delete => print(&(report::carried_line(&pushed, destination) + "\n"))?,
        _ => show(project, &pushed, destination)?,
    }
    Ok(Outcome::attention_if(!pushed.is_done()))
}

pub fn pull(project: &Project, arguments: &Pull) -> Result<Outcome> {
    let Pull { source, name, checkpoint_only, json } = arguments;
    let request = PullRequest { source: source.clone(), name: name.clone(), checkpoint_only: *checkpoint_only };
    let pulled = app::pull(project, &request)?;
    if *json {
        print_json(&report::json::of(&pulled))?;
    } else {
        show(project, &pulled, source)?;
    }
    Ok(Outcome::attention_if(!pulled.is_done()))
}

fn show(project: &Project, carried: &Carried, place: &str) -> Result<()> {
    print(&report::carried_text(carried, place, &project.workspace.environment))?;
    warn(&carried.warnings);
    Ok(())
}
