//! The open documents, and what was last found in each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tower_lsp_server::ls_types::{Diagnostic, PublishDiagnosticsParams, TextDocumentContentChangeEvent, Uri};

use super::convert::{self, Converter};
use super::transport::{error_message, notification};
use crate::rules::{self, Finding, Trigger};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::{Buffer, Unit, with_line_ending};
use crate::workspace::{File, LATEST, Latest, MAX_FILE_BYTES, Workspace};

/// One version of an open checkpoint.
pub struct Snapshot {
    pub uri: Uri,
    pub version: i32,
    pub file: File,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Nothing,
    /// Other files changed; its findings are sent only if they did too.
    Check,
    Publication,
}

struct Document {
    uri: Uri,
    version: i32,
    buffer: Buffer,
    parser: Parser,
    /// Whether it was changed since it last matched the disk.
    may_be_unsaved: bool,
    due: Due,
    snapshot: Option<Arc<Snapshot>>,
    published: Vec<Diagnostic>,
}

/// Keyed by decoded path, since one file can be spelt as several URIs.
#[derive(Default)]
pub struct Documents {
    open: BTreeMap<PathBuf, Document>,
    outbox: Vec<Value>,
    reported_errors: HashSet<String>,
}

fn publication(uri: Uri, diagnostics: Vec<Diagnostic>, version: Option<i32>) -> Value {
    notification("textDocument/publishDiagnostics", PublishDiagnosticsParams { uri, diagnostics, version })
}

impl Documents {
    pub fn open(&mut self, uri: Uri, version: i32, text: &str) {
        let Some(path) = convert::path(&uri) else {
            return self.outbox.push(publication(uri, Vec::new(), Some(version)));
        };
        let document = Document {
            uri,
            version,
            buffer: Buffer::new(text),
            parser: Parser::incremental(),
            may_be_unsaved: true,
            due: Due::Publication,
            snapshot: None,
            published: Vec::new(),
        };
        self.open.insert(path, document);
    }

    fn get(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.open.get_mut(&convert::path(uri)?)
    }

    pub fn change(&mut self, uri: &Uri, version: i32, changes: &[TextDocumentContentChangeEvent], unit: Unit) {
        let Some(document) = self.get(uri) else { return };
        for change in changes {
            match change.range {
                Some(range) => document.buffer.replace(
                    convert::position(range.start),
                    convert::position(range.end),
                    unit,
                    &change.text,
                ),
                None => document.buffer = Buffer::new(&change.text),
            }
        }
        (document.version, document.due, document.may_be_unsaved) = (version, Due::Publication, true);
    }

    pub fn saved(&mut self, uri: &Uri) {
        if let Some(document) = self.get(uri) {
            (document.due, document.may_be_unsaved) = (Due::Publication, false);
        }
    }

    pub fn close(&mut self, uri: Uri) {
        convert::path(&uri).and_then(|path| self.open.remove(&path));
        self.outbox.push(publication(uri, Vec::new(), None));
    }

    pub fn refresh(&mut self) {
        self.open.values_mut().for_each(|document| document.due = document.due.max(Due::Check));
    }

    /// `None` unless the document is an open checkpoint.
    pub fn snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        self.open.get(path)?.snapshot.clone()
    }

    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        self.open.values().filter_map(|document| document.snapshot.clone()).collect()
    }

    /// The checkpoints whose text in the editor is newer than on disk. One that is merely behind the disk is not.
    pub fn unsaved(&mut self, workspace: &Workspace) -> HashMap<PathBuf, String> {
        let plain = |text: &str| with_line_ending(text.trim_start_matches('\u{feff}').trim_end(), "\n");
        let edited = self.open.values_mut().filter(|document| document.may_be_unsaved).filter_map(|document| {
            let file = &document.snapshot.as_ref()?.file;
            let text = document.buffer.text();
            document.may_be_unsaved = plain(&workspace.read(&file.location).unwrap_or_default().0) != plain(&text);
            document.may_be_unsaved.then(|| (file.path().to_owned(), text))
        });
        edited.collect()
    }

    /// Checks the documents that are due, and gives the messages to send.
    pub fn check(&mut self, workspace: &Workspace, unit: Unit, clock: fn() -> DateTime) -> Vec<Value> {
        for (path, document) in self.open.iter_mut().filter(|(_, document)| document.due != Due::Nothing) {
            // First, so that a panic below is not repeated for ever.
            let due = std::mem::replace(&mut document.due, Due::Nothing);
            document.snapshot = None;
            let location = workspace.locate_target(path);
            let is_ours = location.may_be_checkpoint() && !location.is_excluded();
            // For any file: it may be ours only by the configuration that cannot be read.
            if let Some(error) = location.config_error().filter(|error| self.reported_errors.insert(error.to_string()))
            {
                self.outbox.push(error_message(&format!("{error}; using the defaults")));
            }
            let diagnostics = match is_ours.then(|| document.buffer.text()) {
                Some(text) if text.len() > MAX_FILE_BYTES => {
                    Converter::new("", unit).diagnostics(&document.uri, &rules::too_large(location.config()))
                }
                Some(text) if !(path.ends_with(LATEST) && Latest::is_name(&text)) => {
                    let snapshot = workspace.parse(&location, text, &mut document.parser).map(|file| Snapshot {
                        uri: document.uri.clone(),
                        version: document.version,
                        findings: rules::lint(workspace, &file, Trigger::Open, clock()),
                        file,
                    });
                    document.snapshot = snapshot.map(Arc::new);
                    document
                        .snapshot
                        .iter()
                        .filter(|snapshot| !snapshot.findings.is_empty())
                        .flat_map(|snapshot| {
                            Converter::of(snapshot, unit).diagnostics(&snapshot.uri, &snapshot.findings)
                        })
                        .collect()
                }
                _ => Vec::new(),
            };
            if due == Due::Publication || diagnostics != document.published {
                self.outbox.push(publication(document.uri.clone(), diagnostics.clone(), Some(document.version)));
                document.published = diagnostics;
            }
        }
        std::mem::take(&mut self.outbox)
    }
}
