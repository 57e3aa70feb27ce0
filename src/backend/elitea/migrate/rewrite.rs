//! Makes a migration in the file's own text, so that its comments and layout stay.

use super::KEYS;
use crate::backend::elitea::yaml;
use crate::diagnostic::Edit;
use crate::frontend::tree::{Node, Tree};
use crate::ir::{Record, Value};
use crate::source::{Snippet, Span};

/// Gives none where the edited text would not read as `document`, such as in a file of flow style.
pub(super) fn in_place(
    text: &str,
    root: Node,
    document: &Record,
    replacements: &[Option<Vec<Record>>],
) -> Option<String> {
    let mut edits = Vec::new();
    for (node, replacement) in root.at("nodes").items().zip(replacements) {
        let Some(nodes) = replacement else { continue };
        let dash = text[..node.span().start as usize].trim_end().strip_suffix('-')?.len();
        let margin = &text[text[..dash].rfind('\n').map_or(0, |at| at + 1)..dash];
        let items = Vec::from_iter(nodes.iter().map(|each| yaml::item(&each.clone().into()))).join("\n");
        let end = text[..node.span().end as usize].trim_end().len();
        edits.push(Edit { span: Span::new(dash, end), text: items.replace('\n', &format!("\n{margin}")) });
    }
    let new_state = document.get("state").and_then(Value::as_record).filter(|_| root.at("state").is_map());
    for (name, declaration) in new_state.into_iter().flatten().skip(root.at("state").entries().len()) {
        edits.push(root.at("state").insert(name, &yaml::flow(declaration))?);
    }
    edits.sort_by_key(|edit| edit.span);

    let added = document.iter().filter(|(key, _)| root.get(key).is_none());
    let added: Record = added.map(|(key, value)| (key.clone(), value.clone())).collect();
    let mut edited = if added.is_empty() { String::new() } else { yaml::document(&added) };
    let mut copied = 0;
    for edit in edits {
        edited += text.get(copied..edit.span.start as usize)?;
        edited += &edit.text;
        copied = edit.span.end as usize;
    }
    edited += &text[copied..];
    let edited = edited.replace("\r\n", "\n");
    reads_as(&edited, document).then_some(edited)
}

/// The step limit goes above the text, which must therefore not state one or open a document of its own.
fn reads_as(text: &str, document: &Record) -> bool {
    let with_header = format!("agent_type: pipeline\nstep_limit: 1\n{text}");
    let snippet = Snippet::verbatim(with_header, 0);
    let tree = Tree::yaml(&snippet);
    let is_header = |key: Node| matches!(key.text(), "agent_type" | "step_limit");
    tree.error.is_none()
        && !tree.duplicates().any(|(key, _)| is_header(key))
        && KEYS.iter().all(|key| tree.root().get(key).map(Node::to_value).as_ref() == document.get(*key))
}
