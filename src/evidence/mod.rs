//! What git says about a project and its checkpoints, asked at most once in a command. Knows no rule.

mod ahead;
mod baseline;
mod carried;
mod commits_since;
mod contents;
mod dating;
mod dirty_work;
mod files_since;
mod filters;
mod lost_work;
mod renames;
mod repositories;
mod repository;
mod standing;
mod text_commit;
mod text_key;
mod tickets;
mod tracker_hosts;
mod uncommitted;
mod vanished;
mod work_state;

pub use ahead::Questions;
pub use baseline::{Baseline, Subject};
pub use carried::CarriedWork;
pub use commits_since::{CommitsSince, Relation};
pub use dating::{Clues, Source};
pub use files_since::FilesSince;
pub use repositories::Evidence;
pub use repository::Repository;
pub use standing::Standing;
pub use tickets::Tickets;
pub use uncommitted::Uncommitted;
pub use work_state::{WorkChanges, WorkState};
