//! A hook's input. The agents differ in little but their names for things, so one reader serves all.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::text::fingerprint;

/// Values of the wrong type count as absent, like unknown fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub hook_event_name: String,
    pub session_id: Value,
    pub cwd: Value,
    pub source: Value,
    pub stop_hook_active: Value,
    tool_name: Value,
    tool_use_id: Value,
    tool_input: Value,
    #[serde(alias = "tool_result")]
    tool_response: Value,
}

const WRITING_TOOLS: &[&str] = &["write", "edit", "create", "replace", "insert", "patch"];
const PATCH_MARKS: &[&str] = &["*** Add File:", "*** Update File:", "*** Move to:"];

impl Event {
    pub fn parse(input: &[u8]) -> Option<Self> {
        serde_json::from_str(&encoding_rs::UTF_8.decode(input).0).ok()
    }

    /// The same for each installation that hears of this event.
    pub fn identity(&self, agent: &str) -> String {
        let Self { hook_event_name, session_id, source, stop_hook_active, tool_input, tool_use_id, .. } = self;
        fingerprint(
            format!("{agent} {hook_event_name} {session_id} {source} {stop_hook_active} {tool_use_id} {tool_input}")
                .as_bytes(),
        )
    }

    fn tool(&self) -> String {
        self.tool_name.as_str().unwrap_or_default().to_lowercase()
    }

    fn input<'a>(&'a self, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
        keys.iter().filter_map(|key| self.tool_input.get(key)?.as_str())
    }

    fn is_a_writing_tool(&self) -> bool {
        let tool = self.tool();
        WRITING_TOOLS.iter().any(|word| tool.contains(word))
    }

    /// As the tool was given them, so perhaps relative.
    pub fn written_paths(&self) -> Vec<&str> {
        let patches = self.input(&["command", "input", "patch", "patchText"]).chain(self.tool_input.as_str());
        let named = |line| PATCH_MARKS.iter().find_map(|mark| str::strip_prefix(line, mark)).map(str::trim);
        let mut paths: Vec<&str> = patches.flat_map(str::lines).filter_map(named).collect();
        if self.hook_event_name.ends_with("Failure") {
            return Vec::new();
        } else if self.is_a_writing_tool() || self.tool().is_empty() {
            paths.extend(self.input(&["file_path", "filePath", "path"]));
        }
        paths
    }

    pub fn shell_command(&self) -> Option<Cow<'_, str>> {
        if self.is_a_writing_tool() {
            return None;
        }
        match self.tool_input.get("command").or_else(|| self.tool_input.get("cmd"))? {
            Value::String(command) => Some(command.into()),
            Value::Array(words) => Some(words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").into()),
            _ => None,
        }
    }

    /// The input and the output of a call that saved or resumed, through MCP or our command line.
    pub fn use_of_ours(&self) -> Option<String> {
        let call = match self.shell_command() {
            Some(line) => line.split_once("checkpoint-lsp")?.1.to_owned(),
            None => self.tool().split_once("checkpoint")?.1.to_owned(),
        };
        let is_use = ["save", "resume"].iter().any(|word| call.contains(word));
        is_use.then(|| format!("{} {}", self.tool_input, self.tool_response))
    }
}
