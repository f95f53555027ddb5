//! Runs `gh` or `glab`, and names the cause when it fails.

use std::process::Command;

use serde_json::Value;

use super::ticket::{Ticket, TicketId, Tracker};
use super::tokens;
use crate::external::runner::Output;
use crate::external::{Answer, Runner, Unanswered};

/// No question, no colour, and no request but ours.
const VARIABLES: &[(&str, &str)] = &[
    ("NO_COLOR", "1"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_TELEMETRY", "false"),
    ("GLAB_CHECK_UPDATE", "false"),
    ("GLAB_SEND_TELEMETRY", "false"),
];
const CLEARED_VARIABLES: &[&str] =
    &["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "GH_REPO", "GITLAB_REPO", "GIT_DIR", "GIT_WORK_TREE"];

const NOT_FOUND: &[&str] = &["could not resolve to", "not found", "http 404", "http 410"];
const NO_LOGIN: &[&str] = &["auth login", "http 401", "401 unauthorized", "unauthenticated", "bad credentials"];
const RATE_LIMIT: &[&str] = &["rate limit", "http 429", "429 too many", "retry later"];
const NO_NETWORK: &[&str] =
    &["error connecting", "dial tcp", "dial unix", "no such host", "connection re", "unreachable"];

fn program(id: &TicketId) -> &'static str {
    match id.tracker {
        Tracker::GitHub => "gh",
        Tracker::GitLab => "glab",
    }
}

pub fn fail(runner: &Runner, id: &TicketId, cause: &str) -> Unanswered {
    runner.fail(program(id), &format!("{cause} (about {id})"))
}

pub fn run(runner: &Runner, id: &TicketId, arguments: &[&str], input: String) -> Answer<Output> {
    let mut command = Command::new(program(id));
    command.args(arguments).envs(VARIABLES.iter().copied());
    command.env(if id.tracker == Tracker::GitHub { "GH_HOST" } else { "GITLAB_HOST" }, &id.host);
    // These are the variables that the program would inherit.
    let foreign = tokens::for_other_hosts(id.tracker, &id.host, |name| std::env::var(name).ok());
    for name in CLEARED_VARIABLES.iter().chain(&foreign) {
        command.env_remove(name);
    }
    // In the project, they would run git with its settings, and read their own from its `.git`.
    command.current_dir(std::env::temp_dir().ancestors().last().unwrap_or(".".as_ref()));
    runner.run(&mut command, arguments.first().unwrap_or(&""), input.into_bytes(), &mut |_| false)
}

/// `None` for "there is no such thing".
pub fn reply(runner: &Runner, id: &TicketId, output: &Output) -> Answer<Option<Value>> {
    if output.code == Some(0) {
        let unreadable = |_| fail(runner, id, "its reply is empty or cannot be read");
        return serde_json::from_slice(&output.stdout).map(Some).map_err(unreadable);
    }
    let complaint = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    let (lower, program, host) = (complaint.to_lowercase(), program(id), &id.host);
    let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
    let cause = if says(RATE_LIMIT) {
        format!("the rate limit of {host} is reached; try again later")
    } else if says(NO_LOGIN) {
        format!("it has no valid login for {host}; run `{program} auth login`")
    } else if says(NO_NETWORK) {
        format!("{host} cannot be reached; check the network")
    } else if says(NOT_FOUND) {
        return Ok(None);
    } else if lower.contains("eof") || lower.contains("end of json") || complaint.is_empty() {
        return Err(fail(runner, id, "its reply is empty or cannot be read"));
    } else {
        return Err(fail(runner, id, &crate::syntax::secrets::mask(&complaint)));
    };
    Err(runner.fail(program, &cause))
}

pub fn ask(runner: &Runner, id: &TicketId, arguments: &[&str], input: String) -> Answer<Option<Value>> {
    reply(runner, id, &run(runner, id, arguments, input)?)
}

pub fn ticket(runner: &Runner, id: &TicketId, reply: &Value) -> Answer<Ticket> {
    Ticket::of_reply(reply, Some(id.url())).ok_or_else(|| fail(runner, id, "its reply is empty or cannot be read"))
}

/// From a list with `nodes`, and a count under `total`. Says so if the list is only a first page.
pub fn add_children(runner: &Runner, id: &TicketId, ticket: &mut Ticket, list: &Value, total: &str) {
    let nodes = list.get("nodes").and_then(Value::as_array).into_iter().flatten();
    ticket.children = nodes.filter_map(|node| Ticket::of_reply(node, None)).collect();
    let (listed, total) = (ticket.children.len(), list.get(total).and_then(Value::as_u64).unwrap_or(0));
    ticket.child_count = listed.max(usize::try_from(total).unwrap_or(0));
    if ticket.child_count > listed {
        fail(runner, id, &format!("its reply is paged, with {listed} of {total} sub-issues"));
    }
}
