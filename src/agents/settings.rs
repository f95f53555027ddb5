//! Our entries in an agent's settings. Every other setting, comment and blank stays as it is.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::table::{Agent, HookStyle, Moment, ServerStyle};
use crate::text::{line_ending, with_line_ending};

pub const PROGRAM: &str = "checkpoint-lsp";
/// The second serves where another server has the first.
const SERVER_NAMES: [&str; 2] = ["checkpoint", PROGRAM];

const PASSED_VARIABLES: [&str; 12] = [
    "HANDOFFS",
    "GSTACK_HOME",
    "XDG_STATE_HOME",
    "XDG_CONFIG_HOME",
    "CMUX_SURFACE_ID",
    "TERM_SESSION_ID",
    "TMUX_PANE",
    "XDG_DATA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
];

/// The new text, or why the file cannot be edited.
pub type Edited = Result<String, String>;

fn parse(text: &str) -> Result<CstRootNode, String> {
    // Comments and trailing commas are in use; what no agent would read is refused.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|error| format!("it is not valid JSON: {error}"))
}

pub fn json_value(text: &str) -> Result<Value, String> {
    Ok(parse(text)?.value().and_then(|node| node.to_serde_value()).unwrap_or_default())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(members) => CstInputValue::Array(members.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    parent.object_value_or_create(key).ok_or_else(|| format!("its `{key}` is not an object"))
}

fn top(root: &CstRootNode) -> Result<CstObject, String> {
    root.object_value_or_create().ok_or_else(|| "it is not a JSON object".to_owned())
}

fn is_our_program(program: &str) -> bool {
    program.rsplit(['/', '\\']).next().is_some_and(|name| name.trim_end_matches(".exe") == PROGRAM)
}

/// Whether any command in `value` runs our hook, if only as a part of the user's own.
pub fn runs_our_hook(value: &Value) -> bool {
    match value {
        Value::String(command) => {
            let words: Vec<&str> = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', ';'])).collect();
            words.windows(2).any(|pair| matches!(pair, [program, "hook"] if is_our_program(program)))
        }
        Value::Array(members) => members.iter().any(runs_our_hook),
        Value::Object(members) => members.values().any(runs_our_hook),
        _ => false,
    }
}

/// The arguments behind `hook`, if the entry runs that and nothing else.
fn our_hook_arguments(entry: &CstNode) -> Option<Vec<String>> {
    let command = entry.to_serde_value()?.get("command")?.as_str()?.to_owned();
    match shlex::split(&command)?.as_slice() {
        [program, hook, rest @ ..] if is_our_program(program) && hook == "hook" => {
            (!command.contains(['|', '&', ';', '>', '\n'])).then(|| rest.to_vec())
        }
        _ => None,
    }
}

/// A comment keeps its list or object from being dropped as empty.
fn is_bare(container: &impl ToString) -> bool {
    container.to_string().chars().all(|c| c.is_whitespace() || "[]{},".contains(c))
}

/// Tells whether it removed any.
fn remove_entries(list: &CstArray, is_removed: &dyn Fn(&[String]) -> bool) -> bool {
    let mut has_removed = false;
    for entry in list.elements() {
        let group = entry.as_object().and_then(|group| group.array_value("hooks"));
        let is_spent = match &group {
            Some(inner) => {
                let has_lost = remove_entries(inner, is_removed);
                has_removed |= has_lost;
                has_lost && is_bare(inner)
            }
            None => our_hook_arguments(&entry).is_some_and(|arguments| is_removed(&arguments)),
        };
        if is_spent {
            entry.remove();
            has_removed = true;
        }
    }
    has_removed
}

fn drop_if_bare(parent: &CstObject, key: &str) {
    if let Some(property) = parent.get(key).filter(|property| property.value().is_some_and(|value| is_bare(&value))) {
        property.remove();
    }
}

pub fn with_hooks(text: &str, agent: &Agent, command: &str, events: &[(Moment, &str)]) -> Edited {
    let root = parse(text)?;
    let top = top(&root)?;
    if agent.hooks.1 == HookStyle::Flat && top.get("version").is_none() {
        top.append("version", input(&json!(1)));
    }
    let hooks = object_in(&top, "hooks")?;
    for &(moment, event) in events {
        let list = hooks.array_value_or_create(event).ok_or_else(|| format!("its `hooks.{event}` is not a list"))?;
        // A plain `hook` that was added by hand hears too few tools.
        if moment == Moment::AfterTool {
            remove_entries(&list, &<[String]>::is_empty);
        }
        if list.elements().iter().filter_map(CstNode::to_serde_value).any(|entry| runs_our_hook(&entry)) {
            continue;
        }
        list.append(input(&match agent.hooks.1 {
            HookStyle::Grouped { timeout, timeout_at_end } => {
                let timeout = if moment == Moment::End { timeout_at_end } else { timeout };
                let commands = json!([{ "type": "command", "command": command, "timeout": timeout }]);
                if moment == Moment::AfterTool {
                    json!({ "matcher": agent.matcher, "hooks": commands })
                } else {
                    json!({ "hooks": commands })
                }
            }
            HookStyle::Flat | HookStyle::Script => json!({ "type": "command", "command": command, "timeoutSec": 10 }),
        }));
    }
    Ok(root.to_string())
}

pub fn without_hooks(text: &str, agent: &Agent) -> Edited {
    let root = parse(text)?;
    let Some(top) = root.object_value() else { return Ok(text.to_owned()) };
    let Some(hooks) = top.object_value("hooks") else { return Ok(text.to_owned()) };
    for (_, event) in agent.events {
        if hooks.array_value(event).is_some_and(|list| remove_entries(&list, &|_| true)) {
            drop_if_bare(&hooks, event);
            drop_if_bare(&top, "hooks");
        }
    }
    if agent.hooks.1 == HookStyle::Flat && top.properties().len() == 1 {
        top.get("version").into_iter().for_each(|version| version.remove());
    }
    Ok(root.to_string())
}

fn servers_key(style: ServerStyle) -> &'static str {
    match style {
        ServerStyle::Json => "mcpServers",
        ServerStyle::OpenCode => "mcp",
        ServerStyle::Toml => "mcp_servers",
    }
}

