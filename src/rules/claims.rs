//! What a checkpoint says about the repository, and the repository denies.

use std::collections::HashSet;
use std::path::PathBuf;

use foldhash::{HashMap, HashMapExt};

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope};
use crate::checkpoint::NameKind;
use crate::formats::Level;
use crate::text::count;
use crate::workspace::{Resolution, Resolver};

/// More unknown commits than this have one cause, and get one finding.
const MAX_SEPARATE_COMMITS: usize = 3;

pub const MERGE_CONFLICT: Rule = Rule {
    id: "merge-conflict",
    level: Level::Error,
    levels: "",
    what: "A marker of a merge conflict stands outside code. Until it is resolved, the file's structure is not checked, and `resume` leaves both sides out.",
    why: "The next session would follow both sides, or the wrong one.",
    remedy: "Keep the lines that hold, and delete the markers. Where only the stamp conflicts, the fix keeps the later one.",
    scope: Scope::Safety,
    check: merge_conflict,
};

fn merge_conflict(context: &Context, report: &mut Report) {
    let edits = context.checkpoint.stamp_conflict_edits(&context.conflicts);
    for conflict in context.conflicts.iter().take(Report::LIMIT + 1) {
        // All at once, so that no stamp is made of both sides.
        let keep_later = || Fix::new("Keep the later stamp", Safety::Safe, FixAction::Edits(edits.clone()));
        let fix = edits.iter().any(|edit| edit.span == conflict.span).then(keep_later);
        let remedy = if fix.is_some() {
            "it is only in the stamp, so keep the later one"
        } else {
            "keep the lines that hold, and delete the markers"
        };
        report.add(conflict.marker, format!("A merge conflict was left here; {remedy}")).with_fix(fix);
    }
}

pub const UNKNOWN_COMMIT: Rule = Rule {
    id: "unknown-commit",
    level: Level::Warning,
    levels: "warning; info in a format that others own",
    what: "What the text calls a commit is not in the repository. A hash counts only beside words such as \"commit\" or \"fixed in\", and not on a line that speaks of another repository. A shallow clone, or one of a single branch, is not asked. More than three are one finding.",
    why: "It was invented, never pushed, or rewritten by a rebase; the next session cannot look at it.",
    remedy: "Correct the hash, fetch or push the commit, or name the repository that it is in.",
    scope: Scope::Workspace,
    check: unknown_commit,
};

fn unknown_commit(context: &Context, report: &mut Report) {
    let (checkpoint, unknown) = (context.checkpoint, &context.facts.unknown_commits);
    if unknown.is_empty() {
        return;
    }
    let mut spans = checkpoint.commit_claims();
    spans.retain(|span| unknown.contains(checkpoint.raw(*span)) && !context.is_silenced(report, *span));
    let hashes: HashSet<&str> = spans.iter().map(|span| checkpoint.raw(*span)).collect();
    let mut others = String::new();
    if hashes.len() > MAX_SEPARATE_COMMITS {
        others = format!(", nor {} that it names, as after a rebase or a squash", count(hashes.len() - 1, "other"));
        spans.truncate(1);
    }
    // Others' files often name a commit of another repository, or one that was squashed away.
    let level = if checkpoint.format.is_lenient { Level::Info } else { Level::Warning };
    for span in spans {
        let hash = checkpoint.quote(span);
        report
            .add(span, format!("There is no commit `{hash}` in this repository{others}; correct the hash, or fetch it"))
            .at_level(level);
    }
}

pub const LINE_OUT_OF_RANGE: Rule = Rule {
    id: "line-out-of-range",
    level: Level::Warning,
    levels: "",
    what: "A path names a line beyond the end of its file, as in `src/a.rs:9000` or \"line 9000 of `src/a.rs`\". Of a range, the first line counts.",
    why: "The file has changed since, or the line was invented.",
    remedy: "Correct the number, or name the function instead.",
    scope: Scope::Workspace,
    check: line_out_of_range,
};

