//! Completion, navigation and actions over the protocol.

use serde_json::json;

use crate::client::*;
use crate::sandbox::*;

fn project() -> Sandbox {
    let sandbox = Sandbox::repository()
        .with("plans/plan-012.md", "# Export ![x](https://example.com/x) <b>\n- [ ] Retries\n")
        .with("src/auth/session.ts", "");
    sandbox.with_history(&[("2026-03-01_09-00", "- Finish plan-12"), ("2026-03-02_09-00", "- Finish plan-12")])
}

#[test]
fn completion_replaces_what_was_typed_in_each_editor() {
    let sandbox = project();
    for editor in EDITORS {
        let mut client = Client::start(&sandbox, editor);
        client.open(".checkpoint", &session("😀 `authses` and `x/y.rs`"));
        // This finding needs the index, so once it is there, so is the index.
        client.await_rules(".checkpoint", &["missing-path"]);
        let item = client.at("completion", ".checkpoint", "authses")["items"][0].take();
        assert!(item["filterText"].as_str().unwrap().starts_with("authses"));
        assert_eq!(
            client.applied(".checkpoint", &json!([item["textEdit"]])),
            session("😀 `src/auth/session.ts` and `x/y.rs`")
        );
    }
}

#[test]
fn snippets_and_markdown_go_only_to_clients_that_announce_them() {
    let sandbox = project();
    for (editor, is_rich) in [(VSCODE, true), (BARE, false)] {
        let mut client = Client::start(&sandbox, editor);
        client.open(".checkpoint", "");
        assert_eq!(
            client.at("completion", ".checkpoint", "")["items"][0]["textEdit"]["newText"]
                .as_str()
                .unwrap()
                .contains("${1:"),
            is_rich
        );
        client.open(".checkpoint", &session("plan-012"));
        let hover = client.at("hover", ".checkpoint", "plan-0")["contents"].take();
        let title = if is_rich {
            r"**plan-012: Export !\[x\](https:\//example.com/x) \<b\>**"
        } else {
            "plan-012: Export ![x](https://example.com/x) <b>"
        };
        assert_eq!(
            (hover["kind"] == "markdown", hover["value"].as_str().unwrap().lines().next()),
            (is_rich, Some(title))
        );
        assert_eq!(client.at("documentSymbol", ".checkpoint", "")[0]["selectionRange"].is_object(), is_rich);
    }
}

#[test]
fn plans_paths_and_previous_lead_somewhere() {
    let sandbox = project();
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("plan-012 in `src/a.rs:7`"));
    assert_eq!(client.at("definition", ".checkpoint", "plan-0")["uri"], client.uri("plans/plan-012.md"));
    assert_eq!(client.at("definition", ".checkpoint", "src/")["range"]["start"]["line"], 6);
    assert_eq!(
        each(&client.at("documentLink", ".checkpoint", ""), "target"),
        [client.uri("plans/plan-012.md"), client.uri("src/a.rs#L7")]
    );
    assert_eq!(each(&client.at("references", ".checkpoint", "plan-0"), "uri").len(), 3);
    let newer = ".ai/checkpoints/2026-03-02_09-00_export.md";
    client.open(newer, &sandbox.read(newer));
    assert_eq!(
        client.at("definition", newer, "previous: 20")["uri"],
        client.uri(".ai/checkpoints/2026-03-01_09-00_export.md")
    );
    assert_eq!(
        each(&client.request("workspace/symbol", json!({ "query": "" })), "name"),
        ["export: Export on 2026-03-02.", "export: Export on 2026-03-01."]
    );
}

#[test]
fn other_documents_count_as_they_are_typed() {
    let sandbox = project().with("HANDOFF.md", "## Goal\n\nOld\n");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("HANDOFF.md", "## Goal\n\nUnsaved, by plan-012\n");
    client.open(".checkpoint", &session("plan-012"));
    assert!(each(&client.at("references", ".checkpoint", "plan-0"), "uri").contains(&client.uri("HANDOFF.md")));
    assert_eq!(each(&client.request("workspace/symbol", json!({ "query": "unsaved" })), "name").len(), 1);
}

#[test]
fn a_heading_folds_with_those_below_it() {
    let sandbox = project();
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("HANDOFF.md", "## A\n### B\n#### C\nc\n### D\nd\n");
    let section = &client.at("documentSymbol", "HANDOFF.md", "")[0];
    assert_eq!(each(&section["children"], "name"), ["B", "D"]);
    assert_eq!(section["children"][0]["range"]["end"]["line"], 3);
}

#[test]
fn a_plan_without_a_number_is_completed_as_its_path_in_prose() {
    let sandbox = project().with("plans/2026-01-02-auth.md", "# Auth\n");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("See plan-auth"));
    let items = client.at("completion", ".checkpoint", "plan-auth");
    assert_eq!(items["items"][0]["textEdit"]["newText"], "plans/2026-01-02-auth.md");
}

#[test]
fn tags_have_an_outline_and_fold() {
    let sandbox = project();
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("briefing.md", &briefing("Export"));
    assert_eq!(each(&client.at("documentSymbol", "briefing.md", ""), "name")[..2], ["goal", "plan-ref"]);
    assert_eq!(
        client.at("foldingRange", "briefing.md", ""),
        json!([{ "startLine": 0, "endLine": 2 }, { "startLine": 5, "endLine": 7 }])
    );
}

#[test]
fn a_change_to_another_file_goes_through_a_command_and_never_fix_all() {
    let sandbox = project().with(".gitignore", "");
    let mut client = Client::start(&sandbox, EDITORS[2]);
    client.open(".checkpoint", &session("Export"));
    client.await_rules(".checkpoint", &["not-ignored"]);
    let actions = client.at("codeAction", ".checkpoint", "# Ses");
    assert_eq!(each(&actions, "kind"), ["quickfix", "quickfix", "source", "source"]);
    client.request("workspace/executeCommand", actions[0]["command"].clone());
    client.await_rules(".checkpoint", &[]);
    assert_eq!(sandbox.read(".gitignore"), ".checkpoint\n");
}
