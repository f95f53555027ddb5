//! Migrate, and the fixes that need a command.

use std::path::Path;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::WorkspaceEdit;

use super::{Arguments, Command};
use crate::app::{self, MigrateRequest, Migrated};
use crate::handoff::Dialogue;
use crate::report;
use crate::workspace::{Cause, Error, Result, absolute};

impl Command<'_> {
    pub(super) fn can_offer(&self) -> bool {
        self.shows && self.editor.can_ask()
    }

    /// Tells whether the user has had it migrated.
    pub(super) fn offer_migration(&self, path: &Path) -> Result<bool> {
        let question = format!("{} is in the old schema. Migrating keeps all of its text.", self.display(path));
        let answer = self.editor.choose(&question, &["Migrate".to_owned(), "Open".to_owned()]);
        if answer == Some(0) {
            let migrated = self.migrate_file(path, MigrateRequest::default())?;
            self.show_migrated(&migrated);
        }
        if answer.is_some() {
            self.editor.open(path);
        }
        Ok(answer == Some(0))
    }

    pub(super) fn migrate(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys): (MigrateRequest, _) = arguments.into_request()?;
        let path = match (&request.path, &self.path) {
            (Some(named), _) => absolute(&self.project.root, named),
            (None, Some(active)) if active.ends_with(".checkpoint") || active.ends_with(".ai/MEMORY.md") => {
                active.clone()
            }
            (None, _) => self.project.root.join(".checkpoint"),
        };
        let mut migrated = self.migrate_file(&path, request)?;
        migrated.warnings.extend(unknown_keys);
        match &migrated.diff {
            Some(diff) => self.show("migration.diff", diff, "Nothing would change", &migrated.warnings)?,
            None => self.show_migrated(&migrated),
        }
        Ok(report::json::of(&migrated))
    }

    fn show_migrated(&self, migrated: &Migrated) {
        let when = if migrated.changed { "now" } else { "already" };
        self.report(
            &format!("{} is {when} migrated", self.display(&migrated.path)),
            migrated.backup.as_deref(),
            &migrated.warnings,
        );
    }

    fn migrate_file(&self, path: &Path, request: MigrateRequest) -> Result<Migrated> {
        let request = MigrateRequest { path: Some(path.to_owned()), ..request };
        let migrated = match self.open_snapshot(path) {
            // In an open document it is one edit, which can be undone. So is a reload, which reformats nothing.
            Some(open)
                if (self.editor.traits.applies_edits && !self.editor.traits.reloads_files)
                    || self.refuse_unsaved(path).is_err() =>
            {
                let (mut migrated, edit) = app::migrate_text(&self.project, &request, &open.file)?;
                if let Some(edit) = edit {
                    migrated.backup = Some(self.project.workspace.keep_version(
                        path,
                        open.file.checkpoint.text.as_bytes(),
                        Cause::Edited,
                    )?);
                    self.project.workspace.store(&self.project.root)?.note_write(path)?;
                    if !self.edit(&open, edit) {
                        return Err(Error::file(
                            "migrate",
                            path,
                            "the editor did not apply the change; save the file and try again",
                        ));
                    }
                }
                migrated
            }
            _ => app::migrate(&self.project, &request)?,
        };
        self.state.refresh();
        Ok(migrated)
    }

    pub(super) fn fix(&self, mut arguments: Arguments) -> Result<Value> {
        let file = self.file.as_ref().ok_or_else(|| Error::Refused("`uri` must name a checkpoint".into()))?;
        // For a client that takes actions only as commands.
        if let Some(edit) = arguments.take::<WorkspaceEdit>("edit")? {
            let version = self.open_snapshot(file.path()).map(|open| open.version);
            if version != arguments.take("version")? {
                return Err(Error::file("fix", file.path(), "it has changed since the fix was offered"));
            }
            return Ok(report::json::of(&json!({ "changed": self.editor.apply(edit), "backup": null })));
        }
        let fixed = app::fix(&self.project, file, &arguments.take::<String>("rule")?.unwrap_or_default())?;
        self.editor.warn(&fixed.warnings);
        self.state.refresh();
        Ok(report::json::of(&fixed))
    }
}
