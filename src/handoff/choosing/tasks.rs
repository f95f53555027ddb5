//! The open tasks that a save may go on with.

use std::path::Path;

use super::offer::{Distance, Dormant, Offer, Origin, topic_of};
use super::picks::{Rank, ranked};
use crate::formats::Format;
use crate::handoff::Project;
use crate::syntax::Parser;
use crate::workspace::slug::goal_words;
use crate::workspace::{Error, File, Result};

/// The one that `resume` would pick comes first.
pub struct Tasks<'a> {
    project: &'a Project<'a>,
    offers: Vec<(Rank, Offer)>,
    /// Those that other worktrees have set aside. Only their topics reach them.
    elsewhere: Vec<Offer>,
}

impl<'a> Tasks<'a> {
    pub fn none(project: &'a Project<'a>) -> Self {
        Self { project, offers: Vec::new(), elsewhere: Vec::new() }
    }

    pub fn of(project: &'a Project<'a>, only: Option<&Format>) -> Result<Self> {
        let outer_docs = project.workspace.config(&project.root)?.outer_docs.clone();
        let mut offers = project.all_offers(only)?.offers;
        offers.retain(|offer| offer.is_own && !matches!(offer.dormant, Some(Dormant::Archived | Dormant::Discarded)));
        let is_here = |offer: &Offer| {
            let is_elsewhere = offer.origin >= Origin::OtherWorktree
                || offer.distance == Some(Distance::Beside)
                || outer_docs.as_ref().is_some_and(|docs| offer.location.path.starts_with(docs));
            offer.is_sessions_own || !is_elsewhere
        };
        let (offers, mut elsewhere): (Vec<Offer>, Vec<Offer>) = offers.into_iter().partition(is_here);
        elsewhere.retain(|offer| offer.location.is_set_aside() && offer.origin == Origin::OtherWorktree);
        Ok(Self { project, offers: ranked(offers), elsewhere })
    }

    fn open(&self, path: &Path) -> Result<Option<File>> {
        self.project.open(&self.project.workspace.locate(path), &mut Parser::default())
    }

    fn first(&self, fits: impl Fn(&Offer) -> bool) -> Result<Option<File>> {
        self.offers.iter().find(|(_, offer)| fits(offer)).map_or(Ok(None), |(_, offer)| self.open(&offer.location.path))
    }

    /// Fails if several are equal.
    pub fn current(&self) -> Result<Option<File>> {
        let Some((rank, first)) = self.offers.first() else { return Ok(None) };
        let equals =
            self.offers.iter().filter(|(other, offer)| other == rank && offer.format.id == first.format.id).count();
        if first.format.has_one_file_a_topic() && equals > 1 {
            let id = &first.format.id;
            return Err(Error::Refused(format!(
                "there are {equals} {id} checkpoints, each on its own topic; name the one to save to"
            )));
        }
        self.open(&first.location.path)
    }

    fn named(&self, topic: &str) -> Option<&Offer> {
        let mut all = self.offers.iter().map(|(_, offer)| offer).chain(&self.elsewhere);
        all.find(|offer| offer.task.name.as_deref() == Some(topic))
    }

    pub fn has_topic(&self, topic: &str) -> bool {
        self.named(topic).is_some()
    }

    /// Its newest file.
    pub fn of_topic(&self, topic: &str) -> Result<Option<File>> {
        if let Some(offer) = self.named(topic) {
            return self.open(&offer.location.path);
        }
        // Files that record no topic are offered only at the end of their series.
        for (_, offer) in &self.offers {
            let is_in_series = offer.location.is_in_series(&offer.format) && offer.format.storage.is_some();
            let Some(folder) = offer.location.path.parent().filter(|_| is_in_series) else { continue };
            let history = self.project.workspace.history(offer.location.bound(), folder, &offer.format);
            if let Some(member) = history.members.iter().rfind(|member| history.topic(&member.name) == topic) {
                let file = self.open(&folder.join(&member.name))?;
                return Ok(file.filter(|file| file.checkpoint.closing_comment().is_none()));
            }
        }
        Ok(None)
    }

    /// `goal` gives its words as they would stand in a format.
    pub fn with_goal(&self, goal: impl Fn(&Format) -> Option<Vec<String>>) -> Result<Option<File>> {
        self.first(|offer| offer.goal.as_deref().is_some_and(|own| Some(goal_words(own)) == goal(&offer.format)))
    }

    /// The newest file of the task that `file` is one of.
    pub fn newest_of(&self, file: File) -> Result<File> {
        let Some(topic) = topic_of(self.project, &file) else { return Ok(file) };
        if let Some(history) = self.project.workspace.history_of(&file) {
            let newest = history.members.iter().rfind(|member| history.topic(&member.name) == topic);
            return Ok(newest
                .map_or(Ok(None), |member| self.open(&history.folder.join(&member.name)))?
                .unwrap_or(file));
        }
        if !file.format().is_kept_in_handoffs() {
            return Ok(file);
        }
        let is_of_task = |offer: &Offer| offer.format.is_kept_in_handoffs() && offer.task.name.as_ref() == Some(&topic);
        Ok(self.first(is_of_task)?.unwrap_or(file))
    }
}
