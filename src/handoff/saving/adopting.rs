//! A checkpoint that an agent has written with its own tools.

use super::spare::keep_spare;
use crate::checkpoint::{CLAIM_ROLES, Stamp};
use crate::evidence::Source;
use crate::handoff::claim_ages::with_fingerprints;
use crate::handoff::commit::note_write;
use crate::handoff::{Project, uses};
use crate::workspace::{Cause, Error, File, Result, decoded};

/// Keeps the text that a checkpoint has now as a version, so that `restore` can bring it back.
pub fn keep_text(project: &Project, file: &File) -> Result<()> {
    let bytes = std::fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?;
    project.workspace.keep_version(file.path(), &bytes, Cause::Edited)?;
    // It is no write, but without one `restore` would not find the file once that is gone.
    if project.workspace.store(&project.root)?.last_write().is_none() {
        note_write(project, file.path())?;
    }
    Ok(())
}

/// Does for a file that an agent has just written all that a save would, but leaves the file alone.
pub fn adopt(project: &Project, file: &File, is_by_caller: bool) -> Result<()> {
    let earlier = earlier_text(project, file);
    keep_text(project, file)?;
    note_write(project, file.path())?;
    // An edit to history does not make it current, and another project's state is not known here.
    if project.workspace.has_successor(file) || file.is_archived() || !file.knows_project {
        return Ok(());
    }
    let own = Project { root: file.root.clone(), ..project.clone() };
    if is_by_caller {
        uses::note_save(&own, file);
    } else {
        uses::note_save_by_another(&own, file);
    }
    // What a small edit leaves standing is as old as it was, so the baseline stays.
    let is_small_edit = earlier.as_ref().is_some_and(|earlier| {
        !file.checkpoint.wording().rewrites(&earlier.checkpoint.wording().sample())
            && earlier.checkpoint.written_time() == file.checkpoint.written_time()
    });
    let has_baseline = || file.stamp().is_some() || project.evidence.date(file, project.now).source == Source::Commit;
    let stamp = file.stamp().filter(|stamp| stamp.fingerprints.words.is_some());
    let mut problems = Vec::new();
    if let Some(stamp) = stamp {
        date_new_claims(&own, file, &stamp)?;
    } else if is_small_edit && has_baseline() || file.first_seen().is_some() {
        // Finding the baseline asks git, and most edits touch no claim.
        let has_other_claims = |earlier: &&File| {
            CLAIM_ROLES.iter().any(|(role, _)| earlier.checkpoint.sum_of(*role) != file.checkpoint.sum_of(*role))
        };
        if let Some(earlier) = earlier.as_ref().filter(has_other_claims) {
            let stamp = with_fingerprints(&own.inherited_stamping(file).stamp, &earlier.checkpoint, |_| None);
            date_new_claims(&own, file, &stamp)?;
        }
    } else {
        problems.extend(earlier.as_ref().and_then(|earlier| own.lost_work_warning(earlier)));
        let stamping = own.stamping();
        let stamp = own.placed(stamping.stamp.clone(), file.location.is_detached());
        let origin_of = |role| {
            let earlier =
                earlier.as_ref().filter(|earlier| earlier.checkpoint.sum_of(role) == file.checkpoint.sum_of(role));
            own.origin_in(earlier?, role)
        };
        project.workspace.keep_stamp(file, &with_fingerprints(&stamp, &file.checkpoint, origin_of))?;
        problems.extend(own.record_uncommitted(&stamping, file));
    }
    keep_spare(project, file)?;
    if problems.is_empty() { Ok(()) } else { Err(Error::Refused(problems.join("; "))) }
}

/// A claim that a small edit has brought is of now, although the baseline stays.
fn date_new_claims(project: &Project, file: &File, stamp: &Stamp) -> Result<()> {
    let checkpoint = &file.checkpoint;
    if CLAIM_ROLES.iter().all(|(role, _)| !stamp.predates(*role, checkpoint)) {
        return Ok(());
    }
    let now = project.stamping().stamp.as_origin();
    let origin_of =
        |role| Some(if stamp.predates(role, checkpoint) { now.clone() } else { stamp.origin_of(role, checkpoint) });
    let mut dated = with_fingerprints(stamp, checkpoint, origin_of);
    dated.fingerprints.words.clone_from(&stamp.fingerprints.words);
    project.workspace.keep_stamp(file, &dated)
}

/// The file as it was last kept, or else as it is committed.
fn earlier_text(project: &Project, file: &File) -> Option<File> {
    match project.workspace.versions(file.path()).first().and_then(|version| version.bytes()) {
        Some(bytes) => Some(file.with_text(decoded(&bytes, file.path()).ok()?.0)),
        None => project.text_at(file, "HEAD"),
    }
}
