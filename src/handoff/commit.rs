//! The one way in which a checkpoint reaches the disk: lock, read again, write, keep the version, move the pointers.

use std::fs;
use std::path::{Path, PathBuf};

use super::Project;
use super::setting_aside::{self, SetAside};
use crate::formats::LATEST;
use crate::syntax::Parser;
use crate::workspace::{Cause, Error, File, Latest, Location, MAX_FILE_BYTES, Result, Stored, decoded};

/// How often a write begins anew because another program has come between.
const MAX_ATTEMPTS: usize = 8;

#[derive(Clone)]
pub struct Destination {
    pub location: Location,
    /// The folder that no link may lead the write out of.
    pub bound: PathBuf,
}

impl Destination {
    pub fn of(file: &File) -> Self {
        Self { location: file.location.clone(), bound: file.location.bound().to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }

    pub fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }
}

pub struct Change {
    pub cause: Cause,
    /// `None` removes the file.
    pub bytes: Option<Vec<u8>>,
    /// The file may hold another task than these bytes do.
    pub is_other_task: bool,
}

pub struct Committed {
    /// As it reads now, unless it is gone or no checkpoint.
    pub file: Option<File>,
    pub backup: Option<PathBuf>,
    pub set_aside: Option<SetAside>,
    pub warnings: Vec<String>,
}

/// `resolve` says where to write, and is asked again under that folder's lock. `transform` gets what the file holds then.
pub fn commit<Target, Outcome>(
    project: &Project,
    resolve: impl Fn() -> Result<(Destination, Target)>,
    transform: impl Fn(Target, &Stored) -> Result<(Change, Outcome)>,
) -> Result<(Committed, Outcome)> {
    let workspace = project.workspace;
    let attempt = || {
        let (expected, _) = resolve()?;
        let _lock = workspace.lock(&expected.bound, expected.folder())?;
        let (destination, target) = resolve()?;
        if destination.folder() != expected.folder() {
            return Err(Error::Changed(destination.location.path));
        }
        workspace.refuse_misleading_link(&destination.location)?;
        let stored = workspace.stored(&destination.bound, destination.path())?;
        let (change, outcome) = transform(target, &stored)?;
        Ok((carry_out(project, &destination, &stored, &change)?, outcome))
    };
    for _ in 1..MAX_ATTEMPTS {
        match attempt() {
            Err(Error::Changed(path)) => tracing::debug!("{} has changed; beginning anew", path.display()),
            result => return result,
        }
    }
    attempt()
}

/// Fails if the file no longer holds the text that a change builds on.
pub fn refuse_changed(file: &File, stored: &Stored) -> Result<()> {
    match stored.bytes() {
        Some(bytes) if decoded(bytes, file.path())?.0 == file.checkpoint.text => Ok(()),
        _ => Err(Error::Changed(file.path().to_owned())),
    }
}

/// Gives `file` other text, in its own encoding.
pub fn rewrite(project: &Project, file: &File, text: &str, cause: Cause) -> Result<Committed> {
    let was_closed = file.checkpoint.closing_comment().is_some();
    let text =
        if was_closed { file.with_text(text.to_owned()).checkpoint.still_closed().text } else { text.to_owned() };
    let bytes = file.encoding.encode(&text).map_err(|cause| Error::file("write", file.path(), cause))?;
    rewrite_bytes(project, file, cause, |_| bytes.clone())
}

pub fn rewrite_bytes(
    project: &Project,
    file: &File,
    cause: Cause,
    new: impl Fn(&[u8]) -> Vec<u8>,
) -> Result<Committed> {
    let modified = fs::metadata(file.path()).and_then(|metadata| metadata.modified());
    let transform = |(), stored: &Stored| {
        refuse_changed(file, stored)?;
        Ok((Change { cause, bytes: stored.bytes().map(&new), is_other_task: false }, ()))
    };
    let (committed, ()) = commit(project, || Ok((Destination::of(file), ())), transform)?;
    // Where the file's time is all that dates it, a repair must not make it look fresh.
    if let (None, Ok(modified)) = (file.checkpoint.updated(&file.name), modified) {
        _ = fs::File::options().write(true).open(file.path()).and_then(|written| written.set_modified(modified));
    }
    Ok(committed)
}

