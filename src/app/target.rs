//! Which task a save belongs to, and so which format and which file it goes to.

use std::sync::Arc;

use super::new_file::{new_file, recorded_topic};
use super::wish::{Goal, Wish};
use crate::formats::{Format, Update};
use crate::handoff::saving::{self, Start, Target, Writing, storage_of};
use crate::handoff::uses::{self, Away};
use crate::handoff::{Destination, Project, SetAside, Tasks, goal_of, task_name, topic_of};
use crate::syntax::Parser;
use crate::workspace::slug::slug;
use crate::workspace::{Error, File, Result, real_path, repository_of};

pub fn resolve(project: &Project, wish: &Wish, writing: &Writing) -> Result<Target> {
    let format = wish.format.map(|id| project.workspace.config(&project.root)?.format(id)).transpose()?;
    let topic = wish.topic.map(|topic| slug(Some(topic), None, None)).transpose()?;
    let goal = Goal::of(writing);
    let has_goal = goal.words(&crate::formats::free_form()).is_some();
    let begins_nothing = !has_goal && !writing.is_draft;
    let goes_on = begins_nothing && topic.is_none();
    let tasks_in = |only: Option<&Format>| match wish.filed_under {
        Some(_) => Ok(Tasks::none(project)),
        // A file that cannot be read must not keep new work from being saved.
        None => Tasks::of(project, only)
            .or_else(|error| if has_goal && !wish.is_current_task { Ok(Tasks::none(project)) } else { Err(error) }),
    };
    let mut tasks = tasks_in(format.as_deref())?;
    if let Some(file) = task(project, &tasks, wish, topic.as_deref(), &goal, format.as_deref())? {
        return continued(project, file, topic);
    }
    let (format, hint, earlier) = match format {
        Some(format) => {
            // The task may be in another format so far. What cannot be read there is no reason to fail.
            tasks = tasks_in(None).unwrap_or(tasks);
            let earlier = task(project, &tasks, wish, topic.as_deref(), &goal, None).ok().flatten();
            (format, None, earlier.filter(|file| !file.format().is_data))
        }
        None => {
            // A task in a format that we do not write goes on in one that we do.
            let earlier = tasks.current().ok().flatten().filter(|file| goes_on && is_only_read(file));
            format_for_new_task(project, wish, &goal).map(|(format, hint)| (format, hint, earlier))?
        }
    };
    if let Some(topic) = topic.as_deref().filter(|_| begins_nothing && earlier.is_none()) {
        refuse_namesake(project, topic)?;
    }
    let follows = tasks.current().ok().flatten().filter(|_| earlier.is_none());
    let topic = topic.or_else(|| topic_of(project, earlier.as_ref()?));
    let mut target = new_file(project, &tasks, wish, format, topic, &goal, earlier)?;
    // What is meant for a task that we cannot write must not go to another.
    if let (Start::Itself(_), Some(meant)) =
        (&target.start, follows.as_ref().filter(|_| goes_on && wish.format.is_none()))
    {
        storage_of(meant.format())?;
    }
    target.warnings.extend(hint);
    let follows = follows.filter(|file| file.path() != target.destination.path());
    target.follows = follows.map(|file| SetAside { topic: task_name(project, &file), path: file.path().to_owned() });
    Ok(target)
}

fn is_only_read(file: &File) -> bool {
    file.format().storage.is_none() && !file.format().is_data
}

/// The newest file of the open task that a save belongs to; `None` if it begins a new one.
fn task(
    project: &Project,
    tasks: &Tasks,
    wish: &Wish,
    topic: Option<&str>,
    goal: &Goal,
    only: Option<&Format>,
) -> Result<Option<File>> {
    let has_goal = goal.words(&crate::formats::free_form()).is_some();
    if let Some(named) = topic.map_or(Ok(None), |topic| tasks.of_topic(topic))? {
        return Ok(Some(named));
    }
    // The task that is current now may be another session's.
    if topic.is_none() && !has_goal && wish.current.is_none() && !goal.writing.is_draft && only.is_none() {
        refuse_anothers_task(project, tasks)?;
    }
    let given = wish.current.map(|path| project.open(&project.workspace.locate_target(path), &mut Parser::default()));
    let given = given.transpose()?.flatten().filter(|file| only.is_none_or(|only| only.id == file.format().id));
    let current = match given {
        Some(file) => Ok(Some(tasks.newest_of(file)?)),
        None => tasks.current(),
    };
    let with_goal = || tasks.with_goal(|format| goal.words(format));
    let is_reworded = |file: &File| {
        wish.may_reword_own_task && uses::is_own_task(project, file) && !matches!(with_goal(), Ok(Some(_)))
    };
    let may_be_meant = |file: &File| {
        let is_draft_of_its_own = goal.writing.is_draft && goal.words(file.format()).is_none();
        let fits = goal.fits(file) && !is_draft_of_its_own && file.format().storage.is_some();
        // A task that has no goal yet takes any but another task's.
        let is_anothers_goal = || has_goal && goal_of(&file.checkpoint).is_none() && matches!(with_goal(), Ok(Some(_)));
        match topic {
            Some(_) => fits && topic_of(project, file).is_none() && goal.gives_topic_to(file, wish),
            // It goes on in a format that we write, unless the caller has asked for this very file.
            None if is_only_read(file) => wish.is_current_task && (!wish.may_reword_own_task || wish.current.is_some()),
            None => wish.is_current_task || (fits && !is_anothers_goal()) || is_reworded(file),
        }
    };
    match current {
        Ok(Some(file)) if may_be_meant(&file) => Ok(Some(file)),
        _ if topic.is_some() => Ok(None),
        Err(ambiguity) if wish.is_current_task || (!has_goal && !goal.writing.is_draft) => Err(ambiguity),
        _ => Ok(with_goal()?.filter(|file| file.format().storage.is_some())),
    }
}

