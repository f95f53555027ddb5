//! The server's life, synchronisation and findings.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::client::*;
use crate::sandbox::*;

#[test]
fn findings_follow_the_typing_in_each_editor() {
    for (editor, unit, column) in [(EDITORS[0], "utf-16", 3), (EDITORS[1], "utf-8", 5), (EDITORS[2], "utf-8", 5)] {
        let sandbox = Sandbox::named("my [é] 100% shop");
        let mut client = Client::start(&sandbox, editor);
        assert_eq!(
            (&client.capabilities["positionEncoding"], &client.capabilities["diagnosticProvider"]),
            (&json!(unit), &Value::Null)
        );
        let text = session("😀 TBD") + "\n## Open threads\n";
        client.open(".checkpoint", &text);
        let found = client.diagnostics(".checkpoint", 1);
        assert_eq!(
            found[0]["range"],
            json!({ "start": { "line": 7, "character": column }, "end": { "line": 7, "character": column + 3 } })
        );
        let related = &found[1]["relatedInformation"][0]["location"]["range"]["start"]["line"];
        assert_eq!(related.as_u64(), editor.contains("relatedInformation").then_some(13));
        let start = text.find("TBD").unwrap();
        client.change(".checkpoint", 2, start..start + 3, "Export");
        assert_eq!(each(&client.diagnostics(".checkpoint", 2), "code"), ["duplicate-section"]);
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(".checkpoint") } }));
        client.await_rules(".checkpoint", &[]);
        client.request("shutdown", Value::Null);
        client.notify("exit", Value::Null);
        assert_eq!(client.server.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn each_file_has_its_own_root_with_several_or_none() {
    let sandbox = Sandbox::new().with("one/src/a.rs", "").with("two/src/b.rs", "").with("../alone/src/a.rs", "");
    let several = r#"{"capabilities": {}, "workspaceFolders": [{"name": "1", "uri": "file:///workspace/one"}, {"name": "2", "uri": "file:///workspace/two"}]}"#;
    for initialize in [several, r#"{"capabilities": {}}"#] {
        let mut client = Client::start(&sandbox, initialize);
        for (path, rules) in [
            ("one/.checkpoint", &[][..]),
            ("two/.checkpoint", &["missing-path"]),
            ("../alone/.checkpoint", &[]),
            ("one/README.md", &[]),
        ] {
            client.open(path, &session("`src/a.rs`"));
            client.await_rules(path, rules);
        }
    }
}

#[test]
fn findings_about_other_files_refresh_without_a_word_from_the_client() {
    let sandbox = Sandbox::new().with("plans/plan-001.md", "").with("src/lib.rs", "");
    let mut client = Client::start(&sandbox, EDITORS[1]);
    client.open(".checkpoint", &session("`src/deep/a.rs`").replace("None", "- plan-002"));
    client.await_rules(".checkpoint", &["missing-path", "unknown-plan"]);
    sandbox.write("src/deep/a.rs", "");
    client.await_rules(".checkpoint", &["unknown-plan"]);
    sandbox.write("plans/plan-002.md", "");
    client.await_rules(".checkpoint", &[]);
    fs::remove_file(sandbox.path("src/deep/a.rs")).unwrap();
    client.await_rules(".checkpoint", &["missing-path"]);
    sandbox.write("packages/web/src/deep/a.rs", "");
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.uri("packages/web/src/deep/a.rs"), "type": 1 }] }),
    );
    client.await_rules(".checkpoint", &[]);
}

#[test]
fn latest_is_checked_as_its_target() {
    let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", "- Cap the queue"), ("2026-03-02_09-00", "None")]);
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".ai/checkpoints/LATEST.md", &sandbox.read(".ai/checkpoints/LATEST.md"));
    let found = client.diagnostics(".ai/checkpoints/LATEST.md", 1);
    assert_eq!(each(&found, "code"), ["dropped-debt"]);
    assert_eq!(
        found[0]["relatedInformation"][0]["location"]["uri"],
        client.uri(".ai/checkpoints/2026-03-01_09-00_export.md")
    );
}

