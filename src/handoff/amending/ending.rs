//! Ends open things: those that a save names, or all of a role.

use std::collections::HashSet;

use super::amendment::Amendment;
use super::entries::{fragment, is_unwritten, open_entries, repeating_section, section_for};
use super::{naming, replacing, values};
use crate::checkpoint::{Checkpoint, Entry, Section, Style, debt, suspicious};
use crate::formats::Role;
use crate::handoff::content::{Body, Part, Parts};
use crate::syntax::LineKind;
use crate::text::{Edit, Span, next_line_start, printable, shorten, whole_lines};
use crate::workspace::{Error, Result};

const OPEN_ROLES: [Role; 7] =
    [Role::Next, Role::Blocked, Role::Decisions, Role::Constraints, Role::Debt, Role::Files, Role::Plans];
const MAX_LISTED: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Dropped,
}

/// All names are looked up first, so that no number shifts. Where `parts` has a step's number as done, it gets its text.
pub fn end_named(
    checkpoint: Checkpoint,
    parts: &mut Parts,
    amendment: &Amendment,
    numbered: &[String],
    removed: &mut Vec<String>,
    warnings: &mut Vec<String>,
) -> Result<Checkpoint> {
    let mut steps = open_entries(&checkpoint, Role::Next);
    // What is nested in a step, or has a box somewhere else, is named only if no step fits.
    let below = steps.iter().flat_map(|step| checkpoint.document.items_in(step.span.from(step.content.start + 1)));
    let boxes = checkpoint.document.items.iter().filter(|item| {
        let start = item.content.start;
        checkpoint.format.is_lenient
            && item.checked == Some(false)
            && checkpoint.role_at(start) != Some(Role::Next)
            && !checkpoint.log.is_earlier(start)
    });
    let mut nested: Vec<Entry> =
        below.chain(boxes).map(|item| checkpoint.item_entry(item)).filter(|entry| !entry.is_resolved).collect();
    let mut ended: Vec<(Entry, Ending)> = Vec::new();
    let mut close = |done: &mut String| {
        if let Some(step) = exact_step(&checkpoint, &steps, numbered, done) {
            done.clone_from(&step.text);
            return ended.push((step.clone(), Ending::Done));
        }
        let mut named = naming::steps_by_words(&steps, done);
        if named.is_empty() {
            named = naming::steps_by_words(&nested, done);
        }
        match named.as_slice() {
            // Of steps that repeat, the first is done.
            [first, others @ ..] if others.iter().all(|other| other.text == first.text) => {
                ended.push(((*first).clone(), Ending::Done));
            }
            [] if done.trim().parse::<usize>().is_ok() => {
                warnings.push(format!("there is no step {}, so it closed none", done.trim()));
                done.clear();
            }
            [] => {
                let near = naming::by_part(&steps, done).into_iter().next();
                warnings.extend(near.map(|step| {
                    format!("\"{}\" is still open; to close it, give its number or its whole text", quoted(&step.text))
                }));
            }
            _ => warnings.push(format!("\"{}\" could mean several steps, so it closed none", quoted(done))),
        }
    };
    let done = parts.sections.iter_mut().filter(|part| part.role(&checkpoint.format) == Some(Role::Done));
    for (_, body) in done.flat_map(|part| &mut part.pieces) {
        match body {
            Body::Values(values) => values.iter_mut().for_each(&mut close),
            Body::Markdown(text) => {
                let given = fragment(text);
                given.statements_in(Span::all(&given.text)).iter_mut().for_each(|entry| close(&mut entry.text));
            }
        }
    }

    let debt = open_entries(&checkpoint, Role::Debt);
    for part in &amendment.resolve {
        ended.push((the_one(&debt, part, "debt item")?.clone(), Ending::Done));
    }
    if !amendment.drop.is_empty() {
        let step_count = steps.len();
        // So is a constraint under a heading that the format does not have.
        nested.extend(checkpoint.constraints());
        steps.extend(OPEN_ROLES.iter().skip(1).flat_map(|role| open_entries(&checkpoint, *role)));
        for part in &amendment.drop {
            let exact = exact_step(&checkpoint, steps.get(..step_count).unwrap_or_default(), numbered, part);
            let is_nested = naming::by_part(&steps, part).is_empty() && !naming::by_part(&nested, part).is_empty();
            let entry = exact.map_or_else(|| the_one(if is_nested { &nested } else { &steps }, part, "thing"), Ok)?;
            ended.push((entry.clone(), Ending::Dropped));
        }
    }
    Ok(end(checkpoint, ended, removed))
}

fn quoted(text: &str) -> String {
    printable(&shorten(&suspicious::withheld(&values::identity(text)), 100))
}

