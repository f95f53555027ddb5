//! Inside the coding agents: their hooks, and the commands that install and examine those.

mod answered;
mod doctor;
mod event;
mod hook;
mod installed;
mod messages;
mod parts;
mod session;
mod settings;
mod setup;
mod shell_writes;
mod table;

pub use doctor::{Diagnosis, doctor};
pub use hook::{HookCall, answer};
pub use setup::{SetupRequest, SetupResult, setup};
pub use table::AGENTS;
