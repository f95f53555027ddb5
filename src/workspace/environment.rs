//! The environment, read once and passed in.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};

use super::{Caller, absolute};

#[derive(Clone, Debug)]
pub struct Environment {
    pub current_folder: PathBuf,
    pub home: Option<PathBuf>,
    /// Where briefings live.
    pub handoffs: Option<PathBuf>,
    pub gstack_home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub state_home: Option<PathBuf>,
    /// Finds the user's own list of what git ignores. Called on need, since it reads files.
    pub global_ignore_file: fn() -> Option<PathBuf>,
    /// For the variables that only one agent's adapter needs.
    pub variable: fn(&str) -> Option<OsString>,
    pub caller: Caller,
    /// What tells this terminal from others, if anything does.
    pub terminal: Option<String>,
    /// The same, as far as other tools that write briefings can tell.
    pub terminal_for_others: Option<String>,
}

impl Environment {
    pub fn from_process() -> Self {
        let real = env::current_dir().unwrap_or_default();
        let variable = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = env::home_dir().filter(|home| home.is_absolute());
        let under_home = |path: &str| home.as_ref().map(|home| home.join(path));
        let xdg = Xdg::new().ok();
        let first_set =
            |names: &[&str]| names.iter().find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()));
        let terminal_for_others = first_set(&["CMUX_SURFACE_ID", "TERM_SESSION_ID"]);
        let mut environment = Self {
            handoffs: under_home(".claude/handoffs"),
            gstack_home: under_home(".gstack"),
            config_home: xdg.as_ref().map(Xdg::config_dir).filter(|folder| folder.is_absolute()),
            state_home: xdg.as_ref().and_then(Xdg::state_dir).filter(|folder| folder.is_absolute()),
            global_ignore_file: ignore::gitignore::gitconfig_excludes_path,
            variable: |name| env::var_os(name).filter(|value| !value.is_empty()),
            caller: Caller::from_process(),
            terminal: terminal_for_others.clone().or_else(|| first_set(&["TMUX_PANE", "WT_SESSION"])),
            terminal_for_others,
            current_folder: real,
            home,
        };
        if let Some(home) = variable("GSTACK_HOME") {
            environment.gstack_home = Some(environment.resolve(&home));
        }
        if let Some(handoffs) = variable("HANDOFFS") {
            environment.handoffs = Some(environment.resolve(&handoffs));
        }
        environment
    }

    /// A path that the user gave, made absolute.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        absolute(&self.current_folder, &self.expand_home(path))
    }

    pub fn expand_home(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        }
    }

    /// The home folder, `/`, or one between them: too big to scan, and no project.
    pub fn is_too_wide(&self, folder: &Path) -> bool {
        folder.parent().is_none() || self.home.as_ref().is_some_and(|home| home.starts_with(folder))
    }

    pub fn is_in_handoffs(&self, path: &Path) -> bool {
        let holds = |handoffs: &PathBuf| {
            path.starts_with(handoffs) || dunce::canonicalize(handoffs).is_ok_and(|real| path.starts_with(real))
        };
        self.handoffs.as_ref().is_some_and(holds)
    }

    /// A path for people: from the current folder if it lies below it.
    pub fn display(&self, path: &Path) -> String {
        super::relative(&self.current_folder, path)
            .filter(|short| !short.is_empty())
            .unwrap_or_else(|| path.display().to_string())
    }
}
