//! The logged sessions of a worktree, and which of them left work unsaved.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::evidence::Repository;
use crate::handoff::uses::{self, session_key};
use crate::handoff::{Project, UnsavedSession};
use crate::logs::{self, Extent, FileKind, Log, Session};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::workspace::{
    Error, File, Result, main_worktree, modified, project_identity, real_path, relative, repository_of,
};

/// Nobody is told of an older session. It can still be recovered.
const TOLD_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const MAX_SESSIONS_TOLD: usize = 3;
const MAX_SESSIONS_READ: usize = 20;
/// A file's time and a log's do not quite agree.
const SLACK: Duration = Duration::from_millis(500);

pub struct LoggedSession {
    pub log: Log,
    pub session: Session,
    /// A checkpoint has been made of it, and it has not gone on since.
    pub is_recovered: bool,
}

/// The logs of one worktree.
pub struct Logs<'a> {
    project: &'a Project<'a>,
    top: PathBuf,
}

impl<'a> Logs<'a> {
    pub fn of(project: &'a Project<'a>) -> Self {
        Self { project, top: repository_of(&project.root).unwrap_or_else(|| project.root.clone()) }
    }

    /// An agent may have reached the folder by a link.
    fn spellings(&self) -> Vec<PathBuf> {
        [self.top.clone()].into_iter().chain(real_path(&self.top).ok().filter(|real| *real != self.top)).collect()
    }

    /// Not so a repository or a worktree inside this one.
    fn is_here(&self, folder: &Path) -> bool {
        let spellings = self.spellings();
        let is_below = |top: &PathBuf| {
            folder == top || (folder.starts_with(top) && !self.project.workspace.environment.is_too_wide(top))
        };
        spellings.iter().any(is_below) && repository_of(folder).is_none_or(|repository| spellings.contains(&repository))
    }

    /// The newest first, without OpenCode's.
    pub fn in_files(&self, since: SystemTime) -> Vec<Log> {
        let mut roots = self.spellings();
        roots.extend(Some(main_worktree(&self.top)).filter(|main| *main != self.top));
        let mut found = logs::find(&self.project.workspace.environment, &roots, &|folder| self.is_here(folder), since);
        found.sort_by_key(|log| Reverse(log.last_active));
        found
    }

    /// The newest first. None, if it has not run `since`.
    pub fn of_opencode(&self, since: SystemTime) -> Vec<Log> {
        if logs::opencode_last_written(&self.project.workspace.environment).is_none_or(|written| written < since) {
            return Vec::new();
        }
        self.allow_time();
        let mut found = logs::opencode_logs(&self.project.evidence.runner, &self.top, &|folder| self.is_here(folder));
        found.retain(|log| log.last_active >= since);
        found.sort_by_key(|log| Reverse(log.last_active));
        found
    }

    /// OpenCode must not use up git's time.
    fn allow_time(&self) {
        self.project.evidence.runner.allow_more_time(Duration::from_secs(5));
    }

    pub fn read(&self, log: Log, extent: Extent) -> Result<LoggedSession> {
        let project = self.project;
        let (folder, key) = (project.workspace.session_folder(&project.root), session_key(&log.id));
        let recovered = folder.as_ref().and_then(|folder| uses::recovery_of(folder, &key));
        let is_recovered = recovered.is_some_and(|time| time >= log.last_active);
        let saved =
            folder.and_then(|folder| uses::last_save_of(&folder, &key)).max(recovered.filter(|_| !is_recovered));
        if log.agent == logs::Agent::OpenCode {
            self.allow_time();
        }
        let session = logs::read(&log, extent, &project.evidence.runner, saved, &|path| self.kind_of(path));
        let failed =
            |error| Error::Refused(format!("cannot read the log of a session of {}: {error}", log.agent.title()));
        Ok(LoggedSession { session: session.map_err(failed)?, log, is_recovered })
    }

    /// A file that is gone goes by its name alone.
    fn kind_of(&self, path: &Path) -> FileKind {
        let project = self.project;
        let read = || project.open(&project.workspace.locate(path), &mut Parser::default());
        if let Some(name) = self.name_of(path) {
            let is_named_so = project.workspace.is_checkpoint_path(&self.top, &name);
            let is_one = is_named_so && (!path.exists() || !matches!(read(), Ok(None)));
            return if is_one { FileKind::Checkpoint } else { FileKind::Other };
        }
        let is_anothers =
            |file: File| !file.knows_project || project_identity(&file.root) != project_identity(&project.root);
        if path.is_absolute() && path.is_file() && read().ok().flatten().is_some_and(is_anothers) {
            return FileKind::OtherProjectsCheckpoint;
        }
        FileKind::Other
    }

