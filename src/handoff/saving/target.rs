//! Which format and which file a save goes to, and which checkpoint it continues.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::slug::{self, refuse_path};
use super::{Writing, status};
use crate::checkpoint::{Checkpoint, FileName, Stamp, says_none};
use crate::formats::{self, Base, DOCS, Format, Role, Storage, Update, fill_in};
use crate::handoff::Project;
use crate::handoff::content::Parts;
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::workspace::{Error, File, Result, project_name};

pub struct Target {
    pub path: PathBuf,
    pub slug: String,
    /// The new text is added to what is there, and replaces none of it.
    pub adds: bool,
    /// For a new file, the one whose content it takes over.
    pub predecessor: Option<File>,
}

pub fn storage_of(format: &Format) -> Result<&Storage> {
    format.storage.as_ref().ok_or_else(|| {
        if format.template.is_some() {
            return Error::Refused(format!(
                "`{}` cannot be written: none of its `files` has a fixed folder and a name with at most one `*`",
                format.id
            ));
        }
        let written = formats::built_in().iter().filter(|format| format.storage.is_some());
        let ids: Vec<&str> = written.map(|format| format.id.as_str()).collect();
        Error::Refused(format!("`{}` is read but not written; `save` writes {}", format.id, ids.join(", ")))
    })
}

/// Finds mistakes in the options before any folder is made.
pub fn validate(format: &Format, writing: &Writing, parts: &Parts) -> Result<()> {
    slug::slug(writing.topic.as_deref(), None, None)?;
    writing.project.iter().try_for_each(|name| refuse_path("project", name))?;
    writing
        .status
        .as_deref()
        .or(parts.field("status"))
        .map_or(Ok(()), |given| status::spelt_for(format, given).map(drop))
}

/// The first paragraph of a goal, as far as it tells one piece of work from another.
fn goal_identity(markdown: &str) -> Vec<String> {
    let lines: Vec<&str> = markdown.trim().lines().take_while(|line| !line.trim().is_empty()).collect();
    slug::words(&lines.join(" "))
}

/// `None` unless both have a goal. `parts` are sorted for `format`.
fn is_same_goal(stored: &Checkpoint, format: &Format, parts: &Parts) -> Option<bool> {
    let (_, given) = parts.of_role(format, Role::Goal)?.pieces.first()?;
    let own = stored.raw(stored.written_body(stored.sections_of(Role::Goal).first()?));
    if says_none(own) || own.starts_with("[TODO") {
        return None;
    }
    Some(goal_identity(given) == goal_identity(own))
}

/// Whether `parts` give a checkpoint another goal than the one that it has.
pub fn changes_goal(stored: &Checkpoint, parts: &Parts) -> bool {
    is_same_goal(stored, &stored.format, parts) == Some(false)
}

pub fn has_given_goal(stored: &Checkpoint, format: &Format, parts: &Parts) -> bool {
    is_same_goal(stored, format, parts) == Some(true)
}

/// Text without a goal makes sense only as more of the same work.
fn may_continue(format: &Format, writing: &Writing, parts: &Parts) -> bool {
    let has_goal = parts.of_role(format, Role::Goal).is_some() || !parts.opening.is_empty();
    writing.adds || (!has_goal && !writing.is_draft && !writing.is_copy && writing.project.is_none())
}

