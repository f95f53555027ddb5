//! Issue trackers, through the user's own `gh` and `glab`. We never see a token.

mod command;
mod comments;
mod github;
mod gitlab;
mod ticket;
mod tokens;

pub use comments::Comments;
pub use ticket::{Abandoned, State, Ticket, TicketId, Tracker};
pub use tokens::host_in;

use super::{Answer, Runner};

/// `None` if there is no such ticket, or the user may not see it.
pub fn fetch(runner: &Runner, id: &TicketId, with_children: bool) -> Answer<Option<Ticket>> {
    match id.tracker {
        Tracker::GitHub => github::fetch(runner, id, with_children),
        Tracker::GitLab => gitlab::fetch(runner, id, with_children),
    }
}
