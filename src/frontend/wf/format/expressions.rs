//! The style of expressions. Only what stands between brackets can break across lines.

use super::Formatter;
use super::layout::{Doc, docs};
use crate::frontend::wf::ast::{Argument, Bracketed, Comprehension, Expr, ExprKind, Part, Text};
use crate::source::Span;

impl<'a> Formatter<'a> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Doc<'a> {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Name(_) | ExprKind::Invalid => self.written(expr.span).into(),
            ExprKind::Text(text) => self.text(text),
            ExprKind::List(items) => {
                let spans: Vec<_> = items.iter().map(|item| item.span).collect();
                Doc::group(
                    self.bracketed(["[", ",", "]"], expr.span, &spans, |this, place| {
                        this.expr(&items[place])
                    }),
                )
            }
            ExprKind::Record(fields) => {
                let spans: Vec<_> = fields.iter().map(|(key, value)| key.span.to(value.span)).collect();
                Doc::group(self.bracketed(["{", ",", "}"], expr.span, &spans, |this, place| {
                    docs![this.written(fields[place].0.span), ": ", this.expr(&fields[place].1)]
                }))
            }
            ExprKind::Comprehension(map) => self.comprehension(map, expr.span),
            ExprKind::Group(inner) => self.parenthesised(inner, expr.span),
            ExprKind::Member(whole, name) => docs![self.expr(whole), ".", self.written(name.span)],
            ExprKind::Index(whole, index) => docs![self.expr(whole), "[", self.expr(index), "]"],
            ExprKind::Slice(whole, ends) => {
                let (whole, [start, stop]) =
                    (self.expr(whole), ends.each_ref().map(|end| end.as_ref().map(|end| self.expr(end))));
                docs![whole, "[", start, ":", stop, "]"]
            }
            ExprKind::Call(call) => docs![self.expr(&call.callee), self.arguments(&call.arguments)],
            ExprKind::Negate(inner) => docs!["-", self.expr(inner)],
            ExprKind::Not(inner) => docs!["not ", self.expr(inner)],
            ExprKind::Binary(operator, both) => {
                docs![self.expr(&both[0]), " ", operator.text(), " ", self.expr(&both[1])]
            }
            ExprKind::Logic(operator, operands) => {
                let first = self.expr(&operands[0]);
                let rest =
                    operands[1..].iter().map(|operand| docs![" ", operator.text(), " ", self.expr(operand)]);
                docs![first, Doc::All(rest.collect())]
            }
        }
    }

    fn arguments(&mut self, Bracketed { items, span }: &Bracketed<Argument>) -> Doc<'a> {
        let argument = |this: &mut Self, Argument { name, value }: &Argument| {
            docs![name.as_ref().map(|name| docs![this.written(name.span), ": "]), this.expr(value)]
        };
        // A line of its own would gain a lone string, list or record little room.
        if let [only] = &items[..]
            && matches!(
                only.value.kind,
                ExprKind::Text(_) | ExprKind::List(_) | ExprKind::Record(_) | ExprKind::Comprehension(_)
            )
            && !self.has_comment_before(span.end)
        {
            return docs!["(", argument(self, only), ")"];
        }
        let spans: Vec<_> = items.iter().map(Argument::span).collect();
        Doc::group(
            self.bracketed(["(", ",", ")"], *span, &spans, |this, place| argument(this, &items[place])),
        )
    }

    /// Breaks before each of the loosest operators.
    fn parenthesised(&mut self, inner: &Expr, whole: Span) -> Doc<'a> {
        let mut operands = Vec::new();
        let mut first = inner;
        match &inner.kind {
            ExprKind::Logic(operator, all) => {
                first = &all[0];
                operands.extend(all[1..].iter().rev().map(|operand| (operator.text(), operand)));
            }
            ExprKind::Binary(loosest, _) => {
                while let ExprKind::Binary(operator, both) = &first.kind
                    && operator.level() == loosest.level()
                {
                    operands.push((operator.text(), &both[1]));
                    first = &both[0];
                }
            }
            _ => {}
        }
        operands.push(("", first));
        operands.reverse();
        let spans: Vec<_> = operands.iter().map(|(_, operand)| operand.span).collect();
        Doc::group(self.bracketed(["(", "", ")"], whole, &spans, |this, place| {
            let (operator, operand) = operands[place];
            docs![operator, if place == 0 { "" } else { " " }, this.expr(operand)]
        }))
    }

    fn comprehension(&mut self, map: &Comprehension, whole: Span) -> Doc<'a> {
        let parts: Vec<_> = [&map.value, &map.list].into_iter().chain(&map.filter).collect();
        let spans: Vec<_> = parts.iter().map(|part| part.span).collect();
        Doc::group(self.bracketed(["[", "", "]"], whole, &spans, |this, place| match place {
            0 => this.expr(parts[0]),
            1 => docs!["for ", this.written(map.item.span), " in ", this.expr(parts[1])],
            _ => docs!["if ", this.expr(parts[2])],
        }))
    }

    /// Text stays as written, but for the indent of a long string and the spaces in an insertion.
    fn text(&mut self, text: &Text) -> Doc<'a> {
        // Comments from before the string wait until after it.
        let waiting = std::mem::take(&mut self.comments);
        let quotes = if text.is_long { "\"\"\"" } else { "\"" };
        let parts = text.parts.iter().map(|part| match part {
            Part::Plain(_, span) => self.written(*span).into(),
            Part::LineBreak => Doc::StringBreak,
            Part::Insertion(_, span) if self.written(*span).contains(['\r', '\n']) => {
                Doc::Text(self.written(*span).replace("\r\n", "\n").replace('\r', "\n").into())
            }
            Part::Insertion(value, _) => docs!["{{ ", Doc::Flat(Box::new(self.expr(value))), " }}"],
        });
        let parts = Doc::All(parts.collect());
        self.comments = waiting;
        let [after_opening, before_closing] =
            [text.opens_alone, text.closes_alone].map(|alone| alone.then_some(Doc::StringBreak));
        docs![quotes, after_opening, parts, before_closing, quotes]
    }
}
