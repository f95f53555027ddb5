//! `<!-- checkpoint-lsp: ignore … -->` comments.

use crate::checkpoint::Checkpoint;
use crate::text::{Span, is_blank, next_line_start, whole_lines};

pub const PREFIX: &str = "checkpoint-lsp:";

pub struct Directive {
    pub comment: Span,
    /// The rule ids as written.
    pub rules: Vec<Span>,
    /// Findings that begin here are silenced.
    pub covers: Span,
}

/// The comments that speak to this program. They are not themselves linted.
pub fn own_comments(checkpoint: &Checkpoint) -> impl Iterator<Item = (Span, &str)> {
    checkpoint.document.comments().filter_map(|comment| {
        Some((comment.span, checkpoint.raw(comment.inner).strip_prefix(PREFIX)?.trim_start_matches(is_blank)))
    })
}

pub fn directives(checkpoint: &Checkpoint) -> Vec<Directive> {
    const MAX_DIRECTIVES: usize = 2000;
    const MAX_RULES: usize = 64;
    let text = &checkpoint.text;
    let directive = |(comment, words): (Span, &str)| {
        let (verb, list) = words.split_once(is_blank).unwrap_or((words, words.get(words.len()..)?));
        let covers = match verb {
            "ignore-file" => Span::new(0, text.len() + 1),
            "ignore" => covered_line(checkpoint, comment),
            _ => return None,
        };
        // What follows a dash is the reason.
        let list = list.split(" -- ").next()?.split('—').next()?;
        let rules = list
            .split(|c| c == ',' || is_blank(c))
            .filter(|rule| !rule.is_empty())
            .take(MAX_RULES)
            .map(|rule| Span::locate(text, rule))
            .collect();
        Some(Directive { comment, rules, covers })
    };
    own_comments(checkpoint).take(MAX_DIRECTIVES).filter_map(directive).collect()
}

/// Its own line, or when it stands alone the next one that is neither blank nor another comment.
fn covered_line(checkpoint: &Checkpoint, comment: Span) -> Span {
    let text = &checkpoint.text;
    let own = whole_lines(text, comment);
    if own.trim_by(text, |c| is_blank(c) || c == '>').start < comment.start || own.trim(text).end > comment.end {
        return own;
    }
    let mut next = Span::new(own.end, next_line_start(text, own.end));
    for _ in 0..8 {
        let line = next.trim(text).of(text);
        if !(line.is_empty() || (line.starts_with("<!--") && line.find("-->") == line.len().checked_sub(3))) {
            break;
        }
        next = Span::new(next.end, next_line_start(text, next.end));
    }
    next
}
