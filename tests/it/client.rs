//! A language client that drives the real server over stdio.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each, uri_of};

/// Only so that a broken server fails the test instead of hanging it.
pub const PATIENCE: Duration = Duration::from_secs(20);

pub const EDITORS: [&str; 3] =
    [include_str!("clients/vscode.json"), include_str!("clients/neovim.json"), include_str!("clients/helix.json")];
pub const VSCODE: &str = EDITORS[0];
pub const BARE: &str = r#"{"capabilities": {}, "rootUri": "file:///workspace"}"#;

pub struct Client<'a> {
    sandbox: &'a Sandbox,
    pub server: Child,
    messages: Receiver<Value>,
    /// Everything from the server that was not yet waited for.
    pub seen: VecDeque<Value>,
    pub capabilities: Value,
    /// The button that is pressed in answer to each question.
    pub answers: VecDeque<usize>,
    pub shows_documents: bool,
    pub texts: HashMap<String, String>,
    last_id: i64,
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl<'a> Client<'a> {
    pub fn start(sandbox: &'a Sandbox, initialize: &str) -> Self {
        Self::start_as(sandbox.command("server --stdio"), sandbox, initialize)
    }

    pub fn start_as(mut command: std::process::Command, sandbox: &'a Sandbox, initialize: &str) -> Self {
        let mut server =
            command.current_dir(&sandbox.base).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap_or(0) > 0 {
                let length: usize =
                    header.strip_prefix("Content-Length: ").expect("only protocol on stdout").trim().parse().unwrap();
                let mut body = vec![0; length + 2];
                if output.read_exact(&mut body).is_ok() {
                    _ = sender.send(serde_json::from_slice(&body).unwrap());
                }
                header.clear();
            }
        });
        let mut client = Self {
            sandbox,
            server,
            messages,
            seen: VecDeque::new(),
            capabilities: Value::Null,
            answers: VecDeque::new(),
            shows_documents: true,
            texts: HashMap::new(),
            last_id: 0,
        };
        let params = initialize.replace("file:///workspace", &uri_of(&sandbox.root));
        client.capabilities =
            client.request("initialize", serde_json::from_str(&params).unwrap())["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, path: &str) -> String {
        uri_of(&self.sandbox.path(path))
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.seen.iter().position(&is_wanted) {
                return self.seen.remove(index).unwrap();
            }
            let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("nothing more came; seen: {:?}", self.seen)
            };
            let result = match message["method"].as_str().filter(|_| !message["id"].is_null()) {
                Some("window/showMessageRequest") => {
                    self.answers.pop_front().map(|answer| message["params"]["actions"][answer].clone())
                }
                Some(_) => Some(json!({ "applied": true, "success": self.shows_documents })),
                None => None,
            };
            if let Some(result) = result {
                self.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }));
            }
            self.seen.push_back(message);
        }
    }

    #[track_caller]
    pub fn params_of(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    pub fn begin(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    #[track_caller]
    pub fn reply(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.reply(method, params);
        assert_eq!(reply["error"], Value::Null);
        reply["result"].take()
    }

    #[track_caller]
    pub fn execute(&mut self, command: &str, argument: Value) -> Value {
        self.request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
    }

    pub fn open(&mut self, path: &str, text: &str) {
        self.texts.insert(path.to_owned(), text.to_owned());
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(path), "languageId": "markdown", "version": 1, "text": text } }),
        );
    }

    /// Replaces a range of bytes.
    pub fn change(&mut self, path: &str, version: usize, bytes: std::ops::Range<usize>, text: &str) {
        let range = json!({ "start": self.position(path, bytes.start), "end": self.position(path, bytes.end) });
        self.texts.get_mut(path).unwrap().replace_range(bytes, text);
        self.notify("textDocument/didChange", json!({ "textDocument": { "uri": self.uri(path), "version": version }, "contentChanges": [{ "range": range, "text": text }] }));
    }

    pub fn position(&self, path: &str, offset: usize) -> Value {
        let before = self.texts[path].split_at(offset).0.replace("\r\n", "\n").replace('\r', "\n");
        let line = before.rsplit('\n').next().unwrap();
        let character =
            if self.capabilities["positionEncoding"] == "utf-8" { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.matches('\n').count(), "character": character })
    }

    pub fn offset(&self, path: &str, position: &Value) -> usize {
        let text = &self.texts[path];
        (0..=text.len())
            .filter(|&offset| text.is_char_boundary(offset))
            .rfind(|&offset| self.position(path, offset) == *position)
            .unwrap()
    }

    /// A request at the end of the first `needle`.
    #[track_caller]
    pub fn at(&mut self, method: &str, path: &str, needle: &str) -> Value {
        let position = self.position(path, self.texts[path].find(needle).unwrap() + needle.len());
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "position": position, "range": { "start": position, "end": position }, "context": { "diagnostics": [], "includeDeclaration": false, "triggerKind": 1 } });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The document with a list of text edits, or a workspace edit, applied.
    pub fn applied(&self, path: &str, edit: &Value) -> String {
        let edits = [edit, &edit["documentChanges"][0]["edits"], &edit["changes"][self.uri(path)]]
            .into_iter()
            .find_map(Value::as_array)
            .unwrap();
        let mut text = self.texts[path].clone();
        for edit in edits.iter().rev() {
            text.replace_range(
                self.offset(path, &edit["range"]["start"])..self.offset(path, &edit["range"]["end"]),
                edit["newText"].as_str().unwrap(),
            );
        }
        text
    }

    #[track_caller]
    pub fn diagnostics(&mut self, path: &str, version: usize) -> Value {
        let uri = self.uri(path);
        self.wait_for(|message| message["params"]["uri"] == uri && message["params"]["version"] == version)["params"]["diagnostics"].take()
    }

    /// Waits for a publication with exactly these rules, and forgets those before it.
    #[track_caller]
    pub fn await_rules(&mut self, path: &str, rules: &[&str]) {
        let uri = self.uri(path);
        let is_for_it =
            |message: &Value| message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri;
        self.wait_for(|message| is_for_it(message) && each(&message["params"]["diagnostics"], "code") == rules);
        self.seen.retain(|message| !is_for_it(message));
    }
}
