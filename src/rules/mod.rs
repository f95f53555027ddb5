//! The rules: each a function, listed in one table. The editor, `check` and the hooks all call `lint`.

mod debt;
mod engine;
mod fields;
mod finding;
mod fixing;
mod history;
mod housekeeping;
mod paths;
mod plans;
mod safety;
mod schema;
mod sections;
mod table;
mod tags;
mod unfinished;

#[cfg(test)]
pub mod fixture;

pub use engine::{Trigger, lint, too_large, warm_up};
pub use finding::{Change, Finding, Fix, Safety};
pub use fixing::{apply_operation, edits_of, fix_text, migration};
pub use paths::is_excused;
pub use table::{RULES, Rule, rule, rule_ids};

use engine::Context;
use finding::Report;
use table::Scope;
