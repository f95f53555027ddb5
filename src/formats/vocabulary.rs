//! The sections and fields that people commonly write, whatever the format.

use super::{FieldKind, FieldSpec, Requirement, Role, SectionSpec};
use crate::lexicon::Concept;
use std::sync::LazyLock;

/// A whole name tells more than a pattern, in any language.
pub(super) fn names(concept: Concept) -> Vec<&'static str> {
    let mut names: Vec<&str> = concept.words().collect();
    names.sort_by_cached_key(|name| name.contains('*'));
    names
}

/// Each of these words counts anywhere in a heading.
fn constraint_names() -> Vec<&'static str> {
    static PATTERNS: LazyLock<Vec<String>> =
        LazyLock::new(|| Concept::ConstraintHeading.words().map(|word| format!("* {word} *")).collect());
    PATTERNS.iter().map(String::as_str).collect()
}

fn section(name: &str, role: Role, aliases: Vec<&'static str>) -> SectionSpec {
    SectionSpec { aliases, ..SectionSpec::new(name, role, Requirement::Extra) }
}

pub fn common_sections() -> Vec<SectionSpec> {
    static SECTIONS: LazyLock<Vec<SectionSpec>> = LazyLock::new(|| {
        vec![
            section("Next steps", Role::Next, names(Concept::NextHeading)),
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
        for name in common_sections().iter().flat_map(|spec| &spec.aliases) {
            let words = name.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ");
            assert_eq!(name_key(&words), words);
        }
    }
}
