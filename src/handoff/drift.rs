//! What has changed since a checkpoint was written. It says that nothing has only where it knows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use serde::Serialize;

use super::Project;
use crate::checkpoint::debt::Keywords;
use crate::checkpoint::{PathMention, is_absolute, suspicious};
use crate::evidence::{Baseline, CommitsSince, FilesSince, Relation, Source, Standing, Subject};
use crate::external::Answer;
use crate::external::git::Commit;
use crate::rules::is_excused;
use crate::syntax::secrets;
use crate::text::{both, count, printable, shorten};
use crate::workspace::{File, Resolution, Resolver, modified, real_path, repository_of};

const MAX_MENTIONS: usize = 5000;
const MAX_LOGGED: usize = 50;
const MAX_STEPS_COMPARED: usize = 100;

/// Paths are from the project's root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drift {
    /// Why it cannot be told. The counts and the relation are then absent, and the lists hold what is certain.
    pub unknown: Option<String>,
    pub relation: Option<Relation>,
    pub commits: Option<usize>,
    /// The commits of then that are not in this branch now.
    pub dropped_commits: Option<usize>,
    /// How many files differ, named or not.
    pub files: Option<usize>,
    /// What the measurement may have missed.
    pub caveats: Vec<String>,
    pub log: Vec<LoggedCommit>,
    /// The branch now and the branch then, if they differ.
    pub branch: Option<String>,
    pub saved_branch: Option<String>,
    /// Of the files that it names.
    pub changed: Vec<String>,
    pub missing: Vec<String>,
    /// Of all files; those that it names come first.
    pub renamed: Vec<Rename>,
    pub lost: Vec<String>,
    pub uncommitted: Vec<String>,
    /// Those that were uncommitted where it was saved, and that no commit here has changed since.
    pub never_committed: Vec<String>,
    #[serde(flatten)]
    pub standing: Standing,
    /// Those of the missing files that may never have existed.
    #[serde(skip)]
    pub unproven: Vec<String>,
    /// All files that differ, from the repository's root.
    #[serde(skip)]
    pub differing: Vec<String>,
    /// Those of the lost files whose work is in the newest stash.
    #[serde(skip)]
    pub stashed: Vec<String>,
    /// Whether any stash could hold the others.
    #[serde(skip)]
    pub has_stash: bool,
    /// For each file that it names, the commits since that changed it, the newest first.
    #[serde(skip)]
    pub commits_by_file: BTreeMap<String, Vec<LoggedCommit>>,
    /// Of a long range not every commit was read, so those lists may be short.
    #[serde(skip)]
    pub has_unread_commits: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LoggedCommit {
    pub commit: String,
    pub subject: String,
}

impl LoggedCommit {
    pub fn of(commit: &Commit) -> Self {
        let subject = if suspicious::find(&commit.subject).is_empty() {
            printable(&shorten(&secrets::mask(&commit.subject), 200))
        } else {
            "[suspicious] withheld".to_owned()
        };
        Self { commit: commit.id.clone(), subject }
    }

    pub fn short_hash(&self) -> &str {
        self.commit.get(..7).unwrap_or(&self.commit)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
}

/// The files that a checkpoint names.
#[derive(Default)]
struct Named {
    found: BTreeSet<PathBuf>,
    absent: Vec<Absent>,
}

struct Absent {
    written: String,
    expected: PathBuf,
    /// Going by the text alone, it ought to exist.
    is_expected: bool,
}

impl Project<'_> {
    /// Git's slowest answer can be had while the checkpoint is being chosen, if there plainly is one.
    pub fn ask_ahead(&self) {
        let has_briefings = || self.workspace.has_briefings(&self.workspace.project_keys(&self.root).names);
        let has_one = !self.workspace.checkpoints_in(&self.root).is_empty() || has_briefings();
        if has_one && let Some(repository) = self.repository() {
            _ = repository.status();
        }
    }

