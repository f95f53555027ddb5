//! Several tasks at once: on branches, in worktrees, and with an agent each.

use serde_json::{Value, json};

use crate::mcp::Mcp;
use crate::sandbox::*;

const TEAMS: &str =
    "# Handoff\n\nStatus: In progress\n\n## Goal\n\nExport invoices\n\n## Next steps\n\n- Add retries\n";

fn resumed(sandbox: &Sandbox, folder: &str, name: &str) -> Value {
    sandbox.run_in(folder, &format!("resume --json {name}")).json()
}

fn hook(sandbox: &Sandbox, flags: &str, session: &str, name: &str, mut event: Value) -> Output {
    (event["hook_event_name"], event["session_id"], event["cwd"]) = (json!(name), json!(session), json!(sandbox.root));
    sandbox.pipe(event.to_string(), &format!("hook {flags}")).exits(0)
}

#[test]
fn each_branch_resumes_its_own_task_in_every_format() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox
            .run(&format!("save retry --format {format} --goal Retry --next R --decision Queue --test Passed"))
            .exits(0);
        sandbox.git("switch -qc pause");
        sandbox
            .run(&format!("save pause --format {format} --goal Pause --next P"))
            .says("Set aside, and still open: retry. To go on with it, `resume retry`");
        assert_has(&resumed(&sandbox, "", ""), json!({ "goal": "Pause", "next": ["P"], "decisions": [], "tests": [] }));
        sandbox.git("switch -q main");
        sandbox.run("save --next S").exits(0);
        assert_has(&resumed(&sandbox, "", ""), json!({ "goal": "Retry", "next": ["R", "S"], "decisions": ["Queue"] }));
        sandbox.run("resume").says("Also found: ").says("on pause");
        let listed = sandbox.run("list --json").json()["checkpoints"].take();
        let current = listed.as_array().unwrap().iter().find(|entry| entry["current"] == true).unwrap();
        assert_has(current, json!({ "topic": "retry", "branch": "main", "open_steps": 2 }));
        sandbox.run("close").exits(0);
        assert_has(&resumed(&sandbox, "", ""), json!({ "goal": "Pause", "candidates": [] }));
    }
}

#[test]
fn a_task_that_is_set_aside_is_a_checkpoint_like_any_and_beyond_gits_reach() {
    let sandbox = Sandbox::repository().with("src/new.rs", "");
    sandbox.run("save --goal 'Retry the export' --next 'Pick a limit, TBD' --note Private");
    let before = sandbox.read(".checkpoint");
    let saved = sandbox.run("save --json --goal 'Retry the export once more' --next P").json();
    let path = saved["set_aside"]["path"].as_str().unwrap();
    assert_eq!((sandbox.read(path), &saved["backup"]), (before, &Value::Null));
    sandbox.run("resume retry-the-export").says("no commits, and no files").never_says("Private");
    sandbox.run("check").says("retry-the-export.md").says("[tbd]");
    sandbox.run("search limit").says("retry-the-export.md");
    sandbox.run("search Private").never_says("retry-the-export.md");
    sandbox.git("add -A");
    assert_eq!(sandbox.git("diff --cached --name-only").trim(), "src/new.rs");
    sandbox.git("clean -qfdx");
    assert_eq!(resumed(&sandbox, "", "")["goal"], "Retry the export");
}

#[test]
fn goals_that_begin_alike_are_two_tasks_also_without_git() {
    for format in ["session", "timestamped", "briefing"] {
        let sandbox = Sandbox::new();
        for ending in ["tests", "docs"] {
            sandbox
                .run(&format!("save --format {format} --goal 'Move all of the old export {ending}' --next {ending}"));
        }
        assert_eq!(resumed(&sandbox, "", "move-all-of-the-old-export")["next"], json!(["tests"]), "{format}");
        assert_eq!(resumed(&sandbox, "", "move-all-of-the-old-export-2")["next"], json!(["docs"]), "{format}");
    }
}

