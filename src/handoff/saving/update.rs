//! Puts new text into a checkpoint's sections: notes and debt are added to, and the others replaced.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::checkpoint::{Checkpoint, OPEN_COMMENT, Section, Style, debt, is_marked_done, says_none};
use crate::formats::{FieldKind, Role};
use crate::handoff::content::{ContentField, Part, Parts, name_identity};
use crate::lexicon::Concept;
use crate::syntax::{Document, Item, Line, LineKind, bold_line, name_key};
use crate::text::{Edit, Span, with_line_ending};

pub fn with_parts(checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
    let declared = parts.sections.iter().filter(|part| part.spec.is_some());
    let checkpoint = declared.fold(checkpoint, |checkpoint, part| checkpoint.edited(&edits_for(&checkpoint, part)));
    // There may be thousands of the caller's own, so the file is parsed once for all of them.
    let (edits, new) = own_section_edits(&checkpoint, parts);
    let checkpoint = if edits.is_empty() { checkpoint } else { checkpoint.edited(&edits) };
    if new.is_empty() {
        return checkpoint;
    }
    let sections: Vec<String> = new.into_iter().map(|(name, body)| checkpoint.section_text(name, &body)).collect();
    checkpoint.edited(&[checkpoint.insert_block(checkpoint.end_of_sections(), &sections.join("\n\n"))])
}

/// For the parts that are none of the format's sections: edits to those that the file has, and the others.
fn own_section_edits<'a>(checkpoint: &Checkpoint, parts: &'a Parts) -> (Vec<Edit>, Vec<(&'a str, String)>) {
    let own =
        checkpoint.sections.iter().rev().filter(|section| section.spec.is_none() && section.style != Style::Continued);
    let by_name: HashMap<String, &Section> =
        own.map(|section| (name_identity(checkpoint.raw(section.name)), section)).collect();
    let (mut edits, mut new) = (Vec::new(), Vec::new());
    for part in parts.sections.iter().filter(|part| part.spec.is_none()) {
        let body = part.pieces.iter().fold(String::new(), |body, (_, text)| joined(&body, text));
        match by_name.get(&name_identity(&part.name)) {
            Some(section) => edits.push(checkpoint.replace_body(section, &body)),
            None => new.push((part.name.as_str(), body)),
        }
    }
    (edits, new)
}

/// The section of the file that takes text which came under one of a part's names.
pub fn section_for<'a>(checkpoint: &'a Checkpoint, part: &Part, alias: usize) -> Option<&'a Section> {
    // "Status: blocked" tells the state, but is no place for it.
    let status = checkpoint.field_of(FieldKind::Status(&[])).map(|field| field.name);
    let is_place = |section: &&Section| section.style != Style::Continued && Some(section.name) != status;
    let sections = || checkpoint.sections.iter().filter(is_place);
    if part.spec.is_none() {
        let name = name_identity(&part.name);
        return sections()
            .find(|section| section.spec.is_none() && name_identity(checkpoint.raw(section.name)) == name);
    }
    let own = || sections().filter(|section| section.spec == part.spec);
    // Questions are not steps, though one section may hold both.
    let holds_questions = |section: &Section| {
        section.role == Some(Role::Next) && Concept::QuestionsHeading.has(&name_key(checkpoint.raw(section.name)))
    };
    let named = own()
        .find(|section| section.alias == alias)
        .or_else(|| own().filter(|section| !holds_questions(section)).min_by_key(|section| section.alias));
    let by_role = || {
        let of_role = checkpoint.sections_of(part.role(&checkpoint.format)?).into_iter();
        of_role
            .filter(is_place)
            .find(|section| checkpoint.spec(section).is_some_and(|spec| !spec.is_fallback && !spec.is_prose))
    };
    if checkpoint.format.is_lenient { named.or_else(by_role) } else { named }
}

