//! `explain` and `docs/rules.md`, from the table of rules.

use crate::rules::{RULES, Rule};

pub fn rule_list() -> String {
    let width = RULES.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    RULES.iter().map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.level.name(), rule.summary())).collect()
}

pub fn rule_page(rule: &Rule) -> String {
    format!(
        "## {}\n\nLevel: {}.\n\n{}\n\nWhy it matters: {}\n\nHow to fix it: {}\n",
        rule.id,
        rule.level_text(),
        rule.what,
        rule.why,
        rule.remedy
    )
}

/// The generated part of `docs/rules.md`.
pub fn rules_manual() -> String {
    RULES.iter().map(rule_page).collect::<Vec<_>>().join("\n")
}
