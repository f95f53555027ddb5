//! Picks up a session that never saved, from its agent's own log.

mod choosing;
mod digest;
mod notes;

pub use choosing::{LoggedSession, Logs};
pub use digest::{Digest, harmless};
pub use notes::PrivateNotes;
