//! A Markdown text as classified lines, headings, items and inline spans.

use std::ops::Range;

use super::blocks::{Block, BlockKind, Parser};
use super::front_matter::{self, Field, FrontMatter, YamlError};
use super::inline::{self, Inline, InlineKind};
use super::skeleton;
use super::tags::{self, Tag};
use crate::text::{Span, is_blank, line_spans};

/// A longer stretch of lines is parsed in pieces, which bounds the grammar's memory.
pub(super) const MAX_RUN_LINES: usize = 20_000;
const MAX_FENCE_RECOVERIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Blank,
    Text,
    /// The first line of a list item.
    Item,
    Heading,
    Code,
    Comment,
    /// A thematic break, a heading's underline or a table's delimiter row.
    Rule,
    TableHeader,
    TableRow,
}

/// A line of the body. Where a tag shares a line with text, this is the text alone.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub span: Span,
    /// The text without markers, checkbox and surrounding space.
    pub content: Span,
    pub kind: LineKind,
    /// The innermost item that holds the line.
    pub item: Option<usize>,
    pub quoted: bool,
}

impl Line {
    pub fn is_prose(&self) -> bool {
        !matches!(self.kind, LineKind::Blank | LineKind::Code | LineKind::Comment | LineKind::Rule)
    }
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub level: usize,
    pub title: Span,
    /// The whole heading, with its underline.
    pub span: Span,
    pub underlined: bool,
    /// Inside a list item or a quote.
    pub contained: bool,
}

/// A list item or a table row.
#[derive(Clone, Debug)]
pub struct Item {
    /// Indices of its lines, nested ones included.
    pub lines: Range<usize>,
    pub span: Span,
    /// The text on its first line.
    pub content: Span,
    pub parent: Option<usize>,
    pub checked: Option<bool>,
}

#[derive(Debug, Default)]
pub struct Document {
    pub front_matter: Option<FrontMatter>,
    pub tags: Vec<Tag>,
    pub lines: Vec<Line>,
    pub headings: Vec<Heading>,
    pub items: Vec<Item>,
    pub inlines: Vec<Inline>,
    /// Fenced blocks outside lists and quotes that nothing closes.
    pub unclosed_fences: Vec<Span>,
    /// In JSON or YAML, the keys near the top that have a plain value.
    pub data_fields: Vec<Field>,
    /// Where JSON stops making sense.
    pub data_error: Option<YamlError>,
}

impl Document {
    /// Tags are looked for only if `tag_names` (as `name_key`s) has any.
    pub fn parse(text: &str, tag_names: &[&str], parser: &mut Parser) -> Self {
        let front_matter = front_matter::parse(text);
        let body_start = front_matter.as_ref().map_or(0, |front_matter| front_matter.span.end);
        let mut lines: Vec<Span> = line_spans(text).skip_while(|line| line.start < body_start).collect();
        if let Some(fences) = wrapping_fences(text, &lines) {
            lines.retain(|line| !fences.contains(line));
        }
        let (tags, runs) =
            if tag_names.is_empty() { (Vec::new(), vec![lines]) } else { tags::scan(text, &lines, tag_names) };
        let lines = Vec::with_capacity(runs.iter().map(Vec::len).sum());
        let mut document = Self { front_matter, tags, lines, ..Self::default() };
        let mut builder = Builder { text, parser, document: &mut document };
        for run in &runs {
            // People indent a tag's body, and do not mean a code block by it.
            let indent = if runs.len() > 1 { common_indent(text, run) } else { 0 };
            run.chunks(MAX_RUN_LINES).for_each(|lines| builder.add_run(lines, indent));
        }
        document
    }

    /// Parses lines that do not depend on those before them, and appends them.
    pub(super) fn add_lines(&mut self, text: &str, lines: &[Span], parser: &mut Parser) {
        Builder { text, parser, document: self }.add_run(lines, 0);
    }

    pub fn plain(text: &str) -> Self {
        Self::parse(text, &[], &mut Parser::default())
    }

    /// Indices of the lines that lie in `span`, wholly or in part.
    pub fn line_range(&self, span: Span) -> Range<usize> {
        let first = self.lines.partition_point(|line| {
            line.span.end < span.start || (line.span.end == span.start && !line.span.is_empty())
        });
        first..self.lines.partition_point(|line| line.span.start < span.end).max(first)
    }

