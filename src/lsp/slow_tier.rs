//! Asks git about open checkpoints on a thread of its own, so that no keystroke waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use tokio::sync::watch;

use super::snapshot::GitAnswers;
use crate::checkpoint::Schema;
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::handoff::Project;
use crate::syntax::date::DateTime;
use crate::workspace::{File, Sources, Workspace, git_sources};

struct Job {
    file: Arc<File>,
    is_trusted: bool,
    answers: watch::Sender<Option<Arc<GitAnswers>>>,
}

/// The questions about one document, and their answers once they have come.
pub struct Inquiry {
    sources: Sources,
    schema: Schema,
    answers: watch::Receiver<Option<Arc<GitAnswers>>>,
}

impl Inquiry {
    /// False once `HEAD` has moved, or the file or what git ignores has changed on disk.
    pub fn is_up_to_date(&self) -> bool {
        self.sources.are_unchanged()
    }

    /// A file in another schema raises other questions.
    pub fn is_about(&self, file: &File) -> bool {
        self.schema == file.checkpoint.schema
    }

    pub fn answers(&self) -> Option<Arc<GitAnswers>> {
        self.answers.borrow().clone()
    }

    pub fn wait(&self) -> impl Future<Output = Option<Arc<GitAnswers>>> + use<> {
        let mut answers = self.answers.clone();
        async move { answers.wait_for(Option::is_some).await.ok()?.clone() }
    }
}

pub struct SlowTier {
    jobs: mpsc::Sender<Job>,
}

impl SlowTier {
    pub fn start(
        workspace: Arc<Workspace>,
        clock: fn() -> DateTime,
        on_answers: impl Fn() + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        thread::Builder::new().spawn(move || {
            while let Ok(first) = queue.recv() {
                // Those that wait together share git's answers, and one time limit.
                let evidence = Evidence::new(Runner::new(first.is_trusted));
                let batch: Vec<Job> = [first].into_iter().chain(queue.try_iter()).collect();
                for job in batch.iter().filter(|job| !job.answers.is_closed()) {
                    let project = Project::at(&workspace, &evidence, &job.file.root, clock());
                    let answers = catch_unwind(AssertUnwindSafe(|| ask(&project, &job.file))).unwrap_or_default();
                    job.answers.send_replace(Some(Arc::new(answers)));
                    on_answers();
                }
            }
        })?;
        Ok(Self { jobs })
    }

    pub fn inquire(&self, file: &Arc<File>, is_trusted: bool) -> Inquiry {
        let sources = git_sources(&file.root, file.path());
        let (sender, answers) = watch::channel(None);
        _ = self.jobs.send(Job { file: Arc::clone(file), is_trusted, answers: sender });
        Inquiry { sources, schema: file.checkpoint.schema, answers }
    }
}

fn ask(project: &Project, file: &File) -> GitAnswers {
    tracing::debug!("asking git about {}", file.path().display());
    let (baseline, drift) = project.drift(file);
    GitAnswers {
        facts: project.git_facts(file),
        updated: baseline.time,
        drift,
        failures: project.evidence.runner.take_failures(),
    }
}
