//! `checkpoint-lsp hook`: what happens at each moment of an agent's session.

use crate::checkpoint::Schema;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::answered::take_event;
use super::event::Event;
use super::messages;
use super::session::Session;
use super::shell_writes;
use super::table::{Agent, CLAUDE, COPILOT, Moment};
use crate::app::{self, CurrentRequest, CurrentStatus};
use crate::evidence::Evidence;
use crate::external::Runner;
use crate::handoff::uses::{self, TaskId};
use crate::handoff::{Project, saving};
use crate::syntax::Parser;
use crate::syntax::date::DateTime;
use crate::text::both;
use crate::text::printable;
use crate::workspace::{Environment, File, Workspace, modified, project_identity, real_path, repository_of};
use crate::{report, rules};

/// "Much has changed" is either of these.
const MANY_FILES: usize = 5;
const MANY_COMMITS: usize = 3;
/// A file that is older was not written by the tool that has just run.
const JUST_NOW: Duration = Duration::from_secs(120);
/// One agent announces a compaction before every request.
const TIME_BETWEEN_RECORDS: Duration = Duration::from_secs(60);
/// Agents give this hook a second or so, and then kill it.
const TIME_FOR_GIT_AT_THE_END: Duration = Duration::from_millis(700);
const MAX_FILES_AN_EVENT: usize = 10;

#[derive(Default)]
pub struct HookCall {
    /// By default, Claude Code.
    pub agent: Option<String>,
    /// It was installed in the user's own settings.
    pub is_users_own: bool,
}

/// The answer to one event; nothing if there is nothing to say, or the input makes no sense.
pub fn answer(call: &HookCall, input: &[u8], mut environment: Environment, now: DateTime) -> Option<Value> {
    let Some(event) = Event::parse(input) else {
        tracing::warn!("the hook's input is no event");
        return None;
    };
    let named = Agent::named(call.agent.as_deref().unwrap_or(CLAUDE.name));
    let named = named.inspect_err(|error| tracing::warn!("{error}")).ok()?;
    // Copilot runs Claude Code's hooks too.
    let is_borrowed = named.name == CLAUDE.name && (environment.variable)("COPILOT_CLI").is_some();
    let agent = if is_borrowed { &COPILOT } else { named };
    tracing::info!("answering the hook event {:?} of {}", event.hook_event_name, agent.name);
    let moment = agent.moment(&event.hook_event_name)?;
    if let Some(folder) = event.cwd.as_str() {
        environment.current_folder = environment.resolve(Path::new(folder));
    }
    let folder = project_folder(agent, &environment);
    let is_plugin = call.agent.is_none() && (environment.variable)("CLAUDE_PLUGIN_ROOT").is_some();
    let installation = format!("{} {} {is_plugin}", named.name, call.is_users_own);

    let process = environment.caller.process.take();
    environment.caller.session = event.session_id.as_str().map(str::to_owned);
    let workspace = &Workspace::new(environment, rules::rule_ids()).frozen().forgiving_config();
    let records = workspace.session_folder(&folder);
    if records
        .as_ref()
        .is_some_and(|records| !take_event(records, event.identity(agent.name), installation, now.into()))
    {
        tracing::info!("another installation of the hook answers this event");
        return None;
    }
    let runner =
        if moment == Moment::End { Runner::new(true).within(TIME_FOR_GIT_AT_THE_END) } else { Runner::new(true) };
    let evidence = &Evidence::new(runner).without_trackers();
    let mut session = Session::load(records, agent, event.session_id.as_str());
    session.tie_process(process.as_deref());
    let hook = Hook { agent, event: &event, workspace, evidence, folder, now };
    let said = match moment {
        Moment::AfterTool => hook.after_tool(&mut session),
        Moment::Start => hook.start(&mut session),
        Moment::Stop => hook.stop(&mut session),
        Moment::BeforeCompaction | Moment::End => {
            hook.record(&mut session, moment);
            Vec::new()
        }
    };
    session.store(agent, now.into());
    if said.is_empty() {
        return None;
    }
    let text = messages::limited(&said.join("\n"));
    Some(match moment {
        Moment::Stop => json!({ "decision": "block", "reason": text }),
        _ if agent.has_flat_answers => json!({ "additionalContext": text }),
        _ => json!({ "hookSpecificOutput": { "hookEventName": event.hook_event_name, "additionalContext": text } }),
    })
}

