//! A project, a home folder, and the binary run in them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_checkpoint-lsp");
pub const FORMATS: [&str; 4] = ["session", "briefing", "timestamped", "context"];
pub const WRITTEN_FORMATS: [&str; 8] =
    ["session", "briefing", "timestamped", "context", "handoff", "gsd", "humanlayer", "softaworks"];
pub const OLD: &str = "# Checkpoint\n\n- **Activity:** Export invoices\n- **Date:** 2026-02-10\n\n## Context\n\nSee plan-012.\n\n## Progress\n\n- [x] Worker\n- [ ] Retries\n";

pub fn session(focus: &str) -> String {
    format!(
        "# Session checkpoint\n\n- **Last update:** 2026-03-02T17:45:00Z\n- **Session id:** 9f31c0e\n\n## Session focus\n\n{focus}\n\n## Active plans\n\nNone\n\n## Open threads\n\n- Add retries\n\n## Notes\n"
    )
}

pub fn briefing(goal: &str) -> String {
    format!(
        "<goal>\n{goal}\n</goal>\n<plan-ref>Queue first.</plan-ref>\n<completed/>\n<remaining>\n- Retries\n</remaining>\n<blocked/>\n<decisions-log/>\n<files/>\n<dev-servers/>\n"
    )
}

/// `time` is as in the file's name: `2026-03-02_17-45`.
pub fn timestamped(time: &str, previous: &str, debt: &str) -> String {
    let (date, time) = time.split_once('_').unwrap();
    format!(
        "---\ndate: {date}\ntime: {}\nagent: kit\nfeature: export\nstatus: IN_PROGRESS\nprevious: {previous}\n---\n\n## Session Summary\n\nExport on {date}.\n\n## Changes Made\n\nNone\n\n\
        ## Decisions\n\nNone\n\n## Technical Debt\n\n{debt}\n\n## Files Modified\n\nNone\n\n## Tests\n\nNone\n\n## Next Steps\n\n1. Ship\n",
        time.replace('-', ":")
    )
}

pub fn uri_of(path: &Path) -> String {
    if cfg!(windows) {
        format!("file:///{}", path.display()).replace('\\', "/")
    } else {
        format!("file://{}", path.display()).replace(' ', "%20")
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Default::default()
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self:?}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self:?}");
        self
    }
}

/// Each element's value for `key`.
pub fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|element| element[key].as_str().unwrap_or_default().to_owned()).collect()
}

/// Compares only the keys that `expected` has.
#[track_caller]
/// Each step without what is nested in it.
pub fn first_lines(steps: &Value) -> Vec<String> {
    steps.as_array().unwrap().iter().map(|step| step.as_str().unwrap().lines().next().unwrap().to_owned()).collect()
}

pub fn assert_has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value), "`{key}` in {actual}");
    }
}

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub base: PathBuf,
    pub root: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::named("shop")
    }

    pub fn named(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let root = base.join(name);
        fs::create_dir(&root).unwrap();
        fs::create_dir(base.join("home")).unwrap();
        Self { _folder: folder, base, root }
    }

    pub fn repository() -> Self {
        let sandbox = Self::new().with("src/a.rs", "").with(".gitignore", ".checkpoint\n");
        sandbox.git("init -q -b main");
        sandbox.commit();
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.root.join(path), |outside| self.base.join(outside))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn linked(self, path: &str, target: impl AsRef<Path>) -> Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, self.path(path)).unwrap();
        self
    }

    /// Timestamped checkpoints, each with its time and debt, in a chain.
    pub fn with_history(self, files: &[(&str, &str)]) -> Self {
        let mut previous = "none".to_owned();
        for (time, debt) in files {
            let text = timestamped(time, &previous, debt);
            previous = format!("{time}_export.md");
            self.write(&format!(".ai/checkpoints/{previous}"), text);
        }
        self.linked(".ai/checkpoints/LATEST.md", previous)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn search_path(&self, first: &str) -> std::ffi::OsString {
        let usual = std::env::var_os("PATH").unwrap();
        std::env::join_paths([self.path(first)].into_iter().chain(std::env::split_paths(&usual))).unwrap()
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", self.search_path("../bin"))
            .envs(std::env::vars_os().filter(|(name, _)| {
                cfg!(windows) && (name.eq_ignore_ascii_case("SystemRoot") || name.to_string_lossy().starts_with("WINE"))
            }))
            .env("TZ", "UTC")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.root);
        for (name, folder) in [
            ("HOME", "home"),
            ("USERPROFILE", "home"),
            ("HANDOFFS", "handoffs"),
            ("XDG_CONFIG_HOME", "config"),
            ("XDG_STATE_HOME", "state"),
        ] {
            command.env(name, self.base.join(folder));
        }
        command
    }

    /// What git prints. Arguments are split as a shell would.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        finish(&mut self.git_command(arguments), "").exits(0).stdout.trim_end().to_owned()
    }

    pub fn git_command(&self, arguments: &str) -> Command {
        let mut command = self.program("git");
        command
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(shlex::split(arguments).unwrap());
        command
    }

    pub fn commit_at(&self, time: &str, subject: &str) {
        self.git("add -A");
        let mut command = self.git_command("commit -q --allow-empty -m");
        finish(command.arg(subject).env("GIT_AUTHOR_DATE", time).env("GIT_COMMITTER_DATE", time), "").exits(0);
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    /// Arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// The binary, with a shell script in the place of git.
    pub fn command_with_git(&self, script: &str, arguments: &str) -> Command {
        self.script("../with-git/git", script);
        let mut command = self.command(arguments);
        command.env("PATH", self.search_path("../with-git"));
        command
    }

    pub fn script(&self, path: &str, script: &str) {
        // Written by another process: a file that we hold open while another test forks cannot be executed.
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        let mut shell = self.program("sh");
        shell.args(["-c", "cat >\"$0\" && chmod +x \"$0\""]).arg(self.path(path));
        finish(&mut shell, format!("#!/bin/sh\n{script}\n")).exits(0);
    }

    pub fn run(&self, arguments: &str) -> Output {
        finish(&mut self.command(arguments), "")
    }

    pub fn run_in(&self, folder: &str, arguments: &str) -> Output {
        finish(self.command(arguments).current_dir(self.path(folder)), "")
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Output {
        finish(&mut self.command(arguments), input)
    }

    /// `path: rule` for each finding of `check`.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let output = self.run(&format!("check --output-format json {arguments}"));
        let report = output.json();
        assert_eq!(output.code, i32::from(report["summary"]["errors"] != 0), "{output:?}");
        let of_file = |file: &Value| {
            each(&file["findings"], "rule")
                .into_iter()
                .map(|rule| format!("{}: {rule}", file["path"].as_str().unwrap()))
                .collect::<Vec<_>>()
        };
        report["files"].as_array().unwrap().iter().flat_map(of_file).collect()
    }
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that needs no input may be gone already.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub const NOTHING: [&str; 0] = [];
