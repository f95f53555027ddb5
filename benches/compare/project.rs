//! A git repository with sources and plans, and checkpoints that name them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::Result;

const SOURCES: usize = 400;

pub struct Project {
    folder: tempfile::TempDir,
    pub root: PathBuf,
}

fn source(number: usize) -> String {
    format!("src/area{}/module{}.rs", number % 20, number % SOURCES)
}

/// Paragraphs, nested lists and code, in shapes that vary with `seed`. Over half of the lines name a file or a plan.
fn filler(seed: usize, bytes: usize) -> String {
    let mut text = String::new();
    let mut state = seed as u64;
    while text.len() < bytes {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let number = (state >> 40) as usize;
        let (path, plan) = (source(number / 7), number % 9 + 1);
        text += &match number % 10 {
            0 => format!(
                "### Part {}\n\nThe worker takes jobs in the order of plan-00{plan}, and records each attempt\nso that a restart loses nothing.\n\n",
                text.len()
            ),
            1 => format!("```sh\ncargo test module{number}\n```\n\n"),
            2..5 => format!(
                "- The retry loop in `{path}:{}` backs off twice\n  - It gives up after an hour, as plan-00{plan} says\n\n",
                number % 300
            ),
            _ => format!(
                "- `{path}` reads **one batch** at a time and keeps a cursor\n- Totals are checked against the ledger before a file is written\n\n"
            ),
        };
    }
    text
}

impl Project {
    pub fn empty() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let project = Self { root: folder.path().join("shop"), folder };
        project.write(".gitignore", ".checkpoint\n/target\n*.log\n")?;
        project.git(&["init", "-q"])?;
        Ok(project)
    }

    pub fn git(&self, arguments: &[&str]) -> Result<()> {
        let status = self
            .command("git")
            .args(["-c", "user.name=bench", "-c", "user.email=bench@example.com"])
            // After a large commit git repacks in the background, which would take a core from what is timed next.
            .args(["-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false"])
            .args(arguments)
            .status()?;
        if status.success() { Ok(()) } else { Err(format!("git {arguments:?} failed").into()) }
    }

    pub fn new() -> Result<Self> {
        let project = Self::empty()?;
        (0..SOURCES).try_for_each(|number| project.write(&source(number), "").map(drop))?;
        for number in 1..10 {
            project.write(
                &format!("docs/plans/plan-00{number}.md"),
                &format!("# Plan {number}\n\n- [x] Add the jobs table\n- [ ] Retry failed jobs\n"),
            )?;
        }
        project.git(&["add", "-A"])?;
        project.git(&["commit", "-qm", "start"])?;
        Ok(project)
    }

    /// Commits that change, move and delete files which the checkpoints name, and one change that is not committed.
    pub fn drift(&self) -> Result<()> {
        for number in 0..20 {
            self.write(&source(number), &format!("fn run_{number}() {{}}\n"))?;
            self.git(&["commit", "-qm", "Change a module", "--", &source(number)])?;
        }
        self.git(&["mv", &source(0), "src/worker.rs"])?;
        self.git(&["rm", "-q", &source(21)])?;
        self.git(&["commit", "-qm", "Move a module, and delete one"])?;
        self.write(&source(22), "fn unfinished() {}\n").map(drop)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<PathBuf> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().ok_or("no folder")?)?;
        fs::write(&path, text)?;
        Ok(path)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root);
        for name in ["HOME", "HANDOFFS", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
            command.env(name, self.folder.path().join(name));
        }
        for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_DATA_HOME"] {
            command.env_remove(name);
        }
        command
    }

    /// A `context` checkpoint with a dead link. Every rule applies to it, however many there are.
    pub fn topic(&self, number: usize, bytes: usize) -> Result<PathBuf> {
        let text = format!(
            "---\ntopic: export\nupdated: 2026-03-02\n---\n\n# Checkpoint: Export\n\n## Goal\n\nExport invoices in the background.\n\n## Current State\n\n{}\
            ## Key Decisions\n\n- Jobs are rows in Postgres\n\n## Breaking Changes\n\nNone\n\n## Open Questions / Next Steps\n\n- Retry failed jobs\n\n## Relevant Files\n\n- `{}` — the worker\n- [The design](docs/design-{number}.md)\n",
            filler(number, bytes - 400),
            source(number),
        );
        self.write(&format!("docs/context/checkpoints/2026-03-02-topic-{number}.md"), &text)
    }

    /// Briefings of 4 KB, each stamped with a minute of its own.
    pub fn briefings(&self, files: usize) -> Result<()> {
        for number in 0..files {
            let stamp = format!(
                "saved 2026-03-02T{:02}:{:02}:00Z repository={}",
                number / 60,
                number % 60,
                self.root.join(".git").display()
            );
            let text = format!(
                "<goal>\nExport invoices\n</goal>\n<plan-ref>Queue first.</plan-ref>\n<completed>\n{}</completed>\n\
                <remaining>\n- Retry failed jobs\n</remaining>\n<blocked/>\n<decisions-log/>\n<files/>\n<dev-servers/>\n\n\
                <!-- checkpoint-lsp: {stamp} -->\n",
                filler(number, 3800),
            );
            self.write(&format!("../HANDOFFS/shop/2026-03-02-topic-{number}/briefing.md"), &text)?;
        }
        Ok(())
    }

    /// A chain of `timestamped` checkpoints of 4 KB.
    pub fn history(&self, files: usize) -> Result<()> {
        let mut previous = "none".to_owned();
        for number in 0..files {
            let (hour, minute) = (number / 60 % 24, number % 60);
            let date = format!("2026-03-{:02}", 2 + number / 1440);
            let text = format!(
                "---\ndate: {date}\ntime: {hour:02}:{minute:02}\nagent: kit\nfeature: export\nstatus: IN_PROGRESS\nprevious: {previous}\n---\n\n\
                ## Session Summary\n\nExport invoices.\n\n## Changes Made\n\n{}## Technical Debt\n\n- TODO: Cap the queue\n\n## Next Steps\n\n1. Retry failed jobs\n",
                filler(number, 3800),
            );
            previous = format!("{date}_{hour:02}-{minute:02}_export.md");
            self.write(&format!(".ai/checkpoints/{previous}"), &text)?;
        }
        Ok(())
    }
}
