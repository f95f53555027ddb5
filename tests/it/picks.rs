//! Which checkpoint `resume` takes when none is named.

use crate::sandbox::*;

const START: &str = r#"{"hook_event_name": "SessionStart"}"#;

fn handoff(goal: &str, date: &str) -> String {
    format!("# Handoff\n\nDate: {date}\n\n## Goal\n\n{goal}\n\n## Next steps\n\n- Ship\n")
}

fn repository_at(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/a.rs"), folder);
    for command in ["init -q -b main", "add -A", "commit -q -m Begin"] {
        sandbox.git(&format!("-C {folder} {command}"));
    }
}

#[test]
fn what_is_no_live_work_never_wins_and_is_named() {
    for (path, text, why) in [
        ("docs/archive/HANDOFF.md", handoff("Other", "2026-04-01"), "archived"),
        ("HANDOFF.md", handoff("Other", "2099-01-01"), "dated in the future"),
        ("HANDOFF.md", handoff("Other", "2026-04-01\nStatus: Complete ✅"), "finished"),
        ("HANDOFF.md", handoff("Other", "2026-04-01").replace("- Ship", "- [x] Ship"), "finished"),
    ] {
        let sandbox = Sandbox::new().with(".checkpoint", session("Live")).with(path, text);
        sandbox
            .run("resume")
            .says("Goal: Live")
            .says(&format!("a newer one is {why}"))
            .says(&format!("Also found: {path}"));
    }
    for format in FORMATS {
        let sandbox = Sandbox::new().with("HANDOFF.md", handoff("Live", "2026-03-01"));
        sandbox.run(&format!("save --draft --format {format}"));
        sandbox.run("resume").says("Goal: Live").says("an untouched draft");
    }
}

#[test]
fn a_series_is_not_buried_by_a_draft_nor_revived_after_its_end() {
    let sandbox = Sandbox::new().with_history(&[("2026-03-01_09-00", "None")]);
    sandbox.run("save --draft");
    sandbox.run("resume").says("Goal: Export on 2026-03-01");
    sandbox.run("save billing --goal Billing --status COMPLETED");
    sandbox.run("resume").says("Goal: Export on 2026-03-01");
    sandbox.run("save export --goal 'All done' --status COMPLETED");
    sandbox.run("resume").says("Goal: All done").says("it is finished");
}

#[test]
fn the_nearest_folder_wins_unless_it_was_left_behind() {
    let sandbox = Sandbox::repository()
        .with("apps/a/docs/HANDOFF.md", handoff("In a", "2026-03-01"))
        .with("apps/b/HANDOFF.md", handoff("In b", "2026-03-09"))
        .with("HANDOFF.md", handoff("On top", "2026-03-05"))
        .with("web/.checkpoint", session("In web"));
    sandbox.run_in("apps/a", "resume").says("Goal: In a").says("apps/b/HANDOFF.md");
    sandbox.run_in("src", "resume").says("Goal: On top");
    sandbox.run_in("web", "resume").says("Goal: In web").says("shop/HANDOFF.md");
    sandbox.run("save --goal Today --next Go");
    sandbox.run_in("web", "resume").says("Goal: Today").says("Also found: .checkpoint");
}

#[test]
fn repositories_of_one_name_keep_their_briefings_apart() {
    let sandbox = Sandbox::new();
    for folder in ["app", "other/app"] {
        repository_at(&sandbox, folder);
    }
    sandbox.run_in("app", "save export --format briefing --goal First --next Go --decision Queue --plan None");
    assert_eq!(sandbox.run_in("other/app", "resume --json").json()["status"], "absent");
    sandbox.run_in("other/app", "save export --format briefing --goal Second --next Go");
    sandbox.run_in("other/app", "resume").says("Goal: Second").never_says("Queue");
    sandbox.run_in("app", "resume").says("Goal: First");
    assert_eq!(each(&sandbox.run_in("app", "list --json").json()["checkpoints"], "goal"), ["First"]);

    sandbox.git("clone -q app copy/app");
    sandbox.run_in("copy/app", "resume").says("Goal: First");

    let theirs = briefing("Third")
        .replace("<files/>", &format!("<files>\n- {}\n</files>", sandbox.path("other/app/a.rs").display()));
    sandbox.write("../handoffs/app/2026-03-01-third/briefing.md", theirs);
    sandbox.run_in("app", "resume").says("Goal: First").never_says("third");
    sandbox.run_in("other/app", "resume").says("third");
}

