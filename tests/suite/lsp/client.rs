//! The editor's side, with one open document.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

pub struct Client {
    pub folder: Folder,
    pub server: Child,
    pub uri: String,
    pub text: String,
    inbox: Receiver<Value>,
}

impl Client {
    pub fn start(folder: Folder) -> Self {
        let mut server =
            folder.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|each| sender.send(each))
        });
        Self { folder, server, uri: String::new(), text: String::new(), inbox }
    }

    /// An initialized server in a folder of `files`, of which the first is open.
    pub fn editing(files: &[(&str, &str)]) -> Self {
        let mut client = Self::start(Folder::with(files));
        let capabilities = json!({"workspace": {"workspaceEdit": {"resourceOperations": ["create"]}}});
        client.request("initialize", json!({"capabilities": capabilities, "rootUri": client.uri_of("")}));
        (client.uri, client.text) = (client.uri_of(files[0].0), files[0].1.into());
        let item = json!({"uri": client.uri, "languageId": "any", "version": 1, "text": client.text});
        client.notify("textDocument/didOpen", json!({"textDocument": item}));
        client
    }

    pub fn uri_of(&self, name: &str) -> String {
        url::Url::from_file_path(self.folder.path().canonicalize().unwrap().join(name)).unwrap().into()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The next message that `is_wanted`; those before it are dropped.
    #[track_caller]
    pub fn wait_for(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let next =
            || self.inbox.recv_timeout(Duration::from_secs(60)).expect("the server sends nothing more");
        std::iter::repeat_with(next).find(is_wanted).unwrap()
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).to_string());
        self.wait_for(|message| message["id"] == method)
    }

    /// The result of `textDocument/METHOD` for the open document, or its error.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        let message = self.wait_for(|message| message["method"] == "textDocument/publishDiagnostics");
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn rules(&self) -> Vec<String> {
        self.diagnostics().iter().map(|each| each["code"].as_str().unwrap().into()).collect()
    }

    /// The position of the `|` in `marked`, which is otherwise a part of the text.
    #[track_caller]
    pub fn at(&self, marked: &str) -> Value {
        let start = self.text.find(&marked.replace('|', "")).expect("no such text");
        let before = &self.text[..start + marked.find('|').unwrap()];
        let line = before.rsplit('\n').next().unwrap();
        json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
    }

    pub fn slice(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    /// Applies edits as an editor does, and tells the server.
    pub fn apply(&mut self, edits: &Value) {
        let mut edits = edits.as_array().unwrap_or_else(|| panic!("no edits: {edits}")).clone();
        edits.sort_by_key(|edit| self.offset(&edit["range"]["start"]));
        let mut changes = Vec::new();
        for edit in edits.iter().rev() {
            let replaced = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            self.text.replace_range(replaced, edit["newText"].as_str().unwrap());
            changes.push(json!({"range": edit["range"], "text": edit["newText"]}));
        }
        let document = json!({"uri": self.uri, "version": 2});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    pub fn type_at(&mut self, marked: &str, text: &str) {
        let place = self.at(marked);
        self.apply(&json!([{"range": {"start": place, "end": place}, "newText": text}]));
    }

    fn offset(&self, position: &Value) -> usize {
        let number = |key: &str| position[key].as_u64().unwrap() as usize;
        let start: usize = self.text.split_inclusive('\n').take(number("line")).map(str::len).sum();
        let units: Vec<_> = self.text[start..].encode_utf16().take(number("character")).collect();
        start + String::from_utf16(&units).unwrap().len()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The server ends when its input does.
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
    Some(serde_json::from_reader(output.take(length)).unwrap())
}
