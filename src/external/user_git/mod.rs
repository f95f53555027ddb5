//! Git as its user runs it, with their credentials and filters. It writes, and reaches other machines, so only `push`
//! and `pull` use it.

mod checkout;
mod command;
mod objects;
mod remote;
mod trees;
mod worktree;

pub use checkout::Checkout;
pub use command::UserGit;
pub use remote::{Remote, SHARED_REFS};
pub use trees::{Delta, Entry, Trees};
pub use worktree::Dirty;
