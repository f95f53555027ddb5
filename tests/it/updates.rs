//! What a save keeps of the text that it is given, and of the text that was there.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::sandbox::*;

const LINES: &[&str] = &[
    "",
    "",
    "WORD",
    "WORD.",
    "- WORD",
    "  - WORD",
    "1. WORD",
    "- [x] WORD",
    "Goal: WORD",
    "Owner: WORD",
    "**WORD**",
    "# WORD",
    "## WORD",
    "### WORD",
    "## Goal",
    "## Notes",
    "## Next steps",
    "## Technical Debt",
    "Next:",
    "```",
    "---",
    "| WORD | a |",
    "> WORD",
    "<goal>",
    "</goal>",
    "<!-- WORD -->",
    "[WORD]: https://example.com",
];

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_word_of_the_markdown_is_saved(lines in vec(select(LINES), 1..14), format in select(&FORMATS[..]), is_update in any::<bool>()) {
        let numbered: Vec<String> = lines.iter().enumerate().map(|(number, line)| line.replace("WORD", &format!("word{number}x"))).collect();
        let sandbox = Sandbox::new();
        if is_update {
            sandbox.run(&format!("save a --format {format} --goal G --next N --note Mine --debt Slow"));
        }
        let saved = sandbox.pipe(numbered.join("\n"), &format!("save a --format {format} --from - --json")).json();
        let text = saved["path"].as_str().map(|path| sandbox.read(path)).unwrap_or_default();
        let is_heading = |line: &str| line.starts_with(['#', '*']) || lines.contains(&"---");
        for (number, line) in lines.iter().enumerate().filter(|(_, line)| line.contains("WORD")) {
            // Headings alone are nothing to save.
            prop_assert!(text.contains(&format!("word{number}x")) || (text.is_empty() && is_heading(line)), "word{number}x of\n{}\nin\n{text}", numbered.join("\n"));
        }
    }
}

