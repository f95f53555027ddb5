//! Other programs. Every answer tells "no" from "could not ask". Knows nothing of checkpoints.

pub mod git;
pub mod opencode;
mod runner;
pub mod ssh;
pub mod tracker;
pub mod user_git;

pub use runner::{Answer, Runner, Unanswered};
