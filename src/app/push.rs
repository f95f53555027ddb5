//! `push`.

use serde::Deserialize;

use super::carried::{Carried, CarryStatus};
use super::request::{texts, warnings};
use super::{Current, CurrentRequest, CurrentStatus, current};
use crate::external::user_git::Remote;
use crate::handoff::Project;
use crate::handoff::carrying::{Carrier, PackingOptions, Parcel, TaskRef, carried_versions, pack, topic_to_send};
use crate::workspace::slug::of_topic;
use crate::workspace::{Error, File, Result, real_path};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PushRequest {
    /// A remote's name or address, or a bundle's path.
    pub destination: String,
    /// By default, the current checkpoint.
    pub name: Option<String>,
    pub yes: bool,
    /// Send the private Notes too.
    pub notes: bool,
    #[serde(deserialize_with = "texts")]
    pub exclude: Vec<String>,
    /// Take the task off the destination.
    pub delete: bool,
}

const NOT_PULLED: &str =
    "the destination has a version of this task that this clone has not pulled. Pull it first, with its work";

/// Unless the request says yes, `agrees` is shown what would be sent.
pub fn push(project: &Project, request: &PushRequest, agrees: &dyn Fn(&Carried) -> bool) -> Result<Carried> {
    let carrier = Carrier::of(project)?;
    let git = &carrier.git;
    let remote = Remote::new(git, &request.destination, &project.folder)?;
    let user = git
        .user_name()?
        .map(|name| of_topic(&name))
        .filter(|user| !user.is_empty())
        .unwrap_or_else(|| "user".to_owned());
    if let Some(name) =
        request.name.as_ref().filter(|name| request.delete && name.contains('/') && !project.folder.join(name).exists())
    {
        return delete(&carrier, &remote, (&user, true), std::slice::from_ref(name));
    }
    let mut found = current(project, &CurrentRequest { name: request.name.clone(), format: None })?;
    let file = found.file.take().filter(|file| file.knows_project && found.status != CurrentStatus::Ambiguous);
    if request.delete {
        let topic = file.map(|file| topic_to_send(&carrier, &file)).transpose()?;
        return delete(
            &carrier,
            &remote,
            (&user, request.yes),
            &Vec::from_iter(request.name.clone().into_iter().chain(topic)),
        );
    }
    let file = match file {
        Some(file) if found.status == CurrentStatus::DeprecatedSchema => {
            return Err(Error::OldSchema(file.location.path));
        }
        Some(file) => file,
        None => return Ok(no_one_task(found, request.name.is_some())),
    };
    refuse_another_tasks_work(&carrier, &file)?;
    let task = TaskRef { user, topic: topic_to_send(&carrier, &file)? };
    let earlier = carried_versions(git, &task.topic)?;
    refuse_a_namesake(&carrier, &file, &task, &earlier)?;
    let options = PackingOptions { with_notes: request.notes, exclude: &request.exclude, bundle: remote.bundle() };
    let packed = pack(&carrier, &file, &earlier, &options)?;

    let refs = remote.refs_before_push()?;
    // A bundle is written anew, so what it has already goes again.
    let there = refs.values().filter(|_| remote.bundle().is_none());
    let known: Vec<String> = there.cloned().chain(remote.fetched_tips()?).collect();
    let log = packed.parcel.head.as_deref().map_or(Ok(Vec::new()), |head| git.commits_only_in(head, &known))?;
    let result = Carried {
        status: CarryStatus::NotAgreed,
        reference: Some(task.name()),
        path: Some(file.path().to_owned()),
        topic: Some(task.topic.clone()),
        branch: packed.parcel.label.branch.clone(),
        commits: log.len(),
        log,
        files: packed.files,
        left_behind: packed.parcel.label.left_behind.clone(),
        notes_skipped: packed.notes_skipped,
        warnings: [packed.warnings, warnings(project, &[])].concat(),
        ..Carried::default()
    };
    let old = refs.get(&task.name()).map(String::as_str);
    if old.is_some_and(|old| !packed.parcel.covers(old)) {
        return Ok(result.stopped(CarryStatus::Conflict, NOT_PULLED));
    }
    if !request.yes && !agrees(&result) {
        return Ok(result);
    }
    if !remote.replace(&task.name(), old, Some(&packed.parcel.id))? {
        return Ok(result.stopped(CarryStatus::Conflict, NOT_PULLED));
    }
    task.note_carried(git, &packed.parcel.id, true)?;
    Ok(Carried { status: CarryStatus::Pushed, ..result })
}