    pub fn lines_in(&self, span: Span) -> &[Line] {
        self.lines.get(self.line_range(span)).unwrap_or_default()
    }

    pub fn line_at(&self, offset: usize) -> Option<&Line> {
        self.lines
            .get(self.lines.partition_point(|line| line.span.end < offset))
            .filter(|line| line.span.touches(offset))
    }

    pub fn item_of(&self, line: &Line) -> Option<&Item> {
        self.items.get(line.item?)
    }

    /// The items that begin in `span`, nested ones included.
    pub fn items_in(&self, span: Span) -> &[Item] {
        let position = |offset| self.items.partition_point(|item| item.span.start < offset);
        self.items.get(position(span.start)..position(span.end)).unwrap_or_default()
    }

    /// The prose lines of an item itself, without those of the items nested in it.
    pub fn own_lines(&self, item: &Item) -> impl Iterator<Item = &Line> {
        let lines = self.lines.get(item.lines.clone()).unwrap_or_default();
        let owner = lines.first().and_then(|line| line.item);
        lines.iter().filter(move |line| line.item == owner && line.is_prose())
    }

    pub fn inlines_in(&self, span: Span) -> &[Inline] {
        let first = self.inlines.partition_point(|inline| inline.span.end <= span.start);
        let end = self.inlines.partition_point(|inline| inline.span.start < span.end);
        self.inlines.get(first..end).unwrap_or_default()
    }

    pub fn inline_at(&self, offset: usize) -> Option<&Inline> {
        self.inlines_in(Span::sized(offset, 1)).first()
    }

    /// Whether `offset` is in running text or front matter: not code, a comment or a link's target.
    pub fn is_prose(&self, offset: usize) -> bool {
        match self.line_at(offset) {
            Some(line) => line.is_prose() && self.inline_at(offset).is_none(),
            None => self.front_matter.as_ref().is_some_and(|front_matter| front_matter.span.contains(offset)),
        }
    }

    /// Where it begins.
    pub fn first_comment_in(&self, span: Span) -> Option<usize> {
        self.inlines_in(span).iter().find(|inline| inline.kind == InlineKind::Comment).map(|comment| comment.span.start)
    }

    pub fn comments(&self) -> impl Iterator<Item = &Inline> {
        self.inlines.iter().filter(|inline| inline.kind == InlineKind::Comment)
    }
}

/// Agents like to hand a whole document over inside a fence, and it is saved so.
fn wrapping_fences(text: &str, lines: &[Span]) -> Option<[Span; 2]> {
    let mut written = lines.iter().filter(|line| !line.trim(text).is_empty());
    let opening = written.next()?;
    let (mark, _, language) = skeleton::fence(opening.trim(text).of(text))?;
    // A script begins with a comment too, but has no second level.
    let begins_with_title =
        written.next()?.of(text).starts_with("# ") && written.clone().any(|line| line.of(text).starts_with("## "));
    let is_closing = |line: &&Span| {
        skeleton::fence(line.trim(text).of(text)).is_some_and(|(own, _, info)| own == mark && info.is_empty())
    };
    let closing = match language {
        "markdown" | "md" => written.rev().find(is_closing),
        "" if begins_with_title => written.next_back().filter(is_closing),
        _ => None,
    };
    Some([*opening, *closing?])
}

fn common_indent(text: &str, run: &[Span]) -> usize {
    let lines = run.iter().filter(|line| Span::new(0, line.start).of(text).ends_with(['\n', '\r']));
    let mut indents = lines.filter_map(|line| line.of(text).chars().position(|c| !is_blank(c)));
    // Most bodies are not indented, and show it on their first line.
    match indents.next() {
        None | Some(0) => 0,
        Some(first) => indents.fold(first, usize::min),
    }
}

struct Builder<'a> {
    text: &'a str,
    parser: &'a mut Parser,
    document: &'a mut Document,
}

