//! `check --fix` and `migrate`, and that the editor makes the same changes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::client::*;
use crate::sandbox::*;

const NEWER: &str = ".ai/checkpoints/2026-03-02_09-00_export.md";

fn project() -> Sandbox {
    Sandbox::new()
        .with("plans/plan-012.md", "# Export\n")
        .with("src/auth/session.ts", "")
        .with_history(&[("2026-03-01_09-00", "- Cap the 😀 queue"), ("2026-03-02_09-00", "- Cap the 😀 queue")])
}

/// One text for each rule that has a text fix.
fn flawed() -> Vec<(&'static str, &'static str, String)> {
    let newer = timestamped("2026-03-02_09-00", "none", "- Cap the 😀 queue");
    vec![
        ("old-schema", ".checkpoint", OLD.to_owned()),
        ("empty-checkpoint", "briefing.md", "\n".to_owned()),
        ("missing-section", ".checkpoint", session("😀").replace("## Notes\n", "")),
        ("missing-section", ".checkpoint", session("😀").replace("## Notes", "## Ntoes")),
        ("legacy-section", ".checkpoint", session("😀\n\n## Next steps\n\n- Ship")),
        ("unknown-plan", ".checkpoint", session("😀").replace("None", "- 😀 plan-021")),
        ("missing-path", ".checkpoint", session("😀 `src/session.ts`")),
        ("unknown-rule", ".checkpoint", session("😀 <!-- checkpoint-lsp: ignore tdb -->")),
        (
            "section-order",
            "briefing.md",
            briefing("😀").replace("<files/>\n", "").replace("<blocked/>", "<files/>\n<blocked/>"),
        ),
        ("unclosed-tag", "briefing.md", briefing("😀").replace("</goal>\n", "")),
        ("missing-field", NEWER, newer.replace("time: 09:00\n", "")),
        ("invalid-field", NEWER, newer.replace("IN_PROGRESS", "BLOKED")),
        ("invalid-front-matter", NEWER, newer.replace("feature: export", "feature: 😀: login")),
        ("future-timestamp", NEWER, newer.replace("agent:", "saved: 2999-01-01T00:00:00Z\nagent:")),
        ("dropped-debt", NEWER, newer.replace("- Cap the 😀 queue", "None")),
    ]
}

#[test]
fn each_fix_gives_the_same_text_in_the_editor_and_keeps_encoding_and_line_ends() {
    for (rule, path, text) in flawed() {
        let (text, path) = (text.replace('\n', "\r\n"), path.replace("briefing.md", "../handoffs/shop/a/briefing.md"));
        let sandbox = project().with(&path, utf16(&text));
        let mut client = Client::start(&sandbox, VSCODE);
        client.open(&path, &text);
        // A path is judged only once the index is ready.
        let mut published = client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == rule);
        let range = published["params"]["diagnostics"][0]["range"].take();
        let actions = client.request("textDocument/codeAction", serde_json::json!({ "textDocument": { "uri": client.uri(&path) }, "range": range, "context": { "diagnostics": [] } }));
        assert_eq!(actions[0]["diagnostics"][0]["code"], rule);
        let in_editor = client.applied(&path, &actions[0]["edit"]);

        sandbox.run(&format!("check --fix --unsafe-fixes {path}")).says("Fixed").never_says(&format!("[{rule}]"));
        let bytes = fs::read(sandbox.path(&path)).unwrap();
        let on_disk =
            String::from_utf16(&bytes.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect::<Vec<_>>())
                .unwrap();
        let timeless = |text: &str| {
            text.split("\r\n").filter(|line| !line.starts_with("saved: ")).collect::<Vec<_>>().join("\r\n")
        };
        assert_eq!(timeless(&on_disk), timeless(&format!("\u{feff}{in_editor}")), "{rule}");
        assert!(!on_disk.replace("\r\n", "").contains(['\r', '\n']), "{rule}");
    }
}

#[test]
fn fix_is_safe_previewed_and_backed_up() {
    let text = session("`src/session.ts`").replace("\n## Notes\n", "");
    let sandbox = project().with("real.md", &text).linked(".checkpoint", "real.md");
    fs::set_permissions(sandbox.path("real.md"), fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.run("check --diff").says("+## Notes").never_says("src/auth");
    assert_eq!(sandbox.read("real.md"), text);
    let backup = sandbox
        .run("check --fix")
        .says("warning[missing-path]")
        .stderr
        .split("kept in ")
        .nth(1)
        .unwrap()
        .trim()
        .to_owned();
    assert_eq!(
        (sandbox.read("real.md"), fs::read_to_string(&backup).unwrap()),
        (session("`src/session.ts`"), text.clone())
    );
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(&sandbox.path("real.md")), mode(backup.as_ref()), sandbox.path(".checkpoint").is_symlink()),
        (0o640, 0o600, true)
    );
    assert_eq!(sandbox.pipe(text, "check --fix --stdin-filename .checkpoint").stdout, session("`src/session.ts`"));
}

