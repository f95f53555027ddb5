//! `setup` and `doctor`.

use serde_json::{Value, json};

use crate::sandbox::*;

const ALL: &str = "claude codex gemini copilot opencode";
const OWN: [(&str, &str); 4] = [
    (
        ".claude/settings.json",
        "{\n\t// Mine\n\t\"hooks\": {\n\t\t\"SessionStart\": [\n\t\t\t{ \"hooks\": [{ \"command\": \"echo checkpoint-lsp\" }] }\n\t\t]\n\t}\n}\n",
    ),
    (
        ".mcp.json",
        "\u{feff}{\r\n  \"mcpServers\": {\r\n    \"checkpoint\": { \"command\": \"firewall\" }\r\n  }\r\n}\r\n",
    ),
    (".codex/config.toml", "# Mine\r\nmodel = 'a' # too\r\n\r\n[mcp_servers.db]\r\ncommand = 'db'\r\n"),
    ("opencode.jsonc", "{\n  /* Mine */\n  \"theme\": \"dark\",\n}\n"),
];

/// With nothing on PATH but what the test puts there.
fn run(sandbox: &Sandbox, arguments: &str) -> Output {
    finish(sandbox.command(arguments).env("PATH", sandbox.path("../bin")), "")
}

#[test]
fn it_keeps_what_is_there_changes_nothing_twice_and_is_undone_exactly() {
    let sandbox = OWN.into_iter().fold(Sandbox::repository(), |sandbox, (path, text)| sandbox.with(path, text));
    sandbox.commit();
    let before = sandbox.names(".");
    run(&sandbox, &format!("setup {ALL} --dry-run")).exits(0).says("would be updated .mcp.json");
    assert_eq!(sandbox.git("status --porcelain"), "");
    run(&sandbox, &format!("setup {ALL} --remind")).exits(0).says("is kept in").says("silently").says("not on PATH");
    for (path, text) in OWN {
        let written = sandbox.read(path);
        assert!(written.contains("checkpoint-lsp") && text.lines().all(|line| written.contains(line)), "{written}");
        assert_eq!(text.contains('\r'), written.matches('\n').count() == written.matches("\r\n").count(), "{path}");
    }
    assert_eq!(sandbox.names("../home"), NOTHING);
    assert_eq!(run(&sandbox, "setup --json").exits(0).json()["changes"], json!([]));
    run(&sandbox, "setup --remove").exits(0);
    assert_eq!(
        (sandbox.git("diff"), sandbox.git("status --porcelain"), sandbox.names(".")),
        ("".into(), "".into(), before)
    );
}

#[test]
fn a_file_that_cannot_be_parsed_stops_all_of_it() {
    for (path, text) in [
        (".gemini/settings.json", "{\"a\": 1"),
        (".gemini/settings.json", "[]"),
        (".codex/hooks.json", "{\"hooks\": []}"),
        (".codex/config.toml", "model = "),
    ] {
        let sandbox = Sandbox::repository().with(path, text);
        run(&sandbox, &format!("setup {ALL}")).exits(2).says(path).says("nothing was changed");
        assert_eq!((sandbox.read(path), sandbox.path(".claude").exists()), (text.to_owned(), false));
    }
    run(&Sandbox::repository(), "setup cursor").exits(2).says("the agents are claude");
}

#[test]
fn by_default_it_takes_the_agents_that_it_finds() {
    let sandbox = Sandbox::repository().with("../home/.claude/handoffs/shop/a", "");
    run(&sandbox, "setup").exits(1).says("No agent was found");
    sandbox.script("../bin/codex", "");
    sandbox.write("../home/.gemini/settings.json", "{}");
    assert_eq!(run(&sandbox, "setup --json").json()["agents"], json!(["codex", "gemini"]));
}

#[test]
fn removing_spares_what_is_shared_or_the_users_own() {
    let sandbox = Sandbox::repository().with(".claude/skills/checkpoint/SKILL.md", "Mine");
    run(&sandbox, &format!("setup {ALL}")).says("is your own");
    run(&sandbox, "setup --remove claude codex").exits(0);
    assert_eq!(sandbox.read(".claude/skills/checkpoint/SKILL.md"), "Mine");
    assert!(sandbox.read(".mcp.json").contains("checkpoint-lsp") && sandbox.path(".agents/skills").exists());
    assert!(!sandbox.path(".claude/settings.json").exists() && !sandbox.path(".codex").exists());
}

#[test]
fn a_link_out_of_the_project_is_not_written_through() {
    let sandbox =
        Sandbox::repository().with("../home/.claude/settings.json", "{}").linked(".claude", "../home/.claude");
    run(&sandbox, "setup claude").exits(2).says("outside");
    assert_eq!(sandbox.read("../home/.claude/settings.json"), "{}");
}

