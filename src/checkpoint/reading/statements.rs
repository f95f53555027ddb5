//! A checkpoint's prose as single statements.

use super::nothing::says_none;
use crate::checkpoint::{Checkpoint, Entry, placeholders};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{label, name_key};
use crate::text::Span;

pub fn is_bookkeeping_label(name: &str) -> bool {
    let labels = [Concept::UpdatedLabel, Concept::WrittenWord, Concept::BranchLabel];
    labels.iter().any(|labels| labels.has(&name_key(name)))
}

impl Checkpoint {
    /// Every paragraph and item in `span`, nested ones too. One that only introduces the next is joined to it.
    pub fn statements_in(&self, span: Span) -> Vec<Entry> {
        let mut entries = self.paragraphs_in(span);
        // In JSON or YAML, what is nested in an item is its id, its status and the like.
        let items = self.document.items_in(span).iter().filter(|item| !self.format.is_data || item.parent.is_none());
        entries.extend(items.map(|item| Entry { span: item.content, ..self.item_entry(item) }));
        entries.sort_by_key(|entry| entry.content.start);
        let mut statements = Vec::new();
        let mut lead_in: Option<Entry> = None;
        for mut entry in entries {
            if says_none(&entry.text)
                || placeholders::is_only_placeholder(self, entry.content)
                || self.is_private(entry.content.start)
            {
                // "Blockers:" and "None" together say nothing.
                statements
                    .extend(lead_in.take().filter(|lead_in| lead_in.is_item && !self.introduces(lead_in, &entry)));
                continue;
            }
            let end = self
                .document
                .line_at(entry.content.start)
                .and_then(|line| self.document.item_of(line))
                .and_then(|item| self.document.own_lines(item).last());
            entry.span = entry.span.until(end.map_or(0, |line| line.span.end).max(entry.span.end));
            match lead_in.take() {
                Some(lead_in) if self.introduces(&lead_in, &entry) => {
                    entry.text = format!("{} {}", lead_in.text, entry.text);
                    entry.span = lead_in.span.until(entry.span.end);
                }
                alone => statements.extend(alone),
            }
            let below = span.from(entry.span.end + 1);
            entry = self.with_command(entry, below);
            if entry.text.trim_end_matches('*').ends_with(':') && entry.text.len() < 80 {
                lead_in = Some(entry);
            } else {
                statements.push(entry);
            }
        }
        statements.extend(lead_in);
        statements
    }

    /// A paragraph introduces what follows in its section, and an item only what is nested in it.
    fn introduces(&self, lead_in: &Entry, next: &Entry) -> bool {
        let item = self.document.line_at(lead_in.content.start).and_then(|line| self.document.item_of(line));
        match item.filter(|_| lead_in.is_item) {
            Some(item) => item.span.contains(next.content.start),
            None => self.role_at(lead_in.content.start) == self.role_at(next.content.start),
        }
    }

    /// What the sections of a role say, in the order of the file.
    pub fn statements(&self, role: Role) -> Vec<Entry> {
        let mut sections = self.sections_of(role);
        // A status of a word or two is shown by itself.
        sections.retain(|section| !self.is_status(section) || self.raw(section.body).split_whitespace().count() > 2);
        sections.sort_by_key(|section| section.head.start);
        let statements = sections.into_iter().flat_map(|section| self.statements_in(section.body));
        statements.filter(|entry| !self.is_bookkeeping(entry)).collect()
    }

    /// A field such as the date or the branch, which a summary shows in its own way.
    fn is_bookkeeping(&self, entry: &Entry) -> bool {
        if self.format.is_data {
            return !entry.text.contains(' ') && self.fields.iter().any(|field| field.span == entry.content);
        }
        let Some(label) = label(&self.text, entry.content) else { return false };
        self.format.is_lenient && entry.text.len() < 80 && is_bookkeeping_label(self.raw(label.name))
    }

    /// Constraints and dead ends: what stands under such a heading, whether or not the format knows it.
    pub fn constraints(&self) -> Vec<Entry> {
        let sections = self.sections.iter().filter(|section| match section.role {
            Some(role) => role == Role::Constraints,
            None => !self.format.is_lenient && Concept::ConstraintHeading.is_among(&name_key(self.raw(section.name))),
        });
        sections.flat_map(|section| self.statements_in(section.body)).filter(|entry| !entry.is_resolved).collect()
    }
}
