//! What becomes of a checkpoint's text on its way: private notes stay at home.

use std::collections::HashSet;

use crate::checkpoint::{Checkpoint, says_none};
use crate::formats::Role;
use crate::text::{Edit, Span};

/// The parts that say anything, each with its heading if that is the user's own, such as "Notes: salary".
fn notes(checkpoint: &Checkpoint) -> Vec<Span> {
    let with_heading = |span: &Span| {
        let own = checkpoint.sections.iter().find(|section| section.spec.is_none() && section.body.start == span.start);
        own.map_or(*span, |section| Span::new(section.head.start, span.end)).trim(&checkpoint.text)
    };
    let spans = checkpoint.private_spans().iter().map(with_heading);
    spans.filter(|span| !span.is_empty() && !says_none(checkpoint.raw(*span))).collect()
}

pub(super) fn has_notes(checkpoint: &Checkpoint) -> bool {
    !notes(checkpoint).is_empty()
}

pub(super) fn without_notes(checkpoint: &Checkpoint) -> Checkpoint {
    checkpoint.edited(&notes(checkpoint).into_iter().map(Edit::delete).collect::<Vec<_>>())
}

/// `arrived` with the notes of `own`, unless it has every line of them.
pub(super) fn with_notes_of(own: &Checkpoint, arrived: Checkpoint) -> Checkpoint {
    let has: HashSet<&str> = arrived.text.lines().map(str::trim).collect();
    let parts = notes(own).into_iter().map(|span| own.raw(span));
    let lacking: Vec<&str> = parts.filter(|part| part.lines().any(|line| !has.contains(line.trim()))).collect();
    if lacking.is_empty() {
        return arrived;
    }
    let block = lacking.join("\n\n");
    let edit = match arrived.sections_of(Role::Notes).first() {
        Some(section) if has_notes(&arrived) => arrived.append_to(section, &block),
        Some(section) => arrived.replace_body(section, &block),
        None => arrived.insert_block(arrived.text.len(), &arrived.section_text("Notes", &block)),
    };
    arrived.edited(&[edit])
}

/// Its words, without those that differ between two clones which hold the same version.
pub(super) fn shared_words(checkpoint: &Checkpoint) -> Vec<String> {
    let public = without_notes(checkpoint);
    let stamp = public.stamp_comment().map(|(span, _)| Edit::delete(span));
    public.edited(stamp.as_slice()).text.split_whitespace().map(str::to_owned).collect()
}
