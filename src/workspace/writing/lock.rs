//! Keeps two of our processes from writing in one folder at once.

use std::fs::{self, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crate::workspace::staging::remove_abandoned;
use crate::workspace::{Error, Result, Workspace};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(2);

/// Held while a folder's checkpoints are read and written. The system releases it if the process dies.
pub struct Lock {
    _file: fs::File,
}

fn hold(file: fs::File) -> std::result::Result<Lock, TryLockError> {
    let deadline = Instant::now() + TIME_LIMIT;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(PAUSE),
            result => return result.map(|()| Lock { _file: file }),
        }
    }
}

impl Workspace {
    /// Waits until no other process of ours writes in `folder`, which is created if need be.
    pub fn lock(&self, root: &Path, folder: &Path) -> Result<Lock> {
        let real = self.writable(root, folder)?;
        fs::create_dir_all(&real).map_err(|error| Error::io("create", folder, &error))?;
        let mut held = fs::File::open(&real).map_err(TryLockError::Error).and_then(hold);
        if let Err(TryLockError::Error(_)) = held {
            // Not every system can lock a folder.
            held = self.store(&real)?.lock_file(&real).map_err(TryLockError::Error).and_then(hold);
        }
        let lock = held.map_err(|error| match error {
            TryLockError::WouldBlock => Error::Locked(folder.to_owned(), TIME_LIMIT.as_secs()),
            TryLockError::Error(error) => Error::io("lock", folder, &error),
        })?;
        // Whoever held the lock before may have added a file.
        self.forget_histories();
        remove_abandoned(&real, true);
        Ok(lock)
    }
}
