//! From a checkpoint, or a caller's Markdown, to the neutral model.

use std::sync::Arc;

use super::{Body, Content, ContentField, ContentSection};
use crate::checkpoint::migration::as_body;
use crate::checkpoint::{Checkpoint, Style, is_generic_title};
use crate::formats::{FieldKind, Format};
use crate::syntax::{Field, LineKind};
use crate::text::{Edit, Span, apply_edits, whole_lines, with_line_ending};

/// Everything that `source` says, but for its stamp.
pub fn extract(source: &Checkpoint) -> Content {
    let markdown = |text: &str| as_body(&with_line_ending(text, "\n"));
    let mut loose = vec![opening(source)];
    let mut sections = Vec::new();
    for (index, section) in source.sections.iter().enumerate() {
        sections.push(ContentSection {
            name: source.raw(section.name).to_owned(),
            role: section.role,
            body: Body::Markdown(markdown(source.raw(source.written_body(section)))),
            is_tag: matches!(section.style, Style::Tag { .. }),
            is_continued: section.style == Style::Continued,
        });
        let next = source.sections.get(index + 1).map_or(source.text.len(), |next| next.head.start);
        loose.push(source.raw(Span::new(section.end, next)).to_owned());
    }
    let stamp = source.stamp_comment().map_or("", |(span, _)| source.raw(span));
    let loose =
        loose.iter().map(|text| markdown(text).replace(stamp, "").trim_start_matches('\n').trim_end().to_owned());
    // A text may begin with a section of its own, such as `## Costs`.
    let heads_section = |title: &Span| {
        source.section_at(title.start).is_some_and(|section| matches!(section.style, Style::Heading(2..)))
    };
    let title = source.title().filter(|title| !heads_section(title)).map(|title| source.raw(title).to_owned());
    let fields = header_fields(source);
    Content {
        title: title.filter(|title| !is_generic_title(title)),
        goal: source.goal().map(|(goal, _)| goal),
        fields: fields.map(|field| content_field(source, field)).collect(),
        loose: loose.filter(|text| text.contains(char::is_alphanumeric)).collect(),
        sections,
    }
}

/// Front matter, and the labels that are no more than a field. Any other line with a colon in it is text.
fn header_fields(source: &Checkpoint) -> impl Iterator<Item = &Field> {
    let end = source.sections.first().map_or(source.text.len(), |first| first.head.start);
    let text_line = move |offset: usize| {
        let line = source.document.line_at(offset).filter(|line| line.kind == LineKind::Text)?;
        let is_field = source.fields.iter().any(|field| line.span.contains(field.name.start));
        (!is_field).then(|| source.raw(line.content).trim_end())
    };
    let is_plain_field = move |field: &&Field| {
        let Some(line) = source.document.line_at(field.name.start) else { return true };
        let words = field.value.split_whitespace().count();
        match source.format.fields.iter().find(|spec| spec.keys().any(|key| key == field.key)).map(|spec| spec.kind) {
            Some(FieldKind::Updated | FieldKind::Created | FieldKind::Time) => {
                words <= 3 && !field.value.contains(['(', '|'])
            }
            Some(FieldKind::Branch | FieldKind::Commit | FieldKind::SessionId) => words <= 1,
            Some(_) => (1..=3).contains(&words),
            None => {
                let continues_a_sentence =
                    text_line(line.span.start.saturating_sub(1)).is_some_and(|text| !text.ends_with(['.', '!', '?']));
                words > 0
                    && !source.format.is_lenient
                    && !continues_a_sentence
                    && text_line(line.span.end + 1).is_none()
            }
        }
    };
    source.fields.iter().filter(move |field| field.name.start < end).filter(is_plain_field)
}

fn content_field(source: &Checkpoint, field: &Field) -> ContentField {
    let front_matter = source.document.front_matter.as_ref().filter(|all| all.span.contains(field.name.start));
    let name = source.raw(field.name).to_owned();
    let Some(front_matter) = front_matter else {
        return ContentField { name, value: source.raw(field.span).to_owned(), yaml: None };
    };
    let lines = source.raw(field.name.until(field.span.end));
    // A name in quotes begins before its span.
    let is_whole = lines.strip_prefix(&name).is_some_and(|rest| rest.starts_with(':'));
    let yaml = (front_matter.error.is_none() && is_whole).then(|| lines.to_owned());
    ContentField { name, value: field.value.clone(), yaml }
}

impl Content {
    /// Reads a caller's Markdown by the section names of `format`, and by those in common use.
    pub fn from_markdown(markdown: &str, format: &Format) -> Self {
        let markdown = with_line_ending(markdown, "\n");
        let read =
            |is_free_form| Checkpoint::read(unwrapped(&markdown), &Arc::new(format.with_common_names(is_free_form)));
        let source = read(false);
        if source.sections.is_empty() {
            // In a text that opens with one, `Goal:` and `Next steps:` stand for headings.
            let labelled = read(true);
            if !labelled.sections.is_empty() && opening(&labelled).trim().is_empty() {
                return extract(&labelled);
            }
        }
        extract(&source)
    }
}

/// The text before the first section, without the title, the fields and the lines that enclose front matter.
fn opening(source: &Checkpoint) -> String {
    let end = source.sections.first().map_or(source.text.len(), |first| first.head.start);
    let title = source.title().and(source.document.headings.first()).map(|heading| heading.span);
    let fields = header_fields(source).map(|field| field.name.until(field.span.end));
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
        if fence.starts_with("```") { rest.strip_suffix(fence) } else { None }
    });
    inside.unwrap_or(markdown)
}
