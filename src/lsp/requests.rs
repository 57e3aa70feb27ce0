//! The requests about a document, and what answers each.

use gen_lsp_types::{DocumentSymbolParams, TextDocumentPositionParams, TextEdit};
use lsp_server::{ErrorCode, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::View;
pub use super::ignoring::Editor;
use super::places::difference;
use super::{actions, completion, hints, navigation, outline};
use crate::frontend::{Format, wf};

pub struct Refusal(pub ResponseError);

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(ResponseError { code: code as i32, message: message.into(), data: None })
    }
}

pub fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "wfc", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL},
            "codeActionProvider": {"codeActionKinds": ["quickfix", actions::FIX_ALL]},
            "completionProvider": {"triggerCharacters": [".", "("]},
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentHighlightProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": {"prepareProvider": true},
        },
    })
}

/// `view` is `None` for a document that is not open or is no workflow; the answer is then null.
pub fn answer(method: &str, params: Value, view: Option<&View>, editor: &Editor) -> Result<Value, Refusal> {
    let request = Request { params, view };
    match method.strip_prefix("textDocument/").unwrap_or_default() {
        "codeAction" => request.ask(|view, params| actions::at(view, &params, editor)),
        "completion" => request.ask_at(completion::at),
        "definition" => request.ask_at(navigation::definition),
        "documentHighlight" => request.ask_at(navigation::highlights),
        "documentSymbol" => request.ask(|view, _: DocumentSymbolParams| outline::of(view)),
        "formatting" => request.ask(|view, _: Value| formatting(view)),
        "hover" => request.ask_at(hints::hover),
        "inlayHint" => request.ask(|view, params| hints::inlay(view, &params)),
        "prepareRename" => request.ask_at(navigation::renameable),
        "references" => request.ask(|view, params| navigation::references(view, &params)),
        "rename" => request.try_to(|view, params| navigation::rename(view, &params)),
        _ => Err(Refusal::new(ErrorCode::MethodNotFound, format!("wfc does not answer `{method}`"))),
    }
}

struct Request<'a> {
    params: Value,
    view: Option<&'a View<'a>>,
}

impl Request<'_> {
    fn try_to<P: DeserializeOwned, R: Serialize>(
        self,
        answer: impl FnOnce(&View, P) -> Result<R, String>,
    ) -> Result<Value, Refusal> {
        let params = serde_json::from_value(self.params)
            .map_err(|why| Refusal::new(ErrorCode::InvalidParams, why.to_string()))?;
        let answer = self.view.map(|view| answer(view, params)).transpose();
        answer.map(|answer| json!(answer)).map_err(|why| Refusal::new(ErrorCode::RequestFailed, why))
    }

    fn ask<P: DeserializeOwned, R: Serialize>(
        self,
        answer: impl FnOnce(&View, P) -> R,
    ) -> Result<Value, Refusal> {
        self.try_to(|view, params| Ok(answer(view, params)))
    }

    fn ask_at<R: Serialize>(self, answer: impl FnOnce(&View, usize) -> R) -> Result<Value, Refusal> {
        self.ask(|view, params: TextDocumentPositionParams| answer(view, view.places.offset(params.position)))
    }
}

fn formatting(view: &View) -> Option<Vec<TextEdit>> {
    let formatted = (view.checked.format == Format::Wf).then(|| wf::format(view.source).ok())??;
    let edit = (formatted != view.source.text()).then(|| difference(view.source.text(), &formatted));
    Some(edit.iter().map(|edit| view.places.text_edit(edit)).collect())
}
