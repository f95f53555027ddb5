//! Which project a folder belongs to, and which of its files are checkpoints.

pub mod discovery;
pub mod history;
pub mod ignores;
pub mod index;
pub mod latest;
pub mod location;
pub mod passed_over;
pub mod repository;
pub mod roots;
pub mod task_folders;
pub mod walk;
pub mod watch_list;
