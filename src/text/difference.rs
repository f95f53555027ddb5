//! The stretch in which two versions of a text differ.

use memchr::memmem;

use super::Span;

/// The two begin at the same offset. Before them and behind them, the texts are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub old: Span,
    pub new: Span,
}

/// Whole blocks are compared first, which is many times quicker than comparing bytes.
const BLOCK: usize = 64;
const EMPTY_LINES: [&[u8]; 2] = [b"\n\n", b"\n\r\n"];

fn common_start(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let rest = old.iter().skip(blocks * BLOCK).zip(new.iter().skip(blocks * BLOCK));
    blocks * BLOCK + rest.take_while(|(a, b)| a == b).count()
}

fn common_end(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let rest = old.iter().rev().skip(blocks * BLOCK).zip(new.iter().rev().skip(blocks * BLOCK));
    blocks * BLOCK + rest.take_while(|(a, b)| a == b).count()
}

impl Difference {
    /// The smallest one. It may begin or end inside a character.
    pub fn between(old: &str, new: &str) -> Self {
        let start = common_start(old.as_bytes(), new.as_bytes());
        let end = common_end(old.as_bytes().split_at(start).1, new.as_bytes().split_at(start).1);
        Self { old: Span::new(start, old.len() - end), new: Span::new(start, new.len() - end) }
    }

    /// Widened to `wider`, a stretch of the old text around it.
    pub fn widened_to(self, wider: Span) -> Self {
        Self { old: wider, new: Span::new(wider.start, self.moved_offset(wider.end)) }
    }

    /// Widened to whole paragraphs, each with the empty line behind it.
    pub fn in_paragraphs(self, old: &str) -> Self {
        let (before, after) = (old.as_bytes().split_at(self.old.start).0, old.as_bytes().split_at(self.old.end).1);
        let starts = EMPTY_LINES.iter().filter_map(|gap| Some(memmem::rfind(before, gap)? + gap.len()));
        let ends = EMPTY_LINES.iter().filter_map(|gap| Some(self.old.end + memmem::find(after, gap)? + gap.len()));
        self.widened_to(Span::new(starts.max().unwrap_or(0), ends.min().unwrap_or(old.len())))
    }

    fn moved_offset(self, offset: usize) -> usize {
        (offset + self.new.end).saturating_sub(self.old.end)
    }

    /// Where a span of the old text behind the difference is in the new text.
    pub fn moved(self, span: Span) -> Span {
        Span::new(self.moved_offset(span.start), self.moved_offset(span.end))
    }

    /// What was found in the old text, with `found_anew` in place of what was found in the difference.
    pub fn update<T: Clone>(self, found: &[T], found_anew: Vec<T>, span_of: fn(&mut T) -> &mut Span) -> Vec<T> {
        let mut updated = Vec::with_capacity(found.len() + found_anew.len());
        let mut found_anew = found_anew.into_iter();
        for mut item in found.iter().cloned() {
            let span = span_of(&mut item);
            if span.start >= self.old.end {
                *span = self.moved(*span);
                updated.extend(&mut found_anew);
                updated.push(item);
            } else if span.start < self.old.start {
                updated.push(item);
            }
        }
        updated.extend(found_anew);
        updated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_widened_to_the_paragraphs_that_it_touches() {
        let long = "word ".repeat(40);
        for (old, new, expected) in [
            ("a\n\nbé\n\nc", "a\n\nbè\n\nc", ("bé\n\n", "bè\n\n")),
            ("a\r\n\r\nb\r\n\r\nc", "a\r\n\r\nb b\r\n\r\nc", ("b\r\n\r\n", "b b\r\n\r\n")),
            ("a\n\nb\n\nc", "a\n\nb\nc", ("b\n\nc", "b\nc")),
            ("aa", "aaa", ("aa", "aaa")),
            (&format!("{long}\n\nb\n\n{long}"), &format!("{long}\n\nc\n\n{long}"), ("b\n\n", "c\n\n")),
        ] {
            let difference = Difference::between(old, new).in_paragraphs(old);
            assert_eq!((difference.old.of(old), difference.new.of(new)), expected);
        }
    }
}
