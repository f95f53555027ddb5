//! Byte ranges that can be applied to any text without a panic.

/// A half-open range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// White space, and the invisible characters that editors and pasting leave behind.
#[inline]
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn sized(start: usize, len: usize) -> Self {
        Self::new(start, start + len)
    }

    pub fn all(text: &str) -> Self {
        Self::new(0, text.len())
    }

    /// Where `part`, which must have been cut from `text`, lies in it.
    pub fn locate(text: &str, part: &str) -> Self {
        let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
        Self::sized(start.min(text.len()), part.len())
    }

    /// The covered text; empty if the span does not fit it.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    /// Like `contains`, but a cursor just behind the span counts too.
    pub fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The part that lies at or behind `start`.
    pub fn from(self, start: usize) -> Self {
        Self::new(start.max(self.start).min(self.end), self.end)
    }

    pub fn until(self, end: usize) -> Self {
        Self::new(self.start, end)
    }

    pub fn trim(self, text: &str) -> Self {
        self.trim_by(text, is_blank)
    }

    pub fn trim_by(self, text: &str, unwanted: impl Fn(char) -> bool + Copy) -> Self {
        let rest = self.of(text).trim_start_matches(unwanted);
        Self::sized(self.end - rest.len(), rest.trim_end_matches(unwanted).len())
    }
}
