//! Other tools read and write the same files.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn a_session_checkpoint_has_only_its_four_sections() {
    let sandbox = Sandbox::new()
        .with(".checkpoint", session("Export").replace("## Notes", "## Decisions\n\n- Queue\n\n## Notes"));
    for _ in 0..2 {
        sandbox
            .pipe(
                "## Goal\n\nExport\n\n### Why\n\nSpeed\n\n## Risks\n\n### Big\n\nDisk\n",
                "save --from - --state Begun --debt Cap",
            )
            .exits(0);
    }
    sandbox.run("save --add --goal 'Export it'");
    let text = sandbox.read(".checkpoint");
    let headings: Vec<&str> = text.lines().filter(|line| line.starts_with("##")).collect();
    let mut nested = headings[1..headings.len() - 3].to_vec();
    nested.sort_unstable();
    assert_eq!(
        nested,
        ["### Current state", "### Debt", "### Decisions", "### Risks", "### Why", "#### Big"],
        "{text}"
    );
    assert_has(
        &sandbox.run("resume --json").json(),
        json!({ "goal_text": "Export it", "state": ["Begun"], "decisions": ["Queue"], "debt": ["Cap"], "findings": [] }),
    );
}

#[test]
fn under_tmux_each_side_follows_the_others_save() {
    let sandbox = Sandbox::repository();
    let in_pane = |arguments: &str| finish(sandbox.command(arguments).env("TMUX_PANE", "%1"), "");
    let saved = in_pane("save ours --format briefing --goal Ours --next Go").stdout;
    assert!(saved.starts_with(sandbox.read("../handoffs/.relay/noterm").trim()));
    sandbox.write("../handoffs/shop/2026-03-01-theirs/briefing.md", briefing("Theirs"));
    sandbox.write("../handoffs/.relay/noterm", sandbox.path("../handoffs/shop/2026-03-01-theirs").to_str().unwrap());
    in_pane("resume").says("Goal: Theirs");
}

#[test]
fn context_files_are_read_in_the_main_worktree_and_in_an_absolute_folder() {
    let sandbox = Sandbox::repository();
    sandbox.git("worktree add -q ../side");
    sandbox.run("save export --format context --goal Export --next Go");
    sandbox.run_in("../side", "resume").says("Goal: Export");
    sandbox.run_in("../side", "save export --format context --next Ship").says("/shop/docs/");

    let text = "---\ntype: checkpoint\n---\n\n## Goal\n\nElsewhere\n\n## Next Steps\n\n- Go\n";
    for folder in ["notes", "../notes"] {
        let sandbox = Sandbox::repository().with(&format!("{folder}/context/checkpoints/2026-03-01-a.md"), text);
        sandbox.write(".coding-friend/config.json", json!({ "docsDir": sandbox.path(folder) }).to_string());
        sandbox.run("resume").says("Goal: Elsewhere").says("(context");
    }
}

#[test]
fn latest_is_mended_after_a_merge_and_stays_one_line() {
    let sandbox = Sandbox::repository()
        .with(".ai/checkpoints/2026-03-01_09-00_export.md", timestamped("2026-03-01_09-00", "none", "None"))
        .with(".ai/checkpoints/LATEST.md", "2026-03-01_09-00_export.md\n");
    sandbox.commit();
    for branch in ["one", "two"] {
        sandbox.git(&format!("checkout -q -b {branch} main"));
        sandbox.run(&format!("save {branch} --goal Export --next Go"));
        sandbox.commit();
    }
    finish(&mut sandbox.git_command("merge one"), "").exits(1);
    sandbox.run("check --fix").says("Pointed LATEST.md").says("no findings");
    let latest = sandbox.read(".ai/checkpoints/LATEST.md");
    assert!(
        latest.ends_with("_two.md\n")
            && latest.lines().count() == 1
            && !sandbox.path(".ai/checkpoints/LATEST.md").is_symlink()
    );
}
