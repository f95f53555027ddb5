//! The state of the repository at which a checkpoint was written, from which all change is measured.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::dating::{Dating, Source};
use super::repository::TextCommit;
use super::{Evidence, Repository, Uncommitted};
use crate::checkpoint::{Origin, Stamp, UncommittedCount, Work};
use crate::external::Answer;
use crate::external::git::Link;
use crate::syntax::date::DateTime;
use crate::text::{count, printable, shorten};
use crate::workspace::{File, Workspace};

pub(super) const SHALLOW: &str = "this is a shallow clone, whose history does not reach back to the checkpoint";

#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    pub source: Source,
    pub commit: Option<String>,
    #[serde(skip)]
    pub time: Option<DateTime>,
    /// What was modified after this moment may have changed.
    #[serde(skip)]
    pub earliest: Option<DateTime>,
    /// Why it cannot be told what has changed since.
    #[serde(skip)]
    pub unknown: Option<String>,
    /// The file came through git, so what stands on disk here says nothing about its author's worktree.
    #[serde(skip)]
    pub is_committed: bool,
}

/// A checkpoint with its baseline, to be compared with its repository.
pub struct Subject<'a> {
    pub workspace: &'a Workspace,
    pub file: &'a File,
    pub repository: Arc<Repository>,
    /// `None` for the time before the first commit. Where the baseline is unknown, the nearest that can be found.
    pub(super) start: Option<String>,
    /// What was uncommitted at the save, if that is on record.
    pub(super) uncommitted: Option<Uncommitted>,
    pub baseline: Baseline,
}

impl Subject<'_> {
    /// Changes to checkpoints are no drift.
    pub fn is_checkpoint(&self, name: &str) -> bool {
        self.workspace.is_checkpoint_path(self.repository.root(), name)
    }

    /// What was uncommitted at the save, if that is on record.
    pub fn recorded_work(&self) -> Option<&Uncommitted> {
        self.uncommitted.as_ref()
    }

    /// The files that its stamp names as uncommitted, where that work has not reached this clone.
    pub fn never_committed(&self) -> Answer<Vec<String>> {
        let named =
            self.file.stamp().filter(|_| self.uncommitted.is_none()).map(|stamp| stamp.fingerprints.named_files());
        let Some(named) = named.filter(|named| !named.is_empty()) else { return Ok(Vec::new()) };
        // Without its commit, that cannot be told.
        if self.baseline.source == Source::Stamp && self.baseline.commit.is_none() && self.start.is_some() {
            return Ok(Vec::new());
        }
        let since = self.repository.changes_since(self.start.as_deref())?;
        Ok(named.into_iter().filter(|name| since.iter().all(|change| change.path != *name)).collect())
    }

    /// Whether a stash has been made on its branch since, which may hold work that no record knows of.
    pub fn may_have_stashed_work(&self) -> Answer<bool> {
        let known = self.uncommitted.as_ref().and_then(|saved| saved.stash.as_ref());
        let Some(id) = self.repository.newest_stash()?.filter(|id| Some(id) != known) else { return Ok(false) };
        let Some(stash) = self.repository.git.describe(&[&Link { id, parents: Vec::new() }])?.pop() else {
            return Ok(false);
        };
        // All worktrees share one stash.
        let branch = self.file.branch_and_commit().0.or(self.repository.head()?.branch.clone());
        let is_own = branch.is_none_or(|branch| stash.subject.contains(&format!("n {branch}:")));
        Ok(is_own && self.baseline.earliest.is_some_and(|written| stash.committed >= written.timestamp()))
    }

    /// Whether a file that is not in `FilesSince::gone` surely did not exist at the baseline either.
    pub fn knows_all_files(&self) -> bool {
        self.baseline.unknown.is_none() && (self.uncommitted.is_some() || self.baseline.is_committed)
    }
}

