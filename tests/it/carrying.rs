//! `push` and `pull`, between two clones with a home folder each.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::*;

const TOKEN: &str = concat!("ghp_", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5");

fn named(sandbox: Sandbox, user: &str) -> Sandbox {
    sandbox.with("../home/.gitconfig", format!("[user]\nname = {user}\nemail = test@example.com\n"))
}

fn clone_of(laptop: &Sandbox, user: &str) -> Sandbox {
    let desk = named(Sandbox::new(), user);
    desk.git(&format!("clone -q {} .", laptop.path("../remote.git").display()));
    desk
}

pub fn two_clones() -> (Sandbox, Sandbox) {
    let laptop = named(Sandbox::new(), "Test")
        .with("a", "a\n")
        .with("b", "b\n")
        .with("d/a", "d\n")
        .with(".gitignore", "*.log\n");
    laptop.git("init -q -b main");
    laptop.commit();
    laptop.git("init -q --bare -b main ../remote.git");
    laptop.git("remote add origin ../remote.git");
    laptop.git("push -q -u origin main");
    let desk = clone_of(&laptop, "Test");
    (laptop, desk)
}

/// Its branch, commit, index, status, and each file with its mode.
fn state(clone: &Sandbox) -> BTreeMap<String, String> {
    let mut state: BTreeMap<String, String> =
        ["branch --show-current", "rev-parse HEAD", "ls-files -s", "status -s -uall", "stash list"]
            .map(|question| (question.to_owned(), clone.git(question)))
            .into();
    let walk = ignore::WalkBuilder::new(&clone.root)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    for entry in
        walk.flatten().filter(|entry| !entry.file_type().unwrap().is_dir() && entry.file_name() != ".checkpoint")
    {
        let content = match fs::read_link(entry.path()) {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) => format!(
                "{} {:?}",
                entry.metadata().unwrap().permissions().mode() & 0o100,
                fs::read(entry.path()).unwrap()
            ),
        };
        state.insert(entry.path().strip_prefix(&clone.root).unwrap().display().to_string(), content);
    }
    state
}

fn remote_holds(laptop: &Sandbox, text: &str) -> bool {
    let objects = laptop.git_command("-C ../remote.git cat-file --batch-all-objects --batch").output().unwrap();
    String::from_utf8_lossy(&objects.stdout).contains(text)
}

#[track_caller]
fn carry(from: &Sandbox, to: &Sandbox) -> Value {
    from.run("push origin --yes").exits(0);
    to.run("pull origin --json").exits(0).json()
}

#[track_caller]
fn assert_no_drift(clone: &Sandbox) {
    clone.run("resume").exits(0).says("Changed since: no commits, and no files");
}

fn work(clone: &Sandbox, steps: &[(u8, usize, u8)]) {
    // The intent to add a file that has gone since is not carried, so such steps come last.
    for name in clone.git("diff --name-only -z --no-renames --diff-filter=A").split_terminator('\0') {
        clone.git(&format!("reset -q -- ':(literal){name}'"));
    }
    let (intents, others): (Vec<&(u8, usize, u8)>, Vec<_>) = steps.iter().partition(|(kind, ..)| *kind == 7);
    for (kind, name, content) in others.into_iter().chain(intents) {
        let name = ["a", "b", "d/a", "d", "a/x", "new é*.txt", "-n"][*name];
        let path = clone.path(name);
        let clear = || {
            for place in path.ancestors().take_while(|place| *place != clone.root) {
                _ = fs::remove_file(place);
            }
            _ = fs::remove_dir_all(&path);
        };
        let git = |arguments: &str| _ = clone.git_command(arguments).arg(format!(":(literal){name}")).output();
        match kind {
            0..=2 => {
                clear();
                clone.write(name, [*content, b'\r', b'\n', 0xff]);
            }
            3 => clear(),
            4 | 5 => git("add -A --"),
            6 => git("rm -rq --cached --"),
            7 => git("add -N --"),
            8 if path.is_file() => fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap(),
            9 => {
                clear();
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::os::unix::fs::symlink("elsewhere", &path).unwrap();
            }
            10 => _ = clone.git("commit -q --allow-empty -m work"),
            _ => _ = clone.git_command(&format!("switch -qc topic{content}")).output(),
        }
    }
}

