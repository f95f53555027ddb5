//! `doctor`: whether all that the agents depend on is in place, and what to do if not.

use std::path::{Path, PathBuf};

use chrono::Local;
use serde::Serialize;

use super::installed::{
    as_it_exists, has_hook, has_plugin, is_found, last_run_name, on_path, own_command, read, setting,
};
use super::settings::{PROGRAM, has_server, json_value};
use super::table::{AGENTS, Agent, HookStyle, Moment, Place};
use crate::app::{self, CurrentRequest, CurrentStatus};
use crate::formats::Level;
use crate::handoff::Project;
use crate::syntax::date::{DateTime, age};
use crate::text::count;
use crate::workspace::{real_path, repository_of, serialize};

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
    /// Every problem has one.
    pub remedy: Option<String>,
}

#[derive(Serialize)]
pub struct AgentState {
    pub name: &'static str,
    pub found: bool,
    pub hooks: bool,
    pub mcp: bool,
    pub skill: bool,
    /// In this worktree.
    #[serde(serialize_with = "serialize::optional_time")]
    pub last_run: Option<DateTime>,
}

#[derive(Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    pub agents: Vec<AgentState>,
    pub warnings: Vec<String>,
}

/// What is so, or what is wrong and its remedy.
type Verdict = Result<String, (String, String)>;

fn problem(detail: impl ToString, remedy: impl ToString) -> Verdict {
    Err((detail.to_string(), remedy.to_string()))
}

pub fn doctor(project: &Project) -> Diagnosis {
    let root = repository_of(&project.folder).unwrap_or_else(|| project.root.clone());
    let mut verdicts = vec![
        ("binary", binary(project)),
        ("git", git(project)),
        ("configuration", configuration(project)),
        ("state", state_folder(project)),
        ("checkpoint", checkpoint(project)),
    ];
    let mut agents = Vec::new();
    for agent in AGENTS {
        let state = agent_state(project, &root, agent);
        verdicts.push((agent.name, agent_verdict(project, &root, agent, &state)));
        agents.push(state);
    }
    let check = |(name, verdict)| match verdict {
        Ok(detail) => Check { name, ok: true, detail, remedy: None },
        Err((detail, remedy)) => Check { name, ok: false, detail, remedy: Some(remedy) },
    };
    Diagnosis { checks: verdicts.into_iter().map(check).collect(), agents, warnings: Vec::new() }
}

fn binary(project: &Project) -> Verdict {
    let own = std::env::current_exe().unwrap_or_default();
    let remedy = format!("put {} first on PATH", own.parent().unwrap_or(&own).display());
    match on_path(PROGRAM, &project.workspace.environment) {
        None => problem(format!("`{PROGRAM}` is not on PATH, where the agents look for it"), remedy),
        // It may be a package manager's launcher for this very one.
        Some(found) if real_path(&found).ok() != real_path(&own).ok() => {
            Ok(format!("{} is on PATH, and this is {}", found.display(), own.display()))
        }
        Some(found) => Ok(format!("{}, version {}", found.display(), env!("CARGO_PKG_VERSION"))),
    }
}

fn git(project: &Project) -> Verdict {
    if on_path("git", &project.workspace.environment).is_none() {
        return problem("it is not on PATH, so what has changed cannot be told", "install git 2.31 or later");
    }
    let Some(repository) = project.repository() else {
        return Ok("this folder is in no repository, so what has changed cannot be told".to_owned());
    };
    match repository.status().and(repository.head()) {
        Ok(head) => {
            Ok(head.branch.as_ref().map_or("it answers".to_owned(), |branch| format!("on the branch {branch}")))
        }
        Err(failure) => problem(failure, "run `git status` here, and repair what it reports"),
    }
}

fn configuration(project: &Project) -> Verdict {
    match project.workspace.locate(&project.root.join(".checkpoint")).config_error() {
        Some(error) => problem(error, "correct that line; until then, hooks and editors use the defaults"),
        None => Ok("it has no mistake".to_owned()),
    }
}

fn state_folder(project: &Project) -> Verdict {
    let remedy = "make it writable, or set XDG_STATE_HOME to a folder that is";
    let Ok(store) = project.workspace.store(&project.root) else { return problem("there is none", "set HOME") };
    match store.try_writing(&project.root.join(".checkpoint")) {
        Ok(folder) => Ok(folder.display().to_string()),
        Err(error) => problem(error, remedy),
    }
}

