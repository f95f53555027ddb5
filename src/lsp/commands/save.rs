//! Save, and New checkpoint.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Arguments, Command};
use crate::app::{self, BeginRequest, Decision, SaveOutcome, SaveRequest, Saved, Typed};
use crate::formats::Level;
use crate::handoff::{Dialogue, SetAside};
use crate::report;
use crate::text::{Edit, count, locked, shorten};
use crate::workspace::{Error, Result, absolute, refuse_invalid};

impl Command<'_> {
    pub(super) fn save(&mut self, mut arguments: Arguments) -> Result<Value> {
        let (workspace, root) = (self.project.workspace, &self.project.root);
        // As for Resume, such a word means "ask nothing". Any other text is a decision to record.
        self.editor.traits.answers_questions &= arguments.take_if_valid::<Decision>("decision").is_none();
        let from: Option<PathBuf> = arguments.take("from")?;
        let (mut request, unknown_keys): (SaveRequest, _) = arguments.into_request()?;
        if let Some(from) = from {
            let (text, encoding) = workspace.read_within(root, &absolute(root, &from))?;
            refuse_invalid("save", &from, encoding)?;
            request.markdown = Some(text);
        }
        if self.path.is_none() && workspace.folders().is_empty() && !request.has_content() {
            return Err(Error::Refused("no folder is open, so it is unclear where to save; open one first".into()));
        }

        let mut saved = match self.write(&mut request) {
            Err(Error::OldSchema(path)) if self.can_offer() => {
                if !self.offer_migration(&path)? {
                    return Err(Error::OldSchema(path));
                }
                Saved::to_update(path)
            }
            saved => saved?,
        };
        saved.warnings.extend(unknown_keys);
        if self.shows {
            self.show_saved(&saved, &request);
        }
        saved.failure.take().map_or_else(|| Ok(report::json::of(&saved)), Err)
    }

    fn write(&self, request: &mut SaveRequest) -> Result<Saved> {
        // Stopping servers may wait for the user, and no other save should wait for that.
        let _turn = request.stop_servers.is_none().then(|| locked(&self.state.saving));
        let unsaved = self.unsaved();
        request.unsaved = unsaved.paths();
        let typed = Typed { active: self.file.as_ref(), conflicting: &unsaved.conflicting };
        let saved = app::save_typed(&self.project, request, &typed, &self.editor)?;
        if let (SaveOutcome::Restamped { before, after }, Some(active), Some(document)) =
            (&saved.outcome, &self.file, &self.path)
        {
            locked(&self.state.documents).note_stamped(document, before, after);
            let open = locked(&self.state.documents).snapshot(document);
            // An unsaved buffer gets the stamp too. Any other is reloaded by its editor.
            if request.unsaved.contains(active.path())
                && let Some(open) = open.filter(|open| open.file.checkpoint.text == *before)
            {
                self.edit(&open, Edit::between(before, after));
            }
        }
        self.state.refresh();
        Ok(saved)
    }

    fn show_saved(&self, saved: &Saved, request: &SaveRequest) {
        let Some(path) = &saved.path else { return self.show_nothing_saved(saved) };
        let shown = self.display(path);
        match &saved.outcome {
            SaveOutcome::ToUpdate => return self.open_to_update(path),
            SaveOutcome::Written if !request.has_content() => self.editor.tell(&format!("Saved the new draft {shown}")),
            _ => {
                let errors = saved.findings.iter().filter(|finding| finding.level == Level::Error).count();
                let with = if errors > 0 { format!(", with {}", count(errors, "error")) } else { String::new() };
                let open = count(saved.next.len(), "open step");
                let removed = if saved.removed.is_empty() {
                    String::new()
                } else {
                    format!(". Taken out: {}", shorten(&saved.removed.join("; "), 200))
                };
                self.report(&format!("Saved {shown}{with}: {open}{removed}"), saved.backup.as_deref(), &[]);
            }
        }
        self.tell_of_set_aside(saved.set_aside.as_ref());
        self.editor.warn(&saved.warnings);
        self.editor.warn(&saved.servers.lines);
        if saved.outcome == SaveOutcome::Written {
            self.editor.open(path);
        }
    }

    fn open_to_update(&self, path: &Path) {
        let is_history = self.file.as_ref().is_some_and(|file| self.project.workspace.has_successor(file));
        let why = if is_history { "That checkpoint has a successor, so it was not written. " } else { "" };
        let verb = if self.editor.open(path) { "Update" } else { "Open and update" };
        self.editor.tell(&format!("{why}{verb} {}, then save again to stamp it", self.display(path)));
    }

    fn show_nothing_saved(&self, saved: &Saved) {
        let labels: Vec<String> = saved.candidates.iter().map(|entry| entry.label(self.project.now)).collect();
        if labels.is_empty() {
            self.editor.tell("Nothing was saved: no checkpoint is open for work. Begin one with New checkpoint");
        } else if !self.editor.can_ask() {
            self.editor.tell(&format!("Nothing was saved. Open the one to update: {}", labels.join("; ")));
        } else if let Some(chosen) =
            self.editor.choose("Update which checkpoint?", &labels).and_then(|index| saved.candidates.get(index))
        {
            self.open_to_update(&chosen.path);
        }
    }

    pub(super) fn begin(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (BeginRequest, _) = arguments.into_request()?;
        request.unsaved = self.unsaved().paths();
        let mut saved = app::begin(&self.project, &request)?;
        saved.warnings.extend(unknown_keys);
        self.state.refresh();
        if let Some(path) = &saved.path {
            self.show_new_file("Began", path, saved.backup.as_deref(), &saved.warnings);
            self.tell_of_set_aside(saved.set_aside.as_ref());
        }
        Ok(report::json::of(&saved))
    }

    pub(super) fn tell_of_set_aside(&self, task: Option<&SetAside>) {
        if let Some(task) = task.filter(|_| self.shows) {
            self.editor.tell(&report::set_aside_line(task));
        }
    }

    pub(super) fn show_new_file(&self, verb: &str, path: &Path, backup: Option<&Path>, warnings: &[String]) {
        if self.shows {
            self.editor.open(path);
            self.report(&format!("{verb} {}", self.display(path)), backup, warnings);
        }
    }
}
