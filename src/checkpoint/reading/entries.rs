//! What a section says, as a list of entries: its items, or else its paragraphs.

use super::nothing::says_none;
use crate::checkpoint::{Checkpoint, Section, Style};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::escape::unescape;
use crate::syntax::{Item, Line, LineKind, data, fence, label, name_key, table_cells};
use crate::text::{Span, is_blank};

#[derive(Clone, Debug)]
pub struct Entry {
    /// On one line, with secrets masked.
    pub text: String,
    /// Its first line's text.
    pub content: Span,
    /// All of it, markers and nested lines included.
    pub span: Span,
    /// Ticked, struck through or marked as done.
    pub is_resolved: bool,
    pub is_item: bool,
}

pub(in crate::checkpoint) const TICKS: [char; 3] = ['✓', '✔', '✅'];

/// Behind an item whose own words would read as a mark that it is done, such as "Show a ✓ when sent".
pub const OPEN_COMMENT: &str = "<!-- open -->";

pub fn is_marked_done(text: &str) -> bool {
    let mut words = text.split(|c: char| is_blank(c) || "*_:()[].,".contains(c)).filter(|word| !word.is_empty());
    let (first, last) = (words.next(), words.next_back());
    let is_mark = |word: Option<&str>| word.is_some_and(|word| Concept::DoneMark.has(word));
    let bare = text.trim_start_matches(['*', '_']).trim_start_matches("TODO:").trim_start();
    let is_tagged = Concept::DoneTag.is_part_of(text);
    (bare.starts_with("~~") && bare.matches("~~").count() > 1)
        || (!text.is_ascii() && text.split('`').step_by(2).any(|prose| prose.contains(TICKS)))
        || ((is_mark(first) || is_mark(last) || is_tagged) && !Concept::NotDoneMark.is_part_of(text))
}

/// Not so in "Show ✅ on success" and "Stop when it is DONE". "✅ merged" says what became of a step.
fn has_mark_beside_its_words(step: &str) -> bool {
    let words: Vec<&str> = step.split(' ').collect();
    let has_condition = words.iter().any(|word| Concept::Condition.has(word));
    let is_in_sentence = |index: usize, word: &str| {
        let before = index.checked_sub(1).and_then(|index| words.get(index)).copied().unwrap_or_default();
        let after = words.get(index + 1).copied().unwrap_or_default().trim_end_matches(['.', ',', ':']);
        let goes_on =
            after.starts_with(char::is_lowercase) && !after.ends_with("ed") && !Concept::FinishedStatus.has(after);
        (word.starts_with(TICKS) && goes_on && (index == 1 || Concept::Filler.has(before)))
            || (has_condition && Concept::DoneMark.has(word.trim_end_matches('.')) && Concept::Filler.has(before))
    };
    let others = words.iter().enumerate().map(|(index, word)| if is_in_sentence(index, word) { "it" } else { word });
    is_marked_done(&others.collect::<Vec<_>>().join(" "))
}

impl Checkpoint {
    /// `text` is that of the entry at `start`.
    fn says_done(&self, text: &str, start: usize) -> bool {
        is_marked_done(text) && (self.role_at(start) != Some(Role::Next) || has_mark_beside_its_words(text))
    }

    /// A line's text within `section`, masked and without its comments.
    pub(in crate::checkpoint) fn line_text(&self, line: &Line, from: usize) -> String {
        let mut span = line.content.from(from);
        if line.kind == LineKind::TableRow {
            let cells = table_cells(&self.text, span).into_iter().map(|cell| self.shown(cell));
            return cells.filter(|cell| cell.contains(char::is_alphabetic)).collect::<Vec<_>>().join(" — ");
        }
        if self.format.is_data {
            return data::unescaped(self.shown(span));
        }
        let mut text = String::new();
        for comment in
            self.document.inlines_in(span).iter().filter(|inline| inline.kind == crate::syntax::InlineKind::Comment)
        {
            text.push_str(self.shown(span.until(comment.span.start)));
            span = span.from(comment.span.end);
        }
        unescape((text + self.shown(span)).trim_matches(is_blank)).replace('\u{a0}', " ")
    }

