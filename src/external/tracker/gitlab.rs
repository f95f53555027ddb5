//! The questions for `glab`.

use serde_json::Value;

use super::command;
use super::ticket::{Ticket, TicketId};
use crate::external::{Answer, Runner};

pub fn fetch(runner: &Runner, id: &TicketId, with_children: bool) -> Answer<Option<Ticket>> {
    // Not `issue view`, which takes a group's name for a host's if it looks like one.
    let kind = if id.is_request { "merge_requests" } else { "issues" };
    let path = format!("{}/{kind}/{}", project_path(id), id.number);
    let Some(reply) = command::ask(runner, id, &["api", &path], String::new())? else { return Ok(None) };
    let mut ticket = command::ticket(runner, id, &reply)?;
    // The runner keeps a failure, and the issue is worth showing without them.
    if with_children
        && !id.is_request
        && let Ok(list) = children(runner, id)
    {
        command::add_children(runner, id, &mut ticket, &list, "count");
    }
    Ok(Some(ticket))
}

fn project_path(id: &TicketId) -> String {
    format!("projects/{}", id.project.replace('/', "%2F"))
}

/// Only GraphQL has them.
fn children(runner: &Runner, id: &TicketId) -> Answer<Value> {
    let wanted = "... on WorkItemWidgetHierarchy { children { count nodes { title state webUrl } } }";
    let (project, number) = (&id.project, id.number);
    let query = format!(
        "query={{ project(fullPath: \"{project}\") {{ workItems(iid: \"{number}\") {{ nodes {{ widgets {{ {wanted} }} }} }} }} }}"
    );
    let reply =
        command::ask(runner, id, &["api", "graphql", "--raw-field", &query], String::new())?.unwrap_or_default();
    let widgets = reply.pointer("/data/project/workItems/nodes/0/widgets").and_then(Value::as_array);
    let widgets = widgets.ok_or_else(|| command::fail(runner, id, "its reply has no list of sub-issues"))?;
    Ok(widgets.iter().find_map(|widget| widget.get("children")).cloned().unwrap_or_default())
}

/// By its number, since GitLab answers only reading at a renamed project's old path.
pub fn present_project(runner: &Runner, id: &TicketId) -> Answer<String> {
    let issue =
        command::ask(runner, id, &["api", &format!("{}/issues/{}", project_path(id), id.number)], String::new())?;
    let number = issue.and_then(|issue| issue.get("project_id")?.as_u64());
    Ok(number.map_or_else(|| project_path(id), |number| format!("projects/{number}")))
}
