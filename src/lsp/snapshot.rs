//! One version of an open checkpoint.

use std::sync::Arc;

use tower_lsp_server::ls_types::Uri;

use crate::handoff::Drift;
use crate::rules::{Finding, GitFacts};
use crate::syntax::date::DateTime;
use crate::workspace::File;

pub struct Snapshot {
    pub uri: Uri,
    pub version: i32,
    pub file: Arc<File>,
    pub findings: Vec<Finding>,
    /// The last that are known, which may be about an earlier version.
    pub git: Arc<GitAnswers>,
}

/// What the slow tier has found out about a file.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct GitAnswers {
    pub facts: GitFacts,
    pub updated: Option<DateTime>,
    pub drift: Drift,
    /// Why some of it is missing.
    pub failures: Vec<String>,
}
