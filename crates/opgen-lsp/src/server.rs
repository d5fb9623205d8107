//! The session. One thread answers in order, and checks only when nothing else is waiting.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use opgen_model::SpecFile;
use opgen_project::{SpecLayout, baseline};
use serde_json::{Value, json};

use crate::answers;
use crate::buffer::Buffer;
use crate::checking::{Checker, Finished};
use crate::protocol::{Client, Parameters};
use crate::spec::Spec;
use crate::uri;
use crate::workspace::{Document, Workspace, real_path};

const WATCHED: &str = "workspace/didChangeWatchedFiles";
/// Narrow enough that a build of torch_npu sets off few checks.
const READ_BESIDE_SPECS: &[&str] = &[
    baseline::NAME,
    "op_plugin/**/*.{cpp,py}",
    "_op_plugin_docs.py",
    "{allowlist_for_publicAPI,torch_npu_OpApi_schema_all}.json",
    "{kernels,csrc}/**/*.{asc,cce,cpp,cc,cxx,h,hpp}",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked for `shutdown` first.
    Orderly,
    Abrupt,
}

enum Event {
    Message(Message),
    Unreadable,
    Checked(Finished),
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    phase: Phase,
    client: Client,
    workspace: Workspace,
    checker: Checker,
}

type Answer = Result<Value, (ErrorCode, String)>;

/// Serves one editor until it leaves. `exec` is held against the aclnn headers under `cann_include`.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: &mut impl Write,
    cann_include: Vec<PathBuf>,
) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let checked = sender.clone();
    let checker = Checker::new(cann_include, move |finished| _ = checked.send(Event::Checked(finished)))?;
    thread::Builder::new().spawn(move || read(input, &sender))?;
    let mut server = Server {
        phase: Phase::Starting,
        client: Client::default(),
        workspace: Workspace::default(),
        checker,
    };
    loop {
        let event = match server.checker.patience().filter(|_| server.phase == Phase::Serving) {
            Some(patience) => events.recv_timeout(patience),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match event {
            Ok(Event::Message(Message::Request(request))) => {
                Message::from(server.respond(request)).write(output)?
            }
            Ok(Event::Message(Message::Notification(exit))) if exit.method == "exit" => break,
            Ok(Event::Message(Message::Notification(ready))) if ready.method == "initialized" => {
                if server.client.watches_files {
                    request_to_watch().write(output)?;
                }
            }
            Ok(Event::Message(Message::Notification(notification))) => {
                if let Err(error) = server.note(notification) {
                    log(&format!("a notification was ignored: {error}")).write(output)?;
                }
            }
            Ok(Event::Message(Message::Response(_))) => {}
            Ok(Event::Unreadable) => log("a message that is not JSON-RPC was ignored").write(output)?,
            Ok(Event::Checked(finished)) => server.checker.accept(finished),
            Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                for parameters in server.checker.catch_up(&server.workspace) {
                    notification("textDocument/publishDiagnostics", parameters).write(output)?;
                }
            }
        }
    }
    Ok(if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt })
}

/// `lsp-server`'s own reading thread would end the session at the first message that it cannot decode.
fn read(mut input: impl BufRead, events: &Sender<Event>) {
    loop {
        _ = events.send(match Message::read(&mut input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Event::Unreadable,
            Ok(None) | Err(_) => break,
        });
    }
    _ = events.send(Event::Closed);
}

fn notification(method: &str, params: Value) -> Message {
    Notification { method: method.to_owned(), params }.into()
}

/// A check also reads files that the editor does not send, and that `git` or `--write-baseline` may change.
fn request_to_watch() -> Message {
    let specs = SpecFile::ALL.into_iter().flat_map(SpecLayout::names);
    let patterns: BTreeSet<&str> = specs.chain(READ_BESIDE_SPECS.iter().copied()).collect();
    let watchers: Value =
        patterns.iter().map(|pattern| json!({ "globPattern": format!("**/{pattern}") })).collect();
    let registration =
        json!({ "id": WATCHED, "method": WATCHED, "registerOptions": { "watchers": watchers } });
    Request::new(0.into(), "client/registerCapability".to_owned(), json!({ "registrations": [registration] }))
        .into()
}

