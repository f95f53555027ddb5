//! What is to be written, and what came of it.

use std::collections::HashSet;
use std::path::PathBuf;

use super::stamping::Stamping;
use crate::handoff::Content;
use crate::workspace::File;

#[derive(Default)]
pub struct Writing {
    pub content: Content,
    /// Debt items, each by a unique part of its text.
    pub resolve: Vec<String>,
    /// Those of the steps that go before all others.
    pub first: Vec<String>,
    /// No steps are given but those, so the checkpoint's own are not replaced.
    pub keeps_steps: bool,
    /// The checkpoint to go on from, in place of the current one.
    pub continues: Option<PathBuf>,
    pub topic: Option<String>,
    pub agent: Option<String>,
    pub status: Option<String>,
    pub duration: Option<String>,
    /// The name that a briefing is filed under.
    pub project: Option<String>,
    /// The baseline of the file that this is a copy of.
    pub inherited: Option<Stamping>,
    /// Continue the current checkpoint, and replace none of it.
    pub adds: bool,
    /// The content is another checkpoint's, and goes to a file of its own as it is.
    pub is_copy: bool,
    pub is_closed: bool,
    /// Write nothing.
    pub is_preview: bool,
    pub is_draft: bool,
    pub replaces_unknown: bool,
    /// Files that an editor holds with unsaved changes.
    pub unsaved: HashSet<PathBuf>,
}

pub struct Written {
    pub file: File,
    pub backup: Option<PathBuf>,
    pub warnings: Vec<String>,
}
