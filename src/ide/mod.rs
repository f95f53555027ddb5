//! Completion, hover, links, outline and actions, as plain structs. Knows nothing of the protocol.

mod actions;
mod completion;
mod hints;
mod hover;
mod links;
mod outline;
mod renames;

pub use actions::{ActionKind, Effect, actions, has_lenses};
pub use completion::{CompletionKind, complete};
pub use hints::hints;
pub use hover::{Hover, hash_at, hover, of_commit, of_ticket};
pub use links::{FileRange, Target, link_at, links, plan_references};
pub use outline::{Symbol, folds, outline, workspace_symbols};
pub use renames::{Move, edits_for_moves, moved};
