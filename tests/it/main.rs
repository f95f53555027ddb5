//! Tests of the real binary, each in a temporary project with a home folder of its own.
#![cfg(test)]

mod adding;
mod bad_input;
mod check;
mod ci_output;
mod claims;
mod client;
mod converting;
mod drift;
mod editing;
mod editor_commands;
mod editor_drift;
mod editor_saves;
mod fixes;
mod formats;
mod git_boundary;
mod histories;
mod hook;
mod hostile;
mod logging;
mod neighbours;
mod picks;
mod project;
mod protocol;
mod real_handoffs;
mod released;
mod resume;
mod sandbox;
mod save;
mod sequences;
mod servers;
mod specification;
mod summary;
mod updates;
mod versions;
