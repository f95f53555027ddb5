//! How a checkpoint's text is compared with those that git has.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

/// The same for two texts that differ only in white space.
pub(super) fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.split_whitespace().collect::<String>().as_bytes());
    hasher.finish()
}

/// A file's text in the worktree. Mostly git shows that it is unmodified, and it need not be read.
pub(super) type TextKey = Arc<str>;
