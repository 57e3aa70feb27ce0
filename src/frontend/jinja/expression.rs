//! Lowers Jinja's expressions, to common operators wherever those mean the same.

use minijinja::machinery::ast::{self, BinOpKind, CallArg};
use rustc_hash::FxHashMap;

use super::tree;
use crate::ir::op::jinja::{JinjaOp, Role, TESTS, is_method, is_mutating};
use crate::ir::value::Extent;
use crate::ir::{Expr, ExprKind, Kinds, LocalId, MAX_EXPR_DEPTH, Op, Value};
use crate::source::{Snippet, Span};

/// A level of the template takes up to four of the IR, and the front end adds its own around it.
const MAX_DEPTH: usize = MAX_EXPR_DEPTH / 6;

/// The template does what no expression can: it has to run on minijinja.
pub(super) struct Imperative;

pub(super) type Lowered<T = Expr> = Result<T, Imperative>;

#[derive(Clone)]
pub(super) enum Meaning {
    Value(Expr),
    Generator(Expr),
    /// `loop`, in a `for` over the list `items`.
    Loop {
        items: LocalId,
        index: LocalId,
    },
}

pub(super) struct Lowering<'a> {
    pub snippet: &'a Snippet<'a>,
    filters: &'a [&'a str],
    resolve: &'a mut dyn FnMut(&str) -> Option<Expr>,
    /// What the template has set each name to, innermost last.
    pub meanings: FxHashMap<&'a str, Vec<Meaning>>,
    /// Those names, in the order in which they were set.
    pub set: Vec<&'a str>,
    locals: u32,
    depth: usize,
}

pub(super) fn fail(message: impl Into<Value>) -> Expr {
    Expr::op(Op::Fail, [Expr::constant(message)])
}

pub(super) fn unset() -> Expr {
    Expr::constant(Value::Unset)
}

