//! The tools: what each is for, and which keys of its request an agent may set.

use std::path::{Path, PathBuf};

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema, schema_for};
use serde_json::{Value, json};

use super::calls::{self, Answer, Call};
use super::roots::Roots;
use crate::app::{ListRequest, RecoverRequest, ResumeRequest, SaveRequest, SearchRequest};
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::handoff::Project;
use crate::rules;
use crate::syntax::date::DateTime;
use crate::workspace::{Environment, Error, Result, Workspace, is_task_of};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    request: fn() -> Schema,
    /// Besides `path`. All others are refused, so that none can stop a server, force a write or show private notes.
    keys: &'static [&'static str],
    required: &'static [&'static str],
    writes: bool,
    run: fn(&Call) -> Result<Answer>,
}

fn schema<Request: JsonSchema>() -> Schema {
    schema_for!(Request)
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "resume",
        description: "Take over from an earlier session: the goal, state, constraints, decisions and next steps of the project's current checkpoint, and what has changed in the repository since.",
        request: schema::<ResumeRequest>,
        keys: &["name", "format", "yes"],
        required: &[],
        writes: false,
        run: calls::resume,
    },
    Tool {
        name: "save",
        description: "Save unfinished work for the next session, in the checkpoint that you resumed or saved last, or else the project's current one. `state` and `test` replace what it said. Steps, blockers, decisions, constraints, debt, files and plans are added, and stay until you end them with `done`, `drop` or `resolve`; so end each that no longer holds. In a .checkpoint a `note` is private, and no successor sees it. For other work, give a new `topic` and `goal`; the task before it stays open. Answers with the steps that are still open, what it took out, and the findings to repair.",
        request: schema::<SaveRequest>,
        keys: &[
            "goal",
            "state",
            "test",
            "done",
            "first",
            "next",
            "blocked",
            "decision",
            "constraint",
            "debt",
            "file",
            "plan",
            "drop",
            "resolve",
            "note",
            "add",
            "replace",
            "topic",
            "format",
            "agent",
            "status",
        ],
        required: &[],
        writes: true,
        run: calls::save,
    },
    Tool {
        name: "check",
        description: "Find what would mislead the next session in a checkpoint, or in all of a project's: placeholders, TBDs, dead paths, secrets and more.",
        request: schema::<()>,
        keys: &[],
        required: &[],
        writes: false,
        run: calls::check,
    },
    Tool {
        name: "list",
        description: "List the project's checkpoints, newest first.",
        request: schema::<ListRequest>,
        keys: &["words", "limit", "worktrees"],
        required: &[],
        writes: false,
        run: calls::list,
    },
    Tool {
        name: "search",
        description: "Find text in the project's checkpoints, earlier ones too.",
        request: schema::<SearchRequest>,
        keys: &["text"],
        required: &["text"],
        writes: false,
        run: calls::search,
    },
    Tool {
        name: "recover",
        description: "Tell what an earlier session was doing that ended without saving, from its agent's log: the user's requests, its last message, commands and files. That conversation is private, so call this only once the user has agreed.",
        request: schema::<RecoverRequest>,
        keys: &["id", "list"],
        required: &[],
        writes: false,
        run: calls::recover,
    },
];

/// Some models take no more of a schema than this, and no list of types.
fn plain(property: &Value) -> Value {
    let mut members = property.as_object().cloned().unwrap_or_default();
    members.retain(|key, _| ["type", "items", "description"].contains(&key.as_str()));
    if let Some(first) = property.pointer("/type/0") {
        members.insert("type".to_owned(), first.clone());
    }
    members.into()
}

impl Tool {
    pub fn described(&self) -> rmcp::model::Tool {
        let request = (self.request)();
        let property = |key: &&str| Some(((*key).to_owned(), plain(request.pointer(&format!("/properties/{key}"))?)));
        let mut properties: JsonObject = self.keys.iter().filter_map(property).collect();
        let about_path = "The project's folder, or one checkpoint. By default, the folder that you work in.";
        properties.insert("path".to_owned(), json!({ "type": "string", "description": about_path }));
        let schema = [("type", json!("object")), ("properties", properties.into()), ("required", json!(self.required))];
        let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        // In MCP's terms, a tool is destructive unless it only adds.
        let hints = ToolAnnotations::new().read_only(!self.writes).destructive(self.writes).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(hints)
    }

    pub fn call(
        &self,
        mut arguments: JsonObject,
        mut environment: Environment,
        roots: &Roots,
        now: DateTime,
    ) -> Result<Answer> {
        arguments.retain(|_, value| !value.is_null());
        let path = match arguments.remove("path") {
            Some(Value::String(path)) if !path.trim().is_empty() => Some(PathBuf::from(path)),
            Some(Value::String(_)) | None => None,
            Some(_) => return Err(Error::Refused("`path` must be a text".into())),
        };
        if let Some(key) = arguments.keys().find(|key| !self.keys.contains(&key.as_str())) {
            let known = [self.keys, &["path"]].concat().join(", ");
            return Err(Error::Refused(format!(
                "there is no parameter `{key}`, so nothing was done; there are: {known}"
            )));
        }
        if let Some(key) = self.required.iter().find(|key| !arguments.contains_key(**key)) {
            return Err(Error::Refused(format!("the parameter `{key}` is missing")));
        }
        if let Some(root) = roots.instead_of(&environment.current_folder) {
            environment.current_folder = root;
        } else if is_plugin_folder(&environment.current_folder) {
            match (environment.variable)("CLAUDE_PROJECT_DIR") {
                Some(folder) => environment.current_folder = folder.into(),
                None if path.as_ref().is_some_and(|path| path.is_absolute()) => {}
                None => {
                    return Err(Error::Refused(
                        "the server does not know the project; give its absolute `path`".into(),
                    ));
                }
            }
        }
        let path = environment.resolve(&path.unwrap_or_default());
        let is_folder = path.metadata().map_err(|error| Error::io("use", &path, &error))?.is_dir();
        let file = (!is_folder).then(|| path.clone());
        // A briefing and a task that was set aside lie outside the worktree that they are about.
        if is_folder || !(environment.is_in_handoffs(&path) || is_task_of(&path, &environment.current_folder)) {
            environment.current_folder = if is_folder { &path } else { path.parent().unwrap_or(&path) }.to_owned();
        }
        if self.writes {
            roots.refuse_outside(&environment.current_folder)?;
        }
        let workspace = Workspace::new(environment, rules::rule_ids());
        let (folder, evidence) =
            (&workspace.environment.current_folder, Evidence::new(Runner::new(true)).without_trackers());
        workspace.set_folders(vec![workspace.root_for(folder)]);
        (self.run)(&Call { project: &Project::at(&workspace, &evidence, folder, now), file, arguments })
    }
}

/// One agent starts a plugin's server there, and a save would land in the plugin.
fn is_plugin_folder(folder: &Path) -> bool {
    let manifest = std::fs::read_to_string(folder.join(".claude-plugin/plugin.json"));
    manifest.is_ok_and(|manifest| manifest.contains("\"checkpoint-lsp\""))
}
