//! Code spans, link targets and comments, found in one linear pass.
//!
//! The inline grammar is not used: it needs minutes and gigabytes on runs of emphasis marks.

use std::collections::HashMap;

use crate::text::{Span, is_blank};

const MAX_LINK_TARGET: usize = 2048;
const MAX_LINK_PARENTHESES: usize = 8;
const MAX_WORD: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineKind {
    Code,
    /// The `(target)` of a link. Its text stays prose.
    Link {
        text_start: usize,
    },
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inline {
    pub kind: InlineKind,
    pub span: Span,
    /// Without delimiters, surrounding space or a link's title.
    pub inner: Span,
}

pub fn scan(text: &str, paragraph: Span, found: &mut Vec<Inline>) {
    let bytes = text.as_bytes().get(..paragraph.end).unwrap_or_default();
    let mut backticks = Backticks::default();
    let mut brackets = Vec::new();
    let mut comments_close = true;
    let mut at = paragraph.start;
    // Without a comment to find, the search is one that uses vector instructions.
    let may_have_comment = memchr::memchr(b'<', bytes.get(at..).unwrap_or_default()).is_some();
    let next_mark = |rest: &[u8]| match may_have_comment {
        true => rest.iter().position(|byte| matches!(byte, b'`' | b'[' | b']' | b'<')),
        false => memchr::memchr3(b'`', b'[', b']', rest),
    };
    while let Some(skipped) = bytes.get(at..).and_then(next_mark) {
        let start = at + skipped;
        at = start + 1;
        let escaped = start > 0 && bytes.get(start - 1) == Some(&b'\\');
        let inline = match bytes.get(start..) {
            _ if escaped => None,
            Some([b'`', ..]) => {
                let length = run_length(bytes, start);
                at = start + length;
                backticks.closer(bytes, at, length).map(|end| (InlineKind::Code, end + length, Span::new(at, end)))
            }
            Some([b'[', ..]) => {
                brackets.push(start);
                None
            }
            Some([b']', rest @ ..]) => brackets.pop().and_then(|text_start| {
                if !rest.starts_with(b"(") {
                    return None;
                }
                let (end, target) = link_target(text, bytes, start + 2)?;
                Some((InlineKind::Link { text_start }, end, target))
            }),
            Some([b'<', b'!', b'-', b'-', rest @ ..]) if comments_close => {
                let length = memchr::memmem::find(rest, b"-->");
                comments_close = length.is_some();
                length.map(|length| (InlineKind::Comment, start + 4 + length + 3, Span::sized(start + 4, length)))
            }
            _ => None,
        };
        if let Some((kind, end, inner)) = inline {
            found.push(Inline { kind, span: Span::new(start, end), inner: inner.trim(text) });
            at = end;
        }
    }
}

fn run_length(bytes: &[u8], start: usize) -> usize {
    bytes.get(start..).unwrap_or_default().iter().take_while(|&&byte| byte == b'`').count()
}

/// After one search has failed, the last run of each length is known and no other fails slowly.
#[derive(Default)]
struct Backticks {
    last_runs: Option<HashMap<usize, usize>>,
}

impl Backticks {
    fn closer(&mut self, bytes: &[u8], from: usize, length: usize) -> Option<usize> {
        if self.last_runs.as_ref().is_some_and(|last| last.get(&length).is_none_or(|&last| last < from)) {
            return None;
        }
        let runs = || {
            let mut at = from;
            std::iter::from_fn(move || {
                let start = at + memchr::memchr(b'`', bytes.get(at..)?)?;
                at = start + run_length(bytes, start);
                Some((at - start, start))
            })
        };
        let closer = runs().find(|&(found, _)| found == length).map(|(_, start)| start);
        if closer.is_none() {
            self.last_runs = Some(runs().collect());
        }
        closer
    }
}

/// The end of a link whose target begins at `start`, and the target.
fn link_target(text: &str, bytes: &[u8], start: usize) -> Option<(usize, Span)> {
    let mut depth = 0;
    for (index, byte) in bytes.get(start..)?.iter().take(MAX_LINK_TARGET).enumerate() {
        match byte {
            b'(' if depth < MAX_LINK_PARENTHESES => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' => {
                let inside = Span::sized(start, index).of(text).trim();
                let target = match inside.strip_prefix('<') {
                    Some(rest) => rest.split('>').next(),
                    None => inside.split(" \"").next().and_then(|target| target.split(" '").next()),
                };
                return Some((start + index + 1, Span::locate(text, target?)));
            }
            b'(' | b'\n' | b'\r' => return None,
            _ => {}
        }
    }
    None
}

/// The trimmed cells of a table row.
pub fn table_cells(text: &str, row: Span) -> Vec<Span> {
    let mut cells = Vec::new();
    let (mut start, mut in_code, mut previous) = (row.start, false, 0);
    for (index, byte) in row.of(text).bytes().enumerate() {
        in_code ^= byte == b'`';
        if byte == b'|' && !in_code && previous != b'\\' {
            if index > 0 {
                cells.push(Span::new(start, row.start + index).trim(text));
            }
            start = row.start + index + 1;
        }
        previous = byte;
    }
    if start < row.end {
        cells.push(row.from(start).trim(text));
    }
    cells
}

/// The run of non-blank characters around `span`, as far as a path or URL could reach.
pub fn word_around(text: &str, span: Span) -> Span {
    fn length(chars: impl Iterator<Item = char>) -> usize {
        chars.take(MAX_WORD).take_while(|&c| !is_blank(c)).map(char::len_utf8).sum()
    }
    let before = length(Span::new(0, span.start).of(text).chars().rev());
    Span::new(span.start - before, span.end + length(Span::all(text).from(span.end).of(text).chars()))
}
