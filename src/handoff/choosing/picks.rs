//! With no name given: the session's own task first, then live work, this worktree or branch, the nearest folder, and the newest.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::TimeDelta;

use super::choice::{Choice, MAX_CANDIDATES};
use super::offer::{Distance, Dormant, Offer, Origin};
use super::offers::Offers;
use crate::checkpoint::Schema;
use crate::formats::Format;
use crate::handoff::Project;
use crate::handoff::listing::Recency;
use crate::handoff::ownership::filed_under;
use crate::syntax::Parser;
use crate::workspace::{Location, Result, modified};

/// A nearer folder's checkpoint that is this much older than another has been left behind.
const LEFT_BEHIND_AFTER: TimeDelta = TimeDelta::days(30);

/// All that counts before an offer's age, in that order. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_not_sessions_own: bool,
    is_dormant: bool,
    is_not_just_pulled: bool,
    origin: Origin,
    is_outranked: bool,
    distance: Distance,
}

fn recency(offer: &Offer) -> Recency {
    Recency::new(offer.listed.updated, offer.clues.modified)
}

pub(super) fn ranked(offers: Vec<Offer>) -> Vec<(Rank, Offer)> {
    let live: Vec<&Offer> =
        offers.iter().filter(|offer| offer.dormant.is_none() && offer.origin != Origin::Superproject).collect();
    let has_this_branch = live.iter().any(|offer| offer.origin == Origin::ThisBranch);
    let has_pointer =
        live.iter().any(|offer| offer.is_pointed_to && (offer.origin != Origin::OtherBranch || !has_this_branch));
    let has_own_briefing = live.iter().any(|offer| offer.format.is_kept_in_handoffs() && offer.distance.is_none());
    let nearby =
        || live.iter().filter(|offer| offer.origin <= Origin::Unsaid && offer.distance != Some(Distance::Beside));
    let newest = nearby().filter_map(|offer| offer.listed.updated).max();
    let is_left_behind =
        |offer: &Offer| newest.zip(offer.listed.updated).is_some_and(|(newest, own)| newest - own > LEFT_BEHIND_AFTER);
    let nearest = nearby().filter(|offer| !is_left_behind(offer)).filter_map(|offer| offer.distance).min();

    // A file of the same name further down is a runbook or a copy more often than the newer handoff.
    let is_namesake_below = |offer: &Offer| {
        let (folder, name) = (offer.location.path.parent(), offer.location.file_name());
        offer.format.is_free_form
            && live.iter().any(|other| {
                let is_above = other
                    .location
                    .path
                    .parent()
                    .is_some_and(|above| folder != Some(above) && offer.location.path.starts_with(above));
                is_above && other.distance == offer.distance && other.location.file_name().eq_ignore_ascii_case(name)
            })
    };
    // A standing record such as PROGRESS.md is touched all the time, and a handoff only once.
    let is_record =
        |offer: &Offer| offer.location.has_doubtful_name() || offer.location.path.ends_with(".planning/STATE.md");
    let has_handoff = nearby().any(|offer| {
        !is_record(offer) && !is_left_behind(offer) && offer.distance.is_none_or(|own| Some(own) == nearest)
    });

    let rank = |offer: &Offer| Rank {
        is_not_sessions_own: !offer.is_sessions_own,
        is_dormant: offer.dormant.is_some(),
        is_not_just_pulled: !offer.is_just_pulled,
        origin: match offer.origin {
            Origin::ThisBranch => Origin::Unsaid,
            Origin::OtherBranch if !has_this_branch => Origin::Unsaid,
            origin => origin,
        },
        // By the briefing that this terminal wrote; or, if it came with the repository, by the user's own.
        is_outranked: (offer.format.is_kept_in_handoffs()
            && !offer.is_pointed_to
            && (has_pointer || (has_own_briefing && offer.distance.is_some())))
            || is_namesake_below(offer)
            || (has_handoff && is_record(offer)),
        distance: match offer.distance {
            Some(distance) if is_left_behind(offer) => distance.max(Distance::Below),
            Some(distance) => distance,
            None => nearest.unwrap_or(Distance::Around(0)),
        },
    };
    let ranks: Vec<Rank> = offers.iter().map(rank).collect();
    let mut ranked: Vec<(Rank, Offer)> = ranks.into_iter().zip(offers).collect();
    ranked.sort_by_cached_key(|(rank, offer)| (*rank, Reverse((recency(offer), offer.location.path.clone()))));
    for (rank, offer) in &ranked {
        tracing::debug!(?rank, dormant = ?offer.dormant, updated = ?offer.listed.updated, "weighed {}", offer.location.path.display());
    }
    ranked
}

