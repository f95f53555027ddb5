//! The tickets of a checkpoint, as a summary lists them.

use serde::Serialize;

use crate::checkpoint::{Checkpoint, TicketMention};
use crate::evidence::Tickets;
use crate::external::tracker::{Abandoned, State, Ticket};
use crate::formats::Role;

#[derive(Serialize)]
pub struct ListedTicket {
    pub url: String,
    pub title: String,
    pub state: State,
    pub abandoned: Option<Abandoned>,
    /// `plan`, `step` or `blocker`; or `child`, for a sub-issue of the plan that nothing names.
    pub role: &'static str,
    /// Of an issue with sub-issues.
    pub progress: Option<Progress>,
    #[serde(skip)]
    pub state_in_words: &'static str,
}

#[derive(Serialize)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

impl ListedTicket {
    pub fn new(ticket: &Ticket, role: &'static str) -> Self {
        let done = ticket.children.iter().filter(|child| child.state != State::Open).count();
        Self {
            url: ticket.url.clone(),
            title: ticket.title.clone(),
            state: ticket.state,
            abandoned: ticket.abandoned,
            role,
            progress: (!ticket.children.is_empty()).then_some(Progress { done, total: ticket.child_count }),
            state_in_words: ticket.state_in_words(),
        }
    }

    /// Such as "open, 2 of 5 sub-issues closed".
    pub fn standing(&self) -> String {
        let progress =
            self.progress.as_ref().map(|Progress { done, total }| format!(", {done} of {total} sub-issues closed"));
        format!("{}{}", self.state_in_words, progress.unwrap_or_default())
    }

    pub fn line(&self) -> String {
        format!("{} ({}) {}", self.title, self.standing(), self.url)
    }
}

/// Each once, in the order of their mentions, and then the plan's other children.
pub fn listed(checkpoint: &Checkpoint, mentions: &[TicketMention], tickets: &Tickets) -> Vec<ListedTicket> {
    let named = || {
        mentions.iter().filter_map(|mention| Some((tickets.of(checkpoint, mention)?.ticket.as_ref()?, mention.role)))
    };
    let role_name = |role| match role {
        Role::Plans => "plan",
        Role::Blocked => "blocker",
        _ => "step",
    };
    let children = named().flat_map(|(ticket, _)| &ticket.children).map(|child| (child, "child"));
    // GitLab gives one task two addresses.
    let key = |url: &str| url.replace("/work_items/", "/issues/").to_lowercase();
    let mut listed: Vec<ListedTicket> = Vec::new();
    for (ticket, role) in named().map(|(ticket, role)| (ticket, role_name(role))).chain(children) {
        if listed.iter().all(|other| key(&other.url) != key(&ticket.url)) {
            listed.push(ListedTicket::new(ticket, role));
        }
    }
    listed
}
