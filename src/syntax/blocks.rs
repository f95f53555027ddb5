//! Block structure from tree-sitter's Markdown grammar, reparsed from the previous tree.

use std::ops::Range;

use tree_sitter::{InputEdit, Node, Point, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Item,
    AtxHeading,
    SetextHeading,
    Code { unclosed: bool },
    Comment,
    Rule,
}

/// Blocks come in document order, an item before its contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    pub rows: Range<usize>,
}

#[derive(Default)]
struct Run {
    skeleton: String,
    tree: Option<Tree>,
    blocks: Vec<Block>,
}

/// Trees are kept for this many runs of a document, which bounds their memory.
const REMEMBERED_RUNS: usize = 64;
const REMEMBERED_BYTES: usize = 256 * 1024;

/// Parses runs of skeleton lines. One that is kept between edits reuses its trees.
#[derive(Default)]
pub struct Parser {
    grammar: Option<tree_sitter::Parser>,
    runs: Vec<Run>,
    incremental: bool,
}

impl Parser {
    /// A parser for successive versions of one document.
    pub fn incremental() -> Self {
        Self { incremental: true, ..Self::default() }
    }

    /// The blocks of the document's run number `slot`. `skeleton` begins with an empty line, which
    /// keeps the grammar from looking for front matter; rows do not count it.
    pub(super) fn blocks(&mut self, slot: usize, skeleton: String) -> Vec<Block> {
        let earlier_bytes: usize = self.runs.iter().take(slot).map(|run| run.skeleton.len()).sum();
        if !self.incremental || slot >= REMEMBERED_RUNS || earlier_bytes > REMEMBERED_BYTES {
            return parse(&mut self.grammar, skeleton, None).blocks;
        }
        if self.runs.len() <= slot {
            self.runs.resize_with(slot + 1, Run::default);
        }
        let Some(run) = self.runs.get_mut(slot) else { return Vec::new() };
        if run.skeleton != skeleton {
            let mut old = run.tree.take();
            if let Some(tree) = &mut old {
                tree.edit(&changed_lines(&run.skeleton, &skeleton));
            }
            *run = parse(&mut self.grammar, skeleton, old.as_ref());
        }
        run.blocks.clone()
    }
}

fn parse(grammar: &mut Option<tree_sitter::Parser>, skeleton: String, old: Option<&Tree>) -> Run {
    if grammar.is_none() {
        let mut parser = tree_sitter::Parser::new();
        *grammar = parser.set_language(&tree_sitter_md::LANGUAGE.into()).ok().map(|()| parser);
    }
    let tree = grammar.as_mut().and_then(|parser| parser.parse(&skeleton, old));
    let blocks = tree.as_ref().map(|tree| collect(tree, &skeleton)).unwrap_or_default();
    Run { skeleton, tree, blocks }
}

/// The smallest replacement of whole lines that turns `old` into `new`.
fn changed_lines(old: &str, new: &str) -> InputEdit {
    fn same<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (usize, usize) {
        pairs.take_while(|(a, b)| a == b).fold((0, 0), |(rows, bytes), (line, _)| (rows + 1, bytes + line.len()))
    }
    let (row, start_byte) = same(old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let (old, new) = (old.split_at(start_byte).1, new.split_at(start_byte).1);
    let (tail_rows, tail) = same(old.split_inclusive('\n').rev().zip(new.split_inclusive('\n').rev()));
    InputEdit {
        start_byte,
        old_end_byte: start_byte + old.len() - tail,
        new_end_byte: start_byte + new.len() - tail,
        start_position: Point::new(row, 0),
        old_end_position: Point::new(row + old.lines().count() - tail_rows, 0),
        new_end_position: Point::new(row + new.lines().count() - tail_rows, 0),
    }
}

fn collect(tree: &Tree, skeleton: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let (kind, is_container) = match node.kind() {
            "document" | "section" | "list" | "block_quote" | "ERROR" => (None, true),
            "list_item" => (Some(BlockKind::Item), true),
            "atx_heading" => (Some(BlockKind::AtxHeading), false),
            "setext_heading" => (Some(BlockKind::SetextHeading), false),
            "fenced_code_block" => (Some(BlockKind::Code { unclosed: !is_closed(node) }), false),
            "indented_code_block" => (Some(BlockKind::Code { unclosed: false }), false),
            "html_block" => (Some(BlockKind::Comment), false),
            "thematic_break" => (Some(BlockKind::Rule), false),
            _ => (None, false),
        };
        blocks.extend(kind.map(|kind| Block { kind, rows: rows(node, skeleton) }));
        if is_container && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return blocks;
            }
        }
    }
}

fn is_closed(fence: Node) -> bool {
    fence.children(&mut fence.walk()).filter(|child| child.kind() == "fenced_code_block_delimiter").count() > 1
}

/// A node may end inside the next line's indentation or quote markers; that line is not its own.
fn rows(node: Node, skeleton: &str) -> Range<usize> {
    let (start, end) = (node.start_position().row, node.end_position());
    let last_line = skeleton.get(node.end_byte().saturating_sub(end.column)..node.end_byte()).unwrap_or_default();
    let owns_last_line = last_line.contains(|c| !matches!(c, ' ' | '\t' | '>'));
    start.saturating_sub(1)..(end.row + usize::from(owns_last_line)).saturating_sub(1).max(start)
}
