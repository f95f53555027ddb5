//! `save`: the caller supplies the substance, and this supplies the path, the clock, git, the debt and the link.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::{Parts, code_span};
use super::{Content, Project, compose, target};
use crate::checkpoint::{Checkpoint, Schema, Stamp, is_absolute};
use crate::formats::{Convention, FieldKind, Format, Role};
use crate::rules::{Finding, Occasion, lint};
use crate::syntax::{Parser, escape, name_key};
use crate::text::{Edit, Encoding, count, printable, shorten};
use crate::workspace::git::Git;
use crate::workspace::{Error, File, History, Location, Resolution, Resolver, Result, relative};

const MAX_LISTED_CHANGES: usize = 50;

#[derive(Clone, Debug, Default)]
pub struct SaveRequest {
    pub topic: Option<String>,
    pub format: Option<String>,
    pub content: Content,
    pub agent: Option<String>,
    pub status: Option<String>,
    pub project: Option<String>,
    pub draft: bool,
    pub force: bool,
    /// Files that an editor holds with unsaved changes, and their text.
    pub unsaved: HashMap<PathBuf, String>,
}

pub struct Saved {
    pub file: File,
    pub backup: Option<PathBuf>,
    pub findings: Vec<Finding>,
    /// What the user should know besides.
    pub remarks: Vec<String>,
}

/// One save, from the moment that its file is known.
struct Saver<'a> {
    project: &'a Project<'a>,
    request: &'a SaveRequest,
    format: Arc<Format>,
    location: Location,
    slug: String,
    stamp: Stamp,
    remarks: Vec<String>,
}

