//! Writing the formats that teams use, and converting between them.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn each_format_is_written_as_its_own_readers_expect() {
    let sandbox = Sandbox::repository();
    let head = sandbox.git("rev-parse HEAD");
    for (format, path, parts) in [
        (
            "handoff",
            "/HANDOFF.md",
            vec!["# Handoff: export\n".to_owned(), "## Goal\n\nExport\n\n## Next steps\n\n1. Ship\n".to_owned()],
        ),
        (
            "gsd",
            "/.planning/.continue-here.md",
            vec!["\nstatus: in_progress\n".to_owned(), "<next_action>\nShip\n</next_action>".to_owned()],
        ),
        (
            "humanlayer",
            "/thoughts/shared/handoffs/general/20",
            vec![
                format!("\ngit_commit: {head}\nbranch: main\nrepository: shop\n"),
                "## Action Items & Next Steps\n\n1. Ship".to_owned(),
            ],
        ),
        (
            "softaworks",
            "/.claude/handoffs/20",
            vec![
                "\n- Created: 20".to_owned(),
                "\n- Branch: main\n".to_owned(),
                "## Immediate Next Steps\n\n1. Ship".to_owned(),
            ],
        ),
    ] {
        let saved = sandbox.run(&format!("save --format {format} --goal Export --next Ship --json")).exits(0).json();
        let (written, findings) = (saved["path"].as_str().unwrap(), &saved["findings"]);
        let text = std::fs::read_to_string(written).unwrap();
        assert!(
            written.contains(path) && parts.iter().all(|part| text.contains(part)) && *findings == json!([]),
            "{written}\n{text}"
        );
        assert_eq!(sandbox.run(&format!("resume {written} --json")).json()["format"], format);
    }
    sandbox.run("save --goal Other --next Go").says("/.checkpoint").says("in the format softaworks");
}

#[test]
fn an_update_keeps_a_files_own_headings_and_layout() {
    for (before, after) in [
        (
            "# Notes for Monday\n\n**Last updated:** later\n\n### 🎯 Objective\n\nExport\n\n### What's next\n\n* Old\n\n### Misc\n\nStays\n",
            "### 🎯 Objective\n\nExport\n\n### What's next\n\n1. Ship\n\n### Misc\n\nStays\n",
        ),
        (
            "Goal: Export\n\nState:\n- Done:\n  - Worker\n- Next:\n  - Old\n- Now: Resting\n",
            "- Done:\n  - Worker\n- Next:\n  1. Ship\n- Now: Resting\n",
        ),
    ] {
        let sandbox = Sandbox::new().with("docs/HANDOFF.md", before);
        sandbox.run("save --replace --next Ship").exits(0);
        assert!(sandbox.read("docs/HANDOFF.md").ends_with(after), "{}", sandbox.read("docs/HANDOFF.md"));
        assert!(!sandbox.path("HANDOFF.md").exists());
    }
}

#[test]
fn a_team_format_is_written_from_its_template() {
    let config = "default-format = 'shift'\n[[formats]]\nid = 'shift'\nfiles = ['ops/shifts/*.md']\ntemplate = 'ops/template.md'\nroles = { 'For the next shift' = 'next' }\n";
    let template = "---\ndate: [the day]\nauthor: [who]\n---\n\n# Shift: [subject]\n\n## Goal\n\n[what for]\n\n## Incidents\n\n- [what happened]\n\n## For the next shift\n\n- [what to do]\n";
    let sandbox = Sandbox::repository().with(".checkpoint-lsp.toml", config).with("ops/template.md", template);
    sandbox.run("save night --goal Export --next Ship --decision Queue --agent kit").exits(0).says("/ops/shifts/20");
    sandbox.run("save --add --next Test").exits(0);
    assert_has(
        &sandbox.run("resume --json").json(),
        json!({ "format": "shift", "goal": "Export", "next": ["Ship", "Test"], "decisions": ["Queue"], "findings": [] }),
    );
    assert_eq!(sandbox.names("ops/shifts").len(), 1);
}

