//! The rules: each a function, listed in one table. The editor, `check` and the hooks all use `Linter`.

mod claims;
mod debt;
mod engine;
mod fields;
mod finding;
mod fixing;
mod git_facts;
mod headings;
mod history;
mod housekeeping;
mod path_fixes;
mod paths;
mod plans;
mod safety;
mod schema;
mod sections;
mod table;
mod tags;
mod tickets;
mod unfinished;

#[cfg(test)]
pub mod fixture;

pub use engine::{Linter, Trigger, too_large, warm_up};
pub use finding::{Finding, Fix, FixAction, Safety};
pub use fixing::apply_operation;
pub use git_facts::GitFacts;
pub use paths::is_excused;
pub use table::{RULES, Rule, rule, rule_ids};

use engine::Context;
use finding::Report;
use table::Scope;
