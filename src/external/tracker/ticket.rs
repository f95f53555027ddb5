//! A ticket, whichever tracker has it.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tracker {
    GitHub,
    GitLab,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TicketId {
    pub tracker: Tracker,
    /// With its port, if it has one.
    pub host: String,
    pub project: String,
    pub number: u32,
    /// A pull or merge request.
    pub is_request: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Closed,
    Merged,
}

/// Why a closed ticket's work was not done there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Abandoned {
    NotMerged,
    NotPlanned,
    Duplicate,
    Moved,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub url: String,
    /// As the tracker has it, so anybody may have written it.
    pub title: String,
    pub state: State,
    pub abandoned: Option<Abandoned>,
    pub children: Vec<Ticket>,
    /// With those beyond the first page of them.
    pub child_count: usize,
}

impl TicketId {
    pub fn url(&self) -> String {
        let kind = match (self.tracker, self.is_request) {
            (Tracker::GitHub, false) => "issues",
            (Tracker::GitHub, true) => "pull",
            (Tracker::GitLab, false) => "-/issues",
            (Tracker::GitLab, true) => "-/merge_requests",
        };
        format!("https://{}/{}/{kind}/{}", self.host, self.project, self.number)
    }
}

impl fmt::Display for TicketId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.is_request && self.tracker == Tracker::GitLab { '!' } else { '#' };
        write!(formatter, "{}{sign}{}", self.project, self.number)
    }
}

impl Ticket {
    /// Both trackers have a `title` and a `state`. `None` for a reply that lacks them.
    pub(super) fn of_reply(reply: &serde_json::Value, url: Option<String>) -> Option<Self> {
        let text = |key: &str| reply.get(key).and_then(serde_json::Value::as_str).filter(|text| !text.is_empty());
        let state = match text("state")?.to_lowercase().as_str() {
            "open" | "opened" | "reopened" | "locked" => State::Open,
            "closed" => State::Closed,
            "merged" => State::Merged,
            _ => return None,
        };
        let url = ["url", "web_url", "webUrl"].into_iter().find_map(text).map(str::to_owned).or(url)?;
        let has = |pointer| reply.pointer(pointer).is_some_and(|value| !value.is_null());
        // On GitHub, `#7` may be a request too.
        let is_request = matches!(url.rsplit('/').nth(1), Some("pull" | "merge_requests"));
        let abandoned = match text("stateReason") {
            _ if state != State::Closed => None,
            _ if is_request => Some(Abandoned::NotMerged),
            Some("NOT_PLANNED") => Some(Abandoned::NotPlanned),
            Some("DUPLICATE") => Some(Abandoned::Duplicate),
            _ if has("/_links/closed_as_duplicate_of") => Some(Abandoned::Duplicate),
            _ if has("/moved_to_id") => Some(Abandoned::Moved),
            _ => None,
        };
        Some(Self { url, title: text("title")?.to_owned(), state, abandoned, children: Vec::new(), child_count: 0 })
    }

    /// A completed issue, or a merged request.
    pub fn is_done(&self) -> bool {
        self.state != State::Open && self.abandoned.is_none()
    }

    pub fn state_in_words(&self) -> &'static str {
        match (self.state, self.abandoned) {
            (State::Open, _) => "open",
            (State::Merged, _) => "merged",
            (State::Closed, None) => "closed",
            (State::Closed, Some(Abandoned::NotMerged)) => "closed without being merged",
            (State::Closed, Some(Abandoned::NotPlanned)) => "closed as not planned",
            (State::Closed, Some(Abandoned::Duplicate)) => "closed as a duplicate",
            (State::Closed, Some(Abandoned::Moved)) => "closed and moved elsewhere",
        }
    }
}
