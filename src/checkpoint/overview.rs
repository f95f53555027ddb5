//! A checkpoint's goal and next steps, also where its author used no section for them.

use super::entries::is_marked_done;
use super::{Checkpoint, Entry, Section, Style};
use crate::formats::{FieldKind, Role, is_generic_word};
use crate::lexicon::Concept;
use crate::syntax::date::parse_timestamp;
use crate::syntax::{LineKind, bold_line, label, name_key};
use crate::text::{Span, shorten};

const MAX_GOAL_CHARS: usize = 100;
const MAX_GOAL_SECTIONS: usize = 16;

/// A line of text, and where it stands.
type Statement = (String, Span);

/// "Add retries" of `1. Add retries`, `Step 1 — Add retries` or `First: Add retries`. One word, as in
/// `1. Backend`, names a group.
fn titled_step(title: &str) -> Option<&str> {
    let step = without_numbering(title)?;
    step.split(" (").next()?.contains(' ').then_some(step)
}

/// `None` if it has none.
fn without_numbering(title: &str) -> Option<&str> {
    let (word, rest) = title.split_at(title.find(|c: char| c.is_ascii_digit() || c == ':')?);
    let number_end = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '*']);
    let step = number_end.strip_prefix(['.', ')', ':', '—', '–', '-'])?.trim();
    (name_key(word).is_empty() || Concept::StepNumbering.has(&name_key(word))).then_some(step)
}

/// "Add retries" of `**Step 1: Add retries** with a cap`. A step without a number is all title.
pub fn step_title(step: &str) -> &str {
    let Some(rest) = without_numbering(step) else { return step };
    match rest.split_once("**") {
        Some((title, _)) if step.starts_with("**") && !title.is_empty() => title,
        _ => rest,
    }
}

/// A title, cut at its first colon or dash.
fn halves(title: &str) -> Option<(&str, &str)> {
    let cuts = [": ", ":** ", "：", " — ", " – ", " - "].iter().filter_map(|mark| title.split_once(mark));
    cuts.min_by_key(|(first, _)| first.len())
}

/// "This file tracks…" is about the checkpoint, and not about the work.
fn describes_itself(statement: &str) -> bool {
    Concept::SelfReference.strip_from(&name_key(statement)).is_some()
}

impl Checkpoint {
    /// What is still to do, the most pressing first.
    pub fn next_steps(&self) -> Vec<Entry> {
        let mut steps = self.next_steps_with_repeats();
        if self.format.storage.as_ref().is_some_and(|storage| storage.repeats_first_step.is_some())
            && let Some(first) = steps.first().cloned()
        {
            steps.retain(|step| step.span == first.span || step.text != first.text);
        }
        steps
    }

    /// Some formats say the first step twice.
    pub fn next_steps_with_repeats(&self) -> Vec<Entry> {
        if !self.format.is_lenient {
            return self.open_entries(Role::Next);
        }
        let first = self.sections_of(Role::Next).first().copied();
        let mut steps = first.map(|section| self.titled_steps(section)).unwrap_or_default();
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
        first.and_then(|section| self.step_in_heading(section)).into_iter().chain(steps).collect()
    }

    /// "Add retries" of `## Next task: Add retries`.
    fn step_in_heading(&self, section: &Section) -> Option<Entry> {
        let (name, step) = halves(self.shown(section.name))?;
        let is_one = Concept::SingleStepHeading.has(&name_key(name));
        (is_one && step.contains(' ')).then(|| Entry {
            text: step.to_owned(),
            content: section.name,
            span: section.head,
            is_resolved: false,
            is_item: false,
        })
    }

    /// Where a section opens with numbered headings or bold lines, those are its steps, and its items their details.
    fn titled_steps(&self, section: &Section) -> Vec<Entry> {
        self.titled_steps_with_done(section).into_iter().filter(|step| !step.is_resolved).collect()
    }

    pub fn titled_steps_with_done(&self, section: &Section) -> Vec<Entry> {
        let titles: Vec<(Span, Span, &str)> = (self.document.lines_in(section.body).iter())
            .filter(|line| line.item.is_none() && line.is_prose() && line.span.start >= section.body.start)
            .filter_map(|line| {
                let content = self.shown(line.content);
                let bold = || content.strip_prefix("**")?.split_once("**").map(|(bold, _)| bold);
                let title = if line.kind == LineKind::Heading { Some(content) } else { bold() };
                Some((line.span, line.content, titled_step(title?)?))
            })
            .collect();
        let first_item = self.top_items(section).next().map_or(section.body.end, |item| item.span.start);
        if titles.first().is_none_or(|(line, ..)| line.start > first_item) {
            return Vec::new();
        }
        let ends = titles.iter().skip(1).map(|(next, ..)| next.start).chain([section.body.end]);
        let steps = titles.iter().zip(ends).map(|(&(line, content, step), end)| Entry {
            text: step.to_owned(),
            content,
            span: line.until(end),
            is_resolved: is_marked_done(self.raw(content)) || step.starts_with("~~"),
            is_item: false,
        });
        steps.collect()
    }

    /// A free-form file with none of these only shares a name with a handoff.
    pub fn is_about_work(&self) -> bool {
        let is_plain = |section: &Section| self.spec(section).is_some_and(|spec| !spec.is_fallback);
        let has = |role| self.sections_of(role).into_iter().any(is_plain);
        let says_handoff =
            self.title().is_some_and(|title| name_key(self.raw(title)).replace(' ', "").contains("handoff"));
        [Role::Goal, Role::Next, Role::Done, Role::Blocked].into_iter().any(has)
            || says_handoff
            || self.document.items.iter().any(|item| item.checked == Some(false))
    }

