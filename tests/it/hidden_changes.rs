//! Changes that `git status` does not show, and differences that are no changes.

use serde_json::{Value, json};

use crate::sandbox::*;

const SAVE: &str = "save --goal Export --next Ship --file src/a.rs";

fn drift(sandbox: &Sandbox) -> Value {
    sandbox.run("resume --json").json()["drift"].take()
}

#[test]
fn a_named_file_that_git_does_not_look_at() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = Sandbox::repository().with("src/a.rs", "edited before");
        sandbox.git(&format!("update-index {flag} src/a.rs"));
        sandbox.run(SAVE);
        assert_has(&drift(&sandbox), json!({ "changed": [], "files": 0 }));
        sandbox.write("src/a.rs", "edited since");
        assert_has(&drift(&sandbox), json!({ "changed": ["src/a.rs"], "files": 1 }));
    }
}

#[test]
fn a_deleted_nested_repository() {
    let sandbox = Sandbox::repository().with("vendor/dates/lib.rs", "");
    sandbox.git("-C vendor/dates init -q");
    sandbox.run(SAVE);
    assert_has(&drift(&sandbox), json!({ "files": 0 }));
    std::fs::remove_dir_all(sandbox.path("vendor")).unwrap();
    assert_has(&drift(&sandbox), json!({ "missing": ["vendor/dates"] }));
}

