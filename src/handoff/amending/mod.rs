//! What a save does to a checkpoint's text. Text goes in and text comes out; nothing here knows the disk.

mod adding;
mod amendment;
mod ending;
mod entries;
mod naming;
mod nesting;
mod order;
mod replacing;
mod table;
mod values;

pub use amendment::Amendment;
pub use ending::without_entries;
pub use replacing::{DATE_PREFIX, has_text_below_own};
pub use table::amend;
