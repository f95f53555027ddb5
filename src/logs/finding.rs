//! Which logs are about a folder. Of any other, no more is read than the folder that it names.

use std::fs;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::workspace::{Environment, file_name};

/// A log names its folder within this much.
const MAX_OPENING_BYTES: u64 = 4 * 1024 * 1024;
const ENDING_BYTES: u64 = 256 * 1024;
/// Claude Code cuts a longer name of a folder short.
const MAX_DASHED_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    OpenCode,
}

impl Agent {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::OpenCode => "OpenCode",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Log {
    pub agent: Agent,
    pub id: String,
    /// Empty for OpenCode, which has no file for it.
    pub path: PathBuf,
    /// Where the session began, or the worktree that it has entered since.
    pub folder: PathBuf,
    pub last_active: SystemTime,
}

type IsHere<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// The logs that were written `since`, of sessions in a folder that `is_here`. Each began in one of `roots`.
pub fn find(environment: &Environment, roots: &[PathBuf], is_here: IsHere, since: SystemTime) -> Vec<Log> {
    let home = |variable: &str, folder: &str| {
        (environment.variable)(variable).map(PathBuf::from).or_else(|| Some(environment.home.as_ref()?.join(folder)))
    };
    let mut files: Vec<(Agent, PathBuf)> = Vec::new();
    let mut add = |agent, paths: Vec<PathBuf>| files.extend(paths.into_iter().map(|path| (agent, path)));
    if let Some(home) = home("CLAUDE_CONFIG_DIR", ".claude") {
        let starts: Vec<String> = roots.iter().map(|root| dashed(root)).collect();
        let folders = entries(&home.join("projects"))
            .filter(|folder| starts.iter().any(|start| file_name(folder).starts_with(start)));
        add(Agent::Claude, folders.flat_map(|folder| entries(&folder)).collect());
    }
    if let Some(home) = home("CODEX_HOME", ".codex") {
        let days = entries(&home.join("sessions")).flat_map(|year| entries(&year)).flat_map(|month| entries(&month));
        add(Agent::Codex, days.flat_map(|day| entries(&day)).collect());
    }
    if let Some(home) = home("GEMINI_CLI_HOME", "") {
        add(
            Agent::Gemini,
            entries(&home.join(".gemini/tmp")).flat_map(|project| entries(&project.join("chats"))).collect(),
        );
    }
    if let Some(home) = home("COPILOT_HOME", ".copilot") {
        add(Agent::Copilot, entries(&home.join("session-state")).map(|session| session.join("events.jsonl")).collect());
    }
    let log = |(agent, path): (Agent, PathBuf)| {
        let metadata =
            path.metadata().ok().filter(|metadata| metadata.is_file() && file_name(&path).ends_with(".jsonl"))?;
        let last_active = metadata.modified().ok().filter(|modified| *modified >= since)?;
        let (id, folder) = identify(agent, &path, roots)?;
        let id = id.or_else(|| Some(path.file_stem()?.to_string_lossy().into_owned()))?;
        roots.iter().find(|root| folder.starts_with(root))?;
        // Claude Code can enter a worktree, and each of its rows names the folder.
        let folder = if agent == Agent::Claude && !is_here(&folder) { last_folder(&path)? } else { folder };
        is_here(&folder).then_some(Log { agent, id, path, folder, last_active })
    };
    files.into_par_iter().filter_map(log).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn dashed(folder: &Path) -> String {
    let units = folder.to_string_lossy().encode_utf16().take(MAX_DASHED_CHARS).collect::<Vec<_>>();
    units
        .into_iter()
        .map(|unit| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-'))
        .collect()
}

/// The text of the first member of this name, at any depth, in JSON that may be cut short.
pub(super) fn member(json: &[u8], name: &str) -> Option<String> {
    let key = format!("\"{name}\":");
    let value = json.get(memchr::memmem::find(json, key.as_bytes())? + key.len()..)?;
    serde_json::Deserializer::from_slice(value).into_iter::<String>().next()?.ok()
}

/// From the start of a log up to the row that has this member. A first row may hold a whole system prompt behind it.
fn opening(path: &Path, name: &str) -> Option<Vec<u8>> {
    let mut reader = BufReader::with_capacity(1024, fs::File::open(path).ok()?.take(MAX_OPENING_BYTES));
    let start = reader.fill_buf().ok()?;
    if member(start, name).is_some() {
        return Some(start.to_vec());
    }
    reader.split(b'\n').map_while(Result::ok).find(|row| member(row, name).is_some())
}

fn last_folder(path: &Path) -> Option<PathBuf> {
    let (mut file, mut ending) = (fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(ENDING_BYTES))).ok()?;
    file.take(ENDING_BYTES).read_to_end(&mut ending).ok()?;
    ending.rsplit(|byte| *byte == b'\n').find_map(|row| member(row, "cwd")).map(PathBuf::from)
}

/// Its session's id, if that is not the file's name, and its folder. `None` for a subagent's log.
fn identify(agent: Agent, path: &Path, roots: &[PathBuf]) -> Option<(Option<String>, PathBuf)> {
    let opening = opening(path, if agent == Agent::Gemini { "projectHash" } else { "cwd" }).unwrap_or_default();
    let (value, folder) = (|name| member(&opening, name), member(&opening, "cwd").map(PathBuf::from));
    match agent {
        Agent::Claude if !file_name(path).starts_with("agent-") => {
            let by_its_place =
                || roots.iter().find(|root| path.parent().is_some_and(|own| file_name(own) == dashed(root)));
            Some((None, folder.or_else(|| by_its_place().cloned())?))
        }
        Agent::Codex if memchr::memmem::find(&opening, b"\"subagent\"").is_none() => Some((value("id"), folder?)),
        Agent::Copilot => Some((value("sessionId"), folder?)),
        Agent::Gemini if value("kind").is_none_or(|kind| kind != "subagent") => {
            let hash = value("projectHash")?;
            let has_hash = |folder: &PathBuf| {
                let digest = Sha256::digest(folder.to_string_lossy().as_bytes());
                digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == hash
            };
            // Only this file tells of a session that began below the root.
            let noted = || {
                fs::read_to_string(path.parent()?.with_file_name(".project_root"))
                    .ok()
                    .map(|text| PathBuf::from(text.trim()))
            };
            Some((
                value("sessionId"),
                roots.iter().find(|root| has_hash(root)).cloned().or_else(|| noted().filter(has_hash))?,
            ))
        }
        _ => None,
    }
}