pub fn with_given_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = &'a ContentField>) -> Checkpoint {
    fields.into_iter().fold(checkpoint, |checkpoint, given| {
        let checkpoint = checkpoint.edited(&[checkpoint.set_field(&given.name, &given.value)]);
        let placed = checkpoint.fields.iter().find(|field| checkpoint.raw(field.name) == given.name);
        let as_written = placed
            .zip(given.yaml.as_ref())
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
    let declared = parts.sections.iter().filter(|part| part.spec.is_some());
    let edits: Vec<Edit> =
        declared.flat_map(|part| edits_for(checkpoint, part)).chain(own_section_edits(checkpoint, parts).0).collect();
    let lost = edits.iter().flat_map(|edit| {
        let lines =
            checkpoint.document.lines_in(edit.span).iter().filter(|line| edit.span.contains(line.content.start));
        let bare = |line: &'_ str| line.trim_matches(['#', ' ']).to_owned();
        let kept: HashSet<String> = edit.text.lines().map(bare).collect();
        lines.filter(move |line| !kept.contains(&bare(checkpoint.raw(line.span)))).filter_map(title)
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
    let mut bodies: BTreeMap<Option<Span>, (Option<&Section>, String)> = BTreeMap::new();
    for (alias, text) in &part.pieces {
        let section = section_for(checkpoint, part, *alias);
        let (_, body) = bodies.entry(section.map(|section| section.head)).or_insert((section, String::new()));
        *body = joined(body, text);
    }
    let edits = bodies.into_values().flat_map(|(section, body)| match section {
        None => {
            // Beside its other half, a section goes by the name of its own.
            let has_other_half = checkpoint.sections.iter().any(|section| section.spec == part.spec);
            let name = if has_other_half { part.name.rsplit(" / ").next().unwrap_or(&part.name) } else { &part.name };
            vec![checkpoint.insert_section(part.spec, name, &body)]
        }
        Some(section) if matches!(section.role, Some(Role::Notes | Role::Debt)) => {
            additions(checkpoint, section, &body)
        }
        Some(section) => vec![checkpoint.replace_body(section, &body)],
    });
    edits.collect()
}

/// Adds what `section` does not say yet. A debt item that it has takes the state that `body` gives it.
fn additions(checkpoint: &Checkpoint, section: &Section, body: &str) -> Vec<Edit> {
    let is_debt = section.role == Some(Role::Debt);
    let key = |text: &str| if is_debt { debt::key(text) } else { text.to_owned() };
    let written = checkpoint.written_body(section);
    let known = checkpoint.document.lines_in(written).iter().filter(|line| !line.content.is_empty());
    let document = Document::plain(body);
    let given = document.lines.iter().filter(|line| !line.content.is_empty());
    let mut unmatched = given.clone().map(|line| key(line.content.of(body)));
    // All of it sent back, in its order, with ticks or lines added.
    if known.clone().nth(1).is_some()
        && known.clone().all(|line| {
            let wanted = key(checkpoint.raw(line.content));
            unmatched.any(|other| other == wanted)
        })
    {
        return vec![checkpoint.replace_body(section, body)];
    }
    let existing = with_line_ending(checkpoint.raw(written), "\n");
    if says_none(body) || format!("\n{existing}\n").contains(&format!("\n{body}\n")) {
        return Vec::new();
    }
    // Only in a flat list does a line mean the same wherever it stands.
    let is_bullet = |line: &Line| line.kind == LineKind::Item && line.span.of(body).starts_with(['-', '*', '+']);
    if given.clone().filter(|line| is_bullet(line)).count()
        != body.lines().filter(|line| !line.trim().is_empty()).count()
    {
        return vec![checkpoint.append_to(section, body)];
    }
    let items = checkpoint.document.items_in(written).iter().filter(|item| is_debt || item.parent.is_none());
    let mut items: HashMap<String, &Item> = items.map(|item| (key(checkpoint.raw(item.content)), item)).collect();
    let (mut edits, mut news) = (Vec::new(), Vec::new());
    for (line, item) in given.zip(&document.items) {
        let is_resolved = item.checked == Some(true)
            || (is_marked_done(line.content.of(body)) && !line.content.of(body).ends_with(OPEN_COMMENT));
        match items.remove(&key(line.content.of(body))).map(|known| checkpoint.item_entry(known)) {
            Some(known) if is_debt && is_resolved && !known.is_resolved => edits.extend(checkpoint.resolve(&known)),
            Some(known) if !is_debt || is_resolved == known.is_resolved => {}
            _ => news.push(line.span.of(body)),
        }
    }
    if !news.is_empty() {
        edits.push(checkpoint.append_to(section, &news.join("\n")));
    }
    edits
}
