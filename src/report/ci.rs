//! Findings for continuous integration: GitHub annotations and SARIF 2.1.0.

use serde_json::{Value, json};
use std::path::Path;

use crate::app::{Checked, Placed};
use crate::formats::Level;
use crate::rules::RULES;
use crate::text::printable;
use crate::workspace::{Environment, relative, repository_of, uri_of};

const RUNNER_COMMANDS: &[&str] = &[
    "error",
    "warning",
    "notice",
    "debug",
    "group",
    "endgroup",
    "echo",
    "stop-commands",
    "add-",
    "remove-",
    "set-",
    "save-",
];

/// Text that a CI runner shows and does not obey. A space breaks up each `::command::` and `##[command]`.
pub fn defused(text: &str) -> String {
    let text = text.replace("##[", "## [").replace("##vso[", "## vso[");
    let mut parts = text.split("::");
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_in_a_name = result.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let begins =
            |command: &&str| part.get(..command.len()).is_some_and(|start| start.eq_ignore_ascii_case(command));
        let starts_line = result.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        result += if starts_line || (!is_in_a_name && RUNNER_COMMANDS.iter().any(begins)) { ": :" } else { "::" };
        result += part;
    }
    result
}

/// Code hosts want paths from the repository's root, wherever the check was run.
fn from_repository(path: &Path, environment: &Environment) -> String {
    let roots = [repository_of(&environment.current_folder), repository_of(path)];
    roots.iter().flatten().find_map(|root| relative(root, path)).unwrap_or_else(|| environment.display(path))
}

pub fn github(file: &Checked, environment: &Environment) -> String {
    let path = from_repository(&file.full_path, environment);
    let data = |text: &str| defused(&printable(text)).replace('%', "%25");
    let property =
        |text: &str| printable(text).replace('%', "%25").replace("##[", "## [").replace(':', "%3A").replace(',', "%2C");
    let line = |Placed { rule, level, message, start, end, .. }: &Placed| {
        let command = if *level == Level::Info { "notice" } else { level.name() };
        let place = format!(
            "file={},line={},col={},endLine={},endColumn={}",
            property(&path),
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

fn location(path: &Path, region: Value, environment: &Environment) -> Value {
    let uri = uri_of(&from_repository(path, environment));
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

pub fn sarif(files: &[Checked], environment: &Environment) -> Value {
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
            "locations": [location(&file.full_path, region, environment)],
            "relatedLocations": finding.related.iter().map(|(path, line, _)| location(path, json!({ "startLine": line }), environment)).collect::<Vec<_>>(),
        })
    });
    let driver = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>() });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results.collect::<Vec<_>>() }],
    })
}
