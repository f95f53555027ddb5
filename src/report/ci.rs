//! Findings for continuous integration: GitHub annotations and SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Checked;
use super::checked::Placed;
use crate::formats::Level;
use crate::rules::RULES;
use crate::text::printable;

pub fn github(file: &Checked) -> String {
    // The runner also knows an older `##[command]` form, anywhere on a line.
    let data = |text: &str| printable(text).replace('%', "%25").replace("##[", "## [");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |Placed { rule, level, message, start, end, .. }: &Placed| {
        let command = if *level == Level::Info { "notice" } else { level.name() };
        let place = format!(
            "file={},line={},col={},endLine={},endColumn={}",
            property(&file.path),
            start.line,
            start.column,
            end.line,
            end.column
        );
        format!("::{command} {place},title={rule}::{}\n", data(message))
    };
    file.findings.iter().map(line).collect()
}

fn level(level: Level) -> &'static str {
    if level == Level::Info { "note" } else { level.name() }
}

fn location(path: &str, region: Value) -> Value {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let uri = format!("{}{}", if path.starts_with('/') { "file://" } else { "" }, utf8_percent_encode(path, RESERVED));
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

pub fn sarif(files: &[Checked]) -> Value {
    // In a SARIF message, brackets make links and braces make arguments.
    let message = |text: &str| json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") });
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": { "text": rule.summary() },
            "fullDescription": { "text": format!("{} {}", rule.what, rule.why) },
            "help": { "text": rule.remedy },
            "defaultConfiguration": { "level": level(rule.level) },
        })
    });
    let results = files.iter().flat_map(|file| file.findings.iter().map(move |finding| (file, finding))).map(|(file, finding)| {
        let Placed { start, end, .. } = finding;
        let region = json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column });
        json!({
            "ruleId": finding.rule,
            "ruleIndex": RULES.iter().position(|rule| rule.id == finding.rule),
            "level": level(finding.level),
            "message": message(&finding.message),
            "locations": [location(&file.path, region)],
            "relatedLocations": finding.related.iter().map(|(path, line, _)| location(path, json!({ "startLine": line }))).collect::<Vec<_>>(),
        })
    });
    let driver = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results.collect::<Vec<_>>() }],
    })
}
