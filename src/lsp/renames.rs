//! The edit that goes with a rename in the editor.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tower_lsp_server::ls_types::{FileRename, TextEdit, Uri, WorkspaceEdit};

use super::convert::{self, Converter};
use super::pending_renames::Rewrite;
use super::state::State;
use crate::handoff::Project;
use crate::ide::{self, Move};
use crate::rules;
use crate::text::{Edit, apply_edits, locked};
use crate::workspace::{File, Workspace, real_path, refuse_invalid};

pub(super) fn moves_of(renames: &[FileRename]) -> Vec<Move> {
    let path = |uri: &str| convert::path(&uri.parse().ok()?);
    renames
        .iter()
        .filter_map(|rename| Some(Move { from: path(&rename.old_uri)?, to: path(&rename.new_uri)? }))
        .collect()
}

/// One that waits for the index, so that paths written as a tail are found too.
pub(super) fn patient_workspace(state: &State) -> Workspace {
    let workspace = Workspace::new(state.workspace.environment.clone(), rules::rule_ids()).forgiving_config();
    workspace.set_folders(state.workspace.folders());
    workspace
}

/// For an editor that reloads files, only the documents with unsaved edits are in it. We write the others afterwards.
pub fn edit_for(state: &State, renames: &[FileRename]) -> Option<WorkspaceEdit> {
    let (moves, workspace) = (moves_of(renames), patient_workspace(state));
    let (snapshots, unsaved) = {
        let mut documents = locked(&state.documents);
        (documents.snapshots(), documents.unsaved(&state.workspace).paths())
    };
    let is_for_the_editor = |file: &File| !state.traits().reloads_files || unsaved.contains(file.path());
    let open: Vec<&File> = snapshots.iter().map(|snapshot| &*snapshot.file).collect();

    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    let mut rewrites = Vec::new();
    for (file, edits) in affected_files(state, &workspace, &open, &moves, is_for_the_editor) {
        let (path, before) = (file.path().to_owned(), file.checkpoint.text.clone());
        if !is_for_the_editor(&file) {
            rewrites.push(Rewrite { path, after: apply_edits(&before, &edits), before });
        } else if refuse_invalid("rename in", &path, file.encoding).is_ok() {
            let open =
                snapshots.iter().find(|snapshot| snapshot.file.path() == path).map(|snapshot| snapshot.uri.clone());
            // A copy has to follow its original.
            let copy = workspace.latest_copy_of(&file).filter(|_| !unsaved.contains(&path));
            let paths = [Some(path).filter(|_| open.is_none() || copy.is_some()), copy].into_iter().flatten();
            let edits = Converter::new(&before, state.traits()).text_edits(&edits);
            let mut seen = HashSet::new();
            let uris = open.into_iter().chain(paths.filter_map(|path| convert::uri(&path)));
            changes.extend(uris.filter(|uri| seen.insert(convert::path(uri))).map(|uri| (uri, edits.clone())));
        }
    }
    if state.traits().reloads_files {
        locked(&state.renames).announce(moves, rewrites);
    }
    (!changes.is_empty()).then(|| WorkspaceEdit::new(changes))
}

/// Each as the editor has it if `is_typed`, and else as it is on disk.
fn affected_files(
    state: &State,
    workspace: &Workspace,
    open: &[&File],
    moves: &[Move],
    is_typed: impl Fn(&File) -> bool,
) -> Vec<(File, Vec<Edit>)> {
    let evidence = state.evidence();
    let edits_of = |file: &File| {
        let edits = ide::edits_for_moves(&Project::at(workspace, &evidence, &file.root, (state.clock)()), file, moves);
        (!edits.is_empty()).then(|| (file.with_text(file.checkpoint.text.clone()), edits))
    };
    let (typed, others): (Vec<&File>, Vec<&File>) = open.iter().partition(|file| is_typed(file));
    let stored = others.iter().filter_map(|file| workspace.open(&file.location, &mut Default::default()).ok()?);
    let mut found: Vec<(File, Vec<Edit>)> = typed.iter().filter_map(|file| edits_of(file)).collect();
    found.extend(stored.filter_map(|file| edits_of(&file)));
    let roots: HashSet<PathBuf> =
        moves.iter().filter_map(|moved| Some(workspace.root_for(moved.from.parent()?))).collect();
    for root in roots {
        found.extend(Project::at(workspace, &evidence, &root, (state.clock)()).map_checkpoints(&typed, edits_of));
    }
    // A file that is reached under two names must not be edited twice.
    let mut seen = HashSet::new();
    found.retain(|(file, _)| seen.insert(real_path(file.path()).unwrap_or_else(|_| file.path().to_owned())));
    found
}
