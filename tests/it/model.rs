//! Random saves with awkward text, in each format and through each front end, against a plain model of the table.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use crate::client::*;
use crate::mcp::Mcp;
use crate::sandbox::*;

/// No two are one text in different tenses, and none is what stands before the colon of another.
const TEXTS: &[&str] = &[
    "Plain words",
    "Nothing is committed yet",
    "Nothing compiles",
    "None of the tests pass",
    "No known issues",
    "Failing on CI:",
    "Completed: the parser only",
    "**Next steps:** think",
    "Status: done",
    "Branch: elsewhere",
    "Goal: under 200 ms",
    "Test offset 1",
    "Test offset -1",
    "test Offset 10",
    "Do NOT touch the wire format",
    "It does NOT compile",
    "Warning: hot",
    "Read AGENTS.md",
    "This file tracks it all",
    "Session 2 of 2026-03-01",
    "## Notes",
    "</goal>",
    "<remaining>",
    "---x",
    "- a dash",
    "1. a number",
    "[x] ticked",
    "[ ] unticked",
    "~~struck~~",
    "Show a ✓ when sent",
    "DONE is a state",
    "| a | b |",
    "> quoted",
    "<!-- a comment -->",
    "**Bold**",
    "back\\slash",
    "```",
    "日本語の手順",
    "🚀",
    "Two\nlines",
    "A list:\n\n- one\n- two",
];
/// The flag of each list of open things, and its key in `resume`.
const OPEN: [(&str, &str); 6] = [
    ("next", "next"),
    ("blocked", "blocked"),
    ("decision", "decisions"),
    ("constraint", "constraints"),
    ("debt", "debt"),
    ("file", "files"),
];
const STANDING: [(&str, &str); 2] = [("state", "state"), ("test", "tests")];

#[derive(Clone, Copy, Debug)]
enum FrontEnd {
    CommandLine,
    Mcp,
    Server,
}

#[derive(Clone, Debug)]
struct Save {
    through: FrontEnd,
    add: bool,
    replace: bool,
    goal: Option<&'static str>,
    /// Each flag with a text or "None".
    given: Vec<(&'static str, &'static str)>,
    first: Option<&'static str>,
    /// A step, and whether it is named by its number.
    done: Option<(Index, bool)>,
    drop: Option<Index>,
    resolve: Option<Index>,
}

fn save() -> impl Strategy<Value = Save> {
    let flags: Vec<&str> =
        OPEN.iter().chain(&STANDING).map(|(flag, _)| *flag).chain(["next", "next", "note"]).collect();
    let given = vec((select(flags), prop_oneof![12 => select(TEXTS), 1 => Just("None")]), 1..6);
    let through = select(&[FrontEnd::CommandLine, FrontEnd::Mcp, FrontEnd::Server][..]);
    let texts = (prop::option::weighted(0.2, select(TEXTS)), prop::option::weighted(0.2, select(TEXTS)));
    let endings = (any::<Option<(Index, bool)>>(), any::<Option<Index>>(), any::<Option<Index>>());
    (through, any::<bool>(), prop::bool::weighted(0.15), given, texts, endings).prop_map(
        |(through, add, replace, given, (goal, first), (done, drop, resolve))| Save {
            through,
            add: add || goal.is_some(),
            replace,
            goal,
            given,
            first,
            done,
            drop,
            resolve,
        },
    )
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Model {
    goal: String,
    /// By flag.
    lists: BTreeMap<&'static str, Vec<String>>,
}

impl Model {
    /// Gives the arguments for a save, and the open things that it ends.
    fn apply(&mut self, save: &Save) -> (BTreeMap<&'static str, Vec<String>>, Vec<String>) {
        let before = self.lists.clone();
        let old = |flag: &str| before.get(flag).cloned().unwrap_or_default();
        let (mut arguments, mut ended): (BTreeMap<&str, Vec<String>>, Vec<String>) = Default::default();
        let mut end = |flag: &'static str, text: &String| {
            self.lists.entry(flag).or_default().retain(|other| other != text);
            ended.push(text.clone());
        };
        if let Some((index, by_number)) = save.done.filter(|_| !old("next").is_empty()) {
            let position = index.index(old("next").len());
            arguments.insert(
                "done",
                vec![if by_number { (position + 1).to_string() } else { old("next")[position].clone() }],
            );
            end("next", &old("next")[position]);
        }
        let open: Vec<(&str, String)> =
            OPEN.iter().flat_map(|(flag, _)| old(flag).into_iter().map(|text| (*flag, text))).collect();
        let unique: Vec<_> =
            open.iter().filter(|(_, text)| open.iter().filter(|(_, other)| other == text).count() == 1).collect();
        if let Some((flag, text)) = save.drop.filter(|_| !unique.is_empty()).map(|index| *index.get(&unique)) {
            arguments.insert("drop", vec![text.clone()]);
            end(flag, text);
        }
        if let Some(text) =
            save.resolve.filter(|_| !old("debt").is_empty()).map(|index| index.get(&old("debt")).clone())
        {
            end("debt", &text);
            arguments.insert("resolve", vec![text]);
        }

        for (flag, text) in &save.given {
            arguments.entry(flag).or_default().push((*text).to_owned());
        }
        for (flag, _) in OPEN.iter().chain(&STANDING) {
            let Some(given) = arguments.get(flag) else { continue };
            let (list, is_standing) =
                (self.lists.entry(flag).or_default(), STANDING.iter().any(|(own, _)| own == flag));
            if is_standing || save.replace || given.iter().any(|text| text == "None") {
                let is_gone = |old: &String| given.iter().all(|text| on_one_line(text) != *old);
                ended.extend(list.drain(..).filter(|old| !is_standing && is_gone(old)));
            }
            let (old, mut last) = (list.clone(), None);
            for text in given.iter().filter(|text| *text != "None").map(|text| on_one_line(text)) {
                let is_due_again = *flag == "next" && !old.contains(&text) && last.as_ref() != Some(&text);
                if is_standing || is_due_again || !list.contains(&text) {
                    list.push(text.clone());
                }
                last = Some(text);
            }
        }
        if let Some(first) = save.first {
            let steps = self.lists.entry("next").or_default();
            steps.retain(|step| *step != on_one_line(first));
            steps.insert(0, on_one_line(first));
            arguments.insert("first", vec![first.to_owned()]);
        }
        if let Some(goal) = save.goal {
            self.goal = goal.lines().next().unwrap().to_owned();
            arguments.insert("goal", vec![goal.to_owned()]);
        }
        (arguments, ended)
    }
}

