//! `let`, `var` and assignment.

use super::calls::Receiver;
use super::scope::{Binding, Role};
use super::templates::Escaping;
use super::{Resolver, Typed, Wanted, mismatch, suggest, syntax, types};
use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::wf::ast::{Name, Operator, Right, TypeExpr};
use crate::frontend::wf::program::Step;
use crate::ir::{Action, Expr, ExprKind, Type, VarId, Variable};
use crate::source::Span;

/// Where the right side of a statement goes.
#[derive(Clone, Copy)]
pub struct Destination<'a, 'w> {
    pub variable: VarId,
    pub wanted: Option<Wanted<'w>>,
    /// The name that takes it, if it is not returned or yielded.
    pub name: Option<Name<'a>>,
}

impl<'a> Resolver<'a> {
    /// An expression for the right side. A call or `for` is added to the statement, and leaves its value in the destination.
    fn evaluate(&mut self, right: &'a Right<'a>, to: Destination<'a, '_>) -> Typed {
        let found = match right {
            Right::For(each) => self.for_loop(each, Some(to)),
            Right::Expr(written) => {
                let Some((call, callable)) = self.as_call(written) else {
                    return self.expression(written, to.wanted);
                };
                let ty = to.wanted.map(|wanted| wanted.ty);
                let reply = self.call(
                    call,
                    &callable,
                    Receiver { variable: to.variable, ty, is_declared: to.name.is_some() },
                );
                Typed::new(Expr::from(to.variable).at(written.span), reply)
            }
        };
        match to.wanted {
            Some(wanted) => self.hold_to(found, wanted),
            None => found,
        }
    }

    /// Puts the right side in its destination, and gives a read of that.
    pub(super) fn store(&mut self, right: &'a Right<'a>, to: Destination<'a, '_>) -> Typed {
        let value = self.evaluate(right, to);
        self.set(to.variable, value)
    }

    pub(super) fn discard(&mut self, right: &'a Right<'a>) {
        let variable = self.temporary("reply");
        self.store(right, Destination { variable, wanted: None, name: None });
    }

    fn set(&mut self, variable: VarId, value: Typed) -> Typed {
        let read = Expr::from(variable).at(value.expr.span);
        let escaping = if value.expr.as_constant().is_some() { Escaping::Fixed } else { value.escaping };
        if value.expr.kind != read.kind {
            self.body.steps.push(Step::Do(Action::set(variable, value.expr)));
        }
        Typed { expr: read, ty: value.ty, escaping }
    }

    pub(super) fn binding(
        &mut self,
        role: Role,
        name: Name<'a>,
        ty: Option<&TypeExpr>,
        right: &'a Right<'a>,
    ) {
        let declared = ty.map(|ty| self.written_type(ty));
        let variable = self.add_variable(Variable::new(name.text, name.span));
        let place = format_args!("`{}`", name.text);
        let wanted = declared.as_ref().map(|ty| Wanted { ty, place: &place });
        let mut value = self.store(right, Destination { variable, wanted, name: Some(name) });
        let starts_empty = value.ty == Type::Null || value.ty == Type::list(types::NOTHING);
        let role = if role == Role::Inferred && starts_empty { Role::Open } else { role };
        value.ty = match declared {
            Some(declared) => declared,
            None if !role.is_inferred() => value.ty,
            None if self.body.infers_nothing => Type::Any,
            None => self
                .inferred
                .get(&name.span)
                .map_or(value.ty.clone(), |wider| types::either(wider, &value.ty)),
        };
        // A variable may be given other text before a later round reads it.
        if value.escaping == Escaping::Encoded && !matches!(role, Role::Constant(_)) {
            value.escaping = Escaping::Fixed;
        }
        self.bind(name, role, value);
    }

    pub(super) fn assignment(&mut self, name: Name<'a>, operator: Option<Operator>, right: &'a Right<'a>) {
        let Some(binding) = self.body.scope.get(name.text) else {
            return self.undeclared(name, operator, right);
        };
        let (role, old) = (binding.role, binding.value.clone());
        let ExprKind::Var(variable) = old.expr.kind else { return };
        self.vet_target(name, variable);
        let reported = self.findings.len();
        let place = format_args!("`{}`", name.text);
        let wanted = (role == Role::Variable).then_some(Wanted { ty: &old.ty, place: &place });
        let value = match operator {
            None => self.evaluate(right, Destination { variable, wanted, name: Some(name) }),
            Some(operator) => {
                let variable = self.temporary("reply");
                let more = self.evaluate(
                    right,
                    Destination { variable, wanted: wanted.filter(takes_own_type), name: None },
                );
                let is_other_list = matches!((&old.ty, &more.ty), (Type::List(_), Type::List(_)));
                if role == Role::Inferred && is_other_list && types::unify(&old.ty, &more.ty).is_none() {
                    self.widen(name, &more);
                    Typed::unknown(name.span)
                } else {
                    let sum = self.binary(
                        operator,
                        Typed { expr: old.expr.clone().at(name.span), ..old.clone() },
                        more,
                    );
                    wanted.into_iter().fold(sum, |sum, wanted| self.hold_to(sum, wanted))
                }
            }
        };
        // A value with an error is `any`, and a variable of that type would hide the error from the next pass.
        if role.is_inferred() && self.findings.len() == reported {
            self.widen(name, &value);
        }
        let escaping = self.set(variable, value).escaping;
        if let Some(binding) = self.body.scope.get_mut(name.text) {
            binding.value.escaping = binding.value.escaping.with(escaping);
        }
    }

