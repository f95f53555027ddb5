//! What an editor shows of a checkpoint's age: the Resume page, hints, hovers; and renames.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::client::*;
use crate::sandbox::*;

const NAMED: &str = "`src/a.rs:1`, src/b.rs, `src/c.rs`, `src/d.rs` and `src/e.rs`";

/// Since the save, a has changed twice, b was renamed, c has lost its work and d is dirty.
fn aged() -> Sandbox {
    let sandbox = Sandbox::repository().with(".gitignore", ".checkpoint\n");
    "abcde".chars().for_each(|name| sandbox.write(&format!("src/{name}.rs"), format!("fn {name}() {{}}\n")));
    sandbox.commit();
    sandbox.write("src/c.rs", "work");
    sandbox.run(&format!("save --goal Export --state '{NAMED}'")).exits(0);
    sandbox.git("restore src/c.rs");
    sandbox.git("mv src/b.rs src/moved.rs");
    for subject in ["First", "Second"] {
        sandbox.write("src/a.rs", subject);
        sandbox.git(&format!("commit -qam {subject}"));
    }
    sandbox.with("src/d.rs", "dirty")
}

fn hints(client: &mut Client) -> Value {
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    client.request(
        "textDocument/inlayHint",
        json!({ "textDocument": { "uri": client.uri(".checkpoint") }, "range": range }),
    )
}

#[test]
fn each_changed_path_has_a_hint_that_follows_new_commits() {
    let sandbox = aged();
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &sandbox.read(".checkpoint"));
    let found = hints(&mut client);
    assert_eq!(
        each(&found, "label"),
        ["changed in 2 commits", "renamed", "uncommitted work lost", "changed, not committed"]
    );
    assert!(
        client.texts[".checkpoint"]
            .split_at(client.offset(".checkpoint", &found[0]["position"]))
            .0
            .ends_with("a.rs:1`")
    );
    assert!(found[0]["tooltip"]["value"].as_str().unwrap().contains("Second"));

    sandbox.git("commit -qam Third");
    while hints(&mut client)[3]["label"] != "changed in 1 commit" {
        client.params_of("workspace/inlayHint/refresh");
    }
}

#[test]
fn a_commit_shows_its_subject_and_date() {
    let sandbox = Sandbox::repository();
    sandbox.commit_at("2026-03-01T12:00:00Z", "Add-retries");
    let hash = sandbox.git("rev-parse --short HEAD").trim().to_owned();
    let mut client = Client::start(&sandbox, BARE);
    client.open(".checkpoint", &session(&format!("See {hash}, not abcdef1")));
    let hover = client.at("hover", ".checkpoint", &hash)["contents"]["value"].to_string();
    assert!(hover.contains("Add-retries") && hover.contains("March 2026"), "{hover}");
    assert_eq!(client.at("hover", ".checkpoint", "abcdef1"), Value::Null);
}

#[test]
fn the_page_links_each_file_and_its_diff() {
    let sandbox = aged();
    let mut client = Client::start(&sandbox, BARE);
    let resumed = client.execute("checkpoint.resume", json!({ "page": true }));
    let links = resumed["page"]["links"].as_array().unwrap();
    assert!(links.contains(&json!({ "kind": "file", "path": sandbox.path("src/a.rs"), "line": 1 })));
    let renamed = links.iter().find(|link| link["path"] == json!(sandbox.path("src/moved.rs"))).unwrap();
    let old = client.execute("checkpoint.baselineText", json!({ "path": renamed["old"], "commit": renamed["commit"] }));
    assert_eq!(old["text"], "fn b() {}\n");
    for words in ["**work lost** [src/c.rs]", "renamed src/b.rs → [src/moved.rs]", "` Second\n"] {
        assert!(resumed["markdown"].as_str().unwrap().contains(words), "{}", resumed["markdown"]);
    }
}

