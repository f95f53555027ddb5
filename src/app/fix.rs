//! `fix`: carries out a finding's fix that changes another file.

use std::path::PathBuf;

use serde::Serialize;

use super::request::warnings;
use crate::handoff::Project;
use crate::rules;
use crate::workspace::{File, Result, serialize};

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
        Some(fix) => rules::apply_operation(project.workspace, file, &fix.action)?,
        None => None,
    };
    Ok(Fixed { changed: fix.is_some(), backup, warnings: warnings(project, &[]) })
}