#[test]
fn history_is_left_alone_and_latest_is_repointed() {
    let older = timestamped("2026-03-01_09-00", "none", "None").replace("## Tests\n\nNone\n", "");
    let sandbox = Sandbox::new()
        .with(".ai/checkpoints/2026-03-01_09-00_export.md", &older)
        .with(NEWER, timestamped("2026-03-02_09-00", "none", "None"));
    sandbox
        .run("check --fix . .ai/checkpoints/2026-03-01_09-00_export.md")
        .says("Pointed LATEST.md")
        .never_says("stale-latest");
    assert_eq!(
        (sandbox.read(".ai/checkpoints/2026-03-01_09-00_export.md"), sandbox.read(".ai/checkpoints/LATEST.md")),
        (older, sandbox.read(NEWER))
    );
}

#[test]
fn a_file_that_is_not_utf8_gets_no_safe_fix() {
    let bytes: Vec<u8> = timestamped("2026-03-02_09-00", "none", "- Café").chars().map(|c| c as u8).collect();
    let sandbox = project().with(NEWER, &bytes);
    sandbox.run("check --fix").exits(2).says("not valid UTF-8");
    assert_eq!(fs::read(sandbox.path(NEWER)).unwrap(), bytes);
}

#[test]
fn migrate_follows_the_table_once() {
    let sandbox = project().with(".checkpoint", OLD);
    sandbox.run("migrate --diff").exits(0).says("+# Session checkpoint");
    assert_eq!(sandbox.read(".checkpoint"), OLD);
    let migrated = "# Session checkpoint\n\n- **Last update:** 2026-02-10\n- **Session id:** unknown\n\n## Session focus\n\nExport invoices\n\n## Active plans\n\n- `plan-012`\n\n\
        ## Open threads\n\n- [ ] Retries\n\n## Notes\n\n### Context\n\nSee plan-012.\n\n### Progress\n\n- [x] Worker\n";
    for remark in ["kept in", "already"] {
        sandbox.run("migrate").exits(0).says(remark);
        assert_eq!(sandbox.read(".checkpoint"), migrated);
    }
}

#[test]
fn an_unknown_file_is_migrated_only_by_force() {
    let sandbox = Sandbox::new().with(".checkpoint", "{\"step\": 4}\n");
    sandbox.run("check --fix --unsafe-fixes").never_says("Fixed");
    sandbox.run("migrate").exits(2).says("--force");
    sandbox.run("migrate --force").exits(0);
    assert!(sandbox.read(".checkpoint").ends_with("## Notes\n\n{\"step\": 4}\n"));
}

#[test]
fn memory_goes_before_the_history_and_stays() {
    let memory = "# Memory\n\n## Next Steps\n\n- TBD\n";
    let sandbox = project().with(".ai/MEMORY.md", memory);
    sandbox.run("migrate .ai/MEMORY.md").exits(0);
    sandbox.run("migrate .ai/MEMORY.md").exits(0).says("already");
    let first = sandbox.read(".ai/checkpoints/2026-03-01_08-59_migrated-memory.md");
    assert!(first.contains("status: MIGRATED") && first.ends_with(memory));
    assert_eq!(
        (sandbox.names(".ai/checkpoints").len(), sandbox.read(".ai/MEMORY.md").as_str(), sandbox.findings("")),
        (4, memory, vec![])
    );
}

#[test]
fn a_file_with_a_stray_byte_is_reported_and_never_written_until_it_is_converted() {
    for text in [session("Größe"), OLD.replace("Export", "Größe")] {
        let bytes = [text.as_bytes(), b"\nCaf\xe9\n"].concat();
        let sandbox = Sandbox::new().with(".checkpoint", &bytes);
        assert!(sandbox.findings("").contains(&".checkpoint: not-utf8".to_owned()));
        let is_old = text.starts_with("# Checkpoint");
        let commands = if is_old {
            &["migrate", "save --goal New"][..]
        } else {
            &["save --next Ship", "close", "convert .checkpoint --to handoff"]
        };
        for command in commands.iter().chain(&["save --format context --from .checkpoint"]) {
            sandbox.run(command).exits(2).says("not valid UTF-8");
        }
        sandbox.run("check --fix");
        assert_eq!(
            (fs::read(sandbox.path(".checkpoint")).unwrap(), sandbox.names("")),
            (bytes.clone(), vec![".checkpoint".to_owned()])
        );

        let piped = sandbox.pipe(&bytes, "check --unsafe-fixes --stdin-filename .checkpoint").says("Café");
        sandbox.run("check --fix --unsafe-fixes");
        assert!(
            sandbox.read(".checkpoint").contains("Größe") && (is_old || sandbox.read(".checkpoint") == piped.stdout)
        );
        sandbox.run("restore").exits(0);
        assert_eq!(fs::read(sandbox.path(".checkpoint")).unwrap(), bytes);
    }
}
