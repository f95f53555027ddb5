//! The folders that the client works in. They change when it enters a worktree, and the server's own folder does not.

#![expect(deprecated, reason = "the protocol deprecates roots, and nothing else tells of a worktree")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use crate::workspace::{Error, Result, path_of_uri, project_identity, real_path, repository_of};

const QUESTION: &str = "roots";
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// Empty where the client gives none.
#[derive(Default)]
pub struct Roots(Vec<PathBuf>);

pub enum Asked {
    Known(Roots),
    /// Without a session, the question goes in the answer, and the client repeats its call.
    MustAsk(InputRequiredResult),
}

pub async fn ask(request: &CallToolRequestParams, context: &RequestContext<RoleServer>) -> Asked {
    if context.client_capabilities().is_none_or(|capabilities| capabilities.roots.is_none()) {
        return Asked::Known(Roots::default());
    }
    let has_session =
        context.protocol_version().is_none_or(|version| version.as_str() < ProtocolVersion::NO_INITIALIZE.as_str());
    let listed: Option<ListRootsResult> = match &request.input_responses {
        Some(answers) => answers.get(QUESTION).and_then(|answer| serde_json::from_value(answer.clone()).ok()),
        None if has_session => {
            tokio::time::timeout(TIME_LIMIT, context.peer.list_roots()).await.ok().and_then(|listed| listed.ok())
        }
        None => {
            let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Asked::MustAsk(InputRequiredResult::from_input_requests([question].into()));
        }
    };
    let folder = |uri: &str| real_path(&path_of_uri(uri)?).ok().filter(|path| path.is_dir());
    Asked::Known(Roots(listed.iter().flat_map(|listed| &listed.roots).filter_map(|root| folder(&root.uri)).collect()))
}

impl Roots {
    fn hold(&self, folder: &Path) -> bool {
        let folder = real_path(folder).unwrap_or_else(|_| folder.to_owned());
        let worktree = repository_of(&folder);
        self.0.iter().any(|root| folder.starts_with(root) || (worktree.is_some() && repository_of(root) == worktree))
    }

    /// Where a call without a `path` works, if that is not in the folder that the server was started in.
    pub fn instead_of(&self, started_in: &Path) -> Option<PathBuf> {
        let first = self.0.first()?;
        let is_other_worktree = project_identity(first) == project_identity(started_in)
            && repository_of(first) != repository_of(started_in);
        (is_other_worktree || !self.hold(started_in)).then(|| first.clone())
    }

    pub fn refuse_outside(&self, folder: &Path) -> Result<()> {
        if self.0.is_empty() || self.hold(folder) {
            return Ok(());
        }
        Err(Error::file("save for", folder, "it lies outside the folders that this client works in"))
    }
}
