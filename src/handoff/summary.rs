//! What the next session needs to know of a checkpoint.

use super::shown::{BlockKind, Remarks, ShownText, shown_text};
use super::ticket_list::{self, ListedTicket};
use crate::external::tracker::State;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::Project;
use crate::checkpoint::{Checkpoint, DevServer, Entry, debt, is_generic_title};
use crate::formats::{FieldKind, Role};
use crate::syntax::name_key;
use crate::text::{Span, shorten};
use crate::workspace::{File, Plan};

const EXCERPT_LINES: usize = 15;
const SUSPICIOUS: &str = "[suspicious]";

/// In JSON, only its id.
#[derive(Serialize)]
#[serde(transparent)]
pub struct NamedPlan {
    pub id: String,
    /// Its title, status and progress; nothing if it has no file.
    #[serde(skip)]
    pub details: Option<String>,
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

/// The beginning of what is shown.
#[derive(Serialize)]
pub struct Excerpt {
    title: Option<String>,
    heading: Option<String>,
    lines: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    /// The tickets that the tracker does not know or show.
    #[serde(skip)]
    pub ticket_warnings: Vec<String>,
    /// Its first line, cut to fit a list.
    pub goal: Option<String>,
    /// All of it, with a line for each paragraph or item.
    pub goal_text: Option<String>,
    pub state: Vec<String>,
    /// With the dead ends.
    pub constraints: Vec<String>,
    pub blocked: Vec<String>,
    pub decisions: Vec<String>,
    pub plans: Vec<NamedPlan>,
    /// Each with all that is nested in it.
    pub next: Vec<String>,
    /// The same by their own words alone, as a save names them.
    #[serde(skip)]
    pub step_names: Vec<String>,
    /// The steps that a plan has ticked off since.
    pub done_in_plan: Vec<String>,
    /// The steps whose tickets are closed or merged.
    pub done_in_tracker: Vec<String>,
    pub tickets: Vec<ListedTicket>,
    pub debt: Vec<String>,
    pub files: Vec<String>,
    pub tests: Vec<String>,
    /// Why `next` is empty, in a file that may have steps all the same.
    pub unsure: Vec<String>,
    /// Only where we are unsure.
    pub excerpt: Option<Excerpt>,
    #[serde(flatten)]
    pub shown: ShownText,
    /// The title's line, if it says no more than the goal and the topic do.
    #[serde(skip)]
    pub idle_title: Option<String>,
    #[serde(skip)]
    pub status: Option<String>,
    /// A plan-ref that is a URL.
    #[serde(skip)]
    pub plan_address: Option<String>,
    /// The ports of the dev servers that a briefing records.
    #[serde(skip)]
    pub servers: Vec<String>,
    /// Where the suspicious text is. Next steps that have any are withheld.
    #[serde(skip)]
    pub suspicious: Vec<Span>,
    #[serde(skip)]
    pub withheld: usize,
}

impl Summary {
    /// The tickets that it names, and the open sub-issues of its plan that it does not.
    pub fn ticket_lines(&self) -> (Vec<String>, Vec<String>) {
        let named = self.tickets.iter().filter(|ticket| ticket.role != "child");
        let unnamed = self.tickets.iter().filter(|ticket| ticket.role == "child" && ticket.state == State::Open);
        let with_role = |ticket: &ListedTicket| format!("{}: {}", ticket.role, ticket.line());
        (named.map(with_role).collect(), unnamed.map(ListedTicket::line).collect())
    }
}

impl Project<'_> {
    pub fn summarise(&self, file: &File) -> Summary {
        let agreed = file.checkpoint.without_conflicts();
        let checkpoint = agreed.as_ref().unwrap_or(&file.checkpoint);
        // Not taken from the findings: the configuration, which can switch the rule off, may come with the file.
        let suspicious: Vec<Span> = file.checkpoint.suspicions().iter().map(|suspicion| suspicion.span).collect();
        let is_suspicious = |span: Span| {
            suspicious
                .get(suspicious.partition_point(|other| other.end <= span.start))
                .is_some_and(|other| other.overlaps(span))
        };
        let irreversible = checkpoint.steps_to_mark();
        let marked = |text: &str, span: Span| {
            if is_suspicious(span) || irreversible.iter().any(|step| span.contains(step.start)) {
                format!("{SUSPICIOUS} {text}")
            } else {
                text.to_owned()
            }
        };
        let texts = |entries: &[Entry]| entries.iter().map(|entry| marked(&entry.text, entry.span)).collect::<Vec<_>>();

        // Where a format says the first step twice, what is nested in it stands with the second.
        let repeats = checkpoint.next_steps_with_repeats();
        let whole = |step: &Entry| {
            let is_first = repeats.first().is_some_and(|first| first.span == step.span);
            let is_repeat = |other: &&Entry| {
                other.text == step.text
                    && !is_suspicious(other.span)
                    && checkpoint.section_at(other.span.start).map(|section| section.spec)
                        != checkpoint.section_at(step.span.start).map(|section| section.spec)
            };
            let fuller = if is_first && !step.is_item { repeats.iter().find(is_repeat) } else { None };
            marked(&checkpoint.whole_step(fuller.unwrap_or(step)), step.span)
        };
        let (goal, blocked) = (checkpoint.whole_goal(), checkpoint.open_entries(Role::Blocked));
        let mut constraints = checkpoint.constraints();
        constraints.retain(|entry| !is_suspicious(entry.span));

        let named_plans = self.workspace.named_plans(file);
        let ticks = self.workspace.plan_ticks(file, &named_plans);
        let (withheld, mut steps): (Vec<Entry>, Vec<Entry>) =
            checkpoint.next_steps().into_iter().partition(|step| is_suspicious(step.span));
        if checkpoint.why_no_steps().is_some() {
            steps.clear();
        }
        let (done_in_plan, next): (Vec<Entry>, Vec<Entry>) =
            steps.into_iter().partition(|step| ticks.of(&step.text).is_some());
        let tickets = self.evidence.tickets(self.workspace, file);
        let mentions = if tickets.is_empty() { Vec::new() } else { checkpoint.ticket_mentions() };
        let finished = |step: &Entry| tickets.finished(checkpoint, &mentions, step);
        let abandoned = |step: &Entry| tickets.abandoned(checkpoint, &mentions, step);
        let in_brackets = |words: Option<String>| words.map(|words| format!("[{words}] "));
        let state_of = |blocker: &Entry| in_brackets(tickets.ended(checkpoint, &mentions, blocker));
        let (done_in_tracker, next): (Vec<Entry>, Vec<Entry>) =
            next.into_iter().partition(|step| finished(step).is_some());
        let unknown = mentions
            .iter()
            .filter_map(|mention| tickets.of(checkpoint, mention))
            .filter(|named| named.ticket.is_none());
        let unknown_tickets: BTreeSet<String> = unknown.map(|named| named.id.to_string()).collect();

        let mut places: Vec<(Span, Option<BlockKind>)> =
            repeats.iter().filter(|step| is_suspicious(step.span)).map(|step| (step.span, None)).collect();
        places.extend(next.iter().enumerate().map(|(index, step)| (step.span, Some(BlockKind::Step(index)))));
        places
            .extend(done_in_plan.iter().chain(&done_in_tracker).map(|step| (step.span, Some(BlockKind::FinishedStep))));
        places.sort_by_key(|(span, _)| span.start);
        let mut marks: Vec<(usize, String)> =
            suspicious.iter().chain(&irreversible).map(|span| (span.start, format!("{SUSPICIOUS} "))).collect();
        marks.extend(blocked.iter().filter_map(|entry| Some((entry.content.start, state_of(entry)?))));
        marks.sort();
        let shown = shown_text(&file.checkpoint, &file.checkpoint.conflicts(), &Remarks { steps: places, marks });

        let unsure = Vec::from_iter(checkpoint.why_no_steps().map(str::to_owned));
        let mut addresses = checkpoint.entries(Role::Plans).into_iter().filter(|entry| entry.text.contains("://"));
        Summary {
            goal: checkpoint.goal().map(|(goal, span)| marked(&goal, span)),
            goal_text: if goal.is_empty() { None } else { Some(texts(&goal).join("\n")) },
            state: texts(&checkpoint.statements(Role::State)),
            constraints: texts(&constraints),
            blocked: (blocked.iter())
                .map(|entry| state_of(entry).unwrap_or_default() + &marked(&entry.text, entry.span))
                .collect(),
            done_in_tracker: (done_in_tracker.iter())
                .map(|step| in_brackets(finished(step)).unwrap_or_default() + &whole(step))
                .collect(),
            tickets: ticket_list::listed(checkpoint, &mentions, &tickets),
            ticket_warnings: (unknown_tickets
                .iter()
                .map(|ticket| format!("there is no ticket {ticket}, or it is private")))
            .chain(next.iter().filter_map(abandoned).map(|words| format!("{words}, so its step stays open")))
            .collect(),
            decisions: texts(&checkpoint.statements(Role::Decisions)),
            plans: self.plans_of(file, &named_plans),
            next: next.iter().map(whole).collect(),
            step_names: (next.iter().zip(texts(&next)))
                .map(|(step, name)| in_brackets(abandoned(step)).unwrap_or_default() + &name)
                .collect(),
            done_in_plan: done_in_plan.iter().map(whole).collect(),
            debt: checkpoint.open_debt().iter().map(|entry| marked(&debt::plain_text(entry), entry.span)).collect(),
            files: (checkpoint.files_in_front_matter().into_iter().map(|span| checkpoint.shown(span).to_owned()))
                .chain(texts(&checkpoint.statements(Role::Files)))
                .collect(),
            excerpt: (!unsure.is_empty()).then(|| Excerpt {
                title: checkpoint.title().map(|title| marked(&checkpoint.quote(title), title)),
                heading: None,
                lines: shown.body().lines().take(EXCERPT_LINES).map(|line| shorten(line, 300)).collect(),
            }),
            unsure,
            idle_title: idle_title(checkpoint, &goal),
            shown,
            tests: texts(&checkpoint.statements(Role::Tests)),
            // "complete" may only say that the document is, and would be read as news of the work.
            status: checkpoint
                .value_of(FieldKind::Status(&[]))
                .filter(|_| !checkpoint.format.status_is_of_the_document),
            plan_address: addresses.next().map(|entry| entry.text),
            servers: checkpoint.dev_servers().iter().map(DevServer::port_list).collect(),
            withheld: withheld.len(),
            suspicious,
        }
    }

