//! What a checkpoint says about its tickets, and the tracker denies.

use super::{Context, Report, Rule, Scope};
use crate::formats::Level;

pub const DONE_IN_TRACKER: Rule = Rule {
    id: "done-in-tracker",
    level: Level::Warning,
    levels: "",
    what: "An open step names an issue that is completed, or a request that is merged. A ticket that the step only refers to, as in \"Deploy after #7\", does not count. It is checked only with `--tracker`, or `tracker = true` in your own configuration.",
    why: "Where the two disagree the tracker wins, and the next session would do the work again.",
    remedy: "Remove the step or tick it, or reopen the ticket.",
    scope: Scope::Workspace,
    check: done_in_tracker,
};

fn done_in_tracker(context: &Context, report: &mut Report) {
    let (checkpoint, tickets) = (context.checkpoint, &context.facts.tickets);
    if tickets.is_empty() {
        return;
    }
    let mentions = checkpoint.ticket_mentions();
    for step in checkpoint.next_steps().iter().take(Report::LIMIT) {
        if let Some(finished) = tickets.finished(checkpoint, &mentions, step) {
            report.add(step.content, format!("This step is open, but {finished}; remove it, or reopen the ticket"));
        }
    }
}

pub const UNKNOWN_TICKET: Rule = Rule {
    id: "unknown-ticket",
    level: Level::Warning,
    levels: "",
    what: "The plan, a step or a blocker names a ticket that the tracker does not have, or does not show to you. It is checked only with `--tracker`, or `tracker = true` in your own configuration.",
    why: "The next session is sent to read something that it cannot find.",
    remedy: "Correct the number, or write the ticket's whole address.",
    scope: Scope::Workspace,
    check: unknown_ticket,
};

fn unknown_ticket(context: &Context, report: &mut Report) {
    let (checkpoint, tickets) = (context.checkpoint, &context.facts.tickets);
    if tickets.is_empty() {
        return;
    }
    for mention in checkpoint.ticket_mentions() {
        if let Some(named) = tickets.of(checkpoint, &mention).filter(|named| named.ticket.is_none()) {
            let message = format!("There is no ticket {} on {}, or it is private; correct it", named.id, named.id.host);
            report.add(mention.span, message);
        }
    }
}
