//! Byte ranges, paths and text, into the protocol's terms and back.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types as lsp;

use super::capabilities::ClientTraits;
use super::snapshot::Snapshot;
use crate::formats::Level;
use crate::ide::FileRange;
use crate::rules::Finding;
use crate::syntax::secrets;
use crate::text::{Edit, LineIndex, Position, Span, line_ending, printable, with_line_ending};
use crate::workspace::{absolute, uri_of};

/// `None` for a document that is no file, such as an untitled one or a side of a diff.
pub fn path(uri: &lsp::Uri) -> Option<PathBuf> {
    // The library would take the server of `file://wsl.localhost/…` for a drive.
    let path = match uri.authority().map(|authority| authority.host()) {
        Some(server) if cfg!(windows) && !["", "localhost"].contains(&server) => {
            let server = percent_encoding::percent_decode_str(server).decode_utf8_lossy();
            PathBuf::from(format!(r"\\{server}{}", uri.path().decode().to_string_lossy().replace('/', "\\")))
        }
        _ => uri.to_file_path()?.into_owned(),
    };
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") || !path.is_absolute() {
        return None;
    }
    Some(absolute(Path::new(""), &path))
}

pub fn uri(path: &Path) -> Option<lsp::Uri> {
    match path.to_str() {
        Some(on_a_server) if on_a_server.starts_with(r"\\") => uri_of(on_a_server).parse().ok(),
        _ => lsp::Uri::from_file_path(path),
    }
}

pub fn position(position: lsp::Position) -> Position {
    Position { line: position.line as usize, column: position.character as usize }
}

fn lsp_position(position: Position) -> lsp::Position {
    let clamped = |number| u32::try_from(number).unwrap_or(u32::MAX);
    lsp::Position::new(clamped(position.line), clamped(position.column))
}

pub fn location(place: &FileRange) -> Option<lsp::Location> {
    Some(lsp::Location::new(uri(&place.path)?, lsp::Range::new(lsp_position(place.start), lsp_position(place.end))))
}

pub fn line_location(path: &Path, line: usize) -> Option<lsp::Location> {
    let start = Position { line, column: 0 };
    location(&FileRange { path: path.to_owned(), start, end: start })
}

/// One line for a notification, in which some editors would turn `[text](command:…)` into a button.
pub fn message_text(text: &str) -> String {
    printable(&secrets::mask(text)).replace("](", "] (")
}

pub struct Converter<'a> {
    text: &'a str,
    lines: LineIndex<'a>,
    traits: ClientTraits,
}

impl<'a> Converter<'a> {
    pub fn new(text: &'a str, traits: ClientTraits) -> Self {
        Self { text, lines: LineIndex::new(text), traits }
    }

    pub fn of(snapshot: &'a Snapshot, traits: ClientTraits) -> Self {
        Self::new(&snapshot.file.checkpoint.text, traits)
    }

    pub fn offset(&self, at: lsp::Position) -> usize {
        self.lines.offset(position(at), self.traits.unit)
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        let [start, end] =
            [span.start, span.end].map(|offset| lsp_position(self.lines.position(offset, self.traits.unit)));
        lsp::Range::new(start, end)
    }

    pub fn text_edit(&self, edit: &Edit) -> lsp::TextEdit {
        let text = if edit.text.contains(['\n', '\r']) {
            with_line_ending(&edit.text, line_ending(self.text))
        } else {
            edit.text.clone()
        };
        lsp::TextEdit::new(self.range(edit.span), text)
    }

    pub fn text_edits(&self, edits: &[Edit]) -> Vec<lsp::TextEdit> {
        edits.iter().map(|edit| self.text_edit(edit)).collect()
    }

    /// With the version where the client takes one, so that an edit to older text is refused.
    pub fn workspace_edit(&self, snapshot: &Snapshot, edits: &[Edit]) -> lsp::WorkspaceEdit {
        let edits = edits.iter().map(|edit| self.text_edit(edit));
        if !self.traits.versioned_edits {
            return lsp::WorkspaceEdit::new([(snapshot.uri.clone(), edits.collect())].into());
        }
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier::new(snapshot.uri.clone(), snapshot.version);
        let edit = lsp::TextDocumentEdit { text_document, edits: edits.map(lsp::OneOf::Left).collect() };
        lsp::WorkspaceEdit { document_changes: Some(lsp::DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }

    pub fn diagnostics<'f>(
        &self,
        uri: &lsp::Uri,
        findings: impl IntoIterator<Item = &'f Finding>,
    ) -> Vec<lsp::Diagnostic> {
        let diagnostic = |finding: &Finding| {
            let related = finding.related.as_ref().and_then(|related| {
                if !self.traits.related_information {
                    return None;
                }
                let location = match &related.path {
                    Some(path) => line_location(path, related.line)?,
                    None => lsp::Location::new(uri.clone(), self.range(self.lines.line(related.line))),
                };
                Some(vec![lsp::DiagnosticRelatedInformation { location, message: related.message.clone() }])
            });
            let severity = match finding.level {
                Level::Error => lsp::DiagnosticSeverity::ERROR,
                Level::Warning => lsp::DiagnosticSeverity::WARNING,
                Level::Info => lsp::DiagnosticSeverity::INFORMATION,
            };
            let code = lsp::NumberOrString::String(finding.rule.to_owned());
            lsp::Diagnostic::new(
                self.range(finding.span),
                Some(severity),
                Some(code),
                Some(env!("CARGO_PKG_NAME").to_owned()),
                finding.message.clone(),
                related,
                None,
            )
        };
        findings.into_iter().map(diagnostic).collect()
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_path_on_a_server_comes_back_from_its_uri() {
        let written: lsp::Uri = "file://wsl.localhost/Debian/my%20shop/HANDOFF.md".parse().unwrap();
        assert_eq!(path(&written).unwrap(), Path::new(r"\\wsl.localhost\Debian\my shop\HANDOFF.md"));
        assert_eq!(uri(&path(&written).unwrap()), Some(written));
    }
}
