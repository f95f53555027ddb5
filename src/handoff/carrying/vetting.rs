//! What must not leave this machine, or could not arrive whole.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use bstr::{BString, ByteSlice};

use super::Carrier;
use crate::external::user_git::{Dirty, Trees};
use crate::syntax::secrets;
use crate::text::{decode, some_of};
use crate::workspace::{Error, File, Result, submodules};

const MAX_BYTES: u64 = 50 * 1024 * 1024;

fn refuse(what: &str, files: &[String], remedy: &str) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    Err(Error::WouldNotSend(format!("{what}: {}. {remedy}", some_of(files))))
}

pub(super) fn refuse_repositories(dirty: &[Dirty]) -> Result<()> {
    let folders: Vec<String> =
        dirty.iter().filter(|file| file.is_repository).map(|file| file.path.to_string()).collect();
    let what = "uncommitted work in a submodule, or another repository within this one, cannot go";
    refuse(what, &folders, "Commit and push it there, and commit the submodule here")
}

pub(super) fn refuse_lfs_in_bundle(carrier: &Carrier, uncommitted: &BTreeSet<BString>) -> Result<()> {
    let what = "a bundle cannot hold the content of files in Git LFS";
    let names = |paths: &BTreeSet<BString>| -> Vec<String> { paths.iter().map(BString::to_string).collect() };
    if carrier.repository.head()?.id.is_some() {
        let committed = names(&carrier.git.kept_by_lfs(&carrier.git.files_of_unpushed_commits()?)?);
        if !committed.is_empty() {
            return Err(Error::Refused(format!(
                "{what}, and unpushed commits have {}. Push to a remote",
                some_of(&committed)
            )));
        }
    }
    refuse(what, &names(uncommitted), "Push to a remote")
}

/// What the user should know before they agree.
pub(super) fn warnings(carrier: &Carrier, file: &File) -> Result<Vec<String>> {
    let (repository, mut warnings) = (&carrier.repository, Vec::new());
    if let Some(name) = repository.name_of(file.path()).filter(|_| file.location.is_session_file())
        && repository.git.is_tracked(&name)?
    {
        warnings.push("git tracks .checkpoint, so any Notes that were committed go with the commits".to_owned());
    }
    if let Some((then, now)) =
        repository.branch_of(file).zip(repository.head()?.branch.clone()).filter(|(then, now)| then != now)
    {
        warnings.push(format!("the task was saved on the branch {then}, and the work that goes is that of {now}"));
    }
    for folder in submodules(repository.root()) {
        if repository.git.within(&folder).unpushed_commits()? > 0 {
            warnings.push(format!("the submodule {folder} has unpushed commits, which do not go; push them there"));
        }
    }
    Ok(warnings)
}

/// In a locked clone, git passes over the filter without a word, and stores the plain text.
pub(super) fn refuse_unencrypted<'a>(carrier: &Carrier, paths: impl IntoIterator<Item = &'a BString>) -> Result<()> {
    let is_set = |key: String| carrier.repository.git.setting(&key).is_ok_and(|values| !values.is_empty());
    let is_locked = |filter: &str| {
        filter.contains("crypt") && !["clean", "process"].iter().any(|step| is_set(format!("filter.{filter}.{step}")))
    };
    let files: Vec<String> = carrier.git.filtered(paths, is_locked)?.iter().map(BString::to_string).collect();
    refuse("the filter that is to encrypt these is not set up here", &files, "Unlock this clone")
}

/// Each file with its size.
pub(super) fn refuse_too_much(mut files: Vec<(u64, &BString)>) -> Result<()> {
    let mut rest: u64 = files.iter().map(|(size, _)| size).sum();
    let what = format!("the uncommitted files have {} MiB, and the limit is 50. The largest", rest.div_ceil(1 << 20));
    files.sort_unstable();
    let mut largest = Vec::new();
    while rest > MAX_BYTES
        && let Some((size, path)) = files.pop()
    {
        largest.push(path.to_string());
        rest -= size;
    }
    refuse(&what, &largest, "Delete or ignore them")
}

fn credentials(bytes: &[u8]) -> Vec<(String, &'static str)> {
    let Ok((text, _)) = decode(bytes) else { return Vec::new() };
    secrets::find(&text).iter().map(|secret| (secret.span.of(&text).to_owned(), secret.kind)).collect()
}

/// Goes by the stored form, so a file that a filter encrypts passes. LFS stores a file elsewhere, as it is.
pub(super) fn refuse_content(carrier: &Carrier, trees: &Trees, in_lfs: &BTreeSet<BString>) -> Result<()> {
    let (git, reader) = (&carrier.git, &carrier.repository.git);
    let (mut new, mut old) = (BTreeSet::new(), Vec::new());
    for tree in [&trees.index, &trees.work] {
        new.extend(git.delta(&trees.head, tree)?.into_iter().filter_map(|(path, entry)| Some((path, entry?.id))));
        old.extend(git.delta(tree, &trees.head)?.into_values().flatten().map(|blob| blob.id));
    }
    let ids: Vec<String> = new.iter().map(|(_, id)| id.clone()).collect();
    let sizes = git.blob_sizes(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
    refuse_too_much(sizes.into_iter().zip(new.iter().map(|(path, _)| path)).collect())?;

    let mut found = Vec::new();
    for ((path, _), in_blob) in new.iter().zip(reader.read_objects(&ids, |_, bytes| credentials(bytes))?) {
        let on_disk = git.root.join(path.to_path_lossy());
        let is_read = in_lfs.contains(path) && on_disk.metadata().is_ok_and(|file| file.len() <= MAX_BYTES);
        let in_file = if is_read { credentials(&fs::read(on_disk).unwrap_or_default()) } else { Vec::new() };
        found.extend(in_blob.into_iter().flatten().chain(in_file).map(|(value, kind)| (path, value, kind)));
    }
    if found.is_empty() {
        return Ok(());
    }
    // One that is committed already, such as a test's, is no part of the change.
    let committed = reader.read_objects(&old, |_, bytes| credentials(bytes))?.into_iter().flatten().flatten();
    let committed: HashSet<String> = committed.map(|(value, _)| value).collect();
    found.retain(|(_, value, _)| !committed.contains(value));
    found.dedup_by_key(|(path, ..)| *path);
    let files: Vec<String> = found.iter().map(|(path, _, kind)| format!("{path} ({kind})")).collect();
    refuse("the uncommitted changes seem to hold a credential", &files, "Take it out")
}
