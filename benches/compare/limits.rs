//! Extreme input: `check` under a cap of 1 GB and 10 s, then the server, which must answer the next request.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::project::Project;
use crate::server::{self, Kind, Server};
use crate::{BINARY, Result};

const MEGABYTE: usize = 1 << 20;

/// Sampled while it runs. Also gives its exit code.
pub fn peak_memory(command: &mut Command) -> Result<(f64, Option<i32>)> {
    let mut process = command.stdout(Stdio::null()).spawn()?;
    let mut peak: f64 = 0.0;
    loop {
        peak = peak.max(server::memory(process.id(), "VmHWM").unwrap_or(0.0));
        if let Some(status) = process.try_wait()? {
            return Ok((peak, status.code()));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn shapes() -> Vec<(String, String)> {
    let repeated = [
        "#", "[", "<", "`", "x", "a/b.rs ", "TBD ", "- a\n", "## a\n", "<goal>\n", "```\n", "[a b]\n", "key:",
        "/a/b語", "| a |\n", "plan-1 ",
    ];
    let aliases: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let others = [
        ("10,000 nested quotes", "> ".repeat(10_000)),
        ("10,000 nested lists", "- ".repeat(10_000)),
        ("lists indented 1,500 deep", (0..1500).map(|depth| format!("{}- a\n", "  ".repeat(depth))).collect()),
        ("50,000 dead paths", (0..50_000).map(|number| format!("- `src/area1/gone{number}.rs`\n")).collect()),
        ("50,000 dead paths in one folder", (0..50_000).map(|number| format!("- `lib/gone{number}.rs`\n")).collect()),
        (
            "an exploding brace set and globs",
            format!("`src/{}.rs` `{}a.rs` `/**/**/a.rs`", "{a,b}".repeat(100), "**/".repeat(100)),
        ),
        ("a YAML alias bomb", format!("---\na0: &a0 x\n{aliases}---\n")),
    ];
    let repeated = repeated.map(|piece| (format!("1 MB of {piece:?}"), piece.repeat(MEGABYTE / piece.len())));
    others.map(|(name, text)| (name.to_owned(), text)).into_iter().chain(repeated).collect()
}

pub fn run() -> Result<()> {
    let project = Project::new()?;
    for (name, text) in shapes() {
        let (mut slowest, mut largest) = (Duration::ZERO, 0.0_f64);
        for (path, before) in [
            ("HANDOFF.md", ""),
            ("briefing.md", "<files>\n"),
            (".checkpoint", "# Session checkpoint\n\n## Active plans\n\n"),
        ] {
            let file = project.write(path, &format!("{before}{text}"))?;
            let started = Instant::now();
            let (memory, code) = peak_memory(project.command("sh").args([
                "-c",
                "ulimit -v 1048576; ulimit -t 10; exec \"$0\" check \"$1\"",
                BINARY,
                path,
            ]))?;
            matches!(code, Some(0 | 1))
                .then_some(())
                .ok_or_else(|| format!("{name} in {path}: check ended with {code:?}"))?;
            let (checked, started) = (started.elapsed(), Instant::now());
            let mut server = Server::open(Kind::Ours, &project, &file)?;
            server.request("textDocument/hover", json!({ "position": { "line": 4, "character": 1 } }))?;
            (slowest, largest) =
                (slowest.max(checked).max(started.elapsed()), largest.max(memory).max(server.memory("VmHWM")?));
        }
        println!("  {name:44}{:9.2} s {largest:6.0} MB", slowest.as_secs_f64());
    }
    Ok(())
}
