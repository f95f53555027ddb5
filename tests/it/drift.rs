//! The baseline of a checkpoint, and what `resume` says has changed since.

use serde_json::{Value, json};

use crate::client::{Client, VSCODE};
use crate::sandbox::*;

const HANDOFF: &str =
    "# Handoff\n\n## Goal\n\nExport, see `src/a.rs`.\n\n## Next steps\n\n- Add retries to the worker\n";
const START: &str = r#"{"hook_event_name": "SessionStart"}"#;

fn days_ago(days: i64) -> String {
    (chrono::Utc::now() - chrono::TimeDelta::days(days)).to_rfc3339()
}

fn work(sandbox: &Sandbox, name: &str) {
    sandbox.write(&format!("src/{name}.rs"), format!("// {name}\n").repeat(10));
    sandbox.git("add -A");
    sandbox.git(&format!("commit -q -m 'Write {name}'"));
}

#[track_caller]
fn drift(sandbox: &Sandbox) -> Value {
    sandbox.run("resume --json").exits(0).json()["drift"].take()
}

/// A handoff that was committed with its work 240 days ago, and three later commits.
fn aged(text: &str) -> Sandbox {
    let sandbox = Sandbox::new().with("src/a.rs", "one");
    sandbox.git("init -q -b main");
    sandbox.commit_at(&days_ago(300), "Begin");
    sandbox.write("src/other.rs", "");
    sandbox.commit_at(&days_ago(250), "Go on");
    sandbox.write("src/a.rs", "two");
    sandbox.write("HANDOFF.md", text);
    sandbox.commit_at(&days_ago(240), "Hand over");
    for (days, subject) in [(30, "Add retries"), (20, "Tidy up"), (10, "Bump the version")] {
        sandbox.write("src/other.rs", subject);
        sandbox.commit_at(&days_ago(days), subject);
    }
    sandbox
}

#[test]
fn a_committed_handoff_is_as_old_as_its_commit_in_every_front_end() {
    let origin = aged(HANDOFF);
    let sandbox = Sandbox::new();
    sandbox.git(&format!("clone -q {} .", origin.root.display()));
    let resumed = sandbox.run("resume --json").json();
    assert_eq!(resumed["baseline"], json!({ "source": "commit", "commit": sandbox.git("rev-parse HEAD~3") }));
    assert_has(
        &resumed["drift"],
        json!({ "commits": 3, "relation": "ahead", "changed": [], "missing": [], "unknown": null }),
    );
    assert_eq!(each(&resumed["drift"]["log"], "subject"), ["Add retries", "Bump the version", "Tidy up"]);
    assert_eq!(sandbox.run("list --json").json()["checkpoints"][0]["updated"], resumed["updated"]);
    sandbox.run("resume").says("240d ago").says("3 commits:");
    sandbox.pipe(START, "hook").says("240d ago").says("3 commits").never_says("retries");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("HANDOFF.md", HANDOFF);
    assert_eq!(
        client.at("codeLens", "HANDOFF.md", "Goal")[0]["command"]["title"],
        "Updated 240d ago · 3 commits since"
    );

    sandbox.git("checkout -q HEAD~3");
    sandbox.run("resume").says("no commits, and no files");
}

#[test]
fn moving_or_reformatting_a_handoff_does_not_renew_it_and_is_no_drift() {
    let sandbox = aged(HANDOFF);
    sandbox.write("HANDOFF.md", HANDOFF.replace('\n', " \r\n"));
    sandbox.run("resume").says("240d ago");
    sandbox.commit();
    sandbox.write("docs/HANDOFF.md", sandbox.read("HANDOFF.md"));
    sandbox.git("rm -q HANDOFF.md");
    sandbox.commit();
    sandbox.run("resume").says("240d ago").says("3 commits:");
    sandbox.write("docs/HANDOFF.md", "# Handoff\n\n## Next steps\n\n- Import the orders of last year\n");
    assert_has(&sandbox.run("resume --json").json()["baseline"], json!({ "source": "file-time" }));
}

#[test]
fn a_date_counts_if_it_is_well_before_the_commit() {
    let dated = |days| {
        aged(&HANDOFF.replace("# Handoff", &format!("# Handoff — {}", days_ago(days).split_at(10).0)))
            .run("resume --json")
            .json()
    };
    assert_eq!(dated(242)["baseline"]["source"], "commit");
    let resumed = dated(260);
    assert_eq!((&resumed["baseline"]["source"], &resumed["drift"]["commits"]), (&json!("date"), &json!(5)));
}

