//! An open document's text, edited in place.

use ropey::Rope;

use super::{Position, Unit};

pub struct Buffer(Rope);

impl Buffer {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    /// Positions outside the text are clamped to it.
    pub fn replace(&mut self, start: Position, end: Position, unit: Unit, text: &str) {
        let (start, end) = (self.char_index(start, unit), self.char_index(end, unit));
        let first = start.min(end);
        self.0.remove(first..start.max(end));
        self.0.insert(first, text);
    }

    fn char_index(&self, position: Position, unit: Unit) -> usize {
        match self.0.get_line(position.line) {
            Some(line) => self.0.line_to_char(position.line) + unit.before(line.chars(), position.column).count(),
            None => self.0.len_chars(),
        }
    }

    pub fn text(&self) -> String {
        String::from(&self.0)
    }
}
