//! Warnings for a save that leaves a step open, or leaves one behind, where its author may not expect that.

use std::collections::HashSet;

use super::Writing;
use super::adding::without_done_steps;
use super::status::Progress;
use super::target::has_given_goal;
use crate::checkpoint::debt::key;
use crate::checkpoint::{Checkpoint, Entry, suspicious};
use crate::formats::{Format, Role};
use crate::handoff::Project;
use crate::handoff::content::Parts;
use crate::text::{count, printable, shorten};

const MAX_NAMED: usize = 5;

/// `"A", "B", and 3 more`.
fn quoted(steps: &[Entry]) -> String {
    let quote = |step: &Entry| {
        if suspicious::find(&step.text).is_empty() {
            format!("\"{}\"", printable(&shorten(&step.text, 60)))
        } else {
            "[suspicious] withheld".to_owned()
        }
    };
    let mut names: Vec<String> = steps.iter().take(MAX_NAMED).map(quote).collect();
    if steps.len() > MAX_NAMED {
        names.push(format!("and {} more", steps.len() - MAX_NAMED));
    }
    names.join(", ")
}

fn keys(steps: &[Entry]) -> HashSet<String> {
    steps.iter().map(|step| key(&step.text)).collect()
}

/// The steps that are still open when those that `parts` lists as done are closed.
fn remaining(checkpoint: &Checkpoint, format: &Format, parts: &Parts) -> Vec<Entry> {
    if checkpoint.next_steps().is_empty() {
        return Vec::new();
    }
    let copy = Checkpoint::read(checkpoint.masked(), &checkpoint.format);
    without_done_steps(copy, format, parts, &mut Vec::new()).next_steps()
}

/// An update lists a step as done, and leaves it among the open ones.
pub fn done_but_open(checkpoint: &Checkpoint, parts: &Parts) -> Option<String> {
    parts.of_role(&checkpoint.format, Role::Done)?;
    let remaining = keys(&remaining(checkpoint, &checkpoint.format, parts));
    let mut done = checkpoint.next_steps();
    done.retain(|step| !remaining.contains(&key(&step.text)));
    if done.is_empty() {
        return None;
    }
    Some(format!("still listed as open: {}; only a save with `add` closes a step that is done", quoted(&done)))
}

impl Project<'_> {
    /// A new file for the same goal takes the place of the current checkpoint, but does not take its steps.
    pub(super) fn steps_left_behind(&self, new: &Checkpoint, writing: &Writing, parts: &Parts) -> Option<String> {
        let format = &new.format;
        let status = writing.status.as_deref().or(parts.field("status")).unwrap_or_default();
        if Progress::of(status) == Progress::Finished {
            return None;
        }
        let current = self.choose(None).ok()?.file?;
        if !current.knows_project || !has_given_goal(&current.checkpoint, format, parts) {
            return None;
        }
        let mut steps = remaining(&current.checkpoint, format, parts);
        let listed = keys(&new.next_steps());
        steps.retain(|step| !listed.contains(&key(&step.text)));
        if steps.is_empty() {
            return None;
        }
        Some(format!(
            "{} has the same goal, and {} that this file does not list: {}; add any that still apply",
            self.workspace.environment.display(current.path()),
            count(steps.len(), "open step"),
            quoted(&steps)
        ))
    }
}
