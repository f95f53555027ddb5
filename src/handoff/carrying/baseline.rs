//! Lets the other clone measure drift from the same moment as this one does.

use super::parcel::Label;
use crate::checkpoint::{Checkpoint, Stamp, UncommittedCount};
use crate::evidence::CarriedWork;
use crate::handoff::Project;
use crate::handoff::claim_ages::with_fingerprints;
use crate::workspace::{File, Result};

/// `None` where the baseline is unknown, or git alone tells it.
pub(super) fn to_send(project: &Project, file: &File) -> Result<Option<(String, CarriedWork)>> {
    let (baseline, subject) = project.evidence.baseline(project.workspace, file, project.now);
    let is_needed = baseline.unknown.is_none() && (file.stamp().is_some() || !baseline.is_committed);
    let Some(subject) = subject.filter(|_| is_needed) else { return Ok(None) };
    let stamp = project.placed(project.inherited_stamping(file).stamp, false);
    Ok(Some((stamp.comment(), subject.carried_work()?)))
}

/// `file` has the text that was sent, and the work is in the worktree.
pub(super) fn record(project: &Project, file: &File, label: &Label) -> Result<()> {
    let (Some((comment, work)), Some(repository)) = (&label.baseline, project.repository()) else { return Ok(()) };
    let Some((sent, _)) = Checkpoint::read(comment, &crate::formats::free_form()).written_stamp() else {
        return Ok(());
    };
    let work = work.arrived_in(project.workspace, &repository)?;
    let mut stamp = Stamp { uncommitted: UncommittedCount::Files(work.files.len()), ..sent };
    let save = |stamp: &Stamp| (stamp.time, stamp.commit.clone(), stamp.uncommitted, stamp.fingerprints.claims.clone());
    if file.stamp().is_none_or(|own| save(&own) != save(&stamp)) {
        if stamp.fingerprints.words.is_none() {
            stamp = with_fingerprints(&stamp, &file.checkpoint, |_| None);
        }
        project.workspace.keep_stamp(file, &project.placed(stamp.clone(), file.location.is_detached()))?;
    }
    work.store(project.workspace, &repository, file.path(), &stamp)
}
