//! A file's text at a checkpoint's baseline, for an editor's diff.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::handoff::Project;
use crate::text::decode;
use crate::workspace::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BaselineTextRequest {
    /// Absolute.
    pub path: PathBuf,
    pub commit: String,
}

#[derive(Serialize)]
pub struct BaselineText {
    /// Empty for a file that did not exist then, or was no text.
    pub text: String,
    pub binary: bool,
}

pub fn baseline_text(project: &Project, request: &BaselineTextRequest) -> Result<BaselineText> {
    let failed = |cause: &dyn ToString| Error::file("read an earlier version of", &request.path, cause.to_string());
    let repository = project.repository().ok_or_else(|| failed(&"this folder is in no git repository"))?;
    let name = repository.name_of(&request.path).ok_or_else(|| failed(&"it is not in this repository"))?;
    let commit = repository.find_commit(&request.commit).map_err(|failure| failed(&failure))?;
    let commit = commit.ok_or_else(|| failed(&"the commit is not in this repository"))?;
    let found = repository.git.read_objects(&[format!("{commit}:{name}")], |_, bytes| bytes.to_vec());
    let bytes = found.map_err(|failure| failed(&failure))?.pop().flatten().unwrap_or_default();
    let text = decode(&bytes).ok().map(|(text, _)| text);
    Ok(BaselineText { binary: text.is_none(), text: text.unwrap_or_default() })
}
