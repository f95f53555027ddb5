//! Which checkpoint a name means. Where it is not plain, the user is asked: nothing is guessed.

use std::path::Path;

use super::picks::Picks;
use super::{Listed, Project};
use crate::formats::{Convention, Format};
use crate::syntax::Parser;
use crate::workspace::{Error, File, LATEST, Location, Result, absolute, repository_of};

const MAX_CANDIDATES: usize = 20;
const OFFERED_BRIEFINGS: usize = 4;

pub enum Choice {
    One {
        file: Box<File>,
        reason: String,
        others: Vec<Listed>,
    },
    Several {
        candidates: Vec<Listed>,
        reason: String,
    },
    /// With what there is instead, if a name was given.
    Nothing {
        candidates: Vec<Listed>,
        reason: Option<String>,
    },
}

impl Choice {
    fn one(file: File, reason: impl Into<String>) -> Self {
        Self::One { file: Box::new(file), reason: reason.into(), others: Vec::new() }
    }
}

/// What a word is matched against. A briefing's name includes its project.
pub fn full_name(location: &Location, format: &Format) -> String {
    let stem = location.name(format).stem;
    let project = location
        .path
        .ancestors()
        .nth(2)
        .and_then(Path::file_name)
        .filter(|_| format.is(Convention::Briefing) && location.is_detached());
    project.map_or_else(|| stem.clone(), |project| format!("{}/{stem}", project.to_string_lossy()))
}

impl Project<'_> {
    pub(super) fn choose(&self, name: Option<&str>, only: Option<&Format>) -> Result<Choice> {
        let Some(name) = name else { return self.by_recency(only) };
        let path = absolute(&self.folder, &self.workspace.environment.expand_home(Path::new(name)));
        let is_path = name.contains('/') || (cfg!(windows) && name.contains('\\'));
        if !is_path && (name.contains('\\') || name.contains("..")) {
            return Err(Error::Refused(format!("the name `{name}` must not contain `\\` or `..`")));
        }
        let is_file_name = path.is_file() && self.workspace.locate(&path).may_be_checkpoint();
        if is_file_name || (is_path && (path.symlink_metadata().is_ok() || name.contains(".."))) {
            return Ok(Choice::one(self.by_path(&path, only)?, "it was named"));
        }
        match self.by_word(name, only) {
            Choice::Nothing { .. } if is_path => Err(Error::file("resume", &path, "no such file or folder")),
            choice => Ok(choice),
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
        let is_kept_elsewhere =
            || workspace.project_checkpoints(&self.root).iter().any(|location| location.path == real);
        if workspace.confine(&self.root, &real).is_err() && !is_kept_elsewhere() {
            return Err(Error::file("resume", &path, "it lies outside this workspace and $HANDOFFS"));
        }
        // `.checkpoint` may be a link to a file of any name; a context file may not leave its folder.
        let as_named = Some(workspace.locate_target(&path))
            .filter(|location| !location.formats().any(|format| format.is(Convention::Context)));
        let location = Some(workspace.locate_target(&real))
            .filter(Location::may_be_checkpoint)
            .or(as_named)
            .filter(Location::may_be_checkpoint);
        let file = location.map(|location| workspace.open(&location, &mut Parser::default())).transpose()?.flatten();
        match file.ok_or_else(|| {
            Error::file("resume", &path, "it is not a checkpoint, or does not lie where its format keeps them")
        })? {
            file if only.is_some_and(|only| only.id != file.format().id) => {
                Err(Error::file("resume", &path, format!("it is in the format {}", file.format().id)))
            }
            file => Ok(file),
        }
    }

    fn by_word(&self, word: &str, only: Option<&Format>) -> Choice {
        let own = self.workspace.project_checkpoints(&self.root);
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
            self.listed(&locations, only).0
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
            matching(&|location, format| full_name(location, format).to_lowercase().contains(&wanted))
        } else {
            exact
        };
        let opened = |only: &Listed| {
            self.workspace.open(&self.workspace.locate(&only.path), &mut Parser::default()).ok().flatten()
        };
        if let Some(file) = candidates.first().filter(|_| candidates.len() == 1).and_then(opened) {
            return Choice::one(file, format!("`{word}` {how} its name"));
        } else if candidates.is_empty() {
            let mut candidates = self.listed(&own, only).0;
            candidates.truncate(MAX_CANDIDATES);
            return Choice::Nothing { candidates, reason: Some(format!("no checkpoint matches `{word}`")) };
        }
        let reason = format!("`{word}` matches {} checkpoints", candidates.len());
        candidates.truncate(MAX_CANDIDATES);
        Choice::Several { candidates, reason }
    }

    fn by_recency(&self, only: Option<&Format>) -> Result<Choice> {
        let Picks { picks, deprecated, problems } = self.picks(only)?;
        let mut picks = picks.into_iter();
        let Some(winner) = picks.next() else {
            if let Some(file) = deprecated {
                return Ok(Choice::one(file, "it is the only checkpoint"));
            }
            problems.into_iter().next().map_or(Ok(()), Err)?;
            let elsewhere =
                if repository_of(&self.root).is_none() { self.workspace.briefings(None) } else { Vec::new() };
            let mut candidates = self.listed(&elsewhere, only).0;
            candidates.truncate(OFFERED_BRIEFINGS);
            return Ok(match candidates.is_empty() {
                true => Choice::Nothing { candidates, reason: None },
                false => Choice::Several {
                    candidates,
                    reason: "this folder has no checkpoint; these are the newest briefings".to_owned(),
                },
            });
        };
        let others: Vec<Listed> = picks.map(|pick| Listed::of(&pick.file)).collect();
        if !winner.rivals.is_empty() {
            let rivals = winner.rivals.get(..MAX_CANDIDATES).unwrap_or(&winner.rivals);
            let candidates = [Listed::of(&winner.file)].into_iter().chain(self.listed(rivals, only).0).collect();
            return Ok(Choice::Several {
                candidates,
                reason: format!("there are {} context checkpoints, one a topic", winner.rivals.len() + 1),
            });
        }
        let mut reason =
            if others.is_empty() { winner.reason } else { format!("{}, and the most recently updated", winner.reason) };
        reason
            .extend(deprecated.map(|_| "; .checkpoint was passed over, as it is not in the current schema".to_owned()));
        reason.extend(problems.iter().take(3).map(|problem| format!("; {problem}")));
        Ok(Choice::One { file: Box::new(winner.file), reason, others })
    }
}
