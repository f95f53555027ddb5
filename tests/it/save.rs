//! `save`.

use std::fs;
use std::process::Stdio;

use proptest::prelude::*;
use serde_json::json;

use crate::sandbox::*;

const EVERYTHING: &str = "--goal 'Export invoices' --state 'Half way' --done Worker --next Retries --next Ship --blocked Finance --decision Postgres \
    --debt 'No cap' --file 'src/a.rs — the worker' --plan plan-012 --test Green --note Remember";

#[test]
fn what_goes_in_comes_out_in_each_format() {
    for format in FORMATS {
        let sandbox = Sandbox::repository().with("plans/plan-012.md", "# Export\n");
        let saved = sandbox.run(&format!("save export --json --format {format} {EVERYTHING}")).exits(0).json();
        assert_eq!(
            (&saved["findings"], &saved["backup"], sandbox.findings("--current")),
            (&json!([]), &json!(null), vec![])
        );
        let resumed = sandbox.run("resume --json").exits(0).json();
        let expected = json!({ "status": "resume", "path": saved["path"], "goal": "Export invoices", "next": ["Retries", "Ship"], "blocked": ["Finance"], "debt": ["No cap"], "plans": ["plan-012"] });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&resumed[key], value, "{format}: {key}"));
        ["Half way", "Worker", "Postgres", "a.rs` — the worker", "Green", "Remember"]
            .into_iter()
            .fold(sandbox.run("resume --full"), Output::says);
    }
}

