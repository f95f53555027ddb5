//! `LATEST.md`: a link to the newest file of a history, or a copy of it, or its name on one line.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::checkpoint::previous_name;
use crate::formats::LATEST;
use crate::text::with_line_ending;
use crate::workspace::{Cause, Error, File, History, Location, Result, Workspace, absolute, disk};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Latest {
    Absent,
    /// It names a file that is not in the history.
    Dangling,
    Names(String),
    /// It holds text that is found nowhere else.
    OwnText,
}

impl Latest {
    /// Whether `text` is just the name of a file, as git checks a link out where it cannot make one.
    pub fn is_name(text: &str) -> bool {
        text.trim().ends_with(".md") && !text.trim().contains(char::is_whitespace)
    }
}

/// The lines of a text with a merge conflict in it, without the markers.
fn conflicted_lines(text: &str) -> Option<Vec<&str>> {
    let is_marker =
        |line: &&str| ["<<<<<<<", "=======", "|||||||", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
    text.lines()
        .any(|line| line.starts_with("<<<<<<<"))
        .then(|| text.lines().filter(|line| !is_marker(line) && !line.trim().is_empty()).collect())
}

/// What a `LATEST.md` that is a name on one line is to hold for another name, in the same manner.
fn as_one_line(path: &Path, name: &str) -> Option<String> {
    if path.is_symlink() {
        return None;
    }
    let (text, _) = disk::read_text(path).ok()?;
    let old = conflicted_lines(&text).and_then(|lines| lines.first().copied()).unwrap_or(&text);
    let folder = old.trim().rfind('/').and_then(|end| old.trim().get(..=end)).unwrap_or_default();
    let ending = text.get(text.trim_end().len()..).unwrap_or_default();
    Latest::is_name(old).then(|| format!("{folder}{name}{ending}"))
}

impl Workspace {
    pub fn latest(&self, history: &History) -> Latest {
        let path = history.folder.join(LATEST);
        let named = |name: Option<String>| {
            name.filter(|name| history.member(name).is_some()).map_or(Latest::Dangling, Latest::Names)
        };
        if let Ok(target) = fs::read_link(&path) {
            let real = |path: &Path| dunce::canonicalize(path).ok();
            let target = absolute(&history.folder, &target);
            let is_sibling =
                target.parent().is_some_and(|folder| folder == history.folder || real(folder) == real(&history.folder));
            return named(is_sibling.then(|| crate::workspace::file_name(&target).to_owned()));
        } else if !path.exists() {
            return Latest::Absent;
        }
        let plain = |path: &Path| disk::read_text(path).ok().map(|(text, _)| with_line_ending(text.trim_end(), "\n"));
        let Some(text) = plain(&path) else { return Latest::OwnText };
        if text.is_empty() || Latest::is_name(&text) {
            return named(previous_name(text.trim()));
        }
        if let Some(sides) = conflicted_lines(&text) {
            // A merge has left two names or two copies, all of whose lines are in the history.
            let known: String = history
                .members
                .iter()
                .filter_map(|member| plain(&history.folder.join(&member.name)))
                .collect::<Vec<_>>()
                .join("\n");
            let known: HashSet<&str> = known.lines().collect();
            return if sides.iter().all(|line| Latest::is_name(line) || known.contains(line)) {
                Latest::Dangling
            } else {
                Latest::OwnText
            };
        }
        let original = history
            .members
            .iter()
            .rev()
            .find(|member| plain(&history.folder.join(&member.name)).is_some_and(|other| other == text));
        original.map_or(Latest::OwnText, |member| Latest::Names(member.name.clone()))
    }

    /// What `location` stands for, if it is the `LATEST.md` of a chain.
    fn latest_at(&self, location: &Location) -> Option<Latest> {
        if location.file_name() != LATEST {
            return None;
        }
        let format = location.formats().find(|format| format.is_chain())?;
        Some(self.latest(&self.history(location.bound(), location.path.parent()?, format)))
    }

    /// Whether a `LATEST.md` only stands for another file.
    pub(in crate::workspace) fn is_pointer(&self, location: &Location) -> bool {
        self.latest_at(location).is_some_and(|latest| latest != Latest::OwnText)
    }

    /// Like `locate`, but `LATEST.md` is its target.
    pub fn locate_target(&self, path: &Path) -> Location {
        let location = self.locate(path);
        match self.latest_at(&location) {
            Some(Latest::Names(name)) => self.locate(&path.with_file_name(name)),
            _ => location,
        }
    }

    /// The `LATEST.md` beside `file`, if that is a copy of it and so has to follow a change.
    /// `file` has its new text, which an editor may have written to the copy already.
    pub fn latest_copy_of(&self, file: &File) -> Option<PathBuf> {
        let path = file.folder().join(LATEST);
        if !file.format().is_chain() || path.is_symlink() || as_one_line(&path, "").is_some() {
            return None;
        }
        let history = self.history_of(file)?;
        // An editor has written the copy, and its text now goes to the file with a new stamp.
        let stamp = file.checkpoint.written_stamp().map(|(stamp, _)| stamp);
        let is_new_text = |text: String| {
            text == file.checkpoint.text
                || stamp
                    .is_some_and(|stamp| file.with_text(text).checkpoint.stamped(&stamp).text == file.checkpoint.text)
        };
        let has_new_text = disk::read_text(&path).is_ok_and(|(text, _)| is_new_text(text));
        (has_new_text || self.latest(&history) == Latest::Names(file.location.file_name().to_owned())).then_some(path)
    }

    /// Replaces `LATEST.md` itself, never what it points to. Returns the backup of any text it held.
    pub fn point_latest(&self, history: &History, name: &str) -> Result<Option<PathBuf>> {
        let folder = self.writable(&history.bound, &history.folder)?;
        let path = folder.join(LATEST);
        let failed = |error| Error::io("write", &path, &error);
        let mut backup = None;
        if self.latest(history) == Latest::OwnText {
            disk::open_regular(&path)?;
            backup = Some(self.keep_version(&path, &fs::read(&path).map_err(failed)?, Cause::Edited)?);
        } else if let Some(line) = as_one_line(&path, name) {
            return self.write_pointer(&history.bound, &path, line.as_bytes()).map(|()| None);
        }
        #[cfg(unix)]
        if let Ok(link) = crate::workspace::staging::temporary()
            .make_in(&folder, |temporary| std::os::unix::fs::symlink(name, temporary))
        {
            return link.persist(&path).map(|()| backup).map_err(|error| failed(error.error));
        }
        let copy = fs::read(folder.join(name))
            .and_then(|bytes| crate::workspace::staging::staged(&folder, &bytes, crate::workspace::staging::Mode::New))
            .map_err(failed)?;
        copy.persist(&path).map(|_| backup).map_err(|error| failed(error.error))
    }
}
