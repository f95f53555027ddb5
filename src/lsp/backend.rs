//! The protocol's handlers. None awaits before it has applied its edit or taken its snapshot.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tower_lsp_server::jsonrpc::{self, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::capabilities::{self, ClientTraits};
use super::documents::{Documents, Snapshot};
use super::editor::Editor;
use super::features::{self, CommitCounts, Request};
use super::{commands, convert};
use crate::syntax::date::DateTime;
use crate::workspace::{Workspace, locked};

const REQUEST_FAILED: i64 = -32803;

pub struct Shared {
    pub workspace: Workspace,
    pub documents: Mutex<Documents>,
    pub commit_counts: CommitCounts,
    pub clock: fn() -> DateTime,
    traits: OnceLock<ClientTraits>,
}

impl Shared {
    pub fn new(workspace: Workspace, clock: fn() -> DateTime) -> Self {
        Self {
            workspace,
            documents: Mutex::default(),
            commit_counts: CommitCounts::default(),
            clock,
            traits: OnceLock::new(),
        }
    }

    pub fn traits(&self) -> ClientTraits {
        self.traits.get().copied().unwrap_or_default()
    }

    pub fn findings_to_publish(&self) -> Vec<Value> {
        locked(&self.documents).check(&self.workspace, self.traits().unit, self.clock)
    }

    /// Has every open document checked again, because other files may have changed.
    pub fn refresh(&self) {
        self.workspace.forget_histories();
        self.commit_counts.clear();
        locked(&self.documents).refresh();
    }

    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let mut documents = locked(&self.documents);
        // Also the moment to notice that a buffer matches the disk, before the disk moves on.
        documents.unsaved(&self.workspace);
        documents.snapshots().iter().flat_map(|snapshot| self.workspace.folders_to_watch(&snapshot.file)).collect()
    }

    pub fn snapshot(&self, uri: &Uri) -> Option<Arc<Snapshot>> {
        locked(&self.documents).snapshot(&convert::path(uri)?)
    }
}

pub struct Backend {
    pub client: Client,
    pub shared: Arc<Shared>,
}

impl Backend {
    /// Nothing, for a document that is no checkpoint.
    fn answer<T>(&self, uri: &Uri, feature: impl FnOnce(&Request) -> Option<T>) -> Result<Option<T>> {
        Ok(self.shared.snapshot(uri).and_then(|snapshot| feature(&Request::new(&self.shared, &snapshot))))
    }

    /// For work that runs git or reads many files, and must not hold up keystrokes.
    async fn in_background<T: Send + 'static>(&self, work: impl FnOnce(&Shared) -> T + Send + 'static) -> Result<T> {
        let shared = Arc::clone(&self.shared);
        tokio::task::spawn_blocking(move || work(&shared)).await.map_err(|_| jsonrpc::Error::internal_error())
    }

    async fn answer_in_background<T: Send + 'static>(
        &self,
        uri: &Uri,
        feature: impl FnOnce(&Request) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(snapshot) = self.shared.snapshot(uri) else { return Ok(None) };
        self.in_background(move |shared| Some(feature(&Request::new(shared, &snapshot)))).await
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let traits = *self.shared.traits.get_or_init(|| ClientTraits::of(&params));
        if traits.is_untrusted {
            crate::workspace::git::Git::forbid();
        }
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        #[expect(deprecated, reason = "clients without workspace folders send only this")]
        let root = params.root_uri.iter().filter(|_| folders.clone().next().is_none());
        self.shared.workspace.set_folders(folders.clone().chain(root).filter_map(convert::path).collect());
        let server_info = Some(ServerInfo {
            name: env!("CARGO_PKG_NAME").to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        });
        Ok(InitializeResult { capabilities: capabilities::of_server(traits.unit), server_info, ..Default::default() })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let mut documents = locked(&self.shared.documents);
        documents.refresh();
        documents.open(uri, version, &text);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        locked(&self.shared.documents).change(&uri, version, &params.content_changes, self.shared.traits().unit);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        convert::path(&params.text_document.uri).iter().for_each(|path| self.shared.workspace.note_change(path));
        self.shared.refresh();
        locked(&self.shared.documents).saved(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        locked(&self.shared.documents).close(params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params
            .changes
            .iter()
            .filter_map(|change| convert::path(&change.uri))
            .for_each(|path| self.shared.workspace.note_change(&path));
        self.shared.refresh();
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|folder| convert::path(&folder.uri)).collect::<Vec<_>>()
        };
        let removed = paths(&params.event.removed);
        let kept = self.shared.workspace.folders().into_iter().filter(|folder| !removed.contains(folder));
        self.shared.workspace.set_folders(kept.chain(paths(&params.event.added)).collect());
        self.shared.refresh();
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        self.answer(&at.text_document.uri, |request| Some(request.completion(at.position).into()))
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, |request| request.hover(at.position))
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
        self.answer(&params.text_document.uri, |request| {
            Some(request.actions(params.range, params.context.only.as_deref()))
        })
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.answer_in_background(&params.text_document.uri, |request| request.lenses()).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.in_background(move |shared| Some(features::workspace_symbols(shared, &params.query).into())).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let editor = Editor::new(self.client.clone(), self.shared.traits());
        let result = self
            .in_background(move |shared| commands::execute(shared, editor, &params.command, params.arguments))
            .await?;
        result.map(Some).map_err(|error| jsonrpc::Error {
            code: REQUEST_FAILED.into(),
            message: convert::message_text(&error.to_string()).into(),
            data: None,
        })
    }
}
