//! `check`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use rayon::prelude::*;

use super::arguments::{Check, OutputFormat};
use super::outcome::Outcome;
use super::terminal::{complain, inform, inform_of_backup, print, print_bytes, print_json, warn};
use crate::app::{self, CheckRequest, CheckResult, CheckTarget, Checked, Current, CurrentStatus, Repair};
use crate::handoff::Project;
use crate::report;
use crate::rules::Safety;
use crate::text::count;
use crate::workspace::{Error, Result, read_limited};

/// A check that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

pub fn run(project: &Project, arguments: &Check) -> Result<Outcome> {
    let request = request(project, arguments)?;
    let result = check_with_progress(project, &request)?;
    let lacks_current = result.current.as_ref().is_some_and(|current| !explain_current(project, current));
    if result.files.is_empty() && !arguments.current && arguments.paths.is_empty() && project.folder != project.root {
        inform(&format!("There is no checkpoint in this folder; the project begins at {}", project.root.display()));
    }
    result.repairs.iter().for_each(|repair| inform_of_repair(repair, arguments.diff));
    result.problems.iter().for_each(complain);
    warn(&result.warnings);
    show(project, arguments, &request, &result)?;
    if !result.problems.is_empty() {
        return Ok(Outcome::Failed);
    }
    let totals = result.summary;
    Ok(Outcome::attention_if(lacks_current || totals.errors > 0 || (arguments.strict && totals.warnings > 0)))
}

fn request(project: &Project, arguments: &Check) -> Result<CheckRequest> {
    let environment = &project.workspace.environment;
    let Check { stdin_filename, paths, .. } = arguments;
    let stdin = Path::new("-");
    let target = if arguments.current {
        CheckTarget::Current
    } else if stdin_filename.is_none() && paths.iter().all(|path| path != stdin) {
        CheckTarget::Paths(paths.iter().map(|path| environment.resolve(path)).collect())
    } else if paths.iter().any(|path| path != stdin) {
        return Err(Error::Refused("stdin cannot be checked together with paths; check them apart".into()));
    } else if stdin_filename.is_none() && arguments.format.is_none() {
        return Err(Error::Refused(
            "stdin has no name to tell its format by; pass --stdin-filename PATH or --format ID".into(),
        ));
    } else {
        let path = environment.resolve(stdin_filename.as_deref().unwrap_or(stdin));
        CheckTarget::Text { path, read: read_limited(io::stdin().lock(), 0, Path::new("stdin")) }
    };
    let fixes = if arguments.unsafe_fixes {
        Some(Safety::Unsafe)
    } else if arguments.fix || arguments.diff {
        Some(Safety::Safe)
    } else {
        None
    };
    let (format, is_preview, skip_unknown) = (arguments.format.clone(), arguments.diff, arguments.skip_unknown);
    Ok(CheckRequest {
        target,
        format,
        fixes,
        is_preview,
        skip_unknown,
        since: arguments.since.clone(),
        tracker: arguments.tracker,
    })
}

fn check_with_progress(project: &Project, request: &CheckRequest) -> Result<CheckResult> {
    let style = ProgressStyle::with_template("Checking {pos}/{len} files {wide_bar}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let progress = ProgressBar::hidden().with_style(style);
    let (started, is_watched) = (Instant::now(), io::stderr().is_terminal());
    let result = app::check(project, request, &|files| {
        if is_watched && started.elapsed() > PROGRESS_DELAY && progress.is_hidden() {
            progress.set_length(files as u64);
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    result
}

/// Says why no current checkpoint was checked. Tells whether all is well.
fn explain_current(project: &Project, current: &Current) -> bool {
    match current.status {
        CurrentStatus::Found => {}
        CurrentStatus::Discarded => inform("The current checkpoint was discarded, so there is nothing to check"),
        CurrentStatus::Ambiguous => {
            inform(&format!(
                "No one checkpoint is current: {}. Check one by its path:",
                current.reason.as_deref().unwrap_or_default()
            ));
            for candidate in &current.candidates {
                inform(&format!("  {}", project.workspace.environment.display(&candidate.path)));
            }
        }
        CurrentStatus::DeprecatedSchema => {
            inform(
                "There is no current checkpoint: .checkpoint is not in the current schema; run `checkpoint-lsp migrate`",
            );
        }
        CurrentStatus::Absent => inform("There is no current checkpoint; `checkpoint-lsp save` writes one"),
    }
    matches!(current.status, CurrentStatus::Found | CurrentStatus::Discarded)
}

fn inform_of_repair(repair: &Repair, is_preview: bool) {
    match repair {
        Repair::Rewritten { path, fixes, backup, .. } => {
            inform(&format!("Fixed {} in {path}", count(*fixes, "finding")));
            inform_of_backup(backup.as_deref());
        }
        Repair::PointedLatest { path } if is_preview => inform(&format!("Would point LATEST.md to {path}")),
        Repair::PointedLatest { path } => inform(&format!("Pointed LATEST.md to {path}")),
        Repair::Diff(_) | Repair::Text(_) => {}
    }
}

fn show(project: &Project, arguments: &Check, request: &CheckRequest, result: &CheckResult) -> Result<()> {
    let environment = &project.workspace.environment;
    let totals = report::totals_line(&result.summary);
    let each = |render: &(dyn Fn(&Checked) -> String + Sync)| {
        let files: String = match result.files.as_slice() {
            [only] => render(only),
            files => files.par_iter().map(render).collect(),
        };
        files + &totals + "\n"
    };
    if arguments.diff {
        for repair in &result.repairs {
            if let Repair::Diff(diff) = repair {
                print(diff)?;
            }
        }
        inform(&totals);
        return Ok(());
    }
    if let CheckTarget::Text { read, .. } = &request.target
        && arguments.writes()
    {
        // A filter that prints nothing would empty its caller's buffer.
        match (result.repairs.first(), read) {
            (Some(Repair::Text(fixed)), _) => print_bytes(fixed)?,
            (_, Ok(bytes)) => print_bytes(bytes)?,
            (_, Err(_)) => {}
        }
        inform(each(&report::concise).trim_end());
        return Ok(());
    }
    match if arguments.json { OutputFormat::Json } else { arguments.output_format } {
        OutputFormat::Text => print(&each(&|file| report::snippets(file, environment))),
        OutputFormat::Concise => print(&each(&report::concise)),
        OutputFormat::Github => print_bytes(each(&|file| report::github(file, environment)).as_bytes()),
        OutputFormat::Json => print_json(&report::json::of(result)),
        OutputFormat::Sarif => print_json(&report::sarif(&result.files, environment)),
    }
}
