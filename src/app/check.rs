//! `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::diff::diff;
use super::request::warnings;
use super::{Checked, Current, CurrentRequest, CurrentStatus, Totals, current};
use crate::formats::{self, Format};
use crate::handoff::{Committed, Project, names_any, rewrite_bytes};
use crate::rules::{self, FixAction, GitFacts, Linter, Safety, Trigger};
use crate::syntax::Parser;
use crate::text::{from_windows_1252, printable};
use crate::workspace::{Cause, Error, File, Location, Resolver, Result, decoded, file_name, real_path};

/// Each file may have questions of its own for git.
const TIME_PER_FILE: Duration = Duration::from_millis(50);
const BATCH_BYTES: u64 = 8 * 1024 * 1024;

pub enum CheckTarget {
    /// Absolute paths of files and folders. With none, the command's folder and the project's newest briefing.
    Paths(Vec<PathBuf>),
    /// What `resume` would pick.
    Current,
    /// A text, as if it were the file at `path`. Fixes to it are returned, not written.
    Text { path: PathBuf, read: Result<Vec<u8>> },
}

pub struct CheckRequest {
    pub target: CheckTarget,
    /// Read the named files as this format.
    pub format: Option<String>,
    /// Apply the fixes up to this safety.
    pub fixes: Option<Safety>,
    /// Show the fixes, and write nothing.
    pub is_preview: bool,
    /// Pass over named files that are excluded or no checkpoint.
    pub skip_unknown: bool,
    /// Only files that git has seen change since this commit, branch or tag, and those that name one.
    pub since: Option<String>,
    /// Ask the issue tracker about the tickets that are named.
    pub tracker: bool,
}

impl CheckRequest {
    pub fn of(target: CheckTarget) -> Self {
        Self { target, format: None, fixes: None, is_preview: false, skip_unknown: false, since: None, tracker: false }
    }
}

/// What a fix did, or in a preview would do.
pub enum Repair {
    Rewritten {
        path: String,
        fixes: usize,
        backup: Option<PathBuf>,
        warning: Option<String>,
    },
    Diff(String),
    /// The fixed bytes of a text that was given.
    Text(Vec<u8>),
    PointedLatest {
        path: String,
    },
}

#[derive(Default, Serialize)]
pub struct CheckResult {
    pub files: Vec<Checked>,
    pub summary: Totals,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub repairs: Vec<Repair>,
    /// Why some files could not be checked.
    #[serde(skip)]
    pub problems: Vec<Error>,
    /// If that was the target.
    #[serde(skip)]
    pub current: Option<Current>,
}

/// `on_file` is told how many files there are, as each is begun.
pub fn check(project: &Project, request: &CheckRequest, on_file: &(dyn Fn(usize) + Sync)) -> Result<CheckResult> {
    project.evidence.trackers.request(request.tracker);
    let first = match &request.target {
        CheckTarget::Paths(paths) => paths.first(),
        CheckTarget::Text { path, .. } => Some(path),
        CheckTarget::Current => None,
    };
    let first = first.unwrap_or(&project.folder);
    let config = project.workspace.config(if first.is_dir() { first } else { first.parent().unwrap_or(first) })?;
    let checker =
        Checker { project, request, format: request.format.as_deref().map(|id| config.format(id)).transpose()? };

    let mut result = CheckResult::default();
    let verdicts = match &request.target {
        CheckTarget::Text { path, read } => vec![checker.text(path, read.clone())],
        CheckTarget::Paths(paths) => {
            let mut targets = checker.targets(paths, &mut result.problems);
            if let Some(revision) = &request.since {
                let changed = changed_since(project, first, revision)?;
                targets.retain(|(location, _)| is_affected(project, location, &changed));
            }
            checker.files(&targets, on_file)
        }
        CheckTarget::Current => {
            let mut current = current(project, &CurrentRequest { name: None, format: request.format.clone() })?;
            let file = if current.status == CurrentStatus::Found { current.file.take() } else { None };
            result.warnings = std::mem::take(&mut current.warnings);
            result.current = Some(current);
            file.map(|file| checker.judge(&file.location.clone(), Ok(Some(file)), None, Trigger::Named))
                .into_iter()
                .collect()
        }
    };
    for verdict in verdicts {
        result.files.extend(verdict.checked);
        result.warnings.extend(
            verdict.repairs.iter().filter_map(|repair| {
                if let Repair::Rewritten { warning, .. } = repair { warning.clone() } else { None }
            }),
        );
        result.repairs.extend(verdict.repairs);
        result.problems.extend(verdict.problem.filter(|problem| !result.problems.contains(problem)));
    }
    result.files.sort_by(|a, b| a.path.cmp(&b.path));
    result.summary = Totals::of(&result.files);
    result.warnings.extend(warnings(project, &[]));
    result.warnings.dedup();
    Ok(result)
}

