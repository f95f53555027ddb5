//! Turns `.ai/MEMORY.md` into the first checkpoint of a history.

use std::path::Path;

use chrono::{TimeDelta, TimeZone};

use super::content::Parts;
use super::{Project, Written, saving};
use crate::checkpoint::Checkpoint;
use crate::checkpoint::migration::as_body;
use crate::formats::{self, FieldKind, Role};
use crate::syntax::Parser;
use crate::text::{Encoding, with_line_ending};
use crate::workspace::{Error, Location, Result, modified};

const SLUG: &str = "migrated-memory";

impl Project<'_> {
    /// Where the checkpoint would go, and its text; `None` if the history has this text already.
    fn memory_as_checkpoint(&self, memory: &Path) -> Result<Option<(Location, String)>> {
        let (format, folder) = self.chain()?;
        let text = with_line_ending(self.workspace.read_within(&self.root, memory)?.0.trim_end(), "\n");
        if text.trim().is_empty() {
            return Err(Error::file("migrate", memory, "it is empty"));
        }
        let history = self.workspace.history(&self.root, &folder, &format);
        let holds_it = |name: &str| {
            self.workspace
                .read_within(&self.root, &history.folder.join(name))
                .is_ok_and(|(other, _)| with_line_ending(other.trim_end(), "\n").ends_with(&text))
        };
        if history.members.iter().any(|member| member.name.contains(SLUG) && holds_it(&member.name)) {
            return Ok(None);
        }
        let written = modified(memory).unwrap_or(self.now).min(self.now);
        let oldest = history.members.iter().filter_map(|member| member.time).min();
        let time = oldest
            .and_then(|oldest| written.timezone().from_local_datetime(&(oldest - TimeDelta::minutes(1))).earliest())
            .map_or(written, |before| before.min(written));
        let path = saving::unused_path(saving::storage_of(&format)?, &folder, SLUG, time);
        let location = self.workspace.locate_as(&path, format.clone());

        let source = Checkpoint::read(text.as_str(), &formats::free_form());
        let mut parts = Parts::default();
        parts.add_role(
            &format,
            Role::Goal,
            "Migrated from MEMORY.md, whose whole text is under Previous Context.".to_owned(),
            false,
        );
        // With a history after it, its next steps are long past.
        for section in source.sections_of(Role::Next).into_iter().take(usize::from(history.members.is_empty())) {
            parts.add_role(&format, Role::Next, as_body(source.raw(source.written_body(section))), false);
        }
        parts.sections.retain(|part| part.pieces.iter().any(|(_, text)| !text.is_empty()));
        let times = [("date", FieldKind::Updated), ("time", FieldKind::Time)]
            .map(|(name, kind)| (name, format.time_value(kind, time).unwrap_or_default()));
        let others = [
            ("agent", "unknown"),
            ("feature", SLUG),
            ("status", "MIGRATED"),
            ("checkpoint", location.file_name()),
            ("previous", "none"),
        ]
        .map(|(name, value)| (name, value.to_owned()));
        let head = saving::with_parts(
            saving::with_fields(
                saving::blank(&format, &[("title", "migrated memory")], false),
                times.into_iter().chain(others),
            ),
            &parts,
        );
        Ok(Some((location, format!("{}\n## Previous Context (Iteration)\n\n{text}\n", head.text))))
    }

    /// `None` if it was migrated already. The original stays where it is.
    pub fn migrate_memory(&self, memory: &Path, is_preview: bool) -> Result<Option<Written>> {
        self.workspace.read_within(&self.root, memory)?;
        let (format, folder) = self.chain()?;
        let _lock = if is_preview { None } else { Some(self.workspace.lock(&self.root, &folder)?) };
        let Some((location, text)) = self.memory_as_checkpoint(memory)? else { return Ok(None) };
        if is_preview {
            let file = self.workspace.parse(&location, text, &mut Parser::default());
            return Ok(file.map(|file| Written { file, backup: None, warnings: Vec::new() }));
        }
        let mut written = self.store(
            &location,
            &self.root,
            &self.workspace.stored(&self.root, &location.path)?,
            text,
            Encoding::default(),
        )?;
        let history = self.workspace.history(&self.root, &folder, &format);
        if history.members.len() == 1 {
            written.backup = self.workspace.point_latest(&history, location.file_name())?;
        }
        Ok(Some(written))
    }
}
