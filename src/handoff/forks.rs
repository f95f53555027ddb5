//! A task that went on in a history on two branches. After their merge, its newest file knows only one side.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Project;
use crate::formats::Role;
use crate::workspace::{File, History, Member};

/// A history's debt is kept track of apart.
const OPEN_ROLES: [Role; 4] = [Role::Next, Role::Blocked, Role::Decisions, Role::Constraints];

pub struct Fork {
    /// The last file of the other side.
    pub path: PathBuf,
    /// What that side has added and left open, each as a list item.
    pub open: Vec<(Role, String)>,
}

fn earlier_files<'a>(history: &'a History, name: &str) -> impl Iterator<Item = &'a Member> + use<'a> {
    std::iter::successors(history.before(name), |member| history.before(&member.name))
}

/// The sides that were not there when `file` was saved, and that have something open which it lacks.
pub fn forks_of(project: &Project, file: &File) -> Vec<Fork> {
    let history = project.workspace.history_of(file).filter(|_| file.format().is_chain());
    let (Some(history), name) = (history, file.location.file_name()) else { return Vec::new() };
    let position = history.position(name).unwrap_or(0);
    if earlier_files(&history, name).count() == position {
        return Vec::new();
    }
    let own_side: HashSet<&String> = earlier_files(&history, name).map(|member| &member.name).collect();
    let topic = history.topic(name);
    let is_of_task = |member: &&Member| history.topic(&member.name) == topic;
    let others = history.members.iter().take(position).filter(|member| !own_side.contains(&member.name));
    let last_by_branch: BTreeMap<_, _> = others.filter(is_of_task).map(|member| (&member.branch, member)).collect();

    let read = |member: &Member| {
        project.workspace.read_cached(&history.bound, &history.folder.join(&member.name), file.format())
    };
    let mut forks = Vec::new();
    for last in last_by_branch.into_values() {
        let (path, theirs) = (history.folder.join(&last.name), read(last));
        let Some(theirs) = theirs.as_ref().as_ref().filter(|theirs| theirs.closing_comment().is_none()) else {
            continue;
        };
        // What both sides began with, and this one lacks, was ended here.
        let mut common = earlier_files(&history, &last.name).filter(|member| own_side.contains(&member.name));
        let start = common.find(is_of_task).map(read);
        let known = || start.iter().flat_map(|start| start.as_ref()).chain([&file.checkpoint]);
        let mut open = Vec::new();
        for role in OPEN_ROLES {
            let said: HashSet<String> = known()
                .flat_map(|known| [role, Role::Done].map(|role| known.entries(role)))
                .flatten()
                .map(|entry| entry.text)
                .collect();
            let new = theirs.open_entries(role).into_iter().filter(|entry| !said.contains(&entry.text));
            open.extend(new.map(|entry| (role, theirs.as_item(&entry))));
        }
        if !open.is_empty() && came_later(project, &path, file) == Some(true) {
            forks.push(Fork { path, open });
        }
    }
    forks
}

fn came_later(project: &Project, path: &Path, file: &File) -> Option<bool> {
    let repository = project.evidence.repository(&file.root)?;
    let commit = repository.find_commit(&file.stamp()?.commit?).ok()??;
    let then = repository.git.blob_ids(&commit, &[&repository.name_of(path)?]).ok()?;
    Some(then.iter().all(Option::is_none))
}
