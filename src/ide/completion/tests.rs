use super::*;
use crate::rules::fixture::*;
use crate::text::{Edit, apply_edits};

fn project() -> Project {
    Project::new()
        .with(".gitignore", "dist/\n*.log\n")
        .with("src/auth/session.ts", "")
        .with("src/auth/debug.log", "")
        .with("dist/authses.js", "")
        .with("docs/my notes.md", "")
        .with("app/[id]/(shop)/page.tsx", "")
        .with("docs/adr/0002-queue.md", "# Use a queue")
        .with("plans/plan-12.md", "# Export\n- [x] a\n- [ ] b\n")
        .with("plans/plan-040-search.md", "---\nstatus: done\n---\n# Search\n")
        .with(
            ".ai/TO-DO.md",
            "## Open\n- [ ] Write the runbook\n- [x] Old task\n- [ ] Add retries\n## Done\n- Older task\n",
        )
        .with(".ai/checkpoints/2026-03-01_09-00_export.md", &timestamped("- TODO: Cap the queue\n- ~~Old~~"))
}

/// The items at `$0`, and the text once the first is accepted.
fn complete_at(path: &str, text: &str) -> (Vec<Completion>, String) {
    let project = project();
    let text = project.expand(text);
    let (offset, text) = (text.find("$0").unwrap(), text.replace("$0", ""));
    let items = complete(&project.workspace, &project.file(path, &text), offset, false, now());
    let accepted =
        items.first().map(|item| apply_edits(&text, &[Edit::replace(item.replaces, &item.text)])).unwrap_or_default();
    (items, accepted.replace(&crate::workspace::path_in_text(&project.root), "$ROOT"))
}

fn labels(path: &str, text: &str) -> Vec<String> {
    complete_at(path, text).0.into_iter().map(|item| item.label).collect()
}

#[track_caller]
fn accepts(path: &str, around: impl Fn(&str) -> String, typed: &str, result: &str) {
    assert_eq!(complete_at(path, &around(typed)).1, around(result));
}

#[test]
fn plans_come_unfinished_first_with_their_details() {
    let (items, _) = complete_at(".checkpoint", &session("Export").replace("None", "- $0"));
    let shown: Vec<_> = items.iter().map(|item| (item.label.as_str(), item.detail.as_deref().unwrap())).collect();
    assert_eq!(shown, [("plan-012", "Export · 1/2"), ("plan-040", "Search · done")]);
}

#[test]
fn accepting_replaces_exactly_what_was_typed() {
    for (typed, result) in [
        ("See plan-$0.", "See plan-012."),
        ("See `plan-4$0`", "See `plan-040`"),
        ("See `plan-$0", "See `plan-012`"),
        ("😀 `authses$0` here", "😀 `src/auth/session.ts` here"),
        ("`src/$0`", "`src/auth/`"),
        ("In src/auth/$0", "In src/auth/session.ts"),
        ("In (app/[id]/(shop)/$0", "In (app/[id]/(shop)/page.tsx"),
        ("Run `cat src/au$0`", "Run `cat src/auth/`"),
        ("[notes](docs/my$0", "[notes](docs/my%20notes.md)"),
        ("[ADR-$0]", "[ADR-002]"),
        ("Due tod$0", "Due 2026-03-04"),
        ("See plan-$0040.", "See plan-012."),
        ("See plan-$0first", "See plan-012first"),
        ("See ADR-$0007, too", "See ADR-002, too"),
        ("`src/auth/s$0etup.js:12`", "`src/auth/session.ts:12`"),
        ("`src/a$0pi/x.ts`", "`src/auth/x.ts`"),
        ("In src/auth/$0old.ts.", "In src/auth/session.ts."),
        ("In src/auth/$0and more", "In src/auth/session.tsand more"),
        ("a <!-- checkpoint-lsp: ignore missing-p$0lan-->", "a <!-- checkpoint-lsp: ignore missing-path-->"),
        ("a <!-- checkpoint-lsp: ignore tbd, missing-p$0 -->", "a <!-- checkpoint-lsp: ignore tbd, missing-path -->"),
    ] {
        accepts(".checkpoint", session, typed, result);
    }
}

