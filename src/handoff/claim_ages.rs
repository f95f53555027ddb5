//! How old a checkpoint's state and test results are. A save that does not write them leaves them as old as they were.

use serde::Serialize;

use super::{Drift, Project};
use crate::checkpoint::{CLAIM_ROLES, Checkpoint, Claim, Origin, Stamp};
use crate::evidence::Baseline;
use crate::formats::Role;
use crate::syntax::date::DateTime;
use crate::workspace::{File, serialize};

#[derive(Serialize)]
pub struct Outdated {
    pub role: Role,
    #[serde(serialize_with = "serialize::time")]
    pub saved: DateTime,
    pub commit: Option<String>,
    /// Those that have changed since, named in the checkpoint or not. `None` if that cannot be told.
    pub files: Option<Vec<String>>,
}

/// `stamp` with the fingerprints of `checkpoint`. `origin_of` gives nothing for a role that is written with it.
pub(super) fn with_fingerprints(
    stamp: &Stamp,
    checkpoint: &Checkpoint,
    origin_of: impl Fn(Role) -> Option<Origin>,
) -> Stamp {
    let claim = |(role, _)| {
        let sum = checkpoint.sum_of(role)?;
        Some(Claim { role, sum, origin: origin_of(role).filter(|origin| *origin != stamp.as_origin()) })
    };
    let mut stamp = stamp.clone();
    stamp.fingerprints.claims = CLAIM_ROLES.into_iter().filter_map(claim).collect();
    stamp.fingerprints.words = Some(checkpoint.wording().sample());
    stamp
}

impl Project<'_> {
    /// When the statements of a role in `file` were written, at the earliest.
    pub(super) fn origin_in(&self, file: &File, role: Role) -> Option<Origin> {
        file.checkpoint.sum_of(role)?;
        let stamp = file.stamp().unwrap_or_else(|| self.inherited_stamping(file).stamp);
        Some(stamp.origin_of(role, &file.checkpoint))
    }

    /// The same for a file that its author has edited and now stamps: nothing for a role that they have rewritten.
    pub(super) fn origin_before_edit(&self, file: &File, earlier: Option<&File>, role: Role) -> Option<Origin> {
        let is_unchanged = |earlier: &&File| earlier.checkpoint.sum_of(role) == file.checkpoint.sum_of(role);
        match file
            .stamp()
            .or_else(|| file.checkpoint.leftover_stamp())
            .filter(|stamp| stamp.fingerprints.words.is_some())
        {
            Some(stamp) => (!stamp.predates(role, &file.checkpoint)).then(|| stamp.origin_of(role, &file.checkpoint)),
            None => self.origin_in(Some(earlier.unwrap_or(file)).filter(is_unchanged)?, role),
        }
    }

    pub fn outdated_claims(&self, file: &File, baseline: &Baseline, drift: &Drift) -> Vec<Outdated> {
        let (checkpoint, stamp) = (&file.checkpoint, file.stamp());
        let mut outdated = Vec::new();
        for (role, _) in CLAIM_ROLES {
            // Of one that was typed since the save, the age is unknown.
            if checkpoint.sum_of(role).is_none() || stamp.as_ref().is_some_and(|stamp| stamp.predates(role, checkpoint))
            {
                continue;
            }
            let origin = stamp.as_ref().and_then(|stamp| stamp.fingerprints.claim(role)?.origin.clone());
            let claim = match (origin, baseline.time) {
                (Some(origin), _) => {
                    let files = self.evidence.files_since_origin(self.workspace, file, &origin);
                    Outdated { role, saved: origin.time, commit: origin.commit, files }
                }
                (None, Some(saved)) if drift.unknown.is_none() => {
                    let commit = stamp.as_ref().map_or(&baseline.commit, |stamp| &stamp.commit).clone();
                    Outdated { role, saved, commit, files: Some(drift.differing.clone()) }
                }
                (None, _) => {
                    let Some(origin) = stamp.as_ref().map(Stamp::as_origin) else { continue };
                    let Some(files) = self.evidence.files_since_origin(self.workspace, file, &origin) else { continue };
                    Outdated { role, saved: origin.time, commit: origin.commit, files: Some(files) }
                }
            };
            if claim.files.as_ref().is_none_or(|files| !files.is_empty()) {
                outdated.push(claim);
            }
        }
        outdated
    }
}
