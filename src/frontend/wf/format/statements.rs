//! The style of blocks, statements and loops.

use super::Formatter;
use super::comments::Spacing;
use super::layout::{Doc, docs};
use crate::frontend::wf::ast::{Arm, Block, Bracketed, Clauses, For, Right, Statement, StatementKind};
use crate::source::Span;

impl<'a> Formatter<'a> {
    /// With the space before it.
    pub(super) fn block(&mut self, block: &Block) -> Doc<'a> {
        self.braced(block, |statement| statement.span, Self::statement)
    }

    fn braced<T>(
        &mut self,
        all: &Bracketed<T>,
        span: fn(&T) -> Span,
        item: fn(&mut Self, &T) -> Doc<'a>,
    ) -> Doc<'a> {
        if all.items.is_empty() && !self.has_comment_before(all.span.end) {
            return " { }".into();
        }
        let spans: Vec<_> = all.items.iter().map(span).collect();
        let comment = self.opening_comment(all.span, &spans);
        let lines = self.lines(
            &spans,
            all.span.end,
            |_| Spacing::AsWritten,
            |this, place| item(this, &all.items[place]),
        );
        docs![" {", Doc::Indent(vec![comment, Doc::All(lines)]), Doc::Break, "}"]
    }

    /// A block that is one short statement of the right kind stays on its header's line.
    fn with_short_block(
        &mut self,
        head: Doc<'a>,
        block: &Block,
        is_short: fn(&StatementKind) -> bool,
    ) -> Doc<'a> {
        match &block.items[..] {
            [only]
                if is_short(&only.kind)
                    && !self.has_comment_before(block.span.end)
                    && !self.written(only.span).contains("\"\"\"") =>
            {
                let inside = Doc::Indent(vec![Doc::Gap(" "), self.statement(only)]);
                Doc::group(vec![head, " {".into(), inside, Doc::Gap(" "), "}".into()])
            }
            _ => docs![head, self.block(block)],
        }
    }

    fn statement(&mut self, statement: &Statement) -> Doc<'a> {
        let keyword = self.written(statement.keyword.span);
        match &statement.kind {
            StatementKind::Bind { name, ty, value, .. } => {
                let ty = ty.as_ref().map(|ty| docs![": ", self.ty(ty)]);
                docs![keyword, " ", self.written(name.span), ty, " = ", self.right(value)]
            }
            StatementKind::Assign { name, operator, value } => {
                docs![
                    self.written(name.span),
                    " ",
                    operator.map_or("", |sign| sign.text()),
                    "= ",
                    self.right(value)
                ]
            }
            StatementKind::If { arms, otherwise: None } if arms.len() == 1 => {
                let head = docs!["if ", self.expr(&arms[0].0)];
                self.with_short_block(head, &arms[0].1, is_jump)
            }
            StatementKind::If { arms, otherwise } => {
                let arms = arms.iter().enumerate().map(|(place, (test, body))| {
                    docs![if place == 0 { "if " } else { " else if " }, self.expr(test), self.block(body)]
                });
                docs![Doc::All(arms.collect()), self.otherwise(otherwise.as_ref())]
            }
            StatementKind::Match { subject, arms } => {
                docs![
                    "match ",
                    self.expr(subject),
                    self.braced(arms, |arm| arm.head.to(arm.body.span), Self::arm)
                ]
            }
            StatementKind::While(cycle) => {
                let test = cycle.condition.as_ref().map(|test| self.expr(test));
                docs![
                    "while ",
                    test,
                    self.clauses(cycle.clauses),
                    self.block(&cycle.body),
                    self.otherwise(cycle.otherwise.as_ref())
                ]
            }
            StatementKind::Repeat(cycle) | StatementKind::Retry(cycle) => docs![
                keyword,
                self.clauses(cycle.clauses),
                self.block(&cycle.body),
                cycle.condition.as_ref().map(|test| docs![" until ", self.expr(test)]),
                self.otherwise(cycle.otherwise.as_ref()),
            ],
            StatementKind::Return(Some(value)) | StatementKind::Yield(value) => {
                docs![keyword, " ", self.right(value)]
            }
            StatementKind::Fail(message) => docs!["fail ", self.expr(message)],
            StatementKind::Return(None) | StatementKind::Break | StatementKind::Continue => keyword.into(),
            StatementKind::Do(value) => self.right(value),
        }
    }

    fn otherwise(&mut self, block: Option<&Block>) -> Doc<'a> {
        block.map(|block| docs![" else", self.block(block)]).into()
    }

    fn arm(&mut self, arm: &Arm) -> Doc<'a> {
        let values = arm
            .values
            .iter()
            .enumerate()
            .map(|(place, value)| docs![if place == 0 { "" } else { ", " }, self.expr(value)]);
        let head = if arm.values.is_empty() { "else".into() } else { Doc::All(values.collect()) };
        self.with_short_block(docs![head, " =>"], &arm.body, has_no_block)
    }

    fn right(&mut self, right: &Right) -> Doc<'a> {
        match right {
            Right::Expr(value) => self.expr(value),
            Right::For(each) => self.for_loop(each),
        }
    }

    fn for_loop(&mut self, For { item, index, list, clauses, body, .. }: &For) -> Doc<'a> {
        let index = index.map(|index| docs![", ", self.written(index.span)]);
        docs![
            "for ",
            self.written(item.span),
            index,
            " in ",
            self.expr(list),
            self.clauses(*clauses),
            self.block(body)
        ]
    }

    fn clauses(&self, clauses: Clauses) -> Doc<'a> {
        let in_order = [
            (" max ", clauses.max.map(|clause| clause.span)),
            (" parallel ", clauses.parallel.map(|clause| clause.span)),
            (" on_error ", clauses.on_error.map(|clause| clause.span)),
            (" within ", clauses.within.map(|clause| clause.span)),
            (" wait ", clauses.wait.map(|clause| clause.span)),
        ];
        Doc::All(
            in_order
                .into_iter()
                .filter_map(|(word, value)| Some(docs![word, self.written(value?)]))
                .collect(),
        )
    }
}

fn has_no_block(kind: &StatementKind) -> bool {
    match kind {
        StatementKind::Bind { value, .. }
        | StatementKind::Assign { value, .. }
        | StatementKind::Do(value) => {
            matches!(value, Right::Expr(_))
        }
        _ => is_jump(kind),
    }
}

fn is_jump(kind: &StatementKind) -> bool {
    matches!(
        kind,
        StatementKind::Return(None | Some(Right::Expr(_)))
            | StatementKind::Yield(Right::Expr(_))
            | StatementKind::Fail(_)
            | StatementKind::Break
            | StatementKind::Continue
    )
}
