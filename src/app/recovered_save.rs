//! A session's digest as an ordinary save.

use std::path::Path;

use super::save::write;
use super::{SaveRequest, Saved};
use crate::checkpoint::code_span;
use crate::handoff::uses::{self, TaskId, session_key};
use crate::handoff::{Digest, LoggedSession, PrivateNotes, Project, Tasks, harmless, task_name};
use crate::syntax::{Parser, escape};
use crate::text::{printable, shorten};
use crate::workspace::{Cause, Error, File, Result, absolute, from_folder, repository_of};

pub(super) fn save_digest(
    project: &Project,
    logged: &LoggedSession,
    digest: &Digest,
    notes: &PrivateNotes,
) -> Result<Saved> {
    let key = session_key(&logged.log.id);
    let top = repository_of(&project.root).unwrap_or_else(|| project.root.clone());
    // What is open goes in whole, also where the digest had no room for it.
    let open = Digest::all_todos(logged).into_iter().filter(|todo| !todo.done);
    let done = digest.todos.iter().filter(|todo| todo.done);
    let existing = digest.files.iter().map(|name| top.join(name)).filter(|path| path.exists());
    let mut request = SaveRequest {
        next: open.map(|todo| todo.text).collect(),
        done: done.map(|todo| todo.text.clone()).collect(),
        file: existing.map(|path| from_folder(&project.root, &path)).collect(),
        ..SaveRequest::default()
    };
    match own_task(project, logged, &key) {
        Some(file) => {
            // A section of its own, since a state would replace one that was written with more care, or later.
            let items: Vec<String> = facts_of(digest).iter().map(|fact| escape::item("-", fact)).collect();
            request.markdown = Some(format!("## {}\n\n{}\n", origin_of(digest), items.join("\n")));
            (request.add, request.current) = (true, Some(file.path().to_owned()));
        }
        None => {
            let first = logged.session.first_request.as_deref().map(|text| notes.hidden_in(&harmless(text)));
            request.goal =
                vec![printable(&shorten(&first.unwrap_or_else(|| "Unknown; the log has no request".to_owned()), 300))];
            request.state = [origin_of(digest) + "."].into_iter().chain(facts_of(digest)).collect();
            request.topic = Some(format!("recovered-{}", key.get(..6).unwrap_or(&key)));
            request.format = Some("session".to_owned());
        }
    }
    let written = write(project, &request)?.ok_or_else(|| Error::Refused("the session left nothing to save".into()))?;
    uses::note_recovery(project, &written.file, &key);
    Ok(Saved::of(project, written))
}

/// The open task that the session used last, as our records have it or else as its log does.
fn own_task(project: &Project, logged: &LoggedSession, key: &str) -> Option<File> {
    let open = |path: &Path| project.open(&project.workspace.locate_target(path), &mut Parser::default()).ok()?;
    let recorded = project.workspace.session_folder(&project.root).and_then(|folder| uses::last_task_of(&folder, key));
    let tasks = Tasks::of(project, None).ok()?;
    let file = match recorded {
        Some(TaskId { name: Some(name), path, .. }) => {
            tasks.of_topic(&name).ok()?.or_else(|| open(&path).filter(|file| task_name(project, file) == Some(name)))?
        }
        Some(TaskId { path, .. }) => open(&path)?,
        None => {
            let answer = logged.session.last_save.as_deref()?;
            let words = answer.lines().take(1).chain(answer.split(['"', ' ', '\n'])).take(200);
            let paths = words.map(|word| absolute(&logged.log.folder, Path::new(word))).filter(|path| path.is_file());
            // By now, `.checkpoint` may hold a task that another session has saved.
            paths.filter_map(|path| open(&path)).find(|file| {
                !file.location.is_session_file() || project.written_time(file) <= Some(logged.log.last_active)
            })?
        }
    };
    let file = tasks.newest_of(file).ok()?;
    (file.knows_project && file.checkpoint.closing_comment().is_none() && file.format().storage.is_some())
        .then_some(file)
}

/// Whether the checkpoint that was made of a session has been deleted, or `restore` was the last to write it.
pub(super) fn was_undone(project: &Project, logged: &LoggedSession) -> bool {
    let folder = project.workspace.session_folder(&project.root);
    let Some(task) = folder.and_then(|folder| uses::last_task_of(&folder, &session_key(&logged.log.id))) else {
        return false;
    };
    let newest = project.workspace.versions(&task.path).into_iter().next();
    !task.path.exists() || newest.is_some_and(|version| version.cause == Some(Cause::Restored))
}

fn origin_of(digest: &Digest) -> String {
    format!("Recovered from the log of {}, as of {}", digest.agent, digest.last_active.format("%Y-%m-%d %H:%M"))
}

fn facts_of(digest: &Digest) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend(digest.requests.iter().map(|request| format!("The user asked: {}", printable(request))));
    facts.extend(digest.last_message.iter().map(|text| format!("The agent's last message: {}", printable(text))));
    for run in &digest.commands {
        let command = code_span(&printable(&run.command));
        facts.push(match run.exit {
            Some(exit) => format!("It ran {command} (exit {exit})"),
            // Its user may have refused it.
            None => format!("It asked to run {command} (no exit code)"),
        });
    }
    let output = digest.last_failure.iter().map(|failure| &failure.output).filter(|output| !output.is_empty());
    facts.extend(output.map(|output| format!("The last failure's output ended: {}", code_span(&printable(output)))));
    facts.extend(digest.error.iter().map(|error| format!("It ended with: {}", printable(error))));
    facts.extend((!digest.cut.is_empty()).then(|| "The log has more, which was cut for length".to_owned()));
    facts
}
