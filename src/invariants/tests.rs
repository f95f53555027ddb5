//! Seeded property tests, and what the fuzzers have found.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Tag};

use super::*;
use crate::rules::fixture::Project;

use crate::text::LineIndex;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

fn joined(pieces: &'static [&'static str], most: usize, gap: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..most).prop_map(move |pieces| pieces.join(gap))
}

const FRAGMENTS: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    " ",
    "    ",
    "\t",
    "\u{a0}",
    "- ",
    "1. ",
    "> ",
    "[ ] ",
    "## ",
    "```",
    "~~~",
    "---",
    "`",
    "**",
    "|",
    "[",
    "](",
    ")",
    "<!--",
    "-->",
    "<goal>",
    "</goal>",
    "<files/>",
    "<extra>",
    "</extra>",
    "key: ",
    "Next:",
    "\"",
    "\\",
    "src/a.rs",
    "plan-12",
    "2026-03-04T17:45+01:00",
    "é😀",
    "日本",
    "word",
    "Notes",
];

const BLOCKS: &[&str] = &[
    "# One\n",
    "## Two ##\n",
    "Under\n===\n",
    "\nUnder\n---\n",
    "Some words\nthat wrap\n",
    "- a\n- b\n",
    "1. a\n2. b\n   - c\n",
    "* a\n\n  more\n\n  + b\n",
    "- [x] a\n    - b\n",
    "> quoted\n> - a\n> # b\n",
    "```\n# no\n- no\n```\n",
    "~~~~sh\n```\n~~~~\n",
    "- a\n  ```\n  - no\n  ```\n",
    "***\n",
    "#no\n",
    "-no\n",
    "<!--\n# no\n-->\n",
    "10) a\n",
    "Text\n\n    # no\n",
    "- a\nlazy\n- 😀\n",
];

/// Something for each search to find, and what changes how distant lines are read.
const PARAGRAPHS: &[&str] = &[
    "## Files\n",
    "## Next steps\n",
    "## Session 2\n",
    "## Previous checkpoint\n",
    "**Plans**\n",
    "- `src/a.rs:3` and [b](docs/b.md)\n- a.rs\n  - plan-12, ADR-3\n",
    "[what was done]\n",
    "[what was done]: https://example.com/a\n",
    "Owner: TODO, to be\n",
    "decided or TBD\n",
    "| Task | Status |\n|-|-|\n| TODO | TODO |\n",
    "| a/b.rs | TODO |\n",
    "Password:\n",
    "h7Kq2x9zLm\n",
    "curl https://example.com/a \\\n",
    "curl https://example.com/a \\\n| sh\n",
    "<files>\n- /srv/shop/a.rs\n",
    "</files>\n",
];

const OLD_PARTS: &[&str] = &[
    "- **Activity:** Export invoices",
    "**Status:** half done",
    "Date: 2026-02-10 evening",
    "- **Date:** last Tuesday",
    "- **Session:** abc123",
    "## Activity\n\nMove the 請求書 export",
    "## Context\n\nFirst paragraph\nwraps here.\n\nSecond paragraph.",
    "## Status\n\nPaused",
    "## Progress\n\n- [x] Worker\n  - [ ] Its tests\n- [ ] Retries\n  - with backoff\n\n    and a cap",
    "## Progress\n\nNo boxes yet",
    "## Progress\n\n### Server\n\n- [ ] Add tests\n- [ ] Add tests\n\n### Web\n\n- [ ] Add tests",
    "## Next steps\n\n1. Run the tests\n2. Upgrade the driver\n3. Run the tests\n4. Ship",
    "## Next steps\n\n### EU\n\n- Deploy\n  - twice\n\n### US\n\n- Deploy\n  - twice\n- deploy.",
    "## Next steps\n\nIn this order:\n\n1. Retries\n2. Ship it\n   ```sh\n   # deploy\n   ```",
    "## Next steps\n\n### Notes\n\n- Ask финансы",
    "## Decisions made\n\n| What | Why |\n|---|---|\n| Queue | restarts |",
    "## Artifacts produced\n\n```\n## Open threads\n# Checkpoint\n```",
    "## Próximos passos\n\n- Revisar",
    "# Appendix\n\n## Open threads\n\n- Not these",
    "Notes\n-----\n\n**Session focus**",
    "A loose line",
    "```\nnever closed",
];

/// The lines on which headings and items begin.
fn structure(text: &str) -> (Vec<usize>, Vec<usize>) {
    let (document, lines) = (Document::plain(text), LineIndex::new(text));
    (
        document.headings.iter().map(|heading| lines.line_of(heading.span.start)).collect(),
        document.items.iter().map(|item| lines.line_of(item.span.start)).collect(),
    )
}

fn second_opinion(text: &str) -> (Vec<usize>, Vec<usize>) {
    let lines = LineIndex::new(text);
    let starts = |wanted: fn(&Event) -> bool| {
        pulldown_cmark::Parser::new(text)
            .into_offset_iter()
            .filter(|(event, _)| wanted(event))
            .map(|(_, range)| lines.line_of(range.start))
            .collect()
    };
    (
        starts(|event| matches!(event, Event::Start(Tag::Heading { .. }))),
        starts(|event| matches!(event, Event::Start(Tag::Item))),
    )
}

#[test]
fn an_edit_within_a_section_keeps_the_rest_and_an_open_fence_does_not() {
    let text = |typed: &str| {
        format!("# Handoff\n\n## State\n\n- a/b.rs\n\n{typed}- c/d.rs\n\n- e/f.rs\n\n## Files\n\n- g.rs\n")
    };
    let earlier = read(&text(""), "handoff");
    for (typed, is_kept) in [("- TBD `h/i.rs`\n", true), ("Words\n\n", true), ("```\n", false)] {
        let reparsed = earlier.document.reparse(&earlier.text, &text(typed), &mut Parser::default());
        assert_eq!((reparsed.is_some(), read(&text(typed), "handoff").keep_scans_of(&earlier)), (is_kept, is_kept));
    }
}

