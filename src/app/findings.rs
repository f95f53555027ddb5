//! Findings with their positions, kept after the text that they are about is gone.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::formats::Level;
use crate::rules::{Finding, Safety};
use crate::text::{LineIndex, Position, Span, Unit, printable};
use crate::workspace::{Environment, File};

/// How much of a long line is shown on each side of a finding.
const CONTEXT_BYTES: usize = 80;
const MAX_MARKED_BYTES: usize = 200;

pub struct Placed {
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    /// Only a fix that the command line can apply.
    pub fix: Option<(Safety, String)>,
    /// Counted from one, columns in characters.
    pub start: Position,
    pub end: Position,
    /// The line, masked, and the part of it to mark. Nothing for private text.
    pub excerpt: Option<(String, Range<usize>)>,
    /// A path, a line counted from one, and what is there.
    pub related: Option<(PathBuf, usize, String)>,
}

impl Serialize for Placed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = |position: Position| json!({ "line": position.line, "column": position.column });
        let finding = json!({
            "rule": self.rule,
            "severity": self.level.name(),
            "message": self.message,
            "fix": self.fix.as_ref().map(|(safety, _)| if *safety == Safety::Safe { "safe" } else { "unsafe" }),
            "start": position(self.start),
            "end": position(self.end),
        });
        finding.serialize(serializer)
    }
}

#[derive(Serialize)]
pub struct Checked {
    /// For people: from the current folder, if it lies below that.
    pub path: String,
    #[serde(skip)]
    pub full_path: PathBuf,
    pub format: String,
    pub findings: Vec<Placed>,
}

impl Checked {
    pub fn new(file: &File, findings: &[Finding], environment: &Environment) -> Self {
        let checkpoint = &file.checkpoint;
        // An unknown file is another program's, and none of our business to show.
        let is_shown = |finding: &Finding| {
            !checkpoint.is_private(finding.span.start) && checkpoint.schema != crate::checkpoint::Schema::Unknown
        };
        let lines = LineIndex::new(if findings.is_empty() { "" } else { &checkpoint.text });
        let path = environment.display(file.path());
        let place = |finding: &Finding| Placed {
            excerpt: is_shown(finding)
                .then(|| excerpt(checkpoint.masked(), lines.line(lines.line_of(finding.span.start)), finding.span))
                .flatten(),
            related: finding.related.as_ref().map(|related| {
                (related.path.as_deref().unwrap_or(file.path()).to_owned(), related.line + 1, related.message.clone())
            }),
            ..Placed::new(finding, &lines)
        };
        Self {
            findings: findings.iter().map(place).collect(),
            path,
            full_path: file.path().to_owned(),
            format: file.format().id.clone(),
        }
    }

    /// For a file whose text was not read.
    pub fn unread(path: &Path, format: &str, findings: &[Finding], environment: &Environment) -> Self {
        Self {
            path: environment.display(path),
            full_path: path.to_owned(),
            format: format.to_owned(),
            findings: findings.iter().map(|finding| Placed::new(finding, &LineIndex::new(""))).collect(),
        }
    }
}

impl Placed {
    fn new(finding: &Finding, lines: &LineIndex) -> Self {
        let position = |offset| {
            let Position { line, column } = lines.position(offset, Unit::Char);
            Position { line: line + 1, column: column + 1 }
        };
        Self {
            rule: finding.rule,
            level: finding.level,
            message: finding.message.clone(),
            fix: finding
                .fix
                .as_ref()
                .filter(|fix| fix.safety != Safety::EditorOnly)
                .map(|fix| (fix.safety, printable(&fix.title))),
            start: position(finding.span.start),
            end: position(finding.span.end),
            excerpt: None,
            related: None,
        }
    }
}

fn excerpt(text: &str, line: Span, span: Span) -> Option<(String, Range<usize>)> {
    let floor = |offset: usize| text.floor_char_boundary(offset);
    let marked = span.until(floor(span.end.min(line.end).min(span.start + MAX_MARKED_BYTES)));
    let window = Span::new(
        floor(marked.start.saturating_sub(CONTEXT_BYTES)).max(line.start),
        floor(marked.end + CONTEXT_BYTES).min(line.end),
    );
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let before = format!("{}{}", cut(window.start > line.start), printable(window.until(marked.start).of(text)));
    let inside = printable(marked.of(text));
    let range = before.len()..before.len() + inside.len();
    (!line.trim(text).is_empty()).then(|| {
        (
            format!("{before}{inside}{}{}", printable(window.from(marked.end).of(text)), cut(window.end < line.end)),
            range,
        )
    })
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub files: usize,
    pub errors: usize,
    pub warnings: usize,
    #[serde(skip)]
    pub infos: usize,
    #[serde(skip)]
    pub safe_fixes: usize,
    #[serde(skip)]
    pub unsafe_fixes: usize,
}

impl Totals {
    pub fn of(files: &[Checked]) -> Self {
        let tally = |wanted: &dyn Fn(&Placed) -> bool| {
            files.iter().flat_map(|file| &file.findings).filter(|finding| wanted(finding)).count()
        };
        let at = |level| tally(&|finding| finding.level == level);
        let fixes = |safety| tally(&|finding| finding.fix.as_ref().is_some_and(|(other, _)| *other == safety));
        Self {
            files: files.len(),
            errors: at(Level::Error),
            warnings: at(Level::Warning),
            infos: at(Level::Info),
            safe_fixes: fixes(Safety::Safe),
            unsafe_fixes: fixes(Safety::Unsafe),
        }
    }
}
