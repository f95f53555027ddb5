//! What a save is given. The comments on its fields are what an agent reads of each parameter.

use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::request::{ports, steps, texts};
use super::wish::Wish;
use crate::formats::Role;
use crate::handoff::saving::Writing;
use crate::handoff::{Amendment, Content, Ports};
use crate::text::is_blank;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SaveRequest {
    /// A short name for the task. Give a new one to begin other work.
    pub topic: Option<String>,
    /// A format's id, such as session, handoff or timestamped.
    pub format: Option<String>,
    /// Who is saving, for formats that record it.
    pub agent: Option<String>,
    /// Such as IN_PROGRESS, BLOCKED or COMPLETED, for formats that record it.
    pub status: Option<String>,
    pub project: Option<String>,
    pub duration: Option<String>,
    /// True: this is the current task, even if the goal is reworded. False: another goal is other work.
    pub add: bool,
    /// The lists of open things that you give take the place of the earlier ones, and are not added to them.
    pub replace: bool,
    pub draft: bool,
    pub force: bool,
    /// Bring the plan's issue up to date with a comment.
    pub tracker: bool,
    /// Post that comment without asking.
    pub yes: bool,
    #[serde(alias = "stopservers", deserialize_with = "ports")]
    #[schemars(skip)]
    pub stop_servers: Option<Ports>,
    /// What the work is meant to achieve.
    #[serde(deserialize_with = "texts")]
    #[schemars(with = "String")]
    pub goal: Vec<String>,
    /// Where the work stands now, above all what is broken or untested. Replaces the earlier state.
    #[serde(deserialize_with = "texts")]
    pub state: Vec<String>,
    /// What was finished. Closes the open step that it names: by its number in `resume`, its text, or its part before a colon or dash.
    #[serde(deserialize_with = "steps")]
    pub done: Vec<String>,
    /// Steps to add, each concrete enough for a stranger.
    #[serde(deserialize_with = "texts")]
    pub next: Vec<String>,
    /// Steps that go before all others, such as those that the user has asked for.
    #[serde(deserialize_with = "texts")]
    pub first: Vec<String>,
    /// What cannot proceed, and why. A blocker stays until you `drop` it; "None" ends all.
    #[serde(deserialize_with = "texts")]
    pub blocked: Vec<String>,
    /// Choices that were made, each with its reason.
    #[serde(deserialize_with = "texts")]
    pub decision: Vec<String>,
    /// What must not be done, and what was tried and did not work, each with its reason.
    #[serde(deserialize_with = "texts")]
    pub constraint: Vec<String>,
    /// Shortcuts that still need repair.
    #[serde(deserialize_with = "texts")]
    pub debt: Vec<String>,
    /// Debt that is repaired, each item by a unique part of its text.
    #[serde(deserialize_with = "texts")]
    pub resolve: Vec<String>,
    /// Removes a step, blocker, decision, constraint, debt item, file or plan that no longer holds. Name each by a unique part of its text, or a step by its number.
    #[serde(deserialize_with = "steps")]
    pub drop: Vec<String>,
    /// Paths that matter, each optionally followed by why.
    #[serde(deserialize_with = "texts")]
    pub file: Vec<String>,
    /// The id, path or URL of a plan.
    #[serde(deserialize_with = "texts")]
    pub plan: Vec<String>,
    /// What was last tested, and the result. Replaces the earlier results.
    #[serde(deserialize_with = "texts")]
    pub test: Vec<String>,
    /// A note. In a .checkpoint it is private: `resume` leaves it out, so no successor sees it. Other formats show it.
    #[serde(deserialize_with = "texts")]
    pub note: Vec<String>,
    /// The checkpoint that the caller is working with, in place of the one that `resume` would pick.
    #[serde(skip)]
    pub current: Option<PathBuf>,
    /// A new goal for the task that the calling session has used last is a rewording.
    #[serde(skip)]
    pub may_reword_own_task: bool,
    /// Content as Markdown, which the front end has read.
    #[serde(skip)]
    pub markdown: Option<String>,
    /// Files that an editor holds with unsaved changes.
    #[serde(skip)]
    pub unsaved: HashSet<PathBuf>,
}

fn with_text(values: &[String]) -> Vec<String> {
    let given = values.iter().filter(|value| !value.trim_matches(is_blank).is_empty());
    given.map(|value| value.replace('\0', "\u{fffd}")).collect()
}

impl SaveRequest {
    pub(super) fn wish(&self) -> Wish<'_> {
        Wish {
            topic: self.topic.as_deref(),
            format: self.format.as_deref(),
            filed_under: self.project.as_deref(),
            current: self.current.as_deref(),
            is_current_task: self.add,
            may_reword_own_task: self.may_reword_own_task,
            force: self.force,
        }
    }

    pub(super) fn writing(&self) -> Writing {
        let mut content = Content::default();
        for (role, values) in [
            (Role::Goal, &self.goal),
            (Role::State, &self.state),
            (Role::Done, &self.done),
            (Role::Blocked, &self.blocked),
            (Role::Decisions, &self.decision),
            (Role::Constraints, &self.constraint),
            (Role::Debt, &self.debt),
            (Role::Files, &self.file),
            (Role::Plans, &self.plan),
            (Role::Tests, &self.test),
            (Role::Notes, &self.note),
            (Role::Next, &self.next),
        ] {
            content.add_values(role, with_text(values));
        }
        let (first, drop, resolve) = (with_text(&self.first), with_text(&self.drop), with_text(&self.resolve));
        Writing {
            markdown: self.markdown.clone(),
            content,
            amendment: Amendment { first, drop, resolve, replaces: self.replace },
            agent: self.agent.clone(),
            status: self.status.clone(),
            duration: self.duration.clone(),
            is_draft: self.draft,
            ..Writing::default()
        }
    }

    pub fn has_content(&self) -> bool {
        let writing = self.writing();
        let Amendment { first, drop, resolve, .. } = &writing.amendment;
        let sets_a_field = self.add && (self.status.is_some() || self.duration.is_some());
        let names_something = [first, drop, resolve].iter().any(|list| !list.is_empty());
        sets_a_field || names_something || !writing.content_in(&Default::default()).is_empty()
    }

    /// For what was given, and could not be used as it may have been meant.
    pub(super) fn warnings(&self, format: &crate::formats::Format) -> Vec<String> {
        let mut warnings = Vec::new();
        let uses = |slot| format.storage.as_ref().is_some_and(|storage| storage.uses(slot));
        for (name, value, is_used) in [
            ("agent", &self.agent, uses("{agent}")),
            ("status", &self.status, uses("{status}")),
            ("duration", &self.duration, uses("{duration}")),
            ("project", &self.project, format.is_kept_in_handoffs()),
        ] {
            let unused = value.as_ref().filter(|_| !is_used);
            warnings.extend(unused.map(|value| format!("this format has no place for the {name} `{value}`")));
        }
        let has_notes =
            |text: &String| text.trim_start().starts_with("# Session checkpoint") && text.contains("## Notes");
        if self.markdown.as_ref().is_some_and(has_notes) && !format.is_personal {
            let warning =
                "the private Notes of a .checkpoint were copied too; converting it leaves them out, and keeps its age";
            warnings.push(warning.to_owned());
        }
        if [&self.resolve, &self.drop].iter().any(|parts| with_text(parts).len() < parts.len()) {
            warnings.push("a blank text names nothing, so it ended nothing".to_owned());
        }
        warnings
    }
}