#[test]
fn a_broken_configuration_is_one_message_and_the_defaults_go_on() {
    let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", "[rules]\ntbd = 3");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("TBD"));
    assert!(client.params_of("window/showMessage")["message"].as_str().unwrap().contains("toml:2"));
    client.change(".checkpoint", 2, 0..0, "\n");
    assert_eq!(each(&client.diagnostics(".checkpoint", 2), "code"), ["tbd"]);
    assert!(client.seen.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn the_server_outlives_what_is_malformed_and_ends_with_its_input() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, BARE);
    for (body, code) in [
        ("{not json", -32700),
        ("[]", -32600),
        (r#"{"id": 77, "method": 5}"#, -32600),
        (r#"{"jsonrpc": "2.0", "id": 78, "method": "textDocument/hover", "params": 1}"#, -32602),
    ] {
        client.send(body);
        client.wait_for(|message| message["error"]["code"] == code);
    }
    client.send_bytes(b"Content-Length: 1073741824\r\n\r\n{\"jsonrpc\"");
    client.wait_for(|message| message["error"]["message"].as_str().is_some_and(|cause| cause.contains("32 MiB")));
    let open = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": { "uri": client.uri(".checkpoint"), "languageId": "", "version": 1, "text": session("HALF TBD") } } });
    client.send(open.to_string().replace("HALF", "\\ud83d"));
    assert_eq!(client.diagnostics(".checkpoint", 1)[0]["range"]["start"]["character"], 2);
    let beyond = json!({ "range": { "start": { "line": 99, "character": 99 }, "end": { "line": 7, "character": 99 } }, "text": "" });
    client.notify(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": client.uri(".checkpoint"), "version": 2 }, "contentChanges": [beyond] }),
    );
    assert_eq!(each(&client.diagnostics(".checkpoint", 2), "code").len(), 4);
    drop(client.server.stdin.take());
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn unanswered_questions_hold_nothing_up() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let mut client = Client::start(&sandbox, VSCODE);
    for _ in 0..8 {
        client.begin("workspace/executeCommand", json!({ "command": "checkpoint.resume" }));
        client.params_of("window/showMessageRequest");
    }
    client.open(".checkpoint", &session("Export"));
    let end = session("Export").len();
    for version in 2..=300 {
        client.change(
            ".checkpoint",
            version,
            end + version - 2..end + version - 2,
            if version < 298 { "(" } else { ["T", "B", "D"][version - 298] },
        );
    }
    assert_eq!(each(&client.diagnostics(".checkpoint", 300), "code"), ["tbd"]);
}

const TYPED: &[&str] = &[
    "😀",
    "é",
    "\r\n",
    "\r",
    "\n",
    "\n\n",
    "TBD ",
    "- ",
    "## Notes\n",
    "```",
    "`",
    "[what to do]",
    "<goal>",
    "</files>",
    "    ",
    "<!--",
    "-->",
    "---\n",
    "|",
    "",
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn after_any_edits_the_findings_equal_those_of_a_fresh_parse_and_of_check(
        editor in 0..2_usize,
        format in 0..3_usize,
        edits in prop::collection::vec((0..300_usize, 0..8_usize, prop::sample::select(TYPED)), 1..25),
    ) {
        let sandbox = Sandbox::new();
        let files = [(".checkpoint", session("Export")), ("../handoffs/shop/a/briefing.md", briefing("Export")), (".ai/checkpoints/2026-03-02_09-00_a.md", timestamped("2026-03-02_09-00", "", "None"))];
        let (path, text) = &files[format];
        let mut client = Client::start(&sandbox, EDITORS[editor]);
        client.open(path, text);
        for ((at, removed, typed), version) in edits.iter().zip(2..) {
            let text = &client.texts[*path];
            // No position lies between the two halves of a CRLF.
            let [start, end] = [*at, at + removed].map(|offset| text.floor_char_boundary(offset)).map(|offset| offset - usize::from(text.split_at(offset).0.ends_with('\r') && text.split_at(offset).1.starts_with('\n')));
            client.change(path, version, start..end, typed);
            if version % 3 == 0 && version <= edits.len() {
                client.diagnostics(path, version);
            }
        }
        let (typed, text) = (client.diagnostics(path, edits.len() + 1), client.texts[*path].clone());
        let mut fresh = Client::start(&sandbox, EDITORS[editor]);
        fresh.open(path, &text);
        prop_assert_eq!(&typed, &fresh.diagnostics(path, 1));

        let report = sandbox.pipe(&text, &format!("check --json --stdin-filename {path}")).json();
        let place = |position: &Value| {
            let before = text.split_at(client.offset(path, position)).0;
            json!({ "line": position["line"].as_u64().unwrap() + 1, "column": before.rsplit(['\r', '\n']).next().unwrap().chars().count() + 1 })
        };
        let in_editor: Vec<_> = typed.as_array().unwrap().iter().map(|found| json!([found["code"], found["message"], place(&found["range"]["start"]), place(&found["range"]["end"])])).collect();
        let checked: Vec<_> = report["files"][0]["findings"].as_array().unwrap().iter().map(|found| json!([found["rule"], found["message"], found["start"], found["end"]])).collect();
        prop_assert_eq!(in_editor, checked);
    }
}
