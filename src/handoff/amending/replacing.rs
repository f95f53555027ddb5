//! New text in the place of a section's old text.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::entries::{fragment, is_unwritten, new_name, section_for};
use super::values;
use crate::checkpoint::{Checkpoint, Section, Style};
use crate::formats::{Format, Role};
use crate::handoff::content::{Body, Part, Parts, name_identity};
use crate::text::{Edit, Span, fingerprint};

/// In a free-form file, this and a checksum stand below the text that a later save may replace.
const SIGNATURE: &str = "checkpoint-lsp: wrote the above ";
pub const DATE_PREFIX: &str = "As of ";

fn texts_in(checkpoint: &Checkpoint, span: Span) -> Vec<String> {
    let headings = checkpoint.document.headings.iter().filter(|heading| span.contains(heading.title.start));
    let titles = headings.map(|heading| checkpoint.shown(heading.title).to_owned());
    let texts: Vec<String> = checkpoint.statements_in(span).into_iter().map(|entry| entry.text).chain(titles).collect();
    let has_only_code = texts.is_empty() && checkpoint.raw(span).contains("```");
    if has_only_code { checkpoint.line_texts(span) } else { texts }
}

pub fn texts_of(markdown: &str) -> HashSet<String> {
    let read = fragment(markdown);
    texts_in(&read, Span::all(&read.text)).iter().map(|text| values::identity(text)).collect()
}

/// Makes the edits, and notes what they take out and do not put back.
pub fn applied(checkpoint: &Checkpoint, edits: &[Edit], removed: &mut Vec<String>) -> Checkpoint {
    for edit in edits.iter().filter(|edit| !edit.span.is_empty()) {
        let old = crate::text::with_line_ending(checkpoint.raw(edit.span), "\n");
        if old.trim() != edit.text.trim() {
            let kept = texts_of(&edit.text);
            removed.extend(
                texts_in(checkpoint, edit.span).into_iter().filter(|text| !kept.contains(&values::identity(text))),
            );
        }
    }
    checkpoint.edited(edits)
}

fn markdown<'a>(bodies: impl IntoIterator<Item = &'a Body>, role: Option<Role>, format: &Format) -> String {
    let texts = bodies.into_iter().map(|body| match body {
        Body::Markdown(text) => text.clone(),
        Body::Values(given) => values::section(given, role.unwrap_or(Role::Notes), format),
    });
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn replace(checkpoint: Checkpoint, part: &Part, removed: &mut Vec<String>) -> Checkpoint {
    let mut by_place: BTreeMap<Option<Span>, (Option<&Section>, Vec<&Body>)> = BTreeMap::new();
    for (alias, body) in &part.pieces {
        let section = section_for(&checkpoint, part, *alias);
        by_place.entry(section.map(|section| section.head)).or_insert((section, Vec::new())).1.push(body);
    }
    let mut edits = Vec::new();
    for (section, bodies) in by_place.into_values() {
        let body = markdown(bodies, part.role(&checkpoint.format), &checkpoint.format);
        let Some(section) = section else {
            edits.push(checkpoint.insert_section(part.spec, new_name(&checkpoint, part), &body));
            continue;
        };
        // Naming a colleague's goal is no request to cut what they have written below it.
        let first = checkpoint.blocks(section).into_iter().next().map(|block| values::identity(&block.text));
        if !checkpoint.format.is_free_form || first != Some(values::identity(&body)) {
            edits.push(checkpoint.replace_body(section, &body));
        }
    }
    applied(&checkpoint, &edits, removed)
}

/// The parts that are none of the format's sections. There may be thousands, so the file is parsed once for all.
pub fn replace_own_sections(checkpoint: Checkpoint, parts: &Parts, removed: &mut Vec<String>) -> Checkpoint {
    let own =
        checkpoint.sections.iter().rev().filter(|section| section.spec.is_none() && section.style != Style::Continued);
    let by_name: HashMap<String, &Section> =
        own.map(|section| (name_identity(checkpoint.raw(section.name)), section)).collect();
    let (mut edits, mut new) = (Vec::new(), Vec::new());
    for part in parts.sections.iter().filter(|part| part.spec.is_none()) {
        let body = markdown(part.pieces.iter().map(|(_, body)| body), None, &checkpoint.format);
        match by_name.get(&name_identity(&part.name)) {
            Some(section) => edits.push(checkpoint.replace_body(section, &body)),
            None => new.push(checkpoint.section_text(&part.name, &body)),
        }
    }
    let checkpoint = if edits.is_empty() { checkpoint } else { applied(&checkpoint, &edits, removed) };
    if new.is_empty() {
        return checkpoint;
    }
    checkpoint.edited(&[checkpoint.insert_block(checkpoint.end_of_sections(), &new.join("\n\n"))])
}

/// A formatter may rewrap the text or change its markers, and it is still ours.
fn checksum(text: &str) -> String {
    let words: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    fingerprint(words.as_bytes()).chars().take(8).collect()
}

fn signatures<'a>(checkpoint: &'a Checkpoint, section: &'a Section) -> impl Iterator<Item = (Span, &'a str)> {
    let comments = checkpoint.document.comments().filter(|comment| section.body.contains(comment.span.start));
    comments.filter_map(|comment| Some((comment.span, checkpoint.raw(comment.inner).strip_prefix(SIGNATURE)?)))
}

