//! `pull`.

use serde::Deserialize;

use super::carried::{Carried, CarryStatus};
use super::request::warnings;
use crate::external::user_git::Remote;
use crate::handoff::carrying::{
    Carrier, Parcel, Placing, TaskRef, carried_versions, plan_unpacking, shared_forerunners,
};
use crate::handoff::{Project, saving};
use crate::workspace::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PullRequest {
    /// A remote's name or address, or a bundle's path.
    pub source: String,
    /// A topic, or `user/topic`. By default, the only task there.
    pub name: Option<String>,
    /// Leave the branch and the files as they are.
    #[serde(alias = "checkpointonly")]
    pub checkpoint_only: bool,
}

pub fn pull(project: &Project, request: &PullRequest) -> Result<Carried> {
    let mut carrier = Carrier::of(project)?;
    carrier.git = carrier.git.without_hooks();
    let remote = Remote::new(&carrier.git, &request.source, &project.folder)?;
    let all = TaskRef::among(&remote.refs()?);
    let mut named = all.clone();
    named.retain(|(task, _)| request.name.as_deref().is_none_or(|name| task.is_called(name)));
    let Some((task, parcel)) = only_task(&carrier, &remote, &named)? else {
        let (listed, status, reason) = match (&all, &named) {
            (all, _) if all.is_empty() => (all, CarryStatus::Absent, "no task has been pushed there"),
            (all, named) if named.is_empty() => (all, CarryStatus::Absent, "it has no such task, but these"),
            (_, named) => (named, CarryStatus::Ambiguous, "there are several tasks. Name one"),
        };
        let candidates = listed.iter().map(|(task, _)| task.short_name()).collect();
        return Ok(Carried { candidates, ..Carried::default() }.stopped(status, reason));
    };
    let mut earlier = carried_versions(&carrier.git, &task.topic)?;
    earlier.extend(shared_forerunners(&carrier, &earlier, &parcel)?);
    let result = match take(&carrier, &remote, (&task, &parcel), &earlier, !request.checkpoint_only) {
        Err(Error::Conflict { reason, files }) => {
            let is_nothing_new = earlier.iter().any(|version| version.covers(&parcel.id));
            let aside = if is_nothing_new { "this clone has had that version already, and " } else { "" };
            Carried { files, ..Carried::default() }.stopped(CarryStatus::Conflict, format!("{aside}{reason}"))
        }
        other => other?,
    };
    Ok(Carried { reference: Some(task.name()), topic: Some(task.topic), ..result })
}

/// A task that went to a colleague and came back lies under both their names, and the later version is meant.
fn only_task(carrier: &Carrier, remote: &Remote, tasks: &[(TaskRef, String)]) -> Result<Option<(TaskRef, Parcel)>> {
    if !tasks.first().is_some_and(|(first, _)| tasks.iter().all(|(task, _)| task.topic == first.topic)) {
        return Ok(None);
    }
    let names: Vec<String> = tasks.iter().map(|(task, _)| task.name()).collect();
    remote.fetch(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
    for (task, id) in tasks {
        let parcel = Parcel::read(&carrier.git, id)?;
        if tasks.iter().all(|(_, other)| parcel.covers(other)) {
            return Ok(Some((task.clone(), parcel)));
        }
    }
    Ok(None)
}

/// Any conflict is found before anything is changed.
fn take(
    carrier: &Carrier,
    remote: &Remote,
    (task, parcel): (&TaskRef, &Parcel),
    earlier: &[Parcel],
    is_whole: bool,
) -> Result<Carried> {
    let mut result = Carried { status: CarryStatus::Pulled, ..Carried::default() };
    let placing = Placing::plan(carrier, (parcel, &task.topic), earlier, is_whole)?;
    if is_whole {
        let shared: Vec<&Parcel> = earlier.iter().filter(|version| parcel.covers(&version.id)).collect();
        let other = placing.other_task_in_the_way(&task.topic);
        let unpacking = plan_unpacking(carrier, parcel, &shared, other.as_ref().and(parcel.label.path.as_deref()))?;
        if let Some(other) = other.filter(|_| unpacking.displaces) {
            saving::keep_text(carrier.project, &other)?;
            result.set_aside = Some(saving::make_way(carrier.project, &other)?);
        }
        carrier.git.check_out(&unpacking.checkout)?;
        if let (Some(branch), None, Some(remote)) = (&parcel.label.branch, &unpacking.checkout.tip, remote.name()) {
            carrier.git.follow(branch, remote)?;
        }
        (result.commits, result.files, result.warnings) = (unpacking.commits, unpacking.files, unpacking.warnings);
        (result.branch, result.left_behind) = (parcel.label.branch.clone(), parcel.label.left_behind.clone());
    }
    let placed = placing.carry_out()?;
    task.note_carried(&carrier.git, &parcel.id, is_whole)?;
    result.warnings.extend(placed.warnings.into_iter().chain(warnings(carrier.project, &[])));
    Ok(Carried { path: Some(placed.path), set_aside: placed.set_aside.or(result.set_aside), ..result })
}
