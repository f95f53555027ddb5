//! The open documents, and what was last found in each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tower_lsp_server::ls_types::{
    Diagnostic, MessageType, PublishDiagnosticsParams, TextDocumentContentChangeEvent, Uri,
};

use super::capabilities::ClientTraits;
use super::convert::{self, Converter};
use super::keeper::Keeper;
use super::slow_tier::{Inquiry, SlowTier};
use super::snapshot::{GitAnswers, Snapshot};
use super::transport::{logged_message, notification, shown_message};
use crate::formats::LATEST;
use crate::rules::{self, Linter, Trigger};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::{Buffer, Encoding, Unit, with_line_ending};
use crate::workspace::{DiskPass, Latest, Location, MAX_FILE_BYTES, Workspace};

/// What checking a document takes.
pub struct Checker<'a> {
    pub workspace: &'a Workspace,
    pub slow_tier: &'a SlowTier,
    pub keeper: &'a Keeper,
    pub traits: ClientTraits,
    pub clock: fn() -> DateTime,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Nothing,
    /// Other files changed; its findings are sent only if they did too.
    Check,
    Publication,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Opened,
    Saved,
}

struct Document {
    uri: Uri,
    version: i32,
    buffer: Buffer,
    parser: Parser,
    /// Whether it was changed since it last matched the disk.
    may_be_unsaved: bool,
    /// The file's text when the two last matched, or the document was opened.
    text_on_disk: Option<String>,
    /// The file's, when the document was opened or last saved.
    encoding: Encoding,
    due: Due,
    snapshot: Option<Arc<Snapshot>>,
    published: Vec<Diagnostic>,
    inquiry: Option<Inquiry>,
    /// Something has changed since the inquiry.
    is_in_doubt: bool,
    /// Its text is to be kept as a version, since it was just opened or saved.
    is_to_keep: Option<Moment>,
    /// Found on need, and kept until it is checked again.
    folders_to_watch: Option<BTreeSet<PathBuf>>,
    git: Arc<GitAnswers>,
}

impl Document {
    fn check(&mut self, location: &Location, checker: &Checker) -> Vec<Diagnostic> {
        let earlier = self.snapshot.take();
        self.folders_to_watch = None;
        if !location.may_be_checkpoint() || location.is_excluded() {
            return Vec::new();
        }
        let text = self.buffer.text();
        if text.len() > MAX_FILE_BYTES {
            return Converter::new("", checker.traits).diagnostics(&self.uri, &rules::too_large(location.config()));
        }
        if self.uri.as_str().ends_with(LATEST) && Latest::is_name(&text) {
            return Vec::new();
        }
        let file = match earlier {
            Some(earlier) => checker.workspace.reparse(location, text, &earlier.file, &mut self.parser),
            None => checker.workspace.parse(location, text, &mut self.parser),
        };
        let Some(mut file) = file else { return Vec::new() };
        if self.text_on_disk.is_none() {
            let (stored, encoding) = checker.workspace.read(location).unwrap_or_default();
            (self.text_on_disk, self.encoding) = (Some(plain(&stored)), encoding);
        }
        file.encoding = self.encoding;
        let file = Arc::new(file);
        if let Some(moment) = self.is_to_keep.take() {
            let is_on_disk = self.text_on_disk == Some(plain(&file.checkpoint.text));
            checker.keeper.keep(&file, moment == Moment::Saved && !is_on_disk);
        }

        if !self.inquiry.as_ref().is_some_and(|inquiry| inquiry.is_about(&file)) {
            self.inquiry = Some(checker.slow_tier.inquire(&file, self.version, !checker.traits.is_untrusted));
        }
        let linter = Linter {
            workspace: checker.workspace,
            facts: &self.git.facts,
            trigger: Trigger::Open,
            now: (checker.clock)(),
        };
        let findings = linter.lint(&file);
        let snapshot =
            Snapshot { uri: self.uri.clone(), version: self.version, file, findings, git: Arc::clone(&self.git) };
        let snapshot = self.snapshot.insert(Arc::new(snapshot));
        if snapshot.findings.is_empty() {
            return Vec::new();
        }
        Converter::of(snapshot, checker.traits).diagnostics(&snapshot.uri, &snapshot.findings)
    }
}

/// Without what editors add or drop when they read a file.
fn plain(text: &str) -> String {
    with_line_ending(text.trim_start_matches('\u{feff}').trim_end(), "\n")
}

/// At the document's own path, since `LATEST.md` may have come to stand for another file.
fn text_on_disk(workspace: &Workspace, path: &Path) -> String {
    plain(&workspace.read(&workspace.locate_target(path)).unwrap_or_default().0)
}

#[derive(Default)]
pub struct Unsaved {
    pub texts: HashMap<PathBuf, String>,
    /// Those that have changed on disk too.
    pub conflicting: HashSet<PathBuf>,
}

