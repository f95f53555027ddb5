//! Divides a checkpoint into passages and blocks. Every line goes into one, or is named as left out.

use std::collections::HashMap;

use super::{Block, BlockKind, Omitted, Passage, ShownText};
use crate::checkpoint::{Checkpoint, Conflict, Section, Stamp, Style, is_own_comment, says_none};
use crate::formats::Role;
use crate::syntax::{InlineKind, LineKind, name_key};
use crate::text::{LineIndex, Span, is_blank, line_spans};

/// What the summary has found out about places in the text.
pub struct Remarks {
    /// In the order of the file. A withheld step has no kind.
    pub steps: Vec<(Span, Option<BlockKind>)>,
    /// By the offset of what each is about, in order.
    pub marks: Vec<(usize, String)>,
}

pub fn shown_text(checkpoint: &Checkpoint, conflicts: &[Conflict], remarks: &Remarks) -> ShownText {
    let is_as_written = checkpoint.format.is_lenient;
    let mut splitter = Splitter {
        checkpoint,
        remarks,
        conflicts,
        numbers: LineIndex::new(&checkpoint.text),
        shown: ShownText { is_as_written, ..ShownText::default() },
        section: None,
        owner: None,
        is_apart: false,
        is_omitting: false,
    };
    let hidden = bookkeeping_lines(checkpoint, &splitter.numbers);
    let lines: Vec<Span> = if is_as_written {
        line_spans(&checkpoint.text).collect()
    } else {
        let fields = checkpoint.document.front_matter.iter().flat_map(|front_matter| &front_matter.fields);
        let fields = fields.map(|field| field.name.until(field.span.end));
        fields.chain(checkpoint.document.lines.iter().map(|line| line.span)).collect()
    };
    for line in lines {
        let is_bookkeeping = hidden.get(&splitter.numbers.line_of(line.start)).is_some_and(|end| line.end <= *end);
        if !is_bookkeeping {
            splitter.add_line(line);
        }
    }
    let mut shown = splitter.shown;
    for block in shown.passages.iter_mut().flat_map(|passage| &mut passage.blocks) {
        block.text.truncate(block.text.trim_end().len());
    }
    shown.passages.retain(|passage| is_as_written || passage.content().any(|block| !is_filler(block)));
    shown.fitted_to_its_limit()
}

/// What a save writes into a section that has nothing.
fn is_filler(block: &Block) -> bool {
    says_none(block.text.trim_start_matches(['-', '*', ' ']))
}

/// The lines of the stamp's keys, and of the fields that our own formats declare, each with the offset of its end.
fn bookkeeping_lines(checkpoint: &Checkpoint, numbers: &LineIndex) -> HashMap<usize, usize> {
    let format = &checkpoint.format;
    let has_stamp = !format.labelled_fields && checkpoint.field_by_key("saved").is_some();
    let mut fields: Vec<_> =
        Stamp::KEYS.iter().filter(|_| has_stamp).filter_map(|key| checkpoint.field_by_key(key)).collect();
    if !format.is_lenient {
        fields.extend(format.fields.iter().filter_map(|spec| checkpoint.field(spec)));
        fields.extend(
            ["branch", "commit", "topic"].iter().filter(|_| has_stamp).filter_map(|key| checkpoint.field_by_key(key)),
        );
    }
    let lines = fields.into_iter().map(|field| numbers.line_of(field.name.start));
    lines.map(|number| (number, numbers.line(number).end)).collect()
}

struct Splitter<'a> {
    checkpoint: &'a Checkpoint,
    remarks: &'a Remarks,
    conflicts: &'a [Conflict],
    numbers: LineIndex<'a>,
    shown: ShownText,
    /// Where the section of the last passage begins.
    section: Option<usize>,
    /// The step or the item that the last block holds.
    owner: Option<usize>,
    is_apart: bool,
    /// Nothing has been shown since the last line that was left out.
    is_omitting: bool,
}

