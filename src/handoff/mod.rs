//! What saving and resuming are made of: choosing a checkpoint, its content, writing it, its summary and its drift.

mod amending;
mod choosing;
mod commit;
mod content;
mod dialogue;
mod drift;
mod ledger;
mod listing;
mod memory;
mod ownership;
mod project;
mod record;
pub mod saving;
mod servers;
mod sessions;
mod summary;
mod ticket_comment;
mod ticket_list;

pub use amending::Amendment;
pub use choosing::{Tasks, goal_of, topic_of};
pub use commit::{Change, Committed, Destination, commit, rewrite, rewrite_bytes};
pub use content::{Body, Content, ContentSection, extract};
pub use dialogue::Dialogue;
pub use drift::{Drift, LoggedCommit};
pub use ledger::{DebtItem, open_since};
pub use listing::{Listed, Match};
pub use memory::migrate_memory;
pub use ownership::filed_under;
pub use project::Project;
pub use record::record_resumption;
pub use servers::{Ports, ServerReport};
pub use sessions::{SessionRecord, UnsavedSession, record_name};
pub use summary::Summary;
pub use ticket_comment::TicketComment;
pub use ticket_list::ListedTicket;
