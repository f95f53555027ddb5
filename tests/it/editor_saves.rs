//! Save, New checkpoint, Close, Convert and Restore from an editor.

use serde_json::{Value, json};

use crate::client::*;
use crate::sandbox::*;

const LATEST: &str = ".ai/checkpoints/LATEST.md";

fn at(client: &mut Client, command: &str, path: &str) -> Value {
    client.execute(&format!("checkpoint.{command}"), json!({ "uri": client.uri(path) }))
}

fn refusal(client: &mut Client, command: &str, argument: Value) -> Value {
    let params = json!({ "command": format!("checkpoint.{command}"), "arguments": [argument] });
    client.reply("workspace/executeCommand", params)["error"]["data"]["kind"].take()
}

fn with_two_files() -> Sandbox {
    Sandbox::repository()
        .with_history(&[("2026-03-01_09-00", "- Cap the queue"), ("2026-03-02_09-00", "- Cap the queue")])
}

#[test]
fn unsaved_edits_are_written_and_never_overwritten() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Stored"));
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("Typed"));
    let refused = client
        .reply("workspace/executeCommand", json!({ "command": "checkpoint.save", "arguments": [{ "goal": "Given" }] }));
    assert!(refused["error"]["message"].as_str().unwrap().contains("unsaved edits"));
    client.execute("checkpoint.save", json!({ "uri": client.uri(".checkpoint") }));
    let (stored, edit) = (sandbox.read(".checkpoint"), client.params_of("workspace/applyEdit"));
    assert!(stored.contains("Typed") && stored.contains("branch=main"));
    assert_eq!(client.applied(".checkpoint", &edit["edit"]), stored);
}

#[test]
fn a_buffer_that_is_behind_the_disk_does_not_undo_a_save() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Stored"));
    let mut client = Client::start(&sandbox, BARE);
    client.open(".checkpoint", &session("Stored"));
    client.execute("checkpoint.save", json!({ "goal": "Given" }));
    client.execute("checkpoint.save", json!({ "uri": client.uri(".checkpoint") }));
    assert!(sandbox.read(".checkpoint").contains("Given"));
}

#[test]
fn the_active_checkpoint_is_stamped_in_any_format_and_twice_in_a_row() {
    let gstack = "---\nbranch: main\ntimestamp: 2026-03-01T09:00:00Z\n---\n\n## Summary\n\nExport\n";
    for (path, text) in [
        ("HANDOFF.md", "# Handoff\n\n## Goal\n\nExport\n".to_owned()),
        (".ai/checkpoints/2026-03-01_09-00_export.md", timestamped("2026-03-01_09-00", "none", "None")),
        ("../handoffs/shop/2026-03-01-a/briefing.md", briefing("Export")),
        ("../home/.gstack/projects/shop/checkpoints/20260301-090000-a.md", gstack.to_owned()),
    ] {
        let sandbox = Sandbox::repository().with(path, &text);
        let whole = sandbox.path(path).display().to_string();
        let (mut client, before) = (Client::start(&sandbox, VSCODE), sandbox.findings(&whole));
        client.open(path, &text);
        for _ in 0..2 {
            assert_eq!(at(&mut client, "save", path)["outcome"], "stamped", "{path}");
        }
        assert_eq!(sandbox.run("list --json").json()["checkpoints"].as_array().unwrap().len(), 1);
        let resumed = sandbox.run("resume --json").json();
        assert_eq!((&resumed["baseline"]["source"], &resumed["drift"]["commits"]), (&json!("stamp"), &json!(0)));
        assert!(sandbox.findings(&whole).iter().all(|found| before.contains(found)), "{path}");
    }
}

#[test]
fn latest_stands_for_its_target_as_a_link_and_as_a_copy() {
    let sandbox = with_two_files();
    let newest = format!(".ai/checkpoints/{}", sandbox.names(".ai/checkpoints")[1]);
    let mut client = Client::start(&sandbox, VSCODE);
    assert_eq!(at(&mut client, "save", LATEST)["path"], json!(sandbox.path(&newest)));
    std::fs::remove_file(sandbox.path(LATEST)).unwrap();
    // The editor has written the copy before it asks.
    sandbox.write(LATEST, sandbox.read(&newest).replace("Cap the queue", "Cap it at 100"));
    at(&mut client, "save", LATEST);
    assert!(sandbox.read(&newest).contains("Cap it at 100"));
    assert_eq!((sandbox.read(LATEST), sandbox.names(".ai/checkpoints").len()), (sandbox.read(&newest), 3));
}

