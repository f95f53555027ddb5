//! Puts new text into a checkpoint's sections: notes and debt are added to, and the others replaced.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::checkpoint::{Checkpoint, Section, Style, debt, is_marked_done, says_none};
use crate::formats::Role;
use crate::handoff::content::{ContentField, Part, Parts, is_same_name};
use crate::syntax::{Document, Item, Line, LineKind, bold_line};
use crate::text::{Edit, Span, with_line_ending};

pub fn with_parts(checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
    parts.sections.iter().fold(checkpoint, |checkpoint, part| checkpoint.edited(&edits_for(&checkpoint, part)))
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
    let edits: Vec<Edit> = parts.sections.iter().flat_map(|part| edits_for(checkpoint, part)).collect();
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
        let is_resolved = item.checked == Some(true) || is_marked_done(line.content.of(body));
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
