//! A path as it must be written in its place, so that it reads back whole.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::checkpoint::{Checkpoint, PathMention};
use crate::syntax::{InlineKind, LineKind};
use crate::text::{Edit, Span};

const NOT_IN_A_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'#').add(b'?').add(b'%').add(b'(').add(b')').add(b'<').add(b'>');

/// Letters of other scripts stay as they are.
pub fn link_target(path: &str) -> String {
    let encoded = |part: &str| {
        if part.is_ascii() { utf8_percent_encode(part, NOT_IN_A_LINK).to_string() } else { part.to_owned() }
    };
    path.split_inclusive(|_| true).map(encoded).collect()
}

/// Whether running text would not read it as one word.
pub fn needs_code_span(path: &str) -> bool {
    path.contains(|c: char| c.is_whitespace() || "<>|".contains(c))
}

pub fn code_span(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

impl Checkpoint {
    /// Puts `new` in place of a path.
    pub fn path_edit(&self, mention: &PathMention, new: &str) -> Edit {
        let span = mention.span;
        let code = self.document.inline_at(span.start).filter(|inline| inline.kind == InlineKind::Code);
        let line = self.document.line_at(span.start);
        let code =
            code.map(|code| code.inner).or(line.filter(|line| line.kind == LineKind::Code).map(|line| line.content));
        let is_argument = code.is_some_and(|code| self.raw(code.until(span.start)).ends_with(' '));
        let is_prose = code.is_none() && !self.format.is_data && line.is_some();
        if mention.is_link {
            Edit::replace(span, link_target(new))
        } else if is_argument {
            Edit::replace(
                span,
                if needs_code_span(new) { shlex::try_quote(new).unwrap_or(new.into()) } else { new.into() },
            )
        } else if is_prose && needs_code_span(new) {
            // A line number goes inside with it.
            let rest = self.raw(Span::all(&self.text).from(span.end));
            let line = rest.split(|c: char| !"0123456789:#L-".contains(c)).next().filter(|_| mention.line.is_some());
            let line = line.unwrap_or_default().trim_end_matches([':', '-']);
            Edit::replace(span.until(span.end + line.len()), code_span(&format!("{new}{line}")))
        } else {
            Edit::replace(span, new)
        }
    }
}
