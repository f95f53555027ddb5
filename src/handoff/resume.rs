//! `resume`: choose, summarise, and carry out the user's decision.

use std::path::PathBuf;

use chrono::TimeDelta;

use super::choice::Choice;
use super::{Content, Dialogue, Listed, Ports, Project, SaveRequest, ServerReport, Summary};
use crate::checkpoint::{Checkpoint, Schema};
use crate::formats::{Convention, FieldKind, Role};
use crate::syntax::date::age;
use crate::syntax::{Parser, name_key};
use crate::workspace::{Error, File, Result};

const STALE_AFTER: TimeDelta = TimeDelta::days(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Resume,
    Discard,
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Decided(Decision),
    Absent,
    DeprecatedSchema,
    Ambiguous,
    Stale,
}

#[derive(Clone, Debug, Default)]
pub struct ResumeRequest {
    pub name: Option<String>,
    pub message: Option<String>,
    pub format: Option<String>,
    pub yes: bool,
    /// Given, the user is not asked for one.
    pub decision: Option<Decision>,
    pub record: bool,
    pub start_servers: Option<Ports>,
}

pub struct Resumption {
    pub status: Status,
    pub file: Option<File>,
    pub reason: Option<String>,
    /// Absent until the file is accepted.
    pub summary: Option<Summary>,
    /// What there is to choose from, or else what there was besides.
    pub candidates: Vec<Listed>,
    pub message: Option<String>,
    pub recorded: Option<PathBuf>,
    pub servers: Option<ServerReport>,
}

