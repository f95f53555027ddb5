//! The text that a save writes, as the format's declaration says.

use std::sync::Arc;

use super::status::{self, Progress};
use super::target::{Target, changes_goal};
use super::{Writing, absolute_paths, adding, compose, nesting, open_steps, steering, update};
use crate::checkpoint::{Checkpoint, Schema, Stamp, Style};
use crate::formats::{FieldKind, Format, Role, Storage, fill_in};
use crate::handoff::Project;
use crate::handoff::content::Parts;
use crate::syntax::date::rfc3339;
use crate::syntax::name_key;
use crate::text::{Edit, Encoding, printable, shorten};
use crate::workspace::{Error, History, Location, Result, project_name};

/// Makes the text of one save, from the moment that its file is known.
pub struct Drafter<'a> {
    pub project: &'a Project<'a>,
    pub writing: &'a Writing,
    pub format: &'a Arc<Format>,
    pub storage: &'a Storage,
    pub location: &'a Location,
    pub target: &'a Target,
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
        if self.writing.is_copy {
            return if self.writing.replaces_unknown {
                Ok(Default::default())
            } else {
                Err(Error::WouldReplace(path.clone()))
            };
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
            Schema::Old if self.writing.adds => return Err(Error::OldSchema(path.clone())),
            Schema::Old => self
                .warnings
                .push("the file was in the old schema and was replaced; its text is in the backup".to_owned()),
            _ => {}
        }
        Ok(Default::default())
    }

    /// A new file is an update of a blank one, or of the one that it continues.
    pub fn compose(
        &mut self,
        mut existing: Option<Checkpoint>,
        history: Option<&History>,
        mut parts: Parts,
    ) -> Result<Checkpoint> {
        let format = self.format;
        let is_reused = !self.storage.name.contains("{topic}");
        if is_reused && existing.take_if(|old| old.closing_comment().is_some() && changes_goal(old, &parts)).is_some() {
            self.warnings
                .push("the checkpoint was closed, so this one starts blank; its text is in the backup".to_owned());
        }
        let is_new_file = existing.is_none();
        // A secret that was written down once is not spread to a second file.
        let inherited = self.target.predecessor.as_ref().map(|file| Checkpoint::read(file.checkpoint.masked(), format));
        let earlier = existing.or(inherited);
        self.warnings.extend(parts.place_opening(format, earlier.is_none()));
        if self.storage.nests_extras {
            nesting::split_goal(&mut parts, format);
        }
        let previous = if format.is_chain() { history.and_then(|history| self.newest_readable(history)) } else { None };
        if let Some(history) = history
            && self.storage.lists_changed_files
            && !self.writing.is_copy
            && parts.of_role(format, Role::Files).is_none()
        {
            parts.add_role(
                format,
                Role::Files,
                self.project.changed_files(previous.as_ref(), &history.folder, earlier.is_some()),
                false,
            );
        }

        let keeps_steps = self.target.adds || (self.writing.keeps_steps && earlier.is_some());
        let puts_before_kept_steps = keeps_steps && !self.writing.first.is_empty();
        let added_steps = (puts_before_kept_steps && !self.target.adds).then(|| parts.take_role(format, Role::Next));
        let values = self.values(&parts, history, earlier.as_ref())?;
        let values: Vec<(&str, &str)> = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let start = match earlier {
            Some(earlier) => {
                if !self.target.adds {
                    self.warnings.extend(update::headings_replaced(&earlier, &parts));
                }
                self.warnings.extend(inheritance(&earlier, &parts, self.target.adds));
                self.retitled(earlier.reopened(), &parts)
            }
            None => compose::blank(format, &values, self.writing.is_draft),
        };
        let start = compose::dated(self.with_own_fields(start, &values, &parts, is_new_file), self.stamp);
        let others = parts.fields.iter().filter(|field| !self.is_absorbed(&field.name));
        let start = update::with_given_fields(start, others);

        let new_sections = nesting::new_section_names(&start, &parts);
        let mut checkpoint = if self.target.adds {
            adding::with_added(start, &parts, &mut self.warnings)
        } else {
            update::with_parts(start, &parts)
        };
        if let Some(steps) = &added_steps {
            checkpoint = adding::with_added(checkpoint, steps, &mut self.warnings);
        }
        if let Some(previous) = &previous {
            checkpoint = compose::with_carried_debt(checkpoint, previous);
        }
        if let Some(name) = self.storage.repeats_first_step
            && puts_before_kept_steps
        {
            checkpoint = steering::with_repeated_step_listed(checkpoint, name);
        }
        for step in self.writing.first.iter().rev() {
            checkpoint = steering::with_step_first(checkpoint, step);
        }
        if let Some(name) = self.storage.repeats_first_step {
            let is_outdated =
                !self.writing.first.is_empty() || (!self.target.adds && parts.of_role(format, Role::Next).is_some());
            checkpoint = compose::with_first_step(checkpoint, name, is_outdated);
        }
        if self.writing.keeps_steps && !self.target.adds {
            self.warnings.extend(open_steps::done_but_open(&checkpoint, &parts));
        }
        if self.writing.keeps_steps && self.target.predecessor.is_none() && !self.target.path.exists() {
            self.warnings.extend(self.project.steps_left_behind(&checkpoint, self.writing, &parts));
        }
        if self.storage.nests_extras {
            checkpoint = nesting::nested(checkpoint, &new_sections);
        }
        if format.needs_absolute_paths {
            checkpoint = absolute_paths::made_absolute(self.project, self.location, checkpoint, &parts);
        }
        if format.section_for(Role::Servers).is_some() && !self.writing.is_copy {
            checkpoint = self.project.with_running_servers(checkpoint, &mut self.warnings);
        }
        Ok(if self.writing.is_closed { checkpoint.closed(self.project.now) } else { checkpoint })
    }

    /// Whether a field of the caller's Markdown is one that the format has a slot for.
    fn is_absorbed(&self, name: &str) -> bool {
        let key = name_key(name);
        let slot = if key == "feature" { "{topic}".to_owned() } else { format!("{{{key}}}") };
        ["feature", "agent", "status", "duration"].contains(&key.as_str())
            && self.storage.fields.iter().any(|(_, value)| *value == slot)
    }

    /// What the caller gave for a slot such as `agent`.
    fn given<'a>(&'a self, slot: &str, parts: &'a Parts) -> Option<&'a str> {
        let option = match slot {
            "agent" => &self.writing.agent,
            "status" => &self.writing.status,
            "duration" => &self.writing.duration,
            _ => return None,
        };
        option.as_deref().or(parts.field(slot)).filter(|value| !value.trim().is_empty())
    }

    /// A new file gets all of the format's fields, and an old one those that the caller gave.
    fn with_own_fields(
        &self,
        checkpoint: Checkpoint,
        values: &[(&str, &str)],
        parts: &Parts,
        is_new_file: bool,
    ) -> Checkpoint {
        let is_reopened = |pattern: &str| {
            pattern == "{status}"
                && checkpoint
                    .value_of(FieldKind::Status(&[]))
                    .is_some_and(|old| Progress::of(&old) == Progress::Finished)
        };
        let mut fields = Vec::new();
        for (name, pattern) in &self.storage.fields {
            let value = fill_in(pattern, values);
            let is_given = self.given(pattern.trim_matches(['{', '}']), parts).is_some();
            let is_inherited = self.target.predecessor.is_some()
                && !pattern.contains('{')
                && checkpoint.field_by_key(&name_key(name)).is_some();
            if (is_new_file || is_given || is_reopened(pattern))
                && !is_inherited
                && (pattern.is_empty() || !value.is_empty())
            {
                fields.push((name.as_str(), value));
            }
        }
        compose::with_fields(checkpoint, fields)
    }

    /// For the slots of the format's declaration.
    fn values(
        &self,
        parts: &Parts,
        history: Option<&History>,
        earlier: Option<&Checkpoint>,
    ) -> Result<Vec<(&'static str, String)>> {
        let (name, time, format) = (self.location.name(self.format), self.stamp.time, self.format);
        let earlier_value = |kind| earlier.and_then(|earlier| earlier.value_of(kind));
        let status = match self.given("status", parts) {
            Some(given) => status::spelt_for(format, given)?,
            None => {
                let is_still_blocked = earlier_value(FieldKind::Status(&[]))
                    .is_some_and(|status| Progress::of(&status) == Progress::Blocked);
                let progress = if is_still_blocked { Progress::Blocked } else { Progress::Underway };
                progress.word_in(format).unwrap_or_default().to_owned()
            }
        };
        let unknown = if format.is_free_form { "" } else { "unknown" };
        let agent = self.given("agent", parts).map(str::to_owned).or_else(|| earlier_value(FieldKind::Agent));
        let previous = history.and_then(History::newest).map(|newest| newest.name.clone());
        let repository = self.project.repository();
        let whole_commit = self.stamp.commit.as_ref().and_then(|commit| repository?.find_commit(commit).ok()?);
        Ok(vec![
            ("title", self.title(parts)),
            ("date", time.format("%Y-%m-%d").to_string()),
            ("clock", time.format("%H:%M:%S").to_string()),
            ("time", rfc3339(time)),
            ("topic", self.target.slug.clone()),
            ("agent", agent.unwrap_or_else(|| unknown.to_owned())),
            ("status", status),
            ("duration", self.given("duration", parts).unwrap_or_default().to_owned()),
            ("branch", self.stamp.branch.clone().unwrap_or_else(|| unknown.to_owned())),
            ("commit", whole_commit.unwrap_or_else(|| unknown.to_owned())),
            ("project", project_name(&self.project.root)),
            ("root", self.project.root.display().to_string()),
            ("link", previous.as_ref().map_or_else(|| "None".to_owned(), |name| format!("[{name}](./{name})"))),
            ("previous", previous.unwrap_or_else(|| "none".to_owned())),
            ("file", self.location.file_name().to_owned()),
            ("stem", name.stem),
            ("slug", name.slug),
        ])
    }

    fn title(&self, parts: &Parts) -> String {
        let prefix = self.storage.title.trim_start_matches(['#', ' ']).trim_end_matches("{title}").trim_end();
        let own = parts.title.as_deref().map(|title| title.strip_prefix(prefix).unwrap_or(title).trim());
        // From the slug, which holds nothing that could be markup or a placeholder.
        printable(&shorten(own.unwrap_or(&self.target.slug.replace('-', " ")), 100))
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
}

/// With a new goal, what stays in the file may be about the old one.
fn inheritance(earlier: &Checkpoint, parts: &Parts, adds: bool) -> Option<String> {
    const MAX_NAMED: usize = 10;
    if !changes_goal(earlier, parts) {
        return None;
    }
    let is_replaced = |role: Role| {
        (!adds || role == Role::Goal)
            && !matches!(role, Role::Notes | Role::Debt)
            && parts.of_role(&earlier.format, role).is_some()
    };
    let kept = earlier
        .sections
        .iter()
        .filter(|section| section.style != Style::Continued && !section.role.is_some_and(is_replaced));
    let kept = kept.filter(|section| !earlier.section_entries(section).is_empty());
    let names: Vec<String> = kept.take(MAX_NAMED).map(|section| earlier.quote(section.name)).collect();
    let (goal, _) = earlier.goal()?;
    (!names.is_empty()).then(|| {
        format!(
            "the goal was \"{}\", and these sections of that work were inherited: {}",
            printable(&goal),
            names.join(", ")
        )
    })
}
