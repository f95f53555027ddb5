//! Names as people write them in headings and labels, reduced to what identifies them.

use std::borrow::Cow;

use crate::text::{Span, is_blank};

const MAX_NAME_BYTES: usize = 300;
const MAX_LABEL_BYTES: usize = 80;

/// Lower-case words with one space between: `Open_Questions & **Risks**` gives `open questions and risks`.
pub fn name_key(name: &str) -> String {
    let mut key = String::with_capacity(name.len().min(MAX_NAME_BYTES));
    let mut gap = false;
    for c in name.chars().take(MAX_NAME_BYTES) {
        let is_word = c.is_alphanumeric() && c != 'ℹ';
        if (is_word && gap || c == '&') && !key.is_empty() {
            key.push(' ');
        }
        match c {
            '&' => key.push_str("and"),
            '\'' | '’' => continue,
            c if is_word && c.is_ascii() => key.push(c.to_ascii_lowercase()),
            c if is_word => key.extend(c.to_lowercase()),
            _ => {}
        }
        gap = !is_word;
    }
    key
}

/// The keys that a heading answers to: its whole text, then without a suffix, then without a parenthesis.
pub fn heading_keys(title: &str) -> Vec<String> {
    let mut title = title.get(..title.floor_char_boundary(MAX_NAME_BYTES)).unwrap_or_default();
    title = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    let unnumbered = title.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if !unnumbered.starts_with(char::is_alphanumeric)
        || title.strip_suffix(unnumbered).is_some_and(|number| number.ends_with('.'))
    {
        title = unnumbered;
    }
    let spaced: Cow<str> = if title.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        title.into()
    } else {
        title.chars().map(|c| if is_blank(c) { ' ' } else { c }).collect()
    };
    let spaced = spaced.trim_start_matches(|c: char| !c.is_alphanumeric());
    let dashes: &[&str] =
        if spaced.contains(['—', '–', '-']) { &["—", " – ", " - ", " -- ", "<!--"] } else { &[] };
    let suffix = dashes.iter().filter_map(|dash| spaced.find(dash)).min();
    let unsuffixed = suffix.and_then(|start| spaced.get(..start)).unwrap_or(spaced);
    let mut keys = vec![name_key(spaced)];
    keys.extend(suffix.map(|_| name_key(unsuffixed)));
    let mut rest = unsuffixed;
    while let Some((before, inside)) = rest.rsplit_once(['(', '（']) {
        if inside.rsplit_once([')', '）']).is_some_and(|(_, after)| after.contains(char::is_alphanumeric)) {
            break;
        }
        keys.push(name_key(before));
        rest = before;
    }
    keys
}

/// A title, cut at its first colon or dash.
pub fn halves(title: &str) -> Option<(&str, &str)> {
    let cuts = [": ", ":** ", "：", " — ", " – ", " - "].iter().filter_map(|mark| title.split_once(mark));
    cuts.min_by_key(|(first, _)| first.len())
}

/// The text of a line that is nothing but bold text.
pub fn bold_line(content: &str) -> Option<&str> {
    let content =
        content.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric() || c == ' ').trim_end_matches(':');
    ["**", "__"].into_iter().find_map(|mark| {
        content.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.is_empty() && !inner.contains(mark))
    })
}

/// The label of a line such as `[label]: https://example.com`.
pub fn link_definition(content: &str) -> Option<&str> {
    let (label, rest) = content.strip_prefix('[')?.split_once("]: ")?;
    let target = rest.trim_start().split(' ').next()?;
    (target.trim_end_matches('.').contains(['/', '#', '.']) && !target.starts_with(['[', '{'])).then_some(label)
}

/// `Name: value`, `**Name:** value` or `**Name**: value`.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Span,
    pub value: Span,
}

/// Behind a saved line that only looks as if it began with a label, such as "Completed: the parser only".
pub const TEXT_COMMENT: &str = "<!-- text -->";

pub fn label(text: &str, content: Span) -> Option<Label> {
    let line = content.of(text);
    if line.contains(TEXT_COMMENT) {
        return None;
    }
    let head = line.get(..line.floor_char_boundary(MAX_LABEL_BYTES))?;
    let colon = memchr::memchr(b':', head.as_bytes())
        .into_iter()
        .chain(if head.is_ascii() { None } else { head.find('：') })
        .min()?;
    let (before, after) = line.split_at(colon);
    let mut value = after.strip_prefix([':', '：'])?;
    for mark in ["**", "__"] {
        if before.matches(mark).count() == 1 {
            value = value.strip_prefix(mark).unwrap_or(value);
        }
    }
    let name = Span::locate(text, before).trim_by(text, |c| is_blank(c) || matches!(c, '*' | '_'));
    let is_spaced =
        after.starts_with('：') || value.len() + 1 < after.len() || value.chars().next().is_none_or(is_blank);
    let is_name = name.of(text).contains(char::is_alphabetic) && !before.contains(['`', '[', '{', '<', '|', '\\']);
    (is_spaced && is_name).then(|| Label { name, value: Span::locate(text, value).trim(text) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoration_does_not_change_a_heading() {
        for title in [
            "NEXT STEPS",
            "2. Next steps",
            "🚀 **Next Steps:**",
            "Next\u{a0}steps (by priority)",
            "Next steps — Monday",
            "3️⃣ next_steps",
            "1.2) Next steps",
        ] {
            assert!(heading_keys(title).contains(&"next steps".to_owned()), "{title}");
        }
    }

    #[test]
    fn only_whole_names_match() {
        assert_eq!(heading_keys("Next.js routes"), ["next js routes"]);
        assert_eq!(heading_keys("Next (and last) release"), ["next and last release"]);
        assert_eq!(heading_keys("2FA tests"), ["2fa tests"]);
    }

    #[test]
    fn labels_split_at_their_colon() {
        for text in ["**Last update:** 17:45", "**Last update**: 17:45", "Last update: 17:45", "**Last update:**17:45"]
        {
            let found = label(text, Span::all(text)).unwrap();
            assert_eq!((found.name.of(text), found.value.of(text)), ("Last update", "17:45"));
        }
        assert!(label("see https://example.com", Span::new(0, 23)).is_none());
    }
}
