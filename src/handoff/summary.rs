//! What the next session needs to know of a checkpoint.

use serde::Serialize;

use super::Project;
use crate::checkpoint::{DevServer, Entry, debt, suspicious};
use crate::formats::{FieldKind, Role};

use crate::text::Span;
use crate::workspace::File;

const SUSPICIOUS: &str = "[suspicious]";

/// In JSON, only its id.
#[derive(Serialize)]
#[serde(transparent)]
pub struct NamedPlan {
    pub id: String,
    /// Its title, status and progress; nothing if it has no file.
    #[serde(skip)]
    pub details: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub goal: Option<String>,
    #[serde(skip)]
    pub status: Option<String>,
    pub plans: Vec<NamedPlan>,
    /// A plan-ref that is a URL, or the plan in words.
    #[serde(skip)]
    pub plan_reference: Option<String>,
    pub next: Vec<String>,
    pub blocked: Vec<String>,
    pub debt: Vec<String>,
    /// The ports of the dev servers that a briefing records.
    #[serde(skip)]
    pub servers: Vec<String>,
    /// Where the suspicious text is. Next steps that have any are withheld.
    #[serde(skip)]
    pub suspicious: Vec<Span>,
    #[serde(skip)]
    pub withheld: usize,
}

impl Project<'_> {
    pub fn summarise(&self, file: &File) -> Summary {
        let checkpoint = &file.checkpoint;
        // Not taken from the findings: the configuration, which can switch the rule off, may come with the file.
        let suspicious: Vec<Span> =
            suspicious::find(&checkpoint.text).into_iter().map(|suspicion| suspicion.span).collect();
        let is_suspicious = |span: Span| {
            suspicious
                .get(suspicious.partition_point(|other| other.end <= span.start))
                .is_some_and(|other| other.overlaps(span))
        };
        let marked = |text: String, span: Span| if is_suspicious(span) { format!("{SUSPICIOUS} {text}") } else { text };
        let (withheld, next): (Vec<Entry>, Vec<Entry>) =
            checkpoint.next_steps().into_iter().partition(|entry| is_suspicious(entry.span));
        let plans = self.plans_of(file);
        let reference =
            checkpoint.entries(Role::Plans).into_iter().find(|entry| plans.is_empty() || entry.text.contains("://"));
        Summary {
            goal: checkpoint.goal().map(|(goal, span)| marked(goal, span)),
            status: checkpoint.value_of(FieldKind::Status(&[])),
            plans,
            plan_reference: reference.map(|entry| marked(entry.text, entry.span)),
            next: next.into_iter().map(|entry| entry.text).collect(),
            blocked: checkpoint
                .open_entries(Role::Blocked)
                .into_iter()
                .map(|entry| marked(entry.text, entry.span))
                .collect(),
            debt: checkpoint
                .open_debt()
                .into_iter()
                .map(|entry| marked(debt::bare_text(&entry.text), entry.span))
                .collect(),
            servers: checkpoint.dev_servers().iter().map(DevServer::port_list).collect(),
            withheld: withheld.len(),

            suspicious,
        }
    }

    /// The plans in its plans section; in a format without one, those that it names anywhere.
    fn plans_of(&self, file: &File) -> Vec<NamedPlan> {
        let checkpoint = &file.checkpoint;
        let has_section = !checkpoint.sections_of(Role::Plans).is_empty();
        let counts = |span: Span| {
            if has_section {
                checkpoint.role_at(span.start) == Some(Role::Plans)
            } else {
                !checkpoint.is_private(span.start)
            }
        };
        let known = self.workspace.named_plans(file);
        let unknown = checkpoint
            .mentions()
            .plans
            .iter()
            .filter(|id| has_section && known.binary_search_by_key(&id.span, |(span, _)| *span).is_err());
        let mut named: Vec<(Span, String, Option<&crate::workspace::Plan>)> =
            known.iter().map(|(span, plan)| (*span, plan.id.clone(), Some(plan))).collect();
        named.extend(unknown.map(|id| (id.span, format!("plan-{:03}", id.number), None)));
        named.sort_by_key(|(span, ..)| *span);
        let mut seen = std::collections::HashSet::new();
        let distinct = named.into_iter().filter(|(span, id, _)| counts(*span) && seen.insert(id.clone()));
        distinct
            .map(|(_, id, plan)| NamedPlan {
                id,
                details: plan.map(|plan| self.workspace.plan_details(plan).summary()),
            })
            .collect()
    }
}
