//! When a checkpoint was written. Every age that is shown comes from here.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{Local, TimeDelta, TimeZone};
use serde::Serialize;

use super::repository::TextCommit;
use super::text_key::TextKey;
use super::{Evidence, Repository};
use crate::external::Answer;
use crate::syntax::date::{DateTime, Timestamp};
use crate::workspace::{File, modified};

/// A file that is committed later than this was written before its commit, and not with it.
const MAX_DAYS_BEFORE_COMMIT: i64 = 2;

/// In the order of their rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Stamp,
    Commit,
    Date,
    FileTime,
}

/// What dating needs of a file, so that many can be dated together without being kept.
pub struct Clues {
    root: PathBuf,
    path: PathBuf,
    stamped: Option<DateTime>,
    own: Option<Timestamp>,
    pub modified: Option<DateTime>,
    first_seen: Option<DateTime>,
    first_seen_unedited: Option<DateTime>,
    /// Only if git may know the text.
    text: Option<TextKey>,
}

impl Clues {
    pub fn of(file: &File) -> Self {
        let stamped = file.stamp().map(|stamp| stamp.time);
        let may_be_tracked = stamped.is_none() && file.repository().is_some() && !file.location.is_detached();
        let own = file.checkpoint.own_time(&file.name);
        // In a series, the date is part of the file's name.
        let leftover = file.checkpoint.leftover_stamp().filter(|_| stamped.is_none() && !file.format().is_series);
        let own = own.filter(|own| leftover.is_none_or(|stamp| own.date_time() > stamp.time));
        let first_seen = if stamped.is_none() { file.first_seen() } else { None };
        Self {
            root: file.root.clone(),
            path: file.path().to_owned(),
            stamped,
            own,
            first_seen,
            first_seen_unedited: first_seen.and_then(|_| file.first_seen_unedited()),
            modified: modified(file.path()),
            text: may_be_tracked.then(|| TextKey::from(file.checkpoint.text.as_str())),
        }
    }