proptest! {
    #![proptest_config(seeded(std::env::var("SAVES").map_or(100, |cases| cases.parse().unwrap())))]

    #[test]
    fn what_is_saved_reads_back_as_the_table_says(format in select(&WRITTEN_FORMATS[..]), saves in vec(save(), 1..8)) {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("save --format {format} --goal Export"));
        let mut model = Model { goal: "Export".to_owned(), ..Model::default() };
        let (mut agent, mut editor) = (None, None);
        for save in &saves {
            let (arguments, ended) = model.apply(save);
            let mut object = json!(arguments);
            (object["add"], object["replace"]) = (save.add.into(), save.replace.into());
            let saved = match save.through {
                FrontEnd::Mcp => agent.get_or_insert_with(|| Mcp::start(sandbox.command("mcp"))).call("save", object)["structuredContent"].take(),
                FrontEnd::Server => editor.get_or_insert_with(|| Client::start(&sandbox, BARE)).execute("checkpoint.save", object),
                FrontEnd::CommandLine => {
                    let mut command = sandbox.command("save --json");
                    command.args(save.add.then_some("--add")).args(save.replace.then_some("--replace"));
                    command.args(arguments.iter().flat_map(|(flag, texts)| texts.iter().map(move |text| format!("--{flag}={text}"))));
                    finish(&mut command, "").json()
                }
            };
            prop_assert_eq!(&saved["outcome"], "written", "{}", saved);
            let (resumed, text) = (sandbox.run("resume --json").json(), sandbox.read(saved["path"].as_str().unwrap()));
            let seen = format!("after {arguments:?}:\n{text}");
            prop_assert_eq!((&resumed["path"], &resumed["format"]), (&saved["path"], &json!(format)));
            prop_assert_eq!(&resumed["goal"], &json!(model.goal), "{}", seen);
            for (flag, key) in OPEN.iter().chain(&STANDING) {
                let expected = model.lists.get(flag).cloned().unwrap_or_default();
                // A single state is written as prose, whose list is read item by item.
                let is_prose = *flag == "state" && expected == ["A list: - one - two"];
                let expected = if is_prose { json!(["A list: one", "two"]) } else { json!(expected) };
                prop_assert_eq!(&resumed[key], &expected, "{} {}", key, seen);
            }
            prop_assert_eq!(&saved["next"], &resumed["next"]);
            let removed: Vec<String> = serde_json::from_value(saved["removed"].clone()).unwrap();
            prop_assert!(ended.iter().all(|text| removed.contains(text)), "{ended:?} not in {removed:?} {seen}");
            prop_assert!(saved["backup"].is_null() || !removed.is_empty(), "{}", seen);
            let may_remove = !ended.is_empty() || save.goal.is_some() || arguments.values().flatten().any(|text| text == "None");
            prop_assert!(removed.is_empty() || may_remove || STANDING.iter().any(|(flag, _)| arguments.contains_key(flag)), "{removed:?} {seen}");
        }
    }
}
