//! Moves the step that the user wants done first to the top of the steps.

use super::adding::with_added;
use crate::checkpoint::debt::key;
use crate::checkpoint::{Checkpoint, Entry, Section};
use crate::formats::Role;
use crate::handoff::content::Parts;
use crate::syntax::{LineKind, escape, list_marker};
use crate::text::{Edit, Span, whole_lines};

pub fn with_step_first(checkpoint: Checkpoint, step: &str) -> Checkpoint {
    let steps = listed_steps(&checkpoint);
    let [first, later @ ..] = steps.as_slice() else { return checkpoint };
    let Some(moved) = later.iter().find(|entry| key(&entry.text) == key(step)) else { return checkpoint };

    let text = &checkpoint.text;
    let words = checkpoint.raw(moved.span.from(moved.content.start).trim(text));
    let (start, inserted) = match (table_start(&checkpoint, first), table_start(&checkpoint, moved)) {
        // Between the rows it would break the table.
        (Some(table), None) => (table, format!("- {words}\n\n")),
        _ => {
            let line = whole_lines(text, first.content);
            let marker = checkpoint.raw(line.until(first.content.start));
            let gap = if first.is_item { "\n" } else { "\n\n" };
            (line.start, format!("{marker}{words}{gap}"))
        }
    };
    let edited = checkpoint.edited(&[Edit::insert(start, inserted), Edit::delete(whole_lines(text, moved.span))]);
    let edited = if first.is_item { renumbered(edited, start) } else { with_titles_renumbered(edited, start) };
    // In a layout that we do not know, a step in the wrong place is better than one that is no longer read.
    if listed_steps(&edited).len() < steps.len() { checkpoint } else { edited }
}

/// The section `name` is about to get a new first step. What it says now may stand nowhere else, so it joins the list.
pub fn with_repeated_step_listed(mut checkpoint: Checkpoint, name: &str) -> Checkpoint {
    let is_named = |section: &&Section| checkpoint.spec(section).is_some_and(|spec| spec.name == name);
    let Some(section) = checkpoint.sections.iter().find(is_named) else { return checkpoint };
    let mut steps = checkpoint.next_steps_with_repeats();
    steps.retain(|step| section.body.contains(step.content.start));
    let listed: Vec<String> = listed_steps(&checkpoint).iter().map(|step| key(&step.text)).collect();
    for step in steps.iter().rev().filter(|step| !listed.contains(&key(&step.text))) {
        let mut parts = Parts::default();
        parts.add_role(&checkpoint.format, Role::Next, escape::item("-", &step.text), false);
        checkpoint = with_step_first(with_added(checkpoint, &parts, &mut Vec::new()), &step.text);
    }
    checkpoint
}

/// Without a section that only repeats the first step, which is brought up to date afterwards.
fn listed_steps(checkpoint: &Checkpoint) -> Vec<Entry> {
    let is_listed = |entry: &Entry| {
        let spec = checkpoint.section_at(entry.content.start).and_then(|section| checkpoint.spec(section));
        !spec.is_some_and(|spec| spec.is_prose)
    };
    checkpoint.next_steps_with_repeats().into_iter().filter(is_listed).collect()
}

/// Where the table begins, if the step is one of its rows.
fn table_start(checkpoint: &Checkpoint, step: &Entry) -> Option<usize> {
    let lines = checkpoint.document.lines_in(Span::new(0, step.content.end)).iter().rev();
    let table =
        lines.take_while(|line| matches!(line.kind, LineKind::TableRow | LineKind::TableHeader | LineKind::Rule));
    table.last().map(|line| line.span.start)
}

/// Where steps are numbered headings or bold lines, hands their numbers out again in rising order.
fn with_titles_renumbered(checkpoint: Checkpoint, start: usize) -> Checkpoint {
    let Some(section) = checkpoint.section_at(start) else { return checkpoint };
    let number_of = |step: &Entry| {
        let before_words = checkpoint.raw(step.content).split_once(&step.text)?.0;
        let digits = before_words.trim_matches(|c: char| !c.is_ascii_digit());
        Some((Span::locate(&checkpoint.text, digits), digits.parse::<usize>().ok()?))
    };
    let (spans, mut numbers): (Vec<Span>, Vec<usize>) =
        checkpoint.titled_steps_with_done(section).iter().filter_map(number_of).unzip();
    numbers.sort_unstable();
    let edits: Vec<Edit> =
        spans.into_iter().zip(numbers).map(|(span, number)| Edit::replace(span, number.to_string())).collect();
    checkpoint.edited(&edits)
}

/// Counts the list that begins at `start` from its first number.
fn renumbered(checkpoint: Checkpoint, start: usize) -> Checkpoint {
    let Some(section) = checkpoint.section_at(start) else { return checkpoint };
    let (mut edits, mut end, mut next) = (Vec::new(), start, None);
    for item in checkpoint.top_items(section).filter(|item| item.span.start >= start) {
        let Some((marker, _)) = list_marker(checkpoint.raw(item.span).trim_start()) else { break };
        let digits = marker.trim_end_matches(['.', ')']);
        let is_adjacent = checkpoint.raw(Span::new(end, item.span.start)).trim().is_empty();
        let (Ok(own), true) = (digits.parse::<usize>(), is_adjacent) else { break };
        let number = next.unwrap_or(own);
        edits.push(Edit::replace(Span::locate(&checkpoint.text, digits), number.to_string()));
        (end, next) = (item.span.end, Some(number + 1));
    }
    checkpoint.edited(&edits)
}
