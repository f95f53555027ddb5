//! Writing a checkpoint: the caller supplies the substance, and this supplies the path, the clock, git and the links.

mod absolute_paths;
mod adding;
mod changed_files;
mod compose;
mod copying;
mod drafting;
mod nesting;
mod open_steps;
mod request;
mod slug;
mod stamping;
mod status;
mod steering;
mod target;
mod update;
mod write;

pub(super) use compose::{blank, with_fields};
pub use request::{Writing, Written};
pub(super) use slug::of_topic;
pub(super) use status::Progress;
pub(super) use target::{storage_of, unused_path};
pub(super) use update::with_parts;
