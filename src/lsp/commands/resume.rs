//! Resume, and what can be done on its page.

use std::path::Path;

use serde_json::{Value, json};

use super::{Arguments, Command};
use crate::app::{self, EndStepRequest, ResumeRequest, Resumption, Status};
use crate::checkpoint::Schema;
use crate::handoff::{StepEnding, rewrite};
use crate::lsp::editor::REMEDIES;
use crate::report::{self, View};
use crate::syntax::Parser;
use crate::text::{Edit, shorten};
use crate::workspace::{Cause, Error, Result, file_name};

/// What is about to be resumed, in a line.
fn subject(resumption: &Resumption) -> String {
    let name = resumption.path.as_deref().map_or("", file_name);
    let goal = resumption.summary.goal.as_deref().unwrap_or("no goal");
    format!("{name}: {goal} Changed since: {}.", report::drift_line(&resumption.drift))
}

fn gist(resumption: &Resumption) -> String {
    let step = resumption.summary.step_names.first().map(|step| format!(" · Next: {step}")).unwrap_or_default();
    format!("Goal: {}{step}", resumption.summary.goal.as_deref().unwrap_or("none is written"))
}

impl Command<'_> {
    pub(super) fn resume(&mut self, mut arguments: Arguments) -> Result<Value> {
        let wants_page = arguments.take("page")?.unwrap_or(false);
        let (mut request, unknown_keys): (ResumeRequest, _) = arguments.into_request()?;
        self.editor.traits.answers_questions &= request.decision.is_none();
        if let Some(file) = &self.file
            && file.path().exists()
            && request.format.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(&file.format().id))
        {
            request.name.get_or_insert_with(|| file.path().display().to_string());
        }
        let present = |resumption: &Resumption| self.editor.set_subject(subject(resumption));
        let mut resumption = app::resume(&self.project, &request, &self.editor, &present)?;
        REMEDIES.add_to(&mut resumption);
        resumption.warnings.extend(unknown_keys);
        if request.name.is_some() && (wants_page || self.shows) {
            app::place_among_others(&self.project, &mut resumption);
        }

        let mut answer = report::json::of(&resumption);
        match (resumption.status, &resumption.file) {
            (Status::Resume | Status::Ignore, Some(file)) if wants_page || self.shows => {
                let page = report::resume_page(&self.project, &resumption, file, wants_page);
                let markdown = report::page_markdown(&page);
                if self.shows && resumption.status == Status::Resume && !self.editor.is_cancelled() {
                    self.show_document("resume-page.md", &markdown, &gist(&resumption))?;
                }
                if wants_page && let Some(members) = answer.as_object_mut() {
                    members.extend([("page".to_owned(), json!(page)), ("markdown".to_owned(), json!(markdown))]);
                }
            }
            (Status::Resume | Status::Ignore, _) => {}
            (Status::DeprecatedSchema, Some(file)) if file.checkpoint.schema == Schema::Old && self.can_offer() => {
                self.offer_migration(file.path())?;
            }
            (status, _) => {
                let view = View::new(&self.project, &request, &REMEDIES);
                let mut text = report::decision_text(&resumption, &view);
                if status != Status::Discard {
                    text.insert_str(0, &report::resumption_text(&resumption, &view));
                }
                self.show("resume.txt", &text, "There is no checkpoint to resume", &resumption.warnings)?;
            }
        }
        Ok(answer)
    }

    pub(super) fn end_step(&self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys): (EndStepRequest, _) = arguments.into_request()?;
        let shown = self.file.as_ref().ok_or_else(|| Error::Refused("`uri` must name a checkpoint".into()))?;
        let (path, mut backup) = (shown.path(), None);
        if let Some(open) = self.open_snapshot(path).filter(|_| self.refuse_unsaved(path).is_err()) {
            let text = app::end_step(&self.project, &open.file, &request)?;
            if !self.edit(&open, Edit::between(&open.file.checkpoint.text, &text)) {
                return Err(Error::UnsavedEdits(path.to_owned()));
            }
        } else {
            let stored = self.project.open(&shown.location, &mut Parser::default())?;
            let stored = stored.ok_or_else(|| Error::NotACheckpoint(path.to_owned()))?;
            backup = rewrite(&self.project, &stored, &app::end_step(&self.project, &stored, &request)?, Cause::Saved)?
                .backup;
        }
        self.state.refresh();
        let verb = if request.ending == StepEnding::Done { "Done" } else { "Dropped" };
        self.report(&format!("{verb}: {}", shorten(&request.step, 100)), backup.as_deref(), &unknown_keys);
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Ok(report::json::of(
            &json!({ "path": text(path), "backup": backup.as_deref().map(text), "warnings": unknown_keys }),
        ))
    }
}
