//! What a checkpoint refers to: paths, plans and decision records.

pub mod adrs;
pub mod anchors;
pub mod paths;
pub mod plan_ticks;
pub mod plans;
