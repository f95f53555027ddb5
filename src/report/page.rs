//! A result as a page with links. It holds no markup, so whatever a checkpoint says stays text in every renderer.

use std::path::PathBuf;

use serde::Serialize;

use crate::handoff::StepEnding;
use crate::syntax::{Document, InlineKind, fence};
use crate::text::{Span, printable};
use crate::workspace::serialize;

#[derive(Default, Serialize)]
pub struct Page {
    pub title: Line,
    /// Short facts, to stand below the title.
    pub facts: Vec<Line>,
    pub sections: Vec<Section>,
    /// Pieces refer to these by their index.
    pub links: Vec<Link>,
}

#[derive(Serialize)]
pub struct Section {
    pub title: String,
    pub kind: SectionKind,
    pub lines: Vec<Line>,
    /// The number of its first step.
    pub start: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SectionKind {
    Paragraphs,
    Bullets,
    Steps,
    /// Each line begins with a short label, such as a hash.
    Rows,
    Alerts,
    Verbatim,
    Footnotes,
}

pub type Line = Vec<Piece>;

#[derive(Clone, Serialize)]
pub struct Piece {
    pub text: String,
    pub style: Style,
    pub link: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Plain,
    Strong,
    Code,
    Faint,
    Alert,
    /// A link that changes something.
    Action,
    /// Begins a new line, which its text indents.
    Break,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Link {
    File {
        #[serde(serialize_with = "serialize::path")]
        path: PathBuf,
        /// Counted from one.
        line: Option<usize>,
    },
    /// `old` as it was in `commit`, beside `path` as it is now.
    Diff {
        #[serde(serialize_with = "serialize::path")]
        path: PathBuf,
        #[serde(serialize_with = "serialize::path")]
        old: PathBuf,
        commit: String,
    },
    Web {
        url: String,
    },
    /// The keys of `checkpoint.endStep`.
    Step {
        #[serde(skip)]
        path: PathBuf,
        number: usize,
        step: String,
        ending: StepEnding,
    },
    /// A session to recover; without an id, the newest.
    Session {
        #[serde(skip)]
        path: PathBuf,
        id: Option<String>,
    },
    /// Another checkpoint, to be resumed in place of this one.
    Task {
        #[serde(serialize_with = "serialize::path")]
        path: PathBuf,
    },
}

pub fn piece(style: Style, text: impl AsRef<str>) -> Piece {
    Piece { text: printable(text.as_ref()), style, link: None }
}

/// Words of a checkpoint that lead somewhere, the longest first.
pub type Targets = Vec<(String, Link)>;

impl Page {
    pub fn linked(&mut self, piece: Piece, link: Link) -> Piece {
        self.links.push(link);
        Piece { link: Some(self.links.len() - 1), ..piece }
    }

    /// An empty one is left out.
    pub fn add(&mut self, title: &str, kind: SectionKind, lines: Vec<Line>) {
        if !lines.is_empty() {
            self.sections.push(Section { title: title.to_owned(), kind, lines, start: 1 });
        }
    }

    /// A text of several lines, in which fenced code stays as it is.
    pub fn block_of(&mut self, markdown: &str, targets: &Targets) -> Line {
        let (mut pieces, mut is_code) = (Line::new(), false);
        for line in markdown.lines().filter(|line| !line.trim().is_empty()) {
            let words = line.trim_start();
            if fence(words).is_some() {
                is_code = !is_code;
                continue;
            }
            if !pieces.is_empty() {
                pieces.push(piece(Style::Break, "\u{a0}".repeat(line.len() - words.len())));
            }
            if is_code {
                pieces.push(piece(Style::Code, words));
            } else {
                pieces.extend(self.line_of(words, targets));
            }
        }
        pieces
    }

    /// Every character stays, and the words of `targets` are links.
    pub fn verbatim_line<'a>(&mut self, mut text: &'a str, targets: &'a Targets) -> Line {
        let mut line = Line::new();
        while let Some((before, words, link, after)) = first_target(text, targets) {
            line.extend([piece(Style::Plain, before), self.linked(piece(Style::Plain, words), link.clone())]);
            text = after;
        }
        line.push(piece(Style::Plain, text));
        line
    }

    /// Of a line's Markdown only code spans, bold text and links to `targets` are understood.
    pub fn line_of(&mut self, markdown: &str, targets: &Targets) -> Line {
        // Behind a word, nothing can be read as the beginning of a block.
        let text = format!("x {markdown}");
        let (mut line, mut rest) = (Line::new(), Span::all(&text).from(2));
        let mut bold_marks = 0;
        for inline in &Document::plain(&text).inlines {
            let inner = inline.inner.of(&text);
            let target = targets.iter().find(|(words, _)| inner.starts_with(words.as_str()));
            let (start, styled) = match inline.kind {
                InlineKind::Code => (inline.span.start, piece(Style::Code, inner)),
                InlineKind::Link { text_start } if target.is_some() && text_start >= rest.start => {
                    let label = Span::new(text_start, inline.span.start).of(&text).trim_matches(['[', ']', '`']);
                    (text_start, piece(Style::Plain, label))
                }
                InlineKind::Link { .. } | InlineKind::Comment => continue,
            };
            self.add_prose(&mut line, rest.until(start).of(&text), &mut bold_marks, markdown, targets);
            line.push(match target {
                Some((_, link)) => self.linked(styled, link.clone()),
                None => styled,
            });
            rest = rest.from(inline.span.end);
        }
        self.add_prose(&mut line, rest.of(&text), &mut bold_marks, markdown, targets);
        line.retain(|piece| !piece.text.is_empty());
        line
    }

    /// `bold_marks` counts the `**` of the line so far. Where they do not pair up, they are text.
    fn add_prose(&mut self, line: &mut Line, prose: &str, bold_marks: &mut usize, whole: &str, targets: &Targets) {
        let has_pairs = whole.matches("**").count().is_multiple_of(2) && !whole.contains("**/");
        let parts: Vec<&str> = if has_pairs { prose.split("**").collect() } else { vec![prose] };
        for (index, mut part) in parts.into_iter().enumerate() {
            *bold_marks += usize::from(index > 0);
            let style = if bold_marks.is_multiple_of(2) { Style::Plain } else { Style::Strong };
            while let Some((before, words, link, after)) = first_target(part, targets) {
                line.extend([piece(style, before), self.linked(piece(style, words), link.clone())]);
                part = after;
            }
            line.push(piece(style, part));
        }
    }
}

fn first_target<'a>(text: &'a str, targets: &'a Targets) -> Option<(&'a str, &'a str, &'a Link, &'a str)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "/_".contains(c);
    let found = targets.iter().filter_map(|(words, link)| {
        let (before, after) = text.split_once(words.as_str())?;
        (!before.ends_with(is_in_word) && !after.starts_with(is_in_word)).then_some((
            before,
            words.as_str(),
            link,
            after,
        ))
    });
    found.min_by_key(|(before, ..)| before.len())
}
