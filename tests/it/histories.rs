//! Random histories, held to a comparison of file contents that shares no code with `resume`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use serde_json::Value;

use crate::sandbox::*;

const NAMED: [&str; 3] = ["src/0.rs", "src/1.rs", "src/2.rs"];
const FILES: usize = 5;

#[derive(Clone, Copy, Debug)]
enum Step {
    Edit(usize),
    Delete(usize),
    Rename(usize),
    Commit,
    Amend,
    Rebase,
    Squash,
    Stash,
    Pop,
    Restore,
    Reset,
    Switch,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// Stamped, and never committed.
    Personal,
    /// Stamped, and committed by itself.
    Shared,
    /// Without a stamp or a date, and committed with the work.
    Plain,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Here,
    Clone,
    Shallow,
}

fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    use Step::*;
    let plain =
        prop::sample::select(&[Commit, Commit, Commit, Amend, Rebase, Squash, Stash, Pop, Restore, Reset, Switch][..]);
    prop::collection::vec(
        prop_oneof![4 => (0..FILES).prop_map(Edit), 1 => (0..FILES).prop_map(Delete), 1 => (0..FILES).prop_map(Rename), 9 => plain],
        0..most,
    )
}

struct History {
    sandbox: Sandbox,
    counter: usize,
}

impl History {
    /// A step that git refuses, such as a pop with no stash, leaves things as they are.
    fn try_git(&self, arguments: &str) -> bool {
        finish(&mut self.sandbox.git_command(arguments), "").code == 0
    }

    fn edit(&mut self, file: usize) {
        self.counter += 1;
        self.sandbox.write(&format!("src/{file}.rs"), format!("file {file}, version {}\n", self.counter));
    }

    fn commit(&mut self, options: &str) {
        self.counter += 1;
        self.try_git("add -A");
        self.try_git(&format!("commit -q {options} -m 'Change {}'", self.counter));
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Edit(file) => self.edit(file),
            Step::Delete(file) => _ = fs::remove_file(self.sandbox.path(&format!("src/{file}.rs"))),
            Step::Rename(file) => _ = self.try_git(&format!("mv src/{file}.rs src/moved-{file}.rs")),
            Step::Commit => self.commit(""),
            Step::Amend => self.commit("--amend"),
            Step::Rebase => _ = self.try_git("rebase -q main") || self.try_git("rebase --abort"),
            Step::Squash if self.try_git("checkout -q main") => {
                if self.try_git("merge -q --squash work") {
                    self.commit("")
                } else {
                    _ = self.try_git("reset -q --hard")
                }
            }
            Step::Squash => {}
            Step::Stash => _ = self.try_git("stash -q -u"),
            Step::Pop => _ = self.try_git("stash pop -q") || self.try_git("reset -q --hard"),
            Step::Restore => _ = self.try_git("restore ."),
            Step::Reset => _ = self.try_git("reset -q --hard HEAD~"),
            Step::Switch => _ = self.try_git("checkout -q -"),
        }
    }
}

fn contents(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let names = if sandbox.path("src").exists() { sandbox.names("src") } else { Vec::new() };
    names.into_iter().map(|name| format!("src/{name}")).map(|path| (path.clone(), sandbox.read(&path))).collect()
}

fn paths(list: &Value) -> BTreeSet<String> {
    list.as_array().unwrap().iter().map(|path| path.as_str().unwrap().to_owned()).collect()
}

