//! Writes a rename's new paths to the disk ourselves, since an editor that saves a file also reformats it.

use std::collections::HashMap;
use std::path::Path;

use tower_lsp_server::ls_types::{FileRename, MessageType};

use super::pending_renames::Rewrite;
use super::renames::{moves_of, patient_workspace};
use super::state::State;
use crate::handoff::{Project, rewrite};
use crate::ide::{self, Move};
use crate::syntax::{Parser, list_marker};
use crate::text::locked;
use crate::workspace::{Cause, Error, Result, Workspace, file_name, refuse_invalid};

/// Gives what to tell the user.
pub fn write(state: &State, renames: &[FileRename]) -> Vec<(MessageType, String)> {
    let (moves, workspace) = (moves_of(renames), patient_workspace(state));
    let mut renames = locked(&state.renames);
    let (mut messages, mut written, mut ways_back) = (Vec::new(), Vec::new(), Vec::new());
    state.keeper.wait();
    for Rewrite { path, before, after } in renames.take(&moves) {
        let path = ide::moved(&path, &moves).unwrap_or(path);
        match write_one(state, &workspace, &path, &before, &after) {
            Ok(way_back) => {
                written.push(file_name(&path).to_owned());
                ways_back.push(way_back);
            }
            Err(error) => messages.push((MessageType::WARNING, format!("A checkpoint keeps its old paths: {error}"))),
        }
    }
    renames.announce(moves.into_iter().map(|Move { from, to }| Move { from: to, to: from }).collect(), ways_back);
    if !written.is_empty() {
        messages.push((MessageType::INFO, format!("Updated the paths in {}", written.join(", "))));
    }
    messages
}

/// Gives the way back.
fn write_one(state: &State, workspace: &Workspace, path: &Path, before: &str, after: &str) -> Result<Rewrite> {
    let file = workspace.open(&workspace.locate(path), &mut Parser::default())?;
    let file = file.ok_or_else(|| Error::NotACheckpoint(path.to_owned()))?;
    refuse_invalid("write", path, file.encoding)?;
    let old = file.checkpoint.text.clone();
    let new = if old == before { after.to_owned() } else { with_lines_changed(&old, before, after) };
    if new == old {
        return Err(Error::Changed(path.to_owned()));
    }
    let evidence = state.evidence();
    rewrite(&Project::at(workspace, &evidence, &file.root, (state.clock)()), &file, &new, Cause::Fixed)?;
    Ok(Rewrite { path: path.to_owned(), before: new, after: old })
}

/// For a file that has been saved to between a move and its undo. Its steps may have other numbers by now.
fn with_lines_changed(text: &str, before: &str, after: &str) -> String {
    fn unnumbered(line: &str) -> &str {
        list_marker(line.trim()).map_or(line, |(_, rest)| rest).trim()
    }
    let pairs = before.lines().zip(after.lines()).filter(|(old, new)| old != new);
    let changed: HashMap<&str, &str> = pairs.map(|(old, new)| (unnumbered(old), unnumbered(new))).collect();
    let change = |line: &str| match changed.get_key_value(unnumbered(line)) {
        Some((old, new)) => line.replacen(old, new, 1),
        None => line.to_owned(),
    };
    text.split_inclusive('\n').map(change).collect()
}
