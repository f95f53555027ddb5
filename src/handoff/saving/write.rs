//! The steps of a save, in order.

use std::path::Path;
use std::sync::Arc;

use super::drafting::Drafter;
use super::{Writing, Written, compose, target};
use crate::checkpoint::Checkpoint;
use crate::formats::{Base, FieldKind, Format, Pointer, Storage};
use crate::handoff::Project;
use crate::handoff::content::render;
use crate::syntax::{Parser, name_key};
use crate::text::Encoding;
use crate::workspace::{Error, File, Location, MAX_FILE_BYTES, Result, project_name};

impl Project<'_> {
    /// `None` if there is nothing to save.
    pub fn write(&self, format: &Arc<Format>, writing: &Writing) -> Result<Option<Written>> {
        let storage = target::storage_of(format)?;
        let parts = render(&writing.content, format, self);
        let is_filed_as_own = storage.base == Base::Handoffs
            && writing.project.as_ref().is_none_or(|name| *name == project_name(&self.root));
        // Asked now, so that other saves need not wait for git behind our lock.
        let stamping = writing.inherited.clone().unwrap_or_else(|| self.stamping(is_filed_as_own));
        let stamp = &stamping.stamp;
        let subject = parts.field("feature").or(parts.goal.as_deref());
        let slug = target::slug(writing.topic.as_deref(), subject, stamp.branch.as_deref())?;
        let status = status(format, writing.status.as_deref().or(parts.field("status")))?;
        let (folder, bound) = self.folder_to_save_in(storage, writing.project.as_deref())?;
        if parts.say_nothing() && writing.resolve.is_empty() && !writing.is_draft {
            return Ok(None);
        }

        let _lock = self.workspace.lock(&bound, &folder)?;
        let goal = if writing.topic.is_none() { parts.goal.as_deref() } else { None };
        let path = self.file_to_save(format, storage, &folder, &slug, goal, is_filed_as_own);
        tracing::debug!("saving as {} in {}", format.id, folder.display());
        self.workspace.writable(&bound, &path)?;
        if writing.unsaved.contains(&path) {
            return Err(Error::UnsavedEdits(path));
        }
        let location = self.workspace.locate_as(&path, Arc::clone(format));
        let history = format.is_series.then(|| self.workspace.history(&bound, &folder, format));
        let warnings = unused_options(writing, storage);
        let mut drafter =
            Drafter { project: self, writing, format, storage, location: &location, slug, status, stamp, warnings };
        let (existing, encoding) = drafter.existing()?;
        let mut checkpoint = drafter.compose(existing, history.as_deref(), parts);
        for part in &writing.resolve {
            checkpoint = compose::with_resolved(checkpoint, part)?;
        }
        let mut written = self.store(&location, &bound, checkpoint.stamped(stamp).text, encoding)?;
        written.warnings = drafter.warnings;
        written.warnings.extend(self.record_uncommitted(&stamping, &written.file));

        let pointed = match (storage.pointer, &history) {
            (Pointer::Terminal, _) => self.point_terminal_to(&path).map(|()| None),
            (Pointer::Latest, Some(history)) => self.workspace.point_latest(history, location.file_name()),
            _ => Ok(None),
        };
        // The checkpoint is safe by now, so a link that cannot be moved is a warning and not a failure.
        match pointed {
            Ok(backup) => written.backup = backup.or(written.backup),
            Err(error) => written.warnings.push(error.to_string()),
        }
        Ok(Some(written))
    }

    /// Stamps a checkpoint that is open in an editor, and writes it with any unsaved text.
    pub fn restamp(&self, file: &File) -> Result<Written> {
        let stamping =
            self.stamping(file.location.is_detached() && file.knows_project && !self.is_from_a_namesake(file));
        let stamp = &stamping.stamp;
        let _lock = self.workspace.lock(file.location.bound(), file.folder())?;
        let checkpoint = Checkpoint::read(file.checkpoint.text.as_str(), file.format());
        let text = compose::dated(checkpoint, stamp).stamped(stamp).text;
        let encoding = self.workspace.read(&file.location).map(|(_, encoding)| encoding).unwrap_or_default();
        let mut written = self.store(&file.location, file.location.bound(), text, encoding)?;
        written.warnings.extend(self.record_uncommitted(&stamping, &written.file));
        if file.location.is_detached()
            && let Err(error) = self.point_terminal_to(file.path())
        {
            written.warnings.push(error.to_string());
        }
        Ok(written)
    }

    pub(in crate::handoff) fn store(
        &self,
        location: &Location,
        bound: &Path,
        text: String,
        encoding: Encoding,
    ) -> Result<Written> {
        let failed = |cause: &str| Error::file("write", &location.path, cause);
        let bytes = encoding.encode(&text).map_err(|cause| failed(&cause.to_string()))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(failed("it would be over the limit of 4 MiB, and could not be read back"));
        }
        let Some(file) = self.workspace.parse(location, text, &mut Parser::default()) else {
            return Err(failed("it would not be a checkpoint"));
        };
        let backup = self.workspace.write(bound, &location.path, &bytes)?.backup;
        self.workspace.unmark_discarded(&location.path);
        Ok(Written { file, backup, warnings: Vec::new() })
    }
}

/// A warning for each option that the format has no place for.
fn unused_options(writing: &Writing, storage: &Storage) -> Vec<String> {
    let options = [
        ("topic", &writing.topic, storage.uses("{topic}")),
        ("agent", &writing.agent, storage.uses("{agent}")),
        ("status", &writing.status, storage.uses("{status}")),
        ("project", &writing.project, storage.base == Base::Handoffs),
    ];
    let mut warnings = Vec::new();
    for (name, value, is_used) in options {
        if !is_used && let Some(value) = value {
            warnings.push(format!("this format has no place for the {name} `{value}`"));
        }
    }
    warnings
}

/// The format's own spelling of a status; its first if none is given.
fn status(format: &Format, given: Option<&str>) -> Result<String> {
    let Some(values) = format
        .fields
        .iter()
        .find_map(|spec| if let FieldKind::Status(values) = spec.kind { Some(values) } else { None })
    else {
        return Ok(String::new());
    };
    let known = values.iter().find(|known| given.is_none_or(|given| name_key(given) == name_key(known)));
    known.map(|known| (*known).to_owned()).ok_or_else(|| {
        Error::Refused(format!("`{}` is not a status; use one of {}", given.unwrap_or_default(), values.join(", ")))
    })
}
