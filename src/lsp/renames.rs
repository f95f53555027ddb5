//! The edit that goes with a rename in the editor.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tower_lsp_server::ls_types::{FileRename, TextEdit, Uri, WorkspaceEdit};

use super::convert::{self, Converter};
use super::state::State;
use crate::handoff::Project;
use crate::ide::{self, Move};
use crate::rules;
use crate::text::locked;
use crate::workspace::{File, Workspace, real_path};

pub fn edit_for(state: &State, renames: &[FileRename]) -> Option<WorkspaceEdit> {
    let path = |uri: &str| convert::path(&uri.parse().ok()?);
    let moves: Vec<Move> = (renames.iter())
        .filter_map(|rename| Some(Move { from: path(&rename.old_uri)?, to: path(&rename.new_uri)? }))
        .collect();
    // One that waits for the index, so that paths written as a tail are found too.
    let workspace = Workspace::new(state.workspace.environment.clone(), rules::rule_ids()).forgiving_config();
    workspace.set_folders(state.workspace.folders());
    let snapshots = locked(&state.documents).snapshots();
    let open: Vec<&File> = snapshots.iter().map(|snapshot| &*snapshot.file).collect();
    let edits_of = |file: &File| {
        let edits = ide::edits_for_moves(&workspace, file, &moves);
        let converter = Converter::new(&file.checkpoint.text, state.traits());
        (!edits.is_empty()).then(|| (file.path().to_owned(), converter.text_edits(&edits)))
    };

    let roots: HashSet<PathBuf> =
        moves.iter().filter_map(|moved| Some(workspace.root_for(moved.from.parent()?))).collect();
    let evidence = state.evidence();
    let mut found: Vec<(PathBuf, Vec<TextEdit>)> = open.iter().filter_map(|file| edits_of(file)).collect();
    for root in roots {
        found.extend(Project::at(&workspace, &evidence, &root, (state.clock)()).map_checkpoints(&open, edits_of));
    }
    // A file that is reached under two names must not be edited twice.
    let mut seen = HashSet::new();
    found.retain(|(path, _)| seen.insert(real_path(path).unwrap_or_else(|_| path.clone())));
    let uri_of = |path: &PathBuf| match snapshots.iter().find(|snapshot| snapshot.file.path() == path) {
        Some(snapshot) => Some(snapshot.uri.clone()),
        None => convert::uri(path),
    };
    let changes: HashMap<Uri, Vec<TextEdit>> =
        found.into_iter().filter_map(|(path, edits)| Some((uri_of(&path)?, edits))).collect();
    (!changes.is_empty()).then(|| WorkspaceEdit::new(changes))
}
