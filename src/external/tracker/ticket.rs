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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub url: String,
    /// As the tracker has it, so anybody may have written it.
    pub title: String,
    pub state: State,
    pub is_not_planned: bool,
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
        Some(Self {
            url: ["url", "web_url", "webUrl"].into_iter().find_map(text).map(str::to_owned).or(url)?,
            title: text("title")?.to_owned(),
            state,
            is_not_planned: state == State::Closed && text("stateReason") == Some("NOT_PLANNED"),
            children: Vec::new(),
            child_count: 0,
        })
    }

    pub fn state_in_words(&self) -> &'static str {
        match self.state {
            State::Open => "open",
            State::Closed if self.is_not_planned => "closed as not planned",
            State::Closed => "closed",
            State::Merged => "merged",
        }
    }
}
