//! Translates JavaScript's expressions.

use oxc_ast::ast::{self, BinaryOperator, Expression, LogicalOperator, MemberExpression, UnaryOperator};

use super::span;
use super::translator::Translator;
use crate::frontend::code::Name;
use crate::frontend::code::scopes::can_repeat;
use crate::frontend::code::tree::{Call, Form, Operator, Statement, Term};
use crate::ir::{Kinds, Op, Value};
use crate::source::Span;

/// The names that reach variables without naming them.
const REFLECTIVE: [&str; 5] = ["arguments", "eval", "Function", "global", "globalThis"];

/// Up to this, every whole number is exact.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

impl<'a> Translator<'a> {
    pub fn term(&mut self, expression: &'a Expression<'a>) -> Term<'a> {
        Term { form: self.form(expression), span: span(expression) }
    }

    fn terms(&mut self, all: impl IntoIterator<Item = &'a Expression<'a>>) -> &'a [Term<'a>] {
        let terms: Vec<_> = all.into_iter().map(|each| self.term(each)).collect();
        self.builder.terms(&terms)
    }

    pub fn term_or_undefined(&mut self, expression: Option<&'a Expression<'a>>, at: Span) -> Term<'a> {
        match expression {
            Some(expression) => self.term(expression),
            None => self.builder.scalar(Value::Unset, at),
        }
    }

    fn form(&mut self, expression: &'a Expression<'a>) -> Form<'a> {
        let (arena, at) = (self.builder.arena, span(expression));
        let scalar = |value: Value| Form::Scalar(arena.alloc(value));
        match expression {
            Expression::Identifier(name) if name.name.as_str() == "undefined" => scalar(Value::Unset),
            Expression::Identifier(name) => {
                self.builder.is_reflective |= REFLECTIVE.contains(&name.name.as_str());
                Form::Name(self.builder.mention(name.name.as_str()))
            }
            Expression::BooleanLiteral(truth) => scalar(truth.value.into()),
            Expression::NullLiteral(_) => scalar(Value::Null),
            Expression::NumericLiteral(number) if number.value <= MAX_SAFE_INTEGER => {
                scalar(if number.value.fract() == 0.0 {
                    (number.value as i64).into()
                } else {
                    number.value.into()
                })
            }
            Expression::StringLiteral(text) if !text.lone_surrogates => Form::Text(text.value.as_str()),
            Expression::TemplateLiteral(template) => match template.single_quasi() {
                Some(text) => Form::Text(text.as_str()),
                None => Form::Operator(Operator::Inspect(Kinds::STR), self.terms(&template.expressions)),
            },
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::FunctionExpression(function) => Form::Function(self.plain_function(function)),
            Expression::ArrowFunctionExpression(arrow) => Form::Function(self.arrow_function(arrow)),
            Expression::UnaryExpression(unary) => self.unary(unary),
            Expression::BinaryExpression(both) => {
                let operands = self.terms([&both.left, &both.right]);
                self.binary(both.operator, operands, at).form
            }
            Expression::LogicalExpression(both) => {
                let left = self.term(&both.left);
                self.logical(both.operator, left, &both.right).form
            }
            Expression::ConditionalExpression(choice) => Form::Choose(
                arena
                    .alloc([&choice.test, &choice.consequent, &choice.alternate].map(|part| self.term(part))),
            ),
            Expression::SequenceExpression(all) => {
                Form::Operator(Operator::Sequence, self.terms(&all.expressions))
            }
            Expression::AssignmentExpression(assign) => self.assignment(assign).form,
            Expression::UpdateExpression(update) => self.step(update).form,
            Expression::CallExpression(call) => self.call(call, false).form,
            Expression::AwaitExpression(wait) => match &wait.argument {
                Expression::CallExpression(call) => self.call(call, true).form,
                value => Form::Operator(Operator::Other, self.terms([value])),
            },
            Expression::NewExpression(new) => {
                let mut parts = vec![self.term(&new.callee)];
                parts.extend(self.arguments(&new.arguments));
                self.builder.apply(Operator::Foreign, &parts, at).form
            }
            Expression::ChainExpression(chain) => self.optional(chain, at).form,
            Expression::YieldExpression(each) => {
                Form::Operator(Operator::Foreign, self.terms(&each.argument))
            }
            Expression::TaggedTemplateExpression(tagged) => Form::Operator(
                Operator::Foreign,
                self.terms([&tagged.tag].into_iter().chain(&tagged.quasi.expressions)),
            ),
            _ if let Some(member) = expression.as_member_expression() => self.member(member).form,
            _ => {
                self.builder.is_reflective |=
                    matches!(expression, Expression::ClassExpression(_) | Expression::ImportExpression(_));
                Form::Operator(Operator::Other, &[])
            }
        }
    }

    /// Reading a field never fails in a summary, so only a call needs to know that it may be skipped.
    fn optional(&mut self, chain: &'a ast::ChainExpression<'a>, at: Span) -> Term<'a> {
        let whole = match (&chain.expression, chain.expression.as_member_expression()) {
            (ast::ChainElement::CallExpression(call), _) => self.call(call, false),
            (_, Some(member)) => self.member(member),
            _ => self.builder.apply(Operator::Other, &[], at),
        };
        if can_repeat(&whole, 0) && !matches!(whole.form, Form::Call(_)) {
            return whole;
        }
        self.builder.choose([self.builder.doubt(at), whole, self.builder.scalar(Value::Unset, at)], at)
    }

    fn member(&mut self, member: &'a MemberExpression<'a>) -> Term<'a> {
        let whole = self.term(member.object());
        let key = match member {
            MemberExpression::StaticMemberExpression(field) => {
                Term { form: Form::Text(field.property.name.as_str()), span: span(&field.property) }
            }
            MemberExpression::ComputedMemberExpression(item) => self.term(&item.expression),
            MemberExpression::PrivateFieldExpression(_) => {
                self.builder.apply(Operator::Other, &[], span(member))
            }
        };
        self.builder.apply(Operator::Item, &[whole, key], span(member))
    }

    pub fn key(&mut self, key: &'a ast::PropertyKey<'a>) -> Term<'a> {
        match key {
            ast::PropertyKey::StaticIdentifier(name) => {
                Term { form: Form::Text(name.name.as_str()), span: span(key) }
            }
            _ => self.term_or_undefined(key.as_expression(), span(key)),
        }
    }

    fn spread(&mut self, spread: &'a ast::SpreadElement<'a>) -> Term<'a> {
        let list = self.term(&spread.argument);
        self.builder.apply(Operator::Each, &[list], span(spread))
    }

    fn array(&mut self, array: &'a ast::ArrayExpression<'a>) -> Form<'a> {
        let item = |each: &'a ast::ArrayExpressionElement<'a>| match each {
            ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
            _ => self.term_or_undefined(each.as_expression(), span(each)),
        };
        let items: Vec<_> = array.elements.iter().map(item).collect();
        if !items.iter().any(Term::is_spread) {
            return Form::List(self.builder.terms(&items));
        }
        Form::Built(
            Kinds::LIST,
            self.builder.block(&items.into_iter().map(Statement::Term).collect::<Vec<_>>()),
        )
    }

    fn object(&mut self, object: &'a ast::ObjectExpression<'a>) -> Form<'a> {
        let (arena, mut is_data) = (self.builder.arena, true);
        let entry = |each: &'a ast::ObjectPropertyKind<'a>| match each {
            ast::ObjectPropertyKind::SpreadProperty(spread) => (None, self.term(&spread.argument)),
            ast::ObjectPropertyKind::ObjectProperty(field) => {
                let (key, value) = (self.key(&field.key), self.term(&field.value));
                is_data &=
                    !matches!(value.form, Form::Function(_)) && !matches!(key.form, Form::Text("__proto__"));
                (Some(key), value)
            }
        };
        let dict = Form::Dict(arena.alloc_slice_fill_iter(object.properties.iter().map(entry)));
        if is_data {
            dict
        } else {
            self.builder
                .apply(Operator::Foreign, &[Term { form: dict, span: span(object) }], span(object))
                .form
        }
    }

    fn unary(&mut self, unary: &'a ast::UnaryExpression<'a>) -> Form<'a> {
        let operands = self.terms([&unary.argument]);
        let operator = match (unary.operator, operands[0].form) {
            (UnaryOperator::Delete, Form::Operator(Operator::Item, parts)) => {
                return Form::Operator(Operator::Foreign, parts);
            }
            (UnaryOperator::LogicalNot, _) => Operator::Common(&Op::Not),
            (UnaryOperator::UnaryNegation, _) => Operator::Common(&Op::Neg),
            (UnaryOperator::UnaryPlus, _) => Operator::Common(&Op::Int),
            (UnaryOperator::Typeof, _) => Operator::TypeOf,
            _ => Operator::Other,
        };
        Form::Operator(operator, operands)
    }

    fn binary(&mut self, operator: BinaryOperator, operands: &[Term<'a>], at: Span) -> Term<'a> {
        let op = match operator {
            BinaryOperator::StrictEquality | BinaryOperator::StrictInequality => Operator::Same,
            BinaryOperator::Equality | BinaryOperator::Inequality => Operator::Common(&Op::Eq),
            BinaryOperator::LessThan => Operator::Common(&Op::Lt),
            BinaryOperator::LessEqualThan => Operator::Common(&Op::Le),
            BinaryOperator::GreaterThan => Operator::Common(&Op::Gt),
            BinaryOperator::GreaterEqualThan => Operator::Common(&Op::Ge),
            BinaryOperator::Addition => Operator::Common(&Op::Add),
            BinaryOperator::Subtraction => Operator::Common(&Op::Sub),
            BinaryOperator::Multiplication => Operator::Common(&Op::Mul),
            BinaryOperator::In | BinaryOperator::Instanceof => Operator::Inspect(Kinds::BOOL),
            _ => Operator::Inspect(super::library::COMPUTED),
        };
        let term = self.builder.apply(op, operands, at);
        let is_negated = matches!(operator, BinaryOperator::Inequality | BinaryOperator::StrictInequality);
        if is_negated { self.builder.common(Op::Not, &[term], at) } else { term }
    }

    fn logical(&mut self, operator: LogicalOperator, left: Term<'a>, right: &'a Expression<'a>) -> Term<'a> {
        if operator == LogicalOperator::Coalesce {
            return self.or_else(left, right, true);
        }
        let operands = [left, self.term(right)];
        let all = self.builder.terms(&operands);
        Term {
            form: if operator == LogicalOperator::And { Form::And(all) } else { Form::Or(all) },
            span: left.span.to(span(right)),
        }
    }

    /// The value or, where that is undefined (or null too), the fallback.
    pub fn or_else(&mut self, value: Term<'a>, fallback: &'a Expression<'a>, takes_null: bool) -> Term<'a> {
        let (fallback, at) = (self.term(fallback), value.span.to(span(fallback)));
        let kept = Term { form: Form::Name(self.builder.temporary()), span: value.span };
        let missing = if takes_null { Kinds::UNSET | Kinds::NULL } else { Kinds::UNSET };
        // On this path it is set, which `FirstSet` lets its kinds show.
        let present = self.builder.common(Op::FirstSet, &[kept, self.builder.scalar(Value::Null, at)], at);
        let either =
            self.builder.choose([self.builder.common(Op::Is(missing), &[kept], at), fallback, present], at);
        self.builder.apply(Operator::Sequence, &[self.builder.assign(kept, value), either], at)
    }

    /// Assignment to a pattern is not followed.
    pub fn target(&mut self, target: Option<&'a ast::SimpleAssignmentTarget<'a>>, at: Span) -> Term<'a> {
        match (target, target.and_then(ast::SimpleAssignmentTarget::as_member_expression)) {
            (Some(ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(name)), _) => {
                Term { form: Form::Name(self.builder.written(name.name.as_str())), span: span(&**name) }
            }
            (_, Some(member)) => self.member(member),
            _ => {
                self.builder.is_reflective = true;
                self.builder.apply(Operator::Other, &[], at)
            }
        }
    }

    fn assignment(&mut self, assign: &'a ast::AssignmentExpression<'a>) -> Term<'a> {
        let target = self.target(assign.left.as_simple_assignment_target(), span(assign));
        if let Some(operator) = assign.operator.to_logical_operator() {
            let value = self.logical(operator, target, &assign.right);
            return self.builder.update(target, value);
        }
        let value = self.term(&assign.right);
        match assign.operator.to_binary_operator() {
            Some(operator) => {
                let value = self.binary(operator, &[target, value], span(assign));
                self.builder.update(target, value)
            }
            None => self.builder.assign(target, value),
        }
    }

    /// `++` and `--`.
    fn step(&mut self, update: &'a ast::UpdateExpression<'a>) -> Term<'a> {
        let at = span(update);
        let (target, one) = (self.target(Some(&update.argument), at), self.builder.scalar(1, at));
        let old = Term { form: Form::Name(self.builder.temporary()), span: at };
        let number = self.builder.assign(old, self.builder.common(Op::Int, &[target], at));
        let op = if update.operator == ast::UpdateOperator::Increment { Op::Add } else { Op::Sub };
        let new = self.builder.common(op, &[number, one], at);
        let assigned = self.builder.update(target, new);
        if update.prefix { assigned } else { self.builder.apply(Operator::Sequence, &[assigned, old], at) }
    }

    fn arguments(&mut self, arguments: &'a [ast::Argument<'a>]) -> Vec<Term<'a>> {
        let argument = |each: &'a ast::Argument<'a>| match each {
            ast::Argument::SpreadElement(spread) => self.spread(spread),
            _ => self.term_or_undefined(each.as_expression(), span(each)),
        };
        arguments.iter().map(argument).collect()
    }

    fn call(&mut self, call: &'a ast::CallExpression<'a>, is_awaited: bool) -> Term<'a> {
        let (callee, method) = match (&call.callee, call.callee.as_member_expression()) {
            (Expression::StaticMemberExpression(method), _) => {
                (self.term(&method.object), Some(method.property.name.as_str()))
            }
            // A method by a computed name may do anything to its receiver.
            (_, Some(member)) => match self.member(member) {
                Term { form: Form::Operator(_, parts), span } => {
                    (self.builder.apply(Operator::Foreign, parts, span), None)
                }
                other => (other, None),
            },
            (function, None) => (self.term(function), None),
        };
        let arguments = self.arguments(&call.arguments);
        if let [Term { form: Form::Text(module), span }] = arguments[..]
            && call.callee.is_specific_id("require")
        {
            self.imports.push(Name::within(self.snippet, module, span));
        }
        let called =
            Call { callee, method, arguments: self.builder.terms(&arguments), keywords: &[], is_awaited };
        Term { form: Form::Call(self.builder.arena.alloc(called)), span: span(call) }
    }
}