impl<'a> Lowering<'a> {
    pub fn new(
        snippet: &'a Snippet,
        filters: &'a [&'a str],
        resolve: &'a mut dyn FnMut(&str) -> Option<Expr>,
    ) -> Self {
        Self {
            snippet,
            filters,
            resolve,
            meanings: FxHashMap::default(),
            set: Vec::new(),
            locals: 0,
            depth: 0,
        }
    }

    pub fn local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId((1 << 24) + self.locals)
    }

    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == MAX_DEPTH {
            return Err(Imperative);
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.meanings.get(name)?.last()
    }

    pub fn name(&mut self, name: &str) -> Lowered {
        match self.meaning(name) {
            Some(Meaning::Value(value) | Meaning::Generator(value)) => Ok(value.clone()),
            Some(Meaning::Loop { .. }) => Err(Imperative),
            None => Ok((self.resolve)(name).unwrap_or_else(unset)),
        }
    }

    pub fn is_generator(&self, expr: &ast::Expr) -> bool {
        match expr {
            ast::Expr::Var(name) => matches!(self.meaning(name.id), Some(Meaning::Generator(_))),
            _ => tree::is_generator(expr),
        }
    }

    /// Lowers an expression of which only the truth matters.
    pub fn test(&mut self, expr: &ast::Expr) -> Lowered {
        match expr {
            _ if self.is_generator(expr) => Ok(Expr::constant(true).at(self.span(expr))),
            ast::Expr::BinOp(binary) if tree::binary(binary.op).is_none() => {
                Ok(self.nested(|this| this.logical(binary, Self::test))?.at(self.span(expr)))
            }
            _ => self.expr(expr),
        }
    }

    fn span(&self, expr: &ast::Expr) -> Span {
        self.snippet.span(tree::extent(expr))
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Lowered {
        let lowered = self.nested(|this| this.unplaced(expr))?;
        // A name that the template has set to a constant keeps the place of that constant.
        let is_placed = matches!(expr, ast::Expr::Var(name) if self.meaning(name.id).is_some());
        Ok(if is_placed && lowered.as_constant().is_some() { lowered } else { lowered.at(self.span(expr)) })
    }

    fn all<'e, 's: 'e>(&mut self, all: impl IntoIterator<Item = &'e ast::Expr<'s>>) -> Lowered<Vec<Expr>> {
        all.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn unplaced(&mut self, expr: &ast::Expr) -> Lowered {
        Ok(match expr {
            ast::Expr::Var(name) => self.name(name.id)?,
            ast::Expr::Const(constant) => Expr::constant(tree::constant(&constant.value)),
            ast::Expr::List(list) => list_of(self.all(&list.items)?),
            ast::Expr::Tuple(tuple) => list_of(self.all(&tuple.items)?),
            ast::Expr::Map(map) => {
                let key = |key: &ast::Expr| key.as_const()?.as_str().map(String::from);
                let keys = map.keys.iter().map(key).collect::<Option<Vec<_>>>().ok_or(Imperative)?;
                Expr::record(keys.into_iter().zip(self.all(&map.values)?))
            }
            ast::Expr::UnaryOp(not) if tree::is_not(not) => Expr::op(Op::Not, [self.test(&not.expr)?]),
            ast::Expr::UnaryOp(minus) => {
                let operand = self.expr(&minus.expr)?;
                let negated =
                    operand.as_constant().and_then(|value| Op::Neg.apply(std::slice::from_ref(value)).ok());
                negated.map_or_else(|| Expr::op(Op::Neg, [operand]), Expr::constant)
            }
            ast::Expr::BinOp(binary) => self.binary(binary)?,
            ast::Expr::Compare(chain) => self.chain(chain)?,
            ast::Expr::IfExpr(choice) => {
                let otherwise = choice.false_expr.as_ref().map_or(Ok(unset()), |value| self.expr(value))?;
                Expr::choose(self.test(&choice.test_expr)?, self.expr(&choice.true_expr)?, otherwise)
            }
            ast::Expr::Filter(filter) => self.filter(filter, None)?,
            ast::Expr::Test(test) => self.predicate(test)?,
            ast::Expr::GetAttr(get) => match self.as_loop(&get.expr) {
                Some((items, index)) => loop_field(get.name, items, index)?,
                None if is_method(get.name) => {
                    Expr::op(JinjaOp::Attribute, [self.defined(&get.expr)?, Expr::constant(get.name)])
                }
                None => self.defined(&get.expr)?.lookup(get.name),
            },
            ast::Expr::GetItem(get) => {
                Expr::op(Op::Lookup, [self.defined(&get.expr)?, self.expr(&get.subscript_expr)?])
            }
            ast::Expr::Slice(slice) => {
                let mut operands = vec![self.expr(&slice.expr)?];
                for end in
                    [&slice.start, &slice.stop].into_iter().chain(slice.step.is_some().then_some(&slice.step))
                {
                    operands
                        .push(end.as_ref().map_or(Ok(Expr::constant(Value::Null)), |end| self.expr(end))?);
                }
                Expr::op(if slice.step.is_some() { JinjaOp::Stride.into() } else { Op::Slice }, operands)
            }
            ast::Expr::Call(call) => self.call(call)?,
        })
    }

    fn as_loop(&self, expr: &ast::Expr) -> Option<(LocalId, LocalId)> {
        let ast::Expr::Var(name) = expr else { return None };
        if let Meaning::Loop { items, index } = self.meaning(name.id)? {
            Some((*items, *index))
        } else {
            None
        }
    }

    fn only(&mut self, kinds: Kinds, expr: &ast::Expr, otherwise: &str) -> Lowered {
        let value = self.expr(expr)?;
        let written = self.snippet.text().get(tree::extent(expr)).filter(|text| text.len() < 80);
        let message = Expr::constant(format!("`{}` {otherwise}", written.unwrap_or("…")));
        Ok(Expr::op(JinjaOp::Only(kinds), [value, message]).at(self.span(expr)))
    }

    fn defined(&mut self, expr: &ast::Expr) -> Lowered {
        self.only(Kinds::SET, expr, "is undefined")
    }

    fn logical(&mut self, binary: &ast::BinOp, lower: fn(&mut Self, &ast::Expr) -> Lowered) -> Lowered {
        let operands = tree::operands_of_run(binary).into_iter().map(|operand| lower(self, operand));
        let operands = operands.collect::<Lowered<Vec<_>>>()?;
        Ok(if matches!(binary.op, BinOpKind::ScAnd) { Expr::and(operands) } else { Expr::or(operands) })
    }

    fn binary(&mut self, binary: &ast::BinOp) -> Lowered {
        let op = match tree::binary(binary.op) {
            None => return self.logical(binary, Self::expr),
            Some(Op::Text) => return Ok(Expr::op(Op::Text, self.all(tree::operands_of_run(binary))?)),
            Some(op) => op,
        };
        let operands = self.all([&binary.left].into_iter().chain(tree::right_operands(binary)))?;
        // The analysis knows the common operator.
        let is_remainder = op == JinjaOp::Percent.into()
            && matches!(&operands[..], [left, right] if left.as_constant().is_none() && is_number(right));
        Ok(Expr::op(if is_remainder { Op::Mod } else { op }, operands))
    }

    fn chain(&mut self, chain: &ast::Compare) -> Lowered {
        let mut left = self.expr(&chain.expr)?;
        let mut links = Vec::new();
        for (position, link) in chain.ops.iter().enumerate() {
            let right = self.expr(&link.expr)?;
            // An operand in the middle is written twice.
            if position + 1 < chain.ops.len() && !is_small(&right) {
                return Err(Imperative);
            }
            let (span, (op, is_negated)) = (left.span.to(right.span), tree::comparison(link.op));
            let holds = Expr::op(op, [std::mem::replace(&mut left, right.clone()), right]).at(span);
            links.push(if is_negated { Expr::op(Op::Not, [holds]).at(span) } else { holds });
        }
        Ok(Expr::and(links))
    }

    /// The values of the arguments, and the keywords of the last of them.
    fn arguments(&mut self, arguments: &[CallArg]) -> Lowered<(Vec<Expr>, Vec<String>)> {
        let mut keywords = Vec::new();
        for argument in arguments {
            match argument {
                CallArg::Pos(_) => {}
                CallArg::Kwarg(name, _) => keywords.push(name.to_string()),
                CallArg::PosSplat(_) | CallArg::KwargSplat(_) => return Err(Imperative),
            }
        }
        Ok((self.all(arguments.iter().map(tree::value_of))?, keywords))
    }

    /// `block` is the subject of the first filter of a `{% filter %}` or `{% set %}` block.
    pub fn filter(&mut self, filter: &ast::Filter, block: Option<Expr>) -> Lowered {
        let subject = match (&filter.expr, block) {
            (Some(subject), _) if tree::needs_a_list(filter.name) && self.is_generator(subject) => {
                return Ok(fail(tree::not_a_list(filter.name)));
            }
            (Some(subject), None) if matches!(filter.name, "int" | "float") => self.defined(subject)?,
            (Some(subject), None) => self.expr(subject)?,
            (Some(ast::Expr::Filter(inner)), block) => self.nested(|this| this.filter(inner, block))?,
            (_, block) => block.ok_or(Imperative)?,
        };
        if !tree::is_filter(filter.name, self.filters) || tree::unknown_keyword(filter).is_some() {
            return Ok(Expr::unknown(Kinds::ALL, [subject]));
        }
        let (arguments, keywords) = self.arguments(&filter.args)?;
        Ok(if keywords.is_empty() {
            positional_filter(filter.name, subject, arguments)
        } else {
            call(Role::Filter, filter.name, subject, arguments, keywords)
        })
    }

    fn predicate(&mut self, test: &ast::Test) -> Lowered {
        let subject = self.expr(&test.expr)?;
        let (arguments, keywords) = self.arguments(&test.args)?;
        Ok(match JinjaOp::common_test(test.name) {
            Some((op, count)) if count == arguments.len() => {
                Expr::op(op, [subject].into_iter().chain(arguments))
            }
            None if !TESTS.contains(&test.name) => Expr::unknown(Kinds::BOOL, [subject]),
            _ => call(Role::Test, test.name, subject, arguments, keywords),
        })
    }

    fn call(&mut self, called: &ast::Call) -> Lowered {
        let (mut arguments, keywords) = self.arguments(&called.args)?;
        let method = match &called.expr {
            ast::Expr::GetAttr(method) if !is_mutating(method.name) => method,
            ast::Expr::Var(name) if self.meaning(name.id).is_none() => {
                return match (name.id, arguments.len(), keywords.len()) {
                    ("range", 1, 0) => {
                        Ok(Expr::op(Op::Range, [Expr::constant(0)].into_iter().chain(arguments)))
                    }
                    ("range", 2 | 3, 0) => Ok(Expr::op(Op::Range, arguments)),
                    ("dict", all, named) if all == named => {
                        Ok(Expr::record(keywords.into_iter().zip(arguments)))
                    }
                    ("range" | "dict" | "namespace" | "cycler" | "joiner", ..) => Err(Imperative),
                    _ => Ok(Expr::unknown(Kinds::ALL, arguments)),
                };
            }
            _ => return Err(Imperative),
        };
        let is_text = |argument: &Expr| argument.as_constant().is_some_and(|value| value.as_str().is_some());
        let op = match (method.name, &arguments[..]) {
            ("lower", []) => Op::Lower,
            ("upper", []) => Op::Upper,
            ("strip", []) => Op::Trim,
            ("startswith", [part]) if is_text(part) => Op::StartsWith,
            ("endswith", [part]) if is_text(part) => Op::EndsWith,
            ("get", [_] | [_, _]) if keywords.is_empty() => {
                let record = self.only(Kinds::RECORD, &method.expr, "is no dict, so it has no `get`")?;
                let found = Expr::op(Op::Lookup, [record, arguments.remove(0)]);
                return Ok(Expr::op(
                    Op::FirstSet,
                    [found, arguments.pop().unwrap_or(Expr::constant(Value::Null))],
                ));
            }
            (name, _) => JinjaOp::call(Role::Method, name, keywords).into(),
        };
        Ok(Expr::op(op, [self.defined(&method.expr)?].into_iter().chain(arguments)))
    }
}

