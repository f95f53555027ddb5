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
        let mut own_files = Vec::new();
        for member in earlier.clone().filter(|member| seen.contains(member.name.as_str())) {
            own_files.push(read(member));
            if their_side.contains(member.name.as_str()) {
                break;
            }
        }
        let known: Vec<&Checkpoint> = own_files.iter().flat_map(|own| own.as_ref()).chain([&file.checkpoint]).collect();
        if let Some(theirs) = read(last).as_ref() {
            forks.push(Fork { name: last.name.clone(), open: news_in(theirs, &known) });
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

/// With none of their text.
pub fn fork_warnings(project: &Project, file: &File) -> Vec<String> {
    let warning = |fork: Fork| {
        let open = count(fork.open.len(), "open item");
        format!("{}, from a merged branch, has {open} more; the task's next save takes that over", fork.name)
    };
    forks_of(project, file).into_iter().filter(|fork| !fork.open.is_empty()).map(warning).collect()
}

/// For what would end the task's life in this history, and so bury that work.
pub fn refuse_forks(project: &Project, action: &'static str, file: &File) -> Result<()> {
    fork_warnings(project, file).into_iter().next().map_or(Ok(()), |cause| Err(Error::file(action, file.path(), cause)))
}
