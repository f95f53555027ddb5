//! When a tracker is asked, and which. The real `gh` and `glab` are tried in `editors/agents`.

use serde_json::json;

use crate::client::*;
use crate::sandbox::*;

const OWN_CONFIG: &str = "../config/checkpoint-lsp/config.toml";

fn project(steps: &str) -> Sandbox {
    let sandbox = Sandbox::repository().with(".checkpoint", session("Export").replace("Add retries", steps));
    sandbox.git("remote add origin git@github.com:acme/shop.git");
    for program in ["gh", "glab"] {
        let (log, reply) = (sandbox.path("../asked"), json!({ "title": "Retries", "state": "CLOSED", "id": 1 }));
        let script = format!("echo {program} $GH_HOST$GITLAB_HOST >>{log:?}; cat >>{log:?}.input; echo '{reply}'");
        sandbox.script(&format!("../bin/{program}"), &script);
    }
    sandbox.with("../asked", "")
}

/// The program and the host of each question.
fn asked(sandbox: &Sandbox) -> Vec<String> {
    let lines = sandbox.read("../asked").lines().map(str::to_owned).collect();
    sandbox.write("../asked", "");
    lines
}

#[test]
fn only_the_user_turns_it_on_and_never_for_an_agent() {
    let sandbox = project("Mend #7").with(".checkpoint-lsp.toml", "tracker = true");
    sandbox.run("resume").exits(2).says("only in your own");
    sandbox.write(".checkpoint-lsp.toml", "");
    sandbox.run("resume").says("1. Mend #7");
    assert_eq!(asked(&sandbox), NOTHING);

    sandbox.write(OWN_CONFIG, "tracker = true");
    sandbox.pipe(json!({ "hook_event_name": "SessionStart" }).to_string(), "hook").says("has a checkpoint");
    assert_eq!(crate::mcp::call(&sandbox, "resume", json!({}))["structuredContent"]["next"], json!(["Mend #7"]));
    assert_eq!(asked(&sandbox), NOTHING);
    sandbox.run("resume").says("[acme/shop#7 is closed] Mend #7");
    assert_eq!(asked(&sandbox), ["gh github.com"]);
}

#[test]
fn a_checkpoint_chooses_neither_the_host_nor_the_program() {
    let addresses = ["gitlab.example.com/a/b/-/issues/1", "github.com:8443/a/b/issues/1", "github.com/a/b/-/issues/1"];
    let sandbox = project(&addresses.map(|address| format!("Mend https://{address}")).join("\n- "));
    sandbox.run("resume --tracker").exits(0).says("gitlab.example.com was not contacted").says("3 open");
    assert_eq!(asked(&sandbox), NOTHING);
    sandbox.write(OWN_CONFIG, "tracker-hosts = ['GitLab.example.com']");
    sandbox.run("resume --tracker").says("2 open");
    assert_eq!(asked(&sandbox), ["glab gitlab.example.com"]);
}

#[test]
fn at_most_thirty_are_fetched_and_the_rest_stay_open() {
    let sandbox = project(&(1..=35).map(|number| format!("Mend #{number}")).collect::<Vec<_>>().join("\n- "));
    sandbox.run("resume --tracker").says("only the first 30").says("5 open");
    assert_eq!(asked(&sandbox).len(), 30);
}

#[test]
fn a_secret_is_never_posted() {
    let (sandbox, token) = (project("Ship"), "ghp_q7Rw2Kx9Lm4Tz8Vb1Nc6Hd3Jf5Gs0PaYe2Ui");
    sandbox.run(&format!("save --add --tracker --yes --plan '#1' --done 'Used {token}'")).says("Posted");
    let posted = sandbox.read("../asked.input");
    assert!(posted.contains("Used") && !posted.contains("q7Rw2Kx9"), "{posted}");
}

#[test]
fn with_the_setting_an_editor_has_the_findings_and_a_hover() {
    let sandbox = project("Mend #7").with(OWN_CONFIG, "tracker = true");
    let (mut client, text) = (Client::start(&sandbox, VSCODE), sandbox.read(".checkpoint"));
    client.open(".checkpoint", &text);
    client.await_rules(".checkpoint", &["done-in-tracker"]);
    let line = text.lines().position(|line| line.contains("#7"));
    let place =
        json!({ "textDocument": { "uri": client.uri(".checkpoint") }, "position": { "line": line, "character": 8 } });
    let hover = client.request("textDocument/hover", place)["contents"]["value"].to_string();
    assert!(hover.contains("Retries") && hover.contains("closed"), "{hover}");
}