impl Evidence {
    /// There is a subject if git can compare anything at all.
    pub fn baseline<'a>(
        &self,
        workspace: &'a Workspace,
        file: &'a File,
        now: DateTime,
    ) -> (Baseline, Option<Subject<'a>>) {
        let dating = self.date(file, now);
        let Dating { source, time, earliest, .. } = dating;
        let mut baseline = Baseline {
            source,
            commit: None,
            time,
            earliest,
            unknown: None,
            is_committed: dating.text_commit.is_some(),
        };
        let unknown = |baseline: Baseline, why: &str| (Baseline { unknown: Some(why.to_owned()), ..baseline }, None);
        // One that was filed under another name on purpose may still have its commit here.
        let has_its_commit = || {
            let commit = file.stamp().filter(|stamp| stamp.repository.is_none()).and_then(|stamp| stamp.commit);
            commit
                .zip(self.repository(&file.root))
                .is_some_and(|(commit, repository)| matches!(repository.find_commit(&commit), Ok(Some(_))))
        };
        if !file.knows_project && !has_its_commit() {
            return unknown(baseline, "it is about another project than this one");
        }
        let Some(repository) = self.repository(&file.root) else {
            return unknown(baseline, "this folder is in no git repository");
        };
        let start = match find_start(&repository, file, &dating, &mut baseline) {
            Ok(start) => start,
            Err(failure) => return unknown(baseline, &failure.to_string()),
        };
        if start.is_none() && baseline.unknown.is_some() {
            return (baseline, None);
        }
        if baseline.source == Source::FileTime && file.first_seen().is_none() && self.was_in_git_before(file) {
            baseline.unknown = Some("only its time dates it, and a stash may have renewed that".to_owned());
        }
        let mut uncommitted = None;
        if let Some(stamp) = file.stamp() {
            match recorded_work(workspace, &repository, file, &stamp) {
                Ok(recorded) => uncommitted = recorded,
                Err(why) => _ = baseline.unknown.get_or_insert(why),
            }
        }
        tracing::debug!(source = ?baseline.source, commit = ?baseline.commit, "found the baseline of {}", file.path().display());
        (baseline.clone(), Some(Subject { workspace, file, repository, start, uncommitted, baseline }))
    }

    /// The files that have changed since a claim was written. `None` if that cannot be told.
    pub fn files_since_origin(
        &self,
        workspace: &Workspace,
        file: &File,
        origin: &Origin,
        named: &BTreeSet<PathBuf>,
    ) -> Option<Vec<String>> {
        let repository = self.repository(&file.root).filter(|_| file.knows_project)?;
        let start = match &origin.commit {
            Some(commit) => Some(repository.find_commit(commit).ok()??),
            None if origin.work == Some(Work::Unknown) => return None,
            None => None,
        };
        let uncommitted = Uncommitted::at(workspace, &repository, file.path(), origin);
        if uncommitted.is_none() && origin.work != Some(Work::Unknown) {
            return None;
        }
        let time = Some(origin.time);
        let baseline = Baseline {
            source: Source::Stamp,
            commit: start.clone(),
            time,
            earliest: time,
            unknown: None,
            is_committed: false,
        };
        let named: Vec<String> = named.iter().filter_map(|path| repository.name_of(path)).collect();
        let subject = Subject { workspace, file, repository, start, uncommitted, baseline };
        let named: Vec<&str> = named.iter().map(String::as_str).collect();
        let beyond_git = [subject.edited_unwatched(&named).ok()?, subject.edited_ignored(&named, origin.time).ok()?];
        let files: BTreeSet<String> = subject.files_since().ok()?.paths().cloned().chain(beyond_git.concat()).collect();
        Some(files.into_iter().collect())
    }
}

