//! A checkpoint's next steps, in the many shapes that people give them.

use super::entries::is_marked_done;
use crate::checkpoint::scanning::path_shape::has_extension;
use crate::checkpoint::{Checkpoint, Entry, Section, Style, placeholders};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{Item, Line, LineKind, bold_line, halves, name_key};
use crate::text::Span;
use std::collections::HashMap;

/// "Add retries" of `1. Add retries`, `Step 1 — Add retries` or `First: Add retries`. One word, as in
/// `1. Backend`, names a group.
fn titled_step(title: &str) -> Option<&str> {
    without_numbering(title).filter(|step| has_several_words(step))
}

fn has_several_words(step: &str) -> bool {
    let words = step.split(" (").next().unwrap_or(step);
    words.contains(' ') || words.chars().filter(|c| *c >= '\u{2e80}').count() > 4
}

/// `None` if it has none.
fn without_numbering(title: &str) -> Option<&str> {
    let (word, rest) = title.split_at(title.find(|c: char| c.is_ascii_digit() || c == ':')?);
    let number_end = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '*']);
    let step = number_end.strip_prefix(['.', ')', ':', '—', '–', '-'])?;
    // "9.8" is one number.
    if number_end.starts_with('.') && step.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let step = step.trim();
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

/// "Read `AGENTS.md`", with little else.
fn only_names_reading(step: &str) -> bool {
    let key = name_key(step);
    let Some(rest) = Concept::ReadingVerb.strip_from(&key) else { return false };
    let is_document = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        has_extension(word) && [".md", ".txt", ".json"].iter().any(|end| word.ends_with(end))
    };
    step.split(' ').take(5).any(is_document) || Concept::SelfReference.strip_from(rest).is_some()
}

/// "Last merge: `9f31c0e`" tells where things stand.
fn is_bookkeeping(step: &str) -> bool {
    step.split_once(':').is_some_and(|(name, value)| {
        name_key(name).rsplit(' ').next().is_some_and(|word| Concept::BookkeepingLabel.has(word))
            && value.trim_start_matches(['*', ' ']).starts_with(|c: char| c == '`' || c == '~' || c.is_ascii_digit())
    })
}

/// "Release checklist" is gone through each time. A bare "Checklist" is this work's own.
fn is_routine(heading: &str) -> bool {
    Concept::ChecklistHeading.is_among(heading) && !Concept::BareChecklist.has(heading)
}

impl Checkpoint {
    /// What is still to do, the most pressing first.
    pub fn next_steps(&self) -> Vec<Entry> {
        let mut steps = self.next_steps_with_repeats();
        if self.format.is_free_form || self.format.is_data {
            // Two sections may say the same. Within one, a step that repeats is another step.
            let mut first_places = HashMap::new();
            steps.retain(|step| {
                let place = self.section_at(step.content.start).map(|section| section.head);
                *first_places.entry(step.text.clone()).or_insert(place) == place
            });
        }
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
        let sections = self.sections_of(Role::Next);
        let mut steps: Vec<Entry> = sections.iter().flat_map(|section| self.steps_of(section)).collect();
        if steps.is_empty() {
            steps = self.open_boxes();
        }
        steps.retain(|step| !step.is_resolved && !placeholders::is_only_placeholder(self, step.content));
        // Among guessed steps, a prohibition is a constraint.
        if self.are_steps_guessed() {
            steps.retain(|step| Concept::ProhibitionOpening.strip_from(&name_key(&step.text)).is_none());
        }
        steps
    }

    /// Whether the steps were not found under a name that plainly means them.
    pub fn are_steps_guessed(&self) -> bool {
        let sections = self.sections_of(Role::Next);
        let is_plain = |section: &&Section| self.spec(section).is_some_and(|spec| !spec.is_fallback);
        self.format.is_lenient && !sections.iter().any(is_plain)
    }

    /// Unticked boxes anywhere, but for those of a checklist that is gone through each time.
    pub fn open_boxes(&self) -> Vec<Entry> {
        let headings = &self.document.headings;
        let is_work = |item: &&Item| {
            let above = headings.get(..headings.partition_point(|heading| heading.span.start < item.span.start));
            let section = self.section_at(item.span.start);
            let mut names = above
                .and_then(<[_]>::last)
                .filter(|heading| heading.level > 1)
                .map(|heading| heading.title)
                .into_iter()
                .chain(section.map(|section| section.name));
            item.checked == Some(false)
                && !self.log.is_earlier(item.span.start)
                && section.is_none_or(|section| section.role != Some(Role::Constraints))
                && !names.any(|name| is_routine(&name_key(self.raw(name))))
        };
        self.document.items.iter().filter(is_work).map(|item| self.item_entry(item)).collect()
    }

    pub fn steps_of(&self, section: &Section) -> Vec<Entry> {
        let mut steps = self.titled_steps_with_done(section);
        if steps.is_empty() {
            steps = self.steps_by_part(section);
        }
        // How to get started is the same each time. What was saved as a step stays one, whatever it says.
        let reading =
            steps.iter().take_while(|step| only_names_reading(&step.text) || is_bookkeeping(&step.text)).count();
        if self.written_stamp().is_none() && (reading < steps.len() || reading > 1) {
            steps.drain(..reading);
        }
        self.step_in_heading(section).into_iter().chain(steps).collect()
    }

