//! Everything on disk: roots, configuration, discovery, plans, paths, history and safe writes.

mod caller;
mod configuration;
mod disk;
mod disk_pass;
mod environment;
mod error;
mod finding;
mod memo;
mod path;
mod references;
pub mod serialize;
pub mod slug;
mod staging;
mod store;
mod writing;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

pub use caller::Caller;
pub use configuration::config::{CONFIG_NAME, Config, unknown_rule};
pub use configuration::config_keys::config_schema;
pub use disk::{MAX_FILE_BYTES, decoded, modified, read_limited, refuse_invalid};
pub use disk_pass::DiskPass;
pub use environment::Environment;
pub use error::{Error, Result};
pub use finding::history::{History, Member};
pub use finding::index::Index;
pub use finding::latest::Latest;
pub use finding::location::{File, Location};
pub use finding::repository::{
    main_worktree, own_git_folder, project_identity, project_name, project_names, repository_of, shallow_commits,
    submodules, superproject,
};
pub use finding::task_folders::{
    SPARE_COPY, SPARE_ENDING, is_linked_worktree, is_task_of, make_task_folder, task_folder,
};
pub use path::{absolute, file_name, from_folder, path_in_text, path_of_uri, real_path, relative, uri_of};
pub use references::adrs::Adr;
pub use references::anchors::{anchor_key, anchors_in};
pub use references::paths::{Resolution, Resolver};
pub use references::plans::{Plan, PlanDetails};
pub use store::{Cause, Record, SessionFolder, Store, Version};
pub use writing::Stored;

use memo::Memo;

/// What is known about the disk. Answers are remembered, and checked against the disk before reuse.
pub struct Workspace {
    pub environment: Environment,
    /// For validating the configuration; the rules themselves are a later layer.
    rule_ids: Vec<&'static str>,
    /// The folders that the user has open, or works in.
    folders: RwLock<Vec<PathBuf>>,
    is_frozen: bool,
    forgives_config: bool,
    /// Text that an editor holds and has not written, by path.
    unsaved: HashMap<PathBuf, String>,
    folder_infos: Memo<PathBuf, finding::roots::FolderInfo>,
    stores: Memo<PathBuf, Option<Store>>,
    project_keys: Memo<PathBuf, finding::repository::ProjectKeys>,
    config_files: Memo<PathBuf, Result<Arc<configuration::config::ConfigFile>>>,
    ignore_files: Memo<PathBuf, Option<ignore::gitignore::Gitignore>>,
    plan_lists: Memo<(PathBuf, Vec<PathBuf>), references::plans::Plans>,
    plan_details: Memo<PathBuf, PlanDetails>,
    folder_names: Memo<PathBuf, Vec<String>>,
    line_counts: Memo<PathBuf, Option<usize>>,
    anchors: Memo<PathBuf, Option<Vec<String>>>,
    adrs: Memo<PathBuf, Vec<Adr>>,
    histories: Memo<(PathBuf, String), History>,
    heads: Mutex<HashMap<(PathBuf, String), finding::history::Heads>>,
    cached_files: Memo<PathBuf, Option<crate::checkpoint::Checkpoint>>,
    global_ignore_file: OnceLock<Option<PathBuf>>,
    existing: RwLock<foldhash::HashSet<OsString>>,
    indexes: finding::index::Indexes,
    passed_over: Mutex<finding::passed_over::PassedOver>,
}

impl Workspace {
    pub fn new(environment: Environment, rule_ids: Vec<&'static str>) -> Self {
        Self {
            environment,
            rule_ids,
            folders: RwLock::default(),
            is_frozen: false,
            forgives_config: false,
            unsaved: HashMap::new(),
            folder_infos: Memo::default(),
            stores: Memo::default(),
            project_keys: Memo::default(),
            config_files: Memo::default(),
            ignore_files: Memo::default(),
            plan_lists: Memo::default(),
            plan_details: Memo::default(),
            folder_names: Memo::default(),
            line_counts: Memo::default(),
            anchors: Memo::default(),
            adrs: Memo::default(),
            histories: Memo::default(),
            heads: Mutex::default(),
            cached_files: Memo::default(),
            global_ignore_file: OnceLock::new(),
            existing: RwLock::default(),
            indexes: finding::index::Indexes::default(),
            passed_over: Mutex::default(),
        }
    }

    /// For one short run: an answer, once found, is not checked again until a lock is taken.
    pub fn frozen(self) -> Self {
        Self { is_frozen: true, ..self }
    }

    /// For an editor, which has said what is wrong with a configuration and goes on with the defaults.
    pub fn forgiving_config(self) -> Self {
        Self { forgives_config: true, ..self }
    }

    /// For a command that only reads: these texts stand in for the files on disk.
    pub fn with_unsaved(self, unsaved: HashMap<PathBuf, String>) -> Self {
        Self { unsaved, ..self }
    }

    /// For an editor: nothing waits for the index of files, and `on_ready` is called when it has changed.
    pub fn in_background(self, on_ready: impl Fn() + Send + Sync + 'static) -> Self {
        Self { indexes: finding::index::Indexes::in_background(Arc::new(on_ready)), ..self }
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.read().map(|folders| folders.clone()).unwrap_or_default()
    }

    pub fn set_folders(&self, folders: Vec<PathBuf>) {
        if let Ok(mut current) = self.folders.write() {
            *current = folders;
        }
        self.folder_infos.clear();
    }

    /// Forgets the order of each history, which an edit in place can change without a trace in its folder.
    pub fn forget_histories(&self) {
        self.histories.clear();
    }
}
