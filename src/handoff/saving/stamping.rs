//! What a save records of the repository.

use std::path::PathBuf;

use crate::checkpoint::{Stamp, UncommittedCount};
use crate::evidence::Uncommitted;
use crate::handoff::Project;
use crate::handoff::drift::existing_named_files;
use crate::text::{count, some_of};
use crate::workspace::{File, Resolver, project_identity};

#[derive(Clone)]
pub struct Stamping {
    pub stamp: Stamp,
    uncommitted: Uncommitted,
}

impl Project<'_> {
    pub(super) fn stamping(&self) -> Stamping {
        let (mut stamp, mut uncommitted) = (Stamp { time: self.now, ..Stamp::default() }, Uncommitted::default());
        let Some(repository) = self.repository() else {
            return Stamping { stamp, uncommitted };
        };
        stamp.uncommitted = UncommittedCount::Unknown;
        if let Ok(head) = repository.head() {
            (stamp.branch, stamp.commit) = (head.branch.clone(), head.commit.clone());
            if let Ok(files) = Uncommitted::now(self.workspace, &repository) {
                stamp.fingerprints.set_work(files.short_hashes());
                (stamp.uncommitted, uncommitted) = (UncommittedCount::Files(files.files.len()), files);
            }
        }
        Stamping { stamp, uncommitted }
    }

    /// A file that is filed outside the project, under its name, must also say which one of that name it is about.
    pub(in crate::handoff) fn placed(&self, mut stamp: Stamp, names_project: bool) -> Stamp {
        let repository = if names_project { self.repository() } else { None };
        stamp.repository = names_project.then(|| project_identity(&self.root).display().to_string());
        stamp.origin = repository.as_ref().and_then(|repository| repository.origin());
        stamp.worktree = repository.map(|repository| repository.root().display().to_string());
        stamp
    }

    /// For a copy of `file`, which is no newer than that and must not hide what has changed since.
    pub fn inherited_stamping(&self, file: &File) -> Stamping {
        let (baseline, subject) = self.evidence.baseline(self.workspace, file, self.now);
        let stamp = file.stamp().unwrap_or_else(|| Stamp {
            time: baseline.time.unwrap_or(self.now),
            branch: baseline.commit.as_ref().and(file.branch_and_commit().0),
            commit: baseline.commit.as_ref().map(|commit| commit.chars().take(12).collect()),
            uncommitted: match (&baseline.unknown, &subject) {
                (Some(_), _) if self.repository().is_some() => UncommittedCount::Unknown,
                (None, Some(_)) if baseline.is_committed && baseline.commit.is_some() => UncommittedCount::Files(0),
                _ => UncommittedCount::NotCounted,
            },
            ..Stamp::default()
        });
        Stamping {
            stamp,
            uncommitted: subject.and_then(|subject| subject.recorded_work().cloned()).unwrap_or_default(),
        }
    }

    /// A save that builds on `before` moves the baseline, after which no `resume` can tell of work that was lost.
    pub(super) fn lost_work_warning(&self, before: &File) -> Option<String> {
        let subject = self.evidence.baseline(self.workspace, before, self.now).1?;
        let never_committed = subject.never_committed().ok()?;
        if !never_committed.is_empty() {
            return Some(format!(
                "uncommitted work of the last save never came here, in {}",
                some_of(&never_committed)
            ));
        }
        subject.recorded_work().filter(|work| !work.files.is_empty())?;
        let files = subject.files_since().ok()?;
        let mut lost = subject.lost_work(&files, &subject.commits_since().ok()?).ok()?;
        let renames = subject.renames_since(&files).ok().filter(|_| !lost.paths.is_empty())?;
        lost.paths.retain(|path| !renames.contains_key(path));
        let stash = if lost.has_stash { "; `git stash list` may show it" } else { "" };
        (!lost.paths.is_empty())
            .then(|| format!("uncommitted work of the last save was lost, in {}{stash}", some_of(&lost.paths)))
    }

    /// Whoever gets a shared file by other means than this branch will lack the commits that it speaks of.
    pub(super) fn unpushed_warning(&self, file: &File) -> Option<String> {
        let repository = self.repository().filter(|_| !file.format().is_personal && !file.location.is_detached())?;
        repository.head().ok()?.id.as_ref()?;
        if !repository.git.has_remotes().ok()? || self.workspace.ignored_part(repository.root(), file.path()).is_some()
        {
            return None;
        }
        let commits = repository.git.unpushed_commits().ok().filter(|commits| *commits > 0)?;
        Some(format!("this branch has {}, which other clones lack", count(commits, "unpushed commit")))
    }

    pub fn note_file_time(&self, file: &File) {
        if let Some(time) = self.evidence.time_to_remember(file, self.now) {
            // Without the record, the file's own time serves.
            _ = self.workspace.keep_first_seen(file, time);
        }
    }

    /// Gives a warning if it cannot; the checkpoint is worth saving without it.
    pub(super) fn record_uncommitted(&self, stamping: &Stamping, file: &File) -> Option<String> {
        let (repository, mut work) = (self.repository()?, stamping.uncommitted.clone());
        // An inherited count may be one of which there is no record here.
        if stamping.stamp.uncommitted != UncommittedCount::Files(work.files.len()) {
            return None;
        }
        let named = existing_named_files(file, &Resolver::new(self.workspace, file)).into_iter();
        let folders: Vec<PathBuf> = work.closed_folders().map(|folder| repository.root().join(folder)).collect();
        let is_nested = |path: &PathBuf| folders.iter().any(|folder| path.starts_with(folder));
        work.ignored.extend(
            named
                .filter(|path| self.workspace.ignored_part(repository.root(), path).is_some() || is_nested(path))
                .filter_map(|path| repository.name_of(&path)),
        );
        work.stash = repository.newest_stash().ok().flatten();
        if work == Uncommitted::default() {
            return None;
        }
        let error = work.store(self.workspace, &repository, file.path(), &stamping.stamp).err()?;
        Some(format!("{error}; a resume will not be able to tell what has changed"))
    }
}
