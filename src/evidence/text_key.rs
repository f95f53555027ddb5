//! How a checkpoint's text is compared with those that git has.

use std::hash::{DefaultHasher, Hasher};

use crate::text::{Sample, Wording};

/// The same for two texts that differ only in white space.
pub(super) fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.split_whitespace().collect::<String>().as_bytes());
    hasher.finish()
}

/// What is known of a file's text in the worktree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TextKey {
    pub fingerprint: u64,
    pub words: Sample,
}

impl TextKey {
    pub fn of(text: &str) -> Self {
        Self { fingerprint: fingerprint(text), words: Wording::of_text(text).sample() }
    }
}
