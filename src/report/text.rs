//! Findings and diffs for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level as Severity, Origin, Renderer, Snippet};

use super::Checked;
use super::checked::Placed;
use crate::formats::Level;
use crate::rules::Safety;
use crate::syntax::secrets;
use crate::text::{printable, printable_lines};

/// `path:line:column: level[rule] message`, a line each.
pub fn concise(file: &Checked) -> String {
    let path = printable(&file.path);
    let line = |finding: &Placed| {
        format!(
            "{path}:{}:{}: {}[{}] {}\n",
            finding.start.line,
            finding.start.column,
            finding.level.name(),
            finding.rule,
            finding.message
        )
    };
    file.findings.iter().map(line).collect()
}

/// With source snippets, as rustc shows them. The colours are stripped where the output is no terminal.
pub fn snippets(file: &Checked) -> String {
    let (path, renderer) = (printable(&file.path), Renderer::styled().term_width(500));
    file.findings.iter().map(|finding| renderer.render(&[snippet(&path, finding)]) + "\n\n").collect()
}

fn snippet<'a>(path: &'a str, finding: &'a Placed) -> Group<'a> {
    let severity = match finding.level {
        Level::Error => Severity::ERROR,
        Level::Warning => Severity::WARNING,
        Level::Info => Severity::INFO,
    };
    let group = Group::with_title(severity.primary_title(&finding.message).id(finding.rule));
    let origin = Origin::path(path).line(finding.start.line).char_column(finding.start.column);
    let group = match &finding.excerpt {
        Some((line, marked)) => {
            let source = Snippet::source(line)
                .line_start(finding.start.line)
                .annotation(AnnotationKind::Primary.span(marked.clone()));
            // The renderer counts columns in what it is shown, which is wrong for a line that was cut.
            if line.starts_with('…') {
                group.element(origin).element(source)
            } else {
                group.element(source.path(path))
            }
        }
        None => group.element(origin),
    };
    let related = finding
        .related
        .iter()
        .map(|(path, line, message)| Severity::NOTE.message(format!("{message}: {}:{line}", printable(path))));
    let fix = finding.fix.iter().map(|(safety, title)| {
        Severity::HELP
            .message(format!("{title} ({})", if *safety == Safety::Safe { "--fix" } else { "--unsafe-fixes" }))
    });
    group.elements(related.chain(fix))
}

/// A unified diff with secrets masked.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    // CRLF stays, so that the diff applies.
    let shown = |text: &str| secrets::mask(text).split("\r\n").map(printable_lines).collect::<Vec<_>>().join("\r\n");
    let (old, new, path) = (shown(old), shown(new), printable(path));
    similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&old, &new)
        .unified_diff()
        .header(&path, &path)
        .to_string()
}
