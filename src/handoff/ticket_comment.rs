//! The comment with which a save brings the plan's issue up to date.

use std::path::Path;

use serde::Serialize;

use super::{Dialogue, Project, task_name};
use crate::checkpoint::suspicious;
use crate::external::tracker::{Comments, TicketId};
use crate::external::{Answer, Runner};
use crate::formats::Role;
use crate::text::{printable, shorten};
use crate::workspace::{File, Record};

/// Begins the comment's last line, by which any machine finds it again.
const MARK: &str = "<!-- checkpoint-lsp: progress of ";
const MAX_ITEMS: usize = 50;
const MAX_ITEM_CHARS: usize = 400;
const USUAL_TOP_FOLDERS: &[&str] = &["home", "Users", "root", "tmp", "var", "mnt", "opt", "srv", "private", "Volumes"];

#[derive(Serialize)]
pub struct TicketComment {
    /// Of the issue.
    pub url: String,
    pub text: String,
    /// `posted`, `edited`, `not_agreed` or `failed`.
    pub outcome: &'static str,
    /// The user has seen it in the question.
    #[serde(skip)]
    pub was_shown: bool,
}

/// `/api/users` is a route, and no place on this machine.
fn is_local_path(word: &str) -> bool {
    let top = word.strip_prefix('/').and_then(|rest| rest.split('/').next()).filter(|top| !top.is_empty());
    let has_drive =
        word.get(1..3).is_some_and(|rest| rest == ":\\" || rest == ":/") && word.starts_with(char::is_alphabetic);
    ["~/", "file:/", "\\\\"].iter().any(|start| word.starts_with(start))
        || has_drive
        || top.is_some_and(|top| USUAL_TOP_FOLDERS.contains(&top) || Path::new("/").join(top).exists())
}

/// Paths in the project become relative, and of any other only the file's name stays.
fn without_local_paths(text: &str, root: &Path, home: Option<&Path>) -> String {
    let mut text = text.replace(&format!("{}/", root.display()), "");
    // Its name may have spaces, and is the user's.
    if let Some(home) = home.filter(|home| home.parent().is_some()) {
        text = text.replace(&format!("{}/", home.display()), "~/").replace(&home.display().to_string(), "~/");
    }
    let mut plain = String::new();
    for piece in text.split_inclusive(|c: char| {
        c.is_whitespace() || "`\"'()[]<>=,;*|".contains(c) || !c.is_ascii() && !c.is_alphabetic()
    }) {
        let labelled = piece.find(":/").filter(|_| !piece.contains("://") && !is_local_path(piece));
        let (label, path) = labelled.and_then(|colon| piece.split_at_checked(colon + 1)).unwrap_or(("", piece));
        plain += label;
        if is_local_path(path) {
            plain += &format!("…/{}", path.rsplit(['/', '\\']).next().unwrap_or_default());
        } else {
            plain += path;
        }
    }
    plain
}

/// Has no @-mention and shows no image. As an item it cannot begin a line, where GitLab would obey `/close`.
fn inert(text: &str) -> String {
    let outside_code =
        |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace("![", "!\\[").replace('@', "@\u{2060}");
    let is_balanced = text.matches('`').count().is_multiple_of(2) && !text.contains("``") && !text.contains("\\`");
    let parts = text.split('`').enumerate();
    let parts =
        parts.map(|(index, part)| if is_balanced && index % 2 == 1 { part.to_owned() } else { outside_code(part) });
    parts.collect::<Vec<_>>().join("`")
}

/// Edits the user's comment that ends in `mark`, or else the `recorded` one unless that is another task's, or posts a new one.
/// Gives its number, and whether it was there before.
fn write_comment(id: &TicketId, text: &str, mark: &str, recorded: Option<u64>) -> Answer<(Option<u64>, bool)> {
    // A runner of its own, since the time for reading may be used up.
    let runner = Runner::new(true);
    runner.allow_more_time(std::time::Duration::from_secs(15));
    let comments = Comments::of(&runner, id)?;
    let own = comments.own()?;
    let marked = own.iter().find(|(_, text)| text.trim_end().lines().last() == Some(mark)).map(|(number, _)| *number);
    let recorded =
        recorded.filter(|recorded| !own.iter().any(|(number, text)| number == recorded && text.contains(MARK)));
    let text = format!("{text}\n\n{mark}");
    if let Some(earlier) = marked.or(recorded)
        && let Some(number) = comments.write(Some(earlier), &text)?
    {
        return Ok((Some(number), true));
    }
    Ok((comments.write(None, &text)?, false))
}

