//! Which repository, project and configuration a folder belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::repository::main_worktree;
use crate::workspace::configuration::config::{CONFIG_NAME, Config, inward_parts};
use crate::workspace::memo::Sources;
use crate::workspace::{Error, Result, Workspace, disk};

/// Folders that stand directly in a project's root.
const TOP_FOLDERS: &[&str] = &[".planning", ".claude", ".ai", "thoughts", "memory-bank"];

pub(in crate::workspace) struct FolderInfo {
    pub repository: Option<PathBuf>,
    pub project: PathBuf,
    /// The defaults, if the configuration is broken.
    pub config: Arc<Config>,
    pub config_error: Option<Error>,
}

impl Workspace {
    pub(in crate::workspace) fn folder_info(&self, folder: &Path) -> Arc<FolderInfo> {
        self.folder_infos.get(folder.to_owned(), self.is_frozen, |sources| {
            let repository =
                folder.ancestors().find(|ancestor| sources.note_presence(&ancestor.join(".git"))).map(Path::to_owned);
            let nearest =
                folder.ancestors().map(|ancestor| ancestor.join(CONFIG_NAME)).find(|path| sources.note_presence(path));
            let project = self.project_of(folder, repository.as_deref(), nearest.as_deref().and_then(Path::parent));
            let users_own = self
                .environment
                .config_home
                .as_ref()
                .map(|home| home.join("checkpoint-lsp/config.toml"))
                .filter(|path| sources.note_presence(path));
            let paths = [(nearest, false), (users_own, true)]
                .into_iter()
                .filter_map(|(path, is_users_own)| Some((path?, is_users_own)));
            let (files, config_error) =
                match paths.map(|(path, is_users_own)| self.config_file(&path, is_users_own, sources)).collect() {
                    Ok(files) => (files, None),
                    Err(error) => (Vec::new(), Some(error)),
                };
            let (conventional_docs, outer_docs) =
                conventional_docs(folder, repository.as_deref(), sources).unwrap_or_default();
            FolderInfo {
                config: Arc::new(Config { files, project: project.clone(), conventional_docs, outer_docs }),
                repository,
                project,
                config_error,
            }
        })
    }

    fn project_of(&self, folder: &Path, repository: Option<&Path>, configured: Option<&Path>) -> PathBuf {
        let above_top = folder
            .ancestors()
            .filter(|ancestor| TOP_FOLDERS.iter().any(|top| ancestor.ends_with(top)))
            .filter_map(Path::parent);
        let folders = self.folders();
        let open = folders.iter().filter(|open| folder.starts_with(open)).max_by_key(|open| open.as_os_str().len());
        let is_project = |candidate: &&Path| !self.environment.is_too_wide(candidate);
        let mut candidates = repository
            .into_iter()
            .chain(above_top.filter(is_project).last())
            .chain(configured)
            .chain(open.map(PathBuf::as_path));
        candidates.find(is_project).unwrap_or(folder).to_owned()
    }

    /// The same project in the main worktree; itself, if this is that.
    pub fn in_main_worktree(&self, root: &Path) -> PathBuf {
        let repository = self.folder_info(root).repository.clone();
        let within = repository.and_then(|repository| {
            Some(crate::workspace::absolute(&main_worktree(&repository), root.strip_prefix(&repository).ok()?))
        });
        within.unwrap_or_else(|| root.to_owned())
    }

    /// Where new `context` files go. Without the convention's own settings they may be meant to be committed here.
    pub fn shared_docs_root(&self, root: &Path) -> PathBuf {
        let main = self.in_main_worktree(root);
        if main.join(".coding-friend").is_dir() { main } else { root.to_owned() }
    }

    /// The configuration in force in `folder`.
    pub fn config(&self, folder: &Path) -> Result<Arc<Config>> {
        self.usable_config(&self.folder_info(folder))
    }

    pub(in crate::workspace) fn usable_config(&self, folder_info: &FolderInfo) -> Result<Arc<Config>> {
        match &folder_info.config_error {
            Some(error) if !self.forgives_config => Err(error.clone()),
            _ => Ok(Arc::clone(&folder_info.config)),
        }
    }

    /// The root that a command run in `folder` works on: the nearest that has checkpoints or is a repository.
    pub fn root_for(&self, folder: &Path) -> PathBuf {
        let docs: PathBuf =
            self.folder_info(folder).config.docs().into_iter().chain(["context", "checkpoints"]).collect();
        let is_root = |ancestor: &&Path| {
            let has = |marker: &Path| ancestor.join(marker).exists();
            [".git", ".checkpoint", ".ai/checkpoints"].map(Path::new).into_iter().any(has) || has(&docs)
        };
        // A stray file in a shared folder such as /tmp does not make it everyone's project.
        let ancestors = || {
            folder.ancestors().take_while(|ancestor| {
                !self.environment.is_too_wide(ancestor)
                    && ancestor
                        .parent()
                        .is_some_and(|parent| parent.parent().is_some() || ancestor.join(".git").exists())
            })
        };
        let open = self.folders();
        let is_declared =
            |ancestor: &&Path| ancestor.join(CONFIG_NAME).exists() || open.iter().any(|open| open == ancestor);
        ancestors().find(is_root).or_else(|| ancestors().find(is_declared)).unwrap_or(folder).to_owned()
    }
}

/// `docsDir` of the convention that owns the `context` format: its parts within the project, or a folder outside.
fn conventional_docs(
    folder: &Path,
    repository: Option<&Path>,
    sources: &mut Sources,
) -> Option<(Option<Vec<String>>, Option<PathBuf>)> {
    let main = repository.map(main_worktree);
    let around =
        folder.ancestors().take_while(|ancestor| repository.is_none_or(|repository| ancestor.starts_with(repository)));
    let path = main
        .as_deref()
        .into_iter()
        .chain(around)
        .map(|root| root.join(".coding-friend/config.json"))
        .find(|path| sources.note(path))?;
    let settings: serde_json::Value = serde_json::from_str(&disk::read_text(&path).ok()?.0).ok()?;
    let docs = settings.get("docsDir")?.as_str()?;
    if !Path::new(docs).is_absolute() {
        return Some((inward_parts(docs), None));
    }
    let mut roots = path.ancestors().nth(2).into_iter().chain(repository);
    Some(match roots.find_map(|root| crate::workspace::relative(root, Path::new(docs))) {
        Some(inside) => (inward_parts(&inside), None),
        None => (None, Some(docs.into())),
    })
}
