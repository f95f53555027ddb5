//! What the next session needs to know of a checkpoint.

use super::ticket_list::{self, ListedTicket};
use crate::external::tracker::State;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::Project;
use crate::checkpoint::{Checkpoint, DevServer, Entry, Section, debt, says_none};
use crate::formats::{FieldKind, Role};
use crate::syntax::LineKind;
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

#[derive(Serialize)]
pub struct Excerpt {
    pub title: Option<String>,
    pub heading: Option<String>,
    pub lines: Vec<String>,
}

impl Excerpt {
    pub fn introduction(&self) -> String {
        let part = self
            .heading
            .as_ref()
            .map_or_else(|| "The beginning".to_owned(), |heading| format!("The section \"{heading}\""));
        format!("{part}{}, as written", self.title.as_ref().map(|title| format!(" of \"{title}\"")).unwrap_or_default())
    }
}

#[derive(Default, Serialize)]
pub struct Summary {
    /// The tickets that the tracker does not know or show.
    #[serde(skip)]
    pub unknown_tickets: Vec<String>,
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
    pub next: Vec<String>,
    /// The steps that a plan has ticked off since.
    pub done_in_plan: Vec<String>,
    /// The steps whose tickets are closed or merged.
    pub done_in_tracker: Vec<String>,
    pub tickets: Vec<ListedTicket>,
    pub debt: Vec<String>,
    pub files: Vec<String>,
    pub tests: Vec<String>,
    /// What the reader of a free-form file had to guess, or did not find.
    pub unsure: Vec<String>,
    /// Where no steps were found: the section that likeliest has them, as it is written.
    pub excerpt: Option<Excerpt>,
    #[serde(skip)]
    pub status: Option<String>,
    /// A plan-ref that is a URL, or the plan in words.
    #[serde(skip)]
    pub plan_reference: Option<String>,
    /// The ports of the dev servers that a briefing records.
    #[serde(skip)]
    pub servers: Vec<String>,
    /// Where the suspicious text is. Next steps that have any are withheld.
    #[serde(skip)]
    pub suspicious: Vec<Span>,
    #[serde(skip)]
    pub withheld: usize,
    /// False where a file has no section of next steps that we know, so that it may have some all the same.
    #[serde(skip)]
    pub knows_steps: bool,
    /// Whatever stands in a merge conflict is left out.
    #[serde(skip)]
    pub has_conflict: bool,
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

        let steps = checkpoint.next_steps();
        let (goal, blocked, open_debt) =
            (checkpoint.whole_goal(), checkpoint.open_entries(Role::Blocked), checkpoint.open_debt());
        let (decisions, mut state) = (checkpoint.statements(Role::Decisions), checkpoint.statements(Role::State));
        let mut shown: HashSet<usize> = goal.iter().map(|entry| entry.content.start).collect();
        state.retain(|entry| shown.insert(entry.content.start));
        shown.extend([&steps, &blocked, &open_debt].into_iter().flatten().map(|entry| entry.content.start));
        // A prohibition stands out among the constraints, even if it is part of the goal, the state or a decision too.
        let repeats = checkpoint.next_steps_with_repeats();
        let told_as_work: HashSet<usize> =
            steps.iter().chain(&repeats).chain(&blocked).map(|entry| entry.content.start).collect();
        let mut constraints = checkpoint.constraints();
        constraints.retain(|entry| !is_suspicious(entry.span) && !told_as_work.contains(&entry.content.start));
        shown.extend(constraints.iter().chain(&decisions).map(|entry| entry.content.start));
        state.extend(
            checkpoint
                .alarms()
                .into_iter()
                .filter(|entry| !is_suspicious(entry.span) && !shown.contains(&entry.content.start)),
        );