fn the_one<'a>(open: &'a [Entry], part: &str, what: &str) -> Result<&'a Entry> {
    let fitting = naming::by_part(open, part);
    let (problem, listed): (String, Vec<&Entry>) = match fitting.as_slice() {
        [only] => return Ok(only),
        [] if open.is_empty() => {
            (format!("there is no open {what} for \"{}\"; nothing was saved", quoted(part)), Vec::new())
        }
        [] => (
            format!("no open {what} contains \"{}\"; nothing was saved. These are open:", quoted(part)),
            open.iter().collect(),
        ),
        _ => (
            format!("several open {what}s contain \"{}\"; nothing was saved. Give more of one:", quoted(part)),
            fitting,
        ),
    };
    let mut lines: Vec<String> =
        listed.iter().take(MAX_LISTED).map(|entry| format!("\n  - {}", quoted(&entry.text))).collect();
    if listed.len() > MAX_LISTED {
        lines.push(format!("\n  and {} more", listed.len() - MAX_LISTED));
    }
    Err(Error::Refused(problem + &lines.concat()))
}

/// By its number, or by all of its lines.
fn exact_step<'a>(checkpoint: &Checkpoint, steps: &'a [Entry], numbered: &[String], given: &str) -> Option<&'a Entry> {
    let is_whole = |step: &&Entry| {
        given.contains('\n') && values::identity(&checkpoint.whole_step(step)) == values::identity(given)
    };
    naming::step_by_number(steps, numbered, given).or_else(|| steps.iter().find(is_whole))
}

/// Takes out the open things that have exactly these texts.
pub fn without_entries(checkpoint: Checkpoint, texts: &[(Role, String)], removed: &mut Vec<String>) -> Checkpoint {
    let mut ended = Vec::new();
    for role in OPEN_ROLES {
        let own: HashSet<&String> = texts.iter().filter(|(other, _)| *other == role).map(|(_, text)| text).collect();
        let named = open_entries(&checkpoint, role).into_iter().filter(|entry| own.contains(&entry.text));
        ended.extend(named.map(|entry| (entry, Ending::Dropped)));
    }
    end(checkpoint, ended, removed)
}

/// What "None" does.
pub fn end_all(checkpoint: Checkpoint, role: Role, removed: &mut Vec<String>) -> Checkpoint {
    if OPEN_ROLES.contains(&role) {
        let all = open_entries(&checkpoint, role).into_iter().map(|entry| (entry, Ending::Dropped)).collect();
        let checkpoint = end(checkpoint, all, removed);
        // A draft's placeholder is answered too.
        let sections = checkpoint.sections_of(role).into_iter().filter(|section| is_unwritten(&checkpoint, section));
        return checkpoint
            .edited(&sections.map(|section| checkpoint.replace_body(section, "None")).collect::<Vec<_>>());
    }
    let checkpoint = replacing::without_signatures(checkpoint, role);
    let sections = checkpoint
        .sections_of(role)
        .into_iter()
        .filter(|section| !checkpoint.is_status(section) && checkpoint.has_text(section));
    let edits: Vec<Edit> = sections.map(|section| checkpoint.replace_body(section, "None")).collect();
    replacing::applied(&checkpoint, &edits, removed)
}

/// Empties the sections that `part` is to take the place of. What it gives again is not counted as removed.
pub fn make_room(checkpoint: Checkpoint, part: &Part, role: Role, removed: &mut Vec<String>) -> Checkpoint {
    let mut given = Vec::new();
    for (_, body) in &part.pieces {
        match body {
            Body::Values(values) => given.extend(values.iter().map(|value| values::identity(value))),
            Body::Markdown(text) => given.extend(replacing::texts_of(text)),
        }
    }
    let is_given = |text: &str| given.contains(&values::identity(text.trim_start_matches("TODO: ")));
    let mut taken = Vec::new();
    let sections: Vec<_> = part.pieces.iter().filter_map(|(alias, _)| section_for(&checkpoint, part, *alias)).collect();
    // Steps may stand in two sections. A history keeps track of its debt.
    let is_scattered = checkpoint.why_no_steps().is_some() || repeating_section(&checkpoint).is_some();
    let emptied = if role == Role::Debt || (role == Role::Next && is_scattered) {
        let mut all = open_entries(&checkpoint, role);
        all.retain(|entry| !checkpoint.format.is_chain() || !is_given(&entry.text));
        end(checkpoint, all.into_iter().map(|entry| (entry, Ending::Dropped)).collect(), &mut taken)
    } else {
        let mut edits: Vec<Edit> = sections.iter().map(|section| checkpoint.replace_body(section, "None")).collect();
        edits.dedup();
        replacing::applied(&checkpoint, &edits, &mut taken)
    };
    removed.extend(taken.into_iter().filter(|text| !is_given(text)));
    emptied
}

