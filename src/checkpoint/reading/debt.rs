//! Debt carries forward until it is resolved; and whether one text accounts for another.

use std::collections::{HashMap, HashSet};

use rust_stemmers::{Algorithm, Stemmer};

use super::entries::TICKS;
use crate::checkpoint::{Checkpoint, Entry, OPEN_COMMENT};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::LineKind;
use crate::text::{Edit, Span};

/// An entry's text without `TODO:`, and without the marks that resolve it if they do.
pub fn plain_text(entry: &Entry) -> String {
    if entry.is_resolved { bare_text(&entry.text) } else { without_prefixes(&entry.text).to_owned() }
}

fn without_prefixes(text: &str) -> &str {
    ["**TODO:**", "**TODO**:", "TODO:"]
        .into_iter()
        .fold(text.trim(), |rest, mark| rest.strip_prefix(mark).unwrap_or(rest).trim_start())
}

/// An item's text without `TODO:` and any mark that could resolve it.
pub fn bare_text(text: &str) -> String {
    let text = text.trim();
    let text = text
        .strip_prefix("~~")
        .and_then(|rest| rest.strip_suffix("~~"))
        .filter(|inside| inside.matches("~~").count() % 2 == 1)
        .unwrap_or(text);
    let is_paired = text.matches("~~").count().is_multiple_of(2);
    let without_marks = |(index, part): (usize, &str)| match index % 2 {
        0 if is_paired => part.replace("~~", "").replace(TICKS, ""),
        0 => part.replace(TICKS, ""),
        _ => part.to_owned(),
    };
    let unmarked = text.split('`').enumerate().map(without_marks).collect::<Vec<_>>().join("`");
    let rest = without_prefixes(&unmarked);
    without_prefixes(rest.strip_prefix("DONE:").unwrap_or(rest)).to_owned()
}

/// What two items have in common if they are the very same one, open or resolved.
pub fn key(text: &str) -> String {
    let plain = bare_text(&text.replace(OPEN_COMMENT, "")).to_lowercase().replace(['*', '`'], "");
    let words = plain.trim_end_matches('.').split(|c: char| c.is_whitespace() || c == '-');
    words.filter(|word| !word.is_empty() && !Concept::DefiniteArticle.has(word)).collect::<Vec<_>>().join(" ")
}

/// `entries` without those that are nested in another of them, and so are carried with it.
pub fn outermost(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.dedup_by(|later, earlier| earlier.span.contains(later.span.start));
    entries
}

/// A word in lower case, without its inflection.
pub fn stem(word: &str) -> String {
    // In "re-ran", the last part takes the tense.
    if let Some((front, last)) = word.rsplit_once('-') {
        return format!("{front}-{}", stem(last));
    }
    let base = Concept::IrregularForm.words().find_map(|pair| pair.strip_prefix(word)?.strip_prefix(' '));
    let mut stem = Stemmer::create(Algorithm::English).stem(base.unwrap_or(word)).trim_end_matches('e').to_owned();
    // The stemmer turns "added" into "ad", and leaves "add".
    if matches!(stem.as_bytes(), [.., a, b] if a == b && a.is_ascii_alphabetic()) {
        stem.pop();
    }
    stem
}

/// The words that carry a text's meaning, without case or inflection.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Keywords(Vec<String>);

impl Keywords {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase();
        let mut stems = Vec::new();
        for word in lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty() && word.len() < 200 && !Concept::Filler.has(word))
        {
            if word.contains(|c| c >= '\u{2e80}') {
                // Scripts without spaces are compared by pairs of characters.
                stems.extend(word.chars().zip(word.chars().skip(1)).map(|(a, b)| String::from_iter([a, b])));
                continue;
            }
            stems.push(stem(word));
        }
        stems.sort();
        stems.dedup();
        Self(stems)
    }

    /// How many telling words the two have in common.
    pub fn shared_with(&self, other: &Self) -> usize {
        let is_telling =
            |stem: &&String| stem.len() > 2 && !Concept::PlainVerbStem.has(stem) && stem.contains(char::is_alphabetic);
        self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).filter(is_telling).count()
    }

    /// Without plain verbs, as long as enough is left to tell what is meant.
    fn essence(&self) -> Vec<&String> {
        let specific: Vec<&String> = self.0.iter().filter(|stem| !Concept::PlainVerbStem.has(stem)).collect();
        if specific.len() >= 2 { specific } else { self.0.iter().collect() }
    }

    /// Whether `other` says what this says: all of a short text's words, most of a long one's, and every number.
    pub fn is_covered_by(&self, other: &Self) -> bool {
        let essence = self.essence();
        let absent: Vec<&&String> = essence.iter().filter(|stem| other.0.binary_search(stem).is_err()).collect();
        !essence.is_empty()
            && absent.len() <= tolerance(essence.len())
            && absent.iter().all(|stem| !stem.contains(|c: char| c.is_ascii_digit()))
    }
}

fn tolerance(words: usize) -> usize {
    words.saturating_sub(2) / 3
}

