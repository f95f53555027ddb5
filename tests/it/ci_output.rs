//! `check` under a CI runner, pre-commit and other programs.

#[cfg(target_os = "linux")]
use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn paths_for_a_code_host_begin_at_the_repository() {
    let sandbox = Sandbox::repository().with("web/HANDOFF.md", "# Handoff\n\n## Next steps\n\n- Owner TBD\n");
    let from_web = |arguments: &str| finish(sandbox.command(arguments).current_dir(sandbox.path("web")), "");
    from_web("check --output-format github").says("file=web/HANDOFF.md,");
    from_web("check --output-format sarif").says(r#""uri": "web/HANDOFF.md""#);
}

#[test]
fn a_file_cannot_command_the_runner() {
    let text = session("TBD ::error::one ##[error]two std::error::Error\n\n::add-mask::three")
        .replace("## Notes\n", "::warning file=a::four\n");
    let sandbox = Sandbox::new().with(".checkpoint", text);
    for arguments in
        ["check", "check --diff", "check --output-format github", "resume --full --recap", "search ::", "list"]
    {
        sandbox
            .run(arguments)
            .never_says(" ::error::")
            .never_says("##[")
            .never_says("::add-mask")
            .never_says("::warning file=a");
    }
    sandbox.run("resume --full").says("std::error::Error");
    let json = sandbox.run("resume --json").never_says("##[").json();
    assert!(json["goal"].as_str().unwrap().contains("::error::one ##[error]two"));
}

#[test]
fn a_file_name_that_begins_with_a_dash_is_no_flag() {
    let sandbox = Sandbox::new().with("-notes.md", "").with(".checkpoint", session("TBD"));
    sandbox.run("check --skip-unknown -notes.md .checkpoint").exits(0).says("tbd");
    sandbox.run("check -other.md").exits(2).says("unexpected argument");
}

#[cfg(target_os = "linux")]
#[test]
fn a_fixed_text_that_cannot_be_written_is_a_failure() {
    let sandbox = Sandbox::new().with("input", session("Export"));
    let mut command = sandbox.command("check --fix --stdin-filename .checkpoint");
    command.stdin(std::fs::File::open(sandbox.path("input")).unwrap()).stderr(Stdio::null());
    assert_eq!(command.stdout(std::fs::File::create("/dev/full").unwrap()).status().unwrap().code(), Some(2));
}

#[test]
fn check_current_agrees_with_resume() {
    let sandbox = Sandbox::new();
    sandbox.run("save one --format context --goal One --next Go").exits(0);
    sandbox.run("save two --format context --goal Two --next Go").exits(0);
    sandbox.run("resume").exits(1);
    sandbox.run("check --current").exits(1).says("-one.md").says("-two.md");

    let sandbox = Sandbox::new().with(".checkpoint", session("[what to do]"));
    sandbox.run("check --current").exits(1);
    sandbox.run("resume --discard").exits(0);
    sandbox.run("check --current").exits(0).says("discarded");
}

#[test]
fn a_blank_text_resolves_no_debt() {
    let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", "- TODO: Cap the queue")]);
    sandbox.run("save --goal Export --next x --resolve ''").says("ended nothing");
    assert_eq!(each(&sandbox.run("debt --json").json()["items"], "state"), ["open"]);
}

#[test]
fn the_action_passes_on_every_line_of_its_arguments() {
    let script = include_str!("../../action.yml").split("run: |\n").nth(1).unwrap();
    let sandbox = Sandbox::new();
    sandbox.script("../checkpoint-lsp/bin/checkpoint-lsp", "echo \"$*\"");
    let mut bash = sandbox.program("bash");
    bash.args(["-e", "-c", script]).env("RUNNER_TEMP", &sandbox.base).env("ARGUMENTS", "--since main\n--strict\n");
    assert_eq!(finish(&mut bash, "").exits(0).stdout, "check --output-format github --since main --strict\n");
}
