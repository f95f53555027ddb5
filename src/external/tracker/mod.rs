//! Issue trackers, through the user's own `gh` and `glab`. We never see a token.

mod command;
mod github;
mod gitlab;
mod ticket;
mod tokens;

pub use ticket::{State, Ticket, TicketId, Tracker};
pub use tokens::host_in;

use super::{Answer, Runner};

/// `None` if there is no such ticket, or the user may not see it.
pub fn fetch(runner: &Runner, id: &TicketId, with_children: bool) -> Answer<Option<Ticket>> {
    match id.tracker {
        Tracker::GitHub => github::fetch(runner, id, with_children),
        Tracker::GitLab => gitlab::fetch(runner, id, with_children),
    }
}

/// Posts a comment, or replaces the text of an `earlier` one. Gives its number; `None` if what it goes to is gone.
pub fn write_comment(runner: &Runner, id: &TicketId, earlier: Option<u64>, text: &str) -> Answer<Option<u64>> {
    let (method, path) = match id.tracker {
        Tracker::GitHub => github::comment_request(id, earlier),
        Tracker::GitLab => gitlab::comment_request(id, earlier),
    };
    let arguments = ["api", "--method", method, "--header", "Content-Type: application/json", "--input", "-", &path];
    let reply = command::ask(runner, id, &arguments, serde_json::json!({ "body": text }).to_string())?;
    let number = |reply: serde_json::Value| reply.get("id").and_then(serde_json::Value::as_u64);
    reply.map(|reply| number(reply).ok_or_else(|| command::fail(runner, id, "its reply names no comment"))).transpose()
}
