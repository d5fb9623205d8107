//! The session. One thread answers in order, and checks only when nothing else is waiting.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use opgen_model::SpecFile;
use opgen_project::{SpecLayout, baseline};
use serde::Serialize;
use serde_json::{Value, from_value, to_value};

use crate::answers;
use crate::buffer::Buffer;
use crate::checking::{Checker, Finished};
use crate::client::Client;
use crate::spec::Spec;
use crate::workspace::{Document, Workspace, path_of, real_path};

const WATCHED: &str = "workspace/didChangeWatchedFiles";
/// These patterns are narrow, so that a build of torch_npu sets off few checks.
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

/// Serves one editor until it leaves. `exec` is checked against the aclnn headers under `cann_include`.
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
                    request_to_watch()?.write(output)?;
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

fn notification(method: &str, params: impl Serialize) -> Message {
    Notification::new(method.to_owned(), params).into()
}

/// A check also reads files that the editor does not send, and that `git` or `--write-baseline` may change.
fn request_to_watch() -> io::Result<Message> {
    let specs = SpecFile::ALL.into_iter().flat_map(SpecLayout::names);
    let patterns: BTreeSet<&str> = specs.chain(READ_BESIDE_SPECS.iter().copied()).collect();
    let watcher = |pattern| lsp::FileSystemWatcher::new(format!("**/{pattern}").into(), None);
    let options = lsp::DidChangeWatchedFilesRegistrationOptions::new(patterns.iter().map(watcher).collect());
    let registration = lsp::Registration::new(WATCHED.into(), WATCHED.into(), Some(to_value(options)?));
    let params = lsp::RegistrationParams::new(vec![registration]);
    Ok(Request::new(0.into(), "client/registerCapability".to_owned(), params).into())
}

fn log(warning: &str) -> Message {
    notification("window/logMessage", lsp::LogMessageParams::new(lsp::MessageType::Warning, warning.into()))
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let (code, message) = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => return Response::new_ok(id, self.initialize(params)),
            (Phase::Starting, _) => (ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()),
            (Phase::ShutDown, _) => (ErrorCode::InvalidRequest, "the server is shut down".to_owned()),
            (Phase::Serving, "initialize") => (ErrorCode::InvalidRequest, "the session has begun".to_owned()),
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                return Response::new_ok(id, ());
            }
            (Phase::Serving, _) => match self.answer(&method, params) {
                Ok(Some(result)) => return Response::new_ok(id, result),
                Ok(None) => (ErrorCode::MethodNotFound, format!("opgen does not answer `{method}`")),
                Err(error) => (ErrorCode::InvalidParams, error.to_string()),
            },
        };
        Response::new_err(id, code as i32, message)
    }

    /// An editor whose capabilities cannot be read is served as one that has none.
    fn initialize(&mut self, params: Value) -> lsp::InitializeResult {
        self.client = Client::of(from_value(params["capabilities"].clone()).unwrap_or_default());
        (self.phase, self.workspace.encoding) = (Phase::Serving, self.client.encoding);
        let sync = lsp::TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(lsp::TextDocumentSyncKind::Incremental),
            save: Some(true.into()),
            ..Default::default()
        };
        let trigger_characters = Some([".", ">", "[", "("].map(String::from).into());
        let code_action_kinds = Some(vec![lsp::CodeActionKind::QuickFix]);
        let capabilities = lsp::ServerCapabilities {
            position_encoding: Some(self.client.encoding.kind()),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(lsp::CompletionOptions { trigger_characters, ..Default::default() }),
            hover_provider: Some(true.into()),
            definition_provider: Some(true.into()),
            document_symbol_provider: Some(true.into()),
            code_action_provider: Some(
                lsp::CodeActionOptions { code_action_kinds, ..Default::default() }.into(),
            ),
            ..Default::default()
        };
        let server = lsp::ServerInfo::new("opgen".into(), Some(env!("CARGO_PKG_VERSION").into()));
        lsp::InitializeResult::new(capabilities, Some(server))
    }

    /// Returns `None` for an unknown method. The answer is null for a file of which the server knows nothing.
    fn answer(&mut self, method: &str, params: Value) -> serde_json::Result<Option<Value>> {
        let Self { client, workspace, checker, .. } = self;
        let open = |document: lsp::TextDocumentIdentifier| Spec::open(workspace, &path_of(&document.uri)?);
        let cursor = |lsp::TextDocumentPositionParams { text_document, position }| {
            open(text_document).map(|spec| (spec.buffer.offset(position), spec))
        };
        let answer = match method {
            "textDocument/completion" => to_value(cursor(from_value(params)?).and_then(|(offset, spec)| {
                answers::completion(&spec, offset, checker.kernels(&spec.folder))
            })),
            "textDocument/hover" => to_value(
                cursor(from_value(params)?).and_then(|(offset, spec)| answers::hover(&spec, offset, *client)),
            ),
            "textDocument/definition" => to_value(
                cursor(from_value(params)?).and_then(|(offset, spec)| answers::definition(&spec, offset)),
            ),
            "textDocument/documentSymbol" => {
                let lsp::DocumentSymbolParams { text_document, .. } = from_value(params)?;
                to_value(open(text_document).map(|spec| answers::outline(&spec, *client)))
            }
            "textDocument/codeAction" => {
                let lsp::CodeActionParams { text_document, range, context, .. } = from_value(params)?;
                to_value(path_of(&text_document.uri).map(|path| {
                    let findings = checker.for_fixing(workspace, &path, range);
                    answers::fixes(workspace, &findings, &context.only.unwrap_or_default())
                }))
            }
            _ => return Ok(None),
        };
        answer.map(Some)
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let Self { phase: Phase::Serving, client, workspace, checker } = self else { return Ok(()) };
        let mut touch = |uri: &lsp::Uri| {
            path_of(uri).map(|path| real_path(&path)).inspect(|path| checker.touch(path.clone()))
        };
        match method.as_str() {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document } = from_value(params)?;
                let lsp::TextDocumentItem { uri, version, text, .. } = text_document;
                let buffer = Arc::new(Buffer::new(text, client.encoding));
                workspace.documents.extend(touch(&uri).map(|path| (path, Document { uri, version, buffer })));
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let path = touch(&text_document.text_document_identifier.uri);
                match path.and_then(|path| workspace.documents.get_mut(&path)) {
                    Some(document) => document.edit(text_document.version, content_changes, client.encoding),
                    None => checker.doubt_disk(),
                }
            }
            "textDocument/didSave" | "textDocument/didClose" => {
                let lsp::DidCloseTextDocumentParams { text_document } = from_value(params)?;
                if let Some(closed) = touch(&text_document.uri).filter(|_| method.ends_with("Close")) {
                    workspace.documents.remove(&closed);
                }
                checker.doubt_disk();
            }
            WATCHED => checker.doubt_disk(),
            _ => {}
        }
        Ok(())
    }
}
