//! The slow tier: what the rules need to know from git.
//!
//! The facts are about paths and names, never positions. So an editor can gather them on another thread, and go on
//! using them while the text changes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::housekeeping::{self, Exposure};
use super::{Rule, claims, paths};
use crate::checkpoint::{CodeName, PathMention, Schema};
use crate::evidence::{Clues, Evidence, Questions, Repository, Tickets};
use crate::external::Answer;
use crate::formats::FieldKind;
use crate::syntax::date::DateTime;
use crate::workspace::{DiskPass, File, Resolution, Resolver, Workspace, real_path, relative};

const MAX_MENTIONS: usize = 1000;

/// Each is absent until git has answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GitFacts {
    /// The short hash of `HEAD`, for a file that is to be migrated.
    pub(super) head: Option<String>,
    /// For a personal file.
    pub(super) exposure: Option<Exposure>,
    /// Hashes that name nothing in a full clone.
    pub(super) unknown_commits: HashSet<String>,
    pub(super) vanished_names: HashSet<CodeName>,
    /// Missing paths, as they are written, that existed at the baseline.
    pub(super) gone_paths: HashSet<String>,
    /// Missing paths, as they are written, that were uncommitted where the checkpoint was saved.
    pub(super) never_committed: HashSet<String>,
    /// Missing paths, as they are written, that a sparse checkout leaves out.
    pub(super) paths_outside_cone: HashSet<String>,
    /// If any is gone, the files that did not exist at the baseline.
    pub(super) added_paths: HashSet<PathBuf>,
    /// For missing paths as they are written, where git has seen them go.
    pub(super) new_paths: HashMap<String, PathBuf>,
    /// Not from git, and gathered apart, since a tracker may take far longer.
    pub tickets: Tickets,
}

fn is_on(rule: &Rule, file: &File) -> bool {
    file.location.config().level(rule.id) != Some(None)
}

/// What a checkpoint says that only git can settle.
#[derive(Default)]
struct Doubts<'a> {
    missing: Vec<&'a PathMention>,
    /// Words that would be paths if git knew them.
    possible: Vec<PathMention>,
    outside_cone: HashSet<String>,
    names: Vec<CodeName>,
    hashes: Vec<String>,
}

fn is_missing(file: &File, resolver: &Resolver, mention: &PathMention) -> bool {
    !file.checkpoint.is_private(mention.span.start) && resolver.resolve(mention) == Resolution::Missing
}

impl<'a> Doubts<'a> {
    fn of(workspace: &Workspace, evidence: &Evidence, file: &'a File) -> Self {
        let (mut doubts, _pass) = (Self::default(), DiskPass::begin());
        let is_live = file.checkpoint.schema == Schema::Current && file.knows_project && !workspace.has_successor(file);
        let Some(repository) = evidence.repository(&file.root).filter(|_| is_live) else { return doubts };
        if is_on(&claims::UNKNOWN_COMMIT, file) {
            doubts.hashes = commit_hashes(workspace, file);
        }
        if is_on(&claims::VANISHED_NAME, file) {
            doubts.names = file.checkpoint.code_names().into_iter().map(|(_, name)| name).collect();
        }
        if !is_on(&paths::MISSING_PATH, file) {
            return doubts;
        }
        let resolver = Resolver::new(workspace, file);
        let mentions = file.checkpoint.mentions().paths.iter().take(MAX_MENTIONS);
        for mention in mentions.filter(|mention| is_missing(file, &resolver, mention)) {
            let name = repository.name_of(&resolver.expected(&mention.path));
            if repository.is_outside_cone(name.as_deref(), &mention.path) == Ok(true) {
                doubts.outside_cone.insert(mention.path.clone());
            } else {
                doubts.missing.push(mention);
            }
        }
        doubts.possible = file.checkpoint.possible_paths();
        doubts.possible.truncate(MAX_MENTIONS);
        doubts.possible.retain(|mention| !resolver.expected(&mention.path).exists());
        doubts
    }

    fn need_the_baseline(&self) -> bool {
        !(self.missing.is_empty() && self.possible.is_empty() && self.names.is_empty())
    }

    fn questions(&'a self, workspace: &Workspace, evidence: &Evidence, file: &'a File) -> Questions<'a> {
        let (resolver, repository) = (Resolver::new(workspace, file), evidence.repository(&file.root));
        let name = |mention: &&PathMention| repository.as_ref()?.name_of(&resolver.expected(&mention.path));
        Questions {
            file,
            clues: self.need_the_baseline().then(|| Clues::of(file)),
            missing_paths: self.missing.iter().filter_map(name).collect(),
            names: &self.names,
            hashes: &self.hashes,
        }
    }
}

impl GitFacts {
    /// Asks only what `file` gives a reason to ask. The runner keeps any failure, to be told to the user.
    pub fn gather(workspace: &Workspace, evidence: &Evidence, file: &File, now: DateTime) -> Self {
        Self::settle(workspace, evidence, file, &Doubts::of(workspace, evidence, file), now)
    }