    /// From the top of the worktree. `None` if it lies elsewhere.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        self.spellings().iter().find_map(|top| relative(top, path))
    }

    /// Whether it is the session for which this command runs.
    pub fn is_callers(&self, logged: &LoggedSession) -> bool {
        let is_waiting =
            logged.session.is_asking() && logged.log.last_active + Duration::from_secs(60) > self.project.now.into();
        is_waiting || self.is_known_as_callers(&logged.log)
    }

    /// The same, as far as it can be told without reading the log.
    pub fn is_known_as_callers(&self, log: &Log) -> bool {
        uses::own_session(self.project) == Some(session_key(&log.id))
    }

    /// The files that it wrote, and the uncommitted ones that it removed or moved, or that were last written while one of
    /// its commands ran.
    pub fn files_of(&self, logged: &LoggedSession) -> Vec<String> {
        let LoggedSession { log, session, .. } = logged;
        let mut files: Vec<String> = session.files.iter().filter_map(|path| self.name_of(path)).collect();
        if !session.busy_times.is_empty() {
            let was_busy = |time: SystemTime| {
                session.busy_times.iter().any(|(start, end)| {
                    SystemTime::from(*start) <= time + SLACK && time <= end.map_or(log.last_active, Into::into) + SLACK
                })
            };
            let named: HashSet<PathBuf> =
                session.removed_or_moved.iter().filter_map(|path| Some(self.name_of(path)?.into())).collect();
            let is_own = |name: &String| match self.written(name) {
                Some(time) => was_busy(time) || (time < log.last_active && named.contains(Path::new(name))),
                None => Path::new(name).ancestors().any(|path| named.contains(path) && !self.top.join(path).exists()),
            };
            files.extend(self.uncommitted().into_iter().filter(is_own));
        }
        files.sort();
        files.dedup();
        files
    }

    fn uncommitted(&self) -> Vec<String> {
        let Some(repository) = self.project.repository() else { return Vec::new() };
        let changes = repository.status().into_iter().flatten().map(|change| change.path.clone());
        changes.filter(|name| !self.project.workspace.is_checkpoint_path(&self.top, name)).collect()
    }

    fn written(&self, name: &str) -> Option<SystemTime> {
        modified(&self.top.join(name)).map(Into::into)
    }

    /// Its files are not committed, or it was cut off and nobody has gone on with them.
    pub fn is_unsaved(&self, logged: &LoggedSession) -> bool {
        let (session, files) = (&logged.session, self.files_of(logged));
        let is_written_since = |name: &str| self.written(name) > Some(logged.log.last_active + SLACK);
        let has_uncommitted_work = |repository: Arc<Repository>| {
            let uncommitted = self.uncommitted();
            let own: Vec<&str> = files.iter().filter(|name| uncommitted.contains(name)).map(String::as_str).collect();
            // A file that has been committed and then written again holds only that later work.
            let are_all_later_work = || repository.are_committed_since(&own, session.started?.timestamp());
            let is_untouched = own.iter().any(|name| !is_written_since(name));
            is_untouched || (!own.is_empty() && are_all_later_work() != Some(true))
        };
        let is_open = !files.is_empty() && self.project.repository().is_none_or(has_uncommitted_work);
        // An error right behind its save has cost nothing.
        let has_gone_on = session.last_save.is_none()
            || session.has_new_request()
            || !session.commands.is_empty()
            || !files.is_empty();
        let is_taken_over = files.iter().any(|name| is_written_since(name));
        !logged.is_recovered && (is_open || (session.is_cut_off() && has_gone_on && !is_taken_over))
    }

    /// The unsaved sessions after `saved`, the latest first.
    pub fn worth_telling(&self, saved: Option<SystemTime>) -> Vec<UnsavedSession> {
        let since = SystemTime::from(self.project.now).checked_sub(TOLD_FOR).max(saved).unwrap_or(UNIX_EPOCH);
        let newest = self.in_files(since).into_iter().take(MAX_SESSIONS_READ);
        let read = newest.filter_map(|log| self.read(log, Extent::End).ok());
        let unsaved = read.filter(|logged| !self.is_callers(logged) && self.is_unsaved(logged));
        let told = |logged: LoggedSession| UnsavedSession {
            agent: logged.log.agent.title().to_owned(),
            ended: logged.session.error.is_some() || !logged.session.is_cut_off(),
            last_active: Some(logged.last_active()),
            branch: None,
            commits: 0,
            files: self.files_of(&logged),
            key: session_key(&logged.log.id),
            id: logged.plain_id(),
        };
        unsaved.take(MAX_SESSIONS_TOLD).map(told).collect()
    }
}

impl LoggedSession {
    pub fn last_active(&self) -> DateTime {
        let time = self.session.last_active.unwrap_or_else(|| self.log.last_active.into());
        time.with_timezone(&chrono::Local).fixed_offset()
    }

    /// Only if a shell takes it as it is. It comes from a file, and goes into a command that we suggest.
    pub fn plain_id(&self) -> Option<String> {
        let id = &self.log.id;
        let is_plain = id.len() < 100
            && id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_plain.then(|| id.clone())
    }
}
