//! `save`: the caller supplies the substance, and this supplies the path, the clock, git, the debt and the link.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::drafting::Drafter;
use super::{Content, Project, compose, target, update};
use crate::checkpoint::{Checkpoint, Stamp};
use crate::formats::{Convention, FieldKind, Format};
use crate::rules::{Finding, Trigger, lint};
use crate::syntax::{Parser, name_key};
use crate::text::Encoding;
use crate::workspace::git::Git;
use crate::workspace::{Error, File, Location, Result};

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

impl SaveRequest {
    /// A remark on each argument that the format has no place for.
    fn unused_by(&self, convention: Convention) -> impl Iterator<Item = String> {
        let arguments = [
            ("the topic", &self.topic, convention != Convention::Session),
            ("--agent", &self.agent, convention == Convention::Timestamped),
            ("--status", &self.status, convention == Convention::Timestamped),
            ("--project", &self.project, convention == Convention::Briefing),
        ];
        let unused = arguments.into_iter().filter(|(.., is_used)| !is_used);
        unused.filter_map(|(name, value, _)| Some(format!("this format has no place for {name} `{}`", value.as_ref()?)))
    }
}

pub struct Saved {
    pub file: File,
    pub backup: Option<PathBuf>,
    pub findings: Vec<Finding>,
    /// What the user should know besides.
    pub remarks: Vec<String>,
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

        let slug = target::slug(
            request.topic.as_deref(),
            parts.field("feature").or(parts.goal.as_deref()),
            stamp.branch.as_deref(),
        )?;
        let status = status(&format, request.status.as_deref().or(parts.field("status")))?;
        let (folder, bound) = self.folder_to_save_in(convention, request)?;
        if parts.say_nothing() && request.content.resolve.iter().all(|part| part.trim().is_empty()) && !request.draft {
            return Ok(None);
        }
        let _lock = self.workspace.lock(&bound, &folder)?;
        let path = self.file_to_save(
            convention,
            &format,
            &folder,
            &slug,
            parts.goal.as_deref().filter(|_| request.topic.is_none()),
        );
        self.workspace.writable(&bound, &path)?;
        if request.unsaved.contains_key(&path) {
            return Err(Error::file("save", &path, "it has unsaved edits in the editor; save or undo those first"));
        }
        let location = self.workspace.locate_as(&path, Arc::clone(&format));
        let mut drafter =
            Drafter { project: self, request, format, location, slug, stamp, remarks: request.content.remarks() };
        let history =
            (convention == Convention::Timestamped).then(|| self.workspace.history(&bound, &folder, &drafter.format));
        let (existing, encoding) = drafter.existing()?;
        drafter.remarks.extend(request.unused_by(convention));
        drafter.remarks.extend(parts.place_opening(&drafter.format, existing.is_none()));
        drafter.remarks.extend(existing.iter().flat_map(|existing| update::headings_replaced(existing, &parts)));
        let composed = match &history {
            Some(history) => drafter.successor(history, parts, status),
            None => drafter.updated(existing, &parts),
        };
        let composed = request
            .content
            .resolve
            .iter()
            .try_fold(composed, |checkpoint, part| compose::with_resolved(checkpoint, part))?;
        let mut saved = self.store(&drafter.location, &bound, composed.stamped(&drafter.stamp).text, encoding)?;
        saved.remarks = drafter.remarks;
        // The checkpoint is safe by now, so a link that cannot be moved is a remark and not a failure.
        let linked = match (convention, &history) {
            (Convention::Briefing, _) => self.point_terminal_to(&path).map(|()| None),
            (_, Some(history)) => self.workspace.point_latest(history, drafter.location.file_name()),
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
        Saved { findings: lint(self.workspace, &saved.file, Trigger::Named, self.now), ..saved }
    }

    /// Moves the time of the last update, and the session id if it was only ever the default.
    pub(super) fn dated(&self, checkpoint: Checkpoint, stamp: &Stamp) -> Checkpoint {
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