/// For a save that names no task, and so means the one that its session used last.
fn refuse_anothers_task(project: &Project, tasks: &Tasks) -> Result<()> {
    let why = match uses::why_own_task_is_away(project, |name| tasks.has_topic(name)) {
        None => return Ok(()),
        Some(Away::Closed) => "is closed",
        Some(_) if matches!(tasks.current(), Ok(None)) => return Ok(()),
        Some(Away::Gone) => "is no longer in this worktree",
        Some(Away::InAnotherWorktree) => "is another worktree's, and can be saved to only there",
    };
    Err(Error::Refused(format!("this session's task {why}; give a goal for new work, or the topic of an open task")))
}

/// With no goal, a save that names another worktree's task means that one, and not a blank one here.
fn refuse_namesake(project: &Project, topic: &str) -> Result<()> {
    let listed = project.list_worktrees(false).map(|(listed, _)| listed).unwrap_or_default();
    let open = listed.iter().filter(|task| task.topic == topic && !task.closed && !task.superseded);
    let own = repository_of(&project.root).and_then(|top| real_path(&top).ok());
    let Some(worktree) = open.filter_map(|task| task.worktree.as_ref()).find(|top| real_path(top).ok() != own) else {
        return Ok(());
    };
    let worktree = worktree.display();
    Err(Error::Refused(format!(
        "the task {topic} is open in {worktree}; save to it there, or give a goal to begin one here"
    )))
}

/// A task goes on in its own file. In a series, and with a briefing on another day, it gets the next one.
fn continued(project: &Project, file: File, topic: Option<String>) -> Result<Target> {
    let format = Arc::clone(file.format());
    let (storage, topic) = (storage_of(&format)?, topic_of(project, &file).or(topic));
    let slug = topic.clone().unwrap_or_else(|| file.name.slug.clone());
    let destination = if storage.update == Update::Successor {
        let folders = (file.folder().to_owned(), file.location.bound().to_owned());
        saving::named_file(project, &format, folders, (&slug, project.now), |_| false)?
    } else if format.is_kept_in_handoffs() && file.location.is_detached() && file.knows_project {
        let folders = saving::folder_for(project, &format, None)?;
        saving::named_file(project, &format, folders, (&slug, project.now), |path| path == file.path())?
    } else {
        Destination::of(&file)
    };
    let start = if destination.path() == file.path() { Start::Itself(file) } else { Start::After(file) };
    Ok(Target {
        destination,
        slug,
        topic: recorded_topic(&format, topic),
        format,
        start,
        follows: None,
        warnings: Vec::new(),
    })
}

/// The configured one, else that of the newest checkpoint if it is native, else `session`.
pub fn default_format(project: &Project) -> Result<Arc<Format>> {
    let config = project.workspace.config(&project.root)?;
    let used = config.default_format().or_else(|| project.newest_format().filter(|format| format.is_native));
    used.map_or_else(|| config.format("session"), Ok)
}

/// Also gives a hint, if the project's first `.checkpoint` is about to stand beside checkpoints in another format.
fn format_for_new_task(project: &Project, wish: &Wish, goal: &Goal) -> Result<(Arc<Format>, Option<String>)> {
    let format = default_format(project)?;
    if wish.is_current_task
        && goal.words(&format).is_none()
        && let Some(closed) =
            project.list(false)?.0.first().filter(|newest| newest.closed && !newest.path.ends_with(".checkpoint"))
    {
        return Err(Error::file("add to", &closed.path, "it is closed; give a goal to begin new work"));
    }
    let is_first = format.is_personal
        && !project.root.join(".checkpoint").exists()
        && project.workspace.config(&project.root)?.default_format().is_none();
    let used =
        if is_first { project.newest_format().filter(|used| !used.is_native && used.storage.is_some()) } else { None };
    let hint = used.map(|used| {
        format!("this project has checkpoints in the format {0}; to write new ones in it, set `format` or `default-format` to {0}", used.id)
    });
    Ok((format, hint))
}

/// The editor would later write its own text over ours, or we over the user's.
pub fn refuse_unsaved(target: Target, unsaved: &std::collections::HashSet<std::path::PathBuf>) -> Result<Target> {
    let earlier = if let Start::After(file) = &target.start { Some(file.path()) } else { None };
    if let Some(path) = earlier.into_iter().chain([target.destination.path()]).find(|path| unsaved.contains(*path)) {
        return Err(Error::UnsavedEdits(path.to_owned()));
    }
    Ok(target)
}
