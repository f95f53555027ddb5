//! Which files hold something else than at the baseline. Contents are compared, not times or commits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Subject;
use super::contents::{Comparison, Content, Difference};
use super::renames::MAX_PATHSPECS;
use super::repository::once;
use super::uncommitted::Uncommitted;
use crate::external::Answer;
use crate::syntax::date::DateTime;
use crate::workspace::modified;

/// Git pairs up moved and changed files only among this many.
const RENAME_LIMIT: usize = 200;

/// Checkpoints are left out.
#[derive(Default)]
pub struct FilesSince {
    /// Each with what it held then, and what it holds now.
    pub(super) differing: BTreeMap<String, (Content, Content)>,
    /// Those of them that are not committed.
    pub uncommitted: Vec<String>,
}

impl FilesSince {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.differing.keys()
    }

    /// Whether a folder that does not exist now had files then.
    pub fn had_folder(&self, name: &str) -> bool {
        let folder = format!("{name}/");
        self.differing
            .range(folder.clone()..)
            .next()
            .is_some_and(|(path, (then, _))| path.starts_with(&folder) && *then != Content::Absent)
    }

    pub fn has_only_moved(&self, from: &str, to: &str) -> bool {
        self.differing.get(from).zip(self.differing.get(to)).is_some_and(|((then, _), (_, now))| then == now)
    }

    pub fn differs(&self, path: &str) -> bool {
        self.differing.contains_key(path)
    }

    /// The file that a path meant: the one of this `name`, or else the only one that ends as the path is `written`.
    pub fn find_gone(&self, name: Option<&str>, written: &str) -> Option<&String> {
        if let Some((path, (_, Content::Absent))) = name.and_then(|name| self.differing.get_key_value(name)) {
            return Some(path);
        }
        let tail = format!("/{}", written.trim_start_matches("../").trim_start_matches("./"));
        let mut matches = self.gone().filter(|path| path.ends_with(&tail) || tail.get(1..) == Some(path));
        if let (Some(only), None) = (matches.next(), matches.next()) { Some(only) } else { None }
    }

    pub fn added(&self) -> impl Iterator<Item = &String> {
        self.differing.iter().filter(|(_, (then, _))| *then == Content::Absent).map(|(path, _)| path)
    }

    /// Those that existed then, and do not now.
    fn gone(&self) -> impl Iterator<Item = &String> {
        self.differing.iter().filter(|(_, (_, now))| *now == Content::Absent).map(|(path, _)| path)
    }
}

