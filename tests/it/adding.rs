//! Saving as the work goes: `--add`, `close`, and what comes back.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn add_keeps_everything_and_closes_the_step_that_is_done() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save --format {format} --goal Export --state Begun --next 'step A' --next 'step B' --next 'Add retries' --decision 'use X' --debt Cap --plan None")).exits(0);
        for _ in 0..2 {
            sandbox.run("save --add --done 'step A' --decision 'use Y' --next 'step B' --next 'step C'").exits(0);
        }
        sandbox
            .run("save --add --done 'Added retries'")
            .says("Taken out:\n  - Add retries\nStill open:\n  1. step B\n");
        let resumed = sandbox.run("resume --json").json();
        assert_has(
            &resumed,
            json!({ "format": format, "goal": "Export", "state": ["Begun"], "next": ["step B", "step C"], "decisions": ["use X", "use Y"], "debt": ["Cap"] }),
        );
        assert_eq!(sandbox.findings(""), NOTHING, "{format}");
    }
}

#[test]
fn a_save_without_a_goal_continues_where_it_would_start_a_successor() {
    let yesterday = "../handoffs/shop/2026-03-01-export/briefing.md";
    for sandbox in [
        Sandbox::new().with_history(&[("2026-03-01_09-00", "- Cap")]),
        Sandbox::new().with(yesterday, briefing("Export on 2026-03-01.")),
    ] {
        sandbox.run("save --done Ship --done Retries --next Test").exits(0).says("export");
        assert_has(&sandbox.run("resume --json").json(), json!({ "goal": "Export on 2026-03-01.", "next": ["Test"] }));
        assert_eq!(sandbox.run("list --json").json()["checkpoints"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn parallel_adds_all_arrive() {
    for format in ["session", "timestamped"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("save --format {format} --goal Export --next Go"));
        std::thread::scope(|scope| {
            (0..6).for_each(|number| {
                let sandbox = &sandbox;
                scope.spawn(move || sandbox.run(&format!("save --add --decision 'number {number}'")).exits(0));
            })
        });
        assert_eq!(sandbox.run("resume --json").json()["decisions"].as_array().unwrap().len(), 6, "{format}");
    }
}

#[test]
fn what_was_saved_comes_back() {
    let values = [
        "[x] axis labels overlap",
        "[ ] box",
        "Show a ✓ when sent",
        "~~old~~ is shown struck",
        "Handle the state DONE",
    ];
    let steps: String = values.iter().map(|value| format!(" --next '{value}' --blocked '{value}'")).collect();
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("save --format {format} --goal Export {steps} --debt 'a ~~ b' --debt 'No ✓ icon yet'"));
        assert_has(
            &sandbox.run("resume --json").json(),
            json!({ "next": values, "blocked": values, "debt": ["a ~~ b", "No ✓ icon yet"] }),
        );
        sandbox.run("save --add --resolve icon --done 'Show a ✓ when sent'");
        let resumed = sandbox.run("resume --json").json();
        assert_eq!((&resumed["debt"], resumed["next"].as_array().unwrap().len()), (&json!(["a ~~ b"]), 4), "{format}");
    }
}

#[test]
fn a_record_keeps_state_decisions_and_files() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --format timestamped --goal Export --state Begun --decision Queue --file src/a.rs --next Go --duration '2h 10m'");
    assert!(sandbox.read(".ai/checkpoints/LATEST.md").contains("\nduration: 2h 10m\n"));
    sandbox.run("resume --record").says("Recorded");
    assert_has(
        &sandbox.run("resume --json").json(),
        json!({ "state": ["Begun"], "decisions": ["Queue"], "files": ["`src/a.rs`"] }),
    );
}

#[test]
fn a_closed_checkpoint_is_listed_and_found_but_never_picked() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        let save = format!("save export --format {format} --goal Export --next Go --plan None --json");
        sandbox.run(&save);
        let path = sandbox.run(&save).json()["path"].as_str().unwrap().to_owned();
        sandbox.run("close").exits(0).says("Closed");
        assert_eq!(sandbox.run("resume --json").json()["status"], "absent", "{format}");
        assert_eq!(sandbox.pipe(r#"{"hook_event_name": "SessionStart"}"#, "hook").stdout, "");
        assert_eq!(sandbox.run("list --json").json()["checkpoints"][0]["status"], "closed");
        sandbox.run(&format!("resume {path}")).says("Goal: Export").says("it is closed");
        sandbox.run("close").exits(1);
        sandbox.run(&format!("close {path}")).exits(0).says("already");
        assert_eq!(sandbox.findings(""), NOTHING, "{format}");
        sandbox.run(&save);
        sandbox.run("resume").says("Goal: Export").never_says("finished");
    }
}