#[test]
fn restore_undoes_a_new_task_and_loses_neither() {
    let sandbox = Sandbox::repository();
    let topics = || each(&sandbox.run("list --json").json()["checkpoints"], "topic");
    sandbox.run("save a --goal A --next 1");
    sandbox.run("save b --goal B --next 2");
    sandbox.run("restore").exits(0);
    assert_eq!(topics(), ["a"]);
    sandbox.run("restore").exits(0);
    assert_eq!(topics(), ["b", "a"]);
    sandbox.run("restore --to 1").exits(0);
    sandbox.run("save a --next 3");
    assert_eq!(topics(), ["a", "b"]);
}

#[test]
fn other_work_never_replaces_a_teams_file() {
    for arguments in [json!({ "topic": "pause", "add": false }), json!({}), json!({ "format": "handoff" })] {
        let sandbox = Sandbox::repository().with("HANDOFF.md", TEAMS);
        sandbox.commit();
        let mut arguments = arguments;
        (arguments["goal"], arguments["next"]) = (json!("Pause"), json!(["P"]));
        let mut agent = Mcp::start(sandbox.command("mcp"));
        assert_eq!(agent.call("save", arguments)["structuredContent"]["next"], json!(["P"]));
        // Now that it has saved the task, another goal is a rewording.
        assert_eq!(agent.call("save", json!({ "goal": "Pause it" }))["structuredContent"]["next"], json!(["P"]));
        assert_eq!(sandbox.read("HANDOFF.md"), TEAMS);
    }
}

#[test]
fn a_task_survives_its_worktree_and_is_reached_from_the_others() {
    let sandbox = Sandbox::repository();
    sandbox.run("save a --goal A --next 1");
    sandbox.run("save b --goal B --next 2");
    sandbox.git("worktree add -q ../w -b feature");
    assert_eq!(sandbox.run_in("../w", "resume").stdout, "");
    sandbox.run_in("../w", "save feature --goal Feature --next F").exits(0);
    let listed = sandbox.run("list --worktrees --json").json()["checkpoints"].take();
    assert_eq!(listed.as_array().unwrap().len(), 3);
    for entry in listed.as_array().unwrap() {
        for (folder, key) in [("", "path"), ("", "topic"), ("../w", "path"), ("../w", "topic")] {
            assert_eq!(resumed(&sandbox, folder, entry[key].as_str().unwrap())["goal"], entry["goal"], "{entry}");
        }
    }
    sandbox.git("worktree remove ../w");
    assert_eq!(resumed(&sandbox, "", "")["goal"], "B");
    sandbox.git("worktree add -q ../w feature");
    sandbox.run_in("../w", "save --next G").exits(0);
    sandbox.run_in("../w", "save other --goal Other --next O").exits(0);
    assert_eq!(resumed(&sandbox, "../w", "feature")["next"], json!(["F", "G"]));
}

#[test]
fn a_briefing_follows_its_project_through_two_renames() {
    let sandbox = Sandbox::repository();
    sandbox.run("save export --format briefing --goal Export --next Go --file src/a.rs").exits(0);
    let mut folder = sandbox.root.clone();
    for (name, step) in [("store", "On"), ("mall", "Further")] {
        let moved = sandbox.root.with_file_name(name);
        std::fs::rename(&folder, &moved).unwrap();
        folder = moved;
        let run = |arguments: &str| finish(sandbox.command(arguments).current_dir(&folder), "");
        run(&format!("save --next {step}")).exits(0);
        let resumed = run("resume --json").json();
        assert_has(&resumed, json!({ "findings": [], "candidates": [], "other_project": null }));
        assert_eq!(resumed["next"].as_array().unwrap().last().unwrap(), step);
        run("resume").never_says("gone");
    }
}

#[test]
fn another_projects_work_is_told_apart() {
    let gstack = "---\nbranch: main\n---\n\n## Summary\n\nTheirs\n\n## Remaining Work\n\n1. Go\n";
    let sandbox = Sandbox::repository()
        .with("../home/.gstack/projects/other-shop/checkpoints/20260302-174500-a.md", gstack)
        .with("../billing/.keep", "");
    assert_eq!(sandbox.run("resume").stdout, "");
    sandbox.git("remote add origin https://example.com/acme/shop.git");
    sandbox.write("../home/.gstack/projects/shop/checkpoints/20260302-174500-a.md", gstack);
    assert_eq!(sandbox.run("resume").stdout, "");
    sandbox.run_in("../billing", "save tax --format briefing --goal Tax --next Go").exits(0);
    assert!(sandbox.run("resume tax").stdout.starts_with("This is about another project: billing.\n"));
}

