//! A checkpoint's prose as single statements: the whole goal, the state, and what its reader must not do.

use super::nothing::says_none;
use crate::checkpoint::{Checkpoint, Entry, Style, placeholders};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{TEXT_COMMENT, heading_keys, label, name_key};
use crate::text::Span;

/// Whether a sentence forbids something: it begins with "Do not", or says so with emphasis.
fn forbids(text: &str) -> bool {
    let plain = text.replace(['*', '_'], "");
    let begins_so = |sentence: &str| {
        let key = name_key(sentence);
        Concept::ProhibitionOpening
            .strip_from(&key)
            .is_some_and(|rest| !rest.is_empty() && Concept::NoProhibition.strip_from(rest).is_none())
    };
    Concept::StressedProhibition.is_part_of(&plain)
        || plain.split(". ").flat_map(|sentence| sentence.split([':', ';', '—', '!'])).any(begins_so)
}

fn has_constraint_label(text: &str) -> bool {
    label(text, Span::all(text)).is_some_and(|label| Concept::ConstraintHeading.has(&name_key(label.name.of(text))))
}

fn is_alarm(text: &str) -> bool {
    Concept::Alarm.is_part_of(&text.replace(['*', '_'], ""))
}

/// Whether a statement would be shown as a constraint or as the state, wherever it stands.
pub fn is_warning(text: &str) -> bool {
    forbids(text) || has_constraint_label(text) || is_alarm(text)
}

pub fn is_bookkeeping_label(name: &str) -> bool {
    let labels = [Concept::UpdatedLabel, Concept::WrittenWord, Concept::BranchLabel, Concept::BookkeepingLabel];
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
                || self.is_kept_back(entry.content.start)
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

    /// A save has marked it as meant for its own section, whatever its words are.
    fn is_filed(&self, entry: &Entry) -> bool {
        self.raw(entry.span).contains(TEXT_COMMENT)
    }

    /// In our own formats, what is saved as a note stays out of summaries. Others keep their warnings under that name.
    fn is_kept_back(&self, offset: usize) -> bool {
        self.is_private(offset)
            || self.log.is_earlier(offset)
            || (self.format.is_native && self.role_at(offset) == Some(Role::Notes))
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

    /// The goal uncut: all of its section if it has one, else the paragraph that it begins.
    pub fn whole_goal(&self) -> Vec<Entry> {
        let Some((text, span)) = self.first_line_of_goal() else { return Vec::new() };
        let section = self.section_at(span.start).filter(|section| section.body.contains(span.start));
        let mut statements = self.statements_in(section.map_or(self.own_text(), |section| section.body));
        statements.retain(|entry| entry.span.end > span.start);
        let is_in_a_statement = statements.first().is_some_and(|first| first.span.start <= span.start);
        if !is_in_a_statement
            || (self.format.is_lenient && section.is_none_or(|section| section.role != Some(Role::Goal)))
        {
            return vec![Entry { text, content: span, span, is_resolved: false, is_item: false }];
        }
        if section.is_none_or(|section| section.role != Some(Role::Goal)) {
            statements.truncate(1);
        }
        statements
    }

    /// Constraints and dead ends: what stands under such a heading or label, and each prohibition elsewhere.
    pub fn constraints(&self) -> Vec<Entry> {
        let is_constraint_name =
            |name: Span| heading_keys(self.raw(name)).iter().any(|key| Concept::ConstraintHeading.is_among(key));
        let headings = &self.document.headings;
        let mut stretches: Vec<Span> = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let has_other_role = self.section_at(heading.title.start).is_some_and(|section| {
                section.name == heading.title
                    && !matches!(section.role, None | Some(Role::Notes | Role::Constraints))
                    && self.spec(section).is_some_and(|spec| !spec.is_fallback)
            });
            let is_covered = stretches.last().is_some_and(|last| last.contains(heading.span.start));
            if !is_covered && (index > 0 || heading.level > 1) && !has_other_role && is_constraint_name(heading.title) {
                let next = headings
                    .iter()
                    .skip(index + 1)
                    .find(|other| other.level <= heading.level)
                    .map_or(self.text.len(), |other| other.span.start);
                // The tag around it ends it, and so does the next one.
                let tag = self.document.tags.iter().find(|tag| tag.body.end > heading.span.start);
                let tag_end = tag.map_or(next, |tag| {
                    if tag.body.contains(heading.span.start) { tag.body.end } else { tag.opening.start }
                });
                stretches.push(Span::new(heading.span.end, next.min(tag_end)));
            }
        }
        let is_below_heading = |entry: &Entry| {
            let around = stretches.get(stretches.partition_point(|stretch| stretch.end <= entry.content.start));
            around.is_some_and(|stretch| stretch.contains(entry.content.start))
        };
        let mut statements = self.statements_in(self.own_text());
        statements.retain(|entry| !entry.is_resolved);
        statements.retain_mut(|entry| {
            let section =
                self.section_at(entry.content.start).filter(|section| section.role == Some(Role::Constraints));
            if section.is_some_and(|section| Concept::ReadingHeading.is_among(&name_key(self.raw(section.name)))) {
                entry.text.insert_str(0, "Read first: ");
            }
            let is_in_tag = self.section_at(entry.content.start).is_some_and(|around| {
                matches!(around.style, Style::Tag { .. }) && around.role.is_none() && is_constraint_name(around.name)
            });
            if section.is_some() || is_in_tag || is_below_heading(entry) {
                return true;
            } else if self.is_filed(entry) {
                return false;
            } else if has_constraint_label(&entry.text) {
                return true;
            }
            // Where its section is shown anyway, the sentences before a prohibition need not be repeated.
            let is_shown =
                matches!(self.role_at(entry.content.start), Some(Role::Goal | Role::State | Role::Decisions));
            let lead: usize =
                entry.text.split_inclusive(". ").take_while(|sentence| !forbids(sentence)).map(str::len).sum();
            if is_shown && lead < entry.text.len() {
                entry.text.replace_range(..lead, "");
            }
            forbids(&entry.text)
        });
        statements
    }

    /// Stressed bad news, such as "does NOT compile", wherever it stands.
    pub fn alarms(&self) -> Vec<Entry> {
        let mut statements = self.statements_in(self.own_text());
        statements.retain(|entry| !entry.is_resolved && !self.is_filed(entry) && is_alarm(&entry.text));
        statements
    }
}
