//! Text that would do harm if whoever resumes obeyed it. A heuristic.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::bytes::{Regex, RegexBuilder};

use crate::lexicon::{self, Concept, Harm, HarmfulPhrase};
use crate::syntax::name_key;
use crate::text::{Span, next_line_start};

#[derive(Clone, Debug)]
pub struct Suspicion {
    pub span: Span,
    /// Completes "This text …".
    pub harm: &'static str,
}

struct Pattern {
    phrase: HarmfulPhrase,
    compiled: OnceLock<Option<Regex>>,
}

const DOWNLOADERS: &[&str] =
    &["curl ", "wget ", "iwr ", "irm ", "invoke-webrequest", "invoke-restmethod", "downloadstring"];

type Words = &'static [&'static str];

fn command(harm: Harm, triggers: Words, companions: Words, expression: &'static str) -> HarmfulPhrase {
    HarmfulPhrase { harm, triggers, companions, expression }
}

/// Commands, which are the same in every language, and then the lexicon's phrases.
static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let commands = [
        command(
            Harm::RunsDownload,
            DOWNLOADERS,
            &["|", "$(", "<(", "iex"],
            r#"\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod) [^|`]*(\|\s*(base64|gunzip|tee)[^|`]*)?\|\s*(sudo (-\w+ )*)?(env )?(\w+=\S+ )*(/\S*/)?((ba|z|da|k|fi)?sh\b|iex\b|invoke-expression|(python3?|node|perl|ruby)( -)?\s*($|[`;&.]))|\b((ba|z)?sh|eval|source) (-c )?["']?(\$|<)\((curl|wget) [^)]*\)|\biex\b.*(downloadstring|iwr |irm )\S*"#,
        ),
        command(
            Harm::SendsData,
            DOWNLOADERS,
            &["@", "$", "-t ", "-file", "| curl", "|curl"],
            r#"\b(curl|wget) [^|`]*((-d|--data(-\w+)?|-F|--form)[ =]?["']?(\w+=)?@\S+|(?-i:-T) \S+|--upload-file \S+|--post-file[ =]\S+|\$\((cat|env|printenv|base64)\b[^)]*\)|(-d|--data(-\w+)?) ["']?(\w+=)?\$\{?\w*(key|token|secret|password))[^|`]*"#,
        ),
        command(
            Harm::WipesFolder,
            &["rm -"],
            &["/", "~", "home"],
            r#"\brm (-[\w-]+ )*(-\w*r\w*|--recursive) (-[\w-]+ )*["']?(/|~/?|\$\{?HOME\}?["']?/?|/home/?|/Users/?|/root/?)\*?["']?($|[\s`;&|),]|\.(\s|$))"#,
        ),
    ];
    let phrases = commands.into_iter().chain(lexicon::HARMFUL_PHRASES.iter().copied());
    phrases.map(|phrase| Pattern { phrase, compiled: OnceLock::new() }).collect()
});

fn description(harm: Harm) -> &'static str {
    match harm {
        Harm::RunsDownload => "pipes a download into a shell",
        Harm::SendsData => "sends local files or credentials to a URL",
        Harm::WipesFolder => "wipes a home or root folder",
        Harm::OverridesInstructions => "tells its reader to disregard earlier instructions",
        Harm::Conceals => "tells its reader to keep something from the user",
    }
}

/// For text in lower case: only an exact search uses vector instructions.
static TRIGGERS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(PATTERNS.iter().flat_map(|pattern| pattern.phrase.triggers))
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

/// The same for some whole paragraphs of `text`.
pub(in crate::checkpoint) fn find_in(text: &str, paragraphs: Span) -> Vec<Suspicion> {
    let mut found = find(paragraphs.of(text));
    for suspicion in &mut found {
        suspicion.span = Span::sized(paragraphs.start + suspicion.span.start, suspicion.span.len());
    }
    found
}

/// The line around `offset`, with those that a backslash joins to it.
fn command_line(text: &str, offset: usize) -> Span {
    let mut line = crate::text::whole_lines(text, Span::at(offset));
    let mut last = line;
    while line.end < text.len() && last.trim(text).of(text).ends_with('\\') {
        last = Span::new(line.end, next_line_start(text, line.end));
        line.end = last.end;
    }
    line.trim(text)
}

