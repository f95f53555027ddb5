//! The questions for `gh`.

use serde_json::Value;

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
    let is_old = complaint.contains("Unknown JSON field") || complaint.contains("doesn't exist on type");
    if is_old {
        if with_children {
            command::fail(runner, id, "this version of it, or of the server, is too old to list sub-issues");
        }
        output = view("issue", "title,state,url")?;
    }
    let Some(mut reply) = command::reply(runner, id, &output)? else { return Ok(None) };
    if is_old && let Some(fields) = reply.as_object_mut().filter(|fields| fields.get("state") == Some(&"CLOSED".into()))
    {
        fields.insert("stateReason".into(), why_closed(runner, id)?.into());
    }
    let mut ticket = command::ticket(runner, id, &reply)?;
    if let Some(list) = reply.get("subIssues") {
        command::add_children(runner, id, &mut ticket, list, "totalCount");
    }
    Ok(Some(ticket))
}

/// Every version of `gh` can ask the REST interface.
fn why_closed(runner: &Runner, id: &TicketId) -> Answer<String> {
    let path = format!("repos/{}/issues/{}", id.project, id.number);
    let issue = command::ask(runner, id, &["api", &path], String::new())?;
    let issue = issue.ok_or_else(|| command::fail(runner, id, "it does not tell why the issue was closed"))?;
    Ok(issue.get("state_reason").and_then(Value::as_str).unwrap_or_default().to_uppercase())
}
