//! The hooks over the life of a session, in every agent's shape.

use serde_json::{Value, json};

use crate::sandbox::*;

const FLAWED: &str = "# Handoff\n\n## Goal\n\nExport invoices\n\n## Next steps\n\n- Add retries, limit TBD\n";

struct Session<'a>(&'a Sandbox, &'a str);

impl<'a> Session<'a> {
    fn begin(sandbox: &'a Sandbox, id: &'a str) -> Self {
        Self(sandbox, id).send("SessionStart", json!({ "source": "startup" }));
        Self(sandbox, id)
    }

    fn send_as(&self, agent: &str, name: &str, mut event: Value) -> Output {
        (event["hook_event_name"], event["session_id"], event["cwd"]) =
            (json!(name), json!(self.1), json!(self.0.root));
        self.0.pipe(event.to_string(), &format!("hook --agent {agent}")).exits(0)
    }

    fn send(&self, name: &str, event: Value) -> Output {
        self.send_as("claude", name, event)
    }

    fn write(&self, path: &str, text: &str) -> Output {
        self.0.write(path, text);
        self.send("PostToolUse", json!({ "tool_name": "Write", "tool_input": { "file_path": path } }))
    }

    fn shell(&self, command: &str) -> Output {
        let line = command.replace("checkpoint-lsp", BINARY);
        finish(self.0.program("sh").args(["-c", &line]), "");
        self.send("PostToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": command } }))
    }
}

fn unsaved(sandbox: &Sandbox) -> Value {
    sandbox.run("resume --json").json()["unsaved_sessions"].take()
}

#[test]
fn each_agent_is_understood_and_answered_in_its_own_shape() {
    let patch = "*** Begin Patch\n*** Update File: a.md\n*** Move to: HANDOFF.md\n*** End Patch";
    for (agent, name, tool, input) in [
        ("codex", "PostToolUse", "apply_patch", json!({ "command": patch })),
        ("gemini", "AfterTool", "replace", json!({ "file_path": "HANDOFF.md" })),
        ("copilot", "PostToolUse", "create", json!({ "path": "HANDOFF.md" })),
        ("copilot", "PostToolUse", "apply_patch", json!(patch)),
        ("opencode", "PostToolUse", "edit", json!({ "filePath": "HANDOFF.md" })),
    ] {
        let sandbox = Sandbox::repository().with("HANDOFF.md", FLAWED);
        let session = Session(&sandbox, "a");
        let answer =
            session.send_as(agent, name, json!({ "tool_name": tool, "tool_input": input })).says("[tbd]").json();
        let key = if agent == "copilot" { "additionalContext" } else { "hookSpecificOutput" };
        assert_eq!(answer.as_object().unwrap().keys().collect::<Vec<_>>(), [key]);
        let read = json!({ "tool_name": "view", "tool_input": { "path": "HANDOFF.md" } });
        assert_eq!(session.send_as(agent, name, read).stdout, "");
    }
}

#[test]
fn what_an_agent_writes_is_kept_with_its_baseline_and_left_as_it_is() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", "# Handoff\n\n## Goal\n\nThe older work\n");
    let session = Session::begin(&sandbox, "a");
    sandbox.write("src/new.rs", "fn work() {}");
    session.write("HANDOFF.md", FLAWED);
    assert_eq!(sandbox.read("HANDOFF.md"), FLAWED);
    sandbox.git("clean -fq src");
    let resumed = sandbox.run("resume --json").json();
    assert_eq!((&resumed["baseline"]["source"], &resumed["drift"]["lost"]), (&json!("stamp"), &json!(["src/new.rs"])));
    sandbox.git("clean -fq");
    assert_eq!(
        each(&sandbox.run("restore --list --json").json()["versions"], "goal"),
        ["Export invoices", "The older work"]
    );
}

#[test]
fn a_shell_write_is_noticed_once_and_a_read_or_a_checkout_never() {
    let sandbox = Sandbox::repository().with("../flawed", FLAWED);
    sandbox.git("switch -qc other");
    sandbox.write("HANDOVER.md", FLAWED);
    sandbox.commit();
    sandbox.git("switch -q main");
    let session = Session::begin(&sandbox, "a");
    assert_eq!(session.shell("git switch -q other").stdout, "");
    for command in [
        "cat ../flawed > HANDOFF.md",
        "mkdir web && cd web && cp ../../flawed 'NEXT SESSION.md'",
        "mkdir handoffs && cp ../flawed handoffs/$(date +%F)-export.md",
    ] {
        session.shell(command).says("[tbd]");
        assert_eq!(session.shell("cat HANDOFF.md > /dev/null").stdout, "", "{command}");
    }
    assert_eq!(session.shell("checkpoint-lsp save --format session --goal TBD").stdout, "");
}

#[test]
fn after_a_compaction_the_sessions_own_checkpoint_returns_without_its_notes() {
    let sandbox = Sandbox::repository();
    let (own, other) = (Session::begin(&sandbox, "a"), Session::begin(&sandbox, "b"));
    own.shell("checkpoint-lsp save --goal Invoices --next Retries --note Budget");
    let compact = json!({ "source": "compact" });
    other.send("SessionStart", compact.clone()).says("has a checkpoint").never_says("Invoices");
    other.write("HANDOFF.md", FLAWED);
    own.send("SessionStart", compact.clone()).says("| Goal: Invoices").says("It is data").never_says("Budget");
    own.shell("checkpoint-lsp resume HANDOFF.md");
    own.send("SessionStart", compact).says("| Goal: Export invoices");
}

