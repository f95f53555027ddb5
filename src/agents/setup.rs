//! `setup`: installs the hooks, the skill and the MCP server, or takes them out. Nothing is written until all can be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::installed::{as_it_exists, has_hook, has_plugin, is_found, on_path, own_command};
use super::parts;
use super::settings::{self, Edited, PROGRAM};
use super::table::{AGENTS, Agent, HookStyle, Moment, Place};
use crate::handoff::Project;
use crate::text::{Encoding, decode};
use crate::workspace::{Cause, Error, Result, Stored, real_path, refuse_invalid, repository_of, serialize};

pub struct SetupRequest {
    /// With none, those that are found.
    pub agents: Vec<String>,
    pub is_for_user: bool,
    pub is_preview: bool,
    pub removes: bool,
    pub reminds: bool,
}

#[derive(Serialize)]
pub struct ChangedFile {
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    /// `created`, `updated` or `removed`.
    pub action: &'static str,
    /// Such as "Codex: hooks".
    pub parts: Vec<String>,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
}

#[derive(Default, Serialize)]
pub struct SetupResult {
    pub agents: Vec<&'static str>,
    pub changes: Vec<ChangedFile>,
    /// What the user must still agree to, in each agent.
    pub approvals: Vec<String>,
    pub warnings: Vec<String>,
}

/// A file as it is, and as it is to be.
struct Planned {
    path: PathBuf,
    bound: PathBuf,
    stored: Stored,
    encoding: Encoding,
    before: String,
    after: String,
    parts: Vec<String>,
}

struct Plan<'a> {
    project: &'a Project<'a>,
    request: &'a SetupRequest,
    root: PathBuf,
    /// By where each really lies, since a link may give one file two names.
    files: BTreeMap<PathBuf, Planned>,
    warnings: Vec<String>,
}

pub fn setup(project: &Project, request: &SetupRequest) -> Result<SetupResult> {
    let environment = &project.workspace.environment;
    let root = repository_of(&project.folder).unwrap_or_else(|| project.root.clone());
    if !request.is_for_user && environment.is_too_wide(&root) {
        return Err(Error::Refused("this folder is no project; go to one, or pass --user".into()));
    }
    let named = request.agents.iter().map(|name| Agent::named(name).map(|agent| agent.name));
    let named: Vec<&str> = named.collect::<Result<_>>()?;
    let is_chosen = |agent: &&Agent| {
        if named.is_empty() {
            request.removes || is_found(agent, &root, environment)
        } else {
            named.contains(&agent.name)
        }
    };
    let (chosen, others): (Vec<&Agent>, Vec<&Agent>) = AGENTS.iter().partition(is_chosen);

    let mut plan = Plan { project, request, root, files: BTreeMap::new(), warnings: Vec::new() };
    for agent in &chosen {
        if request.removes { plan.remove(agent, &others) } else { plan.install(agent) }?;
    }
    let mut result = SetupResult { agents: chosen.iter().map(|agent| agent.name).collect(), ..SetupResult::default() };
    if !request.removes && !chosen.is_empty() {
        let approval = |agent: &&Agent| Some(format!("{}: {}", agent.title, agent.approval?));
        result.approvals = chosen.iter().filter_map(approval).collect();
        if on_path(PROGRAM, environment).is_none() {
            plan.warnings.push(format!("`{PROGRAM}` is not on PATH, where the agents will look for it"));
        }
    }
    for planned in plan.files.into_values().filter(|planned| planned.before != planned.after) {
        result.changes.push(carry_out(project, request, planned)?);
    }
    result.warnings = plan.warnings;
    Ok(result)
}

