//! Each claim has its own age, and only a save or a rewrite moves the baseline.

use serde_json::{Value, json};

use crate::sandbox::*;

const HANDOFF: &str =
    "# Handoff\n\n## Goal\n\nExport all invoces of a customer\n\n## Next steps\n\n- Add retries to `src/a.rs`\n";
const OTHER: &str = "Import last year's orders from the old shop, and match each to its payment";

fn resumed(sandbox: &Sandbox) -> Value {
    sandbox.run("resume --json").json()
}

fn no_all_clear(sandbox: &Sandbox) -> Output {
    sandbox.run("resume").exits(0).never_says("no commits, and no files")
}

#[test]
fn a_save_does_not_make_old_results_look_fresh() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository().with("src/token.rs", "at work");
        sandbox
            .run(&format!("save --format {format} --goal Export --next Ship --test '83 passed' --state Green"))
            .exits(0);
        assert_eq!(resumed(&sandbox)["outdated"], json!([]), "{format}");
        sandbox.write("src/a.rs", "broken");
        for _ in 0..2 {
            sandbox.run("save --add --note lunch --state Red").exits(0);
            let outdated = resumed(&sandbox)["outdated"].take();
            assert_eq!(each(&outdated, "role"), ["tests"], "{format}");
            assert_eq!(outdated[0]["files"], json!(["src/a.rs"]), "{format}");
            sandbox.run("resume").says("83 passed (just now; 1 file has changed since)").never_says("secret");
        }
        sandbox.run("save --add --test '83 passed'").exits(0);
        assert_eq!(resumed(&sandbox)["outdated"], json!([]), "{format}");
    }
}

#[test]
fn the_age_of_a_claim_reaches_another_clone() {
    let sandbox = Sandbox::repository().with("src/a.rs", "tested");
    sandbox.run("save --format handoff --goal Export --next Ship --test '83 passed'");
    sandbox.commit();
    sandbox.run("save --add --note lunch");
    sandbox.commit();
    let clone = Sandbox::new();
    clone.git(&format!("clone -q {} .", sandbox.root.display()));
    assert_eq!(resumed(&clone)["outdated"], json!([]));
    clone.write("src/a.rs", "broken");
    assert_eq!(resumed(&clone)["outdated"][0]["files"], json!(["src/a.rs"]));
}

#[test]
fn a_save_past_lost_work_says_so() {
    let sandbox = Sandbox::repository().with("src/a.rs", "an hour's work");
    sandbox.run("save --goal Export --next Ship");
    sandbox.run("save --add --note tea").never_says("lost");
    sandbox.git("restore src");
    sandbox.run("save --add --note lunch").says("was lost, in src/a.rs");
}

#[test]
fn a_mended_typo_keeps_the_drift() {
    for (path, is_saved, is_committed) in
        [(".checkpoint", true, false), ("HANDOFF.md", false, true), ("HANDOFF.md", false, false)]
    {
        let sandbox = Sandbox::repository();
        if is_saved {
            sandbox.run("save --goal 'Export all invoces' --next 'Add retries to `src/a.rs`'");
        } else {
            sandbox.write(path, HANDOFF);
        }
        if is_committed {
            sandbox.commit();
        }
        sandbox.run("resume").says("no commits, and no files");
        sandbox.write("src/a.rs", "changed");
        sandbox.write(path, sandbox.read(path).replace("invoces", "invoices"));
        no_all_clear(&sandbox).says("modified: src/a.rs");
        if is_committed {
            sandbox.commit();
            no_all_clear(&sandbox).says("modified: src/a.rs");
        }
    }
}

#[test]
fn a_popped_stash_does_not_renew_a_handoff() {
    for was_resumed in [false, true] {
        let sandbox = Sandbox::repository().with("HANDOFF.md", HANDOFF);
        if was_resumed {
            sandbox.run("resume");
        }
        sandbox.write("src/a.rs", "changed");
        sandbox.git("stash -q -u");
        sandbox.git("stash pop -q");
        no_all_clear(&sandbox).says(if was_resumed { "modified: src/a.rs" } else { "a stash may have renewed" });
    }
}

#[test]
fn each_of_two_quick_saves_has_its_own_record() {
    let sandbox = Sandbox::repository().with("src/a.rs", "first");
    sandbox.run("save --goal Export --next Ship --file src/a.rs");
    sandbox.write("src/a.rs", "second");
    sandbox.run("save --add --next Rest");
    sandbox.run("restore").exits(0);
    no_all_clear(&sandbox).says("modified: src/a.rs");
}

#[test]
fn a_stamp_does_not_date_a_text_that_has_replaced_its_own() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --format handoff --goal 'Export invoices' --next 'Add retries'");
    sandbox.commit();
    sandbox.write("src/a.rs", "a colleague's work");
    sandbox.write(
        "HANDOFF.md",
        sandbox.read("HANDOFF.md").replace("Export invoices", OTHER).replace("Add retries", "Read the dump"),
    );
    sandbox.commit();
    assert_eq!(resumed(&sandbox)["baseline"]["source"], "commit");
    sandbox.run("resume").says("no commits, and no files");
}

fn hook_after(sandbox: &Sandbox, command: &str) {
    let event = json!({ "hook_event_name": "PostToolUse", "session_id": "a", "cwd": sandbox.root, "tool_name": "Bash", "tool_input": { "command": command } });
    sandbox.pipe(event.to_string(), "hook").exits(0);
}

#[test]
fn no_small_edit_and_no_move_renews_a_claim() {
    for (old, new) in [
        ("pased", "passed"),
        ("src/a.rs", "src/z.rs"),
        ("1. Ship", "1. Ship\n2. Ask finance about the Canadian rates before Friday"),
    ] {
        let sandbox = Sandbox::repository();
        sandbox.run("save --format handoff --goal Tax --test '41 pased in `src/a.rs`' --next Ship");
        sandbox.write("src/b.rs", "broken");
        sandbox.run("save --note lunch");
        sandbox.write("docs/HANDOFF.md", sandbox.read("HANDOFF.md").replace(old, new));
        std::fs::remove_file(sandbox.path("HANDOFF.md")).unwrap();
        hook_after(&sandbox, "mv HANDOFF.md docs/HANDOFF.md");
        assert_eq!(each(&resumed(&sandbox)["outdated"], "role"), ["tests"], "{new}");
    }
}

#[test]
fn a_claim_that_an_agent_types_is_dated_by_the_hook() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --format handoff --goal 'Compute the tax' --test '41 green' --next 'Add VAT'");
    sandbox.write("src/a.rs", "before");
    sandbox.write("HANDOFF.md", sandbox.read("HANDOFF.md").replace("41 green", "55 green"));
    hook_after(&sandbox, "sed -i s/41/55/ HANDOFF.md");
    assert_has(&resumed(&sandbox), json!({ "outdated": [] }));
    sandbox.write("src/b.rs", "after");
    let resumed = resumed(&sandbox);
    assert_eq!((&resumed["outdated"][0]["files"], &resumed["drift"]["files"]), (&json!(["src/b.rs"]), &json!(2)));
}

#[test]
fn work_that_was_committed_with_its_handoff_is_known_in_a_clone() {
    let sandbox = Sandbox::repository().with("src/a.rs", "work");
    sandbox.run("save --format handoff --goal Export --next 'Test src/a.rs'");
    sandbox.commit();
    let clone = Sandbox::new();
    clone.git(&format!("clone -q {} .", sandbox.root.display()));
    assert_has(&resumed(&clone)["drift"], json!({ "unknown": null, "changed": [], "files": 0 }));
}
