//! Replacements of byte ranges.

use super::{Span, line_ending, line_spans, next_line_start, whole_lines};

/// New text is written with `\n`; it takes the file's line ending when it is applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }

    /// One edit, over as few whole lines as possible, that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let start = whole_lines(old, Span::at(same.saturating_sub(1))).start;
        let start = if Span::new(0, start).of(old).ends_with('\r') && old.as_bytes().get(start) == Some(&b'\n') {
            0
        } else {
            start
        };
        let same_tail =
            old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
        let tail = old.len() - next_line_start(old, old.len() - same_tail);
        Self::replace(Span::new(start, old.len() - tail), Span::new(start, new.len() - tail).of(new))
    }
}

pub fn with_line_ending(text: &str, ending: &str) -> String {
    line_spans(text).map(|line| line.of(text)).collect::<Vec<_>>().join(ending)
}

/// Applies `edits`, which must not overlap. Everything outside them stays byte for byte.
pub fn apply_edits(text: &str, edits: &[Edit]) -> String {
    let ending = line_ending(text);
    let mut ordered: Vec<&Edit> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.span);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in ordered {
        // An edit that splits a character would drop its neighbours.
        if edit.span.start < copied || text.get(edit.span.start..edit.span.end).is_none() {
            continue;
        }
        result.push_str(Span::new(copied, edit.span.start).of(text));
        result.push_str(&with_line_ending(&edit.text, ending));
        copied = edit.span.end;
    }
    result + Span::all(text).from(copied).of(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_lines_take_the_commonest_ending_and_old_ones_keep_theirs() {
        assert_eq!(apply_edits("a\r\nb\nc\r\n", &[Edit::insert(3, "x\n")]), "a\r\nx\r\nb\nc\r\n");
    }
}
