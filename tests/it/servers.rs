//! Dev servers, with real listeners on loopback that the tests start and end.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::sandbox::*;

const LISTENER: &str = "listener-port";

#[test]
#[ignore = "no test: the others run this binary again as their dev server"]
fn dev_server() {
    let port = std::fs::read_to_string(LISTENER).unwrap();
    let listener = TcpListener::bind(format!("127.0.0.1:{port}")).unwrap();
    std::fs::write(LISTENER, listener.local_addr().unwrap().port().to_string()).unwrap();
    std::fs::write("listener-id", std::process::id().to_string()).unwrap();
    println!("\nlistening");
    // It ends by itself, should a failing test leave it behind.
    std::thread::sleep(std::time::Duration::from_secs(60));
}

fn listens(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start(sandbox: &Sandbox, folder: &str, extra_argument: &str) -> Self {
        sandbox.write(&format!("{folder}/{LISTENER}"), "0");
        let mut command = sandbox.program(std::env::current_exe().unwrap());
        let mut process = command
            .args(["--exact", "--ignored", "--nocapture", "servers::dev_server", extra_argument])
            .current_dir(sandbox.path(folder))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        assert!(BufReader::new(process.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "listening"));
        Self { process, port: sandbox.read(&format!("{folder}/{LISTENER}")).parse().unwrap() }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn a_server_is_recorded_stopped_and_restarted_only_on_request() {
    let sandbox = Sandbox::repository();
    let (ours, outside, tool) = (
        Server::start(&sandbox, "web", "it's | odd\n"),
        Server::start(&sandbox, "../other", "x"),
        Server::start(&sandbox, "tools", "mcp"),
    );
    let port = ours.port;
    let path =
        sandbox.run("save a --format briefing --goal a --json --stop-servers").exits(1).says("left as they are").json()
            ["path"]
            .as_str()
            .unwrap()
            .to_owned();
    let recorded = |text: String| {
        text.lines()
            .filter(|line| line.contains(" | "))
            .map(|line| line.split(" | ").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!((recorded(sandbox.read(&path)), listens(port)), (vec![port.to_string()], true));

    sandbox
        .run(&format!("save a --next b --stop-servers={port},{},{}", outside.port, tool.port))
        .exits(0)
        .says(&format!("port {port}: stopped"));
    sandbox.run("save a --next c").exits(0);
    assert_eq!(recorded(sandbox.read(&path)), [port.to_string()]);
    sandbox.run("resume --yes").exits(0).says(&format!("Dev servers: {port}"));
    sandbox.run("resume --yes --start-servers").exits(1).says("servers::dev_server");
    assert_eq!([port, outside.port, tool.port].map(listens), [false, true, true]);

    sandbox.run(&format!("resume --start-servers={port}")).exits(0).says("started; log:");
    let came_up = listens(port);
    let again = sandbox.run(&format!("resume --start-servers={port}"));
    assert!(
        sandbox
            .program("sh")
            .args(["-c", &format!("kill {}", sandbox.read("web/listener-id"))])
            .status()
            .unwrap()
            .success()
    );
    again.says("already listening");
    assert!(came_up && Path::new(&path).with_file_name(format!("logs/{port}.log")).exists());
}

#[test]
fn a_server_that_does_not_come_up_is_reported_and_a_repositorys_is_never_run() {
    let sandbox = Sandbox::repository();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let text = briefing("Export").replace(
        "<dev-servers/>",
        &format!("<dev-servers>\n{port} | {} | touch ran; exit 3\n</dev-servers>", sandbox.root.display()),
    );
    let sandbox = sandbox.with("briefing.md", &text);
    sandbox.run(&format!("resume --start-servers={port}")).exits(2).says("only from a briefing under $HANDOFFS");
    assert!(!sandbox.path("ran").exists());
    sandbox
        .with("../handoffs/shop/a/briefing.md", text)
        .run(&format!("resume --start-servers={port}"))
        .exits(0)
        .says("did not come up");
}

#[test]
fn a_server_is_recorded_by_the_users_command_and_stopped_without_new_content() {
    let sandbox = Sandbox::repository().with(&format!("web/{LISTENER}"), "0");
    sandbox.run("save --format briefing --goal Export --next Go");
    let listener = std::env::current_exe().unwrap();
    sandbox.write(
        "dev.sh",
        format!("(cd web && exec '{}' --exact --ignored --nocapture servers::dev_server)\nexit\n", listener.display()),
    );
    let mut process = sandbox.program("sh").arg("dev.sh").stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(process.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "listening"));
    let server = Server { process, port: sandbox.read(&format!("web/{LISTENER}")).parse().unwrap() };

    sandbox.run(&format!("save --stop-servers={}", server.port)).exits(0).says("stopped");
    assert!(!listens(server.port));
    sandbox.run("resume --full").says(&format!("{} | {} | sh dev.sh", server.port, sandbox.root.display()));
}
