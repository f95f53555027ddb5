//! Answers a line that is no JSON. rmcp would drop it, and leave its sender waiting.

use std::io::Write;

use serde::de::IgnoredAny;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// A longer line is passed on in pieces, for rmcp to refuse.
const MAX_JUDGED_BYTES: u64 = 32 * 1024 * 1024;

/// Stdin, without such lines.
pub fn json_lines() -> DuplexStream {
    let (lines, sink) = tokio::io::duplex(64 * 1024);
    tokio::spawn(forward(sink));
    lines
}

async fn forward(mut sink: DuplexStream) -> std::io::Result<()> {
    let (mut stdin, mut begins_line) = (BufReader::new(tokio::io::stdin()), true);
    loop {
        let mut line = Vec::new();
        if (&mut stdin).take(MAX_JUDGED_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let is_whole = std::mem::replace(&mut begins_line, line.ends_with(b"\n")) && begins_line;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        match serde_json::from_slice::<IgnoredAny>(text) {
            Err(cause) if is_whole && !text.is_empty() => {
                let error = json!({ "code": -32700, "message": format!("Parse error: {cause}") });
                let answer = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string() + "\n";
                std::io::stdout().write_all(answer.as_bytes())?;
            }
            _ => sink.write_all(&line).await?,
        }
    }
}
