//! A checkpoint's outline and folds, and the symbols of a project's history.

use super::FileRange;
use crate::checkpoint::{Checkpoint, Schema, Style};
use crate::handoff::Project;
use crate::syntax::{Heading, LineKind};
use crate::text::{Span, Unit};
use crate::workspace::File;

const MAX_SYMBOLS: usize = 5000;
const MAX_WORKSPACE_SYMBOLS: usize = 200;

pub struct Symbol {
    pub name: String,
    pub detail: Option<String>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

fn symbol(checkpoint: &Checkpoint, name_span: Span, span: Span) -> Symbol {
    let name = Some(checkpoint.quote(name_span))
        .filter(|name| !name.trim().is_empty())
        .unwrap_or_else(|| "(no name)".to_owned());
    let span = span.trim(&checkpoint.text);
    Symbol {
        name,
        detail: None,
        span: Span::new(span.start.min(name_span.start), span.end.max(name_span.end)),
        name_span,
        children: Vec::new(),
    }
}

/// Each heading with the deeper ones that follow it. The last reaches to `end`.
fn tree(checkpoint: &Checkpoint, mut headings: &[Heading], end: usize) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    while let Some((heading, rest)) = headings.split_first() {
        let (deeper, later) = rest.split_at(rest.iter().take_while(|other| other.level > heading.level).count());
        let end = later.first().map_or(end, |next| next.span.start);
        let children = tree(checkpoint, deeper, end);
        symbols.push(Symbol { children, ..symbol(checkpoint, heading.title, heading.span.until(end)) });
        headings = later;
    }
    symbols
}

fn spans(symbols: Vec<Symbol>) -> Vec<Span> {
    symbols.into_iter().flat_map(|symbol| [symbol.span].into_iter().chain(spans(symbol.children))).collect()
}

/// The sections, each with the headings nested in it.
pub fn outline(checkpoint: &Checkpoint) -> Vec<Symbol> {
    let headings = &checkpoint.document.headings;
    let sections =
        checkpoint.sections.iter().filter(|section| section.style != Style::Continued).take(MAX_SYMBOLS).map(
            |section| {
                let position = |offset| headings.partition_point(|heading| heading.span.start < offset);
                let nested = if checkpoint.is_private(section.body.start) {
                    &[]
                } else {
                    headings.get(position(section.body.start)..position(section.body.end)).unwrap_or_default()
                };
                let children = tree(checkpoint, nested.get(..MAX_SYMBOLS).unwrap_or(nested), section.body.end);
                let items = checkpoint.top_items(section).count();
                Symbol {
                    detail: (items > 0).then(|| crate::text::count(items, "item")),
                    children,
                    ..symbol(checkpoint, section.name, Span::new(section.head.start, section.end))
                }
            },
        );
    sections.collect()
}

/// Front matter, sections, nested headings, items and code blocks.
pub fn folds(checkpoint: &Checkpoint) -> Vec<Span> {
    let document = &checkpoint.document;
    let sections = spans(outline(checkpoint));
    let blocks = document
        .lines
        .chunk_by(|a, b| a.kind == b.kind)
        .filter(|lines| lines.first().is_some_and(|line| matches!(line.kind, LineKind::Code | LineKind::Comment)));
    let blocks = blocks.filter_map(|lines| Some(lines.first()?.span.until(lines.last()?.span.end)));
    let items = document.items.iter().filter(|item| item.lines.len() > 1).map(|item| item.span);
    let front_matter = document.front_matter.iter().map(|front_matter| front_matter.span.trim(&checkpoint.text));
    front_matter.chain(sections).chain(blocks).chain(items).take(MAX_SYMBOLS).collect()
}

/// Each checkpoint by its goal; and, for a query, its sections and their items. Gives name, file name and place.
pub fn workspace_symbols(
    project: &Project,
    open: &[&File],
    query: &str,
    unit: Unit,
) -> Vec<(String, String, FileRange)> {
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let matches = |text: &str| words.iter().all(|word| text.to_lowercase().contains(word));
    let mut found = project.map_checkpoints(open, |file| {
        let checkpoint = Some(&file.checkpoint).filter(|checkpoint| checkpoint.schema == Schema::Current)?;
        let (goal, span) = checkpoint.goal().unwrap_or_else(|| ("(no goal)".to_owned(), checkpoint.first_line()));
        let whole = Some((crate::text::printable(&format!("{}: {goal}", file.name.slug)), span))
            .filter(|(name, _)| matches(&format!("{} {name}", file.name.stem)));
        let sections = checkpoint.sections.iter().filter(|section| {
            !words.is_empty() && section.style != Style::Continued && section.head.start < checkpoint.own_text().end
        });
        let parts = sections.flat_map(|section| {
            [section.name].into_iter().chain(checkpoint.top_items(section).map(|item| item.content))
        });
        let parts = parts
            .filter(|part| !checkpoint.is_private(part.start) && *part != span && matches(checkpoint.shown(*part)))
            .map(|part| (checkpoint.quote(part), part));
        let (names, spans): (Vec<String>, Vec<Span>) =
            whole.into_iter().chain(parts).take(MAX_WORKSPACE_SYMBOLS).unzip();
        let places = FileRange::all(file, spans.into_iter(), unit);
        Some((
            file.updated(),
            names
                .into_iter()
                .zip(places)
                .map(|(name, place)| (name, file.name.stem.clone(), place))
                .collect::<Vec<_>>(),
        ))
    });
    found.sort_by_key(|(updated, _)| std::cmp::Reverse(*updated));
    found.into_iter().flat_map(|(_, symbols)| symbols).take(MAX_WORKSPACE_SYMBOLS).collect()
}