#[test]
fn ignored_files_prose_and_code_get_nothing() {
    assert_eq!(labels(".checkpoint", &session("`src/auth/$0`")), ["src/auth/session.ts"]);
    assert_eq!(labels(".checkpoint", &session("`authses$0`")), ["src/auth/session.ts"]);
    for typed in ["The sess$0", "and/$0", "`dist/$0`", "```\n`src/$0\n```", "https://$0"] {
        assert_eq!(labels(".checkpoint", &session(typed)), [""; 0], "{typed}");
    }
}

#[test]
fn a_briefing_gets_absolute_paths() {
    accepts(
        BRIEFING,
        |files| briefing("- a").replace("<files>\nNone", &format!("<files>\n{files}")),
        "- authses$0",
        "- $ROOT/src/auth/session.ts",
    );
    accepts(
        BRIEFING,
        |plan| briefing("- a").replace("Queue first, then retries.", plan),
        "$0",
        "$ROOT/plans/plan-12.md",
    );
}

#[test]
fn a_table_of_files_is_completed_like_a_list() {
    let with = |cell: &str| {
        context("Runs.").replace("Files\n\nNone", &format!("Files\n\n| File | Why |\n|---|---|\n| {cell} | a |"))
    };
    accepts(CONTEXT, with, "authses$0", "src/auth/session.ts");
}

#[test]
fn a_link_leads_from_the_files_own_folder() {
    accepts(CONTEXT, context, "[code](authses$0)", "[code](../../../src/auth/session.ts)");
}

#[test]
fn only_what_is_missing_is_offered() {
    assert_eq!(labels(".checkpoint", &session("Export").replace("## Active plans", "## $0")), ["Active plans"]);
    assert_eq!(labels(".checkpoint", "# Session checkpoint\n\n## Op$0"), ["Open threads"]);
    accepts(
        BRIEFING,
        |tag| briefing("- a").replace("<blocked>\nNone\n</blocked>", tag),
        "<bl$0>",
        "<blocked>\n\n</blocked>",
    );
    accepts(TIMESTAMPED, |field| timestamped("None").replace("time: 17:45", field), "ti$0", "time: 12:00");
    accepts(
        ".checkpoint",
        |field| session("Export").replace("- **Session id:** 9f31c0e", field),
        "- Ses$0",
        "- **Session id:** ",
    );
}

#[test]
fn fields_offer_their_values() {
    let with = |old: &'static str| move |new: &str| timestamped("None").replace(old, new);
    accepts(TIMESTAMPED, with("status: IN_PROGRESS"), "status: bl$0", "status: BLOCKED");
    accepts(TIMESTAMPED, with("status: IN_PROGRESS"), "status: \"bl$0\"", "status: \"BLOCKED\"");
    accepts(TIMESTAMPED, with("status: IN_PROGRESS"), "status: BL$0_PROGRESS", "status: BLOCKED");
    accepts(TIMESTAMPED, with("date: 2026-03-02"), "date:$0", "date: 2026-03-04");
    accepts(TIMESTAMPED, with("agent: kit"), "previous: $0", "previous: 2026-03-01_09-00_export.md");
}

#[test]
fn open_items_come_from_the_neighbours() {
    accepts(TIMESTAMPED, timestamped, "- cap$0", "- TODO: Cap the queue");
    accepts(TIMESTAMPED, timestamped, "- [ ] $0", "- [ ] TODO: Cap the queue");
    assert_eq!(labels(".checkpoint", &session("Export").replace("retries", "retries\n- $0")), ["Write the runbook"]);
}

#[test]
fn an_empty_file_gets_the_template() {
    assert!(
        complete_at(".checkpoint", "$0")
            .1
            .starts_with("# Session checkpoint\n\n- **Last update:** 2026-03-04T12:00:00Z\n")
    );
    assert!(complete_at(BRIEFING, "temp$0").1.starts_with("<goal>\n[TODO: "));
}