#[test]
fn an_update_changes_what_it_is_given_and_keeps_the_rest() {
    for (format, own) in [
        ("session", "## Mine\r\n\r\nKept"),
        ("briefing", "<mine>\r\nKept\r\n</mine>"),
        ("context", "## Mine\r\n\r\nKept"),
    ] {
        let sandbox = Sandbox::repository();
        let path = sandbox.run(&format!("save export --json --format {format} {EVERYTHING}")).json()["path"]
            .as_str()
            .unwrap()
            .to_owned();
        let earlier = format!("{}\r\n{own}\r\n", sandbox.read(&path).replace('\n', "\r\n"));
        sandbox.write(&path, &earlier);
        let saved = sandbox
            .run("save export --json --next Deploy --done 1 --drop Ship --note Also --debt Slow --resolve cap")
            .exits(0)
            .json();
        assert_eq!(
            (saved["path"].as_str(), sandbox.read(saved["backup"].as_str().unwrap())),
            (Some(path.as_str()), earlier.clone())
        );
        let text = sandbox.read(&path);
        let is_replaced = |line: &&str| {
            ["Retries", "Ship", "No cap", "saved", "update", "fingerprints"].iter().any(|word| line.contains(word))
        };
        earlier
            .lines()
            .filter(|line| !is_replaced(line))
            .chain(["Deploy", "- Also", "- ~~No cap~~\r\n- Slow"])
            .for_each(|line| assert!(text.contains(line), "{line} in {text}"));
        assert!(!text.contains("Ship") && !text.replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn markdown_is_sorted_into_the_format_and_nothing_is_dropped() {
    let markdown = "# Queue work\n\nLoose words\n\n## Goal\n\nExport invoices\n\n## Next steps\n\n- Ship\n\n## Weather\n\nRainy\n\n```\n## Goal\n```\n";
    for format in FORMATS {
        let sandbox = Sandbox::repository();
        let saved =
            sandbox.pipe(markdown, &format!("save --format {format} --from - --next First --json")).exits(0).json();
        assert_eq!(saved["findings"], json!([]));
        let resumed = sandbox.run("resume --json").json();
        assert_eq!((&resumed["goal"], &resumed["next"]), (&json!("Export invoices"), &json!(["First", "Ship"])));
        let text = sandbox.read(saved["path"].as_str().unwrap());
        assert!(
            ["Queue work", "Loose words", "eather", "Rainy\n\n```\n## Goal\n```"]
                .iter()
                .all(|kept| text.contains(kept)),
            "{text}"
        );
    }
}

#[test]
fn a_file_that_is_sent_back_whole_stays_the_same() {
    for format in ["session", "briefing", "context"] {
        let sandbox = Sandbox::repository();
        let path = sandbox.run(&format!("save export --json --format {format} {EVERYTHING}")).json()["path"]
            .as_str()
            .unwrap()
            .to_owned();
        let timeless = || {
            sandbox
                .read(&path)
                .lines()
                .filter(|line| !line.contains("saved") && !line.contains("update"))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let before = timeless();
        sandbox.run(&format!("save export --from {path}")).exits(0);
        assert_eq!(timeless(), before);
    }
}

#[test]
fn an_update_from_markdown_keeps_the_goal_and_names_what_it_replaces() {
    let sandbox =
        Sandbox::new().with(".checkpoint", session("Export").replace("retries\n", "retries\n\n### Ideas\n\n- Cache\n"));
    sandbox
        .pipe(
            "```markdown\n# Status update\n\nAn intro.\n\n## Next steps\n\n- Ship\n\n## Gotchas\n\n- Slow\n```\n",
            "save --replace --from -",
        )
        .exits(0)
        .says("- Add retries\n  - Cache\n  - Ideas\n");
    sandbox.run("resume").says("Goal: Export").says("1. Ship");
    sandbox.run("search slow").says("[Gotchas]");
    assert!(sandbox.read(".checkpoint").contains("An intro."));
}

#[test]
fn goals_that_begin_alike_get_files_of_their_own() {
    for format in ["briefing", "context"] {
        let sandbox = Sandbox::repository();
        for module in ["payment", "search", "search"] {
            sandbox
                .run(&format!("save --format {format} --goal 'Fix the flaky tests in the {module} module'"))
                .exits(0);
        }
        assert_eq!(each(&sandbox.run("list --json").json()["checkpoints"], "topic").len(), 2);
    }
}

#[test]
fn a_briefing_that_closes_no_tags_stays_that_way() {
    let sandbox = Sandbox::new();
    let path = sandbox.run("save a --format briefing --goal a --json").json()["path"].as_str().unwrap().to_owned();
    sandbox.write(&path, "<goal>\na\n<plan-ref>\nb\n<completed>\n<remaining>\n- c\n<blocked/>\n<decisions-log>\n<files>\n<dev-servers>\n");
    assert_eq!(sandbox.run("save a --blocked Finance --debt Slow --json").json()["findings"], json!([]));
    sandbox.run("resume").says("- Finance").says("- Slow");
}

#[test]
fn debt_in_a_sentence_is_carried_too() {
    let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", "The cache is never cleared.")]);
    sandbox.run("save --goal a").exits(0);
    assert_eq!(sandbox.run("resume --json").json()["debt"], json!(["The cache is never cleared."]));
}

#[test]
fn no_content_is_a_draft_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("save --goal ' '").exits(1).says("nothing to save");
    assert_eq!(sandbox.names(""), NOTHING);
    assert_eq!(
        each(&sandbox.run("save --draft --format briefing --json").exits(1).json()["findings"], "rule"),
        ["placeholder"; 3]
    );
    sandbox.run("save --format session --next Ship").exits(1).says("placeholder");
    assert!(sandbox.read(".checkpoint").contains("- Ship"));
}

#[test]
fn topics_become_slugs_and_never_paths() {
    let sandbox = Sandbox::repository();
    for topic in ["a/b", "a..b", "'a\\b'", "!?"] {
        sandbox.run(&format!("save {topic} --format context --goal a")).exits(2);
    }
    sandbox.run("save --format briefing --project ../x --goal a").exits(2);
    sandbox.run("save '請求書の エクスポート' --format context --goal a").exits(0).says("-請求書の-エクスポート.md");
    sandbox.run("save --goal \"Don't block: the Queue!\"").exits(0).says("-dont-block-the-queue.md");
    sandbox.run("save --draft").says("-main.md");
    sandbox.run("resume 請求書").exits(0).says("Goal: a");
}

#[test]
fn a_context_topic_is_updated_in_its_configured_folder() {
    let path = "notes/context/checkpoints/2026-01-05-export.md";
    let sandbox = Sandbox::repository().with(".coding-friend/config.json", r#"{"docsDir": "notes"}"#).with(
        path,
        "---\ntopic: export\ncreated: 2026-01-05\nupdated: 2026-01-06\n---\n## Goal\nOld\n## Current State\nSame\n",
    );
    for topic in ["export", "2026-01-05-export"] {
        sandbox.run(&format!("save {topic} --next Ship")).exits(0).says(path);
    }
    assert!(sandbox.read(path).contains("created: 2026-01-05") && !sandbox.read(path).contains("2026-01-06"));
}

#[test]
fn the_session_file_is_replaced_only_when_that_is_safe() {
    let sandbox = Sandbox::new().with(".checkpoint", "42\n");
    sandbox.run("save --goal New").exits(2).says("--force");
    assert_eq!(sandbox.read(".checkpoint"), "42\n");
    sandbox.run("save --goal New --note Private --force").exits(0).says("kept in");
    sandbox.run("resume --discard").exits(0);
    assert!(sandbox.read(".checkpoint").contains("Private"));
    sandbox.run("save --goal Blank --note Second").exits(0);
    assert!(!sandbox.read(".checkpoint").contains("Private"));
    sandbox.run("resume --discard");
    sandbox.run("resume");
    sandbox.run("save --add --goal Kept");
    assert!(sandbox.read(".checkpoint").contains("Second"));
    let sandbox = sandbox.with(".checkpoint", OLD);
    sandbox.run("save --next More").exits(2).says("migrate");
    assert_eq!(sandbox.run("save --goal New").exits(0).says("old schema").stdout.lines().count(), 1);
}

#[test]
fn only_the_last_twenty_backups_are_kept() {
    let sandbox = Sandbox::new();
    let backups: Vec<_> = (0..23)
        .map(|number| {
            sandbox.run(&format!("save --json --add --goal 'Goal {number}'")).json()["backup"]
                .as_str()
                .map(std::path::PathBuf::from)
        })
        .collect();
    assert_eq!(
        backups.iter().flatten().map(|backup| backup.exists()).collect::<Vec<_>>(),
        [[false; 2].as_slice(), &[true; 20]].concat()
    );
}

#[test]
fn a_history_carries_debt_and_lists_changes() {
    let sandbox = Sandbox::repository()
        .with_history(&[("2026-03-01_09-00", "- TODO: Cap the queue\n- Cap the logs\n- ~~Old~~")])
        .with("src/new.rs", "");
    fs::remove_file(sandbox.path("src/a.rs")).unwrap();
    sandbox.run("save --goal a --resolve Cap").exits(2).says("several");
    sandbox.run("save --goal a --status paused").exits(2).says("IN_PROGRESS");
    assert_eq!(
        sandbox.run("save --goal a --resolve logs --debt Slow --status blocked --json").json()["findings"],
        json!([])
    );
    let text = sandbox.read(".ai/checkpoints/LATEST.md");
    for part in [
        "previous: 2026-03-01_09-00_export.md",
        "status: BLOCKED",
        "- TODO: Cap the queue\n- ~~Cap the logs~~\n- TODO: Slow\n",
        "- `src/a.rs` (deleted)\n- `src/new.rs` (new)\n\n",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_linked_worktree_files_briefings_under_the_main_one() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q -b side ../side");
    let in_worktree = |arguments: &str| finish(sandbox.command(arguments).current_dir(sandbox.path("../side/src")), "");
    let path = in_worktree("save --format briefing --goal Export --file a.rs --json").exits(0).json()["path"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        path.contains("/handoffs/shop/")
            && sandbox.read(&path).contains("/side/src/a.rs")
            && sandbox.read(&path).contains("branch=side")
    );
    assert_eq!(sandbox.run("resume --json").json()["drift"]["branch"], "main");
}

#[test]
fn twenty_saves_at_once_form_one_chain() {
    let sandbox = Sandbox::repository();
    let saves: Vec<_> = (0..20)
        .map(|number| {
            sandbox
                .command(&format!("save same --format timestamped --goal a --debt 'Item {number}'"))
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    saves.into_iter().for_each(|mut save| assert!(save.wait().unwrap().success()));
    let previous = |name: &String| {
        Some(
            sandbox
                .read(&format!(".ai/checkpoints/{name}"))
                .lines()
                .find_map(|line| line.strip_prefix("previous: "))?
                .to_owned(),
        )
        .filter(|name| name != "none")
    };
    assert_eq!(
        (
            std::iter::successors(Some("LATEST.md".to_owned()), previous).take(30).count(),
            sandbox.names(".ai/checkpoints").len()
        ),
        (20, 21)
    );
    assert_eq!(sandbox.run("resume --json").json()["debt"].as_array().unwrap().len(), 20);
}

#[test]
fn a_killed_save_leaves_the_old_file_or_the_new() {
    let body = "word ".repeat(20_000);
    let sandbox = Sandbox::new()
        .with(".checkpoint", session(&format!("Old {body}end")))
        .with("new.md", format!("## Goal\n\nNew {body}end\n"));
    let started = std::time::Instant::now();
    sandbox.run("save --add --from new.md").exits(0);
    let whole = started.elapsed();
    for step in 0..24 {
        sandbox.write(".checkpoint", session(&format!("Old {body}end")));
        let mut save =
            sandbox.command("save --add --from new.md").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * step / 20);
        save.kill().unwrap();
        save.wait().unwrap();
        let text = sandbox.read(".checkpoint");
        assert!(
            text.contains(&format!(" {body}end"))
                && text.ends_with("## Notes\n")
                && text.contains("New ") == text.contains("saved")
        );
    }
}

const AWKWARD: &[&str] = &[
    "word",
    "\n",
    "\n\n",
    "\r\n",
    "## Notes",
    "# Goal",
    "</goal>",
    "<remaining>",
    "<files/>",
    "---",
    "key: value",
    "\"quoted\"",
    "it's",
    "```",
    "- item",
    "1. item",
    "**Tests**",
    "日本語",
    "| a |",
    "\\",
    "<!--",
    "===",
    "> ",
];

fn awkward() -> impl Strategy<Value = String> {
    (
        prop::collection::vec(prop::sample::select(AWKWARD), 0..6),
        prop::collection::vec(prop::sample::select(AWKWARD), 0..6),
    )
        .prop_map(|(before, after)| format!("{} thing {}", before.join(" ").replace("\n ", "\n"), after.join("\n")))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn awkward_text_stays_text(format in prop::sample::select(&FORMATS[..]), goal in awkward(), next in prop::collection::vec(awkward(), 1..3), note in awkward()) {
        let sandbox = Sandbox::new();
        let mut save = sandbox.command(&format!("save topic --json --format {format} --blocked Finance"));
        save.args(["--goal", &goal, "--note", &note, &format!("--agent={note}")]).args(next.iter().flat_map(|step| ["--next", step]));
        let saved = finish(&mut save, "").json();
        prop_assert_eq!(&saved["findings"], &json!([]), "{}", sandbox.read(saved["path"].as_str().unwrap()));
        let resumed = sandbox.run("resume --json").json();
        let on_one_line = |text: &String| text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        prop_assert_eq!(&resumed["goal"], &json!(goal.trim().lines().next().unwrap().trim()));
        prop_assert_eq!(&resumed["next"], &json!(next.iter().map(on_one_line).collect::<Vec<_>>()));
        prop_assert_eq!(&resumed["blocked"], &json!(["Finance"]));
    }
}

#[test]
fn a_new_session_file_is_kept_out_of_git() {
    let sandbox = Sandbox::new().with("app [old]/.ai/checkpoints/.keep", "");
    sandbox.git("init -q -b main");
    sandbox.commit();
    sandbox.git("worktree add -q ../side");
    sandbox.write(".git/info/exclude", "*.log");
    for folder in ["../side", ".", "app [old]", "."] {
        sandbox
            .run_in(folder, &format!("save --format session --goal 'In {folder} now' --note Private"))
            .exits(0)
            .never_says("not-ignored");
    }
    assert_eq!(sandbox.git("status --porcelain") + &sandbox.git("-C ../side status --porcelain"), "");
    assert_eq!(sandbox.read(".git/info/exclude"), "*.log\n/.checkpoint\n/app \\[old]/.checkpoint\n");

    let ignoring = Sandbox::repository().with(".git/info/exclude", "");
    ignoring.run("save --goal Export").exits(0);
    assert_eq!(ignoring.read(".git/info/exclude"), "");
}
