//! The pointer from a terminal to the briefing that it wrote last.

use std::path::{Path, PathBuf};

use super::offer::Origin;
use crate::handoff::Project;
use crate::syntax::Parser;
use crate::workspace::{File, Result, absolute};

impl Project<'_> {
    fn pointer(&self) -> Option<(&Path, PathBuf)> {
        let environment = &self.workspace.environment;
        let terminal = environment.terminal.as_deref().unwrap_or("noterm");
        let name = terminal.replace(|c| matches!(c, '/' | '\\') || (cfg!(windows) && c == ':'), "_").replace("..", "_");
        environment.handoffs.as_deref().map(|handoffs| (handoffs, handoffs.join(".relay").join(name)))
    }

    pub(in crate::handoff) fn point_terminal_to(&self, briefing: &Path) -> Result<()> {
        let Some(((handoffs, pointer), folder)) = self.pointer().zip(briefing.parent()) else { return Ok(()) };
        self.workspace.write_without_backup(handoffs, &pointer, format!("{}\n", folder.display()).as_bytes())
    }

    pub(super) fn terminal_briefing(&self) -> Option<File> {
        let (handoffs, pointer) = self.pointer()?;
        let (line, _) = self.workspace.read_within(handoffs, &pointer).ok()?;
        let folder = absolute(handoffs, &self.workspace.environment.expand_home(Path::new(line.trim())));
        let path = if folder.ends_with("briefing.md") { folder } else { folder.join("briefing.md") };
        if !path.is_file() || self.workspace.confine(handoffs, &path).is_err() {
            return None;
        }
        let file = self.open(&self.workspace.locate(&path), &mut Parser::default()).ok()??;
        // Every terminal without a name shares one pointer, which says nothing about work that was done elsewhere.
        let is_from_here = || file.knows_project && self.origin(&file) <= Origin::Unsaid;
        (self.workspace.environment.terminal.is_some() || is_from_here()).then_some(file)
    }
}