fn call(role: Role, name: &str, subject: Expr, arguments: Vec<Expr>, keywords: Vec<String>) -> Expr {
    Expr::op(JinjaOp::call(role, name, keywords), [subject].into_iter().chain(arguments))
}

fn positional_filter(name: &str, subject: Expr, mut arguments: Vec<Expr>) -> Expr {
    let text = |value| Expr::op(Op::Text, [value]);
    // Texts are compared without their case, but cannot be compared with a number at all.
    let has_number = matches!(&subject.kind, ExprKind::List(items) if items.iter().any(is_number));
    let count = arguments.len();
    let is_lenient = count == 2
        && arguments.iter().all(|argument| argument.as_constant().is_some())
        && arguments[1].as_constant().is_some_and(Value::is_truthy);
    let mut first_or = |default: Value| arguments.drain(..).next().unwrap_or_else(|| Expr::constant(default));
    match (name, count) {
        ("length" | "count", 0) => Expr::op(Op::Len, [subject]),
        ("string", 0) => text(subject),
        ("lower", 0) => Expr::op(Op::Lower, [text(subject)]),
        ("upper", 0) => Expr::op(Op::Upper, [text(subject)]),
        ("trim", 0) => Expr::op(Op::Trim, [text(subject)]),
        ("list", 0) => Expr::op(JinjaOp::Items, [subject]),
        ("json_loads", 0) => Expr::op(Op::FromJson, [subject]),
        ("min", 0) if has_number => Expr::op(Op::Min, [subject]),
        ("max", 0) if has_number => Expr::op(Op::Max, [subject]),
        ("int", 0 | 1) => Expr::op(JinjaOp::Int, [subject, first_or(0.into())]),
        ("float", 0 | 1) => Expr::op(Op::Float, [subject, first_or(0.0.into())]),
        ("default" | "d", 0 | 1) => Expr::op(Op::FirstSet, [subject, first_or("".into())]),
        ("default" | "d", 2) if is_lenient => Expr::or([subject, first_or("".into())]),
        ("join", 0 | 1) => {
            Expr::op(Op::Join, [Expr::op(JinjaOp::Items, [subject]), text(first_or("".into()))])
        }
        // The clock is the seed, so that no proof rests on the pick.
        ("random", 0) => call(Role::Filter, name, subject, vec![ExprKind::Now.into()], Vec::new()),
        _ => call(Role::Filter, name, subject, arguments, Vec::new()),
    }
}

