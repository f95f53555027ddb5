//! Which checkpoint a name means.

use std::path::Path;

use super::choice::{Choice, MAX_CANDIDATES};
use super::offer::Origin;
use crate::formats::{self, Format, LATEST};
use crate::handoff::Project;
use crate::handoff::listing::full_name;
use crate::syntax::Parser;
use crate::workspace::{Error, File, Location, Result, absolute, file_name, project_identity, slug};

impl Project<'_> {
    pub fn choose_by_name(&self, name: &str, only: Option<&Format>) -> Result<Choice> {
        let path = absolute(&self.folder, &self.workspace.environment.expand_home(Path::new(name)));
        let is_path = name.contains('/') || (cfg!(windows) && name.contains('\\'));
        if !is_path && (name.contains('\\') || name.contains("..")) {
            return Err(Error::Refused(format!("the name `{name}` must not contain `\\` or `..`")));
        }
        let is_file_name = path.is_file() && (name.contains('.') || self.workspace.locate(&path).may_be_checkpoint());
        if is_file_name || (is_path && (path.symlink_metadata().is_ok() || name.contains(".."))) {
            return Ok(Choice::one(self.by_path(&path, only)?, "it was named"));
        }
        if let Some(file) = self.by_topic(name, only).filter(|_| !is_path) {
            return Ok(Choice::one(file, format!("`{name}` is its topic")));
        }
        let mut choice = self.by_word(name, only);
        if choice.file.as_ref().is_none_or(|file| !file.knows_project) && !choice.is_ambiguous {
            choice = self.in_other_worktree(name, only).unwrap_or(choice);
        }
        if is_path && choice.file.is_none() && !choice.is_ambiguous {
            return Err(Error::file("resume", &path, "no such file or folder"));
        }
        Ok(choice)
    }

    /// The one open task of that name.
    fn by_topic(&self, word: &str, only: Option<&Format>) -> Option<File> {
        let topic = slug::of_topic(word);
        let mut offers = self.all_offers(only).ok()?.offers;
        offers.retain(|offer| offer.is_own && offer.task.name.as_ref() == Some(&topic));
        if offers.iter().any(|offer| offer.origin < Origin::OtherWorktree) {
            offers.retain(|offer| offer.origin < Origin::OtherWorktree);
        }
        let [offer] = offers.as_slice() else { return None };
        self.project_of(offer).open(&offer.location, &mut Parser::default()).ok()?
    }

    fn in_other_worktree(&self, word: &str, only: Option<&Format>) -> Option<Choice> {
        let mut listed = self.list_worktrees(false).ok()?.0;
        listed.retain(|entry| {
            let is_named = [&entry.topic, &entry.name].iter().any(|name| slug::of_topic(name) == slug::of_topic(word));
            let is_in_named = entry.worktree.as_deref().is_some_and(|worktree| file_name(worktree) == word);
            (is_named || is_in_named) && only.is_none_or(|only| only.id == entry.format)
        });
        if listed.iter().any(|entry| !entry.superseded) {
            listed.retain(|entry| !entry.superseded);
        }
        match listed.as_slice() {
            [] => None,
            [entry] => Some(Choice::one(
                self.by_path(&entry.path, only).ok()?,
                format!("`{word}` names it in another worktree"),
            )),
            _ => Some(Choice::several(listed, format!("`{word}` matches several checkpoints"))),
        }
    }

    fn by_path(&self, path: &Path, only: Option<&Format>) -> Result<File> {
        let workspace = self.workspace;
        let path = match path.join("briefing.md") {
            briefing if briefing.exists() => briefing,
            _ if path.is_dir() => return Err(Error::file("resume", path, "it is a folder; name a checkpoint in it")),
            _ => path.to_owned(),
        };
        let real = dunce::canonicalize(&path).map_err(|error| Error::io("resume", &path, &error))?;
        let is_kept_elsewhere = || self.reachable_checkpoints().iter().any(|location| location.path == real);
        let is_briefing = workspace.environment.is_in_handoffs(&path) && workspace.environment.is_in_handoffs(&real);
        let is_in_a_worktree =
            || self.repository().is_some() && project_identity(&real) == project_identity(&self.root);
        if workspace.confine(&self.root, &real).is_err() && !is_briefing && !is_in_a_worktree() && !is_kept_elsewhere()
        {
            return Err(Error::file("resume", &path, "it lies outside this workspace and $HANDOFFS"));
        }
        // `.checkpoint` may be a link to a file of any name; a context file may not leave its folder.
        let as_named = Some(workspace.locate_target(&path))
            .filter(|location| !location.formats().any(|format| format.has_one_file_a_topic()));
        let location = Some(workspace.locate_target(&real))
            .filter(Location::may_be_checkpoint)
            .or(as_named)
            .filter(Location::may_be_checkpoint);
        let mut file = location.map(|location| self.open(&location, &mut Parser::default())).transpose()?.flatten();
        if file.is_none() && only.is_some_and(|only| only.is_free_form) && formats::is_text_name(file_name(&real)) {
            file = self.open(&workspace.locate_as(&real, formats::free_form()), &mut Parser::default())?;
        }
        match file.ok_or_else(|| Error::NotRecognised(path.clone()))? {
            file if only.is_some_and(|only| only.id != file.format().id) => {
                Err(Error::file("resume", &path, format!("it is in the format {}", file.format().id)))
            }
            file => Ok(file),
        }
    }

    fn by_word(&self, word: &str, only: Option<&Format>) -> Choice {
        let own = self.reachable_checkpoints();
        let is_wanted = |file: &File| only.is_none_or(|only| only.id == file.format().id);
        let is_own = |file: &File| is_wanted(file) && (file.knows_project || !file.location.is_detached());
        let mut all: Vec<Location> = own
            .iter()
            .cloned()
            .chain(self.workspace.briefings(None))
            .filter(|location| location.file_name() != LATEST)
            .collect();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all.dedup_by(|a, b| a.path == b.path);
        let wanted = word.trim().trim_end_matches(".md").to_lowercase().replace(' ', "-");
        let matching = |is_match: &dyn Fn(&Location, &Format) -> bool| {
            let locations: Vec<Location> = all
                .iter()
                .filter(|location| location.formats().next().is_some_and(|format| is_match(location, format)))
                .cloned()
                .collect();
            // This project's come before those of others.
            let ours = self.listed(&locations, is_own).0;
            if ours.is_empty() { self.listed(&locations, is_wanted).0 } else { ours }
        };
        let is_exact = |location: &Location, format: &Format| {
            let name = location.name(format);
            // In a series, `-2` only tells two files of one minute apart.
            let unnumbered = name
                .slug
                .rsplit_once('-')
                .filter(|(_, number)| format.is_series && number.len() < 3 && number.parse::<u8>().is_ok());
            [
                unnumbered.map_or(&*name.slug, |(slug, _)| slug).to_owned(),
                name.slug,
                name.stem,
                full_name(location, format),
            ]
            .iter()
            .any(|known| known.to_lowercase() == wanted)
        };
        let exact = matching(&is_exact);
        let how = if exact.is_empty() { "is part of" } else { "is" };
        let mut candidates = if exact.is_empty() {
            matching(&|location, format| {
                !wanted.is_empty() && full_name(location, format).to_lowercase().contains(&wanted)
            })
        } else {
            exact
        };
        if let [only] = candidates.as_slice()
            && let Ok(Some(file)) = self.open(&self.workspace.locate(&only.path), &mut Parser::default())
        {
            return Choice::one(file, format!("`{word}` {how} its name"));
        }
        if candidates.is_empty() {
            candidates = self.listed(&own, is_own).0;
            candidates.truncate(MAX_CANDIDATES);
            return Choice { candidates, reason: Some(format!("no checkpoint matches `{word}`")), ..Choice::default() };
        }
        let reason = format!("`{word}` matches {} checkpoints", candidates.len());
        Choice::several(candidates, reason)
    }
}
