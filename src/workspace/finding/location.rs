//! From a path to the formats that it may be in, and from there to a parsed file.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::roots::FolderInfo;
use super::walk::is_foreign_folder;
use crate::checkpoint::{Candidate, Checkpoint, FileName};
use crate::formats::{self, Format, Recognition, Spot};
use crate::lexicon::Concept;
use crate::syntax::date::DateTime;
use crate::syntax::{Parser, name_key};
use crate::text::Encoding;
use crate::workspace::{Config, Error, Record, Result, Store, Workspace, disk, file_name, modified};

/// Where a candidate format would have a file's paths begin.
#[derive(Clone)]
enum Root {
    At(PathBuf),
    /// The file lies outside its project, whose name is that of a folder above it.
    Detached,
    /// A task that the `.checkpoint` at `root` held before.
    SetAside {
        root: PathBuf,
        bound: PathBuf,
    },
}

/// A path, and what can be told about it without reading it.
#[derive(Clone)]
pub struct Location {
    pub path: PathBuf,
    folder_info: Arc<FolderInfo>,
    candidates: Vec<Candidate>,
    roots: Vec<Root>,
    is_usual_place: bool,
    /// Only for a file that may be a checkpoint.
    store: Arc<Option<Store>>,
    kept_stamp_path: OnceLock<PathBuf>,
}

impl Location {
    pub fn may_be_checkpoint(&self) -> bool {
        !self.candidates.is_empty()
    }

    /// Such as `PROGRESS.md` or `RESUME.md`.
    pub fn has_doubtful_name(&self) -> bool {
        self.candidates.last().is_some_and(|candidate| matches!(candidate.needs, Some(Recognition::HandsWorkOver)))
    }

    /// In each of its formats, only the content can tell that it is a checkpoint.
    pub fn is_doubtful(&self) -> bool {
        self.candidates.iter().all(|candidate| {
            !candidate.is_certain
                && (candidate.needs.is_some()
                    || candidate.format.is_data
                    || !candidate.format.recognition.is_empty() && candidate.format.is_lenient)
        })
    }

    /// Whether it is one of a row of files in `format`, of which each supersedes the one before.
    pub fn is_in_series(&self, format: &Format) -> bool {
        // Formats that keep a series in a folder called `handoffs` are candidates for a briefing too.
        if self.is_detached() && self.formats().next().is_some_and(|likeliest| likeliest.is_kept_in_handoffs()) {
            return false;
        }
        let is_in_handoff_folder = || {
            let folders = self.path.parent().and_then(|folder| folder.strip_prefix(self.bound()).ok());
            folders
                .is_some_and(|folders| folders.iter().any(|name| formats::is_handoff_folder(&name.to_string_lossy())))
        };
        format.is_series
            || ((format.is_free_form || format.is_data) && self.name(format).time.is_some() && is_in_handoff_folder())
    }

    pub fn formats(&self) -> impl Iterator<Item = &Arc<Format>> {
        self.candidates.iter().map(|candidate| &candidate.format)
    }

    pub fn config(&self) -> &Config {
        &self.folder_info.config
    }

    pub fn config_error(&self) -> Option<&Error> {
        self.folder_info.config_error.as_ref()
    }

    /// Where its stamp is kept, if an agent wrote it.
    pub(in crate::workspace) fn kept_stamp_path(&self) -> Option<&Path> {
        let store = self.store()?;
        Some(self.kept_stamp_path.get_or_init(|| store.path(Record::Stamp(&self.path))))
    }

    /// False where a format was imposed on a file from elsewhere, whose name and neighbours are then its own affair.
    pub fn is_usual_place(&self) -> bool {
        self.is_usual_place
    }