proptest! {
    #![proptest_config(seeded(std::env::var("TRIPS").map_or(16, |cases| cases.parse().unwrap())))]

    #[test]
    fn any_working_state_goes_there_and_back(legs in prop::collection::vec(prop::collection::vec((0u8..12, 0usize..7, 0u8..3), 1..9), 3)) {
        let (laptop, desk) = two_clones();
        for (steps, (from, to)) in legs.iter().zip([(&laptop, &desk), (&desk, &laptop), (&laptop, &desk)]) {
            work(from, steps);
            from.run("save retry --goal Retry --next Ship --test passed").exits(0);
            let sent = state(from);
            carry(from, to);
            prop_assert_eq!(&state(from), &sent);
            prop_assert_eq!(&state(to), &sent);
            prop_assert_eq!(to.read(".checkpoint"), from.read(".checkpoint"));
            assert_no_drift(to);
        }
    }

    #[test]
    fn a_pull_is_refused_whole_or_keeps_all_local_work(steps in prop::collection::vec(prop::collection::vec((0u8..10, 0usize..7, 0u8..3), 1..5), 2)) {
        let (laptop, desk) = two_clones();
        let clean = state(&desk);
        work(&laptop, &steps[0]);
        work(&desk, &steps[1]);
        laptop.run("save retry --goal Retry").exits(0);
        laptop.run("push origin --yes").exits(0);
        let (before, pulled) = (state(&desk), desk.run("pull origin --json"));
        let after = state(&desk);
        if pulled.code != 0 {
            prop_assert_eq!(&pulled.json()["status"], "conflict");
            prop_assert_eq!(&after, &before);
        }
        for (name, content) in before.iter().filter(|(name, content)| !name.contains(" -") && clean.get(*name) != Some(content)) {
            prop_assert_eq!(after.get(name), Some(content));
        }
    }
}

#[test]
fn every_format_arrives_without_drift_and_comes_back() {
    for (format, is_ignored) in WRITTEN_FORMATS.iter().flat_map(|format| [(format, false), (format, true)]) {
        let (laptop, desk) = two_clones();
        if is_ignored {
            laptop.write(".gitignore", "*.md\n");
        }
        laptop.git("switch -qc retry");
        laptop.commit();
        laptop.write("src/retry.py", "one");
        laptop.run(&format!(
            "save retry --format {format} --goal Retry --state Half --next One --next Two --file src/retry.py"
        ));
        assert_has(
            &carry(&laptop, &desk),
            json!({ "status": "pulled", "ref": "refs/checkpoints/test/retry", "commits": 1 }),
        );
        desk.run("resume --full").says("Two").never_says(&laptop.path("src").display().to_string());
        assert_no_drift(&desk);

        desk.write("src/retry.py", "two");
        desk.run("save retry --done One --next Three");
        assert_has(&carry(&desk, &laptop), json!({ "set_aside": null, "warnings": [] }));
        assert_eq!(laptop.run("resume --json").json()["next"], json!(["Two", "Three"]), "{format}");
        assert_eq!(laptop.read("src/retry.py"), "two");
        assert_no_drift(&laptop);
    }
}

#[test]
fn what_changed_after_the_save_is_drift_there_too() {
    let (laptop, desk) = two_clones();
    laptop.write("a", "saved");
    laptop.write("HANDOFF.md", "# Retry\n\n## Next steps\n\n- Finish `d/a`\n");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    laptop.write("d/a", "later");
    carry(&laptop, &desk);
    assert_has(&desk.run("resume --json").json()["drift"], json!({ "files": 1, "changed": ["d/a"], "unknown": null }));
}

