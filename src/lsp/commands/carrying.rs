//! Push and Pull.

use serde_json::Value;

use super::{Arguments, Command};
use crate::app::{self, Carried, CarryStatus, PullRequest, PushRequest};
use crate::handoff::Dialogue;
use crate::report;
use crate::text::count;
use crate::workspace::{Error, Result};

impl Command<'_> {
    fn refuse_to_carry(&self, key: &str, place: &str) -> Result<()> {
        match self.unsaved().paths().into_iter().next() {
            _ if place.is_empty() => Err(Error::Refused(format!("name the `{key}`, such as origin"))),
            Some(path) => Err(Error::UnsavedEdits(path)),
            None => Ok(()),
        }
    }

    pub(super) fn push(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (PushRequest, _) = arguments.into_request()?;
        self.refuse_to_carry("destination", &request.destination)?;
        request.name = request.name.or(self.file.as_ref().map(|file| file.path().display().to_string()));
        let agrees = |offer: &Carried| {
            let list = report::offer_text(offer, &request.destination, &self.project.workspace.environment);
            let question = format!(
                "Send {}, {} and {} to {}? Anyone who can read that can read them.",
                offer.topic.as_deref().unwrap_or_default(),
                count(offer.commits, "commit"),
                count(offer.files.len(), "uncommitted file"),
                request.destination
            );
            self.shows
                && self.editor.can_ask()
                && self.show("push.txt", &list, "", &offer.warnings).is_ok()
                && self.editor.confirm(&question, "Push")
        };
        let mut pushed = app::push(&self.project, &request, &agrees)?;
        pushed.warnings.extend(unknown_keys);
        self.report(
            &report::carried_line(&pushed, &request.destination),
            None,
            if request.yes { &pushed.warnings } else { &[] },
        );
        Ok(report::json::of(&pushed))
    }

    pub(super) fn pull(&self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (PullRequest, _) = arguments.into_request()?;
        self.refuse_to_carry("source", &request.source)?;
        let mut pulled = app::pull(&self.project, &request)?;
        if pulled.status == CarryStatus::Ambiguous
            && self.shows
            && self.editor.can_ask()
            && let Some(chosen) = self.editor.choose("Pull which task?", &pulled.candidates)
        {
            request.name = pulled.candidates.get(chosen).cloned();
            pulled = app::pull(&self.project, &request)?;
        }
        pulled.warnings.extend(unknown_keys);
        self.state.refresh();
        self.report(&report::carried_line(&pulled, &request.source), None, &pulled.warnings);
        self.tell_of_set_aside(pulled.set_aside.as_ref());
        Ok(report::json::of(&pulled))
    }
}
