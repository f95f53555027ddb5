//! What files hold, and how that differs between two moments.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::syntax::date::DateTime;
use crate::text::short_fingerprint;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Absent,
    /// The id that git would give it.
    Blob(String),
    Link(String),
    /// Its commit.
    Submodule(Option<String>),
    SizeAndTime(u64, Option<std::time::SystemTime>),
    /// A large untracked one, by a hash of its files' names, sizes and times.
    Folder(String),
    /// All that a stamp tells.
    ShortHash(String),
}

impl Content {
    pub fn of_blob(id: Option<String>) -> Self {
        id.map_or(Self::Absent, Self::Blob)
    }

    pub(super) fn short_hash(&self) -> String {
        match self {
            Self::Absent => "0".to_owned(),
            Self::ShortHash(hash) => hash.clone(),
            Self::Blob(id) | Self::Submodule(Some(id)) => id.chars().take(8).collect(),
            other => short_fingerprint(serde_json::json!(other).to_string().as_bytes()),
        }
    }

    pub(super) fn is_still(&self, now: &Self) -> bool {
        if let Self::ShortHash(hash) = self { *hash == now.short_hash() } else { self == now }
    }
}

/// Each file that differs between a baseline and the worktree. Many checkpoints may share it.
pub(super) type Comparison = BTreeMap<String, Difference>;

pub(super) struct Difference {
    pub contents: (Content, Content),
    pub is_dirty: bool,
    /// A deletion leaves its time on the folder.
    pub touched: Option<DateTime>,
}

/// The uncommitted paths that are work.
#[derive(Default)]
pub(super) struct DirtyWork {
    /// Both names of a renamed file count. A repository within this one, which git lists as a folder, does not.
    pub paths: BTreeSet<String>,
    /// Each with one hash of its files' names, sizes and times.
    pub large_folders: BTreeMap<String, String>,
    /// Each old path with its new one.
    pub staged_renames: BTreeMap<String, String>,
}
