//! The rules that ask git whether a checkpoint's claims hold.

use crate::sandbox::*;

fn handoff(text: &str) -> String {
    format!("# Handoff\n\n## Goal\n\nExport.\n\n{text}\n")
}

#[test]
fn an_invented_commit_is_reported_only_in_a_full_clone() {
    let sandbox = Sandbox::repository();
    let real = sandbox.git("rev-parse --short HEAD");
    sandbox.write("HANDOFF.md", handoff(&format!("See commit {real} and commit 9f31c0e. The cache key is 1a2b3c4.")));
    sandbox.commit();
    assert_eq!(sandbox.findings(""), ["HANDOFF.md: unknown-commit"]);
    sandbox.run("check --strict").exits(0).says("info[unknown-commit]: There is no commit `9f31c0e`");
    for option in ["--depth 1", "--single-branch"] {
        let clone = Sandbox::new();
        clone.git(&format!("clone -q {option} file://{} .", sandbox.root.display()));
        assert_eq!(clone.findings(""), NOTHING);
    }
}

#[test]
fn a_name_has_vanished_only_if_the_code_held_it_then() {
    let text = "`parse_row()`, `keep_me`, `moved_on`, `never_there`, `npm run e2e`, `npm run build` and `make docs`.\n\n`old_helper` (deleted).";
    let sandbox = Sandbox::repository()
        .with("src/a.rs", "fn parse_row() {} fn keep_me() {} fn moved_on() {} fn old_helper() {}")
        .with("package.json", r#"{"scripts": {"e2e": "x", "build": "x"}}"#)
        .with("Makefile", ".PHONY: docs\ndocs:\n\ttrue\n")
        .with("HANDOFF.md", handoff(text));
    sandbox.commit();
    assert_eq!(sandbox.findings(""), NOTHING);
    sandbox.write("src/a.rs", "fn parse_rows() {} fn keep_me() {}");
    sandbox.write("package.json", r#"{"scripts": {"test": "e2e", "build": "y"}}"#);
    sandbox.write("Makefile", ".PHONY: docs\nsite:\n\techo docs: done\n");
    sandbox.write("NEWS.md", "Renamed parse_row");
    sandbox.commit();
    sandbox.write("src/untracked.rs", "fn moved_on() {}");
    assert_eq!(sandbox.findings(""), ["HANDOFF.md: vanished-name"; 3]);
    sandbox
        .run("check")
        .says("`parse_row` was in the code")
        .says("`e2e` was a script")
        .says("`docs` was a make target");
}

#[test]
fn a_missing_path_follows_git_before_any_guess() {
    let text = handoff(
        "It is in `src/hook.rs`.\n\n## Next steps\n\n- Mend `src/old/a.rs` and `src/old/b.rs`\n- Write `src/new.rs`",
    );
    let sandbox = Sandbox::repository()
        .with("src/hook.rs", "hook")
        .with("tests/hook.rs", "test")
        .with("src/old/a.rs", "a")
        .with("src/old/b.rs", "b")
        .with("HANDOFF.md", &text);
    sandbox.commit();
    sandbox.git("mv src/hook.rs src/events.rs");
    sandbox.git("mv src/old src/core");
    sandbox.commit();
    sandbox.run("check").says("it was renamed to `src/events.rs`").never_says("tests/hook.rs");
    sandbox.run("check --unsafe-fixes").says("no findings");
    assert_eq!(sandbox.read("HANDOFF.md"), text.replace("hook.rs", "events.rs").replace("src/old", "src/core"));

    // Written after the rename, from memory.
    sandbox.write("HANDOFF.md", handoff("Look at `src/hook.rs`."));
    sandbox.run("check").says("it was renamed to `src/events.rs`");
}

#[test]
fn no_fix_merges_paths_or_points_at_the_checkpoint() {
    let text = handoff("## Files\n\n`web/index.ts`, `api/index.ts` and `docs/HANDOFF.md`.");
    let sandbox = Sandbox::repository().with("lib/index.ts", "").with("HANDOFF.md", &text);
    sandbox.run("check --unsafe-fixes").says("info[missing-path]: `api/index.ts`").never_says("did you mean");
    assert_eq!(sandbox.read("HANDOFF.md"), text);
}

#[test]
fn many_unknown_commits_are_one_finding() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", handoff("Commits 9f31c0e, 1a2b3c4, 5d6e7f8 and 0a1b2c3"));
    sandbox.run("check").says("1 note").says("nor 3 others");
}
