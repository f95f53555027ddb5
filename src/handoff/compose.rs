//! Puts new content into a checkpoint. A new file is an update of a blank one.

use std::sync::Arc;

use super::content::{Part, Parts};
use crate::checkpoint::{Checkpoint, Entry, Style, debt};
use crate::formats::{Format, Role, SectionSpec, placeholder};
use crate::syntax::name_key;
use crate::text::{Edit, Span, printable, shorten};
use crate::workspace::{Error, Result};

/// Every expected section, saying "None" unless it must be written.
pub fn blank(format: &Arc<Format>, title: &str, is_draft: bool) -> Checkpoint {
    let body = |spec: &SectionSpec| match spec.role {
        Some(role) if role == Role::Goal || (is_draft && spec.needs_text) => placeholder(role.purpose()),
        Some(Role::Servers) => String::new(),
        _ => "None".to_owned(),
    };
    let sections = format
        .sections
        .iter()
        .filter(|spec| spec.absence().is_some())
        .map(|spec| format.section_text(&spec.name, 2, &body(spec)));
    let blocks: Vec<String> =
        Some(title.to_owned()).filter(|title| !title.is_empty()).into_iter().chain(sections).collect();
    Checkpoint::read(blocks.join("\n\n") + "\n", format)
}

pub fn with_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = (&'a str, String)>) -> Checkpoint {
    fields
        .into_iter()
        .fold(checkpoint, |checkpoint, (name, value)| checkpoint.edited(&[checkpoint.set_field(name, &value)]))
}

/// Replaces the sections given and keeps the others. Notes and debt are added to.
pub fn with_parts(checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
    parts.sections.iter().fold(checkpoint, |checkpoint, part| checkpoint.edited(edit_for(&checkpoint, part).as_slice()))
}

/// A section is replaced with all that is nested in it, which its author may not have in mind.
pub fn headings_replaced(checkpoint: &Checkpoint, parts: &Parts) -> Option<String> {
    let edits: Vec<Edit> = parts.sections.iter().filter_map(|part| edit_for(checkpoint, part)).collect();
    let is_lost = |title: &Span| {
        edits.iter().any(|edit| edit.span.contains(title.start) && !edit.text.contains(checkpoint.raw(*title)))
    };
    let lost: Vec<String> = checkpoint
        .document
        .headings
        .iter()
        .map(|heading| heading.title)
        .filter(is_lost)
        .map(|title| format!("\"{}\"", checkpoint.quote(title)))
        .collect();
    (!lost.is_empty())
        .then(|| format!("{} stood inside a section that was replaced; the backup has the text", lost.join(", ")))
}

fn edit_for(checkpoint: &Checkpoint, part: &Part) -> Option<Edit> {
    let role = part.spec.and_then(|index| checkpoint.format.sections.get(index)?.role);
    let is_same = |section: &&crate::checkpoint::Section| {
        section.spec == part.spec
            && (part.spec.is_some() || name_key(checkpoint.raw(section.name)) == name_key(&part.name))
    };
    let Some(section) = checkpoint
        .sections
        .iter()
        .filter(is_same)
        .filter(|section| section.style != Style::Continued)
        .min_by_key(|section| section.alias)
    else {
        return Some(checkpoint.insert_section(part.spec, &part.name, &part.body));
    };
    if !matches!(role, Some(Role::Notes | Role::Debt)) {
        return Some(checkpoint.replace_body(section, &part.body));
    }
    let existing = crate::text::with_line_ending(checkpoint.raw(checkpoint.written_body(section)), "\n");
    // A caller that sends the whole file back must not double its notes.
    if existing.len() > 10 && part.body.starts_with(&existing) {
        return Some(checkpoint.replace_body(section, &part.body));
    }
    let is_there = format!("\n{existing}\n").contains(&format!("\n{}\n", part.body))
        || part.body.is_empty()
        || part.body == "None";
    (!is_there).then(|| checkpoint.append_to(section, &part.body))
}

/// Adds the open debt of `previous` that this checkpoint's debt does not already account for.
pub fn with_carried_debt(checkpoint: Checkpoint, previous: &Checkpoint) -> Checkpoint {
    let own: Vec<debt::Gist> = checkpoint.debt().iter().map(|entry| debt::Gist::of(&entry.text)).collect();
    let is_listed = |entry: &Entry| own.contains(&debt::Gist::of(&entry.text));
    let carried: Vec<String> =
        previous.open_debt().iter().filter(|entry| !is_listed(entry)).map(|entry| previous.as_item(entry)).collect();
    let Some(section) = checkpoint.sections_of(Role::Debt).first().copied().filter(|_| !carried.is_empty()) else {
        return checkpoint;
    };
    let written = checkpoint.written_body(section);
    let edit = match checkpoint.section_entries(section).is_empty() {
        true => checkpoint.append_to(section, &carried.join("\n")),
        false => Edit::insert(
            written.start,
            carried.join("\n") + if checkpoint.raw(written).starts_with("- ") { "\n" } else { "\n\n" },
        ),
    };
    checkpoint.edited(&[edit])
}

/// Strikes through the one open debt item that has `part` in its text.
pub fn with_resolved(checkpoint: Checkpoint, part: &str) -> Result<Checkpoint> {
    let open = checkpoint.open_debt();
    let wanted = part.trim().to_lowercase();
    let exact: Vec<&Entry> =
        open.iter().filter(|entry| debt::bare_text(&entry.text).to_lowercase() == wanted).collect();
    let matching: Vec<&Entry> = if exact.is_empty() {
        open.iter().filter(|entry| entry.text.to_lowercase().contains(&wanted)).collect()
    } else {
        exact
    };
    let listed = |entries: &[&Entry]| {
        entries
            .iter()
            .take(10)
            .map(|entry| format!("\n  - {}", printable(&shorten(&debt::bare_text(&entry.text), 100))))
            .collect::<String>()
    };
    match matching.as_slice() {
        [only] => Ok(checkpoint.edited(&checkpoint.resolve(only))),
        [] if open.is_empty() => {
            Err(Error::Refused(format!("there is no open debt for \"{part}\" to resolve; nothing was saved")))
        }
        [] => Err(Error::Refused(format!(
            "no open debt item contains \"{part}\"; nothing was saved. The open items:{}",
            listed(&open.iter().collect::<Vec<_>>())
        ))),
        several => Err(Error::Refused(format!(
            "several debt items contain \"{part}\"; nothing was saved. Give more of one:{}",
            listed(several)
        ))),
    }
}