impl Project<'_> {
    pub fn choose(&self, only: Option<&Format>) -> Result<Choice> {
        let Offers { offers, deprecated, problems } = self.all_offers(only)?;
        let ranked = ranked(offers);
        // What another worktree has set aside is named, but picked only by its topic or its branch.
        let may_win = |offer: &Offer| {
            offer.is_sessions_own || !offer.location.is_set_aside() || offer.origin != Origin::OtherWorktree
        };
        let (mut ranked, others): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|(_, offer)| may_win(offer));
        if !ranked.is_empty() {
            ranked.extend(others);
        }
        let Some(((rank, winner), rivals)) = ranked.split_first() else {
            if let Some(file) = deprecated {
                return Ok(Choice::one(file, "it is the only checkpoint"));
            }
            problems.into_iter().next().map_or(Ok(()), Err)?;
            return Ok(self.newest_briefings_anywhere(only));
        };
        let file = self.project_of(winner).open(&winner.location, &mut Parser::default())?;
        let is_equal_topic =
            |(other_rank, other): &&(Rank, Offer)| other_rank == rank && other.format.id == winner.format.id;
        let topics: Vec<_> = ranked.iter().filter(is_equal_topic).map(|(_, offer)| offer.listed.clone()).collect();
        if winner.format.has_one_file_a_topic() && topics.len() > 1 {
            let reason = format!("there are {} context checkpoints, each on its own topic", topics.len());
            return Ok(Choice { file, ..Choice::several(topics, reason) });
        }

        let mut reason = self.claim(winner, file.as_ref().is_some_and(|file| file.knows_project));
        if let Some((rival_rank, rival)) = rivals.iter().max_by_key(|(_, rival)| recency(rival))
            && !winner.is_sessions_own
            && !winner.is_just_pulled
        {
            reason += &advantage((rank, winner), (rival_rank, rival));
        }
        if let Some(dormant) = winner.dormant
            && dormant != Dormant::Discarded
        {
            reason += &format!("; it is {}, but there is no live work", dormant.describe());
        }
        if deprecated.is_some() {
            reason += "; .checkpoint was passed over, as it is not in the current schema";
        }
        reason.extend(problems.iter().take(3).map(|problem| format!("; {problem}")));
        // The newest first, so that whatever lost in spite of its age is seen.
        let mut rivals: Vec<&Offer> = rivals.iter().map(|(_, rival)| rival).collect();
        rivals.sort_by_key(|rival| Reverse(recency(rival)));
        let candidates = rivals.into_iter().take(MAX_CANDIDATES).map(|rival| rival.listed.clone()).collect();
        Ok(Choice { file, is_ambiguous: false, reason: Some(reason), candidates })
    }

    /// Outside a repository, the user may have only opened a terminal to go on with something.
    fn newest_briefings_anywhere(&self, only: Option<&Format>) -> Choice {
        let elsewhere = if self.repository().is_none() { self.workspace.briefings(None) } else { Vec::new() };
        let mut candidates = self.listed(&elsewhere, |file| only.is_none_or(|only| only.id == file.format().id)).0;
        candidates.truncate(4);
        if candidates.is_empty() {
            return Choice::default();
        }
        Choice::several(candidates, "this folder has no checkpoint; these are the newest briefings")
    }

    fn claim(&self, offer: &Offer, is_own: bool) -> String {
        let (format, branch) = (&offer.format, || self.repository()?.head().ok()?.branch.clone());
        if offer.is_pointed_to && !is_own {
            return format!(
                "the briefing that this terminal wrote last; it is from another project, {}",
                filed_under(&offer.location.path)
            );
        }
        match offer.origin {
            _ if offer.is_sessions_own => "this session saved or resumed it last".to_owned(),
            _ if offer.is_just_pulled => "the task that was pulled last".to_owned(),
            _ if offer.is_pointed_to => "the briefing that this terminal wrote last".to_owned(),
            Origin::Superproject => format!("the {} checkpoint of the repository around this submodule", format.id),
            Origin::ThisBranch if offer.location.is_set_aside() => {
                format!("a task of the branch {}", branch().unwrap_or_default())
            }
            _ if offer.location.is_set_aside() => "a task that was set aside".to_owned(),
            Origin::OtherWorktree => "this project's newest briefing, written in another worktree".to_owned(),
            _ if offer.distance == Some(Distance::Beside) => format!("a {} checkpoint of another folder", format.id),
            _ if format.is_personal && offer.location.path.parent() == Some(&self.root) => {
                "this workspace's session checkpoint".to_owned()
            }
            _ if format.is_personal => "the session checkpoint of a folder above".to_owned(),
            Origin::ThisBranch if format.is_series => {
                format!("the newest {} checkpoint on the branch {}", format.id, branch().unwrap_or_default())
            }
            _ if format.is_kept_in_handoffs() => "this project's newest briefing".to_owned(),
            _ => format!("the newest {} checkpoint", format.id),
        }
    }

    pub fn newest_briefing(&self) -> Option<Location> {
        self.listed(&self.own_briefings(), |file| file.knows_project)
            .0
            .first()
            .map(|newest| self.workspace.locate(&newest.path))
    }

    /// The format of this project's newest checkpoint. A free-form one counts only where there is no other.
    pub fn newest_format(&self) -> Option<Arc<Format>> {
        let (named, free_form): (Vec<Location>, _) = self
            .checkpoints()
            .into_iter()
            .filter(|location| !location.has_doubtful_name())
            .partition(|location| location.formats().any(|format| !format.is_free_form));
        let newest = |locations: Vec<Location>| {
            let (mut offers, _) = self.read_all(&self.without_older_members(locations), |file| {
                let is_foreign = file.location.is_detached() && !file.knows_project;
                let is_ours = matches!(file.checkpoint.schema, Schema::Current | Schema::Old)
                    && (!file.format().is_free_form || file.checkpoint.is_about_work());
                (is_ours && !is_foreign).then(|| {
                    (
                        // The work in another worktree does not take this one's away from its own checkpoint.
                        (!file.format().is_free_form, !self.is_from_a_sibling_worktree(&file)),
                        Recency::new(file.updated(), modified(file.path())),
                        Arc::clone(file.format()),
                    )
                })
            });
            offers.sort_by_key(|(rank, recency, _)| (*rank, *recency));
            offers.pop().map(|(.., format)| format)
        };
        newest(named).or_else(|| newest(free_form))
    }

    /// A series' own newest file, since a save may have added it after `locations` were found.
    fn without_older_members(&self, locations: Vec<Location>) -> Vec<Location> {
        let newest = |location: &Location| {
            let series = location.formats().filter(|format| location.is_in_series(format));
            let histories = series
                .filter_map(|format| Some(self.workspace.history(location.bound(), location.path.parent()?, format)));
            let history = histories.into_iter().find(|history| history.member(location.file_name()).is_some())?;
            Some(history.folder.join(&history.newest()?.name))
        };
        let paths: BTreeSet<PathBuf> =
            locations.iter().map(|location| newest(location).unwrap_or_else(|| location.path.clone())).collect();
        paths.iter().map(|path| self.workspace.locate(path)).collect()
    }
}

/// Why the winner is ahead of the newest of the others.
fn advantage((rank, winner): (&Rank, &Offer), (rival_rank, rival): (&Rank, &Offer)) -> String {
    let why = match rival.dormant {
        _ if recency(rival) <= recency(winner) => return ", and the most recently updated".to_owned(),
        Some(dormant) if !rank.is_dormant => dormant.describe(),
        _ => match rival_rank.origin {
            Origin::OtherBranch => "from another branch",
            Origin::OtherWorktree => "from another worktree",
            Origin::Superproject => "of the repository around this submodule",
            _ if rival_rank.is_outranked => return String::new(),
            _ => "about a folder that is further from the current one",
        },
    };
    format!("; a newer one is {why}")
}
