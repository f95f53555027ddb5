//! Dev servers: recorded in a briefing, stopped on request, and started only once the user has agreed.

mod processes;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Dialogue, Project};
use crate::checkpoint::{Checkpoint, DevServer};
use crate::formats::Role;
use crate::syntax::secrets;
use crate::text::printable;

use crate::handoff::{Tasks, rewrite};
use crate::workspace::{Cause, Error, File, Result};
use processes::Running;

/// The servers meant. None means all of them, and then the user is asked first.
#[derive(Clone, Debug, Default)]
pub struct Ports(pub Vec<u16>);

impl FromStr for Ports {
    type Err = String;

    fn from_str(list: &str) -> std::result::Result<Self, String> {
        let port = |text: &str| {
            text.trim()
                .parse::<u16>()
                .ok()
                .filter(|&port| port > 0)
                .ok_or_else(|| format!("`{text}` is not a port from 1 to 65535"))
        };
        list.split(',')
            .filter(|text| !text.trim().is_empty())
            .map(port)
            .collect::<std::result::Result<_, _>>()
            .map(Self)
    }
}

impl Ports {
    fn include(&self, server: &DevServer) -> bool {
        self.0.is_empty() || server.ports.iter().any(|port| self.0.contains(port))
    }

    fn unmatched<'a>(&self, servers: impl Iterator<Item = &'a DevServer> + Clone, whose: &str) -> Vec<String> {
        self.0
            .iter()
            .filter(|port| !servers.clone().any(|server| server.ports.contains(port)))
            .map(|port| format!("port {port}: not one of {whose}"))
            .collect()
    }
}

#[derive(Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct ServerReport {
    /// What happened, a line each.
    pub lines: Vec<String>,
    /// Nothing was done, because nobody could be asked.
    #[serde(skip)]
    pub needs_choice: bool,
}

fn shown(server: &DevServer) -> String {
    printable(&secrets::mask(&server.to_string()))
}

/// Shows `servers` and gets the user's word, unless they were named by port.
fn is_agreed(
    verb: &str,
    servers: &[&DevServer],
    ports: &Ports,
    may_ask: bool,
    dialogue: &dyn Dialogue,
    report: &mut ServerReport,
) -> bool {
    let listed: Vec<String> = servers.iter().map(|server| format!("  {}", shown(server))).collect();
    let lower = verb.to_lowercase();
    if servers.is_empty()
        || !ports.0.is_empty()
        || (may_ask
            && dialogue
                .confirm(&format!("{verb} these dev servers?\n{}", listed.join("\n")), &format!("Yes, {lower} them")))
    {
        return true;
    }
    let all: Vec<String> = servers.iter().map(|server| server.port_list()).collect();
    report.needs_choice = !(may_ask && dialogue.can_ask());
    report.lines.push(format!(
        "These dev servers were left as they are; to {lower} them, {}",
        dialogue.how_to_set(&format!("{lower}-servers"), &all.join(","))
    ));
    report.lines.extend(listed);
    false
}

