//! The comments on an issue.

use serde_json::Value;

use super::ticket::{TicketId, Tracker};
use super::{command, gitlab};
use crate::external::{Answer, Runner};

pub struct Comments<'a> {
    runner: &'a Runner,
    id: &'a TicketId,
    /// In the tracker's API: where they are listed and posted, and where one is edited.
    all: String,
    each: String,
}

impl<'a> Comments<'a> {
    pub fn of(runner: &'a Runner, id: &'a TicketId) -> Answer<Self> {
        let (all, each) = match id.tracker {
            Tracker::GitHub => {
                let issues = format!("repos/{}/issues", id.project);
                (format!("{issues}/{}/comments", id.number), format!("{issues}/comments"))
            }
            Tracker::GitLab => {
                let notes = format!("{}/issues/{}/notes", gitlab::present_project(runner, id)?, id.number);
                (notes.clone(), notes)
            }
        };
        Ok(Self { runner, id, all, each })
    }

    /// The number and the text of each that the user has written. A token may have no user, and then all count.
    pub fn own(&self) -> Answer<Vec<(u64, String)>> {
        let (runner, id) = (self.runner, self.id);
        let output =
            command::run(runner, id, &["api", "--paginate", &format!("{}?per_page=100", self.all)], String::new())?;
        if output.code != Some(0) {
            return command::reply(runner, id, &output).map(|_| Vec::new());
        }
        let pages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Vec<Value>>();
        let mut comments: Vec<Value> = pages.map_while(Result::ok).flatten().collect();
        if !comments.is_empty() {
            let user: Value =
                serde_json::from_slice(&command::run(runner, id, &["api", "user"], String::new())?.stdout)
                    .unwrap_or_default();
            let (name, author) =
                if id.tracker == Tracker::GitHub { ("login", "/user/login") } else { ("username", "/author/username") };
            comments.retain(|comment| user.get(name).is_none_or(|name| comment.pointer(author) == Some(name)));
        }
        let read = |comment: &Value| Some((comment.get("id")?.as_u64()?, comment.get("body")?.as_str()?.to_owned()));
        Ok(comments.iter().filter_map(read).collect())
    }

    /// Posts one, or replaces the text of an `earlier` one. Gives its number; `None` if what it goes to is gone.
    pub fn write(&self, earlier: Option<u64>, text: &str) -> Answer<Option<u64>> {
        let (method, path) = match (earlier, self.id.tracker) {
            (None, _) => ("POST", self.all.clone()),
            (Some(number), Tracker::GitHub) => ("PATCH", format!("{}/{number}", self.each)),
            (Some(number), Tracker::GitLab) => ("PUT", format!("{}/{number}", self.each)),
        };
        // As a field, which `gh` sends again when a renamed repository redirects it. `--input` would be lost.
        let arguments = ["api", "--method", method, "--field", "body=@-", &path];
        let Some(reply) = command::ask(self.runner, self.id, &arguments, text.to_owned())? else { return Ok(None) };
        let number = reply.get("id").and_then(Value::as_u64);
        number.map(Some).ok_or_else(|| command::fail(self.runner, self.id, "its reply names no comment"))
    }
}
