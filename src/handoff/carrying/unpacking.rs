//! Works out how a parcel's work enters this worktree, or why it cannot. It changes nothing.
//!
//! A file is overwritten only if what it holds is kept elsewhere: in `HEAD`, in the parcel, or in a version of the task
//! that both clones have had.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::branch::{OWN_BRANCH, commit_to_check_out};
use super::obstacles::{collides, in_the_way};
use super::{Carrier, Parcel, conflict};
use crate::checkpoint::is_within_repository;
use crate::external::user_git::{Checkout, Delta, Entry, Trees, UserGit};
use crate::text::some_of;
use crate::workspace::{Error, Result};

pub struct Unpacking {
    pub checkout: Checkout,
    /// How many the branch gains.
    pub commits: usize,
    /// The parcel's uncommitted files.
    pub files: Vec<String>,
    /// The file that may give way does, and must be set aside first.
    pub displaces: bool,
    pub warnings: Vec<String>,
}

/// Three trees, each by how it differs from this worktree's `HEAD`. So a path without an entry is as it is there.
struct State {
    head: Delta,
    index: Delta,
    work: Delta,
}

impl State {
    fn of(git: &UserGit, base: &str, trees: &Trees) -> Result<Self> {
        let delta = |tree| git.delta(base, tree);
        Ok(Self { head: delta(&trees.head)?, index: delta(&trees.index)?, work: delta(&trees.work)? })
    }

    fn is_dirty(&self, path: &BString) -> bool {
        self.index.get(path) != self.head.get(path) || self.work.get(path) != self.head.get(path)
    }

    fn dirty_paths(&self) -> BTreeSet<BString> {
        let paths = self.head.keys().chain(self.index.keys()).chain(self.work.keys());
        paths.filter(|path| self.is_dirty(path)).cloned().collect()
    }

    fn has_uncommitted(&self, path: &BString, entry: Option<&Entry>) -> bool {
        self.is_dirty(path) && (self.index.get(path) == entry || self.work.get(path) == entry)
    }
}

fn set(delta: &mut Delta, path: &BString, entry: Option<&Entry>) {
    match entry {
        Some(entry) => delta.insert(path.clone(), entry.clone()),
        None => delta.remove(path),
    };
}

/// The sender's uncommitted work, on top of the commit whose files are `head`. That may be later than the sender's own.
fn on_top_of(head: Delta, sent: &State, was_carried: impl Fn(&BString, Option<&Entry>) -> bool) -> Result<State> {
    let (mut target, mut committed_over) = (State { index: head.clone(), work: head.clone(), head }, Vec::new());
    for path in &sent.dirty_paths() {
        let committed = target.head.get(path);
        if committed != sent.head.get(path) {
            if committed == sent.work.get(path) {
                continue;
            }
            if committed != sent.index.get(path) && !was_carried(path, committed) {
                committed_over.push(path.to_string());
            }
        }
        if sent.index.get(path) != sent.head.get(path) {
            set(&mut target.index, path, sent.index.get(path));
        }
        set(&mut target.work, path, sent.work.get(path));
    }
    if committed_over.is_empty() {
        return Ok(target);
    }
    let files = some_of(&committed_over);
    conflict(format!("commits that only this clone has change {files}, as the task does. {OWN_BRANCH}"), committed_over)
}