    pub fn is_in_the_future(&self, now: DateTime) -> bool {
        match self.stamped {
            Some(stamped) => stamped - now > TimeDelta::minutes(10),
            None => self.own.is_some_and(|own| own.is_after(now)),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Dating {
    pub source: Source,
    /// `None` if it cannot be told.
    pub time: Option<DateTime>,
    /// As near to the moment of writing as can be told, and never after it.
    pub(super) earliest: Option<DateTime>,
    pub(super) text_commit: Option<TextCommit>,
}

fn local_time(seconds: i64) -> Option<DateTime> {
    Local.timestamp_opt(seconds, 0).single().map(|time| time.fixed_offset())
}

fn is_well_before(own: Timestamp, committed: DateTime) -> bool {
    match own.time {
        Some(_) => committed - own.date_time() > TimeDelta::days(MAX_DAYS_BEFORE_COMMIT),
        None => (committed.date_naive() - own.date).num_days() > MAX_DAYS_BEFORE_COMMIT,
    }
}

/// What git knows of a file's text.
enum Tracking {
    Committed(TextCommit),
    /// It was committed at or before the commit where a shallow clone is cut off.
    BeyondTheClone(TextCommit),
    Uncommitted,
    Unknown,
}

fn date(clues: &Clues, tracking: Tracking, now: DateTime) -> Dating {
    // A written time may stand for a whole minute or day. The file's is exact, if it falls within that.
    let modified = clues.modified.map(|modified| clues.first_seen.map_or(modified, |seen| seen.min(modified)));
    let exact = |time: DateTime, precision: TimeDelta| match modified {
        Some(modified) if (time..time + precision).contains(&modified) => modified,
        _ => time,
    };
    if let Some(time) = clues.stamped {
        let earliest = Some(exact(time, TimeDelta::seconds(5)).min(now));
        return Dating { source: Source::Stamp, time: Some(time), earliest, text_commit: None };
    }
    let own = if clues.is_in_the_future(now) { None } else { clues.own };
    let by_date = |own: Timestamp, text_commit: Option<TextCommit>| {
        let (time, precision) =
            (own.date_time(), if own.time.is_some() { TimeDelta::minutes(1) } else { TimeDelta::days(1) });
        let earliest = if text_commit.is_some() { time } else { exact(time, precision) };
        Dating { source: Source::Date, time: Some(time), earliest: Some(earliest), text_commit }
    };
    match (tracking, own) {
        (Tracking::Committed(found), own) => {
            // A rebase renews only the second.
            let time = local_time(found.commit.authored.min(found.commit.committed));
            match own.zip(time) {
                Some((own, time)) if found.is_edited && own.date_time() > time => by_date(own, None),
                Some((own, time)) if is_well_before(own, time) => by_date(own, Some(found)),
                _ => Dating { source: Source::Commit, time, earliest: time, text_commit: Some(found) },
            }
        }
        (Tracking::BeyondTheClone(found), Some(own)) => by_date(own, Some(found)),
        (Tracking::BeyondTheClone(found), None) => {
            Dating { source: Source::Commit, time: None, earliest: None, text_commit: Some(found) }
        }
        (_, Some(own)) => by_date(own, None),
        (Tracking::Uncommitted, None) => {
            let earliest = modified.map(|time| time.min(now));
            Dating { source: Source::FileTime, time: modified, earliest, text_commit: None }
        }
        // The file's time may be that of a checkout.
        (Tracking::Unknown, None) => Dating { source: Source::FileTime, time: None, earliest: None, text_commit: None },
    }
}

/// A file as its repository knows it.
type InRepository = (Arc<Repository>, (String, TextKey));

fn tracking(clues: &Clues, file: Option<&InRepository>) -> Tracking {
    let Some((repository, key)) = file else { return Tracking::Uncommitted };
    match repository.text_commits.get(key) {
        Some(Some(found)) if repository.shallow().contains(&found.commit.id) => Tracking::BeyondTheClone(found),
        Some(Some(found))
            if clues.first_seen_unedited.is_some_and(|seen| repository.was_committed_late(&found, seen)) =>
        {
            Tracking::Uncommitted
        }
        Some(Some(found)) => Tracking::Committed(found),
        Some(None) => Tracking::Uncommitted,
        None => Tracking::Unknown,
    }
}

impl Repository {
    /// Whether other commits came between the moment when a text was seen here and the commit that brought it.
    fn was_committed_late(&self, text: &TextCommit, seen: DateTime) -> bool {
        let then = self.head_at(seen.timestamp()).ok().flatten();
        text.commit.authored > seen.timestamp() && then.is_some_and(|then| !text.commit.parents.contains(&then.id))
    }

    /// Fills `stored_before`, for all files at once.
    pub(super) fn find_stored_before(&self, names: &[String]) -> Answer<()> {
        let new: HashSet<&String> = names.iter().filter(|name| self.stored_before.get(name).is_none()).collect();
        if new.is_empty() {
            return Ok(());
        }
        let untracked = self.status()?.iter().filter(|change| change.is_untracked && new.contains(&change.path));
        let untracked: Vec<&str> = untracked.map(|change| change.path.as_str()).collect();
        let blobs: Vec<String> = self.git.hash_files(&untracked)?.into_iter().map(Option::unwrap_or_default).collect();
        let found = untracked.into_iter().zip(self.git.object_ids(&blobs)?);
        let stored: HashSet<&str> = found.filter(|(_, id)| id.is_some()).map(|(name, _)| name).collect();
        new.into_iter().for_each(|name| self.stored_before.insert(name.clone(), stored.contains(name.as_str())));
        Ok(())
    }
}

impl Evidence {
    fn in_repository(&self, clues: &Clues) -> Option<InRepository> {
        let text = clues.text.clone()?;
        let repository = self.repository(&clues.root)?;
        let name = repository.name_of(&clues.path)?;
        Some((repository, (name, text)))
    }

    /// Asks git once for all files of a repository.
    pub fn date_all(&self, files: &[&Clues], now: DateTime) -> Vec<Dating> {
        let places: Vec<Option<InRepository>> = files.iter().map(|clues| self.in_repository(clues)).collect();
        let mut by_repository = HashMap::new();
        for (repository, key) in places.iter().flatten() {
            by_repository.entry(repository.root()).or_insert((repository, Vec::new())).1.push(key.clone());
        }
        for (repository, keys) in by_repository.into_values() {
            // The runner keeps a failure, and those files stay unknown.
            _ = repository.find_text_commits(&keys);
        }
        files.iter().zip(&places).map(|(clues, place)| date(clues, tracking(clues, place.as_ref()), now)).collect()
    }

    /// Whether git has this very text, whatever stamp it carries.
    pub fn has_committed_text(&self, file: &File) -> bool {
        let clues = Clues { text: Some(TextKey::from(file.checkpoint.text.as_str())), ..Clues::of(file) };
        let Some((repository, key)) = self.in_repository(&clues) else { return false };
        _ = repository.find_text_commits(std::slice::from_ref(&key));
        repository.text_commits.get(&key).flatten().is_some_and(|found| !found.is_edited)
    }

    /// Whether an untracked file's bytes are among git's objects. Then a stash may have given it its time.
    pub fn was_in_git_before(&self, file: &File) -> bool {
        let ask = || {
            let repository = self.repository(&file.root)?;
            let name = repository.name_of(file.path())?;
            repository.find_stored_before(std::slice::from_ref(&name)).ok()?;
            repository.stored_before.get(&name)
        };
        ask().unwrap_or(false)
    }

    pub fn date(&self, file: &File, now: DateTime) -> Dating {
        let clues = Clues::of(file);
        let place = self.in_repository(&clues);
        if let Some((repository, key)) = &place {
            _ = repository.find_text_commits(std::slice::from_ref(key));
        }
        date(&clues, tracking(&clues, place.as_ref()), now)
    }

    /// The moment to remember of a file whose own time dates it, since a mended typo or a popped stash renews that.
    pub fn time_to_remember(&self, file: &File, now: DateTime) -> Option<DateTime> {
        let dating = self.date(file, now);
        let goes_by_its_time = dating.source != Source::Stamp && dating.text_commit.is_none();
        let time = if dating.source == Source::Date { dating.earliest } else { dating.time };
        time.filter(|_| goes_by_its_time && file.first_seen().is_none() && !self.was_in_git_before(file))
    }
}
