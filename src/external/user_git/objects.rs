//! Blobs, commits and refs.

use std::collections::BTreeMap;
use std::path::Path;

use super::UserGit;
use crate::external::Answer;

impl UserGit {
    /// With a `path`, in the form that the filters for that path make of it.
    pub fn write_blob(&self, bytes: Vec<u8>, path: Option<&str>) -> Answer<String> {
        let filters = path.map_or_else(|| "--no-filters".to_owned(), |path| format!("--path={path}"));
        self.text_for(&["hash-object", "-w", "--stdin", &filters], bytes)
    }

    pub fn read_blob(&self, name: &str, path: Option<&str>) -> Answer<Vec<u8>> {
        match path {
            Some(path) => self.run(&["cat-file", "--filters", &format!("--path={path}"), name], Vec::new()),
            None => self.run(&["cat-file", "blob", name], Vec::new()),
        }
    }

    pub fn blob_sizes(&self, ids: &[&str]) -> Answer<Vec<u64>> {
        let input: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let sizes = self.text_for(&["cat-file", "--batch-check=%(objectsize)"], input.into_bytes())?;
        Ok(sizes.lines().map(|size| size.parse().unwrap_or(0)).collect())
    }

    /// Of files, each with its name and its blob.
    pub fn write_tree(&self, files: &[(&str, &str)]) -> Answer<String> {
        let lines: String = files.iter().map(|(name, id)| format!("100644 blob {id}\t{name}\n")).collect();
        self.text_for(&["mktree"], lines.into_bytes())
    }

    pub fn write_commit(&self, tree: &str, parents: &[&str], message: &str) -> Answer<String> {
        // Like a stash, such a commit needs no identity.
        let mut arguments = if self.user_name()?.is_none() {
            vec!["-c", "user.name=checkpoint-lsp", "-c", "user.email="]
        } else {
            Vec::new()
        };
        arguments.extend(["commit-tree", "-m", message]);
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        arguments.push(tree);
        self.text(&arguments)
    }

    pub fn parents(&self, commit: &str) -> Answer<Vec<String>> {
        Ok(self.text(&["rev-parse", &format!("{commit}^@")])?.lines().map(str::to_owned).collect())
    }

    /// The commits that lead to `tip` and to none of `others`, each as its short hash and subject. Of `others`, those
    /// that this clone lacks are passed over.
    pub fn commits_only_in(&self, tip: &str, others: &[String]) -> Answer<Vec<String>> {
        let input: String = others.iter().map(|id| format!("^{id}\n")).collect();
        let listed =
            self.text_for(&["rev-list", "--oneline", "--ignore-missing", tip, "--stdin", "--"], input.into())?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// The id of each ref below one of `folders`, by its name.
    pub fn refs(&self, folders: &[&str]) -> Answer<BTreeMap<String, String>> {
        let listed = self.text(&[&["for-each-ref", "--format=%(objectname)%09%(refname)"], folders].concat())?;
        Ok(refs_by_name(&listed))
    }

    /// Its log keeps what it named before, and which worktree has set it.
    pub fn set_ref(&self, name: &str, id: &str) -> Answer<()> {
        self.text(&["update-ref", "--create-reflog", "-m", &self.worktree_mark()?, name, id]).map(drop)
    }

    /// Whether another worktree of this clone has set the ref last.
    pub fn was_set_elsewhere(&self, name: &str) -> Answer<bool> {
        let mark = self.text(&["log", "--walk-reflogs", "--max-count=1", "--no-color", "--format=%gs", name, "--"])?;
        Ok(mark.trim() != self.worktree_mark()?)
    }

    /// Git's own folder for a worktree keeps its name when the worktree is moved.
    fn worktree_mark(&self) -> Answer<String> {
        let folder = self.text(&["rev-parse", "--absolute-git-dir"])?;
        Ok(format!("in {}", Path::new(folder.trim()).file_name().unwrap_or_default().display()))
    }

    pub fn is_branch_name(&self, name: &str) -> Answer<bool> {
        Ok(!name.starts_with('-')
            && name != "HEAD"
            && self.succeeds(&["check-ref-format", &format!("refs/heads/{name}")])?)
    }

    /// `None` where git has not been told who its user is.
    pub fn user_name(&self) -> Answer<Option<String>> {
        let identity = self.attempt(&["var", "GIT_AUTHOR_IDENT"], Vec::new())?.stdout;
        Ok(String::from_utf8_lossy(&identity).split_once(" <").map(|(name, _)| name.to_owned()))
    }
}

pub(super) fn refs_by_name(listed: &str) -> BTreeMap<String, String> {
    let refs = listed.lines().filter_map(|line| line.split_once('\t'));
    refs.map(|(id, name)| (name.to_owned(), id.to_owned())).collect()
}
