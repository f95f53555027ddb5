//! The text that a save writes, as the format's declaration says.

use std::sync::Arc;

use super::{Writing, compose, update};
use crate::checkpoint::{Checkpoint, Schema, Stamp, is_absolute};
use crate::formats::{Format, Role, Storage, fill_in};
use crate::handoff::Project;
use crate::handoff::content::Parts;
use crate::syntax::Parser;
use crate::text::{Edit, Encoding, printable, shorten};
use crate::workspace::{Error, File, History, Location, Resolution, Resolver, Result};

/// Makes the text of one save, from the moment that its file is known.
pub struct Drafter<'a> {
    pub project: &'a Project<'a>,
    pub writing: &'a Writing,
    pub format: &'a Arc<Format>,
    pub storage: &'a Storage,
    pub location: &'a Location,
    pub slug: String,
    pub status: String,
    pub stamp: &'a Stamp,
    pub warnings: Vec<String>,
}

impl Drafter<'_> {
    /// The checkpoint to update, unless the save starts blank.
    pub fn existing(&mut self) -> Result<(Option<Checkpoint>, Encoding)> {
        let (workspace, path) = (self.project.workspace, &self.location.path);
        if !path.exists() {
            return Ok(Default::default());
        }
        let (text, encoding) = match workspace.read(self.location) {
            Err(Error::NotText(..) | Error::TooLarge(_)) if self.writing.replaces_unknown => {
                return Ok(Default::default());
            }
            Err(Error::NotText(..)) if self.format.has_old_schema => {
                return Err(Error::WouldReplaceUnknown(path.clone()));
            }
            read => read?,
        };
        let checkpoint = Checkpoint::read(text, self.format);
        match checkpoint.schema {
            Schema::Current if !workspace.is_discarded(path, &checkpoint.text) => {
                return Ok((Some(checkpoint), encoding));
            }
            Schema::Unknown if !self.writing.replaces_unknown => return Err(Error::WouldReplaceUnknown(path.clone())),
            Schema::Old => {
                self.warnings
                    .push("the file was in the old schema and was replaced; its text is in the backup".to_owned());
            }
            _ => {}
        }
        Ok(Default::default())
    }

    /// A new file is an update of a blank one.
    pub fn compose(&mut self, existing: Option<Checkpoint>, history: Option<&History>, mut parts: Parts) -> Checkpoint {
        let format = self.format;
        self.warnings.extend(parts.place_opening(format, existing.is_none()));
        let previous = history.and_then(|history| self.newest_readable(history));
        if let Some(history) = history
            && self.storage.lists_changed_files
            && parts.of_role(format, Role::Files).is_none()
        {
            parts.add_role(format, Role::Files, self.project.changed_files(previous.as_ref(), &history.folder), false);
        }
        let start = match existing {
            Some(existing) => {
                self.warnings.extend(update::headings_replaced(&existing, &parts));
                self.retitled(existing, &parts)
            }
            None => self.blank(&parts, history),
        };
        // These were read before the file was named, and are in it by now.
        let is_absorbed = |name: &str| {
            let mut fields = self.storage.fields.iter();
            fields.any(|(own, value)| *own == name && ["{agent}", "{topic}", "{status}"].contains(value))
        };
        let start = update::with_given_fields(start, parts.fields.iter().filter(|field| !is_absorbed(&field.name)));
        let mut checkpoint = update::with_parts(compose::dated(start, self.stamp), &parts);
        if let Some(previous) = &previous {
            checkpoint = compose::with_carried_debt(checkpoint, previous);
        }
        if format.needs_absolute_paths {
            checkpoint = self.with_absolute_paths(checkpoint, &parts);
        }
        if format.section_for(Role::Servers).is_some() {
            checkpoint = self.project.with_running_servers(checkpoint, &mut self.warnings);
        }
        checkpoint
    }

    fn title(&self, parts: &Parts) -> String {
        let prefix = self.storage.title.trim_start_matches(['#', ' ']).trim_end_matches("{title}").trim_end();
        let own = parts.title.as_deref().map(|title| title.strip_prefix(prefix).unwrap_or(title).trim());
        // From the slug, which holds nothing that could be markup or a placeholder.
        printable(&shorten(own.unwrap_or(&self.slug.replace('-', " ")), 100))
    }

    fn retitled(&self, existing: Checkpoint, parts: &Parts) -> Checkpoint {
        match existing.title() {
            Some(old) if parts.title.is_some() && self.storage.title.contains("{title}") => {
                let new = fill_in(self.storage.title.trim_start_matches(['#', ' ']), &[("title", &self.title(parts))]);
                existing.edited(&[Edit::replace(old, new)])
            }
            _ => existing,
        }
    }

    fn blank(&self, parts: &Parts, history: Option<&History>) -> Checkpoint {
        let name = self.location.name(self.format);
        let agent = self.writing.agent.as_deref().or(parts.field("agent")).filter(|agent| !agent.trim().is_empty());
        let values = [
            ("title", &*self.title(parts)),
            ("date", &self.project.now.format("%Y-%m-%d").to_string()),
            ("topic", &self.slug),
            ("agent", agent.unwrap_or("unknown")),
            ("status", &self.status),
            ("previous", history.and_then(History::newest).map_or("none", |newest| &newest.name)),
            ("file", self.location.file_name()),
            ("stem", &name.stem),
            ("slug", &name.slug),
        ];
        let blank = compose::blank(self.format, &fill_in(self.storage.title, &values), self.writing.is_draft);
        compose::with_fields(blank, self.storage.fields.iter().map(|(name, value)| (*name, fill_in(value, &values))))
    }

    /// Debt must not vanish because one file of a series is damaged.
    fn newest_readable(&mut self, history: &History) -> Option<Checkpoint> {
        for member in history.members.iter().rev() {
            let path = history.folder.join(&member.name);
            let error = match self.project.workspace.read_within(&history.bound, &path) {
                Ok((text, _)) => {
                    let checkpoint = Checkpoint::read(text, self.format);
                    if checkpoint.sections.iter().any(|section| section.spec.is_some()) {
                        return Some(checkpoint);
                    }
                    Error::file("read", &path, "it has none of a checkpoint's sections")
                }
                Err(error) => error,
            };
            self.warnings.push(format!("{error}; debt is carried from the checkpoint before it"));
        }
        None
    }

    /// In the sections given: a leading path becomes absolute, and a plan's id gains its path.
    fn with_absolute_paths(&self, checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
        let workspace = self.project.workspace;
        let Some(file) = workspace.parse(self.location, checkpoint.text.clone(), &mut Parser::default()) else {
            return checkpoint;
        };
        let file = File { root: self.project.root.clone(), knows_project: true, ..file };
        let is_given = |role: Option<Role>| {
            role.is_some_and(|role| {
                matches!(role, Role::Files | Role::Plans) && parts.of_role(self.format, role).is_some()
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
}
