//! A program that opened a file before we replaced it goes on writing to the old one.

use std::fs;
use std::thread;
use std::time::{Duration, Instant};

/// Enough for one that is between opening the file and writing to it, unless the machine is busy.
const GRACE: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 2 } else { 25 });
const TIME_LIMIT: Duration = Duration::from_millis(500);

/// Tells whether they have all closed it.
pub(super) fn wait_for_writers(replaced: &fs::File) -> bool {
    let deadline = Instant::now() + TIME_LIMIT;
    while Instant::now() < deadline {
        thread::sleep(GRACE);
        if !has_writer(replaced) {
            return true;
        }
    }
    false
}

#[cfg(target_os = "linux")]
fn has_writer(file: &fs::File) -> bool {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    let (Ok(name), Ok(own)) = (fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())), file.metadata()) else {
        return false;
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let descriptors = processes.filter_map(|process| fs::read_dir(process.path().join("fd")).ok()).flatten().flatten();
    descriptors.map(|descriptor| descriptor.path()).any(|link| {
        // The link's own mode tells how the file was opened.
        fs::read_link(&link).is_ok_and(|target| target == name)
            && link.symlink_metadata().is_ok_and(|link| link.mode() & 0o200 != 0)
            && link.metadata().is_ok_and(|target| target.ino() == own.ino())
    })
}

#[cfg(not(target_os = "linux"))]
fn has_writer(_: &fs::File) -> bool {
    false
}
