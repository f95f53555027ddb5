//! A topic, as a file's name or a stamp spells it.

use crate::syntax::secrets;
use crate::text::fingerprint;
use crate::workspace::{Error, Result};

const MAX_SLUG_BYTES: usize = 80;
const DEFAULT_SLUG_WORDS: usize = 6;

/// Such as an emoji, which means something; a dash or a quotation mark does not.
fn is_pictograph(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

/// In lower case, and with the marks spelt out that tell "C++" from "C#".
pub fn words(text: &str) -> Vec<String> {
    let is_letter = |c: char| {
        c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{dff}' | '\u{3099}'..='\u{309a}')
    };
    let mut spelt = String::new();
    let text = secrets::mask(text).to_lowercase();
    for (index, c) in text.char_indices() {
        let next = text.get(index + c.len_utf8()..).and_then(|rest| rest.chars().next());
        let ends_name = spelt.ends_with(char::is_alphabetic) && !next.is_some_and(char::is_alphanumeric);
        match c {
            '\'' | '’' => {}
            '+' if ends_name => spelt.push('p'),
            '#' if ends_name => spelt.push_str("sharp"),
            c if is_pictograph(c) => spelt.push_str(&format!(" u{:x} ", u32::from(c))),
            c => spelt.push(c),
        }
    }
    spelt.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn cut(slug: &str, most_bytes: usize) -> &str {
    slug.get(..slug.floor_char_boundary(most_bytes)).unwrap_or_default().trim_end_matches('-')
}

/// Two long topics that differ only at their ends still get two slugs.
pub fn of_topic(topic: &str) -> String {
    let slug = words(topic).join("-");
    if slug.len() <= MAX_SLUG_BYTES {
        return slug;
    }
    format!("{}-{}", cut(&slug, MAX_SLUG_BYTES - 7), cut(&fingerprint(slug.as_bytes()), 6))
}

/// `name`, `name-2`, `name-3` and so on, for finding one that is free.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1_usize..).map(move |number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") })
}

pub fn refuse_path(what: &str, word: &str) -> Result<()> {
    if word.contains(['/', '\\']) || word.contains("..") {
        return Err(Error::Refused(format!("the {what} `{word}` must be a plain name, without `/`, `\\` or `..`")));
    }
    Ok(())
}

/// The topic as a slug; by default from the goal, else the branch.
pub fn slug(topic: Option<&str>, goal: Option<&str>, branch: Option<&str>) -> Result<String> {
    if let Some(topic) = topic {
        refuse_path("topic", topic)?;
        let slug = of_topic(topic);
        if slug.is_empty() {
            return Err(Error::Refused(format!("the topic `{topic}` has no letter or digit to name a file by")));
        }
        return Ok(slug);
    }
    let beginning = |text: &str| {
        let words: Vec<String> =
            words(&text.replace(is_pictograph, " ")).into_iter().take(DEFAULT_SLUG_WORDS).collect();
        cut(&words.join("-"), MAX_SLUG_BYTES).to_owned()
    };
    let mut defaults = [goal, branch].into_iter().flatten().map(beginning);
    Ok(defaults.find(|slug| !slug.is_empty()).unwrap_or_else(|| "checkpoint".to_owned()))
}

/// The first paragraph of a goal, as far as it tells one piece of work from another.
pub fn goal_words(markdown: &str) -> Vec<String> {
    let lines: Vec<&str> = markdown.trim().lines().take_while(|line| !line.trim().is_empty()).collect();
    words(&lines.join(" ").replace(crate::syntax::TEXT_COMMENT, ""))
}
