//! Other programs. Every answer tells "no" from "could not ask". Knows nothing of checkpoints.

pub mod git;
mod runner;

pub use runner::{Answer, Runner, Unanswered};
