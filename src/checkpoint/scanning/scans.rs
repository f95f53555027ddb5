//! The searches that read every word of a checkpoint. Each is run on first need, and after an edit only on the
//! paragraphs that have changed.
//!
//! So a search may depend on nothing outside a paragraph but what `is_same_around` compares.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::suspicious::{self, Suspicion};
use crate::checkpoint::{Checkpoint, Mentions, placeholders, scanning::mentions, undecided};
use crate::syntax::secrets::{self, FoundClue};
use crate::syntax::{Inline, Line, link_definition};
use crate::text::{Difference, Span};

#[derive(Default)]
pub(in crate::checkpoint) struct Scans {
    mentions: OnceLock<Mentions>,
    unfilled_slots: OnceLock<Vec<Span>>,
    undecided_words: OnceLock<Vec<Span>>,
    secret_clues: OnceLock<Vec<FoundClue>>,
    suspicions: OnceLock<Vec<Suspicion>>,
    link_labels: OnceLock<HashSet<String>>,
}

impl Checkpoint {
    pub fn mentions(&self) -> &Mentions {
        self.scans.mentions.get_or_init(|| mentions::find_in(self, Span::all(&self.text)))
    }

    pub(in crate::checkpoint) fn unfilled_slots(&self) -> &[Span] {
        self.scans.unfilled_slots.get_or_init(|| placeholders::unfilled_slots_in(self, Span::all(&self.text)))
    }

    /// The words that may end a phrase such as "to be decided".
    pub fn undecided_words(&self) -> &[Span] {
        self.scans.undecided_words.get_or_init(|| undecided::last_words_in(self, Span::all(&self.text)))
    }

    pub(in crate::checkpoint) fn secret_clues(&self) -> &[FoundClue] {
        self.scans.secret_clues.get_or_init(|| secrets::find_clues(&self.text, Span::all(&self.text)))
    }

    pub fn suspicions(&self) -> &[Suspicion] {
        self.scans.suspicions.get_or_init(|| suspicious::find(&self.text))
    }

    /// The `[labels]` of its link definitions, in lower case.
    pub(in crate::checkpoint) fn link_labels(&self) -> &HashSet<String> {
        self.scans.link_labels.get_or_init(|| {
            let labels = self.document.lines.iter().filter_map(|line| link_definition(self.raw(line.content)));
            labels.map(|label| format!("[{}]", label.to_lowercase())).collect()
        })
    }

    /// Takes over what was found in `earlier`, a version of the same file, unless the edit between the two has
    /// changed how other paragraphs are read. Tells whether it did.
    pub fn keep_scans_of(&self, earlier: &Self) -> bool {
        let edit = Difference::between(&earlier.text, &self.text).in_paragraphs(&earlier.text);
        if !is_same_around(earlier, self, edit) {
            return false;
        }
        let (old, new) = (&earlier.scans, &self.scans);
        keep(&old.mentions, &new.mentions, |found| {
            let anew = mentions::find_in(self, edit.new);
            Mentions {
                paths: edit.update(&found.paths, anew.paths, |path| &mut path.span),
                plans: edit.update(&found.plans, anew.plans, |id| &mut id.span),
                adrs: edit.update(&found.adrs, anew.adrs, |id| &mut id.span),
            }
        });
        keep(&old.unfilled_slots, &new.unfilled_slots, |found| {
            edit.update(found, placeholders::unfilled_slots_in(self, edit.new), |span| span)
        });
        keep(&old.undecided_words, &new.undecided_words, |found| {
            edit.update(found, undecided::last_words_in(self, edit.new), |span| span)
        });
        keep(&old.secret_clues, &new.secret_clues, |found| {
            edit.update(found, secrets::find_clues(&self.text, edit.new), |clue| &mut clue.span)
        });
        keep(&old.suspicions, &new.suspicions, |found| {
            edit.update(found, suspicious::find_in(&self.text, edit.new), |suspicion| &mut suspicion.span)
        });
        true
    }
}

fn keep<T>(old: &OnceLock<T>, new: &OnceLock<T>, update: impl FnOnce(&T) -> T) {
    if let Some(found) = old.get() {
        new.get_or_init(|| update(found));
    }
}

/// Whether the text before and behind `edit` is read as it was. An open fence or a new heading changes that.
fn is_same_around(old: &Checkpoint, new: &Checkpoint, edit: Difference) -> bool {
    let body_start = |checkpoint: &Checkpoint| checkpoint.document.front_matter.as_ref().map_or(0, |all| all.span.end);
    Arc::ptr_eq(&old.format, &new.format)
        && !new.format.is_data
        && body_start(old) == body_start(new)
        && body_start(new) <= edit.new.start
        && has_same_sections(old, new, edit)
        && has_same_lines(&old.document.lines, &new.document.lines, edit)
        && has_same_inlines(&old.document.inlines, &new.document.inlines, edit)
        && old.scans.link_labels.get().is_none_or(|labels| labels == new.link_labels())
}

/// Where an offset lies, seen from the edited paragraphs.
#[derive(PartialEq, Eq)]
enum Side {
    Before(usize),
    Within,
    Behind(usize),
}

fn side(offset: usize, edited: Span) -> Side {
    if offset >= edited.end {
        Side::Behind(offset - edited.end)
    } else if offset < edited.start {
        Side::Before(offset)
    } else {
        Side::Within
    }
}

fn has_same_sections(old: &Checkpoint, new: &Checkpoint, edit: Difference) -> bool {
    let outline = |checkpoint: &Checkpoint, edited: Span| {
        let sections = checkpoint.sections.iter().map(|section| (section.head.until(section.end), section.role));
        let earlier_sessions = checkpoint.log.earlier.iter().map(|entry| (entry.span, None));
        let all = sections.chain([(checkpoint.own_text(), None)]).chain(earlier_sessions);
        all.map(|(span, role)| (side(span.start, edited), side(span.end, edited), role)).collect::<Vec<_>>()
    };
    old.sections.len() == new.sections.len() && outline(old, edit.old) == outline(new, edit.new)
}

/// Those that begin before `edited`, and those that reach behind it.
fn around<T>(all: &[T], edited: Span, span_of: fn(&T) -> Span) -> (&[T], &[T]) {
    let before = all.partition_point(|item| span_of(item).start < edited.start);
    let behind = all.partition_point(|item| span_of(item).start < edited.end && span_of(item).end <= edited.end);
    (all.split_at(before).0, all.split_at(behind).1)
}

fn has_same_lines(old: &[Line], new: &[Line], edit: Difference) -> bool {
    let (old_before, old_behind) = around(old, edit.old, |line| line.span);
    let (new_before, new_behind) = around(new, edit.new, |line| line.span);
    let shape = |line: &Line| (line.span, line.content, line.kind, line.item.is_some());
    let moved = |line: &Line| shape(&Line { span: edit.moved(line.span), content: edit.moved(line.content), ..*line });
    old_before.iter().map(shape).eq(new_before.iter().map(shape))
        && old_behind.iter().map(moved).eq(new_behind.iter().map(shape))
}

fn has_same_inlines(old: &[Inline], new: &[Inline], edit: Difference) -> bool {
    let (old_before, old_behind) = around(old, edit.old, |inline| inline.span);
    let (new_before, new_behind) = around(new, edit.new, |inline| inline.span);
    old_before == new_before && old_behind.iter().map(|inline| inline.moved(edit)).eq(new_behind.iter().copied())
}
