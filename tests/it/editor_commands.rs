//! The commands and the lenses, from a bare client and from an editor.

use serde_json::{Value, json};

use crate::client::*;
use crate::sandbox::*;

#[test]
fn each_command_returns_the_command_lines_json() {
    let sandbox = Sandbox::repository();
    let mut client = Client::start(&sandbox, BARE);
    let saved = client.execute("checkpoint.save", json!({ "format": "timestamped", "topic": "export", "goal": "Export", "next": ["Retries", "Ship"], "debt": "No cap" }));
    assert_eq!((saved["format"].as_str(), &saved["findings"]), (Some("timestamped"), &json!([])));
    assert_eq!(
        client.request("workspace/executeCommand", json!({ "command": "checkpoint.resume" })),
        sandbox.run("resume --json").json()
    );
    assert_eq!(client.execute("checkpoint.list", json!({ "all-projects": true })), sandbox.run("list --json").json());
    assert_eq!(
        client.execute("checkpoint.search", json!({ "text": "ship" })),
        sandbox.run("search ship --json").json()
    );
    sandbox.write(".checkpoint", OLD);
    assert_eq!(client.execute("checkpoint.migrate", Value::Null)["changed"], true);
    assert!(sandbox.read(".checkpoint").starts_with("# Session checkpoint"));
    let refused = client.reply(
        "workspace/executeCommand",
        json!({ "command": "checkpoint.save", "arguments": [{ "topic": "../x", "goal": "a" }] }),
    );
    assert!(refused["error"]["message"].as_str().unwrap().contains("plain name"));
}

#[test]
fn a_broken_configuration_is_named_for_any_file_and_commands_go_on() {
    let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", "[rules]\ntbd = 'warn'\n").with(".checkpoint", OLD);
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("ops/shifts/monday.md", "");
    assert!(client.params_of("window/showMessage")["message"].as_str().unwrap().contains("toml:2"));
    assert_eq!(client.execute("checkpoint.migrate", Value::Null)["changed"], true);
    assert_eq!(each(&client.execute("checkpoint.list", Value::Null)["checkpoints"], "goal"), ["Export invoices"]);
}

#[test]
fn a_path_will_do_for_a_uri() {
    let sandbox = Sandbox::new().with("web/.git/HEAD", "");
    let mut client = Client::start(&sandbox, BARE);
    client.execute("checkpoint.save", json!({ "goal": "Export", "uri": sandbox.path("web") }));
    assert!(sandbox.read("web/.checkpoint").contains("Export"));
}

#[test]
fn resume_asks_unless_a_decision_is_given_and_shows_a_document() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export invoices"));
    let mut client = Client::start(&sandbox, VSCODE);
    client.answers.extend([2, 0]);
    assert_eq!(client.execute("checkpoint.resume", json!({}))["status"], "ignore");
    assert_eq!(client.execute("checkpoint.resume", json!({}))["status"], "resume");
    let shown = client.params_of("window/showDocument")["uri"].as_str().unwrap().replace("file://", "");
    assert!(std::fs::read_to_string(shown).unwrap().starts_with("# Export invoices\n"));
    assert_eq!(client.execute("checkpoint.resume", json!({ "decision": "discard" }))["status"], "discard");
}

#[test]
fn an_open_file_is_migrated_by_one_edit() {
    let sandbox = Sandbox::new().with(".checkpoint", OLD);
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", OLD);
    client.execute("checkpoint.migrate", json!({ "uri": client.uri(".checkpoint") }));
    let edit = client.params_of("workspace/applyEdit");
    assert_eq!(sandbox.read(".checkpoint"), OLD);
    sandbox.run("migrate").exits(0);
    assert_eq!(client.applied(".checkpoint", &edit["edit"]), sandbox.read(".checkpoint"));
}

#[test]
fn the_lens_tells_age_and_commits() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --goal Export").exits(0);
    sandbox.commit();
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &sandbox.read(".checkpoint"));
    let commands: Value = client
        .at("codeLens", ".checkpoint", "")
        .as_array()
        .unwrap()
        .iter()
        .map(|lens| lens["command"].clone())
        .collect();
    let titles = each(&commands, "title");
    assert!(
        titles[0].starts_with("Updated ")
            && titles[0].ends_with(" · 1 commit since")
            && titles[1..] == ["Resume", "Save"],
        "{titles:?}"
    );
}

#[test]
fn an_untrusted_workspace_starts_no_process() {
    let sandbox = Sandbox::repository().with("../handoffs/shop/a/briefing.md", briefing("Export"));
    let mut client = Client::start(&sandbox, &BARE.replace("{}", r#"{}, "initializationOptions": {"trusted": false}"#));
    assert_eq!(client.execute("checkpoint.resume", json!({}))["drift"]["commits"], Value::Null);
    let command = json!({ "command": "checkpoint.resume", "arguments": [{ "start-servers": [5173] }] });
    assert!(
        client.reply("workspace/executeCommand", command)["error"]["message"].as_str().unwrap().contains("untrusted")
    );
    for (name, key) in [("checkpoint.push", "destination"), ("checkpoint.pull", "source")] {
        let reply =
            client.reply("workspace/executeCommand", json!({ "command": name, "arguments": [{ key: "origin" }] }));
        assert!(reply["error"]["message"].as_str().unwrap().contains("not trusted"), "{reply}");
    }
}
