//! Which tracker a mention means, and whether it may be asked. A checkpoint must not choose where a token goes.

use crate::checkpoint::TicketMention;
use crate::external::tracker::{TicketId, Tracker, host_in};
use crate::workspace::Environment;

/// The host and the project of a remote. The port of SSH is not that of the tracker.
fn remote(address: &str, real_host: impl Fn(&str) -> Option<String>) -> Option<(String, String)> {
    let (authority, path) = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => address.split_once(':').filter(|(host, _)| !host.contains('/') && host.len() > 1)?,
    };
    let host = authority.rsplit('@').next()?;
    let alias = host.split(':').next()?;
    let host = if address.starts_with("http") {
        host.to_owned()
    } else {
        real_host(alias).unwrap_or_else(|| alias.to_owned())
    };
    let host = host.to_lowercase();
    let host = ["ssh.", "altssh.", "www."].iter().fold(host.as_str(), |host, alias| host.trim_start_matches(alias));
    let project = path.trim_matches('/').trim_end_matches(".git");
    let is_plain = |text: &str, marks: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    (is_plain(host, ".-:") && is_plain(project, "._-/")).then(|| (host.to_owned(), project.to_owned()))
}

pub struct Hosts<'a> {
    /// The origin comes first.
    remotes: Vec<(String, String)>,
    configured: &'a [String],
    environment: &'a Environment,
}

impl<'a> Hosts<'a> {
    /// `real_host` gives the host behind an SSH alias, such as `github.com-work`.
    pub fn new(
        addresses: &[String],
        configured: &'a [String],
        environment: &'a Environment,
        real_host: impl Fn(&str) -> Option<String>,
    ) -> Self {
        // SSH may reach a tracker's own name through a tunnel or a bare address, where its API is not.
        let behind = |alias: &str| {
            let is_known = ["github.com", "gitlab.com"].contains(&alias) || configured.iter().any(|host| host == alias);
            let is_name = |host: &String| host != "localhost" && host.parse::<std::net::IpAddr>().is_err();
            if is_known { None } else { real_host(alias).filter(is_name) }
        };
        Self {
            remotes: addresses.iter().filter_map(|address| remote(address, behind)).collect(),
            configured,
            environment,
        }
    }

    /// By its name, or the variables of the two programs. Only where those are silent, by how its tickets are written.
    fn tracker_of(&self, host: &str, all: &[TicketMention]) -> Option<Tracker> {
        let is_named_by =
            |variable| host_in(&(self.environment.variable)(variable).unwrap_or_default().to_string_lossy()) == host;
        if is_named_by("GITLAB_HOST") || host.contains("gitlab") {
            return Some(Tracker::GitLab);
        } else if is_named_by("GH_HOST") || host.contains("github") || host.ends_with(".ghe.com") {
            return Some(Tracker::GitHub);
        } else if ["bitbucket.org", "codeberg.org"].contains(&host) {
            return None;
        }
        let written = all.iter().find(|mention| mention.host.as_deref() == Some(host))?;
        Some(if written.is_like_gitlab { Tracker::GitLab } else { Tracker::GitHub })
    }

    /// `None` for what is no ticket on this host. The error says why it is not asked about.
    pub fn identify(&self, mention: &TicketMention, all: &[TicketMention]) -> Result<Option<TicketId>, String> {
        let origin = || self.remotes.first().ok_or("tickets named by a number were not fetched: there is no remote");
        let host = mention.host.as_ref().map_or_else(|| origin().map(|(host, _)| host), Ok)?;
        let project = mention.project.as_ref().map_or_else(|| origin().map(|(_, project)| project), Ok)?;
        if !self.remotes.iter().map(|(host, _)| host).chain(self.configured).any(|allowed| allowed == host) {
            return Err(format!(
                "{host} was not contacted: no remote is there, and it is not among the `tracker-hosts` of your own configuration"
            ));
        }
        let tracker = self.tracker_of(host, all).ok_or_else(|| {
            format!("{host} was not contacted: it is not known as GitHub or GitLab; name it in GH_HOST or GITLAB_HOST")
        })?;
        if tracker == Tracker::GitLab && project.starts_with("groups/") {
            return Err(format!("the work items of a GitLab group, such as that of {project}, are not fetched"));
        }
        let is_foreign = tracker == Tracker::GitHub && (mention.is_like_gitlab || project.matches('/').count() != 1);
        let (number, is_request) = (mention.number, mention.is_request);
        Ok((!is_foreign).then(|| TicketId {
            tracker,
            host: host.clone(),
            project: project.clone(),
            number,
            is_request,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_in_any_spelling() {
        for (address, host) in [
            ("git@github.com:acme/shop.git", "github.com"),
            ("ssh://git@ssh.github.com:443/acme/shop", "github.com"),
            ("https://user:a@b@Git.example.com:8443/acme/shop.git/", "git.example.com:8443"),
        ] {
            assert_eq!(remote(address, |_| None), Some((host.to_owned(), "acme/shop".to_owned())));
        }
        assert_eq!(
            ["/srv/shop.git", "../a:b", "file:///srv/shop", "C:/shop", "host:-a/b"]
                .map(|address| remote(address, |_| None)),
            [const { None }; 5]
        );
    }
}
