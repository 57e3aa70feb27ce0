//! Expressions, by precedence climbing over the grammar's flat runs.

use super::{Builder, Pair, Parts, Rule, habits, is_closed, loops, name_of, span_of, syntax};
use crate::diagnostic::Fix;
use crate::frontend::wf::ast::{Argument, Call, Comprehension, Expr, ExprKind, Level, Name, Operator};
use crate::ir::{MAX_EXPR_DEPTH, Value};
use crate::source::Span;

/// Leaves room for what a statement wraps around an expression.
const MAX_HEIGHT: usize = MAX_EXPR_DEPTH - 10;

const EXPRESSIONS: [Rule; 2] = [Rule::expression, Rule::inner_expression];

impl<'a> Builder<'a> {
    pub(super) fn expression_in(&mut self, parts: &mut Parts<'a>, what: &str) -> Expr<'a> {
        match parts.take_any(&EXPRESSIONS) {
            Some(pair) => self.expression(pair),
            None => self.missing(what, parts.end),
        }
    }

    pub(super) fn condition_in(&mut self, parts: &mut Parts<'a>) -> Expr<'a> {
        let outer = std::mem::replace(&mut self.is_in_condition, true);
        let condition = self.expression_in(parts, "a condition");
        self.is_in_condition = outer;
        condition
    }

    pub(super) fn expression(&mut self, pair: Pair<'a>) -> Expr<'a> {
        let form = std::mem::take(&mut self.form);
        let expr = self.tighter_than(Level::Loosest, &mut Parts::of(pair), 0);
        self.form = form;
        expr
    }

    fn missing(&mut self, what: &str, at: usize) -> Expr<'a> {
        self.expected(what, at);
        Expr::invalid(Span::at(at))
    }

    fn node(&mut self, kind: ExprKind<'a>, span: Span) -> Expr<'a> {
        let expr = Expr::new(kind, span);
        if expr.height > MAX_HEIGHT { self.too_long(span) } else { expr }
    }

    fn too_long(&mut self, span: Span) -> Expr<'a> {
        let message = format!("this expression is more than {MAX_HEIGHT} operations deep");
        self.error(syntax(span, message).help("name a part of it with `let`"));
        Expr::invalid(span)
    }

    fn tighter_than(&mut self, floor: Level, parts: &mut Parts<'a>, depth: usize) -> Expr<'a> {
        let mut left = self.operand(parts, depth);
        while let Some(token) = parts.next.as_ref().filter(|next| next.as_rule() == Rule::infix).map(name_of)
        {
            let ours = habits::our_operator(token.text);
            let Some(operator) = Operator::written(ours).filter(|operator| operator.level() > floor) else {
                break;
            };
            parts.next();
            self.spelling(token, ours);
            let right = match parts.peek() {
                None | Some(Rule::infix) => {
                    self.missing(&format!("a value after `{}`", token.text), parts.end)
                }
                Some(_) => self.tighter_than(operator.level(), parts, depth + 1),
            };
            left = self.binary(operator, left, right);
        }
        left
    }

    fn spelling(&mut self, token: Name, ours: &str) {
        match token.text {
            "=" if self.is_in_condition => self.habit(
                syntax(token.span, "`=` assigns, and a condition compares with `==`")
                    .help("write `==`")
                    .fix(Fix::choosing("write `==`", token.span, "==")),
            ),
            "=" => self.error(
                syntax(token.span, "only a whole variable can be assigned, in a statement of its own")
                    .help("build the new list or record and assign that; to compare, write `==`"),
            ),
            _ => self.respell(token, ours),
        }
    }

    fn binary(&mut self, operator: Operator, mut left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        let span = left.span.to(right.span);
        match (&mut left.kind, operator.level()) {
            (ExprKind::Logic(same, operands), _) if *same == operator => {
                let height = left.height.max(right.height + 2);
                operands.push(right);
                Expr { span, height, ..left }
            }
            (_, Level::And | Level::Or) => self.node(ExprKind::Logic(operator, vec![left, right]), span),
            (ExprKind::Binary(first, _), Level::Comparison) if first.level() == Level::Comparison => {
                self.error(syntax(span, "comparisons do not chain").help("write `a < b and b < c`"));
                Expr::invalid(span)
            }
            _ => self.node(ExprKind::Binary(operator, Box::new([left, right])), span),
        }
    }

    fn operand(&mut self, parts: &mut Parts<'a>, depth: usize) -> Expr<'a> {
        let first = parts.first();
        let start = span_of(&first);
        if first.as_rule() != Rule::prefix {
            let mut whole = self.primary(first);
            while let Some(postfix) = parts.take_any(&[Rule::member, Rule::arguments, Rule::subscript]) {
                whole = self.postfix(whole, postfix);
            }
            return whole;
        }
        if depth > MAX_HEIGHT {
            parts.for_each(drop);
            return self.too_long(start);
        }
        if first.as_str() == "!" {
            self.bang(name_of(&first), parts);
        }
        let (kind, inner): (fn(_) -> _, _) = match first.as_str() {
            "-" => (ExprKind::Negate, self.operand(parts, depth + 1)),
            "not" => (ExprKind::Not, self.tighter_than(Level::Not, parts, depth + 1)),
            _ => (ExprKind::Not, self.operand(parts, depth + 1)),
        };
        let span = start.to(inner.span);
        self.node(kind(Box::new(inner)), span)
    }

    /// `not` binds more loosely than `!`, so writing it keeps the meaning only where no tighter operator follows.
    fn bang(&mut self, token: Name, parts: &Parts<'a>) {
        let reported = self.findings.len();
        self.respell(token, "not");
        if let Some(fix) = self.findings.get_mut(reported).and_then(|finding| finding.fix.as_mut()) {
            let following = parts.rest.clone().find(|part| part.as_rule() == Rule::infix);
            fix.safe =
                following.is_none_or(|next| matches!(habits::our_operator(next.as_str()), "and" | "or"));
        }
    }

    fn postfix(&mut self, whole: Expr<'a>, pair: Pair<'a>) -> Expr<'a> {
        let (end, span) = (pair.as_span().end(), whole.span.to(span_of(&pair)));
        let kind = match pair.as_rule() {
            Rule::member => {
                let name = Parts::of(pair).next().map(|word| name_of(&word));
                if name.is_none() {
                    self.expected("a field's name after `.`", end);
                }
                ExprKind::Member(Box::new(whole), name.unwrap_or(Name { text: "", span: Span::at(end) }))
            }
            Rule::arguments => {
                let arguments = self.bracketed(pair, "an argument", |this, argument| {
                    let mut parts = Parts::of(argument);
                    let name = parts.eat(Rule::label).map(|label| this.key(label));
                    Argument { name, value: this.expression_in(&mut parts, "the argument's value") }
                });
                ExprKind::Call(Box::new(Call { callee: whole, arguments }))
            }
            _ => self.subscript(whole, pair),
        };
        self.node(kind, span)
    }

    fn subscript(&mut self, whole: Expr<'a>, pair: Pair<'a>) -> ExprKind<'a> {
        let (span, is_closed) = (span_of(&pair), is_closed(&pair));
        let mut parts = Parts::new(pair.into_inner(), span.start as usize + 1);
        let start = parts.eat(Rule::inner_expression).map(|start| self.expression(start));
        let kind = match (start, parts.eat(Rule::colon)) {
            (start, Some(_)) => {
                let stop = parts.eat(Rule::inner_expression).map(|stop| self.expression(stop));
                ExprKind::Slice(Box::new(whole), Box::new([start, stop]))
            }
            (Some(index), None) => ExprKind::Index(Box::new(whole), Box::new(index)),
            (None, None) => self.missing("an index", parts.end).kind,
        };
        if !is_closed {
            self.unclosed(Span { end: span.start + 1, ..span }, span.end as usize);
        } else if parts.peek() != Some(Rule::close) {
            self.expected("`]`", parts.end);
        }
        kind
    }

    fn primary(&mut self, pair: Pair<'a>) -> Expr<'a> {
        let span = span_of(&pair);
        let kind = match pair.as_rule() {
            Rule::word => ExprKind::Name(pair.as_str()),
            Rule::constant => ExprKind::Constant(pair.as_str().parse().map_or(Value::Null, Value::Bool)),
            Rule::number => self.number(name_of(&pair)),
            Rule::foreign_string => {
                self.foreign_string(&pair);
                ExprKind::Invalid
            }
            Rule::placeholder => self.placeholder(&pair),
            Rule::list => self.list(pair),
            Rule::record => {
                let fields = self.bracketed(pair, "a field such as `name: value`", |this, field| {
                    let mut parts = Parts::of(field);
                    (this.key(parts.first()), this.expression_in(&mut parts, "the field's value"))
                });
                ExprKind::Record(fields.items)
            }
            Rule::group => {
                let inner = self.bracketed(pair, "a value", Self::expression);
                self.only(inner, "a value")
                    .map_or(ExprKind::Invalid, |inner| ExprKind::Group(Box::new(inner)))
            }
            _ => ExprKind::Text(Box::new(self.string(pair))),
        };
        self.node(kind, span)
    }

    fn number(&mut self, token: Name) -> ExprKind<'a> {
        let digits = token.text.replace('_', "");
        let problem = match (digits.parse(), digits.parse::<f64>()) {
            (Ok(number), _) => return ExprKind::Constant(Value::Int(number)),
            _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => "does not fit in 64 bits",
            (_, Ok(number)) if number.is_finite() => return ExprKind::Constant(number.into()),
            (_, Ok(_)) => "is too large a number",
            _ if loops::milliseconds(&digits).is_some() => {
                "is a duration, which stands only after `within` or `wait`"
            }
            _ => "is not a number",
        };
        self.error(syntax(token.span, format!("`{}` {problem}", token.text)));
        ExprKind::Invalid
    }

    fn list(&mut self, pair: Pair<'a>) -> ExprKind<'a> {
        let mut heads = Vec::new();
        let items = self.bracketed(pair, "a value", |this, item| match item.as_rule() {
            Rule::comprehension => {
                heads.push(this.comprehension(Parts::of(item)));
                None
            }
            _ => Some(this.expression(item)),
        });
        match (heads.pop(), <[_; 2]>::try_from(items.items)) {
            (None, Ok(both)) => ExprKind::List(both.into_iter().flatten().collect()),
            (None, Err(all)) => ExprKind::List(all.into_iter().flatten().collect()),
            (Some(head), Ok([Some(value), None])) => {
                ExprKind::Comprehension(Box::new(Comprehension { value, ..head }))
            }
            _ => {
                let help = "write `[value for item in list if condition]`";
                self.error(syntax(items.span, "a comprehension has one value and one `for`").help(help));
                ExprKind::Invalid
            }
        }
    }

    /// All of a comprehension but its value.
    fn comprehension(&mut self, mut parts: Parts<'a>) -> Comprehension<'a> {
        let form = std::mem::replace(&mut self.form, "write `[value for item in list if condition]`");
        let value = Expr::invalid(span_of(&parts.first()));
        let item = self.new_name(&mut parts, "a name for the item");
        if let Some(word) = self.need(&mut parts, Rule::kw_in, "`in`") {
            self.respell(name_of(&word), "in");
        }
        let list = self.expression_in(&mut parts, "a list after `in`");
        let filter = parts.eat(Rule::kw_if).map(|_| self.condition_in(&mut parts));
        self.form = form;
        Comprehension { value, item, list, filter }
    }
}
