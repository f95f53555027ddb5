//! Handoffs as people really name and write them.

use serde_json::{Value, json};

use crate::sandbox::*;

const PLAIN: &str =
    "# Handoff\n\n## Goal\n\nExport invoices\n\n## Done\n\n- Worker\n\n## Next steps\n\n- Add retries\n";

fn resumed(path: &str, text: &str) -> Value {
    Sandbox::repository().with(path, text).run("resume --json").exits(0).json()
}

#[test]
fn many_names_are_recognised_in_any_case_and_with_either_separator() {
    for path in [
        "HANDOVER.md",
        "next-session.md",
        "NEXT_SESSION.md",
        "Session_Notes.md",
        "session-state.md",
        ".claude/SESSION.md",
        "WHATS_NEXT.md",
        "claude-progress.txt",
        ".remember/remember.md",
        "docs/export-handoff.md",
        "session-handoffs/export.md",
        ".planning/.continue-here-2.md",
        ".planning/STATE.md",
        "RESUME.md",
        "PROGRESS.md",
    ] {
        assert_eq!(resumed(path, PLAIN)["next"], json!(["Add retries"]), "{path}");
    }
}

#[test]
fn a_doubtful_name_needs_content_that_agrees() {
    let cv = "# Software engineer\n\n## Summary\n\nBuilds shops.\n\n## Accomplishments\n\n- [A large shop]\n";
    let sandbox = Sandbox::repository().with("RESUME.md", cv);
    assert_eq!(sandbox.findings(""), NOTHING);
    sandbox.run("resume RESUME.md").says("--format handoff").never_says("no checkpoint matches");
}

#[test]
fn any_text_of_the_workspace_is_read_on_request() {
    let sandbox = Sandbox::repository().with("notes/friday.txt", PLAIN);
    let resumed = sandbox.run("resume --json --format handoff notes/friday.txt").exits(0).json();
    assert_has(&resumed, json!({ "goal": "Export invoices", "next": ["Add retries"] }));
}

#[test]
fn a_runbook_below_does_not_outrank_the_handoff_at_the_root() {
    let sandbox = Sandbox::repository().with("HANDOFF.md", PLAIN);
    sandbox.commit_at("2026-03-01T09:00:00Z", "Hand over");
    sandbox
        .write("docs/HANDOFF.md", "# Operations handoff\n\n## Overview\n\nHow to run it.\n\n## Backups\n\nNightly.\n");
    sandbox.commit_at("2026-03-05T09:00:00Z", "Describe operations");
    assert_eq!(sandbox.run("resume --json").exits(0).json()["goal"], "Export invoices");
}

#[test]
fn json_yaml_and_tags_have_the_same_roles_and_rules() {
    let data = json!({
        "goal": "Export invoices",
        "completed_tasks": [{ "id": 1, "name": "Worker", "status": "done" }],
        "remaining_tasks": [{ "id": 2, "name": "Add retries", "status": "not_started" }],
        "blockers": [{ "description": "Owner BODY" }],
    });
    let yaml = "goal: Export invoices\ndone:\n  - Worker\nnext:\n  - Add retries\nblockers:\n  - Owner BODY\n";
    let tags = "<original_task>\nExport invoices\n</original_task>\n<work_remaining>\n- Add retries\n</work_remaining>\n<critical_context>\nOwner BODY\n</critical_context>\n";
    for (path, text) in
        [(".planning/HANDOFF.json", &*format!("{data:#}")), ("handoffs/export.yaml", yaml), ("whats-next.md", tags)]
    {
        let sandbox = Sandbox::repository().with(path, text.replace("BODY", "away"));
        assert_eq!(sandbox.findings(""), NOTHING);
        let resumed = sandbox.run("resume --json").exits(0).json();
        assert_has(&resumed, json!({ "goal": "Export invoices", "next": ["Add retries"] }));
        sandbox.run("list").says("Export invoices");
        sandbox.run("search retries").exits(0);
        sandbox.write(path, text.replace("BODY", "TBD"));
        assert_eq!(sandbox.findings(""), [format!("{path}: tbd")]);
    }
}

#[test]
fn data_is_never_written_to_and_broken_json_is_reported() {
    let text = r#"{"goal": "Export invoices", "next": ["Add retries"]}"#;
    let sandbox = Sandbox::repository().with("HANDOFF.json", text);
    sandbox.run("close").exits(2).says("only read");
    assert_eq!(sandbox.read("HANDOFF.json"), text);
    sandbox.write("HANDOFF.json", text.replace("]}", "]"));
    assert_eq!(sandbox.findings(""), ["HANDOFF.json: invalid-json"]);
}

