//! Finds credentials in text, so that they can be reported and masked wherever text is shown.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::lexicon::Concept;
use crate::text::{Span, is_blank};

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

/// Every credential in `text`, in order.
pub fn find(text: &str) -> Vec<Secret> {
    let (searcher, clues) = &*CLUES;
    let mut secrets: Vec<Secret> = Vec::new();
    for found in searcher.iter().flat_map(|searcher| searcher.find_iter(text)) {
        let Some(&(needle, clue)) = clues.get(found.pattern().as_usize()) else { continue };
        if secrets.last().is_some_and(|last| found.start() < last.span.end) {
            continue;
        }
        let before = Span::new(0, found.start()).of(text);
        let judged =
            if matches!(clue, Clue::PrivateKey) || needle == "eyJ" { JUDGED_BYTES_OF_BLOCK } else { JUDGED_BYTES };
        let judged_end = text.floor_char_boundary(found.end() + judged);
        let after = Span::new(found.end(), judged_end).of(text);

        let (value, kind) = match clue {
            Clue::Prefix(least, kind) => {
                let is_exact = Span::new(found.start(), found.end()).of(text) == needle
                    && !before.ends_with(|c: char| c.is_ascii_alphanumeric());
                let body = if is_exact { token_body(needle, after, least) } else { None };
                (body.map(|body| Span::new(found.start(), found.end() + body.len()).of(text)), kind)
            }
            Clue::PrivateKey => (private_key(after), "a private key"),
            Clue::Url => (password_in_url(after), "a password in a URL"),
            Clue::CurlUser => (curl_password(before, after), "a password"),
            Clue::Bearer => {
                (Some(leading(after, is_token_char)).filter(|value| is_random_key(value)), "an access token")
            }
            Clue::Password => (labelled_password(before, after), "a password"),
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
    }
    secrets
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

fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    text.split(|c| !wanted(c)).next().unwrap_or_default()
}

fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+/=.".contains(c)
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

fn curl_password<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let command = before.get(before.floor_char_boundary(before.len().saturating_sub(300))..)?;
    let in_curl = command
        .rsplit_once("curl")
        .is_some_and(|(_, options)| !options.replace("\\\r\n", "").replace("\\\n", "").contains(['\n', '|']));
    let argument = leading(after.trim_start_matches([' ', '=', '"', '\'']), |c| !is_blank(c) && !"\"'`".contains(c));
    let (user, password) = argument.split_once(':')?;
    (in_curl && is_real_password(user, password)).then_some(password)
}

/// Not a variable, a slot, or the default that every local database has.
fn is_real_password(user: &str, password: &str) -> bool {
    let lower = password.to_lowercase();
    let is_variable = password.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    password.len() >= 3
        && password != user
        && !is_variable
        && !is_stand_in(password)
        && !Concept::DefaultPassword.has(&lower)
        && (!lower.contains("password") || lower.contains(|c: char| c.is_ascii_digit()))
}

fn is_decoration(c: char) -> bool {
    "*\"'`".contains(c) || (is_blank(c) && c != '\n' && c != '\r')
}

/// A password may hold any mark, so one in quotes runs to the closing quote.
fn labelled_password<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    const MAX_QUOTED_BYTES: usize = 64;
    let rest = behind_label(before, after)?;
    let start = rest.trim_start_matches(is_decoration);
    let quote = rest.strip_suffix(start)?.chars().next_back().filter(|c| "\"'`".contains(*c));
    let quoted = quote.and_then(|quote| start.split_once(quote)).map(|(quoted, _)| quoted);
    let quoted = quoted.filter(|quoted| quoted.len() <= MAX_QUOTED_BYTES && !quoted.contains(['\n', '\r']));
    let word = leading(quoted.unwrap_or(start), |c| c.is_ascii_graphic() && !"\"'`".contains(c));
    // `a(b)` and `a(b, c)` are calls, and `a=b;c=d` holds more than the password.
    let whole = Some(word.trim_end_matches([',', ';', '.', '*', '|']))
        .filter(|whole| !whole.contains([')', '=', '|', ':']) && !is_stand_in(whole))
        .filter(|whole| quoted.is_some() || !(whole.contains(',') || whole.contains('(') && word.ends_with(',')));
    let found = [whole, first_value(rest)].into_iter().flatten().find(|value| is_random_password(value))?;
    Some(quoted.filter(|quoted| quoted.len() > found.len()).unwrap_or(found))
}

/// What follows a label and its sign: `: value`, `="value"`, `** `value``, ` is value`, ` | value`.
fn behind_label<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    const QUALIFIERS: &[&str] = &["_BASE", "_PRODUCTION", "_PROD", "_LIVE", "_STAGING", "_DEV", "_VALUE", " API"];
    let after = QUALIFIERS.iter().find_map(|qualifier| after.strip_prefix(qualifier)).unwrap_or(after);
    let mut rest = after.trim_start_matches(is_decoration);
    if let Some((_, behind)) = rest.strip_prefix('(').and_then(|aside| {
        aside.get(..aside.floor_char_boundary(40))?.find(')').and_then(|end| aside.split_at_checked(end + 1))
    }) {
        rest = behind.trim_start_matches(is_decoration);
    }
    // "Password for the staging database:"
    if Concept::LabelPreposition.strip_from(rest).is_some() {
        rest = rest
            .bytes()
            .take(40)
            .take_while(|byte| !b"\n\r.,;".contains(byte))
            .position(|byte| byte == b':')
            .and_then(|colon| rest.get(colon..))
            .unwrap_or(rest);
    }
    let is_option = before
        .trim_end_matches(|c: char| c.is_ascii_alphabetic())
        .trim_end_matches('-')
        .trim_end_matches(|c: char| c.is_ascii_alphabetic())
        .ends_with("--")
        || before.ends_with("--");
    let is_quoted = after.starts_with(" `") || after.starts_with("** `") || (is_option && after.starts_with(' '));
    let rest = [":=", "=>", ":", "：", "=", "|", "— "]
        .iter()
        .find_map(|sign| rest.strip_prefix(sign))
        .or_else(|| Concept::LabelVerb.strip_from(rest))
        .or(is_quoted.then_some(after))?;
    // The value may stand in a code block below its label.
    let fenced = rest
        .trim_start_matches(|c: char| is_blank(c) || c == '*')
        .strip_prefix("```")
        .and_then(|block| block.split_once(['\n', '\r']));
    let rest = fenced
        .map(|(_, code)| code.trim_start())
        .filter(|code| !leading(code, |c| c != '\n' && c != '\r').trim_end().trim_end_matches('=').contains([' ', '=']))
        .unwrap_or(rest);
    Some(rest)
}

