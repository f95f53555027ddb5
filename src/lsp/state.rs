//! What the server knows, shared by its threads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

use super::capabilities::ClientTraits;
use super::convert;
use super::documents::{Checker, Documents};
use super::keeper::Keeper;
use super::pending_renames::Renames;
use super::slow_tier::SlowTier;
use super::snapshot::Snapshot;
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::syntax::date::DateTime;
use crate::text::locked;
use crate::workspace::Workspace;

pub struct State {
    pub workspace: Arc<Workspace>,
    pub documents: Mutex<Documents>,
    pub clock: fn() -> DateTime,
    /// Held from deciding what a save means until it is written, so that a double click is two saves in a row.
    pub saving: Mutex<()>,
    pub keeper: Keeper,
    pub renames: Mutex<Renames>,
    slow_tier: SlowTier,
    traits: OnceLock<ClientTraits>,
}

impl State {
    pub fn new(workspace: Arc<Workspace>, slow_tier: SlowTier, keeper: Keeper, clock: fn() -> DateTime) -> Self {
        Self {
            workspace,
            documents: Mutex::default(),
            clock,
            saving: Mutex::default(),
            keeper,
            renames: Mutex::default(),
            slow_tier,
            traits: OnceLock::new(),
        }
    }

    pub fn traits(&self) -> ClientTraits {
        self.traits.get().copied().unwrap_or_default()
    }

    /// Only the first call counts.
    pub fn set_traits(&self, traits: ClientTraits) {
        _ = self.traits.set(traits);
    }

    /// For one command or request.
    pub fn evidence(&self) -> Evidence {
        Evidence::new(Runner::new(!self.traits().is_untrusted))
    }

    pub fn findings_to_publish(&self) -> Vec<Value> {
        let Self { workspace, slow_tier, keeper, clock, .. } = self;
        locked(&self.documents).check(&Checker { workspace, slow_tier, keeper, traits: self.traits(), clock: *clock })
    }

    /// Has every open document checked again, and git asked again, because anything may have changed.
    pub fn refresh(&self) {
        locked(&self.documents).doubt_git_answers(&self.workspace, None);
        self.settle();
    }

    pub fn note_change(&self, path: &Path) {
        self.workspace.note_change(path);
        locked(&self.documents).doubt_git_answers(&self.workspace, Some(path));
    }

    /// Follows the changes that were noted.
    pub fn settle(&self) {
        self.workspace.forget_histories();
        let mut documents = locked(&self.documents);
        documents.refresh();
        documents.ask_git_again();
    }

    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let mut documents = locked(&self.documents);
        // Also the moment to notice that a buffer matches the disk, before the disk moves on.
        documents.unsaved(&self.workspace);
        documents.folders_to_watch(&self.workspace)
    }

    pub fn snapshot(&self, uri: &Uri) -> Option<Arc<Snapshot>> {
        locked(&self.documents).snapshot(&convert::path(uri)?)
    }
}
