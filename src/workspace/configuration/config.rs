//! `.checkpoint-lsp.toml`, over the user's own `config.toml`.

use super::config_keys::{Setting, Written, WrittenFormat};
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use toml::Spanned;

use crate::formats::{self, Format, Level};
use crate::text::LineIndex;
use crate::workspace::memo::Sources;
use crate::workspace::{Error, Result, Workspace, disk};

pub const CONFIG_NAME: &str = ".checkpoint-lsp.toml";

/// More places for a format, or a team's own format with its places.
struct Placement {
    format: Arc<Format>,
    globs: GlobSet,
    /// The folders that each glob begins with.
    prefixes: Vec<PathBuf>,
    template: Option<PathBuf>,
}

pub struct ConfigFile {
    /// Where its relative paths begin; for the user's own file, each project's root.
    base: Option<PathBuf>,
    default_format: Option<Arc<Format>>,
    exclude: Gitignore,
    plan_dirs: Vec<PathBuf>,
    docs_dir: Option<Vec<String>>,
    pub trusted_folders: Vec<PathBuf>,
    pub tracker: bool,
    pub tracker_hosts: Vec<String>,
    levels: HashMap<String, Option<Level>>,
    placements: Vec<Placement>,
}

/// The settings in force in one folder.
#[derive(Clone, Default)]
pub struct Config {
    /// The nearest first.
    pub(in crate::workspace) files: Vec<Arc<ConfigFile>>,
    pub(in crate::workspace) project: PathBuf,
    /// What `.coding-friend/config.json` says, if anything.
    pub(in crate::workspace) conventional_docs: Option<Vec<String>>,
    /// The same, where it lies outside the project. It is only read.
    pub outer_docs: Option<PathBuf>,
}

impl Config {
    fn below_base<'a>(&self, file: &ConfigFile, path: &'a Path) -> Option<&'a Path> {
        path.strip_prefix(file.base.as_ref().unwrap_or(&self.project)).ok()
    }

    pub fn default_format(&self) -> Option<Arc<Format>> {
        self.files.iter().find_map(|file| file.default_format.clone())
    }

    /// `Some(None)` for a rule that is switched off.
    pub fn level(&self, rule: &str) -> Option<Option<Level>> {
        self.files.iter().find_map(|file| file.levels.get(rule).copied())
    }

    pub fn docs(&self) -> Vec<&str> {
        let configured = self.files.iter().find_map(|file| file.docs_dir.as_ref()).or(self.conventional_docs.as_ref());
        configured.map_or_else(|| vec!["docs"], |parts| parts.iter().map(String::as_str).collect())
    }

    pub(in crate::workspace) fn plan_dirs(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().flat_map(|file| {
            file.plan_dirs.iter().map(|folder| file.base.as_ref().unwrap_or(&self.project).join(folder))
        })
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.files.iter().any(|file| {
            !file.exclude.is_empty()
                && self
                    .below_base(file, path)
                    .is_some_and(|rest| file.exclude.matched_path_or_any_parents(rest, is_folder).is_ignore())
        })
    }

    fn placements(&self) -> impl Iterator<Item = (&ConfigFile, &Placement)> {
        self.files.iter().flat_map(|file| file.placements.iter().map(move |placement| (&**file, placement)))
    }

    /// The format that the configuration gives to `path`, and the folder that it is configured from.
    pub(in crate::workspace) fn format_at(&self, path: &Path) -> Option<(&Arc<Format>, &Path)> {
        let holds = |(file, placement): &(&ConfigFile, &Placement)| {
            self.below_base(file, path).is_some_and(|rest| placement.globs.is_match(rest))
        };
        let (file, placement) = self.placements().find(holds)?;
        (placement.template.as_deref() != Some(path))
            .then(|| (&placement.format, file.base.as_deref().unwrap_or(&self.project)))
    }

    /// Whether a configured place lies in or around `folder`.
    pub(in crate::workspace) fn has_place_near(&self, folder: &Path) -> bool {
        self.placements().any(|(file, placement)| {
            let is_near = |rest: &Path| {
                placement.prefixes.iter().any(|prefix| prefix.starts_with(rest) || rest.starts_with(prefix))
            };
            self.below_base(file, folder).is_some_and(is_near)
        })
    }

    pub(in crate::workspace) fn has_places(&self) -> bool {
        self.placements().next().is_some()
    }

    /// The built-in formats, and those of templates.
    pub fn formats(&self) -> impl Iterator<Item = &Arc<Format>> {
        let placed = self.placements().map(|(_, placement)| &placement.format);
        formats::built_in().iter().chain(placed.filter(|format| format.template.is_some()))
    }

    pub fn format(&self, id: &str) -> Result<Arc<Format>> {
        self.formats().find(|format| format.id.eq_ignore_ascii_case(id)).cloned().ok_or_else(|| {
            let ids: Vec<&str> = self.formats().map(|format| format.id.as_str()).collect();
            Error::Refused(format!("there is no format `{id}`; the formats are {}", ids.join(", ")))
        })
    }
}

