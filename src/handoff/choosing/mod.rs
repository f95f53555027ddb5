//! Which checkpoint is meant. Where it is not plain, the user is asked: nothing is guessed.

mod by_name;
mod choice;
mod picks;
mod relay;

pub use choice::Choice;
