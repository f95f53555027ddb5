//! Writes a caller's text so that it stays text, and reads it back.

use super::document::{Document, Line};
use super::names::bold_line;
use super::skeleton::{atx_heading, fence, list_marker};
use crate::text::{Edit, Span, apply_edits, is_blank, line_spans, with_line_ending};

/// Whether a line that begins with `text` would be more than a paragraph.
fn opens_block(text: &str) -> bool {
    let is_rule = text.chars().all(|c| "-=_*|: ".contains(c) || is_blank(c));
    let is_escaped = text.strip_prefix('\\').is_some_and(|rest| rest.starts_with(is_escapable));
    !text.is_empty()
        && (is_rule
            || is_escaped
            || text.starts_with(['<', '>', '|'])
            || ["[ ]", "[x]", "[X]", "~~"].iter().any(|mark| text.starts_with(mark))
            || atx_heading(text).is_some()
            || fence(text).is_some()
            || list_marker(text).is_some()
            || bold_line(text).is_some())
}

fn is_escapable(c: char) -> bool {
    c.is_ascii_punctuation() || c == '•'
}

/// Where a backslash stops `text` from opening a block: before its first mark.
fn split_at_mark(text: &str) -> (&str, &str) {
    let lead = |c: char| c.is_ascii_digit() || c == ' ' || (!c.is_ascii() && !c.is_alphanumeric() && c != '•');
    text.split_at(text.len() - text.trim_start_matches(lead).len())
}

fn escape_line(line: &str) -> String {
    let (indent, text) = line.split_at(line.len() - line.trim_start_matches(is_blank).len());
    let mut escaped = text.trim_end_matches(is_blank).replace("<!--", "\\<!--");
    if let Some(start) = closing_tag_at_end(&escaped) {
        escaped.insert(start, '\\');
    }
    let (lead, rest) = split_at_mark(&escaped);
    let guarded_already = text.starts_with('<') && escaped.starts_with('\\');
    let guard = if opens_block(text) && !guarded_already { "\\" } else { "" };
    format!("{indent}{lead}{guard}{rest}")
}

fn closing_tag_at_end(text: &str) -> Option<usize> {
    text.rfind('<').filter(|&start| text.ends_with('>') && text.get(start..).is_some_and(|tag| tag.starts_with("</")))
}

/// The inverse of the escaping, for one line's content.
pub fn unescape(content: &str) -> String {
    let mut text = content.replace("\\<!--", "<!--");
    if let Some(guard) = closing_tag_at_end(&text)
        .and_then(|start| start.checked_sub(1))
        .filter(|&at| text.as_bytes().get(at) == Some(&b'\\'))
    {
        text.remove(guard);
    }
    let (lead, rest) = split_at_mark(&text);
    let unguarded =
        rest.strip_prefix('\\').map(|rest| format!("{lead}{rest}")).filter(|unguarded| opens_block(unguarded));
    unguarded.unwrap_or(text)
}

/// `value` as one list item.
pub fn item(marker: &str, value: &str) -> String {
    let value = value.trim_matches(is_blank);
    let indent = " ".repeat(marker.len() + 1);
    let lines =
        line_spans(value).map(|line| line.trim(value).of(value)).enumerate().map(|(number, line)| match number {
            0 => format!("{marker} {}", escape_line(line)),
            _ if line.is_empty() => String::new(),
            _ => format!("{indent}{}", escape_line(line)),
        });
    lines.collect::<Vec<_>>().join("\n")
}

/// `value` as paragraphs. Below its first line, simple lists and closed code blocks stay what they are.
pub fn prose(value: &str) -> String {
    let value = with_line_ending(value.trim_matches(is_blank), "\n");
    let lines: Vec<&str> = value.split('\n').collect();
    let mut written = Vec::new();
    let mut rest = lines.as_slice();
    while let Some((line, below)) = rest.split_first() {
        let closing = fence(line).and_then(|(mark, length, _)| {
            if written.is_empty() {
                return None;
            }
            let end = below
                .iter()
                .position(|line| line.contains("</") || fence(line.trim_start_matches(is_blank)).is_some())?;
            below.get(end).filter(|closing| **closing == mark.to_string().repeat(length)).map(|_| end)
        });
        let (block, after) = rest.split_at(closing.map_or(1, |end| end + 2));
        match list_marker(line.trim_start_matches(is_blank)) {
            _ if closing.is_some() => written.extend(block.iter().map(|line| (*line).to_owned())),
            Some((_, text)) if !written.is_empty() && text.contains(char::is_alphanumeric) => {
                written.push(format!("{}{}", line.strip_suffix(text).unwrap_or_default(), escape_line(text)));
            }
            _ => written.push(escape_line(line)),
        }
        rest = after;
    }
    written.join("\n")
}

