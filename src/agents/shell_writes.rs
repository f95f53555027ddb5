//! Which checkpoints a shell command has written. Its event names no file, so the disk must tell.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::formats::is_checkpoint_name;
use crate::handoff::Project;
use crate::workspace::{Workspace, file_name, project_name};

const MAX_FOLDERS: usize = 16;
const MAX_ENTRIES_A_FOLDER: usize = 300;
const MAX_WORDS: usize = 2000;
/// The times of files come from a coarser clock than ours.
const CLOCK_TICK: Duration = Duration::from_millis(10);
const WRITING_WORDS: &[&str] = &[">", "tee ", "cp ", "mv ", "perl ", "python", "Set-Content", "Out-File"];

/// Where the project keeps checkpoints, or would by convention. Found once, when a session starts.
pub fn folders_to_watch(project: &Project, current: Option<&Path>) -> Vec<PathBuf> {
    let usual =
        ["", ".ai/checkpoints", ".claude/handoffs", ".planning", "docs", "docs/context/checkpoints", "handoffs"];
    let found = project.workspace.checkpoints_within(&project.root);
    let used = current.into_iter().chain(found.iter().map(|location| location.path.as_path())).filter_map(Path::parent);
    let mut folders: Vec<PathBuf> = usual.iter().map(|folder| project.root.join(folder)).collect();
    for folder in used {
        if folders.len() < MAX_FOLDERS && !folders.iter().any(|known| known == folder) {
            folders.push(folder.to_owned());
        }
    }
    folders.extend(project.workspace.environment.handoffs.iter().map(|all| all.join(project_name(&project.root))));
    folders
}

pub fn may_write(command: &str) -> bool {
    let command = command.replace("2>&1", "").replace("> /dev/null", "").replace(">/dev/null", "");
    let edits_in_place = |word: &str| word.starts_with('-') && word.contains('i');
    WRITING_WORDS.iter().any(|word| command.contains(word))
        || (command.contains("sed ") && command.split(' ').any(edits_in_place))
}

/// Each file that may be a checkpoint and has been modified `since`: those that `command` names, and those in `folders`.
pub fn find(workspace: &Workspace, command: &str, folders: &[PathBuf], since: SystemTime) -> Vec<PathBuf> {
    let environment = &workspace.environment;
    let is_new = |path: &Path| {
        let modified = path.metadata().ok().filter(fs::Metadata::is_file).and_then(|file| file.modified().ok());
        modified.is_some_and(|modified| modified + CLOCK_TICK >= since)
    };
    let words: Vec<&str> = (command.split(|c: char| c.is_whitespace() || "<>|&;()'\"=,".contains(c)))
        .chain(command.split(['\'', '"']))
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .collect();
    let entered = words.windows(2).filter_map(|pair| if let ["cd", folder] = pair { Some(*folder) } else { None });
    let starts: Vec<&Path> = ["."].into_iter().chain(entered.take(MAX_FOLDERS)).map(Path::new).collect();
    let named: BTreeSet<PathBuf> = (words.iter().map(Path::new).filter(|word| is_checkpoint_name(file_name(word))))
        .flat_map(|word| {
            starts.iter().map(move |start| environment.resolve(&start.join(environment.expand_home(word))))
        })
        .collect();

    let mut paths = named.clone();
    for folder in folders {
        let has_briefings = environment.handoffs.as_deref().is_some_and(|all| folder.parent() == Some(all));
        let mut names: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        names.retain(|name| has_briefings || name.to_str().is_some_and(is_checkpoint_name));
        // Of names that begin with a date, the last are the newest.
        names.sort_unstable();
        let entries = names.iter().rev().take(MAX_ENTRIES_A_FOLDER).map(|name| folder.join(name));
        paths.extend(entries.map(|path| if has_briefings { path.join("briefing.md") } else { path }));
    }
    paths.into_iter().filter(|path| is_new(path) && workspace.locate(path).may_be_checkpoint()).collect()
}
