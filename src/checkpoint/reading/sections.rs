//! Divides a document into its format's sections.

use std::collections::HashSet;

use super::log::Log;
use crate::formats::{Format, Requirement, Role, SectionMatch, SectionSpec};
use crate::syntax::{Document, Heading, Item, Line, LineKind, bold_line, heading_keys, label};
use crate::text::{Span, next_line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Heading(usize),
    Tag {
        closed: bool,
    },
    /// A bold line or a `Label:` that stands for a heading.
    Label,
    /// The rest of a section, behind one that was nested in it.
    Continued,
}

/// Sections never overlap, and come in the order of the file.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its index among the format's sections, if it is one of them.
    pub spec: Option<usize>,
    /// Which of that section's names it goes by.
    pub alias: usize,
    pub role: Option<Role>,
    pub style: Style,
    pub name: Span,
    /// The heading or the opening tag.
    pub head: Span,
    pub body: Span,
    /// Behind the closing tag, if there is one.
    pub end: usize,
}

/// Below every heading, so that any of them ends such a section.
const LABEL_LEVEL: usize = 7;

/// Something that may begin a section.
struct Mark {
    level: usize,
    found: Option<SectionMatch>,
    style: Style,
    name: Span,
    head: Span,
    body_start: usize,
    /// Where its body and the whole of it end at the latest.
    limit: Option<(usize, usize)>,
}

pub fn find(text: &str, document: &Document, format: &Format, log: &Log) -> Vec<Section> {
    let finder = Finder { text, document, format, log };
    let mut marks = finder.tags_and_headings();
    marks.retain(|mark| !log.is_earlier(mark.head.start));
    if let Some(quotation) = marks.iter().position(|mark| finder.spec(mark).is_some_and(|spec| spec.is_quotation)) {
        marks.truncate(quotation + 1);
    }
    let mut marks = finder.without_nested(marks);
    let named: HashSet<usize> = marks.iter().filter_map(|mark| Some(mark.found?.0)).collect();
    let labels = finder.labels(&marks, named);
    if !labels.is_empty() || !log.earlier.is_empty() {
        marks.extend(labels);
        marks = finder.with_earlier_entries(marks);
    }
    finder.sections(&marks)
}

struct Finder<'a> {
    text: &'a str,
    document: &'a Document,
    format: &'a Format,
    log: &'a Log,
}

