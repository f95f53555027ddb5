//! The text that is never shown. Where Markdown and its author may disagree on it, more is private.

use super::nothing::says_none;
use crate::checkpoint::{Checkpoint, Section, Style};
use crate::formats::Format;
use crate::syntax::{Document, Line, LineKind, name_key};
use crate::text::{Edit, Span};

/// In order, and apart.
pub fn find(text: &str, document: &Document, format: &Format, sections: &[Section]) -> Vec<Span> {
    let Some(private) = format.sections.iter().position(|spec| spec.is_private) else { return Vec::new() };
    let name = format.sections.get(private).map(|spec| name_key(&spec.name));
    let is_named_so = |title: &str| name_key(title).split(' ').next() == name.as_deref();
    let mut spans: Vec<Span> = Vec::new();
    let mut is_in_notes = false;
    for section in sections {
        // `# log in first` is a shell's comment, and "Notes: salary" is notes too.
        let is_comment = is_in_notes && section.style == Style::Heading(1);
        let is_other_notes =
            section.spec.is_none() && section.style == Style::Heading(2) && is_named_so(section.name.of(text));
        is_in_notes = section.spec == Some(private) || is_comment || is_other_notes;
        if is_in_notes {
            spans.push(Span::new(if is_comment { section.head.start } else { section.body.start }, section.end));
        }
    }
    // A fence that was left open has swallowed the heading.
    let is_swallowed =
        |line: &&Line| line.kind == LineKind::Code && line.span.of(text).strip_prefix("## ").is_some_and(is_named_so);
    if let (true, Some(heading)) = (spans.is_empty(), document.lines.iter().find(is_swallowed)) {
        spans.push(Span::all(text).from(heading.span.start));
    }
    spans
}

impl Checkpoint {
    /// The private parts that say anything, each with its heading if that is the user's own, such as "Notes: salary".
    pub fn private_notes(&self) -> Vec<Span> {
        let with_heading = |span: &Span| {
            let own = self.sections.iter().find(|section| section.spec.is_none() && section.body.start == span.start);
            own.map_or(*span, |section| Span::new(section.head.start, span.end)).trim(&self.text)
        };
        let spans = self.private_spans().iter().map(with_heading);
        spans.filter(|span| !span.is_empty() && !says_none(self.raw(*span))).collect()
    }

    pub fn has_private_notes(&self) -> bool {
        !self.private_notes().is_empty()
    }

    /// What any copy for other eyes begins with.
    pub fn without_private_notes(&self) -> Self {
        self.edited(&self.private_notes().into_iter().map(Edit::delete).collect::<Vec<_>>())
    }
}
