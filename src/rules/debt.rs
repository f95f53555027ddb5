//! Debt that vanished between two checkpoints.

use super::{Context, Fix, Report, Rule, Scope};
use crate::checkpoint::debt::{bare_text, outermost};
use crate::formats::{Level, Role};
use crate::text::{LineIndex, printable, shorten};

pub const DROPPED_DEBT: Rule = Rule {
    id: "dropped-debt",
    level: Level::Warning,
    levels: "",
    what: "An open debt item of the previous checkpoint is mentioned nowhere in this one: not as debt, as a change or as a next step. Words are compared, without case or inflection.",
    why: "Only the newest checkpoint is read, so debt that it omits is forgotten.",
    remedy: "Carry it forward (safe fix), or mark it resolved: strike it through, tick it, or add `DONE`.",
    scope: Scope::Workspace,
    check: dropped_debt,
};

fn dropped_debt(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let Some((path, previous)) =
        context.history.as_ref().and_then(|history| context.workspace.previous_checkpoint(context.file, history))
    else {
        return;
    };
    let (Some(previous), Some((index, spec))) = (previous.as_ref(), checkpoint.format.section_for(Role::Debt)) else {
        return;
    };
    // `save` carries a sentence too, but one such as "Same as before" is nothing to warn about.
    let is_listed = |entry: &crate::checkpoint::Entry| entry.is_item || entry.text.starts_with("TODO:");
    let dropped = outermost(checkpoint.unmentioned(previous.open_debt().into_iter().filter(is_listed).collect()));
    let section = checkpoint.sections_of(Role::Debt).first().copied();
    let lines = LineIndex::new(if dropped.is_empty() { "" } else { &previous.text });
    // More than are reported are carried by one fix, or each round of fixes would read the whole file again.
    let mut all = (dropped.len() > Report::LIMIT)
        .then(|| dropped.iter().map(|item| previous.as_item(item)).collect::<Vec<_>>().join("\n"));
    for item in dropped.iter().take(Report::LIMIT + 1) {
        let text = printable(&shorten(&bare_text(&item.text), 80));
        let message =
            format!("The previous checkpoint's debt \"{text}\" is not mentioned; carry it forward or mark it resolved");
        let (title, carried) = match all.take() {
            Some(all) => (Some(format!("Carry all {} items forward", dropped.len())), all),
            None => {
                ((dropped.len() <= Report::LIMIT).then(|| format!("Carry \"{text}\" forward")), previous.as_item(item))
            }
        };
        let (finding, edit) = match section {
            Some(section) => {
                (report.add(section.head.trim(&checkpoint.text), message), checkpoint.append_to(section, &carried))
            }
            None => (report.add_for_file(message), checkpoint.insert_section(Some(index), &spec.name, &carried)),
        };
        finding.with_fix(title.map(|title| Fix::safe(title, edit))).see(
            Some(path.clone()),
            lines.line_of(item.content.start),
            "still open here",
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    fn after(debt: &str) -> Project {
        Project::new().with(".ai/checkpoints/2026-03-01_09-00_export.md", &timestamped(debt))
    }

    #[test]
    fn each_dropped_item_is_carried_forward() {
        let earlier = "[New items this session]\n- TODO: Add refresh token rotation\n- TODO: Cap the queue\n  - at 100\n- ~~Old~~\n- [x] Older\n- Oldest ✅";
        let text = timestamped("None")
            .replace("## Technical Debt (Iterative)", "⟦dropped-debt,dropped-debt|## Technical Debt (Iterative)⟧");
        assert_eq!(
            after(earlier).check(TIMESTAMPED, &text),
            timestamped("- TODO: Add refresh token rotation\n- TODO: Cap the queue\n  - at 100")
        );
    }

    #[test]
    fn a_mention_anywhere_accounts_for_it() {
        let project = after("- TODO: Add refresh token rotation");
        project.check(TIMESTAMPED, &timestamped("- ~~add refresh token rotation~~"));
        project.check(TIMESTAMPED, &timestamped("None").replace("- Worker", "- Added refresh token rotation"));
        assert_eq!(project.rules(TIMESTAMPED, &timestamped("- Add refresh button")), ["dropped-debt"]);
        let quoted = format!("{}\n## Previous Context\n\n- TODO: Add refresh token rotation\n", timestamped("None"));
        assert_eq!(project.rules(TIMESTAMPED, &quoted), ["dropped-debt"]);
    }

    #[test]
    fn a_nested_task_is_debt_of_its_own() {
        let project = after("- Auth\n  - TODO: Rotate the keys\n  - TODO: End idle sessions");
        assert_eq!(project.rules(TIMESTAMPED, &timestamped("- Auth\n  - TODO: Rotate the keys")), ["dropped-debt"]);
        assert_eq!(project.rules(TIMESTAMPED, &timestamped("None")), ["dropped-debt"]);
    }

    #[test]
    fn a_secret_is_not_carried_forward() {
        let text = timestamped("None")
            .replace("## Technical Debt (Iterative)", "⟦dropped-debt|## Technical Debt (Iterative)⟧");
        assert!(
            after("- Rotate ghp_q7Rw2Kx9Lm4Tz8Vb1Nc6Hd3Jf5Gs0PaYe2Ui")
                .check(TIMESTAMPED, &text)
                .contains("- Rotate ****")
        );
    }

    #[test]
    fn none_and_placeholders_are_no_debt() {
        for debt in ["None", "- N/A", "No known debt.", "- [AI: list the debt]"] {
            after(debt).check(TIMESTAMPED, &timestamped("None"));
        }
    }
}
