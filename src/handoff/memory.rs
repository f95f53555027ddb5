//! Turns `.ai/MEMORY.md` into the first checkpoint of a history.

use std::path::Path;

use chrono::{TimeDelta, TimeZone};

use super::amending::amend;
use super::commit::{Change, Committed, commit};
use super::content::{Body, Parts};
use super::{Amendment, Destination, Project, saving};
use crate::checkpoint::Checkpoint;
use crate::checkpoint::migration::as_body;
use crate::formats::{self, FieldKind, Role};
use crate::syntax::Parser;
use crate::text::with_line_ending;
use crate::workspace::{Cause, Error, Result, modified, refuse_invalid};

const SLUG: &str = "migrated-memory";

/// Where the checkpoint would go, and its text; `None` if the history has this text already.
fn as_checkpoint(project: &Project, memory: &Path) -> Result<Option<(Destination, String)>> {
    let (workspace, root) = (project.workspace, &project.root);
    let format = workspace.config(root)?.format("timestamped")?;
    let (text, encoding) = workspace.read_within(root, memory)?;
    refuse_invalid("migrate", memory, encoding)?;
    let text = with_line_ending(text.trim_end(), "\n");
    if text.trim().is_empty() {
        return Err(Error::file("migrate", memory, "it is empty"));
    }
    let history = workspace.history(root, &saving::folder_for(project, &format, None)?.0, &format);
    let holds_it = |name: &str| {
        let read = workspace.read_within(root, &history.folder.join(name));
        read.is_ok_and(|(other, _)| with_line_ending(other.trim_end(), "\n").ends_with(&text))
    };
    if history.members.iter().any(|member| member.name.contains(SLUG) && holds_it(&member.name)) {
        return Ok(None);
    }
    let written = modified(memory).unwrap_or(project.now).min(project.now);
    let oldest = history.members.iter().filter_map(|member| member.time).min();
    let time = oldest
        .and_then(|oldest| written.timezone().from_local_datetime(&(oldest - TimeDelta::minutes(1))).earliest())
        .map_or(written, |before| before.min(written));
    let destination = saving::unused_file(project, &format, SLUG, time)?;

    let source = Checkpoint::read(text.as_str(), &formats::free_form());
    let mut parts = Parts::default();
    let goal = "Migrated from MEMORY.md, whose whole text is under Previous Context.";
    parts.add_role(&format, Role::Goal, Body::Markdown(goal.to_owned()), false);
    // With a history after it, its next steps are long past.
    for section in source.sections_of(Role::Next).into_iter().take(usize::from(history.members.is_empty())) {
        parts.add_role(&format, Role::Next, Body::Markdown(as_body(source.raw(source.written_body(section)))), false);
    }
    let times = [("date", FieldKind::Updated), ("time", FieldKind::Time)]
        .map(|(name, kind)| (name, format.time_value(kind, time).unwrap_or_default()));
    let name = destination.location.file_name();
    let others =
        [("agent", "unknown"), ("feature", SLUG), ("status", "MIGRATED"), ("checkpoint", name), ("previous", "none")];
    let fields = times.into_iter().chain(others.map(|(name, value)| (name, value.to_owned())));
    let blank = saving::with_fields(saving::blank(&format, &[("title", "migrated memory")], false), fields);
    let head = amend(blank, parts, &Amendment::default(), &[], "")?.checkpoint;
    Ok(Some((destination, format!("{}\n## Previous Context (Iteration)\n\n{text}\n", head.text))))
}

/// `None` if it was migrated already. The original stays where it is.
pub fn migrate_memory(project: &Project, memory: &Path, is_preview: bool) -> Result<Option<Committed>> {
    let Some((destination, text)) = as_checkpoint(project, memory)? else { return Ok(None) };
    if is_preview {
        let file = project.workspace.parse(&destination.location, text, &mut Parser::default());
        return Ok(Some(Committed { file, backup: None, set_aside: None, warnings: Vec::new() }));
    }
    let resolve = || as_checkpoint(project, memory)?.ok_or_else(|| Error::Changed(destination.path().to_owned()));
    let transform = |text: String, _: &_| {
        Ok((Change { cause: Cause::Created, bytes: Some(text.into_bytes()), is_other_task: false }, ()))
    };
    Ok(Some(commit(project, resolve, transform)?.0))
}
