//! Which of the user's tokens `gh` or `glab` must not see. Both send a token from a variable to whatever host they ask.

use super::Tracker;

const GITLAB_TOKENS: &[&str] =
    &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GLAB_TOKEN", "OAUTH_TOKEN", "JOB_TOKEN", "CI_JOB_TOKEN"];
/// For github.com, and for a company's host below ghe.com.
const GITHUB_TOKENS: &[&str] = &["GH_TOKEN", "GITHUB_TOKEN"];
const GITHUB_SERVER_TOKENS: &[&str] = &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
/// The second is GitHub's name for a server on this machine.
const GITHUB_HOSTS: &[&str] = &["github.com", "github.localhost"];

/// The host in a variable, which may hold a whole address.
pub fn host_in(value: &str) -> String {
    let rest = value.split_once("://").map_or(value, |(_, rest)| rest);
    rest.split('/').next().unwrap_or(rest).to_lowercase()
}

/// The variables that the user has set for another host than `host`. A login that the program stores is per host.
pub fn for_other_hosts(tracker: Tracker, host: &str, variable: impl Fn(&str) -> Option<String>) -> Vec<&'static str> {
    let first_set = |names: &[&str]| names.iter().find_map(|name| variable(name).filter(|value| !value.is_empty()));
    if tracker == Tracker::GitLab {
        let own = first_set(&["GITLAB_HOST", "GITLAB_URI", "GL_HOST"]).unwrap_or_else(|| "gitlab.com".to_owned());
        if host_in(&own) == host {
            return Vec::new();
        }
        // The API's address would also lead this host's stored login to the other one.
        return [GITLAB_TOKENS, &["GITLAB_API_HOST"]].concat();
    }
    let own = first_set(&["GH_HOST"]).map(|value| host_in(&value));
    if own.as_deref() == Some(host) {
        return Vec::new();
    }
    // Beside a server's own token, the plain one can only be meant for github.com.
    let is_plain_token_free =
        own.is_none_or(|own| !own.ends_with(".ghe.com") && first_set(GITHUB_SERVER_TOKENS).is_some());
    if is_plain_token_free && GITHUB_HOSTS.contains(&host) {
        GITHUB_SERVER_TOKENS.to_vec()
    } else {
        [GITHUB_TOKENS, GITHUB_SERVER_TOKENS].concat()
    }
}
