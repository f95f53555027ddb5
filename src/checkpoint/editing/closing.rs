//! The comment that marks a checkpoint's work as finished, in any format.

use crate::checkpoint::Checkpoint;
use crate::formats::StampPlace;
use crate::syntax::date::{DateTime, rfc3339};
use crate::text::{Edit, Span, whole_lines};

const PREFIX: &str = "checkpoint-lsp: closed";

impl Checkpoint {
    pub fn closing_comment(&self) -> Option<Span> {
        let mut comments = self
            .document
            .comments()
            .filter(|comment| self.own_text().contains(comment.span.start) && !self.is_private(comment.span.start));
        comments.find(|comment| self.raw(comment.inner).starts_with(PREFIX)).map(|comment| comment.span)
    }

    pub fn closed(&self, now: DateTime) -> Self {
        let comment = format!("<!-- {PREFIX} {} -->", rfc3339(now));
        let edit = match self.stamp_comment() {
            Some((stamp, _)) => Edit::insert(stamp.start, comment + "\n"),
            None if self.format.stamp_place() == StampPlace::End => self.insert_block(self.text.len(), &comment),
            None => self.insert_block(self.end_of_header(), &comment),
        };
        self.edited(&[edit])
    }

    pub fn reopened(self) -> Self {
        let Some(comment) = self.closing_comment() else { return self };
        let line = whole_lines(&self.text, comment);
        self.edited(&[Edit::delete(if line.trim(&self.text) == comment { line } else { comment })])
    }
}
