//! Text from a file, made fit to show.

use super::line_spans;

/// Characters that would steer a terminal, reorder a line or hide text.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// One line with the same number of characters, none of them a control character.
pub fn printable(text: &str) -> String {
    let shown = |c| match c {
        '\t' | '\n' | '\r' => ' ',
        c if is_unprintable(c) => '\u{fffd}',
        c => c,
    };
    text.chars().map(shown).collect()
}

pub fn printable_lines(text: &str) -> String {
    let keeping_tabs = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    line_spans(text).map(|line| keeping_tabs(line.of(text))).collect::<Vec<_>>().join("\n")
}

/// At most `limit` characters, the last an ellipsis if any were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    match names.split_at_checked(10) {
        Some((first, more @ [_, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => names.join(", "),
    }
}
