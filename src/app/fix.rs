//! `fix`: carries out a finding's fix that is no edit to the text.

use std::path::PathBuf;

use serde::Serialize;

use super::request::warnings;
use crate::handoff::{Committed, Project, rewrite_bytes};
use crate::rules::{self, FixAction};
use crate::syntax::Parser;
use crate::text::from_windows_1252;
use crate::workspace::{Cause, File, Result, serialize};

#[derive(Serialize)]
pub struct Fixed {
    pub changed: bool,
    #[serde(serialize_with = "serialize::optional_path")]
    pub backup: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn fix(project: &Project, file: &File, rule: &str) -> Result<Fixed> {
    let fix = project.findings(file).into_iter().filter(|finding| finding.rule == rule).find_map(|finding| finding.fix);
    let backup = match &fix {
        Some(fix) if fix.action == FixAction::ConvertEncoding => convert_encoding(project, file)?.backup,
        Some(fix) => rules::apply_operation(project.workspace, file, &fix.action)?,
        None => None,
    };
    Ok(Fixed { changed: fix.is_some(), backup, warnings: warnings(project, &[]) })
}

pub(super) fn convert_encoding(project: &Project, file: &File) -> Result<Committed> {
    // An editor may show these bytes in a way of its own.
    let stored = project.workspace.open(&file.location, &mut Parser::default())?;
    rewrite_bytes(project, stored.as_ref().unwrap_or(file), Cause::Fixed, |bytes| from_windows_1252(bytes).into_bytes())
}
