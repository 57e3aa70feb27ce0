//! A diagram as a Mermaid flowchart.

use std::fmt::Write;

use super::diagram::{Diagram, Role, ShapeId};

/// A formula, an icon, a line break and the two ends of an entity. Mermaid finds them even where they are
/// written as entities, so an invisible character parts each.
const READ_AFTER_ENTITIES: [&str; 5] = ["$$", ":fa-", "\\n", "ﬂ°", "¶ß"];
const WORD_JOINER: char = '\u{2060}';

pub fn mermaid(diagram: &Diagram) -> String {
    let mut out = String::from("flowchart TD\n");
    write_shapes(diagram, &diagram.top, 1, &mut out);
    for arrow in &diagram.arrows {
        let line = if arrow.is_dead { "-.->" } else { "-->" };
        let label =
            if arrow.label.is_empty() { String::new() } else { format!("|\"{}\"|", escape(&arrow.label)) };
        _ = writeln!(out, "  n{} {line}{label} n{}", arrow.from, arrow.to);
    }
    for (id, shape) in diagram.shapes.iter().enumerate() {
        if shape.severity.is_some() || shape.never_runs {
            let dashes = if shape.never_runs { ",stroke-dasharray:5 3" } else { "" };
            _ = writeln!(out, "  style n{id} stroke:{},stroke-width:2px{dashes}", shape.stroke());
        }
    }
    out
}

fn write_shapes(diagram: &Diagram, shapes: &[ShapeId], depth: usize, out: &mut String) {
    let indent = "  ".repeat(depth);
    for &id in shapes {
        let shape = &diagram.shapes[id];
        let lines: Vec<_> = shape.text().map(escape).collect();
        // Mermaid refuses an empty label.
        let text = if lines == [""] {
            " ".into()
        } else {
            lines.join(if shape.children.is_empty() { "<br>" } else { " · " })
        };
        if shape.children.is_empty() {
            let (open, close) = match shape.role {
                Role::Plain => ("[", "]"),
                Role::Call => ("[[", "]]"),
                Role::Branch => ("{{", "}}"),
                Role::Terminal => ("([", "])"),
            };
            _ = writeln!(out, "{indent}n{id}{open}\"{text}\"{close}");
        } else {
            _ = writeln!(out, "{indent}subgraph n{id} [\"{text}\"]");
            write_shapes(diagram, &shape.children, depth + 1, out);
            _ = writeln!(out, "{indent}end");
        }
    }
}

/// Within quotes Mermaid still reads HTML, Markdown, entities, directives, icons and formulas.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_plain = match character {
            '_' | '-' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            ':' => after.starts_with(' '),
            // `1.` opens a list, and `www.` a link.
            '.' | ')' => !before.bytes().all(|byte| byte.is_ascii_digit()) && !before.ends_with("www"),
            // Any line with `direction LR` in it is taken for that statement.
            ' ' => !before.ends_with("direction"),
            _ => !character.is_ascii_punctuation() || ",('/=?".contains(character),
        };
        _ = if is_plain { escaped.write_char(character) } else { write!(escaped, "#{};", character as u32) };
        if READ_AFTER_ENTITIES.iter().any(|mark| text[at..].starts_with(mark)) {
            escaped.push(WORD_JOINER);
        }
    }
    escaped
}
