//! The steps of a save, in order.

use std::path::Path;
use std::sync::Arc;

use super::drafting::Drafter;
use super::stamping::Stamping;
use super::{Writing, Written, compose, target};
use crate::checkpoint::Checkpoint;
use crate::formats::{Base, Format, Pointer, Storage};
use crate::handoff::Project;
use crate::handoff::content::{Parts, render};
use crate::syntax::Parser;
use crate::text::Encoding;
use crate::workspace::{Error, File, Location, MAX_FILE_BYTES, Result, Stored, project_identity};

/// How often a save begins anew because another program has changed the file.
const MAX_ATTEMPTS: usize = 8;

impl Project<'_> {
    /// `None` if there is nothing to save.
    pub fn write(&self, format: &Arc<Format>, writing: &Writing) -> Result<Option<Written>> {
        let storage = target::storage_of(format)?;
        let parts = render(&writing.content, format, self);
        target::validate(format, writing, &parts)?;
        let sets_a_field = writing.adds && (writing.status.is_some() || writing.duration.is_some());
        if parts.say_nothing() && writing.resolve.is_empty() && !writing.is_draft && !sets_a_field {
            return Ok(None);
        }
        // Asked now, so that other saves need not wait for git behind our lock.
        let names_project = self.is_filed_as_own(storage, writing);
        let stamping = match &writing.inherited {
            Some(inherited) => self.placed(inherited.clone(), names_project),
            None => self.stamping(names_project),
        };
        let mut attempts = 1;
        loop {
            match self.write_once(format, writing, parts.clone(), &stamping) {
                Err(Error::Changed(path)) if attempts < MAX_ATTEMPTS => {
                    tracing::debug!("{} has changed; beginning anew", path.display())
                }
                result => return result.map(Some),
            }
            attempts += 1;
        }
    }

    fn write_once(
        &self,
        format: &Arc<Format>,
        writing: &Writing,
        parts: Parts,
        stamping: &Stamping,
    ) -> Result<Written> {
        let (storage, stamp) = (target::storage_of(format)?, &stamping.stamp);
        let (folder, bound) = self.folder_for(format, writing, &parts)?;
        let _lock = if writing.is_preview { None } else { Some(self.workspace.lock(&bound, &folder)?) };
        let target = self.target(format, writing, &parts, stamp, &folder)?;
        tracing::debug!("saving as {} in {}", format.id, target.path.display());
        if writing.unsaved.contains(&target.path) {
            return Err(Error::UnsavedEdits(target.path));
        }
        let location = self.workspace.locate_as(&target.path, Arc::clone(format));
        self.workspace.refuse_misleading_link(&location)?;
        let stored = self.workspace.stored(&bound, &target.path)?;
        let mut history = format.is_series.then(|| self.workspace.history(&bound, &folder, format));
        let mut warnings = unused_options(writing, storage);
        // A copy of something old must not become the end of a series that has gone on since.
        let newest = history.as_ref().and_then(|history| history.newest()?.time);
        if writing.is_copy && newest.is_some_and(|newest| newest > stamp.time.naive_local()) {
            warnings.push("it is older than the newest checkpoint there, which stays the current one".to_owned());
            history = None;
        }
        let mut drafter =
            Drafter { project: self, writing, format, storage, location: &location, target: &target, stamp, warnings };
        let (existing, encoding) = drafter.existing()?;
        let mut checkpoint = drafter.compose(existing, history.as_deref(), parts)?;
        for part in &writing.resolve {
            checkpoint = compose::with_resolved(checkpoint, part)?;
        }
        let text = checkpoint.stamped(stamp).text;
        if writing.is_preview {
            return Ok(Written {
                file: self.parse_written(&location, text)?,
                backup: None,
                warnings: drafter.warnings,
            });
        }

        let mut written = self.store(&location, &bound, &stored, text, encoding)?;
        written.warnings.splice(..0, drafter.warnings);
        written.warnings.extend(self.record_uncommitted(stamping, &written.file));
        if writing.inherited.is_none() {
            self.note_save();
            self.note_use(&written.file);
        }
        let pointed = match (storage.pointer, &history) {
            (Pointer::Terminal, _) => self.point_terminal_to(&target.path).map(|()| None),
            (Pointer::Latest, Some(history)) => self.workspace.point_latest(history, location.file_name()),
            _ => Ok(None),
        };
        // The checkpoint is safe by now, so a link that cannot be moved is a warning and not a failure.
        match pointed {
            Ok(backup) => written.backup = backup.or(written.backup),
            Err(error) => written.warnings.push(error.to_string()),
        }
        Ok(written)
    }

    /// Stamps a checkpoint that is open in an editor, and writes it with any unsaved text.
    pub fn restamp(&self, file: &File) -> Result<Written> {
        file.refuse_data("stamp")?;
        let stamping =
            self.stamping(file.location.is_detached() && file.knows_project && !self.is_from_a_namesake(file));
        let _lock = self.workspace.lock(file.location.bound(), file.folder())?;
        self.workspace.refuse_misleading_link(&file.location)?;
        let stored = self.workspace.stored(file.location.bound(), file.path())?;
        let checkpoint = Checkpoint::read(file.checkpoint.text.as_str(), file.format());
        // In a chain, the date and the time are those of the file's name.
        let checkpoint =
            if file.format().is_chain() { checkpoint } else { compose::dated(checkpoint, &stamping.stamp) };
        let text = checkpoint.stamped(&stamping.stamp).text;
        let latest_copy = self.workspace.latest_copy_of(file);
        let encoding = self.workspace.read(&file.location).map(|(_, encoding)| encoding).unwrap_or_default();
        let mut written = self.store(&file.location, file.location.bound(), &stored, text, encoding)?;
        written.warnings.extend(self.record_uncommitted(&stamping, &written.file));
        self.note_save();
        if let Some(copy) = latest_copy
            && let Err(error) =
                self.workspace.write_pointer(file.location.bound(), &copy, written.file.checkpoint.text.as_bytes())
        {
            written.warnings.push(error.to_string());
        }
        if file.format().is_kept_in_handoffs()
            && file.location.is_detached()
            && let Err(error) = self.point_terminal_to(file.path())
        {
            written.warnings.push(error.to_string());
        }
        Ok(written)
    }

    /// Keeps the text that a checkpoint has now as a version, so that `restore` can bring it back.
    pub fn keep_text(&self, file: &File) -> Result<()> {
        let bytes = std::fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?;
        self.workspace.keep_version(file.path(), &bytes)?;
        self.workspace.note_written(file.path(), project_identity(&self.root));
        Ok(())
    }

    /// Does for a file that an agent has just written all that a save would, but leaves the file alone.
    pub fn adopt(&self, file: &File) -> Result<()> {
        self.keep_text(file)?;
        // An edit to history does not make it current, and another project's state is not known here.
        if self.workspace.has_successor(file) || file.is_archived() || !file.knows_project {
            return Ok(());
        }
        let own = Project { root: file.root.clone(), ..self.clone() };
        let stamping = own.stamping(file.location.is_detached());
        self.workspace.keep_stamp(file, &stamping.stamp)?;
        own.note_save();
        own.record_uncommitted(&stamping, file).map_or(Ok(()), |problem| Err(Error::Refused(problem)))
    }

    fn parse_written(&self, location: &Location, text: String) -> Result<File> {
        let file = self.workspace.parse(location, text, &mut Parser::default());
        file.ok_or_else(|| Error::file("write", &location.path, "it would not be a checkpoint"))
    }

    pub(in crate::handoff) fn store(
        &self,
        location: &Location,
        bound: &Path,
        stored: &Stored,
        text: String,
        encoding: Encoding,
    ) -> Result<Written> {
        let bytes = encoding.encode(&text).map_err(|cause| Error::file("write", &location.path, cause))?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Error::file(
                "write",
                &location.path,
                "it would be over the limit of 4 MiB, and could not be read back",
            ));
        }
        let file = self.parse_written(location, text)?;
        let is_new_and_private = stored.bytes().is_none() && file.format().is_personal;
        let exposed = if is_new_and_private { self.workspace.exclude_from_git(&location.path).err() } else { None };
        let replaced = self.workspace.write(bound, &location.path, stored, &bytes)?;
        self.workspace.unmark_discarded(&location.path);
        self.workspace.note_written(&location.path, project_identity(&self.root));
        Ok(Written {
            file,
            backup: replaced.backup,
            warnings: exposed.iter().map(Error::to_string).chain(replaced.warning).collect(),
        })
    }
}

/// A warning for each option that the format has no place for.
fn unused_options(writing: &Writing, storage: &Storage) -> Vec<String> {
    let options = [
        ("topic", &writing.topic, storage.uses("{topic}")),
        ("agent", &writing.agent, storage.uses("{agent}")),
        ("status", &writing.status, storage.uses("{status}")),
        ("duration", &writing.duration, storage.uses("{duration}")),
        ("project", &writing.project, storage.base == Base::Handoffs),
    ];
    let mut warnings = Vec::new();
    for (name, value, is_used) in options {
        if !is_used
            && !writing.is_copy
            && let Some(value) = value
        {
            warnings.push(format!("this format has no place for the {name} `{value}`"));
        }
    }
    warnings
}
