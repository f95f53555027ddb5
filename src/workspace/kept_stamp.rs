//! The stamp of a text that an agent wrote itself. It is kept in the state folder, so the file stays as it was written.

use std::fs;

use super::{Error, File, Result, Workspace, fingerprint};
use crate::checkpoint::{Checkpoint, Stamp};

impl Workspace {
    /// It holds for as long as the file has this text.
    pub fn keep_stamp(&self, file: &File, stamp: &Stamp) -> Result<()> {
        let path = self.state_path("stamps", file.path())?;
        let kept = format!("{}\n{}\n", fingerprint(file.checkpoint.text.as_bytes()), stamp.comment());
        fs::write(&path, kept).map_err(|error| Error::io("write", &path, &error))
    }
}

impl File {
    pub fn kept_stamp(&self) -> Option<Stamp> {
        let kept = fs::read_to_string(self.location.kept_stamp_path()?).ok()?;
        let comment = kept.strip_prefix(&fingerprint(self.checkpoint.text.as_bytes()))?;
        Checkpoint::read(comment, &crate::formats::free_form()).stamp()
    }

    /// One that is kept for this very text is newer than any that the text has carried over.
    pub fn stamp(&self) -> Option<Stamp> {
        self.kept_stamp().or_else(|| self.checkpoint.stamp())
    }

    pub fn branch_and_commit(&self) -> (Option<String>, Option<String>) {
        self.kept_stamp().map_or_else(|| self.checkpoint.branch_and_commit(), |stamp| (stamp.branch, stamp.commit))
    }
}
