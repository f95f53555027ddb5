//! The editor's commands. Each translates to an operation of `app`, shows its result and returns its JSON.

mod arguments;
mod carrying;
mod queries;
mod repairs;
mod resume;
mod save;
mod upkeep;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::command_names as names;
use super::convert::{self, Converter};
use super::documents::Unsaved;
use super::editor::Editor;
use super::snapshot::Snapshot;
use super::state::State;
use crate::handoff::Project;
use crate::rules;
use crate::syntax::Parser;
use crate::text::{Edit, locked};
use crate::workspace::{Environment, Error, File, Result, Workspace, file_name};
use arguments::Arguments;

struct Command<'a> {
    state: &'a State,
    editor: Editor,
    project: Project<'a>,
    /// The path that `uri` names.
    path: Option<PathBuf>,
    /// The checkpoint there, as the editor has it.
    file: Option<File>,
    /// False if the caller shows the result itself.
    shows: bool,
}

pub fn execute(state: &State, editor: Editor, name: &str, arguments: Vec<Value>) -> Result<Value> {
    tracing::info!("executing {name}");
    state.keeper.wait();
    let mut arguments = Arguments::new(arguments)?;
    let shows = arguments.take("show")?.unwrap_or(true);
    arguments.take::<bool>("json")?;
    if let Some(unsaved) = arguments.take::<Vec<String>>("unsaved")? {
        let paths: Vec<PathBuf> = unsaved.iter().filter_map(|uri| convert::path(&uri.parse().ok()?)).collect();
        locked(&state.documents).note_only_unsaved(&paths);
    }
    let folders = state.workspace.folders();
    let path = path_of(arguments.take("uri")?, &folders)?;
    let file = path.as_deref().and_then(|path| file_at(state, path));
    let folder = match (&file, &path) {
        (Some(file), _) => &file.root,
        (None, Some(path)) if path.is_dir() => path,
        (None, Some(path)) => path.parent().unwrap_or(path),
        (None, None) => folders.first().unwrap_or(&state.workspace.environment.current_folder),
    };
    // Paths are shown from the project's root, wherever the server was started.
    let environment =
        Environment { current_folder: state.workspace.root_for(folder), ..state.workspace.environment.clone() };
    // Unlike a keystroke, a command waits for the index, as it does on the command line.
    let mut workspace = Workspace::new(environment, rules::rule_ids()).forgiving_config();
    // These tell of the text that the user sees, such as a migration that is not saved yet.
    if [names::RESUME, names::CURRENT, names::LIST, names::SEARCH].contains(&name) {
        workspace = workspace.with_unsaved(locked(&state.documents).unsaved(&state.workspace).texts);
    }
    workspace.set_folders(folders.clone());
    let evidence = state.evidence();
    let project = Project::at(&workspace, &evidence, folder, (state.clock)());
    let mut command = Command { state, editor, project, path, file, shows };
    match name {
        names::RESUME => command.resume(arguments),
        names::SAVE => command.save(arguments),
        names::NEW => command.begin(arguments),
        names::CLOSE => command.close(arguments),
        names::CONVERT => command.convert(arguments),
        names::RESTORE => command.restore(arguments),
        names::MIGRATE => command.migrate(arguments),
        names::FIX => command.fix(arguments),
        names::END_STEP => command.end_step(arguments),
        names::RECOVER => command.recover(arguments),
        names::PUSH => command.push(arguments),
        names::PULL => command.pull(arguments),
        names::LIST => command.list(arguments),
        names::SEARCH => command.search(arguments),
        names::CURRENT => command.current(arguments),
        names::IDENTIFY => Ok(command.identify()),
        names::FORMATS => command.formats(),
        names::BASELINE_TEXT => command.baseline_text(arguments),
        _ => Err(Error::Refused(format!("there is no command `{name}`"))),
    }
}

fn path_of(uri: Option<String>, folders: &[PathBuf]) -> Result<Option<PathBuf>> {
    let Some(uri) = uri.filter(|uri| !uri.is_empty()) else { return Ok(None) };
    if Path::new(&uri).is_absolute() {
        return Ok(Some(uri.into()));
    }
    let path = uri.parse().ok().and_then(|uri| convert::path(&uri));
    if path.is_none() && folders.len() > 1 {
        return Err(Error::Refused(format!(
            "`{uri}` names no file or folder, so it is unclear which project is meant"
        )));
    }
    Ok(path)
}

fn file_at(state: &State, path: &Path) -> Option<File> {
    let open = locked(&state.documents).snapshot(path);
    if let Some(open) = open {
        return Some(open.file.with_text(open.file.checkpoint.text.clone()));
    }
    let location = state.workspace.locate_target(path);
    if !location.may_be_checkpoint() {
        return None;
    }
    state.workspace.open(&location, &mut Parser::default()).ok()?
}

impl Command<'_> {
    /// What `uri` names, if that is a checkpoint or has been one. A command must not take another in its place.
    fn active_path(&self) -> Option<PathBuf> {
        let workspace = self.project.workspace;
        let was_one = |path: &PathBuf| {
            workspace.locate(path).may_be_checkpoint() && (!path.exists() || !workspace.versions(path).is_empty())
        };
        self.file.as_ref().map(|file| file.path().to_owned()).or_else(|| self.path.clone().filter(was_one))
    }

    /// As a document, since a message of several lines is flattened.
    fn show(&self, name: &str, text: &str, when_empty: &str, warnings: &[String]) -> Result<()> {
        if !self.shows || self.editor.is_cancelled() {
            return Ok(());
        }
        self.editor.warn(warnings);
        match text.trim() {
            "" => self.editor.tell(when_empty),
            line if !line.contains('\n') => self.editor.tell(line),
            _ => self.show_document(name, text, "The result is ready")?,
        }
        Ok(())
    }

    /// `gist` is for an editor that opens no document for a server.
    fn show_document(&self, name: &str, text: &str, gist: &str) -> Result<()> {
        let path = self.project.workspace.store(&self.project.root)?.write_view(name, text)?;
        if !self.editor.open(&path) {
            self.editor.tell(&format!("{gist} (all of it: {})", path.display()));
        }
        Ok(())
    }

    /// What a command has done, with the way back if it replaced any text.
    fn report(&self, text: &str, backup: Option<&Path>, warnings: &[String]) {
        if self.shows {
            self.editor.tell_with_files(text, backup.map(|backup| ("Show backup", backup)).as_slice(), None);
            self.editor.warn(warnings);
        }
    }

    /// With the project's name, where several are open.
    fn display(&self, path: &Path) -> String {
        let shown = self.project.workspace.environment.display(path);
        match self.project.workspace.folders().len() {
            0 | 1 => shown,
            _ => format!("{shown} of {}", file_name(&self.project.root)),
        }
    }

    fn unsaved(&self) -> Unsaved {
        locked(&self.state.documents).unsaved(&self.state.workspace)
    }

    fn refuse_unsaved(&self, path: &Path) -> Result<()> {
        if self.unsaved().texts.contains_key(path) { Err(Error::UnsavedEdits(path.to_owned())) } else { Ok(()) }
    }

    fn open_snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        locked(&self.state.documents).snapshots().into_iter().find(|snapshot| snapshot.file.path() == path)
    }

    fn edit(&self, snapshot: &Snapshot, edit: Edit) -> bool {
        self.editor.apply(Converter::of(snapshot, self.editor.traits).workspace_edit(snapshot, &[edit]))
    }
}
