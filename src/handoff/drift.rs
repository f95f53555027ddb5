//! What has changed since a checkpoint was written.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use chrono::TimeDelta;

use super::Project;
use crate::rules::is_excused;
use crate::syntax::date::DateTime;
use crate::workspace::git::Git;
use crate::workspace::{File, Resolution, Resolver, modified};

const MAX_MENTIONS: usize = 5000;

#[derive(Debug, Default)]
pub struct Drift {
    pub commits: Option<usize>,
    /// The branch then and the branch now, if they differ.
    pub branch: Option<(String, String)>,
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

/// How many commits have been made since `file` was written.
pub fn commits_since(file: &File) -> Option<usize> {
    let (_, commit) = file.checkpoint.branch_and_commit();
    Git::at(&file.root)?.commits_since(commit.as_deref(), written_at(file).filter(|_| file.knows_project))
}

impl Project<'_> {
    pub fn drift(&self, file: &File) -> Drift {
        let checkpoint = &file.checkpoint;
        let (then, commit) = checkpoint.branch_and_commit();
        let commits = commits_since(file);
        // Another project's briefing says nothing about this repository, unless its commit is here.
        let git = Git::at(&file.root).filter(|_| file.knows_project || commits.is_some());
        let now = then
            .as_ref()
            .and(git.as_ref())
            .and_then(|git| git.branch().or_else(|| git.commit().map(|commit| format!("detached at {commit}"))));
        let mut drift = Drift { commits, branch: then.zip(now).filter(|(then, now)| then != now), ..Drift::default() };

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
        let git = git.filter(|_| !mentions.is_empty());
        let differing: Option<HashSet<PathBuf>> =
            git.as_ref().and_then(|git| git.differing_since(commit.as_deref(), since)).map(HashSet::from_iter);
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
                                git.as_ref().and_then(Git::tracked).unwrap_or_default().into_iter().collect()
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
