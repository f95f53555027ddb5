//! Questions for git. Paths are from the repository's root, with `/`.

mod command;
mod commits;
mod files;

pub use command::Git;
pub use commits::Head;
pub use files::{ChangeKind, FileChange};
