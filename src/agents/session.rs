//! A session's record, while one event works on it.

use std::time::{SystemTime, UNIX_EPOCH};

use super::installed::last_run_name;
use super::table::Agent;
use crate::handoff::{SessionRecord, has_other_session, record_name, uses};
use crate::workspace::SessionFolder;

pub struct Session {
    folder: Option<SessionFolder>,
    /// `None` for an event without a session's id, of which nothing is kept.
    pub name: Option<String>,
    key: Option<String>,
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
        Self { folder, name, key: id.map(uses::session_key), record, last_event, has_changed }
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

    /// The agent's shells and servers may know its process, and not its session.
    pub fn tie_process(&self, process: Option<&str>) {
        if let (Some(folder), Some(key), Some(process)) = (&self.folder, &self.key, process) {
            uses::tie_process(folder, &uses::session_key(process), key);
        }
    }

    /// After a command of ours, of which the agent `told` the input and the output.
    pub fn claim_use(&self, told: &str) {
        if let (Some(folder), Some(key)) = (&self.folder, &self.key) {
            uses::claim_use(folder, key, self.last_event.or(self.record.began), told);
        }
    }

    /// What was saved or resumed in its time is its own, where there is no other session.
    pub fn claim_use_if_alone(&self) {
        if let (Some(folder), Some(name), Some(key)) = (&self.folder, &self.name, &self.key)
            && !has_other_session(folder, name)
        {
            uses::claim_use(folder, key, self.record.began, "");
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
