//! Our own folder under `$XDG_STATE_HOME`: where each kind of state lies, and the small kinds.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};

use super::{Error, Result, Workspace, disk};

const KEPT_RECORDS: usize = 200;

/// FNV-1a. Names made from it must stay the same across releases, which the standard hasher does not promise.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!(
        "{:016x}",
        bytes
            .iter()
            .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
    )
}

pub(super) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(super) fn state_name_in(state_home: &Path, kind: &str, file: &Path) -> PathBuf {
    let real = super::real_path(file).unwrap_or_else(|_| file.to_owned());
    let name: String = super::file_name(&real).trim_start_matches('.').chars().take(40).collect();
    let key = format!("{name}-{}", fingerprint(real.as_os_str().as_encoded_bytes()));
    state_home.join("checkpoint-lsp").join(kind).join(key)
}

impl Workspace {
    pub(super) fn state_name(&self, kind: &str, file: &Path) -> Option<PathBuf> {
        Some(state_name_in(self.environment.state_home.as_ref()?, kind, file))
    }

    /// Where state of this kind about `file` is kept. The folder around it is created.
    pub(super) fn state_path(&self, kind: &str, file: &Path) -> Result<PathBuf> {
        let path = self
            .state_name(kind, file)
            .ok_or_else(|| Error::Refused("there is no folder for backups; set HOME or XDG_STATE_HOME".into()))?;
        let folder = path.parent().unwrap_or(&path);
        create_private(folder).map_err(|error| Error::io("create the backup folder", folder, &error))?;
        Ok(path)
    }

    /// Writes a result for an editor to open, in place of the project's last one of that name.
    pub fn write_view(&self, root: &Path, name: &str, text: &str) -> Result<PathBuf> {
        let folder = self.state_path("views", root)?;
        let path = folder.join(name);
        create_private(&folder)
            .and_then(|()| {
                // Read-only, so that no editor invites a change that the next result would replace.
                _ = fs::remove_file(&path);
                fs::write(&path, text)?;
                let mut permissions = fs::metadata(&path)?.permissions();
                permissions.set_readonly(true);
                fs::set_permissions(&path, permissions)
            })
            .map_err(|error| Error::io("write", &path, &error))?;
        Ok(path)
    }

    /// Keeps what was uncommitted in a worktree at one save, and drops all but the last such records.
    pub fn write_record(&self, worktree: &Path, key: &str, record: &str) -> Result<()> {
        let folder = self.state_path("uncommitted", worktree)?;
        let path = folder.join(fingerprint(key.as_bytes()));
        let staged = create_private(&folder)
            .and_then(|()| super::staging::staged(&folder, record.as_bytes(), super::staging::Mode::Private));
        staged
            .and_then(|file| file.persist(&path).map_err(|error| error.error))
            .map_err(|error| Error::io("write", &path, &error))?;
        let mut records: Vec<PathBuf> = disk::list(&folder).into_iter().map(|(name, _)| folder.join(name)).collect();
        if records.len() > KEPT_RECORDS {
            records.sort_by_cached_key(|record| std::cmp::Reverse(disk::modified(record)));
            records.iter().skip(KEPT_RECORDS).for_each(|record| _ = fs::remove_file(record));
        }
        Ok(())
    }

    pub fn read_record(&self, worktree: &Path, key: &str) -> Option<String> {
        fs::read_to_string(self.state_name("uncommitted", worktree)?.join(fingerprint(key.as_bytes()))).ok()
    }

    /// Which comment in a tracker a checkpoint has, so that a later save edits that one.
    pub fn keep_comment_number(&self, project: &Path, key: &str, number: u64) -> Result<()> {
        let folder = self.state_path("comments", project)?;
        let path = folder.join(fingerprint(key.as_bytes()));
        let written = create_private(&folder).and_then(|()| fs::write(&path, number.to_string()));
        written.map_err(|error| Error::io("write", &path, &error))
    }

    pub fn comment_number(&self, project: &Path, key: &str) -> Option<u64> {
        fs::read_to_string(self.state_name("comments", project)?.join(fingerprint(key.as_bytes()))).ok()?.parse().ok()
    }

    /// Has the next save of `file` start blank, for as long as it holds `text`.
    pub fn mark_discarded(&self, file: &Path, text: &str) -> Result<()> {
        let mark = self.state_path("discarded", file)?;
        fs::write(&mark, fingerprint(text.as_bytes())).map_err(|error| Error::io("write", &mark, &error))
    }

    pub fn is_discarded(&self, file: &Path, text: &str) -> bool {
        self.state_name("discarded", file)
            .and_then(|mark| fs::read_to_string(mark).ok())
            .is_some_and(|marked| marked == fingerprint(text.as_bytes()))
    }

    pub fn unmark_discarded(&self, file: &Path) {
        // There is usually no mark to remove.
        _ = self.state_name("discarded", file).map(fs::remove_file);
    }
}
