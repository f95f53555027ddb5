//! A preview of a change.

use crate::syntax::secrets;
use crate::text::{printable, printable_lines};

/// A unified diff with secrets masked.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    // CRLF stays, so that the diff applies.
    let shown = |text: &str| secrets::mask(text).split("\r\n").map(printable_lines).collect::<Vec<_>>().join("\r\n");
    let (old, new, path) = (shown(old), shown(new), printable(path));
    similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&old, &new)
        .unified_diff()
        .header(&path, &path)
        .to_string()
}
