//! Keeps a version of each checkpoint that is opened or saved, so that what a shell overwrites can be restored.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fs, io, thread};

use chrono::Local;

use crate::checkpoint::Schema;
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::handoff::{Project, saving};
use crate::syntax::Parser;
use crate::workspace::{Cause, File, Workspace, is_linked_worktree, repository_of};

enum Job {
    Keep(PathBuf, Vec<u8>),
    Tell(mpsc::Sender<()>),
}

fn renew_spare(workspace: &Workspace, path: &Path) {
    // Spares most files a second parse.
    if !path.parent().and_then(repository_of).is_some_and(|top| is_linked_worktree(&top)) {
        return;
    }
    let Ok(Some(file)) = workspace.open(&workspace.locate(path), &mut Parser::default()) else { return };
    // The copy needs no git, and the workspace may not be trusted.
    let evidence = Evidence::new(Runner::new(false));
    saving::renew_spare(&Project::at(workspace, &evidence, &file.root, Local::now().fixed_offset()), &file);
}

/// Writes on a thread of its own, so that no keystroke waits for the disk.
pub struct Keeper {
    jobs: mpsc::Sender<Job>,
}

impl Keeper {
    pub fn start(workspace: Arc<Workspace>) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            for job in queue {
                match job {
                    Job::Keep(path, bytes) => {
                        if let Err(error) = workspace.keep_version(&path, &bytes, Cause::Edited) {
                            tracing::warn!("{error}");
                        }
                        renew_spare(&workspace, &path);
                    }
                    Job::Tell(waiting) => _ = waiting.send(()),
                }
            }
        })?;
        Ok(Self { jobs })
    }

    /// The bytes on disk; or those of `file`, if what the editor saved `was_overwritten` before we could read it.
    pub fn keep(&self, file: &File, was_overwritten: bool) {
        let typed = || {
            file.encoding.encode(&file.checkpoint.text).unwrap_or_else(|_| file.checkpoint.text.clone().into_bytes())
        };
        let bytes = if was_overwritten { Some(typed()) } else { fs::read(file.path()).ok() };
        // A file is empty for a moment while an editor writes it.
        if let Some(bytes) = bytes.filter(|bytes| !bytes.is_empty() && file.checkpoint.schema != Schema::Blank) {
            _ = self.jobs.send(Job::Keep(file.path().to_owned(), bytes));
        }
    }

    /// Returns once all that it was given is kept, so that a command's own versions come after those.
    pub fn wait(&self) {
        let (waiting, told) = mpsc::channel();
        _ = self.jobs.send(Job::Tell(waiting));
        _ = told.recv();
    }
}
