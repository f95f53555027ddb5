//! Gathers what could be resumed here.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::offer::{Dormant, Offer, Origin};
use crate::checkpoint::Schema;
use crate::checkpoint::debt::Keywords;
use crate::evidence::{Clues, Source};
use crate::formats::{Format, LATEST};
use crate::handoff::Project;
use crate::handoff::uses::{TaskId, last_pull, own_task};
use crate::syntax::Parser;
use crate::workspace::{Error, File, History, Location, Member, Result, file_name, repository_of, superproject};

/// How far a series is searched for live work behind its newest file.
const MAX_STEPS_BACK: usize = 10;

#[derive(Default)]
pub struct Offers {
    pub offers: Vec<Offer>,
    /// A `.checkpoint` in the old schema or in none.
    pub deprecated: Option<File>,
    pub problems: Vec<Error>,
}

impl Project<'_> {
    /// The projects around this one in its repository, and the one around that if it is a submodule.
    fn outer_projects(&self) -> Vec<Project<'_>> {
        let Some(repository) = repository_of(&self.root) else { return Vec::new() };
        let mut roots: Vec<PathBuf> = Vec::new();
        while let Some(parent) =
            roots.last().unwrap_or(&self.root).parent().filter(|parent| parent.starts_with(&repository))
        {
            let root = self.workspace.root_for(parent);
            if !root.starts_with(&repository) {
                break;
            }
            roots.push(root);
        }
        roots.into_iter().chain(superproject(&repository)).map(|root| Project { root, ..self.clone() }).collect()
    }

    /// The project from which a file that `all_offers` found is seen as its own.
    pub(super) fn project_of(&self, offer: &Offer) -> Project<'_> {
        let outer = if offer.origin == Origin::Superproject { self.outer_projects().pop() } else { None };
        outer.unwrap_or_else(|| self.clone())
    }

    /// What `resume` could pick from here, and so may be named too.
    pub(super) fn reachable_checkpoints(&self) -> Vec<Location> {
        let mut found = self.checkpoints();
        found.extend(self.outer_projects().iter().flat_map(Project::checkpoints));
        found
    }

    pub(super) fn all_offers(&self, only: Option<&Format>) -> Result<Offers> {
        let mut locations = self.checkpoints();
        // A quick search of a large project may not get as far as the current folder.
        if self.folder != self.root && self.folder.starts_with(&self.root) {
            locations.extend(
                self.workspace
                    .checkpoints_within(&self.folder)
                    .into_iter()
                    .filter(|location| location.fixed_root().is_none()),
            );
        }
        let mut seen = HashSet::new();
        locations.retain(|location| seen.insert(location.path.clone()));
        let mut all = self.offers(locations, only)?;
        for outer in self.outer_projects() {
            let mut locations = outer.checkpoints();
            locations.retain(|location| seen.insert(location.path.clone()));
            // What cannot be read there is no reason to fail here.
            let mut more = outer
                .offers(locations, only)
                .unwrap_or_else(|problem| Offers { problems: vec![problem], ..Offers::default() });
            if repository_of(&outer.root) != repository_of(&self.root) {
                more.offers.iter_mut().for_each(|offer| offer.origin = Origin::Superproject);
            }
            all.offers.extend(more.offers);
            all.problems.extend(more.problems);
        }
        if let Some(file) = self.terminal_briefing()
            && only.is_none_or(|only| only.id == file.format().id)
            && file.checkpoint.closing_comment().is_none()
            // Its task may have a later briefing, from another terminal.
            && (!file.knows_project || all.offers.iter().any(|offer| offer.location.path == file.path()))
        {
            all.offers.retain(|offer| offer.location.path != file.path());
            let updated = self.evidence.date(&file, self.now).time;
            let mut offer = Offer { is_pointed_to: true, ..self.offer(file) };
            // The terminal may have changed branches since.
            if !offer.is_own || offer.origin == Origin::OtherWorktree {
                offer.origin = Origin::Unsaid;
            }
            offer.listed = offer.listed.dated(updated, self.now);
            all.offers.push(offer);
        }
        if let Some(own) = own_task(self).filter(|own| only.is_none_or(|only| only.id == own.format)) {
            self.mark_own(&mut all.offers, own);
        }
        if let Some((pulled, time)) = last_pull(self)
            && all.offers.iter().all(|offer| offer.task.is(&pulled) || offer.clues.modified <= Some(time))
        {
            all.offers
                .iter_mut()
                .for_each(|offer| offer.is_just_pulled = offer.task == pulled && offer.origin != Origin::OtherBranch);
        }
        // The copy is in another format than the original.
        let has_moves = all.offers.iter().any(|offer| offer.moved_to.is_some());
        let in_any_format = only.filter(|_| has_moves).and_then(|_| self.offers(self.checkpoints(), None).ok());
        let copies = in_any_format.as_ref().map_or(&all.offers, |any| &any.offers);
        let moved: Vec<PathBuf> = all
            .offers
            .iter()
            .filter(|offer| has_moved(offer, copies))
            .map(|offer| offer.location.path.clone())
            .collect();
        all.offers.retain(|offer| !moved.contains(&offer.location.path));
        Ok(all)
    }

    /// A session may have resumed by name what would not be offered to another.
    fn mark_own(&self, offers: &mut Vec<Offer>, mut own: TaskId) {
        if !offers.iter().any(|offer| offer.task.is(&own))
            && let Ok(Some(file)) = self.open(&self.workspace.locate(&own.path), &mut Parser::default())
            && file.checkpoint.schema == Schema::Current
            && file.checkpoint.closing_comment().is_none()
            && TaskId::of(self, &file) == own
            && !file.location.is_detached()
            && self.workspace.history_of(&file).is_some_and(|history| !history.is_continued(file.location.file_name()))
        {
            offers.push(self.offer(file));
        }
        if let Some(to) = offers
            .iter()
            .filter(|offer| offer.task.is(&own) && has_moved(offer, offers))
            .find_map(|offer| offer.moved_to.clone())
        {
            own = to;
        }
        let is_in_place = offers.iter().any(|offer| offer.task == own);
        for offer in offers.iter_mut().filter(|offer| offer.dormant != Some(Dormant::Discarded)) {
            offer.is_sessions_own = if is_in_place { offer.task == own } else { offer.task.is(&own) };
        }
    }

    pub(super) fn offers(&self, mut locations: Vec<Location>, only: Option<&Format>) -> Result<Offers> {
        let is_wanted = |format: &Format| only.is_none_or(|only| only.id == format.id);
        locations
            .retain(|location| location.formats().any(|format| is_wanted(format)) && location.file_name() != LATEST);
        let locations = self.with_series_reduced(locations)?;
        let (offers, problems) = self.read_all(&locations, |file| {
            // Other programs have their checkpoints too, so that name alone is not enough.
            let is_named_so =
                file.checkpoint.schema == Schema::Current && !file.name.stem.eq_ignore_ascii_case("checkpoint");
            let says_something = !file.format().is_free_form || is_named_so || file.checkpoint.is_about_work();
            let is_blank_session = file.checkpoint.schema == Schema::Blank && file.format().is_personal;
            if !says_something {
                tracing::debug!("{} is not offered: it has no goal, steps or progress", file.path().display());
            }
            let is_own = file.knows_project || !file.location.is_detached();
            (is_wanted(file.format()) && says_something && !is_blank_session && is_own).then(|| self.offer(file))
        });
        let mut offers = without_earlier_briefings(offers);
        offers.retain(|offer| !offer.listed.closed);

        let mut result = Offers::default();
        for problem in problems {
            match &problem {
                Error::NotText(path, _) if path.ends_with(".checkpoint") => {
                    result.deprecated =
                        self.workspace.parse(&self.workspace.locate(path), "?".to_owned(), &mut Parser::default())
                }
                _ => result.problems.push(problem),
            }
        }
        let dates = self.evidence.date_all(&offers.iter().map(|offer| &offer.clues).collect::<Vec<_>>(), self.now);
        for (mut offer, dating) in offers.into_iter().zip(dates) {
            offer.listed = offer.listed.dated(dating.time, self.now);
            // Wherever it was written, it has been merged into this branch since.
            if dating.source == Source::Commit && offer.origin == Origin::OtherBranch {
                offer.origin = Origin::ThisBranch;
            }
            match offer.schema {
                Schema::Old | Schema::Unknown => {
                    result.deprecated = self.open(&offer.location, &mut Parser::default())?
                }
                Schema::Current | Schema::Blank => result.offers.push(offer),
            }
        }
        Ok(result)
    }

    /// Of each series, only the files that it offers. A save may have added one after `locations` were found.
    fn with_series_reduced(&self, mut locations: Vec<Location>) -> Result<Vec<Location>> {
        let mut series = BTreeMap::new();
        for location in &locations {
            let Some(folder) = location.path.parent() else { continue };
            for format in location.formats().filter(|format| location.is_in_series(format)) {
                series
                    .entry((folder, &format.id))
                    .or_insert_with(|| self.workspace.history(location.bound(), folder, format));
            }
        }
        let (mut members, mut offered) = (HashSet::new(), BTreeSet::new());
        for history in series.values() {
            members.extend(history.members.iter().map(|member| history.folder.join(&member.name)));
            offered.extend(self.offered_by(history)?);
        }
        locations.retain(|location| !members.contains(&location.path));
        locations
            .extend(offered.iter().map(|path| self.workspace.locate(path)).filter(|location| !location.is_excluded()));
        Ok(locations)
    }

    /// Its newest file, on this branch if it has any there; the live work that this one would otherwise bury; and the
    /// newest file of each other task.
    fn offered_by(&self, history: &History) -> Result<Vec<PathBuf>> {
        let records_branches = history.members.iter().any(|member| member.branch.is_some());
        let branch = if records_branches {
            self.repository().and_then(|repository| repository.head().ok()?.branch.clone())
        } else {
            None
        };
        let has_own = branch.is_some() && history.members.iter().any(|member| member.branch == branch);
        // A file that records no branch may be on this one.
        let counts = |member: &&Member| !has_own || member.branch.is_none() || member.branch == branch;
        let mut offered = Vec::from_iter(history.newest().map(|newest| history.folder.join(&newest.name)));
        let last_files = history.members.iter().filter(|member| !history.is_superseded(&member.name));
        offered.extend(last_files.map(|member| history.folder.join(&member.name)));
        let mut finished_topics: Vec<Keywords> = Vec::new();
        for member in history
            .members
            .iter()
            .rev()
            .filter(counts)
            .filter(|member| !history.is_continued(&member.name))
            .take(MAX_STEPS_BACK)
        {
            let path = history.folder.join(&member.name);
            // An error ends it all: falling back on an older file would be resuming the wrong one.
            let file = match self.open(&self.workspace.locate(&path), &mut Parser::default()) {
                Err(_) if !finished_topics.is_empty() => break,
                file => file?,
            };
            let Some(file) = file else { continue };
            let topic = Keywords::of(&file.name.slug);
            if finished_topics.iter().any(|finished| *finished == topic || finished.shared_with(&topic) > 0) {
                continue;
            }
            offered.push(path);
            // Closing the end of a chain closes all of it. In another series, the work on other topics goes on.
            let is_closed = file.checkpoint.closing_comment().is_some();
            match self.dormant(&file, &Clues::of(&file)) {
                _ if is_closed && file.format().is_chain() => break,
                _ if is_closed => finished_topics.push(topic),
                Some(Dormant::Draft | Dormant::Unclear | Dormant::Future) => {}
                Some(Dormant::Finished) if file.checkpoint.next_steps().is_empty() => finished_topics.push(topic),
                _ => break,
            }
        }
        Ok(offered)
    }
}

/// Only while its copy is there, so that undoing or deleting the copy brings the original back.
fn has_moved(offer: &Offer, all: &[Offer]) -> bool {
    let Some(to) = &offer.moved_to else { return false };
    all.iter().any(|copy| copy.task.is(to) && copy.moved_to.as_ref() != Some(&offer.task))
}

/// A task gets a briefing for each day on which it is saved, and the names begin with the date.
fn without_earlier_briefings(mut offers: Vec<Offer>) -> Vec<Offer> {
    offers.sort_by_cached_key(|offer| {
        Reverse((offer.location.path.parent().map(|folder| file_name(folder).to_owned()), offer.clues.modified))
    });
    let mut seen = HashSet::new();
    offers.retain(|offer| {
        let is_briefing = offer.format.is_kept_in_handoffs() && offer.location.is_detached();
        !is_briefing
            || offer.task.name.is_none()
            || seen.insert((offer.task.name.clone(), offer.origin == Origin::OtherWorktree))
    });
    offers
}
