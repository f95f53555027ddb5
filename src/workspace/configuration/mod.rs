//! The configuration files, and their keys.

pub mod config;
pub mod config_keys;
