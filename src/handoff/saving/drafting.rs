//! The text that a save writes: what it builds on, amended, with all that the program supplies.

use std::collections::HashSet;
use std::sync::Arc;

use super::header::{self, Slots};
use super::status::Progress;
use super::{Start, Target, Writing, blank, changed_files, paths, storage_of};
use crate::checkpoint::{CLAIM_ROLES, Checkpoint, Stamp, debt};
use crate::formats::{FieldKind, Format, Role};
use crate::handoff::amending::{amend, has_text_below_own, without_entries};
use crate::handoff::claim_ages::with_fingerprints;
use crate::handoff::content::{Body, Parts, render};
use crate::handoff::forks::forks_of;
use crate::handoff::relocating::with_paths_moved;
use crate::handoff::{Amendment, Destination, Project};
use crate::text::{Edit, Span};
use crate::workspace::{Error, File, History, Result, refuse_invalid};

pub struct Draft {
    pub text: String,
    pub removed: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn draft(project: &Project, target: &Target, writing: &Writing, stamp: &Stamp) -> Result<Draft> {
    let (format, storage, destination) = (&target.format, storage_of(&target.format)?, &target.destination);
    let (mut warnings, mut removed) = (target.warnings.clone(), Vec::new());
    let (base, earlier) = match &target.start {
        Start::Blank => (None, None),
        Start::Itself(file) => (Some(file), Some(file.checkpoint.edited(&[]).reopened())),
        Start::After(file) => (Some(file), Some(carried_over(project, file, target, stamp)?)),
    };
    base.map_or(Ok(()), |file| refuse_invalid("save to", file.path(), file.encoding))?;
    if base.is_some_and(|file| file.checkpoint.closing_comment().is_some()) && writing.inherited.is_none() {
        warnings.push("this task was closed, and is open again; to begin other work, give a goal".to_owned());
    }
    let mut parts = render(&writing.content_in(format), format);
    warnings.extend(parts.place_opening(format, earlier.is_none()));
    paths::locate_paths(project, &destination.location, format, &mut parts);

    let history = format.is_series.then(|| project.workspace.history(&destination.bound, destination.folder(), format));
    // A copy of something old must not become the end of a series that has gone on since.
    let newest = history.as_ref().and_then(|history| history.newest()?.time);
    let is_older = stamp.time < project.now && newest.is_some_and(|newest| newest > stamp.time.naive_local());
    if is_older {
        warnings.push("it is older than the newest checkpoint there, which stays the current one".to_owned());
    }
    let history = history.filter(|_| !is_older);
    let previous = history.as_ref().and_then(|history| history.newest()).map(|newest| newest.name.as_str());

    let slots = Slots::new(project, target, (writing, &parts, stamp), earlier.as_ref(), previous)?;
    let had_blockers = earlier.as_ref().is_some_and(|earlier| !earlier.open_entries(Role::Blocked).is_empty());
    let checkpoint = earlier.unwrap_or_else(|| blank(format, &slots.values(), writing.is_draft));
    let checkpoint = slots.fill(checkpoint, storage, &parts, !matches!(target.start, Start::Itself(_)));
    let named_branch = checkpoint.value_of(FieldKind::Branch).filter(|_| format.is_free_form);
    let mut checkpoint = header::dated(checkpoint, stamp);
    let left_branch = named_branch.filter(|named| checkpoint.value_of(FieldKind::Branch).as_ref() != Some(named));
    removed.extend(left_branch.map(|branch| format!("Branch: {branch}")));
    if base.is_none() {
        // From here on, its text is read as saved and not as somebody's free form.
        checkpoint = checkpoint.stamped(stamp);
    }
    let newest = match &history {
        Some(history) if format.is_chain() => newest_readable(project, history, format, &mut warnings)?,
        _ => None,
    };
    if let Some((_, newest)) = newest.as_ref().filter(|(path, _)| base.is_none_or(|base| base.path() != path)) {
        let is_of_history = base.is_some_and(|base| base.folder() == destination.folder());
        let before = checkpoint.open_debt();
        checkpoint = with_debt_of(checkpoint, newest, is_of_history)?;
        let kept: HashSet<String> = checkpoint.open_debt().iter().map(debt::plain_text).collect();
        removed.extend(before.iter().map(debt::plain_text).filter(|text| !kept.contains(text)));
    }
    if let Some(base) = base {
        checkpoint = with_other_branches(project, checkpoint, base, history.as_deref(), &mut warnings, &mut removed)?;
        checkpoint = with_paths_moved(project, base, checkpoint);
    }
    let lists_changes = storage.lists_changed_files && writing.inherited.is_none();
    let names_files = parts.of_role(format, Role::Files).is_some();
    if lists_changes {
        checkpoint = changed_files::without_list(checkpoint);
    }

    let rewritten: Vec<Role> =
        CLAIM_ROLES.iter().map(|(role, _)| *role).filter(|role| parts.of_role(format, *role).is_some()).collect();
    let numbered = base.map(|file| project.numbered_steps(file)).unwrap_or_default();
    let amended = amend(checkpoint, parts, &writing.amendment, &numbered, &project.now.format("%Y-%m-%d").to_string())?;
    let mut checkpoint = amended.checkpoint;
    warnings.extend(amended.warnings);
    removed.extend(amended.removed);

    if !slots.has_status() && base.is_some() {
        checkpoint = underway(checkpoint, had_blockers);
    }
    if lists_changes && !names_files {
        checkpoint = changed_files::with_list(
            project,
            checkpoint,
            newest.as_ref().map(|(_, newest)| newest),
            destination.folder(),
        );
    }
    if format.section_for(Role::Servers).is_some() && writing.inherited.is_none() {
        checkpoint = project.with_running_servers(checkpoint, &mut warnings);
    }
    let origin_of = |role| match (&writing.inherited, base) {
        (Some(copied), _) => copied.stamp.fingerprints.claim(role)?.origin.clone(),
        (None, Some(base)) if !rewritten.contains(&role) || has_text_below_own(&checkpoint, role) => {
            project.origin_in(base, role)
        }
        (None, _) => None,
    };
    let stamp = with_fingerprints(stamp, &checkpoint, origin_of);
    checkpoint = checkpoint.stamped(&stamp);
    if writing.is_closed {
        checkpoint = checkpoint.closed(project.now);
    }
    Ok(Draft { text: checkpoint.text, removed, warnings })
}

/// All that `file` says, as the text of the next file of its task. A secret is not spread to that one.
fn carried_over(project: &Project, file: &File, target: &Target, stamp: &Stamp) -> Result<Checkpoint> {
    if file.format().id != target.format.id {
        return in_other_format(project, file, (&target.destination, &target.format), &target.slug, stamp);
    }
    let masked = file.with_text(file.checkpoint.masked().to_owned()).checkpoint;
    let quotation = Span::all(&masked.text).from(masked.own_text().end);
    Ok(masked.edited(&[Edit::delete(quotation)]).reopened())
}

/// The same, for a file of another format.
pub(super) fn in_other_format(
    project: &Project,
    file: &File,
    (destination, format): (&Destination, &Arc<Format>),
    slug: &str,
    stamp: &Stamp,
) -> Result<Checkpoint> {
    let masked = file.with_text(file.checkpoint.masked().to_owned());
    let (copy, _) = super::copy_of(project, &masked, format, false);
    let blank = Target {
        destination: destination.clone(),
        format: Arc::clone(format),
        slug: slug.to_owned(),
        topic: None,
        start: Start::Blank,
        follows: None,
        warnings: Vec::new(),
    };
    Ok(Checkpoint::read(draft(project, &blank, &copy, stamp)?.text, format).reopened())
}

/// Work that is saved to is no longer finished, and no longer blocked once its last blocker has ended.
pub(super) fn underway(checkpoint: Checkpoint, had_blockers: bool) -> Checkpoint {
    let format = &checkpoint.format;
    let Some(field) = checkpoint.field_of(FieldKind::Status(&[])) else { return checkpoint };
    let is_outdated = match Progress::of(&field.value) {
        Progress::Finished => !format.status_is_of_the_document,
        Progress::Blocked => had_blockers && checkpoint.open_entries(Role::Blocked).is_empty(),
        Progress::Underway => false,
    };
    // A sentence is its author's.
    if !is_outdated || field.value.split(' ').count() > 2 {
        return checkpoint;
    }
    checkpoint.edited(&[checkpoint.replace_value(field, Progress::Underway.word_in(format).unwrap_or("In progress"))])
}

/// Takes over what merged branches have added and ended, and records each file that it builds on and that `previous` does not lead to.
fn with_other_branches(
    project: &Project,
    mut checkpoint: Checkpoint,
    base: &File,
    history: Option<&History>,
    warnings: &mut Vec<String>,
    removed: &mut Vec<String>,
) -> Result<Checkpoint> {
    let (name, format) = (base.location.file_name(), Arc::clone(&checkpoint.format));
    let history =
        history.filter(|history| format.is_chain() && base.folder() == history.folder && history.has_branches());
    let is_aside = |history: &History| history.newest().is_some_and(|last| !history.lineage(&last.name).contains(name));
    let mut merged = Vec::from_iter(history.is_some_and(is_aside).then(|| name.to_owned()));
    for fork in forks_of(project, base) {
        if !fork.open.is_empty() {
            let mut theirs = Parts::default();
            fork.open.into_iter().for_each(|(role, item)| theirs.add_role(&format, role, Body::Markdown(item), false));
            checkpoint = amend(checkpoint, theirs, &Amendment::default(), &[], "")?.checkpoint;
            warnings.push(format!("it took over what was open in {}, from a merged branch", fork.name));
        }
        checkpoint = without_entries(checkpoint, &fork.ended, removed);
        merged.push(fork.name);
    }
    Ok(header::with_fields(
        checkpoint,
        (history.is_some() && !merged.is_empty()).then(|| ("merged", merged.join(", "))),
    ))
}

/// Debt must not vanish because one file of a series is damaged.
fn newest_readable(
    project: &Project,
    history: &History,
    format: &Arc<Format>,
    warnings: &mut Vec<String>,
) -> Result<Option<(std::path::PathBuf, Checkpoint)>> {
    for member in history.members.iter().rev() {
        let path = history.folder.join(&member.name);
        let error = match project.workspace.read_within(&history.bound, &path) {
            Ok((text, encoding)) => {
                let checkpoint = Checkpoint::read(text, format);
                if checkpoint.open_debt().iter().any(|item| item.text.contains(char::REPLACEMENT_CHARACTER)) {
                    refuse_invalid("carry debt over from", &path, encoding)?;
                }
                if checkpoint.sections.iter().any(|section| section.spec.is_some()) {
                    return Ok(Some((path, checkpoint)));
                }
                Error::file("read", &path, "it has none of a checkpoint's sections")
            }
            Err(error) => error,
        };
        warnings.push(format!("{error}; debt is carried from the checkpoint before it"));
    }
    Ok(None)
}

/// A history has one list of debt for all its tasks, which is that of its newest file. An earlier one `is_outdated`.
fn with_debt_of(mut checkpoint: Checkpoint, newest: &Checkpoint, is_outdated: bool) -> Result<Checkpoint> {
    if let Some(section) = checkpoint.sections_of(Role::Debt).first().filter(|_| is_outdated) {
        checkpoint = checkpoint.edited(&[checkpoint.replace_body(section, "None")]);
    }
    let items: Vec<String> = debt::outermost(newest.open_debt()).iter().map(|entry| newest.as_item(entry)).collect();
    let mut parts = Parts::default();
    parts.add_role(&checkpoint.format, Role::Debt, Body::Markdown(items.join("\n")), false);
    Ok(amend(checkpoint, parts, &Amendment::default(), &[], "")?.checkpoint)
}
