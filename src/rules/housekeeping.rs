//! Whether git ignores the file, its size and its silencing comments.

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope};

use crate::formats::{Level, SizeLimit};
use crate::text::{Edit, line_spans, nearest};

/// What git says of a personal file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exposure {
    pub is_ignored: bool,
    pub is_tracked: bool,
}

pub const NOT_IGNORED: Rule = Rule {
    id: "not-ignored",
    level: Level::Warning,
    levels: "",
    what: "`.checkpoint` is in a git repository that tracks it, or does not ignore it. Git is asked; where it cannot be, the ignore files are read.",
    why: "It is one person's working state, private notes included.",
    remedy: "Add `.checkpoint` to `.gitignore`; the editor offers to. If it is tracked, also run `git rm --cached .checkpoint`.",
    scope: Scope::Workspace,
    check: not_ignored,
};

fn not_ignored(context: &Context, report: &mut Report) {
    let file = context.file;
    let Some(repository) = file.repository() else { return };
    if !file.format().is_personal || !file.location.is_usual_place() {
        return;
    }
    let fix = Fix::new("Add .checkpoint to .gitignore", Safety::EditorOnly, FixAction::IgnoreInGit);
    let (message, fix) = match context.facts.exposure {
        Some(Exposure { is_tracked: true, is_ignored: true }) => {
            ("Git tracks this private file, so ignoring it has no effect; run `git rm --cached .checkpoint`", None)
        }
        Some(Exposure { is_tracked: true, .. }) => (
            "Git tracks this private file; add `.checkpoint` to .gitignore, and run `git rm --cached .checkpoint`",
            Some(fix),
        ),
        Some(Exposure { is_ignored: false, .. }) => {
            ("Git does not ignore this private file; add `.checkpoint` to .gitignore", Some(fix))
        }
        // Without an answer from git, only the ignore files that we can find ourselves are known.
        None if context.workspace.ignored_part(repository, file.path()).is_none() => {
            ("No ignore file of this repository lists this private file; add `.checkpoint` to .gitignore", Some(fix))
        }
        _ => return,
    };
    report.add_for_file(message).with_fix(fix);
}

pub const UNKNOWN_RULE: Rule = Rule {
    id: "unknown-rule",
    level: Level::Warning,
    levels: "",
    what: "A silencing comment names no rule, or one that does not exist.",
    why: "It silences nothing.",
    remedy: "Correct the id (unsafe fix).",
    scope: Scope::Content,
    check: unknown_rule,
};

fn unknown_rule(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    for directive in context.directives {
        if directive.rules.is_empty() {
            report.add(directive.comment, "This comment names no rule, so it silences nothing; add a rule's id");
        }
        for &span in directive.rules.iter().filter(|span| super::rule(&checkpoint.raw(**span).to_lowercase()).is_none())
        {
            let near = nearest(checkpoint.raw(span), super::rule_ids());
            let remedy = near.map_or_else(
                || "`checkpoint-lsp explain` lists the rules".to_owned(),
                |near| format!("did you mean `{near}`?"),
            );
            let fix = near.map(|near| Fix::guess(format!("Change to {near}"), Edit::replace(span, near)));
            report.add(span, format!("There is no rule `{}`; {remedy}", checkpoint.quote(span))).with_fix(fix);
        }
        if report.is_full() {
            return;
        }
    }
}

pub const OVERSIZED: Rule = Rule {
    id: "oversized",
    level: Level::Info,
    levels: "",
    what: "A `session` file is over 8 KB, a `context` file over 150 lines, or any other over 32 KiB.",
    why: "All of it is loaded into the next session, where detail crowds out the work.",
    remedy: "Move detail into a plan or a document, and name that.",
    scope: Scope::Content,
    check: oversized,
};

fn oversized(context: &Context, report: &mut Report) {
    let text = &context.checkpoint.text;
    // Line ends count as one byte, so that CRLF gives the same result.
    let stamp = context.checkpoint.stamp_comment().map_or(0, |(span, _)| span.len());
    let bytes = || (line_spans(text).map(|line| line.len() + 1).sum::<usize>() - 1).saturating_sub(stamp);
    let excess = match context.checkpoint.format.size_limit {
        SizeLimit::Bytes(limit) if text.len() > limit && bytes() > limit => format!("{} KB", limit / 1024),
        SizeLimit::Lines(limit) if line_spans(text.trim()).nth(limit).is_some() => format!("{limit} lines"),
        _ => return,
    };
    report.add_for_file(format!(
        "This checkpoint is over {excess}, a lot for the next session to load; move detail into a plan"
    ));
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn a_repository_must_ignore_the_session_file() {
        let repository = || Project::new().with(".git/HEAD", "");
        let project = repository().with(".gitignore", "target\r\n!.checkpoint");
        project.check(
            ".checkpoint",
            &session("Export").replace("# Session checkpoint", "⟦not-ignored|# Session checkpoint⟧"),
        );
        assert_eq!(
            std::fs::read_to_string(project.path(".gitignore")).unwrap(),
            "target\r\n!.checkpoint\r\n.checkpoint\r\n"
        );
        for (file, pattern, path) in [
            (".gitignore", ".check*", ".checkpoint"),
            (".git/info/exclude", "/.checkpoint", ".checkpoint"),
            (".gitignore", "web/", "web/.checkpoint"),
        ] {
            repository().with(file, pattern).check(path, &session("Export"));
        }
    }

    #[test]
    fn a_comment_covers_its_line_or_the_next() {
        check(".checkpoint", &session("TBD <!-- checkpoint-lsp: ignore tbd -->\n⟦tbd|TBD⟧"));
        check(
            ".checkpoint",
            &session(
                "<!-- checkpoint-lsp: ignore tbd, missing-path -->\nTBD `a/b.rs`\n⟦tbd|TBD⟧ `⟦missing-path|a/c.rs⟧`",
            ),
        );
        check(
            ".checkpoint",
            &session("TBD\n\n<!-- checkpoint-lsp: ignore-file tbd missing-section -- by design -->")
                .replace("## Notes", ""),
        );
        check(".checkpoint", &session("`<!-- checkpoint-lsp: ignore tbd -->` ⟦tbd|TBD⟧"));
    }

    #[test]
    fn a_comment_must_name_a_rule() {
        let with = |id: &str| session(&format!("Export <!-- checkpoint-lsp: ignore {id} -->"));
        assert_eq!(check(".checkpoint", &with("⟦unknown-rule|missing-paths⟧")), with("missing-path"));
        check(".checkpoint", &session("Export ⟦unknown-rule|<!-- checkpoint-lsp: ignore -->⟧"));
    }

    #[test]
    fn the_configuration_sets_levels() {
        let project = Project::new()
            .with(".checkpoint-lsp.toml", "[rules]\ntbd = \"error\"\n")
            .with("../home/.config/checkpoint-lsp/config.toml", "[rules]\ntbd = \"off\"\nplaceholder = \"off\"\n");
        let findings = project.findings(".checkpoint", &session("TBD\n\n[what to do]"));
        assert_eq!(
            findings.iter().map(|finding| (finding.rule, finding.level.name())).collect::<Vec<_>>(),
            [("tbd", "error")]
        );
    }

    #[test]
    fn size_limits_depend_on_the_format() {
        assert_eq!(Project::new().rules(".checkpoint", &session(&"word ".repeat(1700))), ["oversized"]);
        assert_eq!(Project::new().rules(CONTEXT, &context(&"line\n".repeat(150))), ["oversized"]);
        check(CONTEXT, &context(&"word ".repeat(1700)));
    }
}
