//! What a search for checkpoints has met and could not read. Its user may be counting on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::text::locked;
use crate::workspace::Workspace;

/// Kinds of file in which people write, but which we do not read, or not under every name.
const DOCUMENTS: &[&str] = &[
    "txt", "json", "jsonl", "yaml", "yml", "toml", "xml", "html", "pdf", "doc", "docx", "odt", "rtf", "rst", "org",
    "adoc", "mdx", "markdown",
];

#[derive(Default)]
pub(in crate::workspace) struct PassedOver {
    outward_links: BTreeSet<PathBuf>,
    documents: BTreeSet<PathBuf>,
}

impl Workspace {
    pub(in crate::workspace) fn note_outward_link(&self, folder: &Path) {
        locked(&self.passed_over).outward_links.insert(folder.to_owned());
    }

    /// For a file in a folder of handoffs.
    pub(in crate::workspace) fn note_document(&self, path: PathBuf) {
        if path.extension().is_some_and(|own| DOCUMENTS.iter().any(|known| own.eq_ignore_ascii_case(known))) {
            locked(&self.passed_over).documents.insert(path);
        }
    }

    /// A warning for each folder that was not entered; each is given once.
    pub fn take_outward_links(&self) -> Vec<String> {
        let warning = |folder: PathBuf| {
            let target = crate::workspace::real_path(&folder).unwrap_or_default();
            format!(
                "{} was not searched: it is a link to {}, outside the project. To trust that folder, list it under `trusted-folders` in your own checkpoint-lsp/config.toml",
                self.environment.display(&folder),
                target.display()
            )
        };
        std::mem::take(&mut locked(&self.passed_over).outward_links).into_iter().map(warning).collect()
    }

    /// Those in folders of handoffs that are not Markdown.
    pub fn take_documents(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut locked(&self.passed_over).documents)
    }
}