/// It has changed itself, or it still counts and names a file that has.
fn is_affected(project: &Project, location: &Location, changed: &HashSet<PathBuf>) -> bool {
    if real_path(&location.path).is_ok_and(|real| changed.contains(&real)) {
        return true;
    }
    let Ok(Some(file)) = project.open(location, &mut Parser::default()) else { return false };
    let is_live = file.checkpoint.closing_comment().is_none() && !project.workspace.has_successor(&file);
    is_live && names_any(&file, &Resolver::new(project.workspace, &file), changed)
}

/// Committed or not. Of another branch, what counts is where this one left it.
fn changed_since(project: &Project, folder: &Path, revision: &str) -> Result<HashSet<PathBuf>> {
    let refused =
        |cause: &str| Error::Refused(format!("cannot tell what has changed since `{}`: {cause}", printable(revision)));
    let repository =
        project.evidence.repository(folder).ok_or_else(|| refused("this folder is in no git repository"))?;
    let paths = repository.paths_changed_since(revision).map_err(|failure| refused(&failure.to_string()))?;
    let paths = paths.ok_or_else(|| refused("there is no such commit here; fetch it first"))?;
    Ok(paths.iter().filter_map(|path| real_path(&repository.root().join(path)).ok()).collect())
}

/// Git is asked about a whole batch at once, and only one batch is in memory.
fn batches(targets: &[(Location, Trigger)]) -> impl Iterator<Item = &[(Location, Trigger)]> {
    let mut bytes = 0;
    targets.split_inclusive(move |(location, _)| {
        bytes += location.path.metadata().map_or(0, |file| file.len());
        let is_full = bytes > BATCH_BYTES;
        if is_full {
            bytes = 0;
        }
        is_full
    })
}

struct Checker<'a> {
    project: &'a Project<'a>,
    request: &'a CheckRequest,
    format: Option<Arc<Format>>,
}

/// What came of one file.
#[derive(Default)]
struct Verdict {
    checked: Option<Checked>,
    repairs: Vec<Repair>,
    problem: Option<Error>,
}

