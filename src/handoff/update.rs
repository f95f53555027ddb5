//! Puts new text into a checkpoint's sections: notes and debt are added to, and the others replaced.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::parts::{GivenField, Part, Parts, is_same_name};
use crate::checkpoint::{Checkpoint, Entry, Section, Style, debt, says_none};
use crate::formats::Role;
use crate::syntax::{Document, Line, LineKind, bold_line};
use crate::text::{Edit, Span, apply_edits, with_line_ending};

pub fn with_parts(checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
    parts.sections.iter().fold(checkpoint, |checkpoint, part| checkpoint.edited(&edits_for(&checkpoint, part)))
}

pub fn with_given_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = &'a GivenField>) -> Checkpoint {
    fields.into_iter().fold(checkpoint, |checkpoint, given| {
        let checkpoint = checkpoint.edited(&[checkpoint.set_field(&given.name, &given.value)]);
        let placed = checkpoint.fields.iter().find(|field| checkpoint.raw(field.name) == given.name);
        let as_written = placed
            .zip(given.written.as_ref())
            .map(|(field, lines)| Edit::replace(field.name.until(field.span.end), lines));
        checkpoint.edited(as_written.as_slice())
    })
}

/// A section is replaced with all that is nested in it, which its author may not have in mind.
pub fn headings_replaced(checkpoint: &Checkpoint, parts: &Parts) -> Option<String> {
    const MAX_NAMED: usize = 10;
    let title = |line: &Line| {
        let written = checkpoint.raw(line.content);
        let title = match line.kind {
            LineKind::Heading => Some(written),
            LineKind::Text if line.item.is_none() => bold_line(written),
            // A fence that was left open pairs with a later one, and hides the sections between them.
            LineKind::Code => {
                written.strip_prefix("## ").filter(|name| checkpoint.format.section_by_heading(name).is_some())
            }
            _ => None,
        };
        title.map(|title| Span::locate(&checkpoint.text, title))
    };
    let edits: Vec<Edit> = parts.sections.iter().flat_map(|part| edits_for(checkpoint, part)).collect();
    let lost = edits.iter().flat_map(|edit| {
        let titles = checkpoint.document.lines_in(edit.span).iter().filter_map(title);
        titles.filter(|title| edit.span.contains(title.start) && !edit.text.contains(checkpoint.raw(*title)))
    });
    let lost: Vec<String> = lost.take(MAX_NAMED).map(|title| format!("\"{}\"", checkpoint.quote(title))).collect();
    (!lost.is_empty())
        .then(|| format!("{} stood inside a section that was replaced; the backup has the text", lost.join(", ")))
}

fn joined(first: &str, second: &str) -> String {
    match (says_none(first), says_none(second)) {
        (true, _) if !second.is_empty() => second.to_owned(),
        (_, true) => first.to_owned(),
        _ if first.starts_with("- ") && second.starts_with("- ") => format!("{first}\n{second}"),
        _ => format!("{first}\n\n{second}"),
    }
}

fn edits_for(checkpoint: &Checkpoint, part: &Part) -> Vec<Edit> {
    let is_same = |section: &&Section| {
        section.spec == part.spec
            && section.style != Style::Continued
            && (part.spec.is_some() || is_same_name(checkpoint.raw(section.name), &part.name))
    };
    let mut candidates: Vec<&Section> = checkpoint.sections.iter().filter(is_same).collect();
    candidates.sort_by_key(|section| section.alias);
    let mut bodies: BTreeMap<usize, String> = BTreeMap::new();
    for (alias, text) in &part.pieces {
        let body =
            bodies.entry(candidates.iter().position(|section| section.alias == *alias).unwrap_or(0)).or_default();
        *body = joined(body, text);
    }
    let edits = bodies.into_iter().flat_map(|(index, body)| match candidates.get(index) {
        None => vec![checkpoint.insert_section(part.spec, &part.name, &body)],
        Some(section) if matches!(section.role, Some(Role::Notes | Role::Debt)) => {
            additions(checkpoint, section, &body)
        }
        Some(section) => vec![checkpoint.replace_body(section, &body)],
    });
    edits.collect()
}

/// Adds what `section` does not say yet. A debt item that it has takes the state that `body` gives it.
fn additions(checkpoint: &Checkpoint, section: &Section, body: &str) -> Vec<Edit> {
    let existing = with_line_ending(checkpoint.raw(checkpoint.written_body(section)), "\n");
    if existing.len() > 10 && body.starts_with(&existing) {
        return vec![checkpoint.replace_body(section, body)];
    }
    let known: HashSet<&str> = blocks(&existing).into_iter().map(|block| block.of(&existing)).collect();
    let entries = if section.role == Some(Role::Debt) { checkpoint.section_entries(section) } else { Vec::new() };
    let is_one_line = |entry: &&Entry| entry.is_item && !checkpoint.raw(entry.span).contains(['\n', '\r', '|']);
    let mut items: HashMap<String, &Entry> =
        entries.iter().filter(is_one_line).map(|entry| (debt::key(&entry.text), entry)).collect();
    let given = blocks(body);
    // Under a heading of its own, the same words are about something else.
    let has_new_group = given.iter().any(|block| block.of(body).starts_with('#') && !known.contains(block.of(body)));
    let (mut edits, mut repeated) = (Vec::new(), Vec::new());
    for (block, end) in given.iter().zip(given.iter().skip(1).map(|next| next.start).chain([body.len()])) {
        let text = block.of(body);
        let item = || text.strip_prefix("- ").map(|item| item.trim_start_matches("[x] ").trim_start_matches("[ ] "));
        if has_new_group {
            break;
        } else if known.contains(text) {
            repeated.push(Edit::delete(block.until(end)));
        } else if let Some(entry) = item().and_then(|item| items.remove(&debt::key(item))) {
            edits.push(Edit::replace(entry.span.trim(&checkpoint.text), text));
            repeated.push(Edit::delete(block.until(end)));
        }
    }
    let news = apply_edits(body, &repeated);
    edits.extend((!says_none(news.trim_end())).then(|| checkpoint.append_to(section, news.trim_end())));
    edits
}

/// The outermost items, paragraphs and code blocks of `markdown`.
fn blocks(markdown: &str) -> Vec<Span> {
    let document = Document::plain(markdown);
    let begins_block = |above: &Line, line: &Line| match document.item_of(line) {
        Some(item) => line.kind == LineKind::Item && item.parent.is_none(),
        None => line.kind != LineKind::Blank && matches!(above.kind, LineKind::Blank | LineKind::Heading),
    };
    let chunks = document.lines.chunk_by(|above, line| !begins_block(above, line));
    chunks.filter_map(|lines| Some(lines.first()?.span.until(lines.last()?.span.end).trim(markdown))).collect()
}
