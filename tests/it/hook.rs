//! `hook`.

use serde_json::{Value, json};

use crate::sandbox::*;

fn hook(sandbox: &Sandbox, mut event: Value) -> Output {
    (event["cwd"], event["unknown"]) = (json!(sandbox.root), json!([1]));
    finish(sandbox.command("hook").current_dir(&sandbox.base), event.to_string()).exits(0)
}

fn written(sandbox: &Sandbox, path: &str) -> Output {
    hook(sandbox, json!({ "hook_event_name": "PostToolUse", "tool_input": { "file_path": sandbox.path(path) } }))
}

#[test]
fn a_written_checkpoint_gets_its_findings_and_other_files_nothing() {
    let sandbox = Sandbox::new()
        .with(".checkpoint", session("TBD `src/gone.rs`"))
        .with("clean/.checkpoint", session("Export"))
        .with("a.md", "TBD");
    let answer = written(&sandbox, ".checkpoint").says(".checkpoint:8:1: warning[tbd]").says("missing-path").json();
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], "PostToolUse");
    assert_eq!(["clean/.checkpoint", "a.md", "gone/.checkpoint"].map(|path| written(&sandbox, path).stdout), [""; 3]);
    let long =
        written(&sandbox.with(".checkpoint", session(&"TBD\n".repeat(500))), ".checkpoint").says("not shown").json();
    assert!(long["hookSpecificOutput"]["additionalContext"].as_str().unwrap().len() <= 10_000);
}

#[test]
fn a_new_session_learns_of_the_checkpoint_but_none_of_its_text() {
    let (sandbox, start) = (Sandbox::repository(), json!({ "hook_event_name": "SessionStart", "source": "startup" }));
    assert_eq!(hook(&sandbox, start.clone()).stdout, "");
    sandbox.run("save --goal Invoices --next '[what to do]'");
    sandbox.commit();
    hook(&sandbox, start)
        .says("1 commit")
        .says("1 error")
        .says("`checkpoint-lsp resume ./.checkpoint`")
        .never_says("Invoices")
        .never_says("what to do");
    sandbox.run("resume ./.checkpoint").exits(0).says("Invoices");
}

#[test]
fn stop_is_blocked_once_while_there_are_errors() {
    let stop = |sandbox: &Sandbox, is_active: bool| {
        hook(sandbox, json!({ "hook_event_name": "Stop", "stop_hook_active": is_active }))
    };
    let sandbox = Sandbox::new().with(".checkpoint", session("[what to do]"));
    assert_eq!(stop(&sandbox, false).says("placeholder").json()["decision"], "block");
    assert_eq!(stop(&sandbox, true).stdout, "");
    assert_eq!(stop(&sandbox.with(".checkpoint", session("TBD")), false).stdout, "");
}

#[test]
fn garbage_gets_no_answer_and_no_failure() {
    let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", "[");
    for input in [
        &b""[..],
        b"\xff\0",
        b"[]",
        b"{",
        br#"{"hook_event_name": 3}"#,
        br#"{"hook_event_name": "Other"}"#,
        br#"{"hook_event_name": "PostToolUse", "cwd": 1, "tool_input": {"file_path": []}}"#,
    ] {
        let output = sandbox.pipe(input, "hook").exits(0);
        assert_eq!(output.stdout + &output.stderr, "");
    }
}
