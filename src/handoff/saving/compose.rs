//! A checkpoint's blank form, fields and debt. A new file is an update of a blank one.

use std::collections::HashSet;
use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Entry, Stamp, debt};
use crate::formats::{FieldKind, Format, Role, SectionSpec, placeholder};
use crate::text::{Edit, printable, shorten};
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
        std::iter::once(title.to_owned()).chain(sections).filter(|block| !block.is_empty()).collect();
    Checkpoint::read(blocks.join("\n\n") + "\n", format)
}

pub fn with_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = (&'a str, String)>) -> Checkpoint {
    fields
        .into_iter()
        .fold(checkpoint, |checkpoint, (name, value)| checkpoint.edited(&[checkpoint.set_field(name, &value)]))
}

/// Moves the time of the last update, and the session id if it was only ever the default.
pub fn dated(checkpoint: Checkpoint, stamp: &Stamp) -> Checkpoint {
    let format = Arc::clone(&checkpoint.format);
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
