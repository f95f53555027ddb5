//! A checkpoint that an agent has written with its own tools.

use std::collections::HashSet;

use crate::checkpoint::says_none;
use crate::handoff::commit::note_write;
use crate::handoff::{Project, setting_aside, uses};
use crate::text::Span;
use crate::workspace::{Cause, Error, File, Result, decoded};

/// Keeps the text that a checkpoint has now as a version, so that `restore` can bring it back.
pub fn keep_text(project: &Project, file: &File) -> Result<()> {
    let bytes = std::fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?;
    project.workspace.keep_version(file.path(), &bytes, Cause::Edited)?;
    // It is no write, but without one `restore` would not find the file once that is gone.
    if project.workspace.store(&project.root)?.last_write().is_none() {
        note_write(project, file.path())?;
    }
    Ok(())
}

/// Does for a file that an agent has just written all that a save would, but leaves the file alone.
pub fn adopt(project: &Project, file: &File, is_by_caller: bool) -> Result<()> {
    let earlier = earlier_text(project, file);
    keep_text(project, file)?;
    note_write(project, file.path())?;
    // An edit to history does not make it current, and another project's state is not known here.
    if project.workspace.has_successor(file) || file.is_archived() || !file.knows_project {
        return Ok(());
    }
    let own = Project { root: file.root.clone(), ..project.clone() };
    if is_by_caller {
        uses::note_save(&own, file);
    } else {
        uses::note_save_by_another(&own, file);
    }
    // What a small edit leaves standing is as old as it was, so the baseline stays.
    let problem = match earlier.filter(|earlier| earlier.stamp().is_some() && is_small_edit(earlier, file)) {
        Some(earlier) => {
            let kept = earlier.kept_stamp().or_else(|| earlier.stamp().filter(|_| file.stamp().is_none()));
            kept.map_or(Ok(()), |stamp| project.workspace.keep_stamp(file, &stamp))?;
            None
        }
        None => {
            let stamping = own.stamping();
            project.workspace.keep_stamp(file, &own.placed(stamping.stamp.clone(), file.location.is_detached()))?;
            own.record_uncommitted(&stamping, file)
        }
    };
    setting_aside::keep_spare_copy(project, &file.location)?;
    problem.map_or(Ok(()), |problem| Err(Error::Refused(problem)))
}

/// The file as it was last kept.
fn earlier_text(project: &Project, file: &File) -> Option<File> {
    let bytes = project.workspace.versions(file.path()).first()?.bytes()?;
    Some(file.with_text(decoded(&bytes, file.path()).ok()?.0))
}

/// Over half of its words stood there before, and its author has not dated it anew.
fn is_small_edit(earlier: &File, file: &File) -> bool {
    let words = |file: &File| {
        let start = file.checkpoint.sections.first().map_or(0, |section| section.body.start);
        let text = Span::all(&file.checkpoint.text).from(start).of(&file.checkpoint.text);
        // Headings, tags and comments are the format's, and say nothing of the work.
        let lines = text.lines().filter(|line| !line.starts_with(['#', '<']) && !says_none(line));
        lines
            .flat_map(str::split_whitespace)
            .filter(|word| word.contains(char::is_alphanumeric))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let (old, new): (HashSet<String>, _) = (words(earlier).into_iter().collect(), words(file));
    let kept = new.iter().filter(|word| old.contains(*word)).count();
    kept * 2 > new.len() && earlier.checkpoint.written_time() == file.checkpoint.written_time()
}