/// Markdown in which no line outside code opens or closes a tag.
pub fn without_tags(markdown: &str) -> String {
    let text = format!("x\n\n{markdown}");
    let document = Document::plain(&text);
    let guards = document.lines.iter().filter(|line| line.is_prose()).flat_map(|line| {
        let written = line.span.trim(&text);
        let name = |start: usize| {
            written.from(start + 1).of(&text).trim_start_matches('/').split(['>', ' ']).next().unwrap_or_default()
        };
        let opening = written.of(&text).starts_with('<').then_some(written.start);
        let closing =
            closing_tag_at_end(written.of(&text)).filter(|&start| start > 0).map(|start| written.start + start);
        let is_tag = |start: &usize| {
            name(*start).starts_with(char::is_alphabetic)
                && !super::is_html_element(name(*start))
                && !Span::new(0, *start).of(&text).ends_with('\\')
        };
        [opening, closing]
            .into_iter()
            .flatten()
            .filter(is_tag)
            .map(|start| Edit::insert(start, "\\"))
            .collect::<Vec<_>>()
    });
    let result = apply_edits(&text, &guards.collect::<Vec<_>>());
    Span::all(&result).from(3).of(&result).to_owned()
}

/// With each heading so many levels deeper.
pub fn demoted(markdown: &str, levels: usize) -> String {
    if levels == 0 || !markdown.contains('#') {
        return markdown.to_owned();
    }
    let document = Document::plain(markdown);
    let headings = document.headings.iter().filter(|heading| !heading.contained && !heading.underlined);
    let edits = headings.map(|heading| {
        Edit::insert(heading.span.trim(markdown).start, "#".repeat(levels.min(6_usize.saturating_sub(heading.level))))
    });
    apply_edits(markdown, &edits.collect::<Vec<_>>())
}

/// Markdown made fit to stand inside a section: its headings below level two, its fences closed.
pub fn nested(markdown: &str) -> String {
    const MAX_PASSES: usize = 8;
    // A repair can change how the lines below it read, and so uncover another heading.
    let next = |text: &String| Some(nested_once(text)).filter(|repaired| repaired != text);
    std::iter::successors(Some(markdown.to_owned()), next).take(MAX_PASSES).last().unwrap_or_default()
}

fn nested_once(markdown: &str) -> String {
    // The leading line break keeps a first `---` from being read as front matter.
    let text = format!("x\n\n{}", with_line_ending(markdown, "\n"));
    let document = Document::plain(&text);
    let headings = || document.headings.iter().filter(|heading| !heading.contained);
    let demotion = headings().map(|heading| 3_usize.saturating_sub(heading.level)).max().unwrap_or(0);
    let mut edits = Vec::new();
    for heading in headings() {
        let level = (heading.level + demotion).min(6);
        if !heading.underlined {
            edits.push(Edit::insert(heading.span.trim(&text).start, "#".repeat(level - heading.level)));
        } else if let Some(underline) = document.lines_in(heading.span).last() {
            // A blank line turns the underline into a rule, and every line stays as written.
            edits.push(Edit::insert(underline.span.start, "\n"));
        }
    }
    // An open comment would pair with a `-->` in a later section.
    let opens_comment = |line: &&Line| {
        line.is_prose() && line.content.of(&text).starts_with("<!--") && !line.content.of(&text).contains("-->")
    };
    edits.extend(document.lines.iter().filter(opens_comment).map(|line| Edit::insert(line.content.start, "\\")));
    for block in &document.unclosed_fences {
        let opening = document.lines_in(*block).first().and_then(|line| fence(line.content.of(&text)));
        edits.extend(
            opening.map(|(mark, length, _)| Edit::insert(block.end, format!("\n{}", mark.to_string().repeat(length)))),
        );
    }
    let result = apply_edits(&text, &edits);
    Span::all(&result).from(3).of(&result).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_lines_read_back() {
        for line in [
            "## Notes",
            "<goal>",
            "</goal>",
            "a </goal>",
            "---",
            "1. one",
            "- a",
            "```",
            "**Notes**",
            "🚀 **Notes**",
            "\\# a",
            "<!-- a -->",
            "a <!-- b",
            "C:\\dir",
            "• a",
            "\\d+",
        ] {
            assert_eq!(unescape(&escape_line(line)), line);
            let document = Document::plain(&escape_line(line));
            assert!(document.headings.is_empty() && document.items.is_empty() && document.inlines.is_empty(), "{line}");
        }
    }

    #[test]
    fn prose_keeps_lists_and_closed_code() {
        assert_eq!(prose("Run:\n- a\n```sh\n# b\n```\n# c\n```"), "Run:\n- a\n```sh\n# b\n```\n\\# c\n\\```");
    }

    #[test]
    fn nested_markdown_cannot_end_its_section() {
        assert_eq!(nested("# A\n## B\nC\n---\n```\n# d"), "### A\n#### B\nC\n\n---\n```\n# d\n```");
    }
}
