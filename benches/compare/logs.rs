//! Agents' logs: a very long one, and very many that belong to other projects.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::json;

use crate::limits::peak_memory;
use crate::project::Project;
use crate::{BINARY, KB, Result, alone, run_time};

const LONG_BYTES: usize = 200 * KB * KB;

pub fn run() -> Result<()> {
    let project = Project::new()?;
    write_long_log(&project)?;
    let digest = project.command(BINARY).arg("recover").output()?.stdout;
    if !String::from_utf8_lossy(&digest).contains("Cap the queue") {
        return Err("the long session was not recovered".into());
    }
    alone("recover, a log of 200 MB", "ms", run_time(&project, 5, BINARY, &["recover"], None)?);
    alone("the same, peak memory", "MB", peak_memory(project.command(BINARY).arg("recover"))?.0);

    let project = Project::new()?;
    project.history(1)?;
    alone("resume, no logs", "ms", run_time(&project, 21, BINARY, &["resume"], None)?);
    // Codex keeps all projects' logs together, so each must be opened. Its first row holds the system prompt.
    for number in 0..5000 {
        let start = format!(r#""id":"{number}","cwd":"/elsewhere/{number}","instructions":"{}""#, "x".repeat(20 * KB));
        let path = format!("../HOME/.codex/sessions/2026/03/{:02}/rollout-{number}.jsonl", number % 28 + 1);
        project.write(&path, &format!(r#"{{"type":"session_meta","payload":{{{start}}}}}"#))?;
    }
    alone("resume, 5,000 logs of other projects", "ms", run_time(&project, 21, BINARY, &["resume"], None)?);
    Ok(())
}

/// Claude Code's, with commands whose output takes from 0.1 to 20 KB.
fn write_long_log(project: &Project) -> Result<()> {
    let dashed = project.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let path = project.write(&format!("../HOME/.claude/projects/{dashed}/long.jsonl"), "")?;
    let mut log = BufWriter::new(File::create(path)?);
    let row = |kind: &str, content: serde_json::Value| {
        let message = json!({ "role": kind, "content": content });
        json!({ "type": kind, "cwd": project.root, "timestamp": "2026-03-02T10:00:00Z", "message": message })
    };
    writeln!(log, "{}", row("user", "Cap the queue".into()))?;
    let (mut written, mut number) = (0, 0);
    while written < LONG_BYTES {
        let (id, output) = (number.to_string(), "    let \"limit\" = queue.len();\n".repeat(3 + number * 37 % 640));
        let call = json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "cargo test" } }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        let rows = format!("{}\n{}\n", row("assistant", call), row("user", result));
        log.write_all(rows.as_bytes())?;
        (written, number) = (written + rows.len(), number + 1);
    }
    Ok(log.flush()?)
}
