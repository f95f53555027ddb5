//! Puts a task and the uncommitted work into a parcel.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use ignore::gitignore::GitignoreBuilder;

use super::parcel::{Label, Parcel, VERSION, carried_topic};
use super::{Carrier, baseline, vetting};
use crate::external::user_git::{Dirty, SHARED_REFS, Trees};
use crate::handoff::{task_name, topic_of};
use crate::syntax::secrets;
use crate::workspace::{Error, File, Result, path_in_text, real_path, refuse_invalid, slug};

const MAX_EARLIER_VERSIONS: usize = 200;
const MAX_BUNDLE_HEADER_BYTES: u64 = 1024 * 1024;

pub struct PackingOptions<'a> {
    pub with_notes: bool,
    /// As lines of a `.gitignore` in the folder where the command was given.
    pub exclude: &'a [String],
    pub bundle: Option<PathBuf>,
}

pub struct Packed {
    pub parcel: Parcel,
    /// The uncommitted files that go.
    pub files: Vec<String>,
    pub notes_skipped: bool,
    pub warnings: Vec<String>,
}

/// A file that records no topic keeps the one that it first travelled under, however its goal is reworded.
pub fn topic_to_send(carrier: &Carrier, file: &File) -> Result<String> {
    let path = carrier.repository.name_of(file.path()).filter(|_| topic_of(carrier.project, file).is_none());
    let carried = path.map(|path| carried_topic(&carrier.git, &path)).transpose()?.flatten();
    carried
        .or_else(|| task_name(carrier.project, file))
        .map_or_else(|| slug::slug(None, Some(&file.name.stem), None), Ok)
}

/// `earlier` are the versions of the task that this clone has carried.
pub fn pack(carrier: &Carrier, file: &File, earlier: &[Parcel], options: &PackingOptions) -> Result<Packed> {
    let Carrier { project, repository, git } = carrier;
    if let Some(why) = carrier.unfinished_operation() {
        return Err(Error::Refused(why));
    }
    // Once git has its text, a file that only its time dates looks as if a stash had renewed it.
    project.note_file_time(file);
    let is_shared = !file.format().is_personal && !file.location.is_detached();
    let path = repository.name_of(file.path()).filter(|_| is_shared);
    let bytes = checkpoint_bytes(file, options.with_notes)?;
    let root = Some(path_in_text(&project.root)).filter(|root| !is_shared && file.checkpoint.text.contains(root));

    let (going, staying) = sort_out(carrier, options)?;
    let trees = read_work(carrier, &going, &staying, options.bundle.is_some())?;
    vetting::refuse_unencrypted(carrier, &path.as_deref().map(BString::from))?;
    let blob = git.write_blob(bytes, path.as_deref())?;
    let in_work = path.as_deref().map(|path| repository.git.blob_ids(&trees.work, &[path])).transpose()?;

    let mut left_behind: BTreeSet<BString> = staying.into_iter().collect();
    // What an earlier version had and git ignores by now has not been deleted.
    for version in earlier {
        let gone = git.delta(&version.trees.work, &trees.work)?.into_iter().filter(|(_, entry)| entry.is_none());
        left_behind.extend(gone.map(|(path, _)| path).filter(|path| git.root.join(path.to_path_lossy()).is_file()));
    }
    let mut follows: Vec<String> = earlier.iter().map(|version| version.id.clone()).collect();
    for id in earlier.iter().flat_map(|version| &version.label.follows) {
        if follows.len() < MAX_EARLIER_VERSIONS && !follows.contains(id) {
            follows.push(id.clone());
        }
    }
    let head = repository.head()?;
    let label = Label {
        version: VERSION,
        format: file.format().id.clone(),
        file_name: file.location.file_name().to_owned(),
        records_topic: topic_of(project, file).is_some(),
        is_in_work: in_work.is_some_and(|ids| ids == [Some(blob.clone())]),
        path,
        root,
        branch: head.branch.clone(),
        follows,
        intended: going.iter().filter(|file| file.is_intended).map(|file| file.path.to_string()).collect(),
        left_behind: left_behind.iter().map(BString::to_string).collect(),
        baseline: baseline::to_send(project, file)?,
    };
    Ok(Packed {
        parcel: Parcel::write(git, label, &blob, head.id.as_deref(), trees)?,
        files: going.iter().map(|file| file.path.to_string()).collect::<BTreeSet<_>>().into_iter().collect(),
        notes_skipped: !options.with_notes && file.checkpoint.has_private_notes(),
        warnings: vetting::warnings(carrier, file)?,
    })
}

fn checkpoint_bytes(file: &File, with_notes: bool) -> Result<Vec<u8>> {
    let is_whole = with_notes || !file.checkpoint.has_private_notes();
    let sent = if is_whole { file.checkpoint.edited(&[]) } else { file.checkpoint.without_private_notes() };
    if let Some(secret) = secrets::find(&sent.text).first() {
        return Err(Error::file("push", file.path(), format!("it seems to hold {}; take that out", secret.kind)));
    }
    if is_whole {
        return fs::read(file.path()).map_err(|error| Error::io("read", file.path(), &error));
    }
    refuse_invalid("push", file.path(), file.encoding)?;
    file.encoding.encode(&sent.text).map_err(|cause| Error::file("push", file.path(), cause))
}