#[test]
fn convert_moves_the_task_and_close_ends_it_in_every_clone() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TEAMS);
    sandbox.commit();
    sandbox.run("convert HANDOFF.md --to session").exits(0);
    assert_has(&resumed(&sandbox, "", ""), json!({ "format": "session", "candidates": [] }));
    sandbox.run("restore").exits(0);
    assert_eq!(resumed(&sandbox, "", "")["format"], "handoff");
    sandbox.run("convert HANDOFF.md --to timestamped").exits(0);
    assert_eq!(sandbox.read("HANDOFF.md"), TEAMS);
    sandbox.run("close").exits(0);
    sandbox.commit();
    sandbox.git("clone -q . ../clone");
    assert_eq!((sandbox.run("resume").stdout, sandbox.run_in("../clone", "resume").stdout), Default::default());
}

#[test]
fn a_closed_mark_covers_the_text_that_was_closed() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TEAMS);
    sandbox.run("close").exits(0);
    let closed = sandbox.read("HANDOFF.md");
    sandbox.write("HANDOFF.md", closed.replace('\n', "\r\n").replace("- Add", "* Add"));
    assert_eq!(sandbox.run("resume").stdout, "");
    sandbox.write("HANDOFF.md", closed.replace("Add retries", "Import the ledger"));
    sandbox.run("resume").says("Import the ledger").never_says("it is finished");
    sandbox.run("close").exits(0);
    assert_eq!((sandbox.run("resume").stdout.len(), sandbox.read("HANDOFF.md").matches(": closed").count()), (0, 1));
}

#[test]
fn two_sessions_keep_their_tasks_and_a_save_does_not_hide_anothers_crash() {
    let sandbox = Sandbox::repository();
    let shell = |session: &str, arguments: &str| {
        let output = sandbox.run(arguments).stdout;
        let input = json!({ "command": format!("checkpoint-lsp {arguments}") });
        hook(
            &sandbox,
            "",
            session,
            "PostToolUse",
            json!({ "tool_name": "Bash", "tool_input": input, "tool_response": output }),
        );
    };
    for session in ["a", "b"] {
        hook(&sandbox, "", session, "SessionStart", json!({ "source": "startup" }));
    }
    shell("a", "save --goal Retry --next R");
    shell("b", "save --goal Pause --next P");
    hook(&sandbox, "", "a", "SessionStart", json!({ "source": "compact" }))
        .says("Goal: Retry")
        .never_says("Goal: Pause");
    hook(&sandbox, "", "b", "SessionStart", json!({ "source": "compact" })).says("Goal: Pause");

    sandbox.write("src/unsaved.rs", "");
    hook(
        &sandbox,
        "",
        "b",
        "PostToolUse",
        json!({ "tool_name": "Write", "tool_input": { "file_path": "src/unsaved.rs" } }),
    );
    shell("a", "save retry --next S");
    hook(&sandbox, "", "c", "SessionStart", json!({ "source": "startup" }))
        .says("src/unsaved.rs")
        .says("Also open: pause");
    shell("c", "save pause --next Q");
    assert_eq!(resumed(&sandbox, "", "")["unsaved_sessions"], json!([]));
}

#[test]
fn a_cleared_session_does_not_inherit_the_task_of_its_process() {
    let sandbox = Sandbox::repository();
    let start = |session: &str| {
        let event = json!({ "hook_event_name": "SessionStart", "session_id": session, "cwd": sandbox.root });
        finish(sandbox.command("hook").env("CLAUDE_PID", "7"), event.to_string()).exits(0);
    };
    let mut server = sandbox.command("mcp");
    server.env("CLAUDE_PID", "7").env("CLAUDE_CODE_SESSION_ID", "first");
    let mut agent = Mcp::start(server);
    start("first");
    agent.call("save", json!({ "goal": "Retry", "next": ["R"] }));
    start("second");
    let saved = agent.call("save", json!({ "goal": "Pause", "next": ["P"] }))["structuredContent"].take();
    assert_eq!((&saved["next"], &saved["set_aside"]["topic"]), (&json!(["P"]), &json!("retry")));
}