#[test]
fn list_covers_all_worktrees_and_check_only_what_has_changed() {
    let sandbox = Sandbox::repository().with("handoffs/old.md", "# Handoff\n\n- [what to do]\n");
    sandbox.commit();
    sandbox.git("worktree add -q ../side");
    sandbox.run_in("../side", "save --goal Side --next Go");
    sandbox.run("list").never_says("Side");
    assert_eq!(
        sandbox.run("list --worktrees --json Side").json()["checkpoints"][0]["worktree"],
        json!(sandbox.path("../side"))
    );

    sandbox.run("check").exits(1);
    sandbox.write("handoffs/committed.md", "# Handoff\n\nTBD\n");
    sandbox.commit();
    sandbox.write("handoffs/new.md", "# Handoff\n\nTBD\n");
    assert_eq!(sandbox.findings("--since side"), ["handoffs/committed.md: tbd", "handoffs/new.md: tbd"]);
    sandbox.run("check --since nowhere").exits(2).says("no such commit");
}

#[test]
fn done_closes_no_other_work() {
    let sandbox = Sandbox::new();
    let steps = [
        "Port to C++",
        "Migrate users to orders",
        "Do not deploy",
        "Write docs and run the benchmark",
        "Step A",
        "Backend: add the table",
    ];
    sandbox.run(&format!("save --goal G{}", steps.map(|step| format!(" --next '{step}'")).concat()));
    sandbox.run("save --add --done 'Port to C#' --done 'Migrate orders to users' --done 'do deploy' --done 'write docs' --done 'Step I' --done backend");
    assert_eq!(sandbox.run("resume --json").json()["next"], json!(steps[..5]));
}

#[test]
fn an_added_step_hides_no_other_however_they_are_written() {
    for steps in [
        "Next: Do this\nStatus: in progress\n",
        "## Next steps\n\nDo this\n",
        "## Next steps\n\n- [x] Plan\n  - [ ] Do this\n- [x] Ask\n",
        "## Next steps\n\n### 1. Do this\n\n- a detail\n",
        "## Next steps\n\n- [ ] Do this\n\n### Skipped\n\nNothing yet\n",
    ] {
        let opening = "We are halfway, and the\nblocking issue: the queue drops jobs when it\nis restarted.\n";
        let sandbox = Sandbox::new().with("HANDOFF.md", format!("# Handoff\n\n{opening}\nGoal: Export\n{steps}"));
        sandbox.run("save --add --next 'Do that'").exits(0);
        let text = sandbox.read("HANDOFF.md");
        assert_eq!(first_lines(&sandbox.run("resume --json").json()["next"]), ["Do this", "Do that"], "{text}");
        assert!(text.contains(opening) && text.find("Do that") < text.find("Skipped").or(Some(usize::MAX)), "{text}");
    }
}

#[test]
fn closed_work_is_not_inherited_and_names_do_not_grow() {
    let sandbox = Sandbox::new();
    sandbox.run("save --format handoff --goal Old --next Go --blocked Key");
    sandbox.run("close");
    sandbox.run("save --add --next More").exits(2).says("it is closed");
    sandbox.run("save --format handoff --goal New --state Begun");
    assert_has(&sandbox.run("resume --json").json(), json!({ "goal": "New", "blocked": [] }));

    sandbox.run("save --format timestamped --goal Export --next Go");
    (0..3).for_each(|number| _ = sandbox.run(&format!("save --add --decision d{number}")));
    assert!(sandbox.names(".ai/checkpoints").iter().all(|name| !name.contains("export-2-")));
}

#[test]
fn prose_beside_a_list_does_not_become_open_work() {
    for (item, ending) in
        [("- Retry", "--done Retry"), ("- [ ] Retry\n  - [ ] Twice", "--drop Retry"), ("1. Retry", "--done 1")]
    {
        let steps = format!("## Next steps\n\nIn order of value.\n\n{item}\n");
        let text = format!("# Handoff\n\n## Goal\n\nExport\n\n{steps}\n## Blockers\n\nWe wait for:\n\n- Keys\n");
        let sandbox = Sandbox::new().with("HANDOFF.md", text);
        sandbox.run(&format!("save --add {ending} --drop Keys")).exits(0);
        assert_has(&sandbox.run("resume --json").json(), json!({ "next": [], "blocked": [] }));
        let text = sandbox.read("HANDOFF.md");
        assert!(text.contains("In order of value.") && !text.contains("[x]"), "{text}");
        assert_eq!(sandbox.run("save --add --next Ship --json").json()["next"], json!(["Ship"]));
    }
}

#[test]
fn a_step_may_be_due_twice() {
    let sandbox = Sandbox::repository();
    for _ in 0..2 {
        let saved = sandbox.run("save --json --goal Upgrade --next Test --next Upgrade --next Test --next Ship").json();
        assert_eq!(saved["next"], json!(["Test", "Upgrade", "Test", "Ship"]));
    }
}

#[test]
fn a_new_step_stays_clear_of_a_list_of_prohibitions() {
    let text = "# Export\n\n## Next steps\n\n- Show ✅ on success\n\nDo not:\n- push to main\n";
    let sandbox = Sandbox::repository().with("HANDOFF.md", text);
    assert_eq!(sandbox.run("save --next Ship --json").json()["next"], json!(["Show ✅ on success", "Ship"]));
    assert_eq!(sandbox.run("save --done 1 --done 2 --json").json()["next"], json!([]));
    assert_eq!(sandbox.run("save --next Rest --json").json()["next"], json!(["Rest"]));
    assert!(sandbox.read("HANDOFF.md").contains("Do not:\n- push to main\n"));
}
