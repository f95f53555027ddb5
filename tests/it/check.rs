//! `check`, `explain` and `completions`.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn the_example_shows_a_few_warnings_and_passes() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    let report = Sandbox::new().run(&format!("check --json '{example}'")).exits(0).json();
    assert_eq!(report["summary"], json!({ "files": 5, "errors": 0, "warnings": 4 }));
}

#[test]
fn each_output_format_reports_the_same_finding() {
    let sandbox = Sandbox::new().with(".checkpoint", session("😀 TBD"));
    let message = "`TBD` leaves a question open; decide it, or say who will and how";
    let finding = json!({ "rule": "tbd", "severity": "warning", "message": message, "fix": null, "start": { "line": 8, "column": 3 }, "end": { "line": 8, "column": 6 } });
    let report = json!({ "version": 1, "files": [{ "path": ".checkpoint", "format": "session", "findings": [finding] }], "summary": { "files": 1, "errors": 0, "warnings": 1 }, "warnings": [] });
    assert_eq!(sandbox.run("check --output-format json").exits(0).json(), report);
    assert_eq!(
        sandbox.run("check --output-format concise").stdout,
        format!(".checkpoint:8:3: warning[tbd] {message}\nChecked 1 file: 1 warning\n")
    );
    sandbox.run("check").says("--> .checkpoint:8:3").says("8 | 😀 TBD").never_says("\x1b");
    sandbox
        .run("check --output-format github")
        .says("::warning file=.checkpoint,line=8,col=3,endLine=8,endColumn=6,title=tbd::`TBD`");
    let run = &sandbox.run("check --output-format sarif").json()["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"].as_u64().unwrap() as usize]["id"], "tbd");
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"], 3);
    sandbox.run("check --strict").exits(1);
}

#[test]
fn a_file_gives_the_same_findings_however_it_was_saved() {
    let text = session("Café TBD, see `src/gone.rs`.\n\n- [what to do]");
    let findings = |folder: &str, bytes: Vec<u8>| {
        Sandbox::named(folder).with(".checkpoint", bytes).run("check --json").exits(1).json()["files"].take()
    };
    let clean = findings("shop", text.clone().into());
    assert_eq!(each(&clean[0]["findings"], "rule"), ["tbd", "missing-path", "placeholder"]);
    let spaced =
        text.replace("# ", "#\u{a0}").replace("- ", "-\u{a0}").replace("** ", "**\u{a0}").replace("n f", "n\u{a0}f");
    let latin = text.chars().map(|c| c as u8).collect();
    for bytes in [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16(&text),
        text.trim_end().into(),
        spaced.into(),
    ] {
        assert_eq!(findings("shop", bytes), clean);
    }
    let mut of_latin = findings("shop", latin);
    assert_eq!(of_latin[0]["findings"].as_array_mut().unwrap().remove(0)["rule"], "not-utf8");
    assert_eq!(of_latin, clean);
    assert_eq!(findings("my [é] shop (2)", text.into()), clean);
}

#[test]
fn a_walk_visits_the_formats_own_places_even_if_ignored() {
    let sandbox = Sandbox::repository()
        .with(".gitignore", ".checkpoint\n.ai/\nbuild/\n")
        .with_history(&[("2026-03-01_09-00", "TBD"), ("2026-03-02_09-00", "TBD")]);
    for path in [".checkpoint", "build/.checkpoint", "node_modules/a/.checkpoint", "vendor/.checkpoint"] {
        sandbox.write(path, session("TBD"));
    }
    let sandbox = sandbox
        .with(".checkpoint-lsp.toml", "exclude = ['vendor']")
        .with("clients/briefing.md", "# Brief\n\n## Goal\n\nTBD")
        .linked("again/.checkpoint", "../.checkpoint");
    assert_eq!(sandbox.findings(""), [".ai/checkpoints/2026-03-02_09-00_export.md: tbd", ".checkpoint: tbd"]);
    sandbox.run("check").says("Checked 3 files");
    assert_eq!(sandbox.findings(".ai/checkpoints/LATEST.md .ai/checkpoints/2026-03-01_09-00_export.md").len(), 2);
}

#[test]
fn the_newest_briefing_is_checked_when_no_path_is_given() {
    let sandbox = Sandbox::new().with(
        "../handoffs/shop/2026-03-01-a/briefing.md",
        briefing("TBD") + "<!-- checkpoint-lsp: saved 2026-03-01T09:00:00Z -->",
    );
    sandbox.run("check").exits(1);
    sandbox.run("check .").exits(0).says("Checked 0 files");
    sandbox
        .with("../handoffs/shop/2026-03-02-b/briefing.md", briefing("Export"))
        .run("check")
        .exits(0)
        .says("Checked 1 file");
}

#[test]
fn other_files_need_a_format() {
    let sandbox = Sandbox::new()
        .with("notes.md", session("TBD"))
        .with("skip/.checkpoint", "")
        .with(".checkpoint-lsp.toml", "exclude = ['skip/**']");
    sandbox.run("check notes.md").exits(2).says("--format");
    sandbox.run("check --skip-unknown notes.md skip/.checkpoint").exits(0).says("Checked 0 files");
    assert_eq!(sandbox.findings("--format session notes.md"), ["notes.md: tbd"]);
    sandbox.run("check --format sessions notes.md").exits(2).says("session, briefing");
    sandbox
        .pipe(session("TBD"), "check - --stdin-filename .checkpoint --output-format concise")
        .says(".checkpoint:8:1: warning[tbd]");
    sandbox.pipe("", "check -").exits(2).says("--stdin-filename");
}

#[test]
fn current_is_a_gate() {
    let sandbox = Sandbox::new();
    sandbox.run("check --current").exits(1).says("no current checkpoint");
    let sandbox = sandbox.with(".checkpoint", session("[what to do]")).with_history(&[("2026-03-03_09-00", "None")]);
    sandbox.run("check --current").exits(0).says("Checked 1 file");
    sandbox.run("check --current --format session").exits(1).says("placeholder");
}

#[test]
fn secrets_and_notes_appear_in_no_output() {
    let secret = "q7Rw2Kx9Lm4Tz8Vb1Nc6Hd3Jf5Gs0PaYe2Ui";
    let text = session(&format!("TBD ghp_{secret}"))
        .replace("## Active plans\n\nNone\n\n", "")
        .replace("retries", &format!("token: {secret}"))
        + "\nmy worry TBD\n";
    let sandbox = Sandbox::new().with(".checkpoint", text);
    for command in [
        "check",
        "check --json",
        "check --output-format sarif",
        "check --diff",
        "resume",
        "resume --json",
        "list",
        "search TBD",
        "search token --json",
    ] {
        sandbox.run(command).never_says(secret).never_says("worry");
    }
    sandbox.run("resume --full").never_says(secret).says("| my worry");
    sandbox.run(&format!("search {secret}")).exits(1);
    sandbox.run("search worry --notes").exits(0);
}

#[test]
fn rules_are_explained_and_shells_completed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("explain").stdout.lines().count(), 41);
    sandbox.run("explain tbd").exits(0).says("How to fix it");
    sandbox.run("explain tdb").exits(2).says("did you mean `tbd`");
    sandbox.run("completions zsh").exits(0).says("--output-format");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new().with(".checkpoint", session(&"TBD\n".repeat(900)));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("check").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
