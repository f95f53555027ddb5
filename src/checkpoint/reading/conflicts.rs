//! Merge conflicts that were left in the text.

use crate::checkpoint::Checkpoint;
use crate::syntax::LineKind;
use crate::text::{Span, line_spans};

#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    /// Its first marker's line.
    pub marker: Span,
    /// From there to its last marker.
    pub span: Span,
}

fn is_marker(line: &str, mark: &str) -> bool {
    line.strip_prefix(mark).is_some_and(|label| label.trim().is_empty() || label.starts_with(' '))
}

impl Checkpoint {
    /// A marker that has lost its partner is a conflict of one line.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut conflicts: Vec<Conflict> = Vec::new();
        let has = |mark: &[u8]| memchr::memmem::find(self.text.as_bytes(), mark).is_some();
        if !has(b"<<<<<<<") && !has(b">>>>>>>") {
            return conflicts;
        }
        let mut is_open = false;
        for line in line_spans(&self.text) {
            let (text, marker) = (self.raw(line), line.trim(&self.text));
            let is_code = || self.document.line_at(line.end).is_some_and(|line| line.kind == LineKind::Code);
            if is_open
                && is_marker(text, ">>>>>>>")
                && let Some(conflict) = conflicts.last_mut()
            {
                (conflict.span, is_open) = (conflict.span.until(line.end), false);
            } else if (is_marker(text, "<<<<<<<") || is_marker(text, ">>>>>>>")) && !is_code() {
                is_open = text.starts_with('<');
                conflicts.push(Conflict {
                    marker,
                    span: if is_open { Span::new(line.start, self.text.len()) } else { line },
                });
            }
        }
        conflicts
    }

    /// The same text with each conflicted line blank, so that neither side is taken for the truth. Headings stay,
    /// since the lines below the conflict belong to one of them. Positions are kept.
    pub fn without_conflicts(&self) -> Option<Self> {
        let conflicts = self.conflicts();
        if conflicts.is_empty() {
            return None;
        }
        let mut text = String::with_capacity(self.text.len());
        for line in line_spans(&self.text) {
            let around = conflicts.get(conflicts.partition_point(|conflict| conflict.span.end < line.start));
            let begins_section = || {
                self.section_at(line.start).is_some_and(|section| {
                    section.head.start == line.start
                        && section.spec.is_some()
                        && section.head.end >= line.trim(&self.text).end
                })
            };
            if around.is_some_and(|conflict| conflict.span.contains(line.start)) && !begins_section() {
                text += self.raw(Span::new(text.len(), line.start));
                text += &" ".repeat(line.len());
            }
        }
        text += self.raw(Span::all(&self.text).from(text.len()));
        Some(Self::read(text, &self.format))
    }
}