#[test]
fn mcp_follows_the_clients_roots_and_saves_nothing_outside_them() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --goal Main --next M");
    let before = sandbox.read(".checkpoint");
    sandbox.git("worktree add -q .claude/worktrees/w -b w");
    let mut agent = Mcp::with_roots(sandbox.command("mcp"), &[sandbox.path(".claude/worktrees/w")]);
    agent.call("save", json!({ "goal": "Feature", "add": true }));
    assert!(sandbox.read(".claude/worktrees/w/.checkpoint").contains("Feature"));
    assert_eq!(agent.call("save", json!({ "next": ["X"], "path": sandbox.root }))["isError"], true);
    assert_eq!(sandbox.read(".checkpoint"), before);
}

#[test]
fn the_first_installation_to_hear_of_an_event_answers_it() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TEAMS);
    sandbox.run("setup codex").exits(0);
    let start = |flags, session| hook(&sandbox, flags, session, "SessionStart", json!({ "source": "startup" })).stdout;
    // The project's hooks are there, but not approved.
    assert_ne!(start("--agent codex --user", "a"), "");
    assert_ne!(start("--agent codex", "b"), "");
    assert_eq!(start("--agent codex --user", "b"), "");
}

#[test]
fn setup_writes_where_each_agent_reads_and_leaves_what_is_the_users() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../w -b w");
    sandbox.run_in("../w", "setup codex").exits(0);
    let hooks: Value = serde_json::from_str(&sandbox.read(".codex/hooks.json")).unwrap();
    assert_eq!(hooks["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"], 3);
    assert_eq!(sandbox.run_in("../w", "doctor --json").json()["agents"][1]["hooks"], true);

    finish(sandbox.command("setup gemini --user").env("GEMINI_CLI_HOME", sandbox.path("../state/g")), "").exits(0);
    assert_eq!(sandbox.names("../state/g"), [".agents", ".gemini"]);

    let skill = ".claude/skills/checkpoint/SKILL.md";
    sandbox.run("setup claude").exits(0);
    sandbox.commit();
    sandbox.run("setup claude --remove").exits(0).says("is tracked by git");
    assert_eq!(sandbox.git("ls-files --deleted"), "");
    assert!(!sandbox.read(".claude/settings.json").contains("checkpoint-lsp"));
    let edited = sandbox.read(skill) + "Run the tests first.\n";
    sandbox.write(skill, &edited);
    sandbox.run("setup claude").says("has been edited");
    assert_eq!(sandbox.read(skill), edited);
}

#[test]
fn a_session_that_has_closed_its_task_does_not_save_into_anothers() {
    let sandbox = Sandbox::repository();
    let run = |session, arguments| finish(sandbox.command(arguments).env("CODEX_THREAD_ID", session), "");
    run("a", "save --goal Retry --next R");
    run("b", "save --goal Pause --next P");
    run("a", "close").says("retry.md");
    run("a", "save --next Stray").exits(2).says("task is closed");
    run("a", "resume").says("Goal: Pause");
    run("a", "save --next Q").exits(0);
}

#[test]
fn a_task_that_moves_there_and_back_stays_one_task() {
    for format in WRITTEN_FORMATS.into_iter().filter(|format| *format != "session") {
        let sandbox = Sandbox::repository();
        sandbox.run("save export --goal 'Ship CSV' --next a --next b --note Private");
        sandbox.run(&format!("convert .checkpoint --to {format}")).exits(0);
        sandbox.run("save export --done a --next c").exits(0);
        sandbox.run("save export --format session --next d").exits(0).never_says("Set aside");
        assert_has(&resumed(&sandbox, "", ""), json!({ "next": ["b", "c", "d"], "candidates": [] }));
        sandbox.run("search --notes Private").exits(0);
        sandbox.run(&format!("save export --format {format} --next e")).exits(0);
        sandbox.run("save other --format session --goal Other --next x").exits(0);
        assert_has(&resumed(&sandbox, "", "export"), json!({ "format": format, "next": ["b", "c", "d", "e"] }));
        sandbox.run("close export").exits(0);
        assert_has(&resumed(&sandbox, "", ""), json!({ "goal": "Other", "candidates": [] }));
    }
}

