//! Applies fixes, the same way for the editor and the command line.

use super::{Finding, FixAction, Linter, Safety};
use crate::checkpoint::migration::{Facts, migrate};

use crate::text::{Edit, Span, apply_edits};

use crate::workspace::{File, Latest, Result, Workspace, modified};

/// Far more than any file needs; a bound in case two fixes undo each other.
const MAX_ROUNDS: usize = 100;

/// Carries out a change that is an operation on another file. Returns the backup, if one was made.
pub fn apply_operation(workspace: &Workspace, file: &File, action: &FixAction) -> Result<Option<std::path::PathBuf>> {
    match action {
        FixAction::IgnoreInGit => Ok(workspace.ignore_in_git(file)?.backup),
        FixAction::RepointLatest => {
            let _lock = workspace.lock(file.location.bound(), file.folder())?;
            let history = workspace.history(file.location.bound(), file.folder(), file.format());
            match history.newest() {
                Some(newest) if workspace.latest(&history) != Latest::OwnText => {
                    workspace.point_latest(&history, &newest.name)
                }
                _ => Ok(None),
            }
        }
        FixAction::Edits(_) | FixAction::Migrate | FixAction::ConvertEncoding => Ok(None),
    }
}

impl Linter<'_> {
    /// The edit that brings an old or unknown `.checkpoint` into the current schema.
    pub fn migration(self, file: &File) -> Option<Edit> {
        if !file.encoding.is_valid() {
            return None;
        }
        let Self { workspace, facts, now, .. } = self;
        let mut active_plans: Vec<String> = Vec::new();
        let checkpoint = &file.checkpoint;
        let plans = workspace.plans(file);
        let by_name = plans.all.iter().filter(|plan| {
            plan.number.is_none()
                && plan.id.contains('-')
                && checkpoint
                    .text
                    .split(|c: char| c.is_whitespace() || "`*,;:()[].".contains(c))
                    .any(|word| word == plan.id)
        });
        for plan in workspace.named_plans(file).iter().map(|(_, plan)| plan).chain(by_name) {
            if !active_plans.contains(&plan.id) && !workspace.plan_details(plan).is_finished() {
                active_plans.push(plan.id.clone());
            }
        }
        let session_id = facts.head.clone().unwrap_or_else(|| "unknown".to_owned());
        migrate(checkpoint, &Facts { file_time: modified(file.path()).unwrap_or(now), session_id, active_plans })
    }

    /// The text edits of a change; `None` for an operation on another file.
    pub fn edits_of(self, file: &File, action: &FixAction) -> Option<Vec<Edit>> {
        match action {
            FixAction::Edits(edits) => Some(edits.clone()),
            FixAction::Migrate => self.migration(file).map(|edit| vec![edit]),
            FixAction::RepointLatest | FixAction::IgnoreInGit | FixAction::ConvertEncoding => None,
        }
    }

    /// Applies text fixes up to `most` until none is left. Returns the result and how many were applied.
    pub fn fix_text(self, file: &File, most: Safety) -> Option<(File, usize)> {
        let is_history =
            self.workspace.history_of(file).is_some_and(|history| history.is_superseded(file.location.file_name()));
        if is_history && file.format().is_chain() {
            return None;
        }
        let mut fixed: Option<File> = None;
        let mut count = 0;
        for _ in 0..MAX_ROUNDS {
            let current = fixed.as_ref().unwrap_or(file);
            let (edits, applied) = self.one_round(current, &self.lint(current), most);
            let text = apply_edits(&current.checkpoint.text, &edits);
            if text == current.checkpoint.text {
                break;
            }
            count += applied;
            fixed = Some(file.with_text(text));
        }
        fixed.map(|fixed| (fixed, count))
    }

    /// Replacements that do not touch are made together. A fix that adds or moves lines changes where
    /// the next one belongs, so it goes alone.
    fn one_round(self, file: &File, findings: &[Finding], most: Safety) -> (Vec<Edit>, usize) {
        let mut fixable: Vec<&Finding> =
            findings.iter().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety <= most)).collect();
        fixable.sort_by_key(|finding| super::RULES.iter().position(|rule| rule.id == finding.rule));
        let (mut accepted, mut count, mut rule): (Vec<Edit>, usize, &str) = (Vec::new(), 0, "");
        for finding in fixable {
            let Some(edits) = finding.fix.as_ref().and_then(|fix| self.edits_of(file, &fix.action)) else {
                continue;
            };
            let is_local = edits.iter().all(|edit| !edit.text.contains('\n'));
            let touches = |a: Span, b: Span| a.start <= b.end && b.start <= a.end;
            let is_free = edits.iter().all(|edit| accepted.iter().all(|other| !touches(edit.span, other.span)));
            // Items appended to one list stack up in their order.
            let stacks =
                finding.rule == rule && edits.iter().all(|edit| edit.span.is_empty() && edit.text.starts_with("\n- "));
            if accepted.is_empty() || (finding.rule == rule && is_local && is_free) || stacks {
                accepted.extend(edits);
                (count, rule) = (count + 1, finding.rule);
            }
        }
        (accepted, count)
    }
}
