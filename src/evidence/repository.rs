//! One worktree, with git's answers about it remembered.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::contents::{Comparison, DirtyWork};
use super::filters;
use super::text_key::TextKey;
use crate::checkpoint::CodeName;
use crate::external::Answer;
use crate::external::git::{BranchLog, Commit, FileChange, Git, Head, TreeChange};
use crate::syntax::date::DateTime;
use crate::text::locked;
use crate::workspace::{File, own_git_folder, real_path, relative, shallow_commits, submodules};

const MAX_SUBMODULES: usize = 20;

/// Answers by their question.
pub(super) struct Remembered<K, V>(Mutex<foldhash::HashMap<K, Arc<Mutex<Option<V>>>>>);

impl<K, V> Default for Remembered<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Remembered<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        let slot = Arc::clone(locked(&self.0).get(key)?);
        locked(&slot).clone()
    }

    pub fn insert(&self, key: K, value: V) {
        locked(&self.0).insert(key, Arc::new(Mutex::new(Some(value))));
    }

    /// A thread with the same question waits for the answer.
    pub fn get_or_ask(&self, key: K, ask: impl FnOnce() -> Answer<V>) -> Answer<V> {
        let slot = Arc::clone(locked(&self.0).entry(key).or_default());
        let mut slot = locked(&slot);
        slot.clone().map_or_else(|| ask().inspect(|value| *slot = Some(value.clone())), Ok)
    }
}

/// The commit that last changed a checkpoint's text, and the file's path and blob in it.
#[derive(Clone, Debug)]
pub(super) struct TextCommit {
    pub commit: Commit,
    pub path: String,
    pub blob: String,
    /// The worktree has it with a small edit.
    pub is_edited: bool,
}

pub struct Repository {
    pub git: Git,
    head: OnceLock<Answer<Head>>,
    /// With the files that a filter keeps from being compared.
    status: OnceLock<Answer<(Vec<FileChange>, Vec<String>)>>,
    sparse: OnceLock<Answer<HashSet<String>>>,
    worktrees: OnceLock<Answer<Vec<PathBuf>>>,
    reflog: OnceLock<Answer<Vec<(i64, Commit)>>>,
    /// Of the branch that is checked out.
    branch_log: OnceLock<Answer<BranchLog>>,
    shallow: OnceLock<HashSet<String>>,
    real_folders: Remembered<PathBuf, Option<PathBuf>>,
    pub(super) commits: Remembered<String, Option<String>>,
    diffs: Mutex<HashMap<Option<String>, Arc<Vec<TreeChange>>>>,
    /// By a file's path and its text.
    pub(super) text_commits: Remembered<(String, TextKey), Option<TextCommit>>,
    /// Where each path that was asked about has gone.
    pub(super) new_paths: Mutex<HashMap<String, Option<String>>>,
    pub(super) first_commit: OnceLock<Answer<Option<String>>>,
    pub(super) dirty_work: OnceLock<Answer<DirtyWork>>,
    /// With the worktree, by a commit and the record of what was uncommitted then.
    pub(super) comparisons: Remembered<(Option<String>, String), Arc<Comparison>>,
    /// The blob of each file that a commit wrote, by that commit and the one that it was rebased to.
    pub(super) written_before_rebase: Remembered<(String, String), Arc<HashMap<String, String>>>,
    pub(super) renames: Remembered<String, Vec<TreeChange>>,
    /// Whether a name has vanished, by a commit and the files that have changed since.
    pub(super) vanished: Remembered<(String, CodeName), bool>,
    /// The names that the checkpoints of one command will ask about.
    pub(super) expected_names: Mutex<HashSet<CodeName>>,
    /// Whether an untracked file's bytes are among git's objects.
    pub(super) stored_before: Remembered<String, bool>,
    /// Of every file and folder in the history, if that has been read.
    pub(super) names_ever_had: Mutex<Option<HashSet<String>>>,
    unknown_hashes: Remembered<String, bool>,
    /// The commits on `HEAD`'s own line that are older than all above them, each with its time.
    pub(super) timeline: OnceLock<Vec<(i64, String)>>,
}

pub(super) fn once<T>(cell: &OnceLock<Answer<T>>, ask: impl FnOnce() -> Answer<T>) -> Answer<&T> {
    cell.get_or_init(ask).as_ref().map_err(Clone::clone)
}

