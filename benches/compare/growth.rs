//! Commands on one very large checkpoint, and on one four times as large.

use crate::project::Project;
use crate::{BINARY, Result, alone, run_time};

/// Items that share their common words, and differ in one that has no digit.
fn items(number: usize, pattern: fn(&str) -> String) -> String {
    let word =
        |index: usize| index.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect::<String>();
    (0..number).map(|index| pattern(&format!("{}z", word(index)))).collect()
}

fn with_debt(project: &Project, day: u32, debt: &str) -> Result<()> {
    let text = format!(
        "---\ndate: 2026-03-0{day}\ntime: 09:00\nstatus: IN_PROGRESS\n---\n\n## Session Summary\n\nExport\n\n## Technical Debt\n\n{debt}\n## Next Steps\n\n1. Ship\n"
    );
    project.write(&format!(".ai/checkpoints/2026-03-0{day}_09-00_export.md"), &text).map(drop)
}

pub fn run() -> Result<()> {
    let debt = |number| items(number, |word| format!("- TODO: Cap queue {word}\n"));
    for number in [1000, 4000] {
        let project = Project::empty()?;
        with_debt(&project, 1, &debt(number))?;
        with_debt(&project, 2, &items(number, |word| format!("- TODO: Trim log {word}\n")))?;
        alone(
            &format!("debt, {number} items and as many dropped"),
            "ms",
            run_time(&project, 3, BINARY, &["debt"], None)?,
        );
    }
    for number in [750, 3000] {
        let project = Project::empty()?;
        let input = project.write(
            "input.md",
            &format!("## Goal\n\nExport\n\n{}", items(number, |word| format!("## Part {word}\n\nText\n\n"))),
        )?;
        alone(
            &format!("save --from, {number} headings"),
            "ms",
            run_time(&project, 3, BINARY, &["save", "--json", "--from", "-"], Some(&input))?,
        );
    }
    for number in [5000, 20_000] {
        let project = Project::empty()?;
        with_debt(&project, 1, &debt(number))?;
        with_debt(&project, 2, "None\n")?;
        alone(
            &format!("check --fix, {number} dropped items"),
            "ms",
            run_time(&project, 1, BINARY, &["check", "--fix"], None)?,
        );
    }
    Ok(())
}