#[test]
fn the_page_has_every_step_and_text_stays_text() {
    let steps = [
        "![x](http://127.0.0.1:9/x.png) <img src=x> <script>alert(1)</script>",
        "[run](command:workbench.action.quit) [two][1] <command:a>",
        "Look!`a.md` and ![b](a.md) and ``a ` b`` **bold**",
    ];
    let list: String =
        steps.iter().cycle().take(30).zip(1..).map(|(step, number)| format!("- {step} {number}\n")).collect();
    let sandbox = Sandbox::new()
        .with("HANDOFF.md", format!("## Goal\n\n<b>Export</b>\n\n## Next steps\n\n{list}"))
        .with("a.md", "");
    let resumed = Client::start(&sandbox, BARE).execute("checkpoint.resume", json!({ "page": true }));
    let markdown = resumed["markdown"].as_str().unwrap();
    assert!(markdown.contains("\n30. Look"), "{markdown}");
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("file:///"), "{dest_url}"),
            Event::Start(Tag::Image { .. }) | Event::Html(_) | Event::InlineHtml(_) => {
                panic!("{event:?} in {markdown}")
            }
            _ => {}
        }
    }
}

#[test]
fn a_rename_reaches_current_checkpoints_and_no_history() {
    let sandbox = Sandbox::repository()
        .with("src/a.rs", "")
        .with(".checkpoint", session("In `src/a.rs`"))
        .with("docs/archive/HANDOFF.md", "## Goal\n\nIn `src/a.rs`\n")
        .with_history(&[("2026-03-01_09-00", "- In `src/a.rs`"), ("2026-03-02_09-00", "- In `src/a.rs`")]);
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(".checkpoint", &session("😀 Now in `src/a.rs`"));
    let files = json!([{ "oldUri": client.uri("src"), "newUri": client.uri("lib") }]);
    let edit = client.request("workspace/willRenameFiles", json!({ "files": files }));
    assert_eq!(client.applied(".checkpoint", &edit), session("😀 Now in `lib/a.rs`"));
    let newest = format!(".ai/checkpoints/{}", sandbox.names(".ai/checkpoints")[1]);
    let mut edited: Vec<&String> = edit["changes"].as_object().unwrap().keys().collect();
    edited.sort();
    assert_eq!(edited, [&client.uri(&newest), &client.uri(".checkpoint")]);
}

#[test]
fn a_slash_at_the_end_of_a_sentence_opens_no_list() {
    let sandbox = Sandbox::new().with("src/a.rs", "");
    let mut client = Client::start(&sandbox, VSCODE);
    let text = session("Tidy everything under src/");
    client.open(".checkpoint", &text);
    let position = client.position(".checkpoint", text.find("src/").unwrap() + 4);
    for (trigger, items) in [(2, 0), (1, 1)] {
        let params = json!({ "textDocument": { "uri": client.uri(".checkpoint") }, "position": position, "context": { "triggerKind": trigger } });
        assert_eq!(client.request("textDocument/completion", params)["items"].as_array().unwrap().len(), items);
    }
}

#[test]
fn a_search_without_matches_says_that_notes_were_skipped() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    sandbox.run("search budget").exits(1).says("Notes of .checkpoint were skipped");
    sandbox.run("search budget --notes").exits(1).never_says("skipped");
}

#[test]
fn a_typo_that_is_mended_in_an_editor_leaves_the_drift() {
    let text = "# Export all invoces of a customer\n\n## Next steps\n\n- Add retries to `src/a.rs`\n";
    let sandbox = Sandbox::repository().with("HANDOFF.md", text);
    std::thread::sleep(std::time::Duration::from_millis(100));
    sandbox.write("src/a.rs", "changed");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("HANDOFF.md", text);
    client.request("textDocument/codeLens", json!({ "textDocument": { "uri": client.uri("HANDOFF.md") } }));
    sandbox.write("HANDOFF.md", text.replace("invoces", "invoices"));
    assert_eq!(sandbox.run("resume --json").json()["drift"]["changed"], json!(["src/a.rs"]));
}