/// Also completes `baseline`.
fn find_start(
    repository: &Repository,
    file: &File,
    dating: &Dating,
    baseline: &mut Baseline,
) -> Answer<Option<String>> {
    let has_commits = repository.head()?.id.is_some();
    let (branch, named) = file.branch_and_commit();
    let found = named.as_deref().map(|hash| repository.find_commit(hash)).transpose()?.flatten();
    let text_commit = dating.text_commit.as_ref();
    // A file that names the commit which it was then committed on top of came with the work that it describes.
    let came_with_its_work = dating.source == Source::Commit
        && text_commit.is_some_and(|text| text.commit.parents.first() == found.as_ref());
    if found.is_some() && !came_with_its_work {
        (baseline.source, baseline.commit) = (Source::Stamp, found.clone());
        return Ok(found);
    }
    if dating.source == Source::Stamp {
        match named {
            Some(_) if !repository.shallow().is_empty() => baseline.unknown = Some(SHALLOW.to_owned()),
            Some(hash) => {
                baseline.unknown =
                    Some(format!("its commit {} is not in this repository", printable(&shorten(&hash, 40))))
            }
            None if branch.is_some() => return Ok(None),
            None => {}
        }
    }
    let start = match (text_commit, dating.earliest) {
        (Some(text), _) if repository.shallow().contains(&text.commit.id) => {
            baseline.unknown = Some(SHALLOW.to_owned());
            Some(text.commit.id.clone())
        }
        (Some(text), _) if dating.source == Source::Commit => Some(before_any_rebase(repository, text)?),
        (_, None) => {
            baseline.unknown = Some("git could not be asked when it was committed".to_owned());
            None
        }
        (_, Some(_)) if !has_commits => None,
        (Some(_), Some(time)) => repository.commit_at(time)?,
        // The reflog knows where this worktree really was, whatever has been pulled or rebased since.
        (None, Some(time)) => match repository.head_at(time.timestamp())? {
            Some(commit) => Some(commit.id.clone()),
            None => repository.commit_at(time)?,
        },
    };
    if start.is_none() && !repository.shallow().is_empty() {
        baseline.unknown = Some(SHALLOW.to_owned());
    }
    if baseline.unknown.is_none() {
        baseline.commit.clone_from(&start);
    }
    Ok(start)
}

/// A rebase moves the commit on top of work that its author had not seen. The reflog still has the original.
fn before_any_rebase(repository: &Repository, text: &TextCommit) -> Answer<String> {
    let now = &text.commit;
    let earlier_versions = repository.reflog()?.iter().map(|(_, commit)| commit).filter(|commit| {
        (commit.authored, &commit.subject) == (now.authored, &now.subject) && commit.parents != now.parents
    });
    for commit in earlier_versions.rev().take(5) {
        let ask = || {
            let is_rebased = repository.git.merge_base(&commit.id, &now.id)?.as_ref() != Some(&commit.id);
            let changes = match commit.parents.first() {
                Some(parent) if is_rebased => repository.git.diff(Some(parent), &commit.id)?,
                _ => Vec::new(),
            };
            Ok(Arc::new(changes.into_iter().filter_map(|change| Some((change.path, change.new?))).collect()))
        };
        let written = repository.written_before_rebase.get_or_ask((commit.id.clone(), now.id.clone()), ask)?;
        if written.get(&text.path) == Some(&text.blob) {
            return Ok(commit.id.clone());
        }
    }
    Ok(now.id.clone())
}

/// `None` for a stamp from before they counted. The error says why the save's uncommitted work cannot be compared.
fn recorded_work(
    workspace: &Workspace,
    repository: &Repository,
    file: &File,
    stamp: &Stamp,
) -> Result<Option<Uncommitted>, String> {
    match stamp.uncommitted {
        UncommittedCount::NotCounted => Ok(None),
        UncommittedCount::Unknown => Err("git could not be asked when it was saved".to_owned()),
        UncommittedCount::Files(0) => {
            Ok(Some(Uncommitted::load(workspace, repository, file.path(), stamp).unwrap_or_default()))
        }
        UncommittedCount::Files(files) => {
            let recorded = Uncommitted::load(workspace, repository, file.path(), stamp);
            recorded.or_else(|| Uncommitted::committed_since(repository, stamp)).map(Some).ok_or_else(|| {
                format!(
                    "it was saved with {} of which there is no record here, probably in another worktree or on another machine",
                    count(files, "uncommitted file")
                )
            })
        }
    }
}
