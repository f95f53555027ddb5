//! Which format, and which schema of it, a text is in.

use std::sync::Arc;

use crate::checkpoint::{Checkpoint, FileName, Section};
use crate::formats::{Format, Recognition, Requirement, Role, old_session};
use crate::lexicon::Concept;
use crate::syntax::{heading_keys, name_key};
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
    /// What its place asks of the content, besides what the format does.
    pub needs: Option<Recognition>,
}

impl Checkpoint {
    /// Reads `text` as the first of `candidates` that recognises it, and gives that one's index.
    pub fn recognise(
        mut text: String,
        name: &str,
        in_handoffs: bool,
        candidates: &[Candidate],
        mut parse: impl FnMut(String, Arc<Format>) -> Self,
    ) -> Option<(usize, Self)> {
        for (index, Candidate { format, is_certain, needs }) in candidates.iter().enumerate() {
            let checkpoint = parse(text, Arc::clone(format));
            let shows = |sign: &Recognition| checkpoint.shows(*sign, name, in_handoffs);

            let is_of_the_format = format.recognition.is_empty() || format.recognition.iter().any(shows);
            if *is_certain || (is_of_the_format && needs.iter().all(shows)) {
                tracing::debug!("{name} is read as {}", format.id);
                return Some((index, checkpoint));
            }
            tracing::debug!(
                "{name} is not {}: it shows none of {:?}",
                format.id,
                needs.as_ref().map_or(format.recognition, std::slice::from_ref)
            );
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
                let is_tag =
                    |section: &&Section| self.raw(section.head).contains('<') || self.raw(section.name).contains('-');
                self.sections.iter().filter(is_tag).any(|section| self.spec(section).is_some_and(|spec| spec.requirement != Requirement::Extra))
                    // Plain headings such as "Goal" are in every client brief, so it takes most of them.
                    || self.declared_sections() * 2 > self.format.tag_names().count()
            }
            Recognition::Blank => self.schema == Schema::Blank,
            Recognition::InHandoffs => in_handoffs,
            Recognition::TellsOfWork => self.is_about_work() && !self.is_a_manual(),
            Recognition::HandsWorkOver => (self.hands_work_over() || self.is_broken_data()) && !self.is_a_manual(),
        }
    }

    fn has_role(&self, role: Role) -> bool {
        self.sections_of(role).into_iter().any(|section| self.has_text(section))
    }

    fn has_open_box(&self) -> bool {
        self.document.items.iter().any(|item| item.checked == Some(false))
    }

    fn says_handoff(&self) -> bool {
        let opening =
            self.title().or_else(|| self.document.lines.iter().find(|line| line.is_prose()).map(|line| line.content));
        opening.is_some_and(|title| Concept::HandoffWord.is_among(&name_key(self.raw(title))))
    }

    /// A free-form file with none of these only shares a name with a handoff.
    pub fn is_about_work(&self) -> bool {
        [Role::Goal, Role::Next, Role::Done, Role::Blocked].into_iter().any(|role| self.has_role(role))
            || self.says_handoff()
            || self.log.newest.is_some()
            || self.has_open_box()
    }

    /// A CV has a summary and accomplishments too, but nothing that is still to do.
    fn hands_work_over(&self) -> bool {
        let has_open_work = self.has_role(Role::Next) || self.has_role(Role::Blocked) || self.has_open_box();
        let has_ticks = self.document.items.iter().any(|item| item.checked == Some(true));
        let has_progress =
            self.has_role(Role::Done) || self.has_role(Role::State) || (has_ticks && !self.format.is_data);
        let has_context = has_progress || self.has_role(Role::Goal) || self.has_role(Role::Decisions);
        let is_of_sessions = self.says_handoff()
            || self.log.newest.is_some_and(|entry| Concept::SessionWord.is_among(&name_key(self.raw(entry.title))));
        (has_open_work && has_context)
            || (is_of_sessions && (has_open_work || has_context))
            || (self.format.is_data && self.has_role(Role::Goal) && self.has_role(Role::Done))
    }

    /// JSON that breaks off may show no structure at all, and its author should hear of that.
    fn is_broken_data(&self) -> bool {
        self.document.data_error.is_some() && self.text.split('"').any(|key| Concept::NextHeading.has(&name_key(key)))
    }

    /// A page of a site, or blanks to be copied.
    fn is_a_manual(&self) -> bool {
        let site_keys = ["layout", "sidebar position", "sidebar label", "nav order", "permalink", "weight"];
        let is_page = self
            .document
            .front_matter
            .iter()
            .flat_map(|all| &all.fields)
            .any(|field| site_keys.contains(&field.key.as_str()));
        is_page || self.title().is_some_and(|title| Concept::ManualWord.is_among(&name_key(self.raw(title))))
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

    pub(in crate::checkpoint) fn detect_schema(&self) -> Schema {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_alone_does_not_make_a_look_alike_a_handoff() {
        assert!(
            !Checkpoint::read("# Checkpoints\n\n## Roadmap\n\n- Compress them\n", &crate::formats::free_form())
                .is_about_work()
        );
    }
}
