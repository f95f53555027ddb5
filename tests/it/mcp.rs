//! `mcp`. The official client and the real agents try it in `editors/agents`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::*;

/// One session of an agent.
pub struct Mcp {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    requests: u64,
    roots: Vec<Value>,
}

impl Mcp {
    pub fn start(command: Command) -> Self {
        Self::with_roots(command, &[])
    }

    pub fn with_roots(mut command: Command, roots: &[std::path::PathBuf]) -> Self {
        let capabilities = if roots.is_empty() { json!({}) } else { json!({ "roots": {} }) };
        let roots = roots.iter().map(|root| json!({ "uri": uri_of(root) })).collect();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut session =
            Self { answers: BufReader::new(server.stdout.take().unwrap()).lines(), server, requests: 0, roots };
        let client = json!({ "name": "test", "version": "1" });
        session.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client }),
        );
        session.send(json!({ "method": "notifications/initialized" }));
        session
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        loop {
            let mut message: Value = serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
            if message["method"] != "roots/list" {
                return message["result"].take();
            }
            self.send(json!({ "id": message["id"], "result": { "roots": self.roots } }));
        }
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": name, "arguments": arguments }))
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let has_ended_well = self.server.wait().unwrap().success();
        assert!(has_ended_well || std::thread::panicking());
    }
}

pub fn call(sandbox: &Sandbox, name: &str, arguments: Value) -> Value {
    Mcp::start(sandbox.command("mcp")).call(name, arguments)
}

#[test]
fn every_flag_for_content_is_a_described_parameter() {
    let sandbox = Sandbox::new();
    let tools = Mcp::start(sandbox.command("mcp")).ask("tools/list", json!({}))["tools"].take();
    let help = sandbox.run("save -h").stdout;
    let content = help.split_once("How things stand").unwrap().1.split_once("Formats:").unwrap().0;
    let flags: Vec<&str> =
        content.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()).collect();
    let save = &tools[1]["inputSchema"]["properties"];
    assert!(flags.len() > 10 && flags.iter().all(|flag| !save[flag].is_null()), "{flags:?}");
    assert_eq!((&save["goal"]["type"], &tools[1]["annotations"]["destructiveHint"]), (&json!("string"), &json!(true)));
    for tool in tools.as_array().unwrap() {
        for (name, property) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(property["type"].is_string() && property["description"].is_string(), "{name}");
        }
    }
}

#[test]
fn save_continues_the_current_checkpoint_in_its_own_format() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save --format {format} --goal Export --next Retries --next Ship")).exits(0);
        let saved = call(&sandbox, "save", json!({ "done": "Retries", "decision": ["Queue"] }));
        assert_eq!(saved["structuredContent"]["format"], format, "{saved}");
        let expected = json!({ "goal": "Export", "next": ["Ship"], "decisions": ["Queue"] });
        assert_has(&call(&sandbox, "resume", json!({}))["structuredContent"], expected);
        let replaced = call(&sandbox, "save", json!({ "add": false, "next": "Tell" }));
        assert_eq!(replaced["structuredContent"]["format"], format);
    }
}

#[test]
fn a_path_names_the_checkpoint_that_is_saved_to() {
    let text = "# Handoff\n\n## Goal\n\nImport\n";
    for (named, other) in [("HANDOVER.md", "HANDOFF.md"), ("HANDOFF.md", "HANDOVER.md")] {
        let sandbox = Sandbox::repository().with(named, text).with(other, text);
        call(&sandbox, "save", json!({ "path": named, "next": "Ship" }));
        assert!(sandbox.read(named).contains("Ship") && sandbox.read(other) == text, "{named}");
    }
}

#[test]
fn the_text_has_every_step() {
    let (sandbox, steps) = (Sandbox::new(), (1..=25).map(|number| format!("Mend part {number}")).collect::<Vec<_>>());
    call(&sandbox, "save", json!({ "goal": "Export", "next": steps }));
    assert!(
        call(&sandbox, "resume", json!({}))["content"][0]["text"].as_str().unwrap().contains("|   25. Mend part 25")
    );
}

#[test]
fn what_would_show_notes_touch_a_process_or_be_dropped_is_refused() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export") + "Budget\n");
    for (tool, arguments, cause) in [
        ("resume", json!({ "full": true }), "`full`"),
        ("resume", json!({ "start_servers": true }), "`start_servers`"),
        ("search", json!({ "text": "Budget", "notes": true }), "`notes`"),
        ("search", json!({}), "`text`"),
        ("save", json!({ "goal": "Import", "stop_servers": true }), "`stop_servers`"),
        ("save", json!({ "goal": "Import", "next": 3 }), "`next`"),
        ("save", json!({ "goal": "Import", "path": "gone" }), "no such file"),
        ("save", json!({}), "nothing to save"),
    ] {
        let answer = call(&sandbox, tool, arguments);
        assert!(
            answer["isError"] == true && answer["content"][0]["text"].as_str().unwrap().contains(cause),
            "{answer}"
        );
        assert_eq!(answer["structuredContent"]["error"]["message"], answer["content"][0]["text"]);
    }
    assert_eq!(sandbox.read(".checkpoint"), session("Export") + "Budget\n");
}

#[test]
fn started_in_its_plugins_folder_it_asks_for_the_project() {
    let manifest = include_str!("../../editors/claude-code/.claude-plugin/plugin.json");
    let sandbox = Sandbox::new().with(".claude-plugin/plugin.json", manifest);
    assert_eq!(call(&sandbox, "save", json!({ "goal": "Export" }))["isError"], true);
    assert!(!sandbox.path(".checkpoint").exists());
}

#[test]
fn a_save_builds_on_what_another_has_saved_since_the_resume() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save --format {format} --goal Export --next base --next Ship"));
        let mut agent = Mcp::start(sandbox.command("mcp"));
        agent.call("resume", json!({}));
        sandbox.run("save --add --blocked B --done base");
        assert_eq!(agent.call("save", json!({ "next": "Tell" }))["structuredContent"]["next"], json!(["Ship", "Tell"]));
        assert_eq!(sandbox.run("resume --json").json()["blocked"], json!(["B"]), "{format}");
    }
}

#[test]
fn the_skill_names_only_flags_and_parameters_that_exist() {
    let (sandbox, skill) = (Sandbox::new(), include_str!("../../editors/claude-code/skills/checkpoint/SKILL.md"));
    let help = ["save", "resume", "check"].map(|command| sandbox.run(&format!("{command} -h")).stdout).concat();
    let flags: Vec<&str> =
        skill.split([' ', '`', '\n']).filter(|word| word.starts_with("--") && word.len() > 3).collect();
    assert!(flags.len() > 5);
    for flag in flags {
        assert!(help.contains(&format!("{flag} ")) || help.contains(&format!("{flag}\n")), "{flag}");
    }
}

#[test]
fn a_line_that_is_no_json_is_answered_and_the_next_is_read() {
    let sandbox = Sandbox::new();
    let mut session = Mcp::start(sandbox.command("mcp"));
    writeln!(session.server.stdin.as_mut().unwrap(), "\n{{\"jsonrpc\": \"2.0\", \"id\": 5,").unwrap();
    let answer: Value = serde_json::from_str(&session.answers.next().unwrap().unwrap()).unwrap();
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&Value::Null, &json!(-32700)));
    assert!(session.ask("tools/list", json!({})).to_string().contains("resume"));
}
