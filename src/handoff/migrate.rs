//! `migrate`, on a file on disk.

use std::path::{Path, PathBuf};

use super::Project;
use crate::checkpoint::Schema;
use crate::formats::Convention;
use crate::rules;
use crate::syntax::Parser;
use crate::text::{Edit, apply_edits};
use crate::workspace::{Error, File, Result};

pub struct Migrated {
    /// The file that holds the result.
    pub path: PathBuf,
    /// The text before and after; nothing if it was migrated already.
    pub change: Option<(String, String)>,
    pub backup: Option<PathBuf>,
}

impl Project<'_> {
    /// The edit that migrates `file`; nothing if it needs none.
    pub fn migration(&self, file: &File, force: bool) -> Result<Option<Edit>> {
        match file.checkpoint.schema {
            _ if !file.format().is(Convention::Session) => {
                Err(Error::file("migrate", file.path(), "only a .checkpoint or .ai/MEMORY.md can be migrated"))
            }
            Schema::Unknown if !force => Err(Error::file(
                "migrate",
                file.path(),
                "it is in no known schema, and may be another program's; pass --force to move its text into Notes",
            )),
            Schema::Blank => Err(Error::file("migrate", file.path(), "it is empty")),
            _ => Ok(rules::migration(self.workspace, file, self.now)),
        }
    }

    /// By default, this workspace's `.checkpoint`.
    pub fn migrate(&self, path: Option<&Path>, force: bool, is_preview: bool) -> Result<Migrated> {
        let path = path.map_or_else(
            || self.root.join(".checkpoint"),
            |path| {
                if path.is_dir() && !path.ends_with(".checkpoint") { path.join(".checkpoint") } else { path.to_owned() }
            },
        );
        if let Some(root) = path.ancestors().nth(2).filter(|_| path.ends_with(".ai/MEMORY.md")) {
            return Project { root: root.to_owned(), folder: self.folder.clone(), ..*self }
                .migrate_memory(&path, is_preview);
        }
        let location = self.workspace.locate(&path);
        self.workspace.config(location.path.parent().unwrap_or(&self.root))?;
        // A copy under another name may be migrated too, if it shows the old schema.
        let is_copy = !location.may_be_checkpoint();
        let location =
            if is_copy { self.workspace.locate_as(&path, location.config().format("session")?) } else { location };
        let file = self
            .workspace
            .open(&location, &mut Parser::default())?
            .filter(|file| !is_copy || file.checkpoint.schema != Schema::Unknown);
        let file =
            file.ok_or_else(|| Error::file("migrate", &path, "only a .checkpoint or .ai/MEMORY.md can be migrated"))?;
        let new = self.migration(&file, force)?.map(|edit| apply_edits(&file.checkpoint.text, &[edit]));
        let backup = new
            .as_ref()
            .filter(|_| !is_preview)
            .map(|new| self.workspace.rewrite(&file, new))
            .transpose()?
            .and_then(|replaced| replaced.backup);
        Ok(Migrated { path, change: new.map(|new| (file.checkpoint.text, new)), backup })
    }
}