    /// The same for each of `files`, with git asked for all together.
    pub fn gather_all(workspace: &Workspace, evidence: &Evidence, files: &[&File], now: DateTime) -> Vec<Self> {
        let doubts: Vec<(&File, Doubts)> =
            files.par_iter().map(|file| (*file, Doubts::of(workspace, evidence, file))).collect();
        let questions: Vec<Questions> =
            doubts.par_iter().map(|(file, doubts)| doubts.questions(workspace, evidence, file)).collect();
        evidence.ask_ahead(&questions, now);
        doubts.par_iter().map(|(file, doubts)| Self::settle(workspace, evidence, file, doubts, now)).collect()
    }

    fn settle(workspace: &Workspace, evidence: &Evidence, file: &File, doubts: &Doubts, now: DateTime) -> Self {
        let _pass = DiskPass::begin();
        let mut facts = Self { paths_outside_cone: doubts.outside_cone.clone(), ..Self::default() };
        let Some(repository) = evidence.repository(&file.root) else { return facts };
        if matches!(file.checkpoint.schema, Schema::Old | Schema::Unknown) {
            facts.head = repository.head().ok().and_then(|head| head.commit.clone());
        }
        if file.format().is_personal && file.location.is_usual_place() && is_on(&housekeeping::NOT_IGNORED, file) {
            facts.exposure = exposure(&repository, file);
        }
        if !doubts.hashes.is_empty() && repository.has_all_commits() == Ok(true) {
            facts.unknown_commits.extend(repository.unknown_hashes(&doubts.hashes).unwrap_or_default());
        }
        let mut paths = doubts.missing.iter().copied().chain(&doubts.possible);
        if !doubts.names.is_empty() || paths.any(|mention| repository.may_have_had(file, Path::new(&mention.path))) {
            _ = facts.compare_with_baseline(workspace, evidence, file, doubts, now);
        }
        facts
    }

    fn compare_with_baseline(
        &mut self,
        workspace: &Workspace,
        evidence: &Evidence,
        file: &File,
        doubts: &Doubts,
        now: DateTime,
    ) -> Answer<()> {
        let (resolver, mut missing) = (Resolver::new(workspace, file), doubts.missing.clone());
        let (baseline, Some(subject)) = evidence.baseline(workspace, file, now) else { return Ok(()) };
        let files = subject.files_since()?;
        let repository = &subject.repository;
        self.vanished_names.extend(subject.vanished_names(&doubts.names, &files)?);

        for mention in doubts.possible.iter().filter(|_| baseline.unknown.is_none()) {
            let name = repository.name_of(&resolver.expected(&mention.path));
            if name.as_ref().is_some_and(|name| files.had_folder(name) && !repository.is_branch_of(file, &mention.path))
            {
                self.gone_paths.insert(mention.path.clone());
            } else if files.find_gone(name.as_deref(), &mention.path).is_some() && is_missing(file, &resolver, mention)
            {
                missing.push(mention);
            }
        }
        let mut old_paths: HashMap<&String, String> = HashMap::new();
        let never_committed = subject.never_committed()?;
        for mention in missing {
            if never_committed.iter().any(|name| Path::new(name).ends_with(mention.path.trim_start_matches("./"))) {
                self.never_committed.insert(mention.path.clone());
                continue;
            }
            let name = repository.name_of(&resolver.expected(&mention.path));
            let gone = files.find_gone(name.as_deref(), &mention.path);
            if gone.is_some() && baseline.unknown.is_none() {
                self.gone_paths.insert(mention.path.clone());
            }
            if gone.is_some() || !paths::is_excused(&file.checkpoint, mention) {
                old_paths.extend(gone.cloned().or(name).map(|name| (&mention.path, name)));
            }
        }
        let mut renames = BTreeMap::new();
        if !self.gone_paths.is_empty() {
            renames = subject.renames_since(&files)?;
            self.added_paths.extend(files.added().map(|name| repository.root().join(name)));
        }
        let unexplained: BTreeSet<&String> = old_paths.values().filter(|name| !renames.contains_key(*name)).collect();
        renames.extend(repository.follow_renames(&unexplained.into_iter().cloned().collect::<Vec<_>>())?);
        for (written, name) in old_paths {
            self.new_paths.extend(renames.get(&name).map(|new| (written.clone(), repository.root().join(new))));
        }
        Ok(())
    }
}

fn commit_hashes(workspace: &Workspace, file: &File) -> Vec<String> {
    let mut claims = file.checkpoint.commit_claims();
    // A folder of handoffs that git ignores may be shared between repositories, whose tools fill in this field.
    if let Some(field) = file.checkpoint.field_of(FieldKind::Commit)
        && workspace.ignored_part(&file.root, file.path()).is_some()
    {
        claims.retain(|claim| !field.span.contains(claim.start));
    }
    claims.into_iter().map(|span| file.checkpoint.raw(span).to_owned()).collect()
}

fn exposure(repository: &Repository, file: &File) -> Option<Exposure> {
    // Git refuses a path behind a linked folder.
    let path = real_path(file.folder()).ok()?.join(file.location.file_name());
    let name = relative(&real_path(repository.root()).ok()?, &path)?;
    Some(Exposure {
        is_ignored: repository.git.is_ignored(&name).ok()?,
        is_tracked: repository.git.is_tracked(&name).ok()?,
    })
}
