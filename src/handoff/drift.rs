//! What has changed since a checkpoint was written.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use chrono::TimeDelta;

use super::Project;
use crate::rules::is_excused;
use crate::syntax::date::DateTime;

use crate::workspace::{File, Resolution, Resolver, modified};

const MAX_MENTIONS: usize = 5000;

#[derive(Debug, Default, serde::Serialize)]
pub struct Drift {
    pub commits: Option<usize>,
    /// The branch now and the branch then, if they differ.
    pub branch: Option<String>,
    pub saved_branch: Option<String>,
    /// Of the files that it names, from the root.
    pub changed: Vec<String>,
    pub missing: Vec<String>,
}

/// A checkpoint's own time may be a whole day or minute; the file's is exact, if it belongs to it.
fn written_at(file: &File) -> Option<DateTime> {
    let updated = file.updated()?;
    let is_exact = file.checkpoint.stamp().is_some()
        || file.checkpoint.written_time().is_some_and(|written| written.time.is_some())
        || file.name.time.is_some_and(|named| named.time.is_some());
    let precision = match (file.checkpoint.stamp(), is_exact) {
        (Some(_), _) => TimeDelta::seconds(5),
        (None, true) => TimeDelta::minutes(1),
        (None, false) => TimeDelta::days(1),
    };
    Some(modified(file.path()).filter(|exact| (updated..updated + precision).contains(exact)).unwrap_or(updated))
}

impl Project<'_> {
    /// The commit that `file` was written at, which before the first commit is none.
    fn base(&self, file: &File) -> Option<Option<String>> {
        let repository = self.evidence.repository(&file.root)?;
        repository.head().ok()?.commit.as_ref()?;
        if let (_, Some(commit)) = file.checkpoint.branch_and_commit()
            && let Some(commit) = repository.find_commit(&commit).ok()?
        {
            return Some(Some(commit));
        }
        if file.knows_project { repository.git.commit_at(written_at(file)?).ok() } else { None }
    }

    /// How many commits have been made since `file` was written.
    pub fn commits_since(&self, file: &File) -> Option<usize> {
        self.evidence.repository(&file.root)?.git.count_since(self.base(file)?.as_deref()).ok()
    }

    pub fn drift(&self, file: &File) -> Drift {
        let checkpoint = &file.checkpoint;
        let mut drift = Drift { commits: self.commits_since(file), ..Drift::default() };
        // Another project's briefing says nothing about this repository, unless its commit is here.
        let repository =
            if file.knows_project || drift.commits.is_some() { self.evidence.repository(&file.root) } else { None };
        if let (Some(then), _) = checkpoint.branch_and_commit()
            && let Some(Ok(head)) = repository.as_ref().map(|repository| repository.head())
            && let Some(now) = head.branch.clone().or_else(|| Some(format!("detached at {}", head.commit.as_ref()?)))
            && now != then
        {
            (drift.saved_branch, drift.branch) = (Some(then), Some(now));
        }

        let plain_names = checkpoint.files_without_extension();
        let mentions: Vec<_> = checkpoint
            .mentions()
            .paths
            .iter()
            .chain(&plain_names)
            .filter(|mention| {
                !checkpoint.is_private(mention.span.start)
                    && checkpoint.shown(mention.span) == checkpoint.raw(mention.span)
            })
            .take(MAX_MENTIONS)
            .collect();
        let since = written_at(file);
        let differing: Option<HashSet<PathBuf>> = repository.as_ref().and_then(|repository| {
            let committed = repository.git.committed_since(&self.base(file)??).ok()?;
            let dirty = repository.status().ok()?.iter().map(|change| change.path.clone());
            Some(committed.into_iter().chain(dirty).map(|name| repository.root().join(name)).collect())
        });
        let mut tracked: Option<HashSet<PathBuf>> = None;
        let resolver = Resolver::new(self.workspace, file);
        let (mut changed, mut missing) = (BTreeSet::new(), BTreeSet::new());
        for mention in mentions {
            match resolver.resolve(mention) {
                Resolution::Found(path)
                    if path != file.path()
                        && path.is_file()
                        && modified(&path).zip(since).is_some_and(|(modified, since)| modified > since) =>
                {
                    // A checkout touches files without changing them; git knows better, where it knows the file.
                    let is_same = differing.as_ref().is_some_and(|differing| !differing.contains(&path))
                        && tracked
                            .get_or_insert_with(|| {
                                repository
                                    .iter()
                                    .flat_map(|repository| {
                                        repository
                                            .git
                                            .tracked()
                                            .unwrap_or_default()
                                            .into_iter()
                                            .map(|name| repository.root().join(name))
                                    })
                                    .collect()
                            })
                            .contains(&path);
                    changed.extend((!is_same).then(|| resolver.display(&path)));
                }
                Resolution::Missing => {
                    let expected = resolver.expected(&mention.path);
                    let was_there = differing.as_ref().is_some_and(|differing| differing.contains(&expected))
                        && !checkpoint.calls_absent(mention);
                    let is_surely_path = plain_names.binary_search_by_key(&mention.span, |name| name.span).is_err();
                    missing.extend(
                        (was_there
                            || is_surely_path && !is_excused(checkpoint, mention) && !resolver.is_unbuilt(mention))
                        .then(|| resolver.display(&expected)),
                    );
                }
                Resolution::Found(_) | Resolution::Unknown => {}
            }
        }
        (drift.changed, drift.missing) = (changed.into_iter().collect(), missing.into_iter().collect());
        drift
    }
}
