//! A checkpoint's title and goal, also where its author used no section for it.

use crate::checkpoint::scanning::path_shape::has_extension;
use crate::checkpoint::{Checkpoint, Section, Style, begins_with_done_mark, placeholders, says_none};
use crate::formats::{FieldKind, Role, is_generic_word};
use crate::lexicon::Concept;
use crate::syntax::date::parse_timestamp;
use crate::syntax::{LineKind, bold_line, halves, heading_keys, label, name_key};
use crate::text::{Span, shorten};

const MAX_GOAL_CHARS: usize = 100;
const MAX_LINES_TRIED: usize = 60;
const MAX_GOAL_SECTIONS: usize = 16;

/// A line of text, and where it stands.
type Statement = (String, Span);

fn is_generic(words: &str) -> bool {
    name_key(words).split(' ').all(|word| word.is_empty() || is_generic_word(word))
}

/// Nothing but paths, or one with a remark.
fn lists_files(line: &str) -> bool {
    let is_path = |word: &str| has_extension(word.trim_matches(|c: char| "`*,;:()".contains(c)));
    let mut words = line.split(' ');
    words.next().is_some_and(is_path)
        && words.next().is_none_or(|word| is_path(word) || !word.starts_with(char::is_alphabetic))
}

/// "This file tracks…" is about the checkpoint, and not about the work.
fn describes_itself(statement: &str) -> bool {
    let key = name_key(statement);
    Concept::SelfReference.strip_from(&key).is_some()
        || Concept::SelfReference.words().any(|words| !words.is_ascii() && key.starts_with(words))
}

/// "Complete", "Tests: green" and "Two commits ahead of origin" are true, and say nothing of what the work is.
fn can_stand_for_the_goal(statement: &str) -> bool {
    let key = name_key(statement);
    let opening = key.split(' ').take(4).collect::<Vec<_>>().join(" ");
    let is_a_fact = label(statement, Span::all(statement)).is_some_and(|label| {
        let name = name_key(label.name.of(statement));
        !label.value.is_empty()
            && name.split(' ').count() <= 3
            && ![Concept::GoalHeading, Concept::StateHeading].iter().any(|names| names.has(&name))
    });
    let prose = name_key(&statement.split('`').step_by(2).collect::<String>());
    let has_words = !prose.is_ascii() || prose.split(' ').filter(|word| !is_generic_word(word)).count() > 1;
    has_words && !is_a_fact && !begins_with_done_mark(statement) && !Concept::GitWord.is_among(&opening)
}

/// "Add retries" of "2026-03-01 (Add retries)" and of "Add retries — 2026-03-01]".
fn without_date(subject: &str) -> &str {
    let subject = subject.trim_end_matches(['*', '=', ' ']);
    if let Some((date, rest)) = subject.split_once(" (")
        && is_generic(date)
    {
        return rest.trim_end_matches(')');
    }
    subject.rsplit_once(" — ").filter(|(_, date)| is_generic(date)).map_or(subject, |(words, _)| words)
}

/// "Add retries" of "Goal: Add retries".
fn without_goal_label((text, span): Statement) -> Statement {
    let named = label(&text, Span::all(&text))
        .filter(|label| !label.value.is_empty() && name_key(label.name.of(&text)) == "goal");
    (named.map_or(text.as_str(), |label| label.value.of(&text)).to_owned(), span)
}

impl Checkpoint {
    /// The text of the first heading, if it is not a section's.
    pub fn title(&self) -> Option<Span> {
        if self.format.is_data {
            return None;
        }
        let heading = self.document.headings.first()?;
        self.section_at(heading.span.start).is_none_or(|section| section.spec.is_none()).then_some(heading.title)
    }

    /// The title without a leading "Handoff:", if it has enough words about the work.
    fn telling_title(&self, least_words: usize) -> Option<Statement> {
        let title = self.title()?;

        let kind = halves(self.raw(title)).filter(|(kind, _)| is_generic(kind));
        let named = kind.map_or(title, |(_, rest)| Span::locate(&self.text, rest));
        // A project's name, such as `shop-web`, is one word.
        let words = self.raw(named).split(' ').filter(|word| !is_generic(word)).count();
        (words >= least_words).then(|| (self.shown(named).to_owned(), named))
    }

    /// In a log whose entries are headed by a date, the subject of the newest.
    fn top_entry(&self) -> Option<Statement> {
        let first =
            || self.document.headings.iter().map(|heading| heading.title).find(|title| Some(*title) != self.title());
        let title = self.log.newest.map(|entry| entry.title).or_else(first)?;
        let (when, subject) = halves(self.shown(title))?;
        let is_entry = self.log.newest.is_some()
            || parse_timestamp(when.trim_start_matches(|c: char| !c.is_ascii_digit())).is_ok();
        let subject = halves(subject).filter(|(date, _)| is_generic(date)).map_or(subject, |(_, rest)| rest);

        (is_entry && subject.split(' ').filter(|word| !is_generic(word)).count() > 1)
            .then(|| (without_date(subject).to_owned(), title))
    }