impl Project<'_> {
    /// The one asked for, else the configured one, else that of the newest checkpoint, else `session`.
    pub fn format_to_save(&self, id: Option<&str>) -> Result<Arc<Format>> {
        let config = self.workspace.config(&self.root)?;
        if let Some(id) = id {
            return config.format(id);
        }
        match config.default_format().or_else(|| self.newest_format().filter(|format| format.is_native)) {
            Some(format) => Ok(format),
            None => config.format("session"),
        }
    }

    pub(super) fn is_filed_as_own(&self, storage: &Storage, writing: &Writing) -> bool {
        storage.base == Base::Handoffs && writing.project.as_ref().is_none_or(|name| *name == project_name(&self.root))
    }

    /// The folder whose lock covers a save, and the folder that no write may leave.
    pub(super) fn folder_for(
        &self,
        format: &Arc<Format>,
        writing: &Writing,
        parts: &Parts,
    ) -> Result<(PathBuf, PathBuf)> {
        let storage = storage_of(format)?;
        let topic = writing.topic.as_deref().map(slug::of_topic);
        let goes_on = storage.update == Update::Current || may_continue(format, writing, parts);
        let beside = if storage.base == Base::Handoffs || writing.is_copy {
            None
        } else if goes_on || storage.update == Update::SameTopic {
            // A topic may be kept in another folder than new ones are.
            let topic = if goes_on { topic } else { Some(slug::slug(topic.as_deref(), parts.goal.as_deref(), None)?) };
            self.continued(format, topic.as_deref(), writing)?
        } else {
            None
        };
        match beside {
            Some(file) => Ok((file.folder().to_owned(), file.location.bound().to_owned())),
            None => self.folder_to_save_in(storage, writing.project.as_deref()),
        }
    }

    fn continued(&self, format: &Arc<Format>, topic: Option<&str>, writing: &Writing) -> Result<Option<File>> {
        match &writing.continues {
            Some(path) => self.open(&self.workspace.locate_as(path, Arc::clone(format)), &mut Parser::default()),
            None => self.to_continue(format, topic, writing.adds),
        }
    }

    fn folder_to_save_in(&self, storage: &Storage, project: Option<&str>) -> Result<(PathBuf, PathBuf)> {
        let (mut folder, bound) = match storage.base {
            Base::Project => (self.root.clone(), self.root.clone()),
            Base::MainWorktree => {
                let root = self.workspace.shared_docs_root(&self.root);
                (root.clone(), root)
            }
            Base::Handoffs => {
                let Some(handoffs) = self.workspace.environment.handoffs.clone() else {
                    return Err(Error::Refused("there is no folder for briefings; set HANDOFFS or HOME".into()));
                };
                let name = project
                    .filter(|name| !matches!(name.trim(), "" | "."))
                    .map_or_else(|| project_name(&self.root), str::to_owned);
                (handoffs.join(name), handoffs)
            }
        };
        for part in &storage.folder {
            if part == DOCS {
                folder.extend(self.workspace.config(&self.root)?.docs());
            } else {
                folder.push(part);
            }
        }
        Ok((folder, bound))
    }

    /// The format of a timestamped history, and the folder of this project's.
    pub(in crate::handoff) fn chain(&self) -> Result<(Arc<Format>, PathBuf)> {
        let format = self.workspace.config(&self.root)?.format("timestamped")?;
        let (folder, _) = self.folder_to_save_in(storage_of(&format)?, None)?;
        Ok((format, folder))
    }

    /// Call with the folder's lock held.
    pub(super) fn target(
        &self,
        format: &Arc<Format>,
        writing: &Writing,
        parts: &Parts,
        stamp: &Stamp,
        folder: &Path,
    ) -> Result<Target> {
        let storage = storage_of(format)?;
        let subject = parts.field("feature").or(parts.goal.as_deref());
        let slug = slug::slug(writing.topic.as_deref(), subject, stamp.branch.as_deref())?;
        let target = |path, slug| Target { path, slug, adds: writing.adds, predecessor: None };
        if writing.is_copy && storage.name.contains("{topic}") {
            let free = numbered(&slug)
                .find(|slug| storage.update != Update::SameTopic || file_of_topic(format, folder, slug).is_none());
            return Ok(target(unused_path(storage, folder, &free.unwrap_or_default(), stamp.time), slug));
        }
        let path = self.file_by_name(format, writing, parts, folder, &slug)?;
        let continues = writing.adds || (may_continue(format, writing, parts) && !path.exists());
        if writing.is_copy || (!continues && storage.update != Update::Current) {
            return Ok(target(path, slug));
        }
        let topic = writing.topic.is_some().then_some(slug.as_str());
        let Some(current) = self.continued(format, topic, writing)? else { return Ok(target(path, slug)) };
        let slug = if topic.is_some() { slug } else { unnumbered_slug(&current, storage) };
        let path = match storage.update {
            Update::Successor => unused_path(storage, folder, &slug, self.now),
            Update::SameName if storage.base == Base::Handoffs => {
                let mut paths = numbered(&slug).map(|slug| new_path(storage, folder, &slug, self.now));
                paths.find(|path| path == current.path() || !path.exists()).unwrap_or_default()
            }
            _ => current.path().to_owned(),
        };
        let adds = writing.adds || storage.update != Update::Current;
        Ok(Target { predecessor: (path != current.path()).then_some(current), path, slug, adds })
    }

    /// A slug that was cut from the goal may also be that of other work, whose file is then passed over.
    fn file_by_name(
        &self,
        format: &Arc<Format>,
        writing: &Writing,
        parts: &Parts,
        folder: &Path,
        slug: &str,
    ) -> Result<PathBuf> {
        let storage = storage_of(format)?;
        if storage.update == Update::Successor {
            return Ok(unused_path(storage, folder, slug, self.now));
        }
        let is_other_work = |path: &PathBuf| {
            if !storage.name.contains("{topic}") || !path.exists() {
                return false;
            }
            let location = self.workspace.locate_as(path, Arc::clone(format));
            let Ok(Some(stored)) = self.workspace.open(&location, &mut Parser::default()) else { return false };
            let is_from_elsewhere = self.is_filed_as_own(storage, writing)
                && (self.is_from_a_namesake(&stored) || self.is_from_a_sibling_worktree(&stored));
            is_from_elsewhere || (writing.topic.is_none() && changes_goal(&stored.checkpoint, parts))
        };
        let mut paths = numbered(slug).map(|slug| self.file_named(format, storage, folder, &slug));
        Ok(paths.find(|path| !is_other_work(path)).unwrap_or_default())
    }

    fn file_named(&self, format: &Format, storage: &Storage, folder: &Path, slug: &str) -> PathBuf {
        if storage.update == Update::SameTopic
            && let Some(name) = file_of_topic(format, folder, slug)
        {
            return folder.join(name);
        }
        let named = FileName::parse(slug, format);
        let begins_with_date =
            named.time.is_some() && slug.starts_with(|c: char| c.is_ascii_digit()) && !named.slug.is_empty();
        new_path(storage, folder, if begins_with_date { &named.slug } else { slug }, self.now)
    }
}

