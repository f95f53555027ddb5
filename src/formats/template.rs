//! New text in a format's own shape.

use super::{FieldKind, FieldSpec, Format, Layout, Level, SectionSpec};
use crate::syntax::date::{DateTime, Timestamp, rfc3339};
use crate::syntax::yaml_scalar;

/// Text that stands in for content, and that `placeholder` reports until it is replaced.
pub fn placeholder(what: &str) -> String {
    format!("[TODO: {what}]")
}

/// What the program knows of a new file's fields.
pub struct Filler<'a> {
    time: DateTime,
    slug: Option<&'a str>,
}

impl<'a> Filler<'a> {
    /// A file that is already named for a moment and a topic takes both from its name.
    pub fn new(now: DateTime, named: Option<Timestamp>, slug: &'a str) -> Self {
        Self {
            time: named.filter(|named| named.time.is_some()).map_or(now, Timestamp::date_time),
            slug: named.map(|_| slug).filter(|slug| !slug.is_empty()),
        }
    }
}

impl SectionSpec {
    /// The body of a section that nobody has written yet. Adding it must not make a file pass.
    pub fn unwritten_body(&self) -> String {
        if self.needs_text || self.absence() == Some(Level::Error) {
            placeholder(&self.purpose())
        } else {
            String::new()
        }
    }
}

impl Format {
    /// A whole section, without a line break at its end.
    pub fn section_text(&self, name: &str, level: usize, body: &str) -> String {
        let marks = "#".repeat(level);
        match (self.layout, body) {
            (Layout::Tags, "") => format!("<{name}>\n</{name}>"),
            (Layout::Tags, _) => format!("<{name}>\n{body}\n</{name}>"),
            (Layout::Headings, "") => format!("{marks} {name}"),
            (Layout::Headings, _) => format!("{marks} {name}\n\n{body}"),
        }
    }

    pub fn field_line(&self, name: &str, value: &str) -> String {
        if self.labelled_fields { format!("- **{name}:** {value}") } else { format!("{name}: {}", yaml_scalar(value)) }
    }

    /// `now`, as a field of this kind holds it.
    pub fn time_value(&self, kind: FieldKind, now: DateTime) -> Option<String> {
        match kind {
            FieldKind::Updated if self.labelled_fields || self.is_lenient => Some(rfc3339(now)),
            FieldKind::Updated | FieldKind::Created => Some(now.format("%Y-%m-%d").to_string()),
            FieldKind::Time => Some(now.format("%H:%M").to_string()),
            _ => None,
        }
    }

    fn starting_value(&self, spec: &FieldSpec, filler: &Filler) -> String {
        let known = match spec.kind {
            FieldKind::Status(values) => values.first().map(|value| (*value).to_owned()),
            FieldKind::Slug => filler.slug.map(str::to_owned),
            kind => self.time_value(kind, filler.time),
        };
        known.unwrap_or_else(|| placeholder(&format!("the {}", spec.name.to_lowercase())))
    }

    /// What an empty file is to be filled with.
    pub fn template_text(&self, filler: &Filler) -> String {
        if let Some((text, _)) = &self.template {
            return text.clone();
        }
        let wanted = self.fields.iter().filter(|spec| spec.absence.is_some());
        let fields: String =
            wanted.map(|spec| self.field_line(&spec.name, &self.starting_value(spec, filler)) + "\n").collect();
        let header = match self.labelled_fields {
            true => [self.title.to_owned(), fields.trim_end().to_owned()],
            false => [if fields.is_empty() { fields } else { format!("---\n{fields}---") }, self.title.to_owned()],
        };
        let is_core = |spec: &&SectionSpec| matches!(spec.role, Some(super::Role::Goal | super::Role::Next));
        let in_template = |spec: &&SectionSpec| {
            if self.is_free_form {
                is_core(spec)
            } else {
                spec.requirement != super::Requirement::Extra && !spec.is_quotation
            }
        };
        let mut specs: Vec<&SectionSpec> = self.sections.iter().filter(in_template).collect();
        specs.sort_by_key(|spec| self.is_free_form && spec.role != Some(super::Role::Goal));
        let body = |spec: &SectionSpec| {
            if self.is_lenient && is_core(&spec) { placeholder(&spec.purpose()) } else { spec.unwritten_body() }
        };
        let sections = specs.into_iter().map(|spec| self.section_text(&spec.name, 2, &body(spec)));
        header.into_iter().filter(|part| !part.is_empty()).chain(sections).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}
