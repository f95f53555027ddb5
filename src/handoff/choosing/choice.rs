//! The outcome of choosing.

use crate::handoff::Listed;
use crate::workspace::File;

pub(super) const MAX_CANDIDATES: usize = 20;

#[derive(Default)]
pub struct Choice {
    /// The one meant; where that is ambiguous, the likeliest, if one is.
    pub file: Option<File>,
    pub is_ambiguous: bool,
    pub reason: Option<String>,
    /// What there is to choose from, or else what there was besides.
    pub candidates: Vec<Listed>,
}

impl Choice {
    pub(super) fn one(file: File, reason: impl Into<String>) -> Self {
        Self { file: Some(file), reason: Some(reason.into()), ..Self::default() }
    }

    pub(super) fn several(mut candidates: Vec<Listed>, reason: impl Into<String>) -> Self {
        candidates.truncate(MAX_CANDIDATES);
        Self { file: None, is_ambiguous: true, reason: Some(reason.into()), candidates }
    }
}
