//! One version of a task, as git holds it.
//!
//! It is a commit with two files, the checkpoint and a label. Its parent is the uncommitted work in the shape of a
//! stash, whose own parents are `HEAD`, if there is one, and the index.

use serde::{Deserialize, Serialize};

use super::Carrier;
use crate::checkpoint::is_within_repository;
use crate::evidence::CarriedWork;
use crate::external::user_git::{SHARED_REFS, Trees, UserGit};
use crate::workspace::slug::of_topic;
use crate::workspace::{Error, Result};

/// In this clone alone: the version of each that it has pushed or pulled last.
const CARRIED_REFS: &str = "refs/checkpoint-lsp/carried/";
/// The same, for one of which it has taken only the text.
const READ_REFS: &str = "refs/checkpoint-lsp/read/";
const LABEL: &str = "task.json";
const TEXT: &str = "checkpoint";
pub(super) const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Eq)]
pub struct TaskRef {
    pub user: String,
    pub topic: String,
}

impl TaskRef {
    /// `None` for any other ref.
    pub fn parse(name: &str) -> Option<Self> {
        let (user, topic) = [SHARED_REFS, CARRIED_REFS, READ_REFS]
            .iter()
            .find_map(|folder| name.strip_prefix(folder))?
            .split_once('/')?;
        let are_slugs = [user, topic].iter().all(|part| !part.is_empty() && of_topic(part) == *part);
        are_slugs.then(|| Self { user: user.to_owned(), topic: topic.to_owned() })
    }

