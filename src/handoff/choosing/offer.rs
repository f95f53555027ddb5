//! A checkpoint that could be resumed, and what speaks for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Schema, is_generic_title, placeholders};
use crate::evidence::Clues;
use crate::formats::{FieldKind, Format, Role};
use crate::handoff::moves::moved_to;
use crate::handoff::ownership::named_folders;
use crate::handoff::saving::Progress;
use crate::handoff::uses::TaskId;
use crate::handoff::{Listed, Project};
use crate::lexicon::Concept;
use crate::syntax::name_key;
use crate::workspace::slug::{self, of_topic};
use crate::workspace::{File, Location, project_identity, real_path, repository_of, task_folder};

/// Why a checkpoint is no live work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dormant {
    Draft,
    /// It has no goal, steps or progress under any name that we know.
    Unclear,
    Future,
    Finished,
    Archived,
    Discarded,
}

impl Dormant {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Draft => "an untouched draft",
            Self::Unclear => "in no shape that we know",
            Self::Future => "dated in the future",
            Self::Finished => "finished",
            Self::Archived => "archived",
            Self::Discarded => "discarded",
        }
    }
}

/// Where it was written, the nearest to here first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    ThisBranch,
    Unsaid,
    OtherBranch,
    OtherWorktree,
    /// The repository that has this one as a submodule.
    Superproject,
}

/// The folder that it is about, as seen from the current one, the nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// So many folders up; none for the current one.
    Around(usize),
    Below,
    Beside,
}

pub struct Offer {
    pub location: Location,
    pub format: Arc<Format>,
    pub schema: Schema,
    pub listed: Listed,
    pub clues: Clues,
    pub dormant: Option<Dormant>,
    pub origin: Origin,
    /// `None` for one that is kept outside the project.
    pub distance: Option<Distance>,
    pub is_pointed_to: bool,
    /// False for another project's briefing.
    pub is_own: bool,
    /// The calling session has resumed or saved it last.
    pub is_sessions_own: bool,
    /// It has been pulled, and no other task has been written since.
    pub is_just_pulled: bool,
    pub task: TaskId,
    pub moved_to: Option<TaskId>,
    /// The first paragraph of its goal, as written.
    pub goal: Option<String>,
}

/// The name of a file's task, as a slug: what its stamp records, or else what its name tells.
pub fn topic_of(project: &Project, file: &File) -> Option<String> {
    // Other work has been written over a task that was closed.
    let is_over = file.checkpoint.is_written_in_since_closing() && file.checkpoint.leftover_stamp().is_some();
    let recorded = file.checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic).filter(|_| !is_over);
    let is_named_by_topic = file.format().storage.as_ref().is_some_and(|storage| storage.name.contains("{topic}"));
    let named = match project.workspace.history_of(file) {
        Some(history) => Some(history.topic(file.location.file_name())),
        None => is_named_by_topic.then(|| file.name.slug.clone()),
    };
    recorded.or(named).map(|topic| of_topic(&topic)).filter(|topic| !topic.is_empty())
}

/// Its topic, or else the first words of its goal: a file with a fixed name holds one task after another.
pub fn task_name(project: &Project, file: &File) -> Option<String> {
    let by_goal = || slug::slug(None, Some(&goal_of(&file.checkpoint)?), None).ok();
    topic_of(project, file).or_else(by_goal)
}

/// `None` for a draft's placeholder, and for a title that says nothing about the work.
pub fn goal_of(checkpoint: &Checkpoint) -> Option<String> {
    let (first_line, span) = checkpoint.goal()?;
    if placeholders::is_only_placeholder(checkpoint, span)
        || (checkpoint.title() == Some(span) && is_generic_title(&first_line))
    {
        return None;
    }
    let section = checkpoint.section_at(span.start).filter(|section| section.role == Some(Role::Goal));
    Some(section.map_or(first_line, |section| checkpoint.shown(section.body.from(span.start)).to_owned()))
}

fn is_draft(checkpoint: &Checkpoint) -> bool {
    // A file in someone's own words has no section that we could find empty.
    let has_goal = goal_of(checkpoint).is_some()
        || (checkpoint.format.is_free_form && !checkpoint.statements_in(checkpoint.own_text()).is_empty());
    let is_titled_template = checkpoint.format.is_lenient
        && !placeholders::find(checkpoint).is_empty()
        && [Role::Goal, Role::State, Role::Done].into_iter().all(|role| checkpoint.entries(role).is_empty());
    (!has_goal || is_titled_template)
        && checkpoint.next_steps().is_empty()
        && checkpoint.entries(Role::State).is_empty()
}

