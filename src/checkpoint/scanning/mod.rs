//! What is searched for in all of a checkpoint's words: paths, placeholders, tickets and harmful text.

pub mod absence;
pub mod claims;
pub mod irreversible;
pub mod mentions;
pub mod path_shape;
pub mod placeholders;
pub mod scans;
pub mod silencing;
pub mod suspicious;
pub mod tickets;
pub mod undecided;
