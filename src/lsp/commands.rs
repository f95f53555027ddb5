//! The editor's commands. Each translates to an operation of `app`, shows its result and returns its JSON.

mod arguments;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::WorkspaceEdit;

use super::command_names::{FIX, LIST, MIGRATE, RESUME, SAVE, SEARCH};
use super::convert::{self, Converter};
use super::editor::{Editor, REMEDIES};
use super::snapshot::Snapshot;
use super::state::State;
use crate::app::{
    self, Decision, MigrateRequest, ResumeRequest, Resumption, SaveOutcome, SaveRequest, Saved, SearchRequest, Status,
};
use crate::formats::Level;
use crate::handoff::Project;
use crate::report::{self, View};
use crate::rules;
use crate::syntax::Parser;
use crate::text::{Edit, count, locked, printable};
use crate::workspace::{Environment, Error, File, Result, Workspace, absolute, file_name};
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
    let mut arguments = Arguments::new(arguments)?;
    let shows = arguments.take("show")?.unwrap_or(true);
    arguments.take::<bool>("json")?;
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
    let workspace = Workspace::new(environment, rules::rule_ids()).forgiving_config();
    workspace.set_folders(folders.clone());
    let evidence = state.evidence();
    let project = Project::at(&workspace, &evidence, folder, (state.clock)());
    let command = Command { state, editor, project, path, file, shows };
    match name {
        RESUME => command.resume(arguments),
        SAVE => command.save(arguments),
        MIGRATE => command.migrate(arguments),
        LIST => command.list(arguments),
        SEARCH => command.search(arguments),
        FIX => command.fix(arguments),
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

/// What is about to be resumed, in a line.
fn subject(resumption: &Resumption) -> String {
    let name = resumption.path.as_deref().map_or("", file_name);
    let goal = resumption.summary.goal.as_deref().unwrap_or("no goal");
    format!("{name}: {goal} Changed since: {}.", report::drift_line(&resumption.drift))
}

impl Command<'_> {
    /// As a document, since a message of several lines is flattened.
    fn show(&self, name: &str, text: &str, when_empty: &str, warnings: &[String]) -> Result<()> {
        if !self.shows || self.editor.is_cancelled() {
            return Ok(());
        }
        self.editor.warn(warnings);
        match text.trim() {
            "" => self.editor.tell(when_empty),
            line if !line.contains('\n') => self.editor.tell(line),
            _ => {
                let path = self.project.workspace.write_view(&self.project.root, name, text)?;
                if !self.editor.open(&path) {
                    let goal = text.lines().find(|line| line.starts_with("Goal:")).unwrap_or("The result is ready");
                    let step = text.lines().find_map(|line| line.strip_prefix("  1. "));
                    let step = step.map(|step| format!(" · Next: {step}")).unwrap_or_default();
                    self.editor.tell(&format!("{goal}{step} (all of it: {})", path.display()));
                }
            }
        }
        Ok(())
    }

    fn display(&self, path: &Path) -> String {
        self.project.workspace.environment.display(path)
    }

    fn open_snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        locked(&self.state.documents).snapshots().into_iter().find(|snapshot| snapshot.file.path() == path)
    }

    fn edit(&self, snapshot: &Snapshot, edit: Edit) -> bool {
        self.editor.apply(Converter::of(snapshot, self.editor.traits).workspace_edit(snapshot, &[edit]))
    }

    fn resume(mut self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (ResumeRequest, _) = arguments.into_request()?;
        self.editor.traits.answers_questions &= request.decision.is_none();
        if let Some(file) = &self.file
            && file.path().exists()
            && request.format.as_ref().is_none_or(|id| *id == file.format().id)
        {
            request.name.get_or_insert_with(|| file.path().display().to_string());
        }
        let present = |resumption: &Resumption| self.editor.set_subject(subject(resumption));
        let mut resumption = app::resume(&self.project, &request, &self.editor, &present)?;
        REMEDIES.add_to(&mut resumption);
        resumption.warnings.extend(unknown_keys);
        let view = View::new(&self.project, &request, &REMEDIES);
        let mut text = report::decision_text(&resumption, &view);
        if resumption.status != Status::Discard {
            text.insert_str(0, &report::resumption_text(&resumption, &view));
        }
        if resumption.status != Status::Ignore {
            self.show("resume.txt", &text, "There is no checkpoint to resume", &resumption.warnings)?;
        }
        Ok(report::json::of(&resumption))
    }

    fn save(mut self, mut arguments: Arguments) -> Result<Value> {
        let Project { workspace, root, .. } = &self.project;
        // As for Resume, such a word means "ask nothing". Any other text is a decision to record.
        self.editor.traits.answers_questions &= arguments.take_if_valid::<Decision>("decision").is_none();
        let from: Option<PathBuf> = arguments.take("from")?;
        let (mut request, unknown_keys): (SaveRequest, _) = arguments.into_request()?;
        if let Some(from) = from {
            request.markdown = Some(workspace.read_within(root, &absolute(root, &from))?.0);
        }
        request.draft |= !request.has_content() && !request.add && request.stop_servers.is_none();
        request.unsaved = locked(&self.state.documents).unsaved(workspace);
        request.active = self.file.take();

        let mut saved = app::save(&self.project, &request, &self.editor)?;
        saved.warn(unknown_keys);
        // An unsaved buffer gets the stamp too. Any other is reloaded by its editor.
        if let (SaveOutcome::Restamped(stamped), Some(active)) = (&saved.outcome, &request.active)
            && request.unsaved.contains(active.path())
            && let Some(open) = self.open_snapshot(active.path())
            && open.file.checkpoint.text == active.checkpoint.text
        {
            self.edit(&open, Edit::between(&active.checkpoint.text, stamped));
        }
        self.state.refresh();
        if self.shows {
            self.show_saved(&saved, &request);
        }
        saved.failure.take().map_or_else(|| Ok(report::json::of(&saved)), Err)
    }

    fn show_saved(&self, saved: &Saved, request: &SaveRequest) {
        let Some(path) = &saved.path else { return };
        let is_written = matches!(saved.outcome, SaveOutcome::Written);
        let errors = saved.findings.iter().filter(|finding| finding.level == Level::Error).count();
        let shown = self.display(path);
        if is_written && !request.has_content() {
            self.editor.tell(&format!("Saved the new draft {shown}"));
        } else if errors > 0 {
            self.editor.tell(&format!("Saved {shown}, with {}", count(errors, "error")));
        } else {
            self.editor.tell(&format!("Saved {shown}"));
        }
        self.editor.warn(&saved.warnings);
        self.editor.warn(&saved.servers.lines);
        if is_written {
            self.editor.open(path);
        }
    }

    fn migrate(self, arguments: Arguments) -> Result<Value> {
        let (mut request, unknown_keys): (MigrateRequest, _) = arguments.into_request()?;
        let path = match (&request.path, &self.path) {
            (Some(named), _) => absolute(&self.project.root, named),
            (None, Some(active)) if active.ends_with(".checkpoint") || active.ends_with(".ai/MEMORY.md") => {
                active.clone()
            }
            (None, _) => self.project.root.join(".checkpoint"),
        };
        request.path = Some(path.clone());
        let is_unsaved = locked(&self.state.documents).unsaved(self.project.workspace).contains(&path);
        let mut migrated = match self.open_snapshot(&path) {
            // In an open document it is one edit, which can be undone.
            Some(open) if self.editor.traits.applies_edits || is_unsaved => {
                let (migrated, edit) = app::migrate_text(&self.project, &request, &open.file)?;
                if edit.is_some_and(|edit| !self.edit(&open, edit)) {
                    return Err(Error::file(
                        "migrate",
                        &path,
                        "the editor did not apply the change; save the file and try again",
                    ));
                }
                migrated
            }
            _ => app::migrate(&self.project, &request)?,
        };
        migrated.warnings.extend(unknown_keys);
        let done = format!(
            "{} is {} migrated",
            self.display(&migrated.path),
            if migrated.changed { "now" } else { "already" }
        );
        self.show("migration.diff", migrated.diff.as_deref().unwrap_or_default(), &done, &migrated.warnings)?;
        self.state.refresh();
        Ok(report::json::of(&migrated))
    }

    fn list(self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys) = arguments.into_request()?;
        let mut result = app::list(&self.project, &request)?;
        result.warnings.extend(unknown_keys);
        self.show(
            "checkpoints.txt",
            &report::list_table(&result.checkpoints),
            "No checkpoints found",
            &result.warnings,
        )?;
        Ok(report::json::of(&result))
    }

    fn search(self, arguments: Arguments) -> Result<Value> {
        let (request, unknown_keys): (SearchRequest, _) = arguments.into_request()?;
        if request.text.is_empty() {
            return Err(Error::Refused("give the `text` to search for".into()));
        }
        let mut result = app::search(&self.project, &request)?;
        result.warnings.extend(unknown_keys);
        let mut text = report::match_lines(&result.matches, &self.project.workspace.environment);
        if !text.is_empty() {
            text.insert_str(0, &format!("Lines with \"{}\":\n", printable(&request.text)));
        }
        self.show("search.txt", &text, "No matches", &result.warnings)?;
        Ok(report::json::of(&result))
    }

    fn fix(self, mut arguments: Arguments) -> Result<Value> {
        let file = self.file.as_ref().ok_or_else(|| Error::Refused("`uri` must name a checkpoint".into()))?;
        // For a client that takes actions only as commands.
        if let Some(edit) = arguments.take::<WorkspaceEdit>("edit")? {
            let version = self.open_snapshot(file.path()).map(|open| open.version);
            if version != arguments.take("version")? {
                return Err(Error::file("fix", file.path(), "it has changed since the fix was offered"));
            }
            return Ok(report::json::of(&json!({ "changed": self.editor.apply(edit), "backup": null })));
        }
        let fixed = app::fix(&self.project, file, &arguments.take::<String>("rule")?.unwrap_or_default())?;
        self.editor.warn(&fixed.warnings);
        self.state.refresh();
        Ok(report::json::of(&fixed))
    }
}
