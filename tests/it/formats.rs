//! The formats in wide use, and a team's own.

use serde_json::json;

use crate::client::*;
use crate::sandbox::*;

const GSD: &str = "---\nphase: 03-export\nstatus: paused for lunch\nlast_updated: 2026-03-02T17:45:00.000Z\n---\n\n<current_state>\nExport invoices\n</current_state>\n<completed_work>\n- BODY\n</completed_work>\n\
    <remaining_work>\n- Ship\n</remaining_work>\n<decisions_made>\n</decisions_made>\n<blockers>\nNone\n</blockers>\n<context>\n</context>\n<next_action>\nAdd retries\n</next_action>\n";
const HUMANLAYER: &str = "---\ndate: 2026-03-02T17:45:00-05:00\ngit_commit: 9f31c0e\ngit_branch: main\ntags: [export, job queue]\n---\n\n# Handoff: export\n\n## Task(s)\nExport invoices\n\n## Recent changes\n- BODY\n\n## Next Steps (phase 2)\n1. Add retries\n";
const SOFTAWORKS: &str = "# Handoff: export\n\n## Session Metadata\n- Created: 2026-03-02 17:45:00\n- Branch: main\n\n## Current State Summary\n\nExport invoices\n\n## Pending Work\n\n### Immediate Next Steps\n\n1. Add retries\n\n## For the next agent\n\n### Important Context\n\n- BODY\n";
const GSTACK: &str = "---\nbranch: main\ntimestamp: 2026-03-02T17:45:00Z\n---\n\n## Working on: export\n\n### Summary\nExport invoices\n\n### Remaining Work\n1. Add retries\n\n### Notes\n- BODY\n";
const LABELLED: &str = "Goal (with success criteria):\n- Export invoices\n\nLimits:\n- BODY\n\nState:\n- Done:\n  - Worker\n- Next:\n  - Add retries\n";
const HEADED: &str = "# Handoff: Export invoices\n\n## ✅ What was done\n- BODY\n\n## 🔮 Recommended next steps for Monday\n- [x] Worker\n- [ ] Add retries\n";

const NUMBERED: &str = "# Export invoices\n\n## Where we are\n\nTests: green\n\n- BODY\n\n## What to do next\n\n### Step 1 — Add retries\n\n## Design\n\n### Summary\n\nA queue.\n";

const FILES: [(&str, &str, &str); 8] = [
    ("handoff", "SESSION_HANDOFF_2026-03-02.md", NUMBERED),
    ("gsd", ".planning/phases/03-export/.continue-here.md", GSD),
    ("humanlayer", "thoughts/shared/handoffs/general/2026-03-02_17-45-00_export.md", HUMANLAYER),
    ("softaworks", ".claude/handoffs/2026-03-02-174500-export.md", SOFTAWORKS),
    ("gstack", "../home/.gstack/projects/shop/checkpoints/20260302-174500-export.md", GSTACK),
    ("handoff", "CONTINUITY.md", LABELLED),
    ("handoff", "docs/Handoff.md", HEADED),
    ("handoff", ".ai/checkpoints/notes.md", HEADED),
];

#[test]
fn each_format_is_recognised_checked_resumed_and_searched() {
    for (format, path, text) in FILES {
        let sandbox = Sandbox::repository()
            .with(".gitignore", ".planning\nthoughts\n.claude\n.ai\n")
            .with(path, text.replace("BODY", "`src/a.rs`"));
        assert_eq!(sandbox.findings(path), NOTHING, "{path}");
        let resumed = sandbox.run("resume --json").exits(0).json();
        assert_eq!(
            json!([resumed["format"], resumed["goal"], resumed["next"][0]]),
            json!([format, "Export invoices", "Add retries"]),
            "{path}"
        );
        sandbox.run("search retries").exits(0);
        sandbox.write("src/gone.rs", "fn gone() {}");
        sandbox.commit();
        sandbox.git("rm -q src/gone.rs");
        sandbox.commit();
        sandbox.write(
            path,
            text.replace("BODY", "[what was done]\n- TBD in `src/gone.rs`\n- ghp_q7Rw2Kx9Lm4Tz8Vb1Nc6Hd3Jf5Gs0PaYe2Ui"),
        );
        assert_eq!(
            each(&sandbox.run(&format!("check --json {path}")).json()["files"][0]["findings"], "rule"),
            ["placeholder", "tbd", "missing-path", "secret"],
            "{path}"
        );
    }
}

