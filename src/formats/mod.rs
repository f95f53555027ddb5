//! Each checkpoint format as data: where it lives, its fields, its sections and their roles.

mod declaration;
mod main_formats;
mod place;
mod team;
mod template;
mod vocabulary;
mod wide_formats;

use std::sync::{Arc, LazyLock};

pub use declaration::{
    Convention, FieldKind, FieldSpec, Format, Layout, Level, Recognition, Role, SectionMatch, SectionSpec, SizeLimit,
    Standing,
};
pub use main_formats::{DEBT_LABELS, old_session};
pub use place::{Place, is_checkpoint_name, is_skipped_name, leads_to_a_place, shelters_places};
pub use team::from_template;
pub use template::{Filler, placeholder};
pub use vocabulary::is_generic_word;

static BUILT_IN: LazyLock<Vec<Arc<Format>>> = LazyLock::new(|| {
    [
        main_formats::session(),
        main_formats::briefing(),
        main_formats::timestamped(),
        main_formats::context(),
        wide_formats::gsd(),
        wide_formats::gstack(),
        wide_formats::softaworks(),
        wide_formats::humanlayer(),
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
    static FREE_FORM: LazyLock<Arc<Format>> = LazyLock::new(|| Arc::new(wide_formats::handoff()));
    Arc::clone(&FREE_FORM)
}
