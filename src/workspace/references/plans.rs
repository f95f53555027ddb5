//! The project's plans: their ids, titles, status and progress.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::checkpoint::debt::Statements;
use crate::checkpoint::{Checkpoint, plan_number};
use crate::formats::{self, Role};
use crate::lexicon::Concept;
use crate::syntax::name_key;
use crate::text::{LineIndex, Span, printable, shorten};
use crate::workspace::memo::Sources;
use crate::workspace::{File, Resolution, Resolver, Workspace, disk};

const FOLDERS: &[&str] = &[".claude/plans", ".cursor/plans", ".ai/plans", "docs/plans", "plans"];
const MAX_PLANS: usize = 5000;
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub id: String,
    /// For an id of the form `plan-N`.
    pub number: Option<u64>,
    pub path: PathBuf,
    /// The folder that it must not lead out of.
    bound: PathBuf,
}

impl Plan {
    fn at(path: PathBuf, bound: &Path) -> Option<Self> {
        let stem = crate::workspace::file_name(&path).strip_suffix(".md")?;
        let number = plan_number(stem);
        Some(Self {
            id: number.map_or_else(|| stem.to_owned(), |number| format!("plan-{number:03}")),
            number,
            bound: bound.to_owned(),
            path,
        })
    }
}

#[derive(Default)]
pub struct Plans {
    pub all: Vec<Plan>,
    pub folders: Vec<PathBuf>,
    by_number: HashMap<u64, usize>,
    by_id: HashMap<String, usize>,
}

impl Plans {
    pub fn numbered(&self, number: u64) -> Option<&Plan> {
        self.all.get(*self.by_number.get(&number)?)
    }

    fn add_folder(&mut self, folder: &Path, bound: &Path, depth: usize, sources: &mut Sources) {
        self.folders.push(folder.to_owned());
        for (name, kind) in disk::list(folder) {
            let path = folder.join(&name);
            if self.all.len() + self.folders.len() >= MAX_PLANS {
                return;
            } else if kind.is_dir() && depth < MAX_DEPTH && sources.note(&path) {
                self.add_folder(&path, bound, depth + 1, sources);
            } else if !formats::is_skipped_name(&name)
                && let Some(plan) = Plan::at(path, bound)
            {
                plan.number.into_iter().for_each(|number| _ = self.by_number.entry(number).or_insert(self.all.len()));
                self.by_id.entry(plan.id.clone()).or_insert(self.all.len());
                self.all.push(plan);
            }
        }
    }
}

pub struct Step {
    pub text: String,
    pub is_ticked: bool,
    /// Counted from zero.
    pub line: usize,
}

#[derive(Default)]
pub struct PlanDetails {
    pub title: Option<String>,
    pub status: Option<String>,
    pub steps: Vec<Step>,
    statements: OnceLock<Statements>,
}

impl PlanDetails {
    fn read(plan: &Checkpoint) -> Self {
        let short = |span: Span| printable(&shorten(plan.shown(span).trim_matches(['"', '\'']), 200));
        let field = |key| {
            plan.document
                .front_matter
                .as_ref()?
                .fields
                .iter()
                .find(|field| field.key == key && !field.value.is_empty())
                .map(|field| short(field.span))
        };
        let lines = LineIndex::new(&plan.text);
        let steps = plan.document.items.iter().filter_map(|item| {
            Some(Step {
                is_ticked: item.checked?,
                text: plan.item_entry(item).text,
                line: lines.line_of(item.span.start),
            })
        });
        let title = field("title").or_else(|| plan.document.headings.first().map(|heading| short(heading.title)));
        Self { title, status: field("status"), steps: steps.collect(), statements: OnceLock::new() }
    }

    pub fn is_finished(&self) -> bool {
        let status = self.status.as_deref().and_then(|status| status.split(" #").next()).map(name_key);
        status.is_some_and(|status| Concept::FinishedStatus.has(&status))
    }

    /// "3/5", if it has checkboxes.
    pub fn progress(&self) -> Option<String> {
        (!self.steps.is_empty())
            .then(|| format!("{}/{}", self.steps.iter().filter(|step| step.is_ticked).count(), self.steps.len()))
    }