/// A `.checkpoint`, or an editor's or a user's copy of one, may hold Notes.
fn is_private(path: &BString) -> bool {
    let name = path.rsplit_str("/").next().unwrap_or_default().to_str_lossy();
    let rest = name.trim_start_matches(['.', '#']).strip_prefix("checkpoint").filter(|_| name.starts_with(['.', '#']));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '~', '#', ' ']))
}

/// An earlier push has left it, perhaps with Notes, or with another task's work.
fn is_bundle_of_tasks(path: &Path) -> bool {
    let is_named_so = path.extension().is_some_and(|extension| extension == "bundle") && path.is_file();
    let Some(file) = is_named_so.then(|| fs::File::open(path).ok()).flatten() else { return false };
    let lines = BufReader::new(file.take(MAX_BUNDLE_HEADER_BYTES)).split(b'\n').map_while(io::Result::ok);
    lines.take_while(|line| !line.is_empty()).any(|line| line.contains_str(SHARED_REFS))
}

/// The uncommitted files that go, and those that stay.
fn sort_out(carrier: &Carrier, options: &PackingOptions) -> Result<(Vec<Dirty>, Vec<BString>)> {
    let real = |path| real_path(path).map_err(|error| Error::io("read", path, &error));
    let (root, folder) = (real(&carrier.git.root)?, real(&carrier.project.folder)?);
    let matcher = |base: &PathBuf| {
        let mut patterns = GitignoreBuilder::new(base);
        for pattern in options.exclude {
            patterns.add_line(None, pattern.trim_start_matches("./"))?;
        }
        patterns.build()
    };
    // The list of files shows paths from the root, and a shell completes them from the folder.
    let invalid = |error| Error::Refused(format!("a pattern to exclude is not valid: {error}"));
    let matchers = [matcher(&root).map_err(invalid)?, matcher(&folder).map_err(invalid)?];
    let bundle = options.bundle.as_deref().map(real).transpose()?;
    let (mut going, mut staying) = (Vec::new(), Vec::new());
    for file in carrier.git.dirty()? {
        let path = root.join(file.path.to_path_lossy());
        let is_excluded = matchers.iter().any(|matcher| {
            path.starts_with(matcher.path())
                && matcher.matched_path_or_any_parents(&path, file.is_repository).is_ignore()
        });
        if is_excluded || is_private(&file.path) || bundle.as_ref() == Some(&path) || is_bundle_of_tasks(&path) {
            staying.push(file.path);
        } else {
            going.push(file);
        }
    }
    Ok((going, staying))
}

/// In these trees, the files that stay are as `HEAD` has them.
fn read_work(carrier: &Carrier, going: &[Dirty], staying: &[BString], is_for_bundle: bool) -> Result<Trees> {
    let git = &carrier.git;
    vetting::refuse_repositories(going)?;
    let deleted: Vec<BString> = going.iter().filter(|file| file.is_deleted).map(|file| file.path.clone()).collect();
    let size = |file: &Dirty| {
        let metadata = git.root.join(file.path.to_path_lossy()).symlink_metadata().ok()?;
        let is_behind_link = || {
            let folders =
                file.path.to_path_lossy().ancestors().skip(1).map(|folder| git.root.join(folder)).collect::<Vec<_>>();
            folders.iter().any(|folder| *folder != git.root && folder.is_symlink())
        };
        (!file.is_deleted && !metadata.is_dir() && !is_behind_link()).then(|| (file.path.clone(), metadata.len()))
    };
    let sizes: BTreeMap<BString, u64> = going.iter().filter_map(size).collect();
    vetting::refuse_unencrypted(carrier, sizes.keys())?;
    let in_lfs = git.kept_by_lfs(sizes.keys())?;
    if is_for_bundle {
        vetting::refuse_lfs_in_bundle(carrier, &in_lfs)?;
    }
    // Before any of it is read.
    vetting::refuse_too_much(
        sizes.iter().filter(|(path, _)| !in_lfs.contains(*path)).map(|(path, size)| (*size, path)).collect(),
    )?;

    let head = carrier.repository.head()?.id.as_deref();
    let mut trees = git.snapshot(head, &deleted, &sizes.into_keys().collect::<Vec<_>>())?.trees;
    let staying: BTreeSet<&BString> = staying.iter().collect();
    for tree in [&mut trees.index, &mut trees.work] {
        let mut delta = git.delta(&trees.head, tree)?;
        delta.retain(|path, _| !staying.contains(path));
        *tree = git.tree_with(&trees.head, &delta)?;
    }
    vetting::refuse_content(carrier, &trees, &in_lfs)?;
    Ok(trees)
}