/// Texts that can be searched for one that covers a keywords, without comparing it with each.
pub struct Statements {
    keywords: Vec<Keywords>,
    by_stem: HashMap<String, Vec<usize>>,
}

impl Statements {
    pub fn new(texts: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let keywords: Vec<Keywords> = texts.map(|text| Keywords::of(text.as_ref())).collect();
        let mut by_stem: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, keywords) in keywords.iter().enumerate() {
            keywords.0.iter().for_each(|stem| by_stem.entry(stem.clone()).or_default().push(index));
        }
        Self { keywords, by_stem }
    }

    /// The indices of the texts that cover `keywords`.
    pub fn covering<'a>(&'a self, keywords: &'a Keywords) -> impl Iterator<Item = (usize, &'a Keywords)> {
        const MAX_COMPARISONS: usize = 500;
        let essence = keywords.essence();
        let mut holders: Vec<&[usize]> =
            essence.iter().map(|stem| self.by_stem.get(*stem).map_or(&[][..], Vec::as_slice)).collect();
        holders.sort_by_key(|holders| holders.len());
        // A text that covers it lacks only so many of its words, so it has one of the rarest.
        let candidates = holders.into_iter().take(tolerance(essence.len()) + 1).flatten().take(MAX_COMPARISONS);
        candidates
            .filter_map(|&index| Some((index, self.keywords.get(index)?)))
            .filter(|(_, other)| keywords.is_covered_by(other))
    }
}

impl Checkpoint {
    pub fn debt(&self) -> Vec<Entry> {
        self.entries(Role::Debt).into_iter().filter(|entry| entry.is_item || !entry.text.ends_with(':')).collect()
    }

    pub fn open_debt(&self) -> Vec<Entry> {
        self.debt().into_iter().filter(|entry| !entry.is_resolved).collect()
    }

    /// Those of `items` that this checkpoint mentions nowhere.
    pub fn unmentioned(&self, mut items: Vec<Entry>) -> Vec<Entry> {
        let carried: HashSet<String> = self.debt().iter().map(|entry| key(&entry.text)).collect();
        items.retain(|item| !carried.contains(&key(&item.text)));
        if items.is_empty() {
            return items;
        }
        let lines = self.document.lines_in(self.own_text());
        let paragraphs = lines
            .chunk_by(|above, line| line.kind == LineKind::Text && above.is_prose() && above.kind != LineKind::Heading);
        let spans = paragraphs.filter_map(|lines| {
            Some(lines.first().filter(|line| line.is_prose())?.content.until(lines.last()?.content.end))
        });
        let statements = Statements::new(spans.map(|span| self.shown(span)));
        items.retain(|item| statements.covering(&Keywords::of(&item.text)).next().is_none());
        items
    }

    /// Marks an item resolved: by its checkbox if it has one, else by striking it through.
    pub fn resolve(&self, entry: &Entry) -> Vec<Edit> {
        let marker = Span::new(entry.span.start, entry.content.start);
        match self.raw(marker).rfind("[ ]") {
            Some(start) => vec![Edit::replace(Span::sized(marker.start + start, 3), "[x]")],
            None => self.strike(entry),
        }
    }

    /// Ends an entry without ticking its box.
    pub fn strike(&self, entry: &Entry) -> Vec<Edit> {
        if self.raw(entry.content).starts_with('|') {
            return vec![Edit::insert(entry.content.start + 1, " ✓")];
        }
        vec![Edit::insert(entry.content.start, "~~"), Edit::insert(entry.content.end, "~~")]
    }

    /// An entry's lines as written, but for its secrets, ready to stand in another file's list.
    pub fn as_item(&self, entry: &Entry) -> String {
        let written = crate::text::with_line_ending(self.shown(entry.span).trim_end(), "\n");
        let indent = written.len() - written.trim_start_matches(' ').len();
        let lines = written.split('\n').map(|line| line.strip_prefix(" ".repeat(indent).as_str()).unwrap_or(line));
        match self.document.line_at(entry.content.start).map(|line| line.kind) {
            Some(LineKind::Item) if !self.format.is_data => lines.collect::<Vec<_>>().join("\n"),
            _ => crate::syntax::escape::item("-", &entry.text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(later: &str, item: &str) -> bool {
        Statements::new([later].iter()).covering(&Keywords::of(item)).next().is_some()
    }

    #[test]
    fn inflection_and_plain_verbs_do_not_matter() {
        assert!(covers("Added refresh token rotation", "TODO: Add refresh token rotation"));
        assert!(covers("Refresh tokens now rotate", "TODO: Add refresh token rotation"));
        assert!(covers("Wrote tests", "Write tests"));
        assert!(covers("再試行の上限を追加した", "再試行の上限を追加"));
    }

    #[test]
    fn shared_words_are_not_enough() {
        assert!(!covers("Add refresh button", "TODO: Add refresh token rotation"));
        assert!(!covers("Add refresh token expiry", "TODO: Add refresh token rotation"));
        assert!(!covers("Remove the legacy export flag from worker 2", "Remove the legacy export flag from worker 1"));
    }
}
