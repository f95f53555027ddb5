//! Where a task's first file in a format goes, and what becomes of a file that stands there already.

use std::path::Path;
use std::sync::Arc;

use super::wish::{Goal, Wish};
use crate::checkpoint::Schema;
use crate::formats::Format;
use crate::handoff::saving::{self, Start, Target};
use crate::handoff::{Destination, Project, Tasks, originals_of, topic_of};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::workspace::slug::{numbered, slug};
use crate::workspace::{Error, File, Result, refuse_invalid};

fn is_named_by_topic(format: &Format) -> bool {
    format.storage.as_ref().is_some_and(|storage| storage.name.contains("{topic}"))
}

/// Where a task has several files, each records it: a name may have a number that only tells it from another file.
pub(super) fn recorded_topic(format: &Format, topic: Option<String>) -> Option<String> {
    topic.filter(|_| format.is_series || format.is_kept_in_handoffs() || !is_named_by_topic(format))
}

/// For a task that has no open file in `format`. One that stands under the name already may be opened again, or replaced.
pub(super) fn new_file(
    project: &Project,
    tasks: &Tasks,
    wish: &Wish,
    format: Arc<Format>,
    topic: Option<String>,
    goal: &Goal,
    earlier: Option<File>,
) -> Result<Target> {
    let (workspace, content) = (project.workspace, goal.writing.content_in(&format));
    let feature = content.fields.iter().find(|field| field.name == "feature").map(|field| field.value.clone());
    let subject = feature.or(content.goal).or_else(|| Some(earlier.as_ref()?.checkpoint.goal()?.0));
    let branch = project.repository().and_then(|repository| repository.head().ok()?.branch.clone());
    let mut slug = slug(topic.as_deref(), subject.as_deref(), branch.as_deref())?;
    if topic.is_none() && earlier.is_none() {
        // Two goals may begin with the same words.
        let free = numbered(&slug).find(|slug| !tasks.has_topic(slug));
        slug = free.unwrap_or(slug);
    }
    let is_same_work = |path: &Path| {
        let Ok(Some(stored)) = workspace.open(&workspace.locate_as(path, Arc::clone(&format)), &mut Parser::default())
        else {
            // The write reports why it cannot be read.
            return !format.is_series;
        };
        let is_from_elsewhere = stored.location.is_detached()
            && wish.filed_under.is_none()
            && (project.is_from_a_namesake(&stored) || project.is_from_a_sibling_worktree(&stored));
        !format.is_series && !is_from_elsewhere && (topic.is_some() || goal.fits(&stored))
    };
    let folders = saving::folder_for(project, &format, wish.filed_under)?;
    let mut destination = saving::named_file(project, &format, folders, (&slug, project.now), is_same_work)?;

    let mut warnings = Vec::new();
    let mut own_topic =
        topic.clone().or_else(|| (format.is_series || (format.is_personal && subject.is_some())).then(|| slug.clone()));
    let is_this_task = |file: &File| match (&topic, topic_of(project, file)) {
        _ if is_named_by_topic(&format) && file.checkpoint.closing_comment().is_none() => true,
        (Some(given), Some(held)) if !is_named_by_topic(&format) => {
            *given == held && (goal.fits(file) || file.checkpoint.closing_comment().is_none())
        }
        (Some(_), None) => goal.gives_topic_to(file, wish),
        // With no goal, it is the `earlier` task that goes on.
        _ => goal.fits(file) && (earlier.is_none() || goal.words(&format).is_some()),
    };
    let is_its_original = |file: &File| {
        let mut originals = earlier.iter().flat_map(|earlier| originals_of(project, earlier));
        originals.any(|original| original.path() == file.path())
    };
    let has_no_subject = subject.is_none() && topic.is_none() && !goal.writing.is_draft && !wish.force;
    let goes_on = wish.is_current_task || wish.may_reword_own_task || has_no_subject;
    let start = match occupant(project, &destination, wish, goes_on, &mut warnings)? {
        // The task comes back from another format, where it has gone on since.
        Some(file) if is_its_original(&file) => earlier.map_or(Start::Blank, Start::After),
        Some(file) if is_this_task(&file) => {
            own_topic = topic_of(project, &file).or(own_topic);
            Start::Itself(file)
        }
        Some(file) if file.checkpoint.closing_comment().is_some() => {
            warnings.push("the checkpoint was closed, so this one starts blank; its text is in the backup".to_owned());
            earlier.map_or(Start::Blank, Start::After)
        }
        // Other work never replaces a file that a team shares.
        Some(_) if !format.is_personal => {
            let is_chosen = wish.format.is_some() || workspace.config(&project.root)?.default_format().is_some();
            let Some(beside) = saving::file_beside(project, &destination, &format, &slug).filter(|_| is_chosen) else {
                let session = workspace.config(&project.root)?.format("session")?;
                return new_file(project, tasks, wish, session, topic, goal, earlier);
            };
            (destination, own_topic) = (beside, Some(slug.clone()));
            earlier.map_or(Start::Blank, Start::After)
        }
        // The commit sets aside what `.checkpoint` holds.
        _ => earlier.map_or(Start::Blank, Start::After),
    };
    Ok(Target { destination, slug, topic: recorded_topic(&format, own_topic), format, start, follows: None, warnings })
}

/// The checkpoint at `destination`, unless there is none or the save may replace what is there.
/// A save that `goes_on` with a task begins no other, and so replaces none.
fn occupant(
    project: &Project,
    destination: &Destination,
    wish: &Wish,
    goes_on: bool,
    warnings: &mut Vec<String>,
) -> Result<Option<File>> {
    let path = destination.path();
    if !path.exists() {
        return Ok(None);
    }
    project.workspace.writable(&destination.bound, path)?;
    let may_be_unknown = destination.location.formats().any(|format| format.has_old_schema);
    let file = match project.open(&destination.location, &mut Parser::default()) {
        Err(Error::NotText(..) | Error::TooLarge(_)) if wish.force => return Ok(None),
        Err(Error::NotText(..)) if may_be_unknown => return Err(Error::WouldReplaceUnknown(path.to_owned())),
        read => read?,
    };
    let Some(file) = file else { return Ok(None) };
    match file.checkpoint.schema {
        Schema::Current if !project.workspace.is_discarded(&file) => return Ok(Some(file)),
        Schema::Unknown if !wish.force => return Err(Error::WouldReplaceUnknown(path.to_owned())),
        Schema::Old if goes_on => {
            return Err(Error::OldSchema(path.to_owned()));
        }
        Schema::Old => {
            refuse_invalid("replace", path, file.encoding)?;
            warnings.push("the file was in the old schema and was replaced; its text is in the backup".to_owned());
        }
        _ => {}
    }
    Ok(None)
}

/// For content that is to be a file of its own, as it is. Only with `force` does it replace a format's single file.
pub fn separate_file(
    project: &Project,
    format: &Arc<Format>,
    slug: &str,
    time: DateTime,
    force: bool,
) -> Result<Target> {
    let destination = saving::unused_file(project, format, slug, time)?;
    if destination.path().exists() && !force {
        return Err(Error::WouldReplace(destination.location.path));
    }
    let (format, slug) = (Arc::clone(format), slug.to_owned());
    let topic = recorded_topic(&format, Some(slug.clone()));
    Ok(Target { destination, format, slug, topic, start: Start::Blank, follows: None, warnings: Vec::new() })
}