    /// Title, status and progress, as far as it has them.
    pub fn summary(&self) -> String {
        [self.title.clone(), self.status.clone(), self.progress()].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub fn next_step(&self) -> Option<&Step> {
        self.steps.iter().find(|step| !step.is_ticked)
    }

    /// The steps, in their order, ready to be searched by meaning.
    pub fn statements(&self) -> &Statements {
        self.statements
            .get_or_init(|| Statements::new(self.steps.iter().map(|step| crate::checkpoint::step_title(&step.text))))
    }
}

impl Workspace {
    pub fn plans(&self, file: &File) -> Arc<Plans> {
        let root = &file.root;
        let config = &self.folder_info(root).config;
        let mut configured: Vec<PathBuf> = file.location.config().plan_dirs().chain(config.plan_dirs()).collect();
        configured.dedup();
        self.plan_lists.get((root.clone(), configured.clone()), self.is_frozen, |sources| {
            let mut plans = Plans::default();
            for folder in Self::default_plan_folders(root).chain(configured) {
                let project = file.location.bound();
                // Only the user's own configuration can name a folder outside the project.
                let bound =
                    [root.as_path(), project].into_iter().find(|bound| folder.starts_with(bound)).unwrap_or(&folder);
                if sources.note(&folder) && !plans.folders.contains(&folder) && self.confine(bound, &folder).is_ok() {
                    plans.add_folder(&folder, bound, 0, sources);
                }
            }
            plans
        })
    }

    pub(in crate::workspace) fn default_plan_folders(root: &Path) -> impl Iterator<Item = PathBuf> {
        FOLDERS.iter().map(move |folder| root.join(folder))
    }

    pub fn plan_details(&self, plan: &Plan) -> Arc<PlanDetails> {
        self.plan_details.get(plan.path.clone(), self.is_frozen, |sources| {
            sources.note(&plan.path);
            let text = self.read_within(&plan.bound, &plan.path).map(|(text, _)| text);
            text.map(|text| PlanDetails::read(&Checkpoint::read(text, &formats::free_form()))).unwrap_or_default()
        })
    }

    /// The plans that a file names by id, name or path, and where.
    pub fn named_plans(&self, file: &File) -> Vec<(Span, Plan)> {
        let checkpoint = &file.checkpoint;
        let (mentions, sections) = (checkpoint.mentions(), checkpoint.sections_of(Role::Plans));
        let paths = || {
            mentions.paths.iter().filter(|mention| {
                mention.path.ends_with(".md") && (mention.role == Some(Role::Plans) || mention.path.contains("plan"))
            })
        };
        if mentions.plans.is_empty() && sections.is_empty() && paths().next().is_none() {
            return Vec::new();
        }
        let plans = self.plans(file);
        let mut named: Vec<(Span, Plan)> = Vec::new();
        if file.knows_project {
            named.extend(mentions.plans.iter().filter_map(|id| Some((id.span, plans.numbered(id.number)?.clone()))));
        }
        let resolver = Resolver::new(self, file);
        for mention in paths().take(MAX_PLANS) {
            let Resolution::Found(path) = resolver.resolve(mention) else { continue };
            let mut plan = plans.all.iter().find(|plan| plan.path == path).cloned();
            if plan.is_none() && mention.role == Some(Role::Plans) && mention.leads {
                plan = self.plan_at(file, path);
            }
            named.extend(plan.map(|plan| (mention.span, plan)));
        }
        for line in sections
            .iter()
            .flat_map(|section| checkpoint.document.lines_in(section.body))
            .filter(|line| line.is_prose() && file.knows_project)
        {
            let words = checkpoint
                .raw(line.content)
                .split(|c: char| c.is_whitespace() || "`*,;:()[]".contains(c))
                .filter(|word| !word.is_empty());
            // A plan called `export` is named by that word only where the word stands for the item.
            for (position, word) in words.enumerate().filter(|(_, word)| plan_number(word).is_none()) {
                let span = Span::locate(&checkpoint.text, word);
                let is_name = word.contains(['-', '_'])
                    || checkpoint.document.inline_at(span.start).is_some()
                    || (position == 0 && line.item.is_some());
                if is_name && let Some(plan) = plans.by_id.get(word).and_then(|&index| plans.all.get(index)) {
                    named.push((span, plan.clone()));
                }
            }
        }
        named.sort_by_key(|(span, _)| *span);
        named
    }

    /// A plan outside the plan folders, which a plans section names by its path.
    fn plan_at(&self, file: &File, path: PathBuf) -> Option<Plan> {
        // A briefing under `$HANDOFFS` is the user's own, and may name a plan anywhere.
        let is_users_own = self.environment.is_in_handoffs(file.path());
        let bound = if is_users_own { path.parent()?.to_owned() } else { file.root.clone() };
        self.confine(&bound, &path).ok().and_then(|()| Plan::at(path, &bound))
    }
}
