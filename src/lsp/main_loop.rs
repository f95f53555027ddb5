//! The loop around `LspService`. The library's own ends on a malformed message, stalls when a few
//! handlers wait for the client, and leaves a panic unanswered.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use futures_util::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tower_lsp_server::jsonrpc::Request;
use tower_lsp_server::{LanguageServer, LspService};
use tower_service::Service;

use super::backend::Backend;
use super::capabilities::ClientTraits;
use super::framing::next_frame;
use super::keeper::Keeper;
use super::slow_tier::SlowTier;
use super::state::State;
use super::transport::{Message, Transport, error_response};
use super::watcher::Watcher;
use crate::rules;
use crate::text::locked;
use crate::workspace::{Environment, Workspace};

const METHOD_NOT_FOUND: i64 = -32601;
const INTERNAL_ERROR: i64 = -32603;
/// Findings never wait. This only gathers changes on disk, and keeps the upkeep of watches off keystrokes.
const SETTLING_TIME: Duration = Duration::from_millis(50);
/// Git is asked about what was typed once the typing pauses for this long.
const TYPING_PAUSE: Duration = Duration::from_millis(300);
/// How long a command that is writing a file may delay the exit.
const GRACE: Duration = Duration::from_secs(1);

enum Event {
    Message(Message),
    /// These paths changed on disk; none if only an index did.
    Disk(Vec<PathBuf>),
    GitAnswered,
    EndOfInput,
}

/// Serves stdio until `exit` or the end of input. Tells whether the client kept to the protocol's order.
pub fn serve(environment: Environment, clock: fn() -> crate::syntax::date::DateTime) -> io::Result<bool> {
    thread::Builder::new().spawn(rules::warm_up)?;
    let (sender, events) = mpsc::unbounded_channel();
    let transport = Arc::new(Transport::default());
    let (reader, messages) = (Arc::clone(&transport), sender.clone());
    thread::Builder::new().spawn(move || {
        let mut input = io::BufReader::with_capacity(64 * 1024, io::stdin());
        while next_frame(&mut input).is_some_and(|frame| messages.send(Event::Message(reader.read(frame))).is_ok()) {}
        _ = messages.send(Event::EndOfInput);
    })?;
    let answers = sender.clone();
    let on_disk = move |paths| _ = sender.send(Event::Disk(paths));
    let on_index = on_disk.clone();
    let workspace =
        Arc::new(Workspace::new(environment, rules::rule_ids()).in_background(move || on_index(Vec::new())));
    let slow_tier = SlowTier::start(Arc::clone(&workspace), clock, move || _ = answers.send(Event::GitAnswered))?;
    let state = Arc::new(State::new(Arc::clone(&workspace), slow_tier, Keeper::start(workspace)?, clock));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let is_orderly = runtime.block_on(run(Arc::clone(&state), transport, events, Watcher::new(on_disk)));
    state.keeper.wait();
    runtime.shutdown_background();
    Ok(is_orderly)
}