impl Repository {
    pub(super) fn new(git: Git) -> Self {
        Self {
            git,
            head: OnceLock::new(),
            status: OnceLock::new(),
            sparse: OnceLock::new(),
            worktrees: OnceLock::new(),
            reflog: OnceLock::new(),
            branch_log: OnceLock::new(),
            shallow: OnceLock::new(),
            real_folders: Remembered::default(),
            commits: Remembered::default(),
            diffs: Mutex::default(),
            text_commits: Remembered::default(),
            new_paths: Mutex::default(),
            first_commit: OnceLock::new(),
            dirty_work: OnceLock::new(),
            comparisons: Remembered::default(),
            written_before_rebase: Remembered::default(),
            renames: Remembered::default(),
            vanished: Remembered::default(),
            expected_names: Mutex::default(),
            stored_before: Remembered::default(),
            names_ever_had: Mutex::default(),
            unknown_hashes: Remembered::default(),
            timeline: OnceLock::new(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.git.root
    }

    /// `path` as git names it, which is with its links resolved. `None` if it lies elsewhere.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let real_folder =
            |folder: &Path| self.real_folders.get_or_ask(folder.to_owned(), || Ok(real_path(folder).ok())).ok()?;
        let real = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if !path.is_symlink() => real_folder(folder)?.join(name),
            _ => real_path(path).ok()?,
        };
        relative(&real_folder(self.root())?, &real)
    }

    pub fn head(&self) -> Answer<&Head> {
        once(&self.head, || {
            let head = self.git.head()?;
            Ok(Head { branch: head.branch.or_else(|| self.branch_in_operation()), ..head })
        })
    }

    /// Git detaches `HEAD` while it rebases or bisects a branch, but the user's work is on that branch still.
    fn branch_in_operation(&self) -> Option<String> {
        let folder = own_git_folder(self.root());
        let read = |name: &str| Some(std::fs::read_to_string(folder.join(name)).ok()?.trim().to_owned());
        let name = match read("rebase-merge/head-name").or_else(|| read("rebase-apply/head-name")) {
            Some(reference) => reference.strip_prefix("refs/heads/")?.to_owned(),
            None => read("BISECT_START")?,
        };
        self.git.tip_of(&name).ok()?.map(|_| name)
    }

    /// With the files of its submodules.
    pub fn status(&self) -> Answer<&Vec<FileChange>> {
        Ok(&self.whole_status()?.0)
    }

    /// Touched files of the same size, which git stores in a form that only a filter of the user's can make.
    pub fn incomparable_files(&self) -> Answer<&Vec<String>> {
        Ok(&self.whole_status()?.1)
    }

    /// Whether a sparse checkout leaves out the file or folder of this `name`, or one that ends as it is `written`.
    pub fn is_outside_cone(&self, name: Option<&str>, written: &str) -> Answer<bool> {
        let is_meant = |path: &Path| name.is_some_and(|name| path.starts_with(name)) || path.ends_with(written);
        Ok(self.outside_cone()?.iter().any(|path| is_meant(Path::new(path))))
    }

    pub(super) fn outside_cone(&self) -> Answer<&HashSet<String>> {
        once(&self.sparse, || Ok(self.git.files_outside_cone()?.into_iter().collect()))
    }

    pub fn newest_stash(&self) -> Answer<Option<String>> {
        Ok(self.git.object_ids(&["refs/stash".to_owned()])?.pop().flatten())
    }

    fn whole_status(&self) -> Answer<&(Vec<FileChange>, Vec<String>)> {
        once(&self.status, || {
            let mut changes = self.git.status()?;
            let incomparable = filters::drop_unchanged(&self.git, &mut changes)?;
            for folder in submodules(self.root()).into_iter().take(MAX_SUBMODULES) {
                let inside = |path: String| format!("{folder}/{path}");
                let inner = self.git.within(&folder).status()?.into_iter();
                changes.extend(inner.map(|change| FileChange {
                    path: inside(change.path),
                    from: change.from.map(inside),
                    ..change
                }));
            }
            Ok((changes, incomparable))
        })
    }

    pub fn worktrees(&self) -> Answer<&Vec<PathBuf>> {
        once(&self.worktrees, || self.git.worktrees())
    }

    /// The branch that a checkpoint records, by the name that it has now.
    pub fn branch_of(&self, file: &File) -> Option<String> {
        let recorded = file.branch_and_commit().0?;
        let head = self.head().ok().filter(|head| head.id.is_some());
        let Some(now) = head.and_then(|head| head.branch.as_ref()).filter(|now| **now != recorded) else {
            return Some(recorded);
        };
        let name_at_the_save = || {
            let (saved, log) = (file.updated()?.timestamp(), once(&self.branch_log, || self.git.branch_log(now)).ok()?);
            log.first().filter(|(began, _)| *began <= saved)?;
            log.iter().filter(|(time, _)| *time >= saved).find_map(|(_, former)| former.as_ref())
        };
        Some(if name_at_the_save() == Some(&recorded) { now.clone() } else { recorded })
    }

    /// Whether `name` is that of the branch which a checkpoint records, or which is checked out.
    pub fn is_branch_of(&self, file: &File, name: &str) -> bool {
        file.branch_and_commit().0.as_deref() == Some(name)
            || self.head().is_ok_and(|head| head.branch.as_deref() == Some(name))
    }