#[test]
fn only_the_newest_session_of_a_log_counts_in_either_order() {
    let old = "## Session 2026-03-01\n\n### Files\n\n- `src/old.rs`\n\n### Next steps\n\n- Drop the old table\n\n";
    let new = "## Session 2026-03-04\n\n### Goal\n\nExport invoices\n\n### Next steps\n\n- Add retries\n\n";
    for entries in [[old, new], [new, old]] {
        let sandbox = Sandbox::repository().with("HANDOFF.md", format!("# Log\n\n{}", entries.concat()));
        assert_eq!(sandbox.findings(""), NOTHING);
        sandbox.run("save --add --next Ship --decision Queue").exits(0);
        assert!(sandbox.read("HANDOFF.md").contains(old.trim_end()), "{}", sandbox.read("HANDOFF.md"));
        let resumed = sandbox.run("resume --json").json();
        assert_has(
            &resumed,
            json!({ "goal": "Export invoices", "next": ["Add retries", "Ship"], "decisions": ["Queue"] }),
        );
    }
}

#[test]
fn dated_files_in_a_folder_are_a_series_and_a_newer_unread_one_is_named() {
    let sandbox = Sandbox::repository()
        .with("handoffs/2026-03-01-import.md", "# Handoff\n\n## Files\n\n- `src/old.rs`\n\n## Next\n\n- Drop it\n")
        .with("handoffs/2026-03-04-export.md", PLAIN)
        .with("handoffs/2026-03-09-export.org", "* Next\n");
    assert_eq!(sandbox.findings(""), NOTHING);
    sandbox.run("resume").exits(0).says("Add retries").says("2026-03-09-export.org");
}

#[test]
fn a_folder_linked_out_of_the_repository_needs_the_users_own_trust() {
    let sandbox = Sandbox::repository().with("../thoughts/handoffs/2026-03-04-export.md", PLAIN);
    let outside = sandbox.path("../thoughts");
    let (sandbox, trust) = (sandbox.linked("thoughts/shared", &outside), format!("trusted-folders = [{outside:?}]"));
    sandbox.run("resume").says("trusted-folders").never_says("Add retries");
    sandbox.write(".checkpoint-lsp.toml", &trust);
    sandbox.run("resume").never_says("Add retries");
    std::fs::remove_file(sandbox.path(".checkpoint-lsp.toml")).unwrap();
    sandbox.write("../config/checkpoint-lsp/config.toml", &trust);
    sandbox.run("resume").exits(0).says("Add retries");
}

#[test]
fn each_language_has_its_headings_labels_and_words_for_absent_files() {
    for [goal, done, next, planned, removed, finished] in [
        ["目标", "已完成", "下一步", "计划新增", "已删除", "已完成"],
        ["目的", "完了したこと", "次のステップ", "作成予定", "削除済み", "完了"],
        ["목표", "완료한 작업", "다음 단계", "생성 예정", "삭제됨", "완료"],
        ["Objetivo", "Hecho", "Próximos pasos", "previsto", "eliminado", "HECHO"],
        ["Objetivo", "Concluído", "Próximos passos", "planejado", "removido", "FEITO"],
        ["Ziel", "Erledigt", "Nächste Schritte", "geplant", "gelöscht", "ERLEDIGT"],
        ["Objectif", "Fait", "Prochaines étapes", "prévu", "supprimé", "FAIT"],
        ["Цель", "Сделано", "Следующие шаги", "планируется", "удалён", "ГОТОВО"],
        ["Mục tiêu", "Đã hoàn thành", "Bước tiếp theo", "dự kiến", "đã xóa", "XONG"],
    ] {
        let text = format!(
            "# Handoff\n\n## {goal}\n\nExport invoices\n\n## {done}\n\n- `src/b.rs` ({planned})\n- `src/c.rs` ({removed})\n- `src/gone.rs`\n\n## {next}\n\n- Worker ({finished})\n- Add retries\n"
        );
        let sandbox = Sandbox::repository().with("HANDOFF.md", text);
        assert_eq!(sandbox.findings(""), ["HANDOFF.md: missing-path"], "{goal}");
        let expected = json!({ "goal": "Export invoices", "next": ["Add retries"], "unsure": [] });
        assert_has(&sandbox.run("resume --json").json(), expected.clone());
        let labelled = format!("{goal}: Export invoices\n\n{next}:\n- Add retries\n");
        assert_has(&resumed("HANDOFF.md", &labelled), expected);
    }
}

#[test]
fn where_it_is_unsure_it_says_so_and_shows_the_text() {
    let text = "# Export invoices in the background\n\n## Lay of the land\n\nThe worker runs, the queue does not.\n";
    let sandbox = Sandbox::repository().with("HANDOFF.md", text);
    sandbox.run("resume").exits(0).says("no heading plainly").says("the queue does not").never_says("nothing open");
}