fn is_finished(checkpoint: &Checkpoint) -> bool {
    let status = checkpoint.value_of(FieldKind::Status(&[])).unwrap_or_default();
    let steps = checkpoint.entries(Role::Next);
    let has_prose = || {
        checkpoint
            .sections_of(Role::Next)
            .iter()
            .flat_map(|section| checkpoint.blocks(section))
            .skip_while(|block| !block.is_item)
            .any(|block| !block.is_item)
    };
    let has_ticked_all = !steps.is_empty()
        && !has_prose()
        && steps.iter().all(|step| step.is_resolved)
        && checkpoint.next_steps().is_empty();
    // That status is the one that `close` wrote.
    let status_counts = !checkpoint.format.status_is_of_the_document && !checkpoint.is_written_in_since_closing();
    has_ticked_all || (status_counts && Progress::of(&status) == Progress::Finished)
}

impl Project<'_> {
    pub(super) fn dormant(&self, file: &File, clues: &Clues) -> Option<Dormant> {
        let checkpoint = &file.checkpoint;
        if file.is_archived() {
            Some(Dormant::Archived)
        } else if checkpoint.format.is_personal && self.workspace.is_discarded(file) {
            Some(Dormant::Discarded)
        } else if clues.is_in_the_future(self.now) {
            Some(Dormant::Future)
        } else if is_finished(checkpoint) {
            Some(Dormant::Finished)
        } else if checkpoint.format.is_free_form && !checkpoint.is_about_work() {
            Some(Dormant::Unclear)
        } else if is_draft(checkpoint) {
            Some(Dormant::Draft)
        } else {
            None
        }
    }

    pub(super) fn offer(&self, file: File) -> Offer {
        let clues = Clues::of(&file);
        Offer {
            format: Arc::clone(file.format()),
            schema: file.checkpoint.schema,
            listed: Listed::of(&file),
            dormant: self.dormant(&file, &clues),
            origin: self.origin(&file),
            distance: if file.location.is_detached() || (file.root == self.root && !file.path().starts_with(&self.root))
            {
                None
            } else {
                Some(self.distance(&file))
            },
            is_pointed_to: false,
            is_own: file.knows_project,
            is_sessions_own: false,
            is_just_pulled: false,
            task: TaskId::of(self, &file),
            moved_to: moved_to(&file),
            goal: goal_of(&file.checkpoint),
            clues,
            location: file.location,
        }
    }

    pub(super) fn origin(&self, file: &File) -> Origin {
        let Some(repository) = self.repository() else { return Origin::Unsaid };
        let branches =
            repository.branch_of(file).and_then(|then| Some((then, repository.head().ok()?.branch.clone()?)));
        let is_other = |worktree: PathBuf| real_path(&worktree).ok() != real_path(repository.root()).ok();
        let is_on_another_shelf = || {
            let folder = file.folder();
            file.location.is_set_aside()
                && folder.parent() != Some(&file.root)
                && task_folder(&file.root).as_deref() != Some(folder)
        };
        match branches {
            Some((then, now)) if then == now => Origin::ThisBranch,
            _ if self.worktree_of(file).is_some_and(is_other) || is_on_another_shelf() => Origin::OtherWorktree,
            Some(_) => Origin::OtherBranch,
            None => Origin::Unsaid,
        }
    }

    /// Where a briefing was written: as its stamp says, or else its paths.
    fn worktree_of(&self, file: &File) -> Option<PathBuf> {
        if !file.location.is_detached() {
            return None;
        }
        if let Some(worktree) = file.stamp().and_then(|stamp| stamp.worktree) {
            return Some(worktree.into());
        }
        let named: Vec<PathBuf> = named_folders(file).iter().filter_map(|path| repository_of(path)).collect();
        if named.is_empty() {
            return None;
        }
        let (keys, here) = (self.workspace.project_keys(&self.root), repository_of(&self.root));
        named
            .into_iter()
            .filter(|worktree| project_identity(worktree) == keys.identity)
            .max_by_key(|worktree| Some(worktree) == here.as_ref())
    }

    /// `apps/a/docs/HANDOFF.md` is about `apps/a`.
    fn distance(&self, file: &File) -> Distance {
        let location = &file.location;
        let docs = location.config().docs();
        let is_store = |name: &str| {
            name.starts_with('.') || docs.first() == Some(&name) || Concept::StoreFolder.has(&name_key(name))
        };
        let mut subject = location.fixed_root().unwrap_or(location.bound()).to_owned();
        if location.fixed_root().is_none()
            && let Some(Ok(folders)) = location.path.parent().map(|folder| folder.strip_prefix(location.bound()))
        {
            subject.extend(folders.iter().take_while(|name| !is_store(&name.to_string_lossy())));
        }
        let distance = self.distance_to(&subject);
        // Whatever a team calls the folder that `save` writes to, the files in it are about the whole project.
        let is_where_saves_go = file.format().storage.as_ref().is_some_and(|storage| {
            file.folder() == storage.folder.iter().fold(self.root.clone(), |folder, name| folder.join(name))
        });
        if is_where_saves_go { distance.min(self.distance_to(&self.root)) } else { distance }
    }

    fn distance_to(&self, subject: &Path) -> Distance {
        match self.folder.strip_prefix(subject) {
            Ok(below) => Distance::Around(below.iter().count()),
            Err(_) if subject.starts_with(&self.folder) => Distance::Below,
            Err(_) => Distance::Beside,
        }
    }
}
