//! Close, Convert and Restore. Each is about the checkpoint that `uri` names, or else the current one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Arguments, Command};
use crate::app::{self, CloseRequest, ConvertRequest, CurrentRequest, CurrentStatus, RestoreRequest};
use crate::handoff::Project;
use crate::lsp::editor::Undo;
use crate::report;
use crate::workspace::{Error, Result, Workspace, absolute};

impl Command<'_> {
    fn path_to(&self, action: &str, name: Option<String>, format: Option<String>) -> Result<PathBuf> {
        let name = name.or(self.active_path().map(|path| path.display().to_string()));
        let found = app::current(&self.project, &CurrentRequest { name, format })?;
        match found.path {
            Some(path) if found.status != CurrentStatus::Ambiguous => self.refuse_unsaved(&path).map(|()| path),
            _ => {
                let reason = found.reason.as_deref().unwrap_or("there is no current checkpoint");
                Err(Error::Refused(format!("{reason}; open the one to {action}")))
            }
        }
    }

    pub(super) fn close(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (CloseRequest, _) = arguments.into_request()?;
        let path = self.path_to("close", request.name.clone(), request.format.clone())?;
        if self.file.is_some() {
            request.name.get_or_insert_with(|| path.display().to_string());
        }
        let mut closed = app::close(&self.project, &request)?;
        closed.warnings.extend(unknown_keys);
        self.state.refresh();
        if self.shows {
            let shown = self.display(&path);
            let done = if closed.changed { format!("Closed {shown}") } else { format!("{shown} is closed already") };
            let next =
                closed.current.as_deref().map(|next| format!(". The current checkpoint is now {}", self.display(next)));
            let text = done + &next.unwrap_or_default();
            if self.editor.has_buttons() {
                let open = closed.current.as_deref().map(|next| ("Open", next));
                self.editor.tell_with_files(&text, open.as_slice(), closed.changed.then(|| self.reopening(&path)));
            } else {
                self.editor
                    .tell(&format!("{text}{}", if closed.changed { ". To undo it, restore that file" } else { "" }));
            }
            self.editor.warn(&closed.warnings);
        }
        Ok(report::json::of(&closed))
    }

    /// It may be wanted much later, so it takes back only the closing, and only if that is still the last write.
    fn reopening(&self, path: &Path) -> Undo {
        let (environment, evidence) = (self.project.workspace.environment.clone(), self.state.evidence());
        let (root, path, shown, clock) =
            (self.project.root.clone(), path.to_owned(), self.display(path), self.state.clock);
        let closed = std::fs::read(&path).ok();
        Box::new(move || {
            if std::fs::read(&path).ok() != closed {
                return format!("{shown} has changed since it was closed, and was left as it is");
            }
            let workspace = Workspace::new(environment, crate::rules::rule_ids()).forgiving_config();
            let request = RestoreRequest { path: Some(path), ..RestoreRequest::default() };
            match app::restore(&Project::at(&workspace, &evidence, &root, clock()), &request) {
                Ok(_) => format!("{shown} is open again"),
                Err(error) => error.to_string(),
            }
        })
    }

    pub(super) fn convert(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (ConvertRequest, _) = arguments.into_request()?;
        if request.to.is_empty() {
            return Err(Error::Refused("name the format to convert `to`".into()));
        }
        if request.path == Path::new("") {
            request.path = self.path_to("convert", None, None)?;
        }
        request.path = absolute(&self.project.root, &request.path);
        self.refuse_unsaved(&request.path)?;
        request.unsaved = self.unsaved().paths();
        let mut converted = app::convert(&self.project, &request)?;
        converted.warnings.extend(unknown_keys);
        self.state.refresh();
        match &converted.diff {
            Some(diff) => self.show("conversion.diff", diff, "Nothing would change", &converted.warnings)?,
            None => {
                self.show_new_file("Converted to", &converted.path, converted.backup.as_deref(), &converted.warnings);
                self.tell_of_set_aside(converted.set_aside.as_ref());
            }
        }
        Ok(report::json::of(&converted))
    }

    pub(super) fn restore(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (RestoreRequest, _) = arguments.into_request()?;
        request.path = request.path.map(|path| absolute(&self.project.root, &path)).or(self.active_path());
        if request.path.is_none() {
            request.path = app::current(&self.project, &CurrentRequest::default())?.path;
        }
        let listing = RestoreRequest { path: request.path.clone(), to: None, list: true };
        let mut result = app::restore(&self.project, &listing)?;
        if !request.list
            && let Some(path) = &result.path
        {
            self.refuse_unsaved(path)?;
            result = app::restore(&self.project, &request)?;
            self.state.refresh();
        }
        result.warnings.extend(unknown_keys);
        match (&result.path, result.restored) {
            (Some(path), Some(number)) => self.show_new_file(
                &format!("Restored version {number} of"),
                path,
                result.backup.as_deref(),
                &result.warnings,
            ),
            (Some(path), None) if result.deleted => self.report(
                &format!("Deleted {}, which the last write had made", self.display(path)),
                result.backup.as_deref(),
                &result.warnings,
            ),
            _ if request.list || result.versions.is_empty() => self.show(
                "versions.txt",
                &report::version_table(&result.versions),
                "No version is kept",
                &result.warnings,
            )?,
            _ => self.report("Every version that is kept is the same as the file", None, &result.warnings),
        }
        Ok(report::json::of(&result))
    }
}