#[test]
fn headings_that_look_alike_each_keep_their_text() {
    let sandbox = Sandbox::new();
    let markdown = "## Goal\nG\n## C++\none\n## C#\ntwo\n## ✅\nthree\n## ❌\nfour\n## Tips\nfive\n## tips:\nsix\n";
    sandbox.pipe(markdown, "save --from -").exits(0);
    let text = sandbox.read(".checkpoint");
    for part in ["## C++\n\none\n", "## C#\n\ntwo\n", "## ✅\n\nthree\n", "## ❌\n\nfour\n", "## Tips\n\nfive\n\nsix\n"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn labels_stand_for_headings_and_headings_alone_are_nothing() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    sandbox.pipe("## Session focus\n\n## Open threads\n", "save --from -").exits(1).says("nothing to save");
    sandbox.pipe("Goal: Import\n\nNext steps:\n- Ship\n", "save --add --replace --from -").exits(0);
    let resumed = sandbox.run("resume --json").json();
    assert_eq!(json!([resumed["goal"], resumed["next"]]), json!(["Import", ["Ship"]]));
    sandbox.pipe("It went well.\nGoal: under 200 ms\n", "save --from -").exits(0).says("added to the notes");
    assert!(sandbox.read(".checkpoint").ends_with("- Goal: under 200 ms\n\nIt went well.\n"));
}

#[test]
fn text_that_only_looks_like_front_matter_is_kept() {
    for markdown in ["# Queue\n---\nOwner: the web team\n", "---\nOwner: a\n| the web team |\n"] {
        let sandbox = Sandbox::new();
        sandbox.run("save a --format context --goal G --note Mine").exits(0);
        sandbox.pipe(markdown, "save a --from -").exits(0);
        sandbox.run("search 'the web team'").exits(0);
    }
}

#[test]
fn front_matter_keeps_its_lists_and_numbers() {
    let fields = "tags: [a, b]\nowners:\n  - web\n  - ops\nrank: 3\n";
    for format in ["context", "timestamped"] {
        let sandbox = Sandbox::new();
        for _ in 0..2 {
            let saved = sandbox
                .pipe(format!("---\n{fields}---\n## Goal\nG\n"), &format!("save a --format {format} --from - --json"));
            let text = sandbox.read(saved.exits(0).json()["path"].as_str().unwrap());
            assert!(text.contains(fields), "{text}");
        }
    }
}

#[test]
fn each_half_of_a_section_is_replaced_by_its_own_text() {
    let path = "docs/context/checkpoints/2026-03-01-a.md";
    let halves = |question, step| format!("## Open Questions\n\n- {question}\n\n## Next Steps\n\n- {step}\n");
    let sandbox = Sandbox::new().with(path, format!("## Goal\nG\n## Current State\nS\n{}", halves("Why?", "Plan")));
    sandbox.pipe(halves("How?", "Ship"), "save a --replace --from -").exits(0);
    assert!(sandbox.read(path).contains(&halves("How?", "Ship")), "{}", sandbox.read(path));
}

#[test]
fn a_replaced_section_leaves_the_footer_and_names_what_it_takes() {
    let start = "# Session checkpoint\n\n## Session focus\n\nG\n\n## Open threads\n\n- a\n";
    let footer = "\n[pr]: https://example.com/1\n<!-- keep -->\n\n---\nWritten on the train.\n";
    let sandbox = Sandbox::new().with(".checkpoint", format!("{start}{footer}"));
    sandbox.run("save --replace --next b").exits(0);
    assert!(sandbox.read(".checkpoint").ends_with(&format!("## Open threads\n\n- b\n{footer}")));
    for (nested, name) in [("\n**Gotchas**\n\nSlow.\n", "Gotchas"), ("```sh\nmake\n\n## Notes\n\nMine\n```\n", "Notes")]
    {
        sandbox.write(".checkpoint", format!("{start}{nested}"));
        sandbox.run("save --replace --next b").says("Taken out").says(name).says("kept in");
    }
}

#[test]
fn notes_and_debt_are_added_to_item_by_item() {
    let sandbox = Sandbox::new();
    sandbox.run("save --goal G --note ':-)' --note A --debt Slow --debt 'No retries'").exits(0);
    sandbox.run("save --note A --note B").exits(0);
    let edited = sandbox.read(".checkpoint").replace("- Slow", "- ~~Slow~~\n- Leaks");
    sandbox.pipe(edited, "save --from -").exits(0);
    let text = sandbox.read(".checkpoint");
    assert!(
        text.contains("\n\n- ~~Slow~~\n- Leaks\n- No retries\n\n") && text.ends_with("\n\n- :-)\n- A\n- B\n"),
        "{text}"
    );
}

#[test]
fn a_new_note_stays_whole_and_an_old_one_is_not_doubled() {
    let start = "# Session checkpoint\n\n## Session focus\n\nG\n\n## Notes\n\n";
    for (old, given, is_kept_apart) in [
        ("Deploy:\n\n1. Build\n2. Push", "Undo:\n\n1. Build\n2. Revert", true),
        ("### Test\n\n- a\n\n### Live\n\n- b", "### Test\n\n- c", true),
        ("The limit is 3", "The limit is 30", true),
        ("### Monday\n\n- a", "### Tuesday\n\n- b\n\n### Monday\n\n- a", false),
    ] {
        let sandbox = Sandbox::new().with(".checkpoint", format!("{start}{old}\n"));
        sandbox.pipe(format!("## Notes\n\n{given}\n"), "save --from -").exits(0);
        let notes = if is_kept_apart { format!("{old}\n\n{given}") } else { given.to_owned() };
        assert!(
            sandbox.read(".checkpoint").ends_with(&format!("## Notes\n\n{notes}\n")),
            "{}",
            sandbox.read(".checkpoint")
        );
    }
}

#[test]
fn a_nested_task_that_is_ticked_stays_resolved() {
    let debt = "- Auth\n  - [ ] Rotate the keys\n  - [ ] End sessions\n- Add tests";
    for format in ["session", "timestamped"] {
        let sandbox = Sandbox::new();
        for debt in [debt, "- [x] Rotate the keys\n- [x] Add tests for the parser"] {
            sandbox
                .pipe(format!("## Technical Debt\n\n{debt}\n"), &format!("save --goal G --format {format} --from -"))
                .exits(0);
        }
        assert_eq!(sandbox.run("resume --json").json()["debt"], json!(["Auth", "End sessions", "Add tests"]));
    }
}

#[test]
fn arguments_that_would_go_astray_are_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.run("save --goal Export --agent kit").exits(0).says("no place for the agent `kit`");
    sandbox.run("save --format briefing --goal G --stop-servers 5173").exits(2).says("--stop-servers=5173");
    sandbox.run("resume --start-servers 5173").exits(2).says("--start-servers=5173");
}