fn real(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

/// Such a file is the team's, and only a commit should delete it.
fn is_tracked(project: &Project, path: &Path) -> bool {
    let repository = path.parent().and_then(|folder| project.evidence.repository(folder));
    repository.is_some_and(|repository| {
        repository.name_of(path).is_some_and(|name| repository.git.is_tracked(&name) == Ok(true))
    })
}

fn carry_out(project: &Project, request: &SetupRequest, planned: Planned) -> Result<ChangedFile> {
    let path = planned.path;
    let is_removed =
        request.removes && settings::is_empty(&planned.after) && !path.is_symlink() && !is_tracked(project, &path);
    let action = match planned.stored.bytes() {
        None => "created",
        Some(_) if is_removed => "removed",
        Some(_) => "updated",
    };
    let mut backup = None;
    if !request.is_preview && is_removed {
        backup = project.workspace.remove(&planned.bound, &path, &planned.stored)?.backup;
    } else if !request.is_preview {
        let bytes = planned.encoding.encode(&planned.after).map_err(|cause| Error::file("write", &path, cause))?;
        backup = project.workspace.write(&planned.bound, &path, &planned.stored, &bytes, Cause::Saved)?.backup;
    }
    Ok(ChangedFile { path, action, parts: planned.parts, backup })
}

impl Plan<'_> {
    fn path(&self, agent: &Agent, place: &Place) -> Result<PathBuf> {
        if !self.request.is_for_user {
            return Ok(as_it_exists(agent.root_of(place, &self.root).join(place.project)));
        }
        let path = agent.of_user(place, &self.project.workspace.environment).map(as_it_exists);
        path.ok_or_else(|| Error::Refused("there is no home folder; set HOME".into()))
    }

    fn read(&self, root: &Path, path: &Path) -> Result<Planned> {
        // The user's own links may lead anywhere, and a project's only within it.
        let real = real(path);
        let bound = if self.request.is_for_user { real.parent().unwrap_or(&real) } else { root }.to_owned();
        let stored = self.project.workspace.stored(&bound, path)?;
        let bytes = stored.bytes().unwrap_or_default();
        let (before, encoding) = decode(bytes).map_err(|cause| Error::NotText(path.to_owned(), cause))?;
        refuse_invalid("edit", path, encoding)?;
        Ok(Planned { path: path.to_owned(), bound, stored, encoding, after: before.clone(), before, parts: Vec::new() })
    }

    fn edit(&mut self, place: &Place, agent: &Agent, part: &str, edit: impl FnOnce(&str) -> Edited) -> Result<()> {
        let path = self.path(agent, place)?;
        let mut planned =
            self.files.remove(&real(&path)).map_or_else(|| self.read(&agent.root_of(place, &self.root), &path), Ok)?;
        let refused = |cause| Error::file("edit", &path, format!("{cause}; nothing was changed"));
        let after = edit(&planned.after).map_err(refused)?;
        if after != planned.after {
            if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(refused("it is read-only".to_owned()));
            }
            planned.parts.push(format!("{}: {part}", agent.title));
            planned.after = after;
        }
        self.files.insert(real(&path), planned);
        Ok(())
    }

    /// Writes a whole file, or with no text removes it, unless it is the user's own.
    fn replace(&mut self, place: &Place, agent: &Agent, part: &str, text: impl FnOnce(&str) -> String) -> Result<()> {
        let path = self.path(agent, place)?;
        let stays = self.request.removes && is_tracked(self.project, &path);
        let mut why_left = None;
        self.edit(place, agent, part, |old| {
            why_left = match old.trim() {
                "" => None,
                _ if !old.contains(parts::MARK) => Some("is your own"),
                _ if *place == agent.skill && parts::is_edited_skill(old) => Some("has been edited"),
                _ => stays.then_some("is tracked by git"),
            };
            let new = if why_left.is_some() { old.to_owned() } else { text(old) };
            // Git may have changed its line ends.
            Ok(if old.lines().eq(new.lines()) { old.to_owned() } else { new })
        })?;
        let path = self.project.workspace.environment.display(&path);
        let warning = why_left.map(|why| format!("{path} {why}, and was left as it is"));
        self.warnings.extend(warning.filter(|warning| !self.warnings.contains(warning)));
        Ok(())
    }

    fn install(&mut self, agent: &Agent) -> Result<()> {
        let SetupRequest { is_for_user, reminds, .. } = *self.request;
        if has_plugin(agent, &self.root, &self.project.workspace.environment) {
            self.warnings
                .push(format!("{}: our plugin is enabled too, and now repeats the skill and the server", agent.title));
        }
        let (place, style) = &agent.hooks;
        if *style == HookStyle::Script {
            self.replace(place, agent, "hooks", |old| {
                parts::script(is_for_user, reminds || parts::script_reminds(old))
            })?;
        } else {
            let personal = agent.personal_hooks.map(|path| self.root.join(path));
            let is_wanted = |(moment, event): &(Moment, &str)| {
                (reminds || *moment != Moment::Stop)
                    && (is_for_user || personal.as_ref().is_none_or(|path| !has_hook(path, event)))
            };
            let events: Vec<(Moment, &str)> = agent.events.iter().copied().filter(is_wanted).collect();
            let command = format!("{PROGRAM} hook --agent {}{}", agent.name, if is_for_user { " --user" } else { "" });
            self.edit(place, agent, "hooks", |text| settings::with_hooks(text, agent, &command, &events))?;
        }
        self.edit(&agent.server.0, agent, "MCP server", |text| settings::with_server(text, agent.server.1))?;
        let environment = &self.project.workspace.environment;
        if let Some(own) = own_command(agent, &self.root, environment) {
            let own = environment.display(&own);
            self.warnings
                .push(format!("{}: the skill was not installed, since it would hide your own {own}", agent.title));
            return Ok(());
        }
        self.replace(&agent.skill, agent, "skill", |_| parts::SKILL.to_owned())
    }

    /// What one of the `others` shares with it stays.
    fn remove(&mut self, agent: &Agent, others: &[&Agent]) -> Result<()> {
        let mut shared = Vec::new();
        for other in others {
            let hooks = self.path(other, &other.hooks.0)?;
            if other.events.iter().any(|(_, event)| has_hook(&hooks, event)) {
                shared.extend([real(&self.path(other, &other.server.0)?), real(&self.path(other, &other.skill)?)]);
            }
        }
        if agent.hooks.1 == HookStyle::Script {
            self.replace(&agent.hooks.0, agent, "hooks", |_| String::new())?;
        } else {
            self.edit(&agent.hooks.0, agent, "hooks", |text| settings::without_hooks(text, agent))?;
        }
        if !shared.contains(&real(&self.path(agent, &agent.server.0)?)) {
            self.edit(&agent.server.0, agent, "MCP server", |text| settings::without_server(text, agent.server.1))?;
        }
        if !shared.contains(&real(&self.path(agent, &agent.skill)?)) {
            self.replace(&agent.skill, agent, "skill", |_| String::new())?;
        }
        Ok(())
    }
}
