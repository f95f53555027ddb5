//! Writing a checkpoint: the caller supplies the substance, and this supplies the path, the clock, git and the links.

mod changed_files;
mod compose;
mod drafting;
mod request;
mod stamping;
mod target;
mod update;
mod write;

pub(super) use compose::{blank, with_fields};
pub use request::{Writing, Written};
pub(super) use target::{storage_of, unused_path};
pub(super) use update::with_parts;
