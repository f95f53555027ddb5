//! The commands that tell.

use serde_json::{Value, json};

use super::{Arguments, Command};
use crate::app::{self, RecoverRequest, SearchRequest};
use crate::lsp::editor::REMEDIES;
use crate::report;
use crate::text::printable;
use crate::workspace::{Error, Result};

impl Command<'_> {
    pub(super) fn list(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys) = arguments.into_request()?;
        let mut result = app::list(&self.project, &request)?;
        result.warnings.extend(unknown_keys);
        self.show(
            "checkpoints.txt",
            &report::list_table(&result.checkpoints, self.project.now),
            "No checkpoints found",
            &result.warnings,
        )?;
        Ok(report::json::of(&result))
    }

    pub(super) fn search(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys): (SearchRequest, _) = arguments.into_request()?;
        if request.text.is_empty() {
            return Err(Error::Refused("give the `text` to search for".into()));
        }
        let mut result = app::search(&self.project, &request)?;
        result.warnings.extend(unknown_keys);
        let mut text = report::match_lines(&result.matches, &self.project.workspace.environment);
        if !text.is_empty() {
            text.insert_str(0, &format!("Lines with \"{}\":\n", printable(&request.text)));
        }
        self.show("search.txt", &text, &REMEDIES.no_matches(result.notes_skipped), &result.warnings)?;
        Ok(report::json::of(&result))
    }

    /// Its text is only in the answer, since a document for an editor to open would be a copy of the conversation.
    pub(super) fn recover(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys): (RecoverRequest, _) = arguments.into_request()?;
        if request.save
            && let Some(path) = self.unsaved().paths().into_iter().next()
        {
            return Err(Error::UnsavedEdits(path));
        }
        let mut recovery = app::recover(&self.project, &request)?;
        recovery.warnings.extend(unknown_keys);
        if let Some(path) = &recovery.path {
            self.state.refresh();
            self.show_new_file("Recovered into", path, None, &[]);
        }
        if self.shows {
            self.editor.warn(&recovery.warnings);
        }
        let mut answer = report::json::of(&recovery);
        let text = report::recovery_text(&recovery, self.project.now);
        answer.as_object_mut().map(|members| members.insert("text".to_owned(), text.into()));
        Ok(answer)
    }

    pub(super) fn current(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys) = arguments.into_request()?;
        let mut current = app::current(&self.project, &request)?;
        current.warnings.extend(unknown_keys);
        Ok(report::json::of(&current))
    }

    /// Lets a client know whether a document is a checkpoint, before it writes the buffer for a command.
    pub(super) fn identify(&self) -> Value {
        let checkpoint = self.file.as_ref().map(|file| self.project.entry_of(file));
        let changed_on_disk = self.path.as_ref().is_some_and(|path| self.unsaved().conflicting.contains(path));
        let was_one = checkpoint.is_none() && self.active_path().is_some();
        report::json::of(&json!({ "checkpoint": checkpoint, "changed_on_disk": changed_on_disk, "was_one": was_one }))
    }

    pub(super) fn formats(&self) -> Result<Value> {
        Ok(report::json::of(&app::formats(&self.project)?))
    }

    pub(super) fn baseline_text(&self, arguments: Arguments) -> Result<Value> {
        Ok(report::json::of(&app::baseline_text(&self.project, &arguments.into_request()?.0)?))
    }
}
