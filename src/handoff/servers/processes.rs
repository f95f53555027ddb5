//! The operating system's side of dev servers: listeners, signals and detached processes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use listeners::{Protocol, SocketState};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

use crate::checkpoint::DevServer;
use crate::workspace::{Error, Result};

const TIME_TO_STOP: Duration = Duration::from_secs(2);
const TIME_TO_START: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(40);

pub struct Running {
    pub server: DevServer,
    /// The process whose command is recorded. It may have started several servers.
    pub launcher: u32,
    /// Each process on its ports, with its start time: an id alone may be reused.
    processes: Vec<(Pid, u64)>,
}

pub fn ensure_supported() -> Result<()> {
    if cfg!(any(target_os = "linux", target_os = "macos")) {
        Ok(())
    } else {
        Err(Error::Refused("dev servers are not supported on this system, only on Linux and macOS".into()))
    }
}

/// The ports that each process listens on.
fn tcp_listeners() -> Result<BTreeMap<u32, BTreeSet<u16>>> {
    let all =
        listeners::get_all().map_err(|error| Error::Refused(format!("cannot list the listening ports: {error}")))?;
    let mut ports: BTreeMap<u32, BTreeSet<u16>> = BTreeMap::new();
    for listener in
        all.into_iter().filter(|listener| listener.protocol == Protocol::TCP && listener.state == SocketState::Listen)
    {
        ports.entry(listener.process.pid).or_default().insert(listener.socket.port());
    }
    Ok(ports)
}

fn system() -> Result<System> {
    System::new().map_err(|error| Error::Refused(format!("cannot list processes: {error}")))
}

fn refresh(system: &mut System, ids: &[Pid]) {
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cwd(UpdateKind::Always)
        .with_cmd(UpdateKind::Always)
        .with_user(UpdateKind::Always);
    // A process that cannot be read is then absent, and is left alone.
    _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(ids), true, wanted);
}

/// The user's listeners that work in one of `roots`, other than this program, its ancestors and MCP servers.
pub fn running(roots: &[PathBuf]) -> Result<Vec<Running>> {
    ensure_supported()?;
    let roots: Vec<PathBuf> = roots.iter().filter_map(|root| dunce::canonicalize(root).ok()).collect();
    let mut system = system()?;
    let own = Pid::from_u32(std::process::id());
    let parent = |id: &Pid| {
        refresh(&mut system, &[*id]);
        system.process(*id)?.parent()
    };
    let lineage: Vec<Pid> = std::iter::successors(Some(own), parent).take(256).collect();
    let user = system.process(own).and_then(|process| process.user_id().cloned());
    let listeners = tcp_listeners()?;
    refresh(&mut system, &listeners.keys().map(|id| Pid::from_u32(*id)).collect::<Vec<_>>());
    let mut found: Vec<Running> = Vec::new();
    for (id, ports) in listeners {
        let Some(process) = system
            .process(Pid::from_u32(id))
            .filter(|process| !lineage.contains(&process.pid()) && process.user_id() == user.as_ref())
        else {
            continue;
        };
        let Some(folder) = process.cwd().filter(|folder| roots.iter().any(|root| folder.starts_with(root))) else {
            continue;
        };
        let command = command_line(&arguments_of(process));
        // A project in a folder called `mcp` has ordinary servers too.
        let own_words =
            roots.iter().fold(command.clone(), |command, root| command.replace(&*root.to_string_lossy(), ""));
        if command.is_empty() || own_words.to_lowercase().contains("mcp") {
            continue;
        }
        let identity = (process.pid(), process.start_time());
        let own = (id, folder.to_owned(), command);
        let is_within =
            |id: Pid, folder: &Path| !lineage.contains(&id) && roots.iter().any(|root| folder.starts_with(root));
        let (launcher, folder, command) = launcher_of(&mut system, identity.0, is_within).unwrap_or(own);
        // Workers share their parent's socket.
        match found.iter_mut().find(|other| other.server.ports.iter().any(|port| ports.contains(port))) {
            Some(other) => other.processes.push(identity),
            None => found.push(Running {
                server: DevServer { ports: ports.into_iter().collect(), folder: folder.display().to_string(), command },
                launcher,
                processes: vec![identity],
            }),
        }
    }
    found.sort_by(|a, b| a.server.ports.cmp(&b.server.ports));
    Ok(found)
}

