//! Decoding, line ends, byte ranges and edits. Knows nothing of Markdown.

mod buffer;
mod checksum;
mod difference;
mod display;
mod edit;
mod encoding;
mod lines;
mod span;
mod spelling;
mod sync;
mod wording;

pub use buffer::Buffer;
pub use checksum::{fingerprint, short_fingerprint};
pub use difference::Difference;
pub use display::{count, printable, printable_lines, shorten, some_of};
pub use edit::{Edit, apply_edits, with_line_ending};
pub use encoding::{Encoding, EncodingError, decode, from_windows_1252};
pub use lines::{LineIndex, Position, Unit, line_ending, line_spans, next_line_start, whole_lines};
pub use span::{Span, is_blank};
pub use spelling::nearest;
pub use sync::{both, locked};
pub use wording::{Sample, Wording, is_mend, words_but_paths};
