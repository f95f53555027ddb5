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
    sandbox.run("resume .checkpoint").says("Goal: One");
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
fn questions_are_not_replaced_by_steps() {
    let sandbox = Sandbox::new();
    let path = "docs/context/checkpoints/2026-03-01-export.md";
    sandbox.write(path, "---\ntype: checkpoint\n---\n\n## Goal\n\nExport\n\n## Open Questions\n\n- Which queue?\n");
    sandbox.run("save export --format context --replace --next Ship");
    assert!(
        sandbox.read(path).contains("## Open Questions\n\n- Which queue?\n")
            && sandbox.read(path).contains("## Next Steps\n\n- Ship\n")
    );
}

#[test]
fn restore_undoes_the_last_write_whatever_made_it() {
    let handoff = "# Handoff\n\n## Goal\n\nImport <!-- checkpoint-lsp: ignore tdb -->\n";
    let sandbox = Sandbox::repository().with("HANDOFF.md", handoff);
    sandbox.run("save --format session --goal Export --next Go");
    sandbox.run("save --next Ship");
    let saved = sandbox.read(".checkpoint");
    for write in ["check --fix --unsafe-fixes", "close HANDOFF.md"] {
        sandbox.run(write).exits(0);
        assert_ne!(sandbox.read("HANDOFF.md"), handoff);
        sandbox.pipe(r#"{"hook_event_name": "SessionStart", "session_id": "a"}"#, "hook");
        sandbox.run("restore").exits(0).says("HANDOFF.md");
        assert_eq!((sandbox.read("HANDOFF.md").as_str(), &sandbox.read(".checkpoint")), (handoff, &saved));
    }
    sandbox.run("restore --list .checkpoint").says("saved: Open threads +1").says("created");
}

#[test]
fn a_damaged_version_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("save --goal Export --state One");
    let copy = sandbox.run("save --state Two --json").json()["backup"].take();
    sandbox.write(copy.as_str().unwrap(), "# Session checkpoint\n");
    let saved = sandbox.read(".checkpoint");
    for arguments in ["restore", "restore --to 1"] {
        sandbox.run(arguments).exits(2).says("damaged");
    }
    assert_eq!(sandbox.run("restore --list --json").json()["versions"][1]["damaged"], true);
    assert_eq!(sandbox.read(".checkpoint"), saved);
}

#[test]
fn versions_and_records_follow_a_project_that_moves() {
    // A copy that is followed by a removal is what a move to another disk does.
    for (sandbox, how) in [
        (Sandbox::repository(), "mv shop moved"),
        (Sandbox::repository(), "cp -a shop moved && rm -r shop"),
        (Sandbox::repository(), "mv shop moved && git clone -q moved shop"),
        (Sandbox::new(), "mv shop moved"),
    ] {
        let is_repository = sandbox.path(".git").exists();
        sandbox.write("src/b.rs", "half done");
        sandbox.run("save --goal Export --state One");
        sandbox.run("save --state Two");
        finish(sandbox.program("sh").args(["-c", how]).current_dir(&sandbox.base), "").exits(0);
        if sandbox.root.exists() {
            sandbox.run("save --goal Namesake");
        }
        if is_repository {
            fs::remove_file(sandbox.path("../moved/src/b.rs")).unwrap();
            assert_eq!(sandbox.run_in("../moved", "resume --json").json()["drift"]["lost"][0], "src/b.rs", "{how}");
        }
        sandbox.run_in("../moved", "restore").exits(0);
        sandbox.run_in("../moved", "resume").says("Export").says("One");
    }
}

#[test]
fn a_copy_of_a_project_has_versions_of_its_own_and_a_new_clone_finds_the_old_ones() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --goal Export --state One");
    finish(sandbox.program("cp").args(["-a", ".", "../copy"]), "").exits(0);
    sandbox.run_in("../copy", "save --state Copied");
    assert_eq!(sandbox.run("restore --list --json").json()["versions"].as_array().unwrap().len(), 1);
    finish(sandbox.program("sh").args(["-c", "rm -rf shop && git clone -q copy shop"]).current_dir(&sandbox.base), "")
        .exits(0);
    sandbox.run("restore").exits(0);
    sandbox.run("resume").says("One");
}

#[test]
fn beside_running_saves_there_is_always_a_checkpoint_and_no_stray_one() {
    for format in ["timestamped", "humanlayer"] {
        let sandbox = &Sandbox::new();
        sandbox.run(&format!("save --format {format} --goal Export"));
        std::thread::scope(|scope| {
            for agent in 0..3 {
                scope.spawn(move || {
                    (0..6)
                        .for_each(|step| _ = sandbox.run(&format!("save --add --next 'Step {agent}.{step}'")).exits(0))
                });
            }
            (0..30).for_each(|_| assert_eq!(sandbox.run("resume --json").json()["status"], "resume"));
        });
        assert_eq!(sandbox.run("resume --json").json()["next"].as_array().unwrap().len(), 18, "{format}");
        assert!(!sandbox.path(".checkpoint").exists());
    }
}

#[test]
fn doctor_finds_a_store_that_cannot_be_written() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --goal Export");
    let is_ok = || sandbox.run("doctor --json").json()["checks"][3]["ok"].take();
    assert_eq!(is_ok(), true);
    let store = format!("../state/checkpoint-lsp/projects/{}", sandbox.names("../state/checkpoint-lsp/projects")[0]);
    fs::remove_dir_all(sandbox.path(&format!("{store}/backups"))).unwrap();
    sandbox.write(&format!("{store}/backups"), "a file");
    assert_eq!(is_ok(), false);
}