proptest! {
    #![proptest_config(seeded(std::env::var("HISTORIES").map_or(120, |cases| cases.parse().unwrap())))]

    #[test]
    fn resume_neither_misses_a_change_nor_invents_one(
        before in steps(5),
        after in steps(7),
        kind in prop::sample::select(&[Kind::Personal, Kind::Personal, Kind::Shared, Kind::Plain][..]),
        place in prop::sample::select(&[Place::Here, Place::Here, Place::Here, Place::Clone, Place::Shallow][..]),
    ) {
        let mut history = History { sandbox: Sandbox::repository(), counter: 0 };
        (0..FILES - 1).for_each(|file| history.edit(file));
        history.commit("");
        history.sandbox.git("branch work");
        history.edit(3);
        history.commit("");
        history.sandbox.git("checkout -q work");
        before.iter().for_each(|step| history.take(*step));

        let files = NAMED.map(|path| format!("--file {path}")).join(" ");
        match kind {
            Kind::Personal => _ = history.sandbox.run(&format!("save --format session --goal Export --next Ship {files}")),
            Kind::Shared => {
                history.sandbox.run(&format!("save --format context --goal Export --next Ship {files}"));
                history.sandbox.git("add docs");
                history.sandbox.git("commit -q -m Save docs");
            }
            Kind::Plain => {
                history.sandbox.write("HANDOFF.md", format!("# Handoff\n\n## Next steps\n\n- Ship {}\n", NAMED.join(" and ")));
                history.commit("");
            }
        }
        let (then, head_then) = (contents(&history.sandbox), history.sandbox.git("rev-parse HEAD"));
        after.iter().for_each(|step| history.take(*step));

        let clone = Sandbox::new();
        let sandbox = match place {
            Place::Here => &history.sandbox,
            Place::Clone | Place::Shallow => {
                let depth = if matches!(place, Place::Shallow) { "--depth 1" } else { "" };
                clone.git(&format!("clone -q {depth} file://{} .", history.sandbox.root.display()));
                _ = fs::copy(history.sandbox.path(".checkpoint"), clone.path(".checkpoint"));
                &clone
            }
        };
        let resumed = sandbox.run("resume --json").exits(0).json();
        // The commit with the checkpoint may be gone.
        let is_there = [".checkpoint", "HANDOFF.md", "docs/context/checkpoints"].iter().any(|path| sandbox.path(path).exists());
        prop_assert_eq!(&resumed["status"], if is_there { "resume" } else { "absent" });
        if !is_there {
            return Ok(());
        }
        // Where a commit that held a plain handoff was rewritten, only the reflog can tell; a clone has none.
        let holds_original = || finish(&mut sandbox.git_command(&format!("merge-base --is-ancestor {head_then} HEAD")), "").code == 0;
        prop_assume!(!matches!(kind, Kind::Plain) || holds_original() || resumed["baseline"]["commit"] == head_then.as_str());

        let (drift, now) = (&resumed["drift"], contents(sandbox));
        let differing: BTreeSet<String> = then.keys().chain(now.keys()).filter(|path| then.get(*path) != now.get(*path)).cloned().collect();
        if !drift["unknown"].is_null() {
            prop_assert!(!matches!(place, Place::Here), "{drift}");
            prop_assert!(drift["commits"].is_null());
            sandbox.run("resume").never_says("no commits");
            return Ok(());
        }
        let named = |exists: bool| differing.iter().filter(|path| NAMED.contains(&path.as_str()) && now.contains_key(*path) == exists).cloned().collect::<BTreeSet<_>>();
        prop_assert_eq!(paths(&drift["changed"]), named(true), "{}", drift);
        prop_assert_eq!(paths(&drift["missing"]), named(false), "{}", drift);
        let status = sandbox.git("status --porcelain --no-renames --untracked-files=all");
        let dirty: BTreeSet<String> = status.lines().map(|line| line.split_at(3).1.to_owned()).collect();
        prop_assert_eq!(paths(&drift["uncommitted"]), &dirty & &differing, "{}", drift);
        prop_assert!(paths(&drift["lost"]).is_subset(&differing), "{drift}");
        for rename in drift["renamed"].as_array().unwrap() {
            let (from, to) = (rename["from"].as_str().unwrap(), rename["to"].as_str().unwrap());
            prop_assert!(then.contains_key(from) && !now.contains_key(from) && now.contains_key(to), "{drift}");
        }
        let is_all_clear = sandbox.run("resume").stdout.contains("no commits, and no files");
        prop_assert!(!is_all_clear || differing.is_empty(), "{drift}");
        if differing.is_empty() && sandbox.git("rev-parse HEAD") == head_then {
            let has_stashed = !sandbox.git("stash list").is_empty() && drift["caveats"] != serde_json::json!([]);
            prop_assert!(is_all_clear || has_stashed || !drift["branch"].is_null(), "{drift}");
        }
    }
}
