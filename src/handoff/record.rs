//! The `RESUMED` successor, with which a chain records that its work was taken up.

use std::path::PathBuf;
use std::sync::Arc;

use super::saving::{self, Start, Target, Writing};
use super::{Project, topic_of};
use crate::formats::{FieldKind, Role};
use crate::syntax::name_key;
use crate::text::Edit;
use crate::workspace::{File, Result};

/// It repeats all but what was done. Saves nothing if the newest file is such a record already.
pub fn record_resumption(project: &Project, file: &File) -> Result<Option<PathBuf>> {
    let (checkpoint, format) = (&file.checkpoint, file.format());
    let is_record = checkpoint.value_of(FieldKind::Status(&[])).is_some_and(|status| name_key(&status) == "resumed");
    let is_newest =
        project.workspace.history_of(file).is_some_and(|history| history.is_newest(file.location.file_name()));
    if is_record && is_newest && checkpoint.entries(Role::Done).is_empty() {
        return Ok(None);
    }
    let mut inherited = project.inherited_stamping(file);
    inherited.stamp.time = project.now;
    let writing = Writing { inherited: Some(inherited), status: Some("RESUMED".to_owned()), ..Writing::default() };
    let done = checkpoint.sections_of(Role::Done).into_iter();
    let text =
        checkpoint.edited(&done.map(|section| checkpoint.replace_body(section, "None")).collect::<Vec<Edit>>()).text;
    let slug = topic_of(project, file).unwrap_or_else(|| "resumed".to_owned());
    let written = saving::write(project, &writing, || {
        let folders = (file.folder().to_owned(), file.location.bound().to_owned());
        Ok(Target {
            destination: saving::named_file(project, format, folders, (&slug, project.now), |_| false)?,
            format: Arc::clone(format),
            slug: slug.clone(),
            topic: Some(slug.clone()),
            follows: None,
            start: Start::After(file.with_text(text.clone())),
            warnings: Vec::new(),
        })
    })?;
    Ok(Some(written.file.path().to_owned()))
}
