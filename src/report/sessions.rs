//! Sessions that left work unsaved, in words.

use super::Remedies;
use crate::handoff::UnsavedSession;
use crate::syntax::date::{DateTime, age};
use crate::text::{count, printable};

const SHOWN_FILES: usize = 10;

pub fn unsaved_sentence(session: &UnsavedSession, now: DateTime, remedies: &Remedies) -> String {
    let id = session.id.as_ref().map(|id| format!(" {id}")).unwrap_or_default();
    format!("{} {}", unsaved_facts(session, now), remedies.recover.replace(" ID", &id))
}

/// Others may have worked in the same folder meanwhile, so it says what changed and not who changed it.
pub(super) fn unsaved_facts(session: &UnsavedSession, now: DateTime) -> String {
    let when = session.last_active.map(|time| age(time, now)).unwrap_or_default();
    let how = if session.ended {
        format!("ended without saving ({when})")
    } else {
        format!("crashed without saving, or is still running (last active {when})")
    };
    if session.files.is_empty() {
        return format!("A session of {} {how}.", session.agent);
    }
    let mut names = session.files.iter().take(SHOWN_FILES).cloned().collect::<Vec<_>>().join(", ");
    if session.files.len() > SHOWN_FILES {
        names += &format!(" and {} more", session.files.len() - SHOWN_FILES);
    }
    let commits =
        if session.commits > 0 { format!(", with {},", count(session.commits, "commit")) } else { String::new() };
    let branch = session.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let (agent, files) = (&session.agent, count(session.files.len(), "file"));
    printable(&format!("A session of {agent} {how}. In its time{commits} {files} changed{branch}: {names}."))
}