    pub fn drift(&self, file: &File) -> (Baseline, Drift) {
        let (baseline, subject) = self.evidence.baseline(self.workspace, file, self.now);
        let resolver = Resolver::new(self.workspace, file);
        let compared = subject.map(|subject| compare(&subject, &resolver, &baseline));
        let mut drift = match compared {
            Some(Ok(drift)) => drift,
            Some(Err(failure)) => {
                Drift { unknown: Some(failure.to_string()), ..by_file_times(file, &resolver, &baseline) }
            }
            None => by_file_times(file, &resolver, &baseline),
        };
        drift.unknown = baseline.unknown.clone().or(drift.unknown);
        if drift.unknown.is_some() {
            (drift.relation, drift.commits, drift.dropped_commits, drift.files) = (None, None, None, None);
        }
        (drift.saved_branch, drift.branch) = self.branch_change(file, &baseline).unzip();
        if let Some(repository) = self.evidence.repository(&file.root).filter(|_| file.knows_project) {
            drift.standing = repository.standing(self.workspace);
        }
        (baseline, drift)
    }

    fn branch_change(&self, file: &File, baseline: &Baseline) -> Option<(String, String)> {
        if !file.knows_project && baseline.commit.is_none() {
            return None;
        }
        let then = file.branch_and_commit().0?;
        let repository = self.evidence.repository(&file.root)?;
        let head = repository.head().ok()?;
        let now = match &head.branch {
            Some(branch) => branch.clone(),
            // Whoever checks out a commit has left no branch that the file knew of.
            None if baseline.is_committed => return None,
            None => format!("detached at {}", head.commit.as_ref()?),
        };
        (now != then).then_some((then, now))
    }
}

fn named_files(file: &File, resolver: &Resolver) -> Named {
    let checkpoint = &file.checkpoint;
    let plain_names = checkpoint.files_without_extension();
    let paths = checkpoint.mentions().paths.iter().map(|mention| (mention, true));
    let is_public = |mention: &PathMention| {
        !checkpoint.is_private(mention.span.start) && checkpoint.shown(mention.span) == checkpoint.raw(mention.span)
    };
    let mentions =
        paths.chain(plain_names.iter().map(|mention| (mention, false))).filter(|(mention, _)| is_public(mention));
    let mut named = Named::default();
    for (mention, is_surely_path) in mentions.take(MAX_MENTIONS) {
        // Another project's relative paths are not ours, whatever lies there.
        if !file.knows_project && !is_absolute(&mention.path) {
            continue;
        }
        match resolver.resolve(mention) {
            Resolution::Found(path) if path != file.path() && path.is_file() => _ = named.found.insert(path),
            Resolution::Missing => named.absent.push(Absent {
                written: mention.path.clone(),
                expected: resolver.expected(&mention.path),
                is_expected: is_surely_path && !is_excused(checkpoint, mention) && !resolver.is_unbuilt(mention),
            }),
            Resolution::Found(_) | Resolution::Unknown => {}
        }
    }
    // These are not searched for, since most are no paths.
    for mention in checkpoint
        .possible_paths()
        .into_iter()
        .filter(|mention| file.knows_project && is_public(mention))
        .take(MAX_MENTIONS)
    {
        let expected = resolver.expected(&mention.path);
        if !expected.exists() {
            named.absent.push(Absent { written: mention.path, expected, is_expected: false });
        } else if expected.is_file() && expected != file.path() {
            named.found.insert(expected);
        }
    }
    named
}

/// Whether a checkpoint names one of `paths`, which are real paths and may be gone.
pub fn names_any(file: &File, resolver: &Resolver, paths: &HashSet<PathBuf>) -> bool {
    let Named { found, absent } = named_files(file, resolver);
    let is_listed = |path: &Path| real_path(path).is_ok_and(|real| paths.contains(&real));
    // A folder that is gone went with its files, and a shortened path is known by its end.
    let was_removed = |absent: &Absent| {
        let expected = real_path(&absent.expected).unwrap_or_else(|_| absent.expected.clone());
        paths.iter().any(|path| path.starts_with(&expected) || path.ends_with(&absent.written))
    };
    found.iter().any(|path| is_listed(path)) || absent.iter().any(was_removed)
}

