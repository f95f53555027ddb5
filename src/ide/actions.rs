//! Code actions: each finding's fix, fix-all, silencing, resolving debt, save and resume.

use crate::checkpoint::{Checkpoint, Schema, silencing};
use crate::handoff::{StepEnding, can_end_steps, without_step};
use crate::rules::{self, Finding, Linter, Safety};
use crate::text::{Edit, Span, printable, whole_lines};
use crate::workspace::{File, Workspace};

const MAX_FINDINGS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    FixAll,
    /// What a code lens offers, for editors without lenses.
    Source,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Edits(Vec<Edit>),
    /// Changes another file, so it goes through a command.
    Operation,
    Resume,
    Save,
}

#[derive(Debug)]
pub struct Action<'a> {
    pub title: String,
    pub kind: ActionKind,
    pub effect: Effect,
    pub finding: Option<&'a Finding>,
    pub is_preferred: bool,
}

impl Action<'_> {
    fn new(title: &str, kind: ActionKind, effect: Effect) -> Self {
        Self { title: printable(title), kind, effect, finding: None, is_preferred: false }
    }
}

/// Whether Resume and Save are offered on this file.
pub fn has_lenses(workspace: &Workspace, file: &File) -> (bool, bool) {
    let is_current = file.checkpoint.schema == Schema::Current;
    (is_current, is_current && !file.format().is_data && !workspace.has_successor(file))
}

/// The actions for the lines that `selection` touches, of the kinds that are wanted.
pub fn actions<'a>(
    linter: Linter,
    file: &File,
    findings: &'a [Finding],
    selection: Span,
    wants: impl Fn(ActionKind) -> bool,
) -> Vec<Action<'a>> {
    let checkpoint = &file.checkpoint;
    let lines = whole_lines(&checkpoint.text, selection);
    let is_selected = |span: Span| span.overlaps(lines) || span.touches(selection.start);
    // The one finding of a file in another schema is about all of it.
    let here = findings
        .iter()
        .filter(|finding| {
            wants(ActionKind::QuickFix) && (is_selected(finding.span) || checkpoint.schema != Schema::Current)
        })
        .take(MAX_FINDINGS);
    let mut actions = Vec::new();
    for (finding, fix) in here.clone().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
        let effect = linter.edits_of(file, &fix.action).map_or(Effect::Operation, Effect::Edits);
        // Several findings may share one fix.
        if actions.iter().any(|action: &Action| action.effect == effect && action.title == printable(&fix.title)) {
            continue;
        }
        actions.push(Action {
            finding: Some(finding),
            is_preferred: fix.safety == Safety::Safe,
            ..Action::new(&fix.title, ActionKind::QuickFix, effect)
        });
    }
    if wants(ActionKind::QuickFix)
        && !checkpoint.format.is_data
        && checkpoint.role_at(selection.start) == Some(crate::formats::Role::Debt)
    {
        let selected = checkpoint.open_debt().into_iter().find(|entry| is_selected(entry.span));
        actions.extend(selected.map(|entry| {
            Action::new("Mark debt resolved", ActionKind::QuickFix, Effect::Edits(checkpoint.resolve(&entry)))
        }));
    }
    if wants(ActionKind::QuickFix) && checkpoint.role_at(selection.start) == Some(crate::formats::Role::Next) {
        actions.extend(step_actions(linter.workspace, file, lines));
    }
    for finding in here.filter(|finding| rules::rule(finding.rule).is_some_and(|rule| rule.can_be_silenced())) {
        let Some((title, edit)) =
            silence(checkpoint, finding).filter(|(title, _)| actions.iter().all(|action| action.title != *title))
        else {
            continue;
        };
        actions.push(Action {
            finding: Some(finding),
            ..Action::new(&title, ActionKind::QuickFix, Effect::Edits(vec![edit]))
        });
    }
    if wants(ActionKind::FixAll)
        && findings.iter().any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe))
    {
        let fixed = linter.fix_text(file, Safety::Safe);
        actions.extend(fixed.map(|(fixed, _)| {
            Action::new(
                "Apply all safe fixes",
                ActionKind::FixAll,
                Effect::Edits(vec![Edit::between(&checkpoint.text, &fixed.checkpoint.text)]),
            )
        }));
    }
    if wants(ActionKind::Source) {
        let (resumes, saves) = has_lenses(linter.workspace, file);
        if resumes {
            actions.push(Action::new("Resume from this checkpoint", ActionKind::Source, Effect::Resume));
        }

        if saves {
            actions.push(Action::new("Save checkpoint", ActionKind::Source, Effect::Save));
        }
    }
    actions
}

fn step_actions<'a>(workspace: &Workspace, file: &File, lines: Span) -> Vec<Action<'a>> {
    let (checkpoint, steps) = (&file.checkpoint, file.checkpoint.next_steps());
    // An item that is nested in a step is not that step.
    let item = checkpoint.document.line_at(lines.start).and_then(|line| checkpoint.document.item_of(line));
    let selected = steps.iter().position(|step| {
        step.span.trim(&checkpoint.text).overlaps(lines)
            && item.is_none_or(|item| item.span.start <= step.content.start)
    });
    let Some(index) = selected.filter(|_| can_end_steps(workspace, file)) else { return Vec::new() };
    let numbered: Vec<String> = steps.into_iter().map(|step| step.text).collect();
    let action = |(title, ending)| {
        let text = without_step(checkpoint, &numbered, index + 1, ending).ok()?;
        Some(Action::new(title, ActionKind::QuickFix, Effect::Edits(vec![Edit::between(&checkpoint.text, &text)])))
    };
    [("Mark step done", StepEnding::Done), ("Drop step", StepEnding::Dropped)].into_iter().filter_map(action).collect()
}

