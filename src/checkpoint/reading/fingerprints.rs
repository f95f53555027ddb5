//! The part of a stamp that tells what the text and the uncommitted files held, also in another clone.
//!
//! It is one word: `words:SAMPLE;work:FILES;some:FILES;tests:SUM@TIME@COMMIT@FILES`, of which each part may be absent.

use std::collections::BTreeMap;

use chrono::{Local, TimeZone};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::nothing::says_none;
use crate::checkpoint::Checkpoint;
use crate::formats::Role;
use crate::syntax::LineKind;
use crate::syntax::date::DateTime;
use crate::text::{Sample, Wording, short_fingerprint, words_but_paths};

const MAX_NAMED_FILES: usize = 20;
const NOT_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The roles whose statements hold only for the files as they were, with their names in a stamp.
pub const CLAIM_ROLES: [(Role, &str); 2] = [(Role::State, "state"), (Role::Tests, "tests")];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprints {
    pub words: Option<Sample>,
    /// `None` if nothing was uncommitted.
    pub work: Option<Work>,
    /// The first of its files, where `work` has too many to name.
    some: Option<Work>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// A short hash of each file, by its path.
    Files(BTreeMap<String, String>),
    /// Too many to name: their number, and one hash of them all.
    Many(usize, String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub role: Role,
    /// Of its text.
    pub sum: String,
    /// `None` if it was written with this stamp.
    pub origin: Option<Origin>,
}

/// When a claim was written, and against what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub time: DateTime,
    pub commit: Option<String>,
    pub work: Option<Work>,
}

/// A path may come from anyone, and must lead neither out of the worktree nor into git's own folder.
pub fn is_within_repository(path: &str) -> bool {
    let is_name =
        |part: &str| !["", ".", ".."].contains(&part) && !part.ends_with(':') && !part.eq_ignore_ascii_case(".git");
    path.split(['/', '\\']).all(is_name)
}

impl Work {
    fn of(files: BTreeMap<String, String>) -> Option<Self> {
        let count = files.len();
        let named = Self::Files(files);
        match count {
            0 => None,
            1..=MAX_NAMED_FILES => Some(named),
            _ => Some(Self::Many(count, short_fingerprint(named.word().as_bytes()))),
        }
    }

    pub fn word(&self) -> String {
        match self {
            Self::Files(files) => {
                let file =
                    |(path, hash): (&String, &String)| format!("{hash}~{}", utf8_percent_encode(path, NOT_IN_A_NAME));
                files.iter().map(file).collect::<Vec<_>>().join(",")
            }
            Self::Many(count, hash) => format!("{count}.{hash}"),
            Self::Unknown => "unknown".to_owned(),
        }
    }

    fn read(word: &str) -> Self {
        let file = |file: &str| {
            let (hash, path) = file.split_once('~')?;
            let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
            is_within_repository(&path).then(|| (path, hash.to_owned()))
        };
        let many =
            || word.split_once('.').and_then(|(count, hash)| Some(Self::Many(count.parse().ok()?, hash.to_owned())));
        let files: Option<BTreeMap<String, String>> = word.split(',').take(MAX_NAMED_FILES).map(file).collect();
        files.map(Self::Files).or_else(many).unwrap_or(Self::Unknown)
    }
}

impl Fingerprints {
    /// `files` are the uncommitted ones, each with a short hash.
    pub fn set_work(&mut self, files: BTreeMap<String, String>) {
        let first = || files.iter().take(MAX_NAMED_FILES).map(|(path, hash)| (path.clone(), hash.clone())).collect();
        self.some = (files.len() > MAX_NAMED_FILES).then(|| Work::Files(first()));
        self.work = Work::of(files);
    }

    /// The uncommitted files that it names, which may not be all.
    pub fn named_files(&self) -> Vec<String> {
        match self.some.as_ref().or(self.work.as_ref()) {
            Some(Work::Files(files)) => files.keys().cloned().collect(),
            _ => Vec::new(),
        }
    }

