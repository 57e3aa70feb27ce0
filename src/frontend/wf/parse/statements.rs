//! Blocks, and the statements that are not loops.

use super::{Builder, Pair, Parts, Rule, first_token, is_closed, name_of, span_of, syntax};
use crate::diagnostic::Fix;
use crate::frontend::wf::ast::{
    Arm, Block, Bracketed, Expr, ExprKind, Name, Operator, Right, Statement, StatementKind,
};
use crate::source::Span;

impl<'a> Builder<'a> {
    /// The block that ends a header.
    pub(super) fn body(&mut self, parts: &mut Parts<'a>) -> Block<'a> {
        self.braced(parts, Rule::block, "a statement", Self::statement)
    }

    fn braced<T>(
        &mut self,
        parts: &mut Parts<'a>,
        rule: Rule,
        noun: &str,
        mut item: impl FnMut(&mut Self, Pair<'a>) -> T,
    ) -> Bracketed<T> {
        if let Some(clutter) = parts.eat(Rule::clutter) {
            self.expected("`{`", clutter.as_span().start());
        }
        let Some(pair) = self.need(parts, rule, "`{`") else { return Bracketed::missing(parts.end) };
        let (span, is_closed, form) = (span_of(&pair), is_closed(&pair), self.form);
        let (mut items, mut last_line) = (Vec::new(), None);
        for part in Parts::of(pair) {
            let at = span_of(&part);
            match part.as_rule() {
                Rule::close => {}
                Rule::junk => {
                    let follows_item =
                        last_line.is_some_and(|end| self.source.line(end) == self.source.line(at.start));
                    self.form = if rule == Rule::arms { form } else { "" };
                    // A stray closer or `else` after an error is what that error left over.
                    if !(self.is_damaged
                        && matches!(first_token(part.as_str()), ")" | "]" | "else" | "until"))
                    {
                        self.expected(
                            if follows_item { "the end of the line" } else { noun },
                            at.start as usize,
                        );
                    }
                }
                _ if self.is_foreign_filler(&part) => {}
                _ => {
                    items.push(item(self, part));
                    last_line = Some(at.end);
                }
            }
        }
        if is_closed {
            self.closed_blocks.push(span)
        } else {
            self.unclosed_block(span)
        }
        self.form = form;
        Bracketed { items, span }
    }

    fn statement(&mut self, pair: Pair<'a>) -> Statement<'a> {
        let (rule, span) = (pair.as_rule(), span_of(&pair));
        let text = first_token(pair.as_str());
        let keyword = Name { text, span: Span { end: span.start + text.len() as u32, ..span } };
        self.form = "";
        let kind = match rule {
            Rule::for_loop | Rule::expression => StatementKind::Do(self.right(pair)),
            Rule::binding => self.binding(Parts::of(pair)),
            Rule::assignment => self.assignment(Parts::of(pair)),
            Rule::jump => self.jump(Parts::of(pair)),
            Rule::if_statement => self.if_statement(Parts::of(pair)),
            Rule::match_statement => self.match_statement(Parts::of(pair)),
            _ => self.cycle(pair),
        };
        Statement { kind, keyword, span }
    }

    fn right(&mut self, pair: Pair<'a>) -> Right<'a> {
        match pair.as_rule() {
            Rule::for_loop => Right::For(Box::new(self.for_loop(Parts::of(pair)))),
            _ => Right::Expr(self.expression(pair)),
        }
    }

    fn right_in(&mut self, parts: &mut Parts<'a>, what: &str) -> Right<'a> {
        match parts.eat(Rule::for_loop) {
            Some(pair) => self.right(pair),
            None => Right::Expr(self.expression_in(parts, what)),
        }
    }

    fn binding(&mut self, mut parts: Parts<'a>) -> StatementKind<'a> {
        let keyword = name_of(&parts.first());
        let is_variable = keyword.text == "var";
        if !is_variable {
            self.respell(keyword, "let");
        }
        self.form = "a name is given a value as in `let name = value` or `var name: str = value`";
        let name = self.new_name(&mut parts, "a name");
        let ty = parts.eat(Rule::colon).map(|_| self.type_in(&mut parts));
        self.need(&mut parts, Rule::equals, "`=` and a value");
        StatementKind::Bind { is_variable, name, ty, value: self.right_in(&mut parts, "a value after `=`") }
    }

    fn assignment(&mut self, mut parts: Parts<'a>) -> StatementKind<'a> {
        let (name, sign) = (name_of(&parts.first()), name_of(&parts.first()));
        let operator = Operator::written(&sign.text[..1]);
        let value = match sign.text {
            "++" | "--" => {
                let ours = format!("{}= 1", &sign.text[..1]);
                let fix = Fix::keeping(format!("write `{ours}`"), sign.span, format!(" {ours}"));
                let finding = syntax(sign.span, format!("`.wf` has no `{}`", sign.text));
                let finding = finding.help(format!("write `{} {ours}`", name.text));
                if parts.peek().is_none() {
                    self.habit(finding.fix(fix))
                } else {
                    self.error(finding)
                }
                Right::Expr(Expr::new(ExprKind::Constant(1.into()), sign.span))
            }
            "*=" | "/=" => {
                let help = format!("write `{0} = {0} {1} …`", name.text, &sign.text[..1]);
                self.error(syntax(sign.span, format!("`.wf` has no `{}`", sign.text)).help(help));
                self.right_in(&mut parts, "a value")
            }
            "=" => self.right_in(&mut parts, "a value after `=`"),
            _ => self.right_in(&mut parts, "a value"),
        };
        StatementKind::Assign { name, operator, value }
    }

    fn jump(&mut self, mut parts: Parts<'a>) -> StatementKind<'a> {
        match parts.first().as_str() {
            "return" => StatementKind::Return(parts.next().map(|value| self.right(value))),
            "yield" => {
                self.form = "`continue` ends an item with no value";
                StatementKind::Yield(self.right_in(&mut parts, "a value after `yield`"))
            }
            "fail" => {
                self.form = "a failure is raised as in `fail \"why\"`";
                StatementKind::Fail(self.expression_in(&mut parts, "a message after `fail`"))
            }
            word => {
                if parts.peek().is_some() {
                    self.expected("the end of the line", parts.end);
                }
                if word == "break" { StatementKind::Break } else { StatementKind::Continue }
            }
        }
    }

    fn if_statement(&mut self, mut parts: Parts<'a>) -> StatementKind<'a> {
        self.form = "a route is written `if condition { … } else if condition { … } else { … }`";
        let mut arms = Vec::new();
        while let Some(keyword) = parts.take_any(&[Rule::kw_if, Rule::kw_else_if]) {
            if keyword.as_rule() == Rule::kw_else_if {
                self.respell(name_of(&keyword), "else if");
            }
            arms.push((self.condition_in(&mut parts), self.body(&mut parts)));
        }
        StatementKind::If { arms, otherwise: self.otherwise(&mut parts) }
    }

    pub(super) fn otherwise(&mut self, parts: &mut Parts<'a>) -> Option<Block<'a>> {
        parts.eat(Rule::kw_else).map(|_| self.body(parts))
    }

    fn match_statement(&mut self, mut parts: Parts<'a>) -> StatementKind<'a> {
        self.form = "each arm has a line of its own: `\"a\", \"b\" => { … }`, and last `else => { … }`";
        parts.first();
        let subject = self.expression_in(&mut parts, "a value after `match`");
        let arms = self.braced(&mut parts, Rule::arms, "an arm", Self::arm);
        let early_else = arms.items.iter().rev().skip(1).rfind(|arm| arm.values.is_empty());
        if let Some(arm) = early_else {
            self.error(syntax(arm.head, "`else` must be the last arm").help("move it to the end"));
        }
        StatementKind::Match { subject, arms }
    }

    fn arm(&mut self, pair: Pair<'a>) -> Arm<'a> {
        let start = pair.as_span().start();
        let mut parts = Parts::of(pair);
        let mut values = Vec::new();
        parts.eat(Rule::kw_else);
        while let Some(value) = parts.eat(Rule::expression) {
            values.push(self.expression(value));
        }
        let head = Span::new(start, parts.end);
        if let [Expr { kind: ExprKind::Name(text @ ("_" | "default")), span, .. }] = values[..] {
            self.respell(Name { text, span }, "else");
            values.clear();
        }
        if let Some(arrow) = self.need(&mut parts, Rule::fat_arrow, "`=>`") {
            self.respell(name_of(&arrow), "=>");
        }
        Arm { values, body: self.body(&mut parts), head }
    }
}
