//! Tests of the real binary, each in a temporary project with a home folder of its own.
#![cfg(test)]

mod adding;
mod ages;
#[cfg(unix)]
mod bad_input;
#[cfg(unix)]
mod carrying;
mod check;
mod ci_output;
mod claims;
mod client;
mod converting;
mod drift;
mod editing;
mod editor_commands;
mod editor_drift;
mod editor_following;
mod editor_saves;
#[cfg(unix)]
mod fixes;
mod formats;
mod git_boundary;
mod hidden_changes;
mod histories;
mod hook;
#[cfg(unix)]
mod hostile;
mod logging;
mod mcp;
mod model;
mod model_of_tasks;
mod neighbours;
mod picks;
mod project;
mod protocol;
mod real_handoffs;
mod recovering;
mod released;
mod resume;
mod round_trip;
mod sandbox;
mod save;
mod sequences;
#[cfg(unix)]
mod servers;
mod sessions;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod shared_files;
mod showing;
mod specification;
mod standing;
mod summary;
mod surprises;
mod tasks;
mod trackers;
mod updates;
#[cfg(unix)]
mod versions;