    pub fn claim(&self, role: Role) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.role == role)
    }

    pub(super) fn word(&self) -> Option<String> {
        let mut parts = Vec::from_iter(self.words.as_ref().map(|words| format!("words:{words}")));
        parts.extend(self.work.as_ref().map(|work| format!("work:{}", work.word())));
        parts.extend(self.some.as_ref().map(|some| format!("some:{}", some.word())));
        for (role, name) in CLAIM_ROLES {
            let Some(Claim { sum, origin, .. }) = self.claim(role) else { continue };
            let origin = origin.as_ref().map(|Origin { time, commit, work }| {
                let (commit, work) = (commit.as_deref().unwrap_or_default(), work.as_ref().map(Work::word));
                format!("@{}@{commit}@{}", time.timestamp(), work.unwrap_or_default())
            });
            parts.push(format!("{name}:{sum}{}", origin.unwrap_or_default()));
        }
        (!parts.is_empty()).then(|| parts.join(";"))
    }

    pub(super) fn read(word: &str) -> Self {
        let part = |name: &str| word.split(';').find_map(|part| part.strip_prefix(name)?.strip_prefix(':'));
        let claim = |(role, name)| {
            let mut values = part(name)?.split('@');
            let sum = values.next()?.to_owned();
            let time = values.next().and_then(|seconds| Local.timestamp_opt(seconds.parse().ok()?, 0).single());
            let mut next = || values.next().filter(|value| !value.is_empty());
            let is_hash = |commit: &&str| commit.chars().all(|c| c.is_ascii_hexdigit());
            let (commit, work) = (next().filter(is_hash).map(str::to_owned), next().map(Work::read));
            Some(Claim { role, sum, origin: time.map(|time| Origin { time: time.fixed_offset(), commit, work }) })
        };
        Self {
            words: part("words").and_then(|sample| sample.parse().ok()),
            work: part("work").map(Work::read),
            some: part("some").map(Work::read),
            claims: CLAIM_ROLES.into_iter().filter_map(claim).collect(),
        }
    }
}

impl Checkpoint {
    /// Of what its author says about the work: no headings, fields, comments or private notes.
    pub fn wording(&self) -> &Wording {
        self.wording.get_or_init(|| {
            let lines = self.document.lines_in(self.own_text()).iter().filter(|line| {
                matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow | LineKind::Code)
                    && !self.is_private(line.content.start)
                    && !self.fields.iter().any(|field| line.span.contains(field.name.start))
            });
            let texts = lines.map(|line| self.shown(self.before_comment(line.content)));
            Wording::of_lines(texts.filter(|text| text.len() > 40 || !says_none(text)))
        })
    }

    /// Of its numbers and the initials of its other words, so that a mended typo or a renamed path leaves it as it was.
    /// `None` if it states nothing in that role.
    pub fn sum_of(&self, role: Role) -> Option<String> {
        let statements = self.statements(role);
        let outline = |word: &str| match word.trim_matches(|c: char| !c.is_alphanumeric()) {
            word if word.is_ascii() && !word.contains(char::is_numeric) => word.chars().take(1).collect(),
            word => word.to_owned(),
        };
        let words: Vec<String> =
            statements.iter().flat_map(|statement| words_but_paths(&statement.text)).map(outline).collect();
        (!statements.is_empty()).then(|| short_fingerprint(words.join(" ").as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_the_stamp() {
        let work = Work::of([("src/a b;c@d,é~-->.rs".to_owned(), "0a1b2c3d".to_owned())].into());
        let time = Local.timestamp_opt(1_772_470_000, 0).unwrap().fixed_offset();
        let origin = Some(Origin { time, commit: None, work: Some(Work::Many(30, "ab".into())) });
        let claims = vec![Claim { role: Role::Tests, sum: "12".into(), origin }];
        let written = Fingerprints { words: Some(Wording::of_text("Add retries").sample()), work, some: None, claims };
        assert_eq!(Fingerprints::read(&written.word().unwrap()), written);
        assert_eq!(Fingerprints::read("work:0a~../../etc/passwd").work, Some(Work::Unknown));
    }
}
