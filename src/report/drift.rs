//! What has changed since a checkpoint, in words. No front end words this itself, so none can give a false all-clear.

use crate::evidence::{Relation, Standing};
use crate::handoff::Drift;
use crate::text::{count, printable, some_of};

const SHOWN_COMMITS: usize = 10;
const SHOWN_PATHS: usize = 10;

/// How the commits now relate to those then, if that is more than that there are new ones.
fn relation_phrase(drift: &Drift) -> Option<String> {
    let dropped = count(drift.dropped_commits.unwrap_or(0), "commit");
    Some(match drift.relation? {
        Relation::Same | Relation::Ahead => return None,
        Relation::Behind => format!("HEAD is behind it by {dropped}"),
        Relation::Rebased => "its commits were rebased".to_owned(),
        Relation::Merged => "its commits were merged".to_owned(),
        Relation::Diverged => format!("HEAD has diverged, and lacks {dropped} that it had"),
    })
}

/// In a few words.
pub fn drift_label(drift: &Drift) -> String {
    let Some(commits) = drift.commits else { return "changes unknown".to_owned() };
    let mut label = match drift.relation {
        Some(Relation::Behind) => relation_phrase(drift).unwrap_or_default(),
        _ => [format!("{} since", count(commits, "commit"))]
            .into_iter()
            .chain(relation_phrase(drift))
            .collect::<Vec<_>>()
            .join(" · "),
    };
    if !drift.caveats.is_empty() {
        label += " · may be more";
    }
    if !drift.lost.is_empty() {
        label += if drift.stashed == drift.lost { " · uncommitted work stashed" } else { " · uncommitted work lost" };
    }
    label
}

/// In a line, without any text of the checkpoint or of a commit.
pub fn drift_line(drift: &Drift) -> String {
    let mut phrases = Vec::from_iter(drift.unknown.as_ref().map(|why| format!("unknown, since {why}")));
    phrases.extend(drift.commits.filter(|&commits| commits > 0).map(|commits| count(commits, "commit")));
    phrases.extend(relation_phrase(drift));
    phrases.extend(drift.branch.as_ref().map(|now| format!("a different branch ({now})")));
    let counts = [
        (drift.changed.len(), "named file", "modified"),
        (drift.missing.len(), "named file", "gone"),
        (drift.renamed.len(), "file", "renamed"),
        (drift.lost.len(), "file", "with lost uncommitted work"),
        (drift.uncommitted.len(), "file", "with new uncommitted work"),
    ];
    phrases.extend(
        counts
            .into_iter()
            .filter(|(files, ..)| *files > 0)
            .map(|(files, noun, what)| format!("{} {what}", count(files, noun))),
    );
    phrases.extend(drift.caveats.iter().cloned());
    if phrases.is_empty()
        && let Some(files @ 1..) = drift.files
    {
        phrases.push(format!("other content in {}", count(files, "file")));
    }
    if phrases.is_empty() { "nothing".to_owned() } else { printable(&phrases.join(", ")) }
}

/// What must be dealt with before any step. Nothing for a repository that is at rest and up to date.
pub fn standing_line(drift: &Drift) -> Option<String> {
    let Standing { operation, conflicts, upstream } = &drift.standing;
    let mut phrases = Vec::from_iter(operation.map(|operation| format!("a {operation} is in progress")));
    if !conflicts.is_empty() {
        phrases.push(format!("there are unresolved conflicts in {}", some_of(conflicts)));
    }
    if let Some(upstream) = upstream.as_ref().filter(|upstream| upstream.behind > 0) {
        let newer = if upstream.newer_checkpoint {
            format!(", which has a newer {}", some_of(&upstream.checkpoints))
        } else {
            String::new()
        };
        phrases.push(format!("this branch is {} behind its upstream{newer}", count(upstream.behind, "commit")));
    }
    (!phrases.is_empty()).then(|| printable(&format!("In the repository, {}.", phrases.join("; "))))
}

/// What there is to say besides the commits and the files.
pub(super) fn drift_remarks(drift: &Drift) -> Vec<String> {
    let mut remarks: Vec<String> = relation_phrase(drift).into_iter().chain(drift.caveats.iter().cloned()).collect();
    if !drift.never_committed.is_empty() {
        let files = drift.never_committed.join(", ");
        remarks.push(format!("work in these files was never committed, as far as this clone knows: {files}"));
    }
    if let (Some(then), Some(now)) = (&drift.saved_branch, &drift.branch) {
        remarks.push(format!("the branch is now {now}; it was {then}"));
    }
    remarks
}

pub(super) fn drift_lines(drift: &Drift, see_all: &str) -> Vec<String> {
    let mut lines = Vec::from_iter(drift.unknown.as_ref().map(|why| format!("  - unknown, since {why}")));
    let paths = |label: &str, paths: Vec<String>| {
        let more = if paths.len() > SHOWN_PATHS {
            format!(", and {} more ({see_all})", paths.len() - SHOWN_PATHS)
        } else {
            String::new()
        };
        let shown = paths.get(..SHOWN_PATHS).unwrap_or(&paths).join(", ");
        (!paths.is_empty()).then(|| format!("  - {label}: {shown}{more}"))
    };
    let (stashed, gone) = drift.lost.iter().cloned().partition(|path| drift.stashed.binary_search(path).is_ok());
    let advice = if drift.has_stash { " (`git stash list` may show it)" } else { "" };
    lines.extend(paths(&format!("uncommitted work was LOST{advice}"), gone));
    lines.extend(paths("uncommitted work was lost from the worktree, but the newest stash has it", stashed));
    lines.extend(drift_remarks(drift).iter().map(|remark| format!("  - {remark}")));
    if !drift.log.is_empty() {
        lines.push(match drift.commits {
            Some(commits) => format!("  - {}:", count(commits, "commit")),
            None => "  - these commits seem to be later:".to_owned(),
        });
        let shown = drift.log.iter().take(SHOWN_COMMITS);
        lines.extend(shown.map(|logged| format!("      {} {}", logged.short_hash(), logged.subject)));
        match drift.commits.unwrap_or(drift.log.len()).saturating_sub(SHOWN_COMMITS) {
            0 => {}
            more => lines.push(format!("      and {more} more (`git log` shows all)")),
        }
    }
    let is_renamed = |path: &&String| drift.renamed.iter().any(|rename| rename.from == **path);
    lines.extend(paths("modified", drift.changed.clone()));
    lines.extend(paths(
        "renamed",
        drift.renamed.iter().map(|rename| format!("{} → {}", rename.from, rename.to)).collect(),
    ));
    let missing = drift.missing.iter().filter(|path| !is_renamed(path)).cloned();
    let (unproven, gone) = missing.partition(|path| drift.unproven.binary_search(path).is_ok());
    lines.extend(paths("gone", gone));
    lines.extend(paths("missing", unproven));
    lines.extend(paths("uncommitted", drift.uncommitted.clone()));
    match (&drift.unknown, lines.as_slice()) {
        (None, []) if (drift.commits, drift.files) == (Some(0), Some(0)) => {
            vec!["Changed since: no commits, and no files".to_owned()]
        }
        (None, []) => vec![format!("Changed since: {}", drift_line(drift))],
        (Some(why), [_]) => vec![format!("Changed since: unknown, since {why}")],
        _ => ["Changed since:".to_owned()].into_iter().chain(lines).collect(),
    }
}
