//! `migrate`.

use super::Outcome;
use super::arguments::Migrate;
use super::terminal::{print, print_json, remark_backup};
use crate::handoff::Project;
use crate::report;
use crate::text::printable;
use crate::workspace::Result;

pub fn run(project: &Project, arguments: &Migrate) -> Result<Outcome> {
    let environment = &project.workspace.environment;
    let path = arguments.path.as_ref().map(|path| environment.resolve(path));
    let migrated = project.migrate(path.as_deref(), arguments.force, arguments.diff)?;
    let shown = printable(&environment.display(&migrated.path));
    let diff = migrated.change.as_ref().filter(|_| arguments.diff).map(|(old, new)| report::diff(&shown, old, new));
    match (&diff, &migrated.change) {
        _ if arguments.json => print_json(&report::json::migration(&migrated, diff.as_deref()))?,
        (Some(diff), _) => print(diff)?,
        (None, Some(_)) => print(&format!("Migrated to {shown}\n"))?,
        (None, None) => super::terminal::remark(&format!("{shown} is already migrated; nothing was changed")),
    }
    remark_backup(migrated.backup.as_deref());
    Ok(Outcome::Done)
}