/// The current folder follows the agent's shell, wherever that has wandered.
fn project_folder(agent: &Agent, environment: &Environment) -> PathBuf {
    let current = &environment.current_folder;
    let named = if agent.names_project { (environment.variable)("CLAUDE_PROJECT_DIR") } else { None };
    let Some(named) = named.map(|folder| environment.resolve(Path::new(&folder))) else { return current.clone() };
    let is_in_the_project = named == *current || project_identity(&named) == project_identity(current);
    if is_in_the_project { current.clone() } else { named }
}

struct Hook<'a> {
    agent: &'a Agent,
    event: &'a Event,
    workspace: &'a Workspace,
    evidence: &'a Evidence,
    folder: PathBuf,
    now: DateTime,
}

impl<'a> Hook<'a> {
    /// Made on need: most events are about none of our files, and must cost the agent nothing.
    fn project(&self) -> Project<'a> {
        if self.workspace.folders().is_empty() {
            self.workspace.set_folders(vec![self.workspace.root_for(&self.folder)]);
        }
        Project::at(self.workspace, self.evidence, &self.folder, self.now)
    }

    fn open(&self, path: &Path) -> Option<File> {
        self.project().open(&self.workspace.locate_target(path), &mut Parser::default()).ok()?
    }

    fn after_tool(&self, session: &mut Session) -> Vec<String> {
        let (workspace, mut said) = (self.workspace, Vec::new());
        if session.record.is_ended {
            session.change().is_ended = false;
        }
        // A session that moves to another worktree begins anew there.
        if session.last_event.is_none() && self.has_left_its_worktree() {
            let record = session.change();
            (record.began, record.start) = (Some(self.now.into()), self.project().work_state());
        }
        if let Some(told) = self.event.use_of_ours() {
            session.claim_use(&told);
        }
        if session.record.awaits_summary {
            session.change().awaits_summary = false;
            said.extend(self.summary(session));
        }
        let named = self.event.written_paths().into_iter().map(|path| workspace.environment.resolve(Path::new(path)));
        let mut paths: Vec<PathBuf> = named.filter(|path| self.may_be_checkpoint(path)).collect();
        // The user or another session may write one while a command runs that only reads.
        let mut is_own = !paths.is_empty();
        if let Some(command) = self.event.shell_command() {
            is_own |= shell_writes::may_write(&command);
            // With no event before it, nothing tells when the command began.
            let since = session
                .last_event
                .unwrap_or(SystemTime::from(self.now) - if is_own { JUST_NOW } else { Duration::ZERO });
            let found = shell_writes::find(workspace, &command, &session.record.folders, since);
            paths.extend(found.into_iter().filter(|path| self.is_new_text(path)));
        }
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(real_path(path).unwrap_or_else(|_| path.clone())));
        for path in paths.iter().take(MAX_FILES_AN_EVENT) {
            said.extend(self.adopt(session, path, is_own));
            said.extend(messages::written_file(&self.project(), path));
        }
        said
    }

    fn has_left_its_worktree(&self) -> bool {
        let named =
            if self.agent.names_project { (self.workspace.environment.variable)("CLAUDE_PROJECT_DIR") } else { None };
        named.is_some_and(|named| repository_of(Path::new(&named)) != repository_of(&self.folder))
    }

    fn may_be_checkpoint(&self, path: &Path) -> bool {
        path.is_file() && self.workspace.locate(path).may_be_checkpoint()
    }

    /// Our own `save`, a checkout and a popped stash also renew a file's time, and are no writing by the agent.
    fn is_new_text(&self, path: &Path) -> bool {
        let (Some(file), Ok(bytes)) = (self.open(path), std::fs::read(path)) else { return false };
        let versions = self.workspace.store(file.folder()).map(|store| store.versions(file.path())).unwrap_or_default();
        !versions.iter().any(|version| version.is(&bytes)) && !self.evidence.has_committed_text(&file)
    }

    /// Gives a warning if the text or its baseline could not be kept.
    fn adopt(&self, session: &mut Session, path: &Path, is_own: bool) -> Option<String> {
        let file = self.open(path).filter(|file| !file.location.is_excluded())?;
        // A patch that failed is reported like one that was applied.
        if modified(file.path()).is_none_or(|time| time + JUST_NOW < self.now) {
            return None;
        }
        if is_own {
            session.change().add_checkpoint(file.path());
        }
        let error = saving::adopt(&self.project(), &file, is_own).err()?;
        Some(printable(&format!("checkpoint-lsp: {error}")))
    }

    fn summary(&self, session: &mut Session) -> Option<String> {
        session.claim_use_if_alone();
        Some(messages::after_compaction(&self.project(), &self.own_task()?))
    }

    /// The open task that this session has resumed or saved last.
    fn own_task(&self) -> Option<File> {
        let project = self.project();
        let file = app::current(&project, &CurrentRequest::default()).ok()?.file?;
        (file.checkpoint.schema == Schema::Current && uses::is_own_task(&project, &file)).then_some(file)
    }

    fn start(&self, session: &mut Session) -> Vec<String> {
        if self.event.source == "compact"
            && let Some(summary) = self.summary(session)
        {
            session.change().awaits_summary = false;
            return vec![summary];
        }
        if session.record.is_ended {
            session.begin_again();
        }
        let project = self.project();
        let current = both(|| project.ask_ahead(), || app::current(&project, &CurrentRequest::default())).1.ok();
        let file = current.as_ref().and_then(|current| current.file.as_ref());
        let mut said: Vec<String> =
            current.iter().filter_map(|found| messages::session_start(&project, found)).collect();
        let own = session.name.as_deref();
        said.extend(
            app::unsaved_sessions(&project, file, own)
                .iter()
                .map(|left| report::unsaved_sentence(left, self.now, &report::COMMAND_LINE)),
        );
        if self.event.source == "compact" {
            said.push(messages::ASK_TO_SAVE.to_owned());
        }
        if session.name.is_none() {
            return said;
        }
        // The agent may overwrite it, and we would hear of that too late.
        if let Some(Err(error)) = file.map(|file| saving::keep_text(&project, file)) {
            tracing::warn!("{error}");
        }
        let record = session.change();
        record.folders = shell_writes::folders_to_watch(&project, file.map(File::path));
        if record.began.is_none() && self.event.source != "compact" {
            (record.began, record.start) = (Some(self.now.into()), project.work_state());
            record.first_task = file.map(|file| TaskId::of(&project, file));
        }
        said
    }

    fn record(&self, session: &mut Session, moment: Moment) {
        let is_end = moment == Moment::End;
        if !is_end && self.agent.gets_summary_late {
            session.change().awaits_summary = true;
        }
        let last = session.record.last.as_ref().map(|last| last.time);
        let is_recent = last.is_some_and(|last| last + TIME_BETWEEN_RECORDS > self.now.into());
        if session.name.is_some() && (is_end || !is_recent) {
            let record = session.change();
            (record.last, record.is_ended) = (self.project().work_state(), is_end);
        }
    }

    fn stop(&self, session: &mut Session) -> Vec<String> {
        if self.event.stop_hook_active == true {
            return Vec::new();
        }
        let project = self.project();
        session.claim_use_if_alone();
        let mut paths = session.record.checkpoints.clone();
        // By now, `.checkpoint` may hold another session's task.
        let own = self.own_task().map(|file| file.path().to_owned());
        paths.retain(|path| own.as_ref().is_none_or(|own| path != own && !path.ends_with(".checkpoint")));
        paths.extend(own);
        if session.record.began.is_none()
            && let Ok(current) = app::current(&project, &CurrentRequest::default())
            && matches!(current.status, CurrentStatus::Found | CurrentStatus::Ambiguous)
        {
            paths = current.file.iter().filter(|file| file.knows_project).map(|file| file.path().to_owned()).collect();
        }
        paths.retain(|path| self.open(path).is_some_and(|file| !self.workspace.has_successor(&file)));
        let mut said: Vec<String> = paths.iter().filter_map(|path| messages::errors_at_stop(&project, path)).collect();
        if !session.record.is_reminded
            && let Some(changes) = project.unsaved_changes(&session.record)
            && changes.is_new_work
            && (changes.files.len() >= MANY_FILES || (changes.commits >= MANY_COMMITS && !changes.files.is_empty()))
        {
            session.change().is_reminded = true;
            said.push(messages::reminder(&changes));
        }
        said
    }
}
