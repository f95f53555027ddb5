//! The project that a command works on, at the moment that it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::evidence::{Evidence, Repository, Tickets};
use crate::rules::{Finding, GitFacts, Linter, Trigger};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::workspace::{Error, File, Location, Result, Workspace};

#[derive(Clone)]
pub struct Project<'a> {
    pub workspace: &'a Workspace,
    pub evidence: &'a Evidence,
    /// Where the command was given; relative paths begin here.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub now: DateTime,
}

impl<'a> Project<'a> {
    pub fn at(workspace: &'a Workspace, evidence: &'a Evidence, folder: &Path, now: DateTime) -> Self {
        let root = workspace.root_for(folder);
        tracing::debug!("the project of {} begins at {}", folder.display(), root.display());
        Self { workspace, evidence, folder: folder.to_owned(), root, now }
    }

    pub fn repository(&self) -> Option<Arc<Repository>> {
        self.evidence.repository(&self.root)
    }

    pub fn git_facts(&self, file: &File) -> GitFacts {
        let mut facts = GitFacts::gather(self.workspace, self.evidence, file, self.now);
        facts.tickets = self.tickets_to_check(file);
        facts
    }

    /// None for history, whose steps were true then.
    pub fn tickets_to_check(&self, file: &File) -> Tickets {
        if !self.evidence.trackers.are_on(self.workspace) || self.workspace.has_successor(file) {
            return Tickets::default();
        }
        self.evidence.tickets(self.workspace, file)
    }

    pub fn linter(&self, facts: &'a GitFacts, trigger: Trigger) -> Linter<'a> {
        Linter { workspace: self.workspace, facts, trigger, now: self.now }
    }

    /// The findings of both tiers of rules.
    pub fn findings(&self, file: &File) -> Vec<Finding> {
        self.linter(&self.git_facts(file), Trigger::Named).lint(file)
    }

    /// Maps each of `locations` that is a checkpoint, in parallel, without keeping them all in memory.
    pub(super) fn read_all<T: Send>(
        &self,
        locations: &[Location],
        keep: impl Fn(File) -> Option<T> + Sync,
    ) -> (Vec<T>, Vec<Error>) {
        let read =
            |parser: &mut Parser, location| self.open(location, parser).map(|file| file.and_then(&keep)).transpose();
        let results: Vec<Result<T>> = match locations {
            [] | [_] | [_, _] => {
                locations.iter().filter_map(|location| read(&mut Parser::default(), location)).collect()
            }
            _ => locations.par_iter().map_init(Parser::default, read).flatten().collect(),
        };
        let (mut found, mut problems) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => found.push(value),
                Err(error) => problems.push(error),
            }
        }
        (found, problems)
    }
}
