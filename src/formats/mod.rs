//! Each checkpoint format as data: where it lives, its fields, its sections and their roles.

mod declaration;
mod native;
mod place;
mod storage;
mod team;
mod template;
mod third_party;
mod vocabulary;

use std::sync::{Arc, LazyLock};

pub use declaration::{
    FieldKind, FieldSpec, Format, Layout, Level, Requirement, Role, SectionMatch, SectionSpec, SizeLimit,
};
pub use native::old_session;
pub use place::{
    DOCS, Place, Recognition, Spot, is_checkpoint_name, is_handoff_folder, is_skipped_name, is_text_name,
    leads_to_a_place, shelters_places,
};
pub use storage::{Base, LATEST, Pointer, StampPlace, Storage, Update, fill_in};
pub use team::from_template;
pub use template::{Filler, placeholder};
pub use vocabulary::is_generic_word;

static BUILT_IN: LazyLock<Vec<Arc<Format>>> = LazyLock::new(|| {
    [
        native::session(),
        native::briefing(),
        native::timestamped(),
        native::context(),
        third_party::gsd(),
        third_party::gstack(),
        third_party::softaworks(),
        third_party::humanlayer(),
        third_party::whats_next(),
        third_party::data(),
    ]
    .into_iter()
    .map(Arc::new)
    .chain([free_form()])
    .collect()
});

/// In the order in which they are tried on a file.
pub fn built_in() -> &'static [Arc<Format>] {
    &BUILT_IN
}

/// The format that expects nothing, and reads roles from common names.
pub fn free_form() -> Arc<Format> {
    static FREE_FORM: LazyLock<Arc<Format>> = LazyLock::new(|| Arc::new(third_party::handoff()));
    Arc::clone(&FREE_FORM)
}

/// Whether a file of this name may be a checkpoint in a folder of no particular name.
pub fn is_checkpoint_name_anywhere(name: &str) -> bool {
    let spot = Spot::new(&[], 0, name, &["docs"]);
    built_in().iter().flat_map(|format| &format.places).any(|place| place.holds(&spot).is_some())
}
