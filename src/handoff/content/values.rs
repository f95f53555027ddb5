//! Plain texts as the Markdown of a section.

use std::path::Path;

use crate::checkpoint::{OPEN_COMMENT, begins_with_done_mark, is_absolute, is_marked_done};
use crate::formats::{Format, Role};
use crate::handoff::Project;
use crate::syntax::escape;
use crate::text::is_blank;
use crate::workspace::{absolute, path_in_text, relative};

pub(super) fn markdown_of(values: &[String], role: Role, format: &Format, project: &Project) -> String {
    let storage = format.storage.clone().unwrap_or_default();
    let as_absolute = format.needs_absolute_paths;
    let line = |value: &String, number: usize| match role {
        Role::Files | Role::Plans => escape::item("-", &with_located_path(project, value, as_absolute, true)),
        Role::Debt if value.trim_start().starts_with("~~") && is_marked_done(value) => {
            escape::item("-", value).replacen("\\~~", "~~", 1)
        }
        Role::Debt if !value.trim_start().starts_with(storage.debt_prefix.trim_end()) => {
            escape::item("-", &format!("{}{}", storage.debt_prefix, value.trim_start()))
        }
        Role::Next if storage.numbers_steps => escape::item(&format!("{number}."), value),
        _ => escape::item("-", value),
    };
    let item = |(value, number): (&String, usize)| {
        // Debt may be given as resolved, by a mark in front.
        let is_open =
            matches!(role, Role::Next | Role::Blocked) || (role == Role::Debt && !begins_with_done_mark(value));
        if is_open && is_marked_done(value) {
            format!("{} {OPEN_COMMENT}", line(value, number))
        } else {
            line(value, number)
        }
    };
    match (role, values) {
        (Role::Goal, _) => escape::prose(&values.join("\n\n")),
        (Role::State, [only]) => escape::prose(only),
        (Role::Notes, [only]) if only.trim().contains('\n') => escape::prose(only),
        (Role::Plans, [only]) if as_absolute => escape::prose(&with_located_path(project, only, true, false)),
        _ => values.iter().zip(1..).map(item).collect::<Vec<_>>().join("\n"),
    }
}

/// A value that begins with an existing path, with that path made absolute or relative to the root.
fn with_located_path(project: &Project, value: &str, as_absolute: bool, as_code: bool) -> String {
    let value = value.trim_matches(is_blank);
    let ends = value.match_indices([' ', ':']).map(|(end, _)| end).chain([value.len()]).take(12);
    let located = ends.filter_map(|end| {
        let (written, rest) = value.split_at(end);
        let expanded = project.workspace.environment.expand_home(Path::new(written.trim_matches('`')));
        // A first word such as "docs" in "docs are stale" names a folder only by accident.
        let is_meant = written.contains(['/', '.']) || rest.is_empty() || rest.starts_with(" — ");
        let path = [&project.folder, &project.root]
            .into_iter()
            .map(|base| absolute(base, &expanded))
            .find(|path| is_meant && !written.is_empty() && path.exists())?;
        Some((written, path, rest))
    });
    let Some((written, path, rest)) = located.last() else { return value.to_owned() };
    let shown = match relative(&project.root, &path) {
        Some(short) if !as_absolute && !is_absolute(written) && !short.is_empty() => short,
        _ => path_in_text(&path),
    };
    if as_code { format!("{}{rest}", code_span(&shown)) } else { format!("{shown}{rest}") }
}

pub fn code_span(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}
