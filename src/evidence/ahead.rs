//! Asks git once what many checkpoints would each ask by themselves.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{Clues, Evidence, Repository, Source};
use crate::checkpoint::{CodeName, UncommittedCount, Work};
use crate::external::Answer;
use crate::syntax::date::DateTime;
use crate::text::locked;
use crate::workspace::{File, file_name};

/// For fewer files that only a date places, it is quicker to look for each date than to list all commits.
const MIN_DATES_FOR_TIMELINE: usize = 16;

/// Reading the whole history once pays where it spares many comparisons, and is not far longer than they are many.
const MIN_BASELINES_FOR_ALL_NAMES: usize = 50;
const MAX_COMMITS_A_BASELINE: usize = 20;

/// What one checkpoint gives a reason to ask.
pub struct Questions<'a> {
    pub file: &'a File,
    /// `None` if it will not be compared with its baseline.
    pub clues: Option<Clues>,
    /// As git would name them.
    pub missing_paths: Vec<String>,
    pub names: &'a [CodeName],
    pub hashes: &'a [String],
}

impl Repository {
    /// False if it is known that neither a commit nor the work at the save of `file` had anything of this path's name.
    pub fn may_have_had(&self, file: &File, path: &Path) -> bool {
        let name = file_name(path);
        let was_uncommitted = || match file.stamp().map(|stamp| (stamp.uncommitted, stamp.fingerprints.work)) {
            None | Some((UncommittedCount::Files(0), _)) => false,
            Some((_, Some(Work::Files(files)))) => files.keys().any(|path| path.split('/').any(|part| part == name)),
            Some(_) => true,
        };
        let is_known = locked(&self.names_ever_had).as_ref().is_none_or(|names| names.contains(name));
        is_known || was_uncommitted()
    }
}

impl Evidence {
    /// The answers are remembered. The runner keeps any failure.
    pub fn ask_ahead(&self, all: &[Questions], now: DateTime) {
        let mut by_repository = HashMap::new();
        for questions in all {
            let Some(repository) = self.repository(&questions.file.root) else { continue };
            by_repository.entry(repository.root().to_owned()).or_insert((repository, Vec::new())).1.push(questions);
        }
        for (repository, all) in by_repository.into_values() {
            _ = self.ask_repository(&repository, &all, now);
        }
    }

    fn ask_repository(&self, repository: &Repository, all: &[&Questions], now: DateTime) -> Answer<()> {
        repository.unknown_hashes(&all.iter().flat_map(|questions| questions.hashes).cloned().collect::<Vec<_>>())?;
        let (files, clues): (Vec<&File>, Vec<&Clues>) =
            all.iter().filter_map(|one| Some((one.file, one.clues.as_ref()?))).unzip();
        let datings = self.date_all(&clues, now);
        let sources: Vec<Source> = datings.iter().map(|dating| dating.source).collect();

        let named: Vec<String> = files.iter().filter_map(|file| file.branch_and_commit().1).collect();
        let ids = repository.git.find_commits(&named)?;
        named.into_iter().zip(&ids).for_each(|(hash, id)| repository.commits.insert(hash, id.clone()));
        let text_commits = datings.iter().filter_map(|dating| Some(dating.text_commit.as_ref()?.commit.id.as_str()));
        let baselines: BTreeSet<&str> = ids.iter().flatten().map(String::as_str).chain(text_commits).collect();
        if baselines.len() >= MIN_BASELINES_FOR_ALL_NAMES
            && repository.git.commit_count()? <= baselines.len() * MAX_COMMITS_A_BASELINE
        {
            let paths = repository.git.paths_ever_added(&baselines)?;
            let names = paths.iter().flat_map(|path| path.split('/')).map(str::to_owned).collect();
            *locked(&repository.names_ever_had) = Some(names);
        } else {
            *locked(&repository.names_ever_had) = None;
        }
        let by_time = files.iter().zip(&sources).filter(|(_, source)| **source == Source::FileTime);
        repository
            .find_stored_before(&by_time.filter_map(|(file, _)| repository.name_of(file.path())).collect::<Vec<_>>())?;
        let dates = sources.iter().filter(|source| matches!(source, Source::Date | Source::FileTime)).count();
        if dates >= MIN_DATES_FOR_TIMELINE && repository.timeline.get().is_none() && repository.head()?.id.is_some() {
            let mut timeline = repository.git.timeline()?;
            timeline.dedup_by(|(time, _), (above, _)| time >= above);
            _ = repository.timeline.set(timeline);
        }
        locked(&repository.expected_names).extend(all.iter().flat_map(|questions| questions.names).cloned());
        let missing: BTreeSet<&String> = all.iter().flat_map(|questions| &questions.missing_paths).collect();
        repository.follow_renames(&missing.into_iter().cloned().collect::<Vec<_>>()).map(drop)
    }
}