impl Unsaved {
    pub fn paths(&self) -> HashSet<PathBuf> {
        self.texts.keys().cloned().collect()
    }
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
            text_on_disk: None,
            encoding: Encoding::default(),
            due: Due::Publication,
            snapshot: None,
            published: Vec::new(),
            inquiry: None,
            is_in_doubt: false,
            is_to_keep: Some(Moment::Opened),
            folders_to_watch: None,
            git: Arc::default(),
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
            (document.text_on_disk, document.is_to_keep) = (None, Some(Moment::Saved));
        }
    }

    pub fn close(&mut self, uri: Uri) {
        convert::path(&uri).and_then(|path| self.open.remove(&path));
        self.outbox.push(publication(uri, Vec::new(), None));
    }

    pub fn refresh(&mut self) {
        self.open.values_mut().for_each(|document| document.due = document.due.max(Due::Check));
    }

    /// Has git asked again about every document that `path` may bear on; with no path, about all.
    pub fn doubt_git_answers(&mut self, workspace: &Workspace, path: Option<&Path>) {
        for document in self.open.values_mut().filter(|document| document.inquiry.is_some()) {
            let file = document.snapshot.as_ref().map(|snapshot| &snapshot.file);
            document.is_in_doubt =
                document.is_in_doubt || file.zip(path).is_none_or(|(file, path)| workspace.bears_on(path, file));
        }
    }

    /// Apart from `doubt_git_answers`, so that a burst of changes asks git once.
    pub fn ask_git_again(&mut self) {
        for document in self.open.values_mut().filter(|document| document.is_in_doubt) {
            (document.inquiry, document.is_in_doubt, document.due) = (None, false, document.due.max(Due::Check));
        }
    }

    /// What was typed may name other files, or be a rewrite.
    pub fn ask_git_about_edits(&mut self) {
        for document in self.open.values_mut() {
            document.is_in_doubt |=
                document.inquiry.as_ref().is_some_and(|inquiry| inquiry.version != document.version);
        }
        self.ask_git_again();
    }

    /// Takes in what the slow tier has found out. Tells whether any of it is new.
    pub fn accept_git_answers(&mut self, traits: ClientTraits) -> bool {
        let mut has_news = false;
        for document in self.open.values_mut() {
            let Some(answers) = document.inquiry.as_ref().and_then(Inquiry::answers) else { continue };
            for failure in answers.failures.iter().filter(|&failure| self.reported_errors.insert(failure.clone())) {
                // Whoever distrusts a workspace has asked for this.
                self.outbox.push(if traits.is_untrusted {
                    logged_message(failure)
                } else {
                    shown_message(MessageType::WARNING, failure)
                });
            }
            if answers != document.git {
                (document.git, document.due, has_news) = (answers, document.due.max(Due::Check), true);
            }
        }
        has_news
    }

    pub fn folders_to_watch(&mut self, workspace: &Workspace) -> BTreeSet<PathBuf> {
        let mut all: HashSet<&OsStr> = HashSet::new();
        for document in self.open.values_mut() {
            let Some(snapshot) = &document.snapshot else { continue };
            let folders = document.folders_to_watch.get_or_insert_with(|| workspace.folders_to_watch(&snapshot.file));
            all.extend(folders.iter().map(|folder| folder.as_os_str()));
        }
        all.into_iter().map(PathBuf::from).collect()
    }

    pub fn inquiry(&self, path: &Path) -> Option<&Inquiry> {
        self.open.get(path)?.inquiry.as_ref()
    }

    /// `None` unless the document is an open checkpoint.
    pub fn snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        self.open.get(path)?.snapshot.clone()
    }

    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        self.open.values().filter_map(|document| document.snapshot.clone()).collect()
    }

    /// The checkpoints whose text in the editor is newer than on disk. One that is merely behind the disk is not.
    pub fn unsaved(&mut self, workspace: &Workspace) -> Unsaved {
        let mut unsaved = Unsaved::default();
        for (path, document) in self.open.iter_mut().filter(|(_, document)| document.may_be_unsaved) {
            let Some(snapshot) = &document.snapshot else { continue };
            let (typed, stored) = (document.buffer.text(), text_on_disk(workspace, path));
            if plain(&typed) == stored {
                (document.may_be_unsaved, document.text_on_disk) = (false, Some(stored));
                continue;
            }
            if document.text_on_disk.as_ref().is_some_and(|known| *known != stored) {
                // Also by the document's own path, since `LATEST.md` may come to stand for another file at any moment.
                unsaved.conflicting.extend([snapshot.file.path().to_owned(), path.clone()]);
            }
            unsaved.texts.insert(snapshot.file.path().to_owned(), typed);
        }
        unsaved
    }

    /// The editor says which documents have unsaved edits. Any other that differs from the disk is behind it.
    pub fn note_only_unsaved(&mut self, unsaved: &[PathBuf]) {
        for (_, document) in
            self.open.iter_mut().filter(|(path, document)| document.may_be_unsaved && !unsaved.contains(path))
        {
            document.may_be_unsaved = false;
            document.text_on_disk = document.snapshot.as_ref().map(|_| plain(&document.buffer.text()));
        }
    }

    /// A stamp on the document's own text is no change behind the editor's back. `before` is what was stamped.
    pub fn note_stamped(&mut self, document: &Path, before: &str, after: &str) {
        if let Some(document) = self.open.get_mut(document)
            && (plain(&document.buffer.text()) == plain(before) || document.text_on_disk == Some(plain(before)))
        {
            document.text_on_disk = Some(plain(after));
        }
    }

    /// Checks the documents that are due, and gives the messages to send.
    pub fn check(&mut self, checker: &Checker) -> Vec<Value> {
        let _pass = DiskPass::begin();
        for (path, document) in self.open.iter_mut().filter(|(_, document)| document.due != Due::Nothing) {
            // First, so that a panic below is not repeated for ever.
            let due = std::mem::replace(&mut document.due, Due::Nothing);
            let location = checker.workspace.locate_target(path);
            // For any file: it may be ours only by the configuration that cannot be read.
            if let Some(error) = location.config_error()
                && self.reported_errors.insert(error.to_string())
            {
                self.outbox.push(shown_message(MessageType::ERROR, &format!("{error}; using the defaults")));
            }
            let diagnostics = document.check(&location, checker);
            if due == Due::Publication || diagnostics != document.published {
                self.outbox.push(publication(document.uri.clone(), diagnostics.clone(), Some(document.version)));
                document.published = diagnostics;
            }
        }
        std::mem::take(&mut self.outbox)
    }
}
