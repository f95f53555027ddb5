//! What the client announces, and what the server does.

use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::command_names;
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
    pub preferred_actions: bool,
    pub related_information: bool,
    /// A bit for each kind of completion that it knows.
    completion_kinds: u32,
    pub versioned_edits: bool,
    pub applies_edits: bool,
    pub answers_questions: bool,
    pub shows_documents: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    /// A question with buttons does not interrupt the user, so one can accompany a mere report.
    pub has_quiet_buttons: bool,
    /// The client has the command `editor.action.triggerSuggest`, which opens the list of completions.
    pub reopens_completions: bool,
    /// The editor reloads a document whose file has changed, so we can write files ourselves, byte for byte.
    pub reloads_files: bool,
    /// The editor does not trust the workspace, so nothing that a file names may be started.
    pub is_untrusted: bool,
}

impl ClientTraits {
    /// From the JSON of `initialize`, where a value that we have never heard of does no harm.
    pub fn of(params: &Value) -> Self {
        let at = |path: &str| params.get("capabilities")?.pointer(path);
        let option = |name: &str| params.get("initializationOptions")?.get(name);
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
            preferred_actions: is_set("/textDocument/codeAction/isPreferredSupport"),
            related_information: is_set("/textDocument/publishDiagnostics/relatedInformation"),
            completion_kinds: match at("/textDocument/completion/completionItemKind/valueSet") {
                Some(Value::Array(kinds)) => kinds
                    .iter()
                    .filter_map(Value::as_u64)
                    .filter(|&kind| kind < 32)
                    .fold(0, |bits, kind| bits | 1 << kind),
                // The kinds up to Reference, which the protocol began with.
                _ => (1 << 19) - 1,
            },
            versioned_edits: is_set("/workspace/workspaceEdit/documentChanges"),
            applies_edits: is_set("/workspace/applyEdit"),
            answers_questions: is_set("/window/showMessage"),
            shows_documents: is_set("/window/showDocument/support"),
            refreshes_lenses: is_set("/workspace/codeLens/refreshSupport"),
            refreshes_hints: is_set("/workspace/inlayHint/refreshSupport"),
            has_quiet_buttons: is_set("/window/showMessage") && option("buttons") != Some(&Value::Bool(false)),
            reopens_completions: option("triggerSuggest") == Some(&Value::Bool(true)),
            reloads_files: option("reloads") == Some(&Value::Bool(true)),
            is_untrusted: option("trusted") == Some(&Value::Bool(false)),
        }
    }

    pub fn knows_completion_kind(&self, kind: CompletionItemKind) -> bool {
        serde_json::json!(kind).as_u64().is_some_and(|kind| self.completion_kinds >> kind & 1 == 1)
    }
}

/// Findings are pushed. Offering to have them pulled as well would show each one twice.
pub fn of_server(traits: ClientTraits) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::SOURCE_FIX_ALL, CodeActionKind::SOURCE];
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let any_file = FileOperationFilter {
        scheme: Some("file".to_owned()),
        pattern: FileOperationPattern { glob: "**/*".to_owned(), matches: None, options: None },
    };
    let will_rename = Some(FileOperationRegistrationOptions { filters: vec![any_file] });
    let did_rename = will_rename.clone().filter(|_| traits.reloads_files);
    let file_operations = WorkspaceFileOperationsServerCapabilities { will_rename, did_rename, ..Default::default() };
    ServerCapabilities {
        position_encoding: Some(if traits.unit == Unit::Utf8 {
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
        code_action_provider: Some(if traits.action_literals {
            CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }.into()
        } else {
            true.into()
        }),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: command_names::ALL.map(String::from).to_vec(),
            ..Default::default()
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: Some(file_operations),
        }),
        ..Default::default()
    }
}