#[test]
fn of_several_installations_exactly_one_answers() {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Export"));
    let answers = |calls: &[&str], variable: &str| {
        let answer = |call: &&str| {
            let variables = [variable, if *call == "hook" { "CLAUDE_PLUGIN_ROOT" } else { "OTHER" }];
            let event = json!({ "hook_event_name": "SessionStart" }).to_string();
            finish(sandbox.command(call).envs(variables.map(|name| (name, "1"))), event).stdout
        };
        calls.iter().map(answer).filter(|answer| !answer.is_empty()).count()
    };
    let calls = ["hook", "hook --agent claude --user", "hook --agent claude", "hook --agent copilot --user"];
    run(&sandbox, "setup claude --user").exits(0);
    assert!(sandbox.read("../home/.claude.json").contains("mcp") && !sandbox.path(".claude").exists());
    assert_eq!(answers(&calls[..2], "NONE"), 1);
    run(&sandbox, "setup claude").exits(0);
    assert_eq!((answers(&calls[..3], "NONE"), answers(&calls[..3], "COPILOT_CLI")), (1, 1));
    run(&sandbox, "setup copilot --user").exits(0);
    assert_eq!(answers(&calls, "COPILOT_CLI"), 1);
}

#[test]
fn a_hook_that_was_added_by_hand_is_not_added_again() {
    let by_hand = |event: &str| json!({ "hooks": { event: [{ "hooks": [{ "type": "command", "command": "checkpoint-lsp hook" }] }] } });
    let sandbox = Sandbox::repository()
        .with(".claude/settings.json", by_hand("Stop").to_string())
        .with(".claude/settings.local.json", by_hand("SessionStart").to_string());
    run(&sandbox, "setup claude --remind").exits(0);
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    assert_has(&settings["hooks"], by_hand("Stop")["hooks"].take());
    assert!(settings["hooks"]["SessionStart"].is_null() && settings["hooks"]["SessionEnd"].is_array());
}

#[test]
fn the_doctor_gives_each_problem_a_remedy_until_all_is_well() {
    let sandbox =
        Sandbox::repository().with(".checkpoint-lsp.toml", "[").with("../state", "").with(".codex/hooks.json", "{");
    let problems = || {
        let mut checks = run(&sandbox, "doctor --json").json()["checks"].take();
        checks.as_array_mut().unwrap().retain(|check| check["ok"] == false);
        assert!(each(&checks, "remedy").iter().all(|remedy| !remedy.is_empty()));
        each(&checks, "name")
    };
    assert_eq!(problems(), ["binary", "git", "configuration", "state", "checkpoint", "codex"]);
    let git = finish(sandbox.program("sh").args(["-c", "command -v git"]), "").stdout;
    sandbox.script("../bin/git", &format!("exec {} \"$@\"", git.trim()));
    std::os::unix::fs::symlink(BINARY, sandbox.path("../bin/checkpoint-lsp")).unwrap();
    for path in [".checkpoint-lsp.toml", "../state", ".codex/hooks.json"] {
        std::fs::remove_file(sandbox.path(path)).unwrap();
    }
    run(&sandbox, "setup codex").exits(0);
    run(&sandbox, "doctor").exits(1).says("have not run").says("/hooks");
    sandbox.pipe(json!({ "hook_event_name": "SessionStart" }).to_string(), "hook --agent codex");
    run(&sandbox, "doctor").exits(0).says("last ran just now");
}

#[test]
fn a_linked_skill_folder_is_one_folder_and_an_own_command_is_not_hidden() {
    let sandbox =
        Sandbox::repository().with(".agents/skills/other.md", "").linked(".claude/skills", "../.agents/skills");
    run(&sandbox, "setup claude codex").exits(0);
    run(&sandbox, "setup --remove claude").exits(0);
    assert!(sandbox.path(".agents/skills/checkpoint/SKILL.md").exists());

    let sandbox = Sandbox::repository().with(".claude/commands/checkpoint.md", "Mine");
    run(&sandbox, "setup claude").exits(0).says("would hide your own");
    assert!(!sandbox.path(".claude/skills").exists());
}

#[test]
fn the_doctor_knows_the_plugin_and_hooks_that_are_switched_off() {
    let settings = json!({ "enabledPlugins": { "checkpoint-lsp@checkpoint-lsp": true } });
    let sandbox = Sandbox::repository().with("../home/.claude/settings.json", settings.to_string());
    run(&sandbox, "doctor").says("have not run").never_says("not installed");
    run(&sandbox.with(".claude/settings.local.json", r#"{"disableAllHooks": true}"#), "doctor").says("switched off");
}