    /// The line, if it is a heading or a bold line that stands for one.
    fn part_title(&self, line: &Line) -> Option<&str> {
        let content = self.shown(line.content);
        match line.kind {
            LineKind::Heading if !self.format.is_data => Some(content),
            LineKind::Text if line.item.is_none() => bold_line(content),
            _ => None,
        }
    }

    /// A part under a heading of its own may hold a list, a sentence or only a command; or it may be finished.
    fn steps_by_part(&self, section: &Section) -> Vec<Entry> {
        let lines = self.document.lines_in(section.body);
        let titles: Vec<(&Line, &str)> = (lines.iter().filter(|line| line.span.start >= section.body.start))
            .filter_map(|line| Some((line, self.part_title(line)?)))
            .collect();
        let part = |start: usize, end: usize| Section { body: Span::new(start.min(end), end), ..section.clone() };
        let opening = part(section.body.start, titles.first().map_or(section.body.end, |(line, _)| line.span.start));
        let mut steps = self.section_entries(&opening);
        if steps.is_empty() && titles.is_empty() {
            steps.extend(self.command_in(&opening, ""));
        }
        let ends = titles.iter().skip(1).map(|(line, _)| line.span.start).chain([section.body.end]);
        let mut later = Vec::new();
        for (&(line, title), end) in titles.iter().zip(ends) {
            let role = self.format.section_by_heading(title).and_then(|(index, _)| self.format.sections.get(index));
            let role = role.filter(|spec| !spec.is_fallback).and_then(|spec| spec.role);
            if is_marked_done(title)
                || matches!(role, Some(Role::Done | Role::Files | Role::Constraints | Role::Decisions))
            {
                continue;
            }
            let part = part(line.span.end, end);
            let own = Entry {
                text: title.to_owned(),
                content: line.content,
                span: line.span.until(end),
                is_resolved: false,
                is_item: false,
            };
            let mut entries = self.section_entries(&part);
            let is_sentence = line.kind != LineKind::Heading
                && role.is_none()
                && title.split(' ').count() > 3
                && !title.ends_with(':');
            if let Some(step) = titled_step(title) {
                entries = vec![Entry { text: step.to_owned(), ..own }];
            } else if is_sentence {
                entries.retain(|entry| entry.is_item);
                entries.insert(0, Entry { span: line.span, ..own });
            } else if entries.is_empty() {
                entries.extend(self.command_in(&part, title).map(|command| Entry { text: command.text, ..own }));
            }
            later.extend(entries);
        }
        // Above the parts, running text only introduces them.
        if !later.is_empty()
            && !self.spec(section).is_some_and(|spec| spec.is_prose)
            && (section.style != Style::Label || section.head.end != section.body.start)
        {
            steps.retain(|step| step.is_item);
        }
        steps.extend(later);
        steps
    }

    /// For a part that has nothing but code: its first comment or command.
    fn command_in(&self, part: &Section, title: &str) -> Option<Entry> {
        let mut code = self.document.lines_in(part.body).iter().filter(|line| line.kind == LineKind::Code);
        let line = code.find(|line| !line.content.is_empty() && !self.raw(line.content).starts_with(['`', '~']))?;
        let command = self.shown(line.content);
        let words =
            command.strip_prefix("# ").map_or_else(|| format!("`{command}`"), |comment| step_title(comment).to_owned());
        let text = if title.is_empty() { words } else { format!("{}: {words}", title.trim_end_matches(':')) };
        let is_silent = self.statements_in(part.body).is_empty() && !crate::checkpoint::says_none(&text);
        is_silent.then_some(Entry { text, content: line.content, span: line.span, is_resolved: false, is_item: false })
    }

    /// "Add retries" of `## Next task: Add retries`.
    fn step_in_heading(&self, section: &Section) -> Option<Entry> {
        let (name, step) = halves(self.shown(section.name))?;
        let is_one = Concept::SingleStepHeading.fits(&name_key(name));
        (is_one && (step.contains(' ') || !step.is_ascii())).then(|| Entry {
            text: step.to_owned(),
            content: section.name,
            span: section.head,
            is_resolved: is_marked_done(step),
            is_item: false,
        })
    }

