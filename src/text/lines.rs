//! Lines as the Language Server Protocol counts them: LF, CRLF and CR all end one.

use std::iter;

use super::Span;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    #[default]
    Utf16,
    Char,
}

impl Unit {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Char => 1,
        }
    }

    /// The characters of a line that lie before `column`. Never splits one, nor passes the line's end.
    pub(super) fn before(self, line: impl Iterator<Item = char>, column: usize) -> impl Iterator<Item = char> {
        let mut seen = 0;
        line.take_while(move |&c| {
            seen += self.width(c);
            seen <= column && c != '\n' && c != '\r'
        })
    }
}

/// A line and a column, both counted from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Every line without its ending. Text that ends in a line break has a last, empty line.
pub fn line_spans(text: &str) -> impl Iterator<Item = Span> + '_ {
    let mut next = Some(0);
    iter::from_fn(move || {
        let start = next?;
        let end = line_end(text, start);
        next = (end < text.len()).then(|| end + ending_at(text, end).len());
        Some(Span::new(start, end))
    })
}

fn line_end(text: &str, offset: usize) -> usize {
    let rest = text.as_bytes().get(offset..).unwrap_or_default();
    memchr::memchr2(b'\n', b'\r', rest).map_or(text.len(), |found| offset + found)
}

fn ending_at(text: &str, offset: usize) -> &'static str {
    match text.as_bytes().get(offset..) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        Some([b'\n', ..]) => "\n",
        _ => "",
    }
}

/// The start of the line after the one that holds `offset`, or the end of the text.
pub fn next_line_start(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    end + ending_at(text, end).len()
}

/// `span` widened to the lines it touches, with the last one's ending.
pub fn whole_lines(text: &str, span: Span) -> Span {
    let before = text.as_bytes().get(..span.start).unwrap_or_default();
    let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |found| found + 1);
    Span::new(start, next_line_start(text, span.end))
}

/// The ending that most lines of `text` have.
pub fn line_ending(text: &str) -> &'static str {
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return "\n";
    }
    let uses = |ending: &&str| line_spans(text).filter(|line| ending_at(text, line.end) == *ending).count();
    ["\r", "\r\n", "\n"].into_iter().max_by_key(uses).unwrap_or("\n")
}

/// Converts between byte offsets and positions, for every front end.
pub struct LineIndex<'a> {
    text: &'a str,
    lines: Vec<Span>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, lines: line_spans(text).collect() }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset).saturating_sub(1)
    }

    pub fn line(&self, number: usize) -> Span {
        self.lines.get(number).copied().unwrap_or(Span::at(self.text.len()))
    }

    pub fn position(&self, offset: usize, unit: Unit) -> Position {
        let line = self.line_of(offset);
        let span = self.line(line);
        let before = span.until(self.text.floor_char_boundary(offset.min(span.end))).of(self.text);
        let column = match unit {
            Unit::Utf16 if !before.is_ascii() => before.chars().map(char::len_utf16).sum(),
            Unit::Utf8 | Unit::Utf16 => before.len(),
            Unit::Char => before.chars().count(),
        };
        Position { line, column }
    }

    pub fn offset(&self, position: Position, unit: Unit) -> usize {
        let line = self.line(position.line);
        line.start + unit.before(line.of(self.text).chars(), position.column).map(char::len_utf8).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lf_cr_and_crlf_end_a_line() {
        let text = "a\r\nb\rc\u{2028}d\u{c}\n";
        let lines: Vec<_> = line_spans(text).map(|line| line.of(text)).collect();
        assert_eq!(lines, ["a", "b", "c\u{2028}d\u{c}", ""]);
    }

    #[test]
    fn columns_follow_the_unit_and_are_clamped() {
        let index = LineIndex::new("x\né😀z");
        let columns = [Unit::Utf8, Unit::Utf16, Unit::Char].map(|unit| index.position(8, unit).column);
        assert_eq!(columns, [6, 3, 2]);
        assert_eq!(index.offset(Position { line: 1, column: 2 }, Unit::Utf16), 4);
        assert_eq!(index.offset(Position { line: 0, column: 99 }, Unit::Utf16), 1);
        assert_eq!(index.offset(Position { line: 9, column: 0 }, Unit::Utf16), 9);
    }
}
