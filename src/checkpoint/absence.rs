//! Whether the words around a path say that the file is yet to come, or gone.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Checkpoint, PathMention};
use crate::syntax::{Line, LineKind, bold_line};
use crate::text::Span;

/// How far from a path its item is read, and how many lines above it a lead-in is looked for.
const REACH_BYTES: usize = 400;
const REACH_LINES: usize = 40;

const WORDS: &str = "planned proposed future upcoming create deleted removed removal renamed moved formerly previously superseded \
    obsolete absent nonexistent gone reverted relocated untracked gitignored uncommitted deliverable deliverables";
/// Behind a path and before an object, as in "handles missing tokens", these are about the file's content.
const WORDS_WITH_OBJECTS: &str = "delete deletes deleting remove removes removing rename renames renaming replaced replaces dropped \
    missing merged split extracted todo";
/// What may follow them and is no object. A comma stands for any punctuation.
const NO_OBJECTS: &str = ", to in into from by as at on for with after before when once because since if and but or so now out up \
    here there it this file files entirely completely later across between under via during";
const PHRASES: &[&str] = &[
    " to be ",
    " will ",
    " would ",
    " should ",
    " not yet ",
    " no longer ",
    " not exist",
    " doesnt exist",
    " didnt exist",
    " not found ",
    " not created ",
    " not present ",
    " there is no ",
    " instead of ",
    " to add ",
    " to write ",
    " to generate ",
    " to build ",
    " needs ",
    " need to ",
    " was at ",
    " was in ",
    " used to ",
    " e g ",
    " for example ",
    " such as ",
    " if present ",
    " if it exists ",
    " generates ",
    " outputs ",
    " writes to ",
];
const IN_OTHER_SCRIPTS: &[&str] = &[
    "删除",
    "移除",
    "新增",
    "新建",
    "重命名",
    "计划",
    "不存在",
    "削除",
    "新規",
    "予定",
    "삭제",
    "удал",
    "переимен",
    "новый",
    "создать",
    "创建",
    " crear ",
    " criar ",
    " créer ",
    " erstellen ",
    "elimina",
    "removid",
    "gelöscht",
    "supprim",
];

impl Checkpoint {
    pub fn calls_absent(&self, mention: &PathMention) -> bool {
        let document = &self.document;
        let Some(line) = document.line_at(mention.span.start) else { return false };
        let index = document.line_range(line.span).start;
        let above = || document.lines.get(index.saturating_sub(REACH_LINES)..index).unwrap_or_default().iter().rev();
        let is_same_block =
            |other: &&Line| other.item == line.item && other.is_prose() && other.kind != LineKind::Heading;
        let first = above().take_while(is_same_block).last().unwrap_or(line);
        let last = document
            .lines
            .get(index + 1..)
            .unwrap_or_default()
            .iter()
            .take(REACH_LINES)
            .take_while(is_same_block)
            .last()
            .unwrap_or(line);
        let near = Span::new(
            first.content.start.max(mention.span.start.saturating_sub(REACH_BYTES)),
            last.content.end.min(mention.span.end + REACH_BYTES),
        );
        let own = if line.item.is_some() { near } else { self.sentence(near, mention.span) };
        let (before, after) = (self.words(own.until(mention.span.start)), self.words(own.from(mention.span.end)));
        let is_moved_from = self.raw(own.from(mention.span.end)).trim_start_matches(['`', ' ']).starts_with(['→', '⇒'])
            || self.raw(own.from(mention.span.end)).trim_start_matches(['`', ' ']).starts_with("->");
        // "New" is about the path only right beside it, or as a remark of its own.
        let is_new = (each_word(&before).rev().take(2))
            .chain(each_word(&after).take(2))
            .chain(each_word(&before).take(1))
            .chain(each_word(&after).rev().take(2))
            .any(|word| word == "new");
        let parents = std::iter::successors(document.item_of(line), |item| document.items.get(item.parent?))
            .skip(1)
            .map(|item| item.content);
        let is_lead_in = |other: &&Line| {
            other.kind == LineKind::Heading
                || (other.item.is_none()
                    && (self.raw(other.content).trim_end_matches('*').ends_with(':')
                        || bold_line(self.raw(other.content)).is_some()))
        };
        let lead_in = above().find(is_lead_in).filter(|other| {
            line.item.is_some()
                && self
                    .section_at(other.content.start)
                    .is_none_or(|section| section.spec.is_none() || !section.head.contains(other.content.start))
        });
        let mut headings = parents
            .chain(lead_in.map(|other| other.content))
            .map(|span| self.words(span.until(span.end.min(span.start + REACH_BYTES))));
        let is_unticked = document.item_of(line).is_some_and(|item| item.checked == Some(false));
        // "Write `a.json`" is an instruction, wherever it stands.
        let is_to_be_made =
            each_word(&before).rev().take(3).any(|word| ["write", "add", "generate", "save", "put"].contains(&word));
        is_new
            || is_to_be_made
            || is_moved_from
            || is_unticked
            || self.raw(own).contains("~~")
            || says_absent(&before, false)
            || says_absent(&after, true)
            || headings.any(|words| says_absent(&words, false) || words.starts_with(" new file"))
    }

