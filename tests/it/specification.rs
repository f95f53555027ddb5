//! The server keeps to the protocol, and to what a client has announced.

use serde_json::{Value, json};

use crate::client::{BARE, Client, VSCODE};
use crate::sandbox::*;

#[test]
fn unknown_requests_and_values_do_no_harm() {
    let sandbox = Sandbox::new();
    let capabilities = json!({ "textDocument": { "foldingRange": { "foldingRangeKind": { "valueSet": ["new"] } }, "hover": { "contentFormat": ["html"] } } });
    let mut client = Client::start(&sandbox, &json!({ "capabilities": capabilities }).to_string());
    assert_eq!(client.reply("$/foo", json!({}))["error"]["code"], -32601);
}

#[test]
fn a_cancelled_resume_ignores_the_late_answer() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let mut client = Client::start(&sandbox, VSCODE);
    let id = client.begin("workspace/executeCommand", json!({ "command": "checkpoint.resume" }));
    let question = client.wait_for(|message| message["method"] == "window/showMessageRequest");
    client.notify("$/cancelRequest", json!({ "id": id }));
    client.send(json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "title": "Start new" } }));
    assert_eq!(client.wait_for(|message| message["id"] == id && message["method"].is_null())["error"]["code"], -32800);
    client.execute("checkpoint.list", json!({ "show": false }));
    sandbox.run("check --current").never_says("discarded");
}

#[test]
fn unanswered_questions_starve_nothing() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("Export"));
    for _ in 0..520 {
        client.begin("workspace/executeCommand", json!({ "command": "checkpoint.resume" }));
        client.params_of("window/showMessageRequest");
    }
    assert_eq!(client.at("codeLens", ".checkpoint", "Export")[1]["command"]["title"], "Resume");
    assert!(client.request("workspace/symbol", json!({ "query": "" })).is_array());
}

#[test]
fn a_document_that_was_not_shown_is_told_in_a_message() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let mut client = Client::start(&sandbox, VSCODE);
    client.shows_documents = false;
    client.execute("checkpoint.resume", json!({ "decision": "resume" }));
    assert!(client.params_of("window/showMessage")["message"].as_str().unwrap().starts_with("Goal: Export"));
}

#[test]
fn a_plain_client_gets_only_what_it_announced() {
    let sandbox = Sandbox::new().with("src/auth/a.rs", "");
    let text = session("See `src/` TBD") + "\n## Open threads\n";
    let mut client = Client::start(&sandbox, &BARE.replace("{}", r#"{"workspace": {"applyEdit": true}}"#));
    client.open(".checkpoint", &text);
    assert!(
        client
            .diagnostics(".checkpoint", 1)
            .as_array()
            .unwrap()
            .iter()
            .all(|found| found.get("relatedInformation").is_none())
    );
    assert_eq!(client.at("completion", ".checkpoint", "`src/")["items"][0]["kind"], 17);

    let actions = client.at("codeAction", ".checkpoint", "TB");
    assert!(actions.as_array().unwrap().iter().all(|action| action["command"].is_string()));
    assert_eq!(client.execute("checkpoint.fix", actions[0]["arguments"][0].clone())["changed"], true);
    let edit = client.params_of("workspace/applyEdit")["edit"].take();
    assert!(client.applied(".checkpoint", &edit).contains("TBD <!-- checkpoint-lsp: ignore tbd -->"));
}

#[test]
fn save_takes_every_key_or_says_that_it_did_not() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, VSCODE);
    let saved = client.execute(
        "checkpoint.save",
        json!({ "goal": "Export", "decision": "Use a queue", "note": "Ask about retention", "colour": "red" }),
    );
    let text = sandbox.read(".checkpoint");
    assert!(text.contains("Use a queue") && text.contains("Ask about retention"), "{text}");
    assert_eq!(saved["warnings"], json!(["the argument `colour` is unknown, and was ignored"]));
}

#[test]
fn an_error_has_a_kind_and_names_no_flag() {
    let sandbox = Sandbox::new().with(".checkpoint", "model_checkpoint_path: a\n");
    let mut client = Client::start(&sandbox, VSCODE);
    for command in ["checkpoint.save", "checkpoint.migrate"] {
        let error: Value =
            client
                .reply("workspace/executeCommand", json!({ "command": command, "arguments": [{ "goal": "Export" }] }))
                ["error"]
                .take();
        assert_eq!(error["data"]["kind"], "unknown-schema");
        assert!(!error["message"].as_str().unwrap().contains("--"), "{error}");
    }
}