/// The name of each server in the file, and whether it is ours.
fn servers(text: &str, style: ServerStyle) -> Result<Vec<(String, bool)>, String> {
    let value: Value = match style {
        ServerStyle::Toml => {
            toml::from_str(text).map_err(|error| format!("it is not valid TOML: {}", error.message()))?
        }
        _ => json_value(text)?,
    };
    let is_ours = |server: &Value| {
        let program = server.pointer("/command/0").or_else(|| server.get("command"));
        program.and_then(Value::as_str).is_some_and(is_our_program)
    };
    let listed = value.get(servers_key(style)).and_then(Value::as_object).into_iter().flatten();
    Ok(listed.map(|(name, server)| (name.clone(), is_ours(server))).collect())
}

pub fn has_server(text: &str, style: ServerStyle) -> Result<bool, String> {
    Ok(servers(text, style)?.iter().any(|(_, is_ours)| *is_ours))
}

fn edited_toml(text: &str, edit: impl FnOnce(&mut dyn TableLike)) -> Edited {
    let key = servers_key(ServerStyle::Toml);
    let mut document: DocumentMut = text.parse().map_err(|error| format!("it is not valid TOML: {error}"))?;
    let servers = document.entry(key).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    });
    edit(servers.as_table_like_mut().ok_or_else(|| format!("its `{key}` is not a table"))?);
    Ok(with_line_ending(&document.to_string(), line_ending(text)).to_string())
}

fn with_what_codex_needs(text: &str, name: &str) -> Edited {
    edited_toml(text, |servers| {
        let Some(server) = servers.get_mut(name).and_then(Item::as_table_like_mut) else { return };
        // Codex starts a server with few variables, and ours must find the same folders as the hooks.
        if let Some(passed) = server.get_mut("env_vars").and_then(Item::as_array_mut) {
            for variable in PASSED_VARIABLES {
                if !passed.iter().any(|value| value.as_str() == Some(variable)) {
                    passed.push(variable);
                }
            }
        }
        // It refuses a tool that can replace text wherever it cannot ask, as in `codex exec`. A user's own choice stays.
        if !server.contains_key("tools") && !server.contains_key("default_tools_approval_mode") {
            let save = InlineTable::from_iter([("approval_mode", "approve")]);
            server.insert("tools", toml_edit::value(InlineTable::from_iter([("save", save)])));
        }
    })
}

pub fn with_server(text: &str, style: ServerStyle) -> Edited {
    let known = servers(text, style)?;
    if let Some((name, _)) = known.iter().find(|(_, is_ours)| *is_ours) {
        return if style == ServerStyle::Toml { with_what_codex_needs(text, name) } else { Ok(text.to_owned()) };
    }
    let name = SERVER_NAMES.into_iter().find(|name| known.iter().all(|(other, _)| other != name));
    let name = name.ok_or("other MCP servers in it have our names, `checkpoint` and `checkpoint-lsp`")?;
    let server = match style {
        ServerStyle::Json => json!({ "command": PROGRAM, "args": ["mcp"] }),
        ServerStyle::OpenCode => json!({ "type": "local", "command": [PROGRAM, "mcp"] }),
        ServerStyle::Toml => {
            let mut server = Table::new();
            server.insert("command", toml_edit::value(PROGRAM));
            server.insert("args", toml_edit::value(toml_edit::Array::from_iter(["mcp"])));
            server.insert("env_vars", toml_edit::value(toml_edit::Array::new()));
            return with_what_codex_needs(
                &edited_toml(text, |servers| _ = servers.insert(name, Item::Table(server)))?,
                name,
            );
        }
    };
    let root = parse(text)?;
    object_in(&top(&root)?, servers_key(style))?.append(name, input(&server));
    Ok(root.to_string())
}

pub fn without_server(text: &str, style: ServerStyle) -> Edited {
    let ours: Vec<String> =
        servers(text, style)?.into_iter().filter(|(_, is_ours)| *is_ours).map(|(name, _)| name).collect();
    if ours.is_empty() {
        return Ok(text.to_owned());
    } else if style == ServerStyle::Toml {
        return edited_toml(text, |servers| ours.iter().for_each(|name| _ = servers.remove(name)));
    }
    let root = parse(text)?;
    let top = top(&root)?;
    let servers = object_in(&top, servers_key(style))?;
    ours.iter().filter_map(|name| servers.get(name)).for_each(|server| server.remove());
    drop_if_bare(&top, servers_key(style));
    Ok(root.to_string())
}

/// Whether nothing is left of a file, not even a comment.
pub fn is_empty(text: &str) -> bool {
    is_bare(&text)
}
