//! Writes a template anew for [`Render`], with each operator and filter as a call of one of the IR's.

use std::fmt::Write;

use indexmap::IndexSet;
use minijinja::machinery::ast::{self, BinOpKind, CallArg, Stmt};

use super::{Read, tree};
use crate::ir::op::jinja::{JinjaOp, Render, Role, is_method};
use crate::ir::{Expr, ExprKind, Op, Value};

/// The name under which the template gets the seed for `random`.
const SEED: &str = "__seed";

pub(super) fn for_minijinja(
    statements: &[Stmt],
    filters: &[&str],
    reads: &[Read],
    resolve: &mut dyn FnMut(&str) -> Option<Expr>,
) -> Expr {
    let mut writer = Writer { filters, source: String::new(), ops: Vec::new(), is_random: false };
    writer.statements(statements);
    let names: IndexSet<_> = reads.iter().map(|read| &read.name).collect();
    let given = names.into_iter().filter_map(|name| Some((name.clone(), resolve(name)?)));
    let seed = writer.is_random.then(|| (SEED.to_owned(), Expr::from(ExprKind::Now)));
    let (names, operands): (Vec<_>, Vec<_>) = given.chain(seed).unzip();
    Expr::op(JinjaOp::Render(Box::new(Render::new(writer.source, writer.ops, names))), operands)
}

