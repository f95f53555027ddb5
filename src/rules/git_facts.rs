//! The slow tier: what the rules need to know from git.
//!
//! The facts are about paths and names, never positions. So an editor can gather them on another thread, and go on
//! using them while the text changes.

use crate::checkpoint::Schema;
use crate::evidence::{Evidence, Repository};
use crate::workspace::{File, real_path};

/// Each is absent until git has answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GitFacts {
    /// The short hash of `HEAD`, for a file that is to be migrated.
    pub(super) head: Option<String>,
    /// For a personal file.
    pub(super) exposure: Option<Exposure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exposure {
    pub is_ignored: bool,
    pub is_tracked: bool,
}

impl GitFacts {
    /// Asks only what `file` gives a reason to ask. The runner keeps any failure, to be told to the user.
    pub fn gather(evidence: &Evidence, file: &File) -> Self {
        let mut facts = Self::default();
        let Some(repository) = evidence.repository(&file.root) else { return facts };
        if matches!(file.checkpoint.schema, Schema::Old | Schema::Unknown) {
            facts.head = repository.head().ok().and_then(|head| head.commit.clone());
        }
        if file.format().is_personal && file.location.is_usual_place() {
            facts.exposure = exposure(&repository, file);
        }
        facts
    }
}

fn exposure(repository: &Repository, file: &File) -> Option<Exposure> {
    // Git refuses a path behind a linked folder.
    let path = real_path(file.folder()).ok()?.join(file.location.file_name());
    let name = crate::workspace::relative(&real_path(repository.root()).ok()?, &path)?;
    Some(Exposure {
        is_ignored: repository.git.is_ignored(&name).ok()?,
        is_tracked: repository.git.is_tracked(&name).ok()?,
    })
}
