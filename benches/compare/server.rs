//! A language server on stdio, with one open document.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::project::Project;
use crate::{BINARY, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ours,
    Rumdl,
    Marksman,
}

/// A whole new item, so that the structure must be parsed again, with a flaw for us and one for marksman.
const TYPED: &str = "- TBD [[gone]]\n";

pub struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    version: u64,
    /// Where the edits go: the middle of the document.
    line: usize,
    /// For a server that wants the whole text with each edit.
    text: String,
    is_incremental: bool,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A figure of `/proc/<id>/status`, in MB.
pub fn memory(id: u32, name: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{id}/status"))?;
    let line = status.lines().find(|line| line.starts_with(name)).ok_or("no such figure")?;
    Ok(line.split_whitespace().nth(1).ok_or("no value")?.parse::<f64>()? / 1024.0)
}

impl Server {
    /// Returns once the first findings have come.
    pub fn open(kind: Kind, project: &Project, file: &Path) -> Result<Self> {
        let program = match kind {
            Kind::Ours => BINARY,
            Kind::Rumdl => "rumdl",
            Kind::Marksman => "marksman",
        };
        let spawned = project
            .command(program)
            .arg("server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut process = spawned.map_err(|error| format!("cannot start {program}: {error}"))?;
        let output = BufReader::new(process.stdout.take().ok_or("no stdout")?);
        // Marksman says nothing about a document without a flaw.
        let text = fs::read_to_string(file)? + "\n[[absent]]\n";
        let middle = text.lines().count() / 2;
        let line = text.lines().skip(middle).position(|line| line.starts_with("- ")).unwrap_or(0) + middle;
        let mut server = Self {
            process,
            output,
            uri: format!("file://{}", file.display()),
            version: 1,
            line,
            text: String::new(),
            is_incremental: false,
        };
        let root = format!("file://{}", project.root.display());
        let capabilities = json!({ "textDocument": { "publishDiagnostics": { "versionSupport": true } } });
        let announced = server.request("initialize", json!({ "processId": null, "rootUri": root, "workspaceFolders": [{ "uri": root, "name": "shop" }], "capabilities": capabilities }))?;
        server.is_incremental = announced.pointer("/result/capabilities/textDocumentSync/change") == Some(&json!(2));
        server.send(json!({ "method": "initialized", "params": {} }))?;
        server.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": server.uri, "languageId": "markdown", "version": 1, "text": text } } }))?;
        server.findings()?;
        server.text = text;
        Ok(server)
    }

    /// Opens another document, and waits for its findings. Edits still go to the first.
    pub fn open_beside(&mut self, file: &Path) -> Result<()> {
        let (uri, text) = (json!(format!("file://{}", file.display())), fs::read_to_string(file)?);
        let document = json!({ "uri": uri, "languageId": "markdown", "version": 1, "text": text });
        self.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }))?;
        self.wait_for(|message| message.pointer("/params/uri") == Some(&uri)).map(drop)
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message.as_object_mut().map(|members| members.insert("jsonrpc".to_owned(), json!("2.0")));
        let body = message.to_string();
        Ok(self
            .process
            .stdin
            .as_mut()
            .ok_or("no stdin")?
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                (self.output.read_line(&mut header)? > 0).then_some(()).ok_or("the server has ended")?;
            }
            let mut body = vec![
                0;
                header
                    .lines()
                    .find_map(|line| line.strip_prefix("Content-Length: "))
                    .ok_or("no length")?
                    .parse()?
            ];
            self.output.read_exact(&mut body)?;
            let message: Value = serde_json::from_slice(&body)?;
            if let Some(id) = message.get("id").filter(|_| message.get("method").is_some()) {
                self.send(json!({ "id": id, "result": null }))?;
            } else if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Result<Value> {
        params.as_object_mut().map(|members| members.insert("textDocument".to_owned(), json!({ "uri": self.uri })));
        self.send(json!({ "id": 1, "method": method, "params": params }))?;
        self.wait_for(|message| message.get("id").is_some())
    }

    fn findings(&mut self) -> Result<()> {
        let (uri, version) = (json!(self.uri), json!(self.version));
        let is_current = |message: &Value| {
            message.pointer("/params/version").is_none_or(|given| given.is_null() || *given == version)
        };
        self.wait_for(|message| {
            message.pointer("/params/uri") == Some(&uri)
                && message.pointer("/params/diagnostics").is_some()
                && is_current(message)
        })
        .map(drop)
    }

    /// Types the item or takes it back, and waits for the findings.
    pub fn edit(&mut self) -> Result<()> {
        self.version += 1;
        let is_typing = self.version.is_multiple_of(2);
        let at = |line| json!({ "line": line, "character": 0 });
        let change = if self.is_incremental {
            json!({ "range": { "start": at(self.line), "end": at(self.line + usize::from(!is_typing)) }, "text": if is_typing { TYPED } else { "" } })
        } else {
            let (before, after) =
                self.text.split_at(self.text.split_inclusive('\n').take(self.line).map(str::len).sum());
            json!({ "text": format!("{before}{}{after}", if is_typing { TYPED } else { "" }) })
        };
        self.send(json!({ "method": "textDocument/didChange", "params": { "textDocument": { "uri": self.uri, "version": self.version }, "contentChanges": [change] } }))?;
        self.findings()
    }

    pub fn memory(&self, name: &str) -> Result<f64> {
        memory(self.process.id(), name)
    }

    /// Of all its threads.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut nanoseconds = 0;
        for thread in fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
            nanoseconds += fs::read_to_string(thread?.path().join("schedstat"))?
                .split(' ')
                .next()
                .ok_or("no value")?
                .parse::<u64>()?;
        }
        Ok(Duration::from_nanos(nanoseconds))
    }
}
