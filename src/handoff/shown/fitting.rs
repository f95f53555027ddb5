//! Cuts the shown text to the room that there is, and names what goes.

use super::{Block, BlockKind, Omitted, Passage, ShownText};
use crate::formats::Role;
use crate::text::shorten;

/// Nearly all files that people and agents write freely are smaller.
const MAX_AS_WRITTEN_BYTES: usize = 24 * 1024;
/// Our own formats hold nothing but the task, so they are cut only where no reader could take them in.
const MAX_ARRANGED_BYTES: usize = 128 * 1024;
/// Less of a block than this says nothing.
const LEAST_BYTES: usize = 60;
const LEAST_STEPS: usize = 10;
const NO_ROOM: &str = "no room";

fn block_size(block: &Block) -> usize {
    block.text.len() + 1 + usize::from(block.is_apart)
}

fn passage_size(passage: &Passage) -> usize {
    passage.blocks.iter().map(block_size).sum()
}

impl ShownText {
    pub fn size(&self) -> usize {
        self.passages.iter().map(passage_size).sum()
    }

    pub(super) fn fitted_to_its_limit(self) -> Self {
        let room = if self.is_as_written { MAX_AS_WRITTEN_BYTES } else { MAX_ARRANGED_BYTES };
        self.fitted(room)
    }

    /// The steps come first, though never at the cost of all else. The other passages share what is left.
    pub fn fitted(mut self, room: usize) -> Self {
        if self.size() <= room {
            return self;
        }
        // Where nothing but the opening is known to matter, the file is shown from its beginning.
        let knows_its_parts = self.passages.iter().skip(1).any(|passage| passage.is_essential);
        let mut order: Vec<&mut Passage> = self.passages.iter_mut().collect();
        if knows_its_parts {
            order.sort_by_cached_key(|passage| (passage.role != Some(Role::Next), passage_size(passage)));
        }
        let is_wanted = |passage: &Passage| passage.is_essential || !(knows_its_parts && self.is_as_written);
        let (mut left, mut waiting) = (room, order.iter().filter(|passage| is_wanted(passage)).count());
        for passage in order {
            let share = match passage.role {
                _ if !is_wanted(passage) => 0,
                Some(Role::Next) if waiting > 1 => left - left / 8,
                _ if knows_its_parts => left / waiting.max(1),
                _ => left,
            };
            waiting -= usize::from(is_wanted(passage));
            if passage.role == Some(Role::Next) && passage_size(passage) > share {
                self.omitted.extend(shorten_long_steps(passage, share));
            }
            self.omitted.extend(cut(passage, share));
            left = left.saturating_sub(passage_size(passage));
        }
        self.passages.retain(|passage| !passage.blocks.is_empty());
        self.omitted.sort_by_key(|omitted| omitted.start);
        self
    }
}

/// One long step must not crowd out the others.
fn shorten_long_steps(passage: &mut Passage, room: usize) -> Vec<Omitted> {
    let most = (room / passage.content().count().clamp(1, LEAST_STEPS)).saturating_sub(LEAST_BYTES).max(LEAST_BYTES);
    let mut omitted = Vec::new();
    for block in passage.blocks.iter_mut().filter(|block| block.text.len() > most) {
        let end = block.end;
        *block = beginning(block, most);
        omitted.push(Omitted { heading: passage.heading.clone(), start: block.end, end, why: NO_ROOM });
    }
    omitted
}

fn beginning(block: &Block, room: usize) -> Block {
    let text = shorten(&block.text, block.text.char_indices().take_while(|(offset, _)| *offset < room).count());
    Block { end: (block.start + text.matches('\n').count()).min(block.end), text, ..block.clone() }
}

/// A list loses its older items, which come first. Steps and running text lose their end.
fn cut(passage: &mut Passage, room: usize) -> Option<Omitted> {
    if passage_size(passage) <= room {
        return None;
    }
    let heads = passage.blocks.iter().take_while(|block| block.kind == BlockKind::Head).count();
    let mut content = passage.blocks.split_off(heads);
    let room = room.saturating_sub(passage_size(passage));
    let keeps_the_end = !matches!(passage.role, None | Some(Role::Goal | Role::Next))
        && content.last().is_some_and(|last| last.kind == BlockKind::Item && block_size(last) <= room);
    if keeps_the_end {
        content.reverse();
    }
    let mut used = 0;
    let fitting = content.iter().take_while(|block| {
        used += block_size(block);
        used <= room
    });
    let mut gone = content.split_off(fitting.count());
    if keeps_the_end {
        content.reverse();
        gone.reverse();
    }
    if let (true, Some(first)) = (content.is_empty() && room >= LEAST_BYTES, gone.first_mut()) {
        let kept = beginning(first, room);
        first.start = kept.end;
        content.push(kept);
    }
    if content.is_empty() {
        gone.splice(..0, passage.blocks.drain(..));
    }
    passage.blocks.extend(content);
    Some(Omitted { heading: passage.heading.clone(), start: gone.first()?.start, end: gone.last()?.end, why: NO_ROOM })
}
