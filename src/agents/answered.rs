//! One event may reach several installations of the hook, and which of them the agent has approved cannot be known.
//! So the first to hear of an event answers it.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::workspace::SessionFolder;

/// An agent may run its hooks one after another, each up to its time limit.
const SAME_EVENT_WITHIN: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
struct Answered {
    event: String,
    installation: String,
    time: SystemTime,
}

/// False if another installation has taken `event`. The same one hears of it again only if it has happened again.
pub fn take_event(folder: &SessionFolder, event: String, installation: String, now: SystemTime) -> bool {
    let mut is_taken = false;
    folder.update("answered", |recent: &mut Vec<Answered>| {
        recent.retain(|earlier| earlier.time + SAME_EVENT_WITHIN > now);
        is_taken = recent.iter().any(|earlier| earlier.event == event && earlier.installation != installation);
        if !is_taken {
            recent.push(Answered { event, installation, time: now });
        }
    });
    !is_taken
}