    /// The steps that `resume` gives a number, in its order.
    pub fn numbered_steps(&self, file: &File) -> Vec<String> {
        let unmarked =
            |step: String| step.strip_prefix(SUSPICIOUS).map(|step| step.trim_start().to_owned()).unwrap_or(step);
        self.summarise(file).step_names.into_iter().map(unmarked).collect()
    }

    /// The plans in its plans section; in a format without one, those that it names anywhere.
    fn plans_of(&self, file: &File, known: &[(Span, Plan)]) -> Vec<NamedPlan> {
        let checkpoint = &file.checkpoint;
        let has_section = !checkpoint.sections_of(Role::Plans).is_empty();
        let counts = |span: Span| {
            if has_section {
                checkpoint.role_at(span.start) == Some(Role::Plans)
            } else {
                !checkpoint.is_private(span.start)
            }
        };
        let unknown = checkpoint
            .mentions()
            .plans
            .iter()
            .filter(|id| has_section && known.binary_search_by_key(&id.span, |(span, _)| *span).is_err());
        let mut named: Vec<(Span, String, Option<&Plan>)> =
            known.iter().map(|(span, plan)| (*span, plan.id.clone(), Some(plan))).collect();
        named.extend(unknown.map(|id| (id.span, format!("plan-{:03}", id.number), None)));
        named.sort_by_key(|(span, ..)| *span);
        let mut seen = HashSet::new();
        let distinct = named.into_iter().filter(|(span, id, _)| counts(*span) && seen.insert(id.clone()));
        distinct
            .map(|(_, id, plan)| NamedPlan {
                id,
                path: plan.map(|plan| plan.path.clone()),
                details: plan.map(|plan| self.workspace.plan_details(plan).summary()),
            })
            .collect()
    }
}

fn idle_title(checkpoint: &Checkpoint, goal: &[Entry]) -> Option<String> {
    let title = name_key(checkpoint.shown(checkpoint.title()?));
    let topic = checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic);
    let goal: String = goal.iter().map(|entry| &entry.text).chain(&topic).map(|text| name_key(text)).collect();
    let is_idle = title.split(' ').all(|word| is_generic_title(word) || goal.contains(word));
    Some(checkpoint.shown(checkpoint.document.headings.first()?.span).trim_end().to_owned()).filter(|_| is_idle)
}
