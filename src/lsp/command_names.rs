//! The commands that an editor can execute.

pub const RESUME: &str = "checkpoint.resume";
pub const SAVE: &str = "checkpoint.save";
pub const MIGRATE: &str = "checkpoint.migrate";
pub const LIST: &str = "checkpoint.list";
pub const SEARCH: &str = "checkpoint.search";
/// Carries out a fix that a code action cannot hold as an edit.
pub const FIX: &str = "checkpoint.fix";
pub const ALL: [&str; 6] = [RESUME, SAVE, MIGRATE, LIST, SEARCH, FIX];
