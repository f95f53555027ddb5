//! `restore`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::request::warnings;
use super::{CurrentRequest, current};
use crate::checkpoint::{Checkpoint, Schema};
use crate::formats;
use crate::handoff::Project;
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::decode;
use crate::workspace::{Error, MAX_FILE_BYTES, Result, Version, project_identity, real_path, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RestoreRequest {
    /// Absolute. By default, the file that was last written for this project.
    pub path: Option<PathBuf>,
    /// By default, the newest version that differs from the file.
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
    /// The file holds this now.
    pub current: bool,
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
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn restore(project: &Project, request: &RestoreRequest) -> Result<Restored> {
    let workspace = project.workspace;
    let path = match &request.path {
        Some(path) => file_meant(project, path),
        None => match last_written(project) {
            Some(path) => path,
            None => return Ok(Restored::default()),
        },
    };
    let versions = workspace.versions(&path);
    if request.list || versions.is_empty() {
        let now =
            fs::metadata(&path).is_ok_and(|metadata| metadata.is_file()).then(|| fs::read(&path).unwrap_or_default());
        let versions = versions.iter().map(|version| listed(project, &path, version, now.as_deref())).collect();
        return Ok(Restored { path: Some(path), versions, warnings: warnings(project, &[]), ..Restored::default() });
    }

    // We have written this very file before, so it may be written again, wherever it lies.
    let real = real_path(&path).map_err(|error| Error::io("restore", &path, &error))?;
    let folder = real.parent().unwrap_or(&real);
    let _lock = workspace.lock(folder, folder)?;
    let stored = workspace.stored(folder, &real)?;
    let read = |version: &Version| fs::read(&version.copy).map_err(|error| Error::io("read", &version.copy, &error));
    let chosen = match request.to {
        Some(number) => Some(versions.iter().find(|version| version.number == number).ok_or_else(|| {
            let (newest, oldest) = (
                versions.first().map_or(0, |version| version.number),
                versions.last().map_or(0, |version| version.number),
            );
            Error::file(
                "restore",
                &path,
                format!("there is no version {number}; those from {oldest} to {newest} are kept"),
            )
        })?),
        None => versions.iter().find(|version| read(version).is_ok_and(|bytes| !stored.is(&bytes))),
    };
    let mut restored = Restored {
        versions: versions.iter().map(|version| listed(project, &path, version, stored.bytes())).collect(),
        ..Restored::default()
    };
    if let Some(version) = chosen {
        let replaced = workspace.write(folder, &real, &stored, &read(version)?)?;
        workspace.unmark_discarded(&path);
        workspace.note_written(&path, project_identity(&project.root));
        (restored.restored, restored.backup) = (Some(version.number), replaced.backup);
        restored.warnings.extend(replaced.warning);
    }
    Ok(Restored { path: Some(path), ..restored })
}

/// A folder, such as that of a briefing or of a worktree that is gone, means the file that was last written in it.
fn file_meant(project: &Project, path: &Path) -> PathBuf {
    if !project.workspace.versions(path).is_empty() || path.is_file() {
        return path.to_owned();
    }
    let real = real_path(path).unwrap_or_else(|_| path.to_owned());
    let written = project.workspace.written_files(&project_identity(&project.root));
    written.into_iter().find(|file| file.starts_with(&real)).unwrap_or_else(|| path.to_owned())
}

fn last_written(project: &Project) -> Option<PathBuf> {
    let workspace = project.workspace;
    let root = real_path(&project.root).ok()?;
    let written = workspace.written_files(&project_identity(&project.root));
    // What lies in another worktree that still exists is that worktree's to restore.
    let is_elsewhere = |file: &Path| {
        let is_there = file.parent().is_some_and(Path::exists);
        is_there
            && !workspace.environment.is_in_handoffs(file)
            && crate::workspace::repository_of(file).is_some_and(|worktree| !root.starts_with(worktree))
    };
    let own = written.into_iter().find(|file| !is_elsewhere(file));
    own.or_else(|| current(project, &CurrentRequest::default()).ok()?.path)
        .or_else(|| Some(root.join(".checkpoint")).filter(|path| !workspace.versions(path).is_empty()))
}

fn listed(project: &Project, path: &Path, version: &Version, now: Option<&[u8]>) -> ListedVersion {
    let bytes = fs::read(&version.copy).unwrap_or_default();
    let current = now == Some(&bytes);
    let text = if bytes.len() <= MAX_FILE_BYTES { decode(bytes).ok() } else { None };
    let goal = text.and_then(|(text, _)| {
        let file = project.workspace.parse(&project.workspace.locate(path), text.clone(), &mut Parser::default());
        let checkpoint = file.map_or_else(|| Checkpoint::read(text, &formats::free_form()), |file| file.checkpoint);
        if checkpoint.schema == Schema::Current { checkpoint.goal() } else { None }
    });
    ListedVersion {
        number: version.number,
        time: version.time,
        goal: goal.map(|(goal, _)| goal),
        current,
        copy: version.copy.clone(),
    }
}
