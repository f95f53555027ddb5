//! The text that `resume` shows, and the lines that it leaves out.

mod fitting;
mod splitting;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::formats::Role;

pub(super) use splitting::{Remarks, shown_text};

/// In JSON, `body` and `omitted`.
#[derive(Clone, Default)]
pub struct ShownText {
    /// Others own its format, so it is quoted line by line and not arranged by role.
    pub is_as_written: bool,
    pub passages: Vec<Passage>,
    pub omitted: Vec<Omitted>,
}

/// A section, or what stands outside any.
#[derive(Clone)]
pub struct Passage {
    pub heading: Option<String>,
    pub role: Option<Role>,
    /// Its heading says more than its role, as "Tests (all skipped)" does.
    pub has_qualifier: bool,
    /// It has a role, opens the file or is part of a log's newest entry.
    is_essential: bool,
    pub blocks: Vec<Block>,
}

/// Lines that are shown or left out together.
#[derive(Clone)]
pub struct Block {
    pub kind: BlockKind,
    pub text: String,
    /// What we have to say about it, such as "[suspicious] ".
    pub mark: String,
    /// An empty line stands before it.
    pub is_apart: bool,
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// The heading or tag of its passage.
    Head,
    Paragraph,
    /// With all that is nested in it.
    Item,
    Code,
    /// Its index among the open steps.
    Step(usize),
    /// A step that a plan or a tracker has finished.
    FinishedStep,
}

/// Lines are counted from one, and `end` is the last.
#[derive(Clone, Serialize)]
pub struct Omitted {
    pub heading: Option<String>,
    pub start: usize,
    pub end: usize,
    #[serde(skip)]
    pub why: &'static str,
}

impl Passage {
    pub fn content(&self) -> impl DoubleEndedIterator<Item = &Block> {
        self.blocks.iter().filter(|block| block.kind != BlockKind::Head)
    }
}

impl ShownText {
    pub fn body(&self) -> String {
        let mut body = String::new();
        for block in self.passages.iter().flat_map(|passage| &passage.blocks) {
            let gap = if block.is_apart && !body.is_empty() { "\n" } else { "" };
            body += &format!("{gap}{}{}\n", block.mark, block.text);
        }
        body
    }
}

impl Serialize for ShownText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_map(None)?;
        members.serialize_entry("body", &self.body())?;
        members.serialize_entry("omitted", &self.omitted)?;
        members.end()
    }
}
