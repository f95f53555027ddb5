//! Completion, hover, links, outline and actions, as plain structs. Knows nothing of the protocol.

mod actions;
mod completion;
mod hover;
mod links;
mod outline;

pub use actions::{ActionKind, Effect, actions, has_lenses};
pub use completion::{CompletionKind, complete};
pub use hover::{Hover, hover};
pub use links::{FileRange, link_at, links, plan_references};
pub use outline::{Symbol, folds, outline, workspace_symbols};
