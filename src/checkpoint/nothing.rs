//! The ways of saying that there is nothing.

use crate::lexicon::Concept;
use crate::syntax::name_key;
use crate::text::is_blank;

/// Whether all of `text` is blank or a bare "None", which new text may take the place of.
pub fn says_none(text: &str) -> bool {
    let word = text.trim_matches(|c| is_blank(c) || "-–—*_.()".contains(c));
    let is_plain = word.chars().all(|c| c.is_alphabetic() || c == '/');
    text.len() < 10 && is_plain && (word.is_empty() || Concept::NoneWord.has(&name_key(word)))
}

/// "None", "N/A", "—" or a sentence to that effect.
pub fn says_nothing(text: &str, is_item: bool) -> bool {
    let key = name_key(text);
    if key.is_empty() || Concept::NilWord.has(&key) {
        return true;
    }
    if Concept::NoneOpening.strip_from(&key).is_some() {
        return Concept::NoneException.strip_from(&key).is_none();
    }
    if Concept::NothingOpening.strip_from(&key).is_some() {
        return !is_item || key.split(' ').count() <= 3;
    }
    let Some(rest) = Concept::NoOpening.strip_from(&key) else { return false };
    rest.split(' ').take(3).any(|word| Concept::NoObject.has(word)) && (!is_item || rest.split(' ').count() <= 4)
}
