//! The edits that silence a finding: a comment, or an entry in the settings.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Uri, WorkspaceEdit};
use serde_json::{Value, json};

use super::document::View;
use super::places::Places;
use crate::diagnostic::{Edit, Finding};
use crate::frontend::Format;
use crate::project::ignores::comments;
use crate::project::{files, settings};
use crate::source::{Source, Span};

/// What the editor said of itself.
pub struct Editor {
    folders: Vec<PathBuf>,
    can_create_files: bool,
}

impl Editor {
    /// From the parameters of `initialize`, of which any may be missing.
    pub fn described_by(params: &Value) -> Self {
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let path = |uri: &Value| uri.as_str()?.parse::<Uri>().ok()?.to_file_path().ok();
        let operations =
            params["capabilities"]["workspace"]["workspaceEdit"]["resourceOperations"].as_array();
        Self {
            folders: folders
                .chain([&params["rootUri"]])
                .filter_map(path)
                .map(|path| files::canonical(&path))
                .collect(),
            can_create_files: operations.is_some_and(|operations| operations.contains(&"create".into())),
        }
    }
}

/// A comment above the finding, or above the string that holds it: inside, it would be part of a prompt.
pub fn comment(view: &View, finding: &Finding) -> Option<Edit> {
    let source = view.source;
    if !comments::can_hold_comments(source) {
        return None;
    }
    let line_at = |offset| source.line_span(source.line(offset));
    let strings = comments::strings(source, view.checked.format);
    let mut line = line_at(finding.span.start);
    while let Some(string) =
        strings.iter().find(|string| string.start < line.start && line.start < string.end)
    {
        line = line_at(string.start);
    }
    let indentation = comments::indentation(source.slice(line));
    let text = format!("{indentation}# wfc: ignore[{}]{}", finding.rule.name(), line_break(source));
    Some(Edit { span: Span { end: line.start, ..line }, text })
}

fn line_break(source: &Source) -> &'static str {
    if source.text()[source.line_span(1).end as usize..].starts_with("\r\n") { "\r\n" } else { "\n" }
}

/// An `[[ignore]]` at the end of the settings, which outlasts an export from the canvas.
pub fn entry(view: &View, finding: &Finding, editor: &Editor) -> Option<WorkspaceEdit> {
    let file = &view.policy.path;
    if view.checked.format == Format::Wf || !file.is_file() {
        return None;
    }
    let workspace = editor.folders.iter().find(|folder| file.starts_with(folder));
    let new = workspace.map_or(files::folder_of(file), PathBuf::as_path).join(settings::FILE_NAME);
    let path = view.policy.settings.path.as_ref().unwrap_or(&new);
    let uri = Uri::from_file_path(path).ok()?;
    let table = table(files::folder_of(path), file, finding);
    if let Ok(settings) = files::read_source(path) {
        let gap = if settings.text().ends_with('\n') { "\n" } else { "\n\n" };
        let text = format!("{gap}{table}").replace('\n', line_break(&settings));
        return Some(
            Places::new(&uri, &settings)
                .workspace_edit(&[Edit { span: Span::at(settings.text().len()), text }]),
        );
    }
    let edit =
        Places::new(&uri, &Source::new("", "")).text_edit(&Edit { span: Span::default(), text: table });
    let changes = json!({"documentChanges": [
        {"kind": "create", "uri": uri},
        {"textDocument": {"uri": uri, "version": null}, "edits": [edit]},
    ]});
    serde_json::from_value(changes).ok().filter(|_| editor.can_create_files)
}

fn table(root: &Path, file: &Path, finding: &Finding) -> String {
    let node =
        finding.node.as_deref().map(|id| format!("node = {}\n", toml::Value::from(id))).unwrap_or_default();
    let file = toml::Value::from(files::relative(root, file));
    format!("[[ignore]]\nfile = {file}\n{node}rules = [\"{}\"]\n", finding.rule.name())
}
