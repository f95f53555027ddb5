//! The list of what git has seen change since the previous checkpoint, committed or not.

use std::collections::BTreeMap;
use std::path::Path;

use crate::checkpoint::Checkpoint;
use crate::evidence::Repository;
use crate::external::Answer;
use crate::external::git::ChangeKind;
use crate::handoff::Project;
use crate::handoff::content::code_span;
use crate::syntax::escape;
use crate::text::{count, printable};
use crate::workspace::relative;

const MAX_LISTED: usize = 50;

impl Project<'_> {
    /// The Markdown of a files section. It says "None" only if git said so. To a list that `is_inherited`, only files are added.
    pub(super) fn changed_files(&self, previous: Option<&Checkpoint>, history: &Path, is_inherited: bool) -> String {
        let without_files = |why: &str| if is_inherited { "None" } else { why }.to_owned();
        let Some(repository) = self.repository() else {
            return without_files("Not recorded, since this folder is in no git repository.");
        };
        let Ok(changes) = changes(&repository, previous) else {
            return without_files("Unknown, since git could not be asked.");
        };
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
                && let Some(shown) = relative(&self.root, &path)
            {
                items.push(escape::item("-", &(code_span(&printable(&shown)) + note)));
            }
        }
        if items.len() > MAX_LISTED {
            let more = items.split_off(MAX_LISTED).len();
            items.push(format!("- and {}", count(more, "more file")));
        }
        if items.is_empty() { "None".to_owned() } else { items.join("\n") }
    }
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