fn log(warning: &str) -> Message {
    const WARNING: u8 = 2;
    notification("window/logMessage", json!({ "type": WARNING, "message": warning }))
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()))
            }
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
            (Phase::Serving, "initialize") => {
                Err((ErrorCode::InvalidRequest, "the session has begun".to_owned()))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Serving, _) => self.answer(&method, params),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        const INCREMENTAL: u8 = 2;
        (self.phase, self.client) = (Phase::Serving, Client::of(parameters));
        self.workspace.encoding = self.client.encoding;
        json!({
            "serverInfo": { "name": "opgen", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.client.encoding.name(),
                "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
                "completionProvider": { "triggerCharacters": [".", ">", "[", "("] },
                "hoverProvider": true,
                "definitionProvider": true,
                "documentSymbolProvider": true,
                "codeActionProvider": { "codeActionKinds": [answers::QUICK_FIX] },
            },
        })
    }

    /// The answer is null for a file of which the server knows nothing.
    fn answer(&mut self, method: &str, parameters: Value) -> Answer {
        let invalid = |message: String| (ErrorCode::InvalidParams, message);
        let parameters =
            serde_json::from_value::<Parameters>(parameters).map_err(|error| invalid(error.to_string()));
        let Self { client, workspace, checker, .. } = self;
        let path = parameters.as_ref().ok().and_then(|given| uri::to_path(&given.text_document.uri));
        let spec = || Spec::open(workspace, path.as_ref()?);
        let cursor = |given: Parameters| {
            let position = given.position.ok_or_else(|| invalid("missing field `position`".to_owned()))?;
            Ok(spec().map(|spec| (spec.buffer.offset(position), spec)))
        };
        let answer = match method {
            "textDocument/completion" => cursor(parameters?)?
                .and_then(|(offset, spec)| answers::completion(&spec, offset, checker.kernels(&spec.folder))),
            "textDocument/hover" => {
                cursor(parameters?)?.and_then(|(offset, spec)| answers::hover(&spec, offset, *client))
            }
            "textDocument/definition" => {
                cursor(parameters?)?.and_then(|(offset, spec)| answers::definition(&spec, offset))
            }
            "textDocument/documentSymbol" => {
                parameters.map(|_| spec().map(|spec| answers::outline(&spec, *client)))?
            }
            "textDocument/codeAction" => {
                let Parameters { range, context, .. } = parameters?;
                let range = range.ok_or_else(|| invalid("missing field `range`".to_owned()))?;
                path.map(|path| {
                    let findings = checker.for_fixing(workspace, &path, range);
                    answers::fixes(workspace, &findings, &context)
                })
            }
            _ => return Err((ErrorCode::MethodNotFound, format!("opgen does not answer `{method}`"))),
        };
        Ok(answer.unwrap_or_default())
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let Self { phase: Phase::Serving, client, workspace, checker } = self else { return Ok(()) };
        let event = match method.strip_prefix("textDocument/did") {
            Some(event @ ("Open" | "Change" | "Save" | "Close")) => event,
            _ if method == WATCHED => {
                checker.doubt_disk();
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Parameters { text_document: given, content_changes, .. } = serde_json::from_value(params)?;
        let Some(path) = uri::to_path(&given.uri) else { return Ok(()) };
        let real = real_path(&path);
        match (event, workspace.documents.get_mut(&real)) {
            ("Open", _) => {
                let buffer = Arc::new(Buffer::new(given.text.unwrap_or_default(), client.encoding));
                workspace
                    .documents
                    .insert(real.clone(), Document { uri: given.uri, version: given.version, buffer });
            }
            ("Change", Some(document)) => {
                document.version = given.version;
                for change in content_changes {
                    document.buffer = Arc::new(match change.range {
                        Some(range) => document.buffer.edited(range, &change.text),
                        None => Buffer::new(change.text, client.encoding),
                    });
                }
            }
            ("Close", _) => {
                workspace.documents.remove(&real);
                checker.doubt_disk();
            }
            _ => checker.doubt_disk(),
        }
        checker.touch(real);
        Ok(())
    }
}
