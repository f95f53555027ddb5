//! Block structure from tree-sitter's Markdown grammar, reparsed from the previous tree.

use std::ops::Range;

use foldhash::HashMap;
use tree_sitter::{InputEdit, Node, Point, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Item,
    AtxHeading,
    SetextHeading,
    Code { unclosed: bool },
    Comment { unclosed: bool },
    Rule,
}

/// Blocks come in document order, an item before its contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub kind: BlockKind,
    pub rows: Range<usize>,
}

/// Past this, what is remembered is dropped, which keeps memory flat.
const REMEMBERED_BYTES: usize = 128 * 1024;

/// Parses skeletons piece by piece. Documents repeat a few shapes, so most pieces are known already.
#[derive(Default)]
pub struct Parser {
    grammar: Option<tree_sitter::Parser>,
    known: HashMap<String, Vec<Block>>,
    known_bytes: usize,
    /// The piece that was last parsed. While a document is edited, the next one is a change to it.
    previous: Option<(String, Tree)>,
    incremental: bool,
}

impl Parser {
    /// A parser for successive versions of one document.
    pub fn incremental() -> Self {
        Self { incremental: true, ..Self::default() }
    }

    pub(super) fn blocks(&mut self, skeleton: &str) -> Vec<Block> {
        let mut blocks = Vec::new();
        let (mut rest, mut row) = (skeleton, 0);
        while !rest.is_empty() {
            let (mut length, rows) = first_piece(rest);
            let found = blocks.len();
            self.add_piece(rest.split_at(length).0, row, &mut blocks);
            // The cut fell inside a code block or a comment after all.
            let runs_on = |block: &Block| {
                matches!(block.kind, BlockKind::Code { unclosed: true } | BlockKind::Comment { unclosed: true })
            };
            if length < rest.len() && blocks.iter().skip(found).last().is_some_and(runs_on) {
                blocks.truncate(found);
                length = rest.len();
                self.add_piece(rest, row, &mut blocks);
            }
            (rest, row) = (rest.split_at(length).1, row + rows);
        }
        blocks
    }

    fn add_piece(&mut self, piece: &str, row: usize, blocks: &mut Vec<Block>) {
        let shifted = |block: &Block| Block { kind: block.kind, rows: block.rows.start + row..block.rows.end + row };
        if let Some(known) = self.known.get(piece) {
            return blocks.extend(known.iter().map(shifted));
        }
        let parsed = self.parse(piece).unwrap_or_default();
        blocks.extend(parsed.iter().map(shifted));
        self.known_bytes += piece.len();
        if self.known_bytes > REMEMBERED_BYTES {
            (self.known, self.known_bytes) = (HashMap::default(), piece.len());
        }
        self.known.insert(piece.to_owned(), parsed);
    }

    fn parse(&mut self, piece: &str) -> Option<Vec<Block>> {
        if piece.bytes().all(|byte| matches!(byte, b'x' | b'\n')) {
            return None;
        } else if self.grammar.is_none() {
            let mut grammar = tree_sitter::Parser::new();
            grammar.set_language(&tree_sitter_md::LANGUAGE.into()).ok()?;
            self.grammar = Some(grammar);
        }
        // The empty line keeps the grammar from looking for front matter; rows do not count it.
        let source = format!("\n{piece}");
        let old = self.previous.take().map(|(old_source, mut tree)| {
            tree.edit(&changed_lines(&old_source, &source));
            tree
        });
        let tree = self.grammar.as_mut()?.parse(&source, old.as_ref())?;
        let blocks = collect(&tree, &source);
        self.previous = self.incremental.then_some((source, tree));
        Some(blocks)
    }
}

/// The bytes and rows up to a line that nothing before it can affect: at the margin, it is a heading,
/// a bullet or follows a blank line, and it seems to be outside code and comments.
fn first_piece(skeleton: &str) -> (usize, usize) {
    let (mut length, mut rows, mut after_blank) = (0, 0, false);
    let (mut fence, mut in_comment): (Option<&str>, bool) = (None, false);
    for line in short_lines(skeleton) {
        let begins_anew = match line.as_bytes() {
            [b' ' | b'\t' | b'\n', ..] => false,
            [b'#', ..] | [b'-' | b'*' | b'+', b' ', ..] => true,
            _ => after_blank,
        };
        if begins_anew && rows > 0 && fence.is_none() && !in_comment {
            break;
        }
        let first_mark = line.bytes().position(|byte| matches!(byte, b'`' | b'~'));
        let marks = first_mark.and_then(|start| line.get(start..)).map(str::trim_end);
        fence = match (fence, marks) {
            (None, marks) if !in_comment => marks.map(|marks| marks.trim_end_matches(['x', '-', '>'])),
            (Some(opening), Some(marks)) if marks.starts_with(opening) && !marks.contains('x') => None,
            (open, _) => open,
        };
        in_comment = (in_comment || (fence.is_none() && line.ends_with("<!--\n"))) && !line.ends_with("-->\n");
        (length, rows, after_blank) = (length + line.len(), rows + 1, line == "\n");
    }
    (length, rows)
}

/// Like `split_inclusive`, whose search pays off only for lines longer than a skeleton's.
fn short_lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, after) = rest.split_at_checked(rest.bytes().position(|byte| byte == b'\n')? + 1)?;
        rest = after;
        Some(line)
    })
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
            "html_block" => (
                Some(BlockKind::Comment {
                    unclosed: !skeleton.get(node.byte_range()).is_some_and(|comment| comment.contains("-->")),
                }),
                false,
            ),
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::syntax::skeleton::push_line;

    const MARGINS: &[&str] = &["", "", "", "", "  ", "    ", "> ", "- ", "1. "];
    const LINES: &[&str] = &[
        "",
        "",
        "text",
        "# Title",
        "## Part",
        "- item",
        "* item",
        "2. item",
        "```",
        "```sh",
        "~~~",
        "---",
        "===",
        "<!--",
        "-->",
        "<!-- a -->",
    ];

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_parse_in_pieces_equals_an_uncut_one(lines in prop::collection::vec((select(MARGINS), select(LINES)), 0..14)) {
            let mut skeleton = String::new();
            for (margin, line) in lines {
                push_line(&format!("{margin}{line}"), &mut skeleton, |_: &str| true);
            }
            let uncut = Parser::default().parse(&skeleton).unwrap_or_default();
            prop_assert_eq!(Parser::default().blocks(&skeleton), uncut, "{:?}", skeleton);
        }
    }
}
