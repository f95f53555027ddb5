//! What the trackers say of the tickets that a checkpoint names. Nothing is asked unless the user has turned it on.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::Evidence;
use super::tracker_hosts::Hosts;
use crate::checkpoint::{Checkpoint, Entry, TicketMention, suspicious};
use crate::external::tracker::{self, State, Ticket, TicketId};
use crate::external::{Answer, Runner, ssh};
use crate::formats::Role;
use crate::syntax::secrets;
use crate::text::{locked, printable, shorten};
use crate::workspace::{File, Workspace};

const MAX_TICKETS: usize = 30;
const AT_ONCE: usize = 6;
/// On top of the runner's own limit, for all tickets together.
const MORE_TIME: Duration = Duration::from_secs(3);
const MAX_TITLE_CHARS: usize = 200;

/// With a runner of their own, so that a slow tracker leaves git its time.
pub struct Trackers {
    is_allowed: bool,
    is_requested: AtomicBool,
    runner: Runner,
    /// Held while fetching, so that none is fetched twice.
    fetched: Mutex<HashMap<TicketId, Answer<Option<Ticket>>>>,
    passed_over: Mutex<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedTicket {
    pub id: TicketId,
    /// `None` if there is no such ticket, or the user may not see it.
    pub ticket: Option<Ticket>,
}

/// By how each is written. Those that could not be asked about are absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tickets(HashMap<String, NamedTicket>);

impl Tickets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, checkpoint: &Checkpoint, mention: &TicketMention) -> Option<&NamedTicket> {
        self.0.get(checkpoint.raw(mention.span))
    }

    fn named_by<'a>(
        &'a self,
        checkpoint: &'a Checkpoint,
        mentions: &'a [TicketMention],
        entry: &'a Entry,
        counts_asides: bool,
    ) -> impl Iterator<Item = Option<(&'a TicketId, &'a Ticket)>> {
        let own = mentions
            .iter()
            .filter(move |mention| entry.span.contains(mention.span.start) && (counts_asides || !mention.is_aside));
        own.map(|mention| self.of(checkpoint, mention).and_then(|named| Some((&named.id, named.ticket.as_ref()?))))
    }

    /// Such as "#7 is closed", if all that a step names for its own are known to be done.
    pub fn finished(&self, checkpoint: &Checkpoint, mentions: &[TicketMention], step: &Entry) -> Option<String> {
        let done =
            self.named_by(checkpoint, mentions, step, false).map(|named| named.filter(|(_, ticket)| ticket.is_done()));
        in_words(done.collect::<Option<_>>()?)
    }

    /// What became of a step's own tickets that were closed undone.
    pub fn abandoned(&self, checkpoint: &Checkpoint, mentions: &[TicketMention], step: &Entry) -> Option<String> {
        let named = self.named_by(checkpoint, mentions, step, false).flatten();
        in_words(named.filter(|(_, ticket)| ticket.abandoned.is_some()).collect())
    }

    /// What became of a blocker's tickets, if none is open.
    pub fn ended(&self, checkpoint: &Checkpoint, mentions: &[TicketMention], blocker: &Entry) -> Option<String> {
        let named = self.named_by(checkpoint, mentions, blocker, true);
        in_words(named.map(|named| named.filter(|(_, ticket)| ticket.state != State::Open)).collect::<Option<_>>()?)
    }
}

fn in_words(tickets: Vec<(&TicketId, &Ticket)>) -> Option<String> {
    let mut words: Vec<String> =
        tickets.iter().map(|(id, ticket)| format!("{id} is {}", ticket.state_in_words())).collect();
    words.dedup();
    (!words.is_empty()).then(|| words.join(", "))
}

/// A tracker's text is data, like a checkpoint's.
fn made_safe(ticket: Ticket) -> Ticket {
    let safe = |text: &str| printable(&shorten(&secrets::mask(text), MAX_TITLE_CHARS));
    let mark = if suspicious::find(&ticket.title).is_empty() { "" } else { "[suspicious] " };
    Ticket {
        url: safe(&ticket.url),
        title: format!("{mark}{}", safe(&ticket.title)),
        children: ticket.children.into_iter().map(made_safe).collect(),
        ..ticket
    }
}

