//! Sections marked with `<tag>` … `</tag>`, found with a line scan.

use std::collections::HashMap;

use super::names::name_key;
use super::skeleton::fence;
use crate::text::{Span, is_blank};

const MAX_TAG_BYTES: usize = 300;

#[derive(Clone, Debug)]
pub struct Tag {
    pub key: String,
    pub name: Span,
    pub opening: Span,
    /// Up to the closing tag, or else to the next opening one.
    pub body: Span,
    /// The opening itself for `<tag/>`.
    pub closing: Option<Span>,
}

pub fn is_html_element(name: &str) -> bool {
    const ELEMENTS: &str = "a abbr article aside audio b blockquote br button center cite code col dd del details div dl dt em \
        figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hr i iframe img input ins kbd li mark nav ol p picture pre q s \
        samp script section small source span strong style sub summary sup svg table tbody td tfoot th thead tr u ul var video";
    ELEMENTS.split(' ').any(|element| element.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Opening,
    Closing,
    SelfClosing,
}

struct Token {
    form: Form,
    key: String,
    name: Span,
    span: Span,
}

/// The tag that `span` begins with.
fn token(text: &str, span: Span) -> Option<Token> {
    let rest = span.of(text).strip_prefix('<')?;
    let length = rest.bytes().take(MAX_TAG_BYTES).position(|byte| byte == b'>')?;
    let inside = rest.get(..length)?.trim_end_matches(is_blank);
    let (form, inside) = match (inside.strip_prefix('/'), inside.strip_suffix('/')) {
        (Some(inside), _) => (Form::Closing, inside),
        (_, Some(inside)) => (Form::SelfClosing, inside),
        _ => (Form::Opening, inside),
    };
    let (name, attributes) = inside.split_once(is_blank).unwrap_or((inside, ""));
    let is_name =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    // `<goal of the work>` is a slot to fill in.
    (is_name && (attributes.trim().is_empty() || attributes.contains('='))).then(|| Token {
        form,
        key: name_key(name),
        name: Span::locate(text, name),
        span: Span::sized(span.start, length + 2),
    })
}

fn closing_at_end(text: &str, line: Span) -> Option<Token> {
    let before = line.of(text).strip_suffix('>')?.rsplit_once('<')?.0;
    token(text, line.from(line.start + before.len()))
        .filter(|token| token.form == Form::Closing && !before.ends_with('\\'))
}

/// The tags, and the runs of lines between them, each of which is to be parsed by itself.
pub fn scan(text: &str, lines: &[Span], known: &[&str]) -> (Vec<Tag>, Vec<Vec<Span>>) {
    let mut last_closing = HashMap::new();
    for token in lines.iter().filter_map(|line| closing_at_end(text, line.trim(text))) {
        last_closing.insert(token.key, token.span.start);
    }
    let mut scanner = Scanner {
        text,
        known,
        last_closing,
        tags: Vec::new(),
        runs: vec![Vec::new()],
        inside: false,
        lookahead: lines.len() * 8 + 1024,
    };
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let verbatim = scanner.verbatim_lines(rest);
        let (block, after) = rest.split_at(verbatim.clamp(1, rest.len()));
        if verbatim > 0 {
            block.iter().for_each(|&line| scanner.push_text(line));
        } else {
            scanner.scan_line(line);
        }
        rest = after;
    }
    scanner.end_body(text.len());
    (scanner.tags, scanner.runs)
}

struct Scanner<'a> {
    text: &'a str,
    known: &'a [&'a str],
    last_closing: HashMap<String, usize>,
    tags: Vec<Tag>,
    runs: Vec<Vec<Span>>,
    /// Whether the last tag's body is still running.
    inside: bool,
    /// Lines that searches for the end of a fence may still visit; keeps the scan linear.
    lookahead: usize,
}

