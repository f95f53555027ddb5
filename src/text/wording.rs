//! Whether a text is still the one that it was, or has been largely rewritten.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use super::checksum::checksum;

/// With this many, an edit of a fifth of the text is taken for a rewrite about once in a hundred times.
const SAMPLE_SIZE: usize = 16;
/// One word that is mended makes three new phrases.
const LEAST_NEW_PHRASES: usize = 4;
const LEAST_DWARFING_PHRASES: usize = 200;
const MAX_MENDED_WORDS: usize = 2;

/// A hash of each word, and of each two words in a row; in order.
#[derive(Clone, Debug, Default)]
pub struct Wording(Vec<u64>);

/// A few phrases of a wording, picked by chance. Short enough for a stamp, and no word can be read from it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sample {
    phrases: usize,
    picked: Vec<u16>,
}

/// Not so `v1.2`. A script without spaces makes one word of a whole sentence.
fn is_path(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let has_extension = word.rsplit_once('.').is_some_and(|(_, extension)| extension.starts_with(char::is_alphabetic));
    (has_extension || (word.contains('/') && word.contains(char::is_alphabetic)))
        && word.chars().all(|c| c < '\u{2e80}')
}

/// A rename changes the paths, and nothing that the text says.
pub fn words_but_paths(line: &str) -> impl Iterator<Item = &str> {
    // In a code span a path may have spaces, as a command and a count have.
    let is_one_path = |code: &str| {
        code.rsplit(' ').next().is_some_and(is_path)
            && code.split(' ').next().is_some_and(|first| first.contains('/') || first.starts_with(char::is_uppercase))
    };
    let stretches = line.split('`').enumerate().filter(move |(index, stretch)| index % 2 == 0 || !is_one_path(stretch));
    let words = stretches.flat_map(|(_, stretch)| stretch.split_whitespace());
    words.filter(|word| word.contains(char::is_alphanumeric) && !is_path(word))
}

/// Headings, tags and comments belong to the format, and outlast any rewrite.
fn own_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with(['#', '<']))
}

/// Spreads the bits, since the order of the hashes decides what is picked.
fn mixed(hash: u64) -> u64 {
    (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Other bits than those which decide the order.
fn short(hash: u64) -> u16 {
    (hash >> 24) as u16
}

/// Half of the new text is new, and half of the old is gone. Mere additions must dwarf the old text.
fn is_rewrite(shared: usize, old: usize, new: usize) -> bool {
    let added = new.saturating_sub(shared);
    added >= LEAST_NEW_PHRASES.max(shared) && (shared * 2 <= old || added >= (shared * 5).max(LEAST_DWARFING_PHRASES))
}

impl Wording {
    pub fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut hashes = Vec::new();
        for line in lines {
            let mut previous: Option<u64> = None;
            for word in words_but_paths(line).map(|word| mixed(checksum(word.as_bytes()))) {
                hashes.push(word);
                hashes.extend(previous.replace(word).map(|previous| mixed(previous.rotate_left(1) ^ word)));
            }
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn of_text(text: &str) -> Self {
        Self::of_lines(own_lines(text))
    }

    pub fn sample(&self) -> Sample {
        Sample { phrases: self.0.len(), picked: self.0.iter().take(SAMPLE_SIZE).copied().map(short).collect() }
    }

    /// An estimate of how many phrases the two have in common.
    fn shared_with(&self, other: &Sample) -> usize {
        // What was picked there is among the smallest here too, unless this text is very much longer.
        let smallest: HashSet<u16> = self.0.iter().take(SAMPLE_SIZE * 64).copied().map(short).collect();
        let found = other.picked.iter().filter(|picked| smallest.contains(picked)).count();
        other.phrases.saturating_mul(found) / other.picked.len().max(1)
    }

    pub fn rewrites(&self, earlier: &Sample) -> bool {
        is_rewrite(self.shared_with(earlier), earlier.phrases, self.0.len())
    }

    pub fn is_rewritten_by(&self, later: &Sample) -> bool {
        is_rewrite(self.shared_with(later), self.0.len(), later.phrases)
    }
}

/// One line is added, removed or edited; or a word or two are, as by a typo, apart from renamed files.
/// Another number is news, such as a date or a count.
pub fn is_mend(old: &str, new: &str) -> bool {
    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let differs_by_at_most = |parts: [HashSet<&str>; 2], most: usize| {
        let [old, new] = &parts;
        old.difference(new).count() <= most && new.difference(old).count() <= most
    };
    let is_small = differs_by_at_most([old, new].map(|text| text.lines().map(str::trim).collect()), 1)
        || differs_by_at_most(
            [old, new].map(|text| text.lines().flat_map(words_but_paths).collect()),
            MAX_MENDED_WORDS,
        );
    is_small
        && without_digits(old) != without_digits(new)
        && !Wording::of_text(new).rewrites(&Wording::of_text(old).sample())
}

impl fmt::Display for Sample {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.phrases)?;
        self.picked.iter().try_for_each(|picked| write!(formatter, ".{picked:x}"))
    }
}

impl FromStr for Sample {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut numbers = text.split('.');
        let phrases = numbers.next().unwrap_or_default().parse::<u32>()? as usize;
        Ok(Self { phrases, picked: numbers.map(|number| u16::from_str_radix(number, 16)).collect::<Result<_, _>>()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(words: std::ops::Range<usize>) -> String {
        words.map(|number| format!("word{number} ")).collect()
    }

    #[test]
    fn a_tenth_is_an_edit_and_most_of_it_a_rewrite() {
        for start in (0..20_000).step_by(500) {
            let sample: Sample = Wording::of_text(&text(start..start + 400)).sample().to_string().parse().unwrap();
            assert!(!Wording::of_text(&text(start + 40..start + 440)).rewrites(&sample));
            assert!(Wording::of_text(&text(start + 360..start + 760)).rewrites(&sample));
        }
    }

    #[test]
    fn only_paths_are_no_words() {
        let words: Vec<&str> = words_but_paths("v1.2 `mypy a.py` src/db 0.4s `User Guide/a.md` 3/5").collect();
        assert_eq!(words, ["v1.2", "mypy", "0.4s", "3/5"]);
    }

    #[test]
    fn a_typo_never_rewrites_even_the_shortest_text() {
        assert!(!Wording::of_text("Export all invoices").rewrites(&Wording::of_text("Export al invoices").sample()));
        assert!(
            !Wording::of_text("Add VAT\nAsk finance about the rates").rewrites(&Wording::of_text("Add VAT").sample())
        );
        assert!(is_mend("- [ ] Add VAT\n- Ship", "- [x] Add VAT\n- Ship"));
        assert!(is_mend("Export al invoices", "Export all invoices"));
        assert!(!is_mend("83 passed", "85 passed") && !is_mend("Add retries", "Log all errors"));
    }
}
