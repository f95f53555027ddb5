//! Questions for git. Paths are from the repository's root, with `/`. Ids are whole hashes.

mod changes;
mod command;
mod commits;
mod files;
mod objects;
mod search;
mod upstream;

pub use changes::{Commit, TreeChange};
pub(super) use command::CLEARED_VARIABLES;
pub use command::Git;
pub use commits::{BranchLog, Head, Link, Range};
pub use files::{ChangeKind, FileChange};
pub use search::Search;
