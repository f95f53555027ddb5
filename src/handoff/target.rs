//! Which format and which file a save goes to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Project, SaveRequest};
use crate::checkpoint::FileName;
use crate::formats::{Convention, Format};
use crate::syntax::{name_key, secrets};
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

impl Project<'_> {
    /// The one asked for, else the configured one, else that of the newest checkpoint, else `session`.
    pub(super) fn format_to_save(&self, id: Option<&str>) -> Result<(Arc<Format>, Convention)> {
        let config = self.workspace.config(&self.root)?;
        let format = match id {
            Some(id) => config.format(id)?,
            None => {
                config.default_format().or_else(|| self.newest_format()).map_or_else(|| config.format("session"), Ok)?
            }
        };
        let convention = format.convention.ok_or_else(|| {
            Error::Refused(format!(
                "`{}` is read but not written; `save` writes session, briefing, timestamped and context",
                format.id
            ))
        })?;
        Ok((format, convention))
    }

    /// The folder whose lock covers a save, and the folder that no write may leave.
    pub(super) fn folder_to_save_in(
        &self,
        convention: Convention,
        request: &SaveRequest,
    ) -> Result<(PathBuf, PathBuf)> {
        let within_root = |folder: PathBuf| Ok((folder, self.root.clone()));
        match convention {
            Convention::Session => within_root(self.root.clone()),
            Convention::Timestamped => within_root(self.history_folder()),
            Convention::Context => within_root(
                self.workspace
                    .config(&self.root)?
                    .docs()
                    .into_iter()
                    .chain(["context", "checkpoints"])
                    .fold(self.root.clone(), |path, part| path.join(part)),
            ),
            Convention::Briefing => {
                let handoffs =
                    self.workspace.environment.handoffs.clone().ok_or_else(|| {
                        Error::Refused("there is no folder for briefings; set HANDOFFS or HOME".into())
                    })?;
                let name = request.project.clone().filter(|name| !matches!(name.trim(), "" | "."));
                name.as_deref().map(|name| refuse_path("project", name)).transpose()?;
                Ok((handoffs.join(name.unwrap_or_else(|| project_name(&self.root))), handoffs))
            }
        }
    }

    pub(super) fn history_folder(&self) -> PathBuf {
        self.root.join(".ai").join("checkpoints")
    }

    /// Call with the folder's lock held. A slug that was cut from `goal` may also be that of other
    /// work, whose file is then passed over.
    pub(super) fn file_to_save(
        &self,
        convention: Convention,
        format: &Arc<Format>,
        folder: &Path,
        slug: &str,
        goal: Option<&str>,
    ) -> PathBuf {
        let goal = goal.filter(|_| matches!(convention, Convention::Briefing | Convention::Context)).map(name_key);
        let is_other_work = |path: &PathBuf| {
            let stored = || self.workspace.read_cached(folder, path, format).as_ref().as_ref()?.goal();
            goal.as_ref().is_some_and(|own| stored().is_some_and(|(other, _)| !own.starts_with(&name_key(&other))))
        };
        let slugs = std::iter::once(slug.to_owned()).chain((2_u32..).map(|number| format!("{slug}-{number}")));
        slugs
            .map(|slug| self.file_named(convention, format, folder, &slug))
            .find(|path| !is_other_work(path))
            .unwrap_or_default()
    }

    fn file_named(&self, convention: Convention, format: &Format, folder: &Path, slug: &str) -> PathBuf {
        let today = self.now.format("%Y-%m-%d");
        let named = FileName::parse(slug, format);
        let undated =
            if named.time.is_some() && slug.starts_with(|c: char| c.is_ascii_digit()) && !named.slug.is_empty() {
                &named.slug
            } else {
                slug
            };
        match convention {
            Convention::Session => folder.join(".checkpoint"),
            Convention::Briefing => folder.join(format!("{today}-{undated}")).join("briefing.md"),
            Convention::Timestamped => unused_name(folder, &format!("{}_{slug}", self.now.format("%Y-%m-%d_%H-%M"))),
            Convention::Context => {
                let has_topic = |name: &String| {
                    let name = FileName::parse(name, format);
                    [name.stem, name.slug].iter().any(|known| kebab_case(known, usize::MAX) == slug)
                };
                let names = std::fs::read_dir(folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter_map(|entry| entry.file_name().into_string().ok());
                let existing = names
                    .filter(|name| name.ends_with(".md") && !crate::formats::is_skipped_name(name))
                    .filter(has_topic)
                    .max();
                folder.join(existing.unwrap_or_else(|| format!("{today}-{undated}.md")))
            }
        }
    }
}

pub fn unused_name(folder: &Path, stem: &str) -> PathBuf {
    let first = folder.join(format!("{stem}.md"));
    let mut names =
        std::iter::once(first.clone()).chain((2_u32..).map(|number| folder.join(format!("{stem}-{number}.md"))));
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or(first)
}
