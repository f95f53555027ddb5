//! Where a role's text stands in a checkpoint, and what it says there.

use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Entry, Section, Style, debt, placeholders, says_none};
use crate::formats::Role;
use crate::handoff::content::Part;
use crate::lexicon::Concept;
use crate::syntax::name_key;

/// The section that takes text which came under one of a declared part's names.
pub fn section_for<'a>(checkpoint: &'a Checkpoint, part: &Part, alias: usize) -> Option<&'a Section> {
    let is_place = |section: &&Section| section.style != Style::Continued && !checkpoint.is_status(section);
    let candidates = match part.role(&checkpoint.format) {
        Some(role) => checkpoint.sections_of(role),
        None => checkpoint.sections.iter().collect(),
    };
    let own: Vec<&Section> = candidates.into_iter().filter(is_place).filter(|own| own.spec == part.spec).collect();
    // Questions are not steps, though one section may hold both.
    let holds_questions = |section: &Section| {
        section.role == Some(Role::Next) && Concept::QuestionsHeading.has(&name_key(checkpoint.raw(section.name)))
    };
    if let Some(named) = own.iter().find(|section| section.alias == alias) {
        return Some(named);
    }
    let other_name = own.into_iter().filter(|section| !holds_questions(section)).min_by_key(|section| section.alias);
    if other_name.is_some() || !checkpoint.format.is_lenient {
        return other_name;
    }
    let sections = checkpoint.sections_of(part.role(&checkpoint.format)?);
    sections.into_iter().filter(is_place).find(|section| checkpoint.spec(section).is_some_and(|spec| !spec.is_prose))
}

/// The name for a section that the file lacks. Beside its other half, it goes by a name of its own.
pub fn new_name<'a>(checkpoint: &Checkpoint, part: &'a Part) -> &'a str {
    let has_other_half = checkpoint.sections.iter().any(|section| section.spec == part.spec);
    if has_other_half { part.name.rsplit(" / ").next().unwrap_or(&part.name) } else { &part.name }
}

/// What a checkpoint says in a role, one thing an entry, without what is finished.
pub fn open_entries(checkpoint: &Checkpoint, role: Role) -> Vec<Entry> {
    let mut entries = match role {
        Role::Next => checkpoint.next_steps_with_repeats(),
        Role::Debt => checkpoint.open_debt(),
        Role::Blocked | Role::Plans => checkpoint.open_entries(role),
        _ => checkpoint.sections_of(role).into_iter().flat_map(|section| checkpoint.blocks(section)).collect(),
    };
    if role == Role::Constraints {
        entries.retain(|entry| !entry.is_resolved);
    } else if role == Role::Debt {
        entries.iter_mut().for_each(|entry| entry.text = debt::plain_text(entry));
    }
    entries
}

/// Whether it holds only "None" or placeholders, which new text takes the place of.
pub fn is_unwritten(checkpoint: &Checkpoint, section: &Section) -> bool {
    let written = checkpoint.own_body(section);
    checkpoint.document.lines_in(written).iter().all(|line| {
        let content = line.content.from(written.start);
        says_none(checkpoint.raw(content)) || placeholders::is_only_placeholder(checkpoint, content)
    })
}

/// Markdown that is no checkpoint, read by the same rules. No heading in it names a section.
pub fn fragment(markdown: &str) -> Checkpoint {
    // The first lines keep a leading `---` from being read as front matter.
    Checkpoint::read(format!("<!-- -->\n\n{markdown}"), &Arc::default())
}

/// In one format, a section says the first step again.
pub fn repeating_section(checkpoint: &Checkpoint) -> Option<&Section> {
    let name = checkpoint.format.storage.as_ref()?.repeats_first_step?;
    checkpoint.sections.iter().find(|section| checkpoint.spec(section).is_some_and(|spec| spec.name == name))
}
