//! Reduces a line to what decides block structure: its leading markers, and `x` for the rest.
//!
//! The grammar spends its time on words. Without them it is many times faster, most keystrokes
//! leave its input unchanged, and its line numbers are right whatever the file's line ends.

use crate::text::is_blank;

/// Deeper markers are read as text: the grammar's scanner has room for only so many.
const MAX_NESTING: usize = 32;
const MAX_INDENT: usize = 200;
const MAX_FENCE: usize = 100;

pub struct Shape<'a> {
    /// The line behind its quote and list markers.
    pub rest: &'a str,
    pub quoted: bool,
}

/// The fence that `text` begins with: its character, its length and what follows it.
pub fn fence(text: &str) -> Option<(char, usize, &str)> {
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let length = text.len() - info.len();
    (length >= 3 && !(mark == '`' && info.contains('`'))).then_some((mark, length, info.trim_matches(is_blank)))
}

/// The level and the text of an ATX heading.
pub fn atx_heading(text: &str) -> Option<(usize, &str)> {
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    ((1..=6).contains(&level) && ends_marker(title)).then_some((level, title))
}

fn ends_marker(rest: &str) -> bool {
    rest.chars().next().is_none_or(is_blank)
}

/// The list marker that `text` begins with, and what follows it.
pub fn list_marker(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(['-', '*', '+', '•']).or_else(|| {
        let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
        (1..=9).contains(&(text.len() - after_digits.len())).then_some(after_digits)?.strip_prefix(['.', ')'])
    })?;
    ends_marker(rest).then(|| text.split_at(text.len() - rest.len()))
}

/// A thematic break or a heading's underline, in its shortest form.
fn rule(text: &str) -> Option<&'static str> {
    let mark = text.chars().next().filter(|c| matches!(c, '-' | '*' | '_' | '='))?;
    if !text.chars().all(|c| c == mark || is_blank(c)) {
        return None;
    }
    let spaced = text.contains(is_blank);
    match (mark, text.matches(mark).take(3).count()) {
        ('=', _) if !spaced => Some("="),
        ('-', 2) if !spaced => Some("--"),
        ('-', 3) if !spaced => Some("---"),
        ('-' | '*' | '_', 3) => Some("___"),
        _ => None,
    }
}

fn follows_an_item(skeleton: &str) -> bool {
    skeleton.lines().next_back().is_some_and(|above| list_marker(above.trim_start()).is_some())
}

/// `**Next steps:** …`, or `Next steps:` alone.
fn is_label(line: &str) -> bool {
    let bold = line.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    bold.is_some_and(|(name, after)| name.ends_with(':') || after.starts_with(':'))
        || (line.ends_with(':') && line.starts_with(char::is_uppercase) && line.split(' ').count() <= 4)
}

/// Appends the skeleton of `line`. `comment_closes` tells whether a comment that begins the given
/// text is ever closed; a half-typed one must not swallow the file.
pub fn push_line<'a>(line: &'a str, out: &mut String, comment_closes: impl Fn(&str) -> bool) -> Shape<'a> {
    let mut rest = line.trim_end_matches(is_blank);
    let mut quoted = false;
    let start = out.len();
    for nesting in 0.. {
        // No marker begins with a letter, and most lines do.
        if rest.as_bytes().first().is_none_or(u8::is_ascii_alphabetic) {
            break;
        }
        let text = rest.trim_start_matches(is_blank);
        let indent = rest.split_at(rest.len() - text.len()).0.chars().filter(|c| c.is_whitespace());
        let room = MAX_INDENT.saturating_sub(out.len() - start).max(1);
        out.extend(indent.take(room).map(|c| if c == '\t' { c } else { ' ' }));
        rest = text;
        if let Some(rule) = rule(rest) {
            out.push_str(rule);
            out.push('\n');
            return Shape { rest, quoted };
        } else if nesting == MAX_NESTING {
            break;
        } else if let Some(after) = rest.strip_prefix('>') {
            out.push('>');
            (rest, quoted) = (after, true);
        } else if let Some((marker, after)) = list_marker(rest) {
            // Of a number, only its width matters, and whether it is 1.
            out.extend(marker.chars().map(|c| match c {
                '•' => '-',
                '0'..='9' if marker.len() > 2 || c != '1' => '2',
                c => c,
            }));
            rest = after;
        } else {
            break;
        }
    }
    // Inside a comment, any line may be the one that ends it.
    let words = if memchr::memchr(b'>', rest.as_bytes()).is_some() && rest.contains("-->") { "x-->" } else { "x" };
    if let Some((mark, length, info)) = fence(rest) {
        out.extend(std::iter::repeat_n(mark, length.min(MAX_FENCE)));
        out.push_str(if info.is_empty() { "" } else { words });
    } else if let Some((level, _)) = atx_heading(rest) {
        out.extend(std::iter::repeat_n('#', level));
        out.extend([" ", words]);
    } else if rest.starts_with("<!--") && !rest.contains("-->") && comment_closes(rest) {
        out.push_str("<!--");
    } else if rest.starts_with("<!--") && rest.find("-->").is_some_and(|end| end + 3 == rest.len()) {
        out.push_str("<!-- -->");
    } else if words == "x" && out.len() == start && is_label(rest) && follows_an_item(out) {
        // Markdown would take it for more of that item. Like a rule, it ends the list.
        out.push_str("___");
    } else if !rest.is_empty() {
        out.push_str(words);
    }
    out.push('\n');
    Shape { rest, quoted }
}