    pub(super) fn joined<'a>(&self, lines: impl Iterator<Item = &'a Line>, from: usize) -> String {
        lines.map(|line| self.line_text(line, from)).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub fn item_entry(&self, item: &Item) -> Entry {
        let text = self.joined(self.document.own_lines(item), 0);
        // A row's last cell may hold only a mark, which is no part of the text. Among steps any cell may, or a status.
        let is_row = self.document.lines.get(item.lines.start).is_some_and(|line| line.kind == LineKind::TableRow);
        let cells = if is_row { table_cells(&self.text, item.content) } else { Vec::new() };
        let is_done =
            |cell: &Span| self.raw(*cell).starts_with(TICKS) || Concept::FinishedStatus.has(&name_key(self.raw(*cell)));
        let is_ticked = cells.last().is_some_and(|cell| self.raw(*cell).starts_with(TICKS))
            || (cells.iter().any(is_done) && self.role_at(item.content.start) == Some(Role::Next));
        let is_said_open = || {
            self.document.own_lines(item).any(|line| self.raw(line.content).ends_with(OPEN_COMMENT))
                && !self.raw(item.content).starts_with("~~")
        };
        let has_ticked_all = || {
            let mut below = self.document.items_in(item.span.from(item.content.start + 1)).iter().peekable();
            below.peek().is_some() && below.all(|child| child.checked == Some(true))
        };
        let is_resolved = item.checked == Some(true)
            || has_ticked_all()
            || is_ticked
            || (self.says_done(&text, item.content.start) && !is_said_open());
        Entry { text, content: item.content, span: item.span, is_resolved, is_item: true }
    }

    /// The items of `section` that are not nested in another of its items.
    pub fn top_items(&self, section: &Section) -> impl Iterator<Item = &Item> {
        let start = section.body.start;
        let is_top = move |item: &&Item| {
            item.parent
                .and_then(|parent| self.document.items.get(parent))
                .is_none_or(|parent| parent.span.start < start)
        };
        self.document.items_in(section.body).iter().filter(is_top)
    }

    pub fn paragraphs_in(&self, body: Span) -> Vec<Entry> {
        let start = body.start;
        let is_text = |line: &Line| {
            matches!(line.kind, LineKind::Text | LineKind::Item)
                && self.document.item_of(line).is_none_or(|item| item.span.start < start)
        };
        // Lines that each end a sentence, or are each a field, are separate statements.
        let wraps = |above: &Line, line: &Line| {
            is_text(above)
                && is_text(line)
                && !self.raw(above.content).ends_with(['.', '。'])
                && !self.begins_field(above, line)
        };
        let paragraphs = self.document.lines_in(body).chunk_by(wraps).filter_map(|lines| {
            let (first, last) = (lines.first().filter(|line| is_text(line))?, lines.last()?);
            let text = self.joined(lines.iter(), start);
            Some(Entry {
                is_resolved: self.says_done(&text, first.content.start.max(start))
                    && !self.raw(first.content).ends_with(OPEN_COMMENT),
                text,
                content: first.content.from(start),
                span: first.span.until(last.span.end).from(start),
                is_item: false,
            })
        });
        paragraphs.collect()
    }

    /// A colon may also fall early in a line that merely goes on from a full one.
    fn begins_field(&self, above: &Line, line: &Line) -> bool {
        let is_wrapped = self.raw(above.content).len() >= 60
            && label(&self.text, above.content).is_none()
            && self.raw(line.content).starts_with(|c: char| c.is_lowercase() || c == '"');
        label(&self.text, line.content).is_some() && !is_wrapped
    }

    /// Among debt, an item such as "Backend:" only heads the items below it, which then stand for it.
    pub(in crate::checkpoint) fn push_item(&self, item: &Item, role: Option<Role>, entries: &mut Vec<Entry>) {
        let entry = self.item_entry(item);
        let nested = self.document.items_in(item.span.from(item.content.start));
        let is_group = entry.text.trim_end_matches('*').ends_with(':') || self.is_debt_label(&entry.text);
        if is_group && role == Some(Role::Debt) && !entry.is_resolved && !nested.is_empty() {
            let parent = nested.first().and_then(|child| child.parent);
            return entries
                .extend(nested.iter().filter(|child| child.parent == parent).map(|child| self.item_entry(child)));
        }
        let first_open = if is_group && role != Some(Role::Next) {
            nested.iter().map(|child| self.item_entry(child)).find(|child| !child.is_resolved)
        } else {
            None
        };
        // A task has a life of its own below other debt, and below a step that is finished.
        let has_own_tasks = role == Some(Role::Debt) || (role == Some(Role::Next) && entry.is_resolved);
        let is_task = |item: &&Item| {
            item.checked.is_some() || self.raw(item.content).trim_start_matches('~').starts_with("TODO:")
        };

        entries.push(match first_open {
            Some(child) => Entry { text: format!("{} {}", entry.text, child.text), ..entry },
            None => entry,
        });
        if has_own_tasks {
            entries.extend(nested.iter().filter(is_task).map(|task| self.item_entry(task)));
        }
    }

    fn is_debt_label(&self, text: &str) -> bool {
        text.trim_matches(['*', '_']).starts_with('[') && Concept::DebtGroup.has(&name_key(text))
    }

    pub fn section_entries(&self, section: &Section) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.top_items(section).for_each(|item| self.push_item(item, section.role, &mut entries));
        let leads = self.spec(section).is_some_and(|spec| spec.is_prose)
            || (section.style == Style::Label && section.head.end == section.body.start);
        if entries.is_empty() || leads {
            let first_item = entries.first().map_or(usize::MAX, |entry| entry.span.start);
            let is_statement = |entry: &Entry| {
                entry.span.start < first_item
                    && !(first_item < usize::MAX && entry.text.trim_end_matches('*').ends_with(':'))
            };
            entries.splice(..0, self.paragraphs_in(section.body).into_iter().filter(is_statement));
        }
        if section.role == Some(Role::Debt) && entries.iter().any(|entry| entry.is_item) {
            entries
                .extend(self.paragraphs_in(section.body).into_iter().filter(|entry| entry.text.starts_with("TODO:")));
            entries.sort_by_key(|entry| entry.span.start);
            entries.dedup_by_key(|entry| entry.span.start);
        }
        entries.retain(|entry| !says_none(&entry.text) && !self.is_debt_label(&entry.text));
        entries
    }

    /// "Run this:" says little without the code below it, and how things stand is often told by some output.
    pub(in crate::checkpoint) fn with_command(&self, mut entry: Entry, below: Span) -> Entry {
        let is_standing = matches!(self.role_at(entry.content.start), Some(Role::State | Role::Tests));
        if !is_standing && !entry.text.trim_end_matches('*').ends_with(':') {
            return entry;
        }
        let below = self.document.lines_in(below).iter().filter(|line| !line.content.is_empty());
        for line in below.take_while(|line| line.kind == LineKind::Code) {
            let code = self.shown(line.content);
            if fence(code).is_none() {
                entry.text += &format!(" `{code}`");
            }
        }
        entry
    }

    /// The paragraphs of a section, and its items with all that is nested in them.
    pub fn blocks(&self, section: &Section) -> Vec<Entry> {
        let mut blocks = self.paragraphs_in(section.body);
        blocks.extend(self.top_items(section).map(|item| self.item_entry(item)));
        blocks.retain(|block| !says_none(&block.text));
        blocks.sort_by_key(|block| block.span.start);
        blocks
    }

    /// What each line of `span` says, without its markers.
    pub fn line_texts(&self, span: Span) -> Vec<String> {
        let lines = self.document.lines_in(span).iter().filter(|line| line.kind != LineKind::Comment);
        lines.map(|line| self.line_text(line, span.start)).filter(|text| !text.is_empty()).collect()
    }

    /// The entries of every section of this role, without placeholders.
    pub fn entries(&self, role: Role) -> Vec<Entry> {
        let entries = self.sections_of(role).into_iter().flat_map(|section| self.section_entries(section));
        entries.filter(|entry| !crate::checkpoint::placeholders::is_only_placeholder(self, entry.content)).collect()
    }

    pub fn open_entries(&self, role: Role) -> Vec<Entry> {
        self.entries(role).into_iter().filter(|entry| !entry.is_resolved).collect()
    }

    /// In a task list: the unticked boxes, and the plain items that no heading calls done.
    pub fn open_tasks(&self) -> Vec<Entry> {
        let is_open = |item: &&Item| {
            item.checked.map_or_else(
                || item.parent.is_none() && self.role_at(item.span.start) != Some(Role::Done),
                |checked| !checked,
            )
        };
        let entries = self.document.items.iter().filter(is_open).map(|item| self.item_entry(item));
        entries.filter(|entry| !entry.is_resolved && !says_none(&entry.text)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_may_speak_of_a_mark() {
        for text in [
            "Retries ✅ merged",
            "Add retries ✅ in a1b2",
            "Worker is DONE",
            "Fix it: DONE",
            "Show ✓ on success ✅",
            "Ship DONE",
        ] {
            assert!(has_mark_beside_its_words(text), "{text}");
        }
        for text in ["Show ✅ on success", "Replace ✓ with an icon", "Stop when the status is DONE."] {
            assert!(!has_mark_beside_its_words(text), "{text}");
        }
    }

    #[test]
    fn done_is_a_mark_and_not_a_word() {
        for text in [
            "~~Add retries~~",
            "DONE: add retries",
            "Add retries (DONE)",
            "Add retries ✅",
            "TODO: ~~Add retries~~ in a1b2",
        ] {
            assert!(is_marked_done(text), "{text}");
        }
        for text in ["Add retries, not done", "Handle the DONE event", "Retries NOT DONE", "Show a `✓` when sent"] {
            assert!(!is_marked_done(text), "{text}");
        }
    }
}