/// `earlier` are the versions of the task that this clone has carried, and that `parcel` covers.
/// `may_give_way` names a checkpoint that the caller can set aside.
pub fn plan_unpacking(
    carrier: &Carrier,
    parcel: &Parcel,
    earlier: &[&Parcel],
    may_give_way: Option<&str>,
) -> Result<Unpacking> {
    let (git, own_head) = (&carrier.git, carrier.repository.head()?.id.as_deref());
    let tip = parcel.label.branch.as_deref().map(|branch| carrier.repository.git.tip_of(branch)).transpose()?.flatten();
    let commit = commit_to_check_out(carrier, parcel, tip.as_deref(), earlier)?;
    let base = git.tree_of(own_head)?;
    let sent = State::of(git, &base, &parcel.trees)?;
    let carried: Vec<State> =
        earlier.iter().map(|version| State::of(git, &base, &version.trees)).collect::<Result<_>>()?;
    let left_behind: BTreeSet<BString> = parcel.label.left_behind.iter().map(|path| path.as_str().into()).collect();
    let was_carried = |path: &BString, entry: Option<&Entry>| {
        !left_behind.contains(path) && carried.iter().any(|version| version.has_uncommitted(path, entry))
    };

    let mut target = on_top_of(git.delta(&base, &git.tree_of(commit.as_deref())?)?, &sent, was_carried)?;
    let sent_paths = sent.dirty_paths();
    let incoming: BTreeSet<BString> = target.head.keys().cloned().chain(target.dirty_paths()).collect();
    if let Some(path) = incoming.iter().find(|path| !is_within_repository(&path.to_str_lossy())) {
        return Err(Error::Refused(format!("the task has a file that would lie outside the worktree: {path}")));
    }
    let concerned: BTreeSet<BString> =
        carried.iter().flat_map(State::dirty_paths).chain(incoming.iter().cloned()).collect();
    let dirty = git.dirty()?;
    let deleted = dirty.iter().filter(|file| file.is_deleted && concerned.contains(&file.path));
    let deleted: Vec<BString> = deleted.map(|file| file.path.clone()).collect();
    // A file that neither clone tracks any more, and that git ignores here, is nobody's work to carry.
    let listed: BTreeSet<&BString> = dirty.iter().filter(|file| !file.is_deleted).map(|file| &file.path).collect();
    let is_left_alone = |path: &&BString| target.work.get(*path) == Some(&None) && !listed.contains(*path);
    let left_alone: BTreeSet<&BString> = deleted.iter().filter(is_left_alone).collect();
    let present = concerned.iter().filter(|path| !left_alone.contains(path)).flat_map(|path| {
        in_the_way(&git.root, path, matches!(target.work.get(path), Some(Some(blob)) if !blob.is_submodule()))
    });
    let snapshot = git.snapshot(own_head, &deleted, &Vec::from_iter(present.collect::<BTreeSet<_>>()))?;

    let own = State::of(git, &base, &snapshot.trees)?;
    let (mut overwritten, mut replaced, mut displaces) = (Vec::new(), BTreeSet::new(), false);
    for path in own.dirty_paths() {
        let is_kept = |entry: Option<&Entry>| {
            entry.is_none()
                || entry == target.head.get(&path)
                || target.has_uncommitted(&path, entry)
                || was_carried(&path, entry)
        };
        if is_kept(own.index.get(&path)) && is_kept(own.work.get(&path)) {
            replaced.insert(path);
        } else if may_give_way.is_some_and(|name| path == name)
            && incoming.contains(&path)
            && (is_kept(own.index.get(&path)) || own.index.get(&path) == own.work.get(&path))
        {
            displaces = true;
            replaced.insert(path);
        } else if collides(&path, &incoming) {
            overwritten.push(path.to_string());
        } else {
            set(&mut target.index, &path, own.index.get(&path));
            set(&mut target.work, &path, own.work.get(&path));
        }
    }
    if !overwritten.is_empty() {
        let reason = format!(
            "it would overwrite local work in {}. Move that away, or stash it with `git stash --all -- FILE`, and pull again",
            some_of(&overwritten)
        );
        return conflict(reason, overwritten);
    }

    let mut warnings = Vec::new();
    let kept: BTreeSet<String> =
        dirty.iter().filter(|file| !replaced.contains(&file.path)).map(|file| file.path.to_string()).collect();
    let is_undone = |path: &&BString| !incoming.contains(*path) && own.work.contains_key(*path);
    let undone: Vec<String> = replaced.iter().filter(is_undone).map(BString::to_string).collect();
    if let Some(version) = earlier.first().filter(|_| !undone.is_empty()) {
        let (files, id) = (some_of(&undone), &version.trees.work);
        let remedy = format!("`git show {id}:FILE` has it");
        warnings.push(format!("the sender no longer has the earlier work in {files}, so it is undone; {remedy}"));
    }
    if let (Some(tip), Some(commit)) = (&tip, &commit)
        && !git.commits_only_in(tip, std::slice::from_ref(commit))?.is_empty()
    {
        warnings.push(format!("the sender has rewritten the branch, which was at {tip} here"));
    }
    if !kept.is_empty() {
        warnings.push(format!("this clone's own uncommitted work stays, in {}", some_of(&Vec::from_iter(kept))));
    }
    if commit != parcel.head {
        warnings.push("this clone's branch has commits that the sender lacked, and keeps them".to_owned());
    }
    let is_new_file = |path: &BString| sent_paths.contains(path) && target.work.get(path) != Some(&None);
    let known = Vec::from_iter(tip.iter().map(String::as_str).chain(own_head).map(str::to_owned));
    Ok(Unpacking {
        commits: commit.as_deref().map_or(Ok(Vec::new()), |commit| git.commits_only_in(commit, &known))?.len(),
        files: sent_paths.iter().map(BString::to_string).collect(),
        displaces,
        warnings,
        checkout: Checkout {
            index: git.tree_with(&base, &target.index)?,
            work: git.tree_with(&base, &target.work)?,
            no_longer_intended: dirty
                .into_iter()
                .filter(|file| file.is_intended && replaced.contains(&file.path))
                .map(|file| file.path)
                .collect(),
            intended: parcel.label.intended.iter().map(|path| path.as_str().into()).filter(is_new_file).collect(),
            in_sparse_checkout: carrier.repository.git.is_sparse()?.then(|| Vec::from_iter(sent_paths.iter().cloned())),
            from: snapshot,
            branch: parcel.label.branch.clone(),
            tip,
            commit,
        },
    })
}
