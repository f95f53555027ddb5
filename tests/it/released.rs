//! What a released binary wrote and printed. Every later release reads those files whole and keeps those keys.
//!
//! In the record, `$BASE` stands for the sandbox and `$KEY` for the fingerprint of the path of `.checkpoint`.

use std::fs;

use serde_json::Value;

use crate::sandbox::*;

const RECORD: &str = include_str!("released/0d774b2.json");

/// The project, the briefings and the state folder as the release left them, and its JSON for each command.
fn as_released() -> (Sandbox, Value) {
    let sandbox = Sandbox::new().with("src/a.rs", "").with(".gitignore", ".checkpoint\n");
    sandbox.git("init -q -b main");
    sandbox.commit_at("2026-03-01T09:00:00Z", "change");
    assert_eq!(sandbox.git("rev-parse --short HEAD"), "02f8f4d", "the commit that the stamps name");

    let path = sandbox.path(".checkpoint").into_os_string().into_encoded_bytes();
    let key = path
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    let record = RECORD.replace("$BASE", sandbox.base.to_str().unwrap()).replace("$KEY", &format!("{key:016x}"));
    let mut record: Value = serde_json::from_str(&record).unwrap();
    for (path, text) in record["files"].as_object().unwrap() {
        sandbox.write(&format!("../{path}"), text.as_str().unwrap());
    }
    (sandbox.linked(".ai/checkpoints/LATEST.md", "2026-03-02_17-16_export.md"), record["commands"].take())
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
    let (sandbox, commands) = as_released();
    for (arguments, released) in commands.as_object().unwrap() {
        let mut command = sandbox.command(&format!("{arguments} --json"));
        command.env("TMUX_PANE", "%1");
        if !arguments.starts_with("save") {
            assert_kept(released, &finish(&mut command, "# Handoff\n\nTBD\n").json(), arguments);
        }
    }
}

#[test]
fn a_save_keeps_its_keys_and_what_the_released_files_held() {
    let (sandbox, commands) = as_released();
    sandbox.run("resume --format session").exits(0);
    for format in FORMATS {
        let arguments = format!("save export --format {format} --goal Again");
        let saved = sandbox.run(&format!("{arguments} --json")).json();
        for key in commands[&arguments].as_object().unwrap().keys() {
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
    let (sandbox, _) = as_released();
    let saved = sandbox.run("save --format session --goal Again --json").json();
    assert!(!sandbox.read(".checkpoint").contains("Retry"), "the mark of `resume --discard` was not honoured");
    let backup = std::path::Path::new(saved["backup"].as_str().unwrap());
    assert!(fs::read_to_string(backup).unwrap().contains("Export in the session format"));
    let first = backup.with_file_name("000001-20260302-171200.bak");
    assert!(fs::read_to_string(first).unwrap().contains("An earlier goal"));
}
