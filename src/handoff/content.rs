//! What a caller wants saved, turned into Markdown for each section.

use std::path::Path;
use std::sync::Arc;

use super::Project;
use super::parts::{GivenField, Parts};
use crate::checkpoint::migration::as_body;
use crate::checkpoint::{Checkpoint, Section, Style, is_absolute, is_marked_done};
use crate::formats::{Convention, FieldKind, Format, Layout, Requirement, Role};
use crate::syntax::{escape, name_key, secrets};
use crate::text::{Edit, Span, apply_edits, is_blank, printable, shorten, whole_lines, with_line_ending};
use crate::workspace::{absolute, relative};

/// Values by role, and Markdown.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub values: Vec<(Role, String)>,
    /// Debt items, each by a unique part of its text.
    pub resolve: Vec<String>,
    pub markdown: Option<String>,
}

impl Content {
    /// Of values that will be read as finished, though they were given as open.
    pub(super) fn remarks(&self) -> Vec<String> {
        let open = self.values.iter().filter(|(role, _)| matches!(role, Role::Next | Role::Debt | Role::Blocked));
        let remark = |(_, value): &(Role, String)| {
            let quoted = printable(&shorten(&secrets::mask(value), 60));
            format!("\"{quoted}\" reads as done; if it is open, put its mark in backticks")
        };
        open.filter(|(_, value)| is_marked_done(value)).map(remark).collect()
    }

    pub fn is_empty(&self) -> bool {
        let texts = self.values.iter().map(|(_, value)| value).chain(&self.resolve).chain(&self.markdown);
        texts.into_iter().all(|text| text.trim_matches(is_blank).is_empty())
    }

    pub(super) fn parts(&self, project: &Project, format: &Format) -> Parts {
        let mut parts = self.markdown.as_deref().map(|markdown| from_markdown(markdown, format)).unwrap_or_default();
        let mut roles: Vec<Role> = Vec::new();
        self.values.iter().for_each(|(role, _)| roles.extend((!roles.contains(role)).then_some(role)));
        for role in roles {
            let values: Vec<String> = self
                .values
                .iter()
                .filter(|(other, value)| *other == role && !value.trim_matches(is_blank).is_empty())
                .map(|(_, value)| value.replace('\0', "\u{fffd}"))
                .collect();
            if let Some(goal) = values.first().filter(|_| role == Role::Goal) {
                parts.goal = goal.trim_matches(is_blank).split(['\n', '\r']).next().map(str::to_owned);
            }
            if !values.is_empty() {
                parts.add_role(
                    format,
                    role,
                    body(project, format, role, &values),
                    matches!(role, Role::Goal | Role::Next),
                );
            }
        }
        parts
    }
}