#[test]
fn a_conversion_keeps_the_text_and_the_baseline_but_not_the_private_notes() {
    for format in &WRITTEN_FORMATS[1..] {
        let sandbox = Sandbox::repository();
        sandbox.run("save --goal Export --state Begun --next Ship --decision Queue --debt Cap --note Private");
        let (original, before) = (sandbox.read(".checkpoint"), sandbox.run("resume --json").json());
        sandbox.commit();
        sandbox.run(&format!("convert .checkpoint --to {format} --diff")).says("+Export").never_says("Private");
        assert_eq!(sandbox.git("status --porcelain"), "");

        let converted = sandbox.run(&format!("convert .checkpoint --to {format} --json")).json();
        let after = sandbox
            .run(&format!("resume {} --full --json", converted["path"].as_str().unwrap()))
            .never_says("Private")
            .json();
        for key in ["goal", "state", "next", "decisions", "debt", "baseline", "updated"] {
            assert_eq!(after[key], before[key], "{format} {key}");
        }
        assert_eq!((&after["drift"]["commits"], sandbox.read(".checkpoint")), (&json!(1), original));
        sandbox.run(&format!("convert .checkpoint --to {format} --notes --force --diff")).says("Private");
    }
}

#[test]
fn a_conversion_maps_the_status_and_replaces_nothing_unasked() {
    let text = "# Handoff: export of invoices\n\nStatus: blocked\n\nAn opening line.\n\n## Next steps\n\n- Ship\n\n## Trivia\n\nA fact.\n";
    let sandbox = Sandbox::new().with("HANDOFF.md", text);
    sandbox.git("init -q -b main");
    sandbox.commit_at("2026-03-01T09:00:00Z", "Hand over");
    sandbox.commit();
    sandbox.run("convert HANDOFF.md --to timestamped").exits(0).says("2026-03-01_09-00_");
    let copy = sandbox.read(".ai/checkpoints/LATEST.md");
    assert!(
        ["status: BLOCKED", "An opening line.", "## Trivia\n\nA fact."].iter().all(|part| copy.contains(part)),
        "{copy}"
    );
    assert_eq!(sandbox.run("resume --format timestamped --json").json()["drift"]["commits"], 1);
    sandbox.run("convert .ai/checkpoints/LATEST.md --to handoff").exits(2).says("--force");
    assert_eq!(sandbox.read("HANDOFF.md"), text);
}

#[test]
fn a_line_with_a_colon_is_text_and_an_old_copy_buries_nothing() {
    let parts = [
        "Last updated: 2026-01-02 | Audit of billing",
        "It was checked by hand\n(verified: three assets\nuploaded).",
        "Never run this on production:\n\n    make reset",
    ];
    for format in FORMATS {
        let sandbox =
            Sandbox::new().with("HANDOFF.md", format!("# Handoff\n\n{}\n\n## Goal\n\nOld\n", parts.join("\n\n")));
        sandbox.run("save --format timestamped --goal Live --next Go");
        let converted = sandbox.run(&format!("convert HANDOFF.md --to {format} --json")).json();
        let text = std::fs::read_to_string(converted["path"].as_str().unwrap()).unwrap();
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
        sandbox.run("resume").says("Goal: Live");
    }
}

#[test]
fn a_step_that_gsd_says_twice_is_copied_once() {
    let sandbox = Sandbox::new();
    sandbox.run("save --format gsd --goal Export --state Begun --next Ship --next Test");
    sandbox.run("convert .planning/.continue-here.md --to handoff");
    let text = sandbox.read("HANDOFF.md");
    assert!(text.matches("Ship").count() == 1 && text.contains("## Current state\n\nBegun"), "{text}");
}

#[test]
fn whatever_resume_holds_private_stays_out_of_a_copy() {
    for heading in ["## Notes", "## Notes: private", "## Notes\n\n# a comment", "```\n## Notes"] {
        for copy in ["convert .checkpoint --to handoff", "save --format timestamped --next Two"] {
            let sandbox = Sandbox::new();
            sandbox.run("save --goal Export --next One --note SALARY");
            sandbox.write(".checkpoint", sandbox.read(".checkpoint").replace("## Notes", heading));
            sandbox.run("resume").never_says("SALARY");
            let copy = sandbox.run(&format!("{copy} --json")).json();
            let text = sandbox.read(copy["path"].as_str().unwrap());
            assert!(text.contains("One") && !text.contains("SALARY"), "{text}");
        }
    }
}
