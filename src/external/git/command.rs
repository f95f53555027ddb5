//! Runs git so that no setting of a repository can start a program or lead outside it.
//!
//! A folder that was unpacked, not cloned, brings its own `.git/config`. The questions beside this file ask for
//! nothing that would run a pager, an external diff, a text conversion or a signature check.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use crate::external::{Answer, Runner, Unanswered};

const OVERRIDES: &[&str] = &[
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "safe.bareRepository=explicit",
    "submodule.recurse=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.mailmap=false",
    "diff.orderFile=/dev/null",
];

/// Inside a git hook the first ones name the hook's repository. The others would change how paths are read.
pub const CLEARED_VARIABLES: &[&str] = &[
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CONFIG",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

const EMPTY_VARIABLE: &str = "CHECKPOINT_LSP_EMPTY";
const FALSE_VARIABLE: &str = "CHECKPOINT_LSP_FALSE";

/// One worktree.
pub struct Git {
    pub root: PathBuf,
    runner: Arc<Runner>,
    /// The settings that we need to know, each with its value.
    settings: OnceLock<Answer<Vec<(String, String)>>>,
}

type IsEnough<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

/// One run of git.
#[derive(Default)]
pub(super) struct Question<'a> {
    pub arguments: &'a [&'a str],
    pub input: String,
    /// Exit code 1 means "no", and is no failure.
    pub may_say_no: bool,
    /// It gives up at the first input that it cannot handle, and what it printed before holds.
    pub may_stop_early: bool,
    /// Ends the run early, once it accepts what was printed so far.
    pub is_enough: Option<IsEnough<'a>>,
}

impl Git {
    pub fn new(runner: Arc<Runner>, root: PathBuf) -> Self {
        Self { root, runner, settings: OnceLock::new() }
    }

    /// For the repository in one of its folders.
    pub fn within(&self, folder: &str) -> Self {
        Self::new(Arc::clone(&self.runner), self.root.join(folder))
    }

    pub(super) fn fail(&self, cause: &str) -> Unanswered {
        self.runner.fail("git", cause)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).args(["--no-optional-locks", "--no-pager"]);
        command.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        for name in CLEARED_VARIABLES {
            command.env_remove(name);
        }
        // These outrank `core.worktree`, keep a damaged `.git` from standing for the repository around it, and keep a
        // partial clone from fetching.
        command.env("GIT_WORK_TREE", &self.root);
        command.env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap_or(&self.root));
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        command
    }

    /// The values of one of the settings that we need to know.
    pub fn setting(&self, key: &str) -> Answer<Vec<&str>> {
        Ok(self.settings()?.iter().filter(|(other, _)| other == key).map(|(_, value)| value.as_str()).collect())
    }

    pub fn has_remotes(&self) -> Answer<bool> {
        Ok(self.settings()?.iter().any(|(key, _)| key.starts_with("remote.") && key.ends_with(".url")))
    }

    /// The address that git would fetch each remote from, after any `insteadOf`. The origin's comes first.
    pub fn remote_addresses(&self) -> Answer<Vec<String>> {
        let listed = self.text(&["remote", "--verbose"])?;
        let mut remotes: Vec<(&str, &str)> =
            listed.lines().filter_map(|line| line.split_once(" (fetch)")?.0.split_once('\t')).collect();
        remotes.sort_by_key(|(name, _)| *name != "origin");
        Ok(remotes.into_iter().map(|(_, address)| address.to_owned()).collect())
    }

    /// A partial clone lacks the contents of files that were never checked out, and we fetch nothing.
    pub fn is_partial(&self) -> Answer<bool> {
        Ok(self.settings()?.iter().any(|(key, value)| key.ends_with(".promisor") && value == "true"))
    }

    pub fn is_sparse(&self) -> Answer<bool> {
        Ok(self.setting("core.sparsecheckout")?.last() == Some(&"true"))
    }

    pub(super) fn has_filters(&self) -> Answer<bool> {
        Ok(self.settings()?.iter().any(|(key, _)| key.starts_with("filter.")))
    }

    fn settings(&self) -> Answer<&[(String, String)]> {
        let read = || {
            let arguments = &[
                "config",
                "--null",
                "--get-regexp",
                r"^(filter\.|core\.(bare|sparsecheckout)$|remote\..*\.(url|fetch|promisor)$)",
            ];
            let listed = self.run(self.command(), Question { arguments, may_say_no: true, ..Question::default() })?;
            let listed = String::from_utf8(listed.unwrap_or_default())
                .map_err(|_| self.fail("its configuration has a filter that is not UTF-8"))?;
            let settings =
                listed.split_terminator('\0').map(|setting| setting.split_once('\n').unwrap_or((setting, "")));
            Ok(settings.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
        };
        self.settings.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// What git prints; `None` for a "no".
    pub(super) fn ask(&self, question: Question) -> Answer<Option<Vec<u8>>> {
        let mut command = self.command();
        // Whatever reads a file runs its filter, so each is switched off by name. `-c` would misread a name with `=`.
        let keys = self.settings()?.iter().filter(|(key, _)| key.starts_with("filter."));
        let mut filters: Vec<&str> = keys.filter_map(|(key, _)| Some(key.rsplit_once('.')?.0)).collect();
        filters.dedup();
        for filter in filters {
            command.args(
                ["clean", "smudge", "process"].map(|step| format!("--config-env={filter}.{step}={EMPTY_VARIABLE}")),
            );
            command.arg(format!("--config-env={filter}.required={FALSE_VARIABLE}"));
        }
        command.env(EMPTY_VARIABLE, "").env(FALSE_VARIABLE, "false");
        self.run(command, question)
    }

    fn run(&self, mut command: Command, question: Question) -> Answer<Option<Vec<u8>>> {
        let Question { arguments, input, may_say_no, may_stop_early, is_enough } = question;
        let purpose = arguments.first().copied().unwrap_or_default();
        let never = &mut |_: &[u8]| false;
        let output =
            self.runner.run(command.args(arguments), purpose, input.into_bytes(), is_enough.unwrap_or(never))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let complaint = stderr.lines().find(|line| !line.trim().is_empty() && !line.starts_with("warning:"));
        match (output.code, complaint) {
            (Some(0), _) => Ok(Some(output.stdout)),
            (Some(128), _) if may_stop_early => Ok(Some(output.stdout)),
            (Some(1), None) if may_say_no => Ok(None),
            (_, Some(complaint)) => Err(self.fail(complaint.trim_start_matches("fatal: "))),
            (Some(code), None) => Err(self.fail(&format!("`git {purpose}` failed with exit code {code}"))),
            (None, None) => Err(self.fail(&format!("`git {purpose}` was killed"))),
        }
    }

    pub(super) fn text(&self, arguments: &[&str]) -> Answer<String> {
        self.text_for(arguments, String::new())
    }

    pub(super) fn text_for(&self, arguments: &[&str], input: String) -> Answer<String> {
        let output = self.ask(Question { arguments, input, ..Question::default() })?;
        Ok(String::from_utf8_lossy(&output.unwrap_or_default()).into_owned())
    }

    pub(super) fn text_or_no(&self, arguments: &[&str], input: String) -> Answer<Option<String>> {
        let output = self.ask(Question { arguments, input, may_say_no: true, ..Question::default() })?;
        Ok(output.map(|output| String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned()))
    }
}

/// A pathspec that means this path and nothing else.
pub(super) fn literal(path: &str) -> String {
    format!(":(literal){path}")
}
