//! A diagram in Graphviz's DOT.

use std::fmt::Write;

use super::diagram::{Diagram, Role, ShapeId, colour};
use crate::diagnostic::Severity;

pub fn dot(diagram: &Diagram) -> String {
    let mut out = format!("digraph \"{}\" {{\n", escape(&diagram.name));
    out +=
        "  compound=true\n  node [shape=box fontname=Helvetica]\n  edge [fontname=Helvetica fontsize=11]\n";
    write_shapes(diagram, &diagram.top, 1, &mut out);
    for arrow in &diagram.arrows {
        // An edge cannot end at a cluster, only at a node in it and be cut at its border.
        let (from, to) = (inner(diagram, arrow.from, <[_]>::last), inner(diagram, arrow.to, <[_]>::first));
        let attributes = [
            (!arrow.label.is_empty()).then(|| format!("label=\"{}\"", escape(&arrow.label))),
            (from != arrow.from).then(|| format!("ltail=cluster{}", arrow.from)),
            (to != arrow.to).then(|| format!("lhead=cluster{}", arrow.to)),
            arrow.is_dead.then(|| format!("style=dashed color=\"{}\"", colour(Severity::Error))),
        ];
        let attributes = Vec::from_iter(attributes.into_iter().flatten()).join(" ");
        _ = writeln!(
            out,
            "  n{from} -> n{to}{}",
            if attributes.is_empty() { attributes } else { format!(" [{attributes}]") }
        );
    }
    out + "}\n"
}

fn inner(diagram: &Diagram, shape: ShapeId, pick: fn(&[ShapeId]) -> Option<&ShapeId>) -> ShapeId {
    pick(&diagram.shapes[shape].children).map_or(shape, |&child| inner(diagram, child, pick))
}

fn write_shapes(diagram: &Diagram, shapes: &[ShapeId], depth: usize, out: &mut String) {
    let indent = "  ".repeat(depth);
    for &id in shapes {
        let shape = &diagram.shapes[id];
        let attributes = format!(
            "label=\"{}\" style=\"rounded,filled{}\" fillcolor=\"{}\" color=\"{}\"",
            Vec::from_iter(shape.text().map(escape)).join("\\n"),
            if shape.never_runs { ",dashed" } else { "" },
            shape.fill(),
            shape.stroke()
        );
        if shape.children.is_empty() {
            let outline = if shape.role == Role::Terminal { " shape=oval" } else { "" };
            _ = writeln!(out, "{indent}n{id} [{attributes}{outline}]");
        } else {
            _ = writeln!(
                out,
                "{indent}subgraph cluster{id} {{\n{indent}  graph [{attributes} fontname=Helvetica]"
            );
            write_shapes(diagram, &shape.children, depth + 1, out);
            _ = writeln!(out, "{indent}}}");
        }
    }
}

/// Within quotes Graphviz reads backslash codes and HTML entities.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