impl Checker<'_> {
    fn locate(&self, path: &Path) -> Location {
        let location = self.project.workspace.locate_target(path);
        match &self.format {
            Some(format) => self.project.workspace.locate_as(&location.path, Arc::clone(format)),
            None => location,
        }
    }

    fn text(&self, path: &Path, read: Result<Vec<u8>>) -> Verdict {
        let location = self.locate(path);
        let file = read.and_then(|bytes| decoded(&bytes, Path::new("stdin"))).map(|(text, encoding)| {
            self.project.workspace.parse(&location, text, &mut Parser::default()).map(|file| File { encoding, ..file })
        });
        self.judge(&location, file, None, Trigger::Named)
    }

    fn targets(&self, paths: &[PathBuf], problems: &mut Vec<Error>) -> Vec<(Location, Trigger)> {
        let Project { workspace, folder, .. } = self.project;
        let roots: Vec<PathBuf> =
            paths.iter().filter(|path| path.is_dir()).map(|path| workspace.root_for(path)).collect();
        if !roots.is_empty() {
            workspace.set_folders([workspace.folders(), roots].concat());
        }
        let mut targets = Vec::new();
        for path in if paths.is_empty() { std::slice::from_ref(folder) } else { paths } {
            let is_named_like_one =
                formats::is_checkpoint_name(file_name(path)) && workspace.locate(path).may_be_checkpoint();
            if path.is_dir() && !is_named_like_one {
                let (found, unread) = workspace.discover(path);
                targets.extend(found.into_iter().map(|location| (location, Trigger::Walked)));
                problems.extend(unread);
            } else {
                targets.push((self.locate(path), Trigger::Named));
            }
        }
        if paths.is_empty() {
            let outside =
                self.project.newest_briefing().into_iter().chain(workspace.set_aside_tasks(&self.project.root));
            targets.extend(outside.map(|location| (location, Trigger::Walked)));
        }
        targets.sort_by(|a, b| (&a.0.path, a.1 == Trigger::Walked).cmp(&(&b.0.path, b.1 == Trigger::Walked)));
        targets.dedup_by(|a, b| a.0.path == b.0.path);
        targets
    }

    fn files(&self, targets: &[(Location, Trigger)], on_file: &(dyn Fn(usize) + Sync)) -> Vec<Verdict> {
        self.project.evidence.runner.allow_more_time(TIME_PER_FILE * u32::try_from(targets.len()).unwrap_or(u32::MAX));
        if let [(location, trigger)] = targets {
            on_file(1);
            return vec![self.judge(location, self.open(location, &mut Parser::default()), None, *trigger)];
        }
        let (Project { workspace, evidence, now, .. }, mut verdicts) = (self.project, Vec::new());
        for batch in batches(targets) {
            let read = |parser: &mut Parser, (location, _): &(Location, Trigger)| self.open(location, parser);
            let files: Vec<Result<Option<File>>> = batch.par_iter().map_init(Parser::default, read).collect();
            let checkpoints: Vec<&File> = files.iter().flatten().flatten().collect();
            let mut facts = GitFacts::gather_all(workspace, evidence, &checkpoints, *now).into_iter();
            let files: Vec<_> = files
                .into_iter()
                .map(|file| (matches!(file, Ok(Some(_))).then(|| facts.next()).flatten(), file))
                .collect();
            verdicts.par_extend(batch.par_iter().zip(files).map(|((location, trigger), (facts, file))| {
                on_file(targets.len());
                self.judge(location, file, facts, *trigger)
            }));
        }
        verdicts
    }

    fn open(&self, location: &Location, parser: &mut Parser) -> Result<Option<File>> {
        let is_skipped = self.request.skip_unknown && location.is_excluded();
        if location.may_be_checkpoint() && !is_skipped {
            return self.project.workspace.open(location, parser);
        }
        match location.path.metadata() {
            Err(error) if !self.request.skip_unknown => Err(Error::io("read", &location.path, &error)),
            _ => Ok(None),
        }
    }

    /// Without `facts`, git is asked about this file alone.
    fn judge(
        &self,
        location: &Location,
        file: Result<Option<File>>,
        facts: Option<GitFacts>,
        trigger: Trigger,
    ) -> Verdict {
        let workspace = self.project.workspace;
        let mut verdict = Verdict::default();
        match workspace.config_of(location).and(file) {
            Ok(Some(mut file)) => {
                let gather = || GitFacts::gather(workspace, self.project.evidence, &file, self.project.now);
                let mut facts = facts.unwrap_or_else(gather);
                facts.tickets = self.project.tickets_to_check(&file);
                let linter = self.project.linter(&facts, trigger);
                if let Some(most) = self.request.fixes {
                    verdict.problem = self.fix(linter, most, &mut file, &mut verdict.repairs).err();
                }
                verdict.checked = Some(Checked::new(&file, &linter.lint(&file), &workspace.environment));
            }
            Ok(None) if trigger == Trigger::Walked || self.request.skip_unknown => {}
            Ok(None) => verdict.problem = Some(Error::NotACheckpoint(location.path.clone())),
            Err(Error::TooLarge(_)) => {
                let format = location.formats().next().map_or("", |format| &format.id);
                let findings = rules::too_large(location.config());
                verdict.checked = Some(Checked::unread(&location.path, format, &findings, &workspace.environment));
            }
            Err(error) => verdict.problem = Some(error),
        }
        verdict
    }

    fn converted(&self, file: &File) -> Result<File> {
        let bytes = match &self.request.target {
            CheckTarget::Text { read, .. } => read.clone()?,
            _ => std::fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error))?,
        };
        let (text, encoding) = decoded(from_windows_1252(&bytes).as_bytes(), file.path())?;
        Ok(File { encoding, ..file.with_text(text) })
    }

    /// Leaves `file` as it is after the fixes, unless they are only shown.
    fn fix(&self, linter: Linter, most: Safety, file: &mut File, repairs: &mut Vec<Repair>) -> Result<()> {
        let workspace = self.project.workspace;
        let is_given = matches!(self.request.target, CheckTarget::Text { .. });
        let path = workspace.environment.display(file.path());
        let converts = most >= Safety::Unsafe
            && !file.encoding.is_valid()
            && linter
                .lint(file)
                .iter()
                .flat_map(|finding| &finding.fix)
                .any(|fix| fix.action == FixAction::ConvertEncoding);
        let converted = if converts { Some(self.converted(file)?) } else { None };
        let fixed = linter.fix_text(converted.as_ref().unwrap_or(file), most);
        let fixes = usize::from(converts) + fixed.as_ref().map_or(0, |(_, fixes)| *fixes);
        if let Some(fixed) = fixed.map(|(fixed, _)| fixed).or(converted) {
            let bytes = fixed
                .encoding
                .encode(&fixed.checkpoint.text)
                .map_err(|cause| Error::file("fix", file.path(), cause))?;
            if self.request.is_preview {
                repairs.push(Repair::Diff(diff(&path, &file.checkpoint.text, &fixed.checkpoint.text)));
            } else if is_given {
                repairs.push(Repair::Text(bytes));
                *file = fixed;
            } else {
                let Committed { backup, warnings, .. } =
                    rewrite_bytes(self.project, file, Cause::Fixed, |_| bytes.clone())?;
                let warning = (!warnings.is_empty()).then(|| warnings.join("; "));
                repairs.push(Repair::Rewritten { path: path.clone(), fixes, backup, warning });
                *file = fixed;
            }
        }
        let repoints = |fix: &rules::Fix| fix.action == FixAction::RepointLatest;
        if !is_given
            && file.format().is_chain()
            && linter.lint(file).iter().flat_map(|finding| &finding.fix).any(repoints)
        {
            if !self.request.is_preview {
                rules::apply_operation(workspace, file, &FixAction::RepointLatest)?;
            }
            repairs.push(Repair::PointedLatest { path });
        }
        Ok(())
    }
}