    /// A field, a short fact such as "Branch: main", or a few words that introduce what follows.
    fn is_aside(&self, content: Span) -> bool {
        let written = self.raw(content);
        let is_field = self.fields.iter().any(|field| content.contains(field.name.start));
        let is_short_fact = label(&self.text, content).is_some_and(|label| {
            let key = name_key(self.raw(label.name));
            let is_bookkeeping = key.split(' ').any(|word| Concept::BookkeepingLabel.has(word));
            let value = self.raw(label.value);
            is_bookkeeping
                || parse_timestamp(value).is_ok()
                || (!value.is_empty()
                    && value.split(' ').count() < 3
                    && value.is_ascii()
                    && !self.raw(label.name).contains(',')
                    && !Concept::GoalHeading.has(&key)
                    && key != "goal")
        });
        let is_lead_in = written.trim_end_matches('*').ends_with([':', '：']);
        is_field
            || is_short_fact
            || is_lead_in
            || describes_itself(written)
            || lists_files(written)
            || says_none(written)
            || !written.contains(char::is_alphabetic)
            || self.log.is_earlier(content.start)
            || placeholders::is_only_placeholder(self, content)
            || bold_line(written).is_some_and(|bold| bold.split(' ').count() < 3)
    }

    fn first_statement(&self, body: Span) -> Option<Statement> {
        let lines = self
            .document
            .lines_in(body)
            .iter()
            .filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow));
        let mut lines =
            lines.map(|line| (line, line.content.from(body.start))).filter(|(_, content)| !content.is_empty());
        if !self.format.is_lenient {
            let (line, content) = lines.next()?;
            return Some((self.line_text(line, body.start), content));
        }
        // A statement may be wrapped, and only its first line shows what it is.
        let paragraphs = self.paragraphs_in(body);
        lines.take(MAX_LINES_TRIED).find_map(|(line, content)| {
            let whole = match self.document.item_of(line).filter(|item| item.span.start >= body.start) {
                Some(item) if item.content == content => self.item_entry(item).text,
                _ => paragraphs.iter().find(|paragraph| paragraph.content == content)?.text.clone(),
            };
            let introduces = whole.trim_end_matches('*').ends_with([':', '：']);
            // What precedes a lead-in in its paragraph may say it all.
            if introduces
                && let Some((sentences, _)) = whole.rsplit_once(". ")
                && !describes_itself(&whole)
            {
                return Some((format!("{sentences}."), content));
            }
            (!introduces && !self.is_aside(content)).then_some((whole, content))
        })
    }

    /// In a section for the goal, a lead-in that says much is the goal's beginning: "Port the importer, by:".
    fn long_lead_in(&self, body: Span) -> Option<Statement> {
        let first = self.paragraphs_in(body).into_iter().next()?;
        let words = first.text.trim_end_matches('*').strip_suffix([':', '：'])?;
        let is_long = words.split(' ').count() > 5 || words.chars().filter(|c| *c >= '\u{2e80}').count() > 8;
        let next = self.first_statement(body.from(first.span.end + 1))?;
        (is_long && !describes_itself(words)).then(|| (format!("{} {}", first.text, next.0), first.content))
    }

    /// "Add retries" of `## Goal: Add retries`.
    fn goal_in_heading(&self, section: &Section) -> Option<Statement> {
        let (name, rest) = halves(self.shown(section.name))?;
        let key = name_key(name);
        let is_goal =
            self.format.is_free_form && (key == "goal" || Concept::GoalHeading.has(&key)) && !key.contains("tl dr");
        (is_goal && rest.split(' ').filter(|word| !is_generic(word)).count() > 1)
            .then(|| (rest.to_owned(), section.name))
    }

    /// False for a "Summary" that lies under some other heading, and is about that.
    fn speaks_for_the_file(&self, section: &Section) -> bool {
        if !self.format.is_free_form {
            return true;
        }
        let level = |section: &Section| if let Style::Heading(level) = section.style { level } else { usize::MAX };
        let mut earlier = self.sections.iter().take_while(|other| other.head.start < section.head.start);
        let earlier_heading = earlier.clone().filter(|other| matches!(other.style, Style::Heading(_))).last();
        let labels_a_step =
            section.style == Style::Label && earlier_heading.is_some_and(|around| around.role == Some(Role::Next));
        let is_standing = Concept::StandingGoalLabel.has(&name_key(self.raw(section.name)));
        !labels_a_step && (is_standing || earlier.all(|other| level(other) >= level(section) || other.role.is_some()))
    }

    /// What the work is about, in a short line.
    pub fn goal(&self) -> Option<Statement> {
        self.first_line_of_goal().map(|(text, span)| (shorten(&text, MAX_GOAL_CHARS), span))
    }

    /// The first line under the goal's heading, whatever it says.
    fn saved_goal(&self) -> Option<Statement> {
        self.sections_of(Role::Goal).into_iter().take(MAX_GOAL_SECTIONS).find_map(|section| {
            let lines = self.document.lines_in(section.body).iter();
            let mut lines =
                lines.filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow));
            let line = lines.find(|line| !line.content.from(section.body.start).is_empty())?;
            Some((self.line_text(line, section.body.start), line.content.from(section.body.start)))
        })
    }

    pub(in crate::checkpoint) fn first_line_of_goal(&self) -> Option<Statement> {
        if self.format.is_native {
            return self.saved_goal();
        } else if let Some(goal) = self.stamp().and_then(|_| self.saved_goal()) {
            return Some(goal);
        }
        let of_role = |role, is_strict: bool| {
            let sections = self.sections_of(role).into_iter().take(MAX_GOAL_SECTIONS);
            sections.filter(|section| !is_strict || self.speaks_for_the_file(section)).find_map(|section| {
                let lead_in = if self.format.is_lenient { self.long_lead_in(section.body) } else { None };
                self.goal_in_heading(section).or(lead_in).or_else(|| self.first_statement(section.body))
            })
        };
        let status = || {
            self.field_of(FieldKind::Status(&[]))
                .filter(|field| {
                    field.value.split(' ').count() > 3
                        && self.section_at(field.span.start).is_none_or(|section| section.role == Some(Role::State))
                })
                .map(|field| (self.shown(field.span).to_owned(), field.span))
        };
        let opening = || {
            self.first_statement(Span::new(
                0,
                self.sections.first().map_or(self.text.len(), |section| section.head.start),
            ))
        };
        let overview = || {
            let is_overview = |section: &&Section| {
                heading_keys(self.raw(section.name)).iter().any(|key| Concept::OverviewHeading.fits(key))
                    && self.speaks_for_the_file(section)
            };
            let section = self.sections.iter().take(MAX_GOAL_SECTIONS).find(is_overview)?;
            let statement = self.long_lead_in(section.body).or_else(|| self.first_statement(section.body));
            statement.filter(|(text, _)| can_stand_for_the_goal(text))
        };
        // A section that only hints at the state, such as "What this is", may tell more than a plain one.
        let state = || {
            let hints = self.sections.iter().filter(|section| section.role == Some(Role::State));
            let sections = self.sections_of(Role::State).into_iter().chain(hints).take(MAX_GOAL_SECTIONS);
            let mut statements = (sections.filter(|section| self.speaks_for_the_file(section)))
                .filter_map(|section| self.long_lead_in(section.body).or_else(|| self.first_statement(section.body)));
            statements.find(|(text, _)| can_stand_for_the_goal(text))
        };
        // Any statement further down may be about anything, so the title is the better answer.
        let fallback = || {
            (self.telling_title(3).or_else(|| self.top_entry()).or_else(overview).or_else(state))
                .or_else(|| self.telling_title(2))
                .or_else(status)
                .or_else(|| opening().filter(|(text, _)| can_stand_for_the_goal(text)))
                .or_else(|| of_role(Role::Goal, false))
                .or_else(|| self.telling_title(1))
                .or_else(|| of_role(Role::State, false).filter(|(text, _)| can_stand_for_the_goal(text)))
        };
        of_role(Role::Goal, true).map(without_goal_label).or_else(fallback)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn handoff(text: &str) -> Checkpoint {
        Checkpoint::read(text, &crate::formats::free_form())
    }

    #[test]
    fn the_goal_of_a_file_without_a_goal_section() {
        for text in [
            "# Handoff — Export in the background\n\nWords.\n",
            "# Handoff: shop-web\n\nThis file is for the next session.\n\n## What the shop is\n\nExport in the background\n",
            "# Handoff\n\n## 2026-03-02 — Export in the background\n\nNo schema change.\n",
            "# Handoff\n\nActualizado: 2026-03-02 por la tarde\n\nExport in the background\n",
            "# Handoff\n\n## State\n\nExport in the\nbackground\n\n## Roadmap\n\n- Goal: sell it all\n",
            "# Handoff\n\n## Goal: Export in the background\n\nSlow.\n",
            "# Handoff\n\n## Task\n\nStatus: completed.\n\n## State\n\nWe did this:\n\n- `a.rs` — new\n- [what was done]\n- Export in the background\n",
            "# State\n\n## Reference\n\n**Current focus:** Export in the background\n\n## Position\n\nStopped at: lunch\n",
            "# Handoff\n\n## Status\n\nTwo commits ahead of origin\n\n## What the shop is\n\nExport in the background\n",
            "# Handoff\n\n## Objective\n\n- Goal: Export in the background\n",
            "# Handoff\n\nGoal (yours): Export in\nthe background\n",
            "# Handoff\n\n## Status\n\nAll tests pass now\n\n## Project\n\nExport in the background\n",
            "# Log\n\n## Session 1: Import it all\n\nA.\n\n## Session 2: Export in the background\n\nB.\n",
        ] {
            assert_eq!(handoff(text).goal().unwrap().0, "Export in the background", "{text}");
        }
    }
}
