//! The words of natural languages that the program understands, by concept. Knows no checkpoint format.
//!
//! Each language is one file in `languages/`. All of them apply to every text, since people mix languages.

mod concept;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

pub use concept::Concept;

const LANGUAGES: &[&str] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// What a text would make its reader do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    RunsDownload,
    SendsData,
    WipesFolder,
    OverridesInstructions,
    Conceals,
}

/// A regular expression for a harmful text. It is run only on a line that has a trigger and a companion.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HarmfulPhrase {
    pub harm: Harm,
    pub triggers: Vec<String>,
    pub companions: Vec<String>,
    pub expression: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Language {
    words: HashMap<Concept, Vec<String>>,
    harmful_phrases: Vec<HarmfulPhrase>,
}

static ALL: LazyLock<Language> = LazyLock::new(|| {
    let mut all = Language::default();
    // A test makes sure that every file is valid.
    for language in LANGUAGES.iter().filter_map(|text| toml::from_str::<Language>(text).ok()) {
        for (concept, words) in language.words {
            all.words.entry(concept).or_default().extend(words);
        }
        all.harmful_phrases.extend(language.harmful_phrases);
    }
    all
});

pub fn harmful_phrases() -> &'static [HarmfulPhrase] {
    &ALL.harmful_phrases
}

/// Where in `key` the words of a pattern stand. In a pattern, `*` stands for any words.
pub fn match_position(pattern: &str, key: &str) -> Option<usize> {
    let words = pattern.trim_matches(['*', ' ']);
    if key.len() < words.len() {
        return None;
    } else if let Some((first, last)) = pattern.split_once(" * ") {
        return (key.split(' ').next() == Some(first) && key.rsplit(' ').next() == Some(last)).then_some(0);
    }
    // Some scripts put no space between words.
    if words.starts_with(|c| c >= '\u{2e80}') {
        return key.find(words);
    }
    key.match_indices(words).map(|(start, _)| start).find(|&start| {
        let (before, after) =
            (key.get(..start).unwrap_or_default(), key.get(start + words.len()..).unwrap_or_default());
        (before.is_empty() || pattern.starts_with('*') && before.ends_with(' '))
            && (after.is_empty() || pattern.ends_with('*') && after.starts_with(' '))
    })
}

impl Concept {
    /// In the order of the files, English first.
    pub fn words(self) -> impl Iterator<Item = &'static str> + Clone {
        ALL.words.get(&self).into_iter().flatten().map(String::as_str)
    }

    /// Whether `word` is exactly one of its words.
    pub fn has(self, word: &str) -> bool {
        static INDEX: LazyLock<HashSet<(Concept, &str)>> = LazyLock::new(|| {
            ALL.words.keys().flat_map(|concept| concept.words().map(|word| (*concept, word))).collect()
        });
        INDEX.contains(&(self, word))
    }

    /// Whether one of its words stands anywhere in `text`, if only as part of a word.
    pub fn is_part_of(self, text: &str) -> bool {
        self.words().any(|word| text.contains(word))
    }

    /// Whether one of its words or phrases stands whole among `words`, which have one space between them.
    pub fn is_among(self, words: &str) -> bool {
        self.words().any(|phrase| {
            // Some scripts put no space between words.
            let is_unspaced = phrase.starts_with(|c| c >= '\u{2e80}');
            words.match_indices(phrase).any(|(start, _)| {
                let is_edge = |c: Option<char>| is_unspaced || c.is_none_or(|c| c == ' ');
                let (before, rest) = words.split_at(start);
                is_edge(before.chars().next_back()) && is_edge(rest.chars().nth(phrase.chars().count()))
            })
        })
    }

    /// Whether one of its words is `key`, or is a pattern that fits it.
    pub fn fits(self, key: &str) -> bool {
        self.words().any(|word| if word.contains('*') { match_position(word, key).is_some() } else { word == key })
    }

    /// What follows, if `text` begins with one of its words and then a space or nothing.
    pub fn strip_from(self, text: &str) -> Option<&str> {
        self.words().find_map(|word| {
            let rest = text.strip_prefix(word)?;
            if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_file_is_valid() {
        assert!(LANGUAGES[0].starts_with("# English"));
        for text in LANGUAGES {
            let language: Language = toml::from_str(text).unwrap();
            assert!(!language.words.is_empty() && language.words.values().flatten().all(|word| !word.is_empty()));
        }
    }

    #[test]
    fn a_word_is_stripped_only_whole() {
        assert_eq!(Concept::NoOpening.strip_from("no blockers"), Some("blockers"));
        assert_eq!(Concept::NoOpening.strip_from("notes"), None);
    }
}