#[test]
fn nothing_goes_unagreed_and_nothing_private_goes() {
    let (laptop, desk) = two_clones();
    laptop.run("push origin --yes --json").exits(1).says("absent");
    laptop.write("debug.log", "ignored words");
    laptop.write("new.py", "");
    laptop.run("save retry --goal Retry --note 'my salary'").exits(0);
    laptop.write(".checkpoint", laptop.read(".checkpoint") + "\n## Notes: the landlord\n\nrent\n");
    laptop.write(".git/info/exclude", "");
    laptop.run("push origin").exits(1).says("new.py").says("without its Notes").says("--yes");
    assert_has(
        &laptop.run("push origin --json").exits(1).json(),
        json!({ "status": "not_agreed", "files": ["new.py"] }),
    );
    desk.run("pull origin --json").exits(1).says("absent");

    carry(&laptop, &desk);
    assert!(remote_holds(&laptop, "Retry"));
    assert!(!["ignored words", "salary", "landlord", "rent\n"].iter().any(|text| remote_holds(&laptop, text)));
    assert_eq!(
        laptop.git("-C ../remote.git for-each-ref --format=%(refname)"),
        "refs/checkpoints/test/retry\nrefs/heads/main"
    );

    desk.run("save retry --next Ship --note 'desk only'").exits(0);
    carry(&desk, &laptop);
    laptop.run("resume --full").says("Ship").says("my salary").says("landlord").never_says("desk only");
    laptop.run("push origin --yes --notes").exits(0);
    desk.run("pull origin").exits(0);
    desk.run("resume --full").says("my salary").says("desk only");
}

#[test]
fn a_credential_or_too_much_stops_it_until_that_is_left_behind() {
    let (laptop, desk) = two_clones();
    laptop.write("fixture.py", format!("token = '{TOKEN}x'\n"));
    laptop.commit();
    laptop.write("fixture.py", format!("token = '{TOKEN}x'\nmore\n"));
    laptop.write("config/staged.env", format!("KEY={TOKEN}\n"));
    laptop.git("add config");
    laptop.write("config/staged.env", "KEY=\n");
    fs::File::create(laptop.path("dump.bin")).unwrap().set_len(51 << 20).unwrap();
    laptop.run("save retry --goal Retry").exits(0);
    laptop.run("push origin --yes").exits(2).says("dump.bin").says("--exclude");
    laptop
        .run("push origin --yes --exclude '*.bin'")
        .exits(2)
        .says("config/staged.env")
        .never_says("fixture")
        .never_says(TOKEN);
    laptop.run("push origin --yes --exclude '*.bin' --exclude config/").exits(0);
    assert!(!remote_holds(&laptop, &format!("KEY={TOKEN}")));
    desk.run("pull origin").exits(0).says("left behind").says("dump.bin");
    assert_no_drift(&desk);

    // What the desk leaves behind, the laptop keeps.
    desk.run("push origin --yes --exclude fixture.py").exits(0);
    laptop.run("pull origin").exits(0);
    assert!(laptop.read("fixture.py").contains("more") && laptop.path("dump.bin").exists());
    desk.write(".checkpoint", desk.read(".checkpoint").replace("Retry\n", &format!("Retry with {TOKEN}\n")));
    desk.run("push origin --yes").exits(2).says(".checkpoint").never_says(TOKEN);
}

#[test]
fn a_version_that_was_not_pulled_is_neither_replaced_nor_deleted() {
    let (laptop, desk) = two_clones();
    laptop.write("a", "laptop");
    laptop.run("save retry --goal Retry").exits(0);
    laptop.run("push origin --yes").exits(0);
    desk.run("pull origin --checkpoint-only").exits(0);
    assert_eq!(desk.read("a"), "a\n");
    desk.run("resume").says("Retry").says("never committed");
    desk.run("push origin --yes --json").exits(1).says("conflict");
    desk.run("push origin --delete").exits(1).says("not pulled");
    desk.run("pull origin").exits(0);
    assert_no_drift(&desk);
    desk.run("close").exits(0);
    desk.run("push origin retry --delete").exits(0);
    laptop.run("pull origin").exits(1).says("no task");
}

