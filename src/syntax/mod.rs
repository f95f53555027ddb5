//! Blocks, front matter, tags, inline spans, JSON and YAML. Knows no checkpoint format.

mod blocks;
pub mod data;
pub mod date;
mod document;
pub mod escape;
mod front_matter;
mod inline;
mod names;
mod reparse;
pub mod secrets;
mod skeleton;
mod tags;

pub use blocks::Parser;
pub use document::{Document, Heading, Item, Line, LineKind};
pub use front_matter::{Field, yaml_scalar};
pub use inline::{Inline, InlineKind, table_cells, word_around};
pub use names::{TEXT_COMMENT, bold_line, halves, heading_keys, label, link_definition, name_key};
pub use skeleton::{fence, list_marker};
pub use tags::is_html_element;
