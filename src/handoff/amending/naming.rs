//! Which entry a caller's words name.

use super::values::identity;
use crate::checkpoint::debt::stem;
use crate::checkpoint::{Entry, step_title};
use crate::lexicon::Concept;

const SEPARATORS: [&str; 7] = [": ", ":**", "：", "—", " – ", " - ", " -- "];

/// The step with this number in `resume`, which leaves some steps out.
pub fn step_by_number<'a>(steps: &'a [Entry], numbered: &[String], given: &str) -> Option<&'a Entry> {
    let digits = given.trim().trim_end_matches('.');
    let number: usize = digits.parse().ok().filter(|_| digits.starts_with(|c: char| c.is_ascii_digit()))?;
    let (text, before) = numbered.get(..number)?.split_last()?;
    steps.iter().filter(|step| step.text == *text).nth(before.iter().filter(|other| *other == text).count())
}

/// Those that `done` names by their text, else by that text in another tense, else by what stands before a colon or dash.
pub fn steps_by_words<'a>(steps: &'a [Entry], done: &str) -> Vec<&'a Entry> {
    let (exact, given) = (identity(done), words(done));
    let is_exact = |step: &Entry| identity(&step.text) == exact;
    let is_whole =
        |step: &Entry| is_same(&words(&step.text), &given) || is_same(&words(step_title(&step.text)), &given);
    let is_head = |step: &Entry| {
        let mut heads = SEPARATORS.iter().flat_map(|mark| step.text.match_indices(mark)).take(20);
        heads.any(|(end, _)| is_same(&words(step.text.get(..end).unwrap_or_default()), &given))
    };
    let ways: [&dyn Fn(&Entry) -> bool; 3] = [&is_exact, &is_whole, &is_head];
    let mut fitting = ways.into_iter().map(|fits| steps.iter().filter(|step| fits(step)).collect::<Vec<_>>());
    fitting.find(|steps| !steps.is_empty()).unwrap_or_default()
}

/// Those whose whole text `part` is, else those that it is a part of, in any letter case.
pub fn by_part<'a>(entries: &'a [Entry], part: &str) -> Vec<&'a Entry> {
    let (exact, lower) = (identity(part), identity(part).to_lowercase());
    let is_exact = |entry: &Entry| identity(&entry.text) == exact;
    let is_whole = |entry: &Entry| identity(&entry.text).to_lowercase() == lower;
    // A lone mark, such as a full stop, is part of a text only by accident.
    let has_words = lower.contains(|c: char| !c.is_ascii_punctuation() && c != ' ');
    let is_part = |entry: &Entry| has_words && identity(&entry.text).to_lowercase().contains(&lower);
    let ways: [&dyn Fn(&Entry) -> bool; 3] = [&is_exact, &is_whole, &is_part];
    let mut fitting = ways.into_iter().map(|fits| entries.iter().filter(|entry| fits(entry)).collect::<Vec<_>>());
    fitting.find(|entries| !entries.is_empty()).unwrap_or_default()
}

/// In lower case, without articles, emphasis and the marks that end a clause. Any other sign is part of its word.
fn words(text: &str) -> Vec<String> {
    let plain = identity(text).replace('`', "").replace("**", "");
    let words = plain.split(' ').map(|word| word.trim_end_matches(['.', ',', ';', ':']));
    // A capital "A" is a name.
    let is_article = |word: &str| ["a", "an"].contains(&word) || Concept::DefiniteArticle.has(&word.to_lowercase());
    words.filter(|word| !word.is_empty() && !is_article(word)).map(str::to_lowercase).collect()
}

/// The same for "Add retries" and "Added retries", but not for "Fix the test" and "Fix the tests".
fn is_same(one: &[String], other: &[String]) -> bool {
    let is_past = |word: &str| {
        word.ends_with("ed")
            || word.ends_with("ing")
            || Concept::IrregularForm.words().any(|pair| pair.split(' ').next() == Some(word))
    };
    let is_same_word = |(index, (a, b)): (usize, (&String, &String))| {
        let is_verb = (index == 0 || is_past(a) || is_past(b))
            && a.chars().chain(b.chars()).all(|c| c.is_alphabetic() || c == '-');
        a == b || (is_verb && stem(a) == stem(b))
    };
    !one.is_empty() && one.len() == other.len() && one.iter().zip(other).enumerate().all(is_same_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closes(done: &str, step: &str) -> bool {
        let (content, span) = Default::default();
        let steps = [Entry { text: step.to_owned(), content, span, is_resolved: false, is_item: true }];
        !steps_by_words(&steps, done).is_empty()
    }

    #[test]
    fn a_step_is_named_by_its_words_or_its_head() {
        for (done, step) in [
            ("Retried the failed jobs.", "Retry failed jobs"),
            ("Wrote tests and deployed", "Write tests and deploy"),
            ("Validate retry() arguments", "Validate retry() arguments: raise an error for a negative delay"),
            ("Added tests", "**Add tests:** unit and load"),
            ("Port std::io", "Port `std::io` - it blocks"),
            ("Re-ran the import", "Re-ran the import — twice"),
            ("Re-ran the import", "Re-run the import — twice"),
        ] {
            assert!(closes(done, step), "{done}");
        }
        for (done, step) in [
            ("Write tests", "Write tests and deploy"),
            ("Test offset 1", "Test offset -1"),
            ("Port to C#", "Port to C++"),
            ("Deploy", "Do not deploy"),
            ("Fix the test", "Fix the tests"),
            ("Validate retry", "Validate retry(n) arguments"),
            ("Port std", "Port std::io"),
            ("Step", "Step A"),
            ("Move data from S3", "Move data to S3"),
        ] {
            assert!(!closes(done, step), "{done}");
        }
    }
}
