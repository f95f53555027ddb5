//! Which format, and which schema of it, a text is in.

use std::sync::Arc;

use super::{Checkpoint, FileName};
use crate::formats::{Format, Recognition, Requirement, old_session};
use crate::syntax::{Parser, heading_keys, name_key};
use crate::text::{Span, is_blank};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    Current,
    /// A `.checkpoint` from before the current schema.
    Old,
    /// A `.checkpoint` that may be another program's.
    Unknown,
    Blank,
}

/// A format in one of whose places a file lies.
#[derive(Clone)]
pub struct Candidate {
    pub format: Arc<Format>,
    /// The user said so, and the content has nothing to prove.
    pub is_certain: bool,
}

impl Checkpoint {
    /// Reads `text` as the first of `candidates` that recognises it, and gives that one's index.
    pub fn recognise(
        mut text: String,
        name: &str,
        in_handoffs: bool,
        candidates: &[Candidate],
        parser: &mut Parser,
    ) -> Option<(usize, Self)> {
        for (index, Candidate { format, is_certain }) in candidates.iter().enumerate() {
            let checkpoint = Self::parse(text, Arc::clone(format), parser);
            let shows = |sign: &Recognition| checkpoint.shows(*sign, name, in_handoffs);

            if *is_certain || format.recognition.is_empty() || format.recognition.iter().any(shows) {
                tracing::debug!("{name} is read as {}", format.id);
                return Some((index, checkpoint));
            }
            tracing::debug!("{name} is not {}: it shows none of {:?}", format.id, format.recognition);
            text = checkpoint.text;
        }
        None
    }

    fn shows(&self, sign: Recognition, name: &str, in_handoffs: bool) -> bool {
        let field = |key: &str| {
            self.document
                .front_matter
                .iter()
                .flat_map(|front_matter| &front_matter.fields)
                .find(|field| field.key == key)
        };
        match sign {
            Recognition::TimedName => {
                name.starts_with(|c: char| c.is_ascii_digit())
                    && FileName::parse(name, &self.format).time.is_some_and(|time| time.time.is_some())
            }
            Recognition::Fields(keys) => keys.iter().all(|key| field(key).is_some()),
            Recognition::FieldValue(key, value) => field(key).is_some_and(|field| name_key(&field.value) == value),
            Recognition::Sections(least) => self.declared_sections() >= least,
            Recognition::Section(key) => {
                self.format.section_by_key(key).is_some_and(|(spec, _)| self.has_section(spec))
            }
            Recognition::AnyTag => {
                let is_tag = |section: &&super::Section| {
                    self.raw(section.head).contains('<') || self.raw(section.name).contains('-')
                };
                self.sections.iter().filter(is_tag).any(|section| self.spec(section).is_some_and(|spec| spec.requirement != Requirement::Extra))
                    // Plain headings such as "Goal" are in every client brief, so it takes most of them.
                    || self.declared_sections() * 2 > self.format.tag_names().count()
            }
            Recognition::Blank => self.schema == Schema::Blank,
            Recognition::InHandoffs => in_handoffs,
        }
    }

    fn declared_sections(&self) -> usize {
        self.format
            .sections
            .iter()
            .enumerate()
            .filter(|(index, spec)| spec.requirement != Requirement::Extra && self.has_section(*index))
            .count()
    }

    /// The heading on the first line.
    fn opening_title(&self) -> Option<&str> {
        let heading = self
            .document
            .headings
            .first()
            .filter(|heading| heading.span.contains(self.first_line().start) && !heading.contained)?;
        Some(self.raw(heading.title))
    }

    pub fn has_format_title(&self) -> bool {
        self.opening_title().is_some_and(|title| heading_keys(title).contains(&name_key(self.format.title)))
    }

    pub(super) fn detect_schema(&self) -> Schema {
        if Span::all(&self.text).trim(&self.text).is_empty() {
            return Schema::Blank;
        } else if !self.format.has_old_schema {
            return Schema::Current;
        }
        // A conflict may begin above the title.
        if self.declared_sections() > 1 && self.text.contains(self.format.title) && !self.conflicts().is_empty() {
            return Schema::Current;
        }
        let Some(title) = self.opening_title() else { return Schema::Unknown };
        let key = name_key(title);
        if self.has_format_title() && self.declared_sections() > 0 {
            return Schema::Current;
        }
        let has_old_parts = || {
            let old = Self::read(self.text.as_str(), &Arc::new(old_session()));
            old.declared_sections() > 0 || old.format.fields.iter().any(|spec| old.field(spec).is_some())
        };
        let is_exact = title.trim_matches(is_blank).eq_ignore_ascii_case("checkpoint");
        if is_exact || (key.starts_with("checkpoint") && has_old_parts()) { Schema::Old } else { Schema::Unknown }
    }
}