#[test]
fn from_another_tab_or_from_history_the_current_one_is_opened_and_keeps_its_drift() {
    let sandbox = with_two_files().with("README.md", "Shop");
    let names = sandbox.names(".ai/checkpoints");
    let texts = || names.iter().map(|name| sandbox.read(&format!(".ai/checkpoints/{name}"))).collect::<Vec<_>>();
    let (mut client, before) = (Client::start(&sandbox, VSCODE), texts());
    for path in ["README.md".to_owned(), format!(".ai/checkpoints/{}", names[0])] {
        assert_eq!(at(&mut client, "save", &path)["outcome"], "to_update");
        assert_eq!(
            client.params_of("window/showDocument")["uri"],
            client.uri(&format!(".ai/checkpoints/{}", names[1]))
        );
    }
    assert_eq!((texts(), sandbox.names(".ai/checkpoints")), (before, names.clone()));
}

#[test]
fn a_double_click_makes_one_draft() {
    let sandbox = Sandbox::repository().with(".checkpoint-lsp.toml", "default-format = 'timestamped'");
    let mut client = Client::start(&sandbox, VSCODE);
    let ids = [(); 2].map(|()| client.begin("workspace/executeCommand", json!({ "command": "checkpoint.save" })));
    for id in ids {
        client.wait_for(|message| message["id"] == id && message["method"].is_null());
    }
    assert_eq!(sandbox.names(".ai/checkpoints").len(), 2);
}

#[test]
fn a_change_on_disk_stops_a_save_but_our_own_stamp_does_not() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Stored"));
    let mut client = Client::start(&sandbox, BARE);
    client.open(".checkpoint", &session("Stored"));
    at(&mut client, "save", ".checkpoint");
    let end = session("Stored").find("Stored").unwrap();
    client.change(".checkpoint", 2, end..end, "Typed. ");
    at(&mut client, "save", ".checkpoint");
    assert!(sandbox.read(".checkpoint").contains("Typed. Stored"));

    sandbox.write(".checkpoint", session("By an agent"));
    client.change(".checkpoint", 3, end..end, "More. ");
    let uri = client.uri(".checkpoint");
    assert_eq!(refusal(&mut client, "save", json!({ "uri": uri })), "changed");
    assert_eq!(sandbox.read(".checkpoint"), session("By an agent"));
}

#[test]
fn a_buffer_that_the_editor_calls_clean_is_only_behind_the_disk() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Newer"));
    let mut client = Client::start(&sandbox, BARE);
    client.open(".checkpoint", &session("Older"));
    client.execute("checkpoint.save", json!({ "uri": client.uri(".checkpoint"), "unsaved": [] }));
    assert!(sandbox.read(".checkpoint").contains("Newer"));
}

#[test]
fn the_old_schema_is_never_replaced_and_resumes_once_it_is_migrated() {
    let sandbox = Sandbox::new().with(".checkpoint", OLD);
    let mut bare = Client::start(&sandbox, BARE);
    for (command, argument) in
        [("save", json!({})), ("save", json!({ "draft": true })), ("new", json!({ "topic": "a", "force": true }))]
    {
        assert_eq!(refusal(&mut bare, command, argument), "old-schema");
    }
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", OLD);
    client.answers.push_back(0);
    client.execute("checkpoint.save", json!({}));
    assert_eq!(each(&client.params_of("window/showMessageRequest")["actions"], "title"), ["Migrate", "Open"]);
    let edit = client.params_of("workspace/applyEdit");
    let migrated = client.applied(".checkpoint", &edit["edit"]);
    client.change(".checkpoint", 2, 0..OLD.len(), &migrated);
    assert_eq!(sandbox.read(".checkpoint"), OLD);
    assert_eq!(client.execute("checkpoint.resume", json!({ "decision": "resume" }))["goal"], "Export invoices");
}

#[test]
fn a_new_checkpoint_inherits_open_steps_and_debt_in_every_format() {
    for format in ["session", "briefing", "timestamped", "context", "handoff", "gsd", "humanlayer", "softaworks"] {
        let sandbox = Sandbox::repository();
        sandbox
            .run(&format!(
                "save --format {format} --goal Export --next Retries --next Ship --debt Uncapped --decision Queue"
            ))
            .exits(0);
        sandbox.run("save --add --done Retries").exits(0);
        let mut client = Client::start(&sandbox, BARE);
        assert_eq!(client.execute("checkpoint.formats", json!({}))["used"], format);
        let is_single = ["session", "handoff", "gsd"].contains(&format);
        if is_single {
            assert_eq!(refusal(&mut client, "new", json!({ "topic": "CSV/XLS import" })), "exists");
        }
        let begun = client.execute("checkpoint.new", json!({ "topic": "CSV/XLS import", "force": is_single }));
        assert_eq!(begun["backup"].is_string() || begun["set_aside"].is_object(), is_single, "{format}");
        let resumed = sandbox.run(&format!("resume --json {}", begun["path"].as_str().unwrap())).json();
        assert_has(
            &resumed,
            json!({ "format": format, "goal": "CSV/XLS import", "next": ["Ship"], "debt": ["Uncapped"], "decisions": [] }),
        );
    }
}

