//! Paths and times in JSON, for `#[serde(serialize_with)]`.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::syntax::date::{DateTime, rfc3339};

/// Serde's own way fails on a path that is not UTF-8.
pub fn path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.to_string_lossy().serialize(serializer)
}

pub fn optional_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_deref().map(Path::to_string_lossy).serialize(serializer)
}

pub fn optional_time<S: Serializer>(time: &Option<DateTime>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(rfc3339).serialize(serializer)
}

pub fn time<S: Serializer>(time: &DateTime, serializer: S) -> Result<S::Ok, S::Error> {
    rfc3339(*time).serialize(serializer)
}
