//! A repository cannot make us run a program, and a git that fails or hangs is never taken for an answer.

use serde_json::json;

use crate::client::{Client, VSCODE};
use crate::sandbox::*;

const START: &str = r#"{"hook_event_name": "SessionStart"}"#;

#[test]
fn no_setting_of_a_repository_runs_a_program() {
    let sandbox = Sandbox::repository().with(".gitattributes", "* filter=x diff=x merge=x\n*.rs filter=a=b.c\n");
    sandbox.commit();
    sandbox.run("save --goal 'See src/a.rs' --file src/a.rs").exits(0);
    sandbox.write("src/a.rs", "changed");
    sandbox.commit();
    let (trap, mark) = (sandbox.path("../trap"), sandbox.path("../ran"));
    sandbox.script("../trap", &format!("touch {}; cat", mark.display()));
    for key in [
        "filter.x.clean",
        "filter.x.smudge",
        "filter.a=b.c.process",
        "diff.x.textconv",
        "diff.x.command",
        "diff.external",
        "core.fsmonitor",
        "core.pager",
        "gpg.program",
        "merge.x.driver",
    ] {
        sandbox.git(&format!("config {key} {}", trap.display()));
    }
    sandbox.git("config log.showSignature true");
    sandbox.git("config filter.x.required true");
    // Of the same size, so that git must read them.
    sandbox.write("src/a.rs", "CHANGED");
    sandbox.write(".gitignore", ".checkpoint\n");

    sandbox.run("resume").exits(0).says("src/a.rs").never_says("warning");
    sandbox.pipe(START, "hook").says("1 commit");
    sandbox.run("save --format timestamped --goal Export --next Ship").exits(0).never_says("warning:");
    sandbox.run("check");
    assert!(!mark.exists());
    finish(&mut sandbox.git_command("status"), "");
    assert!(mark.exists(), "git itself walks into the trap");
}

#[test]
fn core_worktree_leads_nowhere_else() {
    let sandbox = Sandbox::repository().with("../outside/private.txt", "");
    sandbox.git(&format!("config core.worktree {}", sandbox.path("../outside").display()));
    sandbox.write("src/new.rs", "");
    sandbox.run("save --format timestamped --goal Export --next Ship").exits(0);
    let text = sandbox.read(".ai/checkpoints/LATEST.md");
    assert!(text.contains("src/new.rs") && !text.contains("private"), "{text}");
}

#[test]
fn a_failing_git_is_named_and_states_no_fact() {
    let sandbox = Sandbox::repository().with(".git/config", "[broken");
    sandbox
        .run("save --format timestamped --goal Export --next Ship")
        .exits(0)
        .says("git could not be asked: bad config");
    assert!(!sandbox.read(".ai/checkpoints/LATEST.md").contains("Files Modified\n\nNone"));
    let resumed = sandbox.run("resume --json").exits(0).json();
    assert!(resumed["warnings"][0].as_str().unwrap().contains("bad config"));
    assert_eq!(resumed["drift"]["commits"], json!(null));
    sandbox.pipe(START, "hook").says("git could not be asked");
}

#[test]
fn a_hung_git_is_given_up() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Export"));
    // One keeps its output open, and one closes it first. Were either waited for, it would leave a mark.
    let script = r#"[ -n "$CLOSE" ] && exec >&- 2>&-; i=0; while [ $i -lt 60 ]; do sleep 1; i=$((i+1)); done; touch "$HOME/waited""#;
    let commands = ["", "yes"].map(|close| (sandbox.command_with_git(script, "resume"), close));
    std::thread::scope(|scope| {
        for (mut command, close) in commands {
            scope.spawn(move || finish(command.env("CLOSE", close), "").exits(0).says("did not answer in time"));
        }
    });
    assert!(!sandbox.path("../home/waited").exists());
}

#[test]
fn a_held_lock_is_given_up() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let lock = std::fs::File::open(&sandbox.root).unwrap();
    lock.lock().unwrap();
    sandbox.run("save --goal Other").exits(2).says("another process has held its lock");
    assert_eq!(sandbox.read(".checkpoint"), session("Export"));
}

#[test]
fn not_ignored_agrees_with_git() {
    let sandbox = Sandbox::repository().with(".gitignore", "").with(".checkpoint", session("Export"));
    assert_eq!(sandbox.findings(""), [".checkpoint: not-ignored"]);
    sandbox.write("../ignore", ".checkpoint\n");
    sandbox.write("../included", format!("[core]\nexcludesFile = {} # mine\n", sandbox.path("../ignore").display()));
    sandbox.git(&format!("config --global include.path {}", sandbox.path("../included").display()));
    assert_eq!(sandbox.findings(""), NOTHING);
    sandbox.git("add -f .checkpoint");
    sandbox.run("check").says("not-ignored").says("git rm --cached");
}

