//! The logs that coding agents keep of their sessions. None of their formats is promised, so each has a small reader.

mod claude;
mod codex;
mod copilot;
mod event;
mod finding;
mod gemini;
mod opencode;
mod reading;
mod row;
mod session;

pub use event::Todo;
pub use finding::{Agent, Log, find};
pub use opencode::{last_written as opencode_last_written, list as opencode_logs};
#[cfg(any(test, fuzzing))]
pub use reading::read_rows;
pub use reading::{Extent, read};
pub use session::{Command, FileKind, Session};