#[test]
fn local_work_and_a_diverged_branch_stop_a_pull_and_the_advice_works() {
    let (laptop, desk) = two_clones();
    laptop.commit();
    laptop.write("a", "laptop");
    laptop.write("run.log", "forced");
    laptop.git("add -f run.log");
    laptop.run("save retry --goal Retry").exits(0);
    laptop.run("push origin --yes").exits(0);
    desk.write("d/a", "committed");
    desk.commit();
    desk.write("a", "desk");
    desk.write("run.log", "ignored, and the desk's");
    let before = state(&desk);
    desk.run("pull origin").exits(1).says("diverged").says("git branch --move");
    assert_eq!(state(&desk), before);
    desk.git("branch --move mine");
    assert_has(
        &desk.run("pull origin --json").exits(1).json(),
        json!({ "status": "conflict", "files": ["a", "run.log"] }),
    );
    assert!(!desk.path(".checkpoint").exists());
    desk.git("stash -q --all");
    desk.write("b", "unrelated");
    desk.run("pull origin").exits(0).says("stays, in b");
    assert_eq!(
        [desk.read("a"), desk.read("b"), desk.git("rev-parse --abbrev-ref @{u}")],
        ["laptop", "unrelated", "origin/main"]
    );
}

#[test]
fn open_tasks_are_set_aside_and_several_are_listed() {
    let (laptop, desk) = two_clones();
    for topic in ["retry", "pause"] {
        laptop.run(&format!("save {topic} --goal {topic} --next Begin")).exits(0);
    }
    desk.run("save own --goal Own --next Mine").exits(0);
    for destination in ["origin", &laptop.path("../tasks.bundle").display().to_string()] {
        laptop.run(&format!("push {destination} retry --yes")).exits(0);
        laptop.run(&format!("push {destination} --yes")).exits(0);
        let listed = desk.run(&format!("pull {destination} --json")).exits(1).json();
        assert_has(&listed, json!({ "status": "ambiguous", "candidates": ["test/pause", "test/retry"] }));
    }
    desk.run("pull origin Retry").exits(0).says("Set aside, and still open: own");
    desk.run("save retry --next 'From the desk'").exits(0);
    desk.run("pull origin retry").exits(0);
    desk.run("resume").says("From the desk");
    desk.run("push origin --yes").exits(0);

    laptop.run("save retry --next 'From the laptop'").exits(0);
    laptop.run("pull origin retry").exits(0).says("now the task retry-local");
    laptop.run("restore pause --list").exits(0).says("pause.md");
    for (topic, step) in [("retry", "From the desk"), ("retry-local", "From the laptop"), ("pause", "Begin")] {
        laptop.run(&format!("resume {topic}")).exits(0).says(step);
    }
}

#[test]
fn a_task_goes_to_a_colleague_and_back_and_into_a_worktree() {
    let (laptop, _) = two_clones();
    let colleague = clone_of(&laptop, "Other Tester");
    laptop.git("worktree add -q -b retry ../retry");
    laptop.write("../retry/a", "one");
    laptop.run_in("../retry", "save retry --goal Retry").exits(0);
    laptop.run_in("../retry", "push origin --yes").exits(0);
    colleague.run("pull origin").exits(0);
    colleague.write("a", "two");
    colleague.run("save --next Review").exits(0);
    colleague.run("push origin --yes --json").says("refs/checkpoints/other-tester/retry");
    laptop.run("pull origin").exits(1).says("Pull there");
    laptop.run_in("../retry", "pull origin").exits(0);
    assert_eq!(laptop.read("../retry/a"), "two");
    laptop.run_in("../retry", "resume").says("Review").says("no commits, and no files");
    laptop.run_in("../retry", "push origin --delete").exits(0).says("Deleted test/retry");
    laptop.run_in("../retry", "push origin --delete").exits(1).says("another user's");
    laptop.run("push origin other-tester/retry --delete").exits(0);
}