#[test]
fn what_cannot_be_told_is_unknown() {
    let origin = aged(HANDOFF);
    let shallow = Sandbox::new();
    shallow.git(&format!("clone -q --depth 2 file://{} .", origin.root.display()));
    assert_has(&shallow.run("resume --json").json(), json!({ "updated": null }));

    origin.write("src/a.rs", "uncommitted");
    origin.run("save --format timestamped --goal Export --next Ship --file src/a.rs").exits(0);
    origin.git("add .ai");
    origin.git("commit -q -m Save");
    origin.run("resume").says("no commits, and no files");
    let elsewhere = Sandbox::new();
    elsewhere.git(&format!("clone -q {} .", origin.root.display()));

    let plain = Sandbox::new().with("HANDOFF.md", HANDOFF);
    let gone = Sandbox::repository().with(".checkpoint", session("Export") + "\n").with("HANDOFF.md", "");
    gone.write(".checkpoint", session("Export").replace("\n## Session focus", "\n<!-- checkpoint-lsp: saved 2026-03-02T17:45:00Z branch=main commit=9f31c0e uncommitted=0 -->\n\n## Session focus"));
    for (sandbox, why) in
        [(shallow, "shallow"), (elsewhere, "1 uncommitted file"), (plain, "no git repository"), (gone, "9f31c0e")]
    {
        assert_has(&drift(&sandbox), json!({ "commits": null, "relation": null }));
        sandbox.run("resume").says("unknown, since").says(why).never_says("no commits");
        sandbox.pipe(START, "hook").says("Changed since: unknown");
    }
}

/// Saved on the branch `work`, which has two commits of its own; `main` has one more.
fn saved_on_a_branch() -> Sandbox {
    let sandbox = Sandbox::repository();
    sandbox.git("branch work");
    work(&sandbox, "upstream");
    sandbox.git("checkout -q work");
    work(&sandbox, "b");
    work(&sandbox, "c");
    sandbox.run("save --goal Export --next Ship --file src/b.rs").exits(0);
    sandbox
}

#[test]
fn each_way_that_history_can_move_has_its_name() {
    for (commands, relation, commits, missing) in [
        (&["commit -q --allow-empty -m Nothing"][..], "ahead", 1, 0),
        (&["reset -q --hard HEAD~2"], "behind", 0, 1),
        (&["commit -q --amend -m Reworded"], "rebased", 0, 0),
        (&["rebase -q main"], "rebased", 1, 0),
        (&["reset -q --soft HEAD~2", "commit -q -m Squashed"], "rebased", 0, 0),
        (&["checkout -q main", "merge -q work -m Merge"], "merged", 2, 0),
        (&["checkout -q main", "merge -q --squash work", "commit -q -m Squashed", "branch -D work"], "merged", 1, 0),
        (&["checkout -q main"], "diverged", 1, 1),
    ] {
        let sandbox = saved_on_a_branch();
        commands.iter().for_each(|command| _ = sandbox.git(command));
        let drift = drift(&sandbox);
        assert_has(&drift, json!({ "relation": relation, "commits": commits, "changed": [], "lost": [] }));
        assert_eq!(drift["missing"].as_array().unwrap().len(), missing, "{commands:?}");
        sandbox.run("resume").never_says("no commits");
    }
}

#[test]
fn a_rebase_does_not_hide_what_a_committed_handoff_never_saw() {
    let sandbox = Sandbox::repository();
    sandbox.git("branch work");
    work(&sandbox, "a");
    sandbox.git("checkout -q work");
    sandbox.write("HANDOFF.md", HANDOFF);
    work(&sandbox, "b");
    sandbox.git("rebase -q main");
    assert_has(&drift(&sandbox), json!({ "relation": "rebased", "commits": 1, "changed": ["src/a.rs"] }));
}

#[test]
fn uncommitted_work_is_compared_by_its_content() {
    let dirty = || {
        let sandbox = Sandbox::repository().with("src/a.rs", "edited").with("src/new.rs", "added");
        sandbox.run("save --goal Export --next Ship --file src/a.rs").exits(0);
        assert!(sandbox.read(".checkpoint").contains(" uncommitted=2 "));
        sandbox
    };
    for (commands, expected) in [
        (&["stash -q -u", "stash pop -q"][..], json!({ "changed": [], "lost": [], "uncommitted": [] })),
        (&["add -A", "commit -q -m Same"], json!({ "changed": [], "lost": [], "uncommitted": [], "commits": 1 })),
        (&["stash -q -u"], json!({ "changed": ["src/a.rs"], "lost": ["src/a.rs", "src/new.rs"], "uncommitted": [] })),
        (&["restore src/a.rs"], json!({ "changed": ["src/a.rs"], "lost": ["src/a.rs"] })),
        (&["add -A", "commit -q -m Same", "checkout -q -b old HEAD~"], json!({ "changed": ["src/a.rs"], "lost": [] })),
        (
            &["add -A", "mv src/new.rs src/moved.rs"],
            json!({ "renamed": [{ "from": "src/new.rs", "to": "src/moved.rs" }], "lost": [] }),
        ),
    ] {
        let sandbox = dirty();
        commands.iter().for_each(|command| _ = sandbox.git(command));
        assert_has(&drift(&sandbox), expected);
    }
    let sandbox = dirty().with("src/new.rs", "more").with("src/third.rs", "");
    assert_has(&drift(&sandbox), json!({ "changed": [], "lost": [], "uncommitted": ["src/new.rs", "src/third.rs"] }));
    sandbox.commit();
    assert_has(&drift(&sandbox), json!({ "lost": [], "uncommitted": [] }));
}

