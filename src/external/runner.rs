//! The one place that starts another program: it owns trust, logging and the time limit.

use std::io::{ErrorKind, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crate::text::{locked, printable, shorten};

/// How long one of our commands waits for other programs, all of them together.
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// For a program that the user has asked for by name, and that may upload much or ask for a password.
const PATIENT_LIMIT: Duration = Duration::from_secs(3600);
const MAX_OUTPUT_BYTES: usize = 256 * 1024 * 1024;

/// Why a question got no answer. A "no" is an answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{program} could not be asked: {cause}")]
pub struct Unanswered {
    pub program: String,
    pub cause: String,
}

pub type Answer<T> = Result<T, Unanswered>;

/// What a program printed before it ended by itself.
pub struct Output {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Default)]
struct Clock {
    /// Only waiting for a program counts, so that a user may think about a question for as long as they like.
    left: Duration,
    running: usize,
    running_since: Option<Instant>,
    has_run_out: bool,
}

/// Made for one command, and passed to whatever must ask a program.
pub struct Runner {
    is_trusted: bool,
    clock: Mutex<Clock>,
    failures: Mutex<Vec<Unanswered>>,
}

impl Runner {
    pub fn new(is_trusted: bool) -> Self {
        Self {
            is_trusted,
            clock: Mutex::new(Clock { left: TIME_LIMIT, ..Clock::default() }),
            failures: Mutex::default(),
        }
    }

    /// With less time than the usual.
    pub fn within(self, limit: Duration) -> Self {
        locked(&self.clock).left = limit;
        self
    }

    pub fn is_trusted(&self) -> bool {
        self.is_trusted
    }

    /// For a command that works on many files. No single run gets longer by it.
    pub fn allow_more_time(&self, more: Duration) {
        locked(&self.clock).left += more;
    }

    /// Each distinct failure since the last call, for the user to be told.
    pub fn take_failures(&self) -> Vec<String> {
        std::mem::take(&mut *locked(&self.failures)).iter().map(Unanswered::to_string).collect()
    }

    /// The only way to make an `Unanswered`, so that none goes untold.
    pub(super) fn fail(&self, program: &str, cause: &str) -> Unanswered {
        let failure = Unanswered { program: program.to_owned(), cause: printable(&shorten(cause, 300)) };
        tracing::warn!("{failure}");
        let mut failures = locked(&self.failures);
        if !failures.contains(&failure) {
            failures.push(failure.clone());
        }
        failure
    }

