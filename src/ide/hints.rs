//! What has become of each named file since the checkpoint, to be shown behind its path.

use crate::checkpoint::PathMention;
use crate::handoff::Drift;
use crate::syntax::LineKind;
use crate::text::{Span, count};
use crate::workspace::{File, Resolution, Resolver, Workspace};

const MAX_HINTS: usize = 500;
const SHOWN_COMMITS: usize = 8;

/// Plain text.
#[derive(Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: usize,
    pub label: String,
    pub details: Vec<String>,
}

/// For the paths that begin in `range`.
pub fn hints(workspace: &Workspace, file: &File, drift: &Drift, range: Span) -> Vec<Hint> {
    let (checkpoint, resolver) = (&file.checkpoint, Resolver::new(workspace, file));
    let bare = checkpoint.possible_paths();
    let is_shown = |mention: &&PathMention| {
        range.touches(mention.span.start)
            && checkpoint.document.line_at(mention.span.start).is_none_or(|line| line.kind != LineKind::Code)
    };
    let mentions = checkpoint.mentions().paths.iter().chain(&bare).filter(is_shown);
    let hint = |mention: &PathMention| {
        let (label, details) = change_of(drift, &name_in_drift(&resolver, drift, mention)?)?;
        // Behind the closing backtick or parenthesis.
        let inline = checkpoint.document.inline_at(mention.span.start);
        let line_number = Span::all(&checkpoint.text).from(mention.span.end).of(&checkpoint.text);
        let rest = line_number.trim_start_matches(|c: char| mention.line.is_some() && "0123456789:#L-".contains(c));
        let offset = inline.map_or(checkpoint.text.len() - rest.len(), |inline| inline.span.end);
        Some(Hint { offset, label, details })
    };
    mentions.take(MAX_HINTS).filter_map(hint).collect()
}

/// A missing path may have been written as the tail of the file that is gone.
fn name_in_drift(resolver: &Resolver, drift: &Drift, mention: &PathMention) -> Option<String> {
    match resolver.resolve(mention) {
        Resolution::Found(path) => resolver.is_only_match(mention, &path).then(|| resolver.display(&path)),
        Resolution::Missing => {
            let expected = resolver.display(&resolver.expected(&mention.path));
            let tail = format!("/{}", mention.path.trim_start_matches("../").trim_start_matches("./"));
            let is_meant = |gone: &&String| **gone == expected || format!("/{gone}").ends_with(&tail);
            drift.missing.iter().chain(&drift.lost).find(is_meant).cloned()
        }
        Resolution::Unknown => None,
    }
}

/// A few words, and the lines that explain them. `name` is from the project's root.
pub(super) fn change_of(drift: &Drift, name: &String) -> Option<(String, Vec<String>)> {
    let commits = drift.commits_by_file.get(name).map(Vec::as_slice).unwrap_or_default();
    let mut details = Vec::new();
    let label = if drift.stashed.contains(name) {
        details.push("Its uncommitted changes of then are in the newest stash.".to_owned());
        "uncommitted work stashed".to_owned()
    } else if drift.lost.contains(name) {
        details.push("Its uncommitted changes of then are gone; a stash may hold them.".to_owned());
        "uncommitted work lost".to_owned()
    } else if let Some(rename) = drift.renamed.iter().find(|rename| rename.from == *name) {
        details.push(format!("It is now {}", rename.to));
        "renamed".to_owned()
    } else if drift.missing.contains(name) && !drift.unproven.contains(name) && drift.commits.is_some() {
        "gone".to_owned()
    } else if !drift.changed.contains(name) {
        return None;
    } else if !commits.is_empty() {
        let is_all = drift.commits.is_some() && !drift.has_unread_commits;
        format!("changed in {}{}", count(commits.len(), "commit"), if is_all { "" } else { " or more" })
    } else if drift.uncommitted.contains(name) {
        "changed, not committed".to_owned()
    } else {
        "changed".to_owned()
    };
    details
        .extend(commits.iter().take(SHOWN_COMMITS).map(|commit| format!("{} {}", commit.short_hash(), commit.subject)));
    if commits.len() > SHOWN_COMMITS {
        details.push(format!("and {} more", commits.len() - SHOWN_COMMITS));
    }
    Some((label, details))
}
