//! What a rule reports.

use std::path::PathBuf;

use crate::formats::Level;
use crate::text::{Edit, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Adds or respells, and loses nothing.
    Safe,
    /// Guesses or moves text.
    Unsafe,
    /// Needs someone who is looking at the file.
    EditorOnly,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FixAction {
    Edits(Vec<Edit>),
    /// Edits that need git, so they are worked out only when asked for.
    Migrate,
    RepointLatest,
    IgnoreInGit,
    /// It needs the file's bytes, which the text no longer tells.
    ConvertEncoding,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub action: FixAction,
}

impl Fix {
    pub fn new(title: impl Into<String>, safety: Safety, action: FixAction) -> Self {
        Self { title: title.into(), safety, action }
    }

    pub fn safe(title: impl Into<String>, edit: Edit) -> Self {
        Self::new(title, Safety::Safe, FixAction::Edits(vec![edit]))
    }

    pub fn guess(title: impl Into<String>, edit: Edit) -> Self {
        Self::new(title, Safety::Unsafe, FixAction::Edits(vec![edit]))
    }
}

/// Another line that bears on a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    /// `None` for the same file.
    pub path: Option<PathBuf>,
    /// Counted from zero.
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static str,
    pub level: Level,
    pub span: Span,
    pub message: String,
    pub fix: Option<Fix>,
    pub related: Option<Related>,
    /// About something that is not there, or the file as a whole.
    pub is_file_wide: bool,
}

impl Finding {
    pub(super) fn at_level(&mut self, level: Level) -> &mut Self {
        self.level = level;
        self
    }

    pub(super) fn with_fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    pub(super) fn see(&mut self, path: Option<PathBuf>, line: usize, message: &str) -> &mut Self {
        self.related = Some(Related { path, line, message: message.to_owned() });
        self
    }
}

/// One rule's findings in one file.
pub(super) struct Report {
    pub rule: &'static str,
    pub level: Level,
    pub first_line: Span,
    pub findings: Vec<Finding>,
    /// The rule stopped before it had seen the whole file.
    pub is_cut: bool,
}

impl Report {
    /// More findings of one rule than this help nobody, and would make every front end slow.
    pub const LIMIT: usize = 1000;

    pub fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding {
            rule: self.rule,
            level: self.level,
            span,
            message: message.into(),
            fix: None,
            related: None,
            is_file_wide: false,
        })
    }

    pub fn add_for_file(&mut self, message: impl Into<String>) -> &mut Finding {
        let finding = self.add(self.first_line, message);
        finding.is_file_wide = true;
        finding
    }

    /// Rules whose findings are costly to make stop here.
    pub fn is_full(&self) -> bool {
        self.is_cut || self.findings.len() > Self::LIMIT
    }
}