#[test]
fn restore_sets_aside_a_task_that_it_does_not_undo() {
    let sandbox = Sandbox::repository();
    sandbox.run("save a --goal A --next 1");
    sandbox.run("save b --goal B --next 2");
    sandbox.run("save a --next 3");
    sandbox.run("restore .checkpoint").says("Set aside, and still open: b");
    assert_eq!(resumed(&sandbox, "", "b")["next"], json!(["2"]));
}

#[test]
fn a_topic_alone_does_not_take_over_a_teams_file() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", TEAMS);
    sandbox.run("save my-bug --next Mine --state Broken");
    assert_eq!(
        (resumed(&sandbox, "", "my-bug")["next"].take(), sandbox.read("HANDOFF.md")),
        (json!(["Mine"]), TEAMS.to_owned())
    );
}

#[test]
fn a_briefing_keeps_its_topic_from_day_to_day_beside_a_namesake() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../w -b w");
    sandbox.run("save auth --format briefing --goal Login --next a");
    let saved = sandbox.run_in("../w", "save auth --json --format briefing --goal Logout --next b").json();
    let folder = std::path::Path::new(saved["path"].as_str().unwrap()).parent().unwrap();
    std::fs::rename(folder, folder.with_file_name("2026-03-01-auth-2")).unwrap();
    assert_eq!(sandbox.run_in("../w", "save auth --json --next c").json()["next"], json!(["b", "c"]));
    sandbox.run_in("../w", "close auth").exits(0);
    assert_eq!(resumed(&sandbox, "../w", "")["goal"], "Login");
}

#[test]
fn the_goal_of_another_open_task_is_no_rewording() {
    let sandbox = Sandbox::repository();
    let mut agent = Mcp::start(sandbox.command("mcp"));
    agent.call("save", json!({ "topic": "retry", "goal": "Retry", "next": ["R", "S"] }));
    agent.call("save", json!({ "topic": "pause", "goal": "Pause", "next": "P" }));
    agent.call("save", json!({ "goal": "Retry", "next": "T", "done": [1] }));
    assert_has(&resumed(&sandbox, "", "pause"), json!({ "goal": "Pause", "next": ["P"] }));
    assert_has(&resumed(&sandbox, "", "retry"), json!({ "goal": "Retry", "next": ["S", "T"] }));
}

#[test]
fn a_task_that_git_ignores_survives_its_worktree_in_every_format() {
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository().with(".gitignore", "*.md\n");
        sandbox.commit();
        sandbox.git("worktree add -q ../first -b side");
        sandbox.run_in("../first", &format!("save old --format {format} --goal Old --next O")).exits(0);
        sandbox.run_in("../first", "save --add --goal Older").exits(0);
        sandbox.run_in("../first", "close").exits(0);
        sandbox
            .run_in("../first", &format!("save retry --format {format} --goal Retry --next R --test Passed"))
            .exits(0);
        sandbox.run_in("../first", "save --next S").exits(0);
        assert_eq!(resumed(&sandbox, "../first", "")["candidates"], json!([]), "{format}");
        sandbox.git("worktree remove ../first");
        sandbox.git("worktree add -q ../second side");
        sandbox.run_in("../second", "save --done R").exits(0);
        let expected = json!({ "goal": "Retry", "next": ["S"], "tests": ["Passed"], "outdated": [], "candidates": [] });
        assert_has(&resumed(&sandbox, "../second", ""), expected);
    }
}

#[test]
fn a_topic_names_its_task_among_dated_handoffs_and_before_another_projects() {
    let sandbox = Sandbox::repository()
        .with("docs/handoffs/2026-03-01-export.md", TEAMS)
        .with("docs/handoffs/2026-03-02-billing.md", TEAMS.replace("Export", "Bill"));
    sandbox.run("save export --next Ship").exits(0).says("2026-03-01-export.md");
    assert_eq!(resumed(&sandbox, "", "export")["next"], json!(["Add retries", "Ship"]));

    sandbox.run("save manual --format briefing --project other --goal Theirs --next T");
    sandbox.git("worktree add -q ../side -b side");
    sandbox.run_in("../side", "save manual --format session --goal Ours --next O").exits(0);
    assert_eq!(resumed(&sandbox, "", "manual")["goal"], "Ours");
}