#[test]
fn their_structure_is_never_an_error() {
    let sandbox = Sandbox::new().with(
        ".continue-here.md",
        GSD.replace("<context>\n</context>\n", "").replace("for lunch", "for: lunch").replace("2026-03-02T", "soon "),
    );
    sandbox.run("check").exits(0).says("3 warnings");
}

#[test]
fn a_file_that_ignores_the_template_is_read_by_common_names() {
    let sandbox = Sandbox::repository().with(
        ".continue-here.md",
        "# Export\n\nSee `shop-web/src/a.rs` and `shop-web/.continue-here.md`.\n\n## Next web steps\n\n- Ship\n",
    );
    assert_eq!(sandbox.findings(""), NOTHING);
    assert_eq!(sandbox.run("resume --json").json()["next"], json!(["Ship"]));
}

#[test]
fn only_the_newest_of_a_series_is_compared_with_the_workspace() {
    let text = SOFTAWORKS.replace("BODY", "`src/gone.rs`");
    let sandbox = Sandbox::new()
        .with(".claude/handoffs/2026-03-01-090000-a.md", &text)
        .with(".claude/handoffs/2026-03-02-090000-b.md", &text);
    assert_eq!(sandbox.findings(""), [".claude/handoffs/2026-03-02-090000-b.md: missing-path"]);
}

#[test]
fn templates_instructions_and_look_alikes_are_left_alone() {
    let sandbox = Sandbox::named("handoff").with(".git/HEAD", "").with(
        "CHECKPOINT.md",
        "# Checkpoints\n\n## Overview\n\nSaves the decoder's state.\n\n## API\n\nCall `save`.\n",
    );
    for path in [
        "handoffs/README.md",
        "handoffs/CLAUDE.md",
        "handoffs/handoff-template.md",
        ".claude/commands/handoff.md",
        ".claude/skills/handoff/SKILL.md",
        "docs/guide.md",
    ] {
        sandbox.write(path, "[what to write here]\n");
    }
    sandbox.run("check").exits(0).says("Checked 1 file: no findings");
    assert_eq!(sandbox.run("resume").stdout, "");
}

const CONFIG: &str = "[[formats]]\nid = 'shift'\nfiles = ['ops/shifts/*.md']\ntemplate = 'ops/shift.md'\nroles = { 'For the next shift' = 'next' }\n\n[[formats]]\nid = 'session'\nfiles = ['STATE.txt']\n";
const TEMPLATE: &str = "---\nowner: <name>\ndate: YYYY-MM-DD\n---\n# Shift [n]\n\n## Where we are\n\nOn call: [who]. See [the runbook](https://example.com).\n\n## For the next shift\n\n- [ ] {task}\n";

#[test]
fn a_teams_template_is_its_schema() {
    let filled = TEMPLATE
        .replace("<name>", "kit")
        .replace("YYYY-MM-DD", "2026-03-02")
        .replace("[who]", "kit")
        .replace("{task}", "Restart the queue");
    let sandbox = Sandbox::new()
        .with(".checkpoint-lsp.toml", CONFIG)
        .with("ops/shift.md", TEMPLATE)
        .with("ops/shifts/monday.md", &filled)
        .with(".gitignore", "ops/\n");
    sandbox.run("check").exits(0).says("Checked 1 file: no findings");
    let resumed = sandbox.run("resume --json").json();
    assert_eq!(
        json!([resumed["format"], resumed["next"], resumed["updated"]]),
        json!(["shift", ["Restart the queue"], "2026-03-02T00:00:00Z"])
    );
    let flawed = filled
        .replace("owner: kit\n", "")
        .replace("call: kit", "call: the [who] of the day")
        .replace("## For the next shift", "## ");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("ops/shifts/monday.md", &flawed);
    client.await_rules("ops/shifts/monday.md", &["missing-field", "missing-section", "placeholder"]);
    assert_eq!(
        each(&client.at("completion", "ops/shifts/monday.md", ").\n\n## ")["items"], "label"),
        ["For the next shift"]
    );
    sandbox.write("STATE.txt", session("TBD"));
    assert_eq!(sandbox.findings(""), ["STATE.txt: tbd"]);
}

#[test]
fn an_unusable_template_is_a_configuration_error() {
    let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", CONFIG);
    sandbox.run("check").exits(2).says("toml:4: the template of `shift` is missing");
    sandbox.with("ops/shift.md", "# Shift\n\nWords.\n").run("check").exits(2).says("has no sections");
}