struct Writer<'a> {
    filters: &'a [&'a str],
    source: String,
    ops: Vec<Op>,
    is_random: bool,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) -> &mut Self {
        self.source += text;
        self
    }

    fn statements(&mut self, statements: &[Stmt]) -> &mut Self {
        statements.iter().fold(self, Self::statement)
    }

    fn statement(&mut self, statement: &Stmt) -> &mut Self {
        match statement {
            // As an expression it passes the formatter, which charges fuel for it.
            Stmt::EmitRaw(raw) => self.put("{{ ").constant(&tree::raw_text(raw).into()).put("|safe }}"),
            Stmt::EmitExpr(emit) if tree::is_generator(&emit.expr) => self.put("<generator object>"),
            Stmt::EmitExpr(emit) => self.put("{{ ").expr(&emit.expr).put(" }}"),
            Stmt::IfCond(first) => {
                let (arms, otherwise) = tree::arms(first);
                for (index, arm) in arms.iter().enumerate() {
                    self.put(if index == 0 { "{% if " } else { "{% elif " });
                    self.test(&arm.expr).put(" %}").statements(&arm.true_body);
                }
                self.put("{% else %}").statements(otherwise).put("{% endif %}")
            }
            Stmt::ForLoop(each) => self.for_loop(each),
            Stmt::Set(set) => self.put("{% set ").target(&set.target).put(" = ").expr(&set.expr).put(" %}"),
            Stmt::SetBlock(set) => {
                self.put("{% set ").target(&set.target);
                set.filter.iter().fold(self, Self::expr).put(" %}").statements(&set.body).put("{% endset %}")
            }
            Stmt::FilterBlock(block) => self
                .put("{% filter safe")
                .expr(&block.filter)
                .put(" %}")
                .statements(&block.body)
                .put("{% endfilter %}"),
            Stmt::WithBlock(with) => {
                self.put("{% with ")
                    .each(&with.assignments, |this, (name, value)| this.target(name).put(" = ").expr(value));
                self.put(" %}").statements(&with.body).put("{% endwith %}")
            }
            Stmt::AutoEscape(block) => {
                self.put("{% autoescape ").expr(&block.enabled).put(" %}");
                self.statements(&block.body).put("{% endautoescape %}")
            }
            Stmt::Block(block) => {
                self.put("{% block ").put(block.name).put(" %}").statements(&block.body).put("{% endblock %}")
            }
            Stmt::Macro(definition) => {
                self.put("{% macro ").put(definition.name).parameters(definition).put(" %}");
                self.statements(&definition.body).put("{% endmacro %}")
            }
            Stmt::CallBlock(block) => {
                self.put("{% call").parameters(&block.macro_decl).put(" ").call(&block.call).put(" %}");
                self.statements(&block.macro_decl.body).put("{% endcall %}")
            }
            _ => self.put("{{ ").fail(tree::NO_LOADER).put(" }}"),
        }
    }

    fn for_loop(&mut self, each: &ast::ForLoop) -> &mut Self {
        let filter = each.filter_expr.as_ref().map(|filter| self.aside(|this| this.put(" if ").test(filter)));
        let (filter, body) = (filter.unwrap_or_default(), self.aside(|this| this.statements(&each.body)));
        self.put("{% for ").target(&each.target).put(" in ").expr(&each.iter).put("|iterable");
        // minijinja tests every item before the first round, but Jinja2's test sees what earlier rounds did.
        if !filter.is_empty()
            && each.else_body.is_empty()
            && !filter.contains("loop")
            && !body.contains("loop")
        {
            return self.put(" %}{%").put(&filter).put(" %}").put(&body).put("{% endif %}{% endfor %}");
        }
        self.put(&filter).put(if each.recursive { " recursive %}" } else { " %}" }).put(&body);
        self.put("{% else %}").statements(&each.else_body).put("{% endfor %}")
    }

    /// Gives what `write` writes, and leaves the source as it was.
    fn aside(&mut self, write: impl for<'w> FnOnce(&'w mut Self) -> &'w mut Self) -> String {
        let start = self.source.len();
        write(self).source.split_off(start)
    }

    fn parameters(&mut self, definition: &ast::Macro) -> &mut Self {
        let required = definition.args.len() - definition.defaults.len();
        self.put("(").each(definition.args.iter().enumerate(), |this, (index, name)| {
            let default = index.checked_sub(required).map(|index| &definition.defaults[index]);
            default.into_iter().fold(this.target(name), |this, default| this.put("=").expr(default))
        });
        self.put(")")
    }

    fn target(&mut self, target: &ast::Expr) -> &mut Self {
        match target {
            ast::Expr::List(names) => self.put("(").each(&names.items, Self::target).put(",)"),
            ast::Expr::Tuple(names) => self.put("(").each(&names.items, Self::target).put(",)"),
            ast::Expr::GetAttr(field) => self.target(&field.expr).put(".").put(field.name),
            name => self.expr(name),
        }
    }

    fn each<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        write: impl for<'w> Fn(&'w mut Self, T) -> &'w mut Self,
    ) -> &mut Self {
        all.into_iter()
            .enumerate()
            .fold(self, |this, (index, one)| write(this.put(if index == 0 { "" } else { ", " }), one))
    }

    fn constant(&mut self, value: &Value) -> &mut Self {
        self.put(&if value.as_str().is_some() { value.to_json() } else { value.python_repr() })
    }

    /// Starts to apply `op` to what was just written. The caller closes the bracket.
    fn open(&mut self, op: impl Into<Op>) -> &mut Self {
        _ = write!(self.source, "|op({}", self.ops.len());
        self.ops.push(op.into());
        self
    }

    fn apply<'e, 's: 'e>(
        &mut self,
        op: impl Into<Op>,
        others: impl IntoIterator<Item = &'e ast::Expr<'s>>,
    ) -> &mut Self {
        others.into_iter().fold(self.open(op), |this, other| this.put(", ").expr(other)).put(")")
    }

    fn fail(&mut self, message: &str) -> &mut Self {
        self.constant(&message.into()).apply(Op::Fail, [])
    }

    fn test(&mut self, expr: &ast::Expr) -> &mut Self {
        if tree::is_generator(expr) { self.put("true") } else { self.expr(expr) }
    }

    /// Writes an expression that a filter may follow.
    fn expr(&mut self, expr: &ast::Expr) -> &mut Self {
        match expr {
            ast::Expr::Var(name) => self.put(name.id),
            ast::Expr::Const(constant) => self.constant(&tree::constant(&constant.value)),
            ast::Expr::List(list) => self.put("[").each(&list.items, Self::expr).put("]|list"),
            ast::Expr::Tuple(tuple) => self.put("[").each(&tuple.items, Self::expr).put("]|list"),
            ast::Expr::Map(map) => {
                let entries = map.keys.iter().zip(&map.values).flat_map(|(key, value)| [key, value]);
                self.put("[").each(entries, Self::expr).put("]|dict")
            }
            ast::Expr::UnaryOp(not) if tree::is_not(not) => self.put("(not ").test(&not.expr).put(")"),
            ast::Expr::UnaryOp(minus) => self.expr(&minus.expr).apply(Op::Neg, []),
            ast::Expr::BinOp(binary) => match tree::binary(binary.op) {
                Some(op) => self.expr(&binary.left).apply(op, tree::right_operands(binary)),
                None => {
                    let word = if matches!(binary.op, BinOpKind::ScAnd) { " and " } else { " or " };
                    let operands = tree::operands_of_run(binary).into_iter().enumerate();
                    operands
                        .fold(self, |this, (index, operand)| {
                            this.put(if index == 0 { "(" } else { word }).expr(operand)
                        })
                        .put(")")
                }
            },
            ast::Expr::Compare(chain) => self.chain(chain),
            ast::Expr::IfExpr(choice) => {
                self.put("(").expr(&choice.true_expr).put(" if ").test(&choice.test_expr);
                choice.false_expr.iter().fold(self, |this, value| this.put(" else ").expr(value)).put(")")
            }
            ast::Expr::Filter(filter) => self.filter(filter),
            ast::Expr::Test(test) => match JinjaOp::common_test(test.name) {
                Some((op, _)) => self.expr(&test.expr).open(op),
                None => self.expr(&test.expr).open(JinjaOp::call(Role::Test, test.name, Vec::new())),
            }
            .more_arguments(&test.args),
            ast::Expr::GetAttr(get) if is_method(get.name) => {
                self.expr(&get.expr).open(JinjaOp::Attribute).put(", ").constant(&get.name.into()).put(")")
            }
            ast::Expr::GetAttr(get) => self.primary(&get.expr).put(".").put(get.name),
            ast::Expr::GetItem(get) => self.primary(&get.expr).put("[").expr(&get.subscript_expr).put("]"),
            ast::Expr::Slice(slice) => {
                self.expr(&slice.expr).open(JinjaOp::Stride).put(", ");
                self.each([&slice.start, &slice.stop, &slice.step], |this, end| match end {
                    Some(end) => this.expr(end),
                    None => this.put("none"),
                });
                self.put(")")
            }
            ast::Expr::Call(call) => self.call(call),
        }
    }

    /// Writes an expression that `.`, `[` or `(` may follow.
    fn primary(&mut self, expr: &ast::Expr) -> &mut Self {
        if let ast::Expr::Var(name) = expr { self.put(name.id) } else { self.put("(").expr(expr).put(")") }
    }

    /// One operator for the whole chain, so that no operand is written twice.
    fn chain(&mut self, chain: &ast::Compare) -> &mut Self {
        let links = chain.ops.iter().map(|link| tree::comparison(link.op)).collect();
        self.expr(&chain.expr).apply(JinjaOp::Chain(links), chain.ops.iter().map(|link| &link.expr))
    }

    fn filter(&mut self, filter: &ast::Filter) -> &mut Self {
        if !tree::is_filter(filter.name, self.filters) {
            return self.fail(&format!("there is no filter named `{}`", filter.name));
        }
        if let Some(keyword) = tree::unknown_keyword(filter) {
            return self.fail(&tree::no_such_keyword(filter.name, keyword));
        }
        if tree::needs_a_list(filter.name) && filter.expr.as_ref().is_some_and(tree::is_generator) {
            return self.fail(&tree::not_a_list(filter.name));
        }
        filter.expr.iter().fold(&mut *self, Self::expr);
        let op = JinjaOp::call(Role::Filter, filter.name, Vec::new());
        match filter.name {
            "safe" => self.apply(op, []).put("|safe"),
            "e" | "escape" | "tojson" => self.open(op).more_arguments(&filter.args).put("|safe"),
            "length" | "count" => self.apply(Op::Len, []),
            "random" => {
                self.is_random = true;
                self.open(op).put(", ").put(SEED).put(")")
            }
            _ => self.open(op).more_arguments(&filter.args),
        }
    }

    fn call(&mut self, call: &ast::Call) -> &mut Self {
        match &call.expr {
            ast::Expr::GetAttr(method) => self.primary(&method.expr).put(".").put(method.name),
            callee => self.primary(callee),
        };
        // minijinja would panic.
        let may_cycle_nothing = matches!(&call.expr, ast::Expr::GetAttr(method) if method.name == "cycle")
            && !matches!(call.args.first(), Some(CallArg::Pos(_)));
        if may_cycle_nothing {
            self.put("(*(");
            if let Some(CallArg::PosSplat(values)) = call.args.first() {
                self.expr(values).put(" or ");
            }
            return self.fail("`cycle` needs at least one value").put("))");
        }
        self.put("(").each(&call.args, Self::argument).put(")")
    }

    fn more_arguments(&mut self, arguments: &[CallArg]) -> &mut Self {
        arguments.iter().fold(self, |this, argument| this.put(", ").argument(argument)).put(")")
    }

    fn argument(&mut self, argument: &CallArg) -> &mut Self {
        match argument {
            CallArg::Pos(_) => &mut *self,
            CallArg::Kwarg(name, _) => self.put(name).put("="),
            CallArg::PosSplat(_) => self.put("*"),
            CallArg::KwargSplat(_) => self.put("**"),
        }
        .expr(tree::value_of(argument))
    }
}
