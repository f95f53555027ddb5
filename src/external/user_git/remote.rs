//! Another repository, or a bundle that stands in for one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::UserGit;
use super::objects::refs_by_name;
use crate::external::Answer;

/// Where tasks lie in a remote.
pub const SHARED_REFS: &str = "refs/checkpoints/";

pub struct Remote<'a> {
    git: &'a UserGit,
    /// A remote's name, an address, or an absolute path.
    address: String,
    is_named: bool,
}

impl<'a> Remote<'a> {
    /// A path begins at `folder`.
    pub fn new(git: &'a UserGit, given: &str, folder: &Path) -> Answer<Self> {
        let is_named = git.text(&["remote"])?.lines().any(|name| name == given);
        let path = folder.join(given);
        let is_path = !is_named && (path.exists() || (given.ends_with(".bundle") && !given.contains("://")));
        Ok(Self { git, address: if is_path { path.display().to_string() } else { given.to_owned() }, is_named })
    }

    pub fn name(&self) -> Option<&str> {
        self.is_named.then_some(&self.address)
    }

    pub fn bundle(&self) -> Option<PathBuf> {
        let path = PathBuf::from(&self.address);
        (path.is_absolute() && self.address.ends_with(".bundle") && !path.is_dir()).then_some(path)
    }

    /// The id of each ref, by its name.
    pub fn refs(&self) -> Answer<BTreeMap<String, String>> {
        self.refs_at(&self.address)
    }

    /// A remote may be pushed to at another address than it is fetched from, and a bundle may be new.
    pub fn refs_before_push(&self) -> Answer<BTreeMap<String, String>> {
        match self.bundle() {
            Some(path) if !path.metadata().is_ok_and(|metadata| metadata.len() > 0) => Ok(BTreeMap::new()),
            Some(path) => {
                let refs = self.refs()?;
                // It is written anew, without the commits that the remotes have.
                if refs.is_empty() || refs.keys().any(|name| !name.starts_with(SHARED_REFS)) {
                    return Err(self.git.fail(format!(
                        "`git bundle` would replace {}, which holds more than tasks; name a new file",
                        path.display()
                    )));
                }
                Ok(refs)
            }
            _ if self.is_named => {
                self.refs_at(&self.git.text(&["remote", "get-url", "--push", "--", &self.address])?)
            }
            _ => self.refs(),
        }
    }

    fn refs_at(&self, address: &str) -> Answer<BTreeMap<String, String>> {
        Ok(refs_by_name(&self.git.text(&["ls-remote", "--refs", "--", address])?))
    }

    /// Commits that whoever pulls from it is known to have. With a bundle, they have those of this clone's remotes.
    pub fn fetched_tips(&self) -> Answer<Vec<String>> {
        let folder = match (self.name(), self.bundle()) {
            (Some(name), _) => format!("refs/remotes/{name}/"),
            (None, Some(_)) => "refs/remotes/".to_owned(),
            (None, None) => return Ok(Vec::new()),
        };
        Ok(self.git.refs(&[&folder])?.into_values().collect())
    }

    /// Brings the objects, and writes no ref.
    pub fn fetch(&self, names: &[&str]) -> Answer<()> {
        let options = [
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-gc",
            "--no-recurse-submodules",
            "--no-prune",
            "--refmap=",
        ];
        let arguments = [&["fetch"], options.as_slice(), &["--", &self.address], names].concat();
        let output = self.git.attempt(&arguments, Vec::new())?;
        if output.code != Some(0) && output.stderr.contains_str("prerequisite") {
            return Err(self.git.fail(
                "`git fetch` failed: the bundle builds on commits that this clone lacks; fetch from your remotes first",
            ));
        }
        self.git.stdout_of(&arguments, output).map(drop)
    }

    /// Sets or deletes the ref `name`. False if it no longer names `old`, and so was left alone.
    pub fn replace(&self, name: &str, old: Option<&str>, new: Option<&str>) -> Answer<bool> {
        if let Some(path) = self.bundle() {
            return self.replace_in_bundle(&path, name, old, new);
        }
        let lease = format!("--force-with-lease={name}:{}", old.unwrap_or_default());
        let refspec = format!("{}:{name}", new.unwrap_or_default());
        let arguments =
            ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", &lease, "--", &self.address, &refspec];
        let output = self.git.attempt(&arguments, Vec::new())?;
        if output.stderr.contains_str("(stale info)") {
            return Ok(false);
        }
        self.git.stdout_of(&arguments, output).map(|_| true)
    }

    /// A bundle takes its refs from a repository, so one is made that borrows this clone's objects.
    fn replace_in_bundle(&self, path: &Path, name: &str, old: Option<&str>, new: Option<&str>) -> Answer<bool> {
        let mut refs = self.refs_before_push()?;
        if refs.remove(name).as_deref() != old {
            return Ok(false);
        }
        if !refs.is_empty() {
            self.fetch(&refs.keys().map(String::as_str).collect::<Vec<_>>())?;
        }
        refs.extend(new.map(|new| (name.to_owned(), new.to_owned())));
        if refs.is_empty() {
            return fs::remove_file(path).map(|()| true).map_err(|error| self.git.fail(error));
        }
        let scratch = self.git.scratch()?;
        let lender = self.git.at(scratch.path());
        let format = format!("--object-format={}", self.git.text(&["rev-parse", "--show-object-format"])?);
        lender.text(&["init", "--quiet", "--template=", &format])?;
        let objects = self.git.own_path("objects")?;
        fs::write(lender.own_path("objects/info/alternates")?, objects.as_os_str().as_encoded_bytes())
            .map_err(|error| self.git.fail(error))?;
        for (name, id) in &refs {
            lender.set_ref(name, id)?;
        }
        let known: String = self.fetched_tips()?.iter().map(|id| format!("^{id}\n")).collect();
        lender
            .run(&["bundle", "create", "--quiet", &self.address, "--all", "--stdin"], known.into_bytes())
            .map(|_| true)
    }
}
