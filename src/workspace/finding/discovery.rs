//! Finds the files that may be checkpoints.

use std::collections::HashSet;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::task_folders::TASKS_WITHOUT_GIT;
use super::walk::{Step, walk};
use crate::formats::LATEST;
use crate::formats::{
    is_checkpoint_name, is_checkpoint_name_anywhere, is_handoff_folder, leads_to_a_place, shelters_places,
};
use crate::workspace::{DiskPass, Error, Location, Workspace, disk};

/// After this many entries, a search for what to resume enters only the formats' own folders.
const QUICK_SEARCH_ENTRIES: usize = 20_000;

#[derive(Clone, Copy, Default)]
struct WalkState {
    /// In or below a folder that git ignores.
    is_ignored: bool,
    /// Below a folder that holds checkpoints at any depth.
    is_sheltered: bool,
    is_in_handoff_folder: bool,
    has_configured_places: bool,
    /// In or below a folder where a file of any name may be a checkpoint.
    is_near_a_place: bool,
}

impl Workspace {
    /// Every candidate below `start`, each once, and the folders that could not be read.
    pub fn discover(&self, start: &Path) -> (Vec<Location>, Vec<Error>) {
        self.search(start, false)
    }

    fn search(&self, start: &Path, is_quick: bool) -> (Vec<Location>, Vec<Error>) {
        let _pass = DiskPass::begin();
        let folder_info = self.folder_info(start);
        let (config, docs) = (&folder_info.config, folder_info.config.docs());
        let mut budget = match is_quick {
            true if self.environment.is_too_wide(start) => 0,
            true => QUICK_SEARCH_ENTRIES,
            false => usize::MAX,
        };
        let (mut found, mut links, mut followed) = (Vec::new(), Vec::new(), HashSet::new());
        let is_place = |folder: &str| {
            folder == TASKS_WITHOUT_GIT || docs.contains(&folder) || leads_to_a_place(&folder.to_lowercase(), &[])
        };
        let is_near_a_place =
            start.iter().any(|folder| is_place(&folder.to_string_lossy())) || self.owner_of_tasks(start).is_some();
        let state = WalkState { has_configured_places: config.has_places(), is_near_a_place, ..WalkState::default() };
        let failures = walk(start, self.ignores_above(start), state, |entry, state| {
            budget = budget.saturating_sub(usize::from(!state.is_sheltered && !entry.folder.ends_with("checkpoints")));
            if state.is_in_handoff_folder && entry.kind.is_file() && !entry.name.starts_with('.') {
                self.note_document(entry.path());
            }
            // Most of a large project's Markdown and JSON is ruled out here, which is much quicker than locating it.
            let may_be_one =
                is_checkpoint_name(entry.name) && (state.is_near_a_place || is_checkpoint_name_anywhere(entry.name));
            if !may_be_one && is_checkpoint_name(entry.name) && !state.has_configured_places {
                tracing::debug!(
                    "{} is no checkpoint: no format keeps a file of this name here",
                    entry.path().display()
                );
            }
            if may_be_one || (state.has_configured_places && !entry.kind.is_dir()) {
                let location = self.locate(&entry.path());
                if location.may_be_checkpoint() && !location.is_excluded() {
                    if entry.kind.is_symlink() || entry.name == LATEST { &mut links } else { &mut found }
                        .push(location);
                    return Step::Pass;
                }
            }
            if entry.kind.is_file() {
                return Step::Pass;
            }
            let path = entry.path();
            let is_own = state.is_sheltered || leads_to_a_place(entry.name, &docs) || config.has_place_near(&path);
            let is_safe_link = || {
                if !is_own || !path.is_dir() {
                    return false;
                }
                if self.confine(&folder_info.project, &path).is_err() {
                    if (state.is_sheltered || shelters_places(entry.name)) && !config.excludes(&path, true) {
                        self.note_outward_link(&path);
                    }
                    return false;
                }
                dunce::canonicalize(&path).is_ok_and(|real| followed.insert(real))
            };
            let is_other_project =
                || is_quick && (path.join(".git").exists() || Some(&path) == self.environment.handoffs.as_ref());
            if !(entry.kind.is_dir() || { is_safe_link }())
                || config.excludes(&path, true)
                || (budget == 0 && !is_own)
                || is_other_project()
            {
                return Step::Pass;
            }
            let is_ignored = state.is_ignored || entry.is_ignored();
            let has_configured_places =
                state.has_configured_places || path.join(crate::workspace::CONFIG_NAME).exists();
            let next = WalkState {
                is_ignored,
                is_sheltered: state.is_sheltered || shelters_places(entry.name),
                is_in_handoff_folder: state.is_in_handoff_folder || is_handoff_folder(entry.name),
                has_configured_places,
                is_near_a_place: state.is_near_a_place || is_own || is_place(entry.name),
            };
            if is_ignored && !is_own {
                tracing::debug!("{} is not searched: git ignores it", path.display());
                return Step::Pass;
            }
            Step::Enter(next)
        });
        if !followed.is_empty() {
            links.append(&mut found);
        }
        self.add_links(&mut found, links);
        (found, failures.iter().map(|(folder, error)| Error::io("read", folder, error)).collect())
    }

