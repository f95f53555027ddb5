//! The text that a save writes, in the manner of each convention.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::code_span;
use super::parts::Parts;
use super::{Project, SaveRequest, compose, update};
use crate::checkpoint::{Checkpoint, Schema, Stamp, is_absolute};
use crate::formats::{Convention, Format, Role};
use crate::syntax::{Parser, escape};
use crate::text::{Edit, Encoding, count, printable, shorten};
use crate::workspace::git::Git;
use crate::workspace::{Error, File, History, Location, Resolution, Resolver, Result, relative};

const MAX_LISTED_CHANGES: usize = 50;

/// Makes the text of one save, from the moment that its file is known.
pub struct Drafter<'a> {
    pub project: &'a Project<'a>,
    pub request: &'a SaveRequest,
    pub format: Arc<Format>,
    pub location: Location,
    pub slug: String,
    pub stamp: Stamp,
    pub remarks: Vec<String>,
}

impl Drafter<'_> {
    /// The checkpoint to update, unless the save starts blank.
    pub fn existing(&mut self) -> Result<(Option<Checkpoint>, Encoding)> {
        let (workspace, path) = (self.project.workspace, &self.location.path);
        if !path.exists() {
            return Ok(Default::default());
        }
        let unknown = || {
            Error::file(
                "replace",
                path,
                "it is not a session checkpoint, and may be another program's; pass --force to replace it, or run `checkpoint-lsp migrate --force` to keep its text",
            )
        };
        let (text, encoding) = match workspace.read(&self.location) {
            Err(Error::NotText(..) | Error::TooLarge(_)) if self.request.force => return Ok(Default::default()),
            Err(Error::NotText(..)) if self.format.is(Convention::Session) => return Err(unknown()),
            read => read?,
        };
        let checkpoint = Checkpoint::read(text, &self.format);
        match checkpoint.schema {
            Schema::Current if !workspace.is_discarded(path, &checkpoint.text) => {
                return Ok((Some(checkpoint), encoding));
            }
            Schema::Unknown if !self.request.force => return Err(unknown()),
            Schema::Old => self
                .remarks
                .push("the file was in the old schema and was replaced; its text is in the backup".to_owned()),
            _ => {}
        }
        Ok(Default::default())
    }

    fn title(&self, parts: &Parts) -> String {
        let own = parts.title.as_deref().map(|title| title.strip_prefix("Checkpoint:").unwrap_or(title).trim());
        // From the slug, which holds nothing that could be markup or a placeholder.
        printable(&shorten(own.unwrap_or(&self.slug.replace('-', " ")), 100))
    }

    pub fn updated(&mut self, existing: Option<Checkpoint>, parts: &Parts) -> Checkpoint {
        let format = &self.format;
        let start = existing.unwrap_or_else(|| {
            if !format.is(Convention::Context) {
                return compose::blank(format, format.title, self.request.draft);
            }
            let (title, today) = (self.title(parts), self.project.now.format("%Y-%m-%d").to_string());
            let blank = compose::blank(format, &format!("# Checkpoint: {title}"), self.request.draft);
            let name = self.location.name(format);
            compose::with_fields(
                blank,
                [
                    ("title", title),
                    ("slug", name.stem),
                    ("topic", name.slug),
                    ("created", today.clone()),
                    ("updated", today),
                    ("type", "checkpoint".to_owned()),
                ],
            )
        });
        let start = match start.title().filter(|_| format.is(Convention::Context) && parts.title.is_some()) {
            Some(old) => start.edited(&[Edit::replace(old, format!("Checkpoint: {}", self.title(parts)))]),
            None => start,
        };
        let start = update::with_given_fields(start, &parts.fields);
        let checkpoint = update::with_parts(self.project.dated(start, &self.stamp), parts);
        if !format.is(Convention::Briefing) {
            return checkpoint;
        }
        let checkpoint = self.with_absolute_paths(checkpoint, parts);
        self.project.with_running_servers(checkpoint, &mut self.remarks)
    }

    /// In the sections given: a leading path becomes absolute, and a plan's id gains its path.
    fn with_absolute_paths(&self, checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
        let workspace = self.project.workspace;
        let Some(file) = workspace.parse(&self.location, checkpoint.text.clone(), &mut Parser::default()) else {
            return checkpoint;
        };
        let file = File { root: self.project.root.clone(), knows_project: true, ..file };
        let is_given = |role: Option<Role>| {
            role.is_some_and(|role| {
                matches!(role, Role::Files | Role::Plans) && parts.of_role(&self.format, role).is_some()
            })
        };
        let resolver = Resolver::new(workspace, &file);
        let relative_paths = file
            .checkpoint
            .mentions()
            .paths
            .iter()
            .filter(|mention| mention.leads && is_given(mention.role) && !is_absolute(&mention.path));
        let paths = relative_paths.map(|mention| match resolver.resolve(mention) {
            Resolution::Found(path) if path.ends_with(mention.path.trim_start_matches("./")) => (mention.span, path),
            _ => (mention.span, resolver.expected(&mention.path)),
        });
        let is_whole_plan_ref = |span: &crate::text::Span| {
            is_given(Some(Role::Plans))
                && file.checkpoint.section_at(span.start).is_some_and(|section| {
                    section.role == Some(Role::Plans) && section.body.trim(&file.checkpoint.text) == *span
                })
        };
        let plans = workspace
            .named_plans(&file)
            .into_iter()
            .filter(|(span, _)| is_whole_plan_ref(span))
            .map(|(span, plan)| (span, plan.path));
        checkpoint.edited(
            &paths.chain(plans).map(|(span, path)| Edit::replace(span, path.display().to_string())).collect::<Vec<_>>(),
        )
    }

    /// The next file of a chain.
    pub fn successor(&mut self, history: &History, mut parts: Parts, status: String) -> Checkpoint {
        let (workspace, format) = (self.project.workspace, Arc::clone(&self.format));
        // Debt must not vanish because one file of the chain is damaged.
        let mut earlier =
            history.members.iter().rev().map(|member| history.folder.join(&member.name)).filter_map(|path| {
                let read =
                    workspace.read_within(&history.bound, &path).map(|(text, _)| Checkpoint::read(text, &format));
                let readable = read.and_then(|found| {
                    if found.sections.iter().any(|section| section.spec.is_some()) {
                        Ok(found)
                    } else {
                        Err(Error::file("read", &path, "it has none of a checkpoint's sections"))
                    }
                });
                readable
                    .map_err(|error| {
                        self.remarks.push(format!("{error}; debt is carried from the checkpoint before it"))
                    })
                    .ok()
            });
        let previous = earlier.next();
        if parts.of_role(&format, Role::Files).is_none() {
            let changed = self.changed_files(previous.as_ref(), &history.folder);
            parts.add_role(&format, Role::Files, if changed.is_empty() { "None".to_owned() } else { changed }, false);
        }
        let blank = compose::blank(&format, &format!("# Checkpoint: {}", self.title(&parts)), self.request.draft);

        let fields = [
            (
                "agent",
                self.request
                    .agent
                    .clone()
                    .or_else(|| parts.field("agent").map(str::to_owned))
                    .filter(|agent| !agent.trim().is_empty())
                    .unwrap_or_else(|| "unknown".to_owned()),
            ),
            ("feature", self.slug.clone()),
            ("status", status),
            ("checkpoint", self.location.file_name().to_owned()),
            ("previous", history.newest().map_or_else(|| "none".to_owned(), |newest| newest.name.clone())),
        ];
        let others = parts.fields.iter().filter(|field| !["agent", "feature", "status"].contains(&field.name.as_str()));
        let head = compose::with_fields(self.project.dated(blank, &self.stamp), fields);
        let checkpoint = update::with_parts(update::with_given_fields(head, others), &parts);
        match &previous {
            Some(previous) => compose::with_carried_debt(checkpoint, previous),
            None => checkpoint,
        }
    }

    /// What git has seen change since the previous checkpoint, committed or not.
    fn changed_files(&self, previous: Option<&Checkpoint>, history: &Path) -> String {
        let Some(git) = Git::at(&self.project.root) else { return String::new() };
        let mut changes: Vec<(PathBuf, Option<&str>)> =
            git.changes().into_iter().map(|change| (change.path, change.remark)).collect();
        let committed =
            previous.and_then(Checkpoint::stamp).and_then(|stamp| git.differing_since(stamp.commit.as_deref(), None));
        changes.extend(
            committed
                .into_iter()
                .flatten()
                .map(|path| (path.symlink_metadata().is_err().then_some("deleted"), path))
                .map(|(remark, path)| (path, remark)),
        );
        changes.sort_by(|a, b| a.0.cmp(&b.0));
        changes.dedup_by(|a, b| a.0 == b.0);
        let listed = changes.iter().filter(|(path, _)| !path.starts_with(history)).filter_map(|(path, remark)| {
            let remark = remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
            Some(escape::item("-", &(code_span(&printable(&relative(&self.project.root, path)?)) + &remark)))
        });
        let mut items: Vec<String> = listed.collect();
        if let Some(more) = items.len().checked_sub(MAX_LISTED_CHANGES).filter(|&more| more > 0) {
            items.truncate(MAX_LISTED_CHANGES);
            items.push(format!("- and {}", count(more, "more file")));
        }
        items.join("\n")
    }
}
