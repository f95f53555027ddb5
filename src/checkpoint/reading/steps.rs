//! A checkpoint's next steps: what stands under a heading that plainly means them.

use std::collections::HashSet;

use super::entries::is_marked_done;
use crate::checkpoint::{Checkpoint, Entry, Section, placeholders};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{Line, LineKind, bold_line, name_key};
use crate::text::Span;

/// Titles of one word each, as in `1. Backend`, name groups.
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

impl Checkpoint {
    /// The open steps under every such heading, each once.
    pub fn next_steps(&self) -> Vec<Entry> {
        let mut steps = self.next_steps_with_repeats();
        let may_repeat =
            self.sections_of(Role::Next).iter().any(|section| self.spec(section).is_some_and(|spec| spec.is_prose));
        if may_repeat && let Some(first) = steps.first().cloned() {
            steps.retain(|step| step.span == first.span || step.text != first.text);
        }
        steps
    }

    /// Some formats say the first step twice.
    pub fn next_steps_with_repeats(&self) -> Vec<Entry> {
        if !self.format.is_lenient {
            return self.open_entries(Role::Next);
        }
        let mut steps: Vec<Entry> =
            self.sections_of(Role::Next).into_iter().flat_map(|section| self.steps_of(section)).collect();
        steps.retain(|step| !step.is_resolved && !placeholders::is_only_placeholder(self, step.content));
        steps
    }

    /// Its numbered subheadings, else its items, else its paragraphs.
    fn steps_of(&self, section: &Section) -> Vec<Entry> {
        let titled = self.titled_steps_with_done(section);
        if !titled.is_empty() {
            return titled;
        }
        let lines = self.document.lines_in(section.body).iter().filter(|line| line.span.start >= section.body.start);
        let titles: Vec<(usize, &str)> =
            lines.filter_map(|line| Some((line.span.start, self.part_title(line)?))).collect();
        let (mut steps, others) = (self.section_entries(section), self.items_of_other_lists(section));
        steps.retain(|step| {
            let above = titles.partition_point(|(start, _)| *start <= step.span.start).checked_sub(1);
            above.and_then(|index| titles.get(index)).is_none_or(|(_, title)| self.may_head_steps(title))
                && !others.contains(&step.span.start)
        });
        steps
    }

    /// By their starts. Such a list ends at any other text, and where bullets give way to numbers or the reverse.
    fn items_of_other_lists(&self, section: &Section) -> HashSet<usize> {
        let (mut starts, mut is_other, mut is_numbered) = (HashSet::new(), false, None);
        for line in self.document.lines_in(section.body).iter().filter(|line| line.kind != LineKind::Blank) {
            match self.document.item_of(line) {
                None => (is_other, is_numbered) = (self.leads_to_other_list(line), None),
                Some(item) if is_other && item.parent.is_none() => {
                    let has_number = self.raw(item.span).trim_start().starts_with(char::is_numeric);
                    is_other = *is_numbered.get_or_insert(has_number) == has_number;
                    starts.extend(is_other.then_some(item.span.start));
                }
                Some(_) => {}
            }
        }
        starts
    }

    /// Such as "Do not:" or "Done:", on a line of its own among the steps.
    pub fn leads_to_other_list(&self, line: &Line) -> bool {
        let lead_in =
            self.shown(line.content).strip_suffix(':').filter(|_| line.kind == LineKind::Text && line.item.is_none());
        lead_in.is_some_and(|words| {
            [Concept::ProhibitionOpening, Concept::FinishedStatus].iter().any(|concept| concept.has(&name_key(words)))
        })
    }

    pub(super) fn role_of_title(&self, title: &str) -> Option<Role> {
        self.format.sections.get(self.format.section_by_heading(title)?.0)?.role
    }

    /// Not so "Shipped", "Files to read" or "Why in this order?".
    pub(super) fn may_head_steps(&self, title: &str) -> bool {
        let is_of_another_role =
            matches!(self.role_of_title(title), Some(Role::Done | Role::Files | Role::Constraints | Role::Decisions));
        !is_marked_done(title) && !title.ends_with('?') && !is_of_another_role
    }

    /// The line, if it is a heading or a bold line that stands for one.
    pub(super) fn part_title(&self, line: &Line) -> Option<&str> {
        let content = self.shown(line.content);
        match line.kind {
            LineKind::Heading if !self.format.is_data => Some(content),
            LineKind::Text if line.item.is_none() => bold_line(content),
            _ => None,
        }
    }

    /// A step on its first line, and below that all that is nested in it, as written.
    pub fn whole_step(&self, step: &Entry) -> String {
        let lines = self.document.lines_in(step.span);
        let Some(first) = lines.first().filter(|_| !self.format.is_data) else { return step.text.clone() };
        let is_own_text = |line: &&Line| {
            first.kind != LineKind::Heading
                && line.item == first.item
                && matches!(line.kind, LineKind::Text | LineKind::Blank)
                && (step.is_item || step.text.contains(&self.line_text(line, step.span.start)))
        };
        let opening = 1 + lines.iter().skip(1).take_while(is_own_text).count();
        let (own, nested) = lines.split_at(opening);
        let mut text = if step.is_item && !nested.is_empty() { self.joined(own.iter(), 0) } else { step.text.clone() };
        let indent = if step.is_item { first.content.start - first.span.start } else { 0 };
        let written: Vec<&str> = (nested.iter())
            .filter(|line| {
                !matches!(line.kind, LineKind::Blank | LineKind::Comment | LineKind::Rule)
                    && !self.is_private(line.span.start)
            })
            .map(|line| self.shown(line.span.until(line.span.end.min(step.span.end))).trim_end())
            .collect();
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let indent = written.iter().map(|line| depth(line)).fold(indent, usize::min);
        for line in written {
            text += &format!("\n{}", line.get(indent..).unwrap_or(line));
        }
        text
    }