impl Project<'_> {
    pub(super) fn stamp(&self) -> Stamp {
        let git = Git::at(&self.root);
        Stamp { time: self.now, branch: git.as_ref().and_then(Git::branch), commit: git.as_ref().and_then(Git::commit) }
    }

    /// `None` if there is nothing to save.
    pub fn save(&self, request: &SaveRequest) -> Result<Option<Saved>> {
        let (format, convention) = self.format_to_save(request.format.as_deref())?;
        let mut parts = request.content.parts(self, &format);
        let stamp = self.stamp();
        let given = |key: &str| parts.fields.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str());
        let slug = target::slug(
            request.topic.as_deref(),
            given("feature").or(parts.goal.as_deref()),
            stamp.branch.as_deref(),
        )?;
        let status = status(&format, request.status.as_deref().or(given("status")))?;
        let (folder, bound) = self.folder_to_save_in(convention, request)?;
        if request.content.is_empty() && !request.draft {
            return Ok(None);
        }
        let _lock = self.workspace.lock(&bound, &folder)?;
        // A slug that was cut from the goal may be that of other work, which must not be updated with this.
        let own_goal = parts
            .goal
            .as_deref()
            .filter(|_| request.topic.is_none() && matches!(convention, Convention::Briefing | Convention::Context));
        let is_other_work = |path: &Path| {
            own_goal.is_some_and(|own| {
                self.workspace
                    .neighbour(&bound, path, &format)
                    .as_ref()
                    .as_ref()
                    .and_then(Checkpoint::goal)
                    .is_some_and(|(other, _)| !name_key(own).starts_with(&name_key(&other)))
            })
        };
        let slugs = std::iter::once(slug.clone()).chain((2_u32..).map(|number| format!("{slug}-{number}")));
        let path = slugs
            .map(|slug| self.file_to_save(convention, &format, &folder, &slug))
            .find(|path| !is_other_work(path))
            .unwrap_or_default();
        self.workspace.writable(&bound, &path)?;
        if request.unsaved.contains_key(&path) {
            return Err(Error::file("save", &path, "it has unsaved edits in the editor; save or undo those first"));
        }
        let location = self.workspace.locate_as(&path, Arc::clone(&format));
        let mut saver = Saver { project: self, request, format, location, slug, stamp, remarks: Vec::new() };
        let history =
            (convention == Convention::Timestamped).then(|| self.workspace.history(&bound, &folder, &saver.format));
        let (existing, encoding) = saver.existing()?;
        parts.place_opening(&saver.format, existing.is_none());
        saver.remarks.extend(existing.iter().flat_map(|existing| compose::headings_replaced(existing, &parts)));
        let composed = match &history {
            Some(history) => saver.successor(history, parts, status),
            None => saver.updated(existing, &parts),
        };
        let composed = request
            .content
            .resolve
            .iter()
            .try_fold(composed, |checkpoint, part| compose::with_resolved(checkpoint, part))?;
        let mut saved = self.store(&saver.location, &bound, composed.stamped(&saver.stamp).text, encoding)?;
        saved.remarks = saver.remarks;
        // The checkpoint is safe by now, so a link that cannot be moved is a remark and not a failure.
        let linked = match (convention, &history) {
            (Convention::Briefing, _) => self.point_terminal_to(&path).map(|()| None),
            (_, Some(history)) => self.workspace.point_latest(history, saver.location.file_name()),
            _ => Ok(None),
        };
        saved.backup = linked
            .unwrap_or_else(|error| {
                saved.remarks.push(error.to_string());
                None
            })
            .or(saved.backup);
        Ok(Some(self.checked(saved)))
    }

    /// Stamps a checkpoint that is open in an editor, and writes it with any unsaved text.
    pub fn restamp(&self, file: &File) -> Result<Saved> {
        let _lock = self.workspace.lock(file.location.bound(), file.folder())?;
        let stamp = self.stamp();
        let checkpoint = Checkpoint::read(file.checkpoint.text.as_str(), file.format());
        let text = self.dated(checkpoint, &stamp).stamped(&stamp).text;
        let encoding = self.workspace.read(&file.location).map(|(_, encoding)| encoding).unwrap_or_default();
        let mut saved = self.store(&file.location, file.location.bound(), text, encoding)?;
        if file.format().is(Convention::Briefing) && self.workspace.environment.is_in_handoffs(file.path()) {
            saved.remarks.extend(self.point_terminal_to(file.path()).err().map(|error| error.to_string()));
        }
        Ok(self.checked(saved))
    }

    pub(super) fn store(&self, location: &Location, bound: &Path, text: String, encoding: Encoding) -> Result<Saved> {
        let failed = |cause: &dyn ToString| Error::file("write", &location.path, cause.to_string());
        let bytes = encoding.encode(&text).map_err(|cause| failed(&cause))?;
        if bytes.len() > crate::workspace::MAX_FILE_BYTES {
            return Err(failed(&"it would be over the limit of 4 MiB, and could not be read back"));
        }
        let file = self
            .workspace
            .parse(location, text, &mut Parser::default())
            .ok_or_else(|| failed(&"it would not be a checkpoint"))?;
        let backup = self.workspace.write(bound, &location.path, &bytes)?.backup;
        self.workspace.unmark_discarded(&location.path);
        Ok(Saved { file, backup, findings: Vec::new(), remarks: Vec::new() })
    }

    fn checked(&self, saved: Saved) -> Saved {
        Saved { findings: lint(self.workspace, &saved.file, Occasion::Named, self.now), ..saved }
    }

    /// Moves the time of the last update, and the session id if it was only ever the default.
    fn dated(&self, checkpoint: Checkpoint, stamp: &Stamp) -> Checkpoint {
        let format = Arc::clone(&checkpoint.format);
        let earlier_default = checkpoint.written_stamp().and_then(|(earlier, _)| earlier.commit);
        let is_default =
            |id: &str| id == "unknown" || id.starts_with("[TODO") || Some(id) == earlier_default.as_deref();
        let keeps_id = checkpoint.value_of(FieldKind::SessionId).is_some_and(|id| !is_default(&id));
        let values = format.fields.iter().filter_map(|spec| match spec.kind {
            FieldKind::Updated | FieldKind::Time => Some((spec.name.as_str(), format.time_value(spec.kind, self.now)?)),
            FieldKind::SessionId if !keeps_id => {
                Some((spec.name.as_str(), stamp.commit.clone().unwrap_or_else(|| "unknown".to_owned())))
            }
            _ => None,
        });
        compose::with_fields(checkpoint, values)
    }
}

/// The format's own spelling of a status; its first if none is given.
fn status(format: &Format, given: Option<&str>) -> Result<String> {
    let Some(values) = format
        .fields
        .iter()
        .find_map(|spec| if let FieldKind::Status(values) = spec.kind { Some(values) } else { None })
    else {
        return Ok(String::new());
    };
    let known = values.iter().find(|known| given.is_none_or(|given| name_key(given) == name_key(known)));
    known.map(|known| (*known).to_owned()).ok_or_else(|| {
        Error::Refused(format!("`{}` is not a status; use one of {}", given.unwrap_or_default(), values.join(", ")))
    })
}

