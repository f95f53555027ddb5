//! The cells below a label in a table's header.

use crate::syntax::table_cells;
use crate::text::{Span, line_spans};

const MAX_HEADER_BYTES: usize = 400;
const MAX_ROWS: usize = 500;

/// Each cell with the words of the header before the label. None unless the label ends a cell of a header.
pub fn column_below(text: &str, label: Span) -> impl Iterator<Item = (&str, Span)> {
    let ends_cell = Span::all(text).from(label.end).of(text).trim_start_matches([' ', '*', 's']).starts_with('|');
    let column = ends_cell.then(|| {
        let near =
            Span::new(text.floor_char_boundary(label.start.saturating_sub(MAX_HEADER_BYTES)), label.start).of(text);
        let start = label.start - near.rsplit(['\n', '\r']).next()?.len();
        let rest = Span::all(text).from(start).of(text);
        let mut lines = line_spans(rest).map(move |line| Span::locate(text, line.of(rest)).trim(text));
        let (header, delimiter) = (lines.next()?, lines.next()?.of(text));
        if !delimiter.contains('-') || !delimiter.chars().all(|c| "|-: ".contains(c)) {
            return None;
        }
        let (index, cell) =
            table_cells(text, header).into_iter().enumerate().find(|(_, cell)| cell.contains(label.start))?;
        let words = cell.until(label.start).of(text).trim_start_matches('*');
        let rows = lines.take(MAX_ROWS).take_while(move |row| row.of(text).contains('|'));
        Some(rows.filter_map(move |row| Some((words, *table_cells(text, row).get(index)?))))
    });
    column.flatten().into_iter().flatten()
}
