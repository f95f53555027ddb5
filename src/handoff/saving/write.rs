//! Saving, stamping and closing, each as one commit.

use std::cell::Cell;

use super::drafting::{draft, underway};
use super::spare::keep_spare;
use super::stamping::Stamping;
use super::status::Progress;
use super::{Start, Target, Writing, Written, header};
use crate::checkpoint::Stamp;
use crate::formats::FieldKind;
use crate::handoff::claim_ages::with_fingerprints;
use crate::handoff::commit::{Change, Committed, commit, refuse_changed, rewrite};
use crate::handoff::{Destination, Project, filed_under, note_move, uses};
use crate::syntax::Parser;
use crate::text::{Encoding, both};
use crate::workspace::{Cause, Error, File, Location, MAX_FILE_BYTES, Result, Stored, decoded};

fn parsed(project: &Project, location: &Location, text: String) -> Result<File> {
    let file = project.workspace.parse(location, text, &mut Parser::default());
    file.ok_or_else(|| Error::file("write", &location.path, "it would not be a checkpoint"))
}

fn change(location: &Location, text: &str, encoding: Encoding, cause: Cause) -> Result<Change> {
    let bytes = encoding.encode(text).map_err(|cause| Error::file("write", &location.path, cause))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::file(
            "write",
            &location.path,
            "it would be over the limit of 4 MiB, and could not be read back",
        ));
    }
    Ok(Change { cause, bytes: Some(bytes), is_other_task: false })
}

fn stamp_for(project: &Project, target: &Target, stamping: &Stamping) -> Stamp {
    let is_filed_as_own = target.destination.location.is_detached()
        && project
            .workspace
            .project_keys(&project.root)
            .names
            .iter()
            .any(|name| name == filed_under(target.destination.path()));
    Stamp { topic: target.topic.clone(), ..project.placed(stamping.stamp.clone(), is_filed_as_own) }
}

/// What `write` would make of the file.
pub fn preview(project: &Project, writing: &Writing, target: &Target) -> Result<Written> {
    let stamping = writing.inherited.clone().unwrap_or_else(|| project.stamping());
    let draft = draft(project, target, writing, &stamp_for(project, target, &stamping))?;
    let file = parsed(project, &target.destination.location, draft.text)?;
    Ok(Written { file, removed: draft.removed, backup: None, set_aside: None, warnings: draft.warnings })
}

pub fn write(project: &Project, writing: &Writing, resolve: impl Fn() -> Result<Target>) -> Result<Written> {
    // Asked now, so that other saves need not wait for git behind our lock.
    let (stamping, first) = both(|| writing.inherited.clone().unwrap_or_else(|| project.stamping()), &resolve);
    let first = Cell::new(Some(first));
    let transform = |target: Target, stored: &Stored| {
        tracing::debug!("saving as {} in {}", target.format.id, target.destination.path().display());
        let (encoding, replaces_all) = match &target.start {
            Start::Itself(file) => refuse_changed(file, stored).map(|()| (file.encoding, false))?,
            Start::Blank | Start::After(_) => (Encoding::default(), stored.bytes().is_some_and(|old| !old.is_empty())),
        };
        let draft = draft(project, &target, writing, &stamp_for(project, &target, &stamping))?;
        let change = change(&target.destination.location, &draft.text, encoding, Cause::Saved)?;
        Ok((Change { is_other_task: replaces_all, ..change }, (draft, target, replaces_all)))
    };
    let resolve = || first.take().unwrap_or_else(&resolve).map(|target| (target.destination.clone(), target));
    let (committed, (draft, target, replaces_all)) = commit(project, resolve, transform)?;
    let (destination, replaces_all) = (target.destination, replaces_all && committed.set_aside.is_none());

    // A new file has a backup only if `LATEST.md` had text of its own.
    let is_of_latest = destination.location.formats().any(|format| format.is_chain());
    let mut written = recorded(project, committed, &destination, &stamping)?;
    written.backup.take_if(|_| draft.removed.is_empty() && !replaces_all && !is_of_latest);
    written.warnings.splice(..0, draft.warnings);
    if writing.inherited.is_none() {
        if let Start::Itself(before) | Start::After(before) = &target.start {
            written.warnings.extend(project.lost_work_warning(before));
            // The worktree may have been given to another task since the caller last looked.
            if before.location.is_set_aside()
                && let Some(then) = project.repository().and_then(|repository| repository.branch_of(before))
                && let Some(now) = stamping.stamp.branch.as_ref().filter(|now| **now != then)
            {
                let topic = &target.slug;
                written.warnings.push(format!("this went to the task {topic}, which was set aside on the branch {then} and is on {now} now; `restore` undoes it"));
            }
        }
        written.warnings.extend(project.unpushed_warning(&written.file));
        uses::note_save(project, &written.file);
    }
    if let Start::After(original) = &target.start
        && original.format().id != target.format.id
    {
        written.warnings.extend(note_move(project, original, &written.file).err().map(|error| error.to_string()));
    }
    Ok(Written { removed: draft.removed, set_aside: written.set_aside.or(target.follows), ..written })
}

