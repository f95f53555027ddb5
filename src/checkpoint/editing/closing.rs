//! The comment that marks a checkpoint's work as finished, in any format. It covers the text that was closed.

use crate::checkpoint::Checkpoint;
use crate::formats::StampPlace;
use crate::syntax::date::{DateTime, rfc3339};
use crate::text::{Edit, Span, fingerprint, whole_lines};

const PREFIX: &str = "checkpoint-lsp: closed";
const CHECKSUM_KEY: &str = "text=";

impl Checkpoint {
    /// Whether or not it still holds.
    fn closing_mark(&self) -> Option<Span> {
        let mut comments = self
            .document
            .comments()
            .filter(|comment| self.own_text().contains(comment.span.start) && !self.is_private(comment.span.start));
        comments.find(|comment| self.raw(comment.inner).starts_with(PREFIX)).map(|comment| comment.span)
    }

    /// Of its letters and digits outside `mark`, so that a formatter or other line endings reopen nothing.
    fn checksum(&self, mark: Span) -> String {
        let all = Span::all(&self.text);
        let around = [all.until(mark.start), all.from(mark.end)].map(|part| self.raw(part));
        let letters: String = around.iter().flat_map(|part| part.chars()).filter(|c| c.is_alphanumeric()).collect();
        fingerprint(letters.as_bytes())
    }

    /// The mark, if the text is still the one that was closed. A mark without a checksum covers any text.
    pub fn closing_comment(&self) -> Option<Span> {
        let mark = self.closing_mark()?;
        let recorded = self.raw(mark).split_whitespace().find_map(|word| word.strip_prefix(CHECKSUM_KEY));
        recorded.is_none_or(|recorded| recorded == self.checksum(mark)).then_some(mark)
    }

    pub fn is_written_in_since_closing(&self) -> bool {
        self.closing_mark().is_some() && self.closing_comment().is_none()
    }

    pub fn closed(&self, now: DateTime) -> Self {
        let open = self.edited(&[]).reopened();
        let comment = format!("<!-- {PREFIX} {} {CHECKSUM_KEY}{} -->", rfc3339(now), open.checksum(Span::default()));
        let edit = match open.stamp_comment() {
            Some((stamp, _)) => Edit::insert(stamp.start, comment + "\n"),
            None if open.format.stamp_place() == StampPlace::End => open.insert_block(open.text.len(), &comment),
            None => open.insert_block(open.end_of_header(), &comment),
        };
        open.edited(&[edit])
    }

    /// After a repair, which is no new work.
    pub fn still_closed(&self) -> Self {
        let renewed = self.closing_mark().and_then(|mark| {
            let word = self.raw(mark).split_whitespace().find(|word| word.starts_with(CHECKSUM_KEY))?;
            Some(Edit::replace(Span::locate(&self.text, word), format!("{CHECKSUM_KEY}{}", self.checksum(mark))))
        });
        self.edited(renewed.as_slice())
    }

    pub fn reopened(self) -> Self {
        let Some(comment) = self.closing_mark() else { return self };
        let line = whole_lines(&self.text, comment);
        self.edited(&[Edit::delete(if line.trim(&self.text) == comment { line } else { comment })])
    }
}
