//! Which commit last changed a file's text. Moving the file, or changing only its white space, is no such change.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use super::repository::{Repository, TextCommit};
use crate::external::Answer;
use crate::external::git::{ChangeKind, Commit};
use crate::formats::is_checkpoint_name;
use crate::text::decode;

/// How many moves and reformattings are looked through.
const MAX_ROUNDS: usize = 12;
/// Git matches every path against every change, so for more files their folders are asked about.
const MAX_PATHS: usize = 16;

/// The same for two texts that differ only in white space.
pub(super) fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.split_whitespace().collect::<String>().as_bytes());
    hasher.finish()
}

fn fingerprint_of_blob(content: &[u8]) -> Option<u64> {
    decode(content).ok().map(|(text, _)| fingerprint(&text))
}

/// The search for one file's commit, which goes back from `start`.
struct Trail {
    /// The file's present path, and the fingerprint of its text.
    key: (String, u64),
    start: String,
    path: String,
    blob: String,
}

impl Repository {
    /// Fills `text_commits`, for all files at once. One that is untracked or modified has none.
    pub(super) fn find_text_commits(&self, files: &[(String, u64)]) -> Answer<()> {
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

    /// The commit of the file's text in `HEAD`, if over half of the lines of `text` are still from there.
    pub(super) fn commit_of_most_lines(&self, path: &str, text: &str) -> Answer<Option<String>> {
        let stored = self.git.read_objects(&[format!("HEAD:{path}")], |_, content| decode(content).ok())?;
        let Some((stored, _)) = stored.into_iter().flatten().flatten().next() else { return Ok(None) };
        let old: HashSet<&str> = stored.lines().map(str::trim).collect();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        if lines.clone().filter(|line| old.contains(line)).count() * 2 < lines.count() {
            return Ok(None);
        }
        let key = (path.to_owned(), fingerprint(&stored));
        self.find_text_commits(std::slice::from_ref(&key))?;
        Ok(self.text_commits.get(&key).flatten().map(|found| found.commit.id))
    }

    /// For each file that has been moved away since `HEAD`, by the fingerprint of its text: its path and its blob.
    fn moved_away(&self, head: &str) -> Answer<HashMap<u64, (String, String)>> {
        let gone = self.status()?.iter().filter_map(|change| {
            if change.kind == ChangeKind::Deleted { Some(&change.path) } else { change.from.as_ref() }
        });
        let paths: Vec<&String> = gone.filter(|path| is_checkpoint_name(path)).collect();
        let names: Vec<String> = paths.iter().map(|path| format!("{head}:{path}")).collect();
        let stored =
            self.git.read_objects(&names, |id, content| Some((fingerprint_of_blob(content)?, id.to_owned())))?;
        Ok(paths
            .into_iter()
            .zip(stored)
            .filter_map(|(path, stored)| stored.flatten().map(|(text, blob)| (text, (path.clone(), blob))))
            .collect())
    }

    fn unmodified(&self, files: &[&(String, u64)]) -> Answer<Vec<Trail>> {
        let Some(head) = &self.head()?.id else { return Ok(Vec::new()) };
        let names: Vec<String> = files.iter().map(|(path, _)| format!("{head}:{path}")).collect();
        let stored = self.git.read_objects(&names, |id, content| (id.to_owned(), fingerprint_of_blob(content)))?;
        let mut moved = if stored.iter().any(Option::is_none) { self.moved_away(head)? } else { HashMap::new() };
        let mut trails = Vec::new();
        for (&key, stored) in files.iter().zip(stored) {
            let Some((blob, text)) = stored else {
                trails.extend(moved.remove(&key.1).map(|(path, blob)| Trail {
                    key: key.clone(),
                    start: head.clone(),
                    path,
                    blob,
                }));
                continue;
            };
            // A filter may store it in another form, such as encrypted.
            if text == Some(key.1) || self.status()?.iter().all(|change| change.path != key.0) {
                trails.push(Trail { key: key.clone(), start: head.clone(), path: key.0.clone(), blob });
            }
        }
        Ok(trails)
    }

    /// Notes the commit that brought each blob, and gives the trails that lead further back.
    fn follow(&self, trails: Vec<Trail>, found: &mut HashMap<(String, u64), TextCommit>) -> Answer<Vec<Trail>> {
        let mut by_start: HashMap<String, Vec<Trail>> = HashMap::new();
        trails.into_iter().for_each(|trail| by_start.entry(trail.start.clone()).or_default().push(trail));
        let (mut modified, mut added) = (Vec::new(), Vec::new());
        for (start, trails) in by_start {
            for (trail, commit, old) in self.introductions(&start, trails)? {
                let parent = commit.parents.first().cloned();
                let id = commit.id.clone();
                found.insert(
                    trail.key.clone(),
                    TextCommit { commit, path: trail.path.clone(), blob: trail.blob.clone() },
                );
                match (parent, old) {
                    (Some(start), Some(blob)) => modified.push(Trail { start, blob, ..trail }),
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

        let blobs: Vec<String> = modified.iter().map(|trail| trail.blob.clone()).collect();
        let texts = self.git.read_objects(&blobs, |_, content| fingerprint_of_blob(content))?;
        let reformatted = modified.into_iter().zip(texts).filter(|(trail, text)| text.flatten() == Some(trail.key.1));
        Ok(reformatted.map(|(trail, _)| trail).chain(moved).collect())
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