pub fn without_signatures(checkpoint: Checkpoint, role: Role) -> Checkpoint {
    let sections = checkpoint.sections_of(role).into_iter();
    let with_gap = |span: Span| Span::new(Span::new(0, span.start).trim(&checkpoint.text).end, span.end);
    let edits: Vec<Edit> = sections
        .flat_map(|section| signatures(&checkpoint, section))
        .map(|(span, _)| Edit::delete(with_gap(span)))
        .collect();
    if edits.is_empty() { checkpoint } else { checkpoint.edited(&edits) }
}

/// In a free-form file, replaces only what an earlier save wrote. Above anyone else's text, the new one has a date.
pub fn on_top(checkpoint: Checkpoint, part: &Part, today: &str, removed: &mut Vec<String>) -> Checkpoint {
    let Some(role) = part.role(&checkpoint.format) else { return checkpoint };
    let own = section_for(&checkpoint, part, 0).and_then(|section| {
        let (written, (signature, sum)) = (checkpoint.written_body(section), signatures(&checkpoint, section).next()?);
        (checksum(checkpoint.raw(written.until(signature.start))) == sum)
            .then(|| (written.until(signature.end), written))
    });
    let signed = |is_dated: bool| {
        let mut bodies: Vec<Body> = part.pieces.iter().map(|(_, body)| body.clone()).collect();
        match bodies.first_mut().filter(|_| is_dated) {
            Some(Body::Values(values)) => {
                values.iter_mut().for_each(|value| *value = format!("{DATE_PREFIX}{today}: {value}"))
            }
            Some(Body::Markdown(text)) => *text = format!("{DATE_PREFIX}{today}:\n\n{text}"),
            None => {}
        }
        let body = markdown(&bodies, Some(role), &checkpoint.format);
        format!("{body}\n\n<!-- {SIGNATURE}{} -->", checksum(&body))
    };
    if let Some((own, written)) = own {
        let is_dated = own.end < written.end || checkpoint.raw(own).trim_start_matches("- ").starts_with(DATE_PREFIX);
        return applied(&checkpoint, &[Edit::replace(own, signed(is_dated))], removed);
    }

    // Someone has edited what we wrote, so it is theirs now.
    let (undated, dated) = (signed(false), signed(true));
    let checkpoint = without_signatures(checkpoint, role);
    let is_foreign = checkpoint.written_stamp().is_none();
    let has_their_text = !checkpoint.statements(role).is_empty();
    let body = if is_foreign || has_their_text { &dated } else { &undated };
    let edit = match section_for(&checkpoint, part, 0).filter(|section| section.style != Style::Label) {
        Some(section) if is_unwritten(&checkpoint, section) => checkpoint.replace_body(section, body),
        Some(section) => checkpoint.insert_block(checkpoint.written_body(section).start, &dated),
        None if role == Role::State && body == &dated && checkpoint.log.newest.is_none() => {
            let first = checkpoint.sections.iter().find(|section| !checkpoint.is_status(section));
            let top = first.map_or(checkpoint.end_of_header(), |first| first.head.start);
            checkpoint.insert_block(top, &checkpoint.section_text(&part.name, body))
        }
        None => checkpoint.insert_section(part.spec, &part.name, body),
    };
    checkpoint.edited(&[edit])
}

/// Whether a role has other statements than those that a save has put on top.
pub fn has_text_below_own(checkpoint: &Checkpoint, role: Role) -> bool {
    let own = checkpoint
        .sections_of(role)
        .into_iter()
        .find_map(|section| Some(section.body.until(signatures(checkpoint, section).next()?.0.end)));
    own.is_some_and(|own| checkpoint.statements(role).iter().any(|statement| !own.contains(statement.content.start)))
}
