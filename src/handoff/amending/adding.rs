//! Adds to a list, in the manner of what it has. Nothing is said twice.

use std::collections::{HashMap, HashSet};

use super::ending::{self, Ending};
use super::entries::{fragment, is_unwritten, new_name, open_entries, section_for};
use super::{naming, values};
use crate::checkpoint::{Checkpoint, Entry, Section, Style, debt};
use crate::formats::Role;
use crate::handoff::content::{Body, Part};
use crate::syntax::{Item, Line, LineKind, bold_line, list_marker};
use crate::text::{Edit, Span};

/// One thing to add.
struct New {
    /// On one line.
    text: String,
    /// As a list item.
    item: String,
}

pub fn add(mut checkpoint: Checkpoint, part: &Part, role: Role, removed: &mut Vec<String>) -> Checkpoint {
    for (alias, body) in &part.pieces {
        let place = Place { part, alias: *alias, role };
        checkpoint = match body {
            Body::Values(given) => add_values(checkpoint, place, given),
            Body::Markdown(markdown) => add_markdown(checkpoint, place, markdown, removed),
        };
    }
    checkpoint
}

#[derive(Clone, Copy)]
struct Place<'a> {
    part: &'a Part,
    alias: usize,
    role: Role,
}

fn add_values(checkpoint: Checkpoint, place: Place, given: &[String]) -> Checkpoint {
    let (role, format) = (place.role, &checkpoint.format);
    if let (Role::Notes, [only]) = (role, given)
        && only.trim().contains('\n')
    {
        return add_whole(&checkpoint, place, &values::prose(only, role, format));
    }
    let open = open_entries(&checkpoint, role);
    let mut known: HashSet<String> = open.iter().map(|entry| values::identity(&entry.text)).collect();
    if role == Role::Next {
        known.extend(open.iter().map(|step| values::identity(&checkpoint.whole_step(step))));
    }
    let name = |value: &str| {
        values::identity(if role == Role::Debt { value.trim_start().trim_start_matches("TODO:") } else { value })
    };
    let (mut news, mut last) = (Vec::new(), None);
    for value in given {
        let name = name(value);
        // Steps have an order, so one may be due again after others.
        let is_new = if role == Role::Next { !known.contains(&name) } else { known.insert(name.clone()) };
        if is_new && last.as_ref() != Some(&name) {
            news.push(New { text: values::identity(value), item: values::item(value, role, format) });
        }
        last = Some(name);
    }
    insert(&checkpoint, place, &news)
}

/// A list is added item by item, where a ticked one ends its namesake. Any other text stays in one piece.
fn add_markdown(checkpoint: Checkpoint, place: Place, markdown: &str, removed: &mut Vec<String>) -> Checkpoint {
    let (given, role) = (fragment(markdown), place.role);
    let all = Span::all(&given.text);
    // The first line is the fragment's own.
    let lines = || given.document.lines.iter().filter(|line| line.kind != LineKind::Blank).skip(1);
    let section =
        section_for(&checkpoint, place.part, place.alias).filter(|section| !is_unwritten(&checkpoint, section));
    let Some(section) = section else { return add_whole(&checkpoint, place, markdown) };
    let old = checkpoint.line_texts(checkpoint.written_body(section));
    if old.len() > 1 && has_all(&given.line_texts(all), &old) {
        // All of it was sent back, with ticks or lines added.
        let edited = checkpoint.edited(&[checkpoint.replace_body(section, markdown)]);
        let still_open: HashSet<String> = open_entries(&edited, role).into_iter().map(|entry| entry.text).collect();
        let was_open = open_entries(&checkpoint, role).into_iter().filter(|_| role != Role::Notes);
        removed.extend(was_open.map(|entry| entry.text).filter(|text| !still_open.contains(text)));
        return edited;
    } else if role != Role::Notes && lines().all(|line| line.kind == LineKind::Text) {
        let paragraphs: Vec<String> = given.paragraphs_in(all).into_iter().map(|entry| entry.text).collect();
        return add_values(checkpoint, place, &paragraphs);
    } else if !lines().all(|line| line.item.is_some() && line.kind != LineKind::TableRow) {
        return add_whole(&checkpoint, place, markdown);
    }

    let open = open_entries(&checkpoint, role);
    let by_text: HashMap<String, &Entry> = open.iter().map(|entry| (values::identity(&entry.text), entry)).collect();
    let known: HashSet<&String> = old.iter().collect();
    let (mut news, mut ended, mut grown) = (Vec::new(), Vec::new(), Vec::new());
    for item in given.document.items.iter().filter(|item| item.parent.is_none()) {
        let (entry, written) = (given.item_entry(item), given.raw(item.span).trim_end());
        let (text, lines) = (values::identity(&debt::plain_text(&entry)), given.line_texts(item.span));
        if entry.is_resolved && !matches!(role, Role::Done | Role::Notes) {
            // "Added retries (in a1b2)", ticked, is "Add retries".
            let named = naming::steps_by_words(&open, text.split(" (").next().unwrap_or(&text));
            if let Some(namesake) = by_text.get(&text).or(named.first().filter(|_| named.len() == 1)) {
                ended.push(((*namesake).clone(), Ending::Done));
                continue;
            }
        }
        match by_text.get(&text) {
            Some(namesake) if has_all(&checkpoint.line_texts(namesake.span), &lines) => {}
            Some(namesake) if namesake.is_item && has_all(&lines, &checkpoint.line_texts(namesake.span)) => {
                let (indent, marker) = manner_of(&checkpoint, namesake.span).unwrap_or(("", "-"));
                let span = namesake.span.trim(&checkpoint.text);
                grown.push(Edit::replace(span, values::with_marker(written, indent, marker).trim_start()));
            }
            None if entry.is_resolved && lines.iter().all(|line| known.contains(line)) => {}
            _ => news.push(New { text: entry.text, item: written.to_owned() }),
        }
    }
    // Each of these edits moves the text, so the others wait for the next round.
    if !grown.is_empty() {
        return add_markdown(checkpoint.edited(&grown), place, markdown, removed);
    }
    insert(&ending::end(checkpoint, ended, removed), place, &news)
}