#[test]
fn a_new_session_keeps_the_private_notes() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export") + "Ask about the budget\n");
    Client::start(&sandbox, BARE).execute("checkpoint.new", json!({ "topic": "Import", "force": true }));
    let text = sandbox.read(".checkpoint");
    assert!(text.split_once("## Notes").unwrap().1.contains("Ask about the budget"), "{text}");
}

#[test]
fn close_convert_and_restore_act_on_the_active_checkpoint_and_spare_unsaved_edits() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", "# Handoff\n\n## Goal\n\nImport\n");
    sandbox.run("save --format session --goal Export --next Ship").exits(0);
    let (mut client, uri) =
        (Client::start(&sandbox, VSCODE), format!("file://{}", sandbox.path("HANDOFF.md").display()));
    let converted = client.execute("checkpoint.convert", json!({ "uri": uri, "to": "timestamped" }));
    assert!(sandbox.read(converted["path"].as_str().unwrap()).contains("Import"));
    at(&mut client, "close", "HANDOFF.md");
    assert!(sandbox.read("HANDOFF.md").contains("closed"));
    client.seen.clear();
    at(&mut client, "restore", "HANDOFF.md");
    assert_eq!(sandbox.read("HANDOFF.md"), "# Handoff\n\n## Goal\n\nImport\n");
    client.wait_for(|message| message["params"]["actions"][0]["title"] == "Show backup");

    client.open("HANDOFF.md", "# Handoff\n\n## Goal\n\nTyped\n");
    for command in ["close", "restore"] {
        assert_eq!(refusal(&mut client, command, json!({ "uri": uri })), "unsaved-edits");
    }
    assert_eq!(refusal(&mut client, "convert", json!({ "uri": uri, "to": "gsd" })), "unsaved-edits");
}

#[test]
fn with_no_folder_nothing_is_saved_wherever_the_server_was_started() {
    let sandbox = Sandbox::new();
    assert_eq!(refusal(&mut Client::start(&sandbox, r#"{"capabilities": {}}"#), "save", json!({})), "refused");
}

#[test]
fn a_topic_without_content_opens_the_file_that_has_it_and_does_not_stamp_it() {
    for format in ["session", "briefing", "context", "handoff", "gsd"] {
        let sandbox = Sandbox::repository();
        let saved = sandbox.run(&format!("save export --format {format} --goal Export --next Ship --json")).json();
        let (path, before) = (saved["path"].as_str().unwrap(), sandbox.run("list --json").json());
        let text = sandbox.read(path);
        sandbox.commit();
        let opened = Client::start(&sandbox, BARE).execute("checkpoint.save", json!({ "topic": "export" }));
        assert_has(&opened, json!({ "outcome": "to_update", "path": path }));
        assert_eq!(sandbox.read(path), text);
        assert_eq!(
            each(&sandbox.run("list --json").json()["checkpoints"], "path"),
            each(&before["checkpoints"], "path")
        );
    }
}

#[test]
fn saving_a_closed_checkpoint_opens_it_again() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", "# Handoff\n\n## Goal\n\nImport\n");
    sandbox.run("close").exits(0);
    at(&mut Client::start(&sandbox, BARE), "save", "HANDOFF.md");
    assert_eq!(sandbox.run("resume --json").exits(0).json()["goal"], "Import");
}

#[test]
fn what_an_editor_has_seen_survives_its_worktree() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../side -b side");
    sandbox.run_in("../side", "save export --goal Export --next Saved");
    let typed = sandbox.read("../side/.checkpoint").replace("Saved", "Typed");
    sandbox.write("../side/.checkpoint", &typed);
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("../side/.checkpoint", &typed);
    // A command waits until all that was opened is kept.
    client.execute("checkpoint.restore", json!({ "list": true }));
    sandbox.git("worktree remove ../side");
    assert_eq!(sandbox.run("resume export --json").json()["next"], json!(["Typed"]));
}
