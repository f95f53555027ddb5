//! The places in a Markdown document that a link can name.

use std::path::Path;
use std::sync::Arc;

use crate::syntax::Document;
use crate::workspace::Workspace;

/// Renderers make anchors in different ways, but all keep the letters and digits.
pub fn anchor_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn anchors_in(text: &str) -> Vec<String> {
    let headings = Document::plain(text).headings.into_iter().map(|heading| heading.title.of(text));
    let attributes = [" id=", " name="].into_iter().flat_map(|name| text.split(name).skip(1));
    headings.chain(attributes.filter_map(|rest| rest.split(['>', ' ']).next())).map(anchor_key).collect()
}

impl Workspace {
    /// `None` if the document cannot be read.
    pub fn anchors(&self, root: &Path, path: &Path) -> Arc<Option<Vec<String>>> {
        self.anchors.get(path.to_owned(), self.is_frozen, |sources| {
            sources.note(path);
            self.read_within(root, path).ok().map(|(text, _)| anchors_in(&text))
        })
    }
}