    /// The text of the first heading, if it is not a section's.
    pub fn title(&self) -> Option<Span> {
        let heading = self.document.headings.first()?;
        self.section_at(heading.span.start).is_none_or(|section| section.spec.is_none()).then_some(heading.title)
    }

    /// The title without a leading "Handoff:", if it has enough words about the work.
    fn telling_title(&self, least_words: usize) -> Option<Statement> {
        let title = self.title()?;
        let is_generic = |words: &str| name_key(words).split(' ').all(|word| word.is_empty() || is_generic_word(word));
        let kind = halves(self.raw(title)).filter(|(kind, _)| is_generic(kind));
        let named = kind.map_or(title, |(_, rest)| Span::locate(&self.text, rest));
        // A project's name, such as `shop-web`, is one word.
        let words = self.raw(named).split(' ').filter(|word| !is_generic(word)).count();
        (words >= least_words).then(|| (self.shown(named).to_owned(), named))
    }

    /// In a log whose entries are headed by a date, the subject of the one on top.
    fn top_entry(&self) -> Option<Statement> {
        let heading = self.document.headings.iter().find(|heading| Some(heading.title) != self.title())?;
        let (date, subject) = halves(self.shown(heading.title))?;
        let is_entry = parse_timestamp(date.trim_start_matches(|c: char| !c.is_ascii_digit())).is_ok();
        (is_entry && subject.contains(' ')).then(|| (subject.to_owned(), heading.title))
    }

    /// A field, a short fact such as "Branch: main", or a few words that introduce what follows.
    fn is_aside(&self, content: Span) -> bool {
        let written = self.raw(content);
        let is_field = self.fields.iter().any(|field| content.contains(field.name.start));
        let is_short_fact = label(&self.text, content).is_some_and(|label| {
            let is_bookkeeping =
                name_key(self.raw(label.name)).split(' ').any(|word| Concept::BookkeepingLabel.has(word));
            let value = self.raw(label.value);
            is_bookkeeping || parse_timestamp(value).is_ok() || (!value.is_empty() && value.split(' ').count() < 3)
        });
        let is_lead_in = written.trim_end_matches('*').ends_with(':') && written.split(' ').count() < 8;
        is_field
            || is_short_fact
            || is_lead_in
            || describes_itself(written)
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
        let (line, content) = lines.find(|(_, content)| !self.format.is_lenient || !self.is_aside(*content))?;
        Some((self.line_text(line, body.start), content))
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
        !labels_a_step && earlier.all(|other| level(other) >= level(section) || other.role.is_some())
    }

    /// What the work is about, in a short line.
    pub fn goal(&self) -> Option<Statement> {
        self.first_line_of_goal().map(|(text, span)| (shorten(&text, MAX_GOAL_CHARS), span))
    }

    pub(super) fn first_line_of_goal(&self) -> Option<Statement> {
        let of_role = |role, is_strict: bool| {
            let sections = self.sections_of(role).into_iter().take(MAX_GOAL_SECTIONS);
            sections
                .filter(|section| !is_strict || self.speaks_for_the_file(section))
                .find_map(|section| self.first_statement(section.body))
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
            (self.telling_title(3).or_else(|| self.top_entry()).or_else(|| of_role(Role::State, true)).or_else(status))
                .or_else(|| of_role(Role::Goal, false))
                .or_else(|| self.telling_title(2))
                .or_else(opening)
                .or_else(|| of_role(Role::State, false))
                .or_else(|| of_role(Role::Done, false))
                .or_else(|| self.first_statement(self.own_text()))
                .or_else(|| self.telling_title(1))
        };
        of_role(Role::Goal, true).or_else(|| if self.format.is_native { None } else { fallback() })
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
            "# Handoff\n\n## Goal reached\n\nExport in the background\n\n## Roadmap\n\n- Goal: sell it all\n",
        ] {
            assert_eq!(handoff(text).goal().unwrap().0, "Export in the background", "{text}");
        }
    }

    #[test]
    fn the_steps_of_a_file_with_its_own_habits() {
        for (text, steps) in [
            ("## Roadmap\n\n- Add retries\n", &["Add retries"][..]),
            ("## Roadmap\n\n- Sell it\n\n## Next steps\n\n- Add retries\n", &["Add retries"]),
            ("## Next steps\n\n- Add retries\n\n### Build status\n\n- Mend it\n", &["Add retries", "Mend it"]),
            ("## 3. Pendências do dia\n\n- Add retries\n", &["Add retries"]),
            ("## Next steps\n\n### Immediate: Add retries\n\n- a detail\n", &["Add retries"]),
            ("## Next\n\n### Soon\n\n**1. Add retries**\n\n- a detail\n\n**2. Ship it** ✅\n", &["Add retries"]),
            ("## Next steps\n\n1. Test it:\n   ```sh\n   make test\n   ```\n", &["Test it: `make test`"]),
            ("## Next task: Add retries\n\n- a detail\n", &["Add retries", "a detail"]),
            (
                "- State:\n  - Done:\n    - Worker\n  - Next:\n    - Add retries\n- Open questions:\n  - Why\n",
                &["Add retries"],
            ),
            ("## Next.js routes\n\n- /cart\n", &[]),
        ] {
            let found: Vec<String> = handoff(text).next_steps().into_iter().map(|step| step.text).collect();
            assert_eq!(found, steps, "{text}");
        }
    }

    #[test]
    fn a_hint_alone_does_not_make_a_look_alike_a_handoff() {
        assert!(!handoff("# Checkpoints\n\n## Roadmap\n\n- Compress them\n").is_about_work());
    }
}