#[test]
fn a_remote_that_refuses_or_is_not_there_and_a_dirty_submodule_are_named() {
    let (laptop, _) = two_clones();
    laptop.run("save retry --goal Retry").exits(0);
    laptop.run("push ../nowhere.git --yes").exits(2).says("nowhere.git");
    laptop.run("pull ../nowhere.bundle").exits(2).says("nowhere.bundle");
    laptop.write("../notes.bundle", "no bundle");
    laptop.run("push ../notes.bundle --yes").exits(2);
    assert_eq!(laptop.read("../notes.bundle"), "no bundle");
    laptop.script("../remote.git/hooks/pre-receive", "echo only branches here; exit 1");
    laptop.run("push origin --yes").exits(2).says("only branches here");
    laptop.git("-c protocol.file.allow=always submodule -q add ./../remote.git lib");
    laptop.commit();
    laptop.write("lib/a", "changed");
    laptop.run("push ../task.bundle --yes").exits(2).says("submodule").says("lib");
    laptop.run("push ../task.bundle --yes --exclude lib").exits(0);
}

#[test]
fn a_filtered_file_goes_in_its_stored_form_and_a_failing_filter_changes_nothing() {
    let (laptop, desk) = two_clones();
    for clone in [&laptop, &desk] {
        clone.git("config filter.hide.clean 'tr a-z n-za-m'");
        clone.git("config filter.hide.required true");
    }
    laptop.git("config filter.hide.smudge 'tr a-z n-za-m'");
    laptop.write(".gitattributes", "*.md filter=hide\nz.txt filter=hide\n");
    laptop.write("z.txt", "plain words");
    laptop.run("save retry --format handoff --goal 'secret merger'").exits(0);
    laptop.run("push origin --yes").exits(0);
    assert!(!remote_holds(&laptop, "plain words") && !remote_holds(&laptop, "merger"));
    laptop.write(".git/info/attributes", "z.txt filter=git-crypt\n");
    laptop.run("push origin --yes").exits(2).says("z.txt").says("Unlock");
    laptop.write(".git/info/attributes", "");
    desk.git("config filter.hide.smudge false");
    let before = state(&desk);
    desk.run("pull origin").exits(2).says("hide");
    assert_eq!(state(&desk), before);
    desk.git("config filter.hide.smudge 'tr a-z n-za-m'");
    desk.run("pull origin").exits(0);
    assert_eq!(state(&desk), state(&laptop));
}

#[test]
fn a_pull_that_is_killed_at_any_step_is_finished_by_the_next() {
    let real = which::which("git").unwrap();
    for step in ["read-tree -m", "--index-info", "update-ref -m", "symbolic-ref -m", "--refresh", "--create-reflog"] {
        let (laptop, desk) = two_clones();
        laptop.git("switch -qc retry");
        laptop.write("b", "committed");
        laptop.commit();
        work(&laptop, &[(0, 0, 1), (4, 0, 0), (0, 0, 2), (3, 2, 0), (0, 5, 0)]);
        laptop.run("save retry --goal Retry").exits(0);
        laptop.run("push origin --yes").exits(0);
        desk.run("save own --goal Own").exits(0);
        let kill = format!(
            "case \"$GIT_INDEX_FILE $*\" in *'{step}'*) [ -n \"$GIT_INDEX_FILE\" -a '{step}' = --index-info ] || {{ kill -9 $PPID; exit; }};; esac"
        );
        finish(&mut desk.command_with_git(&format!("{kill}\nexec {} \"$@\"", real.display()), "pull origin"), "")
            .exits(-1);
        desk.run("pull origin").exits(0);
        assert_eq!(state(&desk), state(&laptop), "{step}");
        desk.run("resume own").exits(0).says("Own");
    }
}

