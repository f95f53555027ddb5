//! The list of rules, from which `explain`, `docs/rules.md` and SARIF are made.

use super::{
    Context, Report, claims, debt, fields, headings, history, housekeeping, paths, plans, safety, schema, sections,
    tags, tickets, unfinished,
};
use crate::formats::Level;

/// What a rule looks at, which decides where it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Whether the file can be checked at all.
    Schema,
    /// Never above a warning in a format that others own.
    Structure,
    Content,
    /// Applies in a private scratchpad too.
    Wording,
    /// Compares with today's workspace, so history is exempt.
    Workspace,
    /// Applies everywhere, always.
    Safety,
}

pub struct Rule {
    pub id: &'static str,
    /// The usual level; `levels` tells when it differs.
    pub level: Level,
    pub levels: &'static str,
    pub what: &'static str,
    pub why: &'static str,
    pub remedy: &'static str,
    pub(super) scope: Scope,
    pub(super) check: fn(&Context, &mut Report),
}

impl Rule {
    /// A file that carries a harmful instruction would carry the comment too.
    pub fn can_be_silenced(&self) -> bool {
        self.id != safety::SUSPICIOUS_INSTRUCTION.id
    }

    /// The first sentence of `what`.
    pub fn summary(&self) -> &'static str {
        self.what.split_inclusive(". ").next().unwrap_or(self.what).trim_end()
    }

    pub fn level_text(&self) -> &'static str {
        if self.levels.is_empty() { self.level.name() } else { self.levels }
    }
}

pub static RULES: &[Rule] = &[
    schema::OLD_SCHEMA,
    schema::UNKNOWN_SCHEMA,
    schema::EMPTY_CHECKPOINT,
    schema::TOO_LARGE,
    schema::NOT_UTF8,
    schema::INVALID_JSON,
    claims::MERGE_CONFLICT,
    fields::INVALID_FRONT_MATTER,
    fields::MISSING_FIELD,
    fields::INVALID_FIELD,
    fields::FILE_NAME,
    fields::FUTURE_TIMESTAMP,
    tags::UNCLOSED_TAG,
    tags::SECTION_ORDER,
    sections::MISSING_SECTION,
    sections::EMPTY_SECTION,
    sections::DUPLICATE_SECTION,
    sections::LEGACY_SECTION,
    unfinished::PLACEHOLDER,
    unfinished::TBD,
    plans::UNKNOWN_PLAN,
    plans::FINISHED_PLAN,
    plans::DONE_IN_PLAN,
    tickets::DONE_IN_TRACKER,
    tickets::UNKNOWN_TICKET,
    plans::UNKNOWN_ADR,
    paths::MISSING_PATH,
    headings::MISSING_HEADING,
    claims::LINE_OUT_OF_RANGE,
    claims::UNKNOWN_COMMIT,
    claims::VANISHED_NAME,
    paths::RELATIVE_PATH,
    paths::INVALID_DEV_SERVER,
    debt::DROPPED_DEBT,
    history::STALE_LATEST,
    history::EDITED_HISTORY,
    housekeeping::NOT_IGNORED,
    safety::SECRET,
    safety::SUSPICIOUS_INSTRUCTION,
    housekeeping::UNKNOWN_RULE,
    housekeeping::OVERSIZED,
];

pub fn rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id.eq_ignore_ascii_case(id))
}

pub fn rule_ids() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.id).collect()
}