fn body(project: &Project, format: &Format, role: Role, values: &[String]) -> String {
    let is_briefing = format.is(Convention::Briefing);
    let is_ordered = role == Role::Next && (is_briefing || format.is(Convention::Timestamped));
    let item = |(value, number): (&String, usize)| match role {
        Role::Files | Role::Plans => escape::item("-", &with_located_path(project, value, is_briefing, true)),
        Role::Debt if format.is(Convention::Timestamped) && !value.trim_start().starts_with("TODO:") => {
            escape::item("-", &format!("TODO: {}", value.trim_start()))
        }
        _ if is_ordered => escape::item(&format!("{number}."), value),
        _ => escape::item("-", value),
    };
    match (role, values) {
        (Role::Goal, _) => escape::prose(&values.join("\n\n")),
        (Role::State, [only]) => escape::prose(only),
        (Role::Notes, [only]) if only.trim().contains('\n') => escape::prose(only),
        (Role::Plans, [only]) if is_briefing => escape::prose(&with_located_path(project, only, true, false)),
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
    let shown = relative(&project.root, &path)
        .filter(|short| !as_absolute && !is_absolute(written) && !short.is_empty())
        .unwrap_or_else(|| path.display().to_string());
    if as_code { format!("{}{rest}", code_span(&shown)) } else { format!("{shown}{rest}") }
}

pub fn code_span(text: &str) -> String {
    if text.contains('`') { format!("`` {text} ``") } else { format!("`{text}`") }
}

/// Sorts a caller's Markdown into the format's sections: by name, else by role, else under its own heading.
fn from_markdown(markdown: &str, format: &Format) -> Parts {
    let markdown = with_line_ending(markdown, "\n");
    let read = |is_free_form| Checkpoint::read(unwrapped(&markdown), &Arc::new(format.with_common_names(is_free_form)));
    let mut source = read(false);
    if source.sections.is_empty() {
        // In a text that opens with one, `Goal:` and `Next steps:` stand for headings.
        let labelled = read(true);
        if !labelled.sections.is_empty() && opening(&labelled).trim().is_empty() {
            source = labelled;
        }
    }
    let is_telling = |title: &String| !name_key(title).split(' ').all(crate::formats::is_generic_word);
    let mut parts = Parts {
        title: source.title().map(|title| source.raw(title).to_owned()).filter(is_telling),
        goal: source.goal().map(|(goal, _)| goal),
        ..Parts::default()
    };
    let block = |text: &str| {
        let text = as_body(text);
        if format.layout == Layout::Tags { escape::without_tags(&text) } else { text }
    };
    let mut loose = vec![block(&opening(&source))];
    for (index, section) in source.sections.iter().enumerate() {
        let (spec, name) = destination(&source, section, format, &parts);
        let alias = if spec == section.spec { section.alias } else { 0 };
        parts.add(spec, &name, (alias, block(source.raw(source.written_body(section)))), false);
        let next = source.sections.get(index + 1).map_or(source.text.len(), |next| next.head.start);
        loose.push(block(source.raw(Span::new(section.end, next))));
    }
    let stamp = source.stamp_comment().map_or("", |(span, _)| source.raw(span));
    let loose: Vec<String> = loose
        .into_iter()
        .map(|text| text.replace(stamp, "").trim().to_owned())
        .filter(|text| text.contains(char::is_alphanumeric))
        .collect();
    let end_of_header = source.end_of_header();
    let labelled = source.fields.iter().filter(|field| {
        format.labelled_fields
            && field.name.start < end_of_header
            && format.fields.iter().all(|spec| spec.keys().all(|key| key != field.key))
    });
    let mut unplaced: Vec<String> = labelled
        .map(|field| escape::item("-", &format!("{}: {}", source.raw(field.name), source.raw(field.span))))
        .collect();
    keep_front_matter(&source, format, &mut parts, &mut unplaced);
    // Two of the formats have a title of their own to put it in.
    let has_title = format.is(Convention::Context)
        || (format.is(Convention::Timestamped) && parts.of_role(format, Role::Goal).is_some());
    let title = parts.title.as_deref().filter(|_| !has_title);
    parts.opening = loose.into_iter().chain(title.map(escape::prose)).collect();
    unplaced.into_iter().for_each(|item| parts.add_role(format, Role::Notes, item, false));
    parts
}

/// The text before the first section, without the title, the fields and the lines that enclose front matter.
fn opening(source: &Checkpoint) -> String {
    let end = source.sections.first().map_or(source.text.len(), |first| first.head.start);
    let title = source.title().and(source.document.headings.first()).map(|heading| heading.span);
    let fields = source.fields.iter().map(|field| field.name.until(field.span.end));
    let lines =
        title.into_iter().chain(fields).filter(|span| span.start < end).map(|span| whole_lines(&source.text, span));
    let front_matter = source.document.front_matter.iter();
    let delimiters = front_matter.flat_map(|all| [all.span.until(all.inner.start), all.span.from(all.inner.end)]);
    let cuts: Vec<Edit> = lines.chain(delimiters).map(Edit::delete).collect();
    apply_edits(source.raw(Span::new(0, end)), &cuts)
}

/// Agents like to hand Markdown over inside a fence.
fn unwrapped(markdown: &str) -> &str {
    let inside = markdown.trim().split_once('\n').and_then(|(opening, rest)| {
        let fence = opening.trim_end().strip_suffix("markdown").or_else(|| opening.trim_end().strip_suffix("md"))?;
        rest.strip_suffix(fence).filter(|_| fence.starts_with("```"))
    });
    inside.unwrap_or(markdown)
}

fn destination(source: &Checkpoint, section: &Section, format: &Format, parts: &Parts) -> (Option<usize>, String) {
    let name = source.raw(section.name);
    let by_name = section.spec.filter(|&index| index < format.sections.len());
    // Notes would swallow the name of "Gotchas", and in a `.checkpoint` hide them too.
    let by_role = section
        .role
        .filter(|role| *role != Role::Notes)
        .and_then(|role| format.section_for(role))
        .map(|(index, _)| index);
    let is_free = |index: &usize| {
        section.style == Style::Continued || parts.sections.iter().all(|part| part.spec != Some(*index))
    };
    // A second section of one role keeps its own name, except where the two are halves of one list.
    let index = by_name.or(by_role.filter(|index| is_free(index) || section.role == Some(Role::Next)));
    match index.and_then(|index| format.sections.get(index)) {
        Some(spec) if spec.requirement != Requirement::Extra || spec.role.is_some() => (index, spec.name.clone()),
        _ if format.layout == Layout::Tags && !matches!(section.style, Style::Tag { .. }) => {
            let tag = name_key(name).replace(' ', "-");
            (
                None,
                if tag.starts_with(char::is_alphabetic) && !crate::syntax::is_html_element(&tag) {
                    tag
                } else {
                    format!("section-{tag}")
                },
            )
        }
        _ => (None, name.to_owned()),
    }
}

/// The program supplies times, links and git facts; every other field is the caller's.
fn keep_front_matter(source: &Checkpoint, format: &Format, parts: &mut Parts, unplaced: &mut Vec<String>) {
    for field in source
        .document
        .front_matter
        .iter()
        .flat_map(|front_matter| &front_matter.fields)
        .filter(|field| !field.value.is_empty())
    {
        let kind = format.fields.iter().find(|spec| spec.keys().any(|key| key == field.key)).map(|spec| spec.kind);
        let is_supplied =
            matches!(kind, Some(FieldKind::Updated | FieldKind::Created | FieldKind::Time | FieldKind::Previous));
        if is_supplied || ["saved", "branch", "commit", "checkpoint", "slug"].contains(&field.key.as_str()) {
            continue;
        } else if format.is(Convention::Timestamped) || format.is(Convention::Context) {
            let is_yaml =
                source.document.front_matter.as_ref().is_some_and(|front_matter| front_matter.error.is_none());
            let lines = source.raw(field.name.until(field.span.end));
            let name = source.raw(field.name).to_owned();
            // A name in quotes begins before its span.
            let is_whole = lines.strip_prefix(&name).is_some_and(|rest| rest.starts_with(':'));
            let written = (is_yaml && is_whole).then(|| lines.to_owned());
            parts.fields.push(GivenField { name, value: field.value.clone(), written });
        } else if !format.labelled_fields {
            unplaced.push(escape::item("-", &format!("{}: {}", source.raw(field.name), field.value)));
        }
    }
}
