//! Saving and starting a session among very many files.

use std::path::Path;

use serde_json::json;

use crate::project::Project;
use crate::{BINARY, Result, alone, run_time};

const SAVE: [&str; 5] = ["save", "--goal", "Export invoices", "--next", "Mend `src/gone.rs`"];

fn bytes_below(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).filter(|entry| entry.is_file()).map(|file| file.len()).sum()
}

pub fn run() -> Result<()> {
    for (folder, is_tracked) in [("node_modules", false), ("packages", true)] {
        let project = Project::new()?;
        for number in 0..100_000 {
            let extension = ["js", "json", "md"].get(number % 10).unwrap_or(&"js");
            project
                .write(&format!("{folder}/package{}/lib{}/file{number}.{extension}", number / 50, number % 3), "")?;
        }
        if is_tracked {
            // Files that are as young as the index would be read again by every `git status`.
            std::thread::sleep(std::time::Duration::from_secs(1));
            project.git(&["add", "-A"])?;
            project.git(&["commit", "-qm", "Add the packages"])?;
        }
        let what = format!("100,000 {} files", if is_tracked { "tracked" } else { "untracked" });
        run_time(&project, 1, BINARY, &SAVE, None)?;
        alone(
            &format!("{what}, stored by a save"),
            "MB",
            bytes_below(&project.root.join("../XDG_STATE_HOME")) as f64 / 1e6,
        );
        project.drift()?;
        let event = json!({ "hook_event_name": "SessionStart", "session_id": "benchmark" });
        let event = project.write("../event.json", &event.to_string())?;
        alone(&format!("{what}, git status"), "ms", run_time(&project, 5, "git", &["status"], None)?);
        alone(&format!("{what}, resume"), "ms", run_time(&project, 5, BINARY, &["resume"], None)?);
        alone(&format!("{what}, start hook"), "ms", run_time(&project, 5, BINARY, &["hook"], Some(&event))?);
        alone(&format!("{what}, save"), "ms", run_time(&project, 5, BINARY, &SAVE, None)?);
    }
    let project = Project::new()?;
    project.history(10_000)?;
    project.drift()?;
    alone(
        "save, in a history of 10,000 files",
        "ms",
        run_time(&project, 5, BINARY, &["save", "--next", "Ship"], None)?,
    );
    Ok(())
}