impl Trackers {
    pub(super) fn new(is_allowed: bool) -> Self {
        let runner = Runner::new(is_allowed);
        runner.allow_more_time(MORE_TIME);
        Self {
            is_allowed,
            is_requested: false.into(),
            runner,
            fetched: Mutex::default(),
            passed_over: Mutex::default(),
        }
    }

    /// As `--tracker` does.
    pub fn request(&self, is_requested: bool) {
        self.is_requested.fetch_or(is_requested, Ordering::Relaxed);
    }

    pub fn are_on(&self, workspace: &Workspace) -> bool {
        let is_configured = || workspace.users_config().is_some_and(|config| config.tracker);
        self.is_allowed && (self.is_requested.load(Ordering::Relaxed) || is_configured())
    }

    pub(super) fn take_failures(&self) -> Vec<String> {
        [std::mem::take(&mut *locked(&self.passed_over)), self.runner.take_failures()].concat()
    }

    fn pass_over(&self, why: String) {
        let mut passed_over = locked(&self.passed_over);
        if !passed_over.contains(&why) {
            passed_over.push(why);
        }
    }

    fn fetch(&self, named: &[(TicketMention, TicketId)]) -> HashMap<TicketId, Answer<Option<Ticket>>> {
        let mut fetched = locked(&self.fetched);
        let mut wanted: Vec<(&TicketId, bool)> = Vec::new();
        for (mention, id) in named {
            if fetched.contains_key(id) || wanted.iter().any(|(other, _)| *other == id) {
                continue;
            } else if fetched.len() + wanted.len() == MAX_TICKETS {
                self.pass_over(format!("only the first {MAX_TICKETS} tickets were fetched"));
                break;
            }
            wanted.push((id, mention.role == Role::Plans));
        }
        let (queue, answers) = (Mutex::new(wanted.iter()), Mutex::new(Vec::new()));
        let next = || locked(&queue).next();
        let work = || {
            while let Some(&(id, is_plan)) = next() {
                let answer = tracker::fetch(&self.runner, id, is_plan).map(|ticket| ticket.map(made_safe));
                locked(&answers).push((id.clone(), answer));
            }
        };
        thread::scope(|scope| {
            (1..AT_ONCE.min(wanted.len())).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        fetched.extend(locked(&answers).drain(..));
        fetched.clone()
    }
}

impl Evidence {
    /// The mentions that may be asked about, each with the ticket that it means.
    pub fn identify_tickets(&self, workspace: &Workspace, file: &File) -> Vec<(TicketMention, TicketId)> {
        if !self.trackers.are_on(workspace) {
            return Vec::new();
        }
        let mentions = file.checkpoint.ticket_mentions();
        if mentions.is_empty() {
            return Vec::new();
        }
        // Another project's numbers mean nothing in this one's origin.
        let repository = if file.knows_project { self.repository(&file.root) } else { None };
        let remotes =
            repository.as_ref().and_then(|repository| repository.git.remote_addresses().ok()).unwrap_or_default();
        let configured = workspace.users_config().map(|config| config.tracker_hosts.clone()).unwrap_or_default();
        let ssh_config =
            workspace.environment.home.as_ref().map(|home| home.join(".ssh/config")).filter(|path| path.is_file());
        let real_host = |alias: &str| ssh::host_name(&self.trackers.runner, ssh_config.as_ref()?, alias).ok()?;
        let hosts = Hosts::new(&remotes, &configured, &workspace.environment, real_host);
        let mut named = Vec::new();
        for mention in &mentions {
            match hosts.identify(mention, &mentions) {
                Ok(id) => named.extend(id.map(|id| (mention.clone(), id))),
                Err(why) => self.trackers.pass_over(why),
            }
        }
        named
    }

    pub fn tickets(&self, workspace: &Workspace, file: &File) -> Tickets {
        let named = self.identify_tickets(workspace, file);
        if named.is_empty() {
            return Tickets::default();
        }
        let fetched = self.trackers.fetch(&named);
        let answered = named.into_iter().filter_map(|(mention, id)| {
            let ticket = fetched.get(&id)?.clone().ok()?;
            Some((file.checkpoint.raw(mention.span).to_owned(), NamedTicket { id, ticket }))
        });
        Tickets(answered.collect())
    }
}
