//! Files under LFS or another filter. We run no filter, so git calls any of them modified that it has to read.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::UNIX_EPOCH;

use sha2::{Digest, Sha256};

use crate::external::Answer;
use crate::external::git::{ChangeKind, FileChange, Git};

const MAX_HASHED_BYTES: u64 = 64 * 1024 * 1024;

/// Takes out of `changes` what only a filter sets apart from the index. Gives those of which that cannot be told.
pub(super) fn drop_unchanged(git: &Git, changes: &mut Vec<FileChange>) -> Answer<Vec<String>> {
    let modified = changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Modified && change.index.is_none() && !change.has_other_mode);
    let filtered = git.filtered_files(&modified.map(|change| change.path.as_str()).collect::<Vec<_>>())?;
    let (mut unchanged, mut incomparable, mut budget) = (HashSet::new(), Vec::new(), MAX_HASHED_BYTES);
    for entry in filtered {
        let path = git.root.join(&entry.path);
        let Ok(metadata) = path.metadata() else { continue };
        // The index keeps the low 32 bits of the size.
        if metadata.len() as u32 != entry.size {
            continue;
        }
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        if modified != Some(entry.modified) {
            let is_affordable = entry.filter == "lfs" && metadata.len() <= budget;
            match if is_affordable { matches_its_pointer(git, &entry.path, &path)? } else { None } {
                Some(false) => continue,
                Some(true) => budget -= metadata.len(),
                None => incomparable.push(entry.path.clone()),
            }
        }
        unchanged.insert(entry.path);
    }
    changes.retain(|change| !unchanged.contains(&change.path));
    Ok(incomparable)
}

/// `None` if the index holds no pointer of LFS for it.
fn matches_its_pointer(git: &Git, name: &str, path: &Path) -> Answer<Option<bool>> {
    let oid = |_: &str, pointer: &[u8]| {
        str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:")).map(str::to_owned)
    };
    let Some(stored) = git.read_objects(&[format!(":0:{name}")], oid)?.pop().flatten().flatten() else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MAX_HASHED_BYTES).read_to_end(&mut bytes));
    Ok(read.ok().map(|_| Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == stored))
}
