//! The questions for `gh`.

use super::command;
use super::ticket::{Ticket, TicketId};
use crate::external::{Answer, Runner};

pub fn fetch(runner: &Runner, id: &TicketId, with_children: bool) -> Answer<Option<Ticket>> {
    let (number, repository) = (id.number.to_string(), format!("{}/{}", id.host, id.project));
    // `issue view` answers for a pull request's number too.
    let view = |kind, fields| {
        command::run(runner, id, &[kind, "view", &number, "--repo", &repository, "--json", fields], String::new())
    };
    let mut output = match (id.is_request, with_children) {
        (true, _) => view("pr", "title,state,url"),
        (false, true) => view("issue", "title,state,url,stateReason,subIssues"),
        (false, false) => view("issue", "title,state,url,stateReason"),
    }?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    if complaint.contains("Unknown JSON field") || complaint.contains("doesn't exist on type") {
        if with_children {
            command::fail(runner, id, "this version of it, or of the server, is too old to list sub-issues");
        }
        output = view("issue", "title,state,url")?;
    }
    let Some(reply) = command::reply(runner, id, &output)? else { return Ok(None) };
    let mut ticket = command::ticket(runner, id, &reply)?;
    if let Some(list) = reply.get("subIssues") {
        command::add_children(runner, id, &mut ticket, list, "totalCount");
    }
    Ok(Some(ticket))
}
