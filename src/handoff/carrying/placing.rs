//! Where a parcel's checkpoint is written here, and what becomes of the text that this clone has.

use std::path::PathBuf;
use std::sync::Arc;

use super::parcel::read_versions;
use super::{Carrier, Parcel, baseline, conflict, text};
use crate::checkpoint::{Checkpoint, Schema, Stamp};
use crate::formats::Format;
use crate::handoff::relocating::with_folder_moved;
use crate::handoff::{
    Change, Destination, Project, SetAside, Tasks, commit, note_move, rewrite, saving, task_name, uses,
};
use crate::syntax::Parser;
use crate::text::Encoding;
use crate::workspace::slug::numbered;
use crate::workspace::{Cause, Error, File, MAX_FILE_BYTES, Result, Stored, decoded, path_in_text, real_path};

pub struct Placing<'a> {
    carrier: &'a Carrier<'a>,
    parcel: &'a Parcel,
    format: Arc<Format>,
    destination: Destination,
    own: Own,
    /// This clone's outdated files of the task, in the formats that it has left since.
    originals: Vec<File>,
    /// The work comes too.
    is_whole: bool,
}

/// This clone's text of the same task.
enum Own {
    None,
    /// It has nothing that the sender lacked, but for its Notes.
    Outdated(Box<File>),
    /// It has been saved to since it was carried. These files of it, the newest last, go on under this topic.
    Apart(Vec<File>, String),
    /// The work brings the file, or this clone has had that version before and has gone on since.
    Stays,
}

pub struct Placed {
    pub path: PathBuf,
    pub set_aside: Option<SetAside>,
    pub warnings: Vec<String>,
}

/// With its paths in this project.
fn arrived(
    carrier: &Carrier,
    parcel: &Parcel,
    destination: &Destination,
    format: &Arc<Format>,
) -> Result<(Checkpoint, Encoding)> {
    let bytes = parcel.checkpoint(&carrier.git)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge(destination.path().to_owned()));
    }
    let (sent, encoding) = decoded(&bytes, destination.path())?;
    let sent = Checkpoint::read(sent, format);
    let Some(root) = &parcel.label.root else { return Ok((sent, encoding)) };
    let moved = Checkpoint::read(with_folder_moved(&sent.text, root, &path_in_text(&carrier.project.root)), format);
    let Some(mut stamp) = sent.stamp() else { return Ok((moved, encoding)) };
    // Other paths make no other text of it.
    stamp.fingerprints.words = stamp.fingerprints.words.map(|_| moved.wording().sample());
    Ok((moved.stamped(&carrier.project.placed(stamp, destination.location.is_detached())), encoding))
}

fn usual_place(carrier: &Carrier, parcel: &Parcel, format: &Arc<Format>, topic: &str) -> Result<Destination> {
    let (project, label) = (carrier.project, &parcel.label);
    let (path, bound) = match &label.path {
        _ if format.is_personal => (project.root.join(".checkpoint"), project.root.clone()),
        Some(path) => (carrier.git.root.join(path), carrier.git.root.clone()),
        None if format.is_kept_in_handoffs() => return saving::unused_file(project, format, topic, project.now),
        None => {
            let (folder, bound) =
                project.gstack_folder(format).map_or_else(|| saving::folder_for(project, format, None), Ok)?;
            (folder.join(&label.file_name), bound)
        }
    };
    Ok(Destination { location: project.workspace.locate_as(&path, Arc::clone(format)), bound })
}

/// The parcel chooses the path, so that must be one at which this project keeps a checkpoint.
fn refuse_other_places(project: &Project, destination: &Destination) -> Result<()> {
    let (workspace, path) = (project.workspace, destination.path());
    let real = workspace.writable(&destination.bound, path)?;
    let within = real_path(&destination.bound).ok().and_then(|bound| Some(real.strip_prefix(bound).ok()?.to_owned()));
    let is_in_git = within.unwrap_or(real).iter().any(|part| part.eq_ignore_ascii_case(".git"));
    if is_in_git || !workspace.locate(path).may_be_checkpoint() {
        return Err(Error::file("write", path, "it is no place for a checkpoint"));
    }
    Ok(())
}