    /// Adds those of `links` that are not another name for a file already found.
    fn add_links(&self, found: &mut Vec<Location>, links: Vec<Location>) {
        let real = |location: &Location| dunce::canonicalize(&location.path).unwrap_or_else(|_| location.path.clone());
        let mut seen: Option<HashSet<PathBuf>> = None;
        for link in links {
            let is_pointer = link.file_name() == LATEST && self.is_pointer(&link);
            if !is_pointer && seen.get_or_insert_with(|| found.iter().map(real).collect()).insert(real(&link)) {
                found.push(link);
            }
        }
    }

    /// The candidates in the project at `root`, as far as a quick search finds them.
    pub fn checkpoints_within(&self, root: &Path) -> Vec<Location> {
        self.search(root, true).0
    }

    /// The candidates directly in a folder.
    pub fn checkpoints_in(&self, folder: &Path) -> Vec<Location> {
        children(folder).map(|path| self.locate(&path)).filter(Location::may_be_checkpoint).collect()
    }

    /// What gstack keeps in the folder of this name.
    pub fn gstack_checkpoints(&self, project: &str) -> Vec<Location> {
        let folder = self.environment.gstack_home.iter().map(|home| home.join("projects"));
        let folders = folder
            .flat_map(|projects| children(&projects))
            .filter(|folder| crate::workspace::file_name(folder).eq_ignore_ascii_case(project));
        folders.flat_map(|folder| self.checkpoints_in(&folder.join("checkpoints"))).collect()
    }

    /// The briefings under `$HANDOFFS`, of one project or of all.
    pub fn briefings(&self, project: Option<&str>) -> Vec<Location> {
        let Some(handoffs) = &self.environment.handoffs else { return Vec::new() };
        let projects: Vec<PathBuf> =
            project.map_or_else(|| children(handoffs).collect(), |project| vec![handoffs.join(project)]);
        projects.iter().flat_map(|project| self.briefings_in(handoffs, project)).collect()
    }

    fn briefings_in(&self, handoffs: &Path, project: &Path) -> Vec<Location> {
        const TOPICS_A_THREAD: usize = 64;
        let is_linked = project.is_symlink();
        let locate = |(topic, kind): &(String, FileType)| {
            let path = project.join(topic).join("briefing.md");
            let metadata = path.symlink_metadata().ok()?;
            let has_link = is_linked || kind.is_symlink() || metadata.is_symlink();
            let is_readable =
                if has_link { path.is_file() && self.confine(handoffs, &path).is_ok() } else { metadata.is_file() };
            is_readable.then(|| self.locate(&path))
        };
        let locate_all = |topics: &[(String, FileType)]| {
            // The folders above are the same for all.
            let _pass = DiskPass::begin();
            topics.iter().filter_map(locate).collect::<Vec<_>>()
        };
        let topics = disk::list(project);
        if topics.len() <= TOPICS_A_THREAD {
            return locate_all(&topics);
        }
        topics.par_chunks(TOPICS_A_THREAD).flat_map_iter(locate_all).collect()
    }

    /// Whether `$HANDOFFS` has a folder for a project of one of these names.
    pub fn has_briefings(&self, names: &[String]) -> bool {
        self.environment.handoffs.as_ref().is_some_and(|handoffs| names.iter().any(|name| handoffs.join(name).is_dir()))
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = folder.to_owned();
    disk::list(&folder).into_iter().map(move |(name, _)| folder.join(name))
}
