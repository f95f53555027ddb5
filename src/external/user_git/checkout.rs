//! Changes a worktree, its index and its branch.

use bstr::BString;

use super::command::nul_ended;
use super::worktree::Snapshot;
use super::{Delta, UserGit};
use crate::external::Answer;

const REASON: &str = "checkpoint-lsp pull";

pub struct Checkout {
    pub from: Snapshot,
    /// The trees that the index and the worktree are to hold.
    pub index: String,
    pub work: String,
    /// The paths that have been added with `--intent-to-add` and are to be so no longer, and those that are to be.
    pub no_longer_intended: Vec<BString>,
    pub intended: Vec<BString>,
    /// There, the uncommitted paths. They are written even if they lie outside its cone.
    pub in_sparse_checkout: Option<Vec<BString>>,
    /// `None` for a detached `HEAD`.
    pub branch: Option<String>,
    /// Where that branch is now, and where `HEAD` is to be.
    pub tip: Option<String>,
    pub commit: Option<String>,
}

impl UserGit {
    /// In this order, a run that is cut off has left only what the next one would write too.
    pub fn check_out(&self, checkout: &Checkout) -> Answer<()> {
        let Checkout { from, index, work, .. } = checkout;
        let lock = self.own_path("index.lock")?;
        if lock.exists() {
            return Err(self.fail(format!("another git command seems to be running, since {} exists", lock.display())));
        }
        self.rehearse(&from.trees.work, work)?;
        // It refuses a file that has changed since the snapshot.
        from.git.text(&["read-tree", "-m", "-u", &from.trees.work, work])?;

        let mut staged: Delta = checkout.no_longer_intended.iter().map(|path| (path.clone(), None)).collect();
        staged.extend(self.delta(&from.trees.index, index)?);
        self.stage(&staged, index.len())?;
        if let Some(paths) = &checkout.in_sparse_checkout {
            self.succeeds(&["sparse-checkout", "reapply"])?;
            self.write_outside_cone(checkout, paths)?;
        }
        if !checkout.intended.is_empty() {
            let arguments = ["add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
            let literal = |path: &BString| BString::from([b":(literal)", path.as_slice()].concat());
            self.run(&arguments, nul_ended(&checkout.intended.iter().map(literal).collect::<Vec<_>>()))?;
        }
        self.move_head(checkout)?;
        // It fails where files are modified.
        self.succeeds(&["update-index", "-q", "--refresh"]).map(drop)
    }

    fn write_outside_cone(&self, checkout: &Checkout, paths: &[BString]) -> Answer<()> {
        let (scratch, nothing) = (self.scratch()?, self.tree_of(None)?);
        let among = |tree: &str| -> Answer<Vec<u8>> {
            let files = self.delta(&nothing, tree)?;
            Ok(nul_ended(paths.iter().filter(|path| files.contains_key(*path))))
        };
        let git = self.with_index(&scratch.path().join("index"));
        git.text(&["read-tree", &checkout.work])?;
        git.run(&["checkout-index", "--force", "-z", "--stdin"], among(&checkout.work)?)?;
        self.run(&["update-index", "--no-skip-worktree", "-z", "--stdin"], among(&checkout.index)?).map(drop)
    }

    /// Writes the files elsewhere first, so that a filter which fails, as when it cannot download one, changes nothing.
    fn rehearse(&self, from: &str, to: &str) -> Answer<()> {
        let (scratch, delta) = (self.scratch()?, self.delta(from, to)?);
        let git = self.with_index(&scratch.path().join("index"));
        git.text(&["read-tree", to])?;
        let written = delta.iter().filter(|(_, entry)| entry.is_some()).map(|(path, _)| path);
        let prefix = format!("--prefix={}/", scratch.path().join("files").display());
        git.run(&["checkout-index", "--force", &prefix, "-z", "--stdin"], nul_ended(written)).map(drop)
    }

    fn move_head(&self, checkout: &Checkout) -> Answer<()> {
        match (&checkout.branch, &checkout.commit) {
            (Some(branch), commit) => {
                let name = format!("refs/heads/{branch}");
                if let Some(commit) = commit {
                    self.text(&[
                        "update-ref",
                        "-m",
                        REASON,
                        &name,
                        commit,
                        checkout.tip.as_deref().unwrap_or_default(),
                    ])?;
                }
                self.text(&["symbolic-ref", "-m", REASON, "HEAD", &name]).map(drop)
            }
            (None, Some(commit)) => self.text(&["update-ref", "--no-deref", "-m", REASON, "HEAD", commit]).map(drop),
            (None, None) => Ok(()),
        }
    }

    /// As `git switch` would, if `remote` has a branch of that name.
    pub fn follow(&self, branch: &str, remote: &str) -> Answer<()> {
        self.succeeds(&["branch", &format!("--set-upstream-to=refs/remotes/{remote}/{branch}"), branch]).map(drop)
    }

    /// The worktree in which a branch is checked out.
    pub fn worktree_on(&self, branch: &str) -> Answer<Option<String>> {
        let name = format!("refs/heads/{branch}");
        let listed = self.text(&["for-each-ref", "--format=%(refname) %(worktreepath)", &name])?;
        Ok(listed
            .lines()
            .find_map(|line| line.strip_prefix(&name)?.strip_prefix(' '))
            .map(str::to_owned)
            .filter(|path| !path.is_empty()))
    }
}
