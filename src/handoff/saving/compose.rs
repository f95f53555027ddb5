//! A checkpoint's blank form, fields and debt. A new file is an update of a blank one.

use std::collections::HashSet;
use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Entry, Section, Stamp, debt, placeholders, says_none};
use crate::formats::{FieldKind, Format, Role, SectionSpec, fill_in, placeholder};
use crate::syntax::date::{parse_timestamp, rfc3339};
use crate::syntax::escape;
use crate::text::{Edit, printable, shorten};
use crate::workspace::{Error, Result};

/// Every expected section, saying "None" unless it must be written. `values` are for the declaration's slots.
pub fn blank(format: &Arc<Format>, values: &[(&str, &str)], is_draft: bool) -> Checkpoint {
    let storage = format.storage.clone().unwrap_or_default();
    let body = |spec: &SectionSpec| match spec.role {
        Some(role) if role == Role::Goal || (is_draft && spec.needs_text) => placeholder(role.purpose()),
        Some(Role::Servers) => String::new(),
        _ => "None".to_owned(),
    };
    if let Some((template, slots)) = &format.template {
        let title = values.iter().find(|(name, _)| *name == "title").map_or("", |(_, title)| title);
        return from_template(
            Checkpoint::read(template.as_str(), format),
            slots,
            title,
            if is_draft { None } else { Some(&body) },
        );
    }
    let is_wanted =
        |spec: &&SectionSpec| spec.absence().is_some() || storage.more_sections.contains(&spec.name.as_str());
    let mut wanted: Vec<&SectionSpec> = format.sections.iter().filter(is_wanted).collect();
    if format.is_free_form {
        wanted.sort_by_key(|spec| spec.role != Some(Role::Goal));
    }
    let sections = wanted.into_iter().map(|spec| format.section_text(&spec.name, 2, &body(spec)));
    let blocks: Vec<String> = [fill_in(storage.title, values), storage.opening.to_owned()]
        .into_iter()
        .chain(sections)
        .filter(|block| !block.is_empty())
        .collect();
    Checkpoint::read(blocks.join("\n\n") + "\n", format)
}

/// A team's template with its title filled in, and with `body` in place of each section's slots.
fn from_template(
    template: Checkpoint,
    slots: &[String],
    title: &str,
    body: Option<&dyn Fn(&SectionSpec) -> String>,
) -> Checkpoint {
    let mut edits = Vec::new();
    if let Some(span) = template.title() {
        edits.push(Edit::replace(
            span,
            slots.iter().fold(template.raw(span).to_owned(), |text, slot| text.replace(slot, title)),
        ));
    }
    for section in &template.sections {
        let written = template.raw(template.written_body(section));
        if let (Some(spec), Some(body)) = (template.spec(section), body)
            && (slots.iter().any(|slot| written.contains(slot)) || (written.is_empty() && section.role.is_some()))
        {
            edits.push(template.replace_body(section, &body(spec)));
        }
    }
    template.edited(&edits)
}

/// Puts the first open step into the section `name`, if that says nothing or `is_outdated`.
pub fn with_first_step(checkpoint: Checkpoint, name: &str, is_outdated: bool) -> Checkpoint {
    let is_named = |section: &&Section| checkpoint.spec(section).is_some_and(|spec| spec.name == name);
    let Some(section) = checkpoint.sections.iter().find(is_named) else { return checkpoint };
    if !is_outdated && !says_none(checkpoint.raw(checkpoint.written_body(section))) {
        return checkpoint;
    }
    let first = checkpoint.open_entries(Role::Next).into_iter().find(|step| !section.body.contains(step.content.start));
    checkpoint
        .edited(&[checkpoint
            .replace_body(section, &first.map_or_else(|| "None".to_owned(), |step| escape::prose(&step.text)))])
}

pub fn with_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = (&'a str, String)>) -> Checkpoint {
    fields
        .into_iter()
        .fold(checkpoint, |checkpoint, (name, value)| checkpoint.edited(&[checkpoint.set_field(name, &value)]))
}