#[test]
fn a_label_chooses_no_place_outside_the_worktree() {
    let (laptop, desk) = two_clones();
    laptop.write(".gitignore", "*.md\n");
    laptop.run("save retry --format handoff --goal Retry").exits(0);
    std::os::unix::fs::symlink("..", laptop.path("handoffs")).unwrap();
    laptop.run("push origin --yes").exits(0);
    let sent = "refs/checkpoint-lsp/carried/test/retry";
    for (key, value) in [
        ("path", "../HANDOFF.md"),
        ("path", ".git/HANDOFF.md"),
        ("path", "b"),
        ("branch", "--help"),
        ("path", "handoffs/HANDOFF.md"),
    ] {
        let mut label: Value = serde_json::from_str(&laptop.git(&format!("show {sent}:task.json"))).unwrap();
        label[key] = json!(value);
        let id = |arguments: &str, input: String| {
            finish(&mut laptop.git_command(arguments), input).exits(0).stdout.trim().to_owned()
        };
        let (label, text) =
            (id("hash-object -w --stdin", label.to_string()), laptop.git(&format!("rev-parse {sent}:checkpoint")));
        let tree = id("mktree", format!("100644 blob {label}\ttask.json\n100644 blob {text}\tcheckpoint\n"));
        let commit = laptop.git(&format!("commit-tree -m x -p {sent}^ {tree}"));
        laptop.git(&format!("push -qf origin {commit}:refs/checkpoints/test/retry"));
        desk.run("pull origin").exits(2);
        assert!(
            !desk.path("../HANDOFF.md").exists() && !desk.path(".git/HANDOFF.md").exists() && desk.read("b") == "b\n"
        );
    }
}

#[test]
fn work_outside_a_sparse_cone_arrives_and_returns() {
    let (laptop, desk) = two_clones();
    desk.git("sparse-checkout set src");
    for name in ["d/a", "e/staged", "e/new"] {
        laptop.write(name, "outside");
    }
    laptop.git("add e/staged");
    laptop.run("save retry --goal Retry --file d/a").exits(0);
    let sent = state(&laptop);
    carry(&laptop, &desk);
    assert_eq!(state(&desk), sent);
    assert_no_drift(&desk);
    carry(&desk, &laptop);
    assert_eq!(state(&laptop), sent);
}

#[test]
fn the_pulled_task_is_current_until_another_is_saved() {
    for format in ["session", "context", "briefing"] {
        let (laptop, desk) = two_clones();
        laptop.run(&format!("save retry --format {format} --goal Retry")).exits(0);
        desk.run(&format!("save own --format {format} --goal Own")).exits(0);
        carry(&laptop, &desk);
        assert_eq!(desk.run("resume --json").exits(0).json()["goal"], "Retry", "{format}");
        std::thread::sleep(std::time::Duration::from_millis(1100));
        desk.run("save own --next Mine").exits(0);
        let resumed = desk.run("resume --json").json();
        // Topics of `context` are all equal.
        assert!(resumed["goal"] == "Own" || (format == "context" && resumed["status"] == "ambiguous"), "{resumed}");
    }
}

#[test]
fn what_the_sender_has_rewritten_undone_or_converted_follows_and_is_told() {
    let (laptop, desk) = two_clones();
    laptop.commit();
    laptop.write("new", "tried");
    laptop.run("save retry --goal Retry").exits(0);
    carry(&laptop, &desk);
    desk.git("commit -q --allow-empty --amend -m reworded");
    desk.git("clean -qf");
    desk.run("save retry --format handoff --next Ship").exits(0);
    desk.run("push origin --yes").exits(0);
    laptop.run("pull origin").exits(0).says("has rewritten the branch").says("earlier work in new");
    assert_eq!(state(&laptop), state(&desk));
    laptop.run("resume retry").exits(0).says("Ship");
}

