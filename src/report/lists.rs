//! `list`, `search` and `debt` as text.

use chrono::Local;

use super::passages::hanging;
use crate::app::{ListedVersion, Saved};
use crate::handoff::{DebtItem, Listed, Match, SetAside};
use crate::syntax::date::{DateTime, age};
use crate::text::{printable, shorten};
use crate::workspace::{Environment, file_name};

/// Columns that no row fills are left out.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.map(|row| row.map(|cell| printable(&cell))).collect();
    let filled = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().filter(|&width| width > 0)
    };
    let widths: Vec<Option<usize>> =
        header.iter().enumerate().map(|(column, title)| filled(column).map(|width| width.max(title.len()))).collect();
    let line = |row: &[String; N]| {
        let cells: Vec<String> =
            row.iter().zip(&widths).filter_map(|(cell, width)| width.map(|width| format!("{cell:width$}"))).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    if rows.is_empty() { String::new() } else { [header.map(str::to_owned)].iter().chain(&rows).map(line).collect() }
}

fn local(time: Option<DateTime>, pattern: &str) -> String {
    time.map(|time| time.with_timezone(&Local).format(pattern).to_string()).unwrap_or_default()
}

pub fn list_table(entries: &[Listed], now: DateTime) -> String {
    let short = |text: &Option<String>| shorten(text.as_deref().unwrap_or_default(), 16);
    let row = |entry: &Listed| {
        [
            if entry.current { "*" } else { "" }.to_owned(),
            entry.topic.clone(),
            entry.branch.clone().unwrap_or_default(),
            entry.updated.map(|updated| age(updated, now)).unwrap_or_default(),
            if entry.closed || entry.superseded || entry.open_steps == 0 {
                "-".to_owned()
            } else {
                entry.open_steps.to_string()
            },
            entry.format.clone(),
            short(&entry.status),
            short(&entry.agent),
            entry.worktree.as_deref().map(file_name).unwrap_or_default().to_owned(),
            if entry.name == entry.topic { String::new() } else { entry.name.clone() },
            entry.goal.clone().unwrap_or_default(),
        ]
    };
    let header = ["", "TOPIC", "BRANCH", "UPDATED", "STEPS", "FORMAT", "STATUS", "AGENT", "WORKTREE", "NAME", "GOAL"];
    table(header, entries.iter().map(row))
}

pub fn debt_table(items: &[DebtItem]) -> String {
    table(
        ["STATE", "SINCE", "ITEM"],
        items.iter().map(|item| [item.state.name().to_owned(), local(item.since, "%Y-%m-%d"), item.text.clone()]),
    )
}

pub fn match_lines(matches: &[Match], environment: &Environment) -> String {
    let line = |found: &Match| {
        let section = found.section.as_ref().map(|section| format!("[{section}] ")).unwrap_or_default();
        printable(&format!("{}:{}: {section}{}", environment.display(&found.path), found.line, found.text)) + "\n"
    };
    matches.iter().map(line).collect()
}

pub fn version_table(versions: &[ListedVersion]) -> String {
    let row = |version: &ListedVersion| {
        [
            version.number.to_string(),
            local(version.time, "%Y-%m-%d %H:%M:%S"),
            if version.current { "yes" } else { "" }.to_owned(),
            shorten(version.goal.as_deref().unwrap_or_default(), 40),
            version.change.clone(),
        ]
    };
    table(["VERSION", "KEPT", "CURRENT", "GOAL", "CHANGE"], versions.iter().map(row))
}

/// What a save has taken out, and the steps that are still open.
pub fn save_lines(saved: &Saved) -> String {
    let mut lines = Vec::from_iter(saved.set_aside.as_ref().map(set_aside_line));
    if !saved.removed.is_empty() {
        lines.push("Taken out:".to_owned());
        lines.extend(saved.removed.iter().map(|text| format!("  - {text}")));
    }
    if !saved.next.is_empty() {
        lines.push("Still open:".to_owned());
        lines.extend(saved.next.iter().zip(1..).flat_map(|(step, number)| hanging(&format!("  {number}. "), step)));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn set_aside_line(task: &SetAside) -> String {
    match &task.topic {
        Some(topic) => {
            format!("Set aside, and still open: {topic}. To go on with it, `resume {topic}`, or save with that topic.")
        }
        None => format!("Set aside, and still open: {}. To go on with it, `resume` that path.", task.path.display()),
    }
}
