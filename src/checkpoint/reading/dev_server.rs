//! A line of a briefing's dev servers: `port | cwd | command`.

use std::fmt;

use crate::checkpoint::{Checkpoint, is_absolute};
use crate::formats::Role;
use crate::syntax::{LineKind, name_key};
use crate::text::{Span, is_blank};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DevServer {
    pub ports: Vec<u16>,
    pub folder: String,
    pub command: String,
}

impl DevServer {
    /// The error says what is wrong with the line.
    pub fn parse(line: &str) -> Result<Self, &'static str> {
        let unquoted = |text| -> &str {
            let text = str::trim_matches(text, is_blank);
            text.strip_prefix('`')
                .and_then(|text| text.strip_suffix('`'))
                .filter(|inner| !inner.contains('`'))
                .unwrap_or(text)
        };
        let line = unquoted(line);
        let row = line.strip_prefix('|').map_or(line, |row| row.strip_suffix('|').unwrap_or(row));
        let mut parts = row.splitn(3, '|').map(unquoted);
        let (Some(ports), Some(folder), Some(command)) = (parts.next(), parts.next(), parts.next()) else {
            return Err("it needs three parts");
        };
        let ports =
            ports.split(',').map(|port| port.trim_matches(is_blank).parse::<u16>().ok().filter(|&port| port > 0));
        let ports = ports.collect::<Option<Vec<u16>>>().ok_or("a port must be a number from 1 to 65535")?;
        if !is_absolute(folder) {
            return Err("its folder must be an absolute path");
        } else if command.is_empty() {
            return Err("its command is missing");
        }
        Ok(Self { ports, folder: folder.to_owned(), command: command.to_owned() })
    }

    pub fn port_list(&self) -> String {
        self.ports.iter().map(u16::to_string).collect::<Vec<_>>().join(",")
    }
}

impl fmt::Display for DevServer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} | {} | {}", self.port_list(), self.folder, self.command)
    }
}

impl Checkpoint {
    /// The lines that ought to be dev servers.
    pub fn dev_server_lines(&self) -> Vec<Span> {
        let sections =
            self.sections_of(Role::Servers).into_iter().filter(|section| !self.section_entries(section).is_empty());
        let lines = sections.flat_map(|section| self.document.lines_in(section.body));
        let is_entry = |line: &&crate::syntax::Line| {
            matches!(line.kind, LineKind::Text | LineKind::Item | LineKind::TableRow)
                && !["port cwd command", ""].contains(&name_key(self.raw(line.content)).as_str())
                && !crate::checkpoint::says_none(self.raw(line.content))
        };
        lines.filter(is_entry).map(|line| self.before_comment(line.content)).collect()
    }

    pub fn dev_servers(&self) -> Vec<DevServer> {
        self.dev_server_lines().into_iter().filter_map(|line| DevServer::parse(self.raw(line)).ok()).collect()
    }
}
