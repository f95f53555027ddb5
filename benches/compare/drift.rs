//! `resume` in repositories with many files and commits.

use std::fmt::Write;
use std::fs;

use crate::project::Project;
use crate::{BINARY, Result, alone, run_time};

const NAMED_FILES: usize = 20;

fn source(number: usize) -> String {
    format!("packages/area{}/feature{}/module{number}.rs", number % 50, number % 2000 / 50)
}

/// For `git fast-import`: a commit with `size` files and a handoff, and then `size` commits that each change one.
fn history(size: usize) -> Result<String> {
    let mut stream = String::new();
    let file = |path: &str, text: &str| format!("M 100644 inline {path}\ndata {}\n{text}\n", text.len());
    for commit in 0..=size {
        let (time, subject) = (1_700_000_000 + commit * 60, format!("Change module {commit}"));
        write!(
            stream,
            "commit refs/heads/large\ncommitter bench <bench@example.com> {time} +0000\ndata {}\n{subject}\n",
            subject.len()
        )?;
        if commit == 0 {
            (0..size).for_each(|number| stream += &file(&source(number), &format!("fn run_{number}() {{}}\n")));
            let named: String =
                (0..NAMED_FILES).map(|number| format!("- `{}` has `run_{number}`\n", source(number))).collect();
            stream += &file(
                "HANDOFF.md",
                &format!("# Handoff\n\n## Goal\n\nExport\n\n## Files\n\n{named}\n## Next steps\n\n- Add retries\n"),
            );
        } else {
            let number = commit * 7 % size;
            stream += &file(&source(number), &format!("fn run_{number}() {{ {commit} }}\n"));
        }
    }
    Ok(stream)
}

pub fn run() -> Result<()> {
    for size in [5000, 100_000] {
        let project = Project::empty()?;
        let stream = project.write("../stream", &history(size)?)?;
        if !project.command("git").args(["fast-import", "--quiet"]).stdin(fs::File::open(stream)?).status()?.success() {
            return Err("git fast-import failed".into());
        }
        let save = |commit: &str| {
            project.git(&["checkout", "-q", commit])?;
            _ = fs::remove_file(project.root.join(".checkpoint"));
            run_time(&project, 1, BINARY, &["save", "--format", "session", "--from", "HANDOFF.md"], None)?;
            project.git(&["checkout", "-q", "large"])?;
            // Files that are as young as the index would be read again by every `git status`.
            std::thread::sleep(std::time::Duration::from_secs(1));
            project.git(&["update-index", "-q", "--refresh"])
        };
        let resume = |what: &str, arguments: &[&str]| -> Result<()> {
            alone(&format!("{size} files and commits, {what}"), "ms", run_time(&project, 11, BINARY, arguments, None)?);
            Ok(())
        };
        save("large~50")?;
        resume("50 since", &["resume", "--format", "session"])?;
        save(&format!("large~{size}"))?;
        resume("all since", &["resume", "--format", "session"])?;
        resume("no stamp", &["resume", "--format", "handoff"])?;
    }
    Ok(())
}