/// The files that a checkpoint names and that exist.
pub(super) fn existing_named_files(file: &File, resolver: &Resolver) -> BTreeSet<PathBuf> {
    named_files(file, resolver).found
}

fn was_touched(path: &Path, file: &File, baseline: &Baseline) -> bool {
    // A checkout touches every file, the checkpoint among them.
    let may_be_checked_out = baseline.is_committed
        || (file.repository().is_some()
            && !file.location.is_detached()
            && !file.format().is_personal
            && baseline.unknown.is_some());
    let checked_out =
        if may_be_checked_out { modified(file.path()).map(|time| time + TimeDelta::seconds(10)) } else { None };
    modified(path).zip(baseline.earliest.max(checked_out)).is_some_and(|(touched, since)| touched > since)
}

fn shown(paths: impl IntoIterator<Item = impl AsRef<Path>>, resolver: &Resolver) -> Vec<String> {
    paths.into_iter().map(|path| resolver.display(path.as_ref())).collect::<BTreeSet<_>>().into_iter().collect()
}

/// All that can be told without git.
fn by_file_times(file: &File, resolver: &Resolver, baseline: &Baseline) -> Drift {
    let Named { found, absent } = named_files(file, resolver);
    let missing = shown(absent.iter().filter(|absent| absent.is_expected).map(|absent| &absent.expected), resolver);
    Drift {
        changed: shown(found.iter().filter(|path| was_touched(path, file, baseline)), resolver),
        unproven: missing.clone(),
        missing,
        ..Drift::default()
    }
}

fn compare(subject: &Subject, resolver: &Resolver, baseline: &Baseline) -> Answer<Drift> {
    let (repository, named) = (&subject.repository, named_files(subject.file, resolver));
    let (commits, files) = both(|| subject.commits_since(), || subject.files_since());
    let (commits, files) = (commits?, files?);
    let from_root = |name: &String| repository.root().join(name);

    let (mut changed, found) = changed_files(subject, &named, &files, baseline)?;
    let unlisted: Vec<&str> = found.iter().map(String::as_str).filter(|name| !files.differs(name)).collect();
    let unwatched = subject.edited_unwatched(&unlisted)?;
    let unwatched_paths: Vec<PathBuf> = unwatched.iter().map(from_root).collect();
    changed.extend(&unwatched_paths);
    let Missing { paths: mut missing, unproven, names: gone } = missing_files(subject, &named, &files, baseline)?;
    let nested = subject.recorded_work().into_iter().flat_map(|work| &work.nested);
    missing.extend(nested.filter(|folder| files.differs(folder)).map(from_root));
    let mut renames = subject.renames_since(&files)?;
    let unexplained: Vec<String> = gone.iter().filter(|name| !renames.contains_key(*name)).cloned().collect();
    renames.extend(repository.follow_renames(&unexplained)?);
    let mut lost = subject.lost_work(&files, &commits)?;
    lost.paths.retain(|name| !renames.contains_key(name));
    // A file that has only moved on is told as renamed.
    let moved: HashSet<PathBuf> = renames
        .iter()
        .filter(|(from, to)| files.has_only_moved(from, to) && commits.dropped == 0 && !lost.paths.contains(to))
        .map(|(_, to)| from_root(to))
        .collect();
    changed.retain(|path| !moved.contains(*path));
    let beyond_git = changed
        .iter()
        .copied()
        .chain(&missing)
        .filter_map(|path| repository.name_of(path))
        .filter(|name| !files.had_folder(name));
    let differing: BTreeSet<String> = files.paths().cloned().chain(beyond_git).collect();

    let never_committed = shown(subject.never_committed()?.iter().map(from_root), resolver);
    let mut drift = Drift {
        unknown: commits.unknown.or(unreadable_name(subject)?).map(str::to_owned),
        files: Some(differing.len()),
        differing: differing.into_iter().collect(),
        caveats: caveats(subject, !lost.paths.is_empty())?,
        relation: Some(commits.relation),
        commits: Some(commits.new.count()),
        dropped_commits: Some(commits.dropped),
        log: log(subject.file, &commits, &found.iter().chain(&gone).collect()),
        commits_by_file: commits_by_file(&commits, &found.iter().chain(&gone).collect(), |name| {
            resolver.display(&from_root(name))
        }),
        has_unread_commits: commits.new.count() > commits.new.read.len(),
        changed: shown(changed, resolver),
        missing: shown(missing.iter().chain(&unproven), resolver),
        unproven: shown(unproven, resolver),
        renamed: renamed(renames, &gone, |name| resolver.display(&from_root(name))),
        lost: shown(lost.paths.iter().map(from_root), resolver),
        stashed: shown(lost.stashed.iter().map(from_root), resolver),
        has_stash: lost.has_stash,
        uncommitted: shown(files.uncommitted.iter().map(from_root), resolver),
        ..Drift::default()
    };
    drift.missing.retain(|path| !never_committed.contains(path));
    drift.never_committed = never_committed;
    // The save's own uncommitted work may be all that sets these files apart from its commit.
    if baseline.unknown.is_some() && baseline.source == Source::Stamp && baseline.commit.is_some() {
        (drift.changed, drift.uncommitted) = (Vec::new(), Vec::new());
    }
    Ok(drift)
}