fn line_out_of_range(context: &Context, report: &mut Report) {
    let (checkpoint, file) = (context.checkpoint, context.file);
    let resolver = Resolver::new(context.workspace, file);
    let with_lines =
        checkpoint.mentions().paths.iter().filter_map(|mention| Some((mention, checkpoint.line_named_with(mention)?)));
    let mut lengths: HashMap<&str, Option<(PathBuf, usize)>> = HashMap::new();
    for (mention, line) in with_lines.take(Report::LIMIT + 1) {
        let length = lengths.entry(&mention.path).or_insert_with(|| {
            let Resolution::Found(path) = resolver.resolve(mention) else { return None };
            context.workspace.line_count(&file.root, &path).map(|lines| (path, lines))
        });
        let Some((path, lines)) = length else { continue };
        // An empty file is one that is yet to be written or built.
        if (1..line).contains(lines) && resolver.is_only_match(mention, path) && !checkpoint.calls_removed(mention.span)
        {
            let message = format!(
                "`{}` has {}, so there is no line {line}; correct the number",
                checkpoint.quote(mention.span),
                count(*lines, "line")
            );
            report.add(mention.span, message);
        }
    }
}

pub const VANISHED_NAME: Rule = Rule {
    id: "vanished-name",
    level: Level::Warning,
    levels: "",
    what: "An identifier, package script or make target in a code span was in the code when the checkpoint was written, and is nowhere in it now. Left alone is a name beside which the text says \"removed\" or \"renamed to\".",
    why: "The next session looks for something that has been renamed or removed since.",
    remedy: "Write its new name, or say what became of it.",
    scope: Scope::Workspace,
    check: vanished_name,
};

fn vanished_name(context: &Context, report: &mut Report) {
    let (checkpoint, vanished) = (context.checkpoint, &context.facts.vanished_names);
    if vanished.is_empty() {
        return;
    }
    let mut reported = HashSet::new();
    for (span, name) in checkpoint.code_names() {
        if !vanished.contains(&name)
            || checkpoint.calls_removed(span)
            || context.is_silenced(report, span)
            || !reported.insert(name.clone())
        {
            continue;
        }
        let place = match name.kind {
            NameKind::Identifier => "in the code",
            NameKind::Script => "a script in package.json",
            NameKind::Target => "a make target",
        };
        report.add(
            span,
            format!("`{}` was {place} when this was written, and is no longer; write what became of it", name.text),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn a_conflict_is_one_error_wherever_it_stands() {
        let conflict = |ours: &str, theirs: &str| {
            format!("⟦merge-conflict|<<<<<<< HEAD⟧\n{ours}\n=======\n{theirs}\n>>>>>>> side")
        };
        check(".checkpoint", &session(&conflict("Export", "Import")));
        check(".checkpoint", &conflict(&session("Export"), &session("Import")));
        check(
            TIMESTAMPED,
            &timestamped("None").replace("status: IN_PROGRESS", &conflict("status: IN_PROGRESS", "status: DONE")),
        );
        check(BRIEFING, &briefing(&conflict("- a", "- b")));
        check("HANDOFF.md", "# Handoff\n\nDone.\n⟦merge-conflict|>>>>>>> side⟧\n");
        check(
            "HANDOFF.md",
            "Handoff\n=======\n\n```\n<<<<<<< HEAD\n=======\n>>>>>>> side\n```\n\n`<<<<<<< HEAD` is a marker.\n",
        );
    }

    #[test]
    fn a_line_must_be_in_its_file() {
        let project = Project::new().with("src/a.rs", "1\n2\n3\n").with("web/lib/b.ts", "1").with("api/lib/b.ts", "1");
        for line in [
            "`⟦line-out-of-range|src/a.rs⟧:4`",
            "[here](⟦line-out-of-range|src/a.rs⟧#L9000)",
            "Line 9000 of `⟦line-out-of-range|src/a.rs⟧`",
            "`⟦line-out-of-range|src/a.rs⟧` (lines 90-99)",
            "`src/a.rs:3`, `src/a.rs:2-9`, `lib/b.ts:9`, `src/a.rs` (9000 lines)",
            "Removed `src/a.rs:90-99`",
        ] {
            project.check(".checkpoint", &session(line));
        }
    }
}
