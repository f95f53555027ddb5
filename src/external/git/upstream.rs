//! The branch that a local one follows, as it was last fetched.

use super::Git;
use crate::external::Answer;

impl Git {
    /// Its last commit. `None` too if it has been deleted.
    pub fn upstream_of(&self, branch: &str) -> Answer<Option<String>> {
        let listed = self.text(&["for-each-ref", "--format=%(upstream)", &format!("refs/heads/{branch}")])?;
        let Some(upstream) = listed.lines().find(|name| !name.is_empty()) else { return Ok(None) };
        Ok(self.object_ids(&[upstream.to_owned()])?.pop().flatten())
    }

    /// How many commits only `own` has, and how many only `other`.
    pub fn ahead_and_behind(&self, own: &str, other: &str) -> Answer<(usize, usize)> {
        let counts = self.text(&["rev-list", "--left-right", "--count", &format!("{own}...{other}"), "--"])?;
        let mut counts = counts.split_whitespace().filter_map(|count| count.parse().ok());
        counts.next().zip(counts.next()).ok_or_else(|| self.fail("it did not count the commits"))
    }

    /// How many of `HEAD`'s commits no remote had when it was last fetched.
    pub fn unpushed_commits(&self) -> Answer<usize> {
        Ok(self.text(&["rev-list", "--count", "HEAD", "--not", "--remotes", "--"])?.trim().parse().unwrap_or(0))
    }

    /// The files that are new or changed in the later commit.
    pub fn written_between(&self, earlier: &str, later: &str) -> Answer<Vec<String>> {
        let paths = self.text(&["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", earlier, later, "--"])?;
        Ok(paths.split_terminator('\0').map(str::to_owned).collect())
    }
}
