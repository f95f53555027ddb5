//! Runs one git command, for as long as it takes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use bstr::{BString, ByteSlice};

use crate::external::git::CLEARED_VARIABLES;
use crate::external::runner::Output;
use crate::external::{Answer, Runner, Unanswered};

#[derive(Clone)]
pub struct UserGit {
    pub root: PathBuf,
    runner: Arc<Runner>,
    /// In place of the repository's own.
    index: Option<PathBuf>,
    runs_hooks: bool,
}

impl UserGit {
    pub fn new(runner: Arc<Runner>, root: PathBuf) -> Self {
        Self { root, runner, index: None, runs_hooks: true }
    }

    /// Hooks may lie in the worktree, where what arrives could replace them.
    pub fn without_hooks(self) -> Self {
        Self { runs_hooks: false, ..self }
    }

    pub(super) fn with_index(&self, index: &Path) -> Self {
        Self { index: Some(index.to_owned()), ..self.clone() }
    }

    pub(super) fn at(&self, root: &Path) -> Self {
        Self::new(Arc::clone(&self.runner), root.to_owned()).without_hooks()
    }

    pub(super) fn fail(&self, cause: impl ToString) -> Unanswered {
        self.runner.fail("git", &cause.to_string())
    }

    pub(super) fn scratch(&self) -> Answer<tempfile::TempDir> {
        tempfile::tempdir().map_err(|error| self.fail(format!("no temporary folder can be made: {error}")))
    }

    /// Whatever its exit code is.
    pub(super) fn attempt(&self, arguments: &[&str], input: Vec<u8>) -> Answer<Output> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).args(["--no-optional-locks", "--no-pager"]);
        // LFS would look for a file's content only at the branch's own remote.
        command.args(["-c", "submodule.recurse=false", "-c", "lfs.remote.searchall=true"]);
        if !self.runs_hooks {
            command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="]);
        }
        for name in CLEARED_VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        self.runner.run_patiently(command.args(arguments), arguments.first().copied().unwrap_or_default(), input)
    }

    pub(super) fn stdout_of(&self, arguments: &[&str], output: Output) -> Answer<Vec<u8>> {
        if output.code == Some(0) {
            return Ok(output.stdout);
        }
        let stderr = output.stderr.to_str_lossy();
        let lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("hint:"));
        let name = arguments.first().copied().unwrap_or_default();
        Err(self.fail(format!("`git {name}` failed: {}", lines.collect::<Vec<_>>().join(" "))))
    }

    pub(super) fn run(&self, arguments: &[&str], input: Vec<u8>) -> Answer<Vec<u8>> {
        self.stdout_of(arguments, self.attempt(arguments, input)?)
    }

    /// Without the last line's end.
    pub(super) fn text(&self, arguments: &[&str]) -> Answer<String> {
        self.text_for(arguments, Vec::new())
    }

    pub(super) fn text_for(&self, arguments: &[&str], input: Vec<u8>) -> Answer<String> {
        Ok(self.run(arguments, input)?.to_str_lossy().trim_end().to_owned())
    }

    pub(super) fn succeeds(&self, arguments: &[&str]) -> Answer<bool> {
        Ok(self.attempt(arguments, Vec::new())?.code == Some(0))
    }

    /// A file or folder in git's own folder.
    pub(super) fn own_path(&self, name: &str) -> Answer<PathBuf> {
        self.text(&["rev-parse", "--path-format=absolute", "--git-path", name]).map(PathBuf::from)
    }
}

/// Each followed by a NUL.
pub(super) fn nul_ended<'a>(paths: impl IntoIterator<Item = &'a BString>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.iter().copied().chain([0])).collect()
}

pub(super) fn nul_separated(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str("\0").filter(|record| !record.is_empty())
}
