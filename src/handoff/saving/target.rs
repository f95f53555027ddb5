//! Which format and which file a save goes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checkpoint::FileName;
use crate::formats::{self, Base, DOCS, Format, Storage, Update, fill_in};
use crate::handoff::Project;
use crate::syntax::date::DateTime;
use crate::syntax::{Parser, name_key, secrets};
use crate::workspace::{Error, Result, project_name};

const MAX_SLUG_BYTES: usize = 80;
const DEFAULT_SLUG_WORDS: usize = 6;

fn kebab_case(text: &str, most_words: usize) -> String {
    let plain = secrets::mask(text).to_lowercase().replace(['\'', '’'], "");
    let is_letter = |c: char| {
        c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{dff}' | '\u{3099}'..='\u{309a}')
    };
    let slug =
        plain.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).take(most_words).collect::<Vec<_>>().join("-");
    slug.get(..slug.floor_char_boundary(MAX_SLUG_BYTES)).unwrap_or_default().trim_end_matches('-').to_owned()
}

fn refuse_path(what: &str, word: &str) -> Result<()> {
    if word.contains(['/', '\\']) || word.contains("..") {
        return Err(Error::Refused(format!("the {what} `{word}` must be a plain name, without `/`, `\\` or `..`")));
    }
    Ok(())
}

/// The topic as a slug; by default from the goal, else the branch.
pub fn slug(topic: Option<&str>, goal: Option<&str>, branch: Option<&str>) -> Result<String> {
    if let Some(topic) = topic {
        refuse_path("topic", topic)?;
        return Some(kebab_case(topic, usize::MAX))
            .filter(|slug| !slug.is_empty())
            .ok_or_else(|| Error::Refused(format!("the topic `{topic}` has no letter or digit to name a file by")));
    }
    let mut defaults = [goal, branch].into_iter().flatten().map(|text| kebab_case(text, DEFAULT_SLUG_WORDS));
    Ok(defaults.find(|slug| !slug.is_empty()).unwrap_or_else(|| "checkpoint".to_owned()))
}

pub fn storage_of(format: &Format) -> Result<&Storage> {
    format.storage.as_ref().ok_or_else(|| {
        let written = formats::built_in().iter().filter(|format| format.storage.is_some());
        let ids: Vec<&str> = written.map(|format| format.id.as_str()).collect();
        Error::Refused(format!("`{}` is read but not written; `save` writes {}", format.id, ids.join(", ")))
    })
}

impl Project<'_> {
    /// The one asked for, else the configured one, else that of the newest checkpoint, else `session`.
    pub fn format_to_save(&self, id: Option<&str>) -> Result<Arc<Format>> {
        let config = self.workspace.config(&self.root)?;
        if let Some(id) = id {
            return config.format(id);
        }
        match config.default_format().or_else(|| self.newest_format()) {
            Some(format) => Ok(format),
            None => config.format("session"),
        }
    }

    /// The folder whose lock covers a save, and the folder that no write may leave.
    pub(in crate::handoff) fn folder_to_save_in(
        &self,
        storage: &Storage,
        project: Option<&str>,
    ) -> Result<(PathBuf, PathBuf)> {
        let (mut folder, bound) = match storage.base {
            Base::Project => (self.root.clone(), self.root.clone()),
            Base::Handoffs => {
                let Some(handoffs) = self.workspace.environment.handoffs.clone() else {
                    return Err(Error::Refused("there is no folder for briefings; set HANDOFFS or HOME".into()));
                };
                let name = match project {
                    Some(name) if !matches!(name.trim(), "" | ".") => {
                        refuse_path("project", name).map(|()| name.to_owned())?
                    }
                    _ => project_name(&self.root),
                };
                (handoffs.join(name), handoffs)
            }
        };
        for &part in storage.folder {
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

    /// Call with the folder's lock held. A slug that was cut from `goal` may also be that of other
    /// work, whose file is then passed over.
    pub(super) fn file_to_save(
        &self,
        format: &Arc<Format>,
        storage: &Storage,
        folder: &Path,
        slug: &str,
        goal: Option<&str>,
        is_filed_as_own: bool,
    ) -> PathBuf {
        if storage.update == Update::Successor {
            return unused_path(storage, folder, slug, self.now);
        }
        let is_other_work = |path: &PathBuf| {
            let (Some(goal), true) = (goal, storage.name.contains("{topic}")) else { return false };
            let stored = self.workspace.read_cached(folder, path, format);
            let stored_goal = stored.as_ref().as_ref().and_then(|stored| stored.goal());
            stored_goal.is_some_and(|(other, _)| !name_key(goal).starts_with(&name_key(&other)))
        };
        let is_from_elsewhere = |path: &PathBuf| {
            let stored = if is_filed_as_own && path.exists() {
                self.workspace.open(&self.workspace.locate(path), &mut Parser::default()).ok().flatten()
            } else {
                None
            };
            stored.is_some_and(|stored| self.is_from_a_namesake(&stored) || self.is_from_a_sibling_worktree(&stored))
        };
        let mut paths = numbered(slug).map(|slug| self.file_named(format, storage, folder, &slug));
        paths.find(|path| !is_other_work(path) && !is_from_elsewhere(path)).unwrap_or_default()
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

fn file_of_topic(format: &Format, folder: &Path, slug: &str) -> Option<String> {
    let has_topic = |name: &String| {
        let name = FileName::parse(name, format);
        [name.stem, name.slug].iter().any(|known| kebab_case(known, usize::MAX) == slug)
    };
    let names = std::fs::read_dir(folder).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(".md") && !formats::is_skipped_name(name)).filter(has_topic).max()
}

/// `slug`, `slug-2`, `slug-3` and so on.
fn numbered(slug: &str) -> impl Iterator<Item = String> {
    std::iter::once(slug.to_owned()).chain((2_u32..).map(move |number| format!("{slug}-{number}")))
}

fn new_path(storage: &Storage, folder: &Path, slug: &str, time: DateTime) -> PathBuf {
    let (date, minute) = (time.format("%Y-%m-%d").to_string(), time.format("%H-%M").to_string());
    folder.join(fill_in(storage.name, &[("date", &date), ("minute", &minute), ("topic", slug)]))
}

pub fn unused_path(storage: &Storage, folder: &Path, slug: &str, time: DateTime) -> PathBuf {
    let mut paths = numbered(slug).map(|slug| new_path(storage, folder, &slug, time));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
