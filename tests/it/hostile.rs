//! What a cloned repository may hold: huge or odd input, links that lead out, and text that poses as markup.

use crate::client::*;
use crate::sandbox::*;

fn outside() -> Sandbox {
    Sandbox::repository().with("../private/file.md", session("Classified TBD"))
}

#[test]
fn links_that_lead_outside_are_neither_read_nor_written() {
    let sandbox = outside()
        .linked(".checkpoint", "../private/file.md")
        .linked("HANDOFF.md", "../private/file.md")
        .linked(".ai/checkpoints", "../../private")
        .linked("docs", "../private");
    for command in [
        "check",
        "check --fix .checkpoint",
        "resume --full",
        "resume ./HANDOFF.md",
        "resume ../private/file.md",
        "migrate --force",
        "save --format session --goal a --force",
        "save --format timestamped --goal a",
        "save --format context --goal a",
    ] {
        sandbox.run(command).exits(2).says("outside").never_says("Classified");
    }
    for command in ["list", "search Classified", "debt"] {
        sandbox.run(command).never_says("Classified TBD");
    }
    assert_eq!(
        (sandbox.names("../private"), sandbox.read("../private/file.md")),
        (vec!["file.md".to_owned()], session("Classified TBD"))
    );
    sandbox.run("resume 'a\\b'").exits(2);
}

#[test]
fn gits_own_files_are_outside_too() {
    let sandbox = Sandbox::repository().linked(".checkpoint", ".git/hooks/pre-commit");
    sandbox.run("save --goal a --force").exits(2);
    assert!(!sandbox.path(".git/hooks/pre-commit").exists());
}

#[test]
fn plans_templates_and_configuration_show_nothing_from_elsewhere() {
    let text = session("Export").replace("None", "- plan-001\n- ../private/file.md");
    let sandbox = outside()
        .with("../private/file.md", "# Classified\n\n## Classified part\n")
        .with(".checkpoint", text)
        .linked("plans/plan-001.md", "../../private/file.md")
        .linked("template.md", "../private/file.md");
    sandbox.run("resume").exits(0).never_says("Classified");
    for config in [
        "plan-dirs = ['../private']",
        "[[formats]]\nid = 'a'\nfiles = ['.checkpoint']\ntemplate = 'template.md'",
        "[[formats]]\nid = 'a'\nfiles = []\ntemplate = '/etc/hostname'",
    ] {
        sandbox.write(".checkpoint-lsp.toml", config);
        sandbox.run("check").exits(2).never_says("Classified");
    }
}

#[test]
fn nothing_in_a_stamp_reaches_git_as_an_option() {
    let stamp = "\n<!-- checkpoint-lsp: saved 2026-03-03T00:00:00Z branch=--help commit=--output=written -->\n\n## Session focus";
    let sandbox = Sandbox::repository().with(".checkpoint", session("`src/a.rs`").replace("\n## Session focus", stamp));
    sandbox.git("config core.fsmonitor ./monitor");
    sandbox.write("monitor", "#!/bin/sh\ntouch written\n");
    std::fs::set_permissions(sandbox.path("monitor"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.run("resume").exits(0);
    sandbox.run("save --format timestamped --goal a").exits(0);
    assert!(sandbox.names("").iter().all(|name| !name.starts_with("written")));
}

#[test]
fn text_stays_text_in_every_output() {
    let text = session("[a \x1b[31m \u{9b} \u{202e} b]\n\n[%0A::error::x {0} y]\n\n\x1b]0;title\x07 TBD")
        .replace("retries", "\x1b[2J");
    let sandbox =
        Sandbox::new().with("a,b\n::error::\x1b/.checkpoint", &text).with(".checkpoint", text.replace("## Notes", ""));
    for command in [
        "check",
        "check --json",
        "check --diff",
        "check --output-format concise",
        "check --output-format github",
        "resume --full --recap",
        "resume --json",
        "list",
        "search TBD",
    ] {
        let output =
            finish(sandbox.command(command).env("CLICOLOR_FORCE", if command == "check" { "" } else { "1" }), "");
        assert!(
            !(output.stdout + &output.stderr).contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{command}"
        );
    }
    sandbox.run("check --output-format github").says("%250A").says("file=a%2Cb %3A%3Aerror").never_says("\n::error::");
    sandbox.run("check --output-format sarif").says(r"\\[%0A::error::x {{0}} y\\]");
}

/// Small enough for an unoptimised build, and large enough to stall one that is not linear.
/// The benchmark runs the same shapes at a megabyte, under a memory cap.
#[test]
fn extreme_shapes_are_survived_and_the_server_goes_on() {
    let sandbox = Sandbox::new().with("src/a.rs", "");
    let mut client = Client::start(&sandbox, BARE);
    let mut shapes =
        ["> ", "- ", "#", "[", "<", "`", "` ``", "[](", "<!--", "<goal>\n", "```\n## a\n", "TBD ", "a/b.rs "]
            .map(|piece| piece.repeat(10_000))
            .to_vec();
    shapes.push(format!("`src/{}.rs` `{}a.rs`", "{a,b}".repeat(100), "**/".repeat(100)));
    for shape in shapes {
        for (path, text) in [
            (".checkpoint", session(&format!("TBD\n\n{shape}"))),
            ("briefing.md", briefing(&format!("TBD\n\n{shape}"))),
        ] {
            client.seen.clear();
            client.open(path, &text);
            let rules = each(&client.diagnostics(path, 1), "code");
            assert!(rules.contains(&"tbd".to_owned()) && rules.len() < 5000);
            assert!(client.at("documentSymbol", path, "").is_array());
        }
    }
    let aliases: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    client.open("HANDOFF.md", &format!("---\na0: &a0 x\n{aliases}---\nTBD"));
    client.await_rules("HANDOFF.md", &["tbd"]);
    client.open(".checkpoint", &"x".repeat(5 << 20));
    client.await_rules(".checkpoint", &["too-large"]);
}

#[test]
fn a_cycle_of_previous_ends() {
    let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", "- Cap"), ("2026-03-02_09-00", "- Cap")]);
    sandbox.write(
        ".ai/checkpoints/2026-03-01_09-00_export.md",
        timestamped("2026-03-01_09-00", "2026-03-02_09-00_export.md", "- Cap"),
    );
    sandbox.run("resume").exits(0).says("Export on 2026-03-02");
    assert_eq!(sandbox.findings(""), NOTHING);
}
