//! JSON and YAML as a document: keys are headings, and the members of a list are items. All spans are the text's own.

use granit_parser::{Event, Parser};

use super::document::{Document, Heading, Item, Line, LineKind};
use super::front_matter::{Field, YamlError};
use super::inline;
use super::names::name_key;
use crate::lexicon::Concept;
use crate::text::{Span, line_spans};

/// Deeper keys are items.
const MAX_HEADING_DEPTH: usize = 2;
const MAX_DEPTH: usize = 64;

enum Node {
    Text(Span),
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
}

fn pairs(members: &[Node]) -> impl Iterator<Item = (Span, &Node)> {
    members.chunks(2).filter_map(|pair| match pair {
        [Node::Text(key), value] => Some((*key, value)),
        _ => None,
    })
}

/// With an error, what was read before it.
fn read(text: &str, stretch: Span) -> (Vec<Node>, Option<YamlError>) {
    // YAML takes no tab for an indent, and JSON does. Spaces keep every offset.
    let source = stretch.of(text).replace('\t', " ").replace('\u{a0}', "  ");
    let (mut open, mut error) = (vec![Node::List(Vec::new())], None);
    let add = |open: &mut Vec<Node>, node: Node| {
        if let Some(Node::List(members) | Node::Map(members)) = open.last_mut() {
            members.push(node);
        }
    };
    for event in Parser::new_from_str(&source) {
        let (event, span) = match event {
            Ok(_) if open.len() > MAX_DEPTH => {
                error = Some(YamlError { span: Span::at(stretch.start), cause: "it is nested too deeply".to_owned() });
                break;
            }
            Ok(event) => event,
            Err(cause) => {
                let offset = text.floor_char_boundary(stretch.start + cause.marker().byte_offset().unwrap_or(0));
                error = Some(YamlError { span: Span::at(offset), cause: cause.info() });
                break;
            }
        };
        let range = span.byte_range().unwrap_or_default();
        let span = Span::new(stretch.start + range.start, stretch.start + range.end).trim(text);
        match event {
            Event::MappingStart { .. } => open.push(Node::Map(Vec::new())),
            Event::SequenceStart { .. } => open.push(Node::List(Vec::new())),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let closed = open.pop();
                closed.into_iter().for_each(|node| add(&mut open, node));
            }
            Event::Scalar { value, .. } if !value.is_empty() && !["null", "~"].contains(&span.of(text)) => {
                add(&mut open, Node::Text(unquoted(text, span)));
            }
            Event::Scalar { .. } | Event::Alias { .. } => add(&mut open, Node::Text(Span::at(span.start))),
            _ => {}
        }
    }
    while open.len() > 1
        && let Some(node) = open.pop()
    {
        add(&mut open, node);
    }
    match open.pop() {
        Some(Node::List(documents)) => (documents, error),
        _ => (Vec::new(), error),
    }
}

fn unquoted(text: &str, span: Span) -> Span {
    let written = span.of(text);
    let inner = ['"', '\''].into_iter().find_map(|quote| written.strip_prefix(quote)?.rsplit_once(quote));
    inner.map_or(span, |(inner, _)| Span::locate(text, inner))
}

/// A value as it was meant, where JSON's escapes explain it.
pub fn unescaped(written: &str) -> String {
    let decoded = serde_json::from_str::<String>(&format!("\"{written}\""));
    decoded.map_or_else(|_| written.to_owned(), |text| text.replace(['\n', '\r', '\t'], " "))
}

pub fn parse(text: &str) -> Document {
    let mut builder = Builder { text, document: Document::default() };
    if text.trim_start().starts_with(['{', '[']) {
        let (documents, error) = read(text, Span::all(text));
        documents.iter().for_each(|node| builder.add(node, 0));
        builder.document.data_error = error;
        return builder.document;
    }
    // Handwritten YAML is often invalid somewhere, so each top-level key is read by itself.
    let lines: Vec<Span> = line_spans(text).collect();
    let begins_key = |line: &Span| {
        line.of(text).starts_with(|c: char| !c.is_whitespace() && !"-#]}".contains(c))
            || line.of(text).starts_with("---")
    };
    for block in lines.chunk_by(|_, line| !begins_key(line)) {
        let (Some(first), Some(last)) = (block.first(), block.last()) else { continue };
        match read(text, first.until(last.end)) {
            (documents, None) => documents.iter().for_each(|node| builder.add(node, 0)),
            (_, Some(_)) => builder.add_by_line(block),
        }
    }
    builder.document
}

struct Builder<'a> {
    text: &'a str,
    document: Document,
}

