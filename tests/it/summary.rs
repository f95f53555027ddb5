//! What a summary holds, and in which order.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn a_free_form_file_is_shown_as_written_and_then_what_has_changed() {
    let text = "# Handoff\n\n## Goal\n\nMove the export into a background worker, so that large customers no longer run into the time limit of\nthe web server.\n\n\
        ## Current state\n\n- The worker is written\n  - It does NOT compile\n\n## What didn't work\n\nThreads, which share the connection.\n\n\
        ## Key decisions\n\n- Use a queue\n\n## Blockers\n\n- No staging key\n\n## Next steps\n\n1. Add retries\n\n## Key files\n\n- `src/a.rs`\n\n\
        ## Tests\n\n3 of 12 fail.\n\n## Notes\n\nDo NOT change the wire format.\n\nDon't forget lunch.\n";
    let sandbox = Sandbox::repository().with("HANDOFF.md", text);
    let resumed = sandbox.run("resume --json").json();
    assert!(resumed["goal_text"].as_str().unwrap().ends_with("the time limit of the web server."));
    assert_has(
        &resumed,
        json!({
            "state": ["The worker is written", "It does NOT compile"],
            "constraints": ["Threads, which share the connection."],
            "decisions": ["Use a queue"],
            "files": ["`src/a.rs`"],
            "tests": ["3 of 12 fail."],
        }),
    );
    let shown = sandbox.run("resume").stdout;
    let order = ["| ## Goal", "NOT compile", "NOT change", "lunch", "Next (1 open)", "Changed since", "Why this one"];
    assert!(order.map(|part| shown.find(part).unwrap()).is_sorted(), "{shown}");
    assert_has(&resumed, json!({ "body": text, "omitted": [] }));
}

#[test]
fn notes_stay_private_and_nothing_else_is_cut() {
    let steps: String = (1..=14).map(|step| format!("- Step number {step}\n")).collect();
    let text =
        session(&"word ".repeat(400)).replace("- Add retries\n", &steps) + "\nDo NOT show this. It does NOT compile.\n";
    let sandbox = Sandbox::new().with(".checkpoint", text);
    sandbox
        .run("resume")
        .says("14. Step number 14")
        .says(&"word ".repeat(399))
        .says("under \"Notes\" (private)")
        .never_says("NOT");
    sandbox.run("resume --json").never_says("NOT");
}

#[test]
fn a_step_that_the_plan_has_ticked_is_done() {
    let plan = "# Export\n\n- [x] **Step 1: Add the jobs table**\n\n  With an index on the customer, as agreed.\n\n- [ ] **Step 2: Add retries**\n";
    let text = session("Follow plan-012").replace("- Add retries", "- Add the jobs table\n- Add retries");
    let sandbox = Sandbox::new().with("plans/plan-012.md", plan).with(".checkpoint", text);
    assert_has(
        &sandbox.run("resume --json").json(),
        json!({ "next": ["Add retries"], "done_in_plan": ["Add the jobs table"] }),
    );
    assert_eq!(sandbox.findings(""), [".checkpoint: done-in-plan"]);
}

#[test]
fn no_side_of_a_conflict_is_offered() {
    let text = session("Export").replace(
        "- Add retries\n",
        "- Add retries\n<<<<<<< HEAD\n- Drop the table\n=======\n- Keep the table\n>>>>>>> side\n- Ship\n",
    );
    let sandbox = Sandbox::new().with(".checkpoint", text);
    assert_eq!(sandbox.run("resume --json").json()["next"], json!(["Add retries", "Ship"]));
    sandbox.run("resume").says("merge-conflict").never_says("table");
}