/// A task of another branch would go with the work of the one that is current on this branch.
fn refuse_another_tasks_work(carrier: &Carrier, file: &File) -> Result<()> {
    let here = &carrier.repository.head()?.branch;
    let Some(branch) = carrier.repository.branch_of(file).filter(|branch| Some(branch) != here.as_ref()) else {
        return Ok(());
    };
    let current = current(carrier.project, &CurrentRequest::default())?.file;
    if current.is_some_and(|current| here.is_some() && carrier.repository.branch_of(&current) == *here) {
        let remedy = "Switch to that, or save the task here first";
        return Err(Error::file("push", file.path(), format!("its work is on the branch {branch}. {remedy}")));
    }
    Ok(())
}

/// Two worktrees may each have a task of one topic, and they share the record of what was pushed.
fn refuse_a_namesake(carrier: &Carrier, file: &File, task: &TaskRef, earlier: &[Parcel]) -> Result<()> {
    // A file that git carries is one task in every worktree.
    if earlier.iter().all(|version| version.label.path.is_some()) || !task.was_carried_elsewhere(&carrier.git)? {
        return Ok(());
    }
    let (topic, listed) = (&task.topic, carrier.project.list_worktrees(false)?.0);
    let namesake = listed.iter().find(|other| {
        let is_open = !other.closed && !other.superseded && other.format == file.format().id;
        is_open && of_topic(&other.topic) == *topic && real_path(&other.path).ok() != real_path(file.path()).ok()
    });
    let Some(namesake) = namesake else { return Ok(()) };
    let cause = format!("another task has gone under the topic {topic}, and is open in {}", namesake.path.display());
    Err(Error::file("push", file.path(), format!("{cause}. Close that, or save this work under another topic")))
}

fn no_one_task(found: Current, was_named: bool) -> Carried {
    let is_ambiguous = found.status == CurrentStatus::Ambiguous;
    let reason = found.reason.filter(|_| was_named || is_ambiguous);
    let candidates = found.candidates.iter().map(|candidate| candidate.path.display().to_string()).collect();
    Carried { candidates, warnings: found.warnings, ..Carried::default() }.stopped(
        if is_ambiguous { CarryStatus::Ambiguous } else { CarryStatus::Absent },
        reason.as_deref().unwrap_or("this project has no open checkpoint. Save one first"),
    )
}

/// The first of `names` that the remote has a task for. This clone keeps that version, so only another user's needs a yes.
fn delete(
    carrier: &Carrier,
    remote: &Remote,
    (user, may_be_anothers): (&str, bool),
    names: &[String],
) -> Result<Carried> {
    let mut tasks = TaskRef::among(&remote.refs_before_push()?);
    let name = names.iter().find(|name| tasks.iter().any(|(task, _)| task.is_called(name)));
    let all = tasks.iter().map(|(task, _)| task.short_name()).collect();
    tasks.retain(|(task, _)| name.is_some_and(|name| task.is_called(name)));
    if tasks.iter().any(|(task, _)| task.user == user) {
        tasks.retain(|(task, _)| task.user == user);
    }
    let (task, id) = match tasks.as_slice() {
        [] => {
            let reason = if names.is_empty() {
                "no task is open here, so name the one to delete"
            } else {
                "the destination has no such task"
            };
            return Ok(Carried { candidates: all, ..Carried::default() }.stopped(CarryStatus::Absent, reason));
        }
        [only] => only,
        several => {
            let candidates = several.iter().map(|(task, _)| task.short_name()).collect();
            return Ok(
                Carried { candidates, ..Carried::default() }.stopped(CarryStatus::Ambiguous, "name one of these")
            );
        }
    };
    let result = Carried { reference: Some(task.name()), topic: Some(task.topic.clone()), ..Carried::default() };
    let is_kept = carried_versions(&carrier.git, &task.topic)?.iter().any(|version| version.covers(id));
    if is_kept && task.user != user && !may_be_anothers {
        return Ok(result.stopped(
            CarryStatus::Ambiguous,
            format!("that is another user's. To delete it, name it as {}", task.short_name()),
        ));
    }
    if !is_kept || !remote.replace(&task.name(), Some(id), None)? {
        return Ok(result.stopped(CarryStatus::Conflict, NOT_PULLED));
    }
    Ok(Carried { status: CarryStatus::Pushed, deleted: true, ..result })
}
