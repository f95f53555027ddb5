//! The editor's commands. Each runs the command line's code and returns its JSON.

mod arguments;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::backend::Shared;
use super::convert::{self, Converter};
use super::documents::Snapshot;
use super::editor::Editor;
use crate::checkpoint::Schema;
use crate::formats::{Convention, Level};
use crate::handoff::{Decision, Migrated, Project, ResumeRequest, SaveRequest, Saved, Status};
use crate::report::{self, View};
use crate::rules;
use crate::syntax::Parser;
use crate::text::{Edit, apply_edits, count};
use crate::workspace::{Error, File, Result, Workspace, locked};
use arguments::Arguments;

pub const RESUME: &str = "checkpoint.resume";
pub const SAVE: &str = "checkpoint.save";
pub const MIGRATE: &str = "checkpoint.migrate";
pub const LIST: &str = "checkpoint.list";
pub const SEARCH: &str = "checkpoint.search";
/// Carries out a fix that changes another file.
pub const FIX: &str = "checkpoint.fix";
pub const NAMES: [&str; 6] = [RESUME, SAVE, MIGRATE, LIST, SEARCH, FIX];

struct Command<'a> {
    shared: &'a Shared,
    editor: Editor,
    arguments: Arguments,
    project: Project<'a>,
    /// The checkpoint that `uri` names, as the editor has it.
    file: Option<File>,
    /// The path that `uri` names.
    path: Option<PathBuf>,
}

pub fn execute(shared: &Shared, mut editor: Editor, name: &str, arguments: Vec<Value>) -> Result<Value> {
    let arguments = Arguments::new(arguments)?;
    // Unlike a keystroke, a command waits for the index, as it does on the command line.
    let workspace = &Workspace::new(shared.workspace.environment.clone(), rules::rule_ids()).forgiving_config();
    workspace.set_folders(shared.workspace.folders());
    let uri = arguments.text("uri")?.filter(|uri| !uri.is_empty());
    let as_path = |uri: &String| Some(PathBuf::from(uri)).filter(|path| path.is_absolute());
    let path = uri.as_ref().and_then(|uri| as_path(uri).or_else(|| convert::path(&uri.parse().ok()?)));
    if let Some(uri) = uri.filter(|_| path.is_none() && workspace.folders().len() > 1) {
        return Err(Error::Refused(format!(
            "`{uri}` names no file or folder, so it is unclear which project is meant"
        )));
    }
    let file = path.as_deref().and_then(|path| match locked(&shared.documents).snapshot(path) {
        Some(open) => Some(open.file.with_text(open.file.checkpoint.text.clone())),
        None => Some(workspace.locate_target(path))
            .filter(|location| location.may_be_checkpoint())
            .and_then(|location| workspace.open(&location, &mut Parser::default()).ok()?),
    });
    let folders = workspace.folders();
    let around = |path: &Path| if path.is_dir() { path.to_owned() } else { path.parent().unwrap_or(path).to_owned() };
    let folder = file
        .as_ref()
        .map(|file| file.root.clone())
        .or(path.as_deref().map(around))
        .or(folders.first().cloned())
        .unwrap_or_else(|| workspace.environment.current_folder.clone());
    let project = Project::at(workspace, &folder, (shared.clock)());
    editor.traits.answers_questions &= arguments.get::<Decision>("decision")?.is_none();
    let command = Command { shared, editor, arguments, project, file, path };
    match name {
        RESUME => command.resume(),
        SAVE => command.save(),
        MIGRATE => command.migrate(),
        LIST => command.list(),
        SEARCH => command.search(),
        FIX => command.fix(),
        _ => Err(Error::Refused(format!("there is no command `{name}`"))),
    }
}

