//! Finds credentials in text, so that they can be reported and masked wherever text is shown.

mod commands;
mod labels;
mod tables;
mod values;

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::lexicon::Concept;
use crate::text::{Span, is_blank};
use commands::{cookie_values, curl_password, option_password};
use labels::{behind_label, first_value, labelled_password, password_in_prose};
use values::{
    is_decoration, is_harmless, is_random_key, is_random_password, is_real_password, is_repetitive, is_stand_in,
    is_token_char, is_words, leading,
};

/// How much behind a clue is judged. Keys in blocks and web tokens show what they are only further on.
const JUDGED_BYTES: usize = 256;
const JUDGED_BYTES_OF_BLOCK: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Secret {
    pub span: Span,
    /// What it looks like, with its article.
    pub kind: &'static str,
}

#[derive(Clone, Copy)]
enum Clue {
    /// A well-known prefix, the least length of what follows it, and whose token that makes.
    Prefix(usize, &'static str),
    PrivateKey,
    Url,
    CurlUser,
    /// An option that takes a password in some programs.
    Option,
    Cookie,
    Bearer,
    Password,
    Key,
}

const PREFIXES: &[(&str, usize, &str)] = &[
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("sk-", 20, "an API key"),
    ("sk_live_ rk_live_ sk_test_ whsec_", 20, "a Stripe key"),
    ("xoxb- xoxp- xoxa- xoxs- xapp- hooks.slack.com/services/", 20, "a Slack token"),
    ("AKIA ASIA", 16, "an AWS access key"),
    ("AIza GOCSPX- ya29.", 28, "a Google credential"),
    ("npm_ pypi- dckr_pat_", 27, "a package registry token"),
    ("hf_ gsk_ xai- sbp_ sb_secret_ dop_v1_ shpat_ lin_api_ ntn_ SG.", 30, "an API token"),
    ("eyJ", 40, "a JSON web token"),
];

type Clues = Vec<(&'static str, Clue)>;

static CLUES: LazyLock<(Option<AhoCorasick>, Clues)> = LazyLock::new(|| {
    let mut clues = vec![
        ("-----BEGIN ", Clue::PrivateKey),
        ("://", Clue::Url),
        (" -u", Clue::CurlUser),
        (" -su", Clue::CurlUser),
        (" -ssu", Clue::CurlUser),
        (" -ku", Clue::CurlUser),
        (" --user", Clue::CurlUser),
        (" -p", Clue::Option),
        (" -a ", Clue::Option),
        ("cookie", Clue::Cookie),
        (" -b ", Clue::Cookie),
    ];
    clues.extend([
        ("bearer ", Clue::Bearer),
        ("authorization: basic ", Clue::Bearer),
        ("authorization: token ", Clue::Bearer),
    ]);
    clues.extend(PREFIXES.iter().flat_map(|&(prefixes, least, kind)| {
        prefixes.split(' ').map(move |prefix| (prefix, Clue::Prefix(least, kind)))
    }));
    clues.extend(Concept::PasswordLabel.words().map(|label| (label, Clue::Password)));
    clues.extend(Concept::KeyLabel.words().map(|label| (label, Clue::Key)));
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::DFA))
        .ascii_case_insensitive(true)
        .match_kind(MatchKind::LeftmostLongest)
        .build(clues.iter().map(|clue| clue.0));
    (searcher.ok(), clues)
});

/// A place where a secret may follow.
#[derive(Clone, Copy, Debug)]
pub struct FoundClue {
    pub span: Span,
    /// Its index in `CLUES`.
    index: usize,
}

/// Every credential in `text`, in order.
pub fn find(text: &str) -> Vec<Secret> {
    find_behind(text, &find_clues(text, Span::all(text)))
}

/// The clues in some whole lines of `text`.
pub fn find_clues(text: &str, lines: Span) -> Vec<FoundClue> {
    let matches = CLUES.0.iter().flat_map(|searcher| searcher.find_iter(lines.of(text)));
    matches
        .map(|found| FoundClue {
            span: Span::sized(lines.start + found.start(), found.len()),
            index: found.pattern().as_usize(),
        })
        .collect()
}

