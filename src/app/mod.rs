//! One function an operation, from a typed request to a typed result. Knows neither who asks nor how it is shown.
//!
//! A result serialises to the operation's JSON, whose keys are only ever added to. Its `warnings` are for the user.

mod baseline_text;
mod begin;
mod carried;
mod check;
mod close;
mod convert;
mod current;
mod diff;
mod end_step;
mod findings;
mod fix;
mod migrate;
mod new_file;
mod pull;
mod push;
mod queries;
mod recover;
mod recovered_save;
mod request;
mod restore;
mod resume;
mod save;
mod save_request;
mod save_typed;
mod target;
mod wish;

pub use baseline_text::baseline_text;
pub use begin::{BeginRequest, begin, formats};
pub use carried::{Carried, CarryStatus};
pub use check::{CheckRequest, CheckResult, CheckTarget, Repair, check};
pub use close::{CloseRequest, close};
pub use convert::{ConvertRequest, convert};
pub use current::{Current, CurrentRequest, CurrentStatus, current};
pub use end_step::{EndStepRequest, end_step};
pub use findings::{Checked, Placed, Totals};
pub use fix::fix;
pub use migrate::{MigrateRequest, Migrated, migrate, migrate_text};
pub use pull::{PullRequest, pull};
pub use push::{PushRequest, push};
pub use queries::{ListRequest, SearchRequest, debt, list, search};
pub use recover::{ListedSession, RecoverRequest, Recovery, RecoveryStatus, recover, unsaved_sessions};
pub use restore::{ListedVersion, RestoreRequest, restore};
pub use resume::{
    Decision, ResumeRequest, Resumption, Status, describe, place_among_others, resume, unmerged_checkpoint,
};
pub use save::{SaveOutcome, Saved, save};
pub use save_request::SaveRequest;
pub use save_typed::{Typed, save_typed};