impl Scanner<'_> {
    fn current(&self) -> Option<&Tag> {
        if self.inside { self.tags.last() } else { None }
    }

    fn push_text(&mut self, span: Span) {
        if let Some(run) = self.runs.last_mut() {
            run.push(span);
        }
    }

    fn end_body(&mut self, offset: usize) {
        if self.inside
            && let Some(tag) = self.tags.last_mut()
        {
            tag.body = tag.body.until(offset);
        }
        self.inside = false;
        self.runs.push(Vec::new());
    }

    /// The length of the closed code block or comment that `lines` begin with, or zero.
    fn verbatim_lines(&mut self, lines: &[Span]) -> usize {
        let text = self.text;
        let trimmed = |line: &Span| line.trim(text).of(text);
        let Some(first) = lines.first().map(trimmed) else { return 0 };
        let opening = fence(first);
        let opens_comment = first.starts_with("<!--") && !first.contains("-->");
        if opening.is_none() && !opens_comment {
            return 0;
        }
        let ends = |line: &Span| match opening {
            Some((mark, length, _)) => {
                fence(trimmed(line)).is_some_and(|(m, l, info)| m == mark && l >= length && info.is_empty())
            }
            None => line.of(text).contains("-->"),
        };
        let found = lines.iter().skip(1).take(self.lookahead).position(ends);
        self.lookahead = self.lookahead.saturating_sub(found.unwrap_or(lines.len()));
        let Some((block, after)) = found.and_then(|index| lines.split_at_checked(index + 2)) else { return 0 };
        let Some(current) = self.current() else { return block.len() };
        // A fence left open pairs with one in a later section. It shows: the tag closes only inside it.
        let closes_inside = block
            .iter()
            .any(|line| closing_at_end(text, line.trim(text)).is_some_and(|token| token.key == current.key));
        let closes_later = after.first().is_some_and(|next| self.is_closed_after(&current.key, next.start));
        if closes_inside && !closes_later && !self.last_closing_is_quoted(block, &current.key) {
            0
        } else {
            block.len()
        }
    }

    fn last_closing_is_quoted(&self, block: &[Span], key: &str) -> bool {
        block.iter().any(|line| {
            token(self.text, line.trim(self.text)).is_some_and(|token| token.form == Form::Opening && token.key == key)
        })
    }

    fn is_closed_after(&self, key: &str, offset: usize) -> bool {
        self.last_closing.get(key).is_some_and(|&closing| closing >= offset)
    }

    fn opens_section(&self, token: &Token) -> bool {
        let is_nested = self.current().is_some_and(|tag| self.is_closed_after(&tag.key, token.span.end));
        // An unknown tag shows that it is one by being closed, unless the file closes none.
        let is_paired =
            self.is_closed_after(&token.key, token.span.end) || (self.last_closing.is_empty() && !self.tags.is_empty());
        self.known.contains(&token.key.as_str()) || (!is_nested && is_paired && !is_html_element(&token.key))
    }

    fn scan_line(&mut self, line: Span) {
        let text = self.text;
        let mut rest = line;
        let mut opened_here = false;
        loop {
            let trimmed = rest.trim(text);
            match token(text, trimmed) {
                Some(token) if token.form != Form::Closing && self.opens_section(&token) => {
                    self.end_body(token.span.start);
                    (self.inside, opened_here) = (token.form == Form::Opening, true);
                    rest = trimmed.from(token.span.end).trim(text);
                    let closing = (!self.inside).then_some(token.span);
                    self.tags.push(Tag {
                        key: token.key,
                        name: token.name,
                        opening: token.span,
                        body: Span::at(token.span.end),
                        closing,
                    });
                }
                Some(token) if token.form == Form::Closing && self.close(&token) => {
                    rest = trimmed.from(token.span.end).trim(text)
                }
                _ => match self.closing_in(trimmed, opened_here) {
                    Some(token) => {
                        self.push_text(rest.until(token.span.start));
                        rest = trimmed.from(token.span.start);
                    }
                    None => return self.push_text(rest),
                },
            }
            if rest.is_empty() {
                return;
            }
        }
    }

    /// The current tag's closing behind text: at the line's end, or anywhere on the line that opened it.
    fn closing_in(&self, line: Span, opened_here: bool) -> Option<Token> {
        let current = self.current()?;
        let mut in_code = false;
        let mut previous = 0;
        let anywhere = line.of(self.text).bytes().enumerate().take_while(|_| opened_here).find_map(|(index, byte)| {
            in_code ^= byte == b'`';
            let is_candidate = byte == b'<' && !in_code && std::mem::replace(&mut previous, byte) != b'\\';
            previous = byte;
            is_candidate
                .then(|| token(self.text, line.from(line.start + index)))?
                .filter(|token| token.form == Form::Closing && token.key == current.key)
        });
        anywhere.or_else(|| closing_at_end(self.text, line).filter(|token| token.key == current.key))
    }

    /// Whether `token` belongs to a section. It may close an outer tag, or stray.
    fn close(&mut self, token: &Token) -> bool {
        const NESTING: usize = 16;
        let unclosed =
            self.tags.iter_mut().rev().take(NESTING).find(|tag| tag.key == token.key && tag.closing.is_none());
        let Some(tag) = unclosed else { return self.known.contains(&token.key.as_str()) };
        tag.closing = Some(token.span);
        self.end_body(token.span.start);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::line_spans;

    fn bodies(text: &str) -> Vec<String> {
        let (tags, _) = scan(text, &line_spans(text).collect::<Vec<_>>(), &["goal", "files"]);
        tags.iter().map(|tag| format!("{}:{}", tag.key, tag.body.trim(text).of(text))).collect()
    }

    #[test]
    fn tags_come_in_many_shapes() {
        assert_eq!(bodies("<Goal id=\"1\">a</goal><files/>"), ["goal:a", "files:"]);
        assert_eq!(bodies("<goal>\na\n<files>\nb"), ["goal:a", "files:b"]);
        assert_eq!(bodies("<goal>a\nb</goal>\n<extra>\nc\n</extra>"), ["goal:a\nb", "extra:c"]);
    }

    #[test]
    fn named_quoted_and_escaped_tags_are_text() {
        for body in [
            "see <files> below",
            "`<files>`",
            "```\n<files>\n</goal>\n```",
            "\\<files>\nend \\</goal>",
            "<files to read>",
        ] {
            assert_eq!(bodies(&format!("<goal>\n{body}\n</goal>\n")), [format!("goal:{body}")]);
        }
    }

    #[test]
    fn an_open_fence_ends_with_its_tag() {
        assert_eq!(bodies("<goal>\n```\n</goal>\n<files>\n```\nx\n```\n</files>"), ["goal:```", "files:```\nx\n```"]);
    }
}