/// Every credential in `text`, given all of its clues.
pub fn find_behind(text: &str, found_clues: &[FoundClue]) -> Vec<Secret> {
    let (mut secrets, mut in_columns): (Vec<Secret>, Vec<Secret>) = Default::default();
    for &FoundClue { span: found, index } in found_clues {
        let Some(&(needle, clue)) = CLUES.1.get(index) else { continue };
        if secrets.last().is_some_and(|last| found.start < last.span.end) {
            continue;
        }
        let before = Span::new(0, found.start).of(text);
        let judged =
            if matches!(clue, Clue::PrivateKey) || needle == "eyJ" { JUDGED_BYTES_OF_BLOCK } else { JUDGED_BYTES };
        let judged_end = text.floor_char_boundary(found.end + judged);
        let after = Span::new(found.end, judged_end).of(text);

        let (value, kind) = match clue {
            Clue::Prefix(least, kind) => {
                let is_exact = found.of(text) == needle && !before.ends_with(|c: char| c.is_ascii_alphanumeric());
                let body = if is_exact { token_body(needle, after, least) } else { None };
                (body.map(|body| Span::new(found.start, found.end + body.len()).of(text)), kind)
            }
            Clue::PrivateKey => (private_key(after), "a private key"),
            Clue::Url => (password_in_url(after), "a password in a URL"),
            Clue::CurlUser => (curl_password(before, after), "a password"),
            Clue::Option => (option_password(before, found.of(text), after), "a password"),
            Clue::Cookie => {
                let values = cookie_values(needle, before, after).map(|value| Span::locate(text, value));
                secrets.extend(values.map(|span| Secret { span, kind: "a session cookie" }));
                continue;
            }
            Clue::Bearer => {
                (Some(leading(after, is_token_char)).filter(|value| is_random_key(value)), "an access token")
            }
            Clue::Password => {
                (labelled_password(before, after).or_else(|| password_in_prose(before, after)), "a password")
            }
            Clue::Key => (
                behind_label(before, after)
                    .and_then(first_value)
                    .filter(|value| is_random_key(value) && !is_harmless(before, needle, value)),
                "a key or token",
            ),
        };
        let to_its_end = |span: Span| match span.end == judged_end {
            true => span.until(span.end + leading(Span::all(text).from(span.end).of(text), is_token_char).len()),
            false => span,
        };
        secrets.extend(value.map(|value| Secret { span: to_its_end(Span::locate(text, value)), kind }));
        if matches!(clue, Clue::Password | Clue::Key) {
            in_columns
                .extend(tables::column_below(text, found).filter_map(|cell| cell_secret(text, cell, clue, needle)));
        }
    }
    if !in_columns.is_empty() {
        secrets.append(&mut in_columns);
        secrets.sort_by_key(|secret| secret.span);
        secrets.dedup_by(|later, earlier| later.span.overlaps(earlier.span));
    }
    secrets
}

/// `header` is the text of its column's header up to the label.
fn cell_secret(text: &str, (header, cell): (&str, Span), clue: Clue, label: &str) -> Option<Secret> {
    let value = cell.of(text).trim_matches(is_decoration);
    let (is_secret, kind) = match clue {
        Clue::Password => (is_random_password(value) && !is_stand_in(value), "a password"),
        // A column that is only called "Key" holds names.
        _ => (
            (label != "key" || !header.is_empty()) && is_random_key(value) && !is_harmless(header, label, value),
            "a key or token",
        ),
    };
    (is_secret && !value.contains(' ')).then(|| Secret { span: Span::locate(text, value), kind })
}

/// `text` with a `*` for each byte of each secret, so that offsets still hold.
pub fn mask_found<'a>(text: &'a str, secrets: &[Secret]) -> Cow<'a, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    // A value that is repeated without its label is the same secret.
    let values = secrets.iter().map(|secret| secret.span.of(text)).filter(|value| value.len() >= 8).take(1000);
    let repeats: Vec<Span> = AhoCorasick::new(values)
        .iter()
        .flat_map(|searcher| searcher.find_iter(text))
        .map(|found| Span::new(found.start(), found.end()))
        .collect();
    for span in secrets.iter().map(|secret| secret.span).chain(repeats) {
        let hidden = bytes.get_mut(span.start..span.end).unwrap_or_default();
        hidden.iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b'*');
    }
    Cow::Owned(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn mask(text: &str) -> Cow<'_, str> {
    mask_found(text, &find(text))
}

fn token_body<'a>(prefix: &str, after: &'a str, least: usize) -> Option<&'a str> {
    let extra = match prefix {
        "eyJ" | "SG." | "ya29." => "_-.",
        "hooks.slack.com/services/" => "/",
        _ => "_-",
    };
    let body = leading(after, |c| c.is_ascii_alphanumeric() || extra.contains(c)).trim_end_matches('.');
    let has_shape = match prefix {
        "AKIA" | "ASIA" => body.len() == least && !body.contains(char::is_lowercase),
        "eyJ" => body.contains(".eyJ") && body.split('.').nth(2).is_some_and(|signature| signature.len() >= 16),
        "sk-" | "npm_" | "pypi-" | "hf_" | "xai-" | "SG." => !is_words(body),
        _ => true,
    };
    (body.len() >= least && has_shape && !is_stand_in(body)).then_some(body)
}

fn private_key(after: &str) -> Option<&str> {
    let (kind, rest) = after.split_once("-----").filter(|(kind, _)| kind.len() < 40)?;
    let body = rest.split("-----END").next()?;
    let is_base64 = |word: &str| {
        word.len() >= 20 && word.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c)) && !is_repetitive(word)
    };
    let mut words = body.split(|c| is_blank(c) || c == '\\');
    if !kind.contains("PRIVATE KEY") {
        return None;
    }
    let first = words.by_ref().take(24).find(|word| is_base64(word))?;
    // Without an END line, the key stops where the prose goes on.
    let last = if body.len() < rest.len() {
        body.trim_end()
    } else {
        words
            .take_while(|word| word.is_empty() || is_base64(word))
            .filter(|word| !word.is_empty())
            .last()
            .unwrap_or(first)
    };
    body.get(Span::locate(body, first).start..Span::locate(body, last).end)
}

fn password_in_url(after: &str) -> Option<&str> {
    let authority = leading(after, |c| !is_blank(c) && !"/`\"<>".contains(c));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    is_real_password(user, password).then_some(password)
}