#[cfg(unix)]
#[test]
fn a_changed_mode() {
    let sandbox = Sandbox::repository();
    sandbox.run(SAVE);
    std::fs::set_permissions(sandbox.path("src/a.rs"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    assert_has(&drift(&sandbox), json!({ "changed": ["src/a.rs"] }));
    sandbox.run("save --add --note lunch");
    assert_has(&drift(&sandbox), json!({ "changed": [] }));
    sandbox.commit();
    assert_has(&drift(&sandbox), json!({ "changed": [], "lost": [] }));
}

#[test]
fn staged_work_that_was_reset() {
    let sandbox = Sandbox::repository().with("src/a.rs", "only in the index");
    sandbox.git("add src");
    sandbox.git("restore --source HEAD --worktree src");
    sandbox.run(SAVE);
    assert_has(&drift(&sandbox), json!({ "lost": [] }));
    sandbox.git("reset -q");
    assert_has(&drift(&sandbox), json!({ "lost": ["src/a.rs"] }));
}

#[test]
fn work_that_was_begun_and_stashed_after_the_save() {
    let sandbox = Sandbox::repository().with("src/a.rs", "before");
    sandbox.git("stash -q");
    sandbox.run(SAVE);
    sandbox.run("resume").says("no commits, and no files");
    sandbox.write("src/a.rs", "after");
    sandbox.git("stash -q");
    sandbox.run("resume").says("a stash was made since");
}

const HANDOFF: &str = "# Handoff\n\n## State\n\nSee `src/a.rs`, `web/app.ts`, `parse_row` and `art/logo.png`.\n";

#[test]
fn a_sparse_partial_clone_misses_nothing() {
    let sandbox =
        Sandbox::repository().with("HANDOFF.md", HANDOFF).with("web/app.ts", "parse_row").with("art/logo.png", "1");
    sandbox.commit();
    sandbox.write("web/app.ts", "parse_row, and more");
    sandbox.write("src/a.rs", "changed");
    sandbox.git("mv art/logo.png art/mark.png");
    sandbox.write("art/mark.png", "2");
    sandbox.commit();
    sandbox.git("config uploadpack.allowFilter true");
    let clone = Sandbox::new();
    clone.git(&format!("clone -q --filter=blob:none --sparse file://{} .", sandbox.root.display()));
    clone.git("sparse-checkout set src");
    let resumed = clone.run("resume --json").json();
    let changes = json!({ "unknown": null, "commits": 1, "changed": ["src/a.rs"], "missing": ["art/logo.png"] });
    assert_has(&resumed["drift"], changes);
    assert_eq!(resumed["warnings"], json!([]));
    assert_eq!(clone.findings(""), ["HANDOFF.md: missing-path"]);
}

#[cfg(unix)]
#[test]
fn a_file_under_a_filter_is_not_modified_by_a_touch() {
    let pointer = "oid sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    for (filter, clean) in [("lfs", format!("cat >/dev/null; echo {pointer}")), ("crypt", "tr a-z n-za-m".to_owned())] {
        let sandbox = Sandbox::repository().with(".gitattributes", format!("*.png filter={filter}\n"));
        sandbox.git(&format!("config filter.{filter}.clean '{clean}'"));
        let sandbox = sandbox.with("art/logo.png", "abc").with("web/app.ts", "").with("HANDOFF.md", HANDOFF);
        sandbox.commit();
        sandbox.run("resume").says("no commits, and no files");
        sandbox.write("art/logo.png", "abc");
        assert_has(&drift(&sandbox), json!({ "changed": [], "uncommitted": [] }));
        sandbox.write("art/logo.png", "xyz");
        sandbox.run("resume").never_says("no commits, and no files");
        sandbox.write("art/logo.png", "abcd");
        assert_has(&drift(&sandbox), json!({ "changed": ["art/logo.png"] }));
    }
}

#[test]
fn what_existed_and_is_gone_is_a_warning_wherever_it_stands() {
    let text = "# Handoff\n\nWe removed the loop from src/a.rs, and should tune config.yaml. See `src/never.rs`.\n\n## Next\n\n- Clean up `web/old/`\n";
    let sandbox = Sandbox::repository()
        .with("HANDOFF.md", text)
        .with("src/b.rs", "")
        .with("conf/config.yaml", "1")
        .with("web/old/a.ts", "2");
    sandbox.commit();
    let levels = || each(&sandbox.run("resume --json").json()["findings"], "severity");
    assert_eq!(levels(), ["info"]);
    sandbox.git("rm -qr src/a.rs conf web");
    assert_eq!(levels(), ["warning", "warning", "info", "warning"]);
    sandbox.write("HANDOFF.md", text.replace("config.yaml", "config.yaml (deleted)"));
    assert_eq!(levels(), ["warning", "info", "warning"]);
}

#[test]
fn work_in_a_file_that_git_no_longer_watches_is_not_lost() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let sandbox = Sandbox::repository().with("src/a.rs", "one\n");
        sandbox.run("save --goal Export --next Go --file src/a.rs");
        sandbox.git(&format!("update-index {flag} src/a.rs"));
        sandbox.write("src/a.rs", "one\ntwo\n");
        sandbox.run("resume").says("modified: src/a.rs").never_says("LOST");
    }
}

#[test]
fn work_that_was_committed_outside_the_cone_is_not_gone() {
    let sandbox = Sandbox::repository().with("lib/x.rs", "at work");
    sandbox.run("save --format handoff --goal Export --state Half --file lib/x.rs").exits(0);
    sandbox.commit();
    sandbox.git("sparse-checkout set src");
    assert_has(&drift(&sandbox), json!({ "missing": [], "files": 0 }));
}

#[test]
fn a_moved_folder_takes_its_empty_files_along_and_leaves_a_branch_of_its_name() {
    let sandbox = Sandbox::repository().with("docs/api/__init__.py", "").with("docs/api/index.py", "text");
    sandbox.commit();
    sandbox.git("switch -qc docs/api");
    sandbox.run("save --goal Export --next 'Run `git push origin docs/api`' --state 'On docs/api'").exits(0);
    std::fs::rename(sandbox.path("docs/api"), sandbox.path("docs/ref")).unwrap();
    let resumed = sandbox.run("resume --json").json();
    assert_eq!(each(&resumed["drift"]["renamed"], "to"), ["docs/ref/__init__.py", "docs/ref/index.py"]);
    assert_eq!((&resumed["drift"]["missing"], &resumed["findings"]), (&json!([]), &json!([])));
}