/// Without the `-2` that only told it from another file of the same minute.
fn unnumbered_slug(file: &File, storage: &Storage) -> String {
    let number = file.name.slug.rsplit_once('-').filter(|(_, number)| number.parse::<u16>().is_ok());
    let Some((base, number)) = number else { return file.name.slug.clone() };
    let first = file.name.stem.strip_suffix(&format!("-{number}")).map(|stem| file.folder().join(format!("{stem}.md")));
    if storage.update == Update::Successor && first.is_some_and(|first| first.exists()) {
        base
    } else {
        &file.name.slug
    }
    .to_owned()
}

fn file_of_topic(format: &Format, folder: &Path, slug: &str) -> Option<String> {
    let has_topic = |name: &String| {
        let name = FileName::parse(name, format);
        [name.stem, name.slug].iter().any(|known| slug::words(known).join("-") == slug)
    };
    let names = std::fs::read_dir(folder).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(".md") && !formats::is_skipped_name(name)).filter(has_topic).max()
}

/// `slug`, `slug-2`, `slug-3` and so on.
fn numbered(slug: &str) -> impl Iterator<Item = String> {
    std::iter::once(slug.to_owned()).chain((2_u32..).map(move |number| format!("{slug}-{number}")))
}

fn new_path(storage: &Storage, folder: &Path, slug: &str, time: DateTime) -> PathBuf {
    let part = |pattern| time.format(pattern).to_string();
    let values = [
        ("date", &*part("%Y-%m-%d")),
        ("hour", &part("%H")),
        ("minute", &part("%M")),
        ("second", &part("%S")),
        ("topic", slug),
    ];
    folder.join(fill_in(&storage.name, &values))
}

pub fn unused_path(storage: &Storage, folder: &Path, slug: &str, time: DateTime) -> PathBuf {
    let mut paths = numbered(slug).map(|slug| new_path(storage, folder, &slug, time));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
