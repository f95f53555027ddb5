//! Random work by three sessions, on branches and in a worktree, against a plain model of the tasks.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::mcp::Mcp;
use crate::sandbox::*;

const FOLDERS: [&str; 2] = ["", "../w"];

#[derive(Clone, Debug)]
enum Action {
    Begin { has_topic: bool },
    AddToOwn,
    AddByTopic(Index),
    Resume(Index),
    CloseOwn,
    SwitchBranch,
    RemakeWorktree,
}

#[derive(Clone, Debug)]
struct Turn {
    session: usize,
    folder: &'static str,
    is_through_mcp: bool,
    action: Action,
}

fn turn() -> impl Strategy<Value = Turn> {
    let action = prop_oneof![
        4 => any::<bool>().prop_map(|has_topic| Action::Begin { has_topic }),
        4 => Just(Action::AddToOwn),
        2 => any::<Index>().prop_map(Action::AddByTopic),
        2 => any::<Index>().prop_map(Action::Resume),
        1 => Just(Action::CloseOwn),
        1 => Just(Action::SwitchBranch),
        1 => Just(Action::RemakeWorktree),
    ];
    (0..3_usize, select(&FOLDERS[..]), any::<bool>(), action)
        .prop_map(|(session, folder, is_through_mcp, action)| Turn { session, folder, is_through_mcp, action })
}

struct Task {
    folder: &'static str,
    steps: Vec<String>,
}

struct World {
    sandbox: Sandbox,
    format: &'static str,
    /// The open ones by topic, which is their goal too.
    tasks: BTreeMap<String, Task>,
    own: BTreeMap<(usize, &'static str), String>,
}

impl World {
    fn command(&self, turn: &Turn, arguments: &str) -> std::process::Command {
        let mut command = self.sandbox.command(arguments);
        command.current_dir(self.sandbox.path(turn.folder)).env("CLAUDE_CODE_SESSION_ID", turn.session.to_string());
        command
    }

    fn save(&self, turn: &Turn, topic: Option<&str>, goal: Option<&str>, step: &str) -> Value {
        let format = goal.map(|_| self.format);
        if turn.is_through_mcp {
            let add = goal.map(|_| false);
            let arguments = json!({ "topic": topic, "goal": goal, "format": format, "next": [step], "add": add });
            return Mcp::start(self.command(turn, "mcp")).call("save", arguments)["structuredContent"].take();
        }
        let flags = goal.map(|goal| format!("--goal {goal} --format {}", self.format)).unwrap_or_default();
        let arguments = format!("save {} {flags} --next {step} --json", topic.unwrap_or_default());
        finish(&mut self.command(turn, &arguments), "").exits(0).json()
    }

    fn play(&mut self, turn: &Turn, number: usize) {
        let (step, who) = (format!("step{number}"), (turn.session, turn.folder));
        let here: Vec<String> =
            self.tasks.iter().filter(|(_, task)| task.folder == turn.folder).map(|(topic, _)| topic.clone()).collect();
        let own = self.own.get(&who).filter(|own| here.contains(own)).cloned();
        let (topic, saved) = match (&turn.action, own) {
            (Action::Begin { has_topic }, _) => {
                let topic = format!("task{number}");
                self.tasks.insert(topic.clone(), Task { folder: turn.folder, steps: Vec::new() });
                (topic.clone(), self.save(turn, has_topic.then_some(&topic), Some(&topic), &step))
            }
            (Action::AddToOwn, Some(own)) => (own, self.save(turn, None, None, &step)),
            (Action::AddByTopic(index), _) if !here.is_empty() => {
                (index.get(&here).clone(), self.save(turn, Some(index.get(&here).as_str()), None, &step))
            }
            (Action::Resume(index), _) if !here.is_empty() => {
                finish(&mut self.command(turn, &format!("resume {}", index.get(&here))), "").exits(0);
                self.own.insert(who, index.get(&here).clone());
                return;
            }
            (Action::CloseOwn, Some(own)) => {
                finish(&mut self.command(turn, "close"), "").exits(0);
                self.tasks.remove(&own);
                return;
            }
            (Action::SwitchBranch, _) => return drop(self.sandbox.git(&format!("switch -qc branch{number}"))),
            // Git refuses to remove a worktree with a checkpoint that it could track.
            (Action::RemakeWorktree, _) if ["session", "briefing"].contains(&self.format) => {
                self.sandbox.git("worktree remove ../w");
                self.sandbox.git("worktree add -q ../w feature");
                return;
            }
            _ => return,
        };
        let task = self.tasks.get_mut(&topic).unwrap();
        task.steps.push(step);
        assert_eq!(saved["next"], json!(task.steps), "{saved}");
        self.own.insert(who, topic);
    }

    fn check(&self) {
        for (topic, task) in &self.tasks {
            let resumed = self.sandbox.run_in(task.folder, &format!("resume --json {topic}")).json();
            assert_has(&resumed, json!({ "goal": topic, "next": task.steps }));
        }
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(1) })]
    #[test]
    fn no_open_step_is_ever_out_of_reach_and_no_task_shows_anothers(turns in vec(turn(), turns())) {
        for format in WRITTEN_FORMATS {
            let sandbox = Sandbox::repository();
            sandbox.git("worktree add -q ../w -b feature");
            let mut world = World { sandbox, format, tasks: BTreeMap::new(), own: BTreeMap::new() };
            for (number, turn) in turns.iter().enumerate() {
                world.play(turn, number);
                if number % 10 == 0 {
                    world.check();
                }
            }
            world.check();
        }
    }
}

/// `TURNS` asks for a longer run.
fn turns() -> usize {
    std::env::var("TURNS").map_or(30, |turns| turns.parse().unwrap())
}
