//! The life of each debt item across a history.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::Project;
use crate::checkpoint::debt::{Keywords, Statements, bare_text, plain_text};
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
    /// Gives each open item that is not `listed` as it was the first of `entries` that says the same in other words.
    fn match_reworded(&mut self, entries: &[&Entry], listed: &HashSet<usize>) {
        let is_unlisted = |(index, item): &(usize, &DebtItem)| item.state == DebtState::Open && !listed.contains(index);
        let unlisted: Vec<_> = self.items.iter().enumerate().filter(is_unlisted).collect();
        if unlisted.is_empty() {
            return;
        }
        let texts: Vec<String> = entries.iter().map(|entry| bare_text(&entry.text)).collect();
        let statements = Statements::new(texts.iter());
        for (index, item) in unlisted {
            let says_the_same = |(position, keywords): &(usize, &Keywords)| {
                entries.get(*position).is_some_and(|entry| entry.is_resolved) || keywords.is_covered_by(&item.keywords)
            };
            let candidates = statements
                .covering(&item.keywords)
                .filter(says_the_same)
                .filter_map(|(position, _)| Some((position, texts.get(position)?)));
            if let Some((_, text)) = candidates.filter(|(_, text)| !self.by_text.contains_key(*text)).min() {
                self.by_text.insert(text.clone(), index);
            }
        }
    }

    fn enter(&mut self, file: &File) {
        let checkpoint = &file.checkpoint;
        let (debt, since) = (checkpoint.debt(), file.updated());
        let known = |entry: &Entry| self.by_text.get(&bare_text(&entry.text)).copied();
        let mut listed: HashSet<usize> = debt.iter().filter_map(known).collect();
        let unknown: Vec<&Entry> = debt.iter().filter(|entry| known(entry).is_none()).collect();
        self.match_reworded(&unknown, &listed);
        for entry in debt {
            let index = *self.by_text.entry(bare_text(&entry.text)).or_insert(self.items.len());
            let state = if entry.is_resolved { DebtState::Resolved } else { DebtState::Open };
            listed.insert(index);
            match self.items.get_mut(index) {
                Some(item) => item.state = state,
                None => {
                    let (text, keywords) = (plain_text(&entry), Keywords::of(&bare_text(&entry.text)));
                    self.items.push(DebtItem { text, state, since, path: file.path().to_owned(), entry, keywords });
                }
            }
        }
        let unlisted = self
            .items
            .iter_mut()
            .enumerate()
            .filter(|(index, item)| item.state == DebtState::Open && !listed.contains(index));
        settle(unlisted.map(|(_, item)| item).collect(), checkpoint);
    }
}

/// Open items that a checkpoint's debt omits: resolved if it lists them as done, dropped if it never mentions them.
fn settle(items: Vec<&mut DebtItem>, checkpoint: &Checkpoint) {
    if items.is_empty() {
        return;
    }
    let done = Statements::new(checkpoint.entries(Role::Done).iter().map(|entry| &entry.text));
    let dropped: HashSet<String> = checkpoint
        .unmentioned(items.iter().map(|item| item.entry.clone()).collect())
        .into_iter()
        .map(|entry| entry.text)
        .collect();
    for item in items {
        if done.covering(&item.keywords).next().is_some() {
            item.state = DebtState::Resolved;
        } else if dropped.contains(&item.entry.text) {
            item.state = DebtState::Dropped;
        }
    }
}

impl Project<'_> {
    /// Every item in the order in which it arose, and the files that could not be read.
    pub fn debt(&self) -> Result<(Vec<DebtItem>, Vec<Error>)> {
        let format = self.workspace.config(&self.root)?.format("timestamped")?;
        let (folder, _) = super::saving::folder_for(self, &format, None)?;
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
