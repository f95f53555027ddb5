//! `list` and `search`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use rayon::prelude::*;
use serde::Serialize;

use super::Project;
use super::moves::has_copy;
use crate::evidence::Clues;

use crate::checkpoint::Schema;
use crate::formats::{FieldKind, Format};
use crate::syntax::Parser;
use crate::syntax::date::{DateTime, age};
use crate::text::{Span, line_spans, printable, shorten};
use crate::workspace::{Error, File, Location, Result, absolute, file_name, modified, serialize};

const STALE_AFTER_DAYS: i64 = 30;
const MAX_MATCH_CHARS: usize = 300;

/// Stamps and commits count in seconds, so the file's time breaks a tie.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recency(Option<i64>, Option<DateTime>);

impl Recency {
    pub fn new(updated: Option<DateTime>, modified: Option<DateTime>) -> Self {
        Self(updated.or(modified).map(|time| time.timestamp()), modified)
    }
}

/// What a word is matched against. A briefing's name includes its project.
pub fn full_name(location: &Location, format: &Format) -> String {
    let stem = location.name(format).stem;
    match location.path.ancestors().nth(2) {
        Some(project) if format.is_kept_in_handoffs() && location.is_detached() => {
            format!("{}/{stem}", file_name(project))
        }
        _ => stem,
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    pub name: String,
    pub topic: String,
    pub format: String,
    #[serde(serialize_with = "serialize::optional_time")]
    pub updated: Option<DateTime>,
    pub status: Option<String>,
    pub agent: Option<String>,
    pub goal: Option<String>,
    pub branch: Option<String>,
    pub open_steps: usize,
    /// Only in a list: `resume` would pick it.
    pub current: bool,
    pub closed: bool,
    /// A later file of its series, or a copy in another format, has taken its place.
    pub superseded: bool,
    /// Older than its format allows, or else than 30 days.
    pub stale: bool,
    #[serde(skip)]
    stale_after: TimeDelta,
    /// Only in a list of all worktrees, and for a file that lies in one.
    #[serde(serialize_with = "serialize::optional_path")]
    pub worktree: Option<PathBuf>,
}

impl Listed {
    pub(super) fn of(file: &File) -> Self {
        let checkpoint = &file.checkpoint;
        let is_current = checkpoint.schema == Schema::Current;
        let recorded = checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic);
        Self {
            branch: file.branch_and_commit().0,
            open_steps: if is_current && checkpoint.why_no_steps().is_none() {
                checkpoint.next_steps().len()
            } else {
                0
            },
            current: false,
            path: file.path().to_owned(),
            name: full_name(&file.location, file.format()),
            topic: recorded.or_else(|| checkpoint.value_of(FieldKind::Slug)).unwrap_or_else(|| file.name.slug.clone()),
            format: file.format().id.clone(),
            updated: file.updated(),
            status: if checkpoint.schema == Schema::Old {
                Some("old schema".to_owned())
            } else if checkpoint.closing_comment().is_some() {
                Some("closed".to_owned())
            } else {
                checkpoint.value_of(FieldKind::Status(&[]))
            },
            agent: checkpoint.value_of(FieldKind::Agent),
            closed: checkpoint.closing_comment().is_some(),
            worktree: None,
            superseded: false,
            stale: false,
            stale_after: TimeDelta::days(file.format().stale_after_days.unwrap_or(STALE_AFTER_DAYS)),
            goal: if is_current {
                checkpoint.without_conflicts().as_ref().unwrap_or(checkpoint).goal().map(|(goal, _)| goal)
            } else {
                None
            },
        }
    }

    /// With the time that git's history gives it.
    pub(super) fn dated(self, updated: Option<DateTime>, now: DateTime) -> Self {
        Self { updated, stale: updated.is_some_and(|updated| now - updated > self.stale_after), ..self }
    }

    /// Whether `word` is in its name, goal or fields, in any letter case.
    pub fn mentions(&self, word: &str) -> bool {
        let mut texts = [&self.name, &self.topic, &self.format]
            .into_iter()
            .chain(&self.goal)
            .chain(&self.status)
            .chain(&self.agent);
        texts.any(|text| text.to_lowercase().contains(&word.to_lowercase()))
    }

    /// One line to choose it by.
    pub fn label(&self, now: DateTime) -> String {
        let details = [
            self.updated.map(|updated| age(updated, now)),
            Some(shorten(self.goal.as_ref().unwrap_or(&self.topic), 60)),
        ];
        printable(&format!("{} ({})", self.name, details.into_iter().flatten().collect::<Vec<_>>().join(", ")))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Match {
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    /// Counted from one.
    pub line: usize,
    pub section: Option<String>,
    pub text: String,
}

impl Project<'_> {
    /// Dated by its own text, without asking git.
    pub fn entry_of(&self, file: &File) -> Listed {
        Listed { superseded: self.workspace.has_successor(file) || has_copy(file), ..Listed::of(file) }
            .dated(file.updated(), self.now)
    }

    /// The newest first. Within a series its own order holds, whatever the clocks said.
    pub(super) fn listed(
        &self,
        locations: &[Location],
        is_wanted: impl Fn(&File) -> bool + Sync,
    ) -> (Vec<Listed>, Vec<Error>) {
        let (read, problems) = self.read_all(locations, |file| {
            let is_wanted = is_wanted(&file) && file.checkpoint.schema != Schema::Unknown;
            let position =
                || self.workspace.history_of(&file).and_then(|history| history.position(file.location.file_name()));
            is_wanted.then(|| (Clues::of(&file), position(), self.entry_of(&file), self.task_of_briefing(&file)))
        });
        let dates = self.evidence.date_all(&read.iter().map(|(clues, ..)| clues).collect::<Vec<_>>(), self.now);
        let mut found = Vec::new();
        let mut tasks = HashMap::new();
        for ((clues, position, listed, task), dating) in read.into_iter().zip(dates) {
            tasks.extend(task.map(|task| (listed.path.clone(), task)));
            found.push((Recency::new(dating.time, clues.modified), position, listed.dated(dating.time, self.now)));
        }
        found.sort_by(|a, b| (a.2.path.parent(), &a.2.format, a.1).cmp(&(b.2.path.parent(), &b.2.format, b.1)));
        for series in found
            .chunk_by_mut(|a, b| a.1.is_some() && a.2.format == b.2.format && a.2.path.parent() == b.2.path.parent())
        {
            let mut latest = Recency::default();
            for (recency, ..) in series {
                latest = latest.max(*recency);
                *recency = latest;
            }
        }
        found.sort_by_key(|(recency, position, _)| std::cmp::Reverse((*recency, *position)));
        let mut seen = HashSet::new();
        for (.., listed) in &mut found {
            listed.superseded |= tasks.get(&listed.path).is_some_and(|task| !seen.insert(task));
        }
        (found.into_iter().map(|(.., listed)| listed).collect(), problems)
    }

    /// A task gets a briefing for each day. Its topic and branch tell it, with its worktree if that is another.
    fn task_of_briefing(&self, file: &File) -> Option<[Option<String>; 3]> {
        let stamp = file.stamp().filter(|_| file.format().is_kept_in_handoffs() && file.knows_project)?;
        let worktree = stamp.worktree.filter(|_| self.is_from_a_sibling_worktree(file));
        Some([Some(stamp.topic?), stamp.branch, worktree])
    }

    fn all_checkpoints(&self, of_all_projects: bool) -> Result<Vec<Location>> {
        self.workspace.config(&self.root)?;
        let mut locations = self.checkpoints();
        if of_all_projects {
            locations.extend(self.workspace.briefings(None));
            locations.sort_by(|a, b| a.path.cmp(&b.path));
            locations.dedup_by(|a, b| a.path == b.path);
        }
        Ok(locations)
    }

    /// What `keep` makes of each readable checkpoint of the project.
    /// Those that are `open` in an editor count as they are typed.
    pub fn map_checkpoints<T: Send>(&self, open: &[&File], keep: impl Fn(&File) -> Option<T> + Sync) -> Vec<T> {
        let as_typed = |file: File| keep(open.iter().copied().find(|open| open.path() == file.path()).unwrap_or(&file));
        self.read_all(&self.checkpoints(), as_typed).0
    }

    /// The checkpoints, and why some files could not be read.
    pub fn list(&self, of_all_projects: bool) -> Result<(Vec<Listed>, Vec<Error>)> {
        Ok(self.listed(&self.all_checkpoints(of_all_projects)?, |file| {
            of_all_projects || file.knows_project || !file.location.is_detached()
        }))
    }

    /// The same for each worktree of the repository, together.
    pub fn list_worktrees(&self, of_all_projects: bool) -> Result<(Vec<Listed>, Vec<Error>)> {
        let Some(repository) = self.repository() else { return self.list(of_all_projects) };
        let Ok(worktrees) = repository.worktrees() else { return self.list(of_all_projects) };
        let within = self.root.strip_prefix(repository.root()).unwrap_or(Path::new(""));
        let (mut all, mut problems, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for worktree in worktrees.iter().rev().filter(|worktree| worktree.join(".git").exists()) {
            self.evidence.runner.allow_more_time(std::time::Duration::from_millis(200));
            let root = absolute(worktree, within);
            match (Project { folder: root.clone(), root, ..self.clone() }).list(of_all_projects) {
                Ok((listed, unread)) => {
                    all.extend(listed.into_iter().filter(|entry| seen.insert(entry.path.clone())));
                    problems.extend(unread);
                }
                Err(error) => problems.push(error),
            }
        }
        for entry in &mut all {
            let holds = |worktree: &&PathBuf| {
                entry.path.starts_with(worktree) && !entry.path.starts_with(worktree.join(".git"))
            };
            entry.worktree = worktrees.iter().filter(holds).max().cloned();
        }
        all.sort_by_key(|entry| std::cmp::Reverse(entry.updated));
        Ok((all, problems))
    }

    /// Literal, ignoring case; the newest file first.
    pub fn search(&self, text: &str, in_notes: bool) -> Result<(Vec<Match>, Vec<Error>)> {
        let folded = |text: &str| text.to_lowercase().replace('\u{a0}', " ");
        let wanted = folded(text);
        if wanted.trim().is_empty() {
            return Err(Error::Refused("there is no text to search for".into()));
        }
        let search = |parser: &mut Parser, location: &Location| {
            let (text, _) = self.workspace.read(location)?;
            let file =
                if folded(&text).contains(&wanted) { self.workspace.parse(location, text, parser) } else { None };
            let Some(file) = file.filter(|file| file.checkpoint.schema != Schema::Unknown) else { return Ok(None) };
            if location.is_detached() && self.is_from_a_namesake(&file) {
                return Ok(None);
            }
            let checkpoint = &file.checkpoint;
            // In the masked text, so that a secret can be neither shown nor probed for.
            let lines = line_spans(checkpoint.masked())
                .zip(1..)
                .filter(|(line, _)| folded(checkpoint.shown(*line)).contains(&wanted));
            let matches =
                lines.filter(|(line, _)| in_notes || !checkpoint.is_private(line.start)).map(|(line, number)| Match {
                    path: location.path.clone(),
                    line: number,
                    section: checkpoint
                        .section_at(line.trim(&checkpoint.text).end.saturating_sub(1))
                        .map(|section| checkpoint.quote(section.name)),
                    text: around(checkpoint.shown(line.trim(&checkpoint.text)), &wanted),
                });
            Ok(Some((Recency::new(file.updated(), modified(file.path())), matches.collect::<Vec<_>>())))
        };
        let results: Vec<Result<_>> =
            self.all_checkpoints(false)?.par_iter().map_init(Parser::default, search).collect();
        let problems = results.iter().filter_map(|result| result.as_ref().err().cloned()).collect();
        let mut files: Vec<_> = results.into_iter().flatten().flatten().collect();
        files.sort_by_key(|(recency, _)| std::cmp::Reverse(*recency));
        Ok((files.into_iter().flat_map(|(_, matches)| matches).collect(), problems))
    }
}

/// A long line, cut to the stretch that has the match.
fn around(line: &str, wanted: &str) -> String {
    let start = line
        .to_lowercase()
        .find(wanted)
        .filter(|&start| start + wanted.len() > MAX_MATCH_CHARS)
        .map_or(0, |start| line.floor_char_boundary(start.saturating_sub(60)));
    format!("{}{}", if start > 0 { "…" } else { "" }, shorten(Span::all(line).from(start).of(line), MAX_MATCH_CHARS))
}
