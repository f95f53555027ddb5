//! The list of what git has seen change since the previous checkpoint, committed or not.

use std::collections::BTreeMap;
use std::path::Path;

use crate::checkpoint::{Checkpoint, code_span};
use crate::evidence::Repository;
use crate::external::Answer;
use crate::external::git::ChangeKind;
use crate::formats::Role;
use crate::handoff::Project;
use crate::syntax::escape;
use crate::text::{Edit, count, printable};
use crate::workspace::relative;

const MAX_LISTED: usize = 50;
/// How each of its lines ends.
const LISTED: [&str; 5] = ["`", "` (new)", "` (deleted)", "` (renamed)", " -->"];

/// Above the list, so that the next save can tell it from the files that were named, and make it anew.
const HEAD: &str = "<!-- changed since the previous checkpoint -->";

pub fn without_list(checkpoint: Checkpoint) -> Checkpoint {
    let Some(section) = checkpoint.sections_of(Role::Files).first().copied() else { return checkpoint };
    let written = checkpoint.written_body(section);
    let Some((named, rest)) = checkpoint.raw(written).split_once(HEAD) else { return checkpoint };
    // What someone has added below it is theirs.
    let is_listed = |line: &&str| line.starts_with("- and ") || LISTED.iter().any(|end| line.ends_with(end));
    let kept = named.trim_end().lines().chain(rest.lines().filter(|line| !line.is_empty() && !is_listed(line)));
    let body = kept.collect::<Vec<_>>().join("\n");
    checkpoint.edited(&[Edit::replace(written, if body.is_empty() { "None" } else { &body })])
}

/// Where git cannot tell, the section does not say "None".
pub fn with_list(
    project: &Project,
    checkpoint: Checkpoint,
    previous: Option<&Checkpoint>,
    history: &Path,
) -> Checkpoint {
    let Some(section) = checkpoint.sections_of(Role::Files).first().copied() else { return checkpoint };
    let written = checkpoint.raw(checkpoint.written_body(section));
    let list = match project.repository() {
        None => "<!-- not recorded, since this folder is in no git repository -->".to_owned(),
        Some(repository) => match changes(&repository, previous) {
            Ok(changes) => items(project, &repository, changes, history, written),
            Err(_) => "<!-- unknown, since git could not be asked -->".to_owned(),
        },
    };
    if list.is_empty() {
        return checkpoint;
    }
    checkpoint.edited(&[checkpoint.append_to(section, &format!("{HEAD}\n{list}"))])
}

fn items(
    project: &Project,
    repository: &Repository,
    changes: BTreeMap<String, ChangeKind>,
    history: &Path,
    named: &str,
) -> String {
    let mut items = Vec::new();
    for (name, kind) in changes {
        let path = repository.root().join(name);
        let note = match kind {
            ChangeKind::Added => " (new)",
            ChangeKind::Deleted => " (deleted)",
            ChangeKind::Renamed => " (renamed)",
            ChangeKind::Modified => "",
        };
        if !path.starts_with(history)
            && let Some(shown) = relative(&project.root, &path)
            && !named.contains(&code_span(&shown))
        {
            items.push(escape::item("-", &(code_span(&printable(&shown)) + note)));
        }
    }
    if items.len() > MAX_LISTED {
        let more = items.split_off(MAX_LISTED).len();
        items.push(format!("- and {}", count(more, "more file")));
    }
    items.join("\n")
}

fn changes(repository: &Repository, previous: Option<&Checkpoint>) -> Answer<BTreeMap<String, ChangeKind>> {
    let mut changes = BTreeMap::new();
    if let Some(commit) = previous.and_then(Checkpoint::stamp).and_then(|stamp| stamp.commit)
        && repository.head()?.commit.as_ref().is_some_and(|head| *head != commit)
        && let Some(commit) = repository.find_commit(&commit)?
    {
        for change in repository.changes_since(Some(&commit))?.iter() {
            changes.insert(
                change.path.clone(),
                if change.new.is_none() { ChangeKind::Deleted } else { ChangeKind::Modified },
            );
        }
    }
    changes.extend(repository.status()?.iter().map(|change| (change.path.clone(), change.kind)));
    Ok(changes)
}