#[test]
fn a_save_tells_of_debt_that_another_task_has_ended_and_of_opening_a_task_again() {
    let sandbox = Sandbox::repository();
    sandbox.run("save a --format timestamped --goal A --next X --debt Hack");
    sandbox.run("save b --goal B --next Y --resolve Hack").exits(0);
    assert_eq!(sandbox.run("save a --next Z --json").json()["removed"], json!(["Hack"]));
    sandbox.run("resume a").never_says("Checkpoint: a");

    let sandbox = Sandbox::repository();
    sandbox.run("save --goal A --next X");
    sandbox.run("close");
    sandbox.run("save --next Y").says("was closed, and is open again");
}

#[test]
fn a_handoff_in_plain_prose_is_no_draft() {
    let sandbox = Sandbox::repository().with("NEXT_SESSION.md", TEAMS);
    sandbox.commit_at("2026-01-01T12:00:00Z", "Hand off");
    sandbox.write("HANDOFF.md", "# Handoff\n\nWe were porting the exporter. Pick up with the retries.\n");
    sandbox.run("resume").says("porting the exporter").never_says("draft");
}

#[test]
fn a_task_that_went_on_in_two_branches_keeps_the_steps_of_both() {
    let sandbox = Sandbox::repository();
    let save = |arguments: &str| {
        sandbox.run(&format!("save {arguments}")).exits(0);
        sandbox.commit();
    };
    save("export --format timestamped --goal Export --next Old --next Kept");
    sandbox.git("switch -qc side");
    save("--next Theirs --blocked Keys");
    sandbox.git("switch -q main");
    save("other --goal Other --next O");
    save("export --next Ours --drop Old");
    // A file of the same minute has the same name on both branches.
    sandbox.git("switch -q side");
    let theirs = sandbox.git("diff --name-only --diff-filter=A HEAD~ HEAD");
    sandbox.git(&format!("mv {} .ai/checkpoints/2026-01-01_00-00_export.md", theirs.trim()));
    sandbox.commit();
    sandbox.git("switch -q main");
    sandbox.git("merge -q -X ours --squash side");
    sandbox.run("resume export").says("from a merged branch, has 2 open items more");
    sandbox.run("close export").exits(2).says("from a merged branch");
    sandbox
        .run(&format!("convert {} --to handoff", resumed(&sandbox, "", "export")["path"]))
        .exits(2)
        .says("from a merged branch");
    let moved = sandbox.run("save export --format handoff --next Y --json").json();
    assert_eq!(moved["next"], json!(["Kept", "Ours", "Theirs", "Y"]));
    sandbox.run("restore").exits(0);
    save("export --next Last");
    assert_has(
        &resumed(&sandbox, "", "export"),
        json!({ "next": ["Kept", "Ours", "Theirs", "Last"], "blocked": ["Keys"] }),
    );
    save("other --next P");
    save("export --drop Theirs");
    save("export --note Again");
    sandbox.run("resume export").never_says("Theirs").never_says("merged branch");
}

#[test]
fn a_renamed_branch_keeps_its_task() {
    let sandbox = Sandbox::repository();
    sandbox.git("switch -qc first");
    sandbox.run("save retry --goal Retry --next R");
    sandbox.git("switch -q main");
    sandbox.run("save pause --goal Pause --next P");
    sandbox.git("switch -q first");
    sandbox.git("branch -m second");
    sandbox.git("branch -m third");
    assert_eq!(resumed(&sandbox, "", "")["goal"], "Retry");
    // A later branch of the old name has no claim on it, nor it on that one's task.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.git("switch -qc first main");
    sandbox.run("save import --goal Import --next I");
    sandbox.git("branch -m fourth");
    assert_eq!(resumed(&sandbox, "", "")["goal"], "Import");
    sandbox.git("switch -q third");
    let saved = sandbox.run("save --next S --json").json();
    assert_has(&saved, json!({ "next": ["R", "S"], "warnings": [] }));
}