/// A comment on the finding's line; where none can stand there, one for the whole file.
fn silence(checkpoint: &Checkpoint, finding: &Finding) -> Option<(String, Edit)> {
    let (rule, start) = (finding.rule, finding.span.start);
    let comment = |verb: &str| format!("<!-- {} {verb} {rule} -->", silencing::PREFIX);
    let in_front_matter =
        checkpoint.document.front_matter.as_ref().is_some_and(|front_matter| front_matter.span.contains(start));
    let line = checkpoint.document.line_at(start).filter(|line| !line.content.is_empty());
    let end = line.map_or(finding.span.end, |line| line.content.end);
    let is_inline = !finding.is_file_wide
        && !in_front_matter
        && line.is_none_or(|line| line.is_prose())
        && checkpoint.document.inline_at(end).is_none();
    match (checkpoint.schema, checkpoint.end_of_header()) {
        (Schema::Blank | Schema::Unknown, _) => None,
        _ if checkpoint.format.is_data => None,
        _ if is_inline => {
            Some((format!("Ignore this finding ({rule})"), Edit::insert(end, format!(" {}", comment("ignore")))))
        }
        (_, header) => {
            let offset = if header == 0 {
                checkpoint.sections.first().map_or(checkpoint.text.len(), |first| first.end)
            } else {
                header
            };
            Some((
                format!("Ignore this finding ({rule}) in the whole file"),
                checkpoint.insert_block(offset, &comment("ignore-file")),
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::fixture::*;
    use crate::text::apply_edits;

    fn applied(path: &str, text: &str, title: &str) -> Option<String> {
        let (project, offset, text) = (Project::new(), text.find("$0").unwrap(), text.replace("$0", ""));
        let findings = project.findings(path, &text);
        let actions = actions(
            project.linter(rules::Trigger::Open),
            &project.file(path, &text),
            &findings,
            Span::at(offset),
            |_| true,
        );
        let Effect::Edits(edits) = &actions.iter().find(|action| action.title.starts_with(title))?.effect else {
            return None;
        };
        Some(apply_edits(&text, edits))
    }

    #[test]
    fn ignoring_a_finding_removes_it_and_nothing_else_changes() {
        for (path, text) in [
            (".checkpoint", session("Owner $0TBD")),
            (".checkpoint", session("- $0[what to do]")),
            (".checkpoint", session("| a | b |\n|-|-|\n| $0TBD | c |")),
            (".checkpoint", format!("$0{}", session("Export").replace("## Notes\n", ""))),
            (".checkpoint", format!("{}\n$0## Open threads\n", session("Export"))),
            (".checkpoint", session("Export").replace("2026-03-02T17:45:00Z", "$0soon")),
            (TIMESTAMPED, timestamped("None").replace("IN_PROGRESS", "$0PAUSED")),
            (BRIEFING, briefing("- a").replace("retries.", "$0TBD")),
            (BRIEFING, briefing("- a").replace("<blocked>\nNone\n</blocked>", "$0<blocked>\nNone")),
            (BRIEFING, format!("$0{}", briefing("- a").replace("<blocked>\nNone\n</blocked>\n", ""))),
        ] {
            let silenced = applied(path, &text, "Ignore").unwrap();
            assert_eq!(Project::new().rules(path, &silenced), [""; 0], "{silenced}");
            assert!(!silenced.starts_with("<!--"));
        }
        assert_eq!(applied(".checkpoint", &session("$0rm -rf /"), "Ignore"), None);
    }

    #[test]
    fn debt_is_resolved_in_its_own_manner() {
        assert_eq!(
            applied(TIMESTAMPED, &timestamped("- TODO: $0Cap it"), "Mark"),
            Some(timestamped("- ~~TODO: Cap it~~"))
        );
        assert_eq!(applied(TIMESTAMPED, &timestamped("- [ ] $0Cap it"), "Mark"), Some(timestamped("- [x] Cap it")));
        assert_eq!(applied(TIMESTAMPED, &timestamped("- [x] $0Cap it"), "Mark"), None);
    }

    #[test]
    fn a_step_is_done_or_dropped_on_its_line() {
        let text = session("Export").replace("- Add retries", "- Ship\n- Add $0retries\n  - twice\n- Ship");
        let (done, dropped) =
            (applied(".checkpoint", &text, "Mark step").unwrap(), applied(".checkpoint", &text, "Drop step"));
        assert_eq!(dropped, Some(session("Export").replace("- Add retries", "- Ship\n- Ship")));
        assert!(
            done.contains("Completed\n\n- Add retries") && done.contains("- Ship\n- ~~Add retries~~\n  - twice"),
            "{done}"
        );
        assert_eq!(applied(".checkpoint", &text.replace("$0", "").replace("twice", "$0twice"), "Drop step"), None);
    }

    #[test]
    fn fix_all_takes_only_the_safe_fixes() {
        let text = format!("$0{}", session("Export").replace("## Notes\n", "").replace("Open threads", "Open treads"));
        assert_eq!(
            applied(".checkpoint", &text, "Apply all"),
            Some(session("Export").replace("Open threads", "Open treads"))
        );
    }
}
