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
    pub topic: Option<String>,
    pub agent: Option<String>,
    pub status: Option<String>,
    /// The name that a briefing is filed under.
    pub project: Option<String>,
    /// The baseline of the file that this is a copy of.
    pub inherited: Option<Stamping>,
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