    /// Runs `command` on `input`, until it ends or `is_enough` accepts what it has printed so far. Only `purpose` is
    /// logged, since arguments and input may come from a checkpoint.
    pub(super) fn run(
        &self,
        command: &mut Command,
        purpose: &str,
        input: Vec<u8>,
        is_enough: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Answer<Output> {
        self.run_with(command.stdout(Stdio::piped()), purpose, input, is_enough)
    }

    /// It does not count against the command's time.
    pub(super) fn run_patiently(&self, command: &mut Command, purpose: &str, input: Vec<u8>) -> Answer<Output> {
        let program = command.get_program().to_string_lossy().into_owned();
        if !self.is_trusted {
            return Err(self.fail(&program, "the workspace is not trusted"));
        }
        tracing::debug!("running {program} {purpose} as the user");
        let result = run_until(command.stdout(Stdio::piped()), input, &mut |_| false, Instant::now() + PATIENT_LIMIT);
        result.map_err(|failure| match failure {
            Failure::TimedOut => self.fail(&program, "it did not end within an hour"),
            other => self.fail(&program, &other.to_string()),
        })
    }

    /// For a program that ends before it has written all to a pipe. The file has no name, and is gone when it is read.
    pub(super) fn run_through_file(&self, command: &mut Command, purpose: &str) -> Answer<Output> {
        let program = command.get_program().to_string_lossy().into_owned();
        let failed = |error: std::io::Error| self.fail(&program, &error.to_string());
        let mut file = tempfile::tempfile().map_err(failed)?;
        command.stdout(file.try_clone().map_err(failed)?);
        let mut output = self.run_with(command, purpose, Vec::new(), &mut |_| false)?;
        file.rewind().and_then(|()| file.read_to_end(&mut output.stdout)).map_err(failed)?;
        Ok(output)
    }

    fn run_with(
        &self,
        command: &mut Command,
        purpose: &str,
        input: Vec<u8>,
        is_enough: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Answer<Output> {
        let program = command.get_program().to_string_lossy().into_owned();
        if !self.is_trusted {
            return Err(self.fail(&program, "the workspace is not trusted"));
        }
        let started = Instant::now();
        let result = match self.start_clock() {
            Some(deadline) => run_until(command, input, is_enough, deadline),
            None => Err(Failure::TimedOut),
        };
        self.stop_clock(matches!(result, Err(Failure::TimedOut)));
        let code = result.as_ref().ok().and_then(|output| output.code);
        tracing::debug!(?code, took = ?started.elapsed(), "ran {program} {purpose}");
        result.map_err(|failure| self.fail(&program, &failure.to_string()))
    }

    /// The deadline of a run that begins now; `None` if there is no time left.
    fn start_clock(&self) -> Option<Instant> {
        let mut clock = locked(&self.clock);
        let now = Instant::now();
        clock.running += 1;
        let end = *clock.running_since.get_or_insert(now) + clock.left;
        if clock.has_run_out { None } else { Some(end.min(now + TIME_LIMIT)) }
    }

    fn stop_clock(&self, has_timed_out: bool) {
        let mut clock = locked(&self.clock);
        clock.has_run_out |= has_timed_out;
        clock.running -= 1;
        if clock.running == 0 {
            let waited = clock.running_since.take().map_or(Duration::ZERO, |since| since.elapsed());
            clock.left = clock.left.saturating_sub(waited);
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("it is not installed, or not on PATH")]
    NotInstalled,
    #[error("it did not answer in time (the limit is {} seconds)", TIME_LIMIT.as_secs())]
    TimedOut,
    #[error("its answer is over {} MiB", MAX_OUTPUT_BYTES >> 20)]
    TooLong,
    #[error("{0}")]
    Io(#[from] std::io::Error),
}

enum Printed {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

fn run_until(
    command: &mut Command,
    input: Vec<u8>,
    is_enough: &mut dyn FnMut(&[u8]) -> bool,
    deadline: Instant,
) -> Result<Output, Failure> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = match command.stdin(stdin).stderr(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Failure::NotInstalled),
        child => child?,
    };
    let output = collect(&mut child, input, is_enough, deadline);
    if !matches!(child.try_wait(), Ok(Some(_))) {
        _ = child.kill();
        // A process that is stuck in the kernel may not die at once.
        _ = thread::Builder::new().spawn(move || child.wait());
    }
    output
}

fn collect(
    child: &mut Child,
    input: Vec<u8>,
    is_enough: &mut dyn FnMut(&[u8]) -> bool,
    deadline: Instant,
) -> Result<Output, Failure> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut stdin) = child.stdin.take() {
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    forward(child.stdout.take(), Printed::Stdout, sender.clone())?;
    forward(child.stderr.take(), Printed::Stderr, sender)?;

    let mut output = Output { code: None, stdout: Vec::new(), stderr: Vec::new() };
    loop {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Failure::TimedOut)?;
        match receiver.recv_timeout(left) {
            Ok(Printed::Stdout(bytes)) => output.stdout.extend(bytes),
            Ok(Printed::Stderr(bytes)) => output.stderr.extend(bytes),
            Err(RecvTimeoutError::Timeout) => return Err(Failure::TimedOut),
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if output.stdout.len() + output.stderr.len() > MAX_OUTPUT_BYTES {
            return Err(Failure::TooLong);
        }
        if is_enough(&output.stdout) {
            return Ok(Output { code: Some(0), ..output });
        }
    }
    // A program may close its output and still not end.
    let mut pause = Duration::from_micros(50);
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Output { code: status.code(), ..output });
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
    Err(Failure::TimedOut)
}

fn forward(
    stream: Option<impl Read + Send + 'static>,
    wrap: fn(Vec<u8>) -> Printed,
    sender: Sender<Printed>,
) -> std::io::Result<()> {
    let Some(mut stream) = stream else { return Ok(()) };
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = stream.read(&mut buffer) {
            if sender.send(wrap(buffer.get(..length).unwrap_or_default().to_vec())).is_err() {
                break;
            }
        }
    })?;
    Ok(())
}