fn checkpoint(project: &Project) -> Verdict {
    let current = match app::current(project, &CurrentRequest::default()) {
        Ok(current) => current,
        Err(error) => return problem(error, "repair that, and run `checkpoint-lsp resume`"),
    };
    let Some(file) = &current.file else {
        return Ok(if current.candidates.is_empty() { "there is none yet" } else { "there are several" }.to_owned());
    };
    let path = project.workspace.environment.display(file.path());
    let errors = project.findings(file).iter().filter(|finding| finding.level == Level::Error).count();
    if current.status == CurrentStatus::DeprecatedSchema {
        return problem(format!("{path} is not in the current schema"), "run `checkpoint-lsp migrate`");
    } else if errors > 0 {
        return problem(format!("{path} has {}", count(errors, "error")), "run `checkpoint-lsp check --current`");
    }
    let written = project.evidence.date(file, project.now).time.map(|time| format!(", {}", age(time, project.now)));
    Ok(format!("{path} ({}{})", file.format().id, written.unwrap_or_default()))
}

/// The project's file and the user's.
fn paths(project: &Project, root: &Path, agent: &Agent, place: &Place) -> Vec<PathBuf> {
    let of_user = agent.of_user(place, &project.workspace.environment);
    [agent.root_of(place, root).join(place.project)].into_iter().chain(of_user).map(as_it_exists).collect()
}

fn agent_state(project: &Project, root: &Path, agent: &Agent) -> AgentState {
    let mut hooks = paths(project, root, agent, &agent.hooks.0);
    hooks.extend(agent.personal_hooks.map(|path| root.join(path)));
    let mut needed = agent.events.iter().filter(|(moment, _)| *moment != Moment::Stop);
    let servers = paths(project, root, agent, &agent.server.0);
    let ran = project.workspace.session_folder(root).and_then(|folder| folder.modified(&last_run_name(agent)));
    let environment = &project.workspace.environment;
    let has_plugin = has_plugin(agent, root, environment);
    AgentState {
        name: agent.name,
        found: is_found(agent, root, environment),
        hooks: has_plugin || needed.all(|(_, event)| hooks.iter().any(|path| has_hook(path, event))),
        mcp: has_plugin
            || servers.iter().filter_map(|path| read(path)).any(|text| has_server(&text, agent.server.1) == Ok(true)),
        skill: has_plugin || paths(project, root, agent, &agent.skill).iter().any(|path| path.is_file()),
        last_run: ran.map(|time| chrono::DateTime::<Local>::from(time).fixed_offset()),
    }
}

fn unreadable_settings(project: &Project, root: &Path, agent: &Agent) -> Option<String> {
    let hooks =
        if agent.hooks.1 == HookStyle::Script { Vec::new() } else { paths(project, root, agent, &agent.hooks.0) };
    let of_hooks = hooks.into_iter().filter_map(|path| Some((json_value(&read(&path)?).err()?, path)));
    let servers = paths(project, root, agent, &agent.server.0).into_iter();
    let of_servers = servers.filter_map(|path| Some((has_server(&read(&path)?, agent.server.1).err()?, path)));
    let (cause, path) = of_hooks.chain(of_servers).next()?;
    Some(format!("{}: {cause}", project.workspace.environment.display(&path)))
}

fn agent_verdict(project: &Project, root: &Path, agent: &Agent, state: &AgentState) -> Verdict {
    let setup = format!("run `checkpoint-lsp setup {}`", agent.name);
    if !state.found && !state.hooks {
        return Ok("it was not found".to_owned());
    }
    if let Some(cause) = unreadable_settings(project, root, agent) {
        return problem(cause, format!("repair that file, and {setup}"));
    }
    let environment = &project.workspace.environment;
    if let Some((_, path)) = setting(agent, root, environment, "/disableAllHooks").filter(|(value, _)| *value == true) {
        return problem("all hooks are switched off", format!("remove `disableAllHooks` from {}", path.display()));
    }
    let has_command = state.skill || own_command(agent, root, environment).is_some();
    let parts = [(state.hooks, "the hooks"), (state.mcp, "the MCP server"), (has_command, "the skill")];
    let missing: Vec<&str> = parts.into_iter().filter(|(is_there, _)| !is_there).map(|(_, part)| part).collect();
    match state.last_run.map(|time| age(time, project.now)) {
        Some(ran) if missing.is_empty() => Ok(format!("set up; its hooks last ran {ran}")),
        Some(ran) if missing.len() == parts.len() => Ok(format!("its hooks last ran {ran}, as from a plugin")),
        _ if !missing.is_empty() => problem(format!("not installed: {}", missing.join(", ")), setup),
        _ => {
            let remedy = agent.approval.map_or_else(|| format!("start `{}` here", agent.name), str::to_owned);
            problem("set up, but its hooks have not run in this worktree", remedy)
        }
    }
}