    /// Each task among a remote's refs, with its commit.
    pub fn among<'a>(refs: impl IntoIterator<Item = (&'a String, &'a String)>) -> Vec<(Self, String)> {
        let shared = refs.into_iter().filter(|(name, _)| name.starts_with(SHARED_REFS));
        shared.filter_map(|(name, id)| Some((Self::parse(name)?, id.clone()))).collect()
    }

    pub fn name(&self) -> String {
        format!("{SHARED_REFS}{}", self.short_name())
    }

    pub fn short_name(&self) -> String {
        format!("{}/{}", self.user, self.topic)
    }

    /// By its topic, by `user/topic`, or by its whole name.
    pub fn is_called(&self, given: &str) -> bool {
        match given.strip_prefix(SHARED_REFS).unwrap_or(given).split_once('/') {
            Some((user, topic)) => of_topic(user) == self.user && of_topic(topic) == self.topic,
            None => of_topic(given) == self.topic,
        }
    }

    /// Whether another worktree of this clone has pushed or pulled the task last.
    pub fn was_carried_elsewhere(&self, git: &UserGit) -> Result<bool> {
        let name = format!("{CARRIED_REFS}{}", self.short_name());
        Ok(git.refs(&[&name])?.contains_key(&name) && git.was_set_elsewhere(&name)?)
    }

    /// The text alone does not count as carried, since a later push from here would then drop the work.
    pub fn note_carried(&self, git: &UserGit, id: &str, is_whole: bool) -> Result<()> {
        Ok(git.set_ref(&format!("{}{}", if is_whole { CARRIED_REFS } else { READ_REFS }, self.short_name()), id)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Label {
    pub(super) version: u32,
    pub format: String,
    pub(super) file_name: String,
    /// From the repository's root, for a checkpoint that others in the project can see.
    pub path: Option<String>,
    /// The checkpoint or its name tells its topic, which otherwise comes from its goal.
    pub(super) records_topic: bool,
    /// The work has that file too.
    pub(super) is_in_work: bool,
    /// The sender's project, if the text names it.
    pub(super) root: Option<String>,
    pub branch: Option<String>,
    /// The versions that the sender had pushed or pulled, the latest first.
    pub(super) follows: Vec<String>,
    /// Added with `--intent-to-add`.
    pub(super) intended: Vec<String>,
    /// Uncommitted files that the sender has, and did not send.
    pub left_behind: Vec<String>,
    /// The checkpoint's stamp, and what was uncommitted then.
    pub(super) baseline: Option<(String, CarriedWork)>,
}

pub struct Parcel {
    pub id: String,
    pub label: Label,
    /// `None` before the first commit.
    pub head: Option<String>,
    pub(super) trees: Trees,
}

impl Parcel {
    /// `text` is the checkpoint's blob.
    pub(super) fn write(git: &UserGit, label: Label, text: &str, head: Option<&str>, trees: Trees) -> Result<Self> {
        let index = git.write_commit(&trees.index, head.as_slice(), "Staged work")?;
        let work = git.write_commit(&trees.work, &[head.as_slice(), &[&index]].concat(), "Uncommitted work")?;
        let label_blob = git.write_blob(serde_json::json!(label).to_string().into_bytes(), None)?;
        let tree = git.write_tree(&[(LABEL, &label_blob), (TEXT, text)])?;
        let id = git.write_commit(&tree, &[&work], "A task, for `checkpoint-lsp pull`")?;
        Ok(Self { id, label, head: head.map(str::to_owned), trees })
    }

    pub fn read(git: &UserGit, id: &str) -> Result<Self> {
        let refused = |why: &str| Error::Refused(format!("the commit {id} is no task that can be pulled: {why}"));
        let label = git.read_blob(&format!("{id}:{LABEL}"), None).map_err(|_| refused("it has no label"))?;
        let label: serde_json::Value = serde_json::from_slice(&label).unwrap_or_default();
        if label.get("version").and_then(serde_json::Value::as_u64) > Some(VERSION.into()) {
            return Err(refused("a later release of checkpoint-lsp has pushed it"));
        }
        let label: Label = serde_json::from_value(label).map_err(|_| refused("its label is damaged"))?;
        let is_within = label.path.iter().chain([&label.file_name]).all(|path| is_within_repository(path));
        if !is_within || label.file_name.contains(['/', '\\']) {
            return Err(refused("its checkpoint would lie outside the worktree"));
        }
        if !label.branch.as_deref().map_or(Ok(true), |branch| git.is_branch_name(branch))? {
            return Err(refused("its branch has no valid name"));
        }
        let work = git.parents(id)?.pop().ok_or_else(|| refused("it has no work"))?;
        let mut parents = git.parents(&work)?;
        let (index, head) = (parents.pop().ok_or_else(|| refused("it has no index"))?, parents.pop());
        Ok(Self { id: id.to_owned(), label, trees: Trees { head: git.tree_of(head.as_deref())?, index, work }, head })
    }

    /// Through the filters of its path, if it has one.
    pub(super) fn checkpoint(&self, git: &UserGit) -> Result<Vec<u8>> {
        Ok(git.read_blob(&format!("{}:{TEXT}", self.id), self.label.path.as_deref())?)
    }

    /// Whether it is the version `id`, or its sender had that one.
    pub fn covers(&self, id: &str) -> bool {
        self.id == id || self.label.follows.iter().any(|earlier| earlier == id)
    }
}

/// The last version of `topic` from each user that this clone has pushed or pulled.
pub fn carried_versions(git: &UserGit, topic: &str) -> Result<Vec<Parcel>> {
    versions_in(git, CARRIED_REFS, topic)
}

/// For each of `carried` that the sender of `parcel` lacked, the latest one before it that both have had.
pub fn shared_forerunners(carrier: &Carrier, carried: &[Parcel], parcel: &Parcel) -> Result<Vec<Parcel>> {
    let mut shared = Vec::new();
    for version in carried.iter().filter(|version| !parcel.covers(&version.id) && !version.covers(&parcel.id)) {
        let Some(id) = version.label.follows.iter().find(|id| parcel.covers(id)) else { continue };
        // It may never have reached this clone, or have been pruned.
        if let Some(id) = carrier.repository.find_commit(id)? {
            shared.push(Parcel::read(&carrier.git, &id)?);
        }
    }
    Ok(shared)
}

pub(super) fn read_versions(git: &UserGit, topic: &str) -> Result<Vec<Parcel>> {
    versions_in(git, READ_REFS, topic)
}

fn versions_in(git: &UserGit, folder: &str, topic: &str) -> Result<Vec<Parcel>> {
    let refs = git.refs(&[folder])?;
    let of_topic = refs.iter().filter(|(name, _)| TaskRef::parse(name).is_some_and(|task| task.topic == topic));
    of_topic.map(|(_, id)| Parcel::read(git, id)).collect()
}

/// The topic under which the checkpoint at `path` has travelled before.
pub(super) fn carried_topic(git: &UserGit, path: &str) -> Result<Option<String>> {
    for (name, id) in git.refs(&[CARRIED_REFS])? {
        let label = Parcel::read(git, &id)?.label;
        if label.path.as_deref() == Some(path) && !label.records_topic {
            return Ok(TaskRef::parse(&name).map(|task| task.topic));
        }
    }
    Ok(None)
}