fn first_value(rest: &str) -> Option<&str> {
    let value = leading(rest.trim_start_matches(is_decoration), |c| c.is_ascii_graphic() && !"\"'`,;|".contains(c));
    let value = value.split("&").next().filter(|head| value.contains('=') && head.len() >= 16).unwrap_or(value);
    Some(value.trim_end_matches(['.', ')', '*']))
        .filter(|value| !is_stand_in(value) && !value.contains("://") && !value.contains('('))
}

/// A key or token that opens nothing, a key's public id, or the end of a word such as "monkey".
fn is_harmless(before: &str, label: &str, value: &str) -> bool {
    let ends_in = |concept: Concept| {
        let before = before.trim_end_matches([' ', '_', '-']);
        let end = |word: &str| before.get(before.len().saturating_sub(word.len())..);
        concept.words().any(|word| end(word).is_some_and(|end| end.eq_ignore_ascii_case(word)))
    };
    let is_word_end = before.ends_with(|c: char| c.is_ascii_alphabetic()) && ends_in(Concept::WordBeforeKey);
    let is_id = matches!(value.len(), 16 | 40) && value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'));
    // A browser's storage key is a name; a cloud's is long.
    let is_name = ends_in(Concept::HarmlessKeyKind) || (value.len() < 40 && ends_in(Concept::StorageKeyKind));
    match label {
        "key" => is_word_end || is_name || (is_id && ends_in(Concept::SigningKeyKind)),
        "token" => ends_in(Concept::HarmlessTokenKind),
        _ => false,
    }
}

/// Folders and names, as opposed to a key that happens to have slashes.
fn is_path(value: &str) -> bool {
    let mut parts = value.split('/').filter(|part| !part.is_empty());
    match value.starts_with(['/', '.', '~']) {
        true => parts.next().is_some_and(is_words),
        false => {
            value.matches('/').count() > 1
                && parts.take(2).all(|part| part.bytes().all(|byte| byte.is_ascii_lowercase()))
                && value.find('/').is_some_and(|slash| slash > 2)
        }
    }
}

fn is_stand_in(value: &str) -> bool {
    const TELLS: &[&str] = &["...", "…", "***", "xxxx", "${", "{{"];
    let lower = value.to_lowercase();
    value.starts_with(['<', '{', '[', '%'])
        || (value.starts_with('$') && !value.contains(['!', '^']))
        || is_repetitive(value)
        || Concept::StandInPart.is_part_of(&lower)
        || TELLS.iter().any(|tell| lower.contains(tell))
}

fn is_repetitive(value: &str) -> bool {
    let distinct = value.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte % 128)).count_ones();
    distinct <= if value.len() >= 16 { 3 } else { 1 }
}

/// Whether `value` is made of words and numbers, as names, paths and identifiers are.
fn is_words(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).all(|part| {
        let bytes = part.as_bytes();
        // A word ends where a digit meets a letter, or a capital follows a small letter.
        let pieces = bytes.chunk_by(|a, b| {
            a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        });
        let (count, longest) = pieces.fold((0, 0), |(count, longest), piece| (count + 1, piece.len().max(longest)));
        longest < 20
            && (count <= 2
                || bytes.len() <= 4
                || bytes.len() * 2 >= count * 7 && bytes.iter().filter(|byte| byte.is_ascii_digit()).count() <= 3)
    })
}

fn is_random_key(value: &str) -> bool {
    let is_file = is_path(value) || value.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 4);
    let is_public = ["pk_", "pk.", "phc_", "sb_publishable_", "0x"].iter().any(|prefix| value.starts_with(prefix))
        && value.len() < 64;
    value.len() >= 16
        && value.chars().all(|c| is_token_char(c) || "!@#$%^&*~".contains(c))
        && !is_file
        && !is_public
        && !is_stand_in(value)
        && !is_words(value)
}

fn is_random_password(value: &str) -> bool {
    let has = |wanted: fn(char) -> bool| value.contains(wanted);
    let (digit, symbol) = (has(|c| c.is_ascii_digit()), has(|c| "!@#$%^&*?+".contains(c)));
    let is_mixed = digit && has(char::is_alphabetic) && (symbol || !is_words(value));
    let is_address = value.split_once('@').is_some_and(|(_, host)| host.contains('.'));
    value.len() >= 8
        && !is_address
        && !(value.contains('/') && is_path(value))
        && (is_mixed || is_random_key(value))
        && !Concept::TestPasswordPart.is_part_of(&value.to_lowercase())
}
