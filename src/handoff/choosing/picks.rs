//! With no name given, each format offers its pick, and the most recently updated wins.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::Choice;
use crate::checkpoint::Schema;
use crate::formats::{Format, LATEST};
use crate::handoff::listing::recency;
use crate::handoff::{Listed, Project};
use crate::syntax::Parser;

use crate::workspace::{Error, File, Location, Result};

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

impl Project<'_> {
    pub fn choose(&self, only: Option<&Format>) -> Result<Choice> {
        let Picks { picks, deprecated, problems } = self.gather(only, self.terminal_briefing())?;
        let mut picks = picks.into_iter();
        let Some(winner) = picks.next() else {
            if let Some(file) = deprecated {
                return Ok(Choice::one(file, "it is the only checkpoint"));
            }
            problems.into_iter().next().map_or(Ok(()), Err)?;
            let elsewhere = if self.repository().is_none() { self.workspace.briefings(None) } else { Vec::new() };
            let mut candidates = self.listed(&elsewhere, only).0;
            candidates.truncate(4);
            if candidates.is_empty() {
                return Ok(Choice::default());
            }
            return Ok(Choice::several(candidates, "this folder has no checkpoint; these are the newest briefings"));
        };
        let others: Vec<Listed> = picks.map(|pick| Listed::of(&pick.file)).collect();
        if !winner.rivals.is_empty() {
            let candidates =
                [Listed::of(&winner.file)].into_iter().chain(self.listed(&winner.rivals, only).0).collect();
            let reason = format!("there are {} context checkpoints, one a topic", winner.rivals.len() + 1);
            return Ok(Choice { file: Some(winner.file), ..Choice::several(candidates, reason) });
        }
        let mut reason =
            if others.is_empty() { winner.reason } else { format!("{}, and the most recently updated", winner.reason) };
        if deprecated.is_some() {
            reason += "; .checkpoint was passed over, as it is not in the current schema";
        }
        reason.extend(problems.iter().take(3).map(|problem| format!("; {problem}")));
        Ok(Choice { candidates: others, ..Choice::one(winner.file, reason) })
    }

    pub fn newest_briefing(&self) -> Option<Location> {
        let briefings = self.workspace.briefings(Some(&crate::workspace::project_name(&self.root)));
        self.listed(&briefings, None).0.first().map(|newest| self.workspace.locate(&newest.path))
    }

    /// The format of this project's newest checkpoint, if `save` can write it.
    pub(in crate::handoff) fn newest_format(&self) -> Option<Arc<Format>> {
        let Picks { picks, deprecated, .. } = self.gather(None, None).ok()?;
        let old = deprecated.filter(|file| file.checkpoint.schema == Schema::Old);
        let newest = picks.into_iter().map(|pick| pick.file).chain(old).max_by_key(recency)?;
        Some(Arc::clone(newest.format())).filter(|format| format.storage.is_some())
    }

    fn gather(&self, only: Option<&Format>, pointed: Option<Location>) -> Result<Picks> {
        let is_wanted = |format: &Format| only.is_none_or(|only| only.id == format.id);
        let is_briefing = |location: &Location| location.formats().any(|format| format.is_kept_in_handoffs());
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
            let is_blank_session = file.checkpoint.schema == Schema::Blank && file.format().is_personal;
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
            tracing::debug!("{} is the newest of its format, ahead of {} more", best.path.display(), files.len());
            let Some(file) = self.workspace.open(&best, &mut Parser::default())? else { continue };
            let reason = match if is_on_branch { branch.as_ref() } else { None } {
                Some(branch) => format!("the newest {} checkpoint on the branch {branch}", file.format().id),
                None if file.format().is_personal => "this workspace's session checkpoint".to_owned(),
                None if file.format().is_kept_in_handoffs()
                    && pointed.as_ref().is_some_and(|pointed| pointed.path == best.path) =>
                {
                    "the briefing that this terminal wrote last".to_owned()
                }
                None if file.format().is_kept_in_handoffs() => "this project's newest briefing".to_owned(),
                None => format!("the newest {} checkpoint", file.format().id),
            };
            let rivals = if file.format().has_one_file_a_topic() {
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
        let branch = if records_branches {
            self.repository().and_then(|repository| repository.head().ok()?.branch.clone())
        } else {
            None
        };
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