/// The outermost of the programs that only ran the listener for the user, such as `npm run dev`: its id, folder and
/// command. The listener alone lacks what that sets up. A shell, an editor or an agent is none of them.
fn launcher_of(
    system: &mut System,
    listener: Pid,
    is_within: impl Fn(Pid, &Path) -> bool,
) -> Option<(u32, PathBuf, String)> {
    const LAUNCHERS: &[&str] = &[
        "npm",
        "npx",
        "pnpm",
        "yarn",
        "bun",
        "deno",
        "make",
        "just",
        "task",
        "cargo",
        "go",
        "uv",
        "poetry",
        "pipenv",
        "bundle",
        "mix",
        "turbo",
        "nodemon",
        "concurrently",
        "tsx",
        "watchexec",
    ];
    const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];
    let (mut found, mut child) = (None, listener);
    for _ in 0..8 {
        let Some(id) = system.process(child).and_then(|process| process.parent()) else { break };
        refresh(system, &[id]);
        let Some((process, folder)) = system.process(id).and_then(|process| Some((process, process.cwd()?))) else {
            break;
        };
        let arguments = arguments_of(process);
        let name = |word: &str| {
            word.rsplit('/').next().unwrap_or(word).split(['.', '-']).next().unwrap_or_default().to_owned()
        };
        let words: Vec<&str> = arguments.iter().flat_map(|argument| argument.split(' ')).take(2).collect();
        let [program, first] = words.as_slice() else { break };
        let is_interpreted = SHELLS.contains(&&*name(program)) || name(program) == "node";
        let is_script = SHELLS.contains(&&*name(program)) && first.ends_with(".sh");
        let is_launcher =
            LAUNCHERS.contains(&&*name(program)) || (is_interpreted && LAUNCHERS.contains(&&*name(first))) || is_script;
        let is_go_between = SHELLS.contains(&&*name(program)) && *first == "-c";
        if !is_within(id, folder) || !(is_launcher || is_go_between) {
            break;
        }
        if is_launcher {
            found = Some((id.as_u32(), folder.to_owned(), command_line(&arguments)));
        }
        child = id;
    }
    found
}

/// A process that has set its own title leaves empty ones behind it.
fn arguments_of(process: &sysinfo::Process) -> Vec<String> {
    let mut arguments: Vec<String> = process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect();
    while arguments.pop_if(|last| last.is_empty()).is_some() {}
    arguments
}

/// One line that `sh` reads back as these arguments.
fn command_line(arguments: &[String]) -> String {
    let quote =
        |word: &String| match word.contains(|c: char| c.is_control()) || word.contains("</") || word.contains("<!--") {
            true => {
                let escaped = word.bytes().map(|byte| {
                    if byte.is_ascii_alphanumeric() || b" _./:,()=".contains(&byte) {
                        char::from(byte).to_string()
                    } else {
                        format!("\\{byte:03o}")
                    }
                });
                format!("\"$(printf '{}')\"", escaped.collect::<String>())
            }
            false => shlex::try_quote(word).map(String::from).unwrap_or_default(),
        };
    match arguments {
        // A process that has set its own title shows it as one argument.
        [title] if !Path::new(title).exists() => crate::text::printable(title.trim()),
        _ => arguments.iter().map(quote).collect::<Vec<_>>().join(" "),
    }
}

/// TERM, then KILL after two seconds. Tells for each server whether it is gone.
pub fn stop(servers: &[Running]) -> Result<Vec<bool>> {
    let mut system = system()?;
    let mut survivors = |server: &Running, signal: Option<Signal>| {
        refresh(&mut system, &server.processes.iter().map(|(id, _)| *id).collect::<Vec<_>>());
        let alive = server.processes.iter().filter_map(|(id, started)| {
            system
                .process(*id)
                .filter(|process| process.start_time() == *started && process.status() != ProcessStatus::Zombie)
        });
        alive.inspect(|process| _ = signal.map(|signal| process.kill_with(signal))).count()
    };
    for signal in [Signal::Term, Signal::Kill] {
        servers.iter().for_each(|server| _ = survivors(server, Some(signal)));
        let deadline = Instant::now() + TIME_TO_STOP;
        while Instant::now() < deadline && servers.iter().any(|server| survivors(server, None) > 0) {
            thread::sleep(POLL);
        }
    }
    Ok(servers.iter().map(|server| survivors(server, None) == 0).collect())
}

/// The table of listeners lacks other users' processes, which the loopback address still shows.
pub fn listens(server: &DevServer) -> bool {
    let answers = |port: u16| {
        [SocketAddr::from((Ipv4Addr::LOCALHOST, port)), SocketAddr::from((Ipv6Addr::LOCALHOST, port))]
            .iter()
            .any(|address| TcpStream::connect_timeout(address, POLL).is_ok())
    };
    let table = tcp_listeners().unwrap_or_default();
    server.ports.iter().any(|port| table.values().any(|ports| ports.contains(port)) || answers(*port))
}

pub fn start(command: &str, folder: &Path, log: &Path) -> Result<Child> {
    let open = || {
        fs::create_dir_all(log.parent().unwrap_or(log))?;
        let file = fs::File::options().create(true).append(true).open(log)?;
        Ok((file.try_clone()?, file))
    };
    let (stdout, stderr) = open().map_err(|error| Error::io("write", log, &error))?;
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(command).current_dir(folder).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    // A group of its own keeps it from the terminal's Ctrl-C and hang-up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    shell.spawn().map_err(|error| Error::io("start it in", folder, &error))
}

pub fn start_deadline() -> Instant {
    Instant::now() + TIME_TO_START
}

pub fn comes_up(server: &DevServer, mut child: Child, deadline: Instant) -> bool {
    let mut has_failed = || child.try_wait().is_ok_and(|status| status.is_some_and(|status| !status.success()));
    while !listens(server) && !has_failed() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
    // A language server lives long enough to have to collect it.
    thread::spawn(move || child.wait());
    listens(server)
}
