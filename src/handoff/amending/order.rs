//! The order of the steps: which comes first, their numbers, and the section that says the first one again.

use super::adding::{self, manner_of};
use super::ending::lines_of;
use super::entries::{is_unwritten, repeating_section};
use super::values;
use crate::checkpoint::{Checkpoint, Entry, Section};
use crate::formats::Role;
use crate::handoff::content::{Body, Parts};
use crate::syntax::LineKind;
use crate::text::{Edit, Span, whole_lines, with_line_ending};

/// Adds those that are not there yet.
pub fn with_steps_first(checkpoint: Checkpoint, first: &[String], removed: &mut Vec<String>) -> Checkpoint {
    if first.is_empty() {
        return checkpoint;
    }
    let mut parts = Parts::default();
    parts.add_role(&checkpoint.format, Role::Next, Body::Values(first.to_vec()), false);
    let add = |checkpoint, part| adding::add(checkpoint, part, Role::Next, removed);
    first
        .iter()
        .rev()
        .fold(parts.sections.iter().fold(checkpoint, add), |checkpoint, step| moved_to_top(checkpoint, step))
}

fn moved_to_top(checkpoint: Checkpoint, step: &str) -> Checkpoint {
    let (steps, wanted) = (checkpoint.next_steps_with_repeats(), values::identity(step));
    let is_wanted = |entry: &&Entry| {
        [&entry.text, &checkpoint.whole_step(entry)].iter().any(|text| values::identity(text) == wanted)
    };
    let Some(first) = steps.first().filter(|first| !is_wanted(first)) else { return checkpoint };
    let Some(moved) = steps.iter().find(is_wanted) else { return checkpoint };
    let written = with_line_ending(
        checkpoint.raw(whole_lines(&checkpoint.text, moved.span.trim(&checkpoint.text))).trim_end(),
        "\n",
    );
    let start = whole_lines(&checkpoint.text, first.content).start;
    let insertion = match (table_start(&checkpoint, first), manner_of(&checkpoint, first.span)) {
        // Between the rows it would break the table.
        (Some(table), _) if table_start(&checkpoint, moved).is_none() => Edit::insert(table, written + "\n\n"),
        (_, Some((indent, marker))) => Edit::insert(start, values::with_marker(&written, indent, marker) + "\n"),
        _ => Edit::insert(start, written + if first.is_item { "\n" } else { "\n\n" }),
    };
    checkpoint.edited(&[insertion, Edit::delete(lines_of(&checkpoint, moved))])
}

/// Where the table begins, if the step is one of its rows.
fn table_start(checkpoint: &Checkpoint, step: &Entry) -> Option<usize> {
    let lines = checkpoint.document.lines_in(Span::new(0, step.content.end)).iter().rev();
    let table =
        lines.take_while(|line| matches!(line.kind, LineKind::TableRow | LineKind::TableHeader | LineKind::Rule));
    table.last().map(|line| line.span.start)
}

/// Each numbered step of a section, and its digits.
fn numbers<'a>(checkpoint: &'a Checkpoint, section: &Section) -> Vec<(Span, &'a str)> {
    let titles = checkpoint.titled_steps_with_done(section);
    let of_title = |title: &Entry| {
        let digits = checkpoint.raw(title.content).split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty())?;
        Some((Span::locate(&checkpoint.text, digits), digits))
    };
    if checkpoint.format.is_lenient && !titles.is_empty() {
        return titles.iter().filter_map(of_title).collect();
    }
    let of_item = |span: Span| Some((span, manner_of(checkpoint, span)?.1.strip_suffix(['.', ')'])?));
    checkpoint.top_items(section).filter_map(|item| of_item(item.span)).collect()
}

/// Whether the steps count up from one. Any other numbering is their author's, and stays.
pub fn is_counted(checkpoint: &Checkpoint) -> bool {
    checkpoint.sections_of(Role::Next).into_iter().all(|section| {
        numbers(checkpoint, section).iter().zip(1_usize..).all(|((_, digits), number)| digits.parse() == Ok(number))
    })
}

pub fn renumbered(checkpoint: Checkpoint) -> Checkpoint {
    let mut edits = Vec::new();
    for section in checkpoint.sections_of(Role::Next) {
        for ((span, digits), number) in numbers(&checkpoint, section).into_iter().zip(1_usize..) {
            let number = number.to_string();
            match manner_of(&checkpoint, span) {
                _ if digits == number => {}
                // A longer number moves the lines below it.
                Some((indent, marker)) if digits.len() != number.len() => {
                    let own = span.trim(&checkpoint.text);
                    let item = format!("{indent}{}", with_line_ending(checkpoint.raw(own), "\n"));
                    let marker = marker.replacen(digits, &number, 1);
                    edits.push(Edit::replace(own, values::with_marker(&item, indent, &marker).trim_start()));
                }
                _ => edits.push(Edit::replace(Span::locate(&checkpoint.text, digits), number)),
            }
        }
    }
    if edits.is_empty() { checkpoint } else { checkpoint.edited(&edits) }
}

/// Empties the section that repeats the first step. Words of its own stay, or join the list if it `gets_new_first`.
pub fn without_repeated_step(checkpoint: Checkpoint, gets_new_first: bool) -> Checkpoint {
    let Some(section) = repeating_section(&checkpoint) else { return checkpoint };
    let is_own = |step: &Entry| section.body.contains(step.content.start);
    let (own, listed): (Vec<Entry>, Vec<Entry>) = checkpoint.next_steps_with_repeats().into_iter().partition(is_own);
    let has_code = checkpoint.document.lines_in(section.body).iter().any(|line| line.kind == LineKind::Code);
    let is_repeat = !has_code && matches!(own.as_slice(), [only] if listed.iter().any(|step| step.text == only.text));
    if !is_repeat && !gets_new_first {
        return checkpoint;
    }
    // Code belongs with the words around it.
    let moved: Vec<String> = if has_code {
        vec![checkpoint.raw(checkpoint.written_body(section)).to_owned()]
    } else {
        own.into_iter().filter(|_| !is_repeat).map(|step| step.text).collect()
    };
    with_steps_first(checkpoint.edited(&[checkpoint.replace_body(section, "None")]), &moved, &mut Vec::new())
}

pub fn with_repeated_step(checkpoint: Checkpoint) -> Checkpoint {
    let section = repeating_section(&checkpoint).filter(|section| is_unwritten(&checkpoint, section));
    let (Some(section), Some(first)) = (section, checkpoint.next_steps().into_iter().next()) else { return checkpoint };
    checkpoint.edited(&[checkpoint.replace_body(section, &values::prose(&first.text, Role::Next, &checkpoint.format))])
}
