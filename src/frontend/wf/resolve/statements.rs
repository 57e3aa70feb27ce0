//! Blocks, routes and jumps.

use rustc_hash::FxHashSet;

use super::assignments::Destination;
use super::operators::{can_be_equal, is_unknown};
use super::scope::Role;
use super::templates::as_text;
use super::{Resolver, Typed, Wanted, mismatch, syntax, types};
use crate::diagnostic::words;
use crate::frontend::wf::ast::{self, Arm, ExprKind, Right, StatementKind};
use crate::frontend::wf::program::{Block, Routine, Statement, Step};
use crate::ir::{self, Action, Case, Expr, Op, Site, Type, Value};
use crate::source::Span;

impl<'a> Resolver<'a> {
    pub(super) fn block(&mut self, block: &'a ast::Block<'a>) -> Block {
        self.body.scope.open(block.span);
        let statements = self.statements(block);
        self.body.scope.close();
        statements
    }

    /// A block's statements, in the scope that is open.
    pub(super) fn statements(&mut self, block: &'a ast::Block<'a>) -> Block {
        let outer = std::mem::take(&mut self.body.steps);
        let statements = block.items.iter().map(|statement| {
            self.statement(statement);
            let steps = std::mem::take(&mut self.body.steps);
            Statement { site: site(statement, &steps), steps }
        });
        let statements = statements.collect();
        self.body.steps = outer;
        statements
    }

    fn statement(&mut self, statement: &'a ast::Statement<'a>) {
        let keyword = statement.keyword;
        match &statement.kind {
            StatementKind::Bind { is_variable, name, ty, value } => {
                let role = match (is_variable, ty) {
                    (false, _) => Role::Constant(keyword.span),
                    (true, Some(_)) => Role::Variable,
                    (true, None) => Role::Inferred,
                };
                self.binding(role, *name, ty.as_ref(), value);
            }
            StatementKind::Assign { name, operator, value } => self.assignment(*name, *operator, value),
            StatementKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|(test, body)| {
                    (Case::route(self.condition(test), self.route_name(test.span), test.span), body)
                });
                let arms = arms.collect();
                self.route(arms, otherwise.as_ref(), false);
            }
            StatementKind::Match { subject, arms } => {
                self.match_statement(subject, &arms.items, keyword.span)
            }
            StatementKind::Repeat(cycle) => self.repeat_loop(cycle),
            StatementKind::While(cycle) => self.while_loop(cycle),
            StatementKind::Retry(cycle) => self.retry_loop(cycle),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), keyword.span),
            StatementKind::Yield(value) => self.yield_statement(value, keyword.span),
            StatementKind::Break | StatementKind::Continue => self.loop_jump(keyword),
            StatementKind::Fail(message) => {
                let message = as_text(self.infer(message));
                self.end_with(Step::Do(Action::Fail(message)));
            }
            StatementKind::Do(Right::For(each)) => _ = self.for_loop(each, None),
            StatementKind::Do(right @ Right::Expr(written)) => {
                let (is_call, reported) = (self.as_call(written).is_some(), self.findings.len());
                let variable = self.temporary("reply");
                self.store(right, Destination { variable, wanted: None, name: None });
                if !is_call && self.findings.len() == reported {
                    let help = match &written.kind {
                        ExprKind::Binary(ast::Operator::Eq, _) => "`==` compares; to assign, write `=`",
                        _ => "`return` it, `yield` it or name it with `let`",
                    };
                    self.findings.push(syntax(written.span, "this value is not used").help(help));
                    self.body.has_lost_return = true;
                }
            }
        }
    }

    pub(super) fn end_with(&mut self, step: Step) {
        self.body.steps.push(step);
        self.body.has_ended = true;
    }

    /// The text of a condition, on one line and cut short.
    pub(super) fn route_name(&self, span: Span) -> String {
        let text = self.source.slice(span);
        let shown = &text[..text.floor_char_boundary(60)];
        let name = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        if shown.len() < text.len() { name + "…" } else { name }
    }

    fn return_statement(&mut self, value: Option<&'a Right<'a>>, keyword: Span) {
        let (returns, name) = (self.body.returns.clone(), self.body.name);
        let wanted = Wanted { ty: &returns, place: &format_args!("the result of `{name}`") };
        let is_leak = self.refuse_leaving_for("return", keyword);
        match value {
            Some(value) if is_leak => {
                let variable = self.temporary("result");
                self.store(value, Destination { variable, wanted: None, name: None });
            }
            Some(value) => {
                _ = self
                    .store(value, Destination { variable: Routine::RESULT, wanted: Some(wanted), name: None })
            }
            None if is_leak || returns.conform(&Value::Null).is_ok() => {}
            None => {
                let message = format!("`{name}` must return `{returns}`, but this gives nothing");
                self.findings.push(mismatch(
                    keyword,
                    message,
                    "write the value after `return`, on the same line",
                ));
            }
        }
        self.body.has_lost_return |= is_leak;
        self.end_with(if is_leak { Step::EndItem } else { Step::Return });
    }

    fn route(
        &mut self,
        arms: Vec<(Case, &'a ast::Block<'a>)>,
        otherwise: Option<&'a ast::Block<'a>>,
        is_covered: bool,
    ) {
        let had_ended = self.body.has_ended;
        let mut all_end = otherwise.is_some() || is_covered;
        let mut arm = |this: &mut Self, body| {
            this.body.has_ended = had_ended;
            let body = this.block(body);
            all_end &= this.body.has_ended;
            body
        };
        let arms = arms.into_iter().map(|(case, body)| (case, arm(self, body))).collect();
        let otherwise = otherwise.map(|body| arm(self, body)).or((!is_covered).then(Vec::new));
        self.body.has_ended = had_ended || all_end;
        self.body.steps.push(Step::Route { arms, otherwise });
    }

    fn match_statement(&mut self, written: &'a ast::Expr<'a>, arms: &'a [Arm<'a>], keyword: Span) {
        let mut subject = self.infer(written);
        let is_damaged = is_unknown(&subject.expr);
        // Each arm tests the subject, so a large one is worked out once.
        if written.dotted_name().is_none() && !matches!(subject.expr.kind, ir::ExprKind::Const(_)) {
            let variable = self.temporary("subject");
            let value = std::mem::replace(&mut subject.expr, Expr::from(variable).at(written.span));
            self.body.steps.push(Step::Do(Action::set(variable, value)));
        }
        let (mut cases, mut covered, reported) = (Vec::new(), FxHashSet::default(), self.findings.len());
        for arm in arms.iter().filter(|arm| !arm.values.is_empty()) {
            let mut tests: Vec<_> =
                arm.values.iter().map(|value| self.arm_test(&subject, value, &mut covered)).collect();
            let test = if tests.len() == 1 { tests.remove(0) } else { Expr::or(tests).at(arm.head) };
            cases.push((Case::route(test, self.route_name(arm.head), arm.head), &arm.body));
        }
        let otherwise = arms.last().filter(|arm| arm.values.is_empty()).map(|arm| &arm.body);
        if otherwise.is_none() && !is_damaged && self.findings.len() == reported {
            let all = values_of(&subject.ty);
            let left: Vec<_> =
                all.iter().flatten().map(Value::to_json).filter(|value| !covered.contains(value)).collect();
            let (what, help) = match all {
                None => (format!("other values of `{}`", subject.ty), "add `else => { … }`"),
                Some(_) => (words::names(&left, "or"), "add an arm for each, or `else => { … }`"),
            };
            if !what.is_empty() {
                self.findings.push(mismatch(
                    keyword.to(written.span),
                    format!("this `match` has no arm for {what}"),
                    help,
                ));
            }
        }
        self.route(cases, otherwise, true);
    }

    fn arm_test(
        &mut self,
        subject: &Typed,
        written: &'a ast::Expr<'a>,
        covered: &mut FxHashSet<String>,
    ) -> Expr {
        let value = self.infer(written);
        let finding = match value.expr.as_constant() {
            _ if is_unknown(&value.expr) => return value.expr,
            None => {
                syntax(written.span, "an arm takes literals").help("compare with other values in an `if`")
            }
            Some(_) if value.ty != Type::Null && !can_be_equal(&subject.ty, &value.ty) => {
                let message = format!(
                    "the value matched is `{}`, so it is never {}",
                    subject.ty,
                    self.quote(written.span)
                );
                mismatch(written.span, message, "write a literal of that type")
            }
            Some(constant) => {
                covered.insert(constant.to_json());
                return Expr::op(Op::Eq, [subject.expr.clone(), value.expr]).at(written.span);
            }
        };
        self.refuse(finding).expr
    }
}