impl Project<'_> {
    pub fn resume(&self, request: &ResumeRequest, dialogue: &dyn Dialogue) -> Result<Resumption> {
        let config = self.workspace.config(&self.root)?;
        // Only `.checkpoint` can be discarded, so that is what the decision is about.
        let implied = (request.decision == Some(Decision::Discard) && request.name.is_none()).then_some("session");
        let only = request.format.as_deref().or(implied).map(|id| config.format(id)).transpose()?;
        let message = request.message.clone().filter(|message| !message.trim().is_empty());
        let mut result = Resumption {
            status: Status::Absent,
            file: None,
            reason: None,
            summary: None,
            candidates: Vec::new(),
            message,
            recorded: None,
            servers: None,
        };
        let file = match self.choose(request.name.as_deref().filter(|name| !name.trim().is_empty()), only.as_deref())? {
            Choice::One { file, reason, others } => {
                (result.reason, result.candidates) = (Some(reason), others);
                Some(*file)
            }
            Choice::Several { candidates, reason } => {
                (result.status, result.reason, result.candidates) = (Status::Ambiguous, Some(reason), candidates);
                self.ask_which(&mut result, dialogue)?
            }
            Choice::Nothing { candidates, reason } => {
                (result.reason, result.candidates) = (reason, candidates);
                self.ask_which(&mut result, dialogue)?
            }
        };
        let Some(file) = file else { return Ok(result) };
        result.status = self.standing(&file, request, dialogue);
        result.summary = matches!(result.status, Status::Decided(_)).then(|| self.summarise(&file));
        result.file = Some(file);
        if result.summary.is_some() {
            self.decide(&mut result, request, dialogue)?;
        }
        Ok(result)
    }

    fn ask_which(&self, result: &mut Resumption, dialogue: &dyn Dialogue) -> Result<Option<File>> {
        let options: Vec<String> = result.candidates.iter().map(|candidate| candidate.label(self.now)).collect();
        let question = format!("Which checkpoint? ({})", result.reason.as_deref().unwrap_or_default());
        let chosen =
            (dialogue.can_ask() && !options.is_empty()).then(|| dialogue.choose(&question, &options)).flatten();
        let Some(path) = chosen.and_then(|index| result.candidates.get(index)).map(|candidate| candidate.path.clone())
        else {
            return Ok(None);
        };
        (result.reason, result.candidates) = (Some("you chose it".to_owned()), Vec::new());
        self.workspace.open(&self.workspace.locate(&path), &mut Parser::default())
    }

    pub fn is_stale(&self, file: &File) -> bool {
        file.format().is(Convention::Briefing) && file.updated().is_some_and(|updated| self.now - updated > STALE_AFTER)
    }

    fn standing(&self, file: &File, request: &ResumeRequest, dialogue: &dyn Dialogue) -> Status {
        let stale_since = file.updated().filter(|_| self.is_stale(file) && !request.yes);
        match (file.checkpoint.schema, stale_since) {
            (Schema::Old | Schema::Unknown, _) => Status::DeprecatedSchema,
            (_, Some(updated))
                if !dialogue.confirm(
                    &format!("This briefing was written {}. Resume it anyway?", age(updated, self.now)),
                    "Yes, resume it",
                ) =>
            {
                Status::Stale
            }
            _ => Status::Decided(Decision::Resume),
        }
    }

    fn decide(&self, result: &mut Resumption, request: &ResumeRequest, dialogue: &dyn Dialogue) -> Result<()> {
        let is_asked = request.decision.is_none() && dialogue.can_ask();
        let decision = request.decision.unwrap_or_else(|| {
            if !is_asked {
                return Decision::Resume;
            }
            dialogue.present(result);
            match dialogue.choose("Resume this checkpoint?", &["Resume", "Start new", "Ignore"].map(str::to_owned)) {
                Some(0) => Decision::Resume,
                Some(1) => Decision::Discard,
                _ => Decision::Ignore,
            }
        });
        result.status = Status::Decided(decision);
        let Some(file) = &result.file else { return Ok(()) };
        match decision {
            Decision::Discard if file.format().is(Convention::Session) => {
                self.workspace.mark_discarded(file.path(), &file.checkpoint.text)?
            }
            Decision::Discard | Decision::Ignore => {}
            Decision::Resume => {
                self.workspace.unmark_discarded(file.path());
                if (request.record || is_asked) && file.format().is(Convention::Timestamped) && file.root == self.root {
                    result.recorded = self.record(file)?;
                }
                result.servers = request
                    .start_servers
                    .as_ref()
                    .map(|ports| self.start_servers(file, ports, dialogue))
                    .transpose()?;
            }
        }
        Ok(())
    }

    /// Saves a successor with the status `RESUMED`, unless the newest file is such an unchanged copy already.
    fn record(&self, file: &File) -> Result<Option<PathBuf>> {
        let repeated = |checkpoint: &Checkpoint| {
            let section = |role| {
                Some(checkpoint.format.section_text(
                    &checkpoint.format.section_for(role)?.1.name,
                    2,
                    &crate::checkpoint::migration::as_body(
                        checkpoint.raw(checkpoint.written_body(checkpoint.sections_of(role).first()?)),
                    ),
                ))
            };
            [Role::Goal, Role::Plans, Role::Blocked, Role::Next]
                .into_iter()
                .filter_map(section)
                .collect::<Vec<_>>()
                .join("\n\n")
        };
        let history = self
            .workspace
            .history_of(file)
            .ok_or_else(|| Error::file("record", file.path(), "it is not part of a history"))?;
        let newest = history.newest().map(|newest| {
            self.workspace.read_cached(&history.folder, &history.folder.join(&newest.name), file.format())
        });
        let is_copy = |newest: &Checkpoint| {
            let is_resumed =
                newest.value_of(FieldKind::Status(&[])).is_some_and(|status| name_key(&status) == "resumed");
            is_resumed && repeated(newest) == repeated(&file.checkpoint) && newest.entries(Role::Done).is_empty()
        };
        if newest.is_some_and(|newest| newest.as_ref().as_ref().is_some_and(is_copy)) {
            return Ok(None);
        }
        let topic = file
            .checkpoint
            .value_of(FieldKind::Slug)
            .unwrap_or_else(|| file.name.slug.clone())
            .replace(['/', '\\', '.'], "-");
        let request = SaveRequest {
            topic: Some(topic).filter(|topic| topic.contains(char::is_alphanumeric)),
            format: Some(file.format().id.clone()),
            status: Some("RESUMED".to_owned()),
            content: Content {
                markdown: Some(repeated(&file.checkpoint) + "\n\n## Files Modified\n\nNone"),
                ..Content::default()
            },
            ..SaveRequest::default()
        };
        Ok(self.save(&request)?.map(|saved| saved.file.path().to_owned()))
    }
}
