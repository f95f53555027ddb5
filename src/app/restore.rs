//! `restore`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::request::warnings;
use super::{CurrentRequest, CurrentStatus, current};
use crate::checkpoint::{Checkpoint, Schema};
use crate::formats;
use crate::handoff::{Change, Destination, Project, SetAside, commit, setting_aside};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::decode;
use crate::workspace::{Cause, Error, MAX_FILE_BYTES, Result, Stored, Version, real_path, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RestoreRequest {
    /// Absolute. By default, the file that was last written for this project.
    pub path: Option<PathBuf>,
    /// By default, the last write is undone.
    pub to: Option<u64>,
    /// Only list the versions.
    pub list: bool,
}

#[derive(Serialize)]
pub struct ListedVersion {
    pub number: u64,
    #[serde(serialize_with = "serialize::optional_time")]
    pub time: Option<DateTime>,
    pub goal: Option<String>,
    /// How it came about, and how many lines of which sections differ from the version before. None of their text.
    pub change: String,
    /// The file holds this now.
    pub current: bool,
    pub damaged: bool,
    #[serde(serialize_with = "serialize::path")]
    pub copy: PathBuf,
}

#[derive(Default, Serialize)]
pub struct Restored {
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    /// The newest first, as they were before any restoring.
    pub versions: Vec<ListedVersion>,
    /// The number of the one that was brought back.
    pub restored: Option<u64>,
    /// The last write had made the file, so it is gone again.
    pub deleted: bool,
    /// The other task that the file held.
    pub set_aside: Option<SetAside>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn restore(project: &Project, request: &RestoreRequest) -> Result<Restored> {
    let workspace = project.workspace;
    let Some(path) =
        request.path.as_ref().map_or_else(|| last_written(project), |path| Some(file_meant(project, path)))
    else {
        return Ok(Restored::default());
    };
    let versions = workspace.versions(&path);
    let now = path.is_file().then(|| fs::read(&path).unwrap_or_default());
    let mut result = Restored { versions: listed(project, &path, &versions, now.as_deref()), ..Restored::default() };
    if !request.list && chosen(project, &path, &versions, request.to, now.as_deref())?.is_some() {
        // We have written this very file before, so it may be written again, wherever it lies.
        let real = real_path(&path).map_err(|error| Error::io("restore", &path, &error))?;
        let destination =
            Destination { location: workspace.locate(&real), bound: real.parent().unwrap_or(&real).to_owned() };
        let transform = |(), stored: &Stored| {
            let chosen = chosen(project, &path, &workspace.versions(&path), request.to, stored.bytes())?;
            chosen.ok_or_else(|| Error::Changed(path.clone()))
        };
        let (committed, number) = commit(project, || Ok((destination.clone(), ())), transform)?;
        (result.restored, result.deleted) = (number, number.is_none());
        result.set_aside = committed.set_aside;
        (result.backup, result.warnings) = (committed.backup, committed.warnings);
    }
    result.warnings.extend(warnings(project, &[]));
    Ok(Restored { path: Some(path), ..result })
}

/// What to write, and which version that is; `None` if there is nothing to undo.
fn chosen(
    project: &Project,
    path: &Path,
    versions: &[Version],
    to: Option<u64>,
    now: Option<&[u8]>,
) -> Result<Option<(Change, Option<u64>)>> {
    let (Some(newest), Some(oldest)) = (versions.first(), versions.last()) else { return Ok(None) };
    let is_current = |version: &Version| now.is_some_and(|now| version.is(now));
    let version = match to {
        Some(number) => versions.iter().find(|version| version.number == number).ok_or_else(|| {
            let kept = format!("those from {} to {} are kept", oldest.number, newest.number);
            Error::file("restore", path, format!("there is no version {number}; {kept}"))
        })?,
        None if newest.cause == Some(Cause::Created) && is_current(newest) => {
            // A later file of its series builds on it.
            let file = project.workspace.open(&project.workspace.locate(path), &mut Parser::default())?;
            let history = file.and_then(|file| project.workspace.history_of(&file));
            let name = crate::workspace::file_name(path);
            let is_built_on = history
                .is_some_and(|history| history.members.iter().any(|member| member.previous.as_deref() == Some(name)));
            return Ok(
                (!is_built_on).then_some((Change { cause: Cause::Restored, bytes: None, is_other_task: false }, None))
            );
        }
        None => match versions.iter().find(|version| !is_current(version)) {
            Some(version) => version,
            None => return Ok(None),
        },
    };
    let bytes = version.bytes().ok_or_else(|| {
        let cause =
            format!("the copy of version {} is damaged, so nothing was written; choose another", version.number);
        Error::file("restore", path, cause)
    })?;
    // To go back to another task's version is not to undo the task that is there now.
    let topic = |bytes: &[u8]| {
        let text = decode(bytes).ok()?.0;
        let file = project.workspace.parse(&project.workspace.locate(path), text, &mut Parser::default())?;
        file.checkpoint.written_stamp()?.0.topic
    };
    let undoes_its_beginning =
        to.is_none() && !setting_aside::copies(project, path.parent().unwrap_or(path), &bytes).is_empty();
    let is_other_task = !undoes_its_beginning && now.and_then(topic).is_some_and(|held| Some(held) != topic(&bytes));
    Ok(Some((Change { cause: Cause::Restored, bytes: Some(bytes), is_other_task }, Some(version.number))))
}

/// A folder, such as that of a briefing or of a worktree that is gone, means the file that was last written in it.
fn file_meant(project: &Project, path: &Path) -> PathBuf {
    let workspace = project.workspace;
    if path.is_file() || !workspace.versions(path).is_empty() {
        return path.to_owned();
    }
    let real = real_path(path).unwrap_or_else(|_| path.to_owned());
    let store = workspace.store(&project.root).ok();
    let last = store.iter().flat_map(|store| [store.last_write_from(&real), store.last_write()]).flatten();
    let mut files =
        last.filter(|file| file.starts_with(&real)).chain(["briefing.md", ".checkpoint"].map(|name| real.join(name)));
    let by_topic = || {
        let name =
            Some(path.strip_prefix(&project.folder).ok()?.to_str()?.to_owned()).filter(|name| !name.is_empty())?;
        let found = current(project, &CurrentRequest { name: Some(name), format: None }).ok()?;
        found.path.filter(|_| {
            found.status != CurrentStatus::Ambiguous
                && !path.exists()
                && path.extension().is_none()
                && !path.ends_with(".checkpoint")
        })
    };
    files.find(|file| !workspace.versions(file).is_empty()).or_else(by_topic).unwrap_or_else(|| path.to_owned())
}

fn last_written(project: &Project) -> Option<PathBuf> {
    if let Some(last) = project.workspace.store(&project.root).ok()?.last_write() {
        return Some(last);
    }
    let current = current(project, &CurrentRequest::default()).ok().and_then(|current| current.path);
    current
        .or_else(|| Some(project.root.join(".checkpoint")).filter(|path| !project.workspace.versions(path).is_empty()))
}

fn listed(project: &Project, path: &Path, versions: &[Version], now: Option<&[u8]>) -> Vec<ListedVersion> {
    let location = project.workspace.locate(path);
    let read = |bytes: Vec<u8>| {
        let (text, _) = decode(&bytes).ok().filter(|_| bytes.len() <= MAX_FILE_BYTES)?;
        let file = project.workspace.parse(&location, text.clone(), &mut Parser::default());
        Some(file.map_or_else(|| Checkpoint::read(text, &formats::free_form()), |file| file.checkpoint))
    };
    let (mut list, mut earlier) = (Vec::new(), None);
    for version in versions.iter().rev() {
        let bytes = version.bytes();
        let (damaged, checkpoint) = (bytes.is_none(), bytes.and_then(read));
        let mut change = if damaged { "damaged" } else { version.cause.map_or("kept", Cause::name) }.to_owned();
        if let (Some(earlier), Some(checkpoint), false) = (&earlier, &checkpoint, version.cause == Some(Cause::Created))
        {
            change = format!("{change}: {}", differences(earlier, checkpoint));
        }
        let goal =
            checkpoint.as_ref().filter(|checkpoint| checkpoint.schema == Schema::Current).and_then(Checkpoint::goal);
        list.push(ListedVersion {
            number: version.number,
            time: version.time,
            goal: goal.map(|(goal, _)| goal),
            change,
            current: now.is_some_and(|now| version.is(now)),
            damaged,
            copy: version.copy.clone(),
        });
        earlier = checkpoint;
    }
    list.reverse();
    list
}

/// Such as `Open threads +2 -1, Notes +1`.
fn differences(old: &Checkpoint, new: &Checkpoint) -> String {
    let by_section = |checkpoint: &Checkpoint| {
        let mut texts: BTreeMap<String, String> = BTreeMap::new();
        for section in &checkpoint.sections {
            let lines =
                checkpoint.line_texts(section.body).into_iter().filter(|line| !crate::checkpoint::says_none(line));
            texts.entry(checkpoint.quote(section.name)).or_default().extend(lines.map(|line| line + "\n"));
        }
        texts
    };
    let (old, mut new) = (by_section(old), by_section(new));
    old.keys().for_each(|name| _ = new.entry(name.clone()).or_default());
    let mut words = Vec::new();
    for (name, text) in &new {
        let earlier = old.get(name).map_or("", String::as_str);
        let diff = TextDiff::configure().timeout(std::time::Duration::from_millis(50)).diff_lines(earlier, text);
        let count = |sign: char, tag| match diff.iter_all_changes().filter(|change| change.tag() == tag).count() {
            0 => String::new(),
            lines => format!(" {sign}{lines}"),
        };
        words.extend(
            (earlier != text).then(|| name.clone() + &count('+', ChangeTag::Insert) + &count('-', ChangeTag::Delete)),
        );
    }
    if words.is_empty() { "no text of a section".to_owned() } else { words.join(", ") }
}
