//! How old a checkpoint's state and test results are. A save that does not write them leaves them as old as they were.

use std::cell::LazyCell;

use serde::Serialize;

use super::drift::existing_named_files;
use super::{Drift, Project};
use crate::checkpoint::{CLAIM_ROLES, Checkpoint, Claim, Origin, Stamp};
use crate::evidence::{Baseline, Source};
use crate::formats::Role;
use crate::syntax::date::DateTime;
use crate::workspace::{File, Resolver, decoded, serialize};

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
        let stamp = stamp_of_claim(file, role).or_else(|| file.stamp());
        Some(stamp.unwrap_or_else(|| self.inherited_stamping(file).stamp).origin_of(role, &file.checkpoint))
    }

    /// The same for a file that its author has edited and now stamps: nothing for a role that they have rewritten.
    pub(super) fn origin_before_edit(&self, file: &File, earlier: Option<&File>, role: Role) -> Option<Origin> {
        let has_fingerprints = file.stamp().is_some_and(|stamp| stamp.fingerprints.words.is_some());
        let is_unchanged = |earlier: &&File| earlier.checkpoint.sum_of(role) == file.checkpoint.sum_of(role);
        match stamp_of_claim(file, role) {
            Some(stamp) => Some(stamp.origin_of(role, &file.checkpoint)),
            None if has_fingerprints || file.checkpoint.leftover_stamp().is_some() => None,
            None => self.origin_in(Some(earlier.unwrap_or(file)).filter(is_unchanged)?, role),
        }
    }

    pub fn outdated_claims(&self, file: &File, baseline: &Baseline, drift: &Drift) -> Vec<Outdated> {
        let (checkpoint, stamp) = (&file.checkpoint, file.stamp());
        // A small edit leaves a committed file's baseline where it was, and may have brought a claim with new figures.
        let commit =
            baseline.commit.as_ref().filter(|_| baseline.source == Source::Commit && !drift.differing.is_empty());
        let at_baseline = LazyCell::new(|| self.text_at(file, commit?));
        let has_new_figures = |role| at_baseline.as_ref().is_some_and(|then| digits(then, role) != digits(file, role));
        let mut outdated = Vec::new();
        for (role, _) in CLAIM_ROLES.into_iter().filter(|(role, _)| checkpoint.sum_of(*role).is_some()) {
            let origin = stamp_of_claim(file, role).map(|stamp| stamp.origin_of(role, checkpoint));
            let is_of_the_baseline = origin == stamp.as_ref().map(Stamp::as_origin);
            let claim = match (origin, baseline.time) {
                // Of one that was typed since the save, the age is unknown.
                (None, _) if stamp.as_ref().is_some_and(|stamp| stamp.predates(role, checkpoint)) => continue,
                (Some(origin), _) if is_of_the_baseline && drift.unknown.is_none() => {
                    Outdated { role, saved: origin.time, commit: origin.commit, files: Some(drift.differing.clone()) }
                }
                (Some(origin), _) => {
                    let named = existing_named_files(file, &Resolver::new(self.workspace, file));
                    let files = self.evidence.files_since_origin(self.workspace, file, &origin, &named);
                    // The drift says so already.
                    if files.is_none() && is_of_the_baseline {
                        continue;
                    }
                    Outdated { role, saved: origin.time, commit: origin.commit, files }
                }
                (None, Some(saved)) if drift.unknown.is_none() && !has_new_figures(role) => {
                    Outdated { role, saved, commit: baseline.commit.clone(), files: Some(drift.differing.clone()) }
                }
                (None, _) => continue,
            };
            if claim.files.as_ref().is_none_or(|files| !files.is_empty()) {
                outdated.push(claim);
            }
        }
        outdated
    }

    /// The file as a commit has it.
    pub(super) fn text_at(&self, file: &File, commit: &str) -> Option<File> {
        let repository = self.evidence.repository(&file.root)?;
        let name = format!("{commit}:{}", repository.name_of(file.path())?);
        let (text, _) =
            repository.git.read_objects(&[name], |_, content| decoded(content, file.path()).ok()).ok()?.pop()???;
        Some(file.with_text(text))
    }
}

fn digits(file: &File, role: Role) -> String {
    file.checkpoint.statements(role).iter().flat_map(|statement| statement.text.matches(char::is_numeric)).collect()
}

/// One that recorded this very claim. It dates the claim even where the rest of the text has outlived it.
fn stamp_of_claim(file: &File, role: Role) -> Option<Stamp> {
    let stamps = file.kept_stamp().into_iter().chain(file.checkpoint.written_stamp().map(|(stamp, _)| stamp));
    stamps.into_iter().find(|stamp| stamp.fingerprints.claim(role).is_some() && !stamp.predates(role, &file.checkpoint))
}
