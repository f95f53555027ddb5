//! The language server: protocol, open documents and position conversion.

mod backend;
mod capabilities;
mod command_names;
mod commands;
mod convert;
mod documents;
mod editor;
mod features;
pub mod framing;
mod keeper;
mod main_loop;
mod pending_renames;
mod rename_writes;
mod renames;
mod slow_tier;
mod snapshot;
mod state;
pub mod transport;
mod watcher;

pub use main_loop::serve;
