//! Runs the release binary beside `rumdl` and `marksman`, which must be on PATH, on the same files.
//!
//! `cargo bench` runs every part; `cargo bench -- servers check commands drift growth large logs limits` names some.
//! Linux only.

mod drift;
mod growth;
mod large;
mod limits;
mod logs;
mod project;
mod server;

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use project::Project;
use server::{Kind, Server};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One that is built already, such as a packaged one, may be named when the benchmark is compiled.
const BINARY: &str = match option_env!("CHECKPOINT_LSP_BINARY") {
    Some(named) => named,
    None => env!("CARGO_BIN_EXE_checkpoint-lsp"),
};
const KB: usize = 1024;

fn main() -> Result<()> {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts = [
        ("servers", servers as fn() -> Result<()>),
        ("check", check),
        ("commands", commands),
        ("drift", drift::run),
        ("growth", growth::run),
        ("large", large::run),
        ("logs", logs::run),
        ("limits", limits::run),
    ];
    for (name, run) in
        parts.into_iter().filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| wanted == name))
    {
        println!("\n{name}");
        run()?;
    }
    Ok(())
}

/// The median of `runs` results, in milliseconds.
fn median(runs: usize, mut run: impl FnMut(usize) -> Result<Duration>) -> Result<f64> {
    let mut times = (0..runs).map(&mut run).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times.get(runs / 2).ok_or("no runs")?.as_secs_f64() * 1000.0)
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let started = Instant::now();
    work().map(|()| started.elapsed())
}

/// Ours first, then each peer with our share of its figure.
fn row(work: &str, unit: &str, figures: &[(Kind, f64)]) {
    let ours = figures.first().map_or(0.0, |(_, figure)| *figure);
    let peers: String = figures
        .iter()
        .skip(1)
        .map(|(kind, figure)| format!("  {kind:?} {figure:.2} {unit} ({:.2}x)", ours / figure))
        .collect();
    println!("  {work:44}{ours:9.2} {unit}{peers}");
}

fn alone(work: &str, unit: &str, figure: f64) {
    row(work, unit, &[(Kind::Ours, figure)]);
}

fn servers() -> Result<()> {
    let project = Project::new()?;
    project.drift()?;
    let compare = |work: &str, unit: &str, measure: &dyn Fn(Kind) -> Result<f64>| -> Result<()> {
        row(
            work,
            unit,
            &[Kind::Ours, Kind::Rumdl, Kind::Marksman]
                .map(|kind| Ok((kind, measure(kind)?)))
                .into_iter()
                .collect::<Result<Vec<_>>>()?,
        );
        Ok(())
    };
    let open = |kind, size| Server::open(kind, &project, &project.topic(0, size)?);
    let typing = |server: &mut Server, runs| median(runs, |_| timed(|| server.edit()));
    for size in [4, 100] {
        compare(&format!("keystroke to findings, {size} KB"), "ms", &|kind| {
            typing(&mut open(kind, size * KB)?, if kind == Kind::Marksman { 9 } else { 200 })
        })?;
    }
    compare("keystroke after a pause of 10 ms, 4 KB", "ms", &|kind| {
        let mut server = open(kind, 4 * KB)?;
        median(if kind == Kind::Marksman { 9 } else { 200 }, |_| {
            std::thread::sleep(Duration::from_millis(10));
            timed(|| server.edit())
        })
    })?;
    let small = project.topic(0, 4 * KB)?;
    compare("launch to first findings, 4 KB", "ms", &|kind| {
        median(if kind == Kind::Marksman { 3 } else { 21 }, |_| {
            let started = Instant::now();
            Server::open(kind, &project, &small).map(|_server| started.elapsed())
        })
    })?;
    let settled = |server: Server| {
        std::thread::sleep(Duration::from_millis(500));
        server.memory("VmRSS")
    };
    compare("server memory, 4 KB open", "MB", &|kind| settled(open(kind, 4 * KB)?))?;
    for size in [100, 1000] {
        let mut server = open(Kind::Ours, size * KB)?;
        alone(&format!("growth: keystroke, {size} KB"), "ms", typing(&mut server, 40)?);
        alone(&format!("growth: memory, {size} KB"), "MB", settled(server)?);
    }
    let mut server = open(Kind::Ours, 4 * KB)?;
    for (edits, total) in [(1000, "1,000"), (9000, "10,000")] {
        typing(&mut server, edits)?;
        alone(&format!("memory after {total} edits"), "MB", server.memory("VmRSS")?);
    }
    std::thread::sleep(Duration::from_secs(1));
    let before = server.cpu_time()?;
    std::thread::sleep(Duration::from_secs(5));
    alone("CPU time in 5 idle seconds", "ms", (server.cpu_time()? - before).as_secs_f64() * 1000.0);

    // With a pause after each, in which the server does its upkeep.
    let slowly = |server: &mut Server| {
        median(21, |_| {
            std::thread::sleep(Duration::from_millis(55));
            timed(|| server.edit())
        })
    };
    alone("keystroke after a pause, 1 open", "ms", slowly(&mut server)?);
    let files = (1..500).map(|number| project.topic(number, 4 * KB)).collect::<Result<Vec<_>>>()?;
    let opening = timed(|| files.iter().try_for_each(|file| server.open_beside(file)))?;
    alone("opening 500 documents", "ms", opening.as_secs_f64() * 1000.0);
    std::thread::sleep(Duration::from_secs(3));
    alone("keystroke after a pause, 500 open", "ms", slowly(&mut server)?);
    Ok(())
}