fn recorded(
    project: &Project,
    committed: Committed,
    destination: &Destination,
    stamping: &Stamping,
) -> Result<Written> {
    let Committed { file, backup, set_aside, mut warnings } = committed;
    let file = file.ok_or_else(|| Error::file("read", destination.path(), "it is no checkpoint"))?;
    warnings.extend(project.record_uncommitted(stamping, &file));
    // Again, now that what was uncommitted is recorded.
    warnings.extend(keep_spare(project, &file).err().map(|error| error.to_string()));
    Ok(Written { file, removed: Vec::new(), backup, set_aside, warnings })
}

/// Stamps a checkpoint that is open in an editor, and writes it with any unsaved text.
pub fn restamp(project: &Project, file: &File) -> Result<Written> {
    file.refuse_data("stamp")?;
    let stamping = project.stamping();
    let is_filed_as_own = file.location.is_detached() && file.knows_project && !project.is_from_a_namesake(file);
    let topic = file.checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic);
    let stamp = Stamp { topic, ..project.placed(stamping.stamp.clone(), is_filed_as_own) };
    let mut checkpoint = file.checkpoint.edited(&[]);
    if checkpoint.closing_comment().is_some() || checkpoint.is_written_in_since_closing() {
        checkpoint = underway(checkpoint.reopened(), false);
    }
    // In a chain, the date and the time are those of the file's name.
    let checkpoint = if file.format().is_chain() { checkpoint } else { header::dated(checkpoint, &stamp) };
    let earlier = project.text_at(file, "HEAD");
    let stamp = with_fingerprints(&stamp, &checkpoint, |role| project.origin_before_edit(file, earlier.as_ref(), role));
    let (text, destination) = (checkpoint.stamped(&stamp).text, Destination::of(file));
    let transform = |(), stored: &Stored| {
        let (_, encoding) = decoded(stored.bytes().unwrap_or_default(), file.path()).unwrap_or_default();
        Ok((change(&file.location, &text, encoding, Cause::Stamped)?, ()))
    };
    let lost = project.lost_work_warning(file);
    let (committed, ()) = commit(project, || Ok((destination.clone(), ())), transform)?;
    let mut written = recorded(project, committed, &destination, &stamping)?;
    written.warnings.extend(lost);
    uses::note_save(project, &written.file);
    Ok(Written { backup: None, ..written })
}

/// Other readers go by the status, so that is set too where the file has one.
pub fn close(project: &Project, file: &File) -> Result<Committed> {
    file.refuse_data("close")?;
    let mut checkpoint = file.checkpoint.edited(&[]);
    if let (Some(field), Some(word)) =
        (checkpoint.field_of(FieldKind::Status(&[])), Progress::Finished.word_in(file.format()))
        && field.value.split(' ').count() <= 2
    {
        checkpoint = checkpoint.edited(&[checkpoint.replace_value(field, word)]);
    }
    let closed = rewrite(project, file, &checkpoint.closed(project.now).text, Cause::Closed)?;
    _ = closed.file.as_ref().map(|file| keep_spare(project, file));
    Ok(closed)
}