#[test]
fn open_debt_is_carried_however_it_is_written() {
    for (earlier, open) in [
        ("- Move from Postgres to MySQL", &["Move from Postgres to MySQL"][..]),
        ("TODO: Clear the cache\n\n- Cap the logs", &["Clear the cache", "Cap the logs"]),
        ("- [x] Auth\n  - [ ] Rotate the keys", &["Rotate the keys"]),
        ("- Auth\n  - TODO: Rotate the keys\n  - TODO: End sessions", &["Auth", "Rotate the keys", "End sessions"]),
        ("| Item | Status |\n|---|---|\n| Cap the logs | ✅ |\n| Clear the cache | |", &["Clear the cache"]),
        ("| Item | Seen | Fixed |\n|---|---|---|\n| A race | ✅ | no |", &["A race — no"]),
        ("- Show a `✓` when sent", &["Show a `✓` when sent"]),
        ("- TODO: Add retries", &[]),
    ] {
        let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", earlier)]);
        let debt = "## Technical Debt\n- Move from MySQL to Postgres\n- [x] Added retries (in a1b2)\n";
        sandbox.pipe(debt, "save --goal G --from -").exits(0);
        let expected = [open, &["Move from MySQL to Postgres"]].concat();
        assert_eq!(sandbox.run("resume --json").json()["debt"], json!(expected), "{earlier}");
    }
}

#[test]
fn migration_keeps_equal_steps_of_two_groups() {
    let old = "# Checkpoint\n\n## Progress\n\n### Server\n\n- [ ] Add tests\n\n### Web\n\n- [ ] Add tests\n";
    let sandbox = Sandbox::new().with(".checkpoint", old);
    sandbox.run("migrate");
    assert_eq!(sandbox.run("resume --json").json()["next"], json!(["Add tests", "Add tests (Web)"]));
}

#[test]
fn fixes_through_a_pipe_keep_the_encoding_and_line_ends() {
    let text = session("Café").replace("## Notes", "## Ideas").replace('\n', "\r\n");
    let sandbox = Sandbox::new().with(".checkpoint", utf16(&text));
    let file = std::fs::File::open(sandbox.path(".checkpoint")).unwrap();
    let piped = sandbox.command("check --fix --stdin-filename .checkpoint").stdin(file).output().unwrap().stdout;
    assert!(sandbox.run("check --diff").stdout.contains("+## Notes\r\n"));
    sandbox.run("check --fix");
    assert_eq!(piped, std::fs::read(sandbox.path(".checkpoint")).unwrap());
}

#[test]
fn drift_covers_files_without_an_extension() {
    let sandbox = Sandbox::repository().with("Makefile", "a:\n").with("bin/deploy", "");
    sandbox.commit();
    sandbox.run("save --goal G --file Makefile --file bin/deploy --file 'Several others'").exits(0);
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    sandbox.write("Makefile", "b:\n");
    std::fs::File::open(sandbox.path("Makefile")).unwrap().set_modified(later).unwrap();
    std::fs::remove_file(sandbox.path("bin/deploy")).unwrap();
    let drift = &sandbox.run("resume --json").json()["drift"];
    assert_eq!(json!([drift["changed"], drift["missing"]]), json!([["Makefile"], ["bin/deploy"]]));
}

#[test]
fn a_step_keeps_the_lines_of_its_commands() {
    let step = "Run:\n```sh\ncd web\n# then\nmake\n```";
    for format in WRITTEN_FORMATS {
        let sandbox = Sandbox::repository();
        sandbox.run(&format!("save --format {format} --goal Export --next Ship --next '{step}'")).exits(0);
        let saved = sandbox.run(&format!("save --json --next '{step}' --done 1")).json();
        assert_eq!(saved["next"], json!([step]), "{format}");
        assert_eq!(sandbox.run(&format!("save --json --drop '{step}'")).json()["next"], json!([]), "{format}");
    }
}

