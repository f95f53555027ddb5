//! Whether a path that a checkpoint names exists, and where.

use std::cell::{Cell, OnceCell};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wildmatch::WildMatch;

use crate::checkpoint::{PathMention, is_absolute};
use crate::text::nearest;
use crate::workspace::path::{joined, normalised};
use crate::workspace::{File, Index, Workspace, absolute, disk, disk_pass, relative, repository_of};

const AGENTS_OWN_FOLDERS: &[&str] = &[
    ".claude/projects/",
    ".claude/plans/",
    ".claude/todos/",
    ".claude/plugins/",
    ".claude/memory/",
    ".codex/",
    ".gemini/",
    ".copilot/",
    ".cursor/projects/",
    ".gstack/",
];
const MAX_SIBLINGS: usize = 400;
const MAX_BRACE_EXPANSIONS: usize = 64;
/// Names that all the globs and suggestions of one file may visit. Past it they go unjudged.
const SEARCH_BUDGET: usize = 400_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    Found(PathBuf),
    Missing,
    /// It cannot be told from here: another machine's path, a limit, an index still being built.
    Unknown,
}

/// Resolves the paths of one file.
pub struct Resolver<'a> {
    workspace: &'a Workspace,
    file: &'a File,
    index: OnceCell<Option<Arc<Index>>>,
    budget: Cell<usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a File) -> Self {
        Self { workspace, file, index: OnceCell::new(), budget: Cell::new(SEARCH_BUDGET) }
    }

    fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| self.workspace.index(&self.file.root)).as_deref()
    }

    fn spend(&self, names: usize) -> bool {
        self.budget.set(self.budget.get().saturating_sub(names));
        self.budget.get() > 0
    }

    /// Where `path` would be from the root.
    pub fn expected(&self, path: &str) -> PathBuf {
        absolute(&self.file.root, &self.after_moves(path))
    }

    /// The folders in which the project was before, and which are gone.
    pub fn left_places(&self) -> Vec<PathBuf> {
        if !self.file.knows_project {
            return Vec::new();
        }
        let written_in = self.file.stamp().and_then(|stamp| stamp.worktree).map(PathBuf::from);
        let mut places = self.workspace.project_keys(&self.file.root).left_places.clone();
        places.extend(written_in.filter(|place| !place.exists()));
        places
    }

    /// A path into a folder that the project has left means the same path here.
    fn after_moves(&self, path: &str) -> PathBuf {
        let full = self.workspace.environment.expand_home(Path::new(path));
        if !full.is_absolute() || full.starts_with(&self.file.root) {
            return full;
        }
        let left = self.left_places().into_iter().filter(|place| full.starts_with(place)).max();
        match left.and_then(|place| full.strip_prefix(place).ok()) {
            Some(within) => absolute(&repository_of(&self.file.root).unwrap_or_else(|| self.file.root.clone()), within),
            None => full,
        }
    }

    pub fn resolve(&self, mention: &PathMention) -> Resolution {
        // A link's `/docs/a.md` begins at the root.
        let rooted = mention
            .path
            .strip_prefix('/')
            .map(|rest| self.file.root.join(rest))
            .filter(|path| self.file.knows_project && path.is_file());
        let resolution = rooted.map_or_else(|| self.resolve_set(&mention.path), Resolution::Found);
        if matches!(resolution, Resolution::Found(_)) {
            return resolution;
        }
        let readings = self.file.checkpoint.other_readings(mention);
        let mut others = readings.iter().map(|reading| self.resolve_one(reading, false));
        others.find(|other| matches!(other, Resolution::Found(_))).unwrap_or(resolution)
    }

    fn resolve_set(&self, path: &str) -> Resolution {
        let literal = self.resolve_one(path, true);
        if literal != Resolution::Missing || !path.contains('{') {
            return literal;
        }
        let Some(members) = expand_braces(path) else { return Resolution::Unknown };
        let mut results: Vec<Resolution> = members.iter().map(|member| self.resolve_one(member, true)).collect();
        // `a.{ts,tsx}` and `*.{js,css}` offer alternatives; `{a,b}.ts` lists files.
        let is_list = !path.contains('*') && !path.contains(".{");
        results.sort_by_key(|result| match result {
            Resolution::Found(_) => 1,
            Resolution::Unknown => 2,
            Resolution::Missing => {
                if is_list {
                    0
                } else {
                    3
                }
            }
        });
        results.into_iter().next().unwrap_or(Resolution::Unknown)
    }

    fn resolve_one(&self, path: &str, may_be_glob: bool) -> Resolution {
        let file = self.file;
        if path.strip_prefix("~/").is_some_and(|rest| AGENTS_OWN_FOLDERS.iter().any(|own| rest.starts_with(own)))
            && !self.expected(path).exists()
            && !file.format().needs_absolute_paths
        {
            return Resolution::Unknown;
        }
        if is_absolute(path) {
            let full = self.after_moves(path);
            return match self.on_disk(full.clone(), may_be_glob) {
                Resolution::Missing if !self.is_on_this_machine(path, &full) => Resolution::Unknown,
                found => found,
            };
        }
        for base in std::iter::once(file.root.as_path()).chain(std::iter::once_with(|| file.folder())) {
            match self.on_disk(joined(base, Path::new(path)), may_be_glob) {
                Resolution::Missing => {}
                found => return found,
            }
        }
        // An agent keeps these in its user's home.
        let is_an_agents_own =
            AGENTS_OWN_FOLDERS.iter().any(|own| path.starts_with(own) && !file.root.join(own).exists());
        let is_elsewhere = is_an_agents_own
            || path.starts_with("../")
                && ![file.root.as_path(), file.folder()].iter().any(|base| {
                    absolute(base, Path::new(path)).starts_with(&file.root)
                        || base.join(path).parent().is_some_and(Path::is_dir)
                });
        // In `Running target/app.exe` the space is no part of a folder's name, and `fix/package.json` is a branch.
        let is_no_folder = |top: &str| {
            top.contains(' ')
                || [
                    "feat",
                    "feature",
                    "fix",
                    "bugfix",
                    "hotfix",
                    "chore",
                    "refactor",
                    "origin",
                    "renovate",
                    "dependabot",
                ]
                .contains(&top)
        };
        let begins_with_words =
            path.split_once('/').is_some_and(|(top, _)| is_no_folder(top) && !file.root.join(top).is_dir());
        match if file.knows_project && !is_elsewhere { self.as_tail(path, may_be_glob) } else { Resolution::Unknown } {
            Resolution::Missing if begins_with_words => Resolution::Unknown,
            Resolution::Missing => {
                let in_package = || Some(file.root.join("node_modules").join(path)).filter(|module| module.is_file());
                self.as_seen_from_above(path).or_else(in_package).map_or(Resolution::Missing, Resolution::Found)
            }
            resolution => resolution,
        }
    }

    /// `shop/src/a.rs`, written in the folder around the project. Its author's clone may have had another name.
    fn as_seen_from_above(&self, path: &str) -> Option<PathBuf> {
        let (root, (top, rest)) = (&self.file.root, path.split_once('/')?);
        let is_telling = rest.contains('/') || top.contains('-');
        let may_be_project =
            root.ends_with(top) || (self.file.format().is_lenient && is_telling && !root.join(top).exists());
        let in_sibling =
            || Some(root.parent()?.join(path)).filter(|sibling| self.file.format().is_lenient && sibling.is_file());
        Some(root.join(rest)).filter(|inside| may_be_project && inside.is_file()).or_else(in_sibling)
    }

    fn is_on_this_machine(&self, written: &str, full: &Path) -> bool {
        let Some(folder) = full.parent() else { return false };
        if !full.is_absolute() {
            return false;
        }
        // A file that is shared through the repository means its author's home, not ours.
        if self.file.format().is_lenient && !full.starts_with(&self.file.root) {
            return !written.starts_with('~') && folder.components().count() > 3 && folder.is_dir();
        }
        let first_two: PathBuf = full.components().take(3).collect();
        full.starts_with(&self.file.root) || (folder.starts_with(&first_two) && first_two.is_dir())
    }

    fn on_disk(&self, path: PathBuf, may_be_glob: bool) -> Resolution {
        match self.workspace.exists(&path) {
            Ok(()) => Resolution::Found(normalised(path)),
            Err(ErrorKind::PermissionDenied) => Resolution::Unknown,
            _ if may_be_glob && path.as_os_str().as_encoded_bytes().contains(&b'*') => {
                let parts: Vec<String> = path.iter().map(|part| part.to_string_lossy().into_owned()).collect();
                self.glob(PathBuf::new(), &parts)
            }
            _ => Resolution::Missing,
        }
    }

    fn glob(&self, reached: PathBuf, parts: &[String]) -> Resolution {
        let Some((part, rest)) = parts.split_first() else {
            return if reached.exists() { Resolution::Found(reached) } else { Resolution::Missing };
        };
        if !part.contains('*') {
            return self.glob(reached.join(part), rest);
        }
        // Listing a folder costs what matching a hundred names does.
        let entries = if self.spend(100) { disk::list(&reached) } else { Vec::new() };
        if !self.spend(entries.len() * 10) {
            return Resolution::Unknown;
        }
        let pattern = WildMatch::new(part);
        let here = (part == "**").then(|| (reached.clone(), rest));
        let below = entries.iter().filter(|(name, kind)| {
            if part == "**" { kind.is_dir() && name != ".git" && name != "node_modules" } else { pattern.matches(name) }
        });
        let mut ways = here
            .into_iter()
            .chain(below.map(|(name, _)| (reached.join(name), if part == "**" { parts } else { rest })));
        ways.find_map(|(reached, parts)| Some(self.glob(reached, parts)).filter(|found| *found != Resolution::Missing))
            .unwrap_or(Resolution::Missing)
    }

    fn as_tail(&self, path: &str, may_be_glob: bool) -> Resolution {
        let root = &self.file.root;
        let mut tail = path;
        while let Some(rest) = tail.strip_prefix("./").or_else(|| tail.strip_prefix("../")) {
            tail = rest;
        }
        let Some(index) = self.index() else {
            return if self.workspace.environment.is_too_wide(root) {
                Resolution::Missing
            } else {
                Resolution::Unknown
            };
        };
        let found = if may_be_glob && tail.contains('*') {
            let pattern = WildMatch::new(&format!("*{}", tail.replace("**/", "*")));
            index
                .paths()
                .take_while(|_| self.spend(1))
                .find(|other| pattern.matches(other))
                .map(|other| root.join(other))
        } else {
            let ends_in_tail =
                |other: &&str| other.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'));
            index
                .namesakes(tail)
                .take_while(|_| self.spend(1))
                .filter(ends_in_tail)
                .map(|other| root.join(other))
                .find(|other| other.exists())
        };
        let begins_at_root = || tail.split_once('/').is_some_and(|(top, _)| root.join(top).is_dir());
        match found {
            Some(found) => Resolution::Found(found),
            None if self.spend(0) && (index.is_complete || begins_at_root()) => Resolution::Missing,
            None => Resolution::Unknown,
        }
    }

    /// False where a mention is a pattern, or the tail of several files, of which `found` is only one.
    pub fn is_only_match(&self, mention: &PathMention, found: &Path) -> bool {
        if found == self.expected(&mention.path) || found == absolute(self.file.folder(), Path::new(&mention.path)) {
            return true;
        }
        let tail = format!("/{}", mention.path);
        self.index()
            .is_some_and(|index| index.namesakes(&mention.path).filter(|other| other.ends_with(&tail)).count() == 1)
    }

    /// Local settings, and paths that git ignores, are made by a build or by hand, and a fresh checkout rightly lacks them.
    pub fn is_unbuilt(&self, mention: &PathMention) -> bool {
        let expected = self.expected(&mention.path);
        let name = crate::workspace::file_name(&expected);
        let is_settings =
            || [".toml", ".yaml", ".yml", ".json", ".env", ".properties"].iter().any(|end| name.ends_with(end));
        let is_local_settings = name == ".env"
            || name.ends_with(".local")
            || name.contains(".local.")
            || (name.starts_with("local.") && is_settings());
        let ignored = || self.workspace.ignored_part(&self.file.root, &expected);
        is_local_settings
            || ignored().is_some_and(|part| self.file.format().is_lenient || (part != expected && !part.exists()))
    }

    /// The file that a missing path probably means, written the same way.
    pub fn suggestion(&self, path: &str) -> Option<String> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let expected = self.expected(path);
        if path.contains(['*', '{']) || !self.spend(100) {
            return None;
        }
        let moved = || {
            if !expected.starts_with(&self.file.root) {
                return None;
            }
            let index = self.index()?;
            let mut namesakes = index.namesakes(name).filter(|other| self.file.root.join(other).exists());
            let (Some(only), None) = (namesakes.next(), namesakes.next()) else { return None };
            if is_absolute(path) {
                Some(self.file.root.join(only).display().to_string())
            } else {
                Some(only.to_owned())
            }
        };
        moved().or_else(|| self.misspelling(path))
    }

    /// The file in the same folder whose name is nearly that of a missing path.
    pub fn misspelling(&self, path: &str) -> Option<String> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let expected = self.expected(path);

        let parent = expected.parent().filter(|parent| {
            parent.starts_with(&self.file.root)
                || !self.file.knows_project
                || self
                    .file
                    .location
                    .path
                    .starts_with(self.workspace.environment.handoffs.as_deref().unwrap_or(&self.file.root))
        })?;
        let siblings = self.workspace.few_names_in(parent);
        let near = nearest(name, siblings.iter().take_while(|_| self.spend(10)).map(String::as_str))?;
        // `report.py` is another file than `export.py`, however near.
        // So is `plan-07.md` than `plan-08.md`.
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_slip = (strsim::osa_distance(name, near) < 2 || near.chars().next() == name.chars().next())
            && letters(name) != letters(near);
        is_slip.then(|| if folder.is_empty() { near.to_owned() } else { format!("{folder}/{near}") })
    }

    /// The outermost folder of a missing path that is missing too, as the file would write it.
    pub fn missing_top_folder(&self, path: &str) -> Option<String> {
        let mut folders = path
            .match_indices('/')
            .filter_map(|(slash, _)| path.get(..=slash))
            .take_while(|folder| !folder.contains(['*', '{']));
        folders
            .find(|folder| !self.expected(folder).exists() && !self.file.folder().join(folder).exists())
            .map(str::to_owned)
    }

    /// `path` as it is shown in a summary: from the root if it lies below it.
    pub fn display(&self, path: &Path) -> String {
        relative(&self.file.root, path).unwrap_or_else(|| path.display().to_string())
    }
}