pub fn unknown_rule(id: &str, known: &[&str]) -> String {
    let hint = crate::text::nearest(id, known.iter().copied()).map(|near| format!("did you mean `{near}`?"));
    format!("there is no rule `{id}`; {}", hint.as_deref().unwrap_or("`checkpoint-lsp explain` lists them"))
}

/// The parts of a relative path that stays below where it begins.
pub(in crate::workspace) fn inward_parts(path: &str) -> Option<Vec<String>> {
    let part = |component| match component {
        Component::Normal(name) if name != ".git" => Some(name.to_string_lossy().into_owned()),
        _ => None,
    };
    Path::new(&path.replace('\\', "/"))
        .components()
        .filter(|component| *component != Component::CurDir)
        .map(part)
        .collect()
}

impl Workspace {
    /// For the settings that no project may make.
    pub fn users_config(&self) -> Option<Arc<ConfigFile>> {
        let path = self.environment.config_home.as_ref()?.join("checkpoint-lsp/config.toml");
        if path.exists() { self.config_file(&path, true, &mut Sources::default()).ok() } else { None }
    }

    /// Where the user lets a project's links lead.
    pub(in crate::workspace) fn trusted_folders(&self) -> Vec<PathBuf> {
        self.users_config().map(|file| file.trusted_folders.clone()).unwrap_or_default()
    }

    pub(in crate::workspace) fn config_file(
        &self,
        path: &Path,
        is_users_own: bool,
        sources: &mut Sources,
    ) -> Result<Arc<ConfigFile>> {
        let loaded = self.config_files.get_for(&mut Some(sources), path.to_owned(), self.is_frozen, |sources| {
            sources.note(path);
            let folder = path.parent().unwrap_or(path);
            let (text, _) = if is_users_own {
                disk::read_text(path)
            } else {
                self.read_within(&crate::workspace::repository_of(folder).unwrap_or_else(|| folder.to_owned()), path)
            }?;
            Loader { workspace: self, path, folder, text: &text.replace('\u{a0}', "  "), is_users_own }
                .load(sources)
                .map(Arc::new)
        });
        (*loaded).clone()
    }
}

struct Loader<'a> {
    workspace: &'a Workspace,
    path: &'a Path,
    folder: &'a Path,
    text: &'a str,
    is_users_own: bool,
}