    pub fn is_excluded(&self) -> bool {
        let is_excluded = self.config().excludes(&self.path, false);
        if is_excluded {
            tracing::debug!("{} is excluded by the configuration", self.path.display());
        }
        is_excluded
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.path)
    }

    /// Kept outside the project that it is about.
    pub fn is_detached(&self) -> bool {
        matches!(self.roots.first(), Some(Root::Detached))
    }

    pub fn is_set_aside(&self) -> bool {
        matches!(self.roots.first(), Some(Root::SetAside { .. }))
    }

    /// The `.checkpoint` itself, which holds one task after another.
    pub fn is_session_file(&self) -> bool {
        self.file_name() == ".checkpoint" && self.formats().any(|format| format.is_personal)
    }

    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref().as_ref()
    }

    /// The root that its likeliest format fixes, if it fixes one.
    pub fn fixed_root(&self) -> Option<&Path> {
        match (self.roots.first()?, self.candidates.first()?) {
            (Root::At(root), candidate) if candidate.format.is_native && !candidate.format.is_kept_in_handoffs() => {
                Some(root)
            }
            (Root::SetAside { root, .. }, _) => Some(root),
            _ => None,
        }
    }

    /// The folder that it must not lead out of.
    pub fn bound(&self) -> &Path {
        if let Some(Root::SetAside { bound, .. }) = self.roots.first() {
            return bound;
        }
        let project = self.folder_info.project.as_path();
        self.fixed_root().filter(|root| project.starts_with(root)).unwrap_or(project)
    }

    /// A file whose own name is fixed goes by its folder's.
    pub fn name(&self, format: &Format) -> FileName {
        let own = self.file_name();
        let is_fixed = own == "briefing.md" || own == ".continue-here.md";
        FileName::parse(if is_fixed { self.path.parent().map_or(own, file_name) } else { own }, format)
    }
}

/// A checkpoint, and where it stands.
pub struct File {
    pub location: Location,
    /// Where its relative paths and plans begin.
    pub root: PathBuf,
    /// False for a briefing of another project than the open one: its paths cannot be judged.
    pub knows_project: bool,
    pub name: FileName,
    pub checkpoint: Checkpoint,
    pub encoding: Encoding,
}

impl File {
    pub fn path(&self) -> &Path {
        &self.location.path
    }

    pub fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }

    pub fn format(&self) -> &Arc<Format> {
        &self.checkpoint.format
    }

    pub fn repository(&self) -> Option<&Path> {
        self.location.folder_info.repository.as_deref()
    }

    /// Without asking git. The file's time counts only where neither its text nor its name tells.
    pub fn updated(&self) -> Option<DateTime> {
        self.checkpoint.updated(&self.name).or_else(|| modified(self.path()))
    }

    /// Our marks are Markdown's comments, which would break JSON or YAML.
    pub fn refuse_data(&self, action: &'static str) -> Result<()> {
        if self.format().is_data {
            Err(Error::file(action, self.path(), "JSON and YAML handoffs are only read"))
        } else {
            Ok(())
        }
    }

    /// In a folder such as `archive` or `old`.
    pub fn is_archived(&self) -> bool {
        let folders = self.folder().strip_prefix(self.location.bound()).unwrap_or(Path::new(""));
        !self.location.is_detached()
            && folders.iter().any(|folder| Concept::ArchiveFolder.has(&name_key(&folder.to_string_lossy())))
    }

    /// The same file with other text.
    pub fn with_text(&self, text: String) -> Self {
        let checkpoint = Checkpoint::read(text, self.format());
        Self { location: self.location.clone(), root: self.root.clone(), name: self.name.clone(), checkpoint, ..*self }
    }
}