#[test]
fn a_token_goes_only_to_the_host_that_it_was_set_for() {
    for (host, variables, seen) in [
        ("gitlab.b.example", "GITLAB_HOST=gitlab.a.example GITLAB_TOKEN=a OAUTH_TOKEN=a GITLAB_API_HOST=a", ""),
        ("gitlab.com", "GL_HOST=gitlab.a.example GITLAB_ACCESS_TOKEN=a", ""),
        ("gitlab.b.example", "GITLAB_TOKEN=a", ""),
        ("gitlab.a.example", "GITLAB_HOST=https://GitLab.a.example/ GITLAB_TOKEN=a", "GITLAB_TOKEN=a"),
        ("gitlab.com", "GITLAB_TOKEN=a", "GITLAB_TOKEN=a"),
        ("github.b.example", "GH_HOST=github.a.example GH_ENTERPRISE_TOKEN=a GITHUB_TOKEN=a", ""),
        ("github.b.example", "GITHUB_ENTERPRISE_TOKEN=a", ""),
        ("b.ghe.com", "GH_TOKEN=a", ""),
        ("github.com", "GH_HOST=a.ghe.com GH_TOKEN=a", ""),
        ("github.com", "GH_HOST=github.a.example GH_ENTERPRISE_TOKEN=a GH_TOKEN=b", "GH_TOKEN=b"),
        ("github.a.example", "GH_HOST=github.a.example GH_ENTERPRISE_TOKEN=a", "GH_ENTERPRISE_TOKEN=a"),
        ("github.com", "GH_TOKEN=a", "GH_TOKEN=a"),
    ] {
        let sandbox = project("Mend #7");
        sandbox.git(&format!("remote set-url origin git@{host}:acme/shop.git"));
        for program in ["gh", "glab"] {
            let log = sandbox.path("../seen");
            sandbox.script(&format!("../bin/{program}"), &format!("env | grep -E 'TOKEN|API_HOST' >{log:?}"));
        }
        let variables = variables.split(' ').map(|pair| pair.split_once('=').unwrap());
        finish(sandbox.command("resume --tracker").envs(variables), "").exits(0);
        assert_eq!(sandbox.read("../seen").trim(), seen, "{host}");
    }
}

#[test]
fn only_a_completed_issue_or_a_merged_request_finishes_a_step() {
    for (host, reply, abandoned) in [
        ("github.com", json!({ "url": "https://github.com/acme/shop/pull/7" }), "not_merged"),
        ("github.com", json!({ "stateReason": "NOT_PLANNED" }), "not_planned"),
        ("github.com", json!({ "stateReason": "DUPLICATE" }), "duplicate"),
        ("gitlab.com", json!({ "web_url": "https://gitlab.com/acme/shop/-/merge_requests/7" }), "not_merged"),
        ("gitlab.com", json!({ "_links": { "closed_as_duplicate_of": "https://gitlab.com/8" } }), "duplicate"),
        ("gitlab.com", json!({ "moved_to_id": 8 }), "moved"),
    ] {
        let (sandbox, mut reply) = (project("Mend #7"), reply);
        (reply["title"], reply["state"]) = (json!("Retries"), json!("closed"));
        sandbox.git(&format!("remote set-url origin git@{host}:acme/shop.git"));
        for program in ["gh", "glab"] {
            sandbox.script(&format!("../bin/{program}"), &format!("echo '{reply}'"));
        }
        let resumed = sandbox.run("resume --tracker --json").says("so its step stays open").json();
        assert_has(&resumed, json!({ "next": ["Mend #7"], "done_in_tracker": [], "findings": [] }));
        assert_eq!(resumed["tickets"][0]["abandoned"], abandoned);
        sandbox.run("save --tracker --plan '#1'").says("**Remaining**\n\n- [acme/shop#7 is closed ");
    }
}

#[test]
fn a_remote_is_resolved_as_git_does_and_a_groups_item_is_no_projects() {
    let sandbox = project("Mend #7").with("../home/.ssh/config", "");
    sandbox.script("../bin/ssh", "case $5 in github.com-work) echo hostname github.com;; *) echo hostname $5;; esac");
    sandbox.git("config url.git@github.com-work:acme/.insteadOf work:");
    sandbox.git("remote set-url origin work:shop");
    sandbox.run("resume --tracker").says("[acme/shop#7 is closed]");
    assert_eq!(asked(&sandbox), ["gh github.com"]);

    let sandbox = project("Mend https://gitlab.com/groups/acme/-/work_items/7");
    sandbox.git("remote set-url origin git@gitlab.com:acme/shop.git");
    sandbox.run("resume --tracker").says("1 open").says("GitLab group").never_says("unknown-ticket");
    assert_eq!(asked(&sandbox), NOTHING);
}

#[test]
fn an_old_gh_is_asked_in_another_way_why_an_issue_was_closed() {
    for (reason, next) in [("not_planned", json!(["Mend #7"])), ("completed", json!([]))] {
        let sandbox = project("Mend #7");
        let script = format!(
            r#"case "$*" in
            *stateReason*) echo 'Unknown JSON field: "stateReason"' >&2; exit 1;;
            "api repos/acme/shop/issues/7") echo '{{"state_reason":"{reason}"}}';;
            *) echo '{{"title":"Retries","state":"CLOSED"}}';;
            esac"#
        );
        sandbox.script("../bin/gh", &script);
        assert_eq!(sandbox.run("resume --tracker --json").json()["next"], next);
    }
}