    pub(super) fn reflog(&self) -> Answer<&Vec<(i64, Commit)>> {
        once(&self.reflog, || self.git.reflog())
    }

    /// Where this worktree's `HEAD` was at that second, if the reflog reaches back so far.
    pub(super) fn head_at(&self, time: i64) -> Answer<Option<&Commit>> {
        Ok(self.reflog()?.iter().find(|(since, _)| *since <= time).map(|(_, commit)| commit))
    }

    /// Whether `HEAD` has another version of each file than it had before that second. `None` if that cannot be told.
    pub fn are_committed_since(&self, names: &[&str], time: i64) -> Option<bool> {
        let oldest = self.reflog().ok()?.last().map(|(_, commit)| commit);
        let then = self.head_at(time - 1).ok()?.or(oldest)?;
        let mut blobs =
            self.git.blob_ids(&then.id, names).ok()?.into_iter().zip(self.git.blob_ids("HEAD", names).ok()?);
        Some(blobs.all(|(then, now)| then != now))
    }

    /// The commits at which a shallow clone is cut off.
    pub fn shallow(&self) -> &HashSet<String> {
        self.shallow.get_or_init(|| shallow_commits(self.root()))
    }

    /// False for a shallow clone, and for one of a single branch.
    pub fn has_all_commits(&self) -> Answer<bool> {
        let fetched = self.git.setting("remote.origin.fetch")?;
        Ok(self.shallow().is_empty() && (fetched.is_empty() || fetched.iter().any(|branches| branches.contains('*'))))
    }

    /// Such as `github.com/acme/shop`, however its address is spelt, and without any password in it.
    pub fn origin(&self) -> Option<String> {
        let url = *self.git.setting("remote.origin.url").ok()?.first()?;
        let address = url.split_once("://").map_or(url, |(_, rest)| rest);
        let address = if address.starts_with('/') { address } else { address.rsplit('@').next()? };
        Some(address.replace(':', "/").trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').to_owned())
    }

    pub fn find_commit(&self, hash: &str) -> Answer<Option<String>> {
        let head = self.head()?;
        if head.commit.as_deref() == Some(hash) {
            return Ok(head.id.clone());
        }
        self.commits.get_or_ask(hash.to_owned(), || self.git.find_commit(hash))
    }

    /// Those of `hashes` with which no object's id begins.
    pub fn unknown_hashes(&self, hashes: &[String]) -> Answer<Vec<String>> {
        let new: Vec<String> = hashes.iter().filter(|hash| self.unknown_hashes.get(hash).is_none()).cloned().collect();
        let unknown: HashSet<String> = self.git.unknown_hashes(&new)?.into_iter().collect();
        new.into_iter().for_each(|hash| self.unknown_hashes.insert(hash.clone(), unknown.contains(&hash)));
        Ok(hashes.iter().filter(|hash| self.unknown_hashes.get(hash) == Some(true)).cloned().collect())
    }

    /// The newest commit on `HEAD`'s own line that was made by `time`.
    pub(super) fn commit_at(&self, time: DateTime) -> Answer<Option<String>> {
        let Some(timeline) = self.timeline.get() else { return self.git.commit_at(time) };
        Ok(timeline.get(timeline.partition_point(|(made, _)| *made > time.timestamp())).map(|(_, id)| id.clone()))
    }

    /// Since `HEAD` and a revision parted, committed or not. `None` if there is no such revision.
    pub fn paths_changed_since(&self, revision: &str) -> Answer<Option<Vec<String>>> {
        let Some(commit) = self.git.object_ids(&[format!("{revision}^{{commit}}")])?.pop().flatten() else {
            return Ok(None);
        };
        let fork = self.git.merge_base(&commit, "HEAD")?.unwrap_or(commit);
        let committed = self.changes_since(Some(&fork))?;
        let committed = committed.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        let uncommitted = self.status()?.iter().flat_map(|change| change.from.iter().chain([&change.path]));
        Ok(Some(committed.chain(uncommitted).cloned().collect()))
    }

    /// How `HEAD` differs from a commit, or from nothing.
    pub fn changes_since(&self, commit: Option<&str>) -> Answer<Arc<Vec<TreeChange>>> {
        let Some(head) = self.head()?.id.as_deref().filter(|head| commit != Some(head)) else {
            return Ok(Arc::default());
        };
        // Held while git runs, since drift and the rules ask this at the same time.
        let mut diffs = locked(&self.diffs);
        let key = commit.map(str::to_owned);
        if !diffs.contains_key(&key) {
            diffs.insert(key.clone(), Arc::new(self.git.diff(commit, head)?));
        }
        Ok(diffs.get(&key).cloned().unwrap_or_default())
    }
}
