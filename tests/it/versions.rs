//! No save loses another program's change, and every version can be restored.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::sandbox::*;

#[test]
fn a_line_that_is_appended_during_a_save_is_in_the_file_or_where_the_save_says() {
    let races: u32 = std::env::var("RACES").map_or(60, |races| races.parse().unwrap());
    let sandbox = Sandbox::new();
    let started = Instant::now();
    sandbox.run("save --goal Export --next Ship");
    let span = started.elapsed() * 3 / 2;
    let mut told = 0;
    for race in 0..races {
        sandbox.write(".checkpoint", session("Export"));
        let save =
            sandbox.command("save --next Other --json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(span * (race * 37 % races) / races);
        let mut file = fs::File::options().append(true).open(sandbox.path(".checkpoint")).unwrap();
        // A slow writer still holds the file that the save replaces.
        std::thread::sleep(Duration::from_millis(u64::from(race % 3 * 10)));
        file.write_all(b"- The appended line\n").unwrap();
        drop(file);
        let saved: serde_json::Value = serde_json::from_slice(&save.wait_with_output().unwrap().stdout).unwrap();
        assert!(sandbox.read(".checkpoint").contains("- Other"));
        if !sandbox.read(".checkpoint").contains("The appended line") {
            let copy = saved["warnings"][0].as_str().unwrap().rsplit("that text is in ").next().unwrap();
            assert!(fs::read_to_string(copy).unwrap().contains("The appended line"));
            told += 1;
        }
    }
    println!("in {told} of {races} races the line was in a version, and in the others in the file");
}

#[test]
fn the_latest_save_survives_an_overwrite_and_a_restore_can_be_undone() {
    let sandbox = Sandbox::repository();
    sandbox.run("restore").exits(1);
    sandbox.run("save --goal One --next Go --note Private");
    sandbox.run("save --goal Two");
    let saved = sandbox.read(".checkpoint");
    sandbox.write(".checkpoint", "overwritten");
    let versions = sandbox.run("restore --list --json").never_says("Private").json()["versions"].take();
    assert_eq!(
        (each(&versions, "goal"), versions[0]["number"].as_u64()),
        (vec!["Two".to_owned(), "One".to_owned()], Some(2))
    );
    sandbox.run("restore").exits(0).says("version 2");
    assert_eq!(sandbox.read(".checkpoint"), saved);
    sandbox.run("restore").exits(0);
    assert_eq!(sandbox.read(".checkpoint"), "overwritten");
    sandbox.run("restore .checkpoint --to 1").exits(0);
    sandbox.run("resume").says("Goal: One");
    sandbox.run("restore --to 99").exits(2).says("from 1 to 6");
}

#[test]
fn a_checkpoint_outlives_its_worktree() {
    for arguments in ["restore", "restore ../side", "restore ../side/.checkpoint"] {
        let sandbox = Sandbox::repository();
        sandbox.git("worktree add -q ../side");
        sandbox.run_in("../side", "save --goal Export --next Go");
        let saved = sandbox.read("../side/.checkpoint");
        sandbox.run("restore").exits(1);
        sandbox.git("worktree remove ../side");
        sandbox.run(arguments).exits(0);
        assert_eq!(sandbox.read("../side/.checkpoint"), saved);
    }
}

#[test]
fn a_link_leads_neither_into_source_nor_to_another_project() {
    let other = "../handoffs/billing/2026-03-01-a/briefing.md";
    for (link, save) in [
        ("HANDOFF.md", "save --format handoff"),
        ("docs/context/checkpoints/2026-03-01-export.md", "save export --format context"),
    ] {
        for target in [other, "src/a.rs", "README.md"] {
            let sandbox = Sandbox::repository().with(target, briefing("Theirs"));
            let path = sandbox.path(target);
            let sandbox = sandbox.linked(link, path);
            sandbox.run(&format!("{save} --goal Ours --next Go")).exits(2);
            for read in ["resume --full", "list", "search Theirs", &format!("resume ./{link}")] {
                sandbox.run(read).never_says("Theirs");
            }
            assert_eq!(sandbox.read(target), briefing("Theirs"));
        }
    }
}

#[test]
fn a_read_only_file_is_left_alone_and_a_hard_link_stays_one() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    fs::set_permissions(sandbox.path(".checkpoint"), fs::Permissions::from_mode(0o444)).unwrap();
    sandbox.run("save --goal Other").exits(2).says("read-only");
    assert_eq!(sandbox.read(".checkpoint"), session("Export"));
    fs::set_permissions(sandbox.path(".checkpoint"), fs::Permissions::from_mode(0o644)).unwrap();
    fs::hard_link(sandbox.path(".checkpoint"), sandbox.path("twin")).unwrap();
    sandbox.run("save --goal Other").exits(0);
    assert!(sandbox.read("twin").contains("Other") && sandbox.path("twin").metadata().unwrap().nlink() == 2);
}

#[test]
fn what_a_killed_save_has_left_is_removed_by_the_next() {
    let sandbox = Sandbox::new();
    for format in FORMATS {
        let save = format!("save export --format {format} --goal Export --next Go --json");
        let path = std::path::PathBuf::from(sandbox.run(&save).json()["path"].as_str().unwrap());
        let left = path.with_file_name(".checkpoint-lsp-abcdef.tmp");
        fs::write(&left, "half").unwrap();
        sandbox.run(&save);
        assert!(!left.exists(), "{format}");
    }
}

#[test]
fn different_work_gets_different_files() {
    let long = "word ".repeat(30);
    for format in ["briefing", "context"] {
        let sandbox = Sandbox::new();
        let saves = [
            "'C++ port' --goal a".to_owned(),
            "'C# port' --goal b".to_owned(),
            "🚀 --goal c".to_owned(),
            "🐛 --goal d".to_owned(),
            format!("'{long} one' --goal e"),
            format!("'{long} two' --goal f"),
            format!("--goal '{long}'"),
            format!("--goal '{long} and more'"),
            "--goal 🚀".to_owned(),
            "--goal 🐛".to_owned(),
        ];
        for save in saves.iter().chain(&saves) {
            sandbox.run(&format!("save {save} --format {format} --next Go"));
        }
        assert_eq!(sandbox.run("list --json").json()["checkpoints"].as_array().unwrap().len(), saves.len(), "{format}");
    }
}

#[test]
fn a_new_goal_names_what_it_inherits_and_questions_are_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.run("save --goal Export --next Ship --decision Queue");
    sandbox.run("save --goal Billing --next Invoice").says("the goal was \"Export\"").says("inherited: Decisions");
    let path = "docs/context/checkpoints/2026-03-01-export.md";
    sandbox.write(path, "---\ntype: checkpoint\n---\n\n## Goal\n\nExport\n\n## Open Questions\n\n- Which queue?\n");
    sandbox.run("save export --format context --next Ship");
    assert!(
        sandbox.read(path).contains("## Open Questions\n\n- Which queue?\n")
            && sandbox.read(path).contains("## Next Steps\n\n- Ship\n")
    );
}