impl Workspace {
    /// `path` must be absolute.
    pub fn locate(&self, path: &Path) -> Location {
        let folder = path.parent().unwrap_or(path);
        let name = file_name(path);
        let owner = if name.ends_with(".md") { self.owner_of_tasks(folder) } else { None };
        let folder_info = self.folder_info(owner.as_ref().map_or(folder, |(_, root)| root));
        let mut found: Vec<(Candidate, Root)> = Vec::new();
        if let Some((bound, root)) = owner {
            let session = formats::built_in().iter().find(|format| format.is_personal).cloned();
            let candidate = session.map(|format| Candidate { format, is_certain: true, needs: None });
            found.extend(candidate.zip(Some(Root::SetAside { root, bound })));
        } else if let Some((format, base)) = folder_info.config.format_at(path)
            && !formats::is_skipped_name(name)
        {
            let root = if format.is_personal { folder } else { base };
            found.push((
                Candidate { format: Arc::clone(format), is_certain: true, needs: None },
                Root::At(root.to_owned()),
            ));
        } else if formats::is_checkpoint_name(name) && !formats::is_skipped_name(name) {
            // The places are declared by the usual name of gstack's folder.
            let moved = self.environment.gstack_home.as_ref().and_then(|home| folder.strip_prefix(home).ok());
            let as_declared = moved.map(|rest| Path::new(".gstack").join(rest));
            let folders: Vec<&str> = as_declared
                .as_deref()
                .unwrap_or(folder)
                .components()
                .filter(|part| matches!(part, Component::Normal(_)))
                .map(|part| part.as_os_str().to_str().unwrap_or_default())
                .collect();
            // A repository's own name says nothing about its files; outside one, the project's may.
            let inside = folder.strip_prefix(&folder_info.project).map_or(0, |rest| rest.components().count())
                + usize::from(folder_info.repository.as_ref() != Some(&folder_info.project));
            let inside = if folder_info.project == folder && folder_info.repository.as_deref() != Some(folder) {
                inside + 2
            } else {
                inside
            };
            let outer_docs = folder.ancestors().nth(2).filter(|docs| {
                folder.ends_with("context/checkpoints")
                    && self
                        .folders()
                        .iter()
                        .any(|open| self.folder_info(open).config.outer_docs.as_deref() == Some(docs))
            });
            let docs = outer_docs.map_or_else(|| folder_info.config.docs(), |docs| vec![file_name(docs)]);
            let spot = Spot::new(&folders, inside, name, &docs);
            for format in formats::built_in() {
                let Some((place, depth)) = format.places.iter().find_map(|place| Some((place, place.holds(&spot)?)))
                else {
                    continue;
                };
                let root = match depth.and_then(|depth| folder.ancestors().nth(depth)) {
                    Some(root) => Root::At(root.to_owned()),
                    None if place.is_detached
                        && (!format.is_kept_in_handoffs() || self.environment.is_in_handoffs(path)) =>
                    {
                        Root::Detached
                    }
                    None => Root::At(folder_info.project.clone()),
                };
                found.push((Candidate { format: Arc::clone(format), is_certain: false, needs: place.needs }, root));
            }
        }
        if found.is_empty() && formats::is_checkpoint_name(name) {
            let why = if formats::is_skipped_name(name) {
                "its name is that of a README, a template or an agent's instructions"
            } else {
                "no format keeps a file of this name here"
            };
            tracing::debug!("{} is no checkpoint: {why}", path.display());
        }
        let is_usual_place = found.iter().all(|(candidate, _)| !candidate.is_certain);
        let store = if found.is_empty() { Arc::default() } else { self.remembered_store(folder) };
        let (candidates, roots) = found.into_iter().unzip();
        Location {
            path: path.to_owned(),
            folder_info,
            candidates,
            roots,
            is_usual_place,
            store,
            kept_stamp_path: OnceLock::new(),
        }
    }

    /// Whether the file `name` of a repository is a checkpoint, or one being written, as far as its path tells.
    pub fn is_checkpoint_path(&self, repository: &Path, name: &str) -> bool {
        self.checkpoint_test(repository)(name)
    }

    /// The same, for many files.
    pub fn checkpoint_test<'a>(&'a self, repository: &'a Path) -> impl Fn(&str) -> bool + 'a {
        let has_places = self.folder_info(repository).config.has_places();
        move |name| {
            let own = name.rsplit('/').next().unwrap_or(name);
            // No search for checkpoints enters these.
            let may_be_one =
                (formats::is_checkpoint_name(own) || has_places) && !name.split('/').any(is_foreign_folder);
            crate::workspace::staging::is_temporary(own)
                || (may_be_one && self.is_checkpoint(&self.locate(&repository.join(name))))
        }
    }

    /// Reads the file only where its name leaves real doubt.
    fn is_checkpoint(&self, location: &Location) -> bool {
        location.may_be_checkpoint()
            && (!location.is_doubtful() || matches!(self.open(location, &mut Parser::default()), Ok(Some(_))))
    }

    /// The configuration in force for a file.
    pub fn config_of(&self, location: &Location) -> Result<Arc<Config>> {
        self.usable_config(&location.folder_info)
    }

    /// `path` as a file of `format`, wherever it lies.
    pub fn locate_as(&self, path: &Path, format: Arc<Format>) -> Location {
        let location = self.locate(path);
        let usual = location
            .formats()
            .position(|candidate| candidate.id == format.id)
            .and_then(|index| location.roots.get(index).cloned());
        let is_usual_place = usual.is_some() && location.is_usual_place;
        let root = usual.unwrap_or_else(|| Root::At(location.folder_info.project.clone()));
        Location {
            candidates: vec![Candidate { format, is_certain: true, needs: None }],
            roots: vec![root],
            is_usual_place,
            store: self.remembered_store(path.parent().unwrap_or(path)),
            ..location
        }
    }

    /// `None` if the text is in none of the location's formats.
    pub fn parse(&self, location: &Location, text: String, parser: &mut Parser) -> Option<File> {
        self.recognise(location, text, |text, format| Checkpoint::parse(text, format, parser))
    }

