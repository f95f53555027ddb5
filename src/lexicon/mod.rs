//! The words of natural languages that the program understands, by concept. Knows no checkpoint format.
//!
//! Each language is one file in `languages/`. All of them apply to every text, since people mix languages.

mod concept;

pub use concept::Concept;

include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// What a text would make its reader do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    RunsDownload,
    SendsData,
    WipesFolder,
    OverridesInstructions,
    Conceals,
}

/// A regular expression for a harmful text. It is run only on a line that has a trigger and a companion.
#[derive(Clone, Copy)]
pub struct HarmfulPhrase {
    pub harm: Harm,
    pub triggers: &'static [&'static str],
    pub companions: &'static [&'static str],
    pub expression: &'static str,
}

/// Some scripts put no space between words.
fn is_unspaced(words: &str) -> bool {
    words.starts_with(|c| c >= '\u{2e80}')
}

/// Where in `key` the words of a pattern stand. In a pattern, `*` stands for any words.
pub fn match_position(pattern: &str, key: &str) -> Option<usize> {
    let words = pattern.trim_matches('*').trim_ascii();
    if key.len() < words.len() {
        return None;
    } else if let Some((first, last)) = pattern.split_once(" * ") {
        return (key.split(' ').next() == Some(first) && key.rsplit(' ').next() == Some(last)).then_some(0);
    }
    if is_unspaced(words) {
        return key.find(words);
    }
    word_starts(key).find(|&start| {
        let after = key.get(start..).and_then(|rest| rest.strip_prefix(words));
        (start == 0 || pattern.starts_with('*'))
            && after.is_some_and(|after| after.is_empty() || pattern.ends_with('*') && after.starts_with(' '))
    })
}

fn word_starts(words: &str) -> impl Iterator<Item = usize> {
    let spaces = words.bytes().enumerate().filter(|(_, byte)| *byte == b' ');
    [0].into_iter().chain(spaces.map(|(index, _)| index + 1))
}

impl Concept {
    /// In the order of the files, English first.
    pub fn words(self) -> impl Iterator<Item = &'static str> + Clone {
        words_of(self).iter().copied()
    }

    /// Whether `word` is exactly one of its words.
    pub fn has(self, word: &str) -> bool {
        // Most differ in the first byte, which is quicker to compare.
        self.words().any(|own| own.as_bytes().first() == word.as_bytes().first() && own == word)
    }

    /// Whether one of its words stands anywhere in `text`, if only as part of a word.
    pub fn is_part_of(self, text: &str) -> bool {
        // Most texts are ASCII, and most words are not.
        let is_ascii = text.is_ascii();
        self.words().any(|word| (!is_ascii || word.is_ascii()) && text.contains(word))
    }

    /// Whether one of its words or phrases stands whole among `words`, which have one space between them.
    pub fn is_among(self, words: &str) -> bool {
        let mut rests = word_starts(words).filter_map(|start| words.get(start..));
        rests.any(|rest| self.strip_from(rest).is_some())
            || (!words.is_ascii() && self.words().any(|phrase| is_unspaced(phrase) && words.contains(phrase)))
    }

    /// Whether one of its words is `key`, or is a pattern that fits it.
    pub fn fits(self, key: &str) -> bool {
        self.words().any(|word| if word.contains('*') { match_position(word, key).is_some() } else { word == key })
    }

    /// What follows, if `text` begins with one of its words and then a space or nothing.
    pub fn strip_from(self, text: &str) -> Option<&str> {
        let first = text.as_bytes().first()?;
        self.words().filter(|word| word.as_bytes().first() == Some(first)).find_map(|word| {
            let rest = text.strip_prefix(word)?;
            if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_stands_whole_among_words_unless_its_script_has_no_spaces() {
        let headings = ["what failed today", "what failedness", "somewhat failed", "重要注意事项"];
        assert_eq!(headings.map(|key| Concept::ConstraintHeading.is_among(key)), [true, false, false, true]);
    }

    #[test]
    fn a_word_is_stripped_only_whole() {
        assert_eq!(Concept::Negation.strip_from("no blockers"), Some("blockers"));
        assert_eq!(Concept::Negation.strip_from("notes"), None);
    }
}
