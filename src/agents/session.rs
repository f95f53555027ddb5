//! A session's record, while one event works on it.

use std::time::{SystemTime, UNIX_EPOCH};

use super::installed::last_run_name;
use super::table::Agent;
use crate::handoff::{SessionRecord, record_name};
use crate::workspace::SessionFolder;

pub struct Session {
    folder: Option<SessionFolder>,
    /// `None` for an event without a session's id, of which nothing is kept.
    pub name: Option<String>,
    pub record: SessionRecord,
    pub last_event: Option<SystemTime>,
    has_changed: bool,
}

impl Session {
    pub fn load(folder: Option<SessionFolder>, agent: &Agent, id: Option<&str>) -> Self {
        let name = id.map(|id| record_name(agent.name, id));
        let stored = folder.as_ref().zip(name.as_ref());
        let record: Option<SessionRecord> = stored.and_then(|(folder, name)| folder.read(name));
        let last_event = stored.and_then(|(folder, name)| folder.modified(name));
        let has_changed = record.is_none();
        let record = record.unwrap_or_else(|| SessionRecord { agent: agent.title.to_owned(), ..Default::default() });
        Self { folder, name, record, last_event, has_changed }
    }

    pub fn change(&mut self) -> &mut SessionRecord {
        self.has_changed = true;
        &mut self.record
    }

    /// What was done while it was not running is not its work, so its last run becomes a record of its own.
    pub fn begin_again(&mut self) {
        if let (Some(folder), Some(name), Some(ended)) = (&self.folder, &self.name, self.last_event) {
            let earlier = format!("{name}-{}", ended.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis());
            folder.write(&earlier, &self.record);
            folder.touch(&earlier, ended);
        }
        let record = self.change();
        (record.began, record.start, record.last, record.is_ended) = (None, None, None, false);
        self.last_event = None;
    }

    pub fn claim_last_use(&mut self) {
        if let (Some(folder), Some(_)) = (&self.folder, &self.name) {
            self.has_changed |= self.record.claim_last_use(folder);
        }
    }

    pub fn store(&self, agent: &Agent, now: SystemTime) {
        let Some(folder) = &self.folder else { return };
        folder.touch(&last_run_name(agent), now);
        let Some(name) = &self.name else { return };
        if self.has_changed {
            folder.write(name, &self.record);
        }
        folder.touch(name, now);
    }
}