/// Whether `lines` has each of `wanted`, in that order, whether or not it is marked as done.
fn has_all(lines: &[String], wanted: &[String]) -> bool {
    let mut rest = lines.iter().map(|line| debt::bare_text(line));
    wanted.iter().map(|line| debt::bare_text(line)).all(|line| rest.any(|other| other == line))
}

fn add_whole(checkpoint: &Checkpoint, place: Place, markdown: &str) -> Checkpoint {
    let edit = match section_for(checkpoint, place.part, place.alias) {
        None => checkpoint.insert_section(place.part.spec, new_name(checkpoint, place.part), markdown),
        Some(section) if is_unwritten(checkpoint, section) => checkpoint.replace_body(section, markdown),
        Some(section) => {
            let old = crate::text::with_line_ending(checkpoint.raw(checkpoint.written_body(section)), "\n");
            if format!("\n{old}\n").contains(&format!("\n{markdown}\n")) {
                return checkpoint.edited(&[]);
            }
            checkpoint.append_to(section, markdown)
        }
    };
    checkpoint.edited(&[edit])
}

/// The indentation and the marker of the list item that `span` begins with.
pub fn manner_of(checkpoint: &Checkpoint, span: Span) -> Option<(&str, &str)> {
    let line = checkpoint.raw(checkpoint.document.line_at(span.trim(&checkpoint.text).start)?.span);
    let (indent, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t', '>']).len());
    Some((indent, list_marker(rest)?.0))
}

/// As the items that follow one with `marker`.
fn items(news: &[New], indent: &str, marker: &str, has_box: bool) -> String {
    let (digits, mark) = marker.split_at(marker.trim_end_matches(['.', ')']).len());
    let mut lines = Vec::new();
    for (new, count) in news.iter().zip(1..) {
        let marker =
            digits.parse::<u64>().map_or_else(|_| marker.to_owned(), |number| format!("{}{mark}", number + count));
        let item = match list_marker(&new.item) {
            Some((own, rest)) if has_box && !rest.starts_with(" [ ]") && !rest.starts_with(" [x]") => {
                format!("{own} [ ]{rest}")
            }
            _ => new.item.clone(),
        };
        lines.push(values::with_marker(&item, indent, &marker));
    }
    lines.join("\n")
}

fn insert(checkpoint: &Checkpoint, place: Place, news: &[New]) -> Checkpoint {
    let (role, format) = (place.role, &checkpoint.format);
    let section = section_for(checkpoint, place.part, place.alias);
    let is_numbered = role == Role::Next && format.storage.as_ref().is_some_and(|storage| storage.numbers_steps);
    let as_list = |news: &[New]| items(news, "", if is_numbered { "0." } else { "-" }, false);
    let as_paragraphs =
        || news.iter().map(|new| values::prose(&new.text, role, format)).collect::<Vec<_>>().join("\n\n");
    let after = |item: &Item| {
        let (indent, marker) = manner_of(checkpoint, item.span)?;
        let has_box = item.checked.is_some() && role == Role::Next;
        Some(Edit::insert(item.span.trim(&checkpoint.text).end, format!("\n{}", items(news, indent, marker, has_box))))
    };
    if news.is_empty() {
        return checkpoint.edited(&[]);
    }
    let Some(section) = section.filter(|section| !is_unwritten(checkpoint, section)) else {
        // Other readers of a briefing take its plan for a bare path.
        let is_bare = role == Role::Plans && format.needs_absolute_paths;
        return add_whole(checkpoint, place, &if is_bare { as_paragraphs() } else { as_list(news) });
    };

    let (written, opening) = (checkpoint.written_body(section), before_subheadings(checkpoint, section));
    // Where all steps stand under subheadings, a new one still comes last.
    let last_step =
        checkpoint.next_steps().into_iter().rfind(|step| role == Role::Next && section.body.contains(step.span.start));
    let end = last_step.filter(|_| opening.is_empty()).map_or(opening.end, |step| step.span.end);
    let last_item = checkpoint.top_items(section).take_while(|item| item.span.start < end).last();
    let has_titles = role == Role::Next && format.is_lenient;
    let titles = if has_titles { checkpoint.titled_steps_with_done(section) } else { Vec::new() };
    let is_read_as_a_list = matches!(role, Role::Next | Role::Blocked | Role::Done | Role::Plans | Role::Debt);
    let paragraphs = if is_read_as_a_list { checkpoint.blocks(section) } else { Vec::new() };
    // Beside a list, they would no longer be read as steps.
    let are_steps_paragraphs =
        role == Role::Next && !paragraphs.is_empty() && checkpoint.top_items(section).next().is_none();
    let listed = |entries: &[Entry]| {
        let old = entries.iter().map(|old| New { text: String::new(), item: values::item(&old.text, role, format) });
        old.chain(news.iter().map(|new| New { text: String::new(), item: new.item.clone() })).collect::<Vec<_>>()
    };
    let edit = if let Some(last) = titles.last() {
        checkpoint.append_to(section, &as_titles(news, checkpoint.raw(last.span), titles.len()))
    } else if let Some(edit) = last_item.filter(|_| role != Role::Notes).and_then(after) {
        edit
    } else if opening != written && !are_steps_paragraphs {
        checkpoint.insert_block(opening.end, &as_list(news))
    } else if last_item.is_some() || paragraphs.is_empty() {
        checkpoint.append_to(section, &as_list(news))
    } else if section.style == Style::Label {
        checkpoint.replace_body(section, &as_list(&listed(&paragraphs)))
    } else {
        checkpoint.append_to(section, &as_paragraphs())
    };
    checkpoint.edited(&[edit])
}

/// Numbered headings or bold lines, like `last`.
fn as_titles(news: &[New], last: &str, count: usize) -> String {
    let marks = last.split(|c| c != '#').next().unwrap_or_default();
    let title = |(new, number): (&New, usize)| match marks {
        "" => format!("**{number}. {}**", new.text),
        _ => format!("{marks} {number}. {}", new.text),
    };
    news.iter().zip(count + 1..).map(title).collect::<Vec<_>>().join("\n\n")
}

/// Below a heading such as "Rejected", a new item would mean something else.
fn before_subheadings(checkpoint: &Checkpoint, section: &Section) -> Span {
    let written = checkpoint.written_body(section);
    let is_heading = |line: &&Line| {
        let is_bold = line.is_prose() && bold_line(checkpoint.raw(line.content)).is_some();
        let is_lead_in =
            section.role == Some(Role::Next) && checkpoint.format.is_lenient && checkpoint.leads_to_other_list(line);
        line.item.is_none()
            && (line.kind == LineKind::Heading || is_bold || is_lead_in)
            && section.role != Some(Role::Notes)
    };
    let Some(first) = checkpoint.document.lines_in(written).iter().find(is_heading) else { return written };
    let before = written.until(first.span.start);
    before.until(before.start + checkpoint.raw(before).trim_end().len())
}
