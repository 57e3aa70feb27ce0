//! The one style of `.wf`. Of a file's own layout it keeps only comments and single blank lines.

mod comments;
mod expressions;
mod layout;
mod statements;

use super::ast::{Declaration, DeclarationKind, File, Signature, TypeExpr, TypeKind};
use super::parse::quoted;
use crate::source::{Source, Span};
use comments::Spacing;
use layout::{Doc, docs};

struct Formatter<'a> {
    source: &'a Source,
    /// Those not yet placed.
    comments: &'a [Span],
}

/// The file's text in the one style, with its kind of line break. The tree must have no syntax error.
pub fn print(source: &Source, file: &File) -> String {
    let mut formatter = Formatter { source, comments: &file.comments };
    let all = &file.declarations;
    let is_workflow = |place: usize| matches!(all[place].kind, DeclarationKind::Workflow(..));
    let spacing = |place: usize| match place {
        1.. if is_workflow(place - 1) => Spacing::Apart,
        1.. if place < all.len() && is_workflow(place) => Spacing::ApartWithComments,
        _ => Spacing::AsWritten,
    };
    let spans: Vec<_> = all.iter().map(|declaration| declaration.span).collect();
    let lines = formatter.lines(&spans, u32::MAX, spacing, |this, place| this.declaration(&all[place]));
    let text = format!("{}\n", Doc::All(lines).lay_out().trim_start());
    let has_crlf = source.text().find('\n').is_some_and(|at| source.text()[..at].ends_with('\r'));
    if has_crlf { text.replace('\n', "\r\n") } else { text }
}

impl<'a> Formatter<'a> {
    fn written(&self, span: Span) -> &'a str {
        self.source.slice(span)
    }

    fn declaration(&mut self, declaration: &Declaration) -> Doc<'a> {
        let name = self.written(declaration.name.span);
        match &declaration.kind {
            DeclarationKind::Type(ty) => docs!["type ", name, " = ", self.ty(ty)],
            DeclarationKind::Tool(signature) => docs!["tool ", name, self.signature(signature)],
            DeclarationKind::Workflow(signature, body) => {
                docs!["workflow ", name, self.signature(signature), self.block(body)]
            }
        }
    }

    /// One group, so that the parameters break before the result does.
    fn signature(&mut self, Signature { parameters, returns }: &Signature) -> Doc<'a> {
        let spans: Vec<_> = parameters.items.iter().map(|parameter| parameter.span).collect();
        let mut parts = self.bracketed(["(", ",", ")"], parameters.span, &spans, |this, place| {
            let parameter = &parameters.items[place];
            let typed = docs![this.written(parameter.name.span), ": ", this.ty(&parameter.ty)];
            docs![typed, parameter.default.as_ref().map(|default| docs![" = ", this.expr(default)])]
        });
        parts.extend(returns.as_ref().map(|returns| docs![" -> ", self.ty(returns)]));
        Doc::group(parts)
    }

    fn ty(&mut self, ty: &TypeExpr) -> Doc<'a> {
        match &ty.kind {
            TypeKind::Named(name, arguments) => {
                let item = arguments.iter().flatten().next().map(|item| docs!["[", self.ty(item), "]"]);
                docs![self.written(name.span), item]
            }
            TypeKind::Text(text) => Doc::Text(quoted(text).into()),
            TypeKind::Record(fields) => {
                let spans: Vec<_> = fields.iter().map(|(key, ty)| key.span.to(ty.span)).collect();
                Doc::group(self.bracketed(["{", ",", "}"], ty.span, &spans, |this, place| {
                    docs![this.written(fields[place].0.span), ": ", this.ty(&fields[place].1)]
                }))
            }
            TypeKind::Either(alternatives) => {
                let (first, mut rest) = (self.part_of_type(&alternatives[0]), Vec::new());
                for next in &alternatives[1..] {
                    rest.extend([
                        self.ending_comments(next.span.start),
                        Doc::Gap(" "),
                        "| ".into(),
                        self.part_of_type(next),
                    ]);
                }
                Doc::group(vec![first, Doc::Indent(rest)])
            }
            TypeKind::Optional(inner) => docs![self.part_of_type(inner), "?"],
            TypeKind::Invalid => self.written(ty.span).into(),
        }
    }

    fn part_of_type(&mut self, ty: &TypeExpr) -> Doc<'a> {
        match ty.kind {
            TypeKind::Either(_) | TypeKind::Optional(_) => docs!["(", self.ty(ty), ")"],
            _ => self.ty(ty),
        }
    }
}
