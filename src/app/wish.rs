//! What a save says about the task that it is for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use crate::formats::Format;
use crate::handoff::goal_of;
use crate::handoff::saving::Writing;
use crate::workspace::File;
use crate::workspace::slug::goal_words;

/// What a caller says about where its save goes.
#[derive(Default)]
pub struct Wish<'a> {
    pub topic: Option<&'a str>,
    pub format: Option<&'a str>,
    /// The project name that a briefing is filed under.
    pub filed_under: Option<&'a str>,
    /// The checkpoint that the caller is working with, in place of the one that `resume` would pick.
    pub current: Option<&'a Path>,
    /// It is the current task, even if the goal is reworded.
    pub is_current_task: bool,
    /// The same, but only for the task that the calling session has resumed or saved.
    pub may_reword_own_task: bool,
    /// A `.checkpoint` in no known schema may be replaced.
    pub force: bool,
}

/// The words of a save's goal. Markdown is read anew for each format, since each has its own names for a goal.
pub(super) struct Goal<'a> {
    pub writing: &'a Writing,
    by_format: RefCell<HashMap<String, Option<Vec<String>>>>,
}

impl<'a> Goal<'a> {
    pub fn of(writing: &'a Writing) -> Self {
        Self { writing, by_format: RefCell::default() }
    }

    pub fn words(&self, format: &Format) -> Option<Vec<String>> {
        let read = || self.writing.content_in(format).goal_text().map(|goal| goal_words(&goal));
        self.by_format.borrow_mut().entry(format.id.clone()).or_insert_with(read).clone()
    }

    /// True too where there is none, or the file is a draft that has none yet.
    pub fn fits(&self, file: &File) -> bool {
        let Some(given) = self.words(file.format()) else { return true };
        goal_of(&file.checkpoint).map_or(!file.format().is_free_form, |own| goal_words(&own) == given)
    }

    /// Whether a save with a topic means `file`, which has none yet. Merely to give no goal does not say so.
    pub fn gives_topic_to(&self, file: &File, wish: &Wish) -> bool {
        let is_meant =
            wish.is_current_task || self.words(file.format()).is_some() || goal_of(&file.checkpoint).is_none();
        is_meant && self.fits(file)
    }
}
