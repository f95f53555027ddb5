//! The records that are one small file each.

use std::fs;
use std::path::{Path, PathBuf};

use super::identity::{Store, create_private, write_atomically};
use super::released;
use super::shelves::*;
use crate::checkpoint::{Checkpoint, Stamp, Work};
use crate::syntax::date::DateTime;
use crate::text::{Sample, fingerprint};
use crate::workspace::{Error, File, Result, Workspace, disk_pass, staging};

const SEEN: &str = "seen ";

#[derive(Clone, Copy)]
pub enum Record<'a> {
    /// The stamp of a text that an agent wrote itself, so that the file can stay as it was written. Or else the time
    /// that the file had when it was first resumed.
    Stamp(&'a Path),
    /// That the next save of this file is to start blank.
    Discarded(&'a Path),
    /// That the task in this file has gone on in another format.
    Moved(&'a Path),
    /// The file that was last written from this worktree.
    LastWrite(&'a Path),
    /// The task that was last pulled into this worktree.
    Pulled,
    /// What was uncommitted in the worktree at one save.
    Uncommitted { checkpoint: &'a Path, stamp: &'a Stamp },
    /// Which comment in a tracker a checkpoint has, so that a later save edits that one.
    Comment(&'a str),
    /// What the hooks have seen in the worktree.
    Session(&'a str),
    /// A result for an editor to open.
    View(&'a str),
}

impl Store {
    /// Where `shelf` keeps what is about a file or a worktree.
    pub(super) fn entry(&self, shelf: Shelf, subject: &Path) -> PathBuf {
        let key = self.key(subject);
        released::take_over(self, &key);
        self.folder.join(shelf.name).join(key)
    }

    fn place_of(&self, record: Record) -> (Shelf, PathBuf) {
        let of_file = |shelf, file| (shelf, self.entry(shelf, file));
        let of_worktree = |shelf, name: &str| (shelf, self.entry(shelf, &self.worktree).join(name));
        match record {
            Record::Stamp(file) => of_file(STAMPS, file),
            Record::Discarded(file) => of_file(DISCARDED, file),
            Record::Moved(file) => of_file(MOVED, file),
            Record::LastWrite(worktree) => of_file(LAST_WRITES, worktree),
            Record::Pulled => of_file(PULLED, &self.worktree),
            Record::Uncommitted { checkpoint, stamp } => {
                let (time, commit) = (stamp.time.timestamp(), stamp.commit.as_deref().unwrap_or_default());
                let mut save = format!("{} {time} {commit}", self.first_path(checkpoint).display());
                // Two saves can fall within one second.
                save.extend(stamp.fingerprints.work.as_ref().map(Work::word));
                of_worktree(UNCOMMITTED, &fingerprint(save.as_bytes()))
            }
            Record::Comment(key) => {
                let project = self.git_folder().unwrap_or(&self.worktree);
                (COMMENTS, self.entry(COMMENTS, project).join(fingerprint(key.as_bytes())))
            }
            Record::Session(name) => of_worktree(SESSIONS, name),
            Record::View(name) => of_worktree(VIEWS, name),
        }
    }

    pub fn path(&self, record: Record) -> PathBuf {
        self.place_of(record).1
    }

    pub fn read(&self, record: Record) -> Option<String> {
        fs::read_to_string(self.path(record)).ok()
    }

    pub fn write(&self, record: Record, text: &str) -> Result<()> {
        let (shelf, path) = self.place_of(record);
        let is_new = !path.exists();
        self.prepare()?;
        write_atomically(&path, text.as_bytes()).map_err(|error| Error::io("write", &path, &error))?;
        if let (true, Some(folder)) = (is_new, path.parent()) {
            prune(folder, shelf, |_| true);
            // The records about worktrees lie one folder further down.
            if !folder.ends_with(shelf.name) {
                prune(&self.folder.join(shelf.name), Shelf { kept: KEPT_WORKTREES, ..shelf }, |_| true);
            }
        }
        Ok(())
    }

    pub fn remove(&self, record: Record) {
        // There is usually nothing to remove.
        _ = fs::remove_file(self.path(record));
    }

    /// Read-only, so that no editor invites a change that the next result would replace.
    pub fn write_view(&self, name: &str, text: &str) -> Result<PathBuf> {
        let (view, path) = (Record::View(name), self.path(Record::View(name)));
        // Windows replaces no read-only file.
        self.remove(view);
        self.write(view, text)?;
        let failed = |error| Error::io("write", &path, &error);
        let mut permissions = fs::metadata(&path).map_err(failed)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).map_err(failed)?;
        Ok(path)
    }

    /// Stands in for a folder on a system that cannot lock one.
    pub(in crate::workspace) fn lock_file(&self, folder: &Path) -> std::io::Result<fs::File> {
        create_private(&self.folder.join(LOCKS.name))?;
        fs::File::create(self.entry(LOCKS, folder))
    }

    /// Tries each folder that a save of `file` writes in, or the nearest one from which it would be made.
    pub fn try_writing(&self, file: &Path) -> Result<&Path> {
        let of_worktree = [UNCOMMITTED, SESSIONS].map(|shelf| self.entry(shelf, &self.worktree));
        let shelves = [VERSIONS, STAMPS, LAST_WRITES].map(|shelf| self.folder.join(shelf.name));
        for folder in shelves.iter().chain(&of_worktree).chain([&self.folder, &self.entry(VERSIONS, file)]) {
            let nearest = folder.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).unwrap_or(folder);
            let written = staging::staged(nearest, b"test", staging::Mode::Private);
            written.map_err(|error| Error::io("write in", nearest, &error))?;
        }
        Ok(&self.folder)
    }
}

impl Workspace {
    /// Where a save or a hook records the baseline of `file`, a moment after the file itself is written.
    pub(in crate::workspace) fn folders_of_records(&self, file: &File) -> Vec<PathBuf> {
        let of_work = self.store(&file.root).ok().map(|store| store.entry(UNCOMMITTED, &store.worktree));
        file.location.kept_stamp_path().and_then(Path::parent).map(Path::to_owned).into_iter().chain(of_work).collect()
    }

    /// It holds until the file is largely rewritten, dated anew or saved.
    pub fn keep_stamp(&self, file: &File, stamp: &Stamp) -> Result<()> {
        let text = fingerprint(file.checkpoint.text.as_bytes());
        let kept = format!("{text}\n{}\n{}\n", stamp.comment(), own_dates(&file.checkpoint));
        self.store(file.folder())?.write(Record::Stamp(file.path()), &kept)
    }

    /// It holds until the file is largely rewritten or dated anew.
    pub fn keep_first_seen(&self, file: &File, time: DateTime) -> Result<()> {
        let (words, dates) = (file.checkpoint.wording().sample(), own_dates(&file.checkpoint));
        let seen = format!("{SEEN}{} {words} {dates}", time.to_rfc3339());
        self.store(file.folder())?.write(Record::Stamp(file.path()), &seen)
    }

    /// It holds for as long as the file has this text.
    pub fn mark_discarded(&self, file: &File) -> Result<()> {
        let mark = fingerprint(file.checkpoint.text.as_bytes());
        self.store(file.folder())?.write(Record::Discarded(file.path()), &mark)
    }

    pub fn is_discarded(&self, file: &File) -> bool {
        let mark = self.store(file.folder()).ok().and_then(|store| store.read(Record::Discarded(file.path())));
        mark.is_some_and(|mark| mark == fingerprint(file.checkpoint.text.as_bytes()))
    }

    pub fn unmark_discarded(&self, file: &Path) {
        if let Ok(store) = self.store_of_file(file) {
            store.remove(Record::Discarded(file));
        }
    }
}

/// The stamp and the date in the text itself.
fn own_dates(checkpoint: &Checkpoint) -> String {
    let stamp = checkpoint.written_stamp().map(|(stamp, _)| stamp.comment()).unwrap_or_default();
    let date = checkpoint.written_time().map(|time| time.naive().to_string()).unwrap_or_default();
    fingerprint((stamp + &date).as_bytes())
}

impl File {
    fn stamp_record(&self) -> Option<String> {
        // Few files have one, and a pass remembers that.
        fs::read_to_string(self.location.kept_stamp_path().filter(|path| disk_pass::version(path).is_ok())?).ok()
    }

    pub fn kept_stamp(&self) -> Option<Stamp> {
        let kept = self.stamp_record()?;
        let mut lines = kept.lines();
        let (text, comment, dates) = (lines.next()?, lines.next()?, lines.next());
        let stamp = Checkpoint::read(comment, &crate::formats::free_form()).written_stamp()?.0;
        let holds = text == fingerprint(self.checkpoint.text.as_bytes())
            || (dates == Some(&own_dates(&self.checkpoint)) && !stamp.is_outlived_by(&self.checkpoint));
        holds.then_some(stamp)
    }

    pub fn first_seen(&self) -> Option<DateTime> {
        self.sighting().filter(|(_, words)| !self.checkpoint.wording().rewrites(words)).map(|(time, _)| time)
    }

    /// The same, if not a word has changed since.
    pub fn first_seen_unedited(&self) -> Option<DateTime> {
        self.sighting().filter(|(_, words)| self.checkpoint.wording().sample() == *words).map(|(time, _)| time)
    }

    fn sighting(&self) -> Option<(DateTime, Sample)> {
        let seen = self.stamp_record()?;
        let [time, words, dates] = *seen.strip_prefix(SEEN)?.split(' ').collect::<Vec<_>>() else { return None };
        let sighting = (DateTime::parse_from_rfc3339(time).ok()?, words.parse().ok()?);
        (dates == own_dates(&self.checkpoint)).then_some(sighting)
    }

    /// One that is kept for this very text is newer than any that the text has carried over.
    pub fn stamp(&self) -> Option<Stamp> {
        self.kept_stamp().or_else(|| self.checkpoint.stamp())
    }

    pub fn branch_and_commit(&self) -> (Option<String>, Option<String>) {
        self.kept_stamp().map_or_else(|| self.checkpoint.branch_and_commit(), |stamp| (stamp.branch, stamp.commit))
    }
}