    /// Where a section opens with numbered headings or bold lines, those are its steps, and its items their details.
    pub fn titled_steps_with_done(&self, section: &Section) -> Vec<Entry> {
        let numbered: Vec<(Span, Span, &str)> = (self.document.lines_in(section.body).iter())
            .filter(|line| line.item.is_none() && line.is_prose() && line.span.start >= section.body.start)
            .filter_map(|line| {
                let content = self.shown(line.content);
                let bold =
                    || content.trim_start_matches("~~").strip_prefix("**")?.split_once("**").map(|(bold, _)| bold);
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
        let titles: Vec<_> = numbered.into_iter().filter(|(.., step)| !step.is_empty()).collect();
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

    fn steps(text: &str) -> Vec<String> {
        let handoff = handoff(text);
        let steps = if handoff.why_no_steps().is_none() { handoff.next_steps() } else { Vec::new() };
        steps.iter().map(|step| handoff.whole_step(step)).collect()
    }

    #[test]
    fn one_plain_heading_gives_steps() {
        for text in [
            "## Roadmap\n\n- Sell it\n\n## 3. Recommended next steps\n\n- Add retries\n",
            "## Next steps (completed)\n\n- Worker\n\n## To do\n\n- Add retries\n",
            "## Pending PRs merged\n\n- Worker\n\n## Next\n\nAdd\nretries\n",
            "## Next\n\n### Shipped\n\n- Worker\n\n### Soon\n\n- Add retries\n",
            "## Next\n\n- Add retries\n\nDo not:\n- push to main\n\n### Already done\n\n- Worker\n",
            "## Next\n\n- ~~Worker~~\n\nNever:\n- push to main\n\nThen:\n- Add retries\n",
            "## Next\n\nDone with the parser, now:\n\n- Add retries\n",
            "## Next\n\n1. ~~Worker~~\n\nDo not:\n- push to main\n\n2. Add retries\n",
            "## Next\n\n- Worker\n  - [x] a\n  - [x] b\n- Add retries\n",
            "## Next\n\n| Step | State |\n|---|---|\n| Worker | Done |\n| Add retries | |\n",
            "- State:\n  - Done:\n    - Worker\n  - Next:\n    - Add retries\n- Open questions:\n  - Why\n",
            "```markdown\n# Handoff\n\n## Next\n\n- Add retries\n\n```sh\nmake\n```\n```\n",
            "Log\n\nDone\n- Worker\n\nNext steps\n1. Add retries\n",
            "=== NEXT ===\nAdd retries\n\n=== NOTES ===\nSlow\n",
            "**Done:**\n- Worker\n**Next steps:**\n- Add retries\nNotes:\n- Slow\n",
            "# Log\n\n[Session 1 — 2026-03-01]\nNEXT:\n- Drop it\n\n[Session 2 — 2026-03-02]\nNEXT:\n- Add retries\n",
            "## To do\n\n- Drop it\n\n## 2026-03-01\n\nBegan.\n\n## 2026-03-02\n\n### Next\n\n- Add retries\n",
            "# Log\n\n## 2026-03-04 Export\n\n### Next\n\n- Add retries\n\n# Handoff 2026-03-01\n\n## Next\n\n- Drop it\n",
        ] {
            assert_eq!(steps(text), ["Add retries"], "{text}");
        }
    }

    #[test]
    fn anything_less_plain_gives_none() {
        for text in [
            "## Roadmap\n\n- Sell it\n",
            "## Pending PRs merged\n\n- Worker\n",
            "## Next.js routes\n\n- /cart\n",
            "# Shop\n\n**Next:** Sell it\n\n## Options\n\n- Add retries\n",
            "# Shop\n\n## Import\n\n### Next\n\n- Sell it\n\n## Export\n",
            "## Next\n\nSet up the timer.\n\nIt then:\n\n- runs daily\n",
            "## Next steps\n\n### Add eviction\nUse LRU.\n\n### Write the docs\n",
            "## Next steps\n\n### 1. Benchmark\nOn two cores.\n\n### 2. Release\nAsk first.\n",
            "## ~~Next steps~~\n\n- Sell it\n",
            "## Previous next steps\n\n- Sell it\n",
            "## Next steps\n\nDo NOT do these:\n\n- Sell it\n",
            "## Release\n\n- [ ] Tag it\n",
            "## Next steps\n\n```sh\n# Build it\nmake\n```\n",
            "## Done\n\n### Next steps (round 2)\n\n- Sell it\n\n## Next steps\n\n- Add retries\n",
            "## To do\n\n- Sell it\n\n## Next steps\n\n- Add retries\n",
            "## Import\n\n### Next\n\n- Drop it\n\n## Done\n\n### Next\n\n- Add retries\n",
        ] {
            assert_eq!(steps(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_step_has_all_that_is_nested_in_it() {
        for (text, step) in [
            ("- Backend\n  - Add retries\n    - twice\n  - Ship", "Backend\n- Add retries\n  - twice\n- Ship"),
            (
                "1. Test\n   it:\n   ```sh\n   make\n   make test\n   ```\n   Then rest.",
                "Test it:\n```sh\nmake\nmake test\n```\nThen rest.",
            ),
            ("### 1. Add retries ✅\n\n### 2. Release\n\nTag it.", "Release\nTag it."),
            (
                "### 1. Add retries\n\nWith a cap.\n\n- of five\n\n### 2. Ship it ✅",
                "Add retries\nWith a cap.\n- of five",
            ),
        ] {
            assert_eq!(steps(&format!("## Next\n\n{text}\n")), [step]);
        }
    }
}
