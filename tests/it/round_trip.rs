//! The main job without git, links or a shell, so that it runs on any system.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::client::*;
use crate::sandbox::*;

#[test]
fn save_check_resume_and_restore_in_every_format() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::new().with("src/a.rs", "");
        sandbox
            .run(&format!("save --format {format} --goal Export --state Runs --next Retries --file src/a.rs"))
            .exits(0);
        let steps = || sandbox.run("resume --json").json()["next"].take();
        // The second undoes the first, also where that has removed the only file.
        for expected in [json!([]), json!(["Retries"])] {
            sandbox.run("restore").exits(0);
            assert_eq!(steps(), expected, "{format}");
        }
        sandbox.run("save --add --done Retries --next Ship").exits(0);
        for expected in ["Retries", "Ship"] {
            sandbox.run("restore").exits(0);
            assert_eq!(steps(), json!([expected]), "{format}");
            sandbox.run("check --strict").exits(0);
        }
        sandbox.run("check --current --strict").exits(0);
        assert_has(
            &sandbox.run("resume --json").json(),
            json!({ "format": format, "goal": "Export", "next": ["Ship"] }),
        );
        sandbox.run("restore --list").exits(0).says("Export");
        std::fs::remove_file(sandbox.path("src/a.rs")).unwrap();
        sandbox.run("check --current").says("missing-path");
    }
}

#[test]
fn a_fix_leaves_an_old_briefing_old_and_sarif_names_it() {
    let path = "../handoffs/shop/a/briefing.md";
    let sandbox = Sandbox::new().with(path, briefing("Export").replace("<files/>\n", ""));
    let long_ago = SystemTime::now() - Duration::from_secs(9 * 24 * 3600);
    std::fs::File::options().write(true).open(sandbox.path(path)).unwrap().set_modified(long_ago).unwrap();
    sandbox.run("check --output-format sarif").says(&uri_of(&sandbox.path(path)));
    sandbox.run("check --fix").says("Fixed");
    assert_eq!(sandbox.run("resume --json").json()["status"], "stale");
}

#[test]
fn the_server_reports_and_resumes() {
    let text = session("Owner TBD");
    let sandbox = Sandbox::new().with(".checkpoint", &text);
    let mut client = Client::start(&sandbox, BARE);
    client.open(".checkpoint", &text);
    client.await_rules(".checkpoint", &["tbd"]);
    assert_eq!(client.execute("checkpoint.resume", json!({ "decision": "resume" }))["goal"], "Owner TBD");
}
