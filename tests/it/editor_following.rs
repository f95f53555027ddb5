//! Whatever happens to the project, an open checkpoint settles to what a fresh open gives; and renames are exact.

use std::fs;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::client::*;
use crate::sandbox::*;

const FILES: [&str; 4] = ["src/a.rs", "src/deep/b.rs", "conf/app.yaml", "lib/unnamed.rs"];
const PATH: &str = ".checkpoint";

#[derive(Clone, Debug)]
enum Step {
    Append(usize),
    Empty(usize),
    Remove(usize),
    Git(&'static str),
    Type(&'static str),
    SaveInEditor,
    SaveInShell,
}

fn step() -> impl Strategy<Value = Step> {
    let commands = ["commit -qam Work", "restore .", "stash -q", "mv src/a.rs src/c.rs", "switch -qC other"];
    let words = ["`src/deep/b.rs`", "`src/never.rs`", "`lib/unnamed.rs`"];
    prop_oneof![
        (0..FILES.len()).prop_map(Step::Append),
        (0..FILES.len()).prop_map(Step::Empty),
        (0..FILES.len()).prop_map(Step::Remove),
        proptest::sample::select(commands.to_vec()).prop_map(Step::Git),
        proptest::sample::select(words.to_vec()).prop_map(Step::Type),
        Just(Step::SaveInEditor),
        Just(Step::SaveInShell),
    ]
}

/// The hints, the lenses, and the findings that were last published.
fn shown(client: &mut Client) -> Value {
    let document = json!({ "uri": client.uri(PATH) });
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
    let hints = client.request("textDocument/inlayHint", json!({ "textDocument": document, "range": range }));
    let lenses = client.request("textDocument/codeLens", json!({ "textDocument": document }));
    let published = client.seen.iter().rfind(|message| message["method"] == "textDocument/publishDiagnostics");
    json!([hints, lenses[0]["command"]["title"], published.map(|message| &message["params"]["diagnostics"])])
}

fn take(step: &Step, sandbox: &Sandbox, client: &mut Client, version: usize) {
    let text = client.texts[PATH].clone();
    match *step {
        Step::Append(file) => sandbox.write(FILES[file], format!("parse_row {version}")),
        Step::Empty(file) => sandbox.write(FILES[file], ""),
        Step::Remove(file) => _ = fs::remove_file(sandbox.path(FILES[file])),
        Step::Git(command) => _ = finish(&mut sandbox.git_command(command), ""),
        Step::Type(words) => {
            let end = text.find("Export").unwrap() + "Export".len();
            return client.change(PATH, version, end..end, &format!(" {words}"));
        }
        Step::SaveInEditor => {
            sandbox.write(PATH, &text);
            client.notify("textDocument/didSave", json!({ "textDocument": { "uri": client.uri(PATH) } }));
            client.execute("checkpoint.save", json!({ "uri": client.uri(PATH), "show": false }));
        }
        Step::SaveInShell => _ = sandbox.run("save --add --note tea").exits(0),
    }
    if matches!(step, Step::SaveInEditor | Step::SaveInShell) {
        client.change(PATH, version, 0..text.len(), &sandbox.read(PATH));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn hints_lenses_and_findings_settle_to_those_of_a_fresh_open(steps in proptest::collection::vec(step(), 2..6)) {
        let sandbox = FILES.iter().fold(Sandbox::repository(), |sandbox, path| sandbox.with(path, *path)).with(FILES[3], "parse_row");
        sandbox.commit();
        sandbox.run("save --goal Export --next 'Mend `parse_row` for src/a.rs, and tune app.yaml'");
        let mut client = Client::start(&sandbox, EDITORS[1]);
        client.open(PATH, &sandbox.read(PATH));
        for (step, version) in steps.iter().zip(2..) {
            take(step, &sandbox, &mut client, version);
            let mut fresh = Client::start(&sandbox, EDITORS[1]);
            fresh.open(PATH, &client.texts[PATH]);
            // Both have to stay the same for a while, since either may be yet to hear from git.
            let (start, mut equal_rounds) = (Instant::now(), 0);
            while equal_rounds < 5 {
                let (followed, opened) = (shown(&mut client), shown(&mut fresh));
                prop_assert!(followed == opened || start.elapsed() < PATIENCE, "after {step:?}: {followed} is not {opened}");
                equal_rounds = if followed == opened { equal_rounds + 1 } else { 0 };
                std::thread::sleep(Duration::from_millis(40));
            }
        }
    }
}

fn reloading_client(sandbox: &Sandbox) -> Client<'_> {
    let mut initialize: Value = serde_json::from_str(VSCODE).unwrap();
    initialize["initializationOptions"] = json!({ "reloads": true });
    Client::start(sandbox, &initialize.to_string())
}

fn rename(client: &mut Client, sandbox: &Sandbox, [from, to]: [&str; 2], is_announced: bool) -> String {
    let files = json!({ "files": [{ "oldUri": client.uri(from), "newUri": client.uri(to) }] });
    if is_announced {
        assert_eq!(client.request("workspace/willRenameFiles", files.clone()), Value::Null);
    }
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    client.notify("workspace/didRenameFiles", files);
    client.params_of("window/showMessage")["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_rename_changes_the_paths_and_no_other_byte_and_can_be_undone() {
    let text = "# Handoff  \r\n\nWe are on docs/api, see `docs/api/a.md`. \r\nThen `git push origin docs/api`.\r";
    let sandbox = Sandbox::repository().with("docs/api/a.md", "A").with("HANDOFF.md", text);
    sandbox.git("switch -qc docs/api");
    sandbox.commit();
    let mut client = reloading_client(&sandbox);
    assert!(rename(&mut client, &sandbox, ["docs/api", "docs/rest"], true).contains("HANDOFF.md"));
    assert_eq!(sandbox.read("HANDOFF.md"), text.replace("docs/api/", "docs/rest/"));
    assert_has(&sandbox.run("resume --json").json()["drift"], json!({ "changed": [], "files": 2 }));
    rename(&mut client, &sandbox, ["docs/rest", "docs/api"], false);
    assert_eq!(sandbox.read("HANDOFF.md"), text);

    let latin = b"# Handoff\n\nCaf\xe9: `docs/api/a.md`\n";
    sandbox.write("HANDOFF.md", latin);
    assert!(rename(&mut client, &sandbox, ["docs/api", "docs/rest"], true).contains("keeps its old paths"));
    assert_eq!(fs::read(sandbox.path("HANDOFF.md")).unwrap(), latin);
}

#[test]
fn a_move_is_undone_also_after_a_save() {
    let sandbox =
        Sandbox::repository().with("HANDOFF.md", "# Export\n\n## Next steps\n\n1. Rest\n2. Mend `src/a.rs`\n");
    let mut client = reloading_client(&sandbox);
    rename(&mut client, &sandbox, ["src/a.rs", "src/z.rs"], true);
    sandbox.run("save --done 1").says("1. Mend `src/z.rs`");
    rename(&mut client, &sandbox, ["src/z.rs", "src/a.rs"], false);
    assert_eq!(sandbox.run("resume --json").json()["next"], json!(["Mend `src/a.rs`"]));
}

#[test]
fn a_copy_as_latest_follows_a_rename() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --format timestamped --goal Export --next 'Mend src/a.rs'");
    let (latest, copy) = (".ai/checkpoints/LATEST.md", sandbox.read(".ai/checkpoints/LATEST.md"));
    fs::remove_file(sandbox.path(latest)).unwrap();
    sandbox.write(latest, &copy);
    let mut client = Client::start(&sandbox, EDITORS[1]);
    let files = json!({ "files": [{ "oldUri": client.uri("src"), "newUri": client.uri("lib") }] });
    assert_eq!(client.request("workspace/willRenameFiles", files)["changes"].as_object().unwrap().len(), 2);
    rename(&mut reloading_client(&sandbox), &sandbox, ["src", "lib"], true);
    assert_eq!(sandbox.read(latest), copy.replace("src/a.rs", "lib/a.rs"));
}

#[test]
fn a_name_with_a_number_sign_is_in_the_drift_and_one_that_never_was_is_not_gone() {
    let text = "# Handoff\n\nSee `src/naïve #1.py` and `src/never.py`.\n";
    let sandbox = Sandbox::repository().with("src/naïve #1.py", "one");
    sandbox.commit();
    sandbox.write("HANDOFF.md", text);
    sandbox.run("resume").never_says("gone");
    sandbox.write("src/naïve #1.py", "two");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open("HANDOFF.md", text);
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    let hints = client.request(
        "textDocument/inlayHint",
        json!({ "textDocument": { "uri": client.uri("HANDOFF.md") }, "range": range }),
    );
    assert_eq!(each(&hints, "label"), ["changed, not committed"]);
}

#[test]
fn ending_a_step_keeps_the_drift_and_needs_the_step_that_was_shown() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --format timestamped --goal Export --next Parse --next Ship --file src/a.rs");
    sandbox.write("src/a.rs", "changed");
    let mut client = Client::start(&sandbox, VSCODE);
    let resumed = client.execute("checkpoint.resume", json!({ "page": true, "show": false, "decision": "ignore" }));
    let mut first =
        resumed["page"]["links"].as_array().unwrap().iter().find(|link| link["kind"] == "step").unwrap().clone();
    (first["uri"], first["kind"]) = (resumed["path"].clone(), Value::Null);
    client.execute("checkpoint.endStep", first.clone());
    let again =
        client.reply("workspace/executeCommand", json!({ "command": "checkpoint.endStep", "arguments": [first] }));
    assert!(again["error"]["message"].as_str().unwrap().contains("steps have changed"));
    sandbox.run("resume").says("1. Ship").says("Done:\n  - Parse").says("modified: src/a.rs");
}

#[test]
fn new_and_save_write_what_the_command_line_would() {
    let sandbox = Sandbox::repository();
    let first = sandbox.run("save --format timestamped --goal Export --next Parse --next Ship --json").json();
    let first = first["path"].as_str().unwrap();
    sandbox.write(first, sandbox.read(first).replace("1. Parse", "1. ~~Parse~~"));
    sandbox.write("src/a.rs", "changed");
    let mut client = Client::start(&sandbox, VSCODE);
    let path = client.execute("checkpoint.new", json!({ "topic": "Import" }))["path"].as_str().unwrap().to_owned();
    assert!(
        sandbox.read(&path).contains("1. Ship") && sandbox.read(&path).contains("- `src/a.rs`"),
        "{}",
        sandbox.read(&path)
    );
    client.execute("checkpoint.close", json!({ "uri": path, "show": false }));
    client.execute("checkpoint.save", json!({ "uri": path }));
    assert!(sandbox.read(&path).contains("status: IN_PROGRESS") && !sandbox.read(&path).contains("closed"));
}

#[test]
fn text_typed_into_latest_never_replaces_a_newer_entry() {
    let (sandbox, latest) = (Sandbox::repository(), ".ai/checkpoints/LATEST.md");
    sandbox.run("save --format timestamped --goal Export --next Ship");
    let mut client = Client::start(&sandbox, VSCODE);
    let text = sandbox.read(latest);
    client.open(latest, &text);
    client.change(latest, 2, text.len()..text.len(), "Typed\n");
    client.diagnostics(latest, 2);
    sandbox.run("save --add --next 'Added by an agent'");
    let files = || {
        sandbox
            .names(".ai/checkpoints")
            .iter()
            .map(|name| sandbox.read(&format!(".ai/checkpoints/{name}")))
            .collect::<Vec<_>>()
    };
    let (before, uri) = (files(), client.uri(latest));
    assert_eq!(client.execute("checkpoint.identify", json!({ "uri": uri }))["changed_on_disk"], true);
    client.reply(
        "workspace/executeCommand",
        json!({ "command": "checkpoint.save", "arguments": [{ "uri": uri, "unsaved": [uri] }] }),
    );
    assert_eq!(files(), before);
}

#[test]
fn a_rename_of_all_that_a_checkpoint_names_keeps_its_baseline() {
    let sandbox = ["intro", "setup", "usage"]
        .iter()
        .fold(Sandbox::repository(), |sandbox, name| sandbox.with(&format!("docs/{name}.md"), name));
    sandbox.commit();
    sandbox.run("save --goal Docs --next 'Read docs/intro.md' --state 'At docs/setup.md' --file docs/setup.md --file docs/usage.md");
    sandbox.write("src/a.rs", "changed");
    sandbox.commit();
    rename(&mut reloading_client(&sandbox), &sandbox, ["docs", "User Guide"], true);
    let resumed = sandbox.run("resume --json").json();
    assert_eq!((&resumed["baseline"]["source"], &resumed["drift"]["commits"]), (&json!("stamp"), &json!(1)));
    assert_eq!(each(&resumed["outdated"], "role"), ["state"]);
}

#[test]
fn a_rename_leaves_the_tasks_of_other_branches_and_worktrees() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../side -b side");
    let briefing = sandbox.run_in("../side", "save --json --format briefing --goal Side --next 'Edit src/a.rs'").json();
    sandbox.run("save --format session --goal Main --next 'Edit src/a.rs'");
    sandbox.git("switch -qc other");
    let aside = sandbox.run("save --json --format session --goal Other --next 'Edit src/a.rs'").json();
    let mut client = reloading_client(&sandbox);
    assert_eq!(rename(&mut client, &sandbox, ["src/a.rs", "src/z.rs"], true), "Updated the paths in .checkpoint");
    for path in [&briefing["path"], &aside["set_aside"]["path"]] {
        assert!(sandbox.read(path.as_str().unwrap()).contains("Edit src/a.rs"));
    }
}

