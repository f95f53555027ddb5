//! What we keep about one project, below `$XDG_STATE_HOME`: versions of its files, and small records.

mod identity;
mod records;
mod released;
mod sessions;
mod shelves;
mod versions;

pub use identity::Store;
pub use records::Record;
pub use sessions::SessionFolder;
pub use versions::{Cause, Version};