fn is_number(expr: &Expr) -> bool {
    expr.as_constant().is_some_and(|value| value.as_number().is_some())
}

fn list_of(items: Vec<Expr>) -> Expr {
    match items.iter().map(|item| item.as_constant().cloned()).collect::<Option<Vec<_>>>() {
        Some(values) => Expr::constant(values),
        None => Expr::list(items),
    }
}

fn loop_field(name: &str, items: LocalId, index: LocalId) -> Lowered {
    let length = || Expr::op(Op::Len, [items.into()]);
    let after = |offset: i64| Expr::op(Op::Add, [index.into(), Expr::constant(offset)]);
    let item = |offset| Expr::op(Op::Lookup, [items.into(), after(offset)]);
    Ok(match name {
        "index" => after(1),
        "index0" => index.into(),
        "revindex" => Expr::op(Op::Sub, [length(), index.into()]),
        "revindex0" => Expr::op(Op::Sub, [length(), after(1)]),
        "first" => Expr::op(Op::Not, [index.into()]),
        "last" => Expr::op(Op::Eq, [after(1), length()]),
        "length" => length(),
        "previtem" => Expr::choose(index.into(), item(-1), unset()),
        "nextitem" => item(1),
        _ => return Err(Imperative),
    })
}

/// Whether it may be written more than once without the whole growing out of bounds.
pub(super) fn is_small(expr: &Expr) -> bool {
    let mut size = 0;
    expr.walk(&mut |part| size += 1 + part.as_constant().map_or(0, |value| Extent::of(value).bytes() / 1024));
    size <= 16
}