impl Saver<'_> {
    /// The checkpoint to update, unless the save starts blank.
    fn existing(&mut self) -> Result<(Option<Checkpoint>, Encoding)> {
        let (workspace, path) = (self.project.workspace, &self.location.path);
        if !path.exists() {
            return Ok(Default::default());
        }
        let unknown = || {
            Error::file(
                "replace",
                path,
                "it is not a session checkpoint, and may be another program's; pass --force to replace it, or run `checkpoint-lsp migrate --force` to keep its text",
            )
        };
        let (text, encoding) = match workspace.read(&self.location) {
            Err(Error::NotText(..) | Error::TooLarge(_)) if self.request.force => return Ok(Default::default()),
            Err(Error::NotText(..)) if self.format.is(Convention::Session) => return Err(unknown()),
            read => read?,
        };
        let checkpoint = Checkpoint::read(text, &self.format);
        match checkpoint.schema {
            Schema::Current if !workspace.is_discarded(path, &checkpoint.text) => {
                return Ok((Some(checkpoint), encoding));
            }
            Schema::Unknown if !self.request.force => return Err(unknown()),
            Schema::Old => self
                .remarks
                .push("the file was in the old schema and was replaced; its text is in the backup".to_owned()),
            _ => {}
        }
        Ok(Default::default())
    }

    fn title(&self, parts: &Parts) -> String {
        let own = parts.title.as_deref().map(|title| title.strip_prefix("Checkpoint:").unwrap_or(title).trim());
        // From the slug, which holds nothing that could be markup or a placeholder.
        printable(&shorten(own.unwrap_or(&self.slug.replace('-', " ")), 100))
    }

    fn updated(&mut self, existing: Option<Checkpoint>, parts: &Parts) -> Checkpoint {
        let format = &self.format;
        let start = existing.unwrap_or_else(|| {
            if !format.is(Convention::Context) {
                return compose::blank(format, format.title, self.request.draft);
            }
            let (title, today) = (self.title(parts), self.project.now.format("%Y-%m-%d").to_string());
            let blank = compose::blank(format, &format!("# Checkpoint: {title}"), self.request.draft);
            let name = self.location.name(format);
            compose::with_fields(
                blank,
                [
                    ("title", title),
                    ("slug", name.stem),
                    ("topic", name.slug),
                    ("created", today.clone()),
                    ("updated", today),
                    ("type", "checkpoint".to_owned()),
                ],
            )
        });
        let start =
            compose::with_fields(start, parts.fields.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let checkpoint = compose::with_parts(self.project.dated(start, &self.stamp), parts);
        if !format.is(Convention::Briefing) {
            return checkpoint;
        }
        let checkpoint = self.with_absolute_paths(checkpoint, parts);
        self.project.with_running_servers(checkpoint, &mut self.remarks)
    }

    /// In the sections given: a leading path becomes absolute, and a plan's id gains its path.
    fn with_absolute_paths(&self, checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
        let workspace = self.project.workspace;
        let Some(file) = workspace.parse(&self.location, checkpoint.text.clone(), &mut Parser::default()) else {
            return checkpoint;
        };
        let file = File { root: self.project.root.clone(), knows_project: true, ..file };
        let is_given = |role: Option<Role>| {
            role.is_some_and(|role| {
                matches!(role, Role::Files | Role::Plans) && parts.of_role(&self.format, role).is_some()
            })
        };
        let resolver = Resolver::new(workspace, &file);
        let relative_paths = file
            .checkpoint
            .mentions()
            .paths
            .iter()
            .filter(|mention| mention.leads && is_given(mention.role) && !is_absolute(&mention.path));
        let paths = relative_paths.map(|mention| match resolver.resolve(mention) {
            Resolution::Found(path) if path.ends_with(mention.path.trim_start_matches("./")) => (mention.span, path),
            _ => (mention.span, resolver.expected(&mention.path)),
        });
        let is_whole_plan_ref = |span: &crate::text::Span| {
            is_given(Some(Role::Plans))
                && file.checkpoint.section_at(span.start).is_some_and(|section| {
                    section.role == Some(Role::Plans) && section.body.trim(&file.checkpoint.text) == *span
                })
        };
        let plans = workspace
            .named_plans(&file)
            .into_iter()
            .filter(|(span, _)| is_whole_plan_ref(span))
            .map(|(span, plan)| (span, plan.path));
        checkpoint.edited(
            &paths.chain(plans).map(|(span, path)| Edit::replace(span, path.display().to_string())).collect::<Vec<_>>(),
        )
    }

    /// The next file of a chain.
    fn successor(&mut self, history: &History, mut parts: Parts, status: String) -> Checkpoint {
        let (workspace, format) = (self.project.workspace, Arc::clone(&self.format));
        // Debt must not vanish because one file of the chain is damaged.
        let mut earlier =
            history.members.iter().rev().map(|member| history.folder.join(&member.name)).filter_map(|path| {
                let read =
                    workspace.read_within(&history.bound, &path).map(|(text, _)| Checkpoint::read(text, &format));
                let readable = read.and_then(|found| {
                    if found.sections.iter().any(|section| section.spec.is_some()) {
                        Ok(found)
                    } else {
                        Err(Error::file("read", &path, "it has none of a checkpoint's sections"))
                    }
                });
                readable
                    .map_err(|error| {
                        self.remarks.push(format!("{error}; debt is carried from the checkpoint before it"))
                    })
                    .ok()
            });
        let previous = earlier.next();
        if parts.of_role(&format, Role::Files).is_none() {
            let changed = self.changed_files(previous.as_ref(), &history.folder);
            parts.add_role(&format, Role::Files, if changed.is_empty() { "None".to_owned() } else { changed }, false);
        }
        let blank = compose::blank(&format, &format!("# Checkpoint: {}", self.title(&parts)), self.request.draft);
        let given = |key: &str| parts.fields.iter().find(|(name, _)| name == key).map(|(_, value)| value.clone());
        let fields = [
            (
                "agent",
                self.request
                    .agent
                    .clone()
                    .or_else(|| given("agent"))
                    .filter(|agent| !agent.trim().is_empty())
                    .unwrap_or_else(|| "unknown".to_owned()),
            ),
            ("feature", self.slug.clone()),
            ("status", status),
            ("checkpoint", self.location.file_name().to_owned()),
            ("previous", history.newest().map_or_else(|| "none".to_owned(), |newest| newest.name.clone())),
        ];
        let others = parts
            .fields
            .iter()
            .filter(|(name, _)| !["agent", "feature", "status"].contains(&name.as_str()))
            .map(|(name, value)| (name.as_str(), value.clone()));
        let checkpoint = compose::with_parts(
            compose::with_fields(self.project.dated(blank, &self.stamp), fields.into_iter().chain(others)),
            &parts,
        );
        match &previous {
            Some(previous) => compose::with_carried_debt(checkpoint, previous),
            None => checkpoint,
        }
    }

    /// What git has seen change since the previous checkpoint, committed or not.
    fn changed_files(&self, previous: Option<&Checkpoint>, history: &Path) -> String {
        let Some(git) = Git::at(&self.project.root) else { return String::new() };
        let mut changes: Vec<(PathBuf, Option<&str>)> =
            git.changes().into_iter().map(|change| (change.path, change.remark)).collect();
        let committed =
            previous.and_then(Checkpoint::stamp).and_then(|stamp| git.differing_since(stamp.commit.as_deref(), None));
        changes.extend(
            committed
                .into_iter()
                .flatten()
                .map(|path| (path.symlink_metadata().is_err().then_some("deleted"), path))
                .map(|(remark, path)| (path, remark)),
        );
        changes.sort_by(|a, b| a.0.cmp(&b.0));
        changes.dedup_by(|a, b| a.0 == b.0);
        let listed = changes.iter().filter(|(path, _)| !path.starts_with(history)).filter_map(|(path, remark)| {
            let remark = remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
            Some(escape::item("-", &(code_span(&printable(&relative(&self.project.root, path)?)) + &remark)))
        });
        let mut items: Vec<String> = listed.collect();
        if let Some(more) = items.len().checked_sub(MAX_LISTED_CHANGES).filter(|&more| more > 0) {
            items.truncate(MAX_LISTED_CHANGES);
            items.push(format!("- and {}", count(more, "more file")));
        }
        items.join("\n")
    }
}
