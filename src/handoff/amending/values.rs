//! Plain texts as Markdown that reads back as those texts.

use crate::checkpoint::{OPEN_COMMENT, is_bookkeeping_label, is_marked_done};
use crate::formats::{Format, Role};
use crate::syntax::{TEXT_COMMENT, escape, fence, label, list_marker, name_key, secrets};
use crate::text::Span;

/// What two texts have in common if they are the same one. Every sign and capital counts.
pub fn identity(text: &str) -> String {
    secrets::mask(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a line would begin a section, set a field, or be passed over as one.
fn reads_as_label(content: &str, format: &Format) -> bool {
    let Some(label) = label(content, Span::all(content)) else { return false };
    let name = label.name.of(content);
    let is_field = || format.fields.iter().flat_map(|spec| spec.keys()).any(|key| key == name_key(name));
    (format.is_lenient && is_bookkeeping_label(name))
        || (format.is_free_form && (format.section_by_heading(name).is_some() || is_field()))
}

/// Puts a comment behind each line whose words a reader would take for more than text.
fn guarded(markdown: &str, value: &str, role: Role, format: &Format) -> String {
    let can_be_resolved = matches!(role, Role::Next | Role::Blocked | Role::Debt | Role::Constraints | Role::Plans);
    // Among steps a reader looks for no labels.
    let has_labels = !matches!(role, Role::Next | Role::Debt);
    let mut is_code = false;
    let mut lines = Vec::new();
    for line in markdown.split('\n') {
        let mut line = line.to_owned();
        is_code ^= fence(line.trim_start()).is_some();
        let content = list_marker(line.trim_start()).map_or(line.as_str(), |(_, content)| content).trim_start();
        let is_text = !is_code && !content.is_empty() && fence(content).is_none();
        if is_text && has_labels && reads_as_label(content, format) {
            line += &format!(" {TEXT_COMMENT}");
        }
        if lines.is_empty() && can_be_resolved && is_marked_done(&identity(value)) {
            line += &format!(" {OPEN_COMMENT}");
        }
        lines.push(line);
    }
    lines.join("\n")
}

pub fn item(value: &str, role: Role, format: &Format) -> String {
    let prefix = format.storage.as_ref().filter(|_| role == Role::Debt).map_or("", |storage| storage.debt_prefix);
    let value = value.trim_start();
    let value = if value.starts_with(prefix) { value.to_owned() } else { format!("{prefix}{value}") };
    // A step is read with all that is nested in it, so its commands can keep their lines.
    let with_code = (role == Role::Next).then(|| escape::prose(&value));
    let item = match with_code.filter(|prose| prose.lines().any(|line| fence(line).is_some())) {
        Some(prose) => format!("- {}", prose.replace('\n', "\n  ")),
        None => escape::item("-", &value),
    };
    guarded(&item, &value, role, format)
}

pub fn prose(value: &str, role: Role, format: &Format) -> String {
    guarded(&escape::prose(value), value, role, format)
}

/// The text of a section that holds just these.
pub fn section(values: &[String], role: Role, format: &Format) -> String {
    match (role, values) {
        (Role::Goal, _) | (Role::State, [_]) => prose(&values.join("\n\n"), role, format),
        _ => values.iter().map(|value| item(value, role, format)).collect::<Vec<_>>().join("\n"),
    }
}

/// A list item under another marker, with the lines below its first indented to match.
pub fn with_marker(item: &str, indent: &str, marker: &str) -> String {
    let own_indent = item.len() - item.trim_start().len();
    let Some((own, rest)) = list_marker(item.trim_start()) else { return item.to_owned() };
    let (old, new) = (" ".repeat(own_indent + own.len()), format!("{indent}{}", " ".repeat(marker.len())));
    let mut lines = rest.lines();
    let mut written = format!("{indent}{marker}{}", lines.next().unwrap_or_default());
    for line in lines {
        written.push('\n');
        written += &line.strip_prefix(&old).map_or_else(|| line.to_owned(), |line| format!("{new}{line}"));
    }
    written
}
