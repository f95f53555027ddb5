//! Which commit last changed a file's text. Moving the file, reformatting it or mending a line is no such change, and
//! nor is a small edit that is not committed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::repository::{Repository, TextCommit};
use super::text_key::{TextKey, fingerprint};
use crate::external::Answer;
use crate::external::git::{ChangeKind, Commit};
use crate::formats::is_checkpoint_name;
use crate::text::{Wording, decode, is_mend};

/// How many moves and reformattings are looked through.
const MAX_ROUNDS: usize = 12;
/// Git matches every path against every change, so for more files their folders are asked about.
const MAX_PATHS: usize = 16;

/// Empty if it is no text.
fn text_of(content: &[u8]) -> String {
    decode(content).map(|(text, _)| text).unwrap_or_default()
}

/// The search for one file's commit, which goes back from `start`.
struct Trail {
    /// The file's present path, and its text.
    key: (String, TextKey),
    start: String,
    path: String,
    blob: String,
    is_edited: bool,
}

impl Repository {
    /// Fills `text_commits`, for all files at once. One that is untracked or largely rewritten has none.
    pub(super) fn find_text_commits(&self, files: &[(String, TextKey)]) -> Answer<()> {
        let files: Vec<_> = files.iter().filter(|file| self.text_commits.get(file).is_none()).collect();
        if files.is_empty() {
            return Ok(());
        }
        let mut found = HashMap::new();
        let mut trails = self.unmodified(&files)?;
        for _ in 0..MAX_ROUNDS {
            trails = self.follow(trails, &mut found)?;
        }
        for file in files {
            self.text_commits.insert(file.clone(), found.remove(file));
        }
        Ok(())
    }

    /// For each file that has been moved away since `HEAD`, by the fingerprint of its text: its path and its blob.
    fn moved_away(&self, head: &str) -> Answer<HashMap<u64, (String, String)>> {
        let gone = self.status()?.iter().filter_map(|change| {
            if change.kind == ChangeKind::Deleted { Some(&change.path) } else { change.from.as_ref() }
        });
        let paths: Vec<&String> = gone.filter(|path| is_checkpoint_name(path)).collect();
        let names: Vec<String> = paths.iter().map(|path| format!("{head}:{path}")).collect();
        let stored = self.git.read_objects(&names, |id, content| (fingerprint(&text_of(content)), id.to_owned()))?;
        Ok(paths
            .into_iter()
            .zip(stored)
            .filter_map(|(path, stored)| stored.map(|(text, blob)| (text, (path.clone(), blob))))
            .collect())
    }

    fn unmodified(&self, files: &[&(String, TextKey)]) -> Answer<Vec<Trail>> {
        let Some(head) = &self.head()?.id else { return Ok(Vec::new()) };
        let paths: Vec<&str> = files.iter().map(|(path, _)| path.as_str()).collect();
        let blobs = self.git.blob_ids(head, &paths)?;
        let mut moved = if blobs.iter().any(Option::is_none) { self.moved_away(head)? } else { HashMap::new() };
        let dirty = || -> Answer<HashSet<&String>> { Ok(self.status()?.iter().map(|change| &change.path).collect()) };
        // For a few files, reading them is quicker than git's status of a large worktree.
        let known_dirty = if files.len() > MAX_PATHS { Some(dirty()?) } else { None };
        let (mut trails, mut doubtful) = (Vec::new(), Vec::new());
        for (&key, blob) in files.iter().zip(blobs) {
            let trail = |path, blob| Trail { key: key.clone(), start: head.clone(), path, blob, is_edited: false };
            match blob {
                None if moved.is_empty() => {}
                None => trails.extend(moved.remove(&fingerprint(&key.1)).map(|(path, blob)| trail(path, blob))),
                Some(blob) if known_dirty.as_ref().is_some_and(|dirty| !dirty.contains(&key.0)) => {
                    trails.push(trail(key.0.clone(), blob))
                }
                Some(blob) => doubtful.push(trail(key.0.clone(), blob)),
            }
        }
        let blobs: Vec<String> = doubtful.iter().map(|trail| trail.blob.clone()).collect();
        for (trail, stored) in doubtful.into_iter().zip(self.git.read_objects(&blobs, |_, content| text_of(content))?) {
            let (Some(stored), (path, text)) = (stored, &trail.key) else { continue };
            // A filter may store it in another form, such as encrypted.
            if fingerprint(&stored) == fingerprint(text) || (known_dirty.is_none() && !dirty()?.contains(path)) {
                trails.push(trail);
            } else if !Wording::of_text(&stored).is_rewritten_by(&Wording::of_text(text).sample()) {
                trails.push(Trail { is_edited: true, ..trail });
            }
        }
        Ok(trails)
    }

