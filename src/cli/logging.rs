//! The log: on stderr with `-v`, and in the file that `CHECKPOINT_LSP_LOG` names.
//!
//! Events hold paths, ids and counts, and never a checkpoint's text.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::terminal::{inform, warn};
use crate::workspace::Error;

struct Log {
    is_verbose: bool,
    file: Option<File>,
}

impl Write for Log {
    /// Is given one whole event at a time.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = crate::text::printable(String::from_utf8_lossy(event).trim_end());
        if self.is_verbose {
            inform(&line);
        }
        if let Some(file) = &mut self.file {
            // A server and several hooks may share the file. A full disk is no reason to fail any of them.
            _ = file
                .write_all(format!("[{}] {}\n", std::process::id(), crate::syntax::secrets::mask(&line)).as_bytes());
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn open(path: &Path) -> Option<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.append(true).create(true).open(path);
    file.inspect_err(|error| warn(&[Error::io("write the log to", path, error).to_string()])).ok()
}

pub fn start(is_verbose: bool) {
    let path = std::env::var_os("CHECKPOINT_LSP_LOG").filter(|path| !path.is_empty());
    let file = path.and_then(|path| open(Path::new(&path)));
    if !is_verbose && file.is_none() {
        return;
    }
    let writer = Mutex::new(Log { is_verbose, file });
    let log = tracing_subscriber::fmt().with_max_level(Level::DEBUG).with_target(false).with_writer(writer).finish();
    // Only our own events: the protocol library's hold whole messages.
    _ = log.with(Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG)).try_init();
}
