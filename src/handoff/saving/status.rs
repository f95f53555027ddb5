//! A status, in the words of a format.

use crate::formats::{FieldKind, Format};
use crate::lexicon::Concept;
use crate::syntax::name_key;
use crate::workspace::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Underway,
    Blocked,
    Finished,
}

impl Progress {
    pub fn of(status: &str) -> Self {
        let key = name_key(status.split(['(', '—', '#']).next().unwrap_or_default());
        if Concept::FinishedStatus.has(&key) {
            Self::Finished
        } else if key.split(' ').any(|word| Concept::BlockedHeading.has(word)) {
            Self::Blocked
        } else {
            Self::Underway
        }
    }

    /// `None` if the format has no word for it.
    pub fn word_in(self, format: &Format) -> Option<&'static str> {
        let [underway, blocked, finished] = format.storage.as_ref()?.statuses;
        let word = match self {
            Self::Underway => underway,
            Self::Blocked => blocked,
            Self::Finished => finished,
        };
        (!word.is_empty()).then_some(word)
    }
}

/// The format's own spelling of a status, if it allows only some.
pub fn spelt_for(format: &Format, given: &str) -> Result<String> {
    let allowed = format
        .fields
        .iter()
        .find_map(|spec| if let FieldKind::Status(values) = spec.kind { Some(values) } else { None });
    let Some(values @ [_, ..]) = allowed else { return Ok(given.to_owned()) };
    let known = values.iter().find(|known| name_key(given) == name_key(known));
    known
        .map(|known| (*known).to_owned())
        .ok_or_else(|| Error::Refused(format!("`{given}` is not a status; use one of {}", values.join(", "))))
}
