//! Findings for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level as Severity, Origin, Renderer, Snippet};

use crate::app::{Checked, Placed, Totals};
use crate::formats::Level;
use crate::rules::Safety;
use crate::text::{count, printable};
use crate::workspace::Environment;

pub fn concise(file: &Checked) -> String {
    finding_lines(&file.path, &file.findings)
}

/// `path:line:column: level[rule] message`, a line each.
pub fn finding_lines(path: &str, findings: &[Placed]) -> String {
    let path = printable(path);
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
    findings.iter().map(line).collect()
}

/// With source snippets, as rustc shows them. The colours are stripped where the output is no terminal.
pub fn snippets(file: &Checked, environment: &Environment) -> String {
    let (path, renderer) = (printable(&file.path), Renderer::styled().term_width(500));
    file.findings.iter().map(|finding| renderer.render(&[snippet(&path, finding, environment)]) + "\n\n").collect()
}

fn snippet<'a>(path: &'a str, finding: &'a Placed, environment: &Environment) -> Group<'a> {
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
    let related = finding.related.iter().map(|(path, line, message)| {
        Severity::NOTE.message(format!("{message}: {}:{line}", printable(&environment.display(path))))
    });
    let fix = finding.fix.iter().map(|(safety, title)| {
        Severity::HELP
            .message(format!("{title} ({})", if *safety == Safety::Safe { "--fix" } else { "--unsafe-fixes" }))
    });
    group.elements(related.chain(fix))
}

pub fn totals_line(totals: &Totals) -> String {
    let counts = [(totals.errors, "error"), (totals.warnings, "warning"), (totals.infos, "note")];
    let found: Vec<String> =
        counts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
    let fixes = [(totals.safe_fixes, "--fix"), (totals.unsafe_fixes, "--unsafe-fixes")];
    let fixes: Vec<String> = fixes
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, flag)| format!("{number} fixable with {flag}"))
        .collect();
    let found = if found.is_empty() { "no findings".to_owned() } else { found.join(", ") };
    let fixes = if fixes.is_empty() { String::new() } else { format!(" ({})", fixes.join(", ")) };
    format!("Checked {}: {found}{fixes}", count(totals.files, "file"))
}