impl Splitter<'_> {
    fn add_line(&mut self, mut line: Span) {
        let checkpoint = self.checkpoint;
        let last = line.trim(&checkpoint.text).end.saturating_sub(1).max(line.start);
        let section = checkpoint.section_at(last);
        let is_head = section.is_some_and(|section| line.start < section.body.start && line.end <= section.body.start);
        if !self.shown.is_as_written {
            line = line.from(section.map_or(0, |section| section.body.start));
        }
        let text = self.without_own_comments(line);
        if text.trim_matches(is_blank).is_empty() {
            self.is_apart = true;
            return;
        }
        let steps = &self.remarks.steps;
        let step = steps
            .get(steps.partition_point(|(step, _)| step.end <= line.start))
            .filter(|(step, _)| step.overlaps(line));
        let number = self.numbers.line_of(line.start) + 1;
        if let Some(why) = self.reason_to_omit(line, section, step) {
            // Private notes that say "None" hide nothing.
            if section.is_some_and(|section| section.body.len() < 20 && says_none(checkpoint.raw(section.body).trim()))
            {
                return;
            }
            return self.omit(section, number, why);
        }
        self.enter(section, line);

        let parsed = checkpoint.document.line_at(last);
        let item = parsed.and_then(|parsed| checkpoint.document.item_of(parsed));
        let outermost = std::iter::successors(item, |item| checkpoint.document.items.get(item.parent?)).last();
        let (kind, owner) = match (step, outermost) {
            (Some(&(step, Some(kind))), _) => (kind, Some(step.start)),
            _ if is_head => (BlockKind::Head, None),
            (_, Some(item)) => (BlockKind::Item, Some(item.span.start)),
            _ if parsed.is_some_and(|parsed| parsed.kind == LineKind::Code) => (BlockKind::Code, None),
            _ => (BlockKind::Paragraph, None),
        };
        let mark = self.mark_of(line);
        let (is_apart, was_omitting) = (std::mem::take(&mut self.is_apart), std::mem::take(&mut self.is_omitting));
        let has_same_owner = std::mem::replace(&mut self.owner, owner) == owner;
        let Some(passage) = self.shown.passages.last_mut() else { return };
        let goes_on = has_same_owner && !was_omitting && (!is_apart || owner.is_some());
        match passage.blocks.last_mut().filter(|block| goes_on && block.kind == kind) {
            Some(block) => {
                block.text += &format!("{}\n{mark}{text}", if is_apart { "\n" } else { "" });
                block.end = number;
            }
            None => passage.blocks.push(Block { kind, text, mark, is_apart, start: number, end: number }),
        }
    }

    fn without_own_comments(&self, mut line: Span) -> String {
        let (checkpoint, mut text) = (self.checkpoint, String::new());
        let comments = checkpoint.document.inlines_in(line).iter().filter(|inline| inline.kind == InlineKind::Comment);
        for comment in comments.filter(|comment| is_own_comment(checkpoint.raw(comment.span))) {
            text += checkpoint.shown(line.until(comment.span.start));
            line = line.from(comment.span.end);
        }
        (text + checkpoint.shown(line)).trim_end().to_owned()
    }

    fn reason_to_omit(
        &self,
        line: Span,
        section: Option<&Section>,
        step: Option<&(Span, Option<BlockKind>)>,
    ) -> Option<&'static str> {
        let spec = section.and_then(|section| self.checkpoint.spec(section));
        let conflict = self.conflicts.get(self.conflicts.partition_point(|conflict| conflict.span.end <= line.start));
        if spec.is_some_and(|spec| spec.is_private) || self.checkpoint.is_private(line.end.saturating_sub(1)) {
            Some("private")
        } else if spec.is_some_and(|spec| spec.is_quotation) {
            Some("a copy of an earlier checkpoint")
        } else if conflict.is_some_and(|conflict| conflict.span.overlaps(line)) {
            Some("a merge conflict")
        } else if step.is_some_and(|(_, kind)| kind.is_none()) {
            Some("a suspicious step")
        } else {
            None
        }
    }

    fn omit(&mut self, section: Option<&Section>, number: usize, why: &'static str) {
        let is_public = |section: &&Section| !self.checkpoint.is_private(section.name.start);
        let heading = section.filter(is_public).map(|section| self.checkpoint.quote(section.name));
        match self.shown.omitted.last_mut().filter(|last| self.is_omitting && last.why == why) {
            Some(last) => last.end = number,
            None => self.shown.omitted.push(Omitted { heading, start: number, end: number, why }),
        }
        self.is_omitting = true;
    }

    /// Begins a passage, unless the last one is of this section.
    fn enter(&mut self, section: Option<&Section>, line: Span) {
        let (checkpoint, start) = (self.checkpoint, section.map(|section| section.head.start));
        if std::mem::replace(&mut self.section, start) == start && !self.shown.passages.is_empty() {
            return;
        }
        let role = section.and_then(|section| section.role);
        // "Status: complete" says nothing without the heading above it.
        let stands_alone = section.is_none_or(|section| !matches!(section.style, Style::Label | Style::Continued))
            || matches!(role, Some(Role::Next | Role::Blocked | Role::Decisions | Role::Constraints))
            || self.shown.passages.last().is_none_or(|above| above.is_essential);
        let is_newest = checkpoint.log.newest.is_some_and(|entry| entry.span.contains(line.start));
        let is_opening = self.shown.passages.is_empty() && !checkpoint.log.is_earlier(line.start);
        let mut blocks = Vec::new();
        if let Some(section) = section.filter(|section| !self.shown.is_as_written && section.style != Style::Continued)
        {
            let (text, number) =
                (self.without_own_comments(section.head), self.numbers.line_of(section.head.start) + 1);
            blocks.push(Block {
                kind: BlockKind::Head,
                text,
                mark: String::new(),
                is_apart: true,
                start: number,
                end: number,
            });
        }
        self.shown.passages.push(Passage {
            heading: section.map(|section| checkpoint.quote(section.name)),
            role,
            has_qualifier: section.is_some_and(|section| {
                checkpoint.format.section_by_key(&name_key(checkpoint.raw(section.name))).is_none()
            }),
            is_essential: (role.is_some() && stands_alone) || is_newest || is_opening,
            blocks,
        });
    }

    fn mark_of(&self, line: Span) -> String {
        let marks = &self.remarks.marks;
        let from_here = marks.iter().skip(marks.partition_point(|(offset, _)| *offset < line.start));
        let mut own: Vec<&str> =
            from_here.take_while(|(offset, _)| *offset < line.end).map(|(_, mark)| mark.as_str()).collect();
        own.dedup();
        own.concat()
    }
}
