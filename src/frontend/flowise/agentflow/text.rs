//! The expression that an input's text becomes once its references are resolved.

use super::flow::Flow;
use super::template::{Reference, Template, stays};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::flowise::builder::opaque;
use crate::frontend::flowise::path;
use crate::frontend::request::joined;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Expr, Kinds, LocalId, Op};

/// A stretch of a template.
pub enum Part {
    Text(String),
    /// What a reference stands for, and the braces that stay where that is null or unset.
    Value(Expr, String),
}

impl Part {
    pub fn shown(self) -> Expr {
        match self {
            Self::Text(text) => Expr::constant(text),
            Self::Value(value, written) => {
                let span = value.span;
                Expr::op(FlowOp::Shown, [value, Expr::constant(written)]).at(span)
            }
        }
    }
}

impl<'a> Flow<'_, 'a> {
    pub fn template(&self, key: &str, node: Node<'a>) -> Template<'a> {
        Template::read(self.builder.card(), key, node)
    }

    /// The resolved text of an input.
    pub fn input(&mut self, key: &str) -> Expr {
        self.text(key, self.builder.card().input(key))
    }

    /// The resolved text of `node`, which is inside the input `key`.
    pub fn text(&mut self, key: &str, node: Node<'a>) -> Expr {
        let parts = self.parts(key, &self.template(key, node), false);
        joined(parts.into_iter().map(Part::shown)).at(node.inner_span())
    }

    /// As [`Self::text`], but what is no text stays what it is, and so does a number or boolean that a node gave.
    pub fn value(&mut self, key: &str, node: Node<'a>) -> Expr {
        const RAW: LocalId = LocalId(0);
        let template = self.template(key, node);
        if node.str().is_none() {
            return Expr::constant(node.to_value()).at(node.span());
        }
        let is_field = template.only_path().is_some_and(|path| path.contains(".output."));
        let lower = |part| match part {
            Part::Value(value, written) if is_field => {
                let is_raw = Expr::op(Op::Is(Kinds::NUMBER | Kinds::BOOL), [RAW.into()]);
                Expr::bind(
                    RAW,
                    value,
                    Expr::choose(is_raw, RAW.into(), Part::Value(RAW.into(), written).shown()),
                )
            }
            part => part.shown(),
        };
        joined(self.parts(key, &template, false).into_iter().map(lower)).at(node.inner_span())
    }

    /// With `keeps_output`, `{{ output }}` and its fields are left as text for the caller.
    pub fn parts(&mut self, key: &str, template: &Template, keeps_output: bool) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut text = String::new();
        let snippet = (!template.is_literal()).then(|| template.node.snippet());
        let mut is_reported = false;
        for reference in snippet.iter().flat_map(|snippet| template.references(snippet)) {
            text += reference.before;
            let is_kept = keeps_output && path::split(reference.path).0 == "output";
            let value = match if is_kept { None } else { self.resolve(&reference) } {
                Some(Ok(value)) if template.is_resolved => value.at(reference.span()),
                Some(Err(finding)) if template.is_resolved => {
                    self.builder.report(*finding);
                    opaque(Expr::constant(reference.written))
                }
                Some(Ok(_)) => {
                    if !std::mem::replace(&mut is_reported, true) {
                        self.builder.report(self.never_resolved(key, &reference));
                    }
                    opaque(Expr::constant(reference.written))
                }
                _ => {
                    text += reference.written;
                    continue;
                }
            };
            parts.extend((!text.is_empty()).then(|| Part::Text(std::mem::take(&mut text))));
            parts.push(Part::Value(value, reference.written.into()));
        }
        text += template.tail();
        parts.extend((!text.is_empty() || parts.is_empty()).then_some(Part::Text(text)));
        parts
    }

    fn never_resolved(&self, key: &str, reference: &Reference) -> Finding {
        let card = self.builder.card();
        let finding =
            stays(Rule::BadTemplate, reference, format!("`{key}` does not accept variables in this node"));
        if key == "startState" {
            return finding.help("write the value in the state update of the node after the Start");
        }
        let edit = match card.saved_param(key) {
            Some(param) => match param.get("acceptVariable") {
                Some(flag) => flag.replace_source("true"),
                None => param.insert("acceptVariable", "true"),
            },
            None => {
                card.data.at("inputParams").append(&format!(r#"{{"name": "{key}", "acceptVariable": true}}"#))
            }
        };
        let help = format!(
            "set `acceptVariable` on `{key}` in the node's `inputParams`, or add the node anew in the editor"
        );
        finding.help(help).fix(Fix::of_edits("set `acceptVariable`", [edit]))
    }
}
