//! The client, as a command sees it from its own thread: questions, documents, messages and edits.

use std::path::Path;
use std::time::Duration;

use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{MessageActionItem, MessageType, ShowDocumentParams, Uri, WorkspaceEdit};

use super::capabilities::ClientTraits;
use super::convert::message_text;
use crate::handoff::{Dialogue, Resumption};
use crate::workspace::locked;

/// How long an editor may take over something that needs no answer from its user.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_BUTTONS: usize = 12;

pub struct Editor {
    client: Client,
    runtime: Handle,
    pub traits: ClientTraits,
    /// What is about to be resumed, in a line, for the question that follows.
    subject: std::sync::Mutex<Option<String>>,
}

impl Editor {
    /// Call on the runtime; use anywhere else.
    pub fn new(client: Client, traits: ClientTraits) -> Self {
        Self { client, runtime: Handle::current(), traits, subject: Default::default() }
    }

    fn wait<T>(&self, reply: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, reply).await.ok() })
    }

    pub fn tell(&self, text: &str) {
        self.wait(self.client.show_message(MessageType::INFO, message_text(text)));
    }

    pub fn warn(&self, text: &str) {
        self.wait(self.client.show_message(MessageType::WARNING, message_text(text)));
    }

    /// Tells whether the client could be asked to.
    pub fn open(&self, path: &Path) -> bool {
        let uri = Uri::from_file_path(path).filter(|_| self.traits.shows_documents);
        uri.map(|uri| {
            self.wait(self.client.show_document(ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection: None,
            }))
        })
        .is_some()
    }

    pub fn apply(&self, edit: WorkspaceEdit) -> bool {
        self.traits.applies_edits
            && self.wait(self.client.apply_edit(edit)).is_some_and(|reply| reply.is_ok_and(|reply| reply.applied))
    }

    pub fn refresh_lenses(&self) {
        if self.traits.refreshes_lenses {
            let client = self.client.clone();
            self.runtime.spawn(async move { client.code_lens_refresh().await });
        }
    }
}

impl Dialogue for Editor {
    fn can_ask(&self) -> bool {
        self.traits.answers_questions
    }

    fn choose(&self, question: &str, options: &[String]) -> Option<usize> {
        let titles: Vec<String> = options.iter().take(MAX_BUTTONS).map(|option| message_text(option)).collect();
        let buttons = titles
            .iter()
            .map(|title| MessageActionItem { title: title.clone(), properties: Default::default() })
            .collect();
        let question =
            locked(&self.subject).take().map_or_else(|| question.to_owned(), |subject| format!("{question} {subject}"));
        let answer = self
            .runtime
            .block_on(self.client.show_message_request(MessageType::INFO, message_text(&question), Some(buttons)))
            .ok()??;
        titles.iter().position(|title| *title == answer.title)
    }

    fn present(&self, resumption: &Resumption) {
        *locked(&self.subject) = resumption.file.as_ref().zip(resumption.summary.as_ref()).map(|(file, summary)| {
            let drift = Some(crate::report::drift_phrases(&summary.drift).join(", "))
                .filter(|drift| !drift.is_empty())
                .map(|drift| format!(" Since then: {drift}."));
            format!("{}: {}{}", file.name.stem, summary.goal.as_deref().unwrap_or("no goal"), drift.unwrap_or_default())
        });
    }
}