fn unreadable_name(subject: &Subject) -> Answer<Option<&'static str>> {
    let recorded = subject.recorded_work().into_iter().flat_map(|work| work.files.keys());
    let mut names = subject.repository.status()?.iter().map(|change| &change.path).chain(recorded);
    Ok(names
        .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
        .then_some("the name of an uncommitted file is not UTF-8"))
}

fn caveats(subject: &Subject, has_lost_work: bool) -> Answer<Vec<String>> {
    let mut caveats = Vec::new();
    if !has_lost_work && subject.may_have_stashed_work()? {
        caveats.push("a stash was made since, which may hold work on this task".to_owned());
    }
    let root = subject.repository.root();
    let mut incomparable = subject.repository.incomparable_files()?.clone();
    incomparable.retain(|name| modified(&root.join(name)) > subject.baseline.earliest);
    if !incomparable.is_empty() {
        let files = count(incomparable.len(), "file");
        caveats.push(format!("a filter keeps {files} with a new time from being compared"));
    }
    Ok(caveats)
}

/// Those that have changed, and git's names for all that lie in the repository.
fn changed_files<'a>(
    subject: &Subject,
    named: &'a Named,
    files: &FilesSince,
    baseline: &Baseline,
) -> Answer<(Vec<&'a PathBuf>, Vec<String>)> {
    let repository = &subject.repository;
    let (mut changed, mut names, mut touched) = (Vec::new(), Vec::new(), Vec::new());
    for path in &named.found {
        let name = repository.name_of(path);
        let submodule =
            repository_of(path).filter(|inner| inner != repository.root()).and_then(|inner| repository.name_of(&inner));
        if name.iter().chain(&submodule).any(|name| files.differs(name)) {
            changed.push(path);
        } else if was_touched(path, subject.file, baseline) {
            touched.push((path, name.clone()));
        }
        names.extend(name);
    }
    // Only a file that git does not know, since it is ignored or lies elsewhere, goes by its time.
    let asked: Vec<&str> = touched.iter().map(|(_, name)| name.as_deref().unwrap_or(".git")).collect();
    let dirty = repository.dirty_paths(subject.workspace)?;
    for ((path, name), blob) in touched.iter().zip(repository.git.blob_ids("HEAD", &asked)?) {
        let is_known =
            blob.is_some() || name.as_ref().is_some_and(|name| dirty.contains(name) || subject.is_checkpoint(name));
        if !is_known {
            changed.push(path);
        }
    }
    Ok((changed, names))
}