impl Project<'_> {
    /// Without a repository of their own around them, servers may be someone else's.
    fn own_repository(&self) -> Option<std::sync::Arc<crate::evidence::Repository>> {
        self.repository().filter(|repository| !self.workspace.environment.is_too_wide(repository.root()))
    }

    fn running_servers(&self) -> Result<Vec<Running>> {
        let worktrees = self.own_repository().and_then(|repository| repository.worktrees().ok().cloned());
        processes::running(&worktrees.unwrap_or_else(|| vec![self.root.clone()]))
    }

    /// Lists the running servers, and keeps the lines of those that are already stopped.
    pub(super) fn with_running_servers(&self, briefing: Checkpoint, warnings: &mut Vec<String>) -> Checkpoint {
        let mut running: Vec<Running> = Vec::new();
        // One command that has started several is to be run once.
        for next in self.running_servers().map_err(|error| warnings.push(error.to_string())).unwrap_or_default() {
            match running.iter_mut().find(|other| other.launcher == next.launcher) {
                Some(other) => other.server.ports.extend(next.server.ports),
                None => running.push(next),
            }
        }
        if running.is_empty() {
            return briefing;
        }
        let Some((index, spec)) = briefing.format.section_for(Role::Servers) else {
            return briefing;
        };
        let is_replaced = |line: &&str| {
            DevServer::parse(line)
                .is_ok_and(|old| running.iter().any(|new| new.server.ports.iter().any(|port| old.ports.contains(port))))
        };
        let kept = briefing
            .dev_server_lines()
            .into_iter()
            .filter(|line| !crate::checkpoint::placeholders::is_only_placeholder(&briefing, *line))
            .map(|line| briefing.raw(line));
        let lines: Vec<String> = kept
            .filter(|line| !is_replaced(line))
            .map(str::to_owned)
            .chain(running.iter().map(|running| running.server.to_string()))
            .collect();
        let edit = match briefing.sections_of(Role::Servers).first() {
            Some(section) => briefing.replace_body(section, &lines.join("\n")),
            None => briefing.insert_section(Some(index), &spec.name, &lines.join("\n")),
        };
        briefing.edited(&[edit])
    }

    /// Notes the running servers in the current briefing, if there is one, and changes nothing else in it.
    pub fn record_servers(&self, warnings: &mut Vec<String>) -> Result<Option<PathBuf>> {
        let Some(file) = Tasks::of(self, Some(&*self.workspace.config(&self.root)?.format("briefing")?))?.current()?
        else {
            return Ok(None);
        };
        let updated =
            self.with_running_servers(Checkpoint::read(file.checkpoint.text.as_str(), file.format()), warnings);
        if updated.text != file.checkpoint.text {
            warnings.extend(rewrite(self, &file, &updated.text, Cause::Fixed)?.warnings);
        }
        Ok(Some(file.path().to_owned()))
    }

    /// Call once they are recorded, so that what is stopped can be started again. Of others the command is told.
    pub fn stop_servers(&self, are_recorded: bool, ports: &Ports, dialogue: &dyn Dialogue) -> Result<ServerReport> {
        let mut running = self.running_servers()?;
        running.retain(|running| ports.include(&running.server));
        let servers: Vec<&DevServer> = running.iter().map(|running| &running.server).collect();
        let mut report = ServerReport {
            lines: ports.unmatched(servers.iter().copied(), "this project's dev servers"),
            needs_choice: false,
        };
        let are_ours = self.own_repository().is_some();
        if running.is_empty() && ports.0.is_empty() {
            report.lines.push("No dev server of this project is running".to_owned());
        } else if is_agreed("Stop", &servers, ports, are_ours, dialogue, &mut report) {
            let outcomes = running.iter().zip(processes::stop(&running)?);
            report.lines.extend(outcomes.map(|(running, is_gone)| {
                let command = if are_recorded {
                    String::new()
                } else {
                    format!("; no briefing records it: {}", shown(&running.server))
                };
                format!(
                    "port {}: {}{command}",
                    running.server.port_list(),
                    if is_gone { "stopped" } else { "could not be stopped" }
                )
            }));
        }
        Ok(report)
    }

    pub fn start_servers(&self, briefing: &File, ports: &Ports, dialogue: &dyn Dialogue) -> Result<ServerReport> {
        let handoffs = self.workspace.environment.handoffs.as_deref();
        let is_users_own = |handoffs: &&Path| {
            briefing.format().is_kept_in_handoffs() && self.workspace.confine(handoffs, briefing.path()).is_ok()
        };
        let Some(handoffs) = handoffs.filter(is_users_own) else {
            return Err(Error::Refused(
                "servers are started only from a briefing under $HANDOFFS: a file in a repository may be anyone's"
                    .into(),
            ));
        };
        processes::ensure_supported()?;
        let mut servers = briefing.checkpoint.dev_servers();
        servers.retain(|server| ports.include(server));
        let mut report =
            ServerReport { lines: ports.unmatched(servers.iter(), "the briefing's dev servers"), needs_choice: false };
        let (listening, stopped): (Vec<&DevServer>, Vec<&DevServer>) =
            servers.iter().partition(|server| processes::listens(server));
        report.lines.extend(
            listening.iter().map(|server| format!("port {}: already listening, left alone", server.port_list())),
        );
        if servers.is_empty() && ports.0.is_empty() {
            report.lines.push("The briefing records no dev server".to_owned());
        } else if is_agreed("Start", &stopped, ports, true, dialogue, &mut report) {
            let start = |server: &&DevServer| {
                let log = briefing.folder().join("logs").join(format!("{}.log", server.ports.first().unwrap_or(&0)));
                let folder = self.workspace.environment.expand_home(Path::new(&server.folder));
                Ok((processes::start(&server.command, &folder, &self.workspace.writable(handoffs, &log)?)?, log))
            };
            let started: Vec<Result<_>> = stopped.iter().map(start).collect();
            let deadline = processes::start_deadline();
            for (server, started) in stopped.iter().zip(started) {
                let outcome = started.map_or_else(
                    |error: Error| format!("did not come up: {error}"),
                    |(child, log)| {
                        format!(
                            "{}; log: {}",
                            if processes::comes_up(server, child, deadline) { "started" } else { "did not come up" },
                            log.display()
                        )
                    },
                );
                report.lines.push(format!("{}: {outcome}", shown(server)));
            }
        }
        Ok(report)
    }
}
