//! Streams a log through its agent's reader.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use chrono::{DateTime, Utc};

use super::event::Event;
use super::finding::{Agent, Log, member};
use super::row::Row;
use super::session::{FileKind, Session};
use super::{claude, codex, copilot, gemini, opencode};
use crate::external::{self, Runner};
use crate::text::both;

/// A longer row, such as one with a picture, is skipped.
const MAX_ROW_BYTES: u64 = 12 * 1024 * 1024;
/// So much is parsed at a time, on two threads.
const BATCH_BYTES: u64 = 2 * 1024 * 1024;
const END_BYTES: u64 = 2 * 1024 * 1024;
/// A log that names its agent's version does so this early.
const ROWS_WITH_VERSION: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Enough to tell whether it left anything.
    End,
}

/// `saved` is a save of this session that we know of otherwise. To write a checkpoint is to save, too.
pub fn read(
    log: &Log,
    extent: Extent,
    runner: &Runner,
    saved: Option<SystemTime>,
    kind_of: &dyn Fn(&Path) -> FileKind,
) -> io::Result<Session> {
    let mut session = Session::new(&log.folder, saved);
    if log.agent == Agent::OpenCode {
        let exported = external::opencode::export(runner, &log.folder, &log.id).map_err(io::Error::other)?;
        let exported = Row::parse(&exported);
        session.version = exported.object("info").value("version");
        for (event, time) in exported.objects("messages").iter().flat_map(|row| events_of(log.agent, row)) {
            session.add(event, time, kind_of);
        }
    } else {
        let mut file = fs::File::open(&log.path)?;
        if extent == Extent::End {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_BYTES)))?;
        }
        add_rows(&mut session, log.agent, BufReader::with_capacity(256 * 1024, file), kind_of)?;
    }
    session.finish();
    Ok(session)
}

/// For text that is in memory, as a fuzzer's is.
#[cfg(any(test, fuzzing))]
pub fn read_rows(agent: Agent, rows: &[u8]) -> io::Result<Session> {
    let mut session = Session::new(Path::new(""), None);
    add_rows(&mut session, agent, rows, &|_| FileKind::Other)?;
    session.finish();
    Ok(session)
}

/// A row that is no JSON, such as a half-written last one, is skipped.
fn add_rows(
    session: &mut Session,
    agent: Agent,
    mut rows: impl BufRead,
    kind_of: &dyn Fn(&Path) -> FileKind,
) -> io::Result<()> {
    let mut is_first_batch = true;
    while let lines @ [_, ..] = next_lines(&mut rows)?.as_slice() {
        if std::mem::take(&mut is_first_batch) {
            let version = |line: &Vec<u8>| {
                ["cli_version", "copilotVersion", "version"].iter().find_map(|name| member(line, name))
            };
            session.version = lines.iter().take(ROWS_WITH_VERSION).find_map(version);
        }
        let read = |lines: &[Vec<u8>]| -> Vec<Timed> {
            lines
                .iter()
                .flat_map(|line| events_of(agent, &Row::parse(str::from_utf8(line).unwrap_or_default())))
                .collect()
        };
        let (front, back) = lines.split_at(lines.len() / 2);
        let (front, back) = both(|| read(front), || read(back));
        front.into_iter().chain(back).for_each(|(event, time)| session.add(event, time, kind_of));
    }
    Ok(())
}

/// Empty at the end.
fn next_lines(rows: &mut impl BufRead) -> io::Result<Vec<Vec<u8>>> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES {
        let mut line = Vec::new();
        match rows.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line)? as u64 {
            0 => break,
            MAX_ROW_BYTES if !line.ends_with(b"\n") => _ = rows.skip_until(b'\n')?,
            length => {
                bytes += length;
                lines.push(line);
            }
        }
    }
    Ok(lines)
}

type Timed = (Event, Option<DateTime<Utc>>);

fn events_of(agent: Agent, row: &Row) -> Vec<Timed> {
    let mut events = Vec::new();
    match agent {
        Agent::Claude => claude::read(row, &mut events),
        Agent::Codex => codex::read(row, &mut events),
        Agent::Gemini => gemini::read(row, &mut events),
        Agent::Copilot => copilot::read(row, &mut events),
        Agent::OpenCode => opencode::read(row, &mut events),
    }
    if events.is_empty() {
        return Vec::new();
    }
    let time = match agent {
        Agent::OpenCode => row.object("info").object("time").value("created").and_then(DateTime::from_timestamp_millis),
        _ => DateTime::parse_from_rfc3339(row.word("timestamp")).ok().map(|time| time.to_utc()),
    };
    events.into_iter().map(|event| (event, time)).collect()
}
