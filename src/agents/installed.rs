//! Which agents are on this machine, and what of ours they have.

use std::path::{Path, PathBuf};

use super::parts;
use super::settings::{json_value, runs_our_hook};
use super::table::{Agent, Place};
use crate::workspace::{Environment, decoded, read_limited};

pub fn read(path: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let file = if path.is_file() { std::fs::File::open(path).ok()? } else { return None };
    Some(decoded(&read_limited(file, 0, path).ok()?, path).ok()?.0)
}

/// Whether the file at `path` has our hook called for an event.
pub fn has_hook(path: &Path, event: &str) -> bool {
    let Some(text) = read(path) else { return false };
    if path.extension().is_some_and(|extension| extension == "js") {
        return text.contains("checkpoint-lsp") && (event != "Stop" || parts::script_reminds(&text));
    }
    json_value(&text).is_ok_and(|settings| settings.pointer(&format!("/hooks/{event}")).is_some_and(runs_our_hook))
}

/// The record whose time is that of an agent's last event.
pub fn last_run_name(agent: &Agent) -> String {
    format!("ran-{}", agent.name)
}

pub fn on_path(program: &str, environment: &Environment) -> Option<PathBuf> {
    which::which_in(program, (environment.variable)("PATH"), &environment.current_folder).ok()
}

/// By its program, or by its folder in the project or the home folder.
pub fn is_found(agent: &Agent, root: &Path, environment: &Environment) -> bool {
    let folder = format!(".{}", agent.name);
    // We keep briefings in `~/.claude` ourselves, so that alone proves nothing.
    let has_settings = |folder: PathBuf| {
        folder.read_dir().is_ok_and(|entries| entries.flatten().any(|entry| entry.file_name() != "handoffs"))
    };
    let is_there = |place: &Place| agent.of_user(place, environment).is_some_and(|path| path.exists());
    on_path(agent.name, environment).is_some()
        || has_settings(root.join(&folder))
        || environment.home.as_ref().is_some_and(|home| has_settings(home.join(&folder)))
        || root.join(agent.hooks.0.project).exists()
        || (agent.server.0.project.contains(agent.name) && root.join(agent.server.0.project).exists())
        || is_there(&agent.hooks.0)
        || is_there(&agent.server.0)
}

/// OpenCode's settings may end in `.jsonc` instead.
pub fn as_it_exists(path: PathBuf) -> PathBuf {
    let with_comments = path.with_extension("jsonc");
    if path.ends_with("opencode.json") && with_comments.exists() { with_comments } else { path }
}

/// The user's own `/checkpoint`, if there is one.
pub fn own_command(agent: &Agent, root: &Path, environment: &Environment) -> Option<PathBuf> {
    let place = agent.own_command?;
    let own_skill = agent
        .of_user(&agent.skill, environment)
        .filter(|path| read(path).is_some_and(|text| !text.contains(parts::MARK)));
    [root.join(place.project)]
        .into_iter()
        .chain(agent.of_user(&place, environment))
        .find(|path| path.exists())
        .or(own_skill)
}

/// A setting from the files that hold the agent's hooks, the most personal first.
pub fn setting(
    agent: &Agent,
    root: &Path,
    environment: &Environment,
    pointer: &str,
) -> Option<(serde_json::Value, PathBuf)> {
    let in_project = agent.personal_hooks.into_iter().chain([agent.hooks.0.project]).map(|path| root.join(path));
    let mut paths = in_project.chain(agent.of_user(&agent.hooks.0, environment));
    paths.find_map(|path| Some((json_value(&read(&path)?).ok()?.pointer(pointer)?.clone(), path)))
}

pub fn has_plugin(agent: &Agent, root: &Path, environment: &Environment) -> bool {
    setting(agent, root, environment, "/enabledPlugins/checkpoint-lsp@checkpoint-lsp")
        .is_some_and(|(value, _)| value == true)
}
