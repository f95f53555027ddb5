//! Plans and decision records that a checkpoint names.

use super::{Context, Fix, Report, Rule, Scope};

use crate::formats::{Level, Role};
use crate::text::Edit;

pub const UNKNOWN_PLAN: Rule = Rule {
    id: "unknown-plan",
    level: Level::Warning,
    levels: "",
    what: "A `plan-N` id in a plans section has no file, in a workspace that has plans.",
    why: "The next session looks for a plan that is not there.",
    remedy: "Correct the id (the unsafe fix takes the nearest), or add the plan's folder to `plan-dirs`.",
    scope: Scope::Workspace,
    check: unknown_plan,
};

fn unknown_plan(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let mut ids = checkpoint
        .mentions()
        .plans
        .iter()
        .filter(|id| checkpoint.role_at(id.span.start) == Some(Role::Plans))
        .peekable();
    if ids.peek().is_none() || !context.file.knows_project {
        return;
    }
    let plans = context.workspace.plans(context.file);
    for id in ids.filter(|id| !plans.all.is_empty() && plans.numbered(id.number).is_none()).take(Report::LIMIT + 1) {
        let written = format!("plan-{:03}", id.number);
        // The next number is another plan, however near. Only swapped digits are a slip.
        let digits = |id: &str| {
            let mut digits: Vec<char> = id.chars().filter(char::is_ascii_digit).collect();
            digits.sort_unstable();
            digits
        };
        let mut slips = plans
            .all
            .iter()
            .map(|plan| &plan.id)
            .filter(|other| digits(other) == digits(&written) && strsim::osa_distance(other, &written) == 1);
        let near = if let (Some(only), None) = (slips.next(), slips.next()) { Some(only) } else { None };
        let remedy =
            near.map_or_else(|| "correct the id or remove it".to_owned(), |near| format!("did you mean `{near}`?"));
        let fix = near.map(|near| Fix::guess(format!("Change to {near}"), Edit::replace(id.span, near)));
        report.add(id.span, format!("There is no plan `{}`; {remedy}", checkpoint.quote(id.span))).with_fix(fix);
    }
}

pub const FINISHED_PLAN: Rule = Rule {
    id: "finished-plan",
    level: Level::Info,
    levels: "",
    what: "A plan in a plans section has a status such as `done`, `completed`, `abandoned` or `archived`.",
    why: "The next session may take up work that is over.",
    remedy: "Remove it from the checkpoint, or correct the plan's status.",
    scope: Scope::Workspace,
    check: finished_plan,
};

fn finished_plan(context: &Context, report: &mut Report) {
    let mut reported = Vec::new();
    for (span, plan) in context
        .named_plans()
        .iter()
        .filter(|(span, _)| context.checkpoint.role_at(span.start) == Some(Role::Plans))
        .take(Report::LIMIT)
    {
        let details = context.workspace.plan_details(plan);
        let mention = (context.line_of(*span), &plan.path);
        if details.is_finished() && !reported.contains(&mention) {
            reported.push(mention);
            let message = format!(
                "The plan `{}` is finished (status: {}); remove it from the active plans",
                plan.id,
                details.status.as_deref().unwrap_or_default()
            );
            report.add(*span, message).see(Some(plan.path.clone()), 0, "the plan");
        }
    }
}

pub const DONE_IN_PLAN: Rule = Rule {
    id: "done-in-plan",
    level: Level::Warning,
    levels: "",
    what: "A next step is ticked off in a plan that the checkpoint names.",
    why: "The plan is the truth; the next session would do the work again.",
    remedy: "Remove the step, or untick it in the plan.",
    scope: Scope::Workspace,
    check: done_in_plan,
};

fn done_in_plan(context: &Context, report: &mut Report) {
    let ticks = context.workspace.plan_ticks(context.file, context.named_plans());
    if ticks.is_empty() {
        return;
    }
    for entry in context.checkpoint.open_entries(Role::Next).iter().filter(|entry| entry.is_item).take(Report::LIMIT) {
        if let Some((plan, line)) = ticks.of(&entry.text) {
            let message = format!("This step is already ticked off in `{}`; remove it, or untick it there", plan.id);
            report.add(entry.content, message).see(Some(plan.path.clone()), line, "ticked here");
        }
    }
}

pub const UNKNOWN_ADR: Rule = Rule {
    id: "unknown-adr",
    level: Level::Info,
    levels: "",
    what: "`ADR-N` is not among the workspace's decision records, while it has some.",
    why: "A decision that is recorded only in a checkpoint is lost with it.",
    remedy: "Correct the number, or record the decision in `docs/adr` or `.ai/CONTEXT.md`.",
    scope: Scope::Workspace,
    check: unknown_adr,
};

fn unknown_adr(context: &Context, report: &mut Report) {
    let ids = &context.checkpoint.mentions().adrs;
    if ids.is_empty() || !context.file.knows_project {
        return;
    }
    let adrs = context.workspace.adrs(&context.file.root);
    for id in ids
        .iter()
        .filter(|id| !adrs.is_empty() && adrs.binary_search_by_key(&id.number, |adr| adr.number).is_err())
        .take(Report::LIMIT + 1)
    {
        report.add(
            id.span,
            format!(
                "`{}` is not among this project's decision records; record it or correct the number",
                context.checkpoint.quote(id.span)
            ),
        );
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    fn project() -> Project {
        Project::new()
            .with(
                "docs/plans/q1/plan-12-export.md",
                "# Export\n\n- [x] Write the export worker\n- [ ] Add retries\n- [x] Add retries\n",
            )
            .with("plans/plan-007.md", "---\nstatus: Done\n---\n")
            .with("plans/2026-01-05-search.md", "---\nstatus: archived\n---\n")
    }

    fn with_plans(plans: &str) -> String {
        session("Export").replace("None", plans)
    }

    #[test]
    fn an_id_needs_a_file() {
        assert_eq!(
            project().check(".checkpoint", &with_plans("- `⟦unknown-plan|plan-021⟧`")),
            with_plans("- `plan-012`")
        );
        project().check(".checkpoint", &with_plans("- plan-012, Plan-12, https://example.com/plan-99, backup-plan-3"));
        project().check(".checkpoint", &session("Later, plan-099"));
        check(".checkpoint", &with_plans("- plan-021"));
    }

    #[test]
    fn finished_plans_are_not_active() {
        project().check(".checkpoint", &with_plans("- ⟦finished-plan|plan-7⟧\n- `⟦finished-plan|2026-01-05-search⟧`"));
        project().check(".checkpoint", &session("Follows plan-007"));
    }

    #[test]
    fn a_step_that_the_plan_has_ticked_is_stale() {
        let with_step = |step: &str| with_plans("- plan-012").replace("Add retries", step);
        project().check(".checkpoint", &with_step("⟦done-in-plan|Write export workers (plan-012)⟧"));
        for step in [
            "Add retries",
            "Test the export worker under load",
            "Remove the export worker",
            "[x] Write the export worker",
        ] {
            project().check(".checkpoint", &with_step(step));
        }
        project().check(".checkpoint", &session("Export").replace("Add retries", "Write the export worker"));
    }

    #[test]
    fn decision_records_are_files_or_items() {
        let project = Project::new()
            .with("docs/adr/0002-queue.md", "# Queue")
            .with(".ai/CONTEXT.md", "- [ADR-001] Use Postgres\n");
        project.check(".checkpoint", &session("ADR-1, [ADR-002] and ⟦unknown-adr|ADR-015⟧"));
        check(".checkpoint", &session("ADR-015"));
    }
}
