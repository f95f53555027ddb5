//! What `save` records in a checkpoint, and drift is measured from.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::fingerprints::{Fingerprints, Origin, Work};
use crate::checkpoint::Checkpoint;
use crate::formats::{FieldKind, Role, StampPlace};
use crate::lexicon::Concept;
use crate::syntax::date::{self, DateTime};
use crate::text::Span;

const PREFIX: &str = "checkpoint-lsp: saved ";
/// What would end a word or the comment.
const NOT_IN_A_WORD: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'<').add(b'>');

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UncommittedCount {
    /// Outside a repository, or by a release that did not count.
    #[default]
    NotCounted,
    /// Git could not be asked.
    Unknown,
    Files(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Stamp {
    pub time: DateTime,
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub uncommitted: UncommittedCount,
    /// Only in a file that is kept outside its project: the folder that the repository's worktrees share.
    pub repository: Option<String>,
    pub origin: Option<String>,
    pub worktree: Option<String>,
    /// The name of its task, as a slug.
    pub topic: Option<String>,
    pub fingerprints: Fingerprints,
}

impl Stamp {
    /// In front matter, those that no format has as a field of its own.
    pub const KEYS: [&str; 3] = ["saved", "uncommitted", "fingerprints"];

    /// The moment of this save.
    pub fn as_origin(&self) -> Origin {
        let is_clean = self.uncommitted == UncommittedCount::Files(0);
        let work = self.fingerprints.work.clone().or((!is_clean).then_some(Work::Unknown));
        Origin { time: self.time, commit: self.commit.clone(), work }
    }

    /// When the statements of a role were written, if they are still those of `checkpoint`; else this save.
    pub fn origin_of(&self, role: Role, checkpoint: &Checkpoint) -> Origin {
        let claim = self.fingerprints.claim(role).filter(|_| !self.predates(role, checkpoint));
        claim.and_then(|claim| claim.origin.clone()).unwrap_or_else(|| self.as_origin())
    }

    /// Whether `checkpoint` is known to say something else in this role than it did at this save.
    pub fn predates(&self, role: Role, checkpoint: &Checkpoint) -> bool {
        let recorded = self.fingerprints.claim(role).map(|claim| claim.sum.clone());
        self.fingerprints.words.is_some() && recorded != checkpoint.sum_of(role)
    }

    /// Whether `checkpoint` has been largely rewritten since, or has gained a later entry of its log.
    pub fn is_outlived_by(&self, checkpoint: &Checkpoint) -> bool {
        let newest_entry = checkpoint.log.newest.and_then(|entry| entry.date);
        self.fingerprints.words.as_ref().is_some_and(|words| checkpoint.wording().rewrites(words))
            || newest_entry.is_some_and(|entry| (entry.date - self.time.date_naive()).num_days() > 1)
    }

    /// Each key besides the time, with its value if it has one.
    pub(in crate::checkpoint) fn values(&self) -> [(&'static str, Option<String>); 5] {
        let uncommitted = match self.uncommitted {
            UncommittedCount::NotCounted => None,
            UncommittedCount::Unknown => Some("unknown".to_owned()),
            UncommittedCount::Files(files) => Some(files.to_string()),
        };
        [
            ("branch", self.branch.clone()),
            ("commit", self.commit.clone()),
            ("uncommitted", uncommitted),
            ("topic", self.topic.clone()),
            ("fingerprints", self.fingerprints.word()),
        ]
    }

    pub fn comment(&self) -> String {
        let mut comment = format!("<!-- {PREFIX}{}", date::rfc3339(self.time));
        for (key, value) in self.values() {
            comment.extend(value.map(|value| format!(" {key}={}", value.replace("-->", "--%3E"))));
        }
        let Self { repository, origin, worktree, .. } = self;
        for (key, place) in [("repository", repository), ("origin", origin), ("worktree", worktree)] {
            comment.extend(place.as_ref().map(|place| format!(" {key}={}", utf8_percent_encode(place, NOT_IN_A_WORD))));
        }
        comment + " -->"
    }

    fn read(time: &str, value: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let value = |key| value(key).filter(|value| !value.is_empty());
        let place = |key| value(key).map(|place| percent_decode_str(&place).decode_utf8_lossy().into_owned());
        let count = |count: String| count.parse().map_or(UncommittedCount::Unknown, UncommittedCount::Files);
        Some(Self {
            time: date::parse_timestamp(time).ok()?.date_time(),
            branch: value("branch"),
            commit: value("commit"),
            uncommitted: value("uncommitted").map(count).unwrap_or_default(),
            repository: place("repository"),
            origin: place("origin"),
            worktree: place("worktree"),
            topic: place("topic"),
            fingerprints: Fingerprints::read(&value("fingerprints").unwrap_or_default()),
        })
    }
}

/// The branch or hash that a field's value begins with; `None` if it is a sentence.
fn leading_name(value: &str) -> Option<&str> {
    let value = value.trim_start_matches(['`', '*', '"', '\'']);
    let is_end = |c: char| c.is_whitespace() || "`*,;:()[]\"'（），、；。—→".contains(c);
    let (name, rest) = value.split_at(value.find(is_end).unwrap_or(value.len()));
    let name = name.trim_end_matches('.');
    let goes_on = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_plain_word = name.chars().all(char::is_alphabetic) && !["main", "master", "develop"].contains(&name);
    (name.contains(char::is_alphanumeric) && !(goes_on && is_plain_word)).then_some(name)
}

impl Checkpoint {
    /// The comment that holds the stamp.
    pub fn stamp_comment(&self) -> Option<(Span, &str)> {
        let mut stamps = self
            .document
            .comments()
            .filter(|comment| !self.is_private(comment.span.start))
            .filter_map(|comment| Some((comment.span, self.shown(comment.inner).strip_prefix(PREFIX)?)));
        if self.format.stamp_place() == StampPlace::End { stamps.last() } else { stamps.next() }
    }

    /// The stamp as written, and where its time stands.
    pub fn written_stamp(&self) -> Option<(Stamp, Span)> {
        if !self.format.labelled_fields
            && let Some(saved) = self.field_by_key("saved")
        {
            let stamp = Stamp::read(&saved.value, |key| self.field_by_key(key).map(|field| self.shown_value(field)))?;
            return Some((Stamp { topic: stamp.topic.filter(|_| self.format.is_series), ..stamp }, saved.span));
        }
        let (_, words) = self.stamp_comment()?;
        let time = words.split_whitespace().next()?;
        let value = |key: &str| {
            let value = words.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))?;
            Some(value.replace("--%3E", "-->"))
        };
        Some((Stamp::read(time, value)?, Span::locate(self.masked(), time)))
    }

    /// The stamp, unless another writer has dated the file later, or rewritten it, without touching the stamp.
    pub fn stamp(&self) -> Option<Stamp> {
        self.stamp.get_or_init(|| self.find_stamp()).clone()
    }

    fn find_stamp(&self) -> Option<Stamp> {
        let (stamp, _) = self.written_stamp()?;
        let is_outdated = self.written_time().is_some_and(|own| match own.zone {
            Some(_) => stamp.time < own.date_time(),
            None => stamp.time.naive_local() < own.naive(),
        });
        (!is_outdated && !stamp.is_outlived_by(self)).then_some(stamp)
    }

    /// The stamp of an earlier text. The date and the commit that its save wrote beside it are no truer than it is.
    pub fn leftover_stamp(&self) -> Option<Stamp> {
        self.written_stamp().map(|(stamp, _)| stamp).filter(|stamp| stamp.is_outlived_by(self))
    }

    /// The state of the repository when this was written, from the stamp or else the format's own fields.
    pub fn branch_and_commit(&self) -> (Option<String>, Option<String>) {
        if let Some(stamp) = self.stamp() {
            return (stamp.branch, stamp.commit);
        }
        let name = |kind| {
            let value = self.value_of(kind)?;
            let name = leading_name(&value)?;
            let name = name.strip_prefix("refs/heads/").or(name.strip_prefix("origin/")).unwrap_or(name);
            let names_nothing =
                name == "HEAD" || Concept::NoBranch.has(&name.to_lowercase()) || value.starts_with(['[', '<', '{']);
            (!names_nothing).then(|| name.to_owned())
        };
        let named = (name(FieldKind::Branch), name(FieldKind::Commit));
        let is_leftover = self.leftover_stamp().is_some_and(|stamp| named.1.is_none() || stamp.commit == named.1);
        if is_leftover { (None, None) } else { named }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_is_read_without_the_words_around_it() {
        for (value, branch) in [
            ("main（作業中）", Some("main")),
            ("`feat/export` (from main)", Some("feat/export")),
            ("**main**, clean", Some("main")),
            ("main at 9f31c0e.", Some("main")),
            ("origin/main", Some("main")),
            ("HEAD", None),
            ("detached HEAD", None),
            ("N/A", None),
            ("work directly on main", None),
        ] {
            let checkpoint = Checkpoint::read(format!("# Handoff\n\nBranch: {value}\n"), &crate::formats::free_form());
            assert_eq!(checkpoint.branch_and_commit().0.as_deref(), branch, "{value}");
        }
    }

    #[test]
    fn any_folder_survives_the_comment() {
        let stamp = Stamp {
            worktree: Some("/srv/my shop --> 100%é".to_owned()),
            uncommitted: UncommittedCount::Files(2),
            ..Stamp::default()
        };
        let read = Checkpoint::read(stamp.comment(), &crate::formats::free_form()).stamp().unwrap();
        assert_eq!((read.worktree, read.uncommitted), (stamp.worktree, stamp.uncommitted));
    }
}
