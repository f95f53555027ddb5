//! `migrate`.

use super::arguments::Migrate;
use super::outcome::Outcome;
use super::terminal::{inform, inform_of_backup, print, print_json, warn};
use crate::app::{self, MigrateRequest};
use crate::handoff::Project;
use crate::report;
use crate::text::printable;
use crate::workspace::Result;

pub fn run(project: &Project, arguments: &Migrate) -> Result<Outcome> {
    let environment = &project.workspace.environment;
    let path = arguments.path.as_ref().map(|path| environment.resolve(path));
    let migrated = app::migrate(project, &MigrateRequest { path, force: arguments.force, diff: arguments.diff })?;
    let shown = printable(&environment.display(&migrated.path));
    if arguments.json {
        print_json(&report::json::of(&migrated))?;
    } else if let Some(diff) = &migrated.diff {
        print(diff)?;
    } else if migrated.changed {
        print(&format!("Migrated to {shown}\n"))?;
    } else {
        inform(&format!("{shown} is already migrated; nothing was changed"));
    }
    inform_of_backup(migrated.backup.as_deref());
    warn(&migrated.warnings);
    Ok(Outcome::Done)
}
