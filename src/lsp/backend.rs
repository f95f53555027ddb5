//! The protocol's handlers. None awaits before it has applied its edit or taken its snapshot.

use std::sync::Arc;
use std::thread;

use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};
use tower_lsp_server::jsonrpc::{self, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::editor::{Editor, REMEDIES};
use super::features::{self, Request};
use super::snapshot::{GitAnswers, Snapshot};
use super::state::State;
use super::{capabilities, commands, convert, rename_writes, renames};
use crate::checkpoint::Schema;
use crate::text::locked;

const REQUEST_FAILED: i64 = -32803;

pub struct Backend {
    pub client: Client,
    pub state: Arc<State>,
}

impl Backend {
    /// Waits for the slow tier, without holding up any other message.
    async fn git_answers(&self, snapshot: &Snapshot) -> Arc<GitAnswers> {
        let answers =
            convert::path(&snapshot.uri).and_then(|path| Some(locked(&self.state.documents).inquiry(&path)?.wait()));
        match answers {
            Some(answers) => answers.await.unwrap_or_default(),
            None => Arc::clone(&snapshot.git),
        }
    }

    /// Nothing, for a document that is no checkpoint.
    fn answer<T>(&self, uri: &Uri, feature: impl FnOnce(&Request) -> Option<T>) -> Result<Option<T>> {
        Ok(self.state.snapshot(uri).and_then(|snapshot| feature(&Request::new(&self.state, &snapshot))))
    }

    /// For work that reads many files, and must not hold up keystrokes.
    async fn in_background<T: Send + 'static>(&self, work: impl FnOnce(&State) -> T + Send + 'static) -> Result<T> {
        let state = Arc::clone(&self.state);
        tokio::task::spawn_blocking(move || work(&state)).await.map_err(|_| jsonrpc::Error::internal_error())
    }

    async fn answer_in_background<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Request) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(snapshot) = self.state.snapshot(uri) else { return Ok(None) };
        self.in_background(move |state| Some(feature(&Request::new(state, &snapshot)))).await
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut folders: Vec<Uri> = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).collect();
        if folders.is_empty() {
            #[expect(deprecated, reason = "clients without workspace folders send only this")]
            folders.extend(params.root_uri);
        }
        self.state.workspace.set_folders(folders.iter().filter_map(convert::path).collect());
        let server_info = Some(ServerInfo {
            name: env!("CARGO_PKG_NAME").to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        });
        Ok(InitializeResult {
            capabilities: capabilities::of_server(self.state.traits()),
            server_info,
            ..Default::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        locked(&self.state.documents).open(uri, version, &text);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        locked(&self.state.documents).change(&uri, version, &params.content_changes, self.state.traits().unit);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        convert::path(&params.text_document.uri).iter().for_each(|path| self.state.workspace.note_change(path));
        self.state.refresh();
        locked(&self.state.documents).saved(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        locked(&self.state.documents).close(params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params
            .changes
            .iter()
            .filter_map(|change| convert::path(&change.uri))
            .for_each(|path| self.state.note_change(&path));
        self.state.settle();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|folder| convert::path(&folder.uri)).collect::<Vec<_>>()
        };
        let removed = paths(&params.event.removed);
        let kept = self.state.workspace.folders().into_iter().filter(|folder| !removed.contains(folder));
        self.state.workspace.set_folders(kept.chain(paths(&params.event.added)).collect());
        self.state.refresh();
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let is_unasked =
            params.context.is_some_and(|context| context.trigger_kind == CompletionTriggerKind::TRIGGER_CHARACTER);
        self.answer(&at.text_document.uri, |request| Some(request.completion(at.position, is_unasked).into()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let (uri, position) = (&at.text_document.uri, at.position);
        if self.answer(uri, |request| Some(request.is_on_a_hash(position)))? != Some(true) {
            return self.answer(uri, |request| request.hover(position));
        }
        let hover = move |request: &Request| request.commit_hover(position).or_else(|| request.hover(position));
        Ok(self.answer_in_background(uri, hover).await?.flatten())
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let Some(snapshot) = self.state.snapshot(&params.text_document.uri) else { return Ok(None) };
        let git = self.git_answers(&snapshot).await;
        Ok(Some(Request::new(&self.state, &snapshot).hints(&git, params.range)))
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        self.in_background(move |state| renames::edit_for(state, &params.files)).await
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        let written = self.in_background(move |state| rename_writes::write(state, &params.files)).await;
        for (kind, text) in written.unwrap_or_default() {
            self.client.show_message(kind, convert::message_text(&text)).await;
        }
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, |request| request.definition(at.position).map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let (at, with_plan) = (params.text_document_position, params.context.include_declaration);
        self.answer_in_background(&at.text_document.uri, move |request| request.references(at.position, with_plan))
            .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.answer(&params.text_document.uri, |request| Some(request.links()))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(&params.text_document.uri, |request| Some(request.symbols()))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.answer(&params.text_document.uri, |request| Some(request.folds()))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let Some(snapshot) = self.state.snapshot(&params.text_document.uri) else { return Ok(None) };
        // A migration writes the present commit into the file.
        let git = if snapshot.file.checkpoint.schema == Schema::Old {
            self.git_answers(&snapshot).await
        } else {
            Arc::clone(&snapshot.git)
        };
        Ok(Some(Request::new(&self.state, &snapshot).actions(&git, params.range, params.context.only.as_deref())))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let Some(snapshot) = self.state.snapshot(&params.text_document.uri) else { return Ok(None) };
        let git = self.git_answers(&snapshot).await;
        Ok(Some(Request::new(&self.state, &snapshot).lenses(&git)))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.in_background(move |state| Some(features::workspace_symbols(state, &params.query).into())).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        // A cancellation drops this future and the sender with it, which is how the command learns of it.
        let (_is_wanted, request) = watch::channel(());
        let editor = Editor::new(self.client.clone(), self.state.traits(), request);
        let (state, (sender, result)) = (Arc::clone(&self.state), oneshot::channel());
        // Not in the pool, which commands that wait for their user would use up.
        let run = move || _ = sender.send(commands::execute(&state, editor, &params.command, params.arguments));
        thread::Builder::new().spawn(run).map_err(|_| jsonrpc::Error::internal_error())?;
        let result = result.await.map_err(|_| jsonrpc::Error::internal_error())?;
        result.map(Some).map_err(|error| jsonrpc::Error {
            code: REQUEST_FAILED.into(),
            message: convert::message_text(&REMEDIES.explain(&error)).into(),
            data: Some(json!({ "kind": error.kind() })),
        })
    }
}
