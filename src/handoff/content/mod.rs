//! What a checkpoint says, apart from its format. `extract` reads it from any format, and `render` writes it in one.

mod extract;
mod model;
mod parts;
mod render;

pub use extract::extract;
pub use model::{Body, Content, ContentField, ContentSection};
pub use parts::{Part, Parts, name_identity};
pub use render::render;
