//! The client, as a command sees it from its own thread: questions, documents, messages and edits.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{MessageActionItem, MessageType, ShowDocumentParams, Uri, WorkspaceEdit};

use super::capabilities::ClientTraits;
use super::convert::message_text;
use crate::handoff::Dialogue;
use crate::report::Remedies;
use crate::text::locked;

/// How long an editor may take over something that needs no answer from its user.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_BUTTONS: usize = 12;
const UNDO: &str = "Undo";

/// Gives what to tell the user.
pub type Undo = Box<dyn FnOnce() -> String + Send>;

pub const REMEDIES: Remedies = Remedies {
    migrate: "migrate it first",
    search_notes: "search again with `notes`",
    migrate_unknown: "open it and take the quick fix, which keeps its text",
    replace_unknown: "move it away, or open it and take the quick fix, which keeps its text",
    replace_existing: "nothing was written",
    impose_format: "name its format in .checkpoint-lsp.toml",
    read_as_handoff: "resume it with the format `handoff` to read it as one",
    save_as_briefing: "save it as a briefing",
    exclude: "or name that in `exclude`, to leave it behind",
    accept_stale: "resume again and confirm",
    name_one: "Open one and resume from there",
    recover: "Recover tells what it was doing.",
    see_whole_file: "the checkpoint has all",
    see_all_changes: "git lists all",
    see_all_findings: "open the checkpoint to see all",
    see_all_checkpoints: "the list of checkpoints shows all",
    start_servers: "not started by resuming",
};

pub struct Editor {
    client: Client,
    runtime: Handle,
    pub traits: ClientTraits,
    /// Its sender is dropped when the request is cancelled.
    request: watch::Receiver<()>,
    /// What the next question is about, in a line.
    subject: Mutex<Option<String>>,
}

fn button(title: &str) -> MessageActionItem {
    MessageActionItem { title: title.to_owned(), properties: Default::default() }
}

fn shown(uri: Uri) -> ShowDocumentParams {
    ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None }
}

impl Editor {
    /// Call on the runtime; use anywhere else.
    pub fn new(client: Client, traits: ClientTraits, request: watch::Receiver<()>) -> Self {
        Self { client, runtime: Handle::current(), traits, request, subject: Mutex::default() }
    }

    pub fn is_cancelled(&self) -> bool {
        self.request.has_changed().is_err()
    }

    /// Sends a message and waits for the reply, but not past `limit` or a cancellation.
    fn exchange<T: Send + 'static, Reply: Future<Output = T> + Send + 'static>(
        &self,
        limit: Duration,
        send: impl FnOnce(Client) -> Reply,
    ) -> Option<T> {
        if self.is_cancelled() {
            return None;
        }
        // As a task, so that a late reply still finds its receiver.
        let reply = self.runtime.spawn(send(self.client.clone()));
        let mut request = self.request.clone();
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                _ = request.changed() => None,
                reply = tokio::time::timeout(limit, reply) => reply.ok()?.ok(),
            }
        })
    }

    fn show_message(&self, kind: MessageType, text: &str) {
        let text = message_text(text);
        self.exchange(PATIENCE, |client| async move { client.show_message(kind, text).await });
    }

    pub fn tell(&self, text: &str) {
        self.show_message(MessageType::INFO, text);
    }

    pub fn has_buttons(&self) -> bool {
        self.traits.has_quiet_buttons && self.traits.shows_documents
    }

    /// Tells `text` with a button for each file that is worth opening, and one to `undo`. Nothing waits for the user.
    pub fn tell_with_files(&self, text: &str, files: &[(&str, &Path)], undo: Option<Undo>) {
        if (files.is_empty() && undo.is_none()) || !self.has_buttons() {
            let named: String = files.iter().map(|(title, path)| format!(" ({title}: {})", path.display())).collect();
            return self.tell(&format!("{text}{named}"));
        }
        let uris: Vec<(String, Uri)> =
            files.iter().filter_map(|(title, path)| Some(((*title).to_owned(), super::convert::uri(path)?))).collect();
        let buttons = uris.iter().map(|(title, _)| button(title)).chain(undo.is_some().then(|| button(UNDO))).collect();
        let (client, text) = (self.client.clone(), message_text(text));
        self.runtime.spawn(async move {
            let pressed = client.show_message_request(MessageType::INFO, text, Some(buttons)).await.ok()??;
            if let Some(undo) = undo.filter(|_| pressed.title == UNDO) {
                let outcome = tokio::task::spawn_blocking(undo).await.ok()?;
                client.show_message(MessageType::INFO, message_text(&outcome)).await;
                return None;
            }
            let (_, uri) = uris.into_iter().find(|(title, _)| *title == pressed.title)?;
            client.show_document(shown(uri)).await.ok()
        });
    }

    pub fn warn(&self, warnings: &[String]) {
        warnings.iter().for_each(|warning| self.show_message(MessageType::WARNING, warning));
    }

    /// Tells whether the client has shown it.
    pub fn open(&self, path: &Path) -> bool {
        let Some(uri) = super::convert::uri(path) else { return false };
        let params = shown(uri);
        self.traits.shows_documents
            && self.exchange(PATIENCE, |client| async move { client.show_document(params).await }) == Some(Ok(true))
    }

    pub fn apply(&self, edit: WorkspaceEdit) -> bool {
        self.traits.applies_edits
            && matches!(self.exchange(PATIENCE, |client| async move { client.apply_edit(edit).await }), Some(Ok(reply)) if reply.applied)
    }

    pub fn set_subject(&self, subject: String) {
        *locked(&self.subject) = Some(subject);
    }
}

impl Dialogue for Editor {
    fn can_ask(&self) -> bool {
        self.traits.answers_questions
    }

    fn choose(&self, question: &str, options: &[String]) -> Option<usize> {
        let titles: Vec<String> = options.iter().take(MAX_BUTTONS).map(|option| message_text(option)).collect();

        let buttons = titles.iter().map(|title| button(title)).collect();
        let question = match locked(&self.subject).take() {
            Some(subject) => message_text(&format!("{question} {subject}")),
            None => message_text(question),
        };
        let ask = |client: Client| async move {
            client.show_message_request(MessageType::INFO, question, Some(buttons)).await
        };
        let answer = self.exchange(Duration::MAX, ask)?.ok()??;
        titles.iter().position(|title| *title == answer.title)
    }

    fn how_to_set(&self, option: &str, value: &str) -> String {
        format!("set `{option}` to \"{value}\"")
    }
}
