//! Writing to the project's own files: under a lock, atomically, and without losing another program's change.

mod git_exclude;
mod late_writers;
mod lock;
mod replace;

pub use replace::Stored;
