//! "TBD" and the phrases that mean the same.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::checkpoint::Checkpoint;
use crate::lexicon::Concept;
use crate::syntax::word_around;
use crate::text::{Span, is_blank};

/// The words in some whole paragraphs that may end such a phrase.
pub(in crate::checkpoint) fn last_words_in(checkpoint: &Checkpoint, paragraphs: Span) -> Vec<Span> {
    static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        // The words of a phrase may be on two lines, so only its last one is searched for.
        let last_words = Concept::UndecidedPhrase.words().filter_map(|phrase| phrase.rsplit(' ').next());
        let words = Concept::UndecidedMark.words().chain(["???"]).chain(last_words);
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
    });
    let own = checkpoint.own_part_of(paragraphs);
    let lower = checkpoint.raw(own).to_ascii_lowercase();
    let matches = WORDS.iter().flat_map(|words| words.find_iter(&lower));
    matches.map(|found| Span::sized(own.start + found.start(), found.len())).collect()
}

/// The whole phrase, if `word` ends one and not part of a longer word, a path or a URL.
pub fn phrase_at(text: &str, word: Span) -> Option<Span> {
    let after = Span::all(text).from(word.end).of(text);
    let span = match word.of(text) {
        "???" => word.until(text.len() - after.trim_start_matches('?').len()),
        mark if Concept::UndecidedMark.has(&mark.to_lowercase()) => word,
        _ => Concept::UndecidedPhrase.words().find_map(|phrase| phrase_ending_at(text, word.end, phrase))?,
    };
    let around = word_around(text, span);
    let (lead, trail) = (around.until(span.start).of(text), around.from(span.end).of(text));
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let is_in_word = lead.trim_end_matches(['_', '-']).ends_with(is_letter)
        || trail.trim_start_matches('_').starts_with(is_letter)
        || (trail.strip_prefix('-').is_some_and(|rest| rest.starts_with(is_letter)) && span.of(text).starts_with('t'));
    let has_extension = trail.split('.').nth(1).is_some_and(|extension| extension.starts_with(char::is_alphabetic));
    let slashes = around.of(text).matches(['/', '\\']).count();
    // "TBD/TBC" and "yes/TBD" are alternatives; more slashes, or an extension, make a path.
    let is_in_path = has_extension
        || slashes > 1
        || (slashes == 1 && (!span.of(text).contains(char::is_uppercase) || lead.ends_with('/') && lead.len() == 1))
        || lead.ends_with(['#', '@', '=']);
    (!is_in_path && (!is_in_word || span.of(text).starts_with('?'))).then_some(span)
}

/// Where `phrase` stands, if it ends at `end`, in any letter case and with any space between its words.
fn phrase_ending_at(text: &str, end: usize, phrase: &str) -> Option<Span> {
    let mut start = end;
    for word in phrase.rsplit(' ') {
        let before = text.get(..start)?.trim_end_matches(is_blank);
        let is_spaced = start == end || before.len() < start;
        start = before.len().checked_sub(word.len())?;
        if !is_spaced || !before.get(start..)?.eq_ignore_ascii_case(word) {
            return None;
        }
    }
    Some(Span::new(start, end))
}
