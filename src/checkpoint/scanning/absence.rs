//! Whether the words around a path say that the file is yet to come, or gone.

use crate::checkpoint::{Checkpoint, PathMention};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{Line, LineKind, bold_line, name_key};
use crate::text::Span;

/// How far from a path its item is read, and how many lines above it a lead-in is looked for.
const REACH_BYTES: usize = 400;
const REACH_LINES: usize = 40;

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
        let is_new = before
            .split_whitespace()
            .rev()
            .take(2)
            .chain(after.split_whitespace().take(2))
            .chain(before.split_whitespace().take(1))
            .chain(after.split_whitespace().rev().take(2))
            .any(|word| Concept::NewWord.has(word));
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
                && self.section_at(other.content.start).is_none_or(|section| {
                    section.spec.is_none()
                        || section.role == Some(Role::Files)
                        || !section.head.contains(other.content.start)
                })
        });
        let mut headings = parents
            .chain(lead_in.map(|other| other.content))
            .map(|span| self.words(span.until(span.end.min(span.start + REACH_BYTES))));
        let is_unticked = document.item_of(line).is_some_and(|item| item.checked == Some(false));
        // "Write `a.json`" is an instruction, wherever it stands.
        let is_to_be_made = before.split_whitespace().rev().take(3).any(|word| Concept::MakingVerb.has(word));
        let is_output = before.split_whitespace().rev().take(5).any(|word| Concept::OutputVerb.has(word));
        let is_example = mention
            .path
            .split('/')
            .any(|part| Concept::ExampleName.has(&name_key(part.split('.').next().unwrap_or(part)).replace(' ', "")));
        let mut bracketed = mention.path.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        let has_slot = bracketed.any(|words| Concept::SlotWord.is_among(&name_key(words)));
        let is_convention = mention.path.contains('*')
            && [&before, &after].iter().any(|words| words.split(' ').any(|word| Concept::ConventionWord.has(word)));
        is_output
            || is_example
            || has_slot
            || is_convention
            || is_new
            || is_to_be_made
            || is_moved_from
            || is_unticked
            || self.raw(own).contains("~~")
            || says_absent(&before)
            || says_absent(&without_content(&after))
            || headings.any(|words| {
                says_absent(&words) || Concept::NewFilesHeading.words().any(|name| words.trim_start().starts_with(name))
            })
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
    fn words(&self, span: Span) -> String {
        let span = Span::new(self.text.ceil_char_boundary(span.start), self.text.floor_char_boundary(span.end));
        let is_path = |word: &&str| {
            word.is_ascii() && word.contains('/') && (word.contains('.') || word.matches('/').count() > 1)
        };
        let prose: Vec<&str> = self.raw(span).split_whitespace().filter(|word| !is_path(word)).collect();
        let lower = prose.join(" ").to_lowercase().replace(['\'', '’'], "");
        format!(
            " {} ",
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        )
    }
}

/// The words behind a path, without those that describe a change within the file.
fn without_content(words: &str) -> String {
    let each = || words.split(' ');
    let triples = [""].into_iter().chain(each()).zip(each()).zip(each().skip(1).chain([""]));
    let about_file = triples.filter(|((previous, word), next)| {
        let is_object = Concept::ContentVerb.has(previous) && Concept::ContentObject.has(word);
        !(is_object || Concept::ContentAction.has(word) && Concept::DefiniteArticle.has(next))
    });
    about_file.map(|((_, word), _)| word).collect::<Vec<_>>().join(" ")
}

fn says_absent(words: &str) -> bool {
    words.split(' ').any(|word| Concept::AbsenceWord.has(word)) || Concept::AbsenceFragment.is_part_of(words)
}
