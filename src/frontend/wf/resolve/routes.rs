//! `if` and `match`.

use rustc_hash::FxHashSet;

use super::operators::{can_be_equal, is_unknown};
use super::{Resolver, Typed, mismatch, syntax, types};
use crate::diagnostic::words;
use crate::frontend::wf::ast::{self, Arm};
use crate::frontend::wf::program::Step;
use crate::ir::{Action, Case, Expr, ExprKind, Op, Type, Value};
use crate::source::Span;

impl<'a> Resolver<'a> {
    pub(super) fn if_statement(
        &mut self,
        arms: &'a [(ast::Expr<'a>, ast::Block<'a>)],
        otherwise: Option<&'a ast::Block<'a>>,
    ) {
        let arms = arms.iter().map(|(test, body)| {
            (Case::route(self.condition(test), self.route_name(test.span), test.span), body)
        });
        let arms = arms.collect();
        self.route(arms, otherwise, false);
    }

    pub(super) fn match_statement(&mut self, written: &'a ast::Expr<'a>, arms: &'a [Arm<'a>], keyword: Span) {
        let mut subject = self.infer(written);
        let is_damaged = is_unknown(&subject.expr);
        // Each arm tests the subject, so a large one is worked out once.
        if written.dotted_name().is_none() && !matches!(subject.expr.kind, ExprKind::Const(_)) {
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

    /// The text of a condition, on one line and cut short.
    pub(super) fn route_name(&self, span: Span) -> String {
        let text = self.source.slice(span);
        let shown = &text[..text.floor_char_boundary(60)];
        let name = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        if shown.len() < text.len() { name + "…" } else { name }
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