/// All values of a type that has only a few.
fn values_of(ty: &Type) -> Option<Vec<Value>> {
    let mut values: Vec<_> = match types::present(ty) {
        Type::Choice(choices) => choices.iter().map(|choice| choice.as_str().into()).collect(),
        Type::Bool => vec![true.into(), false.into()],
        _ => return None,
    };
    values.extend(matches!(ty, Type::Optional(_)).then_some(Value::Null));
    Some(values)
}

/// A statement is named for what it calls, or else for its first word.
fn site(statement: &ast::Statement, steps: &[Step]) -> Site {
    let (keyword, extent) = (statement.keyword, statement.span);
    let right = match &statement.kind {
        StatementKind::Bind { value, .. } | StatementKind::Assign { value, .. } => Some(value),
        StatementKind::Yield(value) | StatementKind::Do(value) => Some(value),
        StatementKind::Return(value) => value.as_ref(),
        _ => None,
    };
    let is_call = matches!(steps.first(), Some(Step::Do(Action::Call(_)) | Step::Invoke { .. }));
    let word = |word: &str| (String::from(word), String::from(word));
    let ((kind, id), span) = match (&statement.kind, right) {
        (_, Some(Right::For(each))) => (word("for"), each.keyword.to(each.list.span)),
        (_, Some(Right::Expr(written))) if is_call => match &written.without_parentheses().kind {
            ExprKind::Call(call) => (("call".into(), call.callee.dotted_name().unwrap_or_default()), extent),
            _ => (word("call"), extent),
        },
        (StatementKind::Bind { name, .. } | StatementKind::Assign { name, .. }, _) => {
            (("set".into(), name.text.into()), extent)
        }
        (StatementKind::If { arms, .. }, _) => (word("if"), keyword.span.to(arms[0].0.span)),
        (StatementKind::Match { subject, .. }, _) => (word("match"), keyword.span.to(subject.span)),
        (StatementKind::Repeat(_) | StatementKind::While(_) | StatementKind::Retry(_), _) => {
            (word(keyword.text), keyword.span)
        }
        _ => (word(keyword.text), extent),
    };
    Site { id, has_id: false, title: None, kind, span, extent }
}
