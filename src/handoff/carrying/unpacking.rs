//! Works out how a parcel's work enters this worktree, or why it cannot. It changes nothing.
//!
//! A file is overwritten only if what it holds is kept elsewhere: in `HEAD`, in the parcel, or in a version of the task
//! that both clones have had.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use bstr::{BString, ByteSlice, ByteVec};

use super::{Carrier, Parcel, conflict, some_of};
use crate::checkpoint::is_within_repository;
use crate::external::user_git::{Checkout, Delta, Entry, Trees, UserGit};
use crate::text::count;
use crate::workspace::{Error, Result};

pub struct Unpacking {
    pub checkout: Checkout,
    /// How many the branch gains.
    pub commits: usize,
    /// The parcel's uncommitted files.
    pub files: Vec<String>,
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

/// `earlier` are the versions of the task that this clone has carried, and that `parcel` covers.
pub fn plan_unpacking(carrier: &Carrier, parcel: &Parcel, earlier: &[&Parcel]) -> Result<Unpacking> {
    let (git, own_head) = (&carrier.git, carrier.repository.head()?.id.as_deref());
    let tip = parcel.label.branch.as_deref().map(|branch| carrier.repository.git.tip_of(branch)).transpose()?.flatten();
    let commit = commit_to_check_out(carrier, parcel, tip.as_deref(), earlier)?;
    let (mut warnings, carried) = (Vec::new(), earlier);
    let base = git.tree_of(own_head)?;
    let sent = State::of(git, &base, &parcel.trees)?;
    let earlier: Vec<State> =
        earlier.iter().map(|version| State::of(git, &base, &version.trees)).collect::<Result<_>>()?;
    let left_behind: BTreeSet<BString> = parcel.label.left_behind.iter().map(|path| path.as_str().into()).collect();
    let was_carried = |path: &BString, entry: Option<&Entry>| {
        !left_behind.contains(path) && earlier.iter().any(|version| version.has_uncommitted(path, entry))
    };

    // The sender's uncommitted work, on top of that commit.
    let head = git.delta(&base, &git.tree_of(commit.as_deref())?)?;
    let mut target = State { index: head.clone(), work: head.clone(), head };
    let (sent_paths, mut committed_over) = (sent.dirty_paths(), Vec::new());
    for path in &sent_paths {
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
    if !committed_over.is_empty() {
        let reason = format!(
            "commits that only this clone has change {}, as the task does. {OWN_BRANCH}",
            some_of(&committed_over)
        );
        return conflict(reason, committed_over);
    }

    let incoming: BTreeSet<BString> = target.head.keys().cloned().chain(target.dirty_paths()).collect();
    if let Some(path) = incoming.iter().find(|path| !is_within_repository(&path.to_str_lossy())) {
        return Err(Error::Refused(format!("the task has a file that would lie outside the worktree: {path}")));
    }
    let concerned: BTreeSet<BString> =
        earlier.iter().flat_map(State::dirty_paths).chain(incoming.iter().cloned()).collect();
    let dirty = git.dirty()?;
    let deleted = dirty.iter().filter(|file| file.is_deleted && concerned.contains(&file.path));
    let deleted: Vec<BString> = deleted.map(|file| file.path.clone()).collect();
    let present = concerned.iter().flat_map(|path| {
        in_the_way(&git.root, path, matches!(target.work.get(path), Some(Some(blob)) if !blob.is_submodule()))
    });
    let snapshot = git.snapshot(own_head, &deleted, &Vec::from_iter(present.collect::<BTreeSet<_>>()))?;

    let own = State::of(git, &base, &snapshot.trees)?;
    let (mut overwritten, mut replaced) = (Vec::new(), BTreeSet::new());
    for path in own.dirty_paths() {
        let is_kept = |entry: Option<&Entry>| {
            entry.is_none()
                || entry == target.head.get(&path)
                || target.has_uncommitted(&path, entry)
                || was_carried(&path, entry)
        };
        if is_kept(own.index.get(&path)) && is_kept(own.work.get(&path)) {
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

    let kept: BTreeSet<String> =
        dirty.iter().filter(|file| !replaced.contains(&file.path)).map(|file| file.path.to_string()).collect();
    let is_undone = |path: &&BString| !incoming.contains(*path) && own.work.contains_key(*path);
    let undone: Vec<String> = replaced.iter().filter(is_undone).map(BString::to_string).collect();
    if let Some(version) = carried.first().filter(|_| !undone.is_empty()) {
        let (files, id) = (some_of(&undone), &version.trees.work);
        warnings.push(format!("the sender no longer has the earlier work in {files}, so it is undone here too; `git show {id}:FILE` has it"));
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

const OWN_BRANCH: &str = "Give your branch another name with `git branch --move`, pull again, and then merge the two";

/// The sender's, unless the branch is ahead of that here. `tip` is where the branch is here.
fn commit_to_check_out(
    carrier: &Carrier,
    parcel: &Parcel,
    tip: Option<&str>,
    earlier: &[&Parcel],
) -> Result<Option<String>> {
    let (git, own) = (&carrier.git, carrier.repository.head()?);
    if let Some(why) = carrier.unfinished_operation() {
        return conflict(why, Vec::new());
    }
    if let (None, Some(detached)) = (&own.branch, &own.id) {
        let kept_by = git.refs(&[])?.into_values().chain(parcel.head.clone());
        if !git.commits_only_in(detached, &kept_by.collect::<Vec<_>>())?.is_empty() {
            let reason = "HEAD has commits that are on no branch. Keep them with `git branch NAME`, and pull again";
            return conflict(reason.to_owned(), Vec::new());
        }
    }
    let Some(branch) = &parcel.label.branch else { return Ok(parcel.head.clone()) };
    if let Some(worktree) = git.worktree_on(branch)?.filter(|_| own.branch.as_ref() != Some(branch)) {
        return conflict(format!("its branch {branch} is checked out in {worktree}. Pull there"), Vec::new());
    }
    let (Some(tip), Some(sent)) = (tip, &parcel.head) else {
        return Ok(tip.map(str::to_owned).or(parcel.head.clone()));
    };
    // The sender has had all that is here, and has amended, rebased or dropped it.
    let is_rewritten = earlier
        .iter()
        .any(|version| version.head.as_deref() == Some(tip) && version.label.branch == parcel.label.branch);
    match carrier.repository.git.ahead_and_behind(tip, sent)? {
        (0, _) => Ok(Some(sent.clone())),
        _ if is_rewritten => Ok(Some(sent.clone())),
        (_, 0) => Ok(Some(tip.to_owned())),
        _ if !carrier.repository.shallow().is_empty() && carrier.repository.git.merge_base(tip, sent)?.is_none() => {
            conflict(
                "this clone is too shallow to tell how the branch has moved. Run `git fetch --unshallow`".to_owned(),
                Vec::new(),
            )
        }
        (here, there) => {
            let counts = format!("{} only here, and {there} only there", count(here, "commit"));
            conflict(format!("the branch {branch} has diverged, with {counts}. {OWN_BRANCH}"), Vec::new())
        }
    }
}

/// The files on the disk, ignored ones too, that stand at `path` or where one of its folders is to be. If a file
/// `is_written` there, so do those below it.
fn in_the_way(root: &Path, path: &BString, is_written: bool) -> Vec<BString> {
    let folders = path.find_iter("/").filter_map(|end| path.get(..end));
    for name in folders.chain([path.as_slice()]) {
        match root.join(name.to_path_lossy()).symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return vec![name.into()],
            Err(_) => return Vec::new(),
        }
    }
    if !is_written {
        return Vec::new();
    }
    let below = ignore::WalkBuilder::new(root.join(path.to_path_lossy())).standard_filters(false).build().flatten();
    let files = below.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let name = |path: &Path| {
        let name = Vec::from_path_lossy(path.strip_prefix(root).ok()?).into_owned();
        Some(BString::from(if cfg!(windows) { name.replace("\\", "/") } else { name }))
    };
    files.filter_map(|entry| name(entry.path())).collect()
}

/// Whether one of `others` is `path`, a folder of it, or lies below it.
fn collides(path: &BString, others: &BTreeSet<BString>) -> bool {
    let folder = BString::from([path.as_slice(), b"/"].concat());
    let mut folders = path.find_iter("/").filter_map(|end| path.get(..end));
    others.contains(path)
        || folders.any(|name| others.contains(&BString::from(name)))
        || others
            .range::<BString, _>((Bound::Included(&folder), Bound::Unbounded))
            .next()
            .is_some_and(|next| next.starts_with(&folder))
}
