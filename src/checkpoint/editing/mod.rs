//! Changes to a checkpoint's text.

pub mod closing;
pub mod edits;
pub mod migration;
pub mod paths;
mod stamp_conflicts;