#[test]
fn a_file_is_followed_through_a_rename_and_a_rewrite() {
    let sandbox = saved_on_a_branch();
    sandbox.git("mv src/b.rs src/worker.rs");
    sandbox.commit();
    sandbox.write("src/worker.rs", "nothing like before");
    sandbox.commit();
    assert_has(&drift(&sandbox), json!({ "renamed": [{ "from": "src/b.rs", "to": "src/worker.rs" }] }));
    sandbox.run("resume").says("renamed: src/b.rs → src/worker.rs").never_says("gone:");
}

#[test]
fn a_pull_of_old_commits_is_drift_for_a_file_without_a_stamp() {
    let sandbox = Sandbox::new().with("src/a.rs", "").with(".gitignore", "HANDOFF.md");
    sandbox.git("init -q -b main");
    sandbox.commit_at(&days_ago(30), "Begin");
    let theirs = Sandbox::new();
    theirs.git(&format!("clone -q {} .", sandbox.root.display()));
    theirs.write("src/a.rs", "theirs");
    theirs.commit_at(&days_ago(20), "Before the handoff, but elsewhere");
    sandbox.write("HANDOFF.md", HANDOFF.replace("## Goal", &format!("Date: {}\n\n## Goal", days_ago(10))));
    sandbox.git(&format!("pull -q {} main", theirs.root.display()));
    assert_has(&drift(&sandbox), json!({ "commits": 1, "changed": ["src/a.rs"] }));
}

#[test]
fn a_save_before_the_first_commit_has_a_baseline_too() {
    let sandbox = Sandbox::new().with("src/a.rs", "one");
    sandbox.git("init -q -b main");
    sandbox.run("save --goal Export --next Ship --file src/a.rs");
    assert_has(&drift(&sandbox), json!({ "commits": 0, "unknown": null, "uncommitted": [] }));
    sandbox.commit();
    assert_has(&drift(&sandbox), json!({ "commits": 1, "changed": [] }));
}

#[test]
fn a_small_edit_or_a_move_that_is_not_committed_hides_no_age() {
    let sandbox = aged(HANDOFF).with("HANDOFF.md", format!("{HANDOFF}- Ship\n"));
    sandbox.run("resume").says("240d ago").says("3 commits:").never_says("no commits");
    sandbox.git("restore HANDOFF.md");
    sandbox.git("mv HANDOFF.md CHECKPOINT.md");
    sandbox.run("resume").says("240d ago").says("3 commits:");
}

#[test]
fn recording_a_resumption_hides_no_drift() {
    let sandbox = Sandbox::repository().with("src/a.rs", "edited");
    sandbox.run("save --format timestamped --goal Export --next Ship");
    sandbox.git("restore src");
    sandbox.run("resume --record").says("Recorded in");
    assert_has(&drift(&sandbox), json!({ "lost": ["src/a.rs"] }));
}

#[test]
fn work_in_a_submodule_and_in_ignored_files_is_seen() {
    let (library, sandbox) = (Sandbox::repository(), Sandbox::repository().with(".gitignore", ".checkpoint\n.env\n"));
    sandbox.git(&format!("-c protocol.file.allow=always submodule add -q {} lib", library.root.display()));
    sandbox.commit();
    sandbox.write("lib/src/a.rs", "edited");
    sandbox.write(".env", "");
    sandbox.run("save --goal Export --next Ship --file .env");
    sandbox.run("resume").says("no commits, and no files");
    sandbox.git("-C lib restore .");
    std::fs::remove_file(sandbox.path(".env")).unwrap();
    assert_has(&drift(&sandbox), json!({ "lost": ["lib/src/a.rs"], "missing": [".env"] }));
    sandbox.git("-C lib commit -q --allow-empty -m More");
    assert_has(&drift(&sandbox), json!({ "uncommitted": ["lib"] }));
}

#[test]
fn a_stash_is_mentioned_where_no_record_can_tell_what_it_took() {
    let sandbox = Sandbox::repository().with("src/a.rs", "edited").with("HANDOFF.md", HANDOFF);
    sandbox.git("stash -q");
    sandbox.run("resume").says("a stash was made since");
}
