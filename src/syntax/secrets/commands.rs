//! Passwords and cookies on a command line.

use super::values::{is_decoration, is_random_key, is_real_password, leading};
use crate::text::is_blank;

/// The command that `before` ends in, across lines that a backslash joins.
pub fn last_command(before: &str) -> String {
    let near = before.get(before.floor_char_boundary(before.len().saturating_sub(300))..).unwrap_or_default();
    let joined = near.replace("\\\r\n", " ").replace("\\\n", " ");
    joined.rsplit(['\n', '|', ';', '&', '`']).next().unwrap_or_default().to_owned()
}

pub fn curl_password<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let command = before.get(before.floor_char_boundary(before.len().saturating_sub(300))..)?;
    let in_curl = command
        .rsplit_once("curl")
        .is_some_and(|(_, options)| !options.replace("\\\r\n", "").replace("\\\n", "").contains(['\n', '|']));
    let argument = leading(after.trim_start_matches([' ', '=', '"', '\'']), |c| !is_blank(c) && !"\"'`".contains(c));
    let (user, password) = argument.split_once(':')?;
    (in_curl && is_real_password(user, password)).then_some(password)
}

pub fn option_password<'a>(before: &str, option: &str, after: &'a str) -> Option<&'a str> {
    let command = last_command(before);
    let words: Vec<&str> = command.split_whitespace().map(|word| word.rsplit('/').next().unwrap_or(word)).collect();
    let takes_it = match option {
        // With a space behind it, `-p` asks for the password, and what follows is the database.
        " -p"
            if words.iter().any(|word| word.starts_with("mysql") || word.starts_with("mariadb"))
                && !after.starts_with(' ') =>
        {
            true
        }
        " -p" => {
            words.last() == Some(&"sshpass")
                || words.windows(2).any(|pair| matches!(pair, ["docker" | "podman", "login"]))
        }
        " -a " => words.iter().any(|word| ["redis-cli", "valkey-cli"].contains(word)),
        _ => false,
    };
    let start = after.trim_start_matches(' ');
    let quoted = ['"', '\''].into_iter().find_map(|quote| Some(start.strip_prefix(quote)?.split_once(quote)?.0));
    let password = quoted.unwrap_or_else(|| leading(start, |c| !is_blank(c) && !"\"'`".contains(c)));
    (takes_it && !password.starts_with('-') && !password.contains('\n') && is_real_password("", password))
        .then_some(password)
}

/// The random values among `Cookie: a=b; c=d`, `--cookie 'a=b'` and curl's `-b a=b`.
pub fn cookie_values<'a>(clue: &str, before: &str, after: &'a str) -> impl Iterator<Item = &'a str> {
    let is_cookie = clue == "cookie" || last_command(before).contains("curl");
    let list = after.trim_start_matches(|c: char| is_decoration(c) || ":=".contains(c));
    let list = leading(list, |c| !"\n\r\"'`".contains(c));
    let pairs =
        list.split(';').map_while(|pair| pair.trim_start().split_once('=').filter(|(name, _)| !name.contains(' ')));
    let values = pairs.map(|(_, value)| leading(value, |c| !is_blank(c)).trim_end_matches(['.', ',', ')']));
    values.filter(move |value| is_cookie && is_random_key(value))
}
