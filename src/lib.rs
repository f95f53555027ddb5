//! A language server and command line for the checkpoint files that hand unfinished work to the next session.
//!
//! The product is the `checkpoint-lsp` binary. Its commands, flags and JSON are the stable interface;
//! `docs/architecture.md` describes the layers below, each of which uses only those listed before it.

mod text;

mod lexicon;

mod syntax;

mod formats;

mod checkpoint;

mod external;

mod workspace;

mod logs;

mod evidence;

mod rules;

mod handoff;

mod ide;

mod app;

mod report;

mod agents;

mod mcp;

mod lsp;

mod cli;

#[cfg(any(test, fuzzing))]
pub mod invariants;

pub use cli::run;