impl Project<'_> {
    fn comment_text(&self, file: &File) -> String {
        let (summary, home) = (self.summarise(file), self.workspace.environment.home.as_deref());
        let done = file.checkpoint.statements(Role::Done).into_iter().map(|entry| entry.text);
        let done: Vec<String> = done.chain(summary.done_in_plan).chain(summary.done_in_tracker).collect();
        let mut text = format!("Progress as of {}", self.now.format("%Y-%m-%d %H:%M %:z"));
        for (title, items) in [("Done", done), ("Remaining", summary.step_names), ("Blocked", summary.blocked)] {
            text += &format!("\n\n**{title}**\n");
            for item in items.iter().take(MAX_ITEMS).filter(|item| suspicious::find(item).is_empty()) {
                let item = printable(&shorten(&without_local_paths(item, &file.root, home), MAX_ITEM_CHARS));
                text += &format!("\n- {}", inert(&item));
            }
            match items.len() {
                0 => text += "\n- Nothing is recorded",
                1..=MAX_ITEMS => {}
                all => text += &format!("\n- And {} more", all - MAX_ITEMS),
            }
        }
        text
    }

    /// Posts on the plan's issue once the user has agreed. `None` if there is no such issue.
    pub fn comment_on_plan(
        &self,
        file: &File,
        is_agreed: bool,
        dialogue: &dyn Dialogue,
        warnings: &mut Vec<String>,
    ) -> Option<TicketComment> {
        let mut named = self.evidence.identify_tickets(self.workspace, file).into_iter();
        let (_, id) = named.find(|(mention, id)| mention.role == Role::Plans && !id.is_request)?;
        let (url, text) = (id.url(), self.comment_text(file));
        let was_shown = !is_agreed && dialogue.can_ask();
        let outcome = if is_agreed || dialogue.confirm(&format!("{text}\n\nPost this on {url}?"), "Post it") {
            self.post(file, &id, &text, warnings)
        } else {
            if !was_shown {
                warnings
                    .push("the comment was not posted; that needs your agreement, at a terminal or with --yes".into());
            }
            "not_agreed"
        };
        Some(TicketComment { url, text, outcome, was_shown })
    }

    fn post(&self, file: &File, id: &TicketId, text: &str, warnings: &mut Vec<String>) -> &'static str {
        // The files of a series, and a topic's briefings of several days, are one checkpoint.
        let topic = if file.format().is_series { "" } else { &file.name.slug };
        let key = format!("{} {} {topic}", id.url(), file.format().id);
        let store = self.workspace.store(&self.root);
        let recorded = store.as_ref().ok().and_then(|store| store.read(Record::Comment(&key))?.parse().ok());
        let mark = format!("{MARK}{} -->", task_name(self, file).unwrap_or_default());
        let (written, outcome) = match write_comment(id, text, &mark, recorded) {
            Ok((number, is_edit)) => (Ok(number), if is_edit { "edited" } else { "posted" }),
            Err(failure) => (Err(failure), "failed"),
        };
        match written {
            Ok(Some(number)) => {
                // Without the record, the mark serves.
                _ = store.and_then(|store| store.write(Record::Comment(&key), &number.to_string()));
                return outcome;
            }
            Ok(None) => warnings.push(format!("the comment was not posted: there is no ticket {id}, or it is private")),
            Err(failure) => warnings.push(format!("the comment may not have been posted: {failure}")),
        }
        "failed"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_local_path_is_left() {
        for (text, expected) in [
            ("Fix `/srv/my shop/src/a.rs:3` (/home/a b/notes/b.md)", "Fix `src/a.rs:3` (…/b.md)"),
            ("log:/tmp/run/a.log, C:\\Users\\a\\b.txt, file:///var/c", "log:…/a.log, …/b.txt, …/c"),
            ("GET /api/users on https://example.com/home/a", "GET /api/users on https://example.com/home/a"),
        ] {
            assert_eq!(without_local_paths(text, Path::new("/srv/my shop"), Some(Path::new("/home/a b"))), expected);
        }
    }
}