        let named_plans = self.workspace.named_plans(file);
        let ticks = self.workspace.plan_ticks(file, &named_plans);
        let (withheld, steps): (Vec<Entry>, Vec<Entry>) = steps.into_iter().partition(|step| is_suspicious(step.span));
        let (done_in_plan, next): (Vec<Entry>, Vec<Entry>) =
            steps.into_iter().partition(|step| ticks.of(&step.text).is_some());
        let tickets = self.evidence.tickets(self.workspace, file);
        let mentions = if tickets.is_empty() { Vec::new() } else { checkpoint.ticket_mentions() };
        let finished = |entry: &Entry, counts_asides| tickets.finished(checkpoint, &mentions, entry, counts_asides);
        let with_state = |entries: &[Entry], counts_asides| -> Vec<String> {
            let mark =
                |entry: &Entry| finished(entry, counts_asides).map(|words| format!("[{words}] ")).unwrap_or_default();
            entries.iter().map(|entry| mark(entry) + &marked(&entry.text, entry.span)).collect()
        };
        let (done_in_tracker, next): (Vec<Entry>, Vec<Entry>) =
            next.into_iter().partition(|step| finished(step, false).is_some());
        let unknown = mentions
            .iter()
            .filter_map(|mention| tickets.of(checkpoint, mention))
            .filter(|named| named.ticket.is_none());
        let unknown_tickets: BTreeSet<String> = unknown.map(|named| named.id.to_string()).collect();
        let plans = self.plans_of(file, &named_plans);
        let reference =
            checkpoint.entries(Role::Plans).into_iter().find(|entry| plans.is_empty() || entry.text.contains("://"));
        Summary {
            goal: checkpoint.goal().map(|(goal, span)| marked(&goal, span)),
            goal_text: if goal.is_empty() { None } else { Some(texts(&goal).join("\n")) },
            state: texts(&state),
            constraints: texts(&constraints),
            blocked: with_state(&blocked, true),
            done_in_tracker: with_state(&done_in_tracker, false),
            tickets: ticket_list::listed(checkpoint, &mentions, &tickets),
            unknown_tickets: Vec::from_iter(unknown_tickets),
            decisions: texts(&decisions),
            plans,
            next: texts(&next),
            done_in_plan: texts(&done_in_plan),
            debt: open_debt.iter().map(|entry| marked(&debt::plain_text(entry), entry.span)).collect(),
            files: (checkpoint.files_in_front_matter().into_iter().map(|span| checkpoint.shown(span).to_owned()))
                .chain(texts(&checkpoint.statements(Role::Files)))
                .collect(),
            unsure: doubts(checkpoint, !next.is_empty()),
            excerpt: if next.is_empty() && checkpoint.are_steps_guessed() { excerpt(checkpoint, marked) } else { None },
            tests: texts(&checkpoint.statements(Role::Tests)),
            // "complete" may only say that the document is, and would be read as news of the work.
            status: checkpoint
                .value_of(FieldKind::Status(&[]))
                .filter(|_| !checkpoint.format.status_is_of_the_document),
            plan_reference: reference.map(|entry| marked(&entry.text, entry.span)),
            servers: checkpoint.dev_servers().iter().map(DevServer::port_list).collect(),
            withheld: withheld.len(),
            knows_steps: !checkpoint.sections_of(Role::Next).is_empty() && !checkpoint.are_steps_guessed(),
            has_conflict: agreed.is_some(),
            suspicious,
        }
    }

    /// The steps that `resume` gives a number, in its order.
    pub(super) fn numbered_steps(&self, file: &File) -> Vec<String> {
        let unmarked =
            |step: String| step.strip_prefix(SUSPICIOUS).map(|step| step.trim_start().to_owned()).unwrap_or(step);
        self.summarise(file).next.into_iter().map(unmarked).collect()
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

fn doubts(checkpoint: &Checkpoint, has_steps: bool) -> Vec<String> {
    let mut doubts = Vec::new();
    let goal = checkpoint.goal().map(|(_, span)| span);
    let is_stated = |goal: Span| checkpoint.role_at(goal.start) == Some(Role::Goal);
    if checkpoint.format.is_lenient && goal.is_some_and(|goal| !is_stated(goal)) {
        doubts.push("it states no goal, so its title or its first statement is shown as one".to_owned());
    }
    if checkpoint.are_steps_guessed() {
        doubts.push(match checkpoint.sections_of(Role::Next).first() {
            _ if !has_steps => "it may have next steps under a name that we do not know".to_owned(),
            Some(section) => format!(
                "it has no section of next steps, so those shown are from \"{}\"",
                checkpoint.quote(section.name)
            ),
            None => "it has no section of next steps, so its unticked boxes are shown".to_owned(),
        });
    }
    let sections = checkpoint.sections_of(Role::Next);
    if let (Some(first), true) = (sections.first(), has_steps && checkpoint.format.is_free_form) {
        let is_twin = |other: &&Section| {
            other.head != first.head
                && other.style == first.style
                && (other.spec, other.alias) == (first.spec, first.alias)
        };
        if checkpoint.log.newest.is_some_and(|newest| !newest.span.contains(first.head.start)) {
            doubts.push("its steps stand outside its newest entry, and may be older than that".to_owned());
        } else if sections.iter().any(is_twin) {
            doubts.push("it has several lists of next steps, of which some may be outdated".to_owned());
        }
    }
    doubts
}

fn excerpt(checkpoint: &Checkpoint, marked: impl Fn(&str, Span) -> String) -> Option<Excerpt> {
    let has_words = |section: &&Section| {
        checkpoint.has_text(section) && !says_none(checkpoint.raw(checkpoint.written_body(section)))
    };
    let by_role =
        [Role::Next, Role::State, Role::Blocked, Role::Debt].into_iter().flat_map(|role| checkpoint.sections_of(role));
    let is_current = |section: &&Section| !checkpoint.log.is_earlier(section.head.start);
    let section = by_role.chain(checkpoint.sections.iter().filter(is_current)).find(has_words);
    let newest = checkpoint.log.newest.map(|entry| entry.span);
    let body = section.map(|section| section.body).or(newest).unwrap_or(checkpoint.own_text());
    let written = checkpoint
        .document
        .lines_in(body)
        .iter()
        .filter(|line| !matches!(line.kind, LineKind::Blank | LineKind::Comment));
    let lines: Vec<String> = written
        .take(EXCERPT_LINES)
        .map(|line| marked(&shorten(checkpoint.shown(line.span.from(body.start)).trim_end(), 300), line.span))
        .collect();
    let shown = |span: Span| marked(&checkpoint.quote(span), span);
    (!lines.is_empty()).then(|| Excerpt {
        title: checkpoint.title().map(shown),
        heading: section.map(|section| shown(section.name)),
        lines,
    })
}