impl Finder<'_> {
    fn spec(&self, mark: &Mark) -> Option<&SectionSpec> {
        self.format.sections.get(mark.found?.0)
    }

    fn tags_and_headings(&self) -> Vec<Mark> {
        let Self { text, document, format, .. } = *self;
        let mut marks: Vec<Mark> = document
            .tags
            .iter()
            .map(|tag| Mark {
                level: 0,
                found: format.section_by_key(&tag.key),
                style: Style::Tag { closed: tag.closing.is_some() },
                name: tag.name,
                head: tag.opening,
                body_start: tag.body.start,
                limit: Some((
                    tag.body.end,
                    tag.closing
                        .filter(|closing| closing.start <= tag.body.end)
                        .map_or(tag.body.end, |closing| closing.end),
                )),
            })
            .collect();
        let in_closed_tag = |heading: &Heading| {
            let before = document.tags.partition_point(|tag| tag.opening.start < heading.span.start);
            document
                .tags
                .get(before.wrapping_sub(1))
                .is_some_and(|tag| tag.closing.is_some() && tag.body.contains(heading.span.start))
        };
        let uses_hashes = document.headings.iter().any(|heading| !heading.underlined);
        let headings = || document.headings.iter().filter(|heading| !heading.contained && !in_closed_tag(heading));
        for (index, heading) in headings().enumerate() {
            let is_title = index == 0 && heading.level == 1 && headings().skip(1).take(64).all(|other| other.level > 1);
            let title = heading.title.of(text);
            let found = if !is_title {
                // A rule of `=` or a line of text may stand right above an underlined title.
                format.section_by_heading(title.lines().next_back().unwrap_or(title))
            } else if format.is_lenient {
                // gsd opens with its constraints.
                let is_plain = |found: &SectionMatch| {
                    let spec = format.sections.get(found.0);
                    spec.is_some_and(|spec| spec.role == Some(Role::Constraints) && !format.is_free_form)
                };
                format.section_by_heading(title).filter(is_plain)
            } else {
                heading_keys(title).first().and_then(|key| format.section_by_key(key))
            };
            // `---` below a paragraph is meant as a rule more often than as a heading.
            let is_accident = heading.underlined && uses_hashes;
            if found.is_some() || !(is_title || is_accident || (index == 0 && heading.level == 1)) {
                let body_start =
                    if format.is_data { heading.span.end } else { next_line_start(text, heading.span.end) };
                marks.push(Mark {
                    level: heading.level,
                    found,
                    style: Style::Heading(heading.level),
                    name: heading.title,
                    head: heading.span,
                    body_start,
                    limit: None,
                });
            }
        }
        marks.sort_by_key(|mark| mark.head.start);
        marks
    }

    /// Each earlier entry of a log is one section without a role, so that nothing reads it and no edit replaces it.
    fn with_earlier_entries(&self, mut marks: Vec<Mark>) -> Vec<Mark> {
        for entry in &self.log.earlier {
            let head = self.document.line_at(entry.title.start).map_or(entry.title, |line| line.span);
            let body_start = next_line_start(self.text, head.end);
            let style = Style::Heading(entry.level.min(6));
            marks.push(Mark {
                level: entry.level,
                found: None,
                style,
                name: entry.title,
                head,
                body_start,
                limit: None,
            });
        }
        // Behind an earlier entry, a newer one that was nested in a section would be taken for more of it.
        if let Some(newest) = self.log.newest
            && !marks.iter().any(|mark| mark.head.start == newest.span.start)
            && self.log.is_earlier(newest.span.start.saturating_sub(1))
        {
            let head = self.document.line_at(newest.title.start).map_or(newest.title, |line| line.span);
            let (style, body_start) = (Style::Heading(newest.level.min(6)), next_line_start(self.text, head.end));
            marks.push(Mark {
                level: newest.level,
                found: None,
                style,
                name: newest.title,
                head,
                body_start,
                limit: None,
            });
        }
        marks.sort_by_key(|mark| mark.head.start);
        marks
    }

    /// Whether a nested heading or a label may open this section.
    fn may_stand_nested(&self, spec: &SectionSpec) -> bool {
        spec.requirement != Requirement::Extra || self.format.is_lenient
    }

    /// A deeper heading belongs to the section around it, unless it names a section found nowhere else.
    fn without_nested(&self, marks: Vec<Mark>) -> Vec<Mark> {
        let mut around: Option<usize> = None;
        let mut outer_of = Vec::with_capacity(marks.len());
        for (index, mark) in marks.iter().enumerate() {
            let is_quotation = self.spec(mark).is_some_and(|spec| spec.is_quotation);
            let encloses = |outer: &Mark| {
                outer.level < mark.level && outer.limit.is_none_or(|(end, _)| mark.head.start < end) && !is_quotation
            };
            let outer = around.filter(|&outer| marks.get(outer).is_some_and(encloses));
            around = outer.or(Some(index));
            outer_of.push(outer);
        }
        let mut taken: HashSet<usize> = marks
            .iter()
            .zip(&outer_of)
            .filter(|(_, outer)| outer.is_none())
            .filter_map(|(mark, _)| Some(mark.found?.0))
            .collect();
        let mut kept = Vec::new();
        let mut promoted_level = None;
        let mut goal: Option<(usize, usize)> = None;
        let mut outer: Option<(Option<SectionMatch>, Span, bool)> = None;
        for (mark, is_nested) in marks.into_iter().zip(outer_of.iter().map(Option::is_some)) {
            let (true, Some((outer_found, outer_name, is_sealed))) = (is_nested, outer) else {
                outer = Some((mark.found, mark.name, self.spec(&mark).is_some_and(|spec| spec.is_private)));
                promoted_level = None;
                let holds_sections = self.format.storage.as_ref().is_some_and(|storage| storage.nests_extras)
                    && self.spec(&mark).is_some_and(|spec| spec.role == Some(Role::Goal));
                goal = holds_sections.then_some((mark.level, mark.body_start));
                kept.push(mark);
                continue;
            };
            // A heading that opens the goal is a part of it.
            if let Some((level, body_start)) = goal
                && mark.level == level + 1
                && self.spec(&mark).is_none_or(|spec| spec.requirement == Requirement::Extra)
                && !Span::new(body_start, mark.head.start).trim(self.text).is_empty()
            {
                kept.push(mark);
                continue;
            }
            let names_new_section = mark.found.is_some_and(|(index, _)| {
                // Where names are only conventions, one under an unknown heading counts even a second time.
                let is_repeatable = self.format.is_lenient
                    && outer_found.is_none()
                    && self.spec(&mark).is_some_and(|spec| spec.requirement == Requirement::Extra);
                // No list of steps may go unseen, or another would pass for the only one.
                let role_of = |found: Option<SectionMatch>| self.format.sections.get(found?.0)?.role;
                let lists_steps = self.format.is_free_form
                    && role_of(mark.found) == Some(Role::Next)
                    && role_of(outer_found) != Some(Role::Next);
                !is_sealed
                    && self.spec(&mark).is_some_and(|spec| self.may_stand_nested(spec))
                    && (taken.insert(index) || is_repeatable || lists_steps)
            });
            if names_new_section {
                promoted_level = Some(mark.level);
                kept.push(mark);
            } else if promoted_level.take_if(|level| mark.level <= *level).is_some() {
                let start = mark.head.start;
                kept.push(Mark {
                    found: outer_found,
                    style: Style::Continued,
                    name: outer_name,
                    head: Span::at(start),
                    body_start: start,
                    ..mark
                });
            }
        }
        kept
    }

    /// Bold lines, and in a free-form file `Label:` lines, that name a section which no heading names.
    fn labels(&self, marks: &[Mark], mut named: HashSet<usize>) -> Vec<Mark> {
        let mut labels: Vec<Mark> = Vec::new();
        for line in self
            .document
            .lines
            .iter()
            .filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item) && !line.quoted)
        {
            if self.log.is_earlier(line.span.start) || self.format.is_data {
                continue;
            }
            let Some((name, value)) = self.label_on(line) else { continue };
            let around = marks.get(marks.partition_point(|mark| mark.head.start <= line.span.start).wrapping_sub(1));
            let is_sealed = around.is_some_and(|mark| {
                let keeps_its_items = |spec: &SectionSpec| {
                    self.format.is_lenient && matches!(spec.role, Some(Role::Next | Role::Debt | Role::Decisions))
                };
                let in_closed_tag = mark.style == Style::Tag { closed: true }
                    && mark.limit.is_some_and(|(end, _)| line.span.start < end);
                in_closed_tag
                    || self.spec(mark).is_some_and(|spec| spec.is_private || spec.is_quotation || keeps_its_items(spec))
            });
            // A sentence that ends in a colon may hold a section's name by chance.
            let is_sentence = name.of(self.text).split(' ').count() > 8 && !line.content.of(self.text).starts_with('*');
            let found = if value.is_empty() && is_sentence {
                None
            } else if value.is_empty() {
                self.format.section_by_heading(name.of(self.text))
            } else {
                heading_keys(name.of(self.text)).iter().find_map(|key| self.format.section_by_key(key))
            };
            let found = found.filter(|&(index, _)| {
                !is_sealed
                    && self.format.sections.get(index).is_some_and(|spec| self.may_stand_nested(spec))
                    // "Warning: …" is a statement, which needs its label.
                    && (value.is_empty() || self.format.sections.get(index).is_some_and(|spec| spec.role != Some(Role::Constraints)))
                    && !named.contains(&index)
            });
            // A free-form file may have a label twice.
            if !self.format.is_free_form {
                named.extend(found.map(|(index, _)| index));
            }
            let follows_label = labels.last().is_some_and(|last| {
                last.limit.is_none() && around.is_none_or(|mark| mark.head.start < last.head.start)
            });
            if found.is_none()
                && !(self.format.is_free_form && follows_label && value.is_empty() && line.item.is_none())
            {
                continue;
            }
            let end = self
                .document
                .item_of(line)
                .map(|item| item.span.end)
                .or((!value.is_empty()).then(|| self.end_of_wrapped(line)));
            let body_start = if value.is_empty() { next_line_start(self.text, line.span.end) } else { value.start };
            let head = line.span.until(body_start.min(line.span.end));
            labels.push(Mark {
                level: LABEL_LEVEL,
                found,
                style: Style::Label,
                name,
                head,
                body_start,
                limit: end.map(|end| (end, end)),
            });
        }
        labels
    }

    /// The end of a line, or of the last line that goes on with its sentence.
    fn end_of_wrapped(&self, line: &Line) -> usize {
        let below = self.document.lines.get(self.document.line_range(line.span).end..).unwrap_or_default();
        let goes_on = |next: &&Line| {
            next.kind == LineKind::Text
                && next.content.of(self.text).starts_with(|c: char| c.is_lowercase() || c == '`')
                && label(self.text, next.content).is_none()
        };
        below.iter().take_while(goes_on).last().unwrap_or(line).span.end
    }

    fn label_on(&self, line: &Line) -> Option<(Span, Span)> {
        // A ledger nests "Done:", "Now:" and "Next:" under a bare "State:".
        let is_bare_state = |parent: &Item| {
            let name = label(self.text, parent.content).filter(|label| label.value.is_empty());
            let found = name.and_then(|label| self.format.section_by_heading(label.name.of(self.text)));
            found.and_then(|(index, _)| self.format.sections.get(index)?.role) == Some(Role::State)
        };
        let is_top_item = || {
            line.kind == LineKind::Item
                && self.document.item_of(line).is_some_and(|item| {
                    item.parent.is_none_or(|parent| self.document.items.get(parent).is_some_and(is_bare_state))
                })
        };
        let bold = if line.item.is_none() { bold_line(line.content.of(self.text)) } else { None };
        let labelled = || {
            if !self.format.is_free_form {
                return None;
            }
            let label = label(self.text, line.content)?;
            (line.item.is_none() || is_top_item()).then_some(label)
        };
        match bold {
            Some(name) if labelled().is_none_or(|label| label.value.is_empty()) => {
                Some((Span::locate(self.text, name), Span::default()))
            }
            _ => labelled()
                .map(|label| (label.name, label.value))
                .or_else(|| Some((self.plain_title(line)?, Span::default()))),
        }
    }

    /// In a file without Markdown's headings: `=== NEXT ===`, or a few words above a list.
    fn plain_title(&self, line: &Line) -> Option<Span> {
        let uses_hashes = || self.document.headings.iter().any(|heading| !heading.underlined && heading.level > 1);
        let written = line.content.of(self.text);
        if !self.format.is_free_form || line.item.is_some() || written.len() > 60 || written.ends_with(['.', ',']) {
            return None;
        }
        let name = line.content.trim_by(self.text, |c| "=-*─━[] ".contains(c));
        let mut below = self.document.lines.get(self.document.line_range(line.span).end..)?.iter();
        let heads_list =
            below.find(|line| line.kind != LineKind::Blank).is_some_and(|line| line.kind == LineKind::Item);
        let is_marked = name.len() + 4 <= written.len()
            || (written.contains(char::is_uppercase) && !written.contains(char::is_lowercase));
        (!name.is_empty() && (is_marked || (heads_list && written.split(' ').count() <= 4)) && !uses_hashes())
            .then_some(name)
    }

    fn sections(&self, marks: &[Mark]) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::with_capacity(marks.len());
        let mut outer: Option<Section> = None;
        for (index, mark) in marks.iter().enumerate() {
            let next = marks.get(index + 1).map_or(self.text.len(), |next| next.head.start);
            let (body_end, end) =
                mark.limit.map_or((next, next), |(body_end, end)| (body_end.min(next), end.min(next)));
            let section = Section {
                spec: mark.found.map(|found| found.0),
                alias: mark.found.map_or(0, |found| found.1),
                role: self.spec(mark).and_then(|spec| spec.role),
                style: mark.style,
                name: mark.name,
                head: mark.head,
                body: Span::new(mark.body_start.min(body_end), body_end),
                end,
            };
            let is_interruption = mark.style == Style::Label && mark.limit.is_some();
            if !is_interruption {
                outer = Some(section.clone());
            }
            sections.push(section);
            let rest = Span::new(next_line_start(self.text, end).min(next), next);
            if let Some(outer) = &outer
                && is_interruption
                && !rest.trim(self.text).is_empty()
            {
                sections.push(Section {
                    style: Style::Continued,
                    head: Span::at(rest.start),
                    body: rest,
                    end: next,
                    ..outer.clone()
                });
            }
        }
        sections
    }
}
