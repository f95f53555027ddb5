//! `list`, `search` and `debt`.

use super::arguments::{List, Search};
use super::outcome::Outcome;
use super::terminal::{REMEDIES, inform, print, print_json, warn};
use crate::app::{self, ListRequest, SearchRequest};
use crate::handoff::Project;
use crate::report;
use crate::workspace::Result;

pub fn list(project: &Project, arguments: &List) -> Result<Outcome> {
    let request = ListRequest {
        words: arguments.words.clone(),
        limit: arguments.limit,
        all_projects: arguments.all_projects,
        worktrees: arguments.worktrees,
    };
    let result = app::list(project, &request)?;
    warn(&result.warnings);
    if arguments.json {
        print_json(&report::json::of(&result))?;
    } else if result.checkpoints.is_empty() {
        inform("No checkpoints found");
    } else {
        print(&report::list_table(&result.checkpoints, project.now))?;
    }
    Ok(Outcome::Done)
}

pub fn search(project: &Project, arguments: &Search) -> Result<Outcome> {
    let result = app::search(project, &SearchRequest { text: arguments.text.clone(), notes: arguments.notes })?;
    warn(&result.warnings);
    if arguments.json {
        print_json(&report::json::of(&result))?;
    } else if result.matches.is_empty() {
        inform(&REMEDIES.no_matches(result.notes_skipped));
    } else {
        print(&report::match_lines(&result.matches, &project.workspace.environment))?;
    }
    Ok(Outcome::attention_if(result.matches.is_empty()))
}

pub fn debt(project: &Project, is_json: bool) -> Result<Outcome> {
    let result = app::debt(project)?;
    warn(&result.warnings);
    if is_json {
        print_json(&report::json::of(&result))?;
    } else if result.items.is_empty() {
        inform("No debt recorded");
    } else {
        print(&report::debt_table(&result.items))?;
    }
    Ok(Outcome::Done)
}
