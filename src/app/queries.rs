//! `list`, `search` and `debt`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::request::{texts, warnings};
use crate::handoff::{DebtItem, Listed, Match, Project};
use crate::workspace::Result;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListRequest {
    /// Each must be in a checkpoint's name, goal or fields.
    #[serde(deserialize_with = "texts")]
    pub words: Vec<String>,
    /// List at most this many.
    pub limit: Option<usize>,
    #[serde(alias = "allprojects")]
    pub all_projects: bool,
    /// Also those of the repository's other worktrees.
    pub worktrees: bool,
}

#[derive(Serialize)]
pub struct ListResult {
    pub checkpoints: Vec<Listed>,
    pub warnings: Vec<String>,
}

pub fn list(project: &Project, request: &ListRequest) -> Result<ListResult> {
    let (mut checkpoints, problems) = if request.worktrees {
        project.list_worktrees(request.all_projects)?
    } else {
        project.list(request.all_projects)?
    };
    // A file that cannot be read is among the problems already.
    let current = project.choose(None).ok().filter(|choice| !choice.is_ambiguous).and_then(|choice| choice.file);
    for entry in &mut checkpoints {
        entry.current = current.as_ref().is_some_and(|file| file.path() == entry.path);
    }
    checkpoints.retain(|entry| request.words.iter().all(|word| entry.mentions(word)));
    checkpoints.truncate(request.limit.unwrap_or(usize::MAX));
    Ok(ListResult { checkpoints, warnings: warnings(project, &problems) })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SearchRequest {
    /// Literal, in any letter case.
    pub text: String,
    pub notes: bool,
}

#[derive(Serialize)]
pub struct SearchResult {
    pub matches: Vec<Match>,
    /// A `.checkpoint` is there, whose private Notes were not searched. It says nothing of what they hold.
    pub notes_skipped: bool,
    pub warnings: Vec<String>,
}

pub fn search(project: &Project, request: &SearchRequest) -> Result<SearchResult> {
    let (matches, problems) = project.search(&request.text, request.notes)?;
    let notes_skipped = !request.notes
        && (project.root.join(".checkpoint").is_file() || !project.workspace.set_aside_tasks(&project.root).is_empty());
    Ok(SearchResult { matches, notes_skipped, warnings: warnings(project, &problems) })
}

#[derive(Serialize)]
pub struct DebtResult {
    pub items: Vec<DebtItem>,
    pub warnings: Vec<String>,
}

pub fn debt(project: &Project) -> Result<DebtResult> {
    let (items, problems) = project.debt()?;
    Ok(DebtResult { items, warnings: warnings(project, &problems) })
}