#[test]
fn a_mere_mark_ends_nothing() {
    let sandbox = Sandbox::repository();
    sandbox.run("save --goal Export --next Ship --blocked Keys");
    sandbox.run("save --blocked ... --next=---");
    sandbox.pipe("## Blockers\n\n- \n", "save --from -");
    assert_has(&sandbox.run("resume --json").json(), json!({ "next": ["Ship"], "blocked": ["Keys"] }));
}

#[test]
fn a_save_leaves_the_other_parts_of_a_template_alone_and_says_when_it_cannot_list_the_steps() {
    let path = ".claude/handoffs/2026-03-02-101010-auth.md";
    let text = "# Auth\n\n## Session Metadata\n\n- Created: 2026-03-02 10:10:10\n\n## Current State Summary\n\nLog in\n\n\
        ## Architecture Overview\n\nThree services.\n\n## Pending Work\n\n### Immediate Next Steps\n\n1. Refresh\n2. Log out\n";
    let sandbox = Sandbox::repository().with(path, text);
    let saved = sandbox.run("save --json --state Green --done 1").json();
    assert_eq!(saved["removed"], json!(["Refresh"]));
    assert!(sandbox.read(saved["path"].as_str().unwrap()).contains("## Pending Work\n\n### Immediate"));

    let sandbox = Sandbox::repository().with("HANDOFF.md", "# Handoff\n\n## TODO\n\n- A\n\n## Next steps\n\n- B\n");
    sandbox.run("save --next C").says("not listed, since several headings mean next steps");
}

#[test]
fn a_save_keeps_or_reports_all_that_another_author_wrote() {
    let saved = |path: &str, text: &str, saves: &[&str]| {
        let sandbox = Sandbox::repository().with(path, text);
        let mut answers: Vec<_> =
            saves.iter().map(|arguments| sandbox.run(&format!("save --json {arguments}"))).collect();
        (answers.pop().unwrap().json(), sandbox.read(path))
    };
    let gsd =
        "<remaining_work>\n- Ship\n</remaining_work>\n<next_action>\nPlan it:\n```\ncd a\nmake\n```\n</next_action>\n";
    let (answer, _) = saved(".planning/.continue-here.md", gsd, &["--first Fix"]);
    assert_eq!(answer["next"], json!(["Fix", "Plan it:\n```\ncd a\nmake\n```", "Ship"]));

    let (answer, text) =
        saved("HANDOFF.md", "# Handoff\n\n## Phase 2\n\n- [ ] Migrate\n", &["--add --next Fix", "--done Fix"]);
    assert!(!text.contains("None") && answer["removed"] == json!(["Fix"]), "{text}");

    let titled =
        "# Handoff\n\n- Branch: pay\n\n## Next steps\n\n### 1. Build it\n\n### 2. Send mail\n\nThe relay refuses.\n";
    let (answer, _) = saved("HANDOFF.md", titled, &["--drop 2"]);
    assert_eq!(answer["removed"], json!(["Branch: pay", "Send mail", "The relay refuses."]));

    let bold = "# Handoff\n\n## Next steps\n\n**Phase 5: Harden it** soon\n- Index\n";
    let (answer, _) = saved("HANDOFF.md", bold, &["--next 'Fix it'", "--done 'Fix it'"]);
    assert_eq!(answer["next"], json!(["Harden it\n- Index"]));

    let prose = "# Handoff\n\n## Next steps\n\n**Backend**\n\nMigrate the orders.\n";
    let (answer, _) = saved("HANDOFF.md", prose, &["--next Fix"]);
    assert!(answer["next"].to_string().contains("Migrate the orders.\",\"Fix"), "{answer}");

    let tagged = "<original_task>\nExport\n</original_task>\n<work_remaining>\n- Ship\n</work_remaining>\n";
    let (answer, text) = saved("whats-next.md", tagged, &["--state Half"]);
    assert_eq!((&answer["next"], &answer["findings"], text.as_str()), (&json!(["Ship"]), &json!([]), tagged));
}
