//! What the client announces, and what the server does.

use tower_lsp_server::ls_types::*;

use super::commands;
use crate::text::Unit;

/// Without an announcement, the plainest behaviour.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClientTraits {
    pub unit: Unit,
    pub snippets: bool,
    pub label_details: bool,
    pub markdown_hover: bool,
    pub nested_symbols: bool,
    pub action_literals: bool,
    pub versioned_edits: bool,
    pub applies_edits: bool,
    pub answers_questions: bool,
    pub shows_documents: bool,
    pub refreshes_lenses: bool,
    /// The editor does not trust the workspace, so nothing that a file names may be started.
    pub is_untrusted: bool,
}

impl ClientTraits {
    pub fn of(params: &InitializeParams) -> Self {
        let announced = serde_json::json!(params.capabilities);
        let at = |path: &str| announced.pointer(path);
        let is_set = |path: &str| at(path).is_some_and(|value| value == true || value.is_object());
        let lists = |path: &str, wanted: &str| {
            at(path).and_then(|value| value.as_array()).is_some_and(|values| values.iter().any(|value| value == wanted))
        };
        Self {
            unit: if lists("/general/positionEncodings", "utf-8") { Unit::Utf8 } else { Unit::Utf16 },
            snippets: is_set("/textDocument/completion/completionItem/snippetSupport"),
            label_details: is_set("/textDocument/completion/completionItem/labelDetailsSupport"),
            markdown_hover: lists("/textDocument/hover/contentFormat", "markdown"),
            nested_symbols: is_set("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            action_literals: is_set("/textDocument/codeAction/codeActionLiteralSupport"),
            versioned_edits: is_set("/workspace/workspaceEdit/documentChanges"),
            applies_edits: is_set("/workspace/applyEdit"),
            answers_questions: is_set("/window/showMessage"),
            shows_documents: is_set("/window/showDocument/support"),
            refreshes_lenses: is_set("/workspace/codeLens/refreshSupport"),
            is_untrusted: params
                .initialization_options
                .as_ref()
                .and_then(|options| options.get("trusted"))
                .is_some_and(|trusted| trusted == false),
        }
    }
}

/// Findings are pushed. Offering to have them pulled as well would show each one twice.
pub fn of_server(unit: Unit) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL, CodeActionKind::SOURCE];
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    ServerCapabilities {
        position_encoding: Some(if unit == Unit::Utf8 {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        }),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(["`", "/", "-", "(", "#", "<", ":"].map(String::from).to_vec()),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        folding_range_provider: Some(true.into()),
        code_action_provider: Some(CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands::NAMES.map(String::from).to_vec(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}
