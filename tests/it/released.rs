//! What a released binary wrote and printed. Every later release reads those files whole and keeps those keys.
//!
//! In a record, `$BASE` stands for the sandbox and `$KEY` for the fingerprint of the path of `.checkpoint`.
//! `$FINGERPRINT{…}` is that of any other text.

use std::fs;

use serde_json::Value;

use crate::sandbox::*;

/// Each with the file that its `LATEST.md` links to.
const FIRST: (&str, &str) = (include_str!("released/0d774b2.json"), "2026-03-02_17-16_export.md");
const SECOND: (&str, &str) = (include_str!("released/4e756c7.json"), "2026-03-02_17-11_export.md");

fn fingerprint(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The project, the briefings and the state folder as the release left them, and its JSON for each command.
fn as_released((record, latest): (&str, &str)) -> (Sandbox, Value) {
    let sandbox = Sandbox::new().with("src/a.rs", "").with(".gitignore", ".checkpoint\n");
    sandbox.git("init -q -b main");
    sandbox.commit_at("2026-03-01T09:00:00Z", "change");
    assert_eq!(sandbox.git("rev-parse --short HEAD"), "02f8f4d", "the commit that the stamps name");

    let record =
        record.replace("$KEY", "$FINGERPRINT{$BASE/shop/.checkpoint}").replace("$BASE", sandbox.base.to_str().unwrap());
    let mut parts = record.split("$FINGERPRINT{");
    let first = parts.next().unwrap().to_owned();
    let record = parts
        .map(|part| part.split_once('}').unwrap())
        .fold(first, |all, (text, rest)| all + &fingerprint(text) + rest);
    let mut record: Value = serde_json::from_str(&record).unwrap();
    for (path, text) in record["files"].as_object().unwrap() {
        sandbox.write(&format!("../{path}"), text.as_str().unwrap());
        // It was written last.
        if path.contains("/written/checkpoint-") {
            let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
            fs::File::open(sandbox.path(&format!("../{path}"))).unwrap().set_modified(later).unwrap();
        }
    }
    (sandbox.linked(".ai/checkpoints/LATEST.md", latest), record["commands"].take())
}

/// Keys may be added; those that there were keep their values.
#[track_caller]
fn assert_kept(released: &Value, now: &Value, at: &str) {
    match released {
        Value::Object(members) => {
            for (key, value) in members {
                let kept = now.get(key).unwrap_or_else(|| panic!("{at}: `{key}` is gone"));
                assert_kept(value, kept, &format!("{at}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}: {now}");
            items.iter().enumerate().for_each(|(index, item)| assert_kept(item, &now[index], at));
        }
        _ => assert_eq!(now, released, "{at}"),
    }
}

#[test]
fn each_command_reads_the_released_files_as_the_release_did() {
    for (sandbox, commands) in [FIRST, SECOND].map(as_released) {
        for (arguments, released) in commands.as_object().unwrap() {
            let mut command = sandbox.command(&format!("{arguments} --json"));
            command.env("TMUX_PANE", "%1");
            if !arguments.starts_with("save") {
                assert_kept(released, &finish(&mut command, "# Handoff\n\nTBD\n").json(), arguments);
            }
        }
    }
}

#[test]
fn a_save_keeps_its_keys_and_what_the_released_files_held() {
    let (sandbox, commands) = as_released(FIRST);
    sandbox.run("resume --format session").exits(0);
    for format in FORMATS {
        let arguments = format!("save export --format {format} --goal Again");
        let saved = sandbox.run(&format!("{arguments} --json")).json();
        // CHANGELOG.md has the upgrade step for this one.
        for key in commands[&arguments].as_object().unwrap().keys().filter(|key| *key != "remarks") {
            assert!(saved.get(key).is_some(), "{arguments}: `{key}` is gone");
        }
        let earlier = &commands[format!("resume --format {format} --yes --full")];
        let text = fs::read_to_string(earlier["path"].as_str().unwrap()).unwrap();
        for content in ["The worker runs", "Add the jobs table", "Use a queue", "no cap", "12 tests", "retention"] {
            assert!(text.contains(content), "{format} lost {content:?}");
        }
    }
}

#[test]
fn the_released_state_folder_is_still_used() {
    let (sandbox, _) = as_released(FIRST);
    let saved = sandbox.run("save --format session --goal Again --json").json();
    assert!(!sandbox.read(".checkpoint").contains("Retry"), "the mark of `resume --discard` was not honoured");
    let backup = std::path::Path::new(saved["backup"].as_str().unwrap());
    assert!(fs::read_to_string(backup).unwrap().contains("Export in the session format"));
    let first = backup.with_file_name("000001-20260302-171200.bak");
    assert!(fs::read_to_string(first).unwrap().contains("An earlier goal"));
}

#[test]
fn the_second_releases_versions_and_records_move_with_the_project() {
    let (sandbox, _) = as_released(SECOND);
    sandbox.run("list").exits(0);
    fs::rename(&sandbox.root, sandbox.path("../moved")).unwrap();
    fs::remove_file(sandbox.path("../moved/src/b.rs")).unwrap();
    let resumed = sandbox.run_in("../moved", "resume --format handoff --json").json();
    assert_eq!(resumed["drift"]["lost"], serde_json::json!(["src/b.rs"]));
    sandbox.run_in("../moved", "restore").exits(0).says("version 1 of .checkpoint");
    assert!(sandbox.read("../moved/.checkpoint").contains("An earlier goal"));
}

#[test]
fn a_save_goes_on_from_each_file_of_the_second_release() {
    for format in WRITTEN_FORMATS.iter().filter(|format| **format != "gsd") {
        let (sandbox, _) = as_released(SECOND);
        let saved = sandbox.run(&format!("save --format {format} --done 1 --next Ship --json")).exits(0).json();
        assert_eq!(saved["next"], serde_json::json!(["Write the runbook", "Ship"]), "{format}");
        let text = sandbox.read(saved["path"].as_str().unwrap());
        for content in
            ["The worker runs", "Add the jobs table", "staging", "Use a queue", "no cap", "12 tests", "retention"]
        {
            assert!(text.contains(content), "{format} lost {content:?}");
        }
    }
}