    fn sentence(&self, paragraph: Span, path: Span) -> Span {
        let paragraph =
            Span::new(self.text.ceil_char_boundary(paragraph.start), self.text.floor_char_boundary(paragraph.end));
        let ends = [". ", ".\n", ".\r", "。"];
        let start =
            ends.iter().filter_map(|end| Some(self.raw(paragraph.until(path.start)).rfind(end)? + end.len())).max();
        let end = ends.iter().filter_map(|end| self.raw(paragraph.from(path.end)).find(end)).min();
        Span::new(paragraph.start + start.unwrap_or(0), end.map_or(paragraph.end, |end| path.end + end))
    }

    /// The words of `span` in lower case, each with a space on both sides; none that is part of a path.
    /// A comma marks the end of a clause.
    fn words(&self, span: Span) -> String {
        let span = Span::new(self.text.ceil_char_boundary(span.start), self.text.floor_char_boundary(span.end));
        let is_path = |word: &&str| {
            word.is_ascii() && word.contains('/') && (word.contains('.') || word.matches('/').count() > 1)
        };
        let prose: Vec<&str> = self.raw(span).split_whitespace().filter(|word| !is_path(word)).collect();
        let lower = prose.join(" ").to_lowercase().replace(['\'', '’'], "");
        let clauses =
            lower.replace(". ", ",").replace(" - ", ",").replace([',', ';', ':', ')', '(', '—', '|', '`'], " , ");
        let words = clauses.split(|c: char| !c.is_alphanumeric() && c != ',').filter(|word| !word.is_empty());
        format!(" {} ", words.skip_while(|word| *word == ",").collect::<Vec<_>>().join(" "))
    }
}

fn each_word(words: &str) -> impl DoubleEndedIterator<Item = &str> {
    words.split_whitespace().filter(|word| *word != ",")
}

fn says_absent(words: &str, is_behind_path: bool) -> bool {
    static KNOWN: LazyLock<HashMap<&str, bool>> = LazyLock::new(|| {
        let marked = |words: &'static str, may_have_object| words.split(' ').map(move |word| (word, may_have_object));
        marked(WORDS, false).chain(marked(WORDS_WITH_OBJECTS, true)).collect()
    });
    let each = || words.split_whitespace();
    let mut triples = [","].into_iter().chain(each()).zip(each()).zip(each().skip(1).chain([","]));
    triples.any(|((previous, word), next)| {
        let is_passive = ["is", "was", "are", "were", "been", "got"].contains(&previous);
        let has_object = || is_behind_path && !is_passive && NO_OBJECTS.split(' ').all(|other| other != next);
        KNOWN.get(word).is_some_and(|may_have_object| !(*may_have_object && has_object()))
    }) || PHRASES.iter().chain(IN_OTHER_SCRIPTS).any(|phrase| words.contains(phrase))
}
