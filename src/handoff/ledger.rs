//! The life of each debt item across a history.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use super::Project;
use crate::checkpoint::debt::{Keywords, Statements, bare_text};
use crate::checkpoint::{Checkpoint, Entry};
use crate::formats::Role;
use crate::syntax::date::DateTime;
use crate::workspace::{Error, File, Result, Workspace, serialize};

/// How far back a hover follows an item.
const MAX_STEPS_BACK: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DebtState {
    Open,
    Resolved,
    Dropped,
}

impl DebtState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Resolved => "resolved",
            Self::Dropped => "dropped",
        }
    }
}

#[derive(Serialize)]
pub struct DebtItem {
    pub text: String,
    pub state: DebtState,
    #[serde(serialize_with = "serialize::optional_time")]
    pub since: Option<DateTime>,
    /// The checkpoint in which it arose.
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    #[serde(skip)]
    entry: Entry,
    #[serde(skip)]
    keywords: Keywords,
}

#[derive(Default)]
struct Ledger {
    items: Vec<DebtItem>,
    by_text: HashMap<String, usize>,
}

fn is_same(one: &Keywords, other: &Keywords) -> bool {
    one == other || (one.is_covered_by(other) && other.is_covered_by(one))
}

impl Ledger {
    fn enter(&mut self, file: &File) {
        let checkpoint = &file.checkpoint;
        let debt = checkpoint.debt();
        let mut listed: Vec<usize> =
            debt.iter().filter_map(|entry| self.by_text.get(&bare_text(&entry.text)).copied()).collect();
        for entry in debt {
            let text = bare_text(&entry.text);
            let index = self.by_text.get(&text).copied().unwrap_or_else(|| {
                let keywords = Keywords::of(&text);
                let is_reworded = |(index, item): &(usize, &DebtItem)| {
                    item.state == DebtState::Open
                        && (is_same(&item.keywords, &keywords)
                            || entry.is_resolved && item.keywords.is_covered_by(&keywords))
                        && !listed.contains(index)
                };
                let index =
                    self.items.iter().enumerate().find(is_reworded).map_or(self.items.len(), |(index, _)| index);
                if index == self.items.len() {
                    self.items.push(DebtItem {
                        text: text.clone(),
                        state: DebtState::Open,
                        since: file.updated(),
                        path: file.path().to_owned(),
                        entry: entry.clone(),
                        keywords,
                    });
                }
                self.by_text.insert(text, index);
                index
            });
            listed.push(index);
            if let Some(item) = self.items.get_mut(index) {
                item.state = if entry.is_resolved { DebtState::Resolved } else { DebtState::Open };
            }
        }
        listed.sort_unstable();
        let unlisted = self
            .items
            .iter_mut()
            .enumerate()
            .filter(|(index, item)| item.state == DebtState::Open && listed.binary_search(index).is_err());
        settle(unlisted.map(|(_, item)| item).collect(), checkpoint);
    }
}

/// Open items that a checkpoint's debt omits: resolved if it lists them as done, dropped if it never mentions them.
fn settle(items: Vec<&mut DebtItem>, checkpoint: &Checkpoint) {
    if items.is_empty() {
        return;
    }
    let done = Statements::new(checkpoint.entries(Role::Done).iter().map(|entry| &entry.text));
    let dropped = checkpoint.unmentioned(items.iter().map(|item| item.entry.clone()).collect());
    for item in items {
        if done.covering(&item.keywords).next().is_some() {
            item.state = DebtState::Resolved;
        } else if dropped.iter().any(|entry| entry.text == item.entry.text) {
            item.state = DebtState::Dropped;
        }
    }
}

impl Project<'_> {
    /// Every item in the order in which it arose, and the files that could not be read.
    pub fn debt(&self) -> Result<(Vec<DebtItem>, Vec<Error>)> {
        let (format, folder) = self.chain()?;
        let history = self.workspace.history(&self.root, &folder, &format);
        let chain: Vec<_> =
            history.members.iter().map(|member| self.workspace.locate(&history.folder.join(&member.name))).collect();
        let (mut ledger, mut problems) = (Ledger::default(), Vec::new());
        for batch in chain.chunks(256) {
            let (files, mut unread) = self.read_all(batch, Some);
            files
                .iter()
                .filter(|file| file.checkpoint.sections.iter().any(|section| section.spec.is_some()))
                .for_each(|file| ledger.enter(file));
            problems.append(&mut unread);
        }
        // A file that is updated in place is a history of one.
        let mut others = self.checkpoints();
        others.retain(|location| location.formats().next().is_some_and(|format| format.is_native && !format.is_series));
        let (items, _) = self.read_all(&others, |file| {
            let mut own = Ledger::default();
            own.enter(&file);
            file.format().is_native.then_some(own.items)
        });
        ledger.items.extend(items.into_iter().flatten());
        Ok((ledger.items, problems))
    }
}

/// The earliest checkpoint of an unbroken run that lists `entry` as open: its name and time, and the run's length.
pub fn open_since(workspace: &Workspace, file: &File, entry: &Entry) -> (String, Option<DateTime>, usize) {
    let keywords = Keywords::of(&entry.text);
    let mut since = (file.name.stem.clone(), file.updated(), 1);
    let Some(history) = workspace.history_of(file) else { return since };
    let earlier =
        std::iter::successors(history.before(file.location.file_name()), |member| history.before(&member.name));
    for member in earlier.take(MAX_STEPS_BACK) {
        let read = workspace.open(
            &workspace.locate_as(&history.folder.join(&member.name), file.format().clone()),
            &mut Default::default(),
        );
        match read.ok().flatten().filter(|other| {
            other.checkpoint.open_debt().iter().any(|item| is_same(&Keywords::of(&item.text), &keywords))
        }) {
            Some(other) => since = (other.name.stem.clone(), other.updated(), since.2 + 1),
            None => break,
        }
    }
    since
}