#[derive(Default)]
struct Missing {
    /// Those that were there and are gone.
    paths: Vec<PathBuf>,
    /// Those of which no record tells whether they were there.
    unproven: Vec<PathBuf>,
    /// Git's names for those that it knew.
    names: Vec<String>,
}

fn missing_files(subject: &Subject, named: &Named, files: &FilesSince, baseline: &Baseline) -> Answer<Missing> {
    let (repository, workspace) = (&subject.repository, subject.workspace);
    let mut missing = Missing::default();
    let expected = named.absent.iter().filter(|absent| absent.is_expected);
    let expected: Vec<String> = expected.filter_map(|absent| repository.name_of(&absent.expected)).collect();
    let unwatched = repository.git.unwatched_files(&expected.iter().map(String::as_str).collect::<Vec<_>>())?;
    for absent in &named.absent {
        let name = repository.name_of(&absent.expected);
        if let Some(gone) = files.find_gone(name.as_deref(), &absent.written) {
            missing.paths.push(repository.root().join(gone));
            missing.names.push(gone.clone());
            continue;
        }
        if repository.is_outside_cone(name.as_deref(), &absent.written)?
            || repository.is_branch_of(subject.file, &absent.written)
        {
            continue;
        }
        // A path that never existed is a mistake in the file, and no change.
        let is_beyond_git = || name.is_none() || workspace.ignored_part(repository.root(), &absent.expected).is_some();
        let was_recorded =
            subject.recorded_work().zip(name.as_ref()).is_some_and(|(work, name)| work.ignored.contains(name));
        let was_unwatched = name.as_ref().is_some_and(|name| unwatched.contains(name));
        if was_recorded || was_unwatched || name.as_ref().is_some_and(|name| files.had_folder(name)) {
            missing.paths.push(absent.expected.clone());
        } else if absent.is_expected && !baseline.is_committed && (!subject.knows_all_files() || is_beyond_git()) {
            missing.unproven.push(absent.expected.clone());
        }
    }
    Ok(missing)
}

fn renamed(renames: BTreeMap<String, String>, named: &[String], show: impl Fn(&String) -> String) -> Vec<Rename> {
    let (named, others): (Vec<_>, Vec<_>) = renames.iter().partition(|(from, _)| named.contains(from));
    named.into_iter().chain(others).map(|(from, to)| Rename { from: show(from), to: show(to) }).collect()
}

/// First those that touch its files or share words with its steps. The reader judges whether a step is done.
fn log(file: &File, commits: &CommitsSince, named: &HashSet<&String>) -> Vec<LoggedCommit> {
    if commits.new.read.is_empty() {
        return Vec::new();
    }
    let steps: Vec<Keywords> =
        file.checkpoint.next_steps().iter().take(MAX_STEPS_COMPARED).map(|step| Keywords::of(&step.text)).collect();
    let relevance = |commit: &Commit| {
        let subject = Keywords::of(&commit.subject);
        let shared_words = steps.iter().map(|step| step.shared_with(&subject)).max().unwrap_or(0);
        shared_words + usize::from(commit.changes.iter().any(|change| named.contains(&change.path)))
    };
    let mut commits: Vec<&Commit> = commits.new.read.iter().collect();
    commits.sort_by_cached_key(|commit| Reverse(relevance(commit)));
    commits.into_iter().take(MAX_LOGGED).map(LoggedCommit::of).collect()
}

fn commits_by_file(
    commits: &CommitsSince,
    named: &HashSet<&String>,
    show: impl Fn(&String) -> String,
) -> BTreeMap<String, Vec<LoggedCommit>> {
    let mut by_file: BTreeMap<String, Vec<LoggedCommit>> = BTreeMap::new();
    // A merge repeats the changes of the commits that it brings in.
    for commit in commits.new.read.iter().filter(|commit| !commit.is_merge) {
        let mut logged = None;
        for change in commit.changes.iter().filter(|change| named.contains(&change.path)) {
            let logged = logged.get_or_insert_with(|| LoggedCommit::of(commit));
            by_file.entry(show(&change.path)).or_default().push(logged.clone());
        }
    }
    by_file
}