#[test]
fn a_command_on_what_was_a_checkpoint_touches_no_other() {
    let sandbox = Sandbox::repository().with("PROGRESS.md", "## Goal\n\nExport\n\n## Next steps\n\n- Ship\n");
    sandbox.run("save --add --next Test").exits(0);
    sandbox.run("save other --goal Other --next O").exits(0);
    let (progress, other) = (sandbox.read("PROGRESS.md"), sandbox.read(PATH));
    sandbox.write("PROGRESS.md", "junk");
    let mut client = Client::start(&sandbox, VSCODE);
    let about = json!({ "uri": client.uri("PROGRESS.md"), "show": false });
    assert_eq!(client.execute("checkpoint.identify", about.clone())["was_one"], true);
    client.execute("checkpoint.restore", about.clone());
    assert_eq!(sandbox.read("PROGRESS.md"), progress);
    fs::remove_file(sandbox.path("PROGRESS.md")).unwrap();
    let reply =
        client.reply("workspace/executeCommand", json!({ "command": "checkpoint.close", "arguments": [about] }));
    assert!(reply["error"].is_object(), "{reply}");
    assert_eq!(sandbox.read(PATH), other);
}

#[test]
fn a_bare_name_has_its_hint() {
    let sandbox = Sandbox::repository().with("config.yaml", "a");
    sandbox.run("save --goal Export --next 'Tune `config.yaml`'");
    sandbox.write("config.yaml", "b");
    let mut client = Client::start(&sandbox, VSCODE);
    client.open(PATH, &sandbox.read(PATH));
    let start = Instant::now();
    while !shown(&mut client)[0].to_string().contains("changed, not committed") {
        assert!(start.elapsed() < PATIENCE, "{}", shown(&mut client));
        std::thread::sleep(Duration::from_millis(40));
    }
}