    /// Where a section opens with numbered headings or bold lines, those are its steps, and its items their details.
    pub fn titled_steps_with_done(&self, section: &Section) -> Vec<Entry> {
        let numbered: Vec<(Span, Span, &str)> = (self.document.lines_in(section.body).iter())
            .filter(|line| line.item.is_none() && line.is_prose() && line.span.start >= section.body.start)
            .filter_map(|line| {
                let content = self.shown(line.content);
                let bold = || content.strip_prefix("**")?.split_once("**").map(|(bold, _)| bold);
                let title = if line.kind == LineKind::Heading { Some(content) } else { bold() };
                Some((
                    line.span,
                    line.content,
                    without_numbering(title?.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '~'))?,
                ))
            })
            .collect();
        if !numbered.iter().any(|(.., step)| has_several_words(step)) {
            return Vec::new();
        }
        // One word names a group, unless there is nothing in that group.
        let ends = numbered.iter().skip(1).map(|(next, ..)| next.start).chain([self.written_body(section).end]);
        let mut titles = Vec::new();
        for (&(line, content, step), end) in numbered.iter().zip(ends) {
            let stands_alone = self.raw(Span::new(line.end.min(end), end)).trim().is_empty();
            if has_several_words(step) || (stands_alone && !step.is_empty()) {
                titles.push((line, content, step));
            }
        }
        let first_item = self.top_items(section).next().map_or(section.body.end, |item| item.span.start);
        // A numbered part without a title would be lost among those that have one.
        let is_bare = |line: &Line| {
            self.part_title(line).is_some_and(|title| {
                without_numbering(&format!("{title}:")).is_some_and(str::is_empty) && title.ends_with(char::is_numeric)
            })
        };
        if titles.first().is_none_or(|(line, ..)| line.start > first_item)
            || self.document.lines_in(section.body).iter().any(is_bare)
        {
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
}

#[cfg(test)]
mod tests {
    use super::*;

    fn handoff(text: &str) -> Checkpoint {
        Checkpoint::read(text, &crate::formats::free_form())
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
            ("## Recommended next areas\n\n- Add retries\n", &["Add retries"]),
            ("## Next Immediate Task — Add retries\n", &["Add retries"]),
            ("## Next session\n\n1. Read `AGENTS.md`.\n2. Read docs/a.md\n3. Add retries\n", &["Add retries"]),
            ("## Files to read next session\n\n- a.md\n\n## To do\n\n- Add retries\n", &["Add retries"]),
            ("## Done\n\n- a\n\n## Next\n\n### Shipped\n\n- Worker\n\n### Soon\n\n- Add retries\n", &["Add retries"]),
            ("## Next steps\n\n### Now\n\nTest it.\n\n### Next\n\n- Ship it\n", &["Test it.", "Ship it"]),
            ("## Status\n\n### Now\n\nTest it.\n\n### Next\n\n- Ship it\n", &["Ship it", "Test it."]),
            ("## Next\n\n- Worker\n  - [x] a\n  - [x] b\n- Add retries\n", &["Add retries"]),
            (
                "## Next\n\n### Step 1\n\n```sh\nmake db\n```\n\n### Step 2\n\n- Ship it\n",
                &["Step 1: `make db`", "Ship it"],
            ),
            (
                "## Next\n\n### Step 1\n\n```sh\nmake db\n```\n\n### Step 2: Ship it\n",
                &["Step 1: `make db`", "Ship it"],
            ),
            ("```markdown\n# Handoff\n\n## Next\n\n- Add retries\n\n```sh\nmake\n```\n```\n", &["Add retries"]),
            ("## Next\n\nAdd retries\nTest it\nShip it to\nBerlin\n", &["Add retries", "Test it", "Ship it to Berlin"]),
            ("Log\n\nDone\n- Worker\n\nNext steps\n1. Add retries\n", &["Add retries"]),
            ("=== NEXT ===\nAdd retries\n\n=== NOTES ===\nSlow\n", &["Add retries"]),
            ("## Start here\n\n- **Last commit:** `9f31c0e`\n- Add retries\n", &["Add retries"]),
            (
                "## Session 2026-03-01 (task 4)\n\n### Next\n\n- Drop it\n\n## Session 2026-03-01 (task 5)\n\n### Next\n\n- Add retries\n",
                &["Add retries"],
            ),
            ("**Done:**\n- Worker\n**Next steps:**\n- Add retries\nNotes:\n- Slow\n", &["Add retries"]),
            (
                "# Log\n\n[Session 1 — 2026-03-01]\nNEXT:\n- Drop it\n\n[Session 2 — 2026-03-02]\nNEXT:\n- Add retries\n",
                &["Add retries"],
            ),
            ("## Not yet done\n\n- Sell it\n\n## Next sprint tasks\n\n- Add retries\n", &["Add retries", "Sell it"]),
            ("## To do\n\n### Resolved issues\n\n- Worker\n\n### Soon\n\n- Add retries\n", &["Add retries"]),
            (
                "# Log\n\n## 2026-03-04 Export\n\n### Next\n\n- Add retries\n\n# Handoff 2026-03-01\n\n## Next\n\n- Drop it\n",
                &["Add retries"],
            ),
            ("- Any action items for the owner must be in one list:\n  one a line\n", &[]),
            ("## Next\n\n- **Time:** 2 hours\n- Add retries\n", &["Add retries"]),
            ("## Next\n\n### Phase 9.8 is the last\n\n- Add retries\n", &["Add retries"]),
            ("## Release checklist\n\n- [ ] Tag it\n", &[]),
            ("## Next.js routes\n\n- /cart\n", &[]),
        ] {
            let found: Vec<String> = handoff(text).next_steps().into_iter().map(|step| step.text).collect();
            assert_eq!(found, steps, "{text}");
        }
    }
}
