//! The `RESUMED` successor, with which a chain records that its work was taken up.

use std::path::PathBuf;

use super::{Body, Content, ContentSection, Project, Writing, extract};
use crate::checkpoint::Checkpoint;
use crate::formats::{FieldKind, Role};
use crate::syntax::name_key;
use crate::workspace::{Error, File, Result};

const REPEATED: [Role; 7] =
    [Role::Goal, Role::State, Role::Plans, Role::Blocked, Role::Decisions, Role::Files, Role::Next];

fn repeated(checkpoint: &Checkpoint) -> Vec<ContentSection> {
    let sections = extract(checkpoint).sections;
    let of_role = |role: Role| {
        let section = sections.iter().find(|section| section.role == Some(role))?;
        Some(ContentSection::of_role(role, section.body.clone()))
    };
    REPEATED.into_iter().filter_map(of_role).collect()
}

impl Project<'_> {
    /// Saves nothing if the newest file is such an unchanged copy already.
    pub fn record_resumption(&self, file: &File) -> Result<Option<PathBuf>> {
        let Some(history) = self.workspace.history_of(file) else {
            return Err(Error::file("record", file.path(), "it is not part of a history"));
        };
        let mut sections = repeated(&file.checkpoint);
        if let Some(newest) = history.newest()
            && let Some(newest) =
                &*self.workspace.read_cached(&history.folder, &history.folder.join(&newest.name), file.format())
            && newest.value_of(FieldKind::Status(&[])).is_some_and(|status| name_key(&status) == "resumed")
            && repeated(newest) == sections
            && newest.entries(Role::Done).is_empty()
        {
            return Ok(None);
        }
        if sections.iter().all(|section| section.role != Some(Role::Files)) {
            sections.push(ContentSection::of_role(Role::Files, Body::Markdown("None".to_owned())));
        }
        let topic = file.checkpoint.value_of(FieldKind::Slug).unwrap_or_else(|| file.name.slug.clone());
        let mut inherited = self.inherited_stamping(file);
        inherited.stamp.time = self.now;
        let writing = Writing {
            inherited: Some(inherited),
            content: Content { goal: file.checkpoint.goal().map(|(goal, _)| goal), sections, ..Content::default() },
            topic: topic.contains(char::is_alphanumeric).then(|| topic.replace(['/', '\\', '.'], "-")),
            status: Some("RESUMED".to_owned()),
            ..Writing::default()
        };
        Ok(self.write(file.format(), &writing)?.map(|written| written.file.path().to_owned()))
    }
}
