//! With no name given, each format offers its pick, and the most recently updated wins.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::Project;
use crate::checkpoint::Schema;
use crate::formats::{Convention, Format};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::workspace::git::Git;
use crate::workspace::{Error, File, LATEST, Location, Result, modified};

pub struct Pick {
    pub file: File,
    /// Why it is its format's pick.
    pub reason: String,
    /// Other files that have as good a claim.
    pub rivals: Vec<Location>,
}

#[derive(Default)]
pub struct Picks {
    /// The most recently updated first.
    pub picks: Vec<Pick>,
    /// A `.checkpoint` in the old schema or in none.
    pub deprecated: Option<File>,
    pub problems: Vec<Error>,
}

/// Stamps count in seconds, so the file's time breaks a tie.
pub fn recency(file: &File) -> (Option<DateTime>, Option<DateTime>) {
    (file.updated(), modified(file.path()))
}

impl Project<'_> {
    /// Maps each of `locations` that is a checkpoint, in parallel, without keeping them all in memory.
    pub(super) fn read_all<T: Send>(
        &self,
        locations: &[Location],
        keep: impl Fn(File) -> Option<T> + Sync,
    ) -> (Vec<T>, Vec<Error>) {
        let read = |parser: &mut Parser, location| {
            self.workspace.open(location, parser).map(|file| file.and_then(&keep)).transpose()
        };
        let results: Vec<Result<T>> = match locations {
            [] | [_] | [_, _] => {
                locations.iter().filter_map(|location| read(&mut Parser::default(), location)).collect()
            }
            _ => locations.par_iter().map_init(Parser::default, read).flatten().collect(),
        };
        let (mut found, mut problems) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => found.push(value),
                Err(error) => problems.push(error),
            }
        }
        (found, problems)
    }

    pub fn picks(&self, only: Option<&Format>) -> Result<Picks> {
        self.gather(only, self.terminal_briefing())
    }

    pub fn newest_briefing(&self, format: &Format) -> Option<Location> {
        let briefings = self.workspace.briefings(Some(&crate::workspace::project_name(&self.root)));
        self.listed(&briefings, Some(format)).0.first().map(|newest| self.workspace.locate(&newest.path))
    }

    /// The format of this project's newest checkpoint, if `save` can write it.
    pub(super) fn newest_format(&self) -> Option<Arc<Format>> {
        let Picks { picks, deprecated, .. } = self.gather(None, None).ok()?;
        let old = deprecated.filter(|file| file.checkpoint.schema == Schema::Old);
        let newest = picks.into_iter().map(|pick| pick.file).chain(old).max_by_key(recency)?;
        Some(Arc::clone(newest.format())).filter(|format| format.convention.is_some())
    }

    fn gather(&self, only: Option<&Format>, pointed: Option<Location>) -> Result<Picks> {
        let is_wanted = |format: &Format| only.is_none_or(|only| only.id == format.id);
        let is_briefing = |location: &Location| location.formats().any(|format| format.is(Convention::Briefing));
        let mut locations = self.workspace.project_checkpoints(&self.root);
        if let Some(pointed) = &pointed {
            locations.retain(|location| !is_briefing(location));
            locations.push(pointed.clone());
        } else if locations.iter().any(|location| is_briefing(location) && location.is_detached()) {
            // One that came with the repository does not outrank the user's own.
            locations.retain(|location| !is_briefing(location) || location.is_detached());
        }
        locations
            .retain(|location| location.formats().any(|format| is_wanted(format)) && location.file_name() != LATEST);
        let (heads, superseded, branch) = self.series_heads(&locations);
        locations.retain(|location| !superseded.contains(&location.path));
        let (files, problems) = self.read_all(&locations, |file| {
            let is_on_branch =
                branch.is_some() && file.format().is_series && file.checkpoint.branch_and_commit().0 == branch;
            let says_something = !file.format().is_free_form || file.checkpoint.is_about_work();
            let is_blank_session = file.checkpoint.schema == Schema::Blank && file.format().is(Convention::Session);
            (is_wanted(file.format()) && says_something && !is_blank_session)
                .then(|| (file.format().id.clone(), (is_on_branch, recency(&file)), file.location))
        });
        let mut result = Picks::default();
        for problem in problems {
            match &problem {
                // Falling back on an older file would be resuming the wrong one.
                Error::NotText(path, _) | Error::TooLarge(path) | Error::File { path, .. } if heads.contains(path) => {
                    return Err(problem);
                }
                Error::NotText(path, _) if path.ends_with(".checkpoint") => {
                    result.deprecated =
                        self.workspace.parse(&self.workspace.locate(path), "?".to_owned(), &mut Parser::default())
                }
                _ => result.problems.push(problem),
            }
        }
        let mut by_format: BTreeMap<String, Vec<_>> = BTreeMap::new();
        files.into_iter().for_each(|(id, rank, location)| by_format.entry(id).or_default().push((rank, location)));
        for mut files in by_format.into_values() {
            files.sort_by(|a, b| (a.0, &a.1.path).cmp(&(b.0, &b.1.path)));
            let Some(((is_on_branch, _), best)) = files.pop() else { continue };
            let Some(file) = self.workspace.open(&best, &mut Parser::default())? else { continue };
            let reason = match branch.as_ref().filter(|_| is_on_branch) {
                Some(branch) => format!("the newest {} checkpoint on the branch {branch}", file.format().id),
                None if file.format().is(Convention::Session) => "this workspace's session checkpoint".to_owned(),
                None if file.format().is(Convention::Briefing)
                    && pointed.as_ref().is_some_and(|pointed| pointed.path == best.path) =>
                {
                    "the briefing that this terminal wrote last".to_owned()
                }
                None if file.format().is(Convention::Briefing) => "this project's newest briefing".to_owned(),
                None => format!("the newest {} checkpoint", file.format().id),
            };
            let rivals = if file.format().is(Convention::Context) {
                files.into_iter().rev().map(|(_, location)| location).collect()
            } else {
                Vec::new()
            };
            match file.checkpoint.schema {
                Schema::Old | Schema::Unknown => result.deprecated = Some(file),
                Schema::Current | Schema::Blank => result.picks.push(Pick { file, reason, rivals }),
            }
        }
        if result.picks.iter().any(|pick| !pick.file.format().is_free_form) {
            result.picks.retain(|pick| !pick.file.format().is_free_form);
        }
        result.picks.sort_by_cached_key(|pick| std::cmp::Reverse(recency(&pick.file)));
        Ok(result)
    }

    /// Of each series: the file that it offers, and all the others. Also the current branch, if any series has one.
    fn series_heads(&self, locations: &[Location]) -> (HashSet<PathBuf>, HashSet<PathBuf>, Option<String>) {
        let mut series = BTreeMap::new();
        for location in locations {
            for (format, folder) in location
                .formats()
                .filter(|format| format.is_series)
                .filter_map(|format| Some((format, location.path.parent()?)))
            {
                series
                    .entry((folder, &format.id))
                    .or_insert_with(|| self.workspace.history(location.bound(), folder, format));
            }
        }
        let records_branches =
            series.values().any(|history| history.members.iter().any(|member| member.branch.is_some()));
        let branch = Git::at(&self.root).filter(|_| records_branches).and_then(|git| git.branch());
        let (mut heads, mut others) = (HashSet::new(), HashSet::new());
        for history in series.values() {
            // A file that records no branch may be on this one.
            let head = history
                .members
                .iter()
                .rev()
                .find(|member| member.branch.is_none() || branch.is_none() || member.branch == branch);
            let is_preferred = |head: &&crate::workspace::Member| {
                head.branch.is_some()
                    || history.members.iter().any(|member| member.branch == branch && branch.is_some())
            };
            let head = head.filter(is_preferred).or(history.newest());
            for member in &history.members {
                if Some(member) == head { &mut heads } else { &mut others }.insert(history.folder.join(&member.name));
            }
        }
        others.retain(|path| !heads.contains(path));
        (heads, others, branch)
    }
}
