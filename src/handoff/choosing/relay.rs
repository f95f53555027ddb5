//! The pointer from a terminal to the briefing that it wrote last.

use std::path::{Path, PathBuf};

use super::offer::Origin;
use crate::handoff::Project;
use crate::syntax::Parser;
use crate::workspace::{File, Result, absolute, modified};

impl Project<'_> {
    fn pointer(&self, terminal: Option<&str>) -> Option<(&Path, PathBuf)> {
        let name = terminal
            .unwrap_or("noterm")
            .replace(|c| matches!(c, '/' | '\\') || (cfg!(windows) && c == ':'), "_")
            .replace("..", "_");
        self.workspace.environment.handoffs.as_deref().map(|handoffs| (handoffs, handoffs.join(".relay").join(name)))
    }

    /// Other tools know fewer kinds of terminal, so their pointer is written too, and first.
    pub(in crate::handoff) fn point_terminal_to(&self, briefing: &Path) -> Result<()> {
        let environment = &self.workspace.environment;
        let mut terminals = vec![environment.terminal_for_others.as_deref(), environment.terminal.as_deref()];
        terminals.dedup();
        let line = format!("{}\n", briefing.parent().unwrap_or(briefing).display());
        let mut pointers = terminals.into_iter().filter_map(|terminal| self.pointer(terminal));
        pointers.try_for_each(|(handoffs, pointer)| self.workspace.write_pointer(handoffs, &pointer, line.as_bytes()))
    }

    pub(super) fn terminal_briefing(&self) -> Option<File> {
        let environment = &self.workspace.environment;
        let (own, shared) = (environment.terminal.as_deref(), environment.terminal_for_others.as_deref());
        let by_another_tool = if own != shared && self.has_other_writer(shared, own) == Some(true) {
            self.briefing_of(shared)
        } else {
            None
        };
        by_another_tool.or_else(|| self.briefing_of(own))
    }

    /// Whether the shared pointer was moved after our own, and not by one of our saves in another terminal.
    fn has_other_writer(&self, shared: Option<&str>, own: Option<&str>) -> Option<bool> {
        let ((handoffs, shared), (_, own)) = (self.pointer(shared)?, self.pointer(own)?);
        let text = |pointer: &Path| self.workspace.read_within(handoffs, pointer).ok().map(|(text, _)| text);
        let (moved, target) = (modified(&shared)?, text(&shared)?);
        let mut others = std::fs::read_dir(shared.parent()?)
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|other| *other != shared);
        let is_ours = others.any(|other| modified(&other) >= Some(moved) && text(&other).as_ref() == Some(&target));
        Some(!is_ours && modified(&own) <= Some(moved))
    }

    fn briefing_of(&self, terminal: Option<&str>) -> Option<File> {
        let (handoffs, pointer) = self.pointer(terminal)?;
        let (line, _) = self.workspace.read_within(handoffs, &pointer).ok()?;
        let folder = absolute(handoffs, &self.workspace.environment.expand_home(Path::new(line.trim())));
        let path = if folder.ends_with("briefing.md") { folder } else { folder.join("briefing.md") };
        if !path.is_file() || self.workspace.confine(handoffs, &path).is_err() {
            return None;
        }
        let file = self.open(&self.workspace.locate(&path), &mut Parser::default()).ok()??;
        // Every terminal without a name shares one pointer, which says nothing about work that was done elsewhere.
        let is_from_here = || file.knows_project && self.origin(&file) <= Origin::Unsaid;
        (terminal.is_some() || is_from_here()).then_some(file)
    }
}
