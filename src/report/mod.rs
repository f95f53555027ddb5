//! The results of `app` as text, pages, JSON and SARIF. Nothing leaves here with a secret or a control character in it.

mod carried;
mod ci;
mod drift;
pub mod json;
mod lists;
mod markdown;
mod page;
mod passages;
mod recovery;
mod remedies;
mod resume_page;
mod resumption;
mod rule_docs;
mod sessions;
mod text;

pub use carried::{carried_line, carried_text, offer_text};
pub use ci::{defused, github, sarif};
pub use drift::{drift_label, drift_line, standing_line};
pub use lists::{debt_table, list_table, match_lines, save_lines, set_aside_line, version_table};
pub use markdown::{markdown_text, page_markdown};
pub use recovery::recovery_text;
pub use remedies::{COMMAND_LINE, Remedies};
pub use resume_page::resume_page;
pub use resumption::{View, decision_text, fitted_text, resumption_text};
pub use rule_docs::{rule_list, rule_page, rules_manual};
pub use sessions::unsaved_sentence;
pub use text::{concise, finding_lines, snippets, totals_line};
