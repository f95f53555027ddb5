//! Runs the rules that apply to a file, and applies the configuration and silencing comments.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{Finding, GitFacts, RULES, Report, Rule, Scope, safety, schema};
use crate::checkpoint::silencing::{self, Directive};
use crate::checkpoint::{Checkpoint, Conflict, Schema, placeholders};
use crate::formats::Level;
use crate::syntax::date::DateTime;
use crate::text::{LineIndex, Span, printable};
use crate::workspace::{Config, DiskPass, File, History, Plan, Workspace};

/// How a file came to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Found in a folder.
    Walked,
    Named,
    /// Open in an editor, so its text may not be saved.
    Open,
}

/// All that decides a file's findings besides the file.
#[derive(Clone, Copy)]
pub struct Linter<'a> {
    pub workspace: &'a Workspace,
    pub facts: &'a GitFacts,
    pub trigger: Trigger,
    pub now: DateTime,
}

/// What a rule may look at.
pub(super) struct Context<'a> {
    pub workspace: &'a Workspace,
    pub facts: &'a GitFacts,
    pub file: &'a File,
    pub checkpoint: &'a Checkpoint,
    pub history: Option<Arc<History>>,
    pub trigger: Trigger,
    pub now: DateTime,
    pub directives: &'a [Directive],
    pub conflicts: Vec<Conflict>,
    lines: OnceCell<LineIndex<'a>>,
    placeholders: OnceCell<Vec<Span>>,
    plans: OnceCell<Vec<(Span, Plan)>>,
}

impl Context<'_> {
    pub fn is_superseded(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.is_superseded(self.file.location.file_name()))
    }

    pub fn line_of(&self, span: Span) -> usize {
        self.lines.get_or_init(|| LineIndex::new(&self.checkpoint.text)).line_of(span.start)
    }

    pub fn placeholders(&self) -> &[Span] {
        self.placeholders.get_or_init(|| placeholders::find(self.checkpoint))
    }

    /// A placeholder is reported once, as that, and no other rule adds to it.
    pub fn has_placeholder(&self, span: Span) -> bool {
        let all = self.placeholders();
        all.get(all.partition_point(|placeholder| placeholder.end <= span.start))
            .is_some_and(|placeholder| placeholder.overlaps(span))
    }

    pub fn named_plans(&self) -> &[(Span, Plan)] {
        self.plans.get_or_init(|| self.workspace.named_plans(self.file))
    }

    /// `` `excerpt` ``, or `otherwise` for private text.
    pub fn quoted_or(&self, span: Span, otherwise: &str) -> String {
        if self.checkpoint.is_private(span.start) {
            otherwise.to_owned()
        } else {
            format!("`{}`", self.checkpoint.quote(span))
        }
    }

    /// For a rule that merges several places into one finding, and so must leave the silenced ones out first.
    pub fn is_silenced(&self, report: &Report, span: Span) -> bool {
        self.directives
            .iter()
            .any(|directive| directive.covers.contains(span.start) && names(self.checkpoint, directive, report.rule))
    }

    fn applies(&self, scope: Scope) -> bool {
        let is_left_alone = self.is_superseded() && self.trigger == Trigger::Walked;
        match scope {
            Scope::Schema => !is_left_alone,
            _ if self.checkpoint.schema != Schema::Current => false,
            Scope::Safety => true,
            Scope::Structure if self.checkpoint.format.is_data => false,
            // Both sides together have no structure to speak of.
            Scope::Structure if !self.conflicts.is_empty() => false,
            Scope::Workspace => !self.is_superseded(),
            Scope::Structure | Scope::Content | Scope::Wording => !is_left_alone,
        }
    }

    /// Notes and quotations are out of most rules' reach.
    fn reaches(&self, rule: &Rule, finding: &Finding) -> bool {
        if rule.scope == Scope::Schema {
            return true;
        }
        let start = finding.span.start;
        let is_quoted = start >= self.checkpoint.own_text().end && !finding.is_file_wide;
        let is_private = self.checkpoint.is_private(start) && !matches!(rule.scope, Scope::Safety | Scope::Wording);
        !is_private && (!is_quoted || rule.id == safety::SECRET.id)
    }
}

impl Linter<'_> {
    /// The findings for a file, in the order of its text.
    pub fn lint(self, file: &File) -> Vec<Finding> {
        let Self { workspace, facts, trigger, now } = self;
        let (checkpoint, _pass) = (&file.checkpoint, DiskPass::begin());
        let history = workspace.history_of(file);
        let directives = &silencing::directives(checkpoint);
        let context = Context {
            workspace,
            facts,
            file,
            checkpoint,
            history,
            trigger,
            now,
            directives,
            conflicts: checkpoint.conflicts(),
            lines: OnceCell::new(),
            placeholders: OnceCell::new(),
            plans: OnceCell::new(),
        };

        let first_line = checkpoint.first_line();
        let mut findings = Vec::new();
        for rule in RULES.iter().filter(|rule| context.applies(rule.scope)) {
            let configured = file.location.config().level(rule.id);
            if configured == Some(None) {
                continue;
            }
            let mut report =
                Report { rule: rule.id, level: rule.level, first_line, findings: Vec::new(), is_cut: false };
            (rule.check)(&context, &mut report);
            let is_cut = report.is_full();
            let mut kept = std::mem::take(&mut report.findings);
            kept.retain(|finding| {
                context.reaches(rule, finding)
                    && !(rule.can_be_silenced() && context.is_silenced(&report, finding.span))
            });
            kept.truncate(Report::LIMIT);
            if is_cut && let Some(last) = kept.last_mut() {
                last.message +=
                    &format!(" (the limit of {} findings a rule is reached; more are not shown)", Report::LIMIT);
            }
            let ceiling = if checkpoint.format.is_lenient && matches!(rule.scope, Scope::Structure | Scope::Schema) {
                Level::Warning
            } else {
                Level::Error
            };
            findings.extend(kept.into_iter().map(|finding| Finding {
                level: configured.flatten().unwrap_or(finding.level.min(ceiling)),
                message: printable(&finding.message),
                ..finding
            }));
        }
        findings.sort_by_key(|finding| finding.span.start);
        findings
    }
}

fn names(checkpoint: &Checkpoint, directive: &Directive, rule: &str) -> bool {
    directive.rules.iter().any(|name| checkpoint.raw(*name).eq_ignore_ascii_case(rule))
}

/// Builds the tables that the first check would otherwise wait for.
pub fn warm_up() {
    crate::syntax::secrets::find("");
    crate::checkpoint::suspicious::find("");
}

/// The findings for a file that is too large to be read.
pub fn too_large(config: &Config) -> Vec<Finding> {
    let rule = &schema::TOO_LARGE;
    let Some(level) = config.level(rule.id).unwrap_or(Some(rule.level)) else { return Vec::new() };
    let mut report = Report { rule: rule.id, level, first_line: Span::default(), findings: Vec::new(), is_cut: false };
    report.add_for_file("The file is over the limit of 4 MiB and was not read; move logs and dumps out of it");
    report.findings
}
