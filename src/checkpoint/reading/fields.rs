//! A checkpoint's fields, and what its name tells.

use crate::checkpoint::{Checkpoint, Section};
use crate::formats::{FieldKind, FieldSpec, Format, Role, is_checkpoint_name};
use crate::lexicon::Concept;
use crate::syntax::date::{self, DateTime, Timestamp};
use crate::syntax::{Document, Field, Heading, LineKind, label, name_key};
use crate::text::Span;

/// Fields stand near the top; further down, `Status:` is about something else.
const MAX_HEADER_LINES: usize = 40;

pub(in crate::checkpoint) fn find(
    text: &str,
    document: &Document,
    format: &Format,
    sections: &[Section],
) -> Vec<Field> {
    let mut fields = document.front_matter.as_ref().map(|front_matter| front_matter.fields.clone()).unwrap_or_default();
    fields.extend(document.data_fields.iter().cloned());
    if !format.labelled_fields {
        return fields;
    }
    for line in
        document.lines.iter().take(MAX_HEADER_LINES).filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item))
    {
        let section = sections
            .iter()
            .take_while(|section| section.head.start < line.span.start)
            .last()
            .filter(|section| line.span.start < section.end);
        let in_header =
            section.is_none_or(|section| section.role.is_none_or(|role| format.is_free_form && role == Role::State));
        // A `Status:` below a subheading, or below one such as "Phase 1", is about that part.
        let above = document.headings.iter().take_while(|heading| heading.span.start < line.span.start).skip(1).last();
        let is_part = |heading: &Heading| heading.level > 2 || is_numbered_part(heading.title.of(text));
        let is_of_a_part = above.is_some_and(is_part) && section.is_none_or(|section| section.role.is_none());
        let is_nested = is_of_a_part || document.item_of(line).is_some_and(|item| item.parent.is_some());
        if in_header
            && !is_nested
            && let Some(label) = label(text, line.content)
        {
            let span = label.value.until(document.first_comment_in(label.value).unwrap_or(label.value.end)).trim(text);
            let value = span.of(text).trim_matches(['`', '"', '\'']).to_owned();
            fields.push(Field { key: name_key(label.name.of(text)), name: label.name, value, span });
        }
    }
    // Where statuses differ, only one above the first section is about the whole file.
    let mut statuses = fields.iter().filter(|field| field.key == "status").map(|field| name_key(&field.value));
    if format.is_free_form && statuses.next().is_some_and(|first| statuses.any(|other| other != first)) {
        let parts = document.headings.get(1).map_or(text.len(), |heading| heading.span.start);
        fields.retain(|field| field.key != "status" || field.name.start < parts);
    }
    fields
}

fn is_numbered_part(title: &str) -> bool {
    let key = name_key(title);
    let (word, rest) = key.split_once(' ').unwrap_or_default();
    Concept::StepNumbering.has(word) && rest.starts_with(char::is_numeric)
}

/// What a file's name tells. A briefing is named by its folder.
#[derive(Clone, Debug)]
pub struct FileName {
    pub time: Option<Timestamp>,
    /// The name without `.md`.
    pub stem: String,
    /// The name without its date.
    pub slug: String,
}

impl FileName {
    pub fn parse(name: &str, format: &Format) -> Self {
        let stem = name
            .rsplit_once('.')
            .filter(|(_, extension)| is_checkpoint_name(&format!(".{extension}")) && *extension != "checkpoint")
            .map_or(name, |(stem, _)| stem);
        let parsed = date::parse_name(stem, !format.has_untimed_name);
        Self {
            time: parsed.map(|(time, _)| time),
            stem: stem.to_owned(),
            slug: parsed.map_or(stem, |(_, slug)| slug).to_owned(),
        }
    }
}

impl Checkpoint {
    /// The members of a list such as gstack's `files_modified`.
    pub fn files_in_front_matter(&self) -> Vec<Span> {
        let fields = self.document.front_matter.iter().flat_map(|front_matter| &front_matter.fields);
        let lists = fields.filter(|field| self.format.is_lenient && Concept::FilesHeading.has(&field.key));
        let members = lists.flat_map(|field| {
            let list = self.raw(field.span);
            let flow = list.strip_prefix('[').and_then(|list| list.strip_suffix(']'));
            flow.unwrap_or(list).split(move |c| c == '\n' || (c == ',' && flow.is_some()))
        });
        let bare = members.map(|member| member.trim().trim_start_matches("- ").trim_matches(['"', '\'', ' ']));
        bare.filter(|member| !member.is_empty() && !member.starts_with('#'))
            .map(|member| Span::locate(&self.text, member))
            .collect()
    }

    pub fn field_by_key(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn field(&self, spec: &FieldSpec) -> Option<&Field> {
        spec.keys().find_map(|key| self.field_by_key(&key))
    }

    /// The first field of this kind that has a value.
    pub fn field_of(&self, kind: FieldKind) -> Option<&Field> {
        let specs = self
            .format
            .fields
            .iter()
            .filter(|spec| std::mem::discriminant(&spec.kind) == std::mem::discriminant(&kind));
        specs.filter_map(|spec| self.field(spec)).find(|field| !field.value.is_empty())
    }

    /// "Status: blocked" tells the state, but is no place for it.
    pub fn is_status(&self, section: &Section) -> bool {
        self.field_of(FieldKind::Status(&[])).is_some_and(|field| field.name == section.name)
    }

    /// A field's value, fit to be shown.
    pub fn value_of(&self, kind: FieldKind) -> Option<String> {
        self.field_of(kind).map(|field| self.shown_value(field))
    }

    pub(in crate::checkpoint) fn shown_value(&self, field: &Field) -> String {
        if self.shown(field.span) == self.raw(field.span) {
            field.value.clone()
        } else {
            self.shown(field.span).to_owned()
        }
    }

    /// The name of the file before this one, as `previous` gives it.
    pub fn previous(&self) -> Option<String> {
        previous_name(&self.field_of(FieldKind::Previous)?.value)
    }

    /// The date in the file, with the time that a field of its own may add.
    pub fn written_time(&self) -> Option<Timestamp> {
        let written = date::parse_timestamp(&self.field_of(FieldKind::Updated)?.value).ok()?;
        Some(match self.field_of(FieldKind::Time).and_then(|field| date::parse_time(&field.value)) {
            Some((time, zone)) => Timestamp { time: Some(time), zone: zone.or(written.zone), ..written },
            None => written,
        })
    }

    /// When this was written, if the text or the name tells.
    pub fn updated(&self, name: &FileName) -> Option<DateTime> {
        self.stamp().map(|stamp| stamp.time).or_else(|| self.own_time(name).map(Timestamp::date_time))
    }
}

/// The file name in a `previous` field, which may be a path, lack `.md`, or say that there is none.
pub fn previous_name(value: &str) -> Option<String> {
    let name = value.rsplit(['/', '\\']).next()?.trim();
    let is_none = crate::checkpoint::says_none(value) || ["", "null"].contains(&name_key(value).as_str());
    (!is_none).then(|| if name.ends_with(".md") { name.to_owned() } else { format!("{name}.md") })
}
