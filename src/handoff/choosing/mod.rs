//! Which checkpoint is meant. Where it is not plain, the user is asked: nothing is guessed.

mod by_name;
mod choice;
mod offer;
mod offers;
mod picks;
mod relay;
mod tasks;

pub use offer::{goal_of, task_name, topic_of};
pub use tasks::Tasks;
