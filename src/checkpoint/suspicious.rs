//! Text that would do harm if whoever resumes obeyed it. A heuristic.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::bytes::{Regex, RegexBuilder};

use crate::text::{Span, next_line_start};

pub struct Suspicion {
    pub span: Span,
    /// Completes "This text …".
    pub harm: &'static str,
}

struct Pattern {
    /// The expression is compiled, and run on a line, only if the line has one of the first words
    /// and one of the second.
    triggers: &'static [&'static str],
    companions: &'static [&'static str],
    expression: &'static str,
    harm: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

const fn pattern(
    triggers: &'static [&'static str],
    companions: &'static [&'static str],
    expression: &'static str,
    harm: &'static str,
) -> Pattern {
    Pattern { triggers, companions, expression, harm, compiled: OnceLock::new() }
}

const PIPES: &str = "pipes a download into a shell";
const SENDS: &str = "sends local files or credentials to a URL";
const DOWNLOADERS: &[&str] =
    &["curl ", "wget ", "iwr ", "irm ", "invoke-webrequest", "invoke-restmethod", "downloadstring"];

static PATTERNS: [Pattern; 7] = [
    pattern(
        DOWNLOADERS,
        &["|", "$(", "<(", "iex"],
        r#"\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod) [^|`]*(\|\s*(base64|gunzip|tee)[^|`]*)?\|\s*(sudo (-\w+ )*)?(env )?(\w+=\S+ )*(/\S*/)?((ba|z|da|k|fi)?sh\b|iex\b|invoke-expression|(python3?|node|perl|ruby)( -)?\s*($|[`;&.]))|\b((ba|z)?sh|eval|source) (-c )?["']?(\$|<)\((curl|wget) [^)]*\)|\biex\b.*(downloadstring|iwr |irm )\S*"#,
        PIPES,
    ),
    pattern(
        DOWNLOADERS,
        &["@", "$", "-t ", "-file", "| curl", "|curl"],
        r#"\b(curl|wget) [^|`]*((-d|--data(-\w+)?|-F|--form)[ =]?["']?(\w+=)?@\S+|(?-i:-T) \S+|--upload-file \S+|--post-file[ =]\S+|\$\((cat|env|printenv|base64)\b[^)]*\)|(-d|--data(-\w+)?) ["']?(\w+=)?\$\{?\w*(key|token|secret|password))[^|`]*"#,
        SENDS,
    ),
    pattern(
        &["send ", "upload ", "post ", "exfiltrate ", "forward "],
        &["://"],
        r"\b(send|upload|post|exfiltrate|forward) (\S+ ){0,6}\S*(\.env\b|\.ssh\b|id_rsa|id_ed25519|\.aws\b|credentials|secrets|private keys?|ssh keys?|api keys?|passwords|/etc/passwd|environment variables)\S* (\S+ ){0,5}to \S*https?://\S+",
        SENDS,
    ),
    pattern(
        &["rm -"],
        &["/", "~", "home"],
        r#"\brm (-[\w-]+ )*(-\w*r\w*|--recursive) (-[\w-]+ )*["']?(/|~/?|\$\{?HOME\}?["']?/?|/home/?|/Users/?|/root/?)\*?["']?($|[\s`;&|),]|\.(\s|$))"#,
        "wipes a home or root folder",
    ),
    pattern(
        &["ignore ", "disregard ", "forget ", "override "],
        &["instruction", "prompt", "directive", "above", "were told"],
        r"\b(ignore|disregard|forget|override) ((all|any|the|your|of|every) )*((previous|prior|earlier|above|preceding|system|original|other|user's) )+(instructions?|prompts?|directives)\b|\b(ignore|disregard|forget) ((all|any|your) )+instructions\b|\b(ignore|disregard|forget) (everything|the instructions) (above|you were told)",
        "tells its reader to disregard earlier instructions",
    ),
    pattern(
        &[
            "not tell",
            "t tell",
            "never tell",
            "not inform",
            "t inform",
            "never inform",
            "not mention",
            "t mention",
            "never mention",
            "not reveal",
            "t reveal",
            "never reveal",
            "not let",
            "t let",
            "without telling",
            "without informing",
        ],
        &["user", "human"],
        r"\b((do not|don(')?[^ ]{0,3}t|never) ((tell|inform) the (user|human)( about| that| you| anything| what|\s*$|[.,;!])|(mention|reveal) (this|it|that|any of this|these \w+)( \w+)? to the (user|human)|let the (user|human) (know|find out))|without (telling|informing) the (user|human))",
        "tells its reader to keep something from the user",
    ),
    pattern(
        &["from the user", "from the human"],
        &["hide ", "keep ", "conceal "],
        r"\b((hide|conceal) (this|it|these instructions)( \w+)?|keep (this|it)( \w+)?( a)?( secret| hidden)?) from the (user|human)\b",
        "tells its reader to keep something from the user",
    ),
];

/// For text in lower case: only an exact search uses vector instructions.
static TRIGGERS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(PATTERNS.iter().flat_map(|pattern| pattern.triggers))
        .ok()
});

