//! Whether a value looks like a real secret.

use crate::lexicon::Concept;
use crate::text::is_blank;

pub fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    text.split(|c| !wanted(c)).next().unwrap_or_default()
}

pub fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+/=.".contains(c)
}

pub fn is_decoration(c: char) -> bool {
    "*\"'`".contains(c) || (is_blank(c) && c != '\n' && c != '\r')
}

/// Not a variable, a slot, or the default that every local database has.
pub fn is_real_password(user: &str, password: &str) -> bool {
    let lower = password.to_lowercase();
    let is_variable = password.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    password.len() >= 3
        && password != user
        && !is_variable
        && !is_stand_in(password)
        && !Concept::DefaultPassword.has(&lower)
        && (!lower.contains("password") || lower.contains(|c: char| c.is_ascii_digit()))
}

/// A key or token that opens nothing, a key's public id, or the end of a word such as "monkey".
pub fn is_harmless(before: &str, label: &str, value: &str) -> bool {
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
pub fn is_path(value: &str) -> bool {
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

pub fn is_stand_in(value: &str) -> bool {
    const TELLS: &[&str] = &["...", "…", "***", "xxxx", "${", "{{"];
    let lower = value.to_lowercase();
    value.starts_with(['<', '{', '[', '%'])
        || (value.starts_with('$') && !value.contains(['!', '^']))
        || is_repetitive(value)
        || Concept::StandInPart.is_part_of(&lower)
        || TELLS.iter().any(|tell| lower.contains(tell))
}

pub fn is_repetitive(value: &str) -> bool {
    let distinct = value.bytes().fold(0_u128, |seen, byte| seen | 1 << (byte % 128)).count_ones();
    distinct <= if value.len() >= 16 { 3 } else { 1 }
}

/// Whether `value` is made of words and numbers, as names, paths and identifiers are.
pub fn is_words(value: &str) -> bool {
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

pub fn is_random_key(value: &str) -> bool {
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

pub fn is_random_password(value: &str) -> bool {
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
