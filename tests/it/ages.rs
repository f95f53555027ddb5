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

fn hook_after(sandbox: &Sandbox, command: &str) -> Output {
    let event = json!({ "hook_event_name": "PostToolUse", "session_id": "a", "cwd": sandbox.root, "tool_name": "Bash", "tool_input": { "command": command } });
    sandbox.pipe(event.to_string(), "hook").exits(0)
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

const TESTED: &str = "# Handoff\n\n## Goal\n\nPrint labels\n\n## Tests\n\n83 passed\n\n## Next steps\n\n- Add a way of choosing the printer\n";

fn set_time(sandbox: &Sandbox, path: &str, time: std::time::SystemTime) {
    std::fs::File::options().write(true).open(sandbox.path(path)).unwrap().set_modified(time).unwrap();
}

#[test]
fn a_result_on_top_leaves_the_one_below_it_as_old_as_it_was() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TESTED);
    sandbox.commit();
    sandbox.write("src/a.rs", "broken");
    for result in ["Lint clean", "Types clean"] {
        sandbox.run(&format!("save --add --test '{result}'")).exits(0);
        sandbox.run("resume").says("83 passed (just now; 1 file has changed since)");
    }
}

#[test]
fn a_result_that_an_agent_edits_into_a_committed_file_is_of_now() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TESTED);
    sandbox.commit();
    sandbox.write("src/a.rs", "mended");
    sandbox.commit();
    sandbox.write("HANDOFF.md", TESTED.replace("83", "91"));
    hook_after(&sandbox, "sed -i s/83/91/ HANDOFF.md");
    let resumed = resumed(&sandbox);
    assert_eq!((&resumed["outdated"], &resumed["drift"]["commits"]), (&json!([]), &json!(1)));
}

#[test]
fn an_agent_that_rewrites_the_file_hears_of_lost_work() {
    let sandbox = Sandbox::repository().with("src/a.rs", "an hour's work").with("HANDOFF.md", TESTED);
    hook_after(&sandbox, "cat > HANDOFF.md");
    sandbox.git("restore src");
    sandbox.write("HANDOFF.md", format!("# Handoff\n\n## Goal\n\n{OTHER}\n"));
    hook_after(&sandbox, "tee HANDOFF.md").says("was lost, in src/a.rs");
}

#[test]
fn a_text_that_was_seen_is_not_renewed_by_a_typo_under_its_date_or_by_a_late_commit() {
    let written = chrono::Local::now() - chrono::TimeDelta::hours(1);
    let dated = TESTED.replace("# Handoff\n", &format!("# Handoff\n\nLast updated: {}\n", written.format("%Y-%m-%d")));
    for (text, is_committed) in [(dated.as_str(), false), (TESTED, true)] {
        let sandbox = Sandbox::new().with("src/a.rs", "tested");
        sandbox.git("init -q");
        sandbox.commit_at("2026-01-01T12:00:00Z", "Begin");
        sandbox.write("HANDOFF.md", text);
        set_time(&sandbox, "HANDOFF.md", written.into());
        sandbox.run("resume").exits(0);
        sandbox.write("src/a.rs", "broken");
        sandbox.git("commit -qam Break");
        if is_committed {
            sandbox.commit();
        } else {
            sandbox.write("HANDOFF.md", text.replace("choosing", "picking"));
        }
        let resumed = resumed(&sandbox);
        assert_has(&resumed["drift"], json!({ "commits": 1, "files": 1 }));
        let listed = sandbox.run("list --json").json();
        let updated = chrono::DateTime::parse_from_rfc3339(listed["checkpoints"][0]["updated"].as_str().unwrap());
        assert!(updated.unwrap() <= written, "{listed}");
    }
}

#[test]
fn a_file_that_is_moved_keeps_its_time_and_counts_all_the_same() {
    let sandbox = Sandbox::repository().with("src/a.rs", "code").with("HANDOFF.md", HANDOFF);
    sandbox.commit_at("2026-01-01T12:00:00Z", "Hand off");
    set_time(&sandbox, "src/a.rs", std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000));
    std::fs::rename(sandbox.path("src/a.rs"), sandbox.path("src/z.rs")).unwrap();
    assert_eq!(resumed(&sandbox)["drift"]["renamed"], json!([{ "from": "src/a.rs", "to": "src/z.rs" }]));
}

#[test]
fn an_ignored_file_outdates_a_claim_beyond_the_next_save() {
    let sandbox = Sandbox::repository().with(".gitignore", "local.toml").with("local.toml", "a = 1");
    sandbox.run("save --goal Export --test '83 passed' --file local.toml").exits(0);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.write("local.toml", "a = 2");
    sandbox.run("save --note lunch").exits(0);
    assert_eq!(resumed(&sandbox)["outdated"][0]["files"], json!(["local.toml"]));
}

#[test]
fn a_claim_that_was_committed_later_is_not_as_old_as_its_file() {
    let text = format!("{HANDOFF}\n## State\n\nThe worker runs\n\n## Tests\n\n83 passed\n");
    let sandbox = Sandbox::repository().with("HANDOFF.md", &text);
    sandbox.commit();
    sandbox.write("src/a.rs", "changed");
    sandbox.commit();
    assert_eq!(each(&resumed(&sandbox)["outdated"], "role"), ["state", "tests"]);
    sandbox.write("HANDOFF.md", text.replace("83 passed", "91 passed, 2 failed"));
    sandbox.commit();
    assert_eq!(each(&resumed(&sandbox)["outdated"], "role"), ["state"]);
}

#[test]
fn a_first_command_that_only_reads_is_no_write() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", HANDOFF);
    std::thread::sleep(std::time::Duration::from_millis(100));
    sandbox.write("src/a.rs", "changed");
    hook_after(&sandbox, "sed -n 1,50p HANDOFF.md");
    assert_eq!(resumed(&sandbox)["drift"]["changed"], json!(["src/a.rs"]));
}