impl Builder<'_> {
    fn add(&mut self, node: &Node, depth: usize) {
        match node {
            Node::Text(span) => self.add_lines(*span, None),
            Node::List(members) => members.iter().for_each(|member| self.add_member(member, None)),
            Node::Map(members) => {
                for (key, value) in pairs(members) {
                    if depth < MAX_HEADING_DEPTH {
                        self.add_key(key, depth, value);
                    } else {
                        self.add_pair(key, value, None);
                    }
                }
            }
        }
    }

    fn add_key(&mut self, key: Span, depth: usize, value: &Node) {
        if let Node::Text(span) = value
            && !span.is_empty()
        {
            let field = Field {
                key: name_key(key.of(self.text)),
                name: key,
                value: unescaped(span.of(self.text)),
                span: *span,
            };
            self.document.data_fields.push(field);
        }
        if self.push_line(key, LineKind::Heading, None) {
            self.document.headings.push(Heading {
                level: depth + 2,
                title: key,
                span: key,
                underlined: false,
                contained: false,
            });
        }
        self.add(value, depth + 1);
    }

    /// Of a map, one value stands for the whole. The others are kept as its details, so that the rules see them.
    fn add_member(&mut self, member: &Node, parent: Option<usize>) {
        let members = match member {
            Node::Text(span) => {
                self.add_item(*span, parent, None);
                return;
            }
            Node::List(members) => return members.iter().for_each(|member| self.add_member(member, parent)),
            Node::Map(members) => members,
        };
        let text_of = |name: &str| {
            pairs(members).find_map(|(key, value)| match value {
                Node::Text(span) if !span.is_empty() && name_key(key.of(self.text)) == name => Some(*span),
                _ => None,
            })
        };
        let Some(main) = Concept::TextKey.words().find_map(text_of) else {
            return pairs(members).for_each(|(key, value)| self.add_pair(key, value, parent));
        };
        let is_finished = |status: Span| Concept::FinishedStatus.has(&name_key(status.of(self.text)));
        let is_done = text_of("status").is_some_and(is_finished)
            || text_of("done").is_some_and(|done| done.of(self.text) == "true");
        let item = self.add_item(main, parent, is_done.then_some(true));
        for (key, value) in pairs(members).filter(|(key, _)| key.start > main.start) {
            self.add_pair(key, value, item);
        }
    }

    fn add_pair(&mut self, key: Span, value: &Node, parent: Option<usize>) {
        match value {
            Node::Text(span) if span.is_empty() => {}
            // Where nothing but the colon stands between them, the key reads as a label.
            Node::Text(span) if Span::new(key.end, span.start).of(self.text).trim() == ":" => {
                self.add_item(key.until(span.end), parent, None);
            }
            _ => self.add_member(value, parent),
        }
    }

    fn add_item(&mut self, span: Span, parent: Option<usize>, checked: Option<bool>) -> Option<usize> {
        let (index, first) = (self.document.items.len(), self.document.lines.len());
        self.add_lines(span, Some(index));
        let end = self.document.lines.len();
        let line = self.document.lines.get_mut(first)?;
        line.kind = LineKind::Item;
        self.document.items.push(Item { lines: first..end, span, content: line.content, parent, checked });
        let mut above = parent;
        while let Some(outer) = above.and_then(|index| self.document.items.get_mut(index)) {
            (outer.lines.end, outer.span.end, above) = (end, span.end, outer.parent);
        }
        Some(index)
    }

    /// A block of text may hold a list of its own.
    fn add_lines(&mut self, span: Span, item: Option<usize>) {
        let text = self.text;
        for line in line_spans(span.of(text)).map(|line| Span::locate(text, line.of(span.of(text))).trim(text)) {
            match super::skeleton::list_marker(line.of(text)) {
                Some((_, rest)) if item.is_none() => _ = self.add_item(Span::locate(text, rest).trim(text), None, None),
                _ => _ = self.push_line(line, LineKind::Text, item),
            }
        }
    }

    fn push_line(&mut self, span: Span, kind: LineKind, item: Option<usize>) -> bool {
        let is_in_order = self.document.lines.last().is_none_or(|last| last.span.end <= span.start);
        if span.is_empty() || !is_in_order {
            return false;
        }
        self.document.lines.push(Line { span, content: span, kind, item, quoted: false });
        inline::scan(self.text, span, &mut self.document.inlines);
        true
    }

    /// `key: text`, and the lines below it.
    fn add_by_line(&mut self, block: &[Span]) {
        let text = self.text;
        let [first, rest @ ..] = block else { return };
        if let Some((key, value)) = first.of(text).split_once(':') {
            let value = Span::locate(text, value).trim_by(text, |c| c.is_whitespace() || "|>".contains(c));
            self.add_key(Span::locate(text, key), 0, &Node::Text(unquoted(text, value)));
        }
        for line in rest.iter().filter(|line| !line.of(text).trim_start().starts_with('#')) {
            self.add_lines(*line, None);
        }
    }
}
