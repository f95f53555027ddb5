//! Which checkpoints are this project's. Those that are kept elsewhere are filed by a name, which others may share.

use std::path::{Path, PathBuf};

use super::Project;
use crate::checkpoint::is_absolute;
use crate::formats::Format;
use crate::syntax::Parser;
use crate::workspace::{
    File, Location, Result, file_name, project_identity, project_name, project_names, real_path, repository_of,
};

/// The name of the project folder in which a detached file lies.
pub fn filed_under(path: &Path) -> &str {
    path.ancestors().nth(2).map_or("", file_name)
}

impl Project<'_> {
    /// The candidates in the project, and those kept elsewhere under its name. `is_own` tells the latter apart.
    pub(super) fn checkpoints(&self) -> Vec<Location> {
        let mut found = self.workspace.checkpoints_within(&self.root);
        // A `.checkpoint` or a history further down is another project's, such as an example.
        found.retain(|location| {
            location.fixed_root().is_none_or(|fixed| fixed == self.root) && !location.is_set_aside()
        });
        self.add_shared_topics(&mut found);
        found.extend(self.workspace.set_aside_tasks(&self.root));
        found.extend(self.own_briefings());
        found.extend(self.gstack_names().iter().flat_map(|name| self.workspace.gstack_checkpoints(name)));
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        found
    }

    /// The `context` files of the main worktree, and of a documentation folder outside the project. Of two copies of
    /// one file, the newer counts.
    fn add_shared_topics(&self, found: &mut Vec<Location>) {
        let Ok(config) = self.workspace.config(&self.root) else { return };
        let main = self.workspace.in_main_worktree(&self.root);
        let main_docs = (main != self.root).then(|| main.join(config.docs().join("/")));
        for docs in main_docs.iter().chain(&config.outer_docs) {
            for shared in self.workspace.checkpoints_in(&docs.join("context/checkpoints")) {
                let written = |location: &Location| {
                    let file = self.workspace.open(location, &mut Parser::default()).ok()??;
                    file.checkpoint.updated(&file.name)
                };
                let is_copy = |own: &&mut Location| {
                    own.file_name() == shared.file_name()
                        && own.path.parent().is_some_and(|folder| folder.ends_with("context/checkpoints"))
                };
                match found.iter_mut().find(is_copy) {
                    Some(own) if written(&shared) > written(own) => *own = shared,
                    Some(_) => {}
                    None => found.push(shared),
                }
            }
        }
    }

    pub(super) fn own_briefings(&self) -> Vec<Location> {
        let keys = self.workspace.project_keys(&self.root);
        keys.names.iter().flat_map(|name| self.workspace.briefings(Some(name))).collect()
    }

    /// Where gstack would write this project's next checkpoint, and the folder that no write may leave.
    pub(super) fn gstack_folder(&self, format: &Format) -> Option<(PathBuf, PathBuf)> {
        let home = self.workspace.environment.gstack_home.clone().filter(|_| format.id == "gstack")?;
        Some((home.join("projects").join(self.names_for_gstack().first()?).join("checkpoints"), home))
    }

    fn gstack_names(&self) -> Vec<String> {
        let is_used = self.workspace.environment.gstack_home.as_ref().is_some_and(|home| home.is_dir());
        if is_used { self.names_for_gstack() } else { Vec::new() }
    }

    /// `owner-repo` by the origin. Only where there is none does gstack take the folder's own name.
    fn names_for_gstack(&self) -> Vec<String> {
        let origin = self.repository().and_then(|repository| repository.origin()).unwrap_or_default();
        let [repository, owner, ..] = *origin.rsplit('/').collect::<Vec<_>>() else { return project_names(&self.root) };
        vec![format!("{owner}-{repository}").replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "")]
    }

    /// Reads a file, and settles whether it is about this project.
    pub fn open(&self, location: &Location, parser: &mut Parser) -> Result<Option<File>> {
        let Some(file) = self.workspace.open(location, parser)? else { return Ok(None) };
        if !location.is_detached() {
            // A topic that all worktrees share is about the one in which it is read.
            let is_in_outer_docs = || {
                self.workspace
                    .config(&self.root)
                    .is_ok_and(|config| config.outer_docs.as_ref().is_some_and(|docs| file.path().starts_with(docs)))
            };
            let main = |root| self.workspace.in_main_worktree(root);
            let is_shared = (file.format().has_one_file_a_topic()
                && (file.root == main(&self.root) || is_in_outer_docs()))
                || (location.is_set_aside() && main(&file.root) == main(&self.root));
            return Ok(Some(if is_shared { File { root: self.root.clone(), ..file } } else { file }));
        }
        let knows_project = self.is_own(&file);
        if !knows_project {
            tracing::debug!("{} is about another project", file.path().display());
        }
        Ok(Some(File { root: self.root.clone(), knows_project, ..file }))
    }

    fn is_own(&self, file: &File) -> bool {
        let name = filed_under(file.path());
        if !file.format().is_kept_in_handoffs() {
            return self.gstack_names().iter().any(|own| own.eq_ignore_ascii_case(name));
        }
        let keys = self.workspace.project_keys(&self.root);
        keys.names.iter().any(|own| own.eq_ignore_ascii_case(name)) && !self.is_from_a_namesake(file)
    }

    /// Whether a briefing was written in another worktree that is still there, and so belongs to the work in that.
    pub fn is_from_a_sibling_worktree(&self, file: &File) -> bool {
        let Some(worktree) = file.stamp().and_then(|stamp| stamp.worktree).map(PathBuf::from) else {
            return false;
        };
        let real = |folder: &Path| real_path(folder).ok();
        worktree.join(".git").exists() && real(&worktree) != repository_of(&self.root).and_then(|own| real(&own))
    }

    /// Whether a briefing that is filed under this project's name comes from another of that name.
    pub fn is_from_a_namesake(&self, file: &File) -> bool {
        let identity = self.workspace.project_keys(&self.root).identity.clone();
        let stamp = file.stamp().unwrap_or_default();
        let repository = self.repository();
        let lacks_commit = || {
            let found = repository
                .as_ref()
                .zip(stamp.commit.as_ref())
                .map(|(repository, commit)| repository.find_commit(commit));
            matches!(found, Some(Ok(None)))
        };
        if let Some(recorded) = stamp.repository.as_deref().map(Path::new) {
            if recorded == identity {
                return false;
            }
            let origin = repository.as_ref().and_then(|repository| repository.origin());
            let is_clone_of = |origin: &Option<String>, other: &Path| {
                origin.as_ref().is_some_and(|origin| {
                    Path::new(origin).is_absolute() && project_identity(Path::new(origin)) == other
                })
            };
            let is_same_project = (origin.is_some() && origin == stamp.origin)
                || is_clone_of(&origin, recorded)
                || is_clone_of(&stamp.origin, &identity);
            // A repository that is gone from there may have been moved here.
            return !is_same_project && (recorded.exists() || lacks_commit());
        }
        let name = filed_under(file.path());
        let projects: Vec<PathBuf> = named_folders(file).iter().filter_map(|path| project_around(path, name)).collect();
        if projects.iter().any(|project| project_identity(project) == identity) {
            return false;
        }
        let is_namesake = |project: &PathBuf| {
            project_names(project).iter().any(|other| other == name) && !self.root.starts_with(project)
        };
        // Every bare repository's first worktree may be called `main`.
        projects.iter().any(is_namesake) || (name != project_name(&self.root) && lacks_commit())
    }
}

/// The absolute paths in a briefing.
pub(super) fn named_folders(file: &File) -> Vec<PathBuf> {
    const MAX_PATHS: usize = 20;
    let paths = file.checkpoint.mentions().paths.iter().filter(|mention| is_absolute(&mention.path));
    let servers = file.checkpoint.dev_servers().into_iter().map(|server| PathBuf::from(server.folder));
    paths
        .map(|mention| PathBuf::from(&mention.path))
        .chain(servers)
        .filter(|path| path.is_absolute())
        .take(MAX_PATHS)
        .collect()
}

fn project_around(path: &Path, name: &str) -> Option<PathBuf> {
    repository_of(path)
        .or_else(|| path.ancestors().find(|folder| folder.ends_with(name) && folder.is_dir()).map(Path::to_owned))
}
