//! The value behind or below a label such as "Password".

use super::values::{is_decoration, is_random_password, is_stand_in, is_words, leading};
use crate::lexicon::Concept;
use crate::text::is_blank;

/// A password may hold any mark, so one in quotes runs to the closing quote.
pub fn labelled_password<'a>(before: &str, after: &'a str) -> Option<&'a str> {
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

/// "with the password h7Kq!2x9z", where no sign marks the value. It must look even less like a word.
pub fn password_in_prose<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let rest = after.strip_prefix(' ')?;
    let rest = Concept::LabelLink.strip_from(rest).unwrap_or(rest).trim_start_matches(is_decoration);
    let word =
        leading(rest, |c| c.is_ascii_graphic() && !"\"'`".contains(c)).trim_end_matches([',', ';', '.', '*', ')']);
    let is_code = word.contains(['(', '/', '=', ':', '.']);
    let has_symbol = word.trim_end_matches('?').contains(|c| "!@#$%^&*".contains(c));
    let is_random = has_symbol || (!is_words(word) && word.bytes().filter(u8::is_ascii_digit).count() > 1);
    (!before.ends_with(char::is_alphanumeric)
        && !is_code
        && is_random
        && !is_stand_in(word)
        && is_random_password(word))
    .then_some(word)
}

/// What follows a label and its sign: `: value`, `="value"`, `** `value``, ` is value`, ` | value`.
pub fn behind_label<'a>(before: &str, after: &'a str) -> Option<&'a str> {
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
        .or(is_quoted.then_some(after))
        .or_else(|| (rest.starts_with(['\n', '\r']) && is_a_title(before)).then_some(rest))?;
    // The value may stand in a code block below its label.
    let fenced = rest
        .trim_start_matches(|c: char| is_blank(c) || c == '*')
        .strip_prefix("```")
        .and_then(|block| block.split_once(['\n', '\r']));
    let rest = fenced
        .map(|(_, code)| code.trim_start())
        .filter(|code| !leading(code, |c| c != '\n' && c != '\r').trim_end().trim_end_matches('=').contains([' ', '=']))
        .unwrap_or(rest);
    // Or alone on the next line.
    let below = rest
        .trim_start_matches(is_decoration)
        .strip_prefix(['\n', '\r'])
        .map(|below| below.trim_start_matches(|c: char| is_blank(c) || c == '-' || c == '>'));
    Some(
        below
            .filter(|below| {
                !leading(below, |c| c != '\n' && c != '\r').trim_end().trim_end_matches('=').contains([' ', '='])
            })
            .unwrap_or(rest),
    )
}

/// Whether `before` ends in a short heading or bold line.
pub fn is_a_title(before: &str) -> bool {
    let near = before.get(before.floor_char_boundary(before.len().saturating_sub(40))..).unwrap_or_default();
    near.rsplit(['\n', '\r']).next().is_some_and(|line| line.starts_with(['#', '*']))
}

pub fn first_value(rest: &str) -> Option<&str> {
    let value = leading(rest.trim_start_matches(is_decoration), |c| c.is_ascii_graphic() && !"\"'`,;|".contains(c));
    let value = value.split("&").next().filter(|head| value.contains('=') && head.len() >= 16).unwrap_or(value);
    Some(value.trim_end_matches(['.', ')', '*']))
        .filter(|value| !is_stand_in(value) && !value.contains("://") && !value.contains('('))
}
