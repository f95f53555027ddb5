//! The pointer from a terminal to the briefing that it wrote last.

use std::path::{Path, PathBuf};

use crate::handoff::Project;
use crate::workspace::{Location, Result, absolute, project_name};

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

    pub(super) fn terminal_briefing(&self) -> Option<Location> {
        let (handoffs, pointer) = self.pointer()?;
        let (line, _) = self.workspace.read_within(handoffs, &pointer).ok()?;
        let folder = absolute(handoffs, &self.workspace.environment.expand_home(Path::new(line.trim())));
        let path = if folder.ends_with("briefing.md") { folder } else { folder.join("briefing.md") };
        // Every terminal without a name shares one pointer.
        let is_ours = self.workspace.environment.terminal.is_some()
            || path.ancestors().nth(2).is_some_and(|project| project.ends_with(project_name(&self.root)));
        (is_ours && path.is_file() && self.workspace.confine(handoffs, &path).is_ok())
            .then(|| self.workspace.locate(&path))
    }
}
