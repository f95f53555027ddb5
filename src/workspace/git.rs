//! Facts from the `git` program. Never on a keystroke; without git, every answer is `None`.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::repository_of;
use crate::syntax::date::{DateTime, rfc3339};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_OUTPUT_BYTES: u64 = 16 * 1024 * 1024;

static IS_FORBIDDEN: AtomicBool = AtomicBool::new(false);

pub struct Git {
    pub root: PathBuf,
}

pub struct Change {
    pub path: PathBuf,
    /// "new", "deleted" or "renamed"; nothing for a plain modification.
    pub remark: Option<&'static str>,
}

/// Only this may travel from a checkpoint to git's command line.
fn is_hash(text: &str) -> bool {
    (4..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Git {
    /// For the rest of the process. A folder that was unpacked, not cloned, can name programs in its `.git/config`.
    pub fn forbid() {
        IS_FORBIDDEN.store(true, Ordering::Relaxed);
    }

    pub fn at(folder: &Path) -> Option<Self> {
        repository_of(folder).filter(|_| !IS_FORBIDDEN.load(Ordering::Relaxed)).map(|root| Self { root })
    }

    fn run(&self, arguments: &[&str]) -> Option<String> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).args([
            "--no-optional-locks",
            "--no-pager",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "safe.bareRepository=explicit",
        ]);
        // Inside a git hook these name the hook's repository.
        ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().for_each(|name| _ = command.env_remove(name));
        command
            .env("GIT_NO_LAZY_FETCH", "1")
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (sender, receiver) = mpsc::channel();
        let stdout = child.stdout.take()?;
        thread::spawn(move || {
            let mut output = Vec::new();
            _ = sender.send(stdout.take(MAX_OUTPUT_BYTES).read_to_end(&mut output).map(|_| output));
        });
        let output = receiver.recv_timeout(TIME_LIMIT).inspect_err(|_| _ = child.kill());
        let succeeded = child.wait().is_ok_and(|status| status.success());
        Some(String::from_utf8_lossy(&output.ok()?.ok()?).into_owned()).filter(|_| succeeded)
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(self.run(arguments)?.trim().to_owned()).filter(|line| !line.is_empty())
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "HEAD"])?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The short hash of `HEAD`; `None` before the first commit.
    pub fn commit(&self) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--short", "HEAD"])
    }

    /// How many commits `HEAD` has gained since `commit`, or if that is unknown here, since `time`.
    pub fn commits_since(&self, commit: Option<&str>, time: Option<DateTime>) -> Option<usize> {
        let by_commit = commit
            .filter(|commit| is_hash(commit))
            .and_then(|commit| self.line(&["rev-list", "--count", &format!("{commit}..HEAD"), "--"]));
        let by_time = || {
            self.line(&[
                "rev-list",
                "--count",
                &format!("--since={}", rfc3339(time? + chrono::TimeDelta::seconds(1))),
                "HEAD",
                "--",
            ])
        };
        by_commit.or_else(by_time)?.parse().ok()
    }

    /// The files that differ from how they were at `commit`, or else at `time`.
    pub fn differing_since(&self, commit: Option<&str>, time: Option<DateTime>) -> Option<Vec<PathBuf>> {
        let from = |base: &str| {
            self.run(&[
                "diff",
                "--name-only",
                "--no-renames",
                "--no-ext-diff",
                "--no-textconv",
                "--ignore-submodules",
                "-z",
                base,
                "--",
            ])
        };
        let by_time =
            || from(&self.line(&["rev-list", "-1", &format!("--before={}", rfc3339(time?)), "HEAD", "--"])?);
        Some(self.paths(&commit.filter(|commit| is_hash(commit)).and_then(from).or_else(by_time)?))
    }

    pub fn tracked(&self) -> Option<Vec<PathBuf>> {
        Some(self.paths(&self.run(&["ls-files", "-z"])?))
    }

    fn paths(&self, output: &str) -> Vec<PathBuf> {
        output.split_terminator('\0').map(|path| self.root.join(path)).collect()
    }

    /// What is changed and not yet committed.
    pub fn changes(&self) -> Vec<Change> {
        let output = self
            .run(&["status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules"])
            .unwrap_or_default();
        let mut records = output.split_terminator('\0');
        let mut changes = Vec::new();
        while let Some((state, path)) = records.next().and_then(|record| record.split_at_checked(3)) {
            if state.contains(['R', 'C']) {
                // The old name follows as a record of its own.
                records.next();
            }
            let remark = [('D', "deleted"), ('R', "renamed"), ('A', "new"), ('?', "new")]
                .into_iter()
                .find(|(code, _)| state.contains(*code));
            changes.push(Change { path: self.root.join(path), remark: remark.map(|(_, remark)| remark) });
        }
        changes
    }

    pub fn worktrees(&self) -> Vec<PathBuf> {
        let listed = self.run(&["worktree", "list", "--porcelain"]).unwrap_or_default();
        listed
            .lines()
            .filter_map(|line| line.strip_prefix("worktree "))
            .map(PathBuf::from)
            .chain([self.root.clone()])
            .collect()
    }
}