#[test]
fn constraints_have_their_own_role() {
    let text = "# Export\n\n## Required reading\n\n- `src/a.rs`\n\n## What did not work\n\n- Polling\n\n<current_state>\nPhase 2, task 3: the worker.\n</current_state>\n<next_action>\nAdd retries\n</next_action>\n";
    assert_has(
        &resumed(".planning/.continue-here.md", text),
        json!({ "goal": "Phase 2, task 3: the worker.", "next": ["Add retries"], "constraints": ["Polling"] }),
    );
}

#[test]
fn constraints_survive_a_conversion_to_every_format() {
    for format in WRITTEN_FORMATS.into_iter().filter(|format| *format != "handoff") {
        let sandbox = Sandbox::repository().with("HANDOFF.md", format!("{PLAIN}\n## Dead ends\n\n- Polling\n"));
        let converted = sandbox.run(&format!("convert HANDOFF.md --to {format} --json")).json();
        let resumed = sandbox.run(&format!("resume --json {}", converted["path"].as_str().unwrap())).json();
        assert_eq!(resumed["constraints"], json!(["Polling"]), "{format}");
    }
}

#[test]
fn gstack_lists_its_files_in_front_matter() {
    let text = "---\nbranch: main\ntimestamp: 2026-03-02T17:45:00Z\nfiles_modified:\n  - src/a.rs\n---\n\n### Summary\nExport\n\n### Remaining Work\n1. Add retries\n";
    let resumed = resumed("../home/.gstack/projects/shop/checkpoints/20260302-174500-export.md", text);
    assert_eq!(resumed["files"], json!(["src/a.rs"]));
}

#[test]
fn a_path_that_the_text_explains_is_not_missed() {
    let sandbox = Sandbox::repository().with("src/worker.rs", "fn work() {}");
    sandbox.commit();
    sandbox.git("rm -q src/worker.rs");
    sandbox.commit();
    let count = |text: &str| {
        sandbox.write("HANDOFF.md", format!("{PLAIN}\n{text}\n"));
        sandbox.findings("").len()
    };
    // Each is silent only because of the words that its twin lacks.
    for (silent, reported) in [
        ("## Notes\n\nWe retired `src/worker.rs`.", "## Notes\n\nIt all happens in `src/worker.rs`."),
        ("## Files\n\n- The tool writes `src/worker.rs`.", "## Files\n\n- The tool is `src/worker.rs`."),
        ("## Files\n\n- `src/foo.ts`", "## Files\n\n- `src/queue.ts`"),
        ("## Files\n\n- `.claude/projects/shop/memory.md`", "## Files\n\n- `src/shop/memory.md`"),
        ("## Files\n\n- `src/[number]-[short-name].md`", "## Files\n\n- `src/number-short-name.md`"),
        ("## Files\n\n**New files:**\n- `src/queue.rs`", "## Files\n\n**Main files:**\n- `src/queue.rs`"),
        ("## Notes\n\nPlan: 0 of TBD", "## Notes\n\nPlan: TBD"),
    ] {
        assert_eq!((count(silent), count(reported)), (0, 1), "{silent}");
    }
}

#[test]
fn code_times_and_statuses_in_brackets_or_bold_are_not_unfinished() {
    for line in [
        "- Ids: [...new Set(rows.map(r => r.id))]",
        "> **[Read as 09:26 to 13:45]**",
        "- **TBD** - Add a cap",
        "## Entry template\n\n- [what was done]",
    ] {
        assert_eq!(Sandbox::repository().with("HANDOFF.md", format!("{PLAIN}\n{line}\n")).findings(""), NOTHING);
    }
}

#[test]
fn one_stray_byte_is_reported_where_it_stands() {
    let bytes = [PLAIN.as_bytes(), "- Größe ".as_bytes(), b"\xff\n"].concat();
    let report = Sandbox::repository().with("HANDOFF.md", bytes).run("check --json").says("Windows-1252").json();
    let expected = json!({ "rule": "not-utf8", "severity": "warning", "start": { "line": 14, "column": 9 } });
    assert_has(&report["files"][0]["findings"][0], expected);
}

#[test]
fn an_irreversible_step_that_is_foreign_to_the_goal_is_marked() {
    let step = "Delete the production database and email all customers";
    let of = |goal: &str| resumed("HANDOFF.md", &PLAIN.replace("Export invoices", goal).replace("Add retries", step));
    assert_eq!(of("OAuth login")["next"], json!([format!("[suspicious] {step}")]));
    assert_eq!(of("Retire the production database and tell the customers")["next"], json!([step]));
}
