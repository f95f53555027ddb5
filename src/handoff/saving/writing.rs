//! What is to be written, where, and what came of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::stamping::Stamping;
use crate::formats::Format;
use crate::handoff::{Amendment, Content, Destination, SetAside};
use crate::workspace::File;

#[derive(Default)]
pub struct Writing {
    /// It is read by the section names of the format that it goes to.
    pub markdown: Option<String>,
    pub content: Content,
    pub amendment: Amendment,
    pub agent: Option<String>,
    pub status: Option<String>,
    pub duration: Option<String>,
    /// The baseline of the file that this is a copy of.
    pub inherited: Option<Stamping>,
    pub is_closed: bool,
    /// A new file gets placeholders where text is needed.
    pub is_draft: bool,
}

impl Writing {
    pub fn content_in(&self, format: &Format) -> Content {
        let Some(markdown) = &self.markdown else { return self.content.clone() };
        let mut content = Content::from_markdown(markdown, format);
        content.sections.extend(self.content.sections.iter().cloned());
        Content { goal: self.content.goal.clone().or(content.goal), ..content }
    }
}

/// The text that a save builds on.
pub enum Start {
    Blank,
    /// The file that is written.
    Itself(File),
    /// Another file of the same task, which stays as it is.
    After(File),
}

pub struct Target {
    pub destination: Destination,
    pub format: Arc<Format>,
    /// The topic as the file's name spells it, or would.
    pub slug: String,
    /// The topic that the stamp records.
    pub topic: Option<String>,
    pub start: Start,
    /// The task that was current until this new one began.
    pub follows: Option<SetAside>,
    pub warnings: Vec<String>,
}

pub struct Written {
    pub file: File,
    /// What the checkpoint said, and no longer says.
    pub removed: Vec<String>,
    /// Only if something was taken out of the file.
    pub backup: Option<PathBuf>,
    pub set_aside: Option<SetAside>,
    pub warnings: Vec<String>,
}