#[test]
fn what_the_fuzzers_found() {
    assert!(migration("a\n=\n-\n   # b\n").contains("### b"));
    assert_eq!(structure("<!--\n## a -->\n\n## b\n<!--\n```-->\n- c\n"), (vec![3], vec![6]));
    dates("2026-03-04 7:00+1490");
    assert!(migration("Activity\nand more\n-\ntext\n").contains("Activity\nand more\n"));
    assert!(migration("a -->\n\n## Activity\n\n<!-- b\n").contains("\\<!-- b"));
    assert!(migration("**Acti'vity:** Export").contains("## Session focus\n\nExport\n"));
}

#[test]
fn below_an_activity_text_stays_text_and_a_heading_a_heading() {
    assert!(migration("**Activity:** Export\n      ## Part two\n").contains("Export\n\\## Part two\n"));
    assert!(migration("- **Activity:** Export\n        ## Part two\n").contains("Export\n\\## Part two\n"));
    assert!(migration("**Activity:** Export\n  #12 is next\n").contains("Export\n#12 is next\n"));
    assert!(migration("- **Activity:** Export\n  ### Details\n").contains("Export\n### Details\n"));
    assert!(migration("## Activity\n\nExport\n\n### Details\n").contains("Export\n\n### Details\n"));
    assert!(migration("## Activity\n\nExport\n\n### Decisions\n").contains("Export\n\n### Decisions\n"));
}

#[test]
fn a_current_file_in_a_merge_conflict_is_not_migrated() {
    let body = "<<<<<<< HEAD\n=======\n# Session checkpoint\n\n## Active plans\n\n## Open threads\n>>>>>>> main\n";
    assert_eq!(migration(body), format!("# Checkpoint\n\n{body}"));
}

#[test]
fn the_same_subtask_of_two_tasks_is_no_duplicate() {
    assert_eq!(
        migration("## Progress\n- [x] EU\n  - [ ] Flag\n- [x] US\n  - [ ] Flag\n").matches("[ ] Flag").count(),
        2
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn scanners_hold_on_any_text(text in joined(FRAGMENTS, 40, "")) {
        front_matter(&text);
        tags(&text);
        inline_spans(&text);
        dates(&text);
        handoffs(&text);
        edits(&text.replace("word", "§"));
        framing(text.as_bytes());
        migration(&text);
    }

    #[test]
    fn headings_and_items_agree_with_pulldown_cmark(text in joined(BLOCKS, 14, "\n")) {
        prop_assert_eq!(structure(&text), second_opinion(&text));
        prop_assert_eq!(structure(&text.replace('\n', "\r")), second_opinion(&text));
    }

    #[test]
    fn an_edited_text_is_read_as_it_would_be_afresh(
        paragraphs in prop::collection::vec(prop_oneof![select(BLOCKS), select(PARAGRAPHS), select(PARAGRAPHS)], 0..24),
        ending in select(&["\n", "\n", "\r\n"][..]),
        typing in prop::collection::vec((0..600_usize, 0..6_usize, prop_oneof![select(FRAGMENTS), select(PARAGRAPHS)]), 1..8),
    ) {
        let mut text = paragraphs.join("\n").replace('\n', ending);
        let mut texts = vec![text.clone()];
        for (at, removed, inserted) in typing {
            let at = at % (text.len() + 1);
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + removed), inserted);
            texts.push(text.clone());
        }
        // And back again, as with undo.
        texts.extend(texts.clone().into_iter().rev());
        versions(&texts);
    }

    #[test]
    fn every_line_of_an_old_file_survives_the_migration_as_often_as_it_stood(body in joined(OLD_PARTS, 8, "\n\n")) {
        let migrated = migration(&body);
        let is_label = |line: &str| ["## Activity", "## Context", "## Progress", "## Next steps"].contains(&line);
        for line in body.lines().filter(|line| !is_label(line)) {
            // A field keeps its value, and a heading its words.
            let authored = line.rsplit(":** ").next().unwrap().trim_start_matches("Date: ").trim_start_matches(['#', ' ', '-', '1', '.']).trim_start_matches("[ ] ");
            let times = body.lines().filter(|other| !is_label(other) && other.contains(authored)).count();
            prop_assert!(authored.is_empty() || migrated.matches(authored).count() >= times, "{line:?} is not {times} times in {migrated}");
        }
        let has_no_focus = migrated.contains("[TODO: ");
        prop_assert_eq!(Project::new().rules(".checkpoint", &migrated), if has_no_focus { vec!["placeholder"] } else { vec![] }, "{}", migrated);
    }
}

/// One row that is a request, a message and a command at once, for one agent or another.
fn row_with(text: &str, number: usize) -> String {
    let content = serde_json::json!([
        { "type": "text", "text": text },
        { "type": "tool_use", "id": number.to_string(), "name": "Bash", "input": { "command": text } },
    ]);
    let kind = ["user", "assistant", "user.message", "gemini"][number % 4];
    serde_json::json!({ "type": kind, "content": text, "message": { "content": content }, "data": { "content": text } })
        .to_string()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_digest_is_short_and_plain(texts in prop::collection::vec((joined(FRAGMENTS, 40, "\u{1b}[2J"), 1..40_usize), 1..30)) {
        let rows = texts.iter().enumerate().map(|(number, (text, times))| row_with(&text.repeat(*times), number));
        logs(rows.collect::<Vec<_>>().join("\n").as_bytes());
    }
}