fn carry_out(project: &Project, destination: &Destination, stored: &Stored, change: &Change) -> Result<Committed> {
    let (workspace, path, bound) = (project.workspace, destination.path(), &destination.bound);
    let read = |bytes: &[u8]| {
        let (text, encoding) = decoded(bytes, path).ok().filter(|_| bytes.len() <= MAX_FILE_BYTES)?;
        workspace.parse(&destination.location, text, &mut Parser::default()).map(|file| File { encoding, ..file })
    };
    let (file, is_new) = (change.bytes.as_deref().and_then(read), stored.bytes().is_none());
    let mut problems = Vec::new();
    if is_new && destination.location.is_session_file() {
        problems.extend(workspace.exclude_from_git(path).err());
    }
    let latest_copy = file.as_ref().filter(|_| !is_new).and_then(|file| workspace.latest_copy_of(file));
    let history =
        file.as_ref().filter(|file| is_new && file.format().is_chain()).and_then(|file| workspace.history_of(file));

    // Its copy is on the disk before a task is replaced.
    let held = stored.bytes().filter(|_| destination.location.is_session_file());
    let set_aside = match held {
        Some(held) if change.is_other_task => setting_aside::set_aside(project, &destination.location, held)?,
        _ => None,
    };
    let replaced = match &change.bytes {
        Some(bytes) => workspace.write(bound, path, stored, bytes, change.cause)?,
        None => workspace.remove(bound, path, stored)?,
    };
    workspace.forget_histories();

    // The checkpoint is safe by now, so whatever else fails is a warning.
    let mut backup = replaced.backup;
    workspace.unmark_discarded(path);
    // Once `.checkpoint` goes on with a task that `restore` gave back to it, the copy of that is out of date.
    if let Some(held) = held.filter(|_| !change.is_other_task && change.cause != Cause::Restored) {
        setting_aside::copies(project, destination.folder(), held).iter().for_each(|copy| _ = fs::remove_file(copy));
    }
    problems.extend(setting_aside::keep_spare_copy(project, &destination.location).err());
    problems.extend(note_write(project, path).err());
    let pointed = match (&change.bytes, latest_copy, history) {
        (None, ..) => point_latest_back(project, destination),
        (Some(bytes), Some(copy), _) => workspace.write_pointer(bound, &copy, bytes).map(|()| None),
        (_, _, Some(history)) if history.is_newest(destination.location.file_name()) => {
            workspace.point_latest(&history, destination.location.file_name())
        }
        _ => Ok(None),
    };
    match pointed {
        Ok(own_text) => backup = backup.or(own_text),
        Err(error) => problems.push(error),
    }
    let is_briefing =
        destination.location.is_detached() && file.as_ref().is_some_and(|file| file.format().is_kept_in_handoffs());
    if is_briefing && matches!(change.cause, Cause::Saved | Cause::Stamped) {
        problems.extend(project.point_terminal_to(path).err());
    }
    Ok(Committed {
        file,
        backup,
        set_aside,
        warnings: replaced.warning.into_iter().chain(problems.iter().map(Error::to_string)).collect(),
    })
}

/// For `restore`, both where the command was given and in the file's own project.
pub fn note_write(project: &Project, path: &Path) -> Result<()> {
    project.workspace.store(&project.root)?.note_write(path)?;
    if path.starts_with(&project.root) || project.workspace.environment.is_in_handoffs(path) {
        return Ok(());
    }
    project.workspace.store_of_file(path)?.note_write(path)
}

/// After a file of a history has been removed.
fn point_latest_back(project: &Project, removed: &Destination) -> Result<Option<PathBuf>> {
    let Some(format) = removed.location.formats().find(|format| format.is_chain()) else { return Ok(None) };
    let history = project.workspace.history(&removed.bound, removed.folder(), format);
    match history.newest() {
        Some(newest) => project.workspace.point_latest(&history, &newest.name),
        None if project.workspace.latest(&history) == Latest::Dangling => {
            let latest = removed.folder().join(LATEST);
            fs::remove_file(&latest).map(|()| None).map_err(|error| Error::io("remove", &latest, &error))
        }
        None => Ok(None),
    }
}
