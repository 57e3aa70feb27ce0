//! Translates Python's expressions.

use ruff_python_ast::{self as ast, CmpOp, Expr};

use super::span;
use super::translator::Translator;
use crate::frontend::code::scopes::Scope;
use crate::frontend::code::tree::{Call, Form, Operator, Statement, Term};
use crate::ir::{Kinds, Op, Value};
use crate::source::Span;

/// The builtins that reach variables without naming them.
const REFLECTIVE: [&str; 6] = ["eval", "exec", "globals", "locals", "vars", "__import__"];

impl<'a> Translator<'a> {
    pub fn bound_name(&mut self, name: &'a str, span: Span) -> Term<'a> {
        self.builder.declare(name, false);
        Term { form: Form::Name(self.builder.written(name)), span }
    }

    pub fn target(&mut self, target: &'a Expr) -> Term<'a> {
        let items = match target {
            Expr::Name(name) => return self.bound_name(&name.id, span(name)),
            Expr::Starred(rest) => return self.target(&rest.value),
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::List(list) => &list.elts,
            _ => return self.term(target),
        };
        let targets: Vec<_> = items.iter().map(|item| self.target(item)).collect();
        let targets = self.builder.terms(&targets);
        let form =
            if items.iter().any(Expr::is_starred_expr) { Form::List(targets) } else { Form::Tuple(targets) };
        Term { form, span: span(target) }
    }

    fn terms(&mut self, all: impl IntoIterator<Item = &'a Expr>) -> &'a [Term<'a>] {
        let terms: smallvec::SmallVec<[_; 8]> = all.into_iter().map(|each| self.term(each)).collect();
        self.builder.terms(&terms)
    }

    pub fn term(&mut self, expr: &'a Expr) -> Term<'a> {
        Term { form: self.form(expr), span: span(expr) }
    }

    pub fn term_or_none(&mut self, expr: Option<&'a Expr>, at: Span) -> Term<'a> {
        match expr {
            Some(expr) => self.term(expr),
            None => self.builder.scalar(Value::Null, at),
        }
    }

    pub fn foreign(&mut self, expr: &'a Expr) -> Term<'a> {
        let term = self.term(expr);
        self.builder.apply(Operator::Foreign, &[term], term.span)
    }

    fn form(&mut self, expr: &'a Expr) -> Form<'a> {
        let (arena, at) = (self.builder.arena, span(expr));
        let scalar = |value: Value| Form::Scalar(arena.alloc(value));
        let other = |operands| Form::Operator(Operator::Other, operands);
        match expr {
            Expr::Name(name) => Form::Name(self.builder.mention(&name.id)),
            Expr::StringLiteral(text) => Form::Text(text.value.to_str()),
            Expr::NumberLiteral(number) => match &number.value {
                ast::Number::Int(whole) => whole.as_i64().map_or(other(&[]), |whole| scalar(whole.into())),
                ast::Number::Float(number) if number.is_finite() => scalar((*number).into()),
                _ => other(&[]),
            },
            Expr::BooleanLiteral(truth) => scalar(truth.value.into()),
            Expr::NoneLiteral(_) => scalar(Value::Null),
            Expr::FString(text) => self.formatted(text),
            Expr::List(list) if list.elts.iter().any(Expr::is_starred_expr) => {
                self.built(Kinds::LIST, &[], &list.elts)
            }
            Expr::List(list) => Form::List(self.terms(&list.elts)),
            Expr::Tuple(tuple) if tuple.elts.iter().any(Expr::is_starred_expr) => {
                other(self.terms(&tuple.elts))
            }
            Expr::Tuple(tuple) => Form::Tuple(self.terms(&tuple.elts)),
            Expr::Set(set) => other(self.terms(&set.elts)),
            Expr::Dict(dict) => {
                let entry = |item: &'a ast::DictItem| {
                    (item.key.as_ref().map(|key| self.term(key)), self.term(&item.value))
                };
                Form::Dict(arena.alloc_slice_fill_iter(dict.items.iter().map(entry)))
            }
            Expr::BoolOp(all) if all.op.is_and() => Form::And(self.terms(&all.values)),
            Expr::BoolOp(all) => Form::Or(self.terms(&all.values)),
            Expr::BinOp(binary) => {
                let operator = arithmetic(binary.op).map_or(Operator::Other, Operator::Common);
                Form::Operator(operator, self.terms([&*binary.left, &*binary.right]))
            }
            Expr::UnaryOp(unary) => {
                let operator = match unary.op {
                    ast::UnaryOp::Not => Operator::Common(&Op::Not),
                    ast::UnaryOp::USub => Operator::Common(&Op::Neg),
                    _ => Operator::Other,
                };
                Form::Operator(operator, self.terms([&*unary.operand]))
            }
            Expr::Compare(chain) => self.comparisons(chain),
            Expr::If(choice) => Form::Choose(
                arena.alloc([&choice.test, &choice.body, &choice.orelse].map(|part| self.term(part))),
            ),
            Expr::Subscript(item) => match &*item.slice {
                Expr::Slice(slice) if slice.step.is_none() => {
                    let whole = self.term(&item.value);
                    let [start, stop] =
                        [&slice.lower, &slice.upper].map(|end| self.term_or_none(end.as_deref(), at));
                    self.builder.common(Op::Slice, &[whole, start, stop], at).form
                }
                key => Form::Operator(Operator::Item, self.terms([&*item.value, key])),
            },
            Expr::Slice(slice) => other(
                self.terms([&slice.lower, &slice.upper, &slice.step].into_iter().flatten().map(|end| &**end)),
            ),
            // A method that is not called at once may be called at any time.
            Expr::Attribute(field) => Form::Operator(Operator::Foreign, self.terms([&*field.value])),
            Expr::Starred(rest) => Form::Operator(Operator::Each, self.terms([&*rest.value])),
            Expr::Call(call) => self.call(call, false),
            Expr::Await(wait) => {
                self.check_await(true, expr);
                match &*wait.value {
                    Expr::Call(call) => self.call(call, true),
                    value => other(self.terms([value])),
                }
            }
            Expr::Named(assign) => {
                let value = self.term(&assign.value);
                let name = assign.target.as_name_expr().map_or("", |name| &name.id);
                self.builder.declare(name, true);
                let target =
                    Term { form: Form::Name(self.builder.written(name)), span: span(&*assign.target) };
                self.builder.assign(target, value).form
            }
            Expr::Lambda(lambda) => {
                let (function, mut steps) = self.function(lambda.parameters.as_deref(), false, |this| {
                    vec![Statement::Return(this.term(&lambda.body))]
                });
                steps.push(Term { form: Form::Function(function), span: at });
                self.builder.apply(Operator::Sequence, &steps, at).form
            }
            Expr::ListComp(all) => self.built(Kinds::LIST, &all.generators, [&*all.elt]),
            Expr::DictComp(all) => self.built(
                Kinds::RECORD,
                &all.generators,
                all.key.as_deref().into_iter().chain([&*all.value]),
            ),
            Expr::SetComp(all) => self.built(Kinds::SET, &all.generators, [&*all.elt]),
            Expr::Generator(all) => self.built(Kinds::SET, &all.generators, [&*all.elt]),
            Expr::Yield(each) => self.suspension(expr, each.value.as_deref()),
            Expr::YieldFrom(each) => self.suspension(expr, Some(&each.value)),
            Expr::TString(_)
            | Expr::BytesLiteral(_)
            | Expr::EllipsisLiteral(_)
            | Expr::IpyEscapeCommand(_) => other(&[]),
        }
    }

    fn suspension(&mut self, expr: &'a Expr, value: Option<&'a Expr>) -> Form<'a> {
        match self.builder.function() {
            Some(function) => self.builder.definition(function).is_indirect = true,
            None => self.refuse(expr, "`yield` outside a function"),
        }
        Form::Operator(Operator::Foreign, self.terms(value))
    }

    /// `target += value` and its like.
    pub fn update(&mut self, assign: &'a ast::StmtAugAssign) -> Term<'a> {
        let target = self.target(&assign.target);
        let operands = [target, self.term(&assign.value)];
        let result = self.builder.apply(Operator::InPlace(arithmetic(assign.op)), &operands, span(assign));
        self.builder.update(target, result)
    }

    fn formatted(&mut self, text: &'a ast::ExprFString) -> Form<'a> {
        let (mut parts, mut is_plain) = (Vec::new(), true);
        for part in &text.value {
            match part {
                ast::FStringPart::Literal(literal) => {
                    parts.push(Term { form: Form::Text(&literal.value), span: span(literal) })
                }
                ast::FStringPart::FString(inner) => {
                    is_plain &= self.interpolated(&inner.elements, &mut parts)
                }
            }
        }
        let operator = if is_plain { Operator::Common(&Op::Text) } else { Operator::Inspect(Kinds::STR) };
        Form::Operator(operator, self.builder.terms(&parts))
    }

    /// Gives whether each value is written as by `str`.
    fn interpolated(
        &mut self,
        elements: &'a [ast::InterpolatedStringElement],
        parts: &mut Vec<Term<'a>>,
    ) -> bool {
        let mut is_plain = true;
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(literal) => {
                    parts.push(Term { form: Form::Text(&literal.value), span: span(literal) });
                }
                ast::InterpolatedStringElement::Interpolation(value) => {
                    let term = self.term(&value.expression);
                    parts.push(self.builder.common(Op::Text, &[term], term.span));
                    is_plain &= value.conversion.is_none()
                        && value.debug_text.is_none()
                        && value.format_spec.is_none();
                    value.format_spec.iter().for_each(|spec| _ = self.interpolated(&spec.elements, parts));
                }
            }
        }
        is_plain
    }

    fn comparisons(&mut self, chain: &'a ast::ExprCompare) -> Form<'a> {
        let (mut left, mut links) = (self.term(&chain.left), Vec::new());
        for (index, (op, right)) in chain.ops.iter().zip(&chain.comparators).enumerate() {
            let mut right = self.term(right);
            let mut next = right;
            if index + 1 < chain.ops.len() {
                next.form = Form::Name(self.builder.temporary());
                right = self.builder.assign(next, right);
            }
            let operator = match op {
                CmpOp::Eq => Operator::Common(&Op::Eq),
                CmpOp::NotEq => Operator::Common(&Op::Ne),
                CmpOp::Lt => Operator::Common(&Op::Lt),
                CmpOp::LtE => Operator::Common(&Op::Le),
                CmpOp::Gt => Operator::Common(&Op::Gt),
                CmpOp::GtE => Operator::Common(&Op::Ge),
                CmpOp::In | CmpOp::NotIn => Operator::Common(&Op::In),
                CmpOp::Is | CmpOp::IsNot => Operator::Same,
            };
            let at = left.span.to(right.span);
            let holds = self.builder.apply(operator, &[left, right], at);
            links.push(if matches!(op, CmpOp::NotIn | CmpOp::IsNot) {
                self.builder.common(Op::Not, &[holds], at)
            } else {
                holds
            });
            left = next;
        }
        Form::And(self.builder.terms(&links))
    }

    fn built(
        &mut self,
        kinds: Kinds,
        loops: &'a [ast::Comprehension],
        values: impl IntoIterator<Item = &'a Expr>,
    ) -> Form<'a> {
        // The first list is evaluated outside the comprehension's scope.
        let mut first = loops.first().map(|each| self.term(&each.iter));
        self.builder.enter(Scope::Block);
        let mut body = Vec::new();
        for each in loops {
            let list = first.take().unwrap_or_else(|| self.term(&each.iter));
            let target = self.target(&each.target);
            body.push(Statement::Term(
                self.builder.assign(target, self.builder.apply(Operator::Each, &[list], list.span)),
            ));
            body.extend(each.ifs.iter().map(|test| Statement::If(self.term(test), &[], &[])));
        }
        body.extend(values.into_iter().map(|value| Statement::Term(self.term(value))));
        self.builder.exit();
        Form::Built(kinds, self.builder.block(&body))
    }

    fn call(&mut self, call: &'a ast::ExprCall, is_awaited: bool) -> Form<'a> {
        let (callee, method) = match &*call.func {
            Expr::Attribute(method) => (&*method.value, Some(method.attr.as_str())),
            function => (function, None),
        };
        let name = call.func.as_name_expr().map_or("", |name| &name.id);
        self.builder.is_reflective |= REFLECTIVE.contains(&name);
        let callee = self.term(callee);
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        let arguments = self.terms(args.iter().chain(keywords.iter().map(|keyword| &keyword.value)));
        if let ("isinstance", [value, classes]) = (name, &args[..])
            && let Some(kinds) = classes_as_kinds(classes)
        {
            return self.builder.common(Op::Is(kinds), &arguments[..1], span(value)).form;
        }
        let arena = self.builder.arena;
        let keywords = arena.alloc_slice_fill_iter(
            keywords.iter().map(|keyword| keyword.arg.as_ref().map_or("**", ast::Identifier::as_str)),
        );
        Form::Call(arena.alloc(Call { callee, method, arguments, keywords, is_awaited }))
    }
}

fn arithmetic(operator: ast::Operator) -> Option<&'static Op> {
    Some(match operator {
        ast::Operator::Add => &Op::Add,
        ast::Operator::Sub => &Op::Sub,
        ast::Operator::Mult => &Op::Mul,
        ast::Operator::Div => &Op::Div,
        ast::Operator::FloorDiv => &Op::FloorDiv,
        ast::Operator::Mod => &Op::Mod,
        _ => return None,
    })
}

fn classes_as_kinds(classes: &Expr) -> Option<Kinds> {
    if let Expr::Tuple(several) = classes {
        return several.elts.iter().try_fold(Kinds::NONE, |all, class| Some(all | classes_as_kinds(class)?));
    }
    Some(match classes.as_name_expr()?.id.as_str() {
        "str" => Kinds::STR,
        "int" => Kinds::INT | Kinds::BOOL,
        "float" => Kinds::FLOAT,
        "bool" => Kinds::BOOL,
        "list" => Kinds::LIST,
        "dict" => Kinds::RECORD,
        _ => return None,
    })
}
