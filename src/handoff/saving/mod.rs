//! Writing a checkpoint: the caller supplies the substance, and this supplies the path, the clock, git and the links.

mod adopting;
mod blank;
mod changed_files;
mod copying;
mod drafting;
mod header;
mod paths;
mod places;
mod spare;
mod stamping;
mod status;
mod write;
mod writing;

pub use adopting::{adopt, keep_text};
pub(super) use blank::blank;
pub use copying::copy_of;
pub(super) use header::with_fields;
pub use places::{file_beside, folder_for, named_file, storage_of, unused_file};
pub use spare::{keep_spare, make_way, renew_spare};
pub(super) use status::Progress;
pub use write::{close, preview, restamp, write};
pub use writing::{Start, Target, Writing, Written};