impl Command<'_> {
    /// As a document, since a message of several lines is flattened. `show: false` leaves that to the caller.
    fn show(&self, name: &str, text: &str, when_empty: &str) -> Result<()> {
        if self.arguments.get("show")? == Some(false) {
            return Ok(());
        }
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

    /// Paths are shown from the project's root, wherever the server was started.
    fn environment(&self) -> crate::workspace::Environment {
        crate::workspace::Environment {
            current_folder: self.project.root.clone(),
            ..self.project.workspace.environment.clone()
        }
    }

    fn open_snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        locked(&self.shared.documents).snapshots().into_iter().find(|snapshot| snapshot.file.path() == path)
    }

    fn edit(&self, snapshot: &Snapshot, edit: Edit) -> bool {
        self.editor.apply(Converter::of(snapshot, self.editor.traits.unit).workspace_edit(
            snapshot,
            &[edit],
            self.editor.traits.versioned_edits,
        ))
    }

    fn resume(&self) -> Result<Value> {
        let arguments = &self.arguments;
        let format = arguments.text("format")?;
        let meant = self
            .file
            .as_ref()
            .filter(|file| file.path().exists() && format.as_ref().is_none_or(|id| *id == file.format().id));
        let request = ResumeRequest {
            name: arguments.text("name")?.or_else(|| meant.map(|file| file.path().display().to_string())),
            message: arguments.text("message")?,
            format,
            yes: arguments.flag("yes")?,
            decision: arguments.get("decision")?.or(arguments.flag("discard")?.then_some(Decision::Discard)),
            record: arguments.flag("record")?,
            start_servers: arguments.ports("startservers")?,
        };
        if request.start_servers.is_some() && self.editor.traits.is_untrusted {
            return Err(Error::Refused("servers are not started in an untrusted workspace".into()));
        }
        let (resumption, environment) = (self.project.resume(&request, &self.editor)?, self.environment());
        let view = View::new(arguments.flag("full")?, arguments.flag("recap")?);
        let outcome = report::decision_text(&resumption, &environment);
        match resumption.status {
            Status::Decided(Decision::Ignore) => {}
            Status::Decided(Decision::Discard) => self.show("resume.txt", &outcome, "")?,
            _ => self.show(
                "resume.txt",
                &(report::resumption_text(&resumption, view, self.project.now, &environment) + &outcome),
                "There is no checkpoint to resume",
            )?,
        }
        Ok(report::json::resume(&resumption, view.full, &environment))
    }

    fn save(&self) -> Result<Value> {
        let arguments = &self.arguments;
        let (content, format) = (arguments.content(&self.project)?, arguments.text("format")?);
        let topic = arguments.text("topic")?;
        let meant = self.file.as_ref().filter(|file| {
            file.format().convention.is_some() && format.as_ref().is_none_or(|id| *id == file.format().id)
        });
        let unsaved = locked(&self.shared.documents).unsaved(self.project.workspace);
        let in_place = meant.filter(|file| {
            content.is_empty()
                && topic.is_none()
                && !file.format().is(Convention::Timestamped)
                && file.checkpoint.schema == Schema::Current
        });
        let saved = match in_place {
            Some(file) => Some(self.restamp(file, unsaved.contains_key(file.path()))?),
            None if content.is_empty() && meant.is_some_and(|file| file.checkpoint.schema == Schema::Old) => {
                return Err(Error::Refused("this checkpoint is in the old schema; migrate it first".into()));
            }
            None => self.project.save(&SaveRequest {
                topic: topic
                    .or_else(|| meant.filter(|file| file.name.time.is_some()).map(|file| file.name.slug.clone())),
                format: format.or_else(|| meant.map(|file| file.format().id.clone())),
                agent: arguments.text("agent")?,
                status: arguments.text("status")?,
                project: arguments.text("project")?,
                draft: content.is_empty() || arguments.flag("draft")?,
                force: arguments.flag("force")?,
                content: content.clone(),
                unsaved,
            })?,
        };
        let servers = saved
            .as_ref()
            .zip(arguments.ports("stopservers")?)
            .map(|(saved, ports)| self.project.stop_servers(&saved.file, &ports, &self.editor))
            .transpose()?;
        self.shared.refresh();
        self.editor.refresh_lenses();
        if let Some(saved) = saved.as_ref().filter(|_| arguments.get("show").ok().flatten() != Some(false)) {
            let errors = saved.findings.iter().filter(|finding| finding.level == Level::Error).count();
            let flaws = if errors > 0 && (in_place.is_some() || !content.is_empty()) {
                format!(", with {}", count(errors, "error"))
            } else {
                String::new()
            };
            let done = if in_place.is_none() && content.is_empty() { "Saved the new draft" } else { "Saved" };
            self.editor.tell(&format!("{done} {}{flaws}", self.environment().display(saved.file.path())));
            saved
                .remarks
                .iter()
                .chain(servers.iter().flat_map(|report| &report.lines))
                .for_each(|remark| self.editor.warn(remark));
            if in_place.is_none() {
                self.editor.open(saved.file.path());
            }
        }
        Ok(report::json::save(saved.as_ref(), servers.as_ref(), &self.environment()))
    }

    /// Unsaved text is written, and the buffer gets the stamp too. Otherwise the disk is the newer, and editors reload it.
    fn restamp(&self, file: &File, is_unsaved: bool) -> Result<Saved> {
        let stored = (!is_unsaved)
            .then(|| self.project.workspace.open(&file.location, &mut Parser::default()))
            .transpose()?
            .flatten();
        let saved = self.project.restamp(stored.as_ref().unwrap_or(file))?;
        if let Some(open) = self
            .open_snapshot(file.path())
            .filter(|open| is_unsaved && open.file.checkpoint.text == file.checkpoint.text)
        {
            self.edit(&open, Edit::between(&file.checkpoint.text, &saved.file.checkpoint.text));
        }
        Ok(saved)
    }

    fn migrate(&self) -> Result<Value> {
        let (force, is_preview) = (self.arguments.flag("force")?, self.arguments.flag("diff")?);
        let named =
            self.arguments.text("path")?.map(|path| crate::workspace::absolute(&self.project.root, Path::new(&path)));
        let meant = self.path.clone().filter(|path| path.ends_with(".checkpoint") || path.ends_with(".ai/MEMORY.md"));
        let path = named.or(meant).unwrap_or_else(|| self.project.root.join(".checkpoint"));
        let is_unsaved = locked(&self.shared.documents).unsaved(self.project.workspace).contains_key(&path);
        // In an open document it is one edit, which can be undone.
        let migrated = match self.open_snapshot(&path).filter(|_| self.editor.traits.applies_edits || is_unsaved) {
            Some(open) => {
                let (edit, old) = (self.project.migration(&open.file, force)?, &open.file.checkpoint.text);
                let change = edit.as_ref().map(|edit| (old.clone(), apply_edits(old, std::slice::from_ref(edit))));
                if edit.filter(|_| !is_preview).is_some_and(|edit| !self.edit(&open, edit)) {
                    return Err(Error::file(
                        "migrate",
                        &path,
                        "the editor did not apply the change; save the file and try again",
                    ));
                }
                Migrated { path, change, backup: None }
            }
            None => self.project.migrate(Some(&path), force, is_preview)?,
        };
        let shown = self.environment().display(&migrated.path);
        let diff = migrated.change.as_ref().filter(|_| is_preview).map(|(old, new)| report::diff(&shown, old, new));
        self.show(
            "migration.diff",
            diff.as_deref().unwrap_or_default(),
            &format!("{shown} is {} migrated", if migrated.change.is_some() { "now" } else { "already" }),
        )?;
        self.shared.refresh();
        Ok(report::json::migration(&migrated, diff.as_deref()))
    }

    fn list(&self) -> Result<Value> {
        let (entries, _) = self.project.list(
            &self.arguments.texts("words")?,
            self.arguments.get("limit")?,
            self.arguments.flag("allprojects")?,
        )?;
        self.show("checkpoints.txt", &report::list_table(&entries), "No checkpoints found")?;
        Ok(report::json::list(&entries))
    }

    fn search(&self) -> Result<Value> {
        let text =
            self.arguments.text("text")?.ok_or_else(|| Error::Refused("give the `text` to search for".into()))?;
        let (matches, _) = self.project.search(&text, self.arguments.flag("notes")?)?;
        let lines = report::match_lines(&matches, &self.environment());
        self.show(
            "search.txt",
            &if matches.is_empty() {
                lines
            } else {
                format!("Lines with \"{}\":\n{lines}", crate::text::printable(&text))
            },
            "No matches",
        )?;
        Ok(report::json::search(&matches))
    }

    fn fix(&self) -> Result<Value> {
        let file = self.file.as_ref().ok_or_else(|| Error::Refused("`uri` must name a checkpoint".into()))?;
        let (workspace, rule) = (self.project.workspace, self.arguments.text("rule")?);
        let findings = rules::lint(workspace, file, rules::Trigger::Open, self.project.now);
        let change = findings
            .iter()
            .filter(|finding| Some(finding.rule) == rule.as_deref())
            .find_map(|finding| Some(&finding.fix.as_ref()?.change));

        let backup = change.map(|change| rules::apply_operation(workspace, file, change)).transpose()?.flatten();
        self.shared.refresh();
        Ok(json!({ "version": 1, "changed": change.is_some(), "backup": backup }))
    }
}
