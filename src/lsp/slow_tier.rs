//! Asks git about open checkpoints on a thread of its own, so that no keystroke waits for it.

use crate::rules::GitFacts;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::sync::watch;

use super::snapshot::GitAnswers;
use crate::checkpoint::Schema;
use crate::evidence::{Evidence, Tickets};
use crate::external::Runner;
use crate::handoff::Project;
use crate::syntax::date::DateTime;
use crate::workspace::{File, Workspace};

/// Saving any file asks git anew, and must not ask the network each time.
const TICKETS_KEEP_FOR: Duration = Duration::from_secs(60);

struct Fetched {
    time: Instant,
    written: Vec<String>,
    tickets: Tickets,
}

type KnownTickets = HashMap<PathBuf, Fetched>;

struct Job {
    file: Arc<File>,
    is_trusted: bool,
    answers: watch::Sender<Option<Arc<GitAnswers>>>,
}

/// The questions about one document, and their answers once they have come.
pub struct Inquiry {
    /// The document's version that was asked about.
    pub version: i32,
    schema: Schema,
    answers: watch::Receiver<Option<Arc<GitAnswers>>>,
}

impl Inquiry {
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
            let mut known = KnownTickets::new();
            while let Ok(first) = queue.recv() {
                // Those that wait together share git's answers, and one time limit.
                let evidence = Evidence::new(Runner::new(first.is_trusted));
                let batch: Vec<Job> = [first].into_iter().chain(queue.try_iter()).collect();
                // Git's answers are sent first, since a tracker may take far longer.
                for step in [ask_git, ask_trackers] {
                    for job in batch.iter().filter(|job| !job.answers.is_closed()) {
                        let project = Project::at(&workspace, &evidence, &job.file.root, clock());
                        let asked = catch_unwind(AssertUnwindSafe(|| step(&project, job, &mut known)));
                        if let Some(answers) = asked.unwrap_or_else(|_| Some(GitAnswers::default())) {
                            job.answers.send_replace(Some(Arc::new(answers)));
                            on_answers();
                        }
                    }
                }
            }
        })?;
        Ok(Self { jobs })
    }

    pub fn inquire(&self, file: &Arc<File>, version: i32, is_trusted: bool) -> Inquiry {
        let (sender, answers) = watch::channel(None);
        _ = self.jobs.send(Job { file: Arc::clone(file), is_trusted, answers: sender });
        Inquiry { version, schema: file.checkpoint.schema, answers }
    }
}

fn ask_git(project: &Project, job: &Job, known: &mut KnownTickets) -> Option<GitAnswers> {
    let file = &job.file;
    tracing::debug!("asking git about {}", file.path().display());
    let (baseline, drift) = project.drift(file);
    // The user's next save, if only of a mended typo, will renew the file's time.
    project.note_file_time(file);
    let mut facts = GitFacts::gather(project.workspace, project.evidence, file, project.now);
    if !project.evidence.trackers.are_on(project.workspace) {
        known.clear();
    }
    facts.tickets = known.get(file.path()).map(|fetched| fetched.tickets.clone()).unwrap_or_default();
    Some(GitAnswers { facts, updated: baseline.time, drift, failures: project.evidence.take_failures() })
}

/// `None` if there is nothing new to ask.
fn ask_trackers(project: &Project, job: &Job, known: &mut KnownTickets) -> Option<GitAnswers> {
    let file = &job.file;
    if !project.evidence.trackers.are_on(project.workspace) {
        return None;
    }
    let mentions = file.checkpoint.ticket_mentions().into_iter();
    let written: Vec<String> = mentions.map(|mention| file.checkpoint.raw(mention.span).to_owned()).collect();
    if known.get(file.path()).is_some_and(|last| last.written == written && last.time.elapsed() < TICKETS_KEEP_FOR) {
        return None;
    }
    let mut answers = GitAnswers::clone(job.answers.borrow().as_ref()?);
    answers.facts.tickets = project.tickets_to_check(file);
    answers.failures.extend(project.evidence.take_failures());
    known.insert(
        file.path().to_owned(),
        Fetched { time: Instant::now(), written, tickets: answers.facts.tickets.clone() },
    );
    Some(answers)
}