    /// Notes the commit that brought each blob, and gives the trails that lead further back.
    fn follow(&self, trails: Vec<Trail>, found: &mut HashMap<(String, TextKey), TextCommit>) -> Answer<Vec<Trail>> {
        let mut by_start: HashMap<String, Vec<Trail>> = HashMap::new();
        trails.into_iter().for_each(|trail| by_start.entry(trail.start.clone()).or_default().push(trail));
        let (mut modified, mut added) = (Vec::new(), Vec::new());
        for (start, trails) in by_start {
            for (trail, commit, old) in self.introductions(&start, trails)? {
                let parent = commit.parents.first().cloned();
                let id = commit.id.clone();
                found.insert(
                    trail.key.clone(),
                    TextCommit {
                        commit,
                        path: trail.path.clone(),
                        blob: trail.blob.clone(),
                        is_edited: trail.is_edited,
                    },
                );
                match (parent, old) {
                    (Some(start), Some(blob)) => modified.push((trail.blob.clone(), Trail { start, blob, ..trail })),
                    (Some(start), None) => added.push((id, Trail { start, ..trail })),
                    (None, _) => {}
                }
            }
        }

        let commits: BTreeSet<String> = added.iter().map(|(commit, _)| commit.clone()).collect();
        let mut deleted = HashMap::new();
        for commit in self.git.deletions(&Vec::from_iter(commits), &[])? {
            deleted.extend(commit.changes.into_iter().map(|change| ((commit.id.clone(), change.old), change.path)));
        }
        let moved = added.into_iter().filter_map(|(commit, trail)| {
            let path = deleted.get(&(commit, Some(trail.blob.clone())))?.clone();
            Some(Trail { path, ..trail })
        });

        let blobs: Vec<String> = modified.iter().flat_map(|(new, trail)| [trail.blob.clone(), new.clone()]).collect();
        let texts = self.git.read_objects(&blobs, |_, content| text_of(content))?;
        let mended = modified.into_iter().zip(texts.as_chunks().0).filter(|(_, texts)| match texts {
            [Some(old), Some(new)] => !old.is_empty() && (fingerprint(old) == fingerprint(new) || is_mend(old, new)),
            _ => false,
        });
        Ok(mended.map(|((_, trail), _)| trail).chain(moved).collect())
    }

    /// For each trail, the commit that gave its path its blob, and the blob that was there before.
    fn introductions(&self, start: &str, trails: Vec<Trail>) -> Answer<Vec<(Trail, Commit, Option<String>)>> {
        let asks_for_folders = trails.len() > MAX_PATHS;
        let pathspec = |trail: &Trail| match trail.path.rsplit_once('/') {
            Some((folder, _)) if asks_for_folders => folder.to_owned(),
            _ => trail.path.clone(),
        };
        let paths: BTreeSet<String> = trails.iter().map(pathspec).collect();
        let mut wanted: HashMap<_, _> =
            trails.into_iter().map(|trail| ((trail.path.clone(), Some(trail.blob.clone())), trail)).collect();
        let mut found = Vec::new();
        self.git.walk_changes(start, &paths.iter().map(String::as_str).collect::<Vec<_>>(), &mut |commit| {
            for change in &commit.changes {
                if let Some(trail) = wanted.remove(&(change.path.clone(), change.new.clone())) {
                    let (id, parents, subject) = (commit.id.clone(), commit.parents.clone(), commit.subject.clone());
                    found.push((
                        trail,
                        Commit { id, parents, subject, changes: Vec::new(), ..*commit },
                        change.old.clone(),
                    ));
                }
            }
            wanted.is_empty()
        })?;
        Ok(found)
    }
}
