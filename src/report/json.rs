//! The JSON that programs rely on. Keys are only ever added.

use std::path::Path;

use serde_json::{Value, json};

use super::checked::Placed;
use super::{Checked, Totals};
use crate::handoff::{DebtItem, Decision, Listed, Match, Migrated, Resumption, Saved, ServerReport, Status};
use crate::rules::{Finding, Safety};
use crate::syntax::date::rfc3339;
use crate::text::{Position, printable};
use crate::workspace::{Environment, File};

const VERSION: u32 = 1;

/// Indented, and with the control characters escaped that JSON would allow as they are.
pub fn to_text(value: &Value) -> String {
    let text = format!("{value:#}\n");
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | ' '..='~' => escaped.push(c),
            c if printable(c.encode_utf8(&mut [0; 4])).starts_with(c) => escaped.push(c),
            c => escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    escaped
}

fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}

fn finding(finding: &Placed) -> Value {
    let position = |position: Position| json!({ "line": position.line, "column": position.column });
    json!({
        "rule": finding.rule,
        "severity": finding.level.name(),
        "message": finding.message,
        "fix": finding.fix.as_ref().map(|(safety, _)| if *safety == Safety::Safe { "safe" } else { "unsafe" }),
        "start": position(finding.start),
        "end": position(finding.end),
    })
}

fn findings(file: &File, findings: &[Finding], environment: &Environment) -> Vec<Value> {
    Checked::new(file, findings, environment).findings.iter().map(finding).collect()
}

pub fn check(files: &[Checked]) -> Value {
    let totals = Totals::of(files);
    let file = |file: &Checked| json!({ "path": file.path, "format": file.format, "findings": file.findings.iter().map(finding).collect::<Vec<_>>() });
    json!({
        "version": VERSION,
        "files": files.iter().map(file).collect::<Vec<_>>(),
        "summary": { "files": totals.files, "errors": totals.errors, "warnings": totals.warnings },
    })
}

/// With nothing saved, the same keys hold nothing.
pub fn save(saved: Option<&Saved>, servers: Option<&ServerReport>, environment: &Environment) -> Value {
    json!({
        "version": VERSION,
        "path": saved.map(|saved| path(saved.file.path())),
        "format": saved.map(|saved| &saved.file.format().id),
        "backup": saved.and_then(|saved| saved.backup.as_deref()).map(path),
        "findings": saved.map(|saved| findings(&saved.file, &saved.findings, environment)).unwrap_or_default(),
        "remarks": saved.map(|saved| saved.remarks.as_slice()).unwrap_or_default(),
        "servers": servers.map(|report| report.lines.as_slice()).unwrap_or_default(),
    })
}

pub fn migration(migrated: &Migrated, diff: Option<&str>) -> Value {
    json!({
        "version": VERSION,
        "path": path(&migrated.path),
        "changed": migrated.change.is_some(),
        "backup": migrated.backup.as_deref().map(path),
        "diff": diff,
    })
}

pub fn resume(resumption: &Resumption, with_text: bool, environment: &Environment) -> Value {
    let Resumption { file, summary, .. } = resumption;
    let status = match resumption.status {
        Status::Decided(Decision::Resume) => "resume",
        Status::Decided(Decision::Discard) => "discard",
        Status::Decided(Decision::Ignore) => "ignore",
        Status::Absent => "absent",
        Status::DeprecatedSchema => "deprecated_schema",
        Status::Ambiguous => "ambiguous",
        Status::Stale => "stale",
    };
    let (file, summary) = (file.as_ref(), summary.as_ref());
    let drift = summary.map(|summary| &summary.drift);
    let branches = drift.and_then(|drift| drift.branch.as_ref());
    json!({
        "version": VERSION,
        "status": status,
        "path": file.map(|file| path(file.path())),
        "format": file.map(|file| &file.format().id),
        "reason": super::resumption::reason(resumption, environment),
        "goal": summary.and_then(|summary| summary.goal.as_ref()),
        "plans": summary.iter().flat_map(|summary| &summary.plans).map(|plan| &plan.id).collect::<Vec<_>>(),
        "next": summary.map(|summary| summary.next.as_slice()).unwrap_or_default(),
        "blocked": summary.map(|summary| summary.blocked.as_slice()).unwrap_or_default(),
        "debt": summary.map(|summary| summary.debt.as_slice()).unwrap_or_default(),
        "updated": file.filter(|_| resumption.status != Status::DeprecatedSchema).and_then(File::updated).map(rfc3339),
        "drift": {
            "commits": drift.and_then(|drift| drift.commits),
            "branch": branches.map(|(_, now)| now),
            "saved_branch": branches.map(|(then, _)| then),
            "changed": drift.map(|drift| drift.changed.as_slice()).unwrap_or_default(),
            "missing": drift.map(|drift| drift.missing.as_slice()).unwrap_or_default(),
        },
        "findings": file.zip(summary).map(|(file, summary)| findings(file, &summary.findings, environment)).unwrap_or_default(),
        "candidates": resumption.candidates.iter().map(listed).collect::<Vec<_>>(),
        "message": resumption.message,
        "text": file.filter(|_| with_text && summary.is_some()).map(|file| file.checkpoint.masked()),
        "recorded": resumption.recorded.as_deref().map(path),
        "servers": resumption.servers.as_ref().map(|report| report.lines.as_slice()).unwrap_or_default(),
    })
}

fn listed(entry: &Listed) -> Value {
    json!({
        "path": path(&entry.path),
        "name": entry.name,
        "topic": entry.topic,
        "format": entry.format,
        "updated": entry.updated.map(rfc3339),
        "status": entry.status,
        "agent": entry.agent,
        "goal": entry.goal,
    })
}

pub fn list(entries: &[Listed]) -> Value {
    json!({ "version": VERSION, "checkpoints": entries.iter().map(listed).collect::<Vec<_>>() })
}

pub fn search(matches: &[Match]) -> Value {
    let one = |found: &Match| json!({ "path": path(&found.path), "line": found.line, "section": found.section, "text": found.text });
    json!({ "version": VERSION, "matches": matches.iter().map(one).collect::<Vec<_>>() })
}

pub fn debt(items: &[DebtItem]) -> Value {
    let one = |item: &DebtItem| json!({ "text": item.text, "state": item.state.name(), "since": item.since.map(rfc3339), "path": path(&item.path) });
    json!({ "version": VERSION, "items": items.iter().map(one).collect::<Vec<_>>() })
}