#[test]
fn a_task_stays_one_through_a_reworded_goal_and_a_pull_of_its_text() {
    let (laptop, desk) = two_clones();
    laptop.write("HANDOFF.md", "## Goal\n\nFix login\n\n## Next steps\n\n- Begin\n");
    carry(&laptop, &desk);
    desk.write("HANDOFF.md", desk.read("HANDOFF.md").replace("login", "login and logout"));
    assert_eq!(carry(&desk, &laptop)["ref"], "refs/checkpoints/test/fix-login");

    laptop.run("save retry --format session --goal Retry --note salary").exits(0);
    laptop.write(".checkpoint.bak", laptop.read(".checkpoint"));
    laptop.run("push origin retry --yes").exits(0);
    assert!(!remote_holds(&laptop, "salary"));
    desk.run("pull origin retry --checkpoint-only").exits(0);
    laptop.run("save retry --next Ship").exits(0);
    laptop.run("push origin retry --yes").exits(0);
    desk.run("pull origin retry").exits(0).never_says("retry-local");

    laptop.git("switch -qc other");
    laptop.run("save other --goal Other").exits(0);
    laptop.run("push origin retry --yes").exits(2).says("its work is on the branch main");
    laptop.run("save retry --next More").exits(0).says("set aside on the branch main");
}

#[test]
fn git_need_not_know_its_user() {
    let (laptop, desk) = two_clones();
    for clone in [&laptop, &desk] {
        clone.write("../home/.gitconfig", "[user]\nuseConfigOnly = true\n");
    }
    laptop.run("save retry --goal Retry").exits(0);
    assert_eq!(carry(&laptop, &desk)["ref"], "refs/checkpoints/user/retry");
}

#[test]
fn a_bundle_of_branches_is_not_replaced() {
    let (laptop, _) = two_clones();
    laptop.run("save --goal Export --next Ship");
    for refs in ["--all", "HEAD"] {
        laptop.git(&format!("bundle create -q ../all.bundle {refs}"));
        let before = fs::read(laptop.path("../all.bundle")).unwrap();
        laptop.run("push ../all.bundle --yes").exits(2).says("holds more than tasks");
        assert_eq!(fs::read(laptop.path("../all.bundle")).unwrap(), before);
    }
}

#[test]
fn another_worktrees_task_of_the_same_topic_is_not_replaced() {
    for (first, second, goal) in
        [("main", "-b side", "Import"), ("main", "-b side", "Export"), ("--detach", "--detach", "Import")]
    {
        let (laptop, _) = two_clones();
        laptop.git(&format!("switch -q {first}"));
        laptop.git(&format!("worktree add -q ../side {second}"));
        laptop.run("save wip --goal Export --next Ship");
        laptop.run("push origin --yes").exits(0);
        laptop.run_in("../side", &format!("save wip --goal {goal} --next Read")).exits(0);
        laptop.run_in("../side", "push origin --yes").exits(2).says("another task has gone under the topic wip");
        laptop.run("push origin --yes").exits(0);
        laptop.run("close");
        laptop.run_in("../side", "push origin --yes").exits(0);
    }
}

#[test]
fn another_task_in_the_file_that_arrives_is_set_aside() {
    for format in ["handoff", "gsd"] {
        let (laptop, desk) = two_clones();
        laptop.run(&format!("save export --format {format} --goal Export --next Ship"));
        desk.run(&format!("save import --format {format} --goal Import --next Read"));
        assert_eq!(carry(&laptop, &desk)["set_aside"]["topic"], "import", "{format}");
        assert_eq!(desk.path("HANDOFF-import.md").exists(), format == "handoff");
        assert_eq!(desk.run("resume --json").json()["goal"], "Export");
        assert_has(&desk.run("resume import --json").json(), json!({ "goal": "Import", "next": ["Read"] }));
    }
}