impl Loader<'_> {
    fn error(&self, span: Range<usize>, cause: impl ToString) -> Error {
        Error::Config {
            path: self.path.to_owned(),
            line: LineIndex::new(self.text).line_of(span.start) + 1,
            cause: cause.to_string(),
        }
    }

    fn load(&self, sources: &mut Sources) -> Result<ConfigFile> {
        let written: Written = toml::from_str(self.text)
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message().trim()))?;
        let turned_on = written.tracker.iter().filter(|setting| *setting.get_ref()).map(Spanned::span);
        if let Some(span) = turned_on.chain(written.tracker_hosts.iter().map(Spanned::span)).next()
            && !self.is_users_own
        {
            return Err(self.error(span, "`tracker` and `tracker-hosts` can be set only in your own config.toml"));
        }
        let mut exclude = GitignoreBuilder::new("");
        for pattern in &written.exclude {
            exclude
                .add_line(None, pattern.get_ref().trim_start_matches("./"))
                .map_err(|error| self.error(pattern.span(), error))?;
        }
        let mut placements: Vec<Placement> = Vec::new();
        for format in &written.formats {
            if format.template.is_some() && placements.iter().any(|earlier| earlier.format.id == *format.id.get_ref()) {
                return Err(
                    self.error(format.id.span(), format!("the format `{}` is declared twice", format.id.get_ref()))
                );
            }
            placements.push(self.placement(format, sources)?);
        }
        Ok(ConfigFile {
            base: (!self.is_users_own).then(|| self.folder.to_owned()),
            default_format: written
                .default_format
                .as_ref()
                .map(|id| self.writable_format(id, &placements))
                .transpose()?,
            exclude: exclude
                .build()
                .map_err(|error| self.error(written.exclude.first().map(Spanned::span).unwrap_or_default(), error))?,
            plan_dirs: written.plan_dirs.iter().map(|folder| self.inward_path(folder)).collect::<Result<_>>()?,
            docs_dir: written.docs_dir.as_ref().map(|folder| self.inward(folder)).transpose()?,
            trusted_folders: written
                .trusted_folders
                .iter()
                .map(|folder| self.trusted_folder(folder))
                .collect::<Result<_>>()?,
            tracker: self.is_users_own && written.tracker.as_ref().is_some_and(|setting| *setting.get_ref()),
            tracker_hosts: written.tracker_hosts.iter().map(|host| host.get_ref().to_lowercase()).collect(),
            levels: written.rules.iter().map(|(id, setting)| self.level(id, setting.0)).collect::<Result<_>>()?,
            placements,
        })
    }

    fn inward(&self, path: &Spanned<String>) -> Result<Vec<String>> {
        inward_parts(path.get_ref()).ok_or_else(|| {
            self.error(
                path.span(),
                format!("`{}` must be a relative path that stays inside the project", path.get_ref()),
            )
        })
    }

    /// Only the user's own file may point outside a project.
    fn inward_path(&self, path: &Spanned<String>) -> Result<PathBuf> {
        if self.is_users_own {
            Ok(self.workspace.environment.expand_home(Path::new(path.get_ref())))
        } else {
            Ok(self.inward(path)?.iter().collect())
        }
    }

    /// A project must not be able to lead us out of itself.
    fn trusted_folder(&self, written: &Spanned<String>) -> Result<PathBuf> {
        let folder = self.workspace.environment.expand_home(Path::new(written.get_ref()));
        if !self.is_users_own {
            return Err(self.error(written.span(), "`trusted-folders` can be set only in your own config.toml"));
        }
        if folder.is_absolute() {
            Ok(folder)
        } else {
            Err(self.error(written.span(), "a trusted folder must be absolute, or begin with `~/`"))
        }
    }

    fn writable_format(&self, id: &Spanned<String>, placements: &[Placement]) -> Result<Arc<Format>> {
        let own = placements.iter().filter(|placement| placement.template.is_some()).map(|placement| &placement.format);
        let mut writable = formats::built_in().iter().chain(own).filter(|format| format.storage.is_some());
        let ids: Vec<&str> = writable.clone().map(|format| format.id.as_str()).collect();
        writable.find(|format| format.id.eq_ignore_ascii_case(id.get_ref())).cloned().ok_or_else(|| {
            self.error(id.span(), format!("`default-format` must be one of {}, not `{}`", ids.join(", "), id.get_ref()))
        })
    }

    fn level(&self, id: &Spanned<String>, setting: Setting) -> Result<(String, Option<Level>)> {
        let name = &id.get_ref().to_lowercase();
        if !self.workspace.rule_ids.contains(&name.as_str()) {
            return Err(self.error(id.span(), unknown_rule(name, &self.workspace.rule_ids)));
        }
        let level = match setting {
            Setting::Off => None,
            Setting::Info => Some(Level::Info),
            Setting::Warning => Some(Level::Warning),
            Setting::Error => Some(Level::Error),
        };
        Ok((name.clone(), level))
    }

    /// From the first of its patterns that tells a new file's folder and name.
    fn place_to_save(&self, written: &WrittenFormat) -> Option<(Vec<String>, String)> {
        written.files.iter().find_map(|pattern| {
            let mut parts = inward_parts(pattern.get_ref())?;
            let name = parts.pop()?;
            parts.retain(|part| part != "**");
            let is_fixed = |part: &str| !part.contains(['*', '?', '[', '{']);
            let base = if self.is_users_own { None } else { self.folder.to_str().map(str::to_owned) };
            (parts.iter().all(|part| is_fixed(part)) && is_fixed(&name.replacen('*', "", 1)))
                .then(|| (base.into_iter().chain(parts).collect(), name))
        })
    }

    fn placement(&self, written: &WrittenFormat, sources: &mut Sources) -> Result<Placement> {
        let id = written.id.get_ref();
        let built_in = formats::built_in().iter().find(|format| format.id.eq_ignore_ascii_case(id));
        let roles = written.roles.iter().map(|(heading, role)| (heading.clone(), role.0)).collect();
        let (format, template) = match (built_in, &written.template) {
            (Some(format), None) => (Arc::clone(format), None),
            (Some(_), Some(_)) => {
                return Err(self.error(
                    written.id.span(),
                    format!("`{id}` is a built-in format; give a template an id of its own"),
                ));
            }
            (None, None) => {
                return Err(self
                    .error(written.id.span(), format!("the format `{id}` is not built in, so it needs a `template`")));
            }
            (None, Some(template)) => {
                let path = self.folder.join(self.inward_path(template)?);
                sources.note(&path);
                let read = if self.is_users_own {
                    disk::read_text(&path)
                } else {
                    self.workspace.read_within(self.folder, &path)
                };
                let (text, _) = read.map_err(|error| {
                    self.error(template.span(), format!("the template of `{id}` is missing or unreadable: {error}"))
                })?;
                let unusable = |cause| {
                    self.error(template.span(), format!("the template {} cannot be used: {cause}", template.get_ref()))
                };
                (
                    Arc::new(formats::from_template(id, &text, self.place_to_save(written), &roles).map_err(unusable)?),
                    Some(path),
                )
            }
        };
        let mut globs = GlobSet::builder();
        let mut prefixes = Vec::new();
        for pattern in &written.files {
            let parts = self.inward(pattern)?;
            globs.add(
                GlobBuilder::new(&parts.join("/"))
                    .literal_separator(true)
                    .build()
                    .map_err(|error| self.error(pattern.span(), error))?,
            );
            let prefix: PathBuf = parts
                .iter()
                .take(parts.len().saturating_sub(1))
                .take_while(|part| !part.contains(['*', '?', '[', '{']))
                .collect();
            if prefix != Path::new("") {
                prefixes.push(prefix);
            }
        }
        Ok(Placement {
            format,
            globs: globs.build().map_err(|error| self.error(written.id.span(), error))?,
            prefixes,
            template,
        })
    }
}