    /// The same, and quicker, for a later version of the file `earlier`.
    pub fn reparse(&self, location: &Location, text: String, earlier: &File, parser: &mut Parser) -> Option<File> {
        self.recognise(location, text, |text, format| earlier.checkpoint.reparse(text, format, parser))
    }

    fn recognise(
        &self,
        location: &Location,
        text: String,
        parse: impl FnMut(String, Arc<Format>) -> Checkpoint,
    ) -> Option<File> {
        let (index, checkpoint) =
            Checkpoint::recognise(text, location.file_name(), location.is_detached(), &location.candidates, parse)?;
        let (root, knows_project) = match location.roots.get(index)? {
            Root::At(root) => (root.clone(), !checkpoint.format.is_lenient || !self.environment.is_in_handoffs(root)),
            Root::SetAside { root, .. } => (root.clone(), true),
            Root::Detached => self.open_project(&location.path, &checkpoint),
        };
        Some(File {
            location: location.clone(),
            root,
            knows_project,
            name: location.name(&checkpoint.format),
            checkpoint,
            encoding: Encoding::default(),
        })
    }

    /// The open folder that a detached file is about; else any, which is good enough for completion.
    fn open_project(&self, path: &Path, checkpoint: &Checkpoint) -> (PathBuf, bool) {
        let named = path.ancestors().nth(2).map_or("", file_name);
        let mut folders = self.folders();
        // Of several worktrees, the one in which it was written.
        let worktree = checkpoint.written_stamp().and_then(|(stamp, _)| stamp.worktree).map(PathBuf::from);
        folders.sort_by_key(|folder| worktree.is_none() || self.folder_info(folder).repository != worktree);
        // Outside `$HANDOFFS`, the repository's owner comes before its name.
        let is_named = |project: &str| {
            let owner = named.to_lowercase().strip_suffix(&project.to_lowercase()).map(str::to_owned);
            owner.is_some_and(|owner| {
                owner.is_empty() || (owner.ends_with('-') && !self.environment.is_in_handoffs(path))
            })
        };
        match folders.iter().find(|folder| self.project_keys(folder).names.iter().any(|project| is_named(project))) {
            Some(folder) => (self.folder_info(folder).repository.clone().unwrap_or_else(|| folder.clone()), true),
            None => (folders.first().map_or(path.parent().unwrap_or(path), PathBuf::as_path).to_owned(), false),
        }
    }

    /// A cloned repository may link a checkpoint's name to a source file, which a save would then write into.
    pub fn refuse_misleading_link(&self, location: &Location) -> Result<()> {
        if !location.path.is_symlink() {
            return Ok(());
        }
        let Ok(real) = crate::workspace::real_path(&location.path) else { return Ok(()) };
        let name = file_name(&real);
        // Such a file shows by its first line whether it is ours.
        let proves_itself = location.formats().all(|format| format.has_old_schema);
        if proves_itself
            || name == location.file_name()
            || ((name == ".checkpoint" || name.to_lowercase().ends_with(".md")) && !formats::is_skipped_name(name))
        {
            return Ok(());
        }
        Err(Error::file("use", &location.path, format!("it is a link to {}, which is no checkpoint", real.display())))
    }

    pub fn read(&self, location: &Location) -> Result<(String, Encoding)> {
        if let Some(text) = self.unsaved.get(&location.path) {
            return Ok((text.clone(), Encoding::default()));
        }
        // The folders on the way were named by the user, or vetted by the walk.
        let metadata = location.path.symlink_metadata().map_err(|error| Error::io("read", &location.path, &error))?;
        if metadata.is_symlink() {
            self.refuse_misleading_link(location)?;
            self.read_within(location.bound(), &location.path)
        } else {
            disk::read_text_with(&location.path, &metadata)
        }
    }

    pub fn open(&self, location: &Location, parser: &mut Parser) -> Result<Option<File>> {
        let (text, encoding) = self.read(location)?;
        Ok(self.parse(location, text, parser).map(|file| File { encoding, ..file }))
    }

    /// Another file of the project that a checkpoint leans on, parsed once for as long as it stays the same.
    pub fn read_cached(&self, root: &Path, path: &Path, format: &Arc<Format>) -> Arc<Option<Checkpoint>> {
        self.cached_files.get(path.to_owned(), self.is_frozen, |sources| {
            sources.note(path);
            self.read_within(root, path).ok().map(|(text, _)| Checkpoint::read(text, format))
        })
    }
}