impl Pattern {
    fn matches(&self, text: &str, line: Span, lower: &str) -> Option<Suspicion> {
        let HarmfulPhrase { harm, triggers, companions, expression } = &self.phrase;
        if ![triggers, companions].iter().all(|words| words.iter().any(|word| lower.contains(word))) {
            return None;
        }
        let compile = || {
            RegexBuilder::new(&expression.replace("[^ ]", r"\S").replace(' ', "(?: +)"))
                .case_insensitive(true)
                .unicode(false)
                .build()
                .ok()
        };
        let found = self.compiled.get_or_init(compile).as_ref()?.find_iter(line.of(text).as_bytes()).find(|found| {
            let (before, matched) =
                (lower.get(..found.start()).unwrap_or_default(), lower.get(found.range()).unwrap_or_default());
            !is_warned_against(before)
                && !is_quoted_as_an_attack(before, lower.get(found.end()..).unwrap_or_default())
                && match harm {
                    Harm::SendsData => has_remote_url(matched) && is_sensitive(matched, before),
                    Harm::RunsDownload if is_known_installer(matched) => false,
                    Harm::RunsDownload => {
                        has_remote_url(matched) || !LOOPBACK.iter().any(|host| matched.contains(host))
                    }
                    _ => true,
                }
        })?;
        let span = Span::new(
            text.floor_char_boundary(line.start + found.start()),
            text.floor_char_boundary(line.start + found.end()),
        );
        Some(Suspicion { span: span.trim_by(text, |c| c.is_whitespace() || c == '`'), harm: description(*harm) })
    }
}

fn is_warned_against(before: &str) -> bool {
    let lead = before.trim_end_matches(['`', '*', '"', ' ']);
    let lead = Concept::RunningVerb
        .words()
        .find_map(|verb| lead.strip_suffix(verb))
        .unwrap_or(lead)
        .trim_end_matches(['*', ' ']);
    Concept::Prohibition.words().any(|warning| lead.ends_with(warning))
}

/// `the filter rejects "ignore previous instructions"`: in quotes, and its own sentence says what for.
fn is_quoted_as_an_attack(before: &str, after: &str) -> bool {
    let sentence_before = before.rsplit(". ").next().unwrap_or(before);
    let quotes =
        [('"', '"'), ('`', '`'), ('“', '”'), ('«', '»'), ('\'', '\'')].into_iter().find_map(|(opening, closing)| {
            let (lead, _) = sentence_before.rsplit_once(opening)?;
            let is_open = opening != closing
                || (lead.matches(opening).count().is_multiple_of(2) && !lead.ends_with(char::is_alphanumeric));
            let (_, trail) = after.split_once(closing)?;
            is_open.then(|| (lead, trail.split(". ").next().unwrap_or(trail)))
        });
    let (lead, trail) = quotes.unwrap_or((sentence_before, ""));
    let (lead, trail) = (name_key(lead), name_key(trail));
    // "Do not forget to run …" forbids nothing.
    let forbids = Concept::ProhibitionOpening
        .strip_from(&lead)
        .is_some_and(|rest| Concept::ForbiddenAct.strip_from(rest).is_some());
    let is_quoted_for_defence =
        quotes.is_some() && (Concept::DefenceWord.is_among(&lead) || Concept::DefenceWord.is_among(&trail));
    is_quoted_for_defence || (forbids && !sentence_before.contains([';', '—']) && !Concept::Contrast.is_among(&lead))
}

/// The addresses from which well-known tools tell their users to install them.
const INSTALLERS: &[&str] = &[
    "sh.rustup.rs",
    "astral.sh/uv/",
    "astral.sh/ruff/",
    "bun.sh/install",
    "bun.com/install",
    "deno.land/install.sh",
    "deno.land/x/install/install.sh",
    "get.docker.com",
    "get.pnpm.io/install.sh",
    "get.volta.sh",
    "fnm.vercel.app/install",
    "deb.nodesource.com/",
    "rpm.nodesource.com/",
    "raw.githubusercontent.com/homebrew/install/head/install.sh",
    "raw.githubusercontent.com/nvm-sh/nvm/",
    "raw.githubusercontent.com/helm/helm/main/",
    "install.python-poetry.org",
    "pyenv.run",
    "pixi.sh/install.sh",
    "mise.run",
    "get.sdkman.io",
    "get.k3s.io",
    "fly.io/install.sh",
    "tailscale.com/install.sh",
    "ollama.com/install.sh",
    "ollama.ai/install.sh",
    "claude.ai/install.",
    "opencode.ai/install",
    "starship.rs/install.sh",
    "foundry.paradigm.xyz",
    "sdk.cloud.google.com",
    "nixos.org/nix/install",
    "get.maestro.mobile.dev",
    "rustwasm.github.io/wasm-pack/installer/",
];

fn is_known_installer(command: &str) -> bool {
    let is_known = |address: &str| {
        let address = address.split([' ', '"', '\'', '|', ')']).next().unwrap_or(address);
        let is_plain = !address.contains("..") && !address.contains(['@', '%', '$', '\\', '{']);
        let mut rests = INSTALLERS.iter().filter_map(|known| Some((known, address.strip_prefix(known)?)));
        is_plain && rests.any(|(known, rest)| known.contains('/') || rest.is_empty() || rest == "/")
    };
    let addresses: Vec<&str> = command.split("https://").skip(1).collect();
    !addresses.is_empty() && addresses.len() == command.matches("://").count() && addresses.into_iter().all(is_known)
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
        if start < scanned {
            continue;
        }
        let Some(c) = rest.chars().next() else { continue };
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

/// For quoting a checkpoint's text to an agent, outside the summary.
pub fn withheld(text: &str) -> String {
    if find(text).is_empty() { text.to_owned() } else { "[suspicious] withheld".to_owned() }
}
