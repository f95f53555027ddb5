//! The sections and fields that people commonly write, whatever the format.

use super::{FieldKind, FieldSpec, Requirement, Role, SectionSpec};
use crate::lexicon::Concept;
use std::sync::LazyLock;

/// The names for next steps, the most telling first.
pub fn next_step_names() -> Vec<&'static str> {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        next_first(names(Concept::NextHeading)).into_iter().chain(Concept::UnderwayHeading.words()).collect()
    });
    NAMES.clone()
}

/// What is called next comes before what merely remains, or lies in the future.
fn next_first(mut names: Vec<&'static str>) -> Vec<&'static str> {
    let is_about_the_session = |name: &str| name.starts_with('*') && Concept::SessionWord.is_among(name);
    names.sort_by_cached_key(|name| !Concept::NextWord.is_among(name) || is_about_the_session(name));
    names
}

/// A whole name tells more than a pattern, in any language.
fn names(concept: Concept) -> Vec<&'static str> {
    let mut names: Vec<&str> = concept.words().collect();
    names.sort_by_cached_key(|name| name.contains('*'));
    names
}

/// Each of these words counts anywhere in a heading.
fn constraint_names() -> Vec<&'static str> {
    static PATTERNS: LazyLock<Vec<String>> = LazyLock::new(|| {
        Concept::ConstraintHeading
            .words()
            .chain(Concept::ReadingHeading.words())
            .map(|word| format!("* {word} *"))
            .collect()
    });
    PATTERNS.iter().map(String::as_str).collect()
}

fn section(name: &str, role: Role, aliases: Vec<&'static str>) -> SectionSpec {
    SectionSpec { aliases, ..SectionSpec::new(name, role, Requirement::Extra) }
}

pub fn common_sections() -> Vec<SectionSpec> {
    static SECTIONS: LazyLock<Vec<SectionSpec>> = LazyLock::new(|| {
        vec![
            section("Next steps", Role::Next, next_step_names()),
            section("Goal", Role::Goal, names(Concept::GoalHeading)),
            section("Current state", Role::State, names(Concept::StateHeading)),
            section("Completed", Role::Done, names(Concept::DoneHeading)),
            section("Blockers", Role::Blocked, names(Concept::BlockedHeading)),
            section("Decisions", Role::Decisions, names(Concept::DecisionsHeading)),
            section("Technical debt", Role::Debt, names(Concept::DebtHeading)),
            section("Files", Role::Files, names(Concept::FilesHeading)),
            section("Plans", Role::Plans, names(Concept::PlansHeading)),
            section("Tests", Role::Tests, names(Concept::TestsHeading)),
            section("Constraints", Role::Constraints, constraint_names()),
            section("Notes", Role::Notes, names(Concept::NotesHeading)),
        ]
    });
    SECTIONS.clone()
}

/// Names that only hint at a role: a roadmap will do for next steps where a file has none.
pub fn fallback_sections() -> Vec<SectionSpec> {
    static SECTIONS: LazyLock<Vec<SectionSpec>> = LazyLock::new(|| {
        let hint = |name, role, concept: Concept| SectionSpec {
            is_fallback: true,
            ..section(name, role, next_first(concept.words().collect()))
        };
        vec![hint("Further work", Role::Next, Concept::NextHint), hint("Subject", Role::State, Concept::StateHint)]
    });
    SECTIONS.clone()
}

pub fn common_fields() -> [FieldSpec; 4] {
    let field = |name, kind, aliases| FieldSpec { aliases, is_common: true, ..FieldSpec::new(name, kind, None) };
    [
        field("updated", FieldKind::Updated, Concept::UpdatedLabel.words().collect()),
        field(
            "status",
            FieldKind::Status(&[]),
            Concept::StatusLabel.words().filter(|word| !Concept::StateHeading.has(word)).collect(),
        ),
        field("branch", FieldKind::Branch, Concept::BranchLabel.words().collect()),
        field("agent", FieldKind::Agent, Concept::AuthorLabel.words().collect()),
    ]
}

/// A word of a title that says what kind of file this is, and nothing about the work.
pub fn is_generic_word(word: &str) -> bool {
    Concept::GenericTitleWord.has(word)
        || word.starts_with(|c: char| c.is_ascii_digit())
        || word.parse::<chrono::Month>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::name_key;

    #[test]
    fn every_name_is_spelt_as_a_key() {
        for name in common_sections().iter().chain(&fallback_sections()).flat_map(|spec| &spec.aliases) {
            let words = name.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ");
            assert_eq!(name_key(&words), words);
        }
    }
}