fn originals(carrier: &Carrier, parcel: &Parcel, topic: &str, earlier: &[Parcel]) -> Vec<File> {
    let project = carrier.project;
    let original = |version: &Parcel| {
        let format = project.workspace.config(&project.root).ok()?.format(&version.label.format).ok()?;
        let own = Tasks::of(project, Some(&format)).ok()?.of_topic(topic).ok()??;
        let (carried, _) = arrived(carrier, version, &Destination::of(&own), &format).ok()?;
        (text::shared_words(&carried) == text::shared_words(&own.checkpoint)).then_some(own)
    };
    let has_moved = |version: &&Parcel| parcel.covers(&version.id) && version.label.format != parcel.label.format;
    earlier.iter().filter(has_moved).filter_map(original).collect()
}

fn apart(own: Vec<File>, topic: &str, tasks: &Tasks) -> Own {
    let free = numbered(&format!("{topic}-local")).find(|name| !tasks.has_topic(name));
    Own::Apart(own, free.unwrap_or_default())
}

impl<'a> Placing<'a> {
    /// `earlier` are the versions of the task that this clone has carried. It changes nothing.
    pub fn plan(
        carrier: &'a Carrier<'a>,
        (parcel, topic): (&'a Parcel, &str),
        earlier: &[Parcel],
        is_whole: bool,
    ) -> Result<Self> {
        let project = carrier.project;
        let format = project.workspace.config(&project.root)?.format(&parcel.label.format);
        // The work may bring the configuration that declares it.
        let comes_with_work = is_whole && parcel.label.is_in_work && parcel.label.path.is_some();
        let format = if comes_with_work { format.unwrap_or_else(|_| crate::formats::free_form()) } else { format? };
        let destination = usual_place(carrier, parcel, &format, topic)?;
        let originals = originals(carrier, parcel, topic, earlier);
        let mut placing = Self { carrier, parcel, format, destination, own: Own::Stays, originals, is_whole };
        let rival = placing.rival_in_series(topic, earlier)?;
        if comes_with_work {
            placing.own = rival.unwrap_or(Own::Stays);
            return Ok(placing);
        }
        let (format, destination) = (Arc::clone(&placing.format), placing.destination.clone());
        refuse_other_places(project, &destination)?;
        let known = placing.texts_known_to_sender(topic, earlier)?;
        let is_outdated = |file: &File| known.contains(&text::shared_words(&file.checkpoint));
        let is_nothing_new = earlier.iter().any(|version| version.covers(&parcel.id));
        let occupant = if destination.path().exists() {
            project.open(&destination.location, &mut Parser::default())?
        } else {
            None
        };

        if format.is_personal || destination.location.is_detached() && format.is_kept_in_handoffs() {
            match occupant.map(|file| file.checkpoint.schema) {
                Some(Schema::Unknown) => {
                    return Err(Error::file(
                        "replace",
                        destination.path(),
                        "it is no session checkpoint; move it away",
                    ));
                }
                Some(Schema::Old) => return Err(Error::OldSchema(destination.location.path)),
                _ => {}
            }
            let tasks = Tasks::of(project, Some(&format))?;
            placing.own = match tasks.of_topic(topic)? {
                None => Own::None,
                Some(own) if is_outdated(&own) || placing.is_committed_version(&own, topic)? => {
                    if !format.is_personal {
                        placing.destination = Destination::of(&own);
                    }
                    Own::Outdated(Box::new(own))
                }
                Some(own) if is_nothing_new => {
                    placing.destination = Destination::of(&own);
                    Own::Stays
                }
                Some(own) => apart(vec![own], topic, &tasks),
            };
            return Ok(placing);
        }
        placing.own = match occupant {
            None if !destination.path().exists() => rival.unwrap_or(Own::None),
            Some(own) if is_outdated(&own) || placing.is_committed_version(&own, topic)? => {
                Own::Outdated(Box::new(own))
            }
            Some(own) if is_nothing_new && task_name(project, &own).as_deref() == Some(topic) => Own::Stays,
            _ => {
                let Some(beside) = saving::file_beside(project, &destination, &format, topic) else {
                    let shown = project.workspace.environment.display(destination.path());
                    let reason = format!("it would overwrite {shown}, which has other text. Move that, and pull again");
                    return conflict(reason, vec![shown]);
                };
                placing.destination = beside;
                Own::None
            }
        };
        Ok(placing)
    }

    /// The words of each version of the task that both clones have had.
    fn texts_known_to_sender(&self, topic: &str, earlier: &[Parcel]) -> Result<Vec<Vec<String>>> {
        let read = read_versions(&self.carrier.git, topic)?;
        let shared = earlier.iter().chain(&read).filter(|version| self.parcel.covers(&version.id));
        let words =
            |version| Ok(text::shared_words(&arrived(self.carrier, version, &self.destination, &self.format)?.0));
        [self.parcel].into_iter().chain(shared).map(words).collect()
    }

    /// Where only their names order a task's files, the later of two clones' files would bury the other.
    fn rival_in_series(&self, topic: &str, earlier: &[Parcel]) -> Result<Option<Own>> {
        let Carrier { project, repository, .. } = self.carrier;
        let is_news = !earlier.iter().any(|version| version.covers(&self.parcel.id));
        if !is_news || !self.format.is_series || self.format.is_chain() || self.format.is_kept_in_handoffs() {
            return Ok(None);
        }
        let tasks = Tasks::of(project, Some(&self.format))?;
        let newest = tasks.of_topic(topic)?.filter(|own| own.path() != self.destination.path());
        let Some(history) = newest.and_then(|own| project.workspace.history_of(&own)) else { return Ok(None) };
        let (known, mut only_here) = (self.texts_known_to_sender(topic, earlier)?, Vec::new());
        for member in history.members.iter().rev().filter(|member| history.topic(&member.name) == topic) {
            let path = history.folder.join(&member.name);
            let Some(own) = project.open(&project.workspace.locate(&path), &mut Parser::default())? else { continue };
            let is_in = |tree: &str| -> Result<bool> {
                let Some(name) = repository.name_of(&path) else { return Ok(false) };
                Ok(repository.git.blob_ids(tree, &[&name])? != [None])
            };
            // One that is committed, or that the sender has too, is for git to reconcile.
            if is_in("HEAD")? || is_in(&self.parcel.trees.work)? || known.contains(&text::shared_words(&own.checkpoint))
            {
                break;
            }
            only_here.insert(0, own);
        }
        Ok((!only_here.is_empty()).then(|| apart(only_here, topic, &tasks)))
    }

    /// Another open task, in the file that the work brings.
    pub fn other_task_in_the_way(&self, topic: &str) -> Option<File> {
        let project = self.carrier.project;
        let file = project.open(&self.destination.location, &mut Parser::default()).ok()??;
        let is_open = file.checkpoint.closing_comment().is_none() && !file.format().is_data && file.encoding.is_valid();
        let is_other = super::topic_to_send(self.carrier, &file).is_ok_and(|own| own != topic);
        (matches!(self.own, Own::Stays) && is_open && is_other).then_some(file)
    }

    /// Whether `own` is of the same task, as a commit has it that the sender had too.
    fn is_committed_version(&self, own: &File, topic: &str) -> Result<bool> {
        let (Carrier { repository, .. }, Some(head)) = (self.carrier, &self.parcel.head) else {
            return Ok(false);
        };
        let Some(name) = repository.name_of(own.path()) else { return Ok(false) };
        let Some(own_head) = &repository.head()?.id else { return Ok(false) };
        let Some(shared) = repository.git.merge_base(own_head, head)? else { return Ok(false) };
        Ok(super::topic_to_send(self.carrier, own)? == topic
            && repository.git.blob_ids(&shared, &[&name])? == repository.git.hash_files(&[&name])?)
    }

    /// Call once the work is in the worktree.
    pub fn carry_out(self) -> Result<Placed> {
        let project = self.carrier.project;
        project.evidence.forget();
        let mut placed = Placed { path: self.destination.path().to_owned(), set_aside: None, warnings: Vec::new() };
        let (text, encoding) = arrived(self.carrier, self.parcel, &self.destination, &self.format)?;
        let words = text::shared_words(&text);
        if !matches!(self.own, Own::Stays) {
            self.write(text, encoding, &mut placed)?;
        }
        let Some(file) = project.open(&project.workspace.locate_target(&placed.path), &mut Parser::default())? else {
            return Ok(placed);
        };
        if self.is_whole && text::shared_words(&file.checkpoint) == words {
            placed
                .warnings
                .extend(baseline::record(project, &file, &self.parcel.label).err().map(|error| error.to_string()));
            // Again, now that what was uncommitted is recorded.
            _ = saving::keep_spare(project, &file);
        }
        let noted = self
            .originals
            .iter()
            .map(|original| note_move(project, original, &file))
            .chain([uses::note_pull(project, &file)]);
        placed.warnings.extend(noted.filter_map(|noted| Some(noted.err()?.to_string())));
        uses::note_save(project, &file);
        Ok(placed)
    }

    fn write(&self, mut text: Checkpoint, encoding: Encoding, placed: &mut Placed) -> Result<()> {
        let (project, destination) = (self.carrier.project, &self.destination);
        // The work may have brought a link.
        refuse_other_places(project, destination)?;
        let mut is_other_task = true;
        match &self.own {
            Own::Outdated(own) => {
                text = text::with_notes_of(&own.checkpoint, text);
                is_other_task = own.path() != destination.path();
            }
            Own::Apart(files, topic) => {
                for own in files {
                    let stamp = Stamp { topic: Some(topic.clone()), ..project.inherited_stamping(own).stamp };
                    rewrite(project, own, &own.checkpoint.edited(&[]).stamped(&stamp).text, Cause::Stamped)?;
                    placed.set_aside = Some(SetAside { topic: Some(topic.clone()), path: own.path().to_owned() });
                }
                placed.warnings.push(format!(
                    "both clones have changed the checkpoint, so this one's text is now the task {topic}"
                ));
            }
            // The commits may have brought an earlier text of it.
            Own::None | Own::Stays => {
                let held = project.open(&destination.location, &mut Parser::default()).ok().flatten();
                let topic = text.written_stamp().and_then(|(stamp, _)| stamp.topic);
                is_other_task = topic.is_none() || held.and_then(|held| task_name(project, &held)) != topic;
            }
        }
        let bytes = encoding.encode(&text.text).map_err(|cause| Error::file("write", destination.path(), cause))?;
        let transform =
            |(), _: &Stored| Ok((Change { cause: Cause::Saved, bytes: Some(bytes.clone()), is_other_task }, ()));
        let (committed, ()) = commit(project, || Ok((destination.clone(), ())), transform)?;
        placed.set_aside = committed.set_aside.or(placed.set_aside.take());
        placed.warnings.extend(committed.warnings);
        // The task was set aside here, and is back in `.checkpoint` now.
        if let (Own::Outdated(own), true) = (&self.own, is_other_task) {
            let remove = |(), _: &Stored| Ok((Change { cause: Cause::Saved, bytes: None, is_other_task: false }, ()));
            commit(project, || Ok((Destination::of(own), ())), remove)?;
            crate::handoff::commit::note_write(project, destination.path())?;
        }
        Ok(())
    }
}