pub fn end(checkpoint: Checkpoint, mut ended: Vec<(Entry, Ending)>, removed: &mut Vec<String>) -> Checkpoint {
    if ended.is_empty() {
        return checkpoint;
    }
    ended.sort_by_key(|(entry, _)| entry.span.start);
    ended.dedup_by_key(|(entry, _)| entry.span.start);
    let starts: HashSet<usize> = ended.iter().map(|(entry, _)| entry.span.start).collect();
    let last_beside_prose: Vec<usize> =
        checkpoint.sections.iter().filter_map(|section| last_item_to_keep(&checkpoint, section, &starts)).collect();
    let (mut edits, mut roles) = (Vec::new(), Vec::new());
    for (entry, ending) in &ended {
        removed.push(entry.text.clone());
        roles.extend(checkpoint.role_at(entry.content.start).filter(|role| !roles.contains(role)));
        if is_only_marked(&checkpoint, entry, *ending) {
            edits.extend(checkpoint.resolve(entry));
        } else {
            let nested = checkpoint.document.items_in(entry.span.from(entry.content.start + 1));
            if last_beside_prose.contains(&entry.span.start) {
                edits.extend(checkpoint.strike(entry));
                let below = nested.first().map(|first| entry.span.from(first.span.start).trim(&checkpoint.text));
                edits.extend(below.map(|below| Edit::delete(whole_lines(&checkpoint.text, below))));
            } else {
                edits.push(Edit::delete(lines_of(&checkpoint, entry)));
            }
            removed.extend(nested.iter().map(|item| debt::plain_text(&checkpoint.item_entry(item))));
            // A step with a title has paragraphs of its own.
            let paragraphs = if entry.is_item { Vec::new() } else { checkpoint.paragraphs_in(entry.span) };
            let later = paragraphs.into_iter().filter(|paragraph| paragraph.content.start > entry.content.end);
            removed.extend(later.map(|paragraph| paragraph.text));
        }
    }
    let checkpoint = checkpoint.edited(&edits);
    let emptied = checkpoint.sections.iter().filter(|section| {
        section.role.is_some_and(|role| roles.contains(&role))
            && is_unwritten(&checkpoint, section)
            && !heads_another(&checkpoint, section)
    });
    // Someone's own sections may hold work that we do not take for steps, so it is not for us to say "None".
    let has_own_sections =
        checkpoint.format.is_free_form && checkpoint.sections.iter().any(|section| section.spec.is_none());
    let emptied = emptied.filter(|section| !has_own_sections || section.role != Some(Role::Next));
    checkpoint.edited(&emptied.map(|section| checkpoint.replace_body(section, "None")).collect::<Vec<_>>())
}

/// As "Pending Work" does "Immediate Next Steps".
fn heads_another(checkpoint: &Checkpoint, section: &Section) -> bool {
    let below = checkpoint.sections.iter().find(|other| other.head.start > section.head.start);
    matches!((section.style, below.map(|below| below.style)), (Style::Heading(own), Some(Style::Heading(other))) if own < other)
}

/// Whether an entry stays, ticked or struck through. Otherwise it is deleted.
fn is_only_marked(checkpoint: &Checkpoint, entry: &Entry, ending: Ending) -> bool {
    let section = checkpoint.section_at(entry.content.start);
    let is_in_heading = section.is_some_and(|section| section.head.contains(entry.content.start));
    let is_debt = section.is_some_and(|section| section.role == Some(Role::Debt));
    // In a history, debt that vanishes is taken for forgotten.
    if is_in_heading || (is_debt && (ending == Ending::Done || checkpoint.format.is_chain())) {
        return true;
    }
    let has_box = checkpoint.raw(entry.span.until(entry.content.start)).contains("[ ]");
    let is_nested = |line: &crate::syntax::Line| matches!(line.kind, LineKind::Item | LineKind::Code);
    let below = checkpoint.document.lines_in(entry.span).iter().skip(1);
    let is_title = section.is_some_and(|section| !checkpoint.titled_steps_with_done(section).is_empty());
    ending == Ending::Done && (has_box || is_title || below.into_iter().any(is_nested))
}

/// Where there is no list, paragraphs are read as the open things. So beside any, the last item stays, struck through.
/// Items are known by their starts.
fn last_item_to_keep(checkpoint: &Checkpoint, section: &Section, ended: &HashSet<usize>) -> Option<usize> {
    let last = checkpoint.top_items(section).last()?;
    let would_leave_prose = matches!(section.role, Some(Role::Next | Role::Blocked | Role::Debt | Role::Plans))
        && checkpoint.top_items(section).all(|item| ended.contains(&item.span.start))
        && checkpoint.blocks(section).iter().any(|block| !block.is_item && !ended.contains(&block.span.start));
    would_leave_prose.then_some(last.span.start)
}

/// An entry's lines, with a blank one if that would otherwise stand beside another.
pub fn lines_of(checkpoint: &Checkpoint, entry: &Entry) -> Span {
    let text = &checkpoint.text;
    let own = entry.span.trim(text);
    let lines = whole_lines(text, own);
    // A label or a tag may share the line.
    let is_alone = |beside: Span| beside.trim(text).is_empty();
    if !is_alone(lines.until(own.start)) || !is_alone(lines.from(own.end)) {
        return own;
    }
    let next = Span::new(lines.end, next_line_start(text, lines.end));
    let is_after_blank =
        checkpoint.document.line_at(lines.start.saturating_sub(1)).is_some_and(|line| line.kind == LineKind::Blank);
    if is_after_blank && is_alone(next) { lines.until(next.end) } else { lines }
}