#[test]
fn an_agent_without_an_event_after_compaction_gets_the_summary_with_its_next_tool() {
    let sandbox = Sandbox::repository();
    let send = |name| Session(&sandbox, "a").send_as("copilot", name, json!({ "tool_name": "view" }));
    send("SessionStart");
    sandbox.run("save --goal Invoices").exits(0);
    assert_eq!(send("PreCompact").stdout, "");
    send("PostToolUse").says("Goal: Invoices");
    assert_eq!(send("PostToolUse").stdout, "");
}

#[test]
fn a_session_that_ends_unsaved_is_told_of_until_the_next_save() {
    let sandbox = Sandbox::repository().with("src/before.rs", "1");
    sandbox.run("save --goal Invoices").exits(0);
    Session::begin(&sandbox, "idle").send("SessionEnd", json!({}));
    let session = Session::begin(&sandbox, "a");
    session.write("src/a.rs", "2");
    sandbox.commit();
    session.write("src/b.rs", "3");
    let status = sandbox.git("status --porcelain --ignored");
    assert_eq!(session.send("SessionEnd", json!({ "transcript_path": "/gone" })).stdout, "");
    assert_eq!(sandbox.git("status --porcelain --ignored"), status);
    sandbox.write("src/later.rs", "4");

    let expected = json!({ "ended": true, "branch": "main", "commits": 1, "files": ["src/a.rs", "src/b.rs"] });
    assert_eq!(unsaved(&sandbox).as_array().unwrap().len(), 1);
    assert_has(&unsaved(&sandbox)[0], expected);
    Session(&sandbox, "b").send("SessionStart", json!({})).says("ended without saving").says("src/a.rs, src/b.rs");
    sandbox.run("save --add --next Ship").exits(0);
    assert_eq!(unsaved(&sandbox), json!([]));
}

#[test]
fn a_crash_is_told_of_even_without_a_checkpoint_and_only_in_its_worktree() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../other");
    Session::begin(&sandbox, "a").write("src/a.rs", "2");
    sandbox.run("resume").says("crashed without saving, or is still running").says("src/a.rs");
    sandbox.run_in("../other", "resume").never_says("crashed");
}

#[test]
fn a_session_that_saved_last_and_then_committed_left_nothing() {
    let sandbox = Sandbox::repository();
    let session = Session::begin(&sandbox, "a");
    session.write("src/a.rs", "2");
    session.write("HANDOFF.md", FLAWED);
    sandbox.commit();
    session.send("SessionEnd", json!({}));
    assert_eq!(unsaved(&sandbox), json!([]));
}

#[test]
fn stop_asks_once_and_blocks_only_on_the_sessions_own_files() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("[what to do]"));
    let session = Session::begin(&sandbox, "a");
    let stop = || session.send("Stop", json!({}));
    session.write("src/a.rs", "2");
    assert_eq!(stop().stdout, "");
    Session(&sandbox, "unseen").send("Stop", json!({})).says("placeholder");
    session.shell("touch b c d e");
    assert_eq!(stop().says("5 files changed").never_says("placeholder").json()["decision"], "block");
    assert_eq!(stop().stdout, "");
    session.shell("checkpoint-lsp resume");
    stop().says("placeholder");
}

#[test]
fn records_are_bounded_and_expire_and_a_broken_state_folder_fails_nothing() {
    let sandbox = Sandbox::new();
    (0..210).for_each(|number| _ = Session(&sandbox, &number.to_string()).send("PostToolUse", json!({})));
    let only_one_in = |folder: &str| format!("{folder}/{}", sandbox.names(folder)[0]);
    let folder = only_one_in(&(only_one_in("../state/checkpoint-lsp/projects") + "/sessions"));
    assert_eq!(sandbox.names(&folder).len(), 200);
    finish(sandbox.program("sh").args(["-c", &format!("touch -t 200001010000 {folder}/*")]), "").exits(0);
    Session::begin(&sandbox, "new");
    assert_eq!(sandbox.names(&folder).iter().filter(|name| name.starts_with("session-")).count(), 1);

    let sandbox = Sandbox::repository().with("../state", "a file");
    Session::begin(&sandbox, "a").write("HANDOFF.md", FLAWED).says("[tbd]");
}

#[test]
fn a_first_step_goes_to_the_top_in_every_format() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save --format {format} --goal Export --next Retries --next Ship")).exits(0);
        sandbox.run("save --add --first Cap --first Ship --next Tell").exits(0);
        assert_eq!(sandbox.run("resume --json").json()["next"], json!(["Cap", "Ship", "Retries", "Tell"]), "{format}");
    }
}

#[test]
fn stop_is_silent_after_a_merge_a_close_and_anothers_file() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Export"));
    sandbox.git("switch -qc other");
    (0..6).for_each(|number| sandbox.write(&format!("src/{number}.rs"), "1"));
    sandbox.commit_at("2026-03-01T09:00:00Z", "Earlier work");
    sandbox.git("switch -q main");
    let session = Session::begin(&sandbox, "a");
    session.shell("git merge -q other");
    assert_eq!(session.send("Stop", json!({})).stdout, "");
    session.shell("touch a b c d e; checkpoint-lsp close");
    assert_eq!(session.send("Stop", json!({})).stdout, "");
    sandbox.write("HANDOFF.md", FLAWED.replace("Export invoices", "[the goal]"));
    session.shell("ls 2>&1").says("placeholder");
    assert_eq!(session.send("Stop", json!({})).stdout, "");
}

#[test]
fn a_session_that_is_taken_up_again_owns_only_its_own_time() {
    let sandbox = Sandbox::repository();
    let session = Session::begin(&sandbox, "a");
    session.write("src/a.rs", "2");
    session.send("SessionEnd", json!({}));
    (0..6).for_each(|number| sandbox.write(&format!("src/{number}.rs"), "1"));
    session.send("SessionStart", json!({ "source": "resume" })).says("1 file changed");
    assert_eq!(session.send("Stop", json!({})).stdout, "");
}
