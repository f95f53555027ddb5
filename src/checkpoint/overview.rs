//! A checkpoint's goal and next steps, also where its author used no section for them.

use super::{Checkpoint, Entry, Section, Style};
use crate::formats::{FieldKind, Role, is_generic_word};
use crate::syntax::{LineKind, bold_line, label, name_key};
use crate::text::{Span, shorten};

const MAX_GOAL_CHARS: usize = 100;
/// Words of labels that say when and where, and nothing about the work.
const BOOKKEEPING: &[&str] = &[
    "date",
    "time",
    "updated",
    "duration",
    "branch",
    "commit",
    "commits",
    "version",
    "repo",
    "repository",
    "url",
    "author",
];

/// A line of text, and where it stands.
type Statement = (String, Span);

/// "Add retries" of `1. Add retries` or `Step 1 — Add retries`. One word, as in `1. Backend`, names a group.
fn numbered_step(title: &str) -> Option<&str> {
    let (word, rest) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let step = rest
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .trim_start()
        .strip_prefix(['.', ')', ':', '—', '–', '-'])?
        .trim();
    let is_numbering = ["", "step", "priority", "task"].contains(&name_key(word).as_str());
    (is_numbering && step.split(" (").next()?.contains(' ')).then_some(step)
}

impl Checkpoint {
    /// What is still to do, the most pressing first.
    pub fn next_steps(&self) -> Vec<Entry> {
        if !self.format.is_lenient {
            return self.open_entries(Role::Next);
        }
        let mut steps =
            self.sections_of(Role::Next).first().map(|section| self.numbered_headings(section)).unwrap_or_default();
        if steps.is_empty() {
            steps = self.open_entries(Role::Next);
        }
        if steps.is_empty() {
            steps = self
                .document
                .items
                .iter()
                .filter(|item| item.checked == Some(false))
                .map(|item| self.item_entry(item))
                .collect();
        }
        steps
    }

    /// Where a section opens with numbered headings, those are its steps, and its items their details.
    fn numbered_headings(&self, section: &Section) -> Vec<Entry> {
        let first_item = self.top_items(section).next().map_or(section.body.end, |item| item.span.start);
        let headings: Vec<_> =
            self.document.headings.iter().filter(|heading| section.body.contains(heading.span.start)).collect();
        let opens_with_one = headings
            .first()
            .is_some_and(|first| first.span.start < first_item && numbered_step(self.raw(first.title)).is_some());
        let ends = headings.iter().skip(1).map(|next| next.span.start).chain([section.body.end]);
        let steps = headings.iter().zip(ends).filter(|_| opens_with_one).filter_map(|(heading, end)| {
            let text = numbered_step(self.shown(heading.title))
                .filter(|step| !step.contains(['✅', '✓']) && !step.starts_with("~~"))?
                .to_owned();
            Some(Entry {
                text,
                content: heading.title,
                span: heading.span.until(end),
                is_resolved: false,
                is_item: false,
            })
        });
        steps.collect()
    }

    /// A free-form file with none of these only shares a name with a handoff.
    pub fn is_about_work(&self) -> bool {
        let has = |role| !self.sections_of(role).is_empty();
        let says_handoff =
            self.title().is_some_and(|title| name_key(self.raw(title)).replace(' ', "").contains("handoff"));
        [Role::Goal, Role::Next, Role::Done, Role::Blocked].into_iter().any(has)
            || says_handoff
            || !self.next_steps().is_empty()
    }

    /// The text of the first heading, if it is not a section's.
    pub fn title(&self) -> Option<Span> {
        let heading = self.document.headings.first()?;
        self.section_at(heading.span.start).is_none_or(|section| section.spec.is_none()).then_some(heading.title)
    }

    /// The title without a leading "Handoff:", if it has enough words about the work.
    fn telling_title(&self, least_words: usize) -> Option<Statement> {
        let title = self.title()?;
        let kind =
            label(&self.text, title).filter(|label| name_key(self.raw(label.name)).split(' ').all(is_generic_word));
        let named = kind.map_or(title, |label| label.value);
        let words =
            name_key(self.raw(named)).split(' ').filter(|word| !word.is_empty() && !is_generic_word(word)).count();
        (words >= least_words).then(|| (self.shown(named).to_owned(), named))
    }

    /// A field, a short fact such as "Branch: main", or a few words that introduce what follows.
    fn is_aside(&self, content: Span) -> bool {
        let written = self.raw(content);
        let is_field = self.fields.iter().any(|field| content.contains(field.name.start));
        let is_short_fact = label(&self.text, content).is_some_and(|label| {
            let is_bookkeeping = name_key(self.raw(label.name)).split(' ').any(|word| BOOKKEEPING.contains(&word));
            is_bookkeeping || (!label.value.is_empty() && self.raw(label.value).split(' ').count() < 3)
        });
        let is_lead_in = written.trim_end_matches('*').ends_with(':') && written.split(' ').count() < 8;
        is_field || is_short_fact || is_lead_in || bold_line(written).is_some_and(|bold| bold.split(' ').count() < 3)
    }

    fn first_statement(&self, body: Span) -> Option<Statement> {
        let lines = self
            .document
            .lines_in(body)
            .iter()
            .filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow));
        let mut lines =
            lines.map(|line| (line, line.content.from(body.start))).filter(|(_, content)| !content.is_empty());
        let (line, content) = lines.find(|(_, content)| !self.format.is_lenient || !self.is_aside(*content))?;
        Some((self.line_text(line, body.start), content))
    }

    /// False for a "Summary" that lies under some other heading, and is about that.
    fn speaks_for_the_file(&self, section: &Section) -> bool {
        let level = |section: &Section| if let Style::Heading(level) = section.style { level } else { usize::MAX };
        let mut earlier = self.sections.iter().take_while(|other| other.head.start < section.head.start);
        !self.format.is_free_form || earlier.all(|other| level(other) >= level(section) || other.role.is_some())
    }

    /// What the work is about, in a line.
    pub fn goal(&self) -> Option<Statement> {
        let of_role = |role, is_strict: bool| {
            let sections =
                self.sections_of(role).into_iter().filter(|section| !is_strict || self.speaks_for_the_file(section));
            sections.into_iter().find_map(|section| self.first_statement(section.body))
        };
        let status = || {
            self.field_of(FieldKind::Status(&[]))
                .filter(|field| field.value.split(' ').count() > 3)
                .map(|field| (self.shown(field.span).to_owned(), field.span))
        };
        let opening = || {
            self.first_statement(Span::new(
                0,
                self.sections
                    .iter()
                    .find(|section| section.role.is_some())
                    .map_or(self.text.len(), |section| section.head.start),
            ))
        };
        let fallback = || {
            (self.telling_title(3).or_else(|| of_role(Role::State, true)).or_else(status))
                .or_else(|| of_role(Role::Goal, false))
                .or_else(|| self.telling_title(2))
                .or_else(opening)
                .or_else(|| of_role(Role::Done, false))
                .or_else(|| self.first_statement(self.own_text()))
        };
        let (text, span) =
            of_role(Role::Goal, true).or_else(|| self.format.convention.is_none().then(fallback).flatten())?;
        Some((shorten(&text, MAX_GOAL_CHARS), span))
    }
}
