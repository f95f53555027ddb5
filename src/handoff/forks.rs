//! A task that went on in a history on two branches. After their merge, its newest file knows only one side.

use std::collections::HashSet;

use super::Project;
use crate::checkpoint::Checkpoint;
use crate::formats::Role;
use crate::text::count;
use crate::workspace::{Error, File, Member, Result};

/// A history's debt is kept track of apart.
const OPEN_ROLES: [Role; 4] = [Role::Next, Role::Blocked, Role::Decisions, Role::Constraints];

pub struct Fork {
    /// Of the last file of the other side.
    pub name: String,
    /// What that side has added and left open, each as a list item.
    pub open: Vec<(Role, String)>,
    /// What was open when the two parted, and only that side has ended.
    pub ended: Vec<(Role, String)>,
}

/// The sides of its task that `file` does not build on.
pub fn forks_of(project: &Project, file: &File) -> Vec<Fork> {
    let history =
        project.workspace.history_of(file).filter(|history| file.format().is_chain() && history.has_branches());
    let (Some(history), name) = (history, file.location.file_name()) else { return Vec::new() };
    let (topic, mut seen) = (history.topic(name), history.lineage(name));
    let is_of_task = |member: &&Member| member.topic.as_ref() == Some(&topic);
    let read = |member: &Member| {
        project.workspace.read_cached(&history.bound, &history.folder.join(&member.name), file.format())
    };
    let earlier = history.members.iter().take(history.position(name).unwrap_or(0)).rev().filter(is_of_task);
    let mut forks = Vec::new();
    for last in earlier.clone() {
        if seen.contains(last.name.as_str()) {
            continue;
        }
        let their_side = history.lineage(&last.name);
        // What this side has had since the two parted, and no longer has, was ended here.
        let (mut own_files, mut shared) = (Vec::new(), None);
        for member in earlier.clone().filter(|member| seen.contains(member.name.as_str())) {
            own_files.push(read(member));
            if their_side.contains(member.name.as_str()) {
                shared = Some(read(member));
                break;
            }
        }
        let known: Vec<&Checkpoint> = own_files.iter().flat_map(|own| own.as_ref()).chain([&file.checkpoint]).collect();
        if let Some(theirs) = read(last).as_ref() {
            let shared = shared.as_ref().and_then(|shared| shared.as_ref().as_ref());
            let ended = shared.map(|shared| ended_in(theirs, shared, &known)).unwrap_or_default();
            forks.push(Fork { name: last.name.clone(), open: news_in(theirs, &known), ended });
        }
        seen.extend(their_side);
    }
    forks
}

fn news_in(theirs: &Checkpoint, known: &[&Checkpoint]) -> Vec<(Role, String)> {
    let mut news = Vec::new();
    for role in OPEN_ROLES.into_iter().filter(|_| theirs.closing_comment().is_none()) {
        let entries = known.iter().flat_map(|known| [role, Role::Done].map(|role| known.entries(role))).flatten();
        let said: HashSet<String> = entries.map(|entry| entry.text).collect();
        let new = theirs.open_entries(role).into_iter().filter(|entry| !said.contains(&entry.text));
        news.extend(new.map(|entry| (role, theirs.as_item(&entry))));
    }
    news
}

/// Only what has stayed open in every one of `own`, since this side may have ended it and then asked for it anew.
fn ended_in(theirs: &Checkpoint, shared: &Checkpoint, own: &[&Checkpoint]) -> Vec<(Role, String)> {
    let mut ended = Vec::new();
    // To leave a section out ends nothing.
    for role in OPEN_ROLES.into_iter().filter(|role| !theirs.sections_of(*role).is_empty()) {
        let open_in = |checkpoint: &Checkpoint| -> HashSet<String> {
            checkpoint.open_entries(role).into_iter().map(|entry| entry.text).collect()
        };
        let (there, here): (_, Vec<_>) = (open_in(theirs), own.iter().map(|own| open_in(own)).collect());
        for entry in shared.open_entries(role) {
            if !there.contains(&entry.text) && here.iter().all(|open| open.contains(&entry.text)) {
                ended.push((role, entry.text));
            }
        }
    }
    ended
}

fn warning(fork: &Fork, news: &str) -> String {
    format!("{}, from a merged branch, has {news}; the task's next save takes that over", fork.name)
}

fn more_work(fork: &Fork) -> Option<String> {
    (!fork.open.is_empty()).then(|| warning(fork, &format!("{} more", count(fork.open.len(), "open item"))))
}

/// With none of their text.
pub fn fork_warnings(project: &Project, file: &File) -> Vec<String> {
    let mut warnings = Vec::new();
    for fork in forks_of(project, file) {
        warnings.extend(more_work(&fork));
        if !fork.ended.is_empty() {
            warnings.push(warning(&fork, &format!("ended {}", count(fork.ended.len(), "open item"))));
        }
    }
    warnings
}

/// For what would end the task's life in this history, and so bury that work.
pub fn refuse_forks(project: &Project, action: &'static str, file: &File) -> Result<()> {
    forks_of(project, file)
        .iter()
        .find_map(more_work)
        .map_or(Ok(()), |cause| Err(Error::file(action, file.path(), cause)))
}
