//! What a checkpoint says: its sections, fields, entries and stamp.

pub mod conflicts;
pub mod debt;
pub mod dev_server;
pub mod entries;
pub mod fields;
pub mod fingerprints;
pub mod log;
pub mod nothing;
pub mod overview;
pub mod own_time;
mod plain_steps;
pub mod private;
pub mod recognition;
pub mod sections;
pub mod stamp;
pub mod statements;
pub mod steps;