#[test]
fn worktrees_of_a_bare_repository_are_one_project_and_each_resumes_its_own() {
    let sandbox = Sandbox::new();
    repository_at(&sandbox, "source");
    sandbox.git("clone -q --bare source proj/.bare");
    for arguments in ["../main main", "../auth -b auth", "../billing -b billing"] {
        sandbox.git(&format!("-C proj/.bare worktree add -q {arguments}"));
    }
    sandbox.write("../handoffs/main/2026-03-01-old/briefing.md", briefing("Stored before"));
    sandbox.run_in("proj/main", "resume").says("Goal: Stored before");
    for name in ["auth", "billing"] {
        sandbox
            .run_in(&format!("proj/{name}"), &format!("save wip --format briefing --goal {name} --next Go"))
            .says("/handoffs/proj/");
    }
    sandbox.run_in("proj/auth", "resume").says("Goal: auth").says("from another worktree");
    sandbox.run_in("proj/billing", "resume").says("Goal: billing");
    sandbox.write("proj/.git", "gitdir: ./.bare");
    sandbox.run_in("proj", "resume").says("unknown, since").never_says(".bare/");
}

#[test]
fn gstack_files_are_found_by_the_origin() {
    let text = |goal: &str| {
        format!(
            "---\nbranch: main\ntimestamp: 2026-03-02T17:45:00Z\n---\n\n## Summary\n\n{goal}\n\n## Remaining Work\n\n- Ship\n"
        )
    };
    let sandbox = Sandbox::named("api")
        .with("../home/.gstack/projects/other-billing-api/checkpoints/20260302-174500-a.md", text("Theirs"));
    sandbox.git("init -q -b main");
    sandbox.git("remote add origin git@example.com:acme/backend.git");
    assert_eq!(sandbox.run("resume --json").json()["status"], "absent");
    sandbox.write("../state/gstack/projects/acme-backend/checkpoints/20260302-174500-a.md", text("Ours"));
    finish(sandbox.command("resume").env("GSTACK_HOME", sandbox.path("../state/gstack")), "")
        .says("Goal: Ours")
        .never_says("another project");
}

#[test]
fn a_submodule_knows_of_the_repository_around_it() {
    let sandbox = Sandbox::repository();
    repository_at(&sandbox, "../library");
    sandbox.git("-c protocol.file.allow=always submodule add -q ../library lib");
    sandbox.commit();
    sandbox.run("save --goal Outer --next Go");
    sandbox.run_in("lib", "resume").says("Goal: Outer").says("around this submodule").says("no commits");
    sandbox.write("lib/HANDOFF.md", handoff("Inner", "2026-03-01"));
    sandbox.run_in("lib", "resume").says("Goal: Inner").says("shop/.checkpoint");
}

#[test]
fn a_pointer_to_another_project_is_followed_and_called_that() {
    let sandbox = Sandbox::repository();
    repository_at(&sandbox, "../billing");
    let in_pane = |folder: &str, arguments: &str, input: &str| {
        finish(sandbox.command(arguments).current_dir(sandbox.path(folder)).env("TMUX_PANE", "%1"), input)
    };
    in_pane("../billing", "save --format briefing --goal Invoices --next Go", "");
    in_pane(".", "resume", "").says("Goal: Invoices").says("another project, billing").never_says("no commits");
    in_pane(".", "hook", START).says("another project, billing").never_says("This project");
}
