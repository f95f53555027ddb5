//! A checkpoint's title and fields.

use std::sync::Arc;

use super::status::{self, Progress};
use super::{Target, Writing};
use crate::checkpoint::{Checkpoint, Stamp, placeholders};
use crate::formats::{FieldKind, Storage, fill_in};
use crate::handoff::Project;
use crate::handoff::content::{ContentField, Parts};
use crate::syntax::date::{parse_timestamp, rfc3339};
use crate::syntax::name_key;
use crate::text::{Edit, printable, shorten};
use crate::workspace::{Result, project_name};

/// What goes into the slots of a format's declaration, such as `{agent}`.
pub struct Slots {
    values: Vec<(&'static str, String)>,
    /// Those that the caller has set.
    given: Vec<&'static str>,
}

impl Slots {
    /// `earlier` is the text that the save builds on, and `previous` the name of the newest file of its series.
    pub fn new(
        project: &Project,
        target: &Target,
        (writing, parts, stamp): (&Writing, &Parts, &Stamp),
        earlier: Option<&Checkpoint>,
        previous: Option<&str>,
    ) -> Result<Self> {
        let (format, location) = (&target.format, &target.destination.location);
        let options = [("agent", &writing.agent), ("status", &writing.status), ("duration", &writing.duration)];
        let [agent, status, duration] = options
            .map(|(slot, option)| option.as_deref().or(parts.field(slot)).filter(|value| !value.trim().is_empty()));
        let given = [("{agent}", agent), ("{status}", status), ("{duration}", duration)];
        let given = given.into_iter().filter_map(|(slot, value)| value.map(|_| slot)).collect();

        let earlier_value = |kind| earlier.and_then(|earlier| earlier.value_of(kind));
        let was_blocked =
            earlier_value(FieldKind::Status(&[])).is_some_and(|old| Progress::of(&old) == Progress::Blocked);
        let progress = if was_blocked { Progress::Blocked } else { Progress::Underway };
        let status = match status {
            Some(given) => status::spelt_for(format, given)?,
            None => progress.word_in(format).unwrap_or_default().to_owned(),
        };
        let unknown = if format.is_free_form { "" } else { "unknown" };
        let or_unknown = |value: Option<String>| value.unwrap_or_else(|| unknown.to_owned());
        let whole_commit = stamp.commit.as_ref().and_then(|commit| project.repository()?.find_commit(commit).ok()?);
        let (name, time) = (location.name(format), stamp.time);
        let values = vec![
            ("title", title(target, parts)),
            ("date", time.format("%Y-%m-%d").to_string()),
            ("clock", time.format("%H:%M:%S").to_string()),
            ("time", rfc3339(time)),
            ("topic", target.slug.clone()),
            ("agent", or_unknown(agent.map(str::to_owned).or_else(|| earlier_value(FieldKind::Agent)))),
            ("status", status),
            ("duration", duration.unwrap_or_default().to_owned()),
            ("branch", or_unknown(stamp.branch.clone())),
            ("commit", or_unknown(whole_commit)),
            ("project", project_name(&project.root)),
            ("root", project.root.display().to_string()),
            ("link", previous.map_or_else(|| "None".to_owned(), |name| format!("[{name}](./{name})"))),
            ("previous", previous.unwrap_or("none").to_owned()),
            ("file", location.file_name().to_owned()),
            ("stem", name.stem),
            ("slug", name.slug),
        ];
        Ok(Self { values, given })
    }

    pub fn values(&self) -> Vec<(&str, &str)> {
        self.values.iter().map(|(name, value)| (*name, value.as_str())).collect()
    }

    pub fn has_status(&self) -> bool {
        self.given.contains(&"{status}")
    }

    /// A new file gets all of the format's fields, and an old one those that the caller gave.
    pub fn fill(&self, mut checkpoint: Checkpoint, storage: &Storage, parts: &Parts, is_new_file: bool) -> Checkpoint {
        let values = self.values();
        if let (Some(old), true) = (checkpoint.title(), parts.title.is_some() && storage.title.contains("{title}")) {
            let new = fill_in(storage.title.trim_start_matches(['#', ' ']), &values);
            checkpoint = checkpoint.edited(&[Edit::replace(old, new)]);
        }
        let mut fields = Vec::new();
        for (name, pattern) in &storage.fields {
            let value = fill_in(pattern, &values);
            // A fixed value, such as a type, may have been changed on purpose in the file before.
            let is_inherited = !pattern.contains('{') && checkpoint.field_by_key(&name_key(name)).is_some();
            if (is_new_file || self.given.contains(pattern))
                && !is_inherited
                && (pattern.is_empty() || !value.is_empty())
            {
                fields.push((name.as_str(), value));
            }
        }
        let has_slot = |field: &&ContentField| {
            let key = name_key(&field.name);
            let slot = if key == "feature" { "{topic}".to_owned() } else { format!("{{{key}}}") };
            ["feature", "agent", "status", "duration"].contains(&key.as_str())
                && storage.fields.iter().any(|(_, value)| *value == slot)
        };
        with_given_fields(with_fields(checkpoint, fields), parts.fields.iter().filter(|field| !has_slot(field)))
    }
}

fn title(target: &Target, parts: &Parts) -> String {
    let pattern = target.format.storage.as_ref().map_or("", |storage| storage.title);
    let prefix = pattern.trim_start_matches(['#', ' ']).trim_end_matches("{title}").trim_end();
    let own = parts.title.as_deref().map(|title| title.strip_prefix(prefix).unwrap_or(title).trim());
    // From the slug, which holds nothing that could be markup or a placeholder.
    printable(&shorten(own.unwrap_or(&target.slug.replace('-', " ")), 100))
}

fn with_given_fields<'a>(checkpoint: Checkpoint, fields: impl IntoIterator<Item = &'a ContentField>) -> Checkpoint {
    fields.into_iter().fold(checkpoint, |checkpoint, given| {
        let checkpoint = checkpoint.edited(&[checkpoint.set_field(&given.name, &given.value)]);
        let placed = checkpoint.fields.iter().find(|field| checkpoint.raw(field.name) == given.name);
        let as_written = placed
            .zip(given.yaml.as_ref())
            .map(|(field, lines)| Edit::replace(field.name.until(field.span.end), lines));
        checkpoint.edited(as_written.as_slice())
    })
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
