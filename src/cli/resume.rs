//! `resume`.

use std::cell::Cell;

use super::arguments::{Resume, refuse_loose_ports};
use super::outcome::Outcome;
use super::terminal::{REMEDIES, Terminal, inform, print, print_json, warn};
use crate::app::{self, Decision, ResumeRequest, Resumption, Status};
use crate::handoff::{Dialogue, Project};
use crate::report::{self, View};
use crate::workspace::Result;

fn request(arguments: &Resume) -> ResumeRequest {
    ResumeRequest {
        name: arguments.name.clone(),
        message: Some(arguments.words.iter().chain(&arguments.message).cloned().collect::<Vec<_>>().join(" ")),
        format: arguments.format.clone(),
        yes: arguments.yes,
        decision: arguments.record.then_some(Decision::Resume),
        discard: arguments.discard,
        record: arguments.record,
        full: arguments.full,
        tracker: arguments.tracker,
        recap: arguments.recap,
        start_servers: arguments.start_servers.clone(),
    }
}

pub fn run(project: &Project, arguments: &Resume) -> Result<Outcome> {
    refuse_loose_ports("--start-servers")?;
    let request = request(arguments);
    let view = View::new(project, &request, &REMEDIES);
    let has_presented = Cell::new(false);
    let present =
        |resumption: &Resumption| has_presented.set(print(&report::resumption_text(resumption, &view)).is_ok());
    let terminal = Terminal::new(arguments.json);
    let mut resumption = app::resume(project, &request, &terminal, &present)?;
    REMEDIES.add_to(&mut resumption);
    if arguments.discard && resumption.status == Status::Absent && arguments.name.is_none() {
        inform("There is no .checkpoint to discard");
    } else if resumption.status == Status::Absent && resumption.reason.is_none() && terminal.can_ask() {
        // Scripts and agents run this at every start, and get no output. A person would take that for a fault.
        let has_closed = project.list(false).is_ok_and(|(listed, _)| listed.iter().any(|entry| entry.closed));
        inform(if has_closed {
            "All work here is closed. `checkpoint-lsp list` shows it."
        } else {
            "There is no open checkpoint here. `checkpoint-lsp list --worktrees` shows those of other worktrees."
        });
    }
    if arguments.json {
        print_json(&report::json::of(&resumption))?;
    } else {
        let text = if has_presented.get() { String::new() } else { report::resumption_text(&resumption, &view) };
        warn(&resumption.warnings);
        print(&(text + &report::decision_text(&resumption, &view)))?;
    }
    Ok(Outcome::attention_if(match resumption.status {
        Status::Ambiguous | Status::Stale => true,
        Status::Absent => arguments.name.is_some(),
        _ => resumption.servers.needs_choice,
    }))
}