impl Builder<'_> {
    fn add_run(&mut self, mut spans: &[Span], indent: usize) {
        for recoveries in 0.. {
            let (mut lines, mut blocks) = self.parse_run(spans, indent);
            let resume =
                if recoveries < MAX_FENCE_RECOVERIES { self.heading_in_unclosed_fence(&lines, &blocks) } else { None };
            if let (Some(row), Some(fence)) = (resume, blocks.last_mut()) {
                lines.truncate(row);
                fence.rows.end = row;
            }
            let first = self.document.lines.len();
            self.document.lines.append(&mut lines);
            let first_item = self.document.items.len();
            blocks
                .iter()
                .for_each(|block| self.add_block(block.kind, first + block.rows.start..first + block.rows.end));
            self.find_tables(first, first_item);
            self.find_inlines(first);
            match resume.and_then(|row| spans.get(row..)) {
                Some(rest) => spans = rest,
                None => return,
            }
        }
    }

    fn parse_run(&mut self, spans: &[Span], indent: usize) -> (Vec<Line>, Vec<Block>) {
        let text = self.text;
        let comment_closes = |opening: &str| {
            let rest = Span::all(text).from(Span::locate(text, opening).end).of(text);
            rest.split("<!--").next().is_some_and(|before_next| before_next.contains("-->"))
        };
        let mut skeleton = String::with_capacity(spans.len() * 4);

        let mut to_line = |&span: &Span| {
            let margin =
                span.of(text).chars().take(indent).take_while(|&c| is_blank(c)).map(char::len_utf8).sum::<usize>();
            let shape = skeleton::push_line(span.from(span.start + margin).of(text), &mut skeleton, comment_closes);
            let content = if shape.rest.is_empty() { Span::at(span.end) } else { Span::locate(text, shape.rest) };
            let kind = if content.is_empty() { LineKind::Blank } else { LineKind::Text };
            Line { span, content, kind, item: None, quoted: shape.quoted }
        };
        let lines: Vec<Line> = spans.iter().map(&mut to_line).collect();
        (lines, self.parser.blocks(&skeleton))
    }

    /// A fence that is being typed would hide every later section, so it ends at the next heading.
    fn heading_in_unclosed_fence(&self, lines: &[Line], blocks: &[Block]) -> Option<usize> {
        let fence = blocks
            .last()
            .filter(|block| block.kind == BlockKind::Code { unclosed: true } && lines.len() < MAX_RUN_LINES)?;
        let is_section =
            |line: &Line| skeleton::atx_heading(line.span.of(self.text)).is_some_and(|(level, _)| level > 1);
        fence.rows.clone().skip(1).find(|&row| lines.get(row).is_some_and(is_section))
    }

    fn add_block(&mut self, kind: BlockKind, rows: Range<usize>) {
        let text = self.text;
        let Document { lines, items, headings, unclosed_fences, .. } = &mut *self.document;
        let first_row = rows.start;
        let rows = first_row..rows.end.min(lines.len());
        let Some(lines) = lines.get_mut(rows) else { return };
        let used = lines.iter().rposition(|line| !line.content.is_empty()).map_or(1, |last| last + 1);
        let Some(lines) = lines.get_mut(..used) else { return };
        let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { return };
        let span = first.span.until(last.span.end);
        let contained = first.item.is_some() || first.quoted;
        let mut mark = |kind| lines.iter_mut().for_each(|line| line.kind = kind);
        match kind {
            BlockKind::Item => {
                let (checked, content) = checkbox(text, first.content);
                lines.iter_mut().for_each(|line| line.item = Some(items.len()));
                if let Some(line) = lines.first_mut() {
                    (line.kind, line.content) = (LineKind::Item, content);
                }
                items.push(Item { lines: first_row..first_row + used, span, content, parent: first.item, checked });
            }
            BlockKind::AtxHeading => {
                let Some((level, title)) = skeleton::atx_heading(first.content.of(text)) else { return };
                let unclosed = title.trim_end_matches('#');
                let title = Span::locate(text, if unclosed.ends_with(is_blank) { unclosed } else { title }).trim(text);
                if let Some(line) = lines.first_mut() {
                    (line.kind, line.content) = (LineKind::Heading, title);
                }
                headings.push(Heading { level, title, span: first.span, underlined: false, contained });
            }
            BlockKind::SetextHeading => {
                let [.., above, underline] = lines else { return };
                // A lone `-` below a paragraph is a list being begun, and no part of these lines.
                if !underline.content.of(text).chars().all(|c| c == '=' || c == '-') {
                    return;
                }
                underline.kind = LineKind::Rule;
                let level = if underline.content.of(text).starts_with('=') { 1 } else { 2 };
                headings.push(Heading {
                    level,
                    title: first.content.until(above.content.end),
                    span,
                    underlined: true,
                    contained,
                });
            }
            BlockKind::Code { unclosed } => {
                mark(LineKind::Code);
                if unclosed && !contained {
                    unclosed_fences.push(span);
                }
            }
            BlockKind::Comment { .. } => mark(LineKind::Comment),
            // A label that ends a list has a rule's skeleton.
            BlockKind::Rule if first.content.of(text).contains(':') => {}
            BlockKind::Rule => mark(LineKind::Rule),
        }
    }

    fn find_tables(&mut self, first: usize, first_item: usize) {
        let text = self.text;
        let Document { lines, items, .. } = &mut *self.document;
        let added = lines.get(first).zip(lines.last()).map(|(first, last)| first.span.until(last.span.end));
        if added.is_none_or(|added| !added.of(text).contains('|')) {
            return;
        }
        let has_cells = |line: &Line| line.kind == LineKind::Text && line.content.of(text).contains('|');
        let is_delimiter = |line: &Line| {
            let row = line.content.of(text);
            row.chars().all(|c| matches!(c, '|' | '-' | ':') || is_blank(c)) && row.contains('-') && has_cells(line)
        };
        let listed = items.len();
        let mut in_table = false;
        for index in first..lines.len() {
            let is_header = lines.get(index + 1).is_some_and(is_delimiter);
            let Some(line) = lines.get_mut(index) else { break };
            in_table = has_cells(line) && (in_table || is_header || line.content.of(text).starts_with('|'));
            if !in_table {
                continue;
            } else if is_delimiter(line) {
                line.kind = LineKind::Rule;
            } else if is_header {
                line.kind = LineKind::TableHeader;
            } else {
                line.kind = LineKind::TableRow;
                items.push(Item {
                    lines: index..index + 1,
                    span: line.span,
                    content: line.content,
                    parent: line.item,
                    checked: None,
                });
            }
        }
        if items.len() > listed {
            self.renumber_items(first_item);
        }
    }

    /// Sorts table rows in among the list items, and points lines and children at the new indices.
    fn renumber_items(&mut self, first_item: usize) {
        let Document { lines, items, .. } = &mut *self.document;
        let Some(added) = items.get_mut(first_item..) else { return };
        added.sort_by_key(|item| item.lines.start);
        lines.iter_mut().skip(added.first().map_or(0, |item| item.lines.start)).for_each(|line| line.item = None);
        for (index, item) in added.iter_mut().enumerate() {
            let own = lines.get_mut(item.lines.clone()).unwrap_or_default();
            item.parent = own.first().and_then(|line| line.item);
            own.iter_mut().for_each(|line| line.item = Some(first_item + index));
        }
    }

    fn find_inlines(&mut self, first: usize) {
        let Document { lines, inlines, .. } = &mut *self.document;
        let continues = |above: &Line, line: &Line| match line.kind {
            LineKind::Text => matches!(above.kind, LineKind::Text | LineKind::Item) && above.item == line.item,
            LineKind::Comment => above.kind == LineKind::Comment,
            _ => false,
        };
        for paragraph in lines.get(first..).unwrap_or_default().chunk_by(continues) {
            if let (Some(first), Some(last)) = (paragraph.first(), paragraph.last())
                && (first.is_prose() || first.kind == LineKind::Comment)
            {
                inline::scan(self.text, first.content.until(last.content.end), inlines);
            }
        }
    }
}

fn checkbox(text: &str, content: Span) -> (Option<bool>, Span) {
    let mut chars = content.of(text).chars();
    let checked = match (chars.next(), chars.next(), chars.next()) {
        (Some('['), Some('x' | 'X' | '✓' | '✔' | '✅'), Some(']')) => true,
        (Some('['), Some(mark), Some(']')) if is_blank(mark) || "-~/>→".contains(mark) => false,
        _ => return (None, content),
    };
    let rest = chars.as_str();
    if rest.chars().next().is_none_or(is_blank) {
        (Some(checked), Span::locate(text, rest).trim(text))
    } else {
        (None, content)
    }
}
