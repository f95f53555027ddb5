//! `migrate`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::diff::diff;
use super::request::warnings;
use crate::checkpoint::Schema;
use crate::handoff::{Committed, Project, migrate_memory, rewrite};
use crate::rules::Trigger;
use crate::syntax::Parser;
use crate::text::{Edit, apply_edits};
use crate::workspace::{Cause, Error, File, Result, refuse_invalid, serialize};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MigrateRequest {
    /// Absolute. By default, this workspace's `.checkpoint`.
    pub path: Option<PathBuf>,
    pub force: bool,
    /// Show the change, and write nothing.
    pub diff: bool,
}

#[derive(Serialize)]
pub struct Migrated {
    /// The file that holds the result.
    #[serde(serialize_with = "serialize::path")]
    pub path: PathBuf,
    /// False if it was migrated already.
    pub changed: bool,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub diff: Option<String>,
    pub warnings: Vec<String>,
}

impl Migrated {
    /// `change` is the text before and after.
    fn new(project: &Project, request: &MigrateRequest, path: &Path, change: Option<(&str, &str)>) -> Self {
        let diff = match change {
            Some((old, new)) if request.diff => Some(diff(&project.workspace.environment.display(path), old, new)),
            _ => None,
        };
        Self { path: path.to_owned(), changed: change.is_some(), backup: None, diff, warnings: warnings(project, &[]) }
    }
}

pub fn migrate(project: &Project, request: &MigrateRequest) -> Result<Migrated> {
    let mut path = request.path.clone().unwrap_or_else(|| project.root.clone());
    if path.is_dir() && !path.ends_with(".checkpoint") {
        path.push(".checkpoint");
    }
    if path.ends_with(".ai/MEMORY.md")
        && let Some(root) = path.ancestors().nth(2)
    {
        let project = &Project { root: root.to_owned(), ..project.clone() };
        let Some(Committed { file: Some(file), backup, .. }) = migrate_memory(project, &path, request.diff)? else {
            return Ok(Migrated::new(project, request, &path, None));
        };
        return Ok(Migrated {
            backup,
            ..Migrated::new(project, request, file.path(), Some(("", &file.checkpoint.text)))
        });
    }
    let file = open(project, &path)?;
    let (mut migrated, edit) = migrate_text(project, request, &file)?;
    if let Some(edit) = edit {
        let replaced = rewrite(project, &file, &apply_edits(&file.checkpoint.text, &[edit]), Cause::Fixed)?;
        migrated.backup = replaced.backup;
        migrated.warnings.extend(replaced.warnings);
    }
    Ok(migrated)
}

/// Writes nothing, but gives the edit that is to be made. An editor can apply it, so that it can be undone.
pub fn migrate_text(project: &Project, request: &MigrateRequest, file: &File) -> Result<(Migrated, Option<Edit>)> {
    match file.checkpoint.schema {
        _ if !file.format().has_old_schema => return Err(not_migratable(file.path())),
        Schema::Unknown if !request.force => return Err(Error::UnknownSchema(file.path().to_owned())),
        Schema::Blank => return Err(Error::file("migrate", file.path(), "it is empty")),
        Schema::Current => return Ok((Migrated::new(project, request, file.path(), None), None)),
        Schema::Old | Schema::Unknown => refuse_invalid("migrate", file.path(), file.encoding)?,
    }
    let edit = project.linter(&project.git_facts(file), Trigger::Named).migration(file);
    let (old, new) = (&file.checkpoint.text, apply_edits(&file.checkpoint.text, edit.as_slice()));
    Ok((Migrated::new(project, request, file.path(), Some((old, &new))), if request.diff { None } else { edit }))
}

fn not_migratable(path: &Path) -> Error {
    Error::file("migrate", path, "only a .checkpoint or .ai/MEMORY.md can be migrated")
}

fn open(project: &Project, path: &Path) -> Result<File> {
    let workspace = project.workspace;
    let config = workspace.config(path.parent().unwrap_or(&project.root))?;
    let mut location = workspace.locate(path);
    // A copy under another name may be migrated too, if it shows the old schema.
    let is_copy = !location.may_be_checkpoint();
    if is_copy {
        location = workspace.locate_as(path, config.format("session")?);
    }
    match workspace.open(&location, &mut Parser::default())? {
        Some(file) if !is_copy || file.checkpoint.schema != Schema::Unknown => Ok(file),
        _ => Err(not_migratable(path)),
    }
}