#[test]
fn what_a_merged_branch_has_ended_is_ended() {
    let sandbox = Sandbox::repository();
    let save = |arguments: &str| {
        sandbox.run(&format!("save export {arguments}")).exits(0);
        sandbox.commit();
    };
    save("--format timestamped --goal Export --next Alpha --next Beta --next Gamma --blocked Keys");
    sandbox.git("switch -qc side");
    save("--done Alpha --done Beta --drop Keys");
    // A file of the same minute has the same name on both branches.
    let theirs = sandbox.git("diff --name-only --diff-filter=A HEAD~ HEAD");
    sandbox.git(&format!("mv {} .ai/checkpoints/2026-01-01_00-00_export.md", theirs.trim()));
    sandbox.commit();
    sandbox.git("switch -q main");
    save("--drop Beta");
    save("--next Beta");
    sandbox.git("merge -q -X ours --squash side");
    sandbox.run("resume export").says("from a merged branch, has ended 2 open items");
    let saved = sandbox.run("save export --next Delta --json").json();
    assert_has(&saved, json!({ "next": ["Gamma", "Beta", "Delta"], "removed": ["Alpha", "Keys"] }));
    sandbox.run("resume export").never_says("merged branch");
}

#[test]
#[cfg(unix)]
fn the_files_of_a_briefing_follow_a_moved_project() {
    let sandbox = Sandbox::repository().with("src/a.py", "");
    let (old, new) = (sandbox.root.clone(), sandbox.root.with_file_name("moved"));
    let step = format!("Empty {}/src/a.py", old.display());
    finish(sandbox.command("save export --format briefing --goal Export --file src/a.py --next").arg(&step), "")
        .exits(0);
    std::fs::rename(&old, &new).unwrap();
    let run = |arguments: &str| finish(sandbox.command(arguments).current_dir(&new), "");
    run("resume").says(&format!("into {}, which is gone; the project is in {}", old.display(), new.display()));
    run("save --file src/a.py").exits(0);
    let resumed = run("resume --json").json();
    assert_has(&resumed, json!({ "next": [step], "files": [format!("`{}/src/a.py`", new.display())] }));
    let listed = run("list --json").json();
    assert_eq!(
        listed["checkpoints"].as_array().unwrap().iter().filter(|entry| entry["superseded"] == false).count(),
        1
    );
}

#[test]
fn a_branch_keeps_its_task_while_it_is_rebased_or_bisected() {
    for (begin, end) in [
        ("rebase main", "rebase --abort"),
        ("rebase --apply main", "rebase --abort"),
        ("bisect start HEAD HEAD~2", "bisect reset"),
    ] {
        let sandbox = Sandbox::repository();
        for (branch, topic) in [("-c side", "side"), ("main", "other")] {
            sandbox.git(&format!("switch -q {branch}"));
            for round in 0..2 {
                sandbox.write("src/a.rs", format!("{topic} {round}"));
                sandbox.commit();
            }
            sandbox.run(&format!("save {topic} --goal {topic} --next One"));
        }
        sandbox.git("switch -q side");
        finish(&mut sandbox.git_command(begin), "");
        assert_eq!(sandbox.git("branch --show-current").trim(), "");
        assert_eq!(sandbox.run("save --next Two --json").json()["topic"], "side");
        sandbox.git(end);
        assert_has(&resumed(&sandbox, "", ""), json!({ "goal": "side", "next": ["One", "Two"] }));
    }
}

#[test]
fn what_was_typed_and_then_resumed_survives_its_worktree() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../side -b side");
    sandbox.run_in("../side", "save export --goal Export --next Saved");
    sandbox.write("../side/.checkpoint", sandbox.read("../side/.checkpoint").replace("Saved", "Typed"));
    sandbox.run_in("../side", "resume").says("Typed");
    sandbox.git("worktree remove ../side");
    sandbox.git("worktree add -q ../again side");
    assert_eq!(resumed(&sandbox, "../again", "")["next"], json!(["Typed"]));
}

