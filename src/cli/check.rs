//! `check`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;

use super::Outcome;
use super::arguments::{Check, OutputFormat};
use super::terminal::{complain, print, print_json, remark, remark_backup};
use crate::formats::{self, Convention, Format};
use crate::handoff::Project;
use crate::report::{self, Checked, Totals};
use crate::rules::{self, Change, Safety, Trigger, lint};
use crate::syntax::Parser;
use crate::text::count;
use crate::workspace::{Error, File, Location, Result, read_limited};

/// A check that ends sooner shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

type Target = (Location, Trigger);

struct Checker<'a> {
    project: &'a Project<'a>,
    arguments: &'a Check,
    format: Option<Arc<Format>>,
}

/// What came of one file.
#[derive(Default)]
struct Verdict {
    checked: Option<Checked>,
    /// A diff, or the fixed text of stdin.
    output: Vec<u8>,
    remarks: Vec<String>,
    backup: Option<std::path::PathBuf>,
    problem: Option<Error>,
}

pub fn run(project: &Project, arguments: &Check) -> Result<Outcome> {
    let first = arguments
        .stdin_filename
        .as_ref()
        .or(arguments.paths.first())
        .map(|path| project.workspace.environment.resolve(path));
    let folder = first
        .as_deref()
        .map_or(project.folder.as_path(), |path| if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let config = project.workspace.config(folder)?;
    let checker =
        Checker { project, arguments, format: arguments.format.as_deref().map(|id| config.format(id)).transpose()? };
    let reads_stdin = arguments.stdin_filename.is_some() || arguments.paths.iter().any(|path| path == Path::new("-"));
    let (verdicts, problems) = if reads_stdin { (vec![checker.stdin()?], Vec::new()) } else { checker.files()? };
    let is_absent = arguments.current && verdicts.is_empty();
    if is_absent {
        remark("There is no current checkpoint; `checkpoint-lsp save` writes one");
    }
    if verdicts.is_empty() && !arguments.current && arguments.paths.is_empty() && project.folder != project.root {
        remark(&format!("There is no checkpoint in this folder; the project begins at {}", project.root.display()));
    }
    Ok(checker.report(verdicts, problems, reads_stdin)?.max(Outcome::attention_if(is_absent)))
}

impl Checker<'_> {
    fn locate(&self, path: &Path) -> Location {
        let workspace = self.project.workspace;
        let location = workspace.locate_target(path);
        self.format
            .as_ref()
            .map_or_else(|| location.clone(), |format| workspace.locate_as(&location.path, Arc::clone(format)))
    }

    fn stdin(&self) -> Result<Verdict> {
        let Check { stdin_filename, paths, .. } = self.arguments;
        if paths.iter().any(|path| path != Path::new("-")) {
            return Err(Error::Refused("stdin cannot be checked together with paths; check them apart".into()));
        } else if stdin_filename.is_none() && self.format.is_none() {
            return Err(Error::Refused(
                "stdin has no name to tell its format by; pass --stdin-filename PATH or --format ID".into(),
            ));
        }
        let location = self
            .locate(&self.project.workspace.environment.resolve(stdin_filename.as_deref().unwrap_or(Path::new("-"))));
        let read = read_limited(io::stdin().lock(), 0, Path::new("stdin"));
        let unchanged = read.as_ref().ok().filter(|_| self.arguments.writes());
        let unchanged = unchanged.and_then(|(text, encoding)| encoding.encode(text).ok()).unwrap_or_default();
        let file = read.map(|(text, encoding)| {
            self.project.workspace.parse(&location, text, &mut Parser::default()).map(|file| File { encoding, ..file })
        });
        let verdict = self.judge(&location, file, Trigger::Named, true);
        // A filter that prints nothing would empty its caller's buffer.
        Ok(if verdict.output.is_empty() { Verdict { output: unchanged, ..verdict } } else { verdict })
    }

    fn targets(&self) -> Result<(Vec<Target>, Vec<Error>)> {
        let Project { workspace, folder, .. } = self.project;
        if self.arguments.current {
            let picks = self.project.picks(self.format.as_deref())?;
            picks
                .deprecated
                .iter()
                .filter(|_| picks.picks.is_empty())
                .for_each(|_| remark(".checkpoint is not in the current schema; run `checkpoint-lsp migrate`"));
            return Ok((
                picks.picks.into_iter().take(1).map(|pick| (pick.file.location, Trigger::Named)).collect(),
                picks.problems,
            ));
        }
        let (mut targets, mut problems) = (Vec::new(), Vec::new());
        let named: Vec<_> = self.arguments.paths.iter().map(|path| workspace.environment.resolve(path)).collect();
        let folders = named.iter().filter(|path| path.is_dir()).map(|path| workspace.root_for(path));
        workspace.set_folders(workspace.folders().into_iter().chain(folders).collect());
        for path in named.iter().chain(named.is_empty().then_some(folder)) {
            let is_named_like_one =
                path.file_name().and_then(|name| name.to_str()).is_some_and(formats::is_checkpoint_name)
                    && workspace.locate(path).may_be_checkpoint();
            if path.is_dir() && !is_named_like_one {
                let (found, mut unread) = workspace.discover(path);
                targets.extend(found.into_iter().map(|location| (location, Trigger::Walked)));
                problems.append(&mut unread);
            } else {
                targets.push((self.locate(path), Trigger::Named));
            }
        }
        if named.is_empty() {
            let briefing = formats::built_in().iter().find(|format| format.is(Convention::Briefing));
            targets.extend(
                briefing
                    .and_then(|format| self.project.newest_briefing(format))
                    .map(|location| (location, Trigger::Walked)),
            );
        }
        targets.sort_by(|a, b| (&a.0.path, a.1 == Trigger::Walked).cmp(&(&b.0.path, b.1 == Trigger::Walked)));
        targets.dedup_by(|a, b| a.0.path == b.0.path);
        Ok((targets, problems))
    }

    fn files(&self) -> Result<(Vec<Verdict>, Vec<Error>)> {
        let started = std::time::Instant::now();
        let (targets, problems) = self.targets()?;
        let style = ProgressStyle::with_template("Checking {pos}/{len} files {wide_bar}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let progress =
            ProgressBar::with_draw_target(Some(targets.len() as u64), ProgressDrawTarget::hidden()).with_style(style);
        let is_watched = io::stderr().is_terminal();
        let check = |parser: &mut Parser, (location, trigger): &Target| {
            if is_watched && started.elapsed() > PROGRESS_DELAY && progress.is_hidden() {
                progress.set_draw_target(ProgressDrawTarget::stderr());
            }
            progress.inc(1);
            let is_skipped = self.arguments.skip_unknown && location.is_excluded();
            let is_candidate = location.may_be_checkpoint() && !is_skipped;
            let file = match std::fs::metadata(&location.path) {
                _ if is_candidate => self.project.workspace.open(location, parser),
                Err(error) if !self.arguments.skip_unknown => Err(Error::io("read", &location.path, &error)),
                _ => Ok(None),
            };
            self.judge(location, file, *trigger, false)
        };
        let verdicts = match targets.as_slice() {
            [only] => vec![check(&mut Parser::default(), only)],
            _ => targets.par_iter().map_init(Parser::default, check).collect(),
        };
        progress.finish_and_clear();
        Ok((verdicts, problems))
    }

    fn judge(&self, location: &Location, file: Result<Option<File>>, trigger: Trigger, is_stdin: bool) -> Verdict {
        let Project { workspace, now, .. } = self.project;
        let mut verdict = Verdict::default();
        match location.config_error().cloned().map_or(file, Err) {
            Ok(Some(file)) => {
                let fixed = self
                    .fix(&file, trigger, is_stdin, &mut verdict)
                    .map_err(|error| verdict.problem = Some(error))
                    .ok()
                    .flatten();
                let file = fixed.unwrap_or(file);
                verdict.checked =
                    Some(Checked::new(&file, &lint(workspace, &file, trigger, *now), &workspace.environment));
            }
            Ok(None) if trigger == Trigger::Walked || self.arguments.skip_unknown => {}
            Ok(None) => {
                verdict.problem = Some(Error::file(
                    "check",
                    &location.path,
                    "it is not a checkpoint by its name and place; pass --format ID to read it as one",
                ))
            }
            Err(Error::TooLarge(_)) => {
                let format = location.formats().next().map_or("", |format| &format.id);
                verdict.checked = Some(Checked::unread(
                    workspace.environment.display(&location.path),
                    format,
                    &rules::too_large(location.config()),
                ));
            }
            Err(error) => verdict.problem = Some(error),
        }
        verdict
    }

    /// The file as it is after the fixes, if they were written.
    fn fix(&self, file: &File, trigger: Trigger, is_stdin: bool, verdict: &mut Verdict) -> Result<Option<File>> {
        let (Project { workspace, now, .. }, arguments) = (self.project, self.arguments);
        if !arguments.writes() && !arguments.diff {
            return Ok(None);
        }
        let shown = workspace.environment.display(file.path());
        let fixed = rules::fix_text(
            workspace,
            file,
            trigger,
            if arguments.unsafe_fixes { Safety::Unsafe } else { Safety::Safe },
            *now,
        );
        match &fixed {
            Some((fixed, _)) if arguments.diff => {
                verdict.output = report::diff(&shown, &file.checkpoint.text, &fixed.checkpoint.text).into_bytes()
            }
            Some((fixed, _)) if is_stdin => {
                let encoded = file.encoding.encode(&fixed.checkpoint.text);
                verdict.output = encoded.map_err(|cause| Error::file("fix", file.path(), cause.to_string()))?;
            }
            Some((fixed, applied)) => {
                verdict.backup = workspace.rewrite(file, &fixed.checkpoint.text)?.backup;
                verdict.remarks.push(format!("Fixed {} in {shown}", count(*applied, "finding")));
            }
            None => {}
        }
        let repoints =
            |finding: &rules::Finding| finding.fix.as_ref().is_some_and(|fix| fix.change == Change::RepointLatest);
        if !is_stdin
            && file.format().is(Convention::Timestamped)
            && lint(workspace, file, trigger, *now).iter().any(repoints)
        {
            if !arguments.diff {
                rules::apply_operation(workspace, file, &Change::RepointLatest)?;
            }
            verdict
                .remarks
                .push(format!("{} LATEST.md to {shown}", if arguments.diff { "Would point" } else { "Pointed" }));
        }
        Ok(fixed.map(|(fixed, _)| fixed).filter(|_| !arguments.diff))
    }

    fn report(&self, verdicts: Vec<Verdict>, mut problems: Vec<Error>, is_stdin: bool) -> Result<Outcome> {
        let arguments = self.arguments;
        let mut files = Vec::with_capacity(verdicts.len());
        let mut output = Vec::new();
        for verdict in verdicts {
            verdict.remarks.iter().for_each(|text| remark(text));
            remark_backup(verdict.backup.as_deref());
            output.extend(verdict.output);
            problems.extend(verdict.problem.filter(|problem| !problems.contains(problem)));
            files.extend(verdict.checked);
        }
        problems.iter().for_each(complain);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let totals = Totals::of(&files);
        let each =
            |render: fn(&Checked) -> String| files.iter().map(render).collect::<String>() + &totals.line() + "\n";
        match if arguments.json { OutputFormat::Json } else { arguments.output_format } {
            // Stdout is taken by the diff or the fixed text.
            _ if arguments.diff || (is_stdin && arguments.writes()) => {
                _ = io::Write::write_all(&mut io::stdout(), &output);
                remark(if arguments.diff { totals.line() } else { each(report::concise) }.trim_end());
            }
            OutputFormat::Text => print(&each(report::snippets))?,
            OutputFormat::Concise => print(&each(report::concise))?,
            OutputFormat::Github => print(&each(report::github))?,
            OutputFormat::Json => print_json(&report::json::check(&files))?,
            OutputFormat::Sarif => print_json(&report::sarif(&files))?,
        }
        Ok(if problems.is_empty() {
            Outcome::attention_if(totals.errors > 0 || (arguments.strict && totals.warnings > 0))
        } else {
            Outcome::Failed
        })
    }
}