/// Moves the time of the last update, and the session id if it was only ever the default.
pub fn dated(checkpoint: Checkpoint, stamp: &Stamp) -> Checkpoint {
    let format = Arc::clone(&checkpoint.format);
    if !format.is_native {
        return with_own_fields_updated(checkpoint, stamp);
    }
    let earlier_default = checkpoint.written_stamp().and_then(|(earlier, _)| earlier.commit);
    let is_default = |id: &str| id == "unknown" || id.starts_with("[TODO") || Some(id) == earlier_default.as_deref();
    let keeps_id = checkpoint.value_of(FieldKind::SessionId).is_some_and(|id| !is_default(&id));
    let values = format.fields.iter().filter_map(|spec| match spec.kind {
        FieldKind::Updated | FieldKind::Time => Some((spec.name.as_str(), format.time_value(spec.kind, stamp.time)?)),
        FieldKind::SessionId if !keeps_id => {
            Some((spec.name.as_str(), stamp.commit.clone().unwrap_or_else(|| "unknown".to_owned())))
        }
        _ => None,
    });
    with_fields(checkpoint, values)
}

/// In a format that others own no field is added, and each that is there keeps its manner.
fn with_own_fields_updated(checkpoint: Checkpoint, stamp: &Stamp) -> Checkpoint {
    let mut edits: Vec<Edit> = Vec::new();
    for spec in &checkpoint.format.fields {
        let Some(field) = checkpoint.field(spec).filter(|field| field.key != "created") else { continue };
        let old = parse_timestamp(&field.value).ok();
        let is_bare = old.is_none_or(|old| field.value.len() <= if old.time.is_some() { 35 } else { 10 });
        let value = match spec.kind {
            FieldKind::Updated if old.is_some() && !is_bare => None,
            FieldKind::Updated if old.is_some_and(|old| old.time.is_some()) => Some(rfc3339(stamp.time)),
            FieldKind::Updated
                if old.is_some() || placeholders::is_unfilled(&checkpoint, field) || field.value.is_empty() =>
            {
                Some(stamp.time.format("%Y-%m-%d").to_string())
            }
            FieldKind::Time => checkpoint.format.time_value(FieldKind::Time, stamp.time),
            FieldKind::Branch if !field.value.contains(' ') => stamp.branch.clone(),
            FieldKind::Commit => stamp.commit.clone().filter(|commit| !field.value.starts_with(commit)),
            _ => None,
        };
        if let Some(value) = value
            && value != field.value
            && edits.iter().all(|edit| edit.span != field.span)
        {
            edits.push(checkpoint.replace_value(field, &value));
        }
    }
    checkpoint.edited(&edits)
}

/// `previous`'s open debt on top of the checkpoint's own, but for what that lists or has resolved already.
pub fn with_carried_debt(checkpoint: Checkpoint, previous: &Checkpoint) -> Checkpoint {
    let (own, open) = (checkpoint.debt(), previous.open_debt());
    let keys = |entries: &[Entry]| entries.iter().map(|entry| debt::key(&entry.text)).collect::<HashSet<_>>();
    let (own_keys, open_keys) = (keys(&own), keys(&open));
    // "Added retries (in a1b2)", ticked, is "Add retries".
    let reworded = own.iter().filter(|entry| entry.is_resolved && !open_keys.contains(&debt::key(&entry.text)));
    let resolved: HashSet<debt::Keywords> =
        reworded.filter_map(|entry| entry.text.split(['(', '—']).next()).map(debt::Keywords::of).collect();
    let (listed, unlisted): (Vec<Entry>, Vec<Entry>) = open.into_iter().partition(|entry| {
        own_keys.contains(&debt::key(&entry.text))
            || (!resolved.is_empty() && resolved.contains(&debt::Keywords::of(&entry.text)))
    });
    let listed = debt::outermost(listed);
    let carried: Vec<String> =
        debt::outermost(unlisted).iter().map(|entry| previous.as_item_without(entry, &listed)).collect();
    if carried.is_empty() {
        return checkpoint;
    }
    let Some(section) = checkpoint.sections_of(Role::Debt).first().copied() else {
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
    // A lone mark, such as a full stop, is part of an item only by accident.
    let matching: Vec<&Entry> = if exact.is_empty() && wanted.contains(|c: char| !c.is_ascii_punctuation() && c != ' ')
    {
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
