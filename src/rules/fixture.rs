//! The harness for rule tests. `⟦rule|text⟧` marks an expected finding, and `$ROOT` is the project.
//!
//! Every checked text is also checked as people save it, and every fix is proved to remove its
//! finding, to converge, and to keep the line ends.

use std::fs;
use std::path::PathBuf;

use super::{Finding, FixAction, GitFacts, Linter, Safety, Trigger, apply_operation, rule_ids};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::{Span, apply_edits};
use crate::workspace::{Environment, File, Workspace, absolute};

pub const BRIEFING: &str = "../handoffs/my shop [é]/2026-03-02-export/briefing.md";
pub const TIMESTAMPED: &str = ".ai/checkpoints/2026-03-02_17-45_export.md";
pub const CONTEXT: &str = "docs/context/checkpoints/2026-03-02-export.md";
pub const HEADER: &str =
    "# Session checkpoint\n\n- **Last update:** 2026-03-02T17:45:00Z\n- **Session id:** 9f31c0e\n\n";

pub fn session(focus: &str) -> String {
    format!(
        "{HEADER}## Session focus\n\n{focus}\n\n## Active plans\n\nNone\n\n## Open threads\n\n- Add retries\n\n## Notes\n"
    )
}

pub fn briefing(remaining: &str) -> String {
    format!(
        "<goal>\nExport in the background.\n</goal>\n<plan-ref>Queue first, then retries.</plan-ref>\n<completed>\n- Worker\n</completed>\n\
        <remaining>\n{remaining}\n</remaining>\n<blocked>\nNone\n</blocked>\n<decisions-log>\nNone\n</decisions-log>\n\
        <files>\nNone\n</files>\n<dev-servers>\n</dev-servers>\n"
    )
}

pub fn timestamped(debt: &str) -> String {
    format!(
        "---\ndate: 2026-03-02\ntime: 17:45\nagent: kit\nfeature: export\nstatus: IN_PROGRESS\n---\n\n## Session Summary\n\nExport.\n\n\
        ## Changes Made\n\n- Worker\n\n## Decisions (ADRs)\n\nNone\n\n## Technical Debt (Iterative)\n\n{debt}\n\n\
        ## Files Modified\n\nNone\n\n## Tests\n\nNone\n\n## Next Steps\n\n1. Ship\n"
    )
}

pub fn context(state: &str) -> String {
    format!(
        "---\ntopic: export\nupdated: 2026-03-02\n---\n\n# Checkpoint: Export\n\n## Goal\n\nExport.\n\n## Current State\n\n{state}\n\n\
        ## Key Decisions\n\nNone\n\n## Breaking Changes\n\nNone\n\n## Open Questions / Next Steps\n\n- Ship\n\n## Relevant Files\n\nNone\n"
    )
}

pub fn now() -> DateTime {
    "2026-03-04T12:00:00Z".parse().unwrap()
}

/// `Project::check` in an empty project.
#[track_caller]
pub fn check(path: &str, marked: &str) -> String {
    Project::new().check(path, marked)
}

pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub workspace: Workspace,
    pub facts: GitFacts,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let root = base.join("my shop [é]");
        fs::create_dir(&root).unwrap();
        let environment = Environment {
            caller: Default::default(),
            variable: |_| None,
            current_folder: root.clone(),
            home: Some(base.join("home")),
            handoffs: Some(base.join("handoffs")),
            gstack_home: None,
            config_home: Some(base.join("home/.config")),
            state_home: Some(base.join("home/.state")),
            global_ignore_file: || None,
            terminal: None,
            terminal_for_others: None,
        };
        let workspace = Workspace::new(environment, rule_ids());
        workspace.set_folders(vec![root.clone()]);
        Self { _folder: folder, root, workspace, facts: GitFacts::default() }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        absolute(&self.root, path.as_ref())
    }

    pub fn with(self, path: &str, text: &str) -> Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn linked(self, path: &str, target: &str) -> Self {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn expand(&self, text: &str) -> String {
        text.replace("$ROOT", &crate::workspace::path_in_text(&self.root))
    }

    #[track_caller]
    pub fn file(&self, path: &str, text: &str) -> File {
        let location = self.workspace.locate(&self.path(path));
        assert_eq!(location.config_error(), None);
        self.workspace.parse(&location, self.expand(text), &mut Parser::default()).expect("not a checkpoint")
    }

    pub fn linter(&self, trigger: Trigger) -> Linter<'_> {
        Linter { workspace: &self.workspace, facts: &self.facts, trigger, now: now() }
    }

    pub fn findings_on(&self, trigger: Trigger, path: &str, text: &str) -> Vec<Finding> {
        self.linter(trigger).lint(&self.file(path, text))
    }

    pub fn findings(&self, path: &str, text: &str) -> Vec<Finding> {
        self.findings_on(Trigger::Named, path, text)
    }

    pub fn rules(&self, path: &str, text: &str) -> Vec<&'static str> {
        self.findings(path, text).iter().map(|finding| finding.rule).collect()
    }

    /// Asserts that `marked` shows exactly the findings, and returns the text with every fix applied.
    #[track_caller]
    pub fn check(&self, path: &str, marked: &str) -> String {
        let marked = self.expand(marked);
        for saved in [
            marked.replace('\n', "\r\n"),
            marked.replace('\n', "\r"),
            marked.trim_end_matches('\n').to_owned(),
            marked.replace('\n', " \n"),
            marked.clone(),
        ] {
            let text = unmarked(&saved);
            assert_eq!(mark(&text, &self.findings(path, &text)), saved);
        }
        let text = unmarked(&marked);
        let fixed = self.fixed(path, &text);
        assert_eq!(self.fixed(path, &fixed), fixed, "the fixes do not converge");
        if text.contains('\n') {
            assert_eq!(
                self.fixed(path, &text.replace('\n', "\r\n")),
                fixed.replace('\n', "\r\n"),
                "a fix changes line ends"
            );
        }
        self.prove_each_fix(path, &text);
        fixed
    }

    fn fixed(&self, path: &str, text: &str) -> String {
        let fixed = self.linter(Trigger::Named).fix_text(&self.file(path, text), Safety::EditorOnly);
        fixed.map_or_else(|| text.to_owned(), |(file, _)| file.checkpoint.text)
    }

    #[track_caller]
    fn prove_each_fix(&self, path: &str, text: &str) {
        let (file, findings) = (self.file(path, text), self.findings(path, text));
        for finding in &findings {
            let Some(fix) = &finding.fix else { continue };
            let edits = self.linter(Trigger::Named).edits_of(&file, &fix.action).unwrap_or_default();
            apply_operation(&self.workspace, &file, &fix.action).unwrap();
            let after = self.linter(Trigger::Named).lint(&file.with_text(apply_edits(text, &edits)));
            let count = |findings: &[Finding]| findings.iter().filter(|other| other.rule == finding.rule).count();
            assert!(count(&after) < count(&findings), "\"{}\" leaves its finding", fix.title);
            // A migration uncovers the findings of a file that was not checked before.
            let is_new = |other: &&Finding| {
                fix.action != FixAction::Migrate
                    && other.rule != "placeholder"
                    && findings.iter().all(|earlier| earlier.rule != other.rule)
            };
            assert_eq!(after.iter().find(is_new), None, "\"{}\" causes another finding", fix.title);
        }
    }
}

fn unmarked(marked: &str) -> String {
    let mut parts = marked.split('⟦');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + &part.split_once('|').unwrap().1.replacen('⟧', "", 1))
}

fn mark(text: &str, findings: &[Finding]) -> String {
    let mut marked = String::new();
    let mut rest = Span::all(text);
    for same in findings.chunk_by(|a, b| a.span == b.span) {
        let rules: Vec<&str> = same.iter().map(|finding| finding.rule).collect();
        let span = same[0].span;
        marked += &format!("{}⟦{}|{}⟧", rest.until(span.start).of(text), rules.join(","), span.of(text));
        rest = rest.from(span.end);
    }
    marked + rest.of(text)
}