#[test]
fn a_task_that_a_worktree_has_only_read_does_not_come_back() {
    let sandbox = Sandbox::repository();
    sandbox.run("save export --goal Export --next One");
    sandbox.git("worktree add -q ../side -b side");
    sandbox.write("../side/.checkpoint", sandbox.read(".checkpoint"));
    sandbox.run_in("../side", "resume").says("Export");
    sandbox.git("worktree remove ../side");
    sandbox.run("close").exits(0);
    assert_eq!(sandbox.run("resume --json").json()["status"], "absent");
}

#[test]
fn a_save_whose_own_task_is_away_goes_to_no_other() {
    let done = json!({ "done": ["1"] });
    let refuses = |sandbox: &Sandbox, session: &mut Mcp, why: &str| {
        let answer = session.call("save", done.clone()).to_string();
        assert!(answer.contains(why), "{answer}");
        assert_eq!(resumed(sandbox, "", "retry")["next"], json!(["R"]));
        session.call("resume", json!({ "name": "retry" }));
        assert_eq!(session.call("save", done.clone())["structuredContent"]["removed"], json!(["R"]));
    };
    for (format, departure) in [("timestamped", "switch -q -"), ("session", "clean -qfdx")] {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save retry --format {format} --goal Retry --next R")).exits(0);
        sandbox.commit();
        sandbox.git("switch -qc pause");
        let mut session = Mcp::start(sandbox.command("mcp"));
        session.call("save", json!({ "topic": "pause", "goal": "Pause", "next": ["P"] }));
        sandbox.commit();
        sandbox.git(departure);
        refuses(&sandbox, &mut session, "no longer in this worktree");
    }
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../pause");
    sandbox.run("save retry --goal Retry --next R").exits(0);
    sandbox.run_in("../pause", "save pause --goal Pause --next P").exits(0);
    sandbox.run("save pause --done 1").exits(2).says("is open in");
    let mut session = Mcp::start(sandbox.command("mcp"));
    session.call("resume", json!({ "name": "pause" }));
    refuses(&sandbox, &mut session, "another worktree's");
}

#[test]
fn a_task_in_a_format_that_is_only_read_goes_on_through_mcp() {
    let text = "<original_task>\nExport\n</original_task>\n<work_remaining>\n- A\n- B\n</work_remaining>\n";
    let sandbox = Sandbox::repository();
    sandbox.run("save retry --goal Retry --next R").exits(0);
    sandbox.write("whats-next.md", text);
    let mut session = Mcp::start(sandbox.command("mcp"));
    assert_eq!(session.call("save", json!({ "path": "whats-next.md", "done": ["1"] }))["isError"], true);
    session.call("resume", json!({ "name": "whats-next.md" }));
    assert_eq!(session.call("save", json!({ "done": ["1"] }))["structuredContent"]["next"], json!(["B"]));
    assert_eq!(resumed(&sandbox, "", "retry")["next"], json!(["R"]));
}

#[test]
fn a_task_without_a_goal_does_not_take_anothers() {
    let sandbox = Sandbox::repository();
    sandbox.run("save retry --goal Retry --next R");
    sandbox.run("save pause --next P");
    assert_has(
        &sandbox.run("save --goal Retry --next S --json").json(),
        json!({ "topic": "retry", "next": ["R", "S"] }),
    );
}

#[test]
fn new_work_in_a_closed_file_does_not_answer_to_the_old_topic() {
    let sandbox = Sandbox::repository();
    sandbox.run("save retry --format handoff --goal Retry --next Wait").exits(0);
    sandbox.run("close").exits(0);
    let theirs = sandbox.read("HANDOFF.md").replace("Retry", "Move billing").replace("Wait", "Verify signatures");
    sandbox.write("HANDOFF.md", &theirs);
    assert_eq!(sandbox.run("save retry --goal Retry --next R --json").json()["next"], json!(["R"]));
    assert_eq!(sandbox.read("HANDOFF.md"), theirs);
}

#[test]
fn a_save_for_a_task_in_data_goes_to_no_other() {
    let sandbox = Sandbox::repository();
    sandbox.run("save retry --goal Retry --next R").exits(0);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    sandbox.write("handoff.json", r#"{"goal": "Export", "next_steps": ["A"]}"#);
    sandbox.git("switch -qc export");
    assert_eq!(resumed(&sandbox, "", "")["next"], json!(["A"]));
    sandbox.run("save --done 1").exits(2).says("read but not written");
}