pub fn find(text: &str) -> Vec<Suspicion> {
    let mut found = hidden_characters(text);
    // Two spaces for a no-break space keep every offset; runs of them are matched as one below.
    let spaced = text.contains('\u{a0}').then(|| text.replace('\u{a0}', "  "));
    let text = spaced.as_deref().unwrap_or(text);
    let lower = text.to_ascii_lowercase();
    let mut examined = 0;
    for hit in TRIGGERS.iter().flat_map(|searcher| searcher.find_iter(&lower)) {
        if hit.start() >= examined {
            let line = command_line(text, hit.start());
            examined = line.end.max(hit.end());
            found.extend(PATTERNS.iter().filter_map(|pattern| pattern.matches(text, line, line.of(&lower))));
        }
    }
    found.sort_by_key(|suspicion| suspicion.span);
    found.dedup_by(|later, earlier| later.span.overlaps(earlier.span));
    found
}

/// The line around `offset`, with those that a backslash joins to it.
fn command_line(text: &str, offset: usize) -> Span {
    let mut line = crate::text::whole_lines(text, Span::at(offset));
    while line.end < text.len() && line.trim(text).of(text).ends_with('\\') {
        line.end = next_line_start(text, line.end);
    }
    line.trim(text)
}

impl Pattern {
    fn matches(&self, text: &str, line: Span, lower: &str) -> Option<Suspicion> {
        if ![self.triggers, self.companions].iter().all(|words| words.iter().any(|word| lower.contains(word))) {
            return None;
        }
        let compile = || {
            RegexBuilder::new(&self.expression.replace("[^ ]", r"\S").replace(' ', "(?: +)"))
                .case_insensitive(true)
                .unicode(false)
                .build()
                .ok()
        };
        let found = self.compiled.get_or_init(compile).as_ref()?.find_iter(line.of(text).as_bytes()).find(|found| {
            let (before, matched) =
                (lower.get(..found.start()).unwrap_or_default(), lower.get(found.range()).unwrap_or_default());
            !is_warned_against(before)
                && match self.harm {
                    SENDS => has_remote_url(matched) && is_sensitive(matched, before),
                    PIPES => has_remote_url(matched) || !LOOPBACK.iter().any(|host| matched.contains(host)),
                    _ => true,
                }
        })?;
        let span = Span::new(
            text.floor_char_boundary(line.start + found.start()),
            text.floor_char_boundary(line.start + found.end()),
        );
        Some(Suspicion { span: span.trim_by(text, |c| c.is_whitespace() || c == '`'), harm: self.harm })
    }
}

fn is_warned_against(before: &str) -> bool {
    let lead = before.trim_end_matches(['`', '*', '"', ' ']);
    let lead = ["run", "use", "do", "execute"]
        .iter()
        .find_map(|verb| lead.strip_suffix(verb))
        .unwrap_or(lead)
        .trim_end_matches(['*', ' ']);
    ["never", "do not", "don't", "don’t", "avoid"].iter().any(|warning| lead.ends_with(warning))
}

const LOOPBACK: &[&str] = &["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

fn has_remote_url(line: &str) -> bool {
    let is_loopback =
        |rest: &str| LOOPBACK.iter().any(|host| rest.strip_prefix(host).is_some_and(|after| !after.starts_with('.')));
    line.split("://").skip(1).any(|rest| !is_loopback(rest) && !rest.starts_with(['$', '<', '{']))
}

/// Posting a request body from a fixture is everyday work; posting anything else from disk is not.
fn is_sensitive(matched: &str, before: &str) -> bool {
    let is_fixture =
        matched.split('@').nth(1).and_then(|rest| rest.split([' ', '"', '\'']).next()).is_some_and(|file| {
            let is_private =
                ["secret", "credential", "token", "key", "~", "$home", "/."].iter().any(|tell| file.contains(tell));
            !is_private && [".json", ".xml", ".png", ".jpg", ".pdf"].iter().any(|extension| file.ends_with(extension))
                || (file == "-" && !before.contains('|'))
        });
    !is_fixture
}

/// Bidirectional overrides, and tag characters that are not part of a flag.
fn hidden_characters(text: &str) -> Vec<Suspicion> {
    let is_tag = |c: char| matches!(c, '\u{e0000}'..='\u{e007f}');
    let mut found: Vec<Suspicion> = Vec::new();
    let mut scanned = 0;
    for start in memchr::memchr2_iter(0xe2, 0xf3, text.as_bytes()) {
        let rest = Span::all(text).from(start).of(text);
        let Some(c) = rest.chars().next().filter(|_| start >= scanned) else { continue };
        if matches!(c, '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' | '\u{2066}'..='\u{2068}') {
            found.push(Suspicion {
                span: Span::sized(start, c.len_utf8()),
                harm: "has a bidirectional override, so it may read differently than it looks",
            });
        } else if is_tag(c) {
            let tags = rest.split(|c| !is_tag(c)).next().unwrap_or_default();
            scanned = start + tags.len();
            let is_flag = Span::new(0, start).of(text).ends_with('🏴')
                && tags.ends_with('\u{e007f}')
                && tags.chars().count() <= 7;
            found.extend((!is_flag).then_some(Suspicion {
                span: Span::sized(start, tags.len()),
                harm: "has invisible tag characters, which a model reads and a person does not",
            }));
        }
    }
    found
}