async fn run(
    state: Arc<State>,
    transport: Arc<Transport>,
    mut events: UnboundedReceiver<Event>,
    mut watcher: Watcher,
) -> bool {
    let (mut service, socket) = LspService::new(|client| Backend { client, state: Arc::clone(&state) });
    let client = service.inner().client.clone();
    let (mut requests, mut responses) = socket.split();
    let mut waiting = JoinSet::new();
    let (mut is_shut_down, mut settles_at, mut disk_has_changed) = (false, None, false);
    let mut pauses_at = None;
    let publish = || {
        catch_unwind(AssertUnwindSafe(|| state.findings_to_publish()))
            .unwrap_or_default()
            .iter()
            .for_each(|message| transport.send(message))
    };
    let is_orderly = loop {
        // While edits are queued, the versions that they supersede are not worth checking.
        if events.is_empty() {
            publish();
        }
        tokio::select! {
            biased;
            Some(request) = requests.next() => transport.send(&request),
            Some(answer) = waiting.join_next() => answer.into_iter().flatten().for_each(|answer: Value| transport.send(&answer)),
            event = events.recv() => match event.unwrap_or(Event::EndOfInput) {
                Event::EndOfInput => break true,
                Event::Message(Message::Request(request)) if request.method() == "exit" => break is_shut_down,
                Event::Message(Message::Request(request)) if is_unknown_optional(&request) => {
                    transport.send(&error_response(json!(request.id()), METHOD_NOT_FOUND, "Method not found"));
                }
                Event::Message(Message::Request(mut request)) => {
                    if request.method() == "initialize" {
                        request = take_traits(&state, request);
                    }
                    if request.method() == "textDocument/didChange" {
                        pauses_at = Some(Instant::now() + TYPING_PAUSE);
                    } else {
                        publish();
                    }
                    if request.id().is_none() && !disk_has_changed {
                        settles_at = Some(Instant::now() + SETTLING_TIME);
                    }
                    is_shut_down |= request.method() == "shutdown";
                    // The first poll comes before the next message is read, which keeps edits in order.
                    let mut answer = Box::pin(answer(&mut service, request));
                    match (&mut answer).now_or_never() {
                        Some(answer) => answer.iter().for_each(|answer| transport.send(answer)),
                        None => _ = waiting.spawn(answer),
                    }
                }
                Event::Message(Message::Response(response)) => _ = responses.send(response).await,
                Event::Message(Message::Malformed(replies)) => replies.iter().for_each(|reply| transport.send(reply)),
                Event::GitAnswered => {
                    let has_news = locked(&state.documents).accept_git_answers(state.traits());
                    if has_news && state.traits().refreshes_lenses && !is_shut_down {
                        let client = client.clone();
                        tokio::spawn(async move { client.code_lens_refresh().await });
                    }
                    if has_news && state.traits().refreshes_hints && !is_shut_down {
                        let client = client.clone();
                        tokio::spawn(async move { client.inlay_hint_refresh().await });
                    }
                }
                Event::Disk(paths) => {
                    paths.iter().for_each(|path| state.note_change(path));
                    if paths.is_empty() {
                        locked(&state.documents).doubt_git_answers(&state.workspace, None);
                    }
                    disk_has_changed = true;
                    settles_at.get_or_insert_with(|| Instant::now() + SETTLING_TIME);
                }
            },
            () = sleep_until(settles_at.unwrap_or_else(Instant::now)), if settles_at.is_some() => {
                // What changed before a new watch was in place has gone unseen.
                let folders = catch_unwind(AssertUnwindSafe(|| state.folders_to_watch())).unwrap_or_default();
                if watcher.watch(folders, disk_has_changed) {
                    state.refresh();
                } else if disk_has_changed {
                    state.settle();
                }
                // The check that follows may find other folders to watch.
                settles_at = std::mem::take(&mut disk_has_changed).then(|| Instant::now() + SETTLING_TIME);
            }
            () = sleep_until(pauses_at.unwrap_or_else(Instant::now)), if pauses_at.is_some() => {
                pauses_at = None;
                locked(&state.documents).ask_git_about_edits();
            }
        }
    };
    publish();
    let finish = async {
        while let Some(answer) = waiting.join_next().await {
            answer.into_iter().flatten().for_each(|answer| transport.send(&answer));
        }
    };
    _ = timeout(GRACE, finish).await;
    is_orderly
}

/// The library drops these without the answer that the protocol demands.
fn is_unknown_optional(request: &Request) -> bool {
    request.id().is_some() && request.method().starts_with("$/")
}

/// Reads what the client announces, and leaves the library only the folders: it would refuse a whole `initialize`
/// over one value that it does not know.
fn take_traits(state: &State, request: Request) -> Request {
    let (Some(id), Some(params @ Value::Object(_))) = (request.id(), request.params()) else { return request };
    state.set_traits(ClientTraits::of(params));
    tracing::info!(client = ?params.pointer("/clientInfo/name"), traits = ?state.traits(), "initializing");
    let folders = json!({ "capabilities": {}, "rootUri": params.get("rootUri"), "workspaceFolders": params.get("workspaceFolders") });
    Request::build("initialize").id(id.clone()).params(folders).finish()
}

/// The reply to a request, even if its handler panics.
fn answer<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = Option<Value>> + use<S> {
    let id = request.id().map(|id| json!(id));
    AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| match outcome {
        Ok(response) => response.ok().flatten().map(|response| json!(response)),
        Err(_) => {
            id.map(|id| error_response(id, INTERNAL_ERROR, "the server failed on this request; its log has the cause"))
        }
    })
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::jsonrpc::Result;
    use tower_lsp_server::ls_types::{ExecuteCommandParams, InitializeParams, InitializeResult};

    use super::*;

    struct Faulty;

    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn execute_command(&self, _: ExecuteCommandParams) -> Result<Option<Value>> {
            panic!("on purpose")
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_panic_is_answered_and_the_service_goes_on() {
        let (mut service, _socket) = LspService::new(|_| Faulty);
        let mut ask = |request: Request| answer(&mut service, request).now_or_never().flatten().unwrap();
        ask(Request::build("initialize").id(1).params(json!({ "capabilities": {} })).finish());
        assert_eq!(
            ask(Request::build("workspace/executeCommand").id(2).params(json!({ "command": "x" })).finish())["error"]["code"],
            INTERNAL_ERROR
        );
        assert_eq!(
            ask(Request::build("shutdown").id(3).finish()),
            json!({ "jsonrpc": "2.0", "id": 3, "result": null })
        );
    }
}
