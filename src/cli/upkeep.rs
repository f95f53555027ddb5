//! `close`, `convert` and `restore`.

use super::arguments::{Close, Convert, Restore};
use super::outcome::Outcome;
use super::terminal::{inform, inform_of_backup, print, print_json, warn};
use crate::app::{self, CloseRequest, ConvertRequest, RestoreRequest};
use crate::formats::Level;
use crate::handoff::Project;
use crate::report;
use crate::text::printable;
use crate::workspace::Result;

pub fn close(project: &Project, arguments: &Close) -> Result<Outcome> {
    let closed = app::close(project, &CloseRequest { name: arguments.name.clone(), format: arguments.format.clone() })?;
    let shown = closed.path.as_ref().map(|path| printable(&project.workspace.environment.display(path)));
    match shown {
        _ if arguments.json => print_json(&report::json::of(&closed))?,
        Some(path) if closed.changed => print(&format!("Closed {path}\n"))?,
        Some(path) => inform(&format!("{path} is closed already")),
        None => {
            inform(&format!(
                "Nothing was closed: {}",
                closed.reason.as_deref().unwrap_or("there is no current checkpoint")
            ));
            closed.candidates.iter().for_each(|candidate| inform(&format!("  {}", candidate.label(project.now))));
        }
    }
    if let Some(current) = &closed.current {
        inform(&format!("The current checkpoint is now {}", project.workspace.environment.display(current)));
    }
    warn(&closed.warnings);
    Ok(Outcome::attention_if(closed.path.is_none()))
}

pub fn convert(project: &Project, arguments: &Convert) -> Result<Outcome> {
    let environment = &project.workspace.environment;
    let Convert { path, to, diff, notes, force, json } = arguments;
    let request = ConvertRequest {
        path: environment.resolve(path),
        to: to.clone(),
        diff: *diff,
        notes: *notes,
        force: *force,
        ..Default::default()
    };
    let converted = app::convert(project, &request)?;
    if *json {
        print_json(&report::json::of(&converted))?;
    } else if let Some(diff) = &converted.diff {
        print(diff)?;
    } else {
        let findings = report::finding_lines(&environment.display(&converted.path), &converted.findings);
        print(&format!("{}\n{findings}", printable(&converted.path.display().to_string())))?;
    }
    converted.set_aside.iter().for_each(|task| inform(&report::set_aside_line(task)));
    inform_of_backup(converted.backup.as_deref());
    warn(&converted.warnings);
    Ok(Outcome::attention_if(converted.findings.iter().any(|finding| finding.level == Level::Error)))
}

pub fn restore(project: &Project, arguments: &Restore) -> Result<Outcome> {
    let environment = &project.workspace.environment;
    let path = arguments.path.as_ref().map(|path| environment.resolve(path));
    let result = app::restore(project, &RestoreRequest { path, to: arguments.to, list: arguments.list })?;
    let shown = result.path.as_ref().map(|path| printable(&environment.display(path)));
    match (shown, result.restored) {
        _ if arguments.json => print_json(&report::json::of(&result))?,
        (None, _) => inform("Nothing has been saved for this project"),
        (Some(path), _) if result.versions.is_empty() => inform(&format!("No version of {path} is kept")),
        (Some(path), _) if arguments.list => print(&format!("{path}\n{}", report::version_table(&result.versions)))?,
        (Some(path), Some(number)) => print(&format!("Restored version {number} of {path}\n"))?,
        (Some(path), None) if result.deleted => print(&format!("Deleted {path}, which the last write had made\n"))?,
        (Some(path), None) => inform(&format!("{path} has no earlier text to restore")),
    }
    if !arguments.json {
        result.set_aside.iter().for_each(|task| inform(&report::set_aside_line(task)));
        inform_of_backup(result.backup.as_deref());
    }
    warn(&result.warnings);
    Ok(Outcome::attention_if(!arguments.list && result.restored.is_none() && !result.deleted))
}