fn run_time(
    project: &Project,
    runs: usize,
    program: &str,
    arguments: &[&str],
    input: Option<&std::path::Path>,
) -> Result<f64> {
    median(runs, |_| {
        let stdin = input.map_or(Ok(Stdio::null()), |path| std::fs::File::open(path).map(Stdio::from))?;
        timed(|| match project.command(program).args(arguments).stdin(stdin).stdout(Stdio::null()).status()?.code() {
            Some(0) => Ok(()),
            // rumdl has findings about style, and those are its job.
            Some(1) if program != BINARY => Ok(()),
            code => Err(format!("{program} {arguments:?} ended with {code:?}").into()),
        })
    })
}

fn check() -> Result<()> {
    for (files, is_committed) in [(500, false), (2000, false), (2000, true), (10_000, false), (10_000, true)] {
        let project = Project::new()?;
        (0..files).try_for_each(|number| project.topic(number, 4 * KB).map(drop))?;
        if is_committed {
            project.git(&["add", "-A"])?;
            project.git(&["commit", "-qm", "Add the checkpoints"])?;
        }
        project.drift()?;
        let work = format!("check, {files} {} files", if is_committed { "committed" } else { "untracked" });
        let ours = run_time(&project, 5, BINARY, &["check", "docs/context"], None)?;
        let rumdl = run_time(&project, 3, "rumdl", &["check", "--no-cache", "docs/context"], None)?;
        row(&work, "ms", &[(Kind::Ours, ours), (Kind::Rumdl, rumdl)]);
        alone(
            "  its peak memory",
            "MB",
            limits::peak_memory(project.command(BINARY).args(["check", "docs/context"]))?.0,
        );
    }
    Ok(())
}

fn commands() -> Result<()> {
    let project = Project::new()?;
    project.drift()?;
    for (briefings, work) in [(1, "resume, one briefing"), (1000, "resume, 1,000 briefings")] {
        project.briefings(briefings)?;
        let resumed: serde_json::Value =
            serde_json::from_slice(&project.command(BINARY).args(["resume", "--yes", "--json"]).output()?.stdout)?;
        if resumed.get("path").is_none_or(serde_json::Value::is_null) {
            return Err("no briefing was resumed".into());
        }
        alone(work, "ms", run_time(&project, 11, BINARY, &["resume", "--yes"], None)?);
    }

    let project = Project::new()?;
    project.history(1000)?;
    project.drift()?;
    for arguments in [&["resume"][..], &["list"], &["search", "worker"]] {
        alone(
            &format!("{}, 1,000 checkpoints", arguments.join(" ")),
            "ms",
            run_time(&project, 11, BINARY, arguments, None)?,
        );
    }
    let hook = |runs, mut event: serde_json::Value| {
        event.as_object_mut().ok_or("no event")?.insert("session_id".to_owned(), "benchmark".into());
        let input = project.write("../event.json", &event.to_string())?;
        run_time(&project, runs, BINARY, &["hook", "--agent", "claude"], Some(&input))
    };
    alone("hook, at a session's start", "ms", hook(11, json!({ "hook_event_name": "SessionStart" }))?);
    for (work, tool, input) in [
        ("hook, for a source file", "Write", json!({ "file_path": project.write("src/main.rs", "")? })),
        (
            "hook, for Markdown that is no checkpoint",
            "Write",
            json!({ "file_path": project.write("docs/guide.md", "")? }),
        ),
        ("hook, for a shell command", "Bash", json!({ "command": "cargo test 2>&1 | tail" })),
    ] {
        let event = json!({ "hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input });
        alone(work, "ms", hook(101, event)?);
    }

    for number in 0..100_000 {
        project
            .write(&format!("packages/area{}/src/feature{}/component_{number}.ts", number % 50, number % 2000), "")?;
    }
    for query in ["s", "compts", "area7feat57comp"] {
        let mut server = Server::open(Kind::Ours, &project, &project.write("HANDOFF.md", &format!("`{query}"))?)?;
        let mut complete = || {
            server
                .request("textDocument/completion", json!({ "position": { "line": 0, "character": query.len() + 1 } }))
        };
        while complete()?.pointer("/result/items/20").is_none() {
            std::thread::sleep(Duration::from_millis(100));
        }
        alone(&format!("complete `{query}`, 100,000 files"), "ms", median(21, |_| timed(|| complete().map(drop)))?);
    }
    Ok(())
}
