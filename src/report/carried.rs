//! `push` and `pull` as text.

use super::lists::set_aside_line;
use crate::app::{Carried, CarryStatus};
use crate::syntax::secrets;
use crate::text::{count, printable};
use crate::workspace::Environment;

const SHOWN_COMMITS: usize = 20;

fn text_of(lines: &[String]) -> String {
    lines.iter().map(|line| printable(&secrets::mask(line)) + "\n").collect()
}

fn titled(title: String, items: &[String]) -> Vec<String> {
    let title = (!items.is_empty()).then(|| format!("  {title}:"));
    let items = items.iter().map(|item| format!("    {item}"));
    title.into_iter().chain(items).collect()
}

/// All that travels. No file is left out, since the user is to agree to each.
fn contents(carried: &Carried, environment: &Environment) -> Vec<String> {
    let notes = if carried.notes_skipped { ", without its Notes" } else { "" };
    let mut lines = Vec::from_iter(
        carried.path.iter().map(|path| format!("  the checkpoint {}{notes}", environment.display(path))),
    );
    let on_branch = carried.branch.as_ref().map(|branch| format!(" of {branch}")).unwrap_or_default();
    let commits = format!("{}{on_branch}", count(carried.commits, "commit"));
    match carried.log.split_at_checked(SHOWN_COMMITS) {
        Some((first, [_, ..])) => lines.extend(titled(format!("{commits}, the latest of which are"), first)),
        _ if carried.log.is_empty() && carried.commits > 0 => lines.push(format!("  {commits}")),
        _ => lines.extend(titled(commits, &carried.log)),
    }
    lines.extend(titled(count(carried.files.len(), "uncommitted file"), &carried.files));
    lines.extend(titled("left behind".to_owned(), &carried.left_behind));
    lines
}

/// What `push` asks the user to agree to.
pub fn offer_text(carried: &Carried, destination: &str, environment: &Environment) -> String {
    let name = carried.reference.as_deref().unwrap_or_default();
    let branch = carried.branch.as_ref().map(|branch| format!(" on the branch {branch}")).unwrap_or_default();
    let title = format!("This work{branch} would go to {name} at {destination}, for anyone to read who can read that:");
    text_of(&[vec![title], contents(carried, environment)].concat())
}

/// What was done, or why nothing was. `place` is the destination or the source.
pub fn carried_line(carried: &Carried, place: &str) -> String {
    let (topic, reason) = (carried.topic.as_deref().unwrap_or_default(), carried.reason.as_deref().unwrap_or_default());
    let sent = carried.reference.as_deref().unwrap_or_default().trim_start_matches("refs/checkpoints/");
    let line = match (carried.status, &carried.branch) {
        (CarryStatus::Pushed, _) if carried.deleted => {
            format!("Deleted {sent} from {place}")
        }
        (CarryStatus::Pushed, _) => format!("Pushed {topic} to {place}"),
        (CarryStatus::Pulled, Some(branch)) => format!("Pulled {sent} from {place}, on the branch {branch}"),
        (CarryStatus::Pulled, None) => format!("Pulled {sent} from {place}"),
        (CarryStatus::NotAgreed, _) => "Nothing was pushed".to_owned(),
        _ => format!("Nothing was changed: {reason}"),
    };
    printable(&secrets::mask(&line))
}

pub fn carried_text(carried: &Carried, place: &str, environment: &Environment) -> String {
    let mut lines = vec![carried_line(carried, place)];
    if carried.is_done() {
        lines.extend(contents(carried, environment));
    }
    lines.extend(carried.candidates.iter().map(|name| format!("  {name}")));
    lines.extend(carried.set_aside.as_ref().map(set_aside_line));
    text_of(&lines)
}