impl Workspace {
    /// `None` for a file that lies outside the project, is no text, or is too large to be read.
    pub fn line_count(&self, root: &Path, path: &Path) -> Option<usize> {
        *self.line_counts.get(path.to_owned(), self.is_frozen, |sources| {
            sources.note(path);
            self.read_within(root, path).ok().map(|(text, _)| text.lines().count().max(text.matches('\r').count()))
        })
    }

    /// None where there are so many that some name would be near by chance.
    fn few_names_in(&self, folder: &Path) -> Arc<Vec<String>> {
        self.folder_names.get(folder.to_owned(), self.is_frozen, |sources| {
            sources.note(folder);
            let names: Vec<String> = disk::list(folder).into_iter().map(|(name, _)| name).collect();
            if names.len() <= MAX_SIBLINGS { names } else { Vec::new() }
        })
    }

    /// The checkpoints of one project name the same files, so one run asks about each only once.
    fn exists(&self, path: &Path) -> Result<(), ErrorKind> {
        if self.is_frozen && self.existing.read().is_ok_and(|existing| existing.contains(path.as_os_str())) {
            return Ok(());
        }
        disk_pass::version(path)?;
        if self.is_frozen
            && let Ok(mut existing) = self.existing.write()
        {
            existing.insert(path.into());
        }
        Ok(())
    }
}

/// `None` if there are too many.
fn expand_braces(path: &str) -> Option<Vec<String>> {
    let mut done = Vec::new();
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        match path.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after))) {
            Some(((before, set), after)) => {
                pending.extend(set.split(',').map(|member| format!("{before}{}{after}", member.trim())))
            }
            None => done.push(path),
        }
        if done.len() + pending.len() > MAX_BRACE_EXPANSIONS {
            return None;
        }
    }
    Some(done)
}
