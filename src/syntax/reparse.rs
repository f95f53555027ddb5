//! Parses only the blocks that an edit has touched, and takes the others from the document before the edit.

use super::document::{Document, Heading, Item, Line, LineKind, MAX_RUN_LINES};
use super::inline::{Inline, InlineKind};
use super::{Parser, front_matter};
use crate::text::{Difference, Span, is_blank, line_spans};

impl Document {
    /// What `Document::plain` gives for `text`, where this document is what it gave for `old_text`.
    /// `None` if the edit may change how distant lines are read.
    pub fn reparse(&self, old_text: &str, text: &str, parser: &mut Parser) -> Option<Self> {
        let edit = Difference::between(old_text, text);
        let (first, end) = self.lines_to_reparse(old_text, edit.old)?;
        let old_end = self.lines.get(end).map_or(old_text.len(), |line| line.span.start);
        let edit = edit.widened_to(Span::new(self.lines.get(first)?.span.start, old_end));

        let front_matter = front_matter::parse(text);
        let body_start = front_matter.as_ref().map_or(0, |found| found.span.end);
        let has_same_body = body_start == self.front_matter.as_ref().map_or(0, |found| found.span.end);
        // Whether a fence wraps the whole text, or a comment is ever closed, is decided far from where it opens.
        let body = Span::all(text).from(body_start).of(text).trim_start_matches(is_blank);
        let opens_with_fence = body.starts_with("```") || body.starts_with("~~~");
        let has_comment_mark = |part: &str| part.contains("<!--") || part.contains("-->");
        if !has_same_body
            || opens_with_fence
            || has_comment_mark(edit.old.of(old_text))
            || has_comment_mark(edit.new.of(text))
            || !self.unclosed_fences.is_empty()
        {
            return None;
        }

        let part = edit.new.of(text);
        let mut spans: Vec<Span> = line_spans(part).map(|line| Span::locate(text, line.of(part))).collect();
        if end < self.lines.len() {
            // What follows the last line break is the first line that is kept.
            spans.pop();
        }
        if self.lines.len() + spans.len() >= MAX_RUN_LINES {
            return None;
        }
        let mut document = Self { front_matter, ..self.before_line(first, edit.old.start) };
        document.add_lines(text, &spans, parser);
        if !document.unclosed_fences.is_empty() {
            return None;
        }
        document.append_moved(self, end, edit);
        Some(document)
    }

    /// The indices of the nearest lines around `edit` that begin anew, or of the end.
    fn lines_to_reparse(&self, text: &str, edit: Span) -> Option<(usize, usize)> {
        // The edit must leave both the line and the empty one above it as they are.
        let untouched = self.lines.partition_point(|line| line.span.end < edit.start);
        let behind = self.lines.partition_point(|line| line.span.start <= edit.end) + 1;
        let first = (1..untouched).rev().find(|&index| self.begins_anew(text, index))?;
        let end = (behind..self.lines.len()).find(|&index| self.begins_anew(text, index));
        Some((first, end.unwrap_or(self.lines.len())))
    }

    /// An unindented line below an empty one, outside code and comments, does not depend on the lines above.
    fn begins_anew(&self, text: &str, index: usize) -> bool {
        let Some([above, line]) = self.lines.get(index - 1..=index) else { return false };
        above.kind == LineKind::Blank
            && above.span.trim(text).is_empty()
            && line.span.of(text).starts_with(|c| !is_blank(c))
    }

    /// All that stands before the line with this index, which begins at `offset`.
    fn before_line(&self, index: usize, offset: usize) -> Self {
        fn first<T: Clone>(all: &[T], is_before: impl Fn(&T) -> bool) -> Vec<T> {
            // With room for the rest and a little more, so that it is not copied again.
            let mut kept = Vec::with_capacity(all.len() + 16);
            kept.extend_from_slice(all.split_at(all.partition_point(is_before)).0);
            kept
        }
        Self {
            lines: first(&self.lines, |line| line.span.start < offset),
            headings: first(&self.headings, |heading| heading.span.start < offset),
            items: first(&self.items, |item| item.lines.start < index),
            inlines: first(&self.inlines, |inline| inline.span.start < offset),
            ..Self::default()
        }
    }

    /// Appends all that stands in `old` from the line with the index `first_line` on.
    fn append_moved(&mut self, old: &Self, first_line: usize, edit: Difference) {
        let first_item = old.items.partition_point(|item| item.lines.start < first_line);
        let (lines, items) = (self.lines.len(), self.items.len());
        let line_index = |index: usize| index + lines - first_line;
        let item_index = |index: usize| (index + items).saturating_sub(first_item);

        self.lines.extend(old.lines.iter().skip(first_line).map(|line| Line {
            span: edit.moved(line.span),
            content: edit.moved(line.content),
            item: line.item.map(item_index),
            ..*line
        }));
        self.items.extend(old.items.iter().skip(first_item).map(|item| Item {
            lines: line_index(item.lines.start)..line_index(item.lines.end),
            span: edit.moved(item.span),
            content: edit.moved(item.content),
            parent: item.parent.map(item_index),
            checked: item.checked,
        }));
        let headings = old.headings.iter().filter(|heading| heading.span.start >= edit.old.end);
        self.headings.extend(headings.map(|heading| Heading {
            title: edit.moved(heading.title),
            span: edit.moved(heading.span),
            ..*heading
        }));
        let inlines = old.inlines.iter().filter(|inline| inline.span.start >= edit.old.end);
        self.inlines.extend(inlines.map(|inline| inline.moved(edit)));
    }
}

impl Inline {
    /// For one that lies behind `edit`.
    pub fn moved(&self, edit: Difference) -> Self {
        let kind = match self.kind {
            InlineKind::Link { text_start } => InlineKind::Link { text_start: edit.moved(Span::at(text_start)).start },
            kind => kind,
        };
        Self { kind, span: edit.moved(self.span), inner: edit.moved(self.inner) }
    }
}
