//! Files that cannot be read or written. Each names its cause, and nothing is lost.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use crate::sandbox::*;

/// Root may read and write anything, so under root a copy of the binary runs as another user.
fn run_unprivileged(sandbox: &Sandbox, arguments: &str) -> Output {
    if sandbox.base.metadata().unwrap().uid() != 0 {
        return sandbox.run(arguments);
    }
    let copy = sandbox.base.join("checkpoint-lsp");
    assert!(sandbox.program("cp").arg(BINARY).arg(&copy).status().unwrap().success());
    fs::set_permissions(&sandbox.base, Permissions::from_mode(0o777)).unwrap();
    finish(sandbox.program(copy).args(shlex::split(arguments).unwrap()).uid(65534).gid(65534), "")
}

#[test]
fn what_is_no_text_file_is_named_and_the_rest_is_checked() {
    let sandbox = Sandbox::new()
        .with(".checkpoint", session("TBD"))
        .with("binary/.checkpoint", b"\x80\0")
        .with("folder/.checkpoint/x", "")
        .with("pipe/x", "")
        .linked("loop/.checkpoint", ".checkpoint");
    assert!(sandbox.program("mkfifo").arg("pipe/.checkpoint").status().unwrap().success());
    for (folder, cause) in [
        ("binary", "binary file"),
        ("folder", "a folder"),
        ("pipe", "a pipe"),
        ("loop", "loop"),
        ("absent", "no such file"),
    ] {
        sandbox.run(&format!("check {folder}/.checkpoint .checkpoint")).exits(2).says(cause).says("warning[tbd]");
    }
    assert_eq!(sandbox.run("check").exits(2).says("Checked 1 file").stderr.lines().count(), 4);
}

#[test]
fn a_file_without_permission_is_named() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    fs::set_permissions(sandbox.path(".checkpoint"), Permissions::from_mode(0o000)).unwrap();
    run_unprivileged(&sandbox, "check").exits(2).says("permission denied");
}

#[test]
fn a_file_over_the_limit_is_not_read() {
    let sandbox = Sandbox::new().with(".checkpoint", "");
    fs::File::options().write(true).open(sandbox.path(".checkpoint")).unwrap().set_len(100 << 20).unwrap();
    sandbox.run("check").exits(1).says("error[too-large]").says("4 MiB");
    sandbox.run("resume").exits(2).says("4 MiB");
}

#[test]
fn a_broken_configuration_is_reported_with_its_line() {
    for (mistake, cause) in [
        ("exclude = [", "toml:2"),
        ("excludes = []", "toml:2: unknown field `excludes`"),
        ("[rules]\ntdb = 'off'", "toml:3: there is no rule `tdb`; did you mean `tbd`?"),
        ("[rules]\ntbd = 'never'", "toml:3"),
        ("default-format = 'gstack'", "toml:2"),
        ("docs-dir = '../docs'", "stays inside the project"),
    ] {
        let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", format!("# ours\n{mistake}"));
        for command in ["check", "save --goal a", "resume", "list"] {
            sandbox.run(command).exits(2).says(cause);
        }
    }
}

#[test]
fn a_read_only_folder_leaves_the_file_as_it_was() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    fs::set_permissions(&sandbox.root, Permissions::from_mode(0o555)).unwrap();
    run_unprivileged(&sandbox, "save --goal New").exits(2).says("permission denied");
    fs::set_permissions(&sandbox.root, Permissions::from_mode(0o755)).unwrap();
    assert_eq!((sandbox.read(".checkpoint"), sandbox.names("")), (session("Export"), vec![".checkpoint".to_owned()]));
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_file_as_it_was() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export"));
    let script = format!("trap '' XFSZ; ulimit -f 1; exec '{BINARY}' save --add --goal {}", "a".repeat(5000));
    finish(sandbox.program("sh").args(["-c", &script]), "").exits(2).says("cannot write");
    assert_eq!((sandbox.read(".checkpoint"), sandbox.names("")), (session("Export"), vec![".checkpoint".to_owned()]));
}

#[test]
fn without_a_backup_nothing_is_replaced() {
    let sandbox = Sandbox::new().with(".checkpoint", session("Export")).with("../state", "a file");
    sandbox.run("save --goal New").exits(2).says("backup");
    assert_eq!(sandbox.read(".checkpoint"), session("Export"));
}

#[test]
fn a_damaged_history_is_continued() {
    let sandbox = Sandbox::new().with_history(&[
        ("2026-03-01_09-00", "- Cap the queue"),
        ("2026-03-02_09-00", "None"),
        ("2026-03-03_09-00", "None"),
    ]);
    sandbox.write(".ai/checkpoints/2026-03-02_09-00_export.md", b"\0\0");
    fs::remove_file(sandbox.path(".ai/checkpoints/2026-03-03_09-00_export.md")).unwrap();
    sandbox.run("resume").exits(2).says("binary file");
    sandbox.run("save --format timestamped --goal New").exits(0).says("debt is carried from the checkpoint before it");
    assert!(sandbox.read(".ai/checkpoints/LATEST.md").contains("- Cap the queue"));
    assert_eq!(sandbox.read(".ai/checkpoints/2026-03-02_09-00_export.md"), "\0\0");
}

#[test]
fn git_may_be_absent_or_without_commits() {
    let (without_commits, without_git) = (Sandbox::new(), Sandbox::repository());
    without_commits.git("init -q -b main");
    for format in FORMATS {
        without_commits.run(&format!("save --format {format} --goal Export")).exits(0);
        assert_eq!(without_commits.run("resume --json").json()["format"], format);
        finish(without_git.command(&format!("save --format {format} --goal Export")).env("PATH", ""), "").exits(0);
        assert!(finish(without_git.command("resume --json").env("PATH", ""), "").json()["drift"]["commits"].is_null());
    }
}
