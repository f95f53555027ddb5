//! What becomes of a checkpoint's text on its way: private notes stay at home.

use std::collections::HashSet;

use crate::checkpoint::Checkpoint;
use crate::formats::Role;
use crate::text::Edit;

/// `arrived` with the notes of `own`, unless it has every line of them.
pub(super) fn with_notes_of(own: &Checkpoint, arrived: Checkpoint) -> Checkpoint {
    let has: HashSet<&str> = arrived.text.lines().map(str::trim).collect();
    let parts = own.private_notes().into_iter().map(|span| own.raw(span));
    let lacking: Vec<&str> = parts.filter(|part| part.lines().any(|line| !has.contains(line.trim()))).collect();
    if lacking.is_empty() {
        return arrived;
    }
    let block = lacking.join("\n\n");
    let edit = match arrived.sections_of(Role::Notes).first() {
        Some(section) if arrived.has_private_notes() => arrived.append_to(section, &block),
        Some(section) => arrived.replace_body(section, &block),
        None => arrived.insert_block(arrived.text.len(), &arrived.section_text("Notes", &block)),
    };
    arrived.edited(&[edit])
}

/// Its words, without those that differ between two clones which hold the same version.
pub(super) fn shared_words(checkpoint: &Checkpoint) -> Vec<String> {
    let public = checkpoint.without_private_notes();
    let stamp = public.stamp_comment().map(|(span, _)| Edit::delete(span));
    public.edited(stamp.as_slice()).text.split_whitespace().map(str::to_owned).collect()
}