impl Subject<'_> {
    /// The commit whose files are compared with. A date from before the history began tells only that it came first.
    fn start_of_files(&self) -> Answer<Option<String>> {
        match (&self.start, &self.repository.head()?.id) {
            (None, Some(head)) if self.uncommitted.is_none() => {
                let ask = || Ok(self.repository.git.range(None, head)?.only_now.pop().map(|first| first.id));
                once(&self.repository.first_commit, ask).cloned()
            }
            (start, _) => Ok(start.clone()),
        }
    }

    pub fn files_since(&self) -> Answer<FilesSince> {
        let start = self.start_of_files()?;
        let key = (start.clone(), serde_json::json!(self.uncommitted).to_string());
        let comparison = self.repository.comparisons.get_or_ask(key, || self.compare(start).map(Arc::new))?;
        // A moved file keeps its time, so only the place that it left tells when it came.
        let taken_away: BTreeSet<&String> = comparison
            .values()
            .filter_map(|difference| match &difference.contents {
                (Content::Blob(id), Content::Absent) if !self.was_so_already(difference) => Some(id),
                _ => None,
            })
            .collect();
        let is_later = |difference: &Difference| match &difference.contents {
            (Content::Absent, Content::Blob(id)) if taken_away.contains(id) => true,
            _ => !self.was_so_already(difference),
        };
        let mut since = FilesSince::default();
        for (path, difference) in comparison.iter().filter(|(_, difference)| is_later(difference)) {
            since.differing.insert(path.clone(), difference.contents.clone());
            since.uncommitted.extend(difference.is_dirty.then(|| path.clone()));
        }
        Ok(since)
    }

    fn compare(&self, start: Option<String>) -> Answer<Comparison> {
        let repository = &self.repository;
        let nothing = Uncommitted::default();
        let saved = self.uncommitted.as_ref().unwrap_or(&nothing);
        let mut files: BTreeMap<String, (Content, Content)> = BTreeMap::new();
        // A mode that has changed twice is as it was.
        let mut other_modes: BTreeSet<String> = saved.other_modes.iter().cloned().collect();
        let mut flip = |path: &String| _ = other_modes.remove(path) || other_modes.insert(path.clone());
        repository.status()?.iter().filter(|change| change.has_other_mode).for_each(|change| flip(&change.path));
        for change in repository.changes_since(start.as_deref())?.iter() {
            if change.has_other_mode {
                flip(&change.path);
            }
            files.insert(
                change.path.clone(),
                (Content::of_blob(change.old.clone()), Content::of_blob(change.new.clone())),
            );
        }

        let dirty = repository.dirty_paths(self.workspace)?;
        let on_disk: BTreeSet<&str> = saved.files.keys().chain(dirty).map(String::as_str).collect();
        let on_disk = Vec::from_iter(on_disk);
        let mut committed_then = match &start {
            Some(start) => repository.git.blob_ids(start, &on_disk)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        for (path, now) in repository.contents(self.workspace, on_disk.iter().copied(), saved)? {
            let committed = Content::of_blob(committed_then.next().flatten());
            // A partial clone may lack the blob, and still knows its id from the commits since.
            let (committed, in_head) = files.remove(&path).unwrap_or((committed.clone(), committed));
            let is_left_out = now == Content::Absent && repository.outside_cone()?.contains(&path);
            let now = if is_left_out { in_head } else { now };
            files.insert(path.clone(), (saved.files.get(&path).cloned().unwrap_or(committed), now));
        }

        let is_checkpoint = self.workspace.checkpoint_test(repository.root());
        // Of a folder that was recorded whole, git may list each file by now. They are compared as a whole still.
        for (folder, _) in saved.files.iter().filter(|(_, then)| matches!(then, Content::Folder(_))) {
            let below = files.extract_if(format!("{folder}/")..format!("{folder}0"), |path, _| !is_checkpoint(path));
            let names: Vec<String> =
                below.filter(|(_, (_, now))| *now != Content::Absent).map(|(path, _)| path).collect();
            if let Some((_, now)) = files.get_mut(folder).filter(|_| !names.is_empty()) {
                *now = Content::Folder(repository.folder_hash(&names.iter().map(String::as_str).collect::<Vec<_>>()));
            }
        }
        files.retain(|path, (then, now)| {
            let has_other_mode = other_modes.contains(path) && !matches!(then, Content::ShortHash(_));
            (!then.is_still(now) || has_other_mode) && !is_checkpoint(path)
        });
        let deleted = saved.nested.iter().filter(|folder| !repository.root().join(folder).exists());
        files.extend(deleted.map(|folder| (folder.clone(), (Content::Submodule(None), Content::Absent))));
        let difference = |(path, contents): (String, (Content, Content))| {
            let touched = || repository.root().join(&path).ancestors().find_map(modified);
            let touched = if self.uncommitted.is_none() { touched() } else { None };
            let is_dirty = dirty.contains(&path);
            (path, Difference { contents, is_dirty, touched })
        };
        Ok(files.into_iter().map(difference).collect())
    }

    /// Those of `names` that were edited since, although git has been told not to look at them.
    pub fn edited_unwatched(&self, names: &[&str]) -> Answer<Vec<String>> {
        let git = &self.repository.git;
        let mut unwatched = git.unwatched_files(names)?;
        let is_later = |name: &String| modified(&self.repository.root().join(name)) > self.baseline.earliest;
        unwatched.retain(is_later);
        let names: Vec<&str> = unwatched.iter().map(String::as_str).collect();
        let blobs = git.hash_files(&names)?.into_iter().zip(git.blob_ids("HEAD", &names)?);
        Ok(names
            .iter()
            .zip(blobs)
            .filter(|(_, (now, committed))| now != committed)
            .map(|(name, _)| (*name).to_owned())
            .collect())
    }

    /// Those of `names` that git ignores, and that were written after the second `since`.
    pub(super) fn edited_ignored(&self, names: &[&str], since: DateTime) -> Answer<Vec<String>> {
        let root = self.repository.root();
        let is_edited = |name: &&str| {
            modified(&root.join(name)).is_some_and(|time| time.timestamp() > since.timestamp())
                && self.workspace.ignored_part(root, &root.join(name)).is_some()
                && !self.is_checkpoint(name)
        };
        let edited: Vec<&str> = names.iter().copied().filter(is_edited).collect();
        let committed = self.repository.git.blob_ids("HEAD", &edited)?;
        Ok(edited
            .iter()
            .zip(committed)
            .filter(|(_, blob)| blob.is_none())
            .map(|(name, _)| (*name).to_owned())
            .collect())
    }

    /// With no record of the uncommitted work, a file that nobody has touched since the checkpoint was part of it.
    fn was_so_already(&self, difference: &Difference) -> bool {
        let was_written_here = !self.baseline.is_committed && self.baseline.unknown.is_none();
        (difference.is_dirty || was_written_here)
            && difference.touched.zip(self.baseline.earliest).is_some_and(|(touched, written)| touched <= written)
    }

    /// Each old path with its new one: as git pairs them in the commits since, and as the worktree has moved them.
    pub fn renames_since(&self, files: &FilesSince) -> Answer<BTreeMap<String, String>> {
        let (repository, mut renames) = (&self.repository, BTreeMap::new());
        let is_new = |path: &String| files.differing.get(path).is_some_and(|(then, _)| *then == Content::Absent);
        let gone: BTreeSet<&String> = files.gone().collect();
        if gone.is_empty() || files.added().next().is_none() {
            return Ok(renames);
        }
        if let (Some(start), Some(head)) = (self.start_of_files()?, &repository.head()?.id) {
            // Git would read each new checkpoint, to see whether it is a file that has moved.
            let ask = || {
                let (changes, is_checkpoint) =
                    (repository.changes_since(Some(&start))?, self.workspace.checkpoint_test(repository.root()));
                let work = changes.iter().map(|change| change.path.as_str()).filter(|path| !is_checkpoint(path));
                let work: Vec<&str> = work.take(MAX_PATHSPECS + 1).collect();
                repository.git.renames(&start, head, RENAME_LIMIT, if work.len() > MAX_PATHSPECS { &[] } else { &work })
            };
            let committed = repository.renames.get_or_ask(start.clone(), ask)?;
            renames.extend(committed.into_iter().filter_map(|change| Some((change.from?, change.path))));
        }
        let staged = &repository.dirty_work(self.workspace)?.staged_renames;
        for to in renames.values_mut() {
            if let Some(further) = staged.get(to) {
                to.clone_from(further);
            }
        }
        for (from, to) in staged {
            renames.entry(from.clone()).or_insert_with(|| to.clone());
        }
        renames.retain(|from, to| gone.contains(from) && is_new(to));

        // Git does not know of a file that was never added, or was moved without it.
        let taken: BTreeSet<String> = renames.values().cloned().collect();
        let mut by_blob: BTreeMap<&String, (Vec<&String>, Vec<&String>)> = BTreeMap::new();
        for (path, contents) in &files.differing {
            match contents {
                (Content::Blob(id), Content::Absent) if !renames.contains_key(path) => {
                    by_blob.entry(id).or_default().0.push(path)
                }
                (Content::Absent, Content::Blob(id)) if !taken.contains(path) => {
                    by_blob.entry(id).or_default().1.push(path)
                }
                _ => {}
            }
        }
        for (from, to) in by_blob.values() {
            if let ([from], [to]) = (from.as_slice(), to.as_slice())
                && repository.root().join(to).metadata().is_ok_and(|metadata| metadata.len() > 0)
            {
                renames.insert((*from).clone(), (*to).clone());
            }
        }
        // Files that are empty or alike tell nothing by themselves, and go where the others of their folder went.
        let folders: BTreeMap<&str, &str> = renames.iter().map(|(from, to)| moved_folder(from, to)).collect();
        let with_its_folder = |from: &String| {
            let splits = from.match_indices('/').filter_map(|(slash, _)| from.split_at_checked(slash));
            let mut places = splits.filter_map(|(folder, rest)| Some(format!("{}{rest}", folders.get(folder)?)));
            Some((from.clone(), places.find(|to| is_new(to) && files.has_only_moved(from, to))?))
        };
        let unpaired = by_blob.values().flat_map(|(from, _)| from).filter(|from| !renames.contains_key(**from));
        let moved_along: Vec<(String, String)> = unpaired.filter_map(|from| with_its_folder(from)).collect();
        renames.extend(moved_along);
        Ok(renames)
    }
}

/// Two paths without the parts that both end in.
fn moved_folder<'a>(mut from: &'a str, mut to: &'a str) -> (&'a str, &'a str) {
    while let (Some((old, one)), Some((new, other))) = (from.rsplit_once('/'), to.rsplit_once('/'))
        && one == other
    {
        (from, to) = (old, new);
    }
    (from, to)
}
