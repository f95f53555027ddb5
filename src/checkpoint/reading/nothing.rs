//! The ways of saying that there is nothing.

use crate::lexicon::Concept;
use crate::text::is_blank;

const MAX_NONE_BYTES: usize = 40;

/// Whether all of `text` is blank, a dash, or a bare "None" or its like. A sentence always says something.
pub fn says_none(text: &str) -> bool {
    let word = text.trim_matches(|c| is_blank(c) || "-–—*_.()。".contains(c));
    text.len() < MAX_NONE_BYTES && (word.is_empty() || Concept::NoneWord.has(&word.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_word_means_nothing() {
        for text in ["None", "_N/A_", "—", "- none.", "Nothing yet.", "(none)", "なし"] {
            assert!(says_none(text), "{text}");
        }
        for text in ["None of the tests pass", "No known cause", "Nothing compiles", "None?", ":-)", "🚀"] {
            assert!(!says_none(text), "{text}");
        }
    }
}