    /// Reports a name that cannot be assigned from here.
    fn vet_target(&mut self, name: Name, variable: VarId) {
        let Some(binding) = self.body.scope.get(name.text) else { return };
        let (role, definition) = (binding.role, binding.name.span);
        self.symbols.refer(definition, name.span);
        if binding.owner != self.innermost_for() || role == Role::Unfinished {
            self.findings.push(leaking_write(name, definition));
            self.note_leak(variable);
        } else {
            self.findings.extend(unchangeable(name, binding));
        }
        if let Role::Undeclared(reported) = role
            && let Some(fix) = &mut self.findings[reported].fix
        {
            *fix = Fix::choosing("declare it with `var`", Span::at(definition.start as usize), "var ");
        }
    }

    /// Gives a variable with no declared type one that holds `value` too.
    fn widen(&mut self, name: Name, value: &Typed) {
        let Some(binding) = self.body.scope.get_mut(name.text) else { return };
        let (ty, definition) = (&mut binding.value.ty, binding.name.span);
        let mixed = match (&*ty, &value.ty) {
            (Type::List(_), Type::List(_)) => Some(Type::list(Type::Any)),
            (Type::Optional(_), _) => Some(Type::Any),
            _ => None,
        };
        match types::unify(ty, &value.ty).or(mixed.filter(|_| binding.role == Role::Open)).map(types::bounded)
        {
            Some(wider) if wider == *ty => {}
            Some(wider) => {
                *ty = wider.clone();
                self.inferred.insert(definition, wider);
                self.body.has_widened = true;
            }
            None => {
                let (ty, span) = (ty.clone(), value.expr.span);
                let message =
                    format!("`{}` holds `{ty}`, but {} is `{}`", name.text, self.quote(span), value.ty);
                let help = format!("use another variable, or declare it as `var {}: any`", name.text);
                self.findings.push(mismatch(span, message, help).related(definition, "declared here"));
            }
        }
    }

    fn undeclared(&mut self, name: Name<'a>, operator: Option<Operator>, right: &'a Right<'a>) {
        let scope = &self.body.scope;
        let is_known = scope.ended(name.text).is_some_and(|ended| self.has_left_its_for(ended));
        let finding = if operator.is_some() || is_known {
            self.unknown_name(name);
            None
        } else if words::closest(name.text, scope.variables()).is_some() {
            let message = format!("`{}` is assigned but never declared", name.text);
            Some(suggest(
                Finding::new(Rule::UndefinedVariable, name.span, message),
                name.text,
                scope.variables(),
            ))
        } else {
            let help = format!("write `let {0} = …`, or `var {0} = …` if it changes later", name.text);
            let fix = Fix::choosing("declare it with `let`", Span::at(name.span.start as usize), "let ");
            self.findings.push(
                syntax(name.span, format!("the new name `{}` needs `let` or `var`", name.text))
                    .help(help)
                    .fix(fix),
            );
            return self.binding(Role::Undeclared(self.findings.len() - 1), name, None, right);
        };
        self.findings.extend(finding);
        self.discard(right);
        self.blur_near_miss(name);
    }

    /// The variable that a misspelt assignment was meant for may hold anything, so that no rule blames it.
    fn blur_near_miss(&mut self, name: Name) {
        let meant =
            words::closest(name.text, self.body.scope.variables()).and_then(|near| self.body.scope.get(near));
        if let Some(&ExprKind::Var(variable)) = meant.map(|binding| &binding.value.expr.kind) {
            self.blur(variable);
        }
    }

    /// Hides a variable's value from the analysis, and leaves it as it is in a run.
    pub(super) fn blur(&mut self, variable: VarId) {
        let unknown = Typed::unknown(Span::default()).expr.or_if_failing(variable.into());
        self.body.steps.push(Step::Do(Action::set(variable, unknown)));
    }
}

/// Whether what `+=` adds to a variable of this type must be of that type too.
fn takes_own_type(wanted: &Wanted) -> bool {
    matches!(wanted.ty, Type::List(_) | Type::Int | Type::Float | Type::Str)
}

fn leaking_write(name: Name, definition: Span) -> Finding {
    let message = format!("`{}` is outside this `for`, so what an item assigns to it is lost", name.text);
    Finding::new(Rule::ScopeLeak, name.span, message)
        .label("each item has its own copy")
        .related(definition, "declared outside the loop")
        .help("`yield` the value and combine the results after the loop, or use `while`, whose rounds share variables")
}

fn unchangeable(name: Name, binding: &Binding) -> Option<Finding> {
    let finding = |what: &str, help: &str| {
        mismatch(name.span, format!("`{}` is {what}, so it cannot change", name.text), help)
            .related(binding.name.span, "declared here")
    };
    let copy = "copy it to a `var`, and change that";
    Some(match binding.role {
        Role::Variable | Role::Inferred | Role::Open | Role::Undeclared(_) | Role::Unfinished => return None,
        Role::Constant(keyword) => finding("declared with `let`", "declare it with `var`")
            .fix(Fix::choosing("declare it with `var`", keyword, "var")),
        Role::Parameter => finding("a parameter", copy),
        Role::Item | Role::Index | Role::Error => finding("given by its loop", copy),
    })
}
