//! `-v` and `CHECKPOINT_LSP_LOG`.

use serde_json::json;

use crate::client::{Client, VSCODE};
use crate::sandbox::*;

#[test]
fn the_log_explains_choices_and_holds_no_text_of_a_checkpoint() {
    let text = session("Zebra TBD");
    let sandbox = Sandbox::repository().with(".checkpoint", &text).with("docs/notes.md", "Zebra");
    let verbose =
        sandbox.run("-v resume").exits(0).stderr + &sandbox.run("check -v --skip-unknown docs/notes.md").stderr;
    assert_eq!(sandbox.run("resume").stderr, "");

    let logged = |arguments: &str| {
        let mut command = sandbox.command(arguments);
        command.env("CHECKPOINT_LSP_LOG", sandbox.path("../log"));
        command
    };
    finish(&mut logged("hook"), r#"{"hook_event_name": "SessionStart"}"#).exits(0);
    let mut client = Client::start_as(logged("server"), &sandbox, VSCODE);
    client.open(".checkpoint", &text);
    client.execute("checkpoint.save", json!({ "goal": "Zebra", "format": "context", "topic": "export" }));
    let log = sandbox.read("../log");

    for expected in ["chose the current checkpoint", "ran git", "notes.md is no checkpoint"] {
        assert!(verbose.contains(expected), "{expected} in {verbose}");
    }
    assert!(log.contains("SessionStart") && log.contains("executing checkpoint.save"), "{log}");
    assert!(!(verbose + &log).contains("Zebra"));
}
