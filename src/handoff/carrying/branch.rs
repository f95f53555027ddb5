//! Where a pull leaves the task's branch.

use super::{Carrier, Parcel, conflict};
use crate::text::count;
use crate::workspace::Result;

pub(super) const OWN_BRANCH: &str =
    "Give your branch another name with `git branch --move`, pull again, and then merge the two";

/// The sender's, unless the branch is ahead of that here. `tip` is where the branch is here.
pub(super) fn commit_to_check_out(
    carrier: &Carrier,
    parcel: &Parcel,
    tip: Option<&str>,
    earlier: &[&Parcel],
) -> Result<Option<String>> {
    let (git, own) = (&carrier.git, carrier.repository.head()?);
    if let Some(why) = carrier.unfinished_operation() {
        return conflict(why, Vec::new());
    }
    if let (None, Some(detached)) = (&own.branch, &own.id) {
        let kept_by = git.refs(&[])?.into_values().chain(parcel.head.clone());
        if !git.commits_only_in(detached, &kept_by.collect::<Vec<_>>())?.is_empty() {
            let reason = "HEAD has commits that are on no branch. Keep them with `git branch NAME`, and pull again";
            return conflict(reason.to_owned(), Vec::new());
        }
    }
    let Some(branch) = &parcel.label.branch else { return Ok(parcel.head.clone()) };
    if let Some(worktree) = git.worktree_on(branch)?.filter(|_| own.branch.as_ref() != Some(branch)) {
        return conflict(format!("its branch {branch} is checked out in {worktree}. Pull there"), Vec::new());
    }
    let (Some(tip), Some(sent)) = (tip, &parcel.head) else {
        return Ok(tip.map(str::to_owned).or(parcel.head.clone()));
    };
    // The sender has had all that is here, and has amended, rebased or dropped it.
    let is_rewritten = earlier
        .iter()
        .any(|version| version.head.as_deref() == Some(tip) && version.label.branch == parcel.label.branch);
    match carrier.repository.git.ahead_and_behind(tip, sent)? {
        (0, _) => Ok(Some(sent.clone())),
        _ if is_rewritten => Ok(Some(sent.clone())),
        (_, 0) => Ok(Some(tip.to_owned())),
        _ if !carrier.repository.shallow().is_empty() && carrier.repository.git.merge_base(tip, sent)?.is_none() => {
            conflict(
                "this clone is too shallow to tell how the branch has moved. Run `git fetch --unshallow`".to_owned(),
                Vec::new(),
            )
        }
        (here, there) => {
            let counts = format!("{} only here, and {there} only there", count(here, "commit"));
            conflict(format!("the branch {branch} has diverged, with {counts}. {OWN_BRANCH}"), Vec::new())
        }
    }
}
