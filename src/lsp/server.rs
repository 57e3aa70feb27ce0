//! The server's state, and the life cycle of the protocol.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    PublishDiagnosticsParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use miette::Report;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, from_value, json};

use super::diagnostics;
use super::document::Document;
use super::requests::{self, Editor, Refusal};
use crate::project::{Flags, Project};
use crate::report;

pub struct Server {
    stage: Stage,
    project: Project,
    documents: FxHashMap<Uri, Document>,
    /// The failures shown since the settings last changed, so that no keystroke repeats one.
    shown: FxHashSet<String>,
    outbox: Vec<Message>,
}

enum Stage {
    New,
    Serving(Editor),
    ShutDown,
}

impl Server {
    pub fn new() -> Self {
        let mut flags = Flags::default();
        flags.options.context.wants_index = true;
        let (documents, shown) = Default::default();
        Self { stage: Stage::New, project: Project::new(flags), documents, shown, outbox: Vec::new() }
    }

    pub fn was_shut_down(&self) -> bool {
        matches!(self.stage, Stage::ShutDown)
    }

    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.outbox)
    }

    pub fn receive(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::Notification(notification) if notification.method == "exit" => {
                return ControlFlow::Break(());
            }
            Message::Notification(Notification { method, params }) => {
                if let Err(why) = self.notice(&method, params) {
                    let log = json!({"type": 1, "message": format!("cannot read `{method}`: {why}")});
                    self.outbox.push(Notification::new("window/logMessage".into(), log).into());
                }
            }
            Message::Request(Request { id, method, params }) => {
                let crashed = |_| Err(Refusal::new(ErrorCode::InternalError, "wfc crashed on this request"));
                let answer =
                    catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))).unwrap_or_else(crashed);
                self.outbox
                    .push(Response { id, response_result: answer.map_err(|refusal| refusal.0) }.into());
            }
            Message::Response(_) => {}
        }
        ControlFlow::Continue(())
    }

    pub fn look_at_settings(&mut self) {
        if self.project.refresh() {
            self.shown.clear();
            self.documents.values_mut().for_each(|document| document.is_outdated = true);
        }
    }

    /// Checks each document that has changed, and publishes its findings.
    pub fn check_all(&mut self) {
        let mut failures = Vec::new();
        for document in self.documents.values_mut().filter(|document| document.is_outdated) {
            let policy = self.project.policy(&document.path).unwrap_or_else(|failure| {
                failures.push(failure);
                self.project.plain_policy(&document.path)
            });
            failures.extend(document.check(policy).err());
            let diagnostics = document.view().map(|view| diagnostics::all(&view)).unwrap_or_default();
            let params = PublishDiagnosticsParams {
                uri: document.uri.clone(),
                version: Some(document.version),
                diagnostics,
            };
            self.outbox.push(publication(params));
        }
        failures.iter().for_each(|failure| self.show(failure));
    }

    fn show(&mut self, failure: &Report) {
        let message = format!("wfc: {}", report::describe(failure));
        if self.shown.insert(message.clone()) {
            let params = json!({"type": 1, "message": message});
            self.outbox.push(Notification::new("window/showMessage".into(), params).into());
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        self.check_all();
        match (&self.stage, method) {
            (Stage::New, "initialize") => {
                self.stage = Stage::Serving(Editor::described_by(&params));
                Ok(requests::capabilities())
            }
            (Stage::New, _) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Stage::ShutDown, _) | (_, "initialize") => {
                Err(Refusal::new(ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (Stage::Serving(_), "shutdown") => {
                self.stage = Stage::ShutDown;
                self.documents.clear();
                Ok(Value::Null)
            }
            (Stage::Serving(editor), _) => {
                let uri = params["textDocument"]["uri"].as_str().and_then(|uri| uri.parse::<Uri>().ok());
                let view = uri.and_then(|uri| self.documents.get(&uri)?.view());
                requests::answer(method, params, view.as_ref(), editor)
            }
        }
    }

    fn notice(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match (&self.stage, method) {
            (Stage::Serving(_), "textDocument/didOpen") => {
                let document = Document::open(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
                self.documents.insert(document.uri.clone(), document);
            }
            (Stage::Serving(_), "textDocument/didChange") => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                if let Some(document) = self.documents.get_mut(&text_document.text_document_identifier.uri) {
                    document.version = text_document.version;
                    content_changes.into_iter().for_each(|change| document.change(change));
                }
            }
            (Stage::Serving(_), "textDocument/didClose") => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.documents.remove(&uri);
                self.outbox.push(publication(PublishDiagnosticsParams {
                    uri,
                    version: None,
                    diagnostics: Vec::new(),
                }));
            }
            _ => {}
        }
        Ok(())
    }
}

fn publication(params: PublishDiagnosticsParams) -> Message {
    Notification::new("textDocument/publishDiagnostics".into(), params).into()
}