#[test]
fn in_a_series_neither_clones_save_buries_the_others() {
    for (format, flags) in [("humanlayer", ""), ("softaworks", ""), ("softaworks", "--checkpoint-only")] {
        let (laptop, desk) = two_clones();
        laptop.run(&format!("save one --format {format} --goal One --next Shared"));
        carry(&laptop, &desk);
        desk.run("save --next Desk");
        assert_eq!(carry(&desk, &laptop)["set_aside"], Value::Null);
        desk.run("save --next Later");
        desk.run("push origin --yes").exits(0);
        // Files of the same second have the same name, and a quick save is dated ahead.
        std::thread::sleep(std::time::Duration::from_secs(3));
        laptop.run("save --next Laptop");
        laptop.run("save --next Again");
        laptop.run(&format!("pull origin {flags}")).exits(0).says("both clones have changed the checkpoint");
        assert_eq!(laptop.run("resume one --json").json()["next"], json!(["Shared", "Desk", "Later"]));
        assert_eq!(laptop.run("resume one-local --json").json()["next"], json!(["Shared", "Desk", "Laptop", "Again"]));
    }
}

#[test]
fn an_earlier_bundle_is_left_behind() {
    let (laptop, _) = two_clones();
    laptop.run("save one --goal One --next Go --note SALARY");
    laptop.run("push mine.bundle --notes --yes").exits(0);
    laptop.write("fonts.bundle", "no bundle of git's");
    let pushed = laptop.run("push origin --yes --json").json();
    assert_has(&pushed, json!({ "files": ["fonts.bundle"], "left_behind": ["mine.bundle"] }));
}

#[test]
fn a_file_that_git_no_longer_tracks_and_ignores_stays_at_home() {
    let (laptop, desk) = two_clones();
    laptop.git("rm -q --cached a");
    laptop.write(".gitignore", "/a\n");
    laptop.write("a", "Only on the laptop");
    laptop.run("save retry --goal Retry --next One").exits(0);
    carry(&laptop, &desk);
    assert!(!remote_holds(&laptop, "Only on the laptop"));
    assert_eq!(desk.git("status -s"), laptop.git("status -s"));
    desk.write("b", "From the desk");
    carry(&desk, &laptop);
    assert_eq!((laptop.read("a"), laptop.read("b")), ("Only on the laptop".into(), "From the desk".into()));
}

#[test]
fn what_was_pushed_is_no_conflict_after_a_later_push_elsewhere() {
    let (laptop, desk) = two_clones();
    laptop.write("a", "From the laptop");
    laptop.run("save retry --goal Retry --next One").exits(0);
    carry(&laptop, &desk);
    laptop.write("b", "Later");
    laptop.run("push ../spare.bundle --yes").exits(0);
    desk.write("a", "From the desk");
    desk.run("save --next Two").exits(0);
    carry(&desk, &laptop);
    assert_eq!((laptop.read("a"), laptop.read("b")), ("From the desk".into(), "Later".into()));
    assert_has(&laptop.run("resume --json").json(), json!({ "next": ["One", "Two"], "candidates": [] }));
}

#[test]
fn a_history_that_git_ignores_goes_on_after_a_pull() {
    let (laptop, desk) = two_clones();
    laptop.write(".gitignore", ".ai\n");
    laptop.run("save retry --format timestamped --goal Retry --next One").exits(0);
    laptop.run("save --next Two").exits(0);
    laptop.run("save --next Three").exits(0);
    carry(&laptop, &desk);
    desk.run("save --next Four").exits(0);
    carry(&desk, &laptop);
    for clone in [laptop, desk] {
        assert_eq!(clone.run("resume --json").json()["next"], json!(["One", "Two", "Three", "Four"]));
    }
}