#[test]
fn the_editor_asks_git_on_open_and_again_when_the_repository_changes() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Export"));
    sandbox.git("add -f .checkpoint");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("Export"));
    client.await_rules(".checkpoint", &["not-ignored"]);
    sandbox.git("rm -q --cached .checkpoint");
    client.await_rules(".checkpoint", &[]);
}

#[test]
fn findings_do_not_wait_for_git() {
    let sandbox = Sandbox::repository().with(".checkpoint", OLD);
    let script = r#"i=0; while [ $i -lt 200 ] && [ -d "$HOME" ]; do sleep 0.1; i=$((i+1)); done"#;
    let mut client = Client::start_as(sandbox.command_with_git(script, "server"), &sandbox, VSCODE);
    client.open(".checkpoint", OLD);
    let start = json!({ "line": 0, "character": 0 });
    let params = json!({ "textDocument": { "uri": client.uri(".checkpoint") }, "range": { "start": start, "end": start }, "context": { "diagnostics": [] } });
    let actions = client.begin("textDocument/codeAction", params);
    client.change(".checkpoint", 2, 0..0, "\n");
    client.diagnostics(".checkpoint", 2);
    assert!(client.seen.iter().all(|message| message["id"] != actions && message["method"] != "window/showMessage"));
    assert!(client.params_of("window/showMessage")["message"].as_str().unwrap().contains("did not answer in time"));
    assert!(
        client.wait_for(|message| message["id"] == actions && message["method"].is_null())["result"][0]["edit"]
            .is_object()
    );
}

#[test]
fn checking_more_files_starts_git_no_more_often() {
    let runs = |files: usize, is_committed: bool| {
        let sandbox = Sandbox::repository().with("src/old.rs", "fn send_invoice() {}");
        sandbox.commit_at("2026-01-01T12:00:00Z", "Add it");
        for number in 0..files {
            let text = format!(
                "## Goal\n\nSee [it](gone-{number}.md), `src/old.rs` and `send_part{number}`, in commit abc{number:04}.\n"
            );
            sandbox.write(&format!("docs/context/checkpoints/topic-{number}.md"), text);
        }
        if is_committed {
            sandbox.commit();
        }
        // A move within the same tick of the clock would count as older than the last file.
        std::thread::sleep(std::time::Duration::from_millis(50));
        sandbox.git("mv src/old.rs src/new.rs");
        let mut command = sandbox.command("check -v --output-format concise");
        let checked = finish(command.env("RAYON_NUM_THREADS", "1"), "");
        assert_eq!(checked.stdout.matches("renamed to `src/new.rs`").count(), files, "{checked:?}");
        checked.stderr.matches("ran git").count()
    };
    for is_committed in [false, true] {
        let (few, many) = (runs(20, is_committed), runs(80, is_committed));
        assert!(few > 0 && many < few + 10, "{few} and {many}");
    }
}

#[test]
fn a_large_untracked_folder_counts_as_one_path() {
    let sandbox = Sandbox::repository();
    (0..1100).for_each(|number| sandbox.write(&format!("vendor/{number}.js"), ""));
    sandbox.run("save --goal Export --file vendor/1.js --file vendor/2.js").exits(0);
    assert!(sandbox.read(".checkpoint").contains("uncommitted=1 "));
    sandbox.run("resume").says("no commits, and no files");
    sandbox.git("add vendor");
    sandbox.run("resume").says("no commits, and no files");
    sandbox.git("reset -q");
    sandbox.write("vendor/1.js", "changed");
    std::fs::remove_file(sandbox.path("vendor/2.js")).unwrap();
    let drift =
        json!({ "uncommitted": ["vendor"], "changed": ["vendor/1.js"], "missing": ["vendor/2.js"], "lost": [] });
    assert_has(&sandbox.run("resume --json").json()["drift"], drift);
}

#[test]
fn a_path_that_never_existed_is_compared_with_no_baseline() {
    let sandbox = Sandbox::repository().with("src/old.rs", "fn send_invoice() {}");
    for number in 0..60 {
        let also = if number == 7 { "`src/old.rs`" } else { "" };
        let text = format!("## Goal\n\nSee [it](gone-{number}.md) {also}\n");
        sandbox.write(&format!("docs/context/checkpoints/topic-{number}.md"), text);
        sandbox.commit_at(&format!("2026-01-01T12:{number:02}:00Z"), "Add one");
    }
    sandbox.git("rm -q src/old.rs");
    let checked = sandbox.run("check -v --output-format concise").says("warning[missing-path] `src/old.rs`");
    assert_eq!(checked.stdout.matches("info[missing-path]").count(), 60);
    assert!((1..30).contains(&checked.stderr.matches("ran git").count()), "{}", checked.stderr);
}
