//! A checkpoint's title and goal.

use crate::checkpoint::{Checkpoint, Entry, Section, Style};
use crate::formats::{Role, is_generic_word};
use crate::syntax::{LineKind, halves, name_key};
use crate::text::{Span, shorten};

const MAX_GOAL_CHARS: usize = 100;
const MAX_GOAL_SECTIONS: usize = 16;

/// Such as "Session handoff, March 4", which says nothing about the work.
pub fn is_generic_title(words: &str) -> bool {
    name_key(words).split(' ').all(|word| word.is_empty() || is_generic_word(word))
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

    /// The title without a leading "Handoff:". Our own formats have a section for the goal, and a title of their own.
    fn title_as_goal(&self) -> Option<Span> {
        let title = self.title().filter(|_| !self.format.is_native)?;
        // A heading that has others beside it is that of a section.
        let (first, others) = self.document.headings.split_first()?;
        if first.level > 1 && others.iter().any(|other| other.level <= first.level) {
            return None;
        }
        match halves(self.raw(title)) {
            Some((kind, rest)) if is_generic_title(kind) && !is_generic_title(rest) => {
                Some(Span::locate(&self.text, rest))
            }
            _ => Some(title),
        }
    }

    /// A "Goal" below "Phase 2" is the goal of that phase.
    fn goal_section(&self) -> Option<&Section> {
        let level = |section: &Section| if let Style::Heading(level) = section.style { level } else { usize::MAX };
        let is_of_the_file = |goal: &Section| {
            let earlier = self.sections.iter().take_while(|other| other.head.start < goal.head.start);
            let around = earlier.filter(|other| level(other) < level(goal)).last();
            around.is_none_or(|around| {
                around.role == Some(Role::State) || self.log.newest.is_some_and(|entry| entry.title == around.name)
            })
        };
        let mut goals = self.sections_of(Role::Goal).into_iter().take(MAX_GOAL_SECTIONS);
        goals.find(|goal| self.has_text(goal) && (!self.format.is_free_form || is_of_the_file(goal)))
    }

    /// The beginning of the text under the goal's heading, or else the title.
    pub fn goal(&self) -> Option<(String, Span)> {
        let (text, span) = match self.goal_section() {
            Some(section) => self.opening_of(section)?,
            None => self.title_as_goal().map(|title| (self.shown(title).to_owned(), title))?,
        };
        Some((shorten(&text, MAX_GOAL_CHARS), span))
    }

    /// A save writes a goal's lines as it was given them. Others wrap theirs.
    fn opening_of(&self, section: &Section) -> Option<(String, Span)> {
        if self.format.is_lenient && self.stamp_comment().is_none() {
            return self.blocks(section).into_iter().next().map(|block| (block.text, block.content));
        }
        let (start, mut lines) = (section.body.start, self.document.lines_in(section.body).iter());
        let line = lines.find(|line| {
            matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow)
                && !line.content.from(start).is_empty()
        })?;
        Some((self.line_text(line, start), line.content.from(start)))
    }

    /// The goal uncut.
    pub fn whole_goal(&self) -> Vec<Entry> {
        if let Some(section) = self.goal_section() {
            return self.statements_in(section.body);
        }
        let entry = |span: Span| Entry {
            text: self.shown(span).to_owned(),
            content: span,
            span,
            is_resolved: false,
            is_item: false,
        };
        Vec::from_iter(self.title_as_goal().map(entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goal(text: &str) -> Option<String> {
        Checkpoint::read(text, &crate::formats::free_form()).goal().map(|(goal, _)| goal)
    }

    #[test]
    fn the_goal_stands_under_its_heading_or_is_the_title() {
        for text in [
            "# Handoff\n\n## Objective\n\nExport in the\nbackground\n",
            "# Shop\n\nGoal (yours): Export in\nthe background\n",
            "# Handoff — Export in the background\n\n## State\n\nSlow.\n",
            "# Export in the background\n\n## Phase 2\n\n**Goal:** Sell it all\n",
        ] {
            assert_eq!(goal(text).as_deref(), Some("Export in the background"), "{text}");
        }
    }

    #[test]
    fn nothing_else_stands_in_for_it() {
        assert_eq!(goal("# Handoff\n\n## State\n\nThe worker runs.\n").as_deref(), Some("Handoff"));
        assert_eq!(goal("The worker runs.\n\n## Layout\n\nFlat.\n\n## Habits\n"), None);
    }
}
