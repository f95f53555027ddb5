//! Random sequences of commands and outside edits, after which every text that was given can still be reached.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use proptest::sample::select;

use crate::sandbox::*;

const ROLES: &[&str] = &["goal", "state", "done", "next", "blocked", "decision", "debt", "file", "test", "note"];

#[derive(Clone, Debug)]
enum Step {
    Save(&'static str, Vec<&'static str>),
    Add(Vec<&'static str>),
    Convert(&'static str),
    Close,
    Append,
    Overwrite,
    Delete,
    Restore,
}

fn step() -> impl Strategy<Value = Step> {
    let roles = || prop::sample::subsequence(ROLES, 1..4);
    prop_oneof![
        4 => (select(&WRITTEN_FORMATS[..]), roles()).prop_map(|(format, roles)| Step::Save(format, roles)),
        4 => roles().prop_map(Step::Add),
        2 => select(&WRITTEN_FORMATS[..]).prop_map(Step::Convert),
        5 => select(&[Step::Close, Step::Append, Step::Overwrite, Step::Delete, Step::Restore][..]),
    ]
}

fn words_in(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with("text")).map(str::to_owned).collect()
}

proptest! {
    #![proptest_config(seeded(std::env::var("SEQUENCES").map_or(80, |cases| cases.parse().unwrap())))]

    #[test]
    fn no_text_is_ever_unreachable(steps in prop::collection::vec(step(), 1..12)) {
        let sandbox = Sandbox::new();
        let (mut given, mut paths, mut last) = (BTreeSet::new(), BTreeSet::new(), None::<String>);
        // What another program wrote and then destroyed, with no command of ours in between, we never saw.
        let mut unseen: Vec<(String, String)> = Vec::new();
        for (number, step) in steps.iter().enumerate() {
            let word = format!("text{number}");
            let flags = |roles: &[&str]| roles.iter().map(|role| format!(" --{role} '{word}{role} here'")).collect::<String>();
            let before = last.as_ref().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
            let arguments = match (step, &last) {
                (Step::Save(format, roles), _) => format!("save --format {format}{}", flags(roles)),
                (Step::Add(roles), _) => format!("save --add{}", flags(roles)),
                (Step::Convert(format), Some(path)) => format!("convert {path} --to {format} --notes --force"),
                (Step::Close, _) => "close".to_owned(),
                (Step::Restore, _) => "restore".to_owned(),
                (Step::Append, Some(path)) if !before.is_empty() => {
                    fs::write(path, format!("{before}\n{word} was appended.\n")).unwrap();
                    given.insert(word.clone());
                    unseen.push((path.clone(), word));
                    continue;
                }
                (Step::Overwrite | Step::Delete, Some(path)) => {
                    unseen.iter().filter(|(other, _)| other == path).for_each(|(_, word)| _ = given.remove(word));
                    _ = if matches!(step, Step::Delete) { fs::remove_file(path) } else { fs::write(path, "") };
                    continue;
                }
                _ => continue,
            };
            let output = sandbox.run(&format!("{arguments} --json"));
            if output.code == 2 {
                let reasons: &[&str] = match step {
                    Step::Convert(_) => &["already", "no such file", "it is empty", "not a checkpoint by its name", "no text but"],
                    Step::Add(roles) if !roles.contains(&"goal") => &["it is closed", "name the one"],
                    Step::Add(_) | Step::Save("context", _) => &["name the one"],
                    _ => &[],
                };
                prop_assert!(reasons.iter().any(|reason| output.stderr.contains(reason)), "{arguments}: {output:?}");
                continue;
            }
            let Some(path) = output.json()["path"].as_str().map(str::to_owned) else { continue };
            let after = words_in(&fs::read_to_string(&path).unwrap_or_default());
            if matches!(step, Step::Save(..) | Step::Add(_)) {
                prop_assert!(words_in(&arguments).is_subset(&after), "{arguments}");
                given.extend(words_in(&arguments));
            }
            let keeps_all = matches!(step, Step::Convert(_)) || (matches!(step, Step::Add(roles) if !roles.iter().any(|role| ["goal", "state", "test"].contains(role))) && last.as_ref() == Some(&path));
            // A topic in a file's own fields is no text of the user's.
            let kept: BTreeSet<String> = words_in(&before).into_iter().filter(|word| before.contains(&format!("{word} here")) || before.contains(&format!("{word} was"))).collect();
            prop_assert!(!keeps_all || kept.is_subset(&after), "{arguments}\n{before}\n{after:?}");
            unseen.retain(|(other, _)| *other != path || matches!(step, Step::Close | Step::Restore));
            paths.insert(path.clone());
            last = Some(path);
        }

        let mut reachable = BTreeSet::new();
        for path in paths {
            reachable.extend(words_in(&fs::read_to_string(&path).unwrap_or_default()));
            for copy in each(&sandbox.run(&format!("restore --list {path} --json")).json()["versions"], "copy") {
                reachable.extend(words_in(&fs::read_to_string(copy).unwrap()));
            }
        }
        prop_assert!(given.is_subset(&reachable), "{:?}", given.difference(&reachable));
    }
}
