//! The result of `push` and `pull`.

use std::path::PathBuf;

use serde::Serialize;

use crate::handoff::SetAside;
use crate::workspace::serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CarryStatus {
    Pushed,
    Pulled,
    NotAgreed,
    Ambiguous,
    Conflict,
    #[default]
    Absent,
}

#[derive(Default, Serialize)]
pub struct Carried {
    pub status: CarryStatus,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The checkpoint in this clone.
    #[serde(serialize_with = "serialize::optional_path")]
    pub path: Option<PathBuf>,
    pub topic: Option<String>,
    pub branch: Option<String>,
    /// How many the other side lacks.
    pub commits: usize,
    /// The uncommitted files that travel, or those that are in the way.
    pub files: Vec<String>,
    pub left_behind: Vec<String>,
    pub notes_skipped: bool,
    /// The task was taken off the remote.
    pub deleted: bool,
    /// Why nothing was done, and what to do.
    pub reason: Option<String>,
    /// The names to choose from.
    pub candidates: Vec<String>,
    pub set_aside: Option<SetAside>,
    pub warnings: Vec<String>,
    /// The commits that `push` sends, each as its short hash and subject.
    #[serde(skip)]
    pub log: Vec<String>,
}

impl Carried {
    pub(super) fn stopped(self, status: CarryStatus, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), ..self }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.status, CarryStatus::Pushed | CarryStatus::Pulled)
    }
}
