//! Text, JSON and SARIF, for every front end. Nothing leaves here with a secret or a control character in it.

mod checked;
mod ci;
pub mod json;
mod lists;
mod resumption;
mod rule_docs;
mod text;

pub use checked::{Checked, Totals};
pub use ci::{github, sarif};
pub use lists::{debt_table, list_table, match_lines};
pub use resumption::{View, decision_text, drift_phrases, resumption_text};
pub use rule_docs::{rule_list, rule_page, rules_manual};
pub use text::{concise, diff, snippets};
