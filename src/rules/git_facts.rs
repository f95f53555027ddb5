//! The slow tier: what the rules need to know from git.
//!
//! The facts are about paths and names, never positions. So an editor can gather them on another thread, and go on
//! using them while the text changes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::housekeeping::{self, Exposure};
use super::{Rule, claims, paths};
use crate::checkpoint::{CodeName, PathMention, Schema};
use crate::evidence::{Evidence, Repository, Tickets};
use crate::external::Answer;
use crate::formats::FieldKind;
use crate::syntax::date::DateTime;
use crate::workspace::{File, Resolution, Resolver, Workspace, real_path, relative};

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

impl GitFacts {
    /// Asks only what `file` gives a reason to ask. The runner keeps any failure, to be told to the user.
    pub fn gather(workspace: &Workspace, evidence: &Evidence, file: &File, now: DateTime) -> Self {
        let mut facts = Self::default();
        let Some(repository) = evidence.repository(&file.root) else { return facts };
        if matches!(file.checkpoint.schema, Schema::Old | Schema::Unknown) {
            facts.head = repository.head().ok().and_then(|head| head.commit.clone());
        }
        if file.format().is_personal && file.location.is_usual_place() && is_on(&housekeeping::NOT_IGNORED, file) {
            facts.exposure = exposure(&repository, file);
        }

        if file.checkpoint.schema == Schema::Current && file.knows_project && !workspace.has_successor(file) {
            facts.unknown_commits = unknown_commits(workspace, &repository, file).unwrap_or_default();
            _ = facts.compare_with_baseline(workspace, evidence, &repository, file, now);
        }
        facts
    }

    fn compare_with_baseline(
        &mut self,
        workspace: &Workspace,
        evidence: &Evidence,
        repository: &Repository,
        file: &File,
        now: DateTime,
    ) -> Answer<()> {
        let resolver = Resolver::new(workspace, file);
        let mentions =
            if is_on(&paths::MISSING_PATH, file) { file.checkpoint.mentions().paths.as_slice() } else { &[] };
        let is_missing = |mention: &&PathMention| {
            !file.checkpoint.is_private(mention.span.start) && resolver.resolve(mention) == Resolution::Missing
        };
        let mut missing: Vec<&PathMention> = Vec::new();
        for mention in mentions.iter().take(MAX_MENTIONS).filter(is_missing) {
            let name = repository.name_of(&resolver.expected(&mention.path));
            if repository.is_outside_cone(name.as_deref(), &mention.path)? {
                self.paths_outside_cone.insert(mention.path.clone());
            } else {
                missing.push(mention);
            }
        }
        let mut possible =
            if is_on(&paths::MISSING_PATH, file) { file.checkpoint.possible_paths() } else { Vec::new() };
        possible.truncate(MAX_MENTIONS);
        possible.retain(|mention| !resolver.expected(&mention.path).exists());
        let names = if is_on(&claims::VANISHED_NAME, file) { file.checkpoint.code_names() } else { Vec::new() };
        if missing.is_empty() && possible.is_empty() && names.is_empty() {
            return Ok(());
        }
        let (baseline, Some(subject)) = evidence.baseline(workspace, file, now) else { return Ok(()) };
        let files = subject.files_since()?;
        let names: HashSet<CodeName> = names.into_iter().map(|(_, name)| name).collect();
        self.vanished_names.extend(subject.vanished_names(&Vec::from_iter(names), &files)?);

        for mention in possible.iter().filter(|_| baseline.unknown.is_none()) {
            let name = repository.name_of(&resolver.expected(&mention.path));
            if name.as_ref().is_some_and(|name| files.had_folder(name)) {
                self.gone_paths.insert(mention.path.clone());
            } else if files.find_gone(name.as_deref(), &mention.path).is_some() && is_missing(&mention) {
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

fn unknown_commits(workspace: &Workspace, repository: &Repository, file: &File) -> Answer<HashSet<String>> {
    if !is_on(&claims::UNKNOWN_COMMIT, file) {
        return Ok(HashSet::new());
    }
    let mut claims = file.checkpoint.commit_claims();
    // A folder of handoffs that git ignores may be shared between repositories, whose tools fill in this field.
    if let Some(field) = file.checkpoint.field_of(FieldKind::Commit)
        && workspace.ignored_part(&file.root, file.path()).is_some()
    {
        claims.retain(|claim| !field.span.contains(claim.start));
    }
    let hashes: Vec<String> = claims.into_iter().map(|span| file.checkpoint.raw(span).to_owned()).collect();
    if hashes.is_empty() || !repository.has_all_commits()? {
        return Ok(HashSet::new());
    }
    Ok(repository.git.unknown_hashes(&hashes)?.into_iter().collect())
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
