//! Text and pages as Markdown in which no link, image, HTML or emphasis comes from the text itself.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::page::{Line, Link, Page, Piece, Section, SectionKind, Style};
use crate::text::printable;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in printable(text).chars() {
        let is_markup = "\\`*[]<>|~&#$".contains(c)
            || (c == '_' && !previous.is_alphanumeric())
            || (c == '/' && previous == ':')
            || (c == '.' && escaped.ends_with("www"));
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
        previous = c;
    }
    escaped
}

/// Longer than any run of backticks in `text`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn code(text: &str) -> String {
    let (fence, gap) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// A word with markup in it becomes code, since an editor that shows the source would show a backslash too.
fn inert(text: &str) -> String {
    let is_harmless = |word: &str| {
        markdown_text(word) == word
            || word
                .strip_prefix('#')
                .is_some_and(|number| number.starts_with(char::is_numeric) && markdown_text(number) == number)
    };
    let words = text.split(' ').map(|word| if is_harmless(word) { word.to_owned() } else { code(word) });
    words.collect::<Vec<_>>().join(" ")
}

fn piece(piece: &Piece) -> String {
    let text = match piece.style {
        Style::Code => code(&piece.text),
        Style::Strong | Style::Alert if !piece.text.trim().is_empty() => {
            let words = piece.text.trim();
            let (before, after) = piece.text.split_once(words).unwrap_or_default();
            format!("{before}**{}**{after}", inert(words))
        }
        // A word joiner keeps the new line from beginning a block.
        Style::Break => format!("  \n   \u{2060}{}", piece.text),
        _ => inert(&piece.text),
    };
    // By reference, since an editor wraps a line by its whole length, whatever it conceals.
    piece.link.map_or_else(|| text.clone(), |index| format!("[{text}][{}]", index + 1))
}

fn line(line: &Line) -> String {
    // A `!` in front of one of our links would make it an image, and two code spans would run together.
    line.iter().map(piece).fold(String::new(), |mut text, next| {
        if (text.ends_with('!') && next.starts_with('[')) || (text.ends_with('`') && next.starts_with('`')) {
            text.push('\u{2060}');
        }
        text + &next
    })
}

fn section(section: &Section) -> String {
    let lines = section.lines.iter();
    let body = match section.kind {
        SectionKind::Paragraphs | SectionKind::Footnotes => lines.map(line).collect::<Vec<_>>().join("\n\n"),
        SectionKind::Steps => {
            lines.zip(section.start..).map(|(step, number)| format!("{number}. {}\n", line(step))).collect()
        }
        SectionKind::Bullets | SectionKind::Rows | SectionKind::Alerts => {
            lines.map(|item| format!("- {}\n", line(item))).collect()
        }
        SectionKind::Verbatim => {
            let text: Vec<String> = lines.map(|line| line.iter().map(|piece| piece.text.as_str()).collect()).collect();
            let text = text.join("\n");
            format!("{0}\n{text}\n{0}", fence(&text, 3))
        }
    };
    match section.title.as_str() {
        "" => body.trim_end().to_owned(),
        title => format!("## {}\n\n{}", inert(title), body.trim_end()),
    }
}

fn destination(link: &Link) -> String {
    let file = |path: &Path| {
        let path = path.to_string_lossy().replace('\\', "/");
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), NOT_IN_A_PATH))
    };
    match link {
        Link::File { path, line: Some(line) } => format!("{}#L{line}", file(path)),
        Link::File { path, .. }
        | Link::Diff { path, .. }
        | Link::Task { path }
        | Link::Step { path, .. }
        | Link::Session { path, .. } => file(path),
        Link::Web { url } => url.clone(),
    }
}

pub fn page_markdown(page: &Page) -> String {
    let facts: Vec<String> = page.facts.iter().map(line).collect();
    let links: String =
        page.links.iter().zip(1..).map(|(link, number)| format!("[{number}]: {}\n", destination(link))).collect();
    let blocks = [format!("# {}", line(&page.title)), facts.join(" · ")];
    let blocks: Vec<String> = blocks.into_iter().chain(page.sections.iter().map(section)).chain([links]).collect();
    blocks.join("\n\n").trim_end().to_owned() + "\n"
}
