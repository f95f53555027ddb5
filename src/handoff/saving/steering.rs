//! Moves the step that the user wants done first to the top of the steps.

use crate::checkpoint::debt::key;
use crate::checkpoint::{Checkpoint, Entry};
use crate::syntax::list_marker;
use crate::text::{Edit, Span, whole_lines};

pub fn with_step_first(checkpoint: Checkpoint, step: &str) -> Checkpoint {
    // A section that only repeats the first step is brought up to date afterwards.
    let is_listed = |entry: &Entry| {
        let spec = checkpoint.section_at(entry.content.start).and_then(|section| checkpoint.spec(section));
        !spec.is_some_and(|spec| spec.is_prose)
    };
    let steps: Vec<Entry> = checkpoint.next_steps_with_repeats().into_iter().filter(is_listed).collect();
    let [first, later @ ..] = steps.as_slice() else { return checkpoint };
    let Some(moved) = later.iter().find(|entry| key(&entry.text) == key(step)) else { return checkpoint };

    let text = &checkpoint.text;
    let line = whole_lines(text, first.content);
    let marker = checkpoint.raw(line.until(first.content.start));
    let words = checkpoint.raw(moved.span.from(moved.content.start).trim(text));
    let gap = if first.is_item { "\n" } else { "\n\n" };
    let edits =
        [Edit::insert(line.start, format!("{marker}{words}{gap}")), Edit::delete(whole_lines(text, moved.span))];
    renumbered(checkpoint.edited(&edits), line.start)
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
