//! Whether a file that others wrote lists its steps so plainly that we may number them.

use std::collections::HashSet;

use super::entries::TICKS;
use crate::checkpoint::{Checkpoint, Section, Style};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::date::first_date;
use crate::syntax::{Heading, name_key};

impl Checkpoint {
    /// `None` if `next_steps` are surely the steps. Otherwise only a reader can tell.
    pub fn why_no_steps(&self) -> Option<&'static str> {
        if !self.format.is_lenient {
            return None;
        }
        let mut sections = self.sections_of(Role::Next);
        sections.retain(|section| section.style != Style::Continued);
        let mut kinds = HashSet::new();
        if !sections.iter().all(|section| kinds.insert(section.spec)) || self.has_nested_rival(&sections) {
            return Some("several headings mean next steps");
        }
        if self.format.is_free_form && sections.iter().any(|section| self.has_headings_and_no_list(section)) {
            return Some("its headings may be the steps, or only group them");
        }
        // Where a save has written to the file, it has shown its author which steps it took.
        let is_plain = |section: &&Section| {
            !self.format.is_free_form || self.format.is_data || self.stamp().is_some() || self.is_plain_list(section)
        };
        (!sections.iter().any(is_plain)).then_some("no heading plainly means next steps")
    }

    fn has_headings_and_no_list(&self, section: &Section) -> bool {
        let mut within = self.document.headings.iter().filter(|heading| section.body.contains(heading.span.start));
        !self.format.is_data
            && within.any(|heading| self.may_head_steps(self.raw(heading.title)))
            && self.top_items(section).next().is_none()
            && self.titled_steps_with_done(section).is_empty()
    }

    /// Below a heading of another role, one for next steps begins no section.
    fn has_nested_rival(&self, sections: &[&Section]) -> bool {
        let newest =
            self.log.newest.filter(|newest| sections.iter().all(|section| newest.span.contains(section.head.start)));
        let is_rival = |heading: &Heading| {
            let start = heading.span.start;
            newest.map_or(!self.log.is_earlier(start), |newest| newest.span.contains(start))
                && self.role_at(start) != Some(Role::Next)
                && self.role_of_title(self.raw(heading.title)) == Some(Role::Next)
        };
        !sections.is_empty() && self.format.is_free_form && self.document.headings.iter().any(is_rival)
    }

    fn is_plain_list(&self, section: &Section) -> bool {
        let headings = &self.document.headings;
        let is_unknown_part = |heading: &Heading| {
            self.title() != Some(heading.title)
                && self.role_of_title(self.raw(heading.title)).is_none()
                && first_date(self.raw(heading.title)).is_none()
                && self.log.newest.is_none_or(|newest| newest.title != heading.title)
                && !self.log.is_earlier(heading.span.start)
        };
        let is_about_the_whole = match section.style {
            // Below "Import", they are the next steps of the import.
            Style::Heading(level) => {
                let mut above = headings.iter().rev().filter(|heading| heading.span.start < section.head.start);
                above
                    .find(|heading| heading.level < level)
                    .is_none_or(|parent| parent.level == 1 || !is_unknown_part(parent))
            }
            // "Next: phase 4" is a remark, in a file whose parts we do not know.
            Style::Label if section.head.end == section.body.start => !headings.iter().any(is_unknown_part),
            _ => true,
        };
        // A list behind some paragraphs gives details of what they say.
        let first_item = self.top_items(section).next().filter(|_| self.titled_steps_with_done(section).is_empty());
        let lead_in =
            first_item.map(|item| self.paragraphs_in(section.body.until(item.span.start))).unwrap_or_default();
        let is_title = |start| self.document.line_at(start).and_then(|line| self.part_title(line)).is_some();
        // "Not next steps", a heading that is struck through, and "Do not do these:".
        let name = self.raw(section.name);
        let denies = |text: &str| Concept::Negation.is_among(&name_key(text));
        let is_withdrawn = denies(name)
            || name.starts_with("~~")
            || name.ends_with(TICKS)
            || lead_in.last().is_some_and(|last| last.text.ends_with(':') && denies(&last.text));
        is_about_the_whole
            && !is_withdrawn
            && lead_in.iter().filter(|paragraph| !is_title(paragraph.content.start)).count() < 2
    }
}
